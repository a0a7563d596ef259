//! Lists of which a transaction can be on several at once: retry chains, interrupt chains and
//! groups.

mod groups;

use crate::collections::{Arena, CapacityError, Chain, Links, linked};
use crate::interface::{Capacities, Layout, StoreId};
use crate::language::{Id, Slot};

/// An entity's handle to one list. The list is allocated on first use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MembershipListId(Id);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ListKind {
    #[default]
    Retry,
    Interrupt(Slot),
    Group(Slot),
    /// The followers in the retry group of this leader.
    Followers(Id),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ListHead {
    links: Links,
    members: Chain,
    kind: ListKind,
    is_dependency: bool,
    previous_dependency: Id,
}
linked!(ListHead, searched: false);

#[derive(Clone, Debug, Default)]
pub(crate) struct Membership {
    links: Links,
    list: MembershipListId,
    /// The same transaction's next membership.
    next_membership: Id,
    pub(crate) transaction: Id,
    /// On a retry chain: the group that the transaction leads, if any.
    followers: MembershipListId,
    /// True if the transaction may own the facility while it is unavailable.
    pub(crate) ignores_unavailability: bool,
    /// True if the transaction had acquired by PREEMPT the facility from which it was preempted.
    pub(crate) was_preemptor: bool,
}
linked!(Membership, searched: false);

/// All of one transaction's memberships.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Memberships(Id);

impl Memberships {
    #[inline(always)]
    pub(crate) fn has_any(self) -> bool {
        self.0 != Id::NONE
    }
}

#[derive(Clone)]
pub(crate) struct MembershipLists<S: Layout> {
    heads: Arena<ListHead, S::MembershipLists<ListHead>>,
    pub(crate) members: Arena<Membership, S::Memberships<Membership>>,
    /// The top of the stack of retry chains whose entities the current condition has read.
    last_dependency: Id,
    /// The number of retry groups.
    group_count: usize,
}

/// A read-only view of the lists, independent of the model's layout.
#[derive(Clone, Copy)]
pub(crate) struct MembershipListsView<'a> {
    heads: &'a [ListHead],
    members: &'a [Membership],
}

impl<'a> MembershipListsView<'a> {
    #[inline(always)]
    fn get_chain(self, list: MembershipListId) -> Chain {
        list.0.to_option().map_or_else(Chain::default, |id| self.heads[id.index()].members)
    }

    #[inline(always)]
    pub(crate) fn len(self, list: MembershipListId) -> u32 {
        self.get_chain(list).len()
    }

    /// Returns the oldest membership of `list`.
    #[inline(always)]
    pub(crate) fn first(self, list: MembershipListId) -> Option<Id> {
        self.get_chain(list).first()
    }

    #[inline(always)]
    pub(crate) fn get_next(self, membership: Id) -> Option<Id> {
        Chain::default().get_next(self.members, membership)
    }

    /// Returns the newest membership of `list`.
    pub(crate) fn last(self, list: MembershipListId) -> Option<Id> {
        self.get_chain(list).last()
    }

    pub(crate) fn iter_transactions(self, list: MembershipListId) -> impl Iterator<Item = Id> + 'a {
        self.get_chain(list).iter(self.members).map(move |id| self.members[id.index()].transaction)
    }

    pub(crate) fn iter_newest_first(
        self,
        list: MembershipListId,
    ) -> impl Iterator<Item = &'a Membership> {
        let chain = self.get_chain(list);
        core::iter::successors(chain.last(), move |&id| chain.get_previous(self.members, id))
            .map(move |id| &self.members[id.index()])
    }

    #[inline(always)]
    fn iter_memberships(self, memberships: Memberships) -> impl Iterator<Item = Id> + 'a {
        core::iter::successors(memberships.0.to_option(), move |id| {
            self.members[id.index()].next_membership.to_option()
        })
    }

    /// Iterates over the kinds of the lists of `memberships`, the latest first.
    pub(crate) fn iter_list_kinds(
        self,
        memberships: Memberships,
    ) -> impl Iterator<Item = ListKind> + 'a {
        self.iter_memberships(memberships).map(move |id| self.get_kind(id))
    }

    #[inline]
    pub(crate) fn contains(self, list: MembershipListId, memberships: Memberships) -> bool {
        self.iter_memberships(memberships).any(|id| self.members[id.index()].list == list)
    }
}

