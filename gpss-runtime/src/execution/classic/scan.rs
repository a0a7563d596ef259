//! The classic scan of the current events chain.
//!
//! In GPSS V and GPSS/H, a refused transaction keeps its position on the current events chain, and
//! RELEASE and LEAVE only free. The first transaction of the next scan that can take the entity does.
//!
//! Here the position is a sequence number, so refused transactions can wait on delay and retry
//! chains at no cost. A freed entity is *offered* to the first waiter that could take it, which
//! returns to its position and tries its block again. After that move the entity is offered again.

use crate::collections::Store;
use crate::execution::Simulation;
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Id, Slot, Verb};
use crate::state::{Location, Resource, insert_by_priority};

impl<S: Layout> Simulation<S> {
    /// Makes `id` the last in scan order, when it joins the current events chain or changes priority.
    #[inline(always)]
    pub(crate) fn assign_scan_position(&mut self, id: Id) {
        if S::CLASSIC && self.uses_scan() {
            self.scan.assign_last_position(&mut self.transactions[id]);
        }
    }

    /// Takes the active transaction's offer at the start of its move.
    #[inline(always)]
    pub(crate) fn accept_offer(&mut self) {
        if let Some(state) = self.transactions[self.cursor.active].scan.first_mut() {
            (self.scan.active_offer, state.preempts_by_priority) = (state.offer.take(), false);
        }
    }

    /// Offers the resource again after that move, since the transaction may not have acquired it.
    #[inline(always)]
    pub(crate) fn renew_offer(&mut self) {
        if let Some(resource) = self.scan.active_offer.take() {
            self.offer_resource(resource);
        }
    }

    /// Makes ready the first waiter that could acquire `resource` now.
    #[inline(never)]
    pub(crate) fn offer_resource(&mut self, resource: Resource) {
        let waiters = match resource {
            Resource::Facility(slot) => self.remove_facility_waiters(slot),
            Resource::Storage(slot) => [
                self.entities.storages[slot.index()].remove_first_fit(&mut self.transactions.items),
                None,
            ],
        };
        for id in waiters.into_iter().flatten() {
            let transaction = &mut self.transactions[id];
            transaction.scan.for_each_mut(|state| state.offer = Some(resource));
            self.current_events.push(&mut self.transactions.items, id);
        }
    }

    /// Returns to its wait chain each transaction that has been offered the facility, and has not moved yet.
    pub(in crate::execution) fn withdraw_offers(&mut self, slot: Slot) {
        while let Some(id) = self.find_offered(slot) {
            let transaction = &self.transactions[id];
            let is_pending = self.has_verb(transaction.next_block, Verb::Preempt)
                && !transaction.get_scan_state().preempts_by_priority;
            let (facility, transactions) =
                (&mut self.entities.facilities[slot.index()], &mut *self.transactions.items);
            let (chain, location) = match is_pending {
                true => (&mut facility.pending_chain, Location::Pending(slot)),
                false => (&mut facility.delay_chain, Location::FacilityDelay(slot)),
            };
            self.current_events.remove(transactions, id);
            transactions[id.index()].scan.for_each_mut(|state| state.offer = None);
            transactions[id.index()].set_location(location);
            insert_by_priority(chain, transactions, id);
        }
    }

    fn find_offered(&self, facility: Slot) -> Option<Id> {
        let others = self.current_events.remaining.iter(&self.transactions.items);
        let is_offered = |&id: &Id| match self.transactions[id].get_scan_state().offer {
            Some(Resource::Facility(slot)) => slot == facility,
            _ => false,
        };
        self.current_events.first().into_iter().chain(others).find(is_offered)
    }

    /// Removes the first waiter that could acquire the facility from each of its two wait chains.
    fn remove_facility_waiters(&mut self, slot: Slot) -> [Option<Id>; 2] {
        let (facility, transactions) =
            (&mut self.entities.facilities[slot.index()], &mut *self.transactions.items);
        match facility.owner.to_option() {
            _ if facility.is_unavailable => [None; 2],
            None => {
                [facility.delay_chain.pop(transactions), facility.pending_chain.pop(transactions)]
            }
            Some(owner) if S::INTERRUPTS => {
                let priority = |id: Id| transactions[id.index()].get_priority();
                let delayed = (facility.delay_chain.iter(transactions))
                    .take_while(|&id| priority(id) > priority(owner))
                    .find(|id| transactions[id.index()].get_scan_state().preempts_by_priority);
                delayed.inspect(|&id| facility.delay_chain.remove(transactions, id));
                let can_interrupt = !facility.is_owner_preemptor;
                [delayed, can_interrupt.then(|| facility.pending_chain.pop(transactions)).flatten()]
            }
            Some(_) => [None; 2],
        }
    }
}
