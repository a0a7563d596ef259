//! Block entry, and the suspension and scheduling of transactions.

use crate::collections::{Chain, Store};
use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{FeatureFlags, Host, Layout};
use crate::language::{Block, ErrorKind, Id, Slot, Subject};
use crate::state::{Location, SchedulingState, Transaction, insert_by_priority};

/// A copy of the active transaction's index, which generated code keeps in a local variable.
#[derive(Clone, Copy, Debug)]
pub struct ActiveId(Id);

impl<S: Layout> Simulation<S> {
    #[inline(always)]
    pub(super) fn get_active_scheduling_state(&self) -> SchedulingState {
        if S::HAS_SCHEDULING_STATE {
            self.get_active().get_scheduling_state()
        } else {
            SchedulingState::default()
        }
    }

    /// Returns the index of the active transaction.
    #[inline(always)]
    pub fn get_active_id(&self) -> ActiveId {
        ActiveId(self.cursor.active)
    }

    /// Restates that `active_id` is the active transaction, which changes nothing. The optimiser
    /// assumes that a write to a record may alias the entire simulation, and this lets it reuse the
    /// address of the active record.
    #[inline(always)]
    pub fn assume_active(&mut self, active_id: ActiveId) -> &mut Self {
        debug_assert_eq!(self.cursor.active, active_id.0);
        self.cursor.active = active_id.0;
        self
    }

    /// Moves the active transaction into `block`, which cannot refuse entry.
    #[inline(always)]
    pub fn enter_block(&mut self, block: Block) {
        let previous_block = self.cursor.current_block;
        (self.cursor.current_block, self.cursor.evaluating_block) = (block, block);
        self.count_entry(self.cursor.active, previous_block, block);
    }

    #[inline(always)]
    fn count_entry(&mut self, id: Id, previous_block: Block, entered: Block) {
        self.blocks.counts[entered.index()].entry_count += 1;
        if S::CLASSIC {
            self.release_arrival(previous_block);
        }
        self.notify_block_change(previous_block);
        self.notify_block_change(entered);
        if S::Host::OBSERVES {
            self.observe_entry(id, entered);
        }
        if S::TRACE && self.transactions[id].get_scheduling_state().is_traced {
            self.trace_entry(id, entered);
        }
    }

    #[inline(always)]
    pub(crate) fn adjust_current_count(&mut self, block: Block, change: i32) {
        if S::CURRENT_COUNTS {
            let count = self.blocks.counts[block.index()].suspended_count.get_mut();
            *count = count.wrapping_add_signed(change);
        }
    }

    /// Recomputes the blocks' current counts, if they are stale.
    #[inline(never)]
    pub(crate) fn recount_block_occupancy(&self) {
        let mut has_current_counts = self.blocks.has_current_counts.acquire();
        if S::CURRENT_COUNTS || core::mem::replace(&mut *has_current_counts, true) {
            return;
        }
        self.blocks.counts.iter().for_each(|block| block.suspended_count.set(0));
        for (id, transaction) in (1..).map(Id).zip(self.transactions.initialized_items()) {
            let is_suspended = transaction.number != 0 && id != self.cursor.active;
            let count = &self.blocks.counts[transaction.current_block.index()].suspended_count;
            count.set(count.get() + u32::from(is_suspended));
        }
    }

    #[cold]
    fn trace_entry(&mut self, id: Id, block: Block) {
        let (clock, number) =
            (crate::language::NumberDisplay(self.clock.now), self.transactions[id].number);
        self.host
            .trace(format_args!("time {clock}: transaction {number} enters block {}", block.0));
    }

    /// Begins the active transaction's attempt to enter `block`, which may refuse it.
    #[inline(always)]
    pub fn begin_entry_attempt(&mut self, block: Block) {
        self.cursor.evaluating_block = block;
    }

    /// Moves the active transaction into `block`, inside which it may have to wait, unless that
    /// entry is already counted.
    #[inline]
    pub fn enter_to_wait(&mut self, block: Block) {
        if !self.get_active().get_scheduling_state().is_entry_counted {
            self.enter_block(block);
            self.get_active_mut()
                .update_scheduling_state(|scheduling| scheduling.is_entry_counted = true);
        }
    }

