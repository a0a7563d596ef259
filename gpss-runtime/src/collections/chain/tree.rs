//! The tree form of a chain: a treap (Seidel and Aragon, 1996). An item's rank is a hash of its
//! index, so balancing needs no memory and no random numbers.

use super::{Chain, Linked, Links};
use crate::language::Id;

fn compute_rank(id: Id) -> u32 {
    let mixed = id.0.wrapping_mul(0x9E37_79B1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B)
}

fn read_links<T: Linked>(items: &[T], id: Id) -> Links {
    *items[id.index()].get_links()
}

fn get_min_units<T: Linked>(items: &[T], id: Id) -> u32 {
    id.to_option()
        .and_then(|id| items[id.index()].get_demand())
        .map_or(u32::MAX, |demand| demand.min_units)
}

/// Recomputes the minimum demand of the subtree at `id`. Returns true if it changed.
fn update_min_units<T: Linked>(items: &mut [T], id: Id) -> bool {
    let Links { left, right } = read_links(items, id);
    let child_min_units = get_min_units(items, left).min(get_min_units(items, right));
    items[id.index()].get_demand_mut().is_some_and(|demand| {
        let min_units = demand.units.min(child_min_units);
        core::mem::replace(&mut demand.min_units, min_units) != min_units
    })
}

fn propagate_min_units<T: Linked>(items: &mut [T], mut id: Id) {
    while id != Id::NONE && update_min_units(items, id) {
        id = items[id.index()].get_parent();
    }
}

fn find_neighbour<T: Linked>(
    items: &[T],
    mut id: Id,
    get_forward: impl Fn(Links) -> Id,
    get_backward: impl Fn(Links) -> Id,
) -> Option<Id> {
    if let Some(child) = get_forward(read_links(items, id)).to_option() {
        return core::iter::successors(Some(child), |&id| {
            get_backward(read_links(items, id)).to_option()
        })
        .last();
    }
    loop {
        let parent = items[id.index()].get_parent().to_option()?;
        if get_backward(read_links(items, parent)) == id {
            return Some(parent);
        }
        id = parent;
    }
}

pub(super) fn find_successor<T: Linked>(items: &[T], id: Id) -> Option<Id> {
    find_neighbour(items, id, |links| links.right, |links| links.left)
}

pub(super) fn find_predecessor<T: Linked>(items: &[T], id: Id) -> Option<Id> {
    find_neighbour(items, id, |links| links.left, |links| links.right)
}

pub(super) fn find_partition_point<T: Linked>(
    items: &[T],
    mut id: Id,
    predicate: impl Fn(&T) -> bool,
) -> Option<Id> {
    let mut found = Id::NONE;
    while id != Id::NONE {
        let item = &items[id.index()];
        (id, found) = if predicate(item) {
            (item.get_links().right, found)
        } else {
            (item.get_links().left, id)
        };
    }
    found.to_option()
}

pub(super) fn find_first_fit<T: Linked>(items: &[T], mut id: Id, units: u32) -> Option<Id> {
    while id != Id::NONE && get_min_units(items, id) <= units {
        let Links { left, right } = read_links(items, id);
        if left != Id::NONE && get_min_units(items, left) <= units {
            id = left;
        } else if items[id.index()].get_demand()?.units <= units {
            return Some(id);
        } else {
            id = right;
        }
    }
    None
}

impl Chain {
    pub(super) fn convert_to_tree<T: Linked>(&mut self, items: &mut [T]) {
        let mut next = core::mem::take(&mut self.first);
        self.last = Id::NONE;
        while let Some(id) = next.to_option() {
            next = read_links(items, id).right;
            self.insert_in_tree(items, id, None);
        }
    }

    #[inline(never)]
    pub(super) fn insert_in_tree<T: Linked>(
        &mut self,
        items: &mut [T],
        id: Id,
        anchor: Option<Id>,
    ) {
        let parent = match anchor {
            Some(anchor) if read_links(items, anchor).left == Id::NONE => {
                items[anchor.index()].get_links_mut().left = id;
                anchor
            }
            _ => {
                let parent =
                    anchor.and_then(|anchor| find_predecessor(items, anchor)).unwrap_or(self.last);
                items[parent.index()].get_links_mut().right = id;
                parent
            }
        };
        *items[id.index()].get_links_mut() = Links::default();
        items[id.index()].set_parent(parent);
        if anchor == self.first() {
            self.first = id;
        }
        if anchor.is_none() {
            self.last = id;
        }
        if parent == Id::NONE {
            self.root = id;
        }
        update_min_units(items, id);
        propagate_min_units(items, parent);
        while items[id.index()]
            .get_parent()
            .to_option()
            .is_some_and(|parent| compute_rank(parent) < compute_rank(id))
        {
            self.rotate_up(items, id);
        }
    }

    #[inline(never)]
    pub(super) fn remove_from_tree<T: Linked>(&mut self, items: &mut [T], id: Id) {
        if id == self.first {
            self.first = find_successor(items, id).unwrap_or(Id::NONE);
        }
        if id == self.last {
            self.last = find_predecessor(items, id).unwrap_or(Id::NONE);
        }
        loop {
            let (Links { left, right }, parent) =
                (read_links(items, id), items[id.index()].get_parent());
            if left == Id::NONE || right == Id::NONE {
                self.replace_child(items, parent, id, left.max(right));
                return propagate_min_units(items, parent);
            }
            self.rotate_up(
                items,
                if compute_rank(left) > compute_rank(right) { left } else { right },
            );
        }
    }

    fn replace_child<T: Linked>(&mut self, items: &mut [T], parent: Id, old: Id, new: Id) {
        items[new.index()].set_parent(parent);
        match parent.to_option().map(|parent| items[parent.index()].get_links_mut()) {
            None => self.root = new,
            Some(links) if links.left == old => links.left = new,
            Some(links) => links.right = new,
        }
    }

    fn rotate_up<T: Linked>(&mut self, items: &mut [T], id: Id) {
        let parent = items[id.index()].get_parent();
        let (parent_links, grandparent) =
            (read_links(items, parent), items[parent.index()].get_parent());
        let child_links = items[id.index()].get_links_mut();
        let inner =
            if parent_links.left == id { &mut child_links.right } else { &mut child_links.left };
        let moved = core::mem::replace(inner, parent);
        self.replace_child(items, parent, id, moved);
        self.replace_child(items, grandparent, parent, id);
        items[parent.index()].set_parent(id);
        update_min_units(items, parent);
        update_min_units(items, id);
    }
}
