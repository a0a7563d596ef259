//! The future events chain.
//!
//! Most events are in a block's dedicated [`slots`] or in the [`pool`]. Those are fast, but ignore
//! the low bits of a time. Events that exceed their capacity, or that they cannot order, go to the
//! exact [`heap`]. After enough overflow, the [`ladder`] holds all but the earliest of the pool's
//! events. The container of an event affects only speed.

mod event;
mod heap;
mod instants;
mod ladder;
mod overflow;
mod pool;
mod simultaneous;
mod slots;
mod ties;

use core::fmt;

use event::Event;
pub(crate) use event::Instant;
use heap::Heap;
use ladder::{Bucket, Ladder};
pub(super) use ladder::{count_ladder_buckets, count_ladder_items};
pub(super) use pool::count_pool_groups;
use pool::{KeyGroup, Pool};
use simultaneous::{InstantTail, iter_with_followers};
pub(super) use slots::MAX_POOL_SLOTS;
pub(crate) use slots::SlotEvent;
use slots::{DedicatedSlots, Key};
pub(crate) use ties::{Tie, shuffle_in_place, shuffle_ties};

use crate::collections::{CapacityError, Lock, Store};
use crate::interface::{Capacities, FeatureFlags, Layout, StoreId};
use crate::language::{Id, Slot};
use crate::state::{Location, ReadyTransaction, Transaction};

/// The result of the fast path that selects the next event.
pub(crate) enum NextEvent {
    /// The next event, already removed. No other event has its time, except its followers.
    Single(SlotEvent),
    /// Only [`FutureEventsChain::take_instant`] can determine the next event. Any event here is already
    /// removed.
    Ambiguous(Option<SlotEvent>),
}

#[derive(Clone)]
pub(crate) struct FutureEventsChain<S: Layout> {
    dedicated: DedicatedSlots<S::EventSlots<(Key, SlotEvent)>>,
    pool: Pool<S::PoolGroups<KeyGroup>, S::PoolSlots<SlotEvent>>,
    /// Its earliest event is never a cancelled one.
    heap: Heap<S::HeapEvents<Event>>,
    ladder: Ladder<S::LadderEntries<Event>, S::LadderBuckets<Bucket>>,
    tails: S::InstantTails<InstantTail>,
    /// The latest time that the run may reach.
    horizon: Instant,
    /// An event due before this time is within the horizon, and precedes every event in the heap.
    barrier: Instant,
    /// The number of new events that overflowed to the heap since the ladder was last rebuilt.
    pool_overflow_count: usize,
    /// The number of cancelled events still in the heap and the ladder.
    cancelled_count: usize,
    scheduled_count: u64,
    /// A scratch buffer. A report sorts events in it through a shared reference.
    ties: Lock<S::TiedEvents<Tie>>,
}

