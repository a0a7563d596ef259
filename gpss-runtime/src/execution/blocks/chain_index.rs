//! The index of a user chain by one parameter, for an UNLINK that compares it.
//!
//! The index is sorted by value, and equal values are in the order of the chain. It is built once
//! linear searches have cost several times as much as that, and is dropped whenever it would be
//! expensive to update. So it never affects a result, and at worst adds a constant factor.

use crate::execution::Simulation;
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Id, Relation, Slot};
use crate::state::{ChainIndex, Transaction};

/// A shorter chain is searched faster without an index.
const MIN_INDEXED_LEN: u32 = 32;

/// The number of visits to each member, by linear searches, that cost as much as building an index.
const BUILD_COST: u64 = 8;

/// A condition on a member of a user chain.
pub(super) type MemberTest<'a, S> = &'a dyn Fn(&Transaction<S>) -> bool;

impl<S: Layout> Simulation<S> {
    #[inline(always)]
    pub(super) fn get_indexed_parameter(&self, slot: Slot) -> Option<Slot> {
        if S::INDEXED_CHAINS {
            self.entities.user_chains[slot.index()].index.parameter
        } else {
            None
        }
    }

    /// Records that a linear search by `parameter` has visited `count` members of the chain in `slot`.
    #[inline(always)]
    pub(super) fn record_chain_search(&mut self, slot: Slot, parameter: Slot, count: u32) {
        let chain = &mut self.entities.user_chains[slot.index()];
        if count >= MIN_INDEXED_LEN && chain.index.parameter.is_none() {
            chain.index.visit_count += u64::from(count);
            if chain.index.visit_count > BUILD_COST * u64::from(chain.members.len()) {
                self.build_chain_index(slot, parameter);
            }
        }
    }

    #[inline(never)]
    fn build_chain_index(&mut self, slot: Slot, parameter: Slot) {
        let chain = &mut self.entities.user_chains[slot.index()];
        let (members, mut next) = (chain.members, chain.members.first());
        chain.index = ChainIndex { parameter: next.map(|_| parameter), ..ChainIndex::default() };
        while let Some(id) = next.filter(|_| self.get_indexed_parameter(slot).is_some()) {
            self.add_to_chain_index(slot, id, Some(&|_| true));
            next = members.get_next(&self.transactions.items, id);
        }
    }

    #[inline(never)]
    fn drop_chain_index(&mut self, slot: Slot) {
        let mut index = core::mem::take(&mut self.entities.user_chains[slot.index()].index);
        while let Some(node) = index.nodes.pop(&mut self.numbers.members.items) {
            self.numbers.members.deallocate(node);
        }
    }

    /// Adds the new member `id` to the index. `is_ahead` returns true for the members that precede
    /// it, and is `None` if their records do not determine that.
    #[inline(never)]
    pub(super) fn add_to_chain_index(
        &mut self,
        slot: Slot,
        id: Id,
        is_ahead: Option<MemberTest<'_, S>>,
    ) {
        let (index, transactions) =
            (&mut self.entities.user_chains[slot.index()].index, &self.transactions);
        let value = transactions[id].get_parameter(index.parameter.unwrap_or_default());
        // A search must fail at a member whose parameter is not a number.
        let is_added = is_ahead.filter(|_| !value.is_nan()).is_some_and(|is_ahead| {
            let is_ahead = |other| is_ahead(&transactions[other]);
            self.numbers.members.insert_duplicate(&mut index.nodes, value, id, is_ahead)
        });
        if !is_added {
            self.drop_chain_index(slot);
        }
    }

    #[inline(never)]
    pub(super) fn remove_from_chain_index(&mut self, slot: Slot, id: Id) {
        let index = &mut self.entities.user_chains[slot.index()].index;
        let value = self.transactions[id].get_parameter(index.parameter.unwrap_or_default());
        if !self.numbers.members.remove_duplicate(&mut index.nodes, value, id)
            || index.nodes.len() == 0
        {
            self.drop_chain_index(slot);
        }
    }

    /// Returns the first member of the indexed chain in `slot` whose parameter equals `value`.
    pub(super) fn find_equal_member(&mut self, slot: Slot, value: f64) -> Option<Id> {
        let index = &mut self.entities.user_chains[slot.index()].index;
        let node = self.numbers.members.find_number(&mut index.nodes, value).ok()?;
        Some(self.numbers.members[node].transaction)
    }

    /// Returns true if the parameter of some member of the indexed chain in `slot` has `relation`,
    /// which is not equality, to `value`.
    pub(super) fn has_matching_member(&self, slot: Slot, relation: Relation, value: f64) -> bool {
        let nodes = self.entities.user_chains[slot.index()].index.nodes;
        let mut extremes = [nodes.first(), nodes.last()].into_iter().flatten();
        extremes.any(|node| relation.is_satisfied(self.numbers.members[node].value, value))
    }
}