    /// Clears the active transaction's entry-counted flag, as it will not wait inside the block.
    #[inline]
    pub fn clear_entry_counted(&mut self) {
        self.get_active_mut()
            .update_scheduling_state(|scheduling| scheduling.is_entry_counted = false);
    }

    /// Moves the active transaction into the block that it attempted to enter.
    #[inline(always)]
    pub(crate) fn admit_active(&mut self) {
        let scheduling = self.get_active_scheduling_state();
        if S::HAS_SCHEDULING_STATE && scheduling.memberships.has_any() {
            self.leave_retry_chains(self.cursor.active);
        }
        if S::HAS_SCHEDULING_STATE && scheduling.is_entry_counted {
            self.clear_entry_counted()
        } else {
            self.enter_block(self.cursor.evaluating_block)
        }
    }

    /// Moves the suspended transaction `id` into the block that refused it, adds `facility_count`
    /// to the facilities that it owns, and makes it ready.
    #[inline(always)]
    pub(crate) fn admit_waiter(&mut self, id: Id, facility_count: u16) {
        let transactions = &mut *self.transactions.items;
        let transaction = &mut transactions[id.index()];
        let (previous_block, entered, is_entry_counted) = (
            transaction.current_block,
            transaction.next_block,
            transaction.get_scheduling_state().is_entry_counted,
        );
        (transaction.current_block, transaction.next_block) = (entered, entered.next());
        if S::OWNERSHIP_COUNTS {
            transaction.owned_facility_count += facility_count;
        }
        transaction.update_scheduling_state(|scheduling| scheduling.is_entry_counted = false);
        self.current_events.push(transactions, id);
        self.adjust_current_count(previous_block, -1);
        self.adjust_current_count(entered, 1);
        if !is_entry_counted {
            self.count_entry(id, previous_block, entered);
        }
    }

    /// Suspends the active transaction in its current block, with `next` as its next block. The
    /// caller puts it on a chain.
    #[inline(always)]
    pub(crate) fn suspend_active(&mut self, next: Block) -> Id {
        let (id, current_block) =
            (core::mem::take(&mut self.cursor.active), self.cursor.current_block);
        let transaction = &mut self.transactions[id];
        (transaction.current_block, transaction.next_block) = (current_block, next);
        self.adjust_current_count(current_block, 1);
        id
    }

    /// Suspends the active transaction before the block that it attempted to enter, at `location`.
    #[inline(always)]
    pub(crate) fn refuse_active(&mut self, location: Location) -> Id {
        let id = self.suspend_active(self.cursor.evaluating_block);
        if S::HAS_SCHEDULING_STATE {
            self.transactions[id].update_scheduling_state(|scheduling| {
                (scheduling.is_delayed, scheduling.location) = (true, location)
            });
        }
        id
    }

    /// Refuses the active transaction, and inserts it by priority in the chain that `chain`
    /// returns.
    #[inline(always)]
    pub(crate) fn delay_active_on(
        &mut self,
        location: Location,
        units: u32,
        chain: impl FnOnce(&mut Self) -> (&mut Chain, &mut [Transaction<S>]),
    ) {
        self.observe_refusal();
        let (id, current_block, evaluating_block) = (
            core::mem::take(&mut self.cursor.active),
            self.cursor.current_block,
            self.cursor.evaluating_block,
        );
        self.adjust_current_count(current_block, 1);
        let (chain, transactions) = chain(self);
        let transaction = &mut transactions[id.index()];
        (transaction.current_block, transaction.next_block) = (current_block, evaluating_block);
        transaction.update_scheduling_state(|scheduling| {
            (scheduling.is_delayed, scheduling.location) = (true, location)
        });
        transaction.demand.for_each_mut(|demand| demand.units = units);
        insert_by_priority(chain, transactions, id);
    }

    /// Puts the suspended transaction `id` on the current events chain, last in its priority class.
    #[inline(always)]
    pub(crate) fn make_ready(&mut self, id: Id) {
        self.assign_scan_position(id);
        self.current_events.push(&mut self.transactions.items, id);
    }

