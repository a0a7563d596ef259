//! The exact path that selects the next events when their times are equal or nearly equal.

use super::simultaneous::iter_with_followers;
use super::{Event, FutureEventsChain, Instant, SlotEvent, Tie, ties};
use crate::collections::{CapacityError, Store};
use crate::interface::{FeatureFlags, Layout};
use crate::language::Id;
use crate::state::Transaction;

impl<S: Layout> FutureEventsChain<S> {
    /// Removes every event of the next instant, and returns its time and events, or `None` if it is
    /// after the horizon. `first` is the event that [`Self::take_next`] removed, if any.
    #[inline(never)]
    pub(crate) fn take_instant(
        &mut self,
        mut first: Option<SlotEvent>,
        transactions: &mut [Transaction<S>],
    ) -> Result<Option<(Instant, &mut [Tie])>, CapacityError> {
        loop {
            let due = match first {
                Some(first) => first.due,
                None => self.find_earliest_due(transactions)?,
            };
            if due > self.horizon {
                return Ok(None);
            }
            let mut count = self.drain_slots_until(first.take(), due, transactions)?;
            if self.heap.get_earliest_due() < due {
                // The key of `first` was the minimum only because of its slot bits.
                self.move_ties_to_heap(count, due, transactions)?;
                continue;
            }
            let ties = self.ties.get_mut();
            while self.heap.get_earliest_due() == due {
                ties.try_append(
                    &mut count,
                    Tie::from_transaction(self.heap.pop().get_id(), transactions),
                )?;
                self.heap
                    .drop_cancelled(&mut self.cancelled_count, |event| event.is_live(transactions));
            }
            self.update_barrier();
            self.close_instant(due);
            return self.sort_with_followers(count, transactions).map(|ties| Some((due, ties)));
        }
    }

    /// Returns the event `id` and its followers, after the fast path returned it as the only one.
    #[inline(always)]
    pub(crate) fn collect_with_followers(
        &mut self,
        id: Id,
        transactions: &[Transaction<S>],
    ) -> Result<&mut [Tie], CapacityError> {
        let (ties, mut count) = (self.ties.get_mut(), 0);
        iter_with_followers(id, transactions)
            .try_for_each(|id| ties.try_append(&mut count, Tie::new(0, id)))?;
        Ok(&mut ties[..count])
    }

    /// Appends the followers of the first `count` ties, and returns all of them in scheduling
    /// order.
    #[inline(always)]
    fn sort_with_followers(
        &mut self,
        count: usize,
        transactions: &[Transaction<S>],
    ) -> Result<&mut [Tie], CapacityError> {
        let (ties, mut len) = (self.ties.get_mut(), count);
        for leader in 0..count {
            for id in iter_with_followers(ties[leader].id, transactions).skip(1) {
                ties.try_append(&mut len, Tie::from_transaction(id, transactions))?;
            }
        }
        if count > 1 {
            ties::sort(&mut ties[..len]);
        }
        Ok(&mut ties[..len])
    }

    /// Empties the slots whose keys may be at or before `due`. Events at exactly `due` go to the
    /// tie buffer, and the others to the heap. Returns the number of ties.
    #[inline(never)]
    fn drain_slots_until(
        &mut self,
        mut taken: Option<SlotEvent>,
        due: Instant,
        transactions: &[Transaction<S>],
    ) -> Result<usize, CapacityError> {
        let mut count = 0;
        while let Some(event) = taken
            .take()
            .or_else(|| (self.get_min_key().get_min_due() <= due).then(|| self.remove_min()))
        {
            match event.due == due {
                true => self.ties.get_mut().try_append(
                    &mut count,
                    Tie::from_transaction(event.ready.get_id(), transactions),
                )?,
                false => self.heap.push(Event::from_transaction(
                    event.due,
                    event.ready.get_id(),
                    transactions,
                ))?,
            }
        }
        Ok(count)
    }

    /// Moves the first `count` ties, whose time is `due`, to the heap.
    #[cold]
    fn move_ties_to_heap(
        &mut self,
        count: usize,
        due: Instant,
        transactions: &[Transaction<S>],
    ) -> Result<(), CapacityError> {
        self.ties.get_mut()[..count]
            .iter()
            .try_for_each(|tie| self.heap.push(Event::from_transaction(due, tie.id, transactions)))
    }

    /// Returns the time of the next event, or [`Instant::NEVER`] if there is none.
    #[inline(never)]
    pub(crate) fn find_earliest_due(
        &mut self,
        transactions: &mut [Transaction<S>],
    ) -> Result<Instant, CapacityError> {
        if S::EVENT_POOL {
            self.refill_pool(transactions)?;
        }
        let key = self.get_min_key();
        if !key.is_none() && key.get_min_due() <= self.heap.get_earliest_due() {
            // Only the heap can order these events exactly.
            let due = key.get_max_due();
            let count = self.drain_slots_until(None, due, transactions)?;
            self.move_ties_to_heap(count, due, transactions)?;
        }
        self.update_barrier();
        Ok(self.heap.get_earliest_due())
    }
}
