//! The later events of a model that overflows the pool, in unsorted buckets of equal width: one
//! rung of a ladder queue (Tang, Goh and Thng, 2005).
//!
//! Events after the last bucket are in the top list. When the buckets are exhausted or overfull,
//! they are rebuilt with a width estimated from the events.
//!
//! Above about 100,000 events, cache and TLB misses on the transaction records dominate. Prefetching
//! the events, or another bucket size from 200 to 1,600, does not reduce them.

use core::ops::Range;

use super::{Event, Instant, MAX_POOL_SLOTS};
use crate::collections::{CapacityError, Store};

/// The number of items in a chunk of a bucket. The first item links to the previous chunk.
const CHUNK_LEN: usize = 64;
/// The ratio of the buckets' time range to the estimated range of the events at a rebuild.
const RANGE_FACTOR: usize = 12;
/// The maximum target number of events per bucket.
const MAX_BUCKET_LEN: usize = 400;
const SAMPLE_LEN: usize = 128;
/// The bucket width is derived from the density of the earliest 1 / `QUANTILE_DIVISOR` of the
/// events.
const QUANTILE_DIVISOR: usize = 8;

/// Returns the target number of events per bucket. More buckets cause cache misses on insertion,
/// and larger buckets on removal.
const fn get_target_bucket_len(event_count: usize) -> usize {
    let balanced = 2 * event_count.isqrt() + 1;
    if balanced < MAX_BUCKET_LEN { balanced } else { MAX_BUCKET_LEN }
}

/// Returns the number of ladder buckets that `event_count` events need.
pub(crate) const fn count_ladder_buckets(event_count: usize) -> usize {
    RANGE_FACTOR * (event_count / get_target_bucket_len(event_count) + 1)
}

/// Returns the number of ladder items that `event_count` events need in the worst case, in which
/// every bucket has a nearly empty chunk.
pub(crate) const fn count_ladder_items(event_count: usize) -> usize {
    (event_count / (CHUNK_LEN - 1) + 2 * count_ladder_buckets(event_count) + 6) * CHUNK_LEN
}

/// The item index after a bucket's newest event, or 0 if the bucket is empty.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bucket(u32);

impl Bucket {
    /// Returns the start index of the newest chunk, the range of its events, and the rest of the
    /// bucket.
    #[inline]
    fn split_newest_chunk(self, items: &[Event]) -> Option<(usize, Range<usize>, Self)> {
        let start = (self.0 as usize).checked_sub(1)? / CHUNK_LEN * CHUNK_LEN;
        Some((start, start + 1..self.0 as usize, Self(items[start].tagged_id as u32)))
    }

    fn iter_chunks(mut self, items: &[Event]) -> impl Iterator<Item = &[Event]> {
        core::iter::from_fn(move || {
            let (_, events, rest) = self.split_newest_chunk(items)?;
            self = rest;
            Some(&items[events])
        })
    }

    /// Returns the minimum time of the bucket's `len` events, and the estimated time span of the
    /// earliest 1 / `QUANTILE_DIVISOR` of them.
    fn estimate_time_range(self, items: &[Event], len: usize) -> (f64, f64) {
        let (mut sample, stride) = ([Instant::NEVER; SAMPLE_LEN], len.div_ceil(SAMPLE_LEN));
        let (mut min_due, mut sample_len, mut skip) = (Instant::NEVER, 0, 0);
        self.iter_chunks(items).for_each(|events| {
            for event in events {
                min_due = min_due.min(event.due);
                if skip == 0 {
                    (sample[sample_len], sample_len, skip) = (event.due, sample_len + 1, stride);
                }
                skip -= 1;
            }
        });
        let (_, quantile, _) = sample.select_nth_unstable(sample_len / QUANTILE_DIVISOR);
        (min_due.to_time(), quantile.to_time() - min_due.to_time())
    }
}

#[derive(Clone)]
pub(super) struct Ladder<Items, Buckets> {
    items: Items,
    buffered_count: usize,
    /// The end index of the chunks that have ever been used.
    high_water_mark: u32,
    /// The free chunks, linked like those of a bucket.
    free_chunks: Bucket,
    buckets: Buckets,
    top: Bucket,
    start: f64,
    buckets_per_time_unit: f64,
    /// The buckets not yet drained. Earlier events belong in the pool or the heap.
    remaining_buckets: Range<usize>,
    len: usize,
    len_at_rebuild: usize,
}