    /// Suspends the active transaction before `next` if a transaction of higher priority is ready.
    /// In a classic model, that transaction waits until the move ends.
    #[inline(always)]
    pub fn yield_to_higher_priority(&mut self, next: Block) -> ExecResult {
        match self.current_events.first() {
            Some(first)
                if S::PRIORITIES
                    && self.transactions[first].get_priority()
                        > self.get_active().get_priority()
                    && !self.uses_scan() =>
            {
                self.requeue_active_at_front(next);
                Err(BlockExit::Descheduled)
            }
            _ => Ok(()),
        }
    }

    /// Puts the active transaction on the current events chain, first in its priority class.
    #[inline(never)]
    pub(crate) fn requeue_active_at_front(&mut self, next: Block) {
        let id = self.suspend_active(next);
        self.current_events.push_before_peers(&mut self.transactions.items, id);
    }

    /// Puts the suspended transaction `id` on the future events chain or, if `delay` is 0, on the
    /// current events chain.
    #[inline(always)]
    pub(crate) fn schedule_transaction(
        &mut self,
        id: Id,
        delay: f64,
        slot: Option<Slot>,
    ) -> ExecResult {
        let due = self.compute_due_time(delay)?;
        self.schedule_prepared(id, due, slot, |_| {})
    }

    /// Applies `prepare` to the record of `id`, and schedules it at `due`, or now if that is
    /// `None`. The optimiser reloads a record's address after every write, so hot blocks write all
    /// fields in `prepare`.
    #[inline(always)]
    pub(crate) fn schedule_prepared(
        &mut self,
        id: Id,
        due: Option<f64>,
        slot: Option<Slot>,
        prepare: impl FnOnce(&mut Transaction<S>),
    ) -> ExecResult {
        let Some(due) = due else {
            prepare(&mut self.transactions[id]);
            self.make_ready(id);
            return Ok(());
        };
        let scheduled =
            self.future_events.schedule(&mut self.transactions.items, (id, due), slot, prepare);
        self.check_memory(scheduled)
    }

    /// Returns the time at which `delay` ends, if that is finite and after the clock.
    #[inline(always)]
    pub(crate) fn try_compute_due_time(&self, delay: f64) -> Option<f64> {
        Some(self.clock.now + delay).filter(|&due| due > self.clock.now && due <= f64::MAX)
    }

    /// Returns the time at which `delay` ends, or `None` if `delay` is 0.
    #[inline(always)]
    pub(crate) fn compute_due_time(&mut self, delay: f64) -> ExecResult<Option<f64>> {
        if let Some(due) = self.try_compute_due_time(delay) {
            return Ok(Some(due));
        }
        core::hint::cold_path();
        let due = self.clock.now + delay;
        self.require(delay >= 0.0 && due <= f64::MAX, || ErrorKind::BadDelay.with_value(delay))?;
        if delay > 0.0 {
            self.watchdog.absorbed_delay = (self.clock.now, delay);
        }
        Ok((delay > 0.0).then_some(due))
    }

    /// Returns the block with the given `number`. Fails if there is none.
    #[inline(always)]
    pub fn resolve_block(&mut self, number: f64) -> ExecResult<Block> {
        if number >= 1.0 && number < self.blocks.counts.len() as f64 {
            Ok(Block(number as u16))
        } else {
            Self::narrow_to_fault(Err(self.fail_bad_destination(number)))
        }
    }

    #[cold]
    fn fail_bad_destination(&mut self, number: f64) -> BlockExit {
        self.fail(match crate::interface::find_system_name(&self.names.states, number as u32) {
            Some(name) => ErrorKind::UndefinedLabel.with_subject(Subject::Name(name)),
            None => ErrorKind::BadDestination.with_value(number),
        })
    }

    /// Fails because the active transaction has moved past the last block.
    #[inline(always)]
    pub fn fail_past_last_block(&mut self) -> BlockExit {
        self.cursor.evaluating_block = self.cursor.current_block;
        self.fail(ErrorKind::PastLastBlock.into())
    }
}
