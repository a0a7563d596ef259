//! The transfer of events between the ladder and the other containers.

use super::{Event, FutureEventsChain, MAX_POOL_SLOTS};
use crate::collections::CapacityError;
use crate::interface::{FeatureFlags, Layout};
use crate::state::Transaction;

impl<S: Layout> FutureEventsChain<S> {
    /// Rebuilds the ladder if enough events have overflowed the pool to amortize the cost.
    pub(crate) fn rebuild_ladder_if_needed(
        &mut self,
        transactions: &[Transaction<S>],
    ) -> Result<(), CapacityError> {
        let is_amortized = self.pool_overflow_count > MAX_POOL_SLOTS.max(self.ladder.len()) / 4;
        if S::EVENT_POOL && is_amortized && self.heap.len() > 0 && self.ladder.has_capacity() {
            self.rebuild_ladder(transactions)
        } else {
            Ok(())
        }
    }

    /// Drains ladder buckets into the pool until the pool or the heap holds an event earlier than
    /// every event left in the ladder.
    pub(super) fn refill_pool(
        &mut self,
        transactions: &mut [Transaction<S>],
    ) -> Result<(), CapacityError> {
        self.rebuild_ladder_if_needed(transactions)?;
        while self.needs_pool_refill()
            && (self.heap.len() == 0 || self.ladder.is_in_range(self.heap.get_earliest_due()))
        {
            if !self.drain_next_bucket(transactions)? {
                self.rebuild_ladder(transactions)?;
            }
        }
        Ok(())
    }

    fn drain_next_bucket(
        &mut self,
        transactions: &mut [Transaction<S>],
    ) -> Result<bool, CapacityError> {
        self.ladder.drain_next_bucket(|events| {
            // Reading the records in one tight loop lets their cache misses overlap.
            let prefetch = |event: &Event| transactions[event.get_id().index()].prefetch_record();
            core::hint::black_box(
                events.iter().map(prefetch).fold(0, |checksum, bits| checksum ^ bits),
            );
            for &event in events {
                if !event.is_live(transactions) {
                    debug_assert!(self.cancelled_count > 0, "a cancelled event was not counted");
                    self.cancelled_count -= 1;
                } else if Self::insert_in_pool(
                    &mut self.pool,
                    &mut transactions[event.get_id().index()],
                    event,
                )
                .is_err()
                {
                    self.heap.push(event)?;
                }
            }
            Ok(())
        })
    }

    /// Moves the events of the pool and the heap to the ladder, and rebuilds its buckets.
    #[cold]
    #[inline(never)]
    pub(super) fn rebuild_ladder(
        &mut self,
        transactions: &[Transaction<S>],
    ) -> Result<(), CapacityError> {
        let is_live = |event: &Event| event.is_live(transactions);
        self.ladder.collect_in_top(&is_live)?;
        let pooled = self
            .pool
            .iter()
            .map(|event| Event::from_transaction(event.due, event.ready.get_id(), transactions));
        for event in pooled.chain(self.heap.as_slice().iter().copied().filter(is_live)) {
            self.ladder.push(event)?;
        }
        self.pool.clear();
        self.heap.clear();
        (self.pool_overflow_count, self.cancelled_count) = (0, 0);
        self.ladder.rebuild_buckets()
    }
}
