//! Retry groups: waiters of one priority that are adjacent on each of their retry chains, and that
//! wait for the same condition, which does not depend on the transaction.
//!
//! A wake-up would make them adjacent on the current events chain too, and if the first failed, all
//! would. So only that *leader* is on the chains, and represents its *followers*. When it leaves, the
//! first follower takes its memberships. The result is that of retrying each waiter in turn.

use crate::collections::Chain;
use crate::execution::{ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Block, Id};
use crate::state::{Location, MembershipListId, Memberships};

/// The number of waiters of other priorities that are skipped in search of a group.
const MAX_SKIPPED_WAITERS: usize = 64;

impl<S: Layout> Simulation<S> {
    #[inline(always)]
    fn get_memberships(&self, id: Id) -> Memberships {
        self.transactions[id].get_scheduling_state().memberships
    }

    fn set_memberships(&mut self, id: Id, memberships: Memberships) {
        self.transactions[id].update_scheduling_state(|state| state.memberships = memberships);
    }

    /// Returns the group of which `id` is the leader or a follower.
    #[inline(always)]
    fn find_retry_group(&self, id: Id) -> Option<MembershipListId> {
        let has_groups = S::RETRY_GROUPS && self.membership_lists.has_groups();
        has_groups.then(|| self.membership_lists.as_view().find_group(self.get_memberships(id)))?
    }

    /// Returns the last transaction of the group that `leader` leads, or else `leader`.
    fn find_last_in_group(&self, leader: Id) -> Id {
        let lists = self.membership_lists.as_view();
        let last = self.find_retry_group(leader).and_then(|group| lists.last(group));
        last.map_or(leader, |membership| self.membership_lists.members[membership].transaction)
    }

    /// Returns true if `first` precedes `second` on a priority-ordered chain.
    fn is_ahead_of(&self, first: Id, second: Id) -> bool {
        self.transactions[first].get_chain_key() > self.transactions[second].get_chain_key()
    }

    /// Returns the leader that directly precedes `id`, in its priority class, on exactly the retry
    /// chains of `id`.
    #[inline(always)]
    fn find_preceding_leader(&self, id: Id) -> Option<Id> {
        let (lists, priority) =
            (self.membership_lists.as_view(), self.transactions[id].get_priority());
        let mut leaders =
            lists.iter_retry_memberships(self.get_memberships(id)).map(|membership| {
                let mut earlier =
                    lists.iter_earlier_transactions(membership).take(MAX_SKIPPED_WAITERS);
                earlier.find(|&other| self.transactions[other].get_priority() == priority)
            });
        let leader = leaders.next()??;
        let chain_count =
            leaders.try_fold(1, |count, other| (other? == leader).then_some(count + 1))?;
        (lists.iter_retry_memberships(self.get_memberships(leader)).count() == chain_count)
            .then_some(leader)
    }

    /// Adds `id`, which has just been refused, and its followers to the group before it, if that
    /// waits for the same condition.
    #[inline(always)]
    pub(super) fn merge_retry_groups(&mut self, id: Id) {
        if let Some(leader) = self.find_preceding_leader(id) {
            self.follow_leader(id, leader);
        }
    }

    #[inline(never)]
    fn follow_leader(&mut self, id: Id, leader: Id) {
        let [state, leader_state] =
            [id, leader].map(|id| self.transactions[id].get_scheduling_state());
        let is_equivalent = leader_state.location == Location::Blocked
            && leader_state.condition == state.condition
            && (!self.uses_scan() || self.is_ahead_of(self.find_last_in_group(leader), id));
        if is_equivalent
            && let Some(group) =
                self.membership_lists.get_or_create_group(leader, leader_state.memberships)
        {
            let mut memberships = state.memberships;
            self.membership_lists.join_group(group, id, &mut memberships);
            self.set_memberships(id, memberships);
        }
    }

    /// In a classic model, another transaction may be ready to move between the refused leader and
    /// its followers. Those are then tried one by one.
    #[inline(always)]
    pub(super) fn separate_overtaken_followers(&mut self) -> ExecResult {
        let is_overtaken = S::CLASSIC
            && self.uses_scan()
            && self.current_events.first().is_some_and(|first| {
                self.find_retry_group(self.cursor.active).is_some()
                    && self.is_ahead_of(first, self.find_last_in_group(self.cursor.active))
            });
        if is_overtaken { self.separate_ready_followers() } else { Ok(()) }
    }

