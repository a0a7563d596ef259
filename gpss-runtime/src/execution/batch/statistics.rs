//! The statistics of facilities, storages and queues, from whole columns. Each equals, bit for bit,
//! the result of the same changes made one at a time.

use core::cell::Cell;

use super::columns::{Numbers, are_all_earlier, get_min};
use super::lookahead::count_until;
use super::window::Window;
use super::{BatchResult, require};
use crate::interface::{ColumnId, StationId, Waits};
use crate::language::{Id, Slot};
use crate::state::{Effect, Facility, TimeWeightedCounter, get_binade_end};

/// The number of increases whose effect on a maximum is tested at once.
const MAX_TEST_LEN: usize = 64;

/// Returns the sum of the distances of the bit patterns of `times` from `base`, in their binade.
#[inline(always)]
fn sum_offsets(times: Numbers<'_>, base: u64) -> i128 {
    // The sum of this many offsets fits in 64 bits.
    let sums = times.chunks(1 << 12).map(|chunk| {
        let sum = chunk.iter().fold(0u64, |sum, time| sum.wrapping_add(time.get().to_bits()));
        sum.wrapping_sub(base.wrapping_mul(chunk.len() as u64))
    });
    sums.map(i128::from).sum()
}

/// Returns the maximum of a content that starts at `content`, rises by 1 at each of `increases` and
/// falls at each of `decreases`. The maximum so far is `max`, and it cannot exceed `bound`.
///
/// Increase `i` exceeds `max` exactly if decrease `i - (max - content)` is later than it.
#[inline(always)]
fn find_max(
    (content, mut max, bound): (i64, i64, i64),
    increases: Numbers<'_>,
    decreases: Numbers<'_>,
) -> BatchResult<i64> {
    if !increases.is_empty() {
        // This skips the comparison of an increase with a decrease by the same transaction.
        max = max.max(1);
    }
    let mut index = 0;
    while max < bound {
        let lag = usize::try_from(max - content).unwrap_or(usize::MAX);
        index = index.max(lag);
        if index >= increases.len() {
            break;
        }
        let end = increases.len().min(index + MAX_TEST_LEN);
        let earlier = decreases.get(index - lag..end - lag);
        if earlier.is_some_and(|earlier| are_all_earlier(earlier, &increases[index..end])) {
            index = end;
        }
        while index < end {
            let decrease = decreases.get(index - (max - content) as usize);
            let decrease = decrease.map_or(f64::INFINITY, |time| time.get());
            // With a branch, the next comparison need not wait for this one.
            if decrease >= increases[index].get() {
                core::hint::cold_path();
                require(decrease != increases[index].get())?;
                max += 1;
                if max == bound {
                    break;
                }
            }
            index += 1;
        }
    }
    Ok(max)
}

/// Returns the number of `times`, which are sorted, that are before `end`.
#[inline(always)]
fn count_before(times: Numbers<'_>, end: f64) -> usize {
    let is_before = |time: &Cell<f64>| time.get() < end;
    match times.first_chunk::<16>() {
        _ if times.last().is_none_or(is_before) => times.len(),
        // The first binades of a run have few times each.
        Some(first @ [.., last]) if !is_before(last) => {
            first.iter().map(|time| usize::from(is_before(time))).sum()
        }
        _ => times.partition_point(is_before),
    }
}

