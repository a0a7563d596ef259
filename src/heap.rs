//! The heap-allocated store.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use gpss_runtime::{Item, Store};

/// A store that reserves its full capacity at construction and touches only the part in use, so
/// unused capacity costs no resident memory. If `RESERVES` is false, it grows on demand instead, so
/// that its clones take no spare address space.
#[derive(Debug)]
pub struct Heap<T, const RESERVES: bool = true> {
    items: Vec<T>,
    capacity: usize,
}

impl<T: Item, const RESERVES: bool> Heap<T, RESERVES> {
    /// Creates a store for `capacity` items, of which the first are those of `items`.
    pub(crate) fn from_items(mut items: Vec<T>, capacity: usize) -> Self {
        items.truncate(capacity);
        if RESERVES {
            crate::reservation::reserve_items(&mut items, capacity);
        }
        Self { items, capacity }
    }

    #[cfg(feature = "std")]
    pub(crate) fn take_items(&mut self) -> Vec<T> {
        core::mem::take(&mut self.items)
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, len: usize) -> bool {
        let has_capacity =
            len <= self.capacity && self.items.try_reserve(len - self.items.len()).is_ok();
        // `resize_with` would take each model longer to compile.
        while has_capacity && self.items.len() < len {
            self.items.push(T::default());
        }
        has_capacity
    }
}

impl<T: Item, const RESERVES: bool> Store<T> for Heap<T, RESERVES> {
    fn with_capacity(capacity: usize) -> Self {
        Self::from_items(Vec::new(), capacity)
    }

    #[inline]
    fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    fn try_grow_to(&mut self, len: usize) -> bool {
        len <= self.items.len() || self.grow(len)
    }

    fn release_items(&mut self) {
        self.items.clear();
    }
}

/// A derived `Clone` would drop the spare capacity.
impl<T: Item, const RESERVES: bool> Clone for Heap<T, RESERVES> {
    fn clone(&self) -> Self {
        let mut clone = Self::with_capacity(self.capacity);
        clone.items.extend_from_slice(&self.items);
        clone
    }
}

impl<T, const RESERVES: bool> Deref for Heap<T, RESERVES> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T, const RESERVES: bool> DerefMut for Heap<T, RESERVES> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
