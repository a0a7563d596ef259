//! LINK and UNLINK.

use super::chain_index::MemberTest;
use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Block, Id, Kind, Relation, Slot, to_bounded_count};
use crate::state::{Location, Transaction};

/// An end of a user chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChainEnd {
    /// The head of the chain.
    Front,
    /// The tail of the chain.
    Back,
}

impl<S: Layout> Simulation<S> {
    /// Executes an UNLINK that compares a parameter of each member with `reference`, or else with
    /// the same parameter of the active transaction. The member selects the `parameter`.
    ///
    /// If `uses_index` is true, `parameter` must be constant, and must not change in a member.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "they are the block's operands")]
    pub fn unlink_by_parameter(
        &mut self,
        slot: Slot,
        limit: Option<f64>,
        mut parameter: impl FnMut(&mut Self) -> ExecResult<Slot>,
        relation: Relation,
        reference: Option<f64>,
        mut destination: impl FnMut(&mut Self) -> ExecResult<Block>,
        uses_index: bool,
    ) -> ExecResult<bool> {
        let uses_index = S::INDEXED_CHAINS && uses_index;
        if uses_index
            && let Some(indexed) = self.get_indexed_parameter(slot)
            && self.create_quota(limit)?.has_remaining()
            && parameter(self)? == indexed
        {
            let reference = reference.map_or_else(|| self.read_parameter(indexed), Ok)?;
            return self.unlink_with_index(slot, limit, relation, reference, &mut destination);
        }
        let (unlinker, mut compared, mut visit_count) = (self.cursor.active, Slot::default(), 0);
        let predicate = |sim: &mut Self| {
            (compared, visit_count) = (parameter(sim)?, visit_count + 1);
            let reference =
                reference.map_or_else(|| sim.get_parameter_of(unlinker, compared), Ok)?;
            Ok(relation.is_satisfied(sim.read_parameter(compared)?, reference))
        };
        let is_unmet = self.unlink(slot, ChainEnd::Front, limit, predicate, destination)?;
        if uses_index {
            self.record_chain_search(slot, compared, visit_count);
        }
        Ok(is_unmet)
    }

    /// Like [`Self::unlink_by_parameter`], for a chain that is indexed by the parameter, and so is
    /// not empty. The index finds an equal value, and ends the search for any other relation.
    #[inline(never)]
    fn unlink_with_index(
        &mut self,
        slot: Slot,
        limit: Option<f64>,
        relation: Relation,
        reference: f64,
        destination: &mut dyn FnMut(&mut Self) -> ExecResult<Block>,
    ) -> ExecResult<bool> {
        let (mut quota, mut chosen) = (self.create_quota(limit)?, None);
        let parameter = self.get_indexed_parameter(slot).unwrap_or_default();
        let mut next = self.entities.user_chains[slot.index()].members.first();
        while quota.has_remaining() {
            // A removal may drop the index.
            match (self.get_indexed_parameter(slot), relation) {
                (Some(_), Relation::Equal) => next = self.find_equal_member(slot, reference),
                (Some(_), _) if !self.has_matching_member(slot, relation, reference) => break,
                _ => {}
            }
            let Some(member) = next else { break };
            let members = &self.entities.user_chains[slot.index()].members;
            next = members.get_next(&self.transactions.items, member);
            if relation.is_satisfied(self.transactions[member].get_parameter(parameter), reference)
            {
                let block = chosen.map_or_else(|| destination(self), Ok)?;
                chosen = Some(block);
                self.unlink_member(slot, member, block);
                quota.taken_count += 1;
            }
        }
        Ok(quota.is_unmet())
    }

    /// Sets the link indicator. Returns true if it was off, in which case LINK takes its exit.
    #[inline(always)]
    pub fn set_link_indicator(&mut self, slot: Slot) -> bool {
        !core::mem::replace(&mut self.entities.user_chains[slot.index()].link_indicator, true)
    }

    /// Inserts the active transaction before `anchor`. `is_ahead` returns true for the members that
    /// precede it, and is `None` if their records do not determine that.
    #[inline(always)]
    fn link_ahead_of(
        &mut self,
        slot: Slot,
        anchor: Option<Id>,
        is_ahead: Option<MemberTest<'_, S>>,
    ) -> ExecResult {
        let id = self.suspend_active(self.cursor.current_block.next());
        if self.get_indexed_parameter(slot).is_some() {
            self.add_to_chain_index(slot, id, is_ahead);
        }
        self.transactions[id].set_location(Location::UserChain(slot));
        let chain = &mut self.entities.user_chains[slot.index()];
        chain.members.insert(&mut self.transactions.items, id, anchor);
        chain.counter.increase(1, self.clock.now, S::POLICY);
        self.notify_entity_change(Kind::UserChain, slot);
        Err(BlockExit::Descheduled)
    }

    /// Executes LINK with FIFO or LIFO: inserts the active transaction at `end`.
    #[inline(always)]
    pub fn link(&mut self, slot: Slot, end: ChainEnd) -> ExecResult {
        let first = self.entities.user_chains[slot.index()].members.first();
        let is_last = end == ChainEnd::Back;
        self.link_ahead_of(slot, first.filter(|_| !is_last), Some(&|_| is_last))
    }

