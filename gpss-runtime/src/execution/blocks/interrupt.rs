//! PREEMPT, FUNAVAIL, FAVAIL and DISPLACE: the blocks that remove a waiting transaction from its
//! chain.

use crate::collections::{Chain, Store};
use crate::execution::{BlockExit, ExecResult, Simulation, Warning};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Block, Id, Kind, Slot, Subject, Verb};
use crate::state::{ListKind, Location, Resource};

/// The disposition of a transaction's claim on a facility.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ClaimDisposition {
    /// The claim is suspended until the facility can be acquired again.
    #[default]
    Wait,
    /// The claim stays in effect although the facility is unavailable (`CO`).
    Continue,
    /// The claim is removed (`RE`).
    Remove,
}

/// The operands that apply to a transaction that loses a facility.
#[derive(Clone, Copy, Debug, Default)]
pub struct Preemption {
    /// The disposition of the transaction's claim.
    pub disposition: ClaimDisposition,
    /// The block to which the transaction is redirected.
    pub exit: Option<Block>,
    /// The parameter that receives the residual time of the transaction's ADVANCE.
    pub residual: Option<Slot>,
}

impl Preemption {
    /// Creates the operands from their fields.
    #[inline(always)]
    pub const fn new(
        disposition: ClaimDisposition,
        exit: Option<Block>,
        residual: Option<Slot>,
    ) -> Self {
        Self { disposition, exit, residual }
    }
}

/// The operands of FUNAVAIL.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outage {
    /// Operands B, C and D, which apply to the owner.
    pub owner: Preemption,
    /// Operands E and F, which apply to preempted transactions.
    pub preempted: Preemption,
    /// Operands G and H, which apply to pending and delayed transactions.
    pub waiting: Preemption,
}

impl Outage {
    /// Creates the operands from their fields.
    #[inline(always)]
    pub const fn new(owner: Preemption, preempted: Preemption, waiting: Preemption) -> Self {
        Self { owner, preempted, waiting }
    }
}

impl<S: Layout> Simulation<S> {
    /// Executes PREEMPT, in priority mode if `by_priority`. `preemption` applies to the current
    /// owner.
    pub fn preempt(&mut self, slot: Slot, by_priority: bool, preemption: Preemption) -> ExecResult {
        let (facility, id) = (&self.entities.facilities[slot.index()], self.cursor.active);
        let owner = facility.owner.to_option();
        let protects_preemptors = S::CLASSIC && self.rules.protects_preemptors;
        let refusal = match owner {
            _ if facility.is_unavailable && self.uses_scan() && !by_priority => {
                Some(Location::Pending(slot))
            }
            _ if facility.is_unavailable => Some(Location::FacilityDelay(slot)),
            None => None,
            Some(owner) if by_priority => (self.get_active().get_priority()
                <= self.transactions[owner].get_priority())
            .then_some(Location::FacilityDelay(slot)),
            Some(_) if protects_preemptors => {
                facility.is_owner_preemptor.then_some(Location::Pending(slot))
            }
            Some(_) => (self.membership_lists.as_view().len(facility.interrupt_chain) > 0)
                .then_some(Location::Pending(slot)),
        };
        if let Some(location) = refusal {
            let exit = self.wait_for_facility(slot, location);
            let is_delayed =
                by_priority && self.transactions[id].get_scheduling_state().location == location;
            self.transactions[id]
                .scan
                .for_each_mut(|state| state.preempts_by_priority = is_delayed);
            return Err(exit);
        }
        if owner.is_some() {
            self.check_no_claim(slot)?;
        }
        self.admit_active();
        if let Some(owner) = owner {
            self.preempt_owner(slot, owner, preemption)?;
        }
        self.acquire_facility(slot, id);
        self.entities.facilities[slot.index()].is_owner_preemptor = true;
        Ok(())
    }

    fn join_interrupt_chain(&mut self, slot: Slot, id: Id) -> ExecResult {
        self.join_membership_list(id, ListKind::Interrupt(slot))?;
        let facility = &self.entities.facilities[slot.index()];
        if let Some(membership) = self.membership_lists.as_view().last(facility.interrupt_chain) {
            self.membership_lists.members[membership].was_preemptor = facility.is_owner_preemptor;
        }
        self.transactions[id]
            .update_scheduling_state(|scheduling| scheduling.preemption_count += 1);
        Ok(())
    }

