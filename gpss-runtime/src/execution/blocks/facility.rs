//! SEIZE, RELEASE and RETURN, and the selection of a facility's next owner.

use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{ErrorKind, Id, Kind, Slot};
use crate::state::{ListKind, Location, Resource, insert_by_priority};

impl<S: Layout> Simulation<S> {
    /// Executes SEIZE: acquires the facility in `slot`, or waits for it.
    #[inline(always)]
    pub fn seize(&mut self, slot: Slot) -> ExecResult {
        let facility = &self.entities.facilities[slot.index()];
        if facility.is_owned() || S::INTERRUPTS && facility.is_unavailable {
            return Err(self.wait_for_facility(slot, Location::FacilityDelay(slot)));
        }
        self.admit_active();
        self.acquire_facility(slot, self.cursor.active);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn check_no_claim(&mut self, slot: Slot) -> ExecResult {
        let facility = &self.entities.facilities[slot.index()];
        let has_interrupted_claim = S::INTERRUPTS
            && self.get_active().is_preempted()
            && self.membership_lists.as_view().contains(
                facility.interrupt_chain,
                self.get_active().get_scheduling_state().memberships,
            );
        self.require(facility.owner != self.cursor.active && !has_interrupted_claim, || {
            ErrorKind::AlreadyOwner.with_entity(Kind::Facility, slot)
        })
    }

    #[inline(always)]
    pub(super) fn wait_for_facility(&mut self, slot: Slot, location: Location) -> BlockExit {
        if let Err(exit) = self.check_no_claim(slot) {
            return exit;
        }
        if S::ATTEMPTS && self.is_attempting() {
            return self.refuse_attempt(Kind::Facility, slot);
        }
        if S::INTERRUPTS {
            let count = self.entities.facilities[slot.index()].outage_count;
            self.get_active_mut().update_scheduling_state(|state| state.outage_count = count);
        }
        if S::INTERRUPTS
            && let Err(exit) = self.renew_claim(slot)
        {
            return exit;
        }
        if let Location::Pending(_) = location {
            self.observe_refusal();
            let id = self.refuse_active(location);
            let uses_scan = self.uses_scan();
            let (pending, transactions) = (
                &mut self.entities.facilities[slot.index()].pending_chain,
                &mut *self.transactions.items,
            );
            if uses_scan {
                insert_by_priority(pending, transactions, id)
            } else {
                pending.push(transactions, id)
            }
        } else {
            self.delay_active_on(location, 1, |sim| {
                (
                    &mut sim.entities.facilities[slot.index()].delay_chain,
                    &mut sim.transactions.items,
                )
            });
        }
        BlockExit::Descheduled
    }

    #[inline(always)]
    pub(super) fn acquire_facility(&mut self, slot: Slot, id: Id) {
        self.entities.facilities[slot.index()].entry_count += 1;
        self.set_owner(slot, id);
    }

    #[inline(always)]
    pub(super) fn set_owner(&mut self, slot: Slot, id: Id) {
        self.entities.facilities[slot.index()].begin_ownership(id, self.clock.now);
        if S::OWNERSHIP_COUNTS {
            self.transactions[id].owned_facility_count += 1;
        }
        self.notify_entity_change(Kind::Facility, slot);
    }

    #[inline(always)]
    pub(super) fn clear_owner(&mut self, slot: Slot, id: Id) {
        self.entities.facilities[slot.index()].end_ownership(self.clock.now);
        if S::INTERRUPTS {
            self.entities.facilities[slot.index()].is_owner_preemptor = false;
        }
        if S::OWNERSHIP_COUNTS {
            self.transactions[id].owned_facility_count -= 1;
        }
    }

    /// Executes RELEASE or RETURN for the facility in `slot`.
    #[inline(always)]
    pub fn release(&mut self, slot: Slot) -> ExecResult {
        if self.entities.facilities[slot.index()].owner != self.cursor.active {
            if !S::INTERRUPTS {
                return Err(self.fail(ErrorKind::NotOwner.with_entity(Kind::Facility, slot)));
            }
            return Self::narrow_to_fault(self.drop_claim(slot));
        }
        self.clear_owner(slot, self.cursor.active);
        self.grant_to_next_waiter(slot)?;
        self.notify_entity_change(Kind::Facility, slot);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn drop_claim(&mut self, slot: Slot) -> ExecResult {
        let had_claim = self.leave_membership_list(self.cursor.active, |list_kind| {
            list_kind == ListKind::Interrupt(slot)
        });
        self.require(had_claim, || ErrorKind::NotOwner.with_entity(Kind::Facility, slot))
    }

    /// Grants the idle facility in `slot` to the next waiter. In a classic model the waiters retry
    /// instead.
    #[inline(always)]
    pub(super) fn grant_to_next_waiter(&mut self, slot: Slot) -> ExecResult {
        let uses_scan = self.uses_scan();
        let facility = &mut self.entities.facilities[slot.index()];
        if S::INTERRUPTS
            && (facility.is_unavailable
                || facility.pending_chain.len() > 0
                || self.membership_lists.as_view().len(facility.interrupt_chain) > 0)
        {
            return Self::narrow_to_fault(self.grant_contested_facility(slot));
        }
        if S::CLASSIC && uses_scan {
            if facility.delay_chain.first().is_some() {
                self.offer_resource(Resource::Facility(slot));
            }
        } else if let Some(id) = facility.delay_chain.pop(&mut self.transactions.items) {
            self.grant_facility(slot, id);
        }
        Ok(())
    }

    /// Moves the waiter `id` into its SEIZE or PREEMPT, as the owner of the facility in `slot`.
    #[inline(always)]
    pub(super) fn grant_facility(&mut self, slot: Slot, id: Id) {
        self.admit_waiter(id, 1);
        let facility = &mut self.entities.facilities[slot.index()];
        facility.entry_count += 1;
        facility.begin_ownership(id, self.clock.now);
    }
}
