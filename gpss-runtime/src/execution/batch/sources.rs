//! Generates the arrivals of a batch, which determine its horizon, and numbers its transactions.

use core::ops::Range;

use super::columns::{Column, Numbers, copy_cells, fill_cells};
use super::operand::{Checkpoint, Evaluator};
use super::sampler::{BufferedSampler, ExponentialSampler, Sampler};
use super::simd::run_vectorized;
use super::window::{End, Window};
use super::{BatchResult, require};
use crate::interface::{AttributeId, Source};
use crate::language::Slot;
use crate::state::{CHUNK_LEN, Effect, Job};

/// The length of the first run of arrivals of a source that is not the only one.
const MIN_RUN_LEN: usize = 4;

/// Given the time of an arrival in `times[0]`, writes the times of the next ones until one is after
/// `horizon` or `times` is full. Returns the number of times written.
#[inline(always)]
fn draw_arrivals(
    mut intervals: impl Sampler,
    evaluator: &mut Evaluator<'_>,
    times: Numbers<'_>,
    horizon: f64,
) -> BatchResult<usize> {
    let (mut time, mut count) = (times[0].get(), 0);
    for next in &times[1..] {
        if time > horizon {
            break;
        }
        time += intervals.sample(evaluator, time, 0)?;
        next.set(time);
        count += 1;
    }
    // A test in the loop would take longer than this vectorised one.
    let pairs = times.iter().zip(&times[1..=count]);
    require(pairs.fold(true, |is_increasing, (time, next)| is_increasing & (next > time)))?;
    intervals.finish(evaluator).map(|()| count)
}

impl<'a> Window<'a> {
    /// Returns the number of arrivals of `source` so far, and the time of the next.
    fn get_progress(&self, source: &Source) -> (usize, f64) {
        let count = self.scratch.columns.get(source.output).len();
        (count, self.scratch.columns.open(source.output).times[count].get())
    }

    /// Returns the number of transactions that `source` may still create when the batch begins.
    fn get_creation_limit(&self, source: &Source) -> usize {
        let limit = source.limit_slot.map_or(-1, |slot| self.view.limits[slot.index()]);
        usize::try_from(limit).unwrap_or(usize::MAX)
    }

    /// Generates the arrivals of `source` with `indices`, up to the horizon. Returns their number.
    fn extend_source(&mut self, source: &'a Source, indices: Range<usize>) -> BatchResult<usize> {
        let (columns, horizon) = (self.scratch.columns, self.budget.horizon);
        let (times, limit) = (columns.open(source.output).times, self.get_creation_limit(source));
        let (run, evaluator) =
            (&times[indices.start..=indices.end.min(limit)], &mut self.evaluator);
        let mut end = indices.start
            + run_vectorized(
                #[inline(always)]
                || match ExponentialSampler::from_operand(evaluator, source.interval) {
                    Some(intervals) => draw_arrivals(intervals, evaluator, run, horizon),
                    None => {
                        let buffer = &self.scratch.buffers[0];
                        let intervals =
                            BufferedSampler::new(&source.interval, buffer, run.len() - 1, &[]);
                        draw_arrivals(intervals, evaluator, run, horizon)
                    }
                },
            )?;
        require(times[end].get() <= f64::MAX)?;
        if end == limit && end < indices.end && times[end].get() <= horizon {
            // The last arrival has no successor.
            end += 1;
            times[end].set(f64::INFINITY);
        }
        columns.set_range(source.output, 0..end);
        Ok(end - indices.start)
    }

    /// Extends whichever source is earliest by a run of arrivals, until the budget or the horizon
    /// is reached. Only the last run of each source can then be partly after the horizon.
    pub(super) fn generate_arrivals(&mut self) -> BatchResult {
        let (sources, scratch) = (self.network.sources, self.scratch);
        for source in sources {
            let next = scratch.iter_residents(source.position).next();
            let first = next.map_or((f64::INFINITY, 0), |job| (job.due, job.row));
            scratch.columns.open(source.output).set(0, first);
            scratch.columns.set_range(source.output, 0..0);
            if self.budget.count_allowed(self.network[source.position].bounds) == 0 {
                self.budget.end_before(first.0);
            }
        }
        while let Some((index, is_alone)) = self.find_earliest_source() {
            let (source, [run_start, _]) = (&sources[index], &scratch.source_states[index]);
            let (bounds, (count, due)) =
                (self.network[source.position].bounds, self.get_progress(source));
            let allowed_count = self.budget.count_allowed(bounds);
            if allowed_count == 0 {
                self.budget.end_before(due);
                let is_full = self.budget.arrival_count == 0 && self.budget.is_limited_by_size;
                self.outcome.end = if is_full { End::Size } else { End::Budget };
                break;
            }
            let run_len = match is_alone {
                true => allowed_count,
                false => count.clamp(MIN_RUN_LEN, CHUNK_LEN).min(allowed_count.div_ceil(2)),
            };
            run_start.set(count as u32);
            self.evaluator.save_sites(source.interval, Checkpoint::Arrivals);
            let added_count = self.extend_source(source, count..count + run_len)?;
            self.budget.reserve_for_transactions(bounds, added_count);
            self.budget.arrival_count -= added_count;
        }
        for (source, [run_start, created_count]) in sources.iter().zip(scratch.source_states) {
            let times = scratch.columns.get(source.output).times;
            if times.last().is_some_and(|time| time.get() > self.budget.horizon) {
                self.evaluator.rewind_sites(source.interval, Checkpoint::Arrivals);
                self.extend_source(source, run_start.get() as usize..times.len())?;
            }
            created_count.set(self.create_rows(source)? as u32);
        }
        Ok(())
    }

