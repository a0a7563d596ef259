//! A heap-backed store for unit tests.

use core::ops::{Deref, DerefMut};
use std::vec::Vec;

use crate::collections::{Item, Store};

/// A store that grows only on request, so that an access without a prior request panics.
#[derive(Clone)]
pub(crate) struct VecStore<T> {
    items: Vec<T>,
    capacity: usize,
}

impl<T: Item> Store<T> for VecStore<T> {
    fn with_capacity(capacity: usize) -> Self {
        Self { items: Vec::new(), capacity }
    }

    fn capacity(&self) -> usize {
        self.capacity
    }

    fn try_grow_to(&mut self, len: usize) -> bool {
        let has_capacity = len <= self.capacity;
        if has_capacity && len > self.items.len() {
            self.items.resize(len, T::default());
        }
        has_capacity
    }

    fn release_items(&mut self) {
        self.items.clear();
    }
}

impl<T> Deref for VecStore<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for VecStore<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
