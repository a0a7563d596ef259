//! Binary min-heaps in working memory.

use super::super::columns::{Column, Numbers};

pub(super) struct Heap<'a> {
    keys: Numbers<'a>,
    len: usize,
}

impl<'a> Heap<'a> {
    /// Creates an empty heap that can hold as many keys as `storage`.
    pub(super) fn new(storage: Numbers<'a>) -> Self {
        Self { keys: storage, len: 0 }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Returns the minimum. The heap must not be empty.
    #[inline(always)]
    pub(super) fn get_min(&self) -> f64 {
        self.keys[0].get()
    }

    #[inline]
    pub(super) fn push(&mut self, key: f64) {
        let mut hole = self.len;
        self.len += 1;
        while hole > 0 && self.keys[(hole - 1) / 2].get() > key {
            self.keys[hole].set(self.keys[(hole - 1) / 2].get());
            hole = (hole - 1) / 2;
        }
        self.keys[hole].set(key);
    }

    #[inline]
    pub(super) fn replace_min(&mut self, key: f64) {
        let (keys, mut hole) = (&self.keys[..self.len], 0);
        while let Some(left) = keys.get(2 * hole + 1) {
            let right = keys.get(2 * hole + 2).unwrap_or(left);
            let child = 2 * hole + 1 + usize::from(right.get() < left.get());
            if keys[child].get() >= key {
                break;
            }
            keys[hole].set(keys[child].get());
            hole = child;
        }
        self.keys[hole].set(key);
    }
}

/// A heap of rows by time, each with a tag.
pub(super) struct RowHeap<'a> {
    /// Each row has its tag in the high half.
    items: Column<'a>,
    len: usize,
}

const _: () = assert!(crate::state::MAX_ROWS <= 1 << u16::BITS);

impl<'a> RowHeap<'a> {
    pub(super) fn new(items: Column<'a>) -> Self {
        Self { items: items.slice(0..items.len()), len: 0 }
    }

    /// Returns the work of this insertion and its removal, in units of one level of the heap.
    #[inline(always)]
    pub(super) fn push(&mut self, time: f64, row: u32, tag: u16) -> i64 {
        const FIXED_WORK: u32 = 4;
        let mut hole = self.len;
        self.len += 1;
        while hole > 0 && self.items.times[(hole - 1) / 2].get() > time {
            self.items.set(hole, self.items.get((hole - 1) / 2));
            hole = (hole - 1) / 2;
        }
        self.items.set(hole, (time, row | u32::from(tag) << u16::BITS));
        (FIXED_WORK + self.len.ilog2()).into()
    }

    /// Removes and returns the earliest time, row and tag, if that time is before `end`.
    #[inline(always)]
    pub(super) fn pop_before(&mut self, end: f64) -> Option<(f64, u32, u16)> {
        let (time, tagged_row) =
            Some(self.items.get(0)).filter(|first| self.len > 0 && first.0 < end)?;
        self.len -= 1;
        let (last, times, mut hole) = (self.items.get(self.len), &self.items.times[..self.len], 0);
        while let Some(left) = times.get(2 * hole + 1) {
            let right = times.get(2 * hole + 2).unwrap_or(left);
            let child = 2 * hole + 1 + usize::from(right.get() < left.get());
            if times[child].get() >= last.0 {
                break;
            }
            self.items.set(hole, self.items.get(child));
            hole = child;
        }
        self.items.set(hole, last);
        Some((time, tagged_row & u32::from(u16::MAX), (tagged_row >> u16::BITS) as u16))
    }
}
