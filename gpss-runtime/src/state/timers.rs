//! The timeouts of waiting transactions: a binary heap from which any can be removed.

use crate::collections::{CapacityError, Store};
use crate::interface::{Capacities, FeatureFlags, Layout, StoreId};
use crate::language::{Block, Id};

/// The timeout of the transaction `id`, which waits at `block` and goes to `exit` at `due`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timer {
    pub(crate) due: f64,
    pub(crate) id: Id,
    pub(crate) block: Block,
    pub(crate) exit: Block,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HeapEntry {
    timer: Timer,
    /// Orders the timers that are due at the same time.
    sequence: u64,
}

impl HeapEntry {
    /// A time is not negative, so its bits have its order.
    #[inline(always)]
    fn get_key(&self) -> u128 {
        u128::from(self.timer.due.to_bits()) << 64 | u128::from(self.sequence)
    }
}

#[derive(Clone)]
pub(crate) struct Timers<S: Layout> {
    /// The first `len` are in use.
    heap: S::Timers<HeapEntry>,
    len: usize,
    /// For each transaction: 1 more than the index of its timer in `heap`, or 0.
    positions: S::Timers<u32>,
    last_sequence: u64,
    /// The timer that starts if the active transaction is refused.
    pub(crate) pending: Option<Timer>,
}

impl<S: Layout> Timers<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        let capacity = capacities[StoreId::Timers];
        let (heap, positions) = (Store::with_capacity(capacity), Store::with_capacity(capacity));
        Self { heap, len: 0, positions, last_sequence: 0, pending: None }
    }

    pub(crate) fn clear(&mut self) {
        self.heap.reset_to_len(0);
        self.positions.reset_to_len(0);
        (self.len, self.last_sequence, self.pending) = (0, 0, None);
    }

    #[inline(always)]
    pub(crate) fn is_enabled(&self) -> bool {
        S::TIMEOUTS && self.heap.capacity() > 0
    }

    /// Returns the timer that is due first.
    #[inline(always)]
    pub(crate) fn get_first(&self) -> Option<Timer> {
        (S::TIMEOUTS && self.len > 0).then(|| self.heap[0].timer)
    }

    /// Returns the time at which the first timer is due, or infinity.
    #[inline(always)]
    pub(crate) fn get_earliest_due(&self) -> f64 {
        self.get_first().map_or(f64::INFINITY, |timer| timer.due)
    }

    #[inline(always)]
    fn find_index(&self, id: Id) -> Option<usize> {
        (*self.positions.get(id.index()).filter(|_| S::TIMEOUTS)? as usize).checked_sub(1)
    }

    #[inline(always)]
    pub(crate) fn find_timer(&self, id: Id) -> Option<Timer> {
        self.find_index(id).map(|index| self.heap[index].timer)
    }

    /// Starts `timer`, in place of any other of its transaction.
    #[inline(always)]
    pub(crate) fn insert(&mut self, timer: Timer) -> Result<(), CapacityError> {
        self.remove(timer.id);
        if !(self.heap.try_grow_to(self.len + 1)
            && self.positions.try_grow_to(timer.id.index() + 1))
        {
            return Err(CapacityError);
        }
        (self.len, self.last_sequence) = (self.len + 1, self.last_sequence + 1);
        self.sift_up(self.len - 1, HeapEntry { timer, sequence: self.last_sequence });
        Ok(())
    }

    /// Stops the timer of the transaction `id`, if it has one.
    #[inline(always)]
    pub(crate) fn remove(&mut self, id: Id) {
        if let Some(index) = self.find_index(id) {
            self.positions[id.index()] = 0;
            self.remove_at(index);
        }
    }

    /// Moves the hole down to a leaf, and then the last entry up from there.
    #[inline(never)]
    fn remove_at(&mut self, mut hole: usize) {
        self.len -= 1;
        if hole == self.len {
            return;
        }
        while 2 * hole + 1 < self.len {
            // With no right child, the left one is compared with itself.
            let (left, right) = (2 * hole + 1, (2 * hole + 2).min(self.len - 1));
            let is_right = self.heap[right].get_key() < self.heap[left].get_key();
            let child = core::hint::select_unpredictable(is_right, right, left);
            self.store_entry(core::mem::replace(&mut hole, child), self.heap[child]);
        }
        self.sift_up(hole, self.heap[self.len]);
    }

    #[inline(always)]
    fn sift_up(&mut self, mut hole: usize, entry: HeapEntry) {
        while hole > 0 && entry.get_key() < self.heap[(hole - 1) / 2].get_key() {
            let parent = (hole - 1) / 2;
            self.store_entry(core::mem::replace(&mut hole, parent), self.heap[parent]);
        }
        self.store_entry(hole, entry);
    }

    #[inline(always)]
    fn store_entry(&mut self, index: usize, entry: HeapEntry) {
        self.heap[index] = entry;
        self.positions[entry.timer.id.index()] = index as u32 + 1;
    }

    /// Returns the timers in the order in which they are due.
    #[cfg(snapshots)]
    pub(crate) fn to_sorted(&self) -> impl Iterator<Item = Timer> {
        let mut entries = self.heap[..self.len].to_vec();
        entries.sort_unstable_by_key(HeapEntry::get_key);
        entries.into_iter().map(|entry| entry.timer)
    }
}
