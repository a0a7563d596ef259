//! Rebuilds the transactions of a snapshot, and the chains that they wait on.

use std::vec::Vec;

use super::load::{Loader, MAX_COUNT, require, require_capacity};
use super::{LoadError, LoadResult, SavedEntityState, SavedLocation, SavedTimer, SavedTransaction};
use crate::collections::Store;
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Block, Id, Kind, Slot, Value, Verb};
use crate::state::{
    HeldArrival, Holding, HoldingList, Location, QueueMembership, Resource, ScanState,
    SchedulingState, Timer,
};

impl<S: Layout> Loader<'_, S> {
    /// `slots` has the slot of each entity of the snapshot.
    pub(super) fn load_transactions(&mut self, slots: &[Slot]) -> LoadResult {
        let saved = self.saved;
        let parameters = saved
            .entities
            .iter()
            .zip(slots)
            .filter(|(entity, _)| matches!(entity.state, SavedEntityState::Parameter));
        let parameter_slots = Vec::from_iter(parameters.map(|(_, &slot)| slot));
        for (id, transaction) in (1..).map(Id).zip(&saved.transactions) {
            require_capacity(self.sim.grow_transaction_arena() == Ok(id))?;
            self.load_attributes(id, transaction, &parameter_slots)?;
            self.load_claims(id, transaction)?;
            self.place_transaction(id, transaction)?;
        }
        self.load_numbers()
    }

    pub(super) fn load_timers(&mut self) -> LoadResult {
        for &SavedTimer { transaction, due, block, exit } in &self.saved.timers {
            let timer = Timer {
                id: self.find_transaction(transaction)?,
                due,
                block: Block(block),
                exit: Block(exit),
            };
            let is_valid = self.sim.timers.is_enabled()
                && due.is_sign_positive()
                && (self.saved.now..=f64::MAX).contains(&due)
                && (1..=self.metadata.get_blocks().len()).contains(&timer.exit.index());
            require(is_valid, "a timeout")?;
            require_capacity(self.sim.timers.insert(timer).is_ok())?;
        }
        Ok(())
    }

    /// Checks that the transaction numbers are distinct, and indexes them in ascending order.
    fn load_numbers(&mut self) -> LoadResult {
        let (saved, sim) = (self.saved, &mut *self.sim);
        let mut numbers = Vec::from_iter(
            saved.transactions.iter().map(|transaction| transaction.number).zip((1..).map(Id)),
        );
        numbers.sort_unstable();
        let mut previous = 0;
        for (number, id) in numbers {
            require(
                core::mem::replace(&mut previous, number) < number
                    && number <= saved.last_transaction_number,
                "a transaction number",
            )?;
            require_capacity(sim.index_transaction(number, id))?;
        }
        sim.numbers.last_transaction_number = saved.last_transaction_number;
        Ok(())
    }

    fn load_attributes(
        &mut self,
        id: Id,
        saved: &SavedTransaction,
        parameter_slots: &[Slot],
    ) -> LoadResult {
        let (current, next, block_count) =
            (Block(saved.current_block), Block(saved.next_block), self.metadata.get_blocks().len());
        require(
            current.index() <= block_count && (1..=block_count + 1).contains(&next.index()),
            "a block number",
        )?;
        require(
            saved.number > 0
                && saved.mark_time.is_finite()
                && saved.parameters.len() == parameter_slots.len(),
            "a transaction",
        )?;
        let sim = &mut *self.sim;
        let (initial_value, record) =
            (sim.get_initial_parameter_value(), &mut sim.transactions[id]);
        record.initialize(saved.number, saved.priority, initial_value);
        (record.current_block, record.next_block, record.mark_time) =
            (current, next, saved.mark_time);
        record.family.for_each_mut(|family| {
            (family.assembly_set, family.awaited_count) = (saved.assembly_set, saved.awaited_count)
        });
        record.demand.for_each_mut(|demand| demand.units = saved.requested_units);
        record.update_scheduling_state(|state| {
            let SavedTransaction { is_delayed, is_traced, is_entry_counted, outage_count, .. } =
                *saved;
            *state =
                SchedulingState { is_delayed, is_traced, is_entry_counted, outage_count, ..*state };
        });
        sim.adjust_current_count(current, 1);
        for (&slot, value) in parameter_slots.iter().zip(&saved.parameters) {
            let value = value.to_value()?;
            require(
                value == Value::Unspecified || sim.set_parameter_of(id, slot, value).is_ok(),
                "a parameter",
            )?;
        }
        Ok(())
    }

    /// Loads what the transaction has in queues and storages, or has been offered.
    fn load_claims(&mut self, id: Id, saved: &SavedTransaction) -> LoadResult {
        require(saved.queues.len() <= self.sim.transactions[id].queues.len(), "a queue")?;
        for (index, &(number, time)) in saved.queues.iter().enumerate() {
            let claim = (
                QueueMembership::from_queue(self.find_slot(Kind::Queue, number)?),
                self.check_past_time(time)?,
            );
            let record = &mut self.sim.transactions[id];
            (record.queues[index], record.queue_entry_times[index]) = claim;
        }
        let offer = saved.offer.map(|key| match self.find_entity(key)? {
            (Kind::Facility, slot) => Ok(Resource::Facility(slot)),
            (Kind::Storage, slot) => Ok(Resource::Storage(slot)),
            _ => Err(LoadError::Inconsistent("a transaction")),
        });
        let scan = ScanState {
            sequence: saved.scan_position,
            offer: offer.transpose()?,
            preempts_by_priority: saved.preempts_by_priority,
        };
        if self.sim.uses_scan() {
            self.sim.transactions[id].scan.for_each_mut(|state| *state = scan);
        }
        if self.sim.holdings.is_enabled() {
            let mut list = HoldingList::default();
            for (cell, &(key, units)) in list.iter_mut().zip(saved.holdings.iter().flatten()) {
                let (kind, slot) = self.find_entity(key)?;
                require(matches!(kind, Kind::Queue | Kind::Storage), "a transaction")?;
                *cell = Holding { kind, slot, units };
            }
            self.sim.holdings.set_list(id, saved.number, saved.holdings.as_ref().map(|_| list));
        }
        Ok(())
    }

    /// Fails unless the model has what a transaction at `saved.location` needs.
    fn resolve_location(&self, saved: &SavedTransaction) -> LoadResult<Location> {
        let now = self.saved.now;
        let (location, is_valid) = match saved.location {
            SavedLocation::DeferredArrival => {
                (Location::Active, self.is_deferred_arrival(saved) && saved.scan_position == 0)
            }
            SavedLocation::CurrentEvents => (Location::CurrentEvents, true),
            SavedLocation::FutureEvents { due } => (
                Location::FutureEvents { due },
                due.is_sign_positive() && (now..=f64::MAX).contains(&due),
            ),
            SavedLocation::Chain(key) => match self.find_entity(key)? {
                (Kind::Facility, slot) => (Location::FacilityDelay(slot), true),
                (Kind::Storage, slot) => (Location::StorageDelay(slot), true),
                (kind, slot) => (Location::UserChain(slot), kind == Kind::UserChain && S::SEARCHES),
            },
            SavedLocation::Pending { facility } => {
                (Location::Pending(self.find_slot(Kind::Facility, facility)?), S::INTERRUPTS)
            }
            SavedLocation::Matching => (
                Location::Matching,
                !self.sim.match_chains.chains.is_empty()
                    && (1..MAX_COUNT << 7).contains(&saved.awaited_count),
            ),
            SavedLocation::Blocked => (Location::Blocked, S::HAS_SCHEDULING_STATE),
            SavedLocation::Suspended { residual } => {
                (Location::Suspended { residual }, S::INTERRUPTS)
            }
            SavedLocation::ReadyButPreempted => (Location::ReadyButPreempted, S::INTERRUPTS),
        };
        // Admitting a waiter enters its next block.
        let is_refused = matches!(
            location,
            Location::FacilityDelay(_) | Location::StorageDelay(_) | Location::Pending(_)
        );
        let has_block =
            !is_refused || usize::from(saved.next_block) <= self.metadata.get_blocks().len();
        require(is_valid && has_block, "the location of a transaction").map(|()| location)
    }

    /// Returns true if `saved` is the next arrival of a GENERATE that has not drawn its interval.
    fn is_deferred_arrival(&self, saved: &SavedTransaction) -> bool {
        let statement = self.metadata.get_blocks().get(usize::from(saved.next_block) - 1);
        saved.is_deferred_arrival
            && saved.current_block == 0
            && statement.is_some_and(|statement| statement.verb == Verb::Generate)
            && self
                .sim
                .blocks
                .held_arrivals
                .get(usize::from(saved.next_block))
                .is_some_and(|held| held.0 == Id::NONE)
    }

    fn place_transaction(&mut self, id: Id, saved: &SavedTransaction) -> LoadResult {
        let location = self.resolve_location(saved)?;
        if saved.is_deferred_arrival {
            let is_valid = self.is_deferred_arrival(saved)
                && matches!(location, Location::Active | Location::CurrentEvents);
            require(is_valid, "a deferred arrival")?;
            self.sim.blocks.held_arrivals[usize::from(saved.next_block)] = HeldArrival(id);
        }
        let sim = &mut *self.sim;
        let (entities, records) = (&mut sim.entities, &mut *sim.transactions.items);
        records[id.index()].set_location(location);
        match location {
            Location::CurrentEvents => sim.current_events.push(records, id),
            Location::FutureEvents { due } => require_capacity(
                sim.future_events.schedule(records, (id, due), None, |_| {}).is_ok(),
            )?,
            Location::FacilityDelay(slot) => {
                entities.facilities[slot.index()].delay_chain.push(records, id)
            }
            Location::Pending(slot) => {
                entities.facilities[slot.index()].pending_chain.push(records, id)
            }
            Location::StorageDelay(slot) => {
                entities.storages[slot.index()].delay_chain.push(records, id)
            }
            Location::UserChain(slot) => {
                entities.user_chains[slot.index()].members.push(records, id)
            }
            Location::Matching => {
                let key = (Block(saved.current_block), records[id.index()].get_assembly_set());
                let (_, successor) = sim.match_chains.find_last(records, key);
                sim.match_chains.insert(records, id, successor);
            }
            Location::Active
            | Location::Blocked
            | Location::Suspended { .. }
            | Location::ReadyButPreempted => {}
        }
        Ok(())
    }
}