    /// Prepares for a change to the waiter `id`, whose group may be ready to move.
    pub(super) fn separate_if_ready(&mut self, id: Id) -> ExecResult {
        let is_ready = self.find_retry_group(id).is_some_and(|group| {
            let leader = self.membership_lists.as_view().get_leader(group);
            self.transactions[leader].get_scheduling_state().location == Location::CurrentEvents
        });
        if is_ready { self.separate_ready_followers() } else { Ok(()) }
    }

    /// Takes `id` out of its group, if it has one. A leader that is not active must be blocked.
    #[inline(always)]
    pub(super) fn leave_retry_group(&mut self, id: Id) {
        let Some(group) = self.find_retry_group(id) else { return };
        let (leader, mut memberships) =
            (self.membership_lists.as_view().get_leader(group), self.get_memberships(id));
        if id != leader {
            self.membership_lists.remove_follower(
                group,
                &mut memberships,
                self.get_memberships(leader),
            );
            return self.set_memberships(id, memberships);
        }
        let successor = self.membership_lists.as_view().get_first_follower(group);
        let mut successor_memberships = self.get_memberships(successor);
        self.membership_lists.replace_leader(
            group,
            &mut memberships,
            successor,
            &mut successor_memberships,
        );
        self.set_memberships(id, memberships);
        self.set_memberships(successor, successor_memberships);
        if id == self.cursor.active {
            self.current_events.push_before_peers(&mut self.transactions.items, successor);
        }
    }

    /// Dissolves each group whose leader is active or ready, so that the current events chain lists
    /// its followers.
    #[inline(always)]
    pub(super) fn list_ready_followers(&mut self) -> ExecResult {
        if S::RETRY_GROUPS && self.membership_lists.has_groups() {
            self.separate_ready_followers()
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn separate_ready_followers(&mut self) -> ExecResult {
        let mut leaders = Chain::default();
        while let Some(ready) = self.current_events.pop(&mut self.transactions.items) {
            leaders.push(&mut self.transactions.items, ready.get_id());
        }
        let mut result = self.separate_followers(self.cursor.active);
        while let Some(leader) = leaders.pop(&mut self.transactions.items) {
            self.current_events.push(&mut self.transactions.items, leader);
            result = result.and_then(|()| self.separate_followers(leader));
        }
        result
    }

    /// Makes each follower of `leader` ready, and a member of the retry chains in its own right.
    #[inline(never)]
    pub(super) fn separate_followers(&mut self, leader: Id) -> ExecResult {
        let Some(group) = self.find_retry_group(leader) else { return Ok(()) };
        let leader_memberships = self.get_memberships(leader);
        self.check_membership_capacity(
            self.membership_lists.check_separation(group, leader_memberships),
        )?;
        for follower in self.membership_lists.as_view().iter_transactions(group) {
            self.current_events.push(&mut self.transactions.items, follower);
        }
        for _ in 0..self.membership_lists.as_view().len(group) {
            let follower = self.find_last_in_group(leader);
            let mut memberships = self.get_memberships(follower);
            self.membership_lists.separate_follower(
                group,
                follower,
                &mut memberships,
                leader_memberships,
            );
            self.set_memberships(follower, memberships);
        }
        Ok(())
    }

    /// Returns true if the active transaction is evaluating a condition that a group could share.
    #[inline(always)]
    pub(super) fn is_in_shared_condition(&self) -> bool {
        S::HAS_SCHEDULING_STATE
            && self.cursor.is_recording_dependencies
            && self.cursor.shared_condition.is_some()
    }

    /// Records the condition for which `id` waits. Returns true if `id` can be in a group.
    #[inline(always)]
    pub(super) fn record_condition(&mut self, id: Id) -> bool {
        let condition = self.cursor.shared_condition.unwrap_or(Block::NONE);
        self.transactions[id].update_scheduling_state(|state| state.condition = condition);
        condition != Block::NONE
    }
}
