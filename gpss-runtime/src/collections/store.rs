//! The backing storage of a model's state. The runtime never allocates, but a [`Store`] may.

use core::ops::{Deref, DerefMut};

/// The bounds on the item type of a [`Store`].
pub trait Item: Clone + Default + Send {}

impl<T: Clone + Default + Send> Item for T {}

/// A slice that can grow up to a capacity that is fixed at construction.
pub trait Store<T: Item>: DerefMut<Target = [T]> + Clone + Send {
    /// False if the capacity is always 0, so that no code is generated for the store.
    const EXISTS: bool = true;

    /// Creates a store for `capacity` items. It may initially hold any number of default items.
    fn with_capacity(capacity: usize) -> Self;

    /// Returns the maximum number of items.
    fn capacity(&self) -> usize;

    /// Grows the store to at least `len` items. Returns false if that exceeds the capacity.
    #[must_use]
    fn try_grow_to(&mut self, len: usize) -> bool;

    /// Marks every item as unused. The store may retain the items and their values.
    fn release_items(&mut self);

    /// Writes `item` at index `len`, and increments `len`. Fails if the store is full.
    #[inline(always)]
    fn try_append(&mut self, len: &mut usize, item: T) -> Result<(), CapacityError> {
        self.try_grow_to(*len + 1).then_some(()).ok_or(CapacityError)?;
        self[*len] = item;
        *len += 1;
        Ok(())
    }

    /// Resets every item to its default, and grows the store to at least `len` items. Returns false
    /// if that exceeds the capacity.
    fn reset_to_len(&mut self, len: usize) -> bool {
        self.release_items();
        let blank = T::default();
        self.for_each_mut(|item| *item = blank.clone());
        self.try_grow_to(len)
    }

    /// Calls `update` on every item.
    #[inline(always)]
    fn for_each_mut(&mut self, mut update: impl FnMut(&mut T)) {
        // A plain loop compiles several times faster than an iterator's `for_each`.
        let mut index = 0;
        while Self::EXISTS && index < self.len() {
            update(&mut self[index]);
            index += 1;
        }
    }
}

/// Indexing whose panic omits the index and length, which saves two instructions and some code size
/// at each use.
pub(crate) trait CompactIndex<T> {
    fn get_or_panic(&self, index: usize) -> &T;

    fn get_mut_or_panic(&mut self, index: usize) -> &mut T;
}

#[cold]
#[inline(never)]
fn panic_out_of_bounds() -> ! {
    panic!("gpss has used an index that is out of bounds, which is a bug")
}

impl<T> CompactIndex<T> for [T] {
    #[inline(always)]
    fn get_or_panic(&self, index: usize) -> &T {
        if index < self.len() { &self[index] } else { panic_out_of_bounds() }
    }

    #[inline(always)]
    fn get_mut_or_panic(&mut self, index: usize) -> &mut T {
        if index < self.len() { &mut self[index] } else { panic_out_of_bounds() }
    }
}

/// The error of adding an item to a store that is at its capacity.
#[derive(Clone, Copy, Debug)]
pub struct CapacityError;

/// A store of `N` items, inline in the model's struct.
#[derive(Clone, Debug)]
pub struct Array<T, const N: usize>([T; N]);

impl<T: Item, const N: usize> Store<T> for Array<T, N> {
    #[inline]
    fn with_capacity(_: usize) -> Self {
        Self(core::array::from_fn(|_| T::default()))
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        N
    }

    #[inline(always)]
    fn try_grow_to(&mut self, len: usize) -> bool {
        len <= N
    }

    #[inline(always)]
    fn release_items(&mut self) {}
}

impl<T, const N: usize> Deref for Array<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for Array<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

/// A store of capacity 0. It compiles faster than an empty [`Array`], and a typical model has many
/// empty stores.
#[derive(Clone, Debug)]
pub struct EmptyStore<T>([T; 0]);

impl<T: Item> Store<T> for EmptyStore<T> {
    const EXISTS: bool = false;

    #[inline(always)]
    fn with_capacity(_: usize) -> Self {
        Self([])
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        0
    }

    #[inline(always)]
    fn try_grow_to(&mut self, len: usize) -> bool {
        len == 0
    }

    #[inline(always)]
    fn release_items(&mut self) {}
}

impl<T> Deref for EmptyStore<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for EmptyStore<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