    /// Reproduces a defect of GPSS World: an owner that FUNAVAIL removed, and that requests the
    /// facility again before FAVAIL, counts as preempted. FAVAIL then grants it the facility while
    /// it is still on the delay chain, where it remains. The manual omits this, but a report shows
    /// it.
    #[inline]
    pub(super) fn renew_claim(&mut self, slot: Slot) -> ExecResult {
        let facility = &self.entities.facilities[slot.index()];
        if const { S::POLICY.locks_facility_after_removal }
            && facility.is_unavailable
            && facility.removed_owner_number == self.get_active().number
            && !self.uses_scan()
        {
            self.warn(Warning::LockedFacility, Subject::Entity(Kind::Facility, slot), 0.0);
            self.join_interrupt_chain(slot, self.cursor.active)?;
        }
        Ok(())
    }

    fn preempt_owner(&mut self, slot: Slot, owner: Id, preemption: Preemption) -> ExecResult {
        if preemption.disposition == ClaimDisposition::Wait {
            self.join_interrupt_chain(slot, owner)?;
        }
        if preemption.disposition != ClaimDisposition::Continue {
            self.clear_owner(slot, owner);
        }
        if preemption.disposition != ClaimDisposition::Continue || preemption.exit.is_some() {
            self.cancel_advance(owner, preemption.residual)?;
        }
        if let Some(exit) = preemption.exit {
            self.redirect_transaction(owner, exit)?;
        }
        Ok(())
    }

    /// Returns false if `id` is in an ADVANCE from which it has been redirected.
    fn has_finished_advance(&self, id: Id) -> bool {
        let (block, next_block) =
            (self.transactions[id].current_block, self.transactions[id].next_block);
        block != Block::NONE && next_block == block.next() && self.has_verb(block, Verb::Advance)
    }

    /// Removes `id` from the future events chain, if it is there, and stores its residual time in
    /// `parameter`.
    pub(in crate::execution) fn cancel_advance(
        &mut self,
        id: Id,
        parameter: Option<Slot>,
    ) -> ExecResult {
        let residual = match self.transactions[id].get_scheduling_state().location {
            Location::FutureEvents { due } => {
                let residual = due - self.clock.now;
                self.transactions[id].set_location(Location::Suspended { residual });
                let cancelled = self.future_events.cancel(id, &self.transactions.items);
                self.check_memory(cancelled)?;
                residual
            }
            Location::Suspended { residual } => residual,
            Location::Active => return Ok(()),
            // Otherwise the parameter would keep an earlier time, and the finished work be repeated.
            _ if !S::POLICY.omits_zero_residual
                && parameter.is_some()
                && self.has_finished_advance(id) =>
            {
                0.0
            }
            Location::CurrentEvents
            | Location::FacilityDelay(_)
            | Location::Pending(_)
            | Location::StorageDelay(_)
            | Location::UserChain(_)
            | Location::Matching
            | Location::Blocked
            | Location::ReadyButPreempted => return Ok(()),
        };
        if let Some(parameter) = parameter {
            self.set_parameter_of(id, parameter, residual)?;
        }
        Ok(())
    }

    /// Removes `id` from the chain on which it waits, and makes it ready with `exit` as its next
    /// block.
    fn redirect_transaction(&mut self, id: Id, exit: Block) -> ExecResult {
        self.cancel_advance(id, None)?;
        self.make_ready_from(id, self.transactions[id].get_scheduling_state().location, exit)
    }

