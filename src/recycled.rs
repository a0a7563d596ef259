//! The store for the working memory of batches.

use core::ops::{Deref, DerefMut};

use gpss_runtime::{Item, Store};

use crate::heap::Heap;

/// A [`Heap`] that a dropped model leaves to the thread's next one, with its items.
///
/// Without this, reserving and first touching the memory would take longer than a run of a thousand
/// transactions, because the system allocator returns it to the kernel after each model.
#[derive(Clone, Debug)]
pub struct Recycled<T: Item + 'static>(Heap<T>);

#[cfg(feature = "std")]
mod spares {
    use std::any::Any;
    use std::boxed::Box;
    use std::cell::RefCell;
    use std::vec::Vec;

    /// A vector whose items occupy more than this is freed, which bounds what a thread retains.
    const MAX_SPARE_BYTES: usize = 1 << 20;

    std::thread_local! {
        /// At most one `Vec<T>` for each `T`.
        static SPARES: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
    }

    /// Exchanges `items` with the thread's spare vector, unless that has at least its capacity and
    /// `keeps_larger` is true.
    fn swap_with_spare<T: 'static>(items: &mut Vec<T>, keeps_larger: bool) {
        // While the thread exits, there is no spare.
        _ = SPARES.try_with(|spares| {
            let mut spares = spares.borrow_mut();
            match spares.iter_mut().find_map(|spare| spare.downcast_mut::<Vec<T>>()) {
                Some(spare) if keeps_larger && spare.capacity() >= items.capacity() => {}
                Some(spare) => core::mem::swap(spare, items),
                None => spares.push(Box::new(core::mem::take(items))),
            }
        });
    }

    pub(super) fn take_spare<T: 'static>() -> Vec<T> {
        let mut items = Vec::new();
        swap_with_spare(&mut items, false);
        items
    }

    pub(super) fn offer_spare<T: 'static>(mut items: Vec<T>) {
        if size_of_val(items.as_slice()) <= MAX_SPARE_BYTES {
            swap_with_spare(&mut items, true);
        }
    }
}

impl<T: Item + 'static> Store<T> for Recycled<T> {
    #[inline]
    fn with_capacity(capacity: usize) -> Self {
        #[cfg(feature = "std")]
        if capacity > 0 {
            return Self(Heap::from_items(spares::take_spare(), capacity));
        }
        Self(Heap::with_capacity(capacity))
    }

    #[inline]
    fn capacity(&self) -> usize {
        self.0.capacity()
    }

    #[inline(always)]
    fn try_grow_to(&mut self, len: usize) -> bool {
        self.0.try_grow_to(len)
    }

    fn release_items(&mut self) {}
}

#[cfg(feature = "std")]
impl<T: Item + 'static> Drop for Recycled<T> {
    #[inline]
    fn drop(&mut self) {
        if self.0.capacity() > 0 {
            spares::offer_spare(self.0.take_items());
        }
    }
}

impl<T: Item + 'static> Deref for Recycled<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Item + 'static> DerefMut for Recycled<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
