//! Sorted sets of numbers: numeric groups, live transactions by number, and the indexes of user
//! chains.

use crate::collections::{Arena, Chain, Links, Store, linked};
use crate::language::Id;

#[derive(Clone, Debug, Default)]
pub(crate) struct NumberNode {
    links: Links,
    parent: Id,
    pub(crate) value: f64,
    pub(crate) transaction: Id,
}
linked!(NumberNode, searched: true, parent);

impl<St: Store<NumberNode>> Arena<NumberNode, St> {
    /// Returns the item of `set` that holds `value`, or as the error the item to insert it before.
    pub(crate) fn find_number(&mut self, set: &mut Chain, value: f64) -> Result<Id, Option<Id>> {
        let partition_point =
            set.find_partition_point(&mut self.items, |number| number.value < value);
        partition_point.filter(|&id| self[id].value == value).ok_or(partition_point)
    }

    /// Returns the transaction whose number in `set` is `value`.
    pub(crate) fn get_transaction(&self, set: Chain, value: f64) -> Option<Id> {
        let descend = |&id: &Id| set.get_search_child(&self.items, id, self[id].value < value);
        let mut path = core::iter::successors(set.get_search_start(), descend);
        path.find(|&id| self[id].value == value).map(|id| self[id].transaction)
    }

    /// Adds `value` to `set` unless it is a member. Returns false if the arena is full.
    #[must_use]
    pub(crate) fn insert_number(&mut self, set: &mut Chain, value: f64, transaction: Id) -> bool {
        match self.find_number(set, value) {
            Ok(_) => true,
            Err(anchor) => self.insert_node(set, value, transaction, anchor),
        }
    }

    #[inline(always)]
    fn insert_node(
        &mut self,
        set: &mut Chain,
        value: f64,
        transaction: Id,
        anchor: Option<Id>,
    ) -> bool {
        let Some(id) = self.allocate() else { return false };
        self[id] = NumberNode { value, transaction, ..NumberNode::default() };
        set.insert(&mut self.items, id, anchor);
        true
    }

    /// Adds `value` to the multiset `set`, after the equal values whose transactions satisfy
    /// `is_ahead`. Returns false if the arena is full.
    #[must_use]
    pub(crate) fn insert_duplicate(
        &mut self,
        set: &mut Chain,
        value: f64,
        transaction: Id,
        is_ahead: impl Fn(Id) -> bool,
    ) -> bool {
        let anchor = set.find_partition_point(&mut self.items, |node| {
            node.value < value || node.value == value && is_ahead(node.transaction)
        });
        self.insert_node(set, value, transaction, anchor)
    }

    /// Removes the `value` of `transaction` from the multiset `set`, if it is the first or the last
    /// of the equal values. Returns true if it was.
    #[must_use]
    pub(crate) fn remove_duplicate(
        &mut self,
        set: &mut Chain,
        value: f64,
        transaction: Id,
    ) -> bool {
        let mut node = self.find_number(set, value).ok();
        if node.is_some_and(|node| self[node].transaction != transaction) {
            let end = set.find_partition_point(&mut self.items, |node| node.value <= value);
            node = end.map_or(set.last(), |end| set.get_previous(&self.items, end));
        }
        let Some(id) = node.filter(|&node| self[node].transaction == transaction) else {
            return false;
        };
        set.remove(&mut self.items, id);
        self.deallocate(id);
        true
    }

    /// Removes `value` from `set`. Returns true if it was a member.
    pub(crate) fn remove_number(&mut self, set: &mut Chain, value: f64) -> bool {
        let Ok(id) = self.find_number(set, value) else { return false };
        set.remove(&mut self.items, id);
        self.deallocate(id);
        true
    }
}
