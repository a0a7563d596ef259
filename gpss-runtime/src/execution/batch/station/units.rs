//! The times at which the units of a resource are free.

use super::super::columns::Numbers;
use super::heap::Heap;

/// The units of one facility or storage.
pub(super) struct Units<'a> {
    capacity: usize,
    /// The time at which each unit that has been used is free.
    free_times: Heap<'a>,
    /// The earliest time at which a unit is free, or 0 if one has not been used.
    pub(super) free_time: f64,
}

impl<'a> Units<'a> {
    /// Creates `capacity` idle units. `keys` must have an element for each that is used.
    pub(super) fn new(capacity: usize, keys: Numbers<'a>) -> Self {
        Self { capacity, free_times: Heap::new(keys), free_time: 0.0 }
    }

    /// Takes the unit that is free first, until `end`.
    #[inline(always)]
    pub(super) fn occupy_unit(&mut self, end: f64) {
        if self.capacity == 1 {
            self.free_time = end;
            return;
        }
        if self.free_times.len() < self.capacity {
            self.free_times.push(end);
        } else {
            self.free_times.replace_min(end);
        }
        if self.free_times.len() == self.capacity {
            self.free_time = self.free_times.get_min();
        }
    }
}