/// Returns `counter` after a unit change at each of `increases` and `decreases`. Its content cannot
/// exceed `bound`.
#[inline(always)]
fn update_counter(
    mut counter: TimeWeightedCounter,
    [mut increases, mut decreases]: [Numbers<'_>; 2],
    bound: i64,
) -> BatchResult<TimeWeightedCounter> {
    counter.max = find_max((counter.content, counter.max, bound), increases, decreases)?;
    counter.entry_count += increases.len() as i64;
    let get_first = |times: Numbers<'_>| times.first().map_or(f64::INFINITY, |time| time.get());
    while !increases.is_empty() || !decreases.is_empty() {
        let first = get_min(get_first(increases), get_first(decreases));
        let (base, end) = (counter.prepare_changes(first), get_binade_end(first));
        for (times, sign) in [(&mut increases, 1), (&mut decreases, -1)] {
            let count = count_before(times, end);
            let offsets = sum_offsets(&times[..count], base);
            counter.apply_changes(sign * count as i64, i128::from(sign) * offsets);
            *times = &times[count..];
        }
    }
    Ok(counter)
}

/// Returns `total` plus, in order, the difference of each of `ends` and the corresponding start.
#[inline(always)]
fn add_durations(total: f64, starts: Numbers<'_>, ends: Numbers<'_>) -> f64 {
    let starts = &starts[..ends.len()];
    let (Some(first), Some(last)) = (starts.first(), ends.last()) else { return total };
    let (first, base) = (first.get(), first.get().to_bits());
    if last.get() < get_binade_end(first) && total <= first {
        // Each duration is a multiple of the spacing of the times, and so of that of `total`. While
        // the total stays in its binade no addition rounds, and their order has no effect.
        let offsets = (sum_offsets(ends, base) - sum_offsets(starts, base)) as i64;
        let sum = total + offsets as f64 * (first.next_up() - first);
        if sum < get_binade_end(total) {
            return sum;
        }
    }
    add_rounded_durations(total, starts, ends)
}

/// Like [`add_durations`], for additions that may round.
///
/// Each would wait for the previous one. But within a binade, the increment of a total depends only
/// on whether its bit pattern is even, so segments are summed at once, from a total of each parity.
#[inline(always)]
fn add_rounded_durations(mut total: f64, mut starts: Numbers<'_>, mut ends: Numbers<'_>) -> f64 {
    const SEGMENT_COUNT: usize = 4;
    const MIN_SEGMENT_LEN: usize = 16;
    let segment_len = ends.len() / SEGMENT_COUNT;
    if segment_len >= MIN_SEGMENT_LEN && total.is_normal() {
        let origins = [total.to_bits() & !1, total.to_bits() | 1];
        let mut sums = [origins.map(f64::from_bits); SEGMENT_COUNT];
        let segments: [_; SEGMENT_COUNT] = core::array::from_fn(|segment| {
            [starts, ends].map(|times| &times[segment * segment_len..][..segment_len])
        });
        for index in 0..segment_len {
            for (sums, [starts, ends]) in sums.iter_mut().zip(segments) {
                let duration = ends[index].get() - starts[index].get();
                *sums = sums.map(|sum| sum + duration);
            }
        }
        let bits = sums.iter().fold(total.to_bits(), |bits, sums| {
            let parity = bits as usize % 2;
            bits.saturating_add(sums[parity].to_bits() - origins[parity])
        });
        if bits < get_binade_end(total).to_bits() {
            let count = segment_len * SEGMENT_COUNT;
            (total, starts, ends) = (f64::from_bits(bits), &starts[count..], &ends[count..]);
        }
    }
    starts.iter().zip(ends).fold(total, |total, (start, end)| total + (end.get() - start.get()))
}

impl<'a> Window<'a> {
    fn get_times(&self, columns: [ColumnId; 2]) -> [Numbers<'a>; 2] {
        columns.map(|id| self.scratch.columns.get(id).times)
    }

    /// Records the ownerships between the starts and ends in `columns`. A new owner is not set.
    #[inline(always)]
    pub(super) fn record_ownerships(&mut self, slot: Slot, columns: [ColumnId; 2]) {
        let [starts, mut ends] = self.get_times(columns);
        let mut facility: Facility = self.view.facilities[slot.index()];
        if facility.is_owned()
            && let Some(end) = ends.split_off_first()
        {
            facility.end_ownership(end.get());
        }
        facility.busy_time = add_durations(facility.busy_time, starts, ends);
        facility.entry_count += starts.len() as u64;
        if let Some(start) = starts.last() {
            facility.begin_ownership(Id::NONE, start.get());
        }
        self.add_effect(Effect::Facility(slot, facility));
    }

    #[inline(always)]
    pub(super) fn record_occupancy(
        &mut self,
        slot: Slot,
        columns: [ColumnId; 2],
        is_served: bool,
    ) -> BatchResult {
        let ([starts, ends], storage) =
            (self.get_times(columns), &self.view.storages[slot.index()]);
        let (capacity, content) = (storage.capacity, storage.counter.content);
        require(!storage.is_unavailable && storage.counter.max <= capacity || is_served)?;
        require(is_served || storage.delay_chain.len() == 0)?;
        let bound = if is_served { capacity } else { i64::MAX };
        let counter = update_counter(storage.counter, [starts, ends], bound)?;
        require(is_served || counter.max <= capacity)?;
        // The minimum content corresponds to the maximum number of free units.
        let free_units = (capacity - content, capacity - storage.min, capacity);
        let min = capacity - find_max(free_units, ends, starts)?;
        self.add_effect(Effect::Storage { slot, counter, min });
        Ok(())
    }

    #[inline(always)]
    pub(super) fn record_waits(
        &mut self,
        slot: Slot,
        columns: [ColumnId; 2],
        waits: Waits,
        within: Option<StationId>,
    ) -> BatchResult {
        let queue = &self.view.queues[slot.index()];
        let bound = within.map_or(i64::MAX, |station| {
            self.count_servers(&self.network.stations[station.index()]) as i64
        });
        let (mut counter, mut remaining) = (queue.counter, self.get_times(columns));
        for sample in 0..=self.sample_times.len() {
            let sample_time = self.sample_times.get(sample);
            let changes = remaining.each_mut().map(|times| {
                let count = sample_time.map_or(times.len(), |&time| count_until(times, time));
                times.split_off(..count).unwrap_or_default()
            });
            counter = update_counter(counter, changes, bound)?;
            if sample_time.is_some() {
                self.add_effect(Effect::QueueSample { sample, slot, counter });
            }
        }
        let (mut zero_entries, mut wait_sum) = (queue.zero_entries, queue.wait_sum);
        let mut add_wait = |wait: f64| {
            zero_entries += i64::from(wait <= 0.0);
            wait_sum += wait;
        };
        match waits {
            Waits::Listed(waits) => {
                self.scratch.columns.get(waits).times.iter().for_each(|wait| add_wait(wait.get()))
            }
            Waits::InOrder { entry_time, output } => {
                let entry_times = self.scratch.attributes.get(entry_time);
                let [starts, ends] = columns.map(|id| self.scratch.columns.get(id));
                // The first to leave joined before the batch.
                let resident_count = ends.len().min(queue.counter.content as usize);
                let iter_resident_waits = || {
                    ends.slice(0..resident_count)
                        .iter()
                        .map(|(time, row)| time - entry_times[row as usize].get())
                };
                iter_resident_waits().for_each(add_wait);
                let times = &ends.times[resident_count..];
                let iter_pairs =
                    || starts.times.iter().zip(times).map(|(start, end)| (start.get(), end.get()));
                zero_entries += iter_pairs().filter(|(start, end)| start >= end).count() as i64;
                wait_sum = add_rounded_durations(wait_sum, starts.times, times);
                if let Some(output) = output {
                    self.scratch.columns.set_range(output, 0..ends.len());
                    let (first, rest) =
                        self.scratch.columns.get(output).times.split_at(resident_count);
                    first.iter().zip(iter_resident_waits()).for_each(|(cell, wait)| cell.set(wait));
                    rest.iter()
                        .zip(iter_pairs())
                        .for_each(|(cell, (start, end))| cell.set(end - start));
                }
                let members = starts.slice(times.len()..starts.len());
                members.iter().for_each(|(time, row)| entry_times[row as usize].set(time));
            }
        }
        self.add_effect(Effect::Queue { slot, counter, zero_entries, wait_sum });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::hash_seed_parts;

    #[test]
    fn segmented_sum_equals_sequential_sum() {
        // Multiples of a quarter of the total's spacing make every fourth addition a tie.
        let starts = [const { Cell::new(0.0) }; 203];
        for total in [0.0, 1.0, 4e15, 4e15 + 0.5, 4503599627370400.0, 4503599627370495.5] {
            for seed in 0..50 {
                let ends: [_; 203] = core::array::from_fn(|index| {
                    Cell::new((hash_seed_parts([seed, index as u64, 0]) % 9) as f64 / 8.0)
                });
                let expected = ends.iter().fold(total, |total, end| total + end.get());
                assert_eq!(add_rounded_durations(total, &starts, &ends), expected);
            }
        }
    }
}
