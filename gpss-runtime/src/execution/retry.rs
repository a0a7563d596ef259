//! Retry chains: a refused transaction waits for a change in anything that its test read.

use crate::collections::CapacityError;
use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{FeatureFlags, Host, Layout};
use crate::language::{Block, ErrorKind, Id, Kind, Slot};
use crate::state::{ListKind, Location, MembershipListId, with_store};

impl<S: Layout> Simulation<S> {
    #[inline(always)]
    pub(crate) fn check_membership_capacity(
        &mut self,
        result: Result<(), CapacityError>,
    ) -> ExecResult {
        self.require(result.is_ok(), || ErrorKind::TooManyMemberships.into())
    }

    /// Records an entity's retry chain as a dependency, for the refusal that may follow.
    #[inline(always)]
    pub(crate) fn record_retry_dependency(&mut self, kind: Kind, slot: Slot) -> ExecResult {
        let recorded = with_store!(
            self.entities,
            kind,
            |store| self.membership_lists.record_dependency(&mut store[slot.index()].retry_chain),
            Ok(())
        );
        self.check_membership_capacity(recorded)
    }

    /// Records a read of an entity, if a blocking condition is being evaluated.
    #[inline(always)]
    pub(crate) fn track_entity_read(&mut self, kind: Kind, slot: Slot) -> ExecResult {
        if S::HAS_WATCHED_KINDS
            && S::FEATURES.watched_kinds.contains(kind)
            && self.cursor.is_recording_dependencies
        {
            self.record_retry_dependency(kind, slot)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub(crate) fn track_block_read(&mut self, block: Block) -> ExecResult {
        if !(S::WATCHED_BLOCKS && self.cursor.is_recording_dependencies) {
            return Ok(());
        }
        let recorded = self
            .membership_lists
            .record_dependency(&mut self.blocks.counts[block.index()].retry_chain);
        self.check_membership_capacity(recorded)
    }

    #[inline(always)]
    pub(crate) fn read_clock(&mut self) -> ExecResult<f64> {
        if S::WATCHED_CLOCK && self.cursor.is_recording_dependencies {
            let recorded = self.membership_lists.record_dependency(&mut self.retry_chains.clock);
            self.check_membership_capacity(recorded)?;
        }
        Ok(self.clock.now)
    }

    /// Notifies the host and the entity's retry chain that the entity has changed.
    #[inline(always)]
    pub(crate) fn notify_entity_change(&mut self, kind: Kind, slot: Slot) {
        if S::Host::OBSERVES {
            self.observe_change(kind, slot);
        }
        if S::HAS_WATCHED_KINDS && S::FEATURES.watched_kinds.contains(kind) {
            let retry_chain = self.get_retry_chain(kind, slot);
            self.wake_retry_chain(retry_chain);
        }
    }

    #[inline(always)]
    fn get_retry_chain(&mut self, kind: Kind, slot: Slot) -> MembershipListId {
        with_store!(
            self.entities,
            kind,
            |store| store[slot.index()].retry_chain,
            MembershipListId::default()
        )
    }

    #[inline(always)]
    pub(crate) fn notify_block_change(&mut self, block: Block) {
        if S::WATCHED_BLOCKS {
            self.wake_retry_chain(self.blocks.counts[block.index()].retry_chain);
        }
    }

    #[inline(always)]
    pub(crate) fn wake_retry_chain(&mut self, retry: MembershipListId) {
        if let Some(first) = self.membership_lists.as_view().first(retry) {
            self.wake_from(first);
        }
    }

    /// Wakes every retry chain, after a change to all the statistics. The order does not depend on
    /// when each chain was first used, which a batch does not reproduce.
    pub fn wake_all(&mut self) {
        if !S::HAS_SCHEDULING_STATE || !self.membership_lists.has_lists() {
            return;
        }
        for &kind in Kind::ALL {
            for index in 0..with_store!(self.entities, kind, |store| store.len(), 0) {
                let retry_chain = self.get_retry_chain(kind, Slot(index as u16));
                self.wake_retry_chain(retry_chain);
            }
        }
        for index in 0..self.blocks.counts.len() {
            self.wake_retry_chain(self.blocks.counts[index].retry_chain);
        }
        self.wake_retry_chain(self.retry_chains.clock);
        self.wake_retry_chain(self.retry_chains.host);
    }

    /// Wakes the members of a retry chain from `first` on. They stay on it until they enter a
    /// block. One that is ready already becomes the last of its priority class again, except in a
    /// classic model.
    #[inline(never)]
    fn wake_from(&mut self, first: Id) {
        let mut next = Some(first);
        while let Some(membership) = next {
            let id = self.membership_lists.members[membership].transaction;
            let location = self.transactions[id].get_scheduling_state().location;
            if matches!(location, Location::Blocked) {
                self.current_events.push_inline(&mut self.transactions.items, id);
                if S::RETRY_GROUPS && !self.run.is_in_progress {
                    // A report may list them. If there is no capacity for that, they stay grouped.
                    _ = self.separate_followers(id);
                }
            } else if matches!(location, Location::CurrentEvents) && !self.uses_scan() {
                self.current_events.requeue(&mut self.transactions.items, id);
            }
            next = self.membership_lists.as_view().get_next(membership);
        }
    }

    /// Begins the evaluation of a TEST or GATE that has no alternate exit.
    ///
    /// If the condition does not depend on the transaction, `shared_condition` is the first block
    /// that has it, or [`Block::NONE`] if the model forms no retry groups.
    #[inline(always)]
    pub fn begin_condition(&mut self, shared_condition: Option<Block>) {
        if !self.is_attempting() {
            self.cursor.shared_condition = shared_condition;
            self.membership_lists.clear_dependencies();
        }
        self.cursor.is_recording_dependencies = true;
    }

    /// Ends the evaluation of a condition. The active transaction enters the block if `holds` is
    /// true, and is otherwise refused.
    #[inline(always)]
    pub fn finish_condition(&mut self, holds: bool) -> ExecResult {
        self.cursor.is_recording_dependencies = false;
        if holds {
            self.admit_active();
            Ok(())
        } else if S::ATTEMPTS && self.is_attempting() {
            Err(self.try_next_destination())
        } else {
            Err(self.wait_on_dependencies())
        }
    }

    #[inline(never)]
    pub(crate) fn wait_on_dependencies(&mut self) -> BlockExit {
        if !self.membership_lists.has_dependencies() {
            return self.fail(ErrorKind::EndlessWait.into());
        }
        let mut was_waiting = Ok(false);
        self.transactions[self.cursor.active].update_scheduling_state(|scheduling| {
            was_waiting = self
                .membership_lists
                .subscribe_to_dependencies(self.cursor.active, &mut scheduling.memberships)
        });
        if let Err(exit) = self.check_membership_capacity(was_waiting.map(drop)) {
            return exit;
        }
        if S::RETRY_GROUPS
            && let Err(exit) = self.separate_overtaken_followers()
        {
            return exit;
        }
        if matches!(was_waiting, Ok(false)) {
            self.observe_refusal();
        }
        let id = self.refuse_active(Location::Blocked);
        if S::RETRY_GROUPS && self.record_condition(id) {
            self.merge_retry_groups(id);
        }
        if matches!(was_waiting, Ok(true)) && self.cursor.shared_condition.is_some() {
            return self.count_failed_retry();
        }
        BlockExit::Descheduled
    }

    pub(crate) fn join_membership_list(&mut self, id: Id, list_kind: ListKind) -> ExecResult {
        let list = match list_kind {
            ListKind::Interrupt(slot) => {
                &mut self.entities.facilities[slot.index()].interrupt_chain
            }
            ListKind::Group(slot) => &mut self.entities.groups[slot.index()].members,
            ListKind::Retry | ListKind::Followers(_) => return Ok(()),
        };
        let mut joined = Ok(());
        self.transactions[id].update_scheduling_state(|scheduling| {
            joined =
                self.membership_lists.join_list(list, list_kind, id, &mut scheduling.memberships)
        });
        self.check_membership_capacity(joined)
    }

    /// Ends one membership of `id` whose list kind satisfies `predicate`. Returns false if there is
    /// none.
    pub(crate) fn leave_membership_list(
        &mut self,
        id: Id,
        predicate: impl Fn(ListKind) -> bool,
    ) -> bool {
        let mut removed_kind = None;
        self.transactions[id].update_scheduling_state(|scheduling| {
            removed_kind = self.membership_lists.leave_list(&mut scheduling.memberships, predicate)
        });
        match removed_kind {
            Some(ListKind::Interrupt(slot)) => {
                self.transactions[id]
                    .update_scheduling_state(|scheduling| scheduling.preemption_count -= 1);
                self.notify_entity_change(Kind::Facility, slot);
            }
            Some(ListKind::Group(slot)) => self.notify_entity_change(Kind::Group, slot),
            Some(ListKind::Retry | ListKind::Followers(_)) | None => {}
        }
        removed_kind.is_some()
    }

    #[inline(never)]
    pub(crate) fn leave_retry_chains(&mut self, id: Id) {
        self.leave_retry_group(id);
        while self.leave_membership_list(id, |list_kind| list_kind == ListKind::Retry) {}
    }

    #[inline(never)]
    pub(crate) fn leave_all_membership_lists(&mut self, id: Id) {
        while self.leave_membership_list(id, |_| true) {}
    }
}