impl<S: Layout> MembershipLists<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self {
            heads: Arena::with_capacity(capacities[StoreId::MembershipLists]),
            members: Arena::with_capacity(capacities[StoreId::Memberships]),
            last_dependency: Id::NONE,
            group_count: 0,
        }
    }

    /// Removes every list, and invalidates every [`MembershipListId`].
    pub(crate) fn clear(&mut self) {
        self.heads.clear();
        self.members.clear();
        (self.last_dependency, self.group_count) = (Id::NONE, 0);
    }

    #[inline(always)]
    pub(crate) fn as_view(&self) -> MembershipListsView<'_> {
        MembershipListsView { heads: &self.heads.items, members: &self.members.items }
    }

    #[inline(always)]
    fn get_or_create_head(
        &mut self,
        list: &mut MembershipListId,
        kind: ListKind,
    ) -> Result<Id, CapacityError> {
        if list.0 == Id::NONE {
            list.0 = self.create_head(kind)?;
        }
        Ok(list.0)
    }

    #[cold]
    #[inline(never)]
    fn create_head(&mut self, kind: ListKind) -> Result<Id, CapacityError> {
        let id = self.heads.allocate().ok_or(CapacityError)?;
        self.heads[id] = ListHead { kind, ..ListHead::default() };
        Ok(id)
    }

    /// Iterates over the members of every list. Each comes with the [`Memberships`] that would begin
    /// with this one, which equals its own on exactly one list.
    pub(crate) fn iter_all_members(&self) -> impl Iterator<Item = (Id, Memberships)> {
        let memberships = self
            .heads
            .initialized_items()
            .iter()
            .flat_map(|head| head.members.iter(&self.members.items));
        memberships.map(|id| (self.members[id].transaction, Memberships(id)))
    }

    pub(crate) fn has_lists(&self) -> bool {
        !self.heads.initialized_items().is_empty()
    }

    /// Appends `transaction` to `list`, unless it is already a member.
    pub(crate) fn join_list(
        &mut self,
        list: &mut MembershipListId,
        kind: ListKind,
        transaction: Id,
        memberships: &mut Memberships,
    ) -> Result<(), CapacityError> {
        let head = self.get_or_create_head(list, kind)?;
        if self.as_view().contains(*list, *memberships) {
            Ok(())
        } else {
            self.add_membership(head, transaction, memberships)
        }
    }

    #[inline]
    fn add_membership(
        &mut self,
        head: Id,
        transaction: Id,
        memberships: &mut Memberships,
    ) -> Result<(), CapacityError> {
        self.insert_membership(head, None, transaction, memberships)
    }

    /// Adds `transaction` to the list `head` before the membership `anchor`, or else at its end.
    #[inline(always)]
    fn insert_membership(
        &mut self,
        head: Id,
        anchor: Option<Id>,
        transaction: Id,
        memberships: &mut Memberships,
    ) -> Result<(), CapacityError> {
        let id = self.members.allocate().ok_or(CapacityError)?;
        let next_membership = core::mem::replace(&mut memberships.0, id);
        self.members[id] = Membership {
            list: MembershipListId(head),
            next_membership,
            transaction,
            ..Membership::default()
        };
        self.heads[head].members.insert(&mut self.members.items, id, anchor);
        Ok(())
    }

    /// Removes the first of `memberships` whose list kind satisfies `predicate`, and returns that
    /// kind.
    pub(crate) fn leave_list(
        &mut self,
        memberships: &mut Memberships,
        predicate: impl Fn(ListKind) -> bool,
    ) -> Option<ListKind> {
        let id = self.detach_membership(memberships, predicate)?;
        let head = &mut self.heads[self.members[id].list.0];
        head.members.remove(&mut self.members.items, id);
        self.members.deallocate(id);
        Some(head.kind)
    }

    /// Makes the membership of a list of `list_kind` the latest of `memberships`.
    #[cfg(snapshots)]
    pub(crate) fn make_latest(&mut self, memberships: &mut Memberships, list_kind: ListKind) {
        if let Some(id) = self.detach_membership(memberships, |kind| kind == list_kind) {
            self.members[id].next_membership = core::mem::replace(&mut memberships.0, id);
        }
    }

    /// Takes the first of `memberships` whose list kind satisfies `predicate` from its transaction,
    /// and leaves it on its list.
    #[inline(always)]
    fn detach_membership(
        &mut self,
        memberships: &mut Memberships,
        predicate: impl Fn(ListKind) -> bool,
    ) -> Option<Id> {
        let (mut previous, mut id) = (Id::NONE, memberships.0.to_option()?);
        while !predicate(self.heads[self.members[id].list.0].kind) {
            (previous, id) = (id, self.members[id].next_membership.to_option()?);
        }
        let next_membership = self.members[id].next_membership;
        match previous.to_option() {
            Some(previous) => self.members[previous].next_membership = next_membership,
            None => memberships.0 = next_membership,
        }
        Some(id)
    }

    /// Records `retry` as a dependency of the current condition, for [`Self::subscribe_to_dependencies`].
    #[inline(always)]
    pub(crate) fn record_dependency(
        &mut self,
        retry: &mut MembershipListId,
    ) -> Result<(), CapacityError> {
        let id = self.get_or_create_head(retry, ListKind::Retry)?;
        let head = &mut self.heads[id];
        if !core::mem::replace(&mut head.is_dependency, true) {
            head.previous_dependency = core::mem::replace(&mut self.last_dependency, id);
        }
        Ok(())
    }

    /// Pops the last recorded dependency. Returns its list, and true if it was still marked.
    #[inline(always)]
    fn pop_dependency(&mut self) -> Option<(Id, bool)> {
        let id = self.last_dependency.to_option()?;
        let head = &mut self.heads[id];
        self.last_dependency = head.previous_dependency;
        Some((id, core::mem::take(&mut head.is_dependency)))
    }

    #[inline(always)]
    pub(crate) fn clear_dependencies(&mut self) {
        while self.pop_dependency().is_some() {}
    }

    #[inline(always)]
    pub(crate) fn has_dependencies(&self) -> bool {
        self.last_dependency != Id::NONE
    }

    /// Adds `transaction` to each recorded retry chain of which it is not a member, and clears the
    /// record. Returns true if it was already on a retry chain.
    #[inline(always)]
    pub(crate) fn subscribe_to_dependencies(
        &mut self,
        transaction: Id,
        memberships: &mut Memberships,
    ) -> Result<bool, CapacityError> {
        let (mut next, mut followers) = (memberships.0, None);
        while let Some(id) = next.to_option() {
            let (membership, head) = (&self.members[id], &mut self.heads[self.members[id].list.0]);
            (head.is_dependency, next) = (false, membership.next_membership);
            if head.kind == ListKind::Retry {
                followers = Some(membership.followers);
            }
        }
        while let Some((head, is_new)) = self.pop_dependency() {
            if is_new {
                self.add_membership(head, transaction, memberships)?;
                self.members[memberships.0].followers = followers.unwrap_or_default();
            }
        }
        Ok(followers.is_some())
    }
}