    /// Like [`Self::redirect_transaction`], for a transaction at `location` that has no future event.
    pub(in crate::execution) fn make_ready_from(
        &mut self,
        id: Id,
        location: Location,
        exit: Block,
    ) -> ExecResult {
        self.timers.remove(id);
        self.separate_if_ready(id)?;
        self.leave_retry_chains(id);
        // A follower may have just become ready.
        let location = match location {
            Location::Blocked => self.transactions[id].get_scheduling_state().location,
            _ => location,
        };
        let transactions = &mut *self.transactions.items;
        self.current_events.redirect(transactions, id, exit);
        transactions[id.index()].update_scheduling_state(|state| state.is_entry_counted = false);
        match location {
            Location::Active => {
                self.cursor.pending_redirect = Some(exit);
                return Ok(());
            }
            Location::CurrentEvents => return Ok(()),
            Location::FacilityDelay(slot) => {
                self.entities.facilities[slot.index()].delay_chain.extract(transactions, id)
            }
            Location::Pending(slot) => {
                self.entities.facilities[slot.index()].pending_chain.remove(transactions, id)
            }
            Location::StorageDelay(slot) => {
                self.entities.storages[slot.index()].delay_chain.extract(transactions, id)
            }
            Location::UserChain(slot) => {
                self.unlink_member(slot, id, exit);
                return Ok(());
            }
            Location::Matching => self.leave_match_chain(id),
            Location::FutureEvents { .. }
            | Location::Suspended { .. }
            | Location::Blocked
            | Location::ReadyButPreempted => {}
        }
        self.make_ready(id);
        Ok(())
    }

    fn take_pending_redirect(&mut self) -> ExecResult {
        self.cursor.pending_redirect.take().map_or(Ok(()), |exit| Err(BlockExit::Goto(exit)))
    }

    /// Ends the preemption of `id` at the facility in `slot`. The transaction resumes after its
    /// last preemption ends.
    fn end_preemption(&mut self, slot: Slot, id: Id) -> ExecResult {
        self.leave_membership_list(id, |list_kind| list_kind == ListKind::Interrupt(slot));
        let scheduling = self.transactions[id].get_scheduling_state();
        match scheduling.location {
            _ if scheduling.preemption_count > 0 => Ok(()),
            Location::Suspended { residual } => self.schedule_transaction(id, residual, None),
            Location::ReadyButPreempted => {
                self.make_ready(id);
                Ok(())
            }
            Location::Active
            | Location::CurrentEvents
            | Location::FutureEvents { .. }
            | Location::FacilityDelay(_)
            | Location::Pending(_)
            | Location::StorageDelay(_)
            | Location::UserChain(_)
            | Location::Matching
            | Location::Blocked => Ok(()),
        }
    }

    /// Grants a facility to the first pending transaction, or else the last preempted, or else the
    /// first delayed. In a classic model, outside an outage, the last preempted resumes and the
    /// others retry.
    #[inline(never)]
    pub(super) fn grant_contested_facility(&mut self, slot: Slot) -> ExecResult {
        let is_available = !self.entities.facilities[slot.index()].is_unavailable;
        let is_offered = S::CLASSIC && self.uses_scan() && is_available;
        let (facility, transactions) =
            (&mut self.entities.facilities[slot.index()], &mut *self.transactions.items);
        let (outage_count, serves_waiters) =
            (facility.outage_count, is_available || facility.serves_earlier_waiters);
        let first_claimant = |chain: Chain| {
            let may_own = |id: &Id| {
                is_available
                    || transactions[id.index()].get_scheduling_state().outage_count != outage_count
            };
            (serves_waiters && !is_offered).then(|| chain.iter(transactions).find(may_own))?
        };
        let preempted =
            (self.membership_lists.as_view().iter_newest_first(facility.interrupt_chain))
                .find(|member| is_available || member.ignores_unavailability)
                .map(|member| (member.transaction, member.was_preemptor));
        if let Some(id) = first_claimant(facility.pending_chain) {
            facility.pending_chain.remove(transactions, id);
            facility.is_owner_preemptor = true;
            self.grant_facility(slot, id);
        } else if let Some((id, was_preemptor)) = preempted {
            facility.is_owner_preemptor = was_preemptor;
            self.set_owner(slot, id);
            self.end_preemption(slot, id)?;
        } else if let Some(id) = first_claimant(facility.delay_chain) {
            facility.delay_chain.remove(transactions, id);
            facility.is_owner_preemptor =
                transactions[id.index()].get_scan_state().preempts_by_priority;
            self.grant_facility(slot, id);
        }
        if S::CLASSIC && is_offered {
            self.offer_resource(Resource::Facility(slot));
        }
        Ok(())
    }

