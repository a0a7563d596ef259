//! An intrusive ordered sequence of arena items.
//!
//! A chain is a doubly linked list until a search exceeds `MAX_LINEAR_STEPS`. It then becomes a
//! tree until it is empty. Operations at the ends take constant time, and every operation takes at
//! most logarithmic time on average.

mod tree;

use crate::language::Id;

/// The maximum number of items that a search visits in a list before the list becomes a tree.
const MAX_LINEAR_STEPS: usize = 12;

/// An item's neighbours in a list, or its children in a tree.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Links {
    left: Id,
    right: Id,
}

/// An item that is on no chain reuses its links for the free list or for an event's serial number.
impl Links {
    #[inline(always)]
    pub(crate) fn get_next_free(&self) -> Id {
        self.right
    }

    #[inline(always)]
    pub(crate) fn set_next_free(&mut self, id: Id) {
        self.right = id;
    }

    /// Returns the serial number of the transaction's future event, which orders events by
    /// scheduling.
    #[inline(always)]
    pub(crate) fn get_serial(&self) -> u64 {
        u64::from(self.left.0) | u64::from(self.right.0) << 32
    }

    #[inline(always)]
    pub(crate) fn set_serial(&mut self, serial: u64) {
        (self.left, self.right) = (Id(serial as u32), Id((serial >> 32) as u32));
    }
}

/// The number of units that an item requests and, in a tree, the minimum over its subtree.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    pub(crate) units: u32,
    min_units: u32,
}

/// An item that stores the links of a [`Chain`].
pub(crate) trait Linked {
    /// True if a chain of these items can be searched. Otherwise no chain becomes a tree.
    const IS_SEARCHED: bool;
    /// If false, items are inserted only at the ends and removed only from the front, and no back
    /// link is maintained.
    const IS_DOUBLY_LINKED: bool = true;

    fn get_links(&self) -> &Links;

    fn get_links_mut(&mut self) -> &mut Links;

    /// Returns the item's parent in a tree. Only items that can be searched store one.
    #[inline(always)]
    fn get_parent(&self) -> Id {
        Id::NONE
    }

    #[inline(always)]
    fn set_parent(&mut self, _: Id) {}

    #[inline(always)]
    fn get_demand(&self) -> Option<&Demand> {
        None
    }

    #[inline(always)]
    fn get_demand_mut(&mut self) -> Option<&mut Demand> {
        None
    }
}

/// Implements [`Linked`] for a struct with a `links` field, and a `parent` if it is searched.
macro_rules! linked {
    ($item:ty, searched: $searched:literal $(, $parent:ident)?) => {
        impl $crate::collections::Linked for $item {
            const IS_SEARCHED: bool = $searched;

            #[inline(always)]
            fn get_links(&self) -> &$crate::collections::Links {
                &self.links
            }

            #[inline(always)]
            fn get_links_mut(&mut self) -> &mut $crate::collections::Links {
                &mut self.links
            }

            $(
                #[inline(always)]
                fn get_parent(&self) -> $crate::language::Id {
                    self.$parent
                }

                #[inline(always)]
                fn set_parent(&mut self, parent: $crate::language::Id) {
                    self.$parent = parent;
                }
            )?
        }
    };
}
pub(crate) use linked;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Chain {
    first: Id,
    /// Stale in an empty chain that is singly linked.
    last: Id,
    root: Id,
    len: u32,
}

impl Chain {
    #[inline(always)]
    pub(crate) fn len(&self) -> u32 {
        self.len
    }

    #[inline(always)]
    pub(crate) fn first(&self) -> Option<Id> {
        self.first.to_option()
    }

    #[inline(always)]
    pub(crate) fn last(&self) -> Option<Id> {
        self.last.to_option()
    }

    #[inline(always)]
    fn is_tree(&self) -> bool {
        self.root != Id::NONE
    }

