//! A 4-ary min-heap of events. The order of equal times is unspecified.

use super::{Event, Instant};
use crate::collections::{CapacityError, Store};

const ARITY: usize = 4;

#[derive(Clone)]
pub(super) struct Heap<St> {
    events: St,
    len: usize,
    earliest_due: Instant,
}

impl<St: Store<Event>> Heap<St> {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { events: St::with_capacity(capacity), len: 0, earliest_due: Instant::NEVER }
    }

    pub(super) fn clear(&mut self) {
        self.events.release_items();
        (self.len, self.earliest_due) = (0, Instant::NEVER);
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn get_earliest_due(&self) -> Instant {
        self.earliest_due
    }

    pub(super) fn as_slice(&self) -> &[Event] {
        &self.events[..self.len]
    }

    #[inline(never)]
    pub(super) fn push(&mut self, event: Event) -> Result<(), CapacityError> {
        self.events.try_append(&mut self.len, event)?;
        sift_up(&mut self.events, self.len - 1, event);
        self.earliest_due = self.earliest_due.min(event.due);
        Ok(())
    }

    /// Removes and returns the earliest event. The heap must not be empty.
    #[inline(never)]
    pub(super) fn pop(&mut self) -> Event {
        debug_assert!(self.len > 0, "the heap is empty");
        self.len -= 1;
        let (first, last) = (self.events[0], self.events[self.len]);
        sift_down(&mut self.events[..self.len], last);
        self.earliest_due = self.as_slice().first().map_or(Instant::NEVER, |event| event.due);
        debug_assert!(first.due <= self.earliest_due, "the heap is out of order");
        first
    }

    /// Pops events until the earliest satisfies `is_live` or `cancelled_count`, which is
    /// decremented for each, reaches 0.
    #[inline(always)]
    pub(super) fn drop_cancelled(
        &mut self,
        cancelled_count: &mut usize,
        is_live: impl Fn(&Event) -> bool,
    ) {
        while *cancelled_count > 0 && self.as_slice().first().is_some_and(|event| !is_live(event)) {
            self.pop();
            *cancelled_count -= 1;
        }
    }

    pub(super) fn retain(&mut self, predicate: impl Fn(&Event) -> bool) {
        let len = core::mem::take(&mut self.len);
        self.earliest_due = Instant::NEVER;
        for index in 0..len {
            let event = self.events[index];
            if predicate(&event) {
                _ = self.push(event);
            }
        }
    }
}

fn sift_up(heap: &mut [Event], mut hole: usize, event: Event) {
    while hole > 0 && heap[(hole - 1) / ARITY].due > event.due {
        heap[hole] = heap[(hole - 1) / ARITY];
        hole = (hole - 1) / ARITY;
    }
    heap[hole] = event;
}

fn sift_down(heap: &mut [Event], event: Event) {
    let mut hole = 0;
    loop {
        let children = (hole * ARITY + 1..heap.len()).take(ARITY);
        match children.min_by_key(|&child| heap[child].due) {
            Some(child) if heap[child].due < event.due => {
                heap[hole] = heap[child];
                hole = child;
            }
            _ => break,
        }
    }
    if let Some(item) = heap.get_mut(hole) {
        *item = event;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;
    use crate::collections::VecStore;
    use crate::language::Id;

    const CAPACITY: usize = 300;

    #[test]
    fn random_operations_match_sorted_set() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut heap = Heap::<VecStore<Event>>::with_capacity(CAPACITY);
        let (mut reference, mut rejected_count) = (BTreeSet::new(), 0);
        for step in 1..=20_000 {
            let is_growing = step / 2000 % 2 == 0;
            if step % 1500 == 0 {
                heap.retain(|event| !event.get_id().0.is_multiple_of(3));
                reference.retain(|(_, id): &(Instant, Id)| !id.0.is_multiple_of(3));
            } else if rng.random_bool(if is_growing { 0.7 } else { 0.3 }) {
                let due = Instant::from_time(rng.random_range(0..100).into());
                let is_pushed = heap.push(Event::new(due, Id(step), 0)).is_ok();
                assert_eq!(is_pushed, reference.len() < CAPACITY);
                if is_pushed {
                    reference.insert((due, Id(step)));
                } else {
                    rejected_count += 1;
                }
            } else if let Some(&(expected_due, _)) = reference.first() {
                let event = heap.pop();
                assert_eq!(event.due, expected_due);
                assert!(reference.remove(&(event.due, event.get_id())));
            }
            assert_eq!(heap.len(), reference.len());
            let expected_due = reference.first().map_or(Instant::NEVER, |&(due, _)| due);
            assert_eq!(heap.get_earliest_due(), expected_due);
        }
        assert!(rejected_count > 0, "the heap never reached its capacity");
    }

    #[test]
    fn drop_cancelled_stops_at_first_live_event() {
        let mut heap = Heap::<VecStore<Event>>::with_capacity(CAPACITY);
        for number in [4, 2, 5, 1, 3] {
            heap.push(Event::new(Instant::from_time(number.into()), Id(number), 0)).unwrap();
        }
        let mut cancelled_count = 3;
        heap.drop_cancelled(&mut cancelled_count, |event| matches!(event.get_id().0, 3 | 5));
        assert_eq!(
            (heap.get_earliest_due(), heap.len(), cancelled_count),
            (Instant::from_time(3.0), 3, 1)
        );
    }
}