    /// Executes FAVAIL for the facility in `slot`.
    pub fn make_facility_available(&mut self, slot: Slot) -> ExecResult {
        let facility = &mut self.entities.facilities[slot.index()];
        if core::mem::take(&mut facility.is_unavailable) {
            if !facility.is_owned() {
                self.grant_to_next_waiter(slot)?;
            } else if S::CLASSIC && self.uses_scan() {
                self.offer_resource(Resource::Facility(slot));
            }
            self.notify_entity_change(Kind::Facility, slot);
        }
        Ok(())
    }

    /// Executes FUNAVAIL for the facility in `slot`, with the operands in `outage`.
    pub fn make_facility_unavailable(&mut self, slot: Slot, outage: Outage) -> ExecResult {
        if core::mem::replace(&mut self.entities.facilities[slot.index()].is_unavailable, true) {
            return Ok(());
        }
        if S::CLASSIC && self.uses_scan() {
            self.withdraw_offers(slot);
        }
        self.apply_outage_to_preempted(slot, outage.preempted)?;
        let facility = &mut self.entities.facilities[slot.index()];
        let removed_owner = facility
            .owner
            .to_option()
            .filter(|_| outage.owner.disposition == ClaimDisposition::Remove);
        facility.removed_owner_number =
            removed_owner.map_or(0, |owner| self.transactions[owner].number);
        if let Some(owner) = facility.owner.to_option() {
            self.preempt_owner(slot, owner, outage.owner)?;
        }
        self.apply_outage_to_waiters(slot, outage.waiting)?;
        if !self.entities.facilities[slot.index()].is_owned() {
            self.grant_to_next_waiter(slot)?;
        }
        self.notify_entity_change(Kind::Facility, slot);
        self.take_pending_redirect()
    }

    fn apply_outage_to_preempted(&mut self, slot: Slot, operands: Preemption) -> ExecResult {
        let mut next = self
            .membership_lists
            .as_view()
            .first(self.entities.facilities[slot.index()].interrupt_chain);
        while let Some(membership) = next {
            next = self.membership_lists.as_view().get_next(membership);
            let member = &mut self.membership_lists.members[membership];
            member.ignores_unavailability = operands.disposition == ClaimDisposition::Continue;
            let id = member.transaction;
            if let Some(exit) = operands.exit {
                self.redirect_transaction(id, exit)?;
            }
            if operands.disposition == ClaimDisposition::Remove {
                self.end_preemption(slot, id)?;
            }
        }
        Ok(())
    }

    fn apply_outage_to_waiters(&mut self, slot: Slot, operands: Preemption) -> ExecResult {
        let facility = &mut self.entities.facilities[slot.index()];
        facility.outage_count = facility.outage_count.wrapping_add(1);
        facility.serves_earlier_waiters = operands.disposition == ClaimDisposition::Continue;
        let Some(exit) = operands.exit else { return Ok(()) };
        for chain in [facility.pending_chain, facility.delay_chain] {
            let mut next = chain.first();
            while let Some(id) = next {
                next = chain.get_next(&self.transactions.items, id);
                self.redirect_transaction(id, exit)?;
            }
        }
        Ok(())
    }

    /// Executes DISPLACE: redirects transaction `number` to `exit`. Returns true if it does not
    /// exist or has not arrived: without its next arrival, a GENERATE would stop for good.
    pub fn displace(
        &mut self,
        number: f64,
        exit: Block,
        residual: Option<Slot>,
    ) -> ExecResult<bool> {
        let Some(id) = self.find_transaction(number) else { return Ok(true) };
        let transaction = &self.transactions[id];
        if id != self.cursor.active
            && transaction.current_block == Block::NONE
            && self.has_verb(transaction.next_block, Verb::Generate)
        {
            return Ok(true);
        }
        self.cancel_advance(id, residual)?;
        self.redirect_transaction(id, exit)?;
        self.take_pending_redirect().map(|()| false)
    }
}
