//! QUEUE, DEPART and TABULATE.

use crate::execution::{ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Body, ErrorKind, Kind, Slot, Subject, to_unit_count};
use crate::state::QueueMembership;

impl<S: Layout> Simulation<S> {
    /// Executes QUEUE: adds `amount` units to the queue in `slot`.
    #[inline(always)]
    pub fn queue(&mut self, slot: Slot, amount: f64) -> ExecResult {
        let (amount, clock) = (self.check(to_unit_count(amount))?, self.clock.now);
        let transaction = self.get_active_mut();
        let index = |membership| transaction.queues.iter().position(|&other| other == membership);
        let Some(index) =
            index(QueueMembership::from_queue(slot)).or_else(|| index(QueueMembership::default()))
        else {
            let capacity = transaction.queues.len() as f64;
            return Err(self.fail(
                ErrorKind::TooManyQueues.with_entity(Kind::Queue, slot).with_value(capacity),
            ));
        };
        (transaction.queues[index], transaction.queue_entry_times[index]) =
            (QueueMembership::from_queue(slot), clock);
        self.entities.queues[slot.index()].counter.increase(amount, clock, S::POLICY);
        self.track_holding(self.cursor.active, Kind::Queue, slot, amount.into());
        self.notify_entity_change(Kind::Queue, slot);
        Ok(())
    }

    /// Executes DEPART: removes `amount` units from the queue in `slot`. No wait is recorded for a
    /// transaction that is not a member.
    #[inline(always)]
    pub fn depart(&mut self, slot: Slot, amount: f64) -> ExecResult {
        self.remove_units::<true>(slot, amount)
    }

    /// Like [`Self::depart`], but the transaction keeps its entry time for a later DEPART.
    pub fn depart_partially(&mut self, slot: Slot, amount: f64) -> ExecResult {
        self.remove_units::<false>(slot, amount)
    }

    #[inline(always)]
    fn remove_units<const ENDS_MEMBERSHIP: bool>(&mut self, slot: Slot, amount: f64) -> ExecResult {
        let amount = self.check(to_unit_count(amount))?;
        let content = self.entities.queues[slot.index()].counter.content;
        self.require(i64::from(amount) <= content, || {
            ErrorKind::QueueUnderflow
                .with_subject(Subject::Exceeded(Kind::Queue, slot, content as u32))
                .with_value(amount.into())
        })?;
        let (queue, transaction) =
            (&mut self.entities.queues[slot.index()], &mut self.transactions[self.cursor.active]);
        queue.counter.decrease(amount, self.clock.now, S::POLICY);
        if let Some(index) = transaction
            .queues
            .iter()
            .position(|&membership| membership == QueueMembership::from_queue(slot))
        {
            if ENDS_MEMBERSHIP {
                transaction.queues[index] = QueueMembership::default();
            }
            let wait = self.clock.now - transaction.queue_entry_times[index];
            queue.record_wait(wait, amount);
            let mut table = queue.first_table;
            if S::SKETCHES && self.sketches.is_enabled() {
                self.record_in_sketch((Kind::Queue, slot), [wait], amount);
            }
            while S::QTABLES
                && let Some(slot) = table
            {
                self.record_observation(slot, wait, amount);
                table = self.entities.tables[slot.index()].next_table;
            }
        } else {
            core::hint::cold_path();
            queue.untimed_departures += i64::from(amount);
        }
        self.track_holding(self.cursor.active, Kind::Queue, slot, -i64::from(amount));
        self.notify_entity_change(Kind::Queue, slot);
        Ok(())
    }

    /// Returns the body of the argument that TABULATE records in the table in `slot`.
    #[inline]
    pub fn get_table_argument(&mut self, slot: Slot) -> ExecResult<Body> {
        let missing = || {
            ErrorKind::Unsupported.with_message(
                "TABULATE requires a TABLE with an operand A; only DEPART records in a QTABLE",
            )
        };
        self.check(self.entities.tables[slot.index()].argument.ok_or_else(missing))
    }

    /// Executes TABULATE: records `value` with the given `weight`.
    #[inline(always)]
    pub fn tabulate(&mut self, slot: Slot, value: f64, weight: f64) -> ExecResult {
        let weight = self.check(to_unit_count(weight))?;
        let value =
            if S::CLASSIC { self.get_observation(slot, value, weight) } else { Some(value) };
        if let Some(value) = value {
            self.record_observation(slot, value, weight);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn record_observation(&mut self, slot: Slot, value: f64, weight: u32) {
        let table = &mut self.entities.tables[slot.index()];
        table.record_moments(value, weight);
        self.entities.classes[(table.classes.start + table.find_class(value)) as usize] +=
            u64::from(weight);
        if S::SKETCHES && self.sketches.is_enabled() {
            self.record_in_sketch((Kind::Table, slot), [value], weight);
        }
        self.notify_entity_change(Kind::Table, slot);
    }
}
