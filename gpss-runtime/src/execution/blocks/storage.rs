//! ENTER, LEAVE, SAVAIL and SUNAVAIL.

use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout, ModelMetadata};
use crate::language::{ErrorKind, Fault, Id, Kind, Slot, Subject, Verb, to_unit_count};
use crate::state::{Location, Resource};

impl<S: Layout> Simulation<S> {
    /// Executes ENTER: acquires `amount` units of the storage in `slot`, or waits for them.
    #[inline(always)]
    pub fn enter_storage(&mut self, slot: Slot, amount: f64) -> ExecResult {
        let amount = self.check(to_unit_count(amount))?;
        if !self.entities.storages[slot.index()].can_admit(amount) {
            return Err(self.wait_for_storage(slot, amount));
        }
        self.admit_active();
        self.entities.storages[slot.index()].counter.increase(amount, self.clock.now, S::POLICY);
        self.track_holding(self.cursor.active, Kind::Storage, slot, amount.into());
        self.notify_entity_change(Kind::Storage, slot);
        Ok(())
    }

    #[inline(always)]
    fn wait_for_storage(&mut self, slot: Slot, amount: u32) -> BlockExit {
        let capacity = self.entities.storages[slot.index()].capacity;
        if i64::from(amount) > capacity && capacity > 0 && !self.may_change_capacities() {
            let subject = Subject::Exceeded(Kind::Storage, slot, capacity as u32);
            return self
                .fail(ErrorKind::BeyondCapacity.with_subject(subject).with_value(amount.into()));
        }
        if S::ATTEMPTS && self.is_attempting() {
            return self.refuse_attempt(Kind::Storage, slot);
        }
        self.delay_active_on(Location::StorageDelay(slot), amount, |sim| {
            (&mut sim.entities.storages[slot.index()].delay_chain, &mut sim.transactions.items)
        });
        BlockExit::Descheduled
    }

    /// A request that exceeds a capacity waits if a BSTORAGE may raise it.
    #[cold]
    fn may_change_capacities(&self) -> bool {
        self.metadata.get_blocks().iter().any(|block| block.verb == Verb::Bstorage)
    }

    /// Returns the fault of a storage with waiters and a capacity of 0 that no block can raise, and its
    /// first waiter. If the transactions have reached their own capacity, a larger one would not help.
    #[cold]
    pub(crate) fn find_closed_storage_fault(&self) -> Option<(Fault, Id)> {
        let (slot, waiter) = (0..)
            .map(Slot)
            .zip(self.entities.storages.iter())
            .filter(|(_, storage)| storage.capacity == 0)
            .find_map(|(slot, storage)| Some((slot, storage.delay_chain.first()?)))?;
        let units = self.transactions[waiter].get_requested_units();
        let fault =
            ErrorKind::BeyondCapacity.with_subject(Subject::Exceeded(Kind::Storage, slot, 0));
        (!self.may_change_capacities()).then(|| (fault.with_value(units.into()), waiter))
    }

    /// Executes LEAVE: releases `amount` units of the storage in `slot`.
    #[inline(always)]
    pub fn leave_storage(&mut self, slot: Slot, amount: f64) -> ExecResult {
        let amount = self.check(to_unit_count(amount))?;
        let content = self.entities.storages[slot.index()].counter.content;
        self.require(i64::from(amount) <= content, || {
            ErrorKind::StorageUnderflow
                .with_subject(Subject::Exceeded(Kind::Storage, slot, content as u32))
                .with_value(amount.into())
        })?;
        let storage = &mut self.entities.storages[slot.index()];
        storage.counter.decrease(amount, self.clock.now, S::POLICY);
        if storage.counter.content < storage.min {
            core::hint::cold_path();
            storage.min = storage.counter.content;
        }
        self.track_holding(self.cursor.active, Kind::Storage, slot, -i64::from(amount));
        self.serve_storage(slot);
        Ok(())
    }

    /// Executes SAVAIL if `available` is true, or else SUNAVAIL.
    pub fn set_storage_available(&mut self, slot: Slot, available: bool) {
        if core::mem::replace(&mut self.entities.storages[slot.index()].is_unavailable, !available)
            == available
        {
            self.serve_storage(slot);
        }
    }

    /// Grants each waiting request that fits the storage in `slot`, and skips the others. In a
    /// classic model the waiters retry instead.
    #[inline(always)]
    pub(crate) fn serve_storage(&mut self, slot: Slot) {
        if self.entities.storages[slot.index()].delay_chain.first().is_some() {
            if S::CLASSIC && self.uses_scan() {
                self.offer_resource(Resource::Storage(slot));
            } else {
                self.grant_storage_requests(slot);
            }
        }
        self.notify_entity_change(Kind::Storage, slot);
    }

    #[inline(never)]
    fn grant_storage_requests(&mut self, slot: Slot) {
        loop {
            let storage = &mut self.entities.storages[slot.index()];
            let transactions = &mut *self.transactions.items;
            let Some(id) = storage.remove_first_fit(transactions) else { break };
            let units = transactions[id.index()].get_requested_units();
            storage.counter.increase(units, self.clock.now, S::POLICY);
            self.track_holding(id, Kind::Storage, slot, units.into());
            self.admit_waiter(id, 0);
        }
    }
}