    /// Returns the index of the source with the earliest arrival within the horizon, and true if no
    /// other source has one.
    fn find_earliest_source(&self) -> Option<(usize, bool)> {
        let (mut earliest, mut dues) = (None, [f64::INFINITY; 2]);
        for (index, source) in self.network.sources.iter().enumerate() {
            let (_, due) = self.get_progress(source);
            if due < dues[0] {
                (earliest, dues) = (Some(index), [due, dues[0]]);
            } else {
                dues[1] = dues[1].min(due);
            }
        }
        let earliest = earliest.filter(|_| dues[0] <= self.budget.horizon)?;
        Some((earliest, dues[1] > self.budget.horizon))
    }

    /// Creates a row for the successor of each arrival of `source`, and returns their number.
    fn create_rows(&mut self, source: &Source) -> BatchResult<usize> {
        let (scratch, summary) = (self.scratch, self.network.summary);
        let (column, (arrival_count, next_due)) =
            (scratch.columns.open(source.output), self.get_progress(source));
        let limit = self.get_creation_limit(source);
        let (count, first_row) =
            (arrival_count.min(limit), scratch.residents.len() + self.outcome.created_count);
        let get_values = |attribute| &scratch.attributes.get(attribute)[first_row..][..count];
        (first_row as u32..).zip(&column.rows[1..][..count]).for_each(|(row, cell)| cell.set(row));
        copy_cells(&column.times[1..], get_values(AttributeId::MARK));
        for slot in (0..summary.parameter_count).map(Slot) {
            let values = get_values(AttributeId::from_parameter(slot));
            fill_cells(values, self.view.initial_parameter_value);
        }
        if summary.stores_priorities {
            for values in get_values(AttributeId::PRIORITY).chunks(CHUNK_LEN) {
                self.evaluator.evaluate(source.priority, Column::default(), values)?;
            }
        }
        match arrival_count.checked_sub(1) {
            None => scratch.iter_residents(source.position).for_each(|job| self.suspend(job)),
            Some(last) if count == arrival_count => self.suspend(Job {
                due: next_due,
                order: column.times[last].get().to_bits(),
                row: column.rows[count].get(),
                position: Some(source.position),
            }),
            Some(_) => {}
        }
        if let Some(slot) = source.limit_slot.filter(|_| limit != usize::MAX) {
            self.add_effect(Effect::SetLimit(slot, (limit - count) as i64));
        }
        self.outcome.created_count += count;
        self.outcome.move_count += arrival_count as i64;
        Ok(count)
    }

    /// Returns the number of transactions that the batch created before the new `row`.
    fn count_earlier_creations(&self, row: usize) -> BatchResult<usize> {
        let states = self.network.sources.iter().zip(self.scratch.source_states);
        // A transaction is created at the arrival of its predecessor.
        let creation_times = states.map(|(source, [_, created_count])| {
            &self.scratch.columns.get(source.output).times[..created_count.get() as usize]
        });
        let mut index = row - self.scratch.residents.len();
        if self.network.sources.len() == 1 {
            return Ok(index);
        }
        let own_time = creation_times.clone().find_map(|times| {
            let time = times.get(index);
            index = index.wrapping_sub(times.len());
            time
        });
        let own_time = own_time.map_or(0.0, |time| time.get());
        let (mut earlier_count, mut equal_count) = (0, 0);
        for times in creation_times {
            let count = times.partition_point(|time| time.get() < own_time);
            earlier_count += count;
            equal_count += usize::from(times.get(count).is_some_and(|time| time.get() == own_time));
        }
        require(equal_count == 1).map(|()| earlier_count)
    }

    /// Sorts the suspended rows by time of suspension, and ranks the new ones by creation. The order
    /// of two suspensions at one time matters only if both wait, or are due at the same time.
    pub(super) fn order_suspended(&mut self) -> BatchResult {
        let count = self.outcome.suspended_count;
        self.suspended[..count].sort_unstable_by_key(|job| (job.order, job.due.to_bits()));
        let jobs = &self.suspended[..count];
        let is_ordered =
            |[first, second]: &[Job; 2]| (first.order, first.due) != (second.order, second.due);
        require(jobs.array_windows().all(is_ordered))?;
        for (job, rank) in jobs.iter().zip(self.scratch.counts) {
            require(job.due <= f64::MAX)?;
            if job.row as usize >= self.scratch.residents.len() {
                rank.set(self.count_earlier_creations(job.row as usize)? as u32);
            }
        }
        Ok(())
    }
}
