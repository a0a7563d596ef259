//! An arena of items that are allocated and freed in any order.

use core::marker::PhantomData;
use core::ops::{Index, IndexMut};

use crate::collections::{CompactIndex, Item, Linked, Store};
use crate::language::Id;

/// An arena that accesses its store only up to the high-water mark. It reuses the most recently
/// freed item first, which is the most likely to be cached.
#[derive(Clone)]
pub(crate) struct Arena<T, St> {
    pub(crate) items: St,
    high_water_mark: u32,
    first_free: Id,
    item: PhantomData<T>,
}

impl<T: Item + Linked, St: Store<T>> Arena<T, St> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self {
            items: St::with_capacity(capacity),
            high_water_mark: 0,
            first_free: Id::NONE,
            item: PhantomData,
        }
    }

    /// Frees every item. Returns false if the sentinel cannot be allocated.
    pub(crate) fn clear(&mut self) -> bool {
        self.items.release_items();
        (self.high_water_mark, self.first_free) = (0, Id::NONE);
        self.items.try_grow_to(1)
    }

    /// Allocates an item without resetting it. Returns `None` if the arena is full.
    #[inline(always)]
    pub(crate) fn allocate(&mut self) -> Option<Id> {
        self.allocate_from_free_list().or_else(|| self.allocate_new_item())
    }

    #[inline(always)]
    pub(crate) fn allocate_from_free_list(&mut self) -> Option<Id> {
        let id = self.first_free.to_option()?;
        debug_assert!(id.0 <= self.high_water_mark, "the free list is corrupt");
        self.first_free = self[id].get_links().get_next_free();
        Some(id)
    }

    #[inline]
    pub(crate) fn allocate_new_item(&mut self) -> Option<Id> {
        let id = Id(self.high_water_mark.checked_add(1)?);
        self.items.try_grow_to(id.index() + 1).then(|| {
            self.high_water_mark = id.0;
            id
        })
    }

    /// Frees the item `id`, and returns it so that the caller can mark it as unused.
    #[inline(always)]
    pub(crate) fn deallocate(&mut self, id: Id) -> &mut T {
        debug_assert!(id != Id::NONE && id.0 <= self.high_water_mark, "`id` was never allocated");
        debug_assert!(id != self.first_free, "`id` is already free");
        let item = self.items.get_mut_or_panic(id.index());
        item.get_links_mut().set_next_free(core::mem::replace(&mut self.first_free, id));
        item
    }

    /// Returns the items up to the high-water mark, including freed ones.
    pub(crate) fn initialized_items(&self) -> &[T] {
        self.items.get(1..=self.high_water_mark as usize).unwrap_or_default()
    }

    pub(crate) fn capacity(&self) -> usize {
        self.items.capacity().saturating_sub(1)
    }

    /// Returns true if `count` more items can be allocated. Takes O(`count`) time.
    pub(crate) fn can_allocate(&self, count: usize) -> bool {
        let reused_count = count.saturating_sub(self.capacity() - self.high_water_mark as usize);
        let free = core::iter::successors(self.first_free.to_option(), |&id| {
            self[id].get_links().get_next_free().to_option()
        });
        free.take(reused_count).count() == reused_count
    }
}

impl<T: Item, St: Store<T>> Index<Id> for Arena<T, St> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: Id) -> &T {
        self.items.get_or_panic(id.index())
    }
}

impl<T: Item, St: Store<T>> IndexMut<Id> for Arena<T, St> {
    #[inline(always)]
    fn index_mut(&mut self, id: Id) -> &mut T {
        self.items.get_mut_or_panic(id.index())
    }
}