impl<S: Layout> FutureEventsChain<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self {
            dedicated: DedicatedSlots::with_capacity(capacities[StoreId::EventSlots]),
            pool: Pool::with_capacity(
                capacities[StoreId::PoolGroups],
                capacities[StoreId::PoolSlots],
            ),
            heap: Heap::with_capacity(capacities[StoreId::HeapEvents]),
            ladder: Ladder::with_capacity(
                capacities[StoreId::LadderEntries],
                capacities[StoreId::LadderBuckets],
            ),
            tails: Store::with_capacity(capacities[StoreId::InstantTails]),
            horizon: Instant(0),
            barrier: Instant(0),
            pool_overflow_count: 0,
            cancelled_count: 0,
            scheduled_count: 0,
            ties: Lock::new(Store::with_capacity(capacities[StoreId::TiedEvents])),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.ties.get_mut().release_items();
        self.clear_containers();
    }

    fn clear_containers(&mut self) {
        self.dedicated.clear();
        self.pool.clear();
        self.heap.clear();
        self.ladder.clear();
        self.tails.reset_to_len(self.tails.capacity());
        (self.pool_overflow_count, self.cancelled_count, self.scheduled_count) = (0, 0, 0);
    }

    /// Removes every event during a run.
    pub(crate) fn remove_all(&mut self) {
        self.clear();
        self.update_barrier();
    }

    /// Sets the latest time that the run may reach.
    #[inline]
    pub(crate) fn set_horizon(&mut self, horizon: Instant) {
        self.horizon = horizon;
        self.update_barrier();
    }

    #[inline]
    fn update_barrier(&mut self) {
        self.barrier = Instant(self.horizon.0 + 1).min(self.heap.get_earliest_due());
    }

    /// Applies `prepare` to the transaction `id`, and schedules it at `due`: in the `dedicated`
    /// slot of its block if there is one.
    #[inline(always)]
    pub(crate) fn schedule(
        &mut self,
        transactions: &mut [Transaction<S>],
        (id, due): (Id, f64),
        dedicated: Option<Slot>,
        prepare: impl FnOnce(&mut Transaction<S>),
    ) -> Result<(), CapacityError> {
        debug_assert!(due.is_sign_positive() && !due.is_nan(), "`due` is negative or NaN");
        self.scheduled_count += 1;
        let (transaction, serial) = (&mut transactions[id.index()], self.scheduled_count);
        prepare(transaction);
        debug_assert!(transaction.number != 0, "a free record was scheduled");
        transaction.links.set_serial(serial);
        transaction.set_location(Location::FutureEvents { due });
        let event = SlotEvent {
            due: Instant::from_time(due),
            ready: ReadyTransaction::from_transaction(id, transaction),
        };
        if S::SIMULTANEOUS_EVENTS {
            transaction.set_follower(Id::NONE);
            if let Some(last) =
                simultaneous::append_simultaneous_event(&mut self.tails, event.due, id)
            {
                transactions[last.index()].set_follower(id);
                return Ok(());
            }
        }
        let transaction = &mut transactions[id.index()];
        let slot = match dedicated {
            Some(dedicated) => {
                self.dedicated.try_insert(dedicated.index(), event).then_some(dedicated.index())
            }
            None if S::EVENT_POOL && self.ladder.len() == 0 => self.pool.try_insert(event),
            None => None,
        };
        match slot {
            Some(slot) => transaction.set_event_slot(slot),
            None => return self.schedule_overflow(transaction, id, event.due),
        }
        Ok(())
    }

    #[inline(never)]
    fn schedule_overflow(
        &mut self,
        transaction: &mut Transaction<S>,
        id: Id,
        due: Instant,
    ) -> Result<(), CapacityError> {
        // The slot is unused and may be stale, but `cancel` reads it and checks its role.
        #[cfg(debug_assertions)]
        transaction.set_event_slot(0);
        let event = Event::new(due, id, self.scheduled_count);
        if S::EVENT_POOL {
            if self.ladder.is_in_range(due) {
                return self.ladder.push(event);
            }
            if Self::insert_in_pool(&mut self.pool, transaction, event).is_ok() {
                return Ok(());
            }
        }
        (self.pool_overflow_count, self.barrier) =
            (self.pool_overflow_count + 1, self.barrier.min(due));
        self.heap.push(event)
    }

    #[inline(always)]
    fn insert_in_pool(
        pool: &mut Pool<S::PoolGroups<KeyGroup>, S::PoolSlots<SlotEvent>>,
        transaction: &mut Transaction<S>,
        event: Event,
    ) -> Result<(), CapacityError> {
        if pool.is_full() {
            pool.add_slot();
        }
        let slot = pool
            .try_insert(SlotEvent {
                due: event.due,
                ready: ReadyTransaction::from_transaction(event.get_id(), transaction),
            })
            .ok_or(CapacityError)?;
        transaction.set_event_slot(slot);
        Ok(())
    }

    /// Returns the minimum key of all slots. Its event is the earliest, up to the precision of a
    /// key.
    #[inline(always)]
    fn get_min_key(&self) -> Key {
        match S::EVENT_POOL {
            true if self.dedicated.has_slots() => {
                self.dedicated.get_min_key().min_bits(self.pool.get_min_key())
            }
            true => self.pool.get_min_key(),
            false => self.dedicated.get_min_key(),
        }
    }

    #[inline(always)]
    fn is_pool_first(&self) -> bool {
        S::EVENT_POOL
            && (!self.dedicated.has_slots()
                || self.pool.get_min_key().is_less_than(self.dedicated.get_min_key()))
    }

    #[inline(always)]
    fn remove_min(&mut self) -> SlotEvent {
        if S::EVENT_POOL && self.is_pool_first() {
            self.pool.remove(self.pool.get_min_key().get_slot())
        } else {
            self.dedicated.remove_min()
        }
    }

    /// Returns true only if every event is due after `time`.
    #[inline(always)]
    pub(crate) fn is_all_after(&self, time: Instant) -> bool {
        self.ladder.len() == 0
            && time < self.get_min_key().get_min_due().min(self.heap.get_earliest_due())
    }

    /// Returns true if the next event may be in the ladder.
    #[inline(always)]
    fn needs_pool_refill(&self) -> bool {
        S::EVENT_POOL && self.ladder.len() > 0 && self.pool.get_min_key().is_none()
    }

    #[inline(always)]
    pub(crate) fn take_next(&mut self) -> NextEvent {
        match self.dedicated.get_key_pair().filter(|_| !S::EVENT_POOL) {
            // With two slots, a branch resolves sooner than an indexed load.
            Some([first, second]) if first.is_less_than(second) => {
                self.take_if_unambiguous(first, |future| (future.dedicated.remove(0), second))
            }
            Some([first, second]) => {
                self.take_if_unambiguous(second, |future| (future.dedicated.remove(1), first))
            }
            None if S::EVENT_POOL && self.is_pool_first() => {
                self.take_if_unambiguous(self.pool.get_min_key(), |future| {
                    (future.pool.remove(future.pool.get_min_key().get_slot()), future.get_min_key())
                })
            }
            None if self.needs_pool_refill() => NextEvent::Ambiguous(None),
            None => self.take_if_unambiguous(self.dedicated.get_min_key(), |future| {
                (future.dedicated.remove_min(), future.get_min_key())
            }),
        }
    }

    /// Removes the event of `min_key` unless the barrier may precede it. `take` removes that event,
    /// and returns it with the next minimum key.
    #[inline(always)]
    fn take_if_unambiguous(
        &mut self,
        min_key: Key,
        take: impl FnOnce(&mut Self) -> (SlotEvent, Key),
    ) -> NextEvent {
        if min_key.get_max_due() >= self.barrier {
            core::hint::cold_path();
            return NextEvent::Ambiguous(None);
        }
        let (event, next) = take(self);
        if next.is_after(min_key) {
            self.close_instant(event.due);
            return NextEvent::Single(event);
        }
        core::hint::cold_path();
        NextEvent::Ambiguous(Some(event))
    }

    /// Prevents new events from following those of `due`, which have been removed. A delay that is
    /// too small to advance the clock can still schedule an event at `due`.
    #[inline(always)]
    fn close_instant(&mut self, due: Instant) {
        if S::SIMULTANEOUS_EVENTS {
            simultaneous::append_simultaneous_event(&mut self.tails, due, Id::NONE);
        }
    }

    /// Cancels the event of the transaction `id`, whose location must already have been changed.
    pub(crate) fn cancel(
        &mut self,
        id: Id,
        transactions: &[Transaction<S>],
    ) -> Result<(), CapacityError> {
        debug_assert!(
            !matches!(
                transactions[id.index()].get_scheduling_state().location,
                Location::FutureEvents { .. }
            ),
            "the location of `id` is still the future events chain"
        );
        let (slot, is_own_event) =
            (transactions[id.index()].get_event_slot(), |event: &SlotEvent| {
                event.ready.get_id() == id
            });
        if self.dedicated.get(slot).is_some_and(is_own_event) {
            self.dedicated.remove(slot);
        } else if self.pool.get(slot).is_some_and(is_own_event) {
            self.pool.remove(slot);
        } else if 2 * (self.cancelled_count + 1) <= self.heap.len() + self.ladder.len() {
            self.cancelled_count += 1;
            self.heap
                .drop_cancelled(&mut self.cancelled_count, |event| event.is_live(transactions));
        } else if self.ladder.len() > 0 {
            self.rebuild_ladder(transactions)?;
        } else {
            self.heap.retain(|event| event.is_live(transactions));
            self.cancelled_count = 0;
        }
        Ok(())
    }

    /// Removes the event of `id` by scheduling all the others again, in a model that cannot
    /// [cancel](Self::cancel) one.
    pub(crate) fn rebuild_without(
        &mut self,
        id: Id,
        transactions: &mut [Transaction<S>],
    ) -> Result<(), CapacityError> {
        let count = self.sort_events(&mut self.ties.acquire(), transactions)?;
        self.clear_containers();
        self.update_barrier();
        for index in 0..count {
            let event = self.ties.get_mut()[index].to_event();
            if event.0 != id {
                self.schedule(transactions, event, None, |_| {})?;
            }
        }
        Ok(())
    }

    /// Iterates over the transaction and time of each event, in no particular order.
    pub(crate) fn iter_events(
        &self,
        transactions: &[Transaction<S>],
    ) -> impl Iterator<Item = (Id, f64)> {
        let in_slots = self
            .dedicated
            .iter()
            .chain(self.pool.iter())
            .map(|event| (event.ready.get_id(), event.due));
        let others = [self.heap.as_slice()].into_iter().chain(self.ladder.iter_chunks()).flatten();
        let others = others
            .filter(|event| event.is_live(transactions))
            .map(|event| (event.get_id(), event.due));
        in_slots.chain(others).flat_map(|(leader, due)| {
            iter_with_followers(leader, transactions).map(move |id| (id, due.to_time()))
        })
    }

    /// Calls `visit` on each item of [`Self::iter_events`], with one copy of that code.
    pub(crate) fn visit_events(
        &self,
        transactions: &[Transaction<S>],
        visit: &mut dyn FnMut(Id, f64),
    ) {
        self.iter_events(transactions).for_each(|(id, due)| visit(id, due));
    }

    /// Writes the events to `ties` in time order, and on equal times in scheduling order. Returns
    /// their number.
    fn sort_events(
        &self,
        ties: &mut S::TiedEvents<Tie>,
        transactions: &[Transaction<S>],
    ) -> Result<usize, CapacityError> {
        let (mut count, mut has_capacity) = (0, true);
        self.visit_events(transactions, &mut |id, due| {
            has_capacity &= ties.try_append(&mut count, Tie::new(due.to_bits(), id)).is_ok();
        });
        ties::sort_by_time(&mut ties[..count], &|id| transactions[id.index()].links.get_serial());
        has_capacity.then_some(count).ok_or(CapacityError)
    }

    /// Calls `visit` on each event in time order, and on equal times in scheduling order.
    pub(crate) fn visit_in_order(
        &self,
        transactions: &[Transaction<S>],
        visit: &mut dyn FnMut(Id, f64) -> fmt::Result,
    ) -> fmt::Result {
        let mut ties = self.ties.acquire();
        let count = self.sort_events(&mut ties, transactions).map_err(|_| fmt::Error)?;
        ties::visit_prefetched(
            &ties[..count],
            &|id| transactions[id.index()].prefetch_record(),
            visit,
        )
    }
}