impl<Items: Store<Event>, Buckets: Store<Bucket>> Ladder<Items, Buckets> {
    pub(super) fn with_capacity(item_capacity: usize, bucket_capacity: usize) -> Self {
        Self {
            items: Store::with_capacity(item_capacity),
            buffered_count: 0,
            high_water_mark: CHUNK_LEN as u32,
            free_chunks: Bucket(0),
            buckets: Store::with_capacity(bucket_capacity),
            top: Bucket(0),
            start: 0.0,
            buckets_per_time_unit: 0.0,
            remaining_buckets: 0..0,
            len: 0,
            len_at_rebuild: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        self.items.release_items();
        self.buckets.release_items();
        (self.high_water_mark, self.free_chunks, self.top) =
            (CHUNK_LEN as u32, Bucket(0), Bucket(0));
        (self.remaining_buckets, self.len, self.buffered_count) = (0..0, 0, 0);
    }

    pub(super) fn has_capacity(&self) -> bool {
        self.items.capacity() > 0
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Returns true if an event at `due` belongs in the ladder, and not in the pool.
    #[inline(always)]
    pub(super) fn is_in_range(&self, due: Instant) -> bool {
        self.len > 0 && self.get_bucket_index(due) >= self.remaining_buckets.start
    }

    /// Returns the bucket index of `due`. Event order relies only on this function being monotonic.
    #[inline(always)]
    fn get_bucket_index(&self, due: Instant) -> usize {
        ((due.to_time() - self.start) * self.buckets_per_time_unit) as u32 as usize
    }

    /// Adds `event`. New events are buffered in the first chunk, so that their cache misses overlap
    /// when they are distributed.
    #[inline(always)]
    pub(super) fn push(&mut self, event: Event) -> Result<(), CapacityError> {
        self.items.try_append(&mut self.buffered_count, event)?;
        self.len += 1;
        if self.buffered_count == CHUNK_LEN { self.flush_buffer() } else { Ok(()) }
    }

    fn flush_buffer(&mut self) -> Result<(), CapacityError> {
        let count = core::mem::take(&mut self.buffered_count);
        self.distribute_events(0..count)
    }

    #[inline(never)]
    fn distribute_events(&mut self, mut items: Range<usize>) -> Result<(), CapacityError> {
        items.try_for_each(|index| self.distribute_event(self.items[index]))
    }

    /// Appends `event` to its bucket, or to the top list if it is after the last bucket.
    #[inline(always)]
    fn distribute_event(&mut self, event: Event) -> Result<(), CapacityError> {
        debug_assert!(
            self.get_bucket_index(event.due) >= self.remaining_buckets.start,
            "the bucket of `event` is already drained"
        );
        let bucket = Some(self.get_bucket_index(event.due))
            .filter(|&bucket| bucket < self.remaining_buckets.end);
        let mut end = bucket.map_or(self.top, |bucket| self.buckets[bucket]).0 as usize;
        if end.is_multiple_of(CHUNK_LEN) {
            end = self.add_chunk(end)?;
        }
        self.items[end] = event;
        *bucket.map_or(&mut self.top, |bucket| &mut self.buckets[bucket]) = Bucket(end as u32 + 1);
        Ok(())
    }

    #[inline(never)]
    fn add_chunk(&mut self, previous_end: usize) -> Result<usize, CapacityError> {
        let start = match self.free_chunks.split_newest_chunk(&self.items) {
            Some((start, _, rest)) => {
                self.free_chunks = rest;
                start
            }
            None if self.items.try_grow_to(self.high_water_mark as usize + CHUNK_LEN) => {
                self.high_water_mark += CHUNK_LEN as u32;
                self.high_water_mark as usize - CHUNK_LEN
            }
            None => return Err(CapacityError),
        };
        self.items[start].tagged_id = previous_end as u64;
        Ok(start + 1)
    }

    /// Calls `consume` with the item range of each chunk of the detached `bucket`, and frees the
    /// chunks.
    #[inline(always)]
    fn drain_bucket(
        &mut self,
        mut bucket: Bucket,
        mut consume: impl FnMut(&mut Self, Range<usize>) -> Result<(), CapacityError>,
    ) -> Result<(), CapacityError> {
        while let Some((start, events, rest)) = bucket.split_newest_chunk(&self.items) {
            consume(self, events)?;
            self.items[start].tagged_id = self.free_chunks.0.into();
            (self.free_chunks, bucket) = (Bucket(start as u32 + 1), rest);
        }
        Ok(())
    }

    /// Passes the events of the earliest bucket to `consume`. Returns false, and drains nothing, if
    /// the buckets must be rebuilt.
    #[inline(always)]
    pub(super) fn drain_next_bucket(
        &mut self,
        mut consume: impl FnMut(&[Event]) -> Result<(), CapacityError>,
    ) -> Result<bool, CapacityError> {
        self.flush_buffer()?;
        let Some(index) =
            self.remaining_buckets.next().filter(|_| self.len < 4 * self.len_at_rebuild)
        else {
            return Ok(false);
        };
        let bucket = core::mem::take(&mut self.buckets[index]);
        self.drain_bucket(bucket, |ladder, events| {
            ladder.len -= events.len();
            consume(&ladder.items[events])
        })?;
        Ok(true)
    }

    pub(super) fn iter_chunks(&self) -> impl Iterator<Item = &[Event]> {
        let buckets = self.buckets.get(self.remaining_buckets.clone()).unwrap_or_default();
        let chunks =
            buckets.iter().chain([&self.top]).flat_map(|bucket| bucket.iter_chunks(&self.items));
        [&self.items[..self.buffered_count]].into_iter().chain(chunks)
    }

    /// Moves the events that satisfy `predicate` to the top list, and discards the others. New
    /// events also go to the top list until the next rebuild.
    pub(super) fn collect_in_top(
        &mut self,
        predicate: &dyn Fn(&Event) -> bool,
    ) -> Result<(), CapacityError> {
        self.flush_buffer()?;
        let (mut next, buckets) = (core::mem::take(&mut self.top), 0..self.remaining_buckets.end);
        (self.remaining_buckets, self.len) = (0..0, 0);
        for bucket in buckets.map(Some).chain([None]) {
            self.drain_bucket(next, |ladder, mut events| {
                events.try_for_each(|index| match ladder.items[index] {
                    event if predicate(&event) => ladder.push(event),
                    _ => Ok(()),
                })
            })?;
            next = bucket.map_or(Bucket(0), |bucket| core::mem::take(&mut self.buckets[bucket]));
        }
        Ok(())
    }

    /// Distributes the top list, which must hold every event, over new buckets.
    pub(super) fn rebuild_buckets(&mut self) -> Result<(), CapacityError> {
        debug_assert!(self.remaining_buckets.is_empty(), "the ladder has undrained buckets");
        self.flush_buffer()?;
        let (top, len) = (core::mem::take(&mut self.top), self.len);
        if len == 0 {
            return Ok(());
        }
        let (start, span) = top.estimate_time_range(&self.items, len);
        // A small number of events share one bucket, so that one drain empties the ladder.
        let buckets_in_span = if len < MAX_POOL_SLOTS / 4 {
            0.0
        } else {
            (len / QUANTILE_DIVISOR) as f64 / get_target_bucket_len(len) as f64
        };
        let count = count_ladder_buckets(len).min(self.buckets.capacity());
        self.buckets.reset_to_len(count).then_some(()).ok_or(CapacityError)?;
        (self.start, self.buckets_per_time_unit) = (start, buckets_in_span / span);
        (self.remaining_buckets, self.len_at_rebuild) = (0..count, len);
        self.drain_bucket(top, Self::distribute_events)
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, vec::Vec};

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;
    use crate::collections::VecStore;
    use crate::language::Id;

    const MAX_EVENTS: usize = 3000;
    const ITEM_COUNT: usize = count_ladder_items(MAX_EVENTS);
    const BUCKET_COUNT: usize = count_ladder_buckets(MAX_EVENTS);

    /// Drains and refills a ladder whose delays come from `sample_delay`, and then empties it. Returns
    /// the number of non-empty buckets drained.
    fn check_random_operations(sample_delay: fn(&mut Xoshiro256PlusPlus) -> f64) -> usize {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut ladder =
            Ladder::<VecStore<_>, VecStore<_>>::with_capacity(ITEM_COUNT, BUCKET_COUNT);
        let mut reference = BTreeSet::<(Instant, Id)>::new();
        let (mut now, mut last_id, mut drained_count) = (0.0, 0, 0);
        for round in 0.. {
            for _ in reference.len()..if round < 150 { MAX_EVENTS } else { 0 } {
                let due = Instant::from_time(now + sample_delay(&mut rng));
                if reference.is_empty() {
                    ladder.collect_in_top(&|_| true).unwrap();
                }
                // The caller keeps an event for a drained bucket in the pool.
                if reference.is_empty() || ladder.is_in_range(due) {
                    last_id += 1;
                    ladder.push(Event::new(due, Id(last_id), 0)).unwrap();
                    reference.insert((due, Id(last_id)));
                }
            }
            let mut stored = BTreeSet::new();
            ladder.iter_chunks().for_each(|events| {
                stored.extend(events.iter().map(|event| (event.due, event.get_id())));
            });
            assert!(stored == reference, "the contents differ in round {round}");
            assert_eq!(ladder.len(), reference.len());
            if reference.is_empty() {
                break;
            }

            let mut drained = Vec::new();
            let has_bucket = ladder.drain_next_bucket(|events| {
                drained.extend(events.iter().map(|event| (event.due, event.get_id())));
                Ok(())
            });
            drained.sort_unstable();
            drained_count += usize::from(!drained.is_empty());
            for event in drained {
                assert_eq!(Some(event), reference.pop_first());
                now = event.0.to_time();
                assert!(!ladder.is_in_range(event.0), "a drained time is still in range");
            }
            if !has_bucket.unwrap() || rng.random_bool(0.02) {
                let is_live = |id: Id| id.0 % 50 != round % 50;
                ladder.collect_in_top(&|event| is_live(event.get_id())).unwrap();
                reference.retain(|&(_, id)| is_live(id));
                ladder.rebuild_buckets().unwrap();
            }
        }
        drained_count
    }

    #[test]
    fn uniform_times_drain_in_order() {
        assert!(check_random_operations(|rng| rng.random_range(0.0..100.0)) > 100);
    }

    #[test]
    fn heavy_tailed_times_drain_in_order() {
        assert!(check_random_operations(|rng| 1.0 / rng.random_range(1e-9..1.0)) > 100);
    }

    #[test]
    fn equal_times_drain_together() {
        assert!(check_random_operations(|rng| rng.random_range(1..20).into()) > 10);
        assert!(check_random_operations(|_| 1.0) > 10);
    }
}