    #[inline]
    pub(crate) fn get_next<T: Linked>(&self, items: &[T], id: Id) -> Option<Id> {
        if T::IS_SEARCHED && self.is_tree() {
            tree::find_successor(items, id)
        } else {
            items[id.index()].get_links().right.to_option()
        }
    }

    #[inline]
    pub(crate) fn get_previous<T: Linked>(&self, items: &[T], id: Id) -> Option<Id> {
        if T::IS_SEARCHED && self.is_tree() {
            tree::find_predecessor(items, id)
        } else {
            items[id.index()].get_links().left.to_option()
        }
    }

    pub(crate) fn iter<T: Linked>(self, items: &[T]) -> impl Iterator<Item = Id> {
        core::iter::successors(self.first(), move |&id| self.get_next(items, id))
    }

    #[inline(always)]
    pub(crate) fn push<T: Linked>(&mut self, items: &mut [T], id: Id) {
        self.insert(items, id, None);
    }

    /// Inserts `id` before `anchor`, or at the end if `anchor` is `None`.
    #[inline(always)]
    pub(crate) fn insert<T: Linked>(&mut self, items: &mut [T], id: Id, anchor: Option<Id>) {
        #[cfg(debug_assertions)]
        self.check_insertion::<T>(id, anchor);
        self.len += 1;
        if T::IS_SEARCHED && self.is_tree() {
            return self.insert_in_tree(items, id, anchor);
        }
        if !T::IS_DOUBLY_LINKED && anchor.is_none() {
            items[id.index()].get_links_mut().right = Id::NONE;
            match core::mem::replace(&mut self.last, id) {
                _ if self.first == Id::NONE => self.first = id,
                last => items[last.index()].get_links_mut().right = id,
            }
            return;
        }
        let left = match anchor {
            Some(_) if !T::IS_DOUBLY_LINKED => Id::NONE,
            Some(anchor) => core::mem::replace(&mut items[anchor.index()].get_links_mut().left, id),
            None => core::mem::replace(&mut self.last, id),
        };
        let links = items[id.index()].get_links_mut();
        links.right = anchor.unwrap_or(Id::NONE);
        if T::IS_DOUBLY_LINKED {
            links.left = left;
        }
        match left.to_option() {
            Some(left) => items[left.index()].get_links_mut().right = id,
            None => self.first = id,
        }
    }

    #[inline(always)]
    pub(crate) fn pop<T: Linked>(&mut self, items: &mut [T]) -> Option<Id> {
        let id = self.first()?;
        if T::IS_SEARCHED && self.is_tree() {
            self.remove(items, id);
        } else {
            self.unlink(items, Id::NONE, items[id.index()].get_links().right);
        }
        Some(id)
    }

    #[inline(always)]
    pub(crate) fn remove<T: Linked>(&mut self, items: &mut [T], id: Id) {
        #[cfg(debug_assertions)]
        self.check_membership(items, id);
        if T::IS_SEARCHED && self.is_tree() {
            self.len -= 1;
            return self.remove_from_tree(items, id);
        }
        let Links { left, right } = *items[id.index()].get_links();
        self.unlink(items, if T::IS_DOUBLY_LINKED { left } else { Id::NONE }, right);
    }

    /// Like [`Self::remove`], for any member. That takes linear time in a singly linked chain.
    #[inline(always)]
    pub(crate) fn extract<T: Linked>(&mut self, items: &mut [T], id: Id) {
        if T::IS_DOUBLY_LINKED {
            return self.remove(items, id);
        }
        for _ in 0..self.len {
            if let Some(other) = self.pop(items).filter(|&other| other != id) {
                self.push(items, other);
            }
        }
    }

    #[cfg(debug_assertions)]
    fn check_insertion<T: Linked>(&self, id: Id, anchor: Option<Id>) {
        assert!(id != Id::NONE, "the sentinel was inserted");
        assert!(id != self.first && Some(id) != anchor, "`id` is already on the chain");
        assert!((self.len == 0) == (self.first == Id::NONE), "`len` and `first` disagree");
        assert!(
            T::IS_DOUBLY_LINKED || anchor.is_none() || anchor == self.first(),
            "`anchor` is in the middle of a singly linked chain"
        );
    }

