//! The lists of retry groups. A group's list has its followers, and each of its leader's memberships
//! of a retry chain refers to that list.

use super::{
    ListKind, Membership, MembershipListId, MembershipLists, MembershipListsView, Memberships,
};
use crate::collections::{CapacityError, Chain};
use crate::interface::Layout;
use crate::language::Id;

impl<'a> MembershipListsView<'a> {
    #[inline(always)]
    pub(super) fn get_kind(self, membership: Id) -> ListKind {
        self.heads[self.members[membership.index()].list.0.index()].kind
    }

    #[inline(always)]
    pub(crate) fn iter_retry_memberships(
        self,
        memberships: Memberships,
    ) -> impl Iterator<Item = Id> + 'a {
        self.iter_memberships(memberships).filter(move |&id| self.get_kind(id) == ListKind::Retry)
    }

    /// Iterates over the transactions before `membership` on its list, the nearest first.
    #[inline(always)]
    pub(crate) fn iter_earlier_transactions(self, membership: Id) -> impl Iterator<Item = Id> + 'a {
        let get_previous = move |&id: &Id| Chain::default().get_previous(self.members, id);
        core::iter::successors(get_previous(&membership), get_previous)
            .map(move |id| self.members[id.index()].transaction)
    }

    /// Returns the group that the transaction with `memberships` leads or follows.
    #[inline(always)]
    pub(crate) fn find_group(self, memberships: Memberships) -> Option<MembershipListId> {
        let group = self.iter_memberships(memberships).find_map(|id| match self.get_kind(id) {
            ListKind::Retry => Some(self.members[id.index()].followers),
            ListKind::Followers(_) => Some(self.members[id.index()].list),
            ListKind::Interrupt(_) | ListKind::Group(_) => None,
        });
        group.filter(|&group| group != MembershipListId::default())
    }

    #[inline(always)]
    pub(crate) fn get_leader(self, group: MembershipListId) -> Id {
        if let ListKind::Followers(leader) = self.heads[group.0.index()].kind {
            leader
        } else {
            Id::NONE
        }
    }

    #[inline(always)]
    pub(crate) fn get_first_follower(self, group: MembershipListId) -> Id {
        self.members[self.first(group).unwrap_or(Id::NONE).index()].transaction
    }

    /// Returns the number of transactions on the retry chain `list`, followers included.
    pub(crate) fn count_waiters(self, list: MembershipListId) -> u32 {
        let memberships = self.get_chain(list).iter(self.members);
        memberships.map(|id| 1 + self.len(self.members[id.index()].followers)).sum()
    }

    /// Iterates over the transactions on `list`, each followed by its followers.
    pub(crate) fn iter_waiters(self, list: MembershipListId) -> impl Iterator<Item = Id> + 'a {
        self.get_chain(list).iter(self.members).flat_map(move |id| {
            let Membership { transaction, followers, .. } = self.members[id.index()];
            core::iter::once(transaction).chain(self.iter_transactions(followers))
        })
    }
}

impl<S: Layout> MembershipLists<S> {
    #[inline(always)]
    pub(crate) fn has_groups(&self) -> bool {
        self.group_count > 0
    }

    /// Makes each membership of a retry chain, among `memberships`, refer to `followers`.
    fn set_followers(&mut self, memberships: Memberships, followers: MembershipListId) {
        let mut next = memberships.0;
        while let Some(id) = next.to_option() {
            if self.as_view().get_kind(id) == ListKind::Retry {
                self.members[id].followers = followers;
            }
            next = self.members[id].next_membership;
        }
    }

    /// Returns the group of `leader`, or a new one that must then get a follower. Returns `None` if
    /// groups already take their half of the lists.
    pub(crate) fn get_or_create_group(
        &mut self,
        leader: Id,
        memberships: Memberships,
    ) -> Option<MembershipListId> {
        self.as_view().find_group(memberships).or_else(|| {
            (self.group_count < self.heads.capacity() / 2).then_some(())?;
            let group = MembershipListId(self.create_head(ListKind::Followers(leader)).ok()?);
            self.set_followers(memberships, group);
            self.group_count += 1;
            Some(group)
        })
    }

    fn free_group(&mut self, group: MembershipListId) {
        self.heads.deallocate(group.0);
        self.group_count -= 1;
    }

    /// Moves `transaction` from its retry chains to the end of `group`, and its followers after it.
    pub(crate) fn join_group(
        &mut self,
        group: MembershipListId,
        transaction: Id,
        memberships: &mut Memberships,
    ) {
        let own_group = self.as_view().find_group(*memberships);
        while self.leave_list(memberships, |kind| kind == ListKind::Retry).is_some() {}
        let joined = self.add_membership(group.0, transaction, memberships);
        debug_assert!(joined.is_ok(), "a membership has just been freed");
        let Some(own_group) = own_group else { return };
        while let Some(id) = self.heads[own_group.0].members.pop(&mut self.members.items) {
            self.members[id].list = group;
            self.heads[group.0].members.push(&mut self.members.items, id);
        }
        self.free_group(own_group);
    }

    /// Removes the follower with `memberships` from `group`, and frees the group if it was the last.
    pub(crate) fn remove_follower(
        &mut self,
        group: MembershipListId,
        memberships: &mut Memberships,
        leader_memberships: Memberships,
    ) {
        self.leave_list(memberships, |kind| matches!(kind, ListKind::Followers(_)));
        if self.as_view().len(group) == 0 {
            self.set_followers(leader_memberships, MembershipListId::default());
            self.free_group(group);
        }
    }

    /// Transfers the leader's memberships of retry chains to `successor`, the first follower.
    pub(crate) fn replace_leader(
        &mut self,
        group: MembershipListId,
        leader_memberships: &mut Memberships,
        successor: Id,
        memberships: &mut Memberships,
    ) {
        self.heads[group.0].kind = ListKind::Followers(successor);
        self.remove_follower(group, memberships, *leader_memberships);
        while let Some(id) =
            self.detach_membership(leader_memberships, |kind| kind == ListKind::Retry)
        {
            let membership = &mut self.members[id];
            membership.transaction = successor;
            membership.next_membership = core::mem::replace(&mut memberships.0, id);
        }
    }

    /// Fails unless each follower in `group` can join each retry chain of its leader.
    pub(crate) fn check_separation(
        &self,
        group: MembershipListId,
        leader_memberships: Memberships,
    ) -> Result<(), CapacityError> {
        let chain_count = self.as_view().iter_retry_memberships(leader_memberships).count();
        let extra_count = self.as_view().len(group) as usize * (chain_count - 1);
        self.members.can_allocate(extra_count).then_some(()).ok_or(CapacityError)
    }

    /// Moves `follower` from `group` to directly after its leader on each retry chain, after
    /// [`Self::check_separation`].
    pub(crate) fn separate_follower(
        &mut self,
        group: MembershipListId,
        follower: Id,
        memberships: &mut Memberships,
        leader_memberships: Memberships,
    ) {
        self.remove_follower(group, memberships, leader_memberships);
        let mut next = leader_memberships.0;
        while let Some(id) = next.to_option() {
            let (Membership { list, next_membership, .. }, lists) =
                (&self.members[id], self.as_view());
            let (list, anchor, kind) = (*list, lists.get_next(id), lists.get_kind(id));
            next = *next_membership;
            if kind == ListKind::Retry {
                let inserted = self.insert_membership(list.0, anchor, follower, memberships);
                debug_assert!(inserted.is_ok(), "the capacity has been checked");
            }
        }
    }
}