    /// Executes LINK in ascending order of `key`, after equal keys. `key` is evaluated with each
    /// member as the active transaction, or with logarithmically many if the chain `is_sorted` by it.
    #[inline]
    pub fn link_by(
        &mut self,
        slot: Slot,
        mut key: impl FnMut(&mut Self) -> ExecResult<f64>,
        is_sorted: bool,
    ) -> ExecResult {
        let active_key = key(self)?;
        let (members, mut anchor) = (&mut self.entities.user_chains[slot.index()].members, None);
        let mut next = if is_sorted {
            members.begin_search(&mut self.transactions.items)
        } else {
            members.first()
        };
        let members = *members;
        while let Some(member) = next {
            let is_after = self.evaluate_as(member, &mut key)? <= active_key;
            anchor = if is_after { anchor } else { next };
            next = match is_sorted {
                true => members.get_search_child(&self.transactions.items, member, is_after),
                false => members.get_next(&self.transactions.items, member).filter(|_| is_after),
            };
        }
        self.link_ahead_of(slot, anchor, anchor.is_none().then_some(&|_| true))
    }

    /// Like [`Self::link_by`] in logarithmic time, ordered by `parameter` or else by descending
    /// priority. The chain must already be in that order, and the parameter must never be a string.
    #[inline]
    pub fn link_sorted(&mut self, slot: Slot, parameter: Option<Slot>) -> ExecResult {
        let active_key = parameter
            .map_or(Ok(-f64::from(self.get_active().get_priority())), |parameter| {
                self.read_parameter(parameter)
            })?;
        let is_ahead = |member: &Transaction<S>| {
            let get_key = |parameter| member.get_parameter(parameter);
            parameter.map_or(-f64::from(member.get_priority()), get_key) <= active_key
        };
        let members = &mut self.entities.user_chains[slot.index()].members;
        let anchor = members.find_partition_point(&mut self.transactions.items, is_ahead);
        self.link_ahead_of(slot, anchor, Some(&is_ahead))
    }

    #[inline(always)]
    pub(super) fn unlink_member(&mut self, slot: Slot, id: Id, destination: Block) {
        if self.get_indexed_parameter(slot).is_some() {
            self.remove_from_chain_index(slot, id);
        }
        let chain = &mut self.entities.user_chains[slot.index()];
        chain.members.remove(&mut self.transactions.items, id);
        chain.counter.decrease(1, self.clock.now, S::POLICY);
        self.transactions[id].next_block = destination;
        self.make_ready(id);
        self.notify_entity_change(Kind::UserChain, slot);
    }

    /// Returns the quota for a block's `limit` operand, where `None` is `ALL`.
    #[inline(always)]
    pub(super) fn create_quota(&mut self, limit: Option<f64>) -> ExecResult<Quota> {
        let limit = limit
            .map(|limit| {
                self.check(to_bounded_count(limit, 0, "the transaction limit must not be negative"))
            })
            .transpose()?;
        Ok(Quota { limit, taken_count: 0 })
    }

    /// Executes UNLINK: removes up to `limit` members that satisfy `predicate`, which is evaluated
    /// as each member in turn from `end`. `destination` is evaluated only if a member is removed.
    #[inline(always)]
    pub fn unlink(
        &mut self,
        slot: Slot,
        end: ChainEnd,
        limit: Option<f64>,
        mut predicate: impl FnMut(&mut Self) -> ExecResult<bool>,
        mut destination: impl FnMut(&mut Self) -> ExecResult<Block>,
    ) -> ExecResult<bool> {
        let (mut quota, mut chosen) = (self.create_quota(limit)?, None);
        let chain = &mut self.entities.user_chains[slot.index()];
        let mut next =
            if end == ChainEnd::Front { chain.members.first() } else { chain.members.last() };
        chain.link_indicator &= next.is_some();
        while let Some(member) = next.filter(|_| quota.has_remaining()) {
            let (members, transactions) =
                (&self.entities.user_chains[slot.index()].members, &*self.transactions.items);
            next = if end == ChainEnd::Front {
                members.get_next(transactions, member)
            } else {
                members.get_previous(transactions, member)
            };
            if self.evaluate_as(member, &mut predicate)? {
                let block = chosen.map_or_else(|| destination(self), Ok)?;
                chosen = Some(block);
                self.unlink_member(slot, member, block);
                quota.taken_count += 1;
            }
        }
        Ok(quota.is_unmet())
    }
}

pub(super) struct Quota {
    limit: Option<i64>,
    pub(super) taken_count: i64,
}

impl Quota {
    #[inline(always)]
    pub(super) fn has_remaining(&self) -> bool {
        self.limit.is_none_or(|limit| self.taken_count < limit)
    }

    /// Returns true if no member was taken, or fewer than the limit.
    #[inline(always)]
    pub(super) fn is_unmet(&self) -> bool {
        self.taken_count < self.limit.unwrap_or(1).max(1)
    }
}