    /// Checks that the chain, or the item's predecessor or parent, links to `id`.
    #[cfg(debug_assertions)]
    fn check_membership<T: Linked>(&self, items: &[T], id: Id) {
        let get_links = |id: Id| *items[id.index()].get_links();
        let is_linked = if T::IS_SEARCHED && self.is_tree() {
            items[id.index()]
                .get_parent()
                .to_option()
                .map(get_links)
                .map_or(self.root == id, |parent| parent.left == id || parent.right == id)
        } else {
            let predecessor = get_links(id).left.to_option().filter(|_| T::IS_DOUBLY_LINKED);
            predecessor.map_or(self.first, |predecessor| get_links(predecessor).right) == id
        };
        assert!(self.len > 0 && is_linked, "`id` is not on the chain");
    }

    #[inline(always)]
    fn unlink<T: Linked>(&mut self, items: &mut [T], left: Id, right: Id) {
        self.len -= 1;
        if T::IS_DOUBLY_LINKED {
            items[right.index()].get_links_mut().left = left;
            self.last = if right == Id::NONE { left } else { self.last };
        }
        match left.to_option() {
            Some(left) => items[left.index()].get_links_mut().right = right,
            None => self.first = right,
        }
    }

    /// Returns the first item for which `predicate` is false. The chain must be partitioned, with
    /// the items that satisfy `predicate` first.
    #[inline(always)]
    pub(crate) fn find_partition_point<T: Linked>(
        &mut self,
        items: &mut [T],
        predicate: impl Fn(&T) -> bool,
    ) -> Option<Id> {
        debug_assert!(T::IS_SEARCHED, "the item type does not support searches");
        let last = self.last().filter(|last| !predicate(&items[last.index()]))?;
        Some(self.find_partition_point_before(items, last, predicate))
    }

    #[inline(never)]
    fn find_partition_point_before<T: Linked>(
        &mut self,
        items: &mut [T],
        mut candidate: Id,
        predicate: impl Fn(&T) -> bool,
    ) -> Id {
        if !predicate(&items[self.first.index()]) {
            return self.first;
        }
        if !self.is_tree() {
            for _ in 0..MAX_LINEAR_STEPS {
                match items[candidate.index()].get_links().left.to_option() {
                    Some(left) if !predicate(&items[left.index()]) => candidate = left,
                    _ => return candidate,
                }
            }
            self.convert_to_tree(items);
        }
        tree::find_partition_point(items, self.root, predicate).unwrap_or(candidate)
    }

    /// Returns the item at which a search that cannot borrow `items` begins, after converting a long
    /// chain to a tree. [`Self::get_search_child`] gives the following ones.
    #[inline]
    pub(crate) fn begin_search<T: Linked>(&mut self, items: &mut [T]) -> Option<Id> {
        if !self.is_tree() && self.len as usize > MAX_LINEAR_STEPS {
            self.convert_to_tree(items);
        }
        self.get_search_start()
    }

    /// Like [`Self::begin_search`], but leaves a list as it is.
    #[inline]
    pub(crate) fn get_search_start(&self) -> Option<Id> {
        self.root.to_option().or(self.first())
    }

    /// Returns the item to examine after `id`, given whether the partition point `is_after` it.
    #[inline]
    pub(crate) fn get_search_child<T: Linked>(
        &self,
        items: &[T],
        id: Id,
        is_after: bool,
    ) -> Option<Id> {
        let Links { left, right } = *items[id.index()].get_links();
        if is_after { right.to_option() } else { left.to_option().filter(|_| self.is_tree()) }
    }

    /// Returns the first item that requests at most `units`. An item with no [`Demand`] requests 1.
    #[inline(always)]
    pub(crate) fn find_first_fit<T: Linked>(&mut self, items: &mut [T], units: u32) -> Option<Id> {
        let first = self.first()?;
        match items[first.index()].get_demand() {
            Some(demand) if T::IS_SEARCHED && demand.units > units => {
                self.find_fit_after_first(items, units)
            }
            Some(_) => Some(first),
            None => (units > 0).then_some(first),
        }
    }

    #[inline(never)]
    fn find_fit_after_first<T: Linked>(&mut self, items: &mut [T], units: u32) -> Option<Id> {
        if !self.is_tree() {
            let fits = |id: &Id| {
                items[id.index()].get_demand().is_some_and(|demand| demand.units <= units)
            };
            let found = self.iter(items).take(MAX_LINEAR_STEPS).find(fits);
            if found.is_some() || self.len as usize <= MAX_LINEAR_STEPS {
                return found;
            }
            self.convert_to_tree(items);
        }
        tree::find_first_fit(items, self.root, units)
    }
}

#[cfg(test)]
mod tests {
    use std::{vec, vec::Vec};

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    #[derive(Clone, Default)]
    struct Node {
        links: Links,
        parent: Id,
        demand: Demand,
        key: u32,
    }

    impl Linked for Node {
        const IS_SEARCHED: bool = true;

        fn get_links(&self) -> &Links {
            &self.links
        }

        fn get_links_mut(&mut self) -> &mut Links {
            &mut self.links
        }

        fn get_parent(&self) -> Id {
            self.parent
        }

        fn set_parent(&mut self, parent: Id) {
            self.parent = parent;
        }

        fn get_demand(&self) -> Option<&Demand> {
            Some(&self.demand)
        }

        fn get_demand_mut(&mut self) -> Option<&mut Demand> {
            Some(&mut self.demand)
        }
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "`id` is not on the chain"]
    fn removing_item_twice_panics() {
        let (mut chain, mut nodes) = (Chain::default(), vec![Node::default(); 4]);
        (1..=3).for_each(|index| chain.push(&mut nodes, Id(index)));
        chain.remove(&mut nodes, Id(2));
        chain.remove(&mut nodes, Id(2));
    }

    #[test]
    fn list_and_tree_forms_match_sorted_vector() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut nodes = vec![Node::default(); 201];
        let mut free: Vec<Id> = (1..=200).map(Id).collect();
        let (mut chain, mut reference) = (Chain::default(), Vec::<Id>::new());
        let mut steps_by_form = [0, 0];
        for step in 0..40_000 {
            let is_growing = step / 1000 % 2 == 0;
            if rng.random_bool(if is_growing { 0.7 } else { 0.25 }) && !free.is_empty() {
                let (id, key) = (free.remove(0), rng.random_range(0..20));
                nodes[id.index()].key = key;
                nodes[id.index()].demand.units = rng.random_range(1..100);
                let anchor = chain.find_partition_point(&mut nodes, |node| node.key <= key);
                chain.insert(&mut nodes, id, anchor);
                reference.insert(reference.partition_point(|id| nodes[id.index()].key <= key), id);
            } else if !reference.is_empty() && rng.random_bool(0.5) {
                assert_eq!(chain.pop(&mut nodes), Some(reference[0]));
                free.push(reference.remove(0));
            } else if !reference.is_empty() {
                let id = reference.remove(rng.random_range(0..reference.len()));
                chain.remove(&mut nodes, id);
                free.push(id);
            }
            let units = rng.random_range(0..30);
            let expected_fit =
                reference.iter().copied().find(|id| nodes[id.index()].demand.units <= units);
            assert_eq!(chain.find_first_fit(&mut nodes, units), expected_fit);
            assert_eq!(chain.len() as usize, reference.len());
            assert!(chain.iter(&nodes).eq(reference.iter().copied()));
            let backwards =
                core::iter::successors(chain.last(), |&id| chain.get_previous(&nodes, id));
            assert!(backwards.eq(reference.iter().rev().copied()));
            steps_by_form[usize::from(chain.is_tree())] += 1;
        }
        assert!(steps_by_form.iter().all(|&steps| steps > 1000), "{steps_by_form:?}");
    }
}
