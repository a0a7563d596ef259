//! The event slots that are dedicated to one block, and the keys that find the earliest slot
//! without a branch.

use super::Instant;
use crate::collections::Store;
use crate::state::ReadyTransaction;

/// The maximum number of slots in the pool, which is limited by the slot bits of a key.
pub(crate) const MAX_POOL_SLOTS: usize = 1 << 12;
const SLOT_MASK: u64 = MAX_POOL_SLOTS as u64 - 1;

/// A time whose low bits are replaced by a slot index. It is a float because the minimum of two
/// floats takes one instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Key(f64);

impl Default for Key {
    fn default() -> Self {
        Self::NONE
    }
}

impl Key {
    pub(super) const NONE: Self = Self(f64::INFINITY);

    #[inline(always)]
    pub(super) fn new(due: Instant, slot: usize) -> Self {
        debug_assert!(slot < MAX_POOL_SLOTS, "`slot` exceeds the slot bits of a key");
        Self(f64::from_bits(due.0 & !SLOT_MASK | slot as u64))
    }

    #[inline(always)]
    pub(super) fn min_float(self, other: Self) -> Self {
        if self.0 < other.0 { self } else { other }
    }

    /// Returns the minimum by integer comparison: more instructions, but lower latency before a
    /// branch.
    #[inline(always)]
    pub(super) fn min_bits(self, other: Self) -> Self {
        Self(f64::from_bits(self.0.to_bits().min(other.0.to_bits())))
    }

    #[inline(always)]
    pub(super) fn is_less_than(self, other: Self) -> bool {
        self.0.to_bits() < other.0.to_bits()
    }

    #[inline(always)]
    pub(super) fn is_none(self) -> bool {
        !self.is_less_than(Self::NONE)
    }

    #[inline(always)]
    pub(super) fn get_slot(self) -> usize {
        (self.0.to_bits() & SLOT_MASK) as usize
    }

    /// Returns a lower bound on the time of the key's event.
    #[inline(always)]
    pub(super) fn get_min_due(self) -> Instant {
        Instant(self.0.to_bits() & !SLOT_MASK)
    }

    /// Returns an upper bound on the time of the key's event.
    #[inline(always)]
    pub(super) fn get_max_due(self) -> Instant {
        Instant(self.0.to_bits() | SLOT_MASK)
    }

    /// Returns true if the key's event is certainly later than that of `other`.
    #[inline(always)]
    pub(super) fn is_after(self, other: Self) -> bool {
        self.0.to_bits() > other.get_max_due().0
    }
}

/// An event in a slot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SlotEvent {
    pub(crate) due: Instant,
    pub(crate) ready: ReadyTransaction,
}

/// One slot for each block that has at most one event at a time: a GENERATE, or an ADVANCE that
/// only a facility's owner enters.
#[derive(Clone)]
pub(super) struct DedicatedSlots<St> {
    slots: St,
    /// Maintained only if there are more than two slots.
    min_key: Key,
}

impl<St: Store<(Key, SlotEvent)>> DedicatedSlots<St> {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { slots: St::with_capacity(capacity), min_key: Key::NONE }
    }

    pub(super) fn clear(&mut self) {
        self.slots.reset_to_len(self.slots.capacity());
        self.min_key = Key::NONE;
    }

    #[inline(always)]
    pub(super) fn has_slots(&self) -> bool {
        !self.slots.is_empty()
    }

    #[inline(always)]
    pub(super) fn get_min_key(&self) -> Key {
        if self.slots.len() > 2 { self.min_key } else { self.scan_min_key() }
    }

    #[inline(always)]
    fn scan_min_key(&self) -> Key {
        let find_min = |slots: &[(Key, SlotEvent)]| {
            slots.iter().map(|&(key, _)| key).reduce(Key::min_float).unwrap_or(Key::NONE)
        };
        match self.slots.split_at(self.slots.len() / 2) {
            ([], only) => find_min(only),
            (first, second) => find_min(first).min_float(find_min(second)),
        }
    }

    pub(super) fn get(&self, slot: usize) -> Option<&SlotEvent> {
        self.slots.get(slot).filter(|(key, _)| !key.is_none()).map(|(_, event)| event)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &SlotEvent> {
        (0..self.slots.len()).filter_map(|slot| self.get(slot))
    }

    /// Stores `event` in `slot` if it is free. Returns false otherwise.
    #[inline(always)]
    pub(super) fn try_insert(&mut self, slot: usize, event: SlotEvent) -> bool {
        let (key, is_free) = (Key::new(event.due, slot), self.slots[slot].0.is_none());
        if is_free {
            self.slots[slot] = (key, event);
            if self.slots.len() > 2 {
                self.min_key = key.min_bits(self.min_key);
            }
        }
        is_free
    }

    /// Removes and returns the event in `slot`, which must be occupied.
    #[inline(always)]
    pub(super) fn remove(&mut self, slot: usize) -> SlotEvent {
        debug_assert!(!self.slots[slot].0.is_none(), "`slot` is free");
        let (_, event) = self.slots[slot];
        self.slots[slot].0 = Key::NONE;
        if self.slots.len() > 2 {
            self.min_key = self.scan_min_key();
        }
        event
    }

    /// Returns both keys if there are exactly two slots.
    #[inline(always)]
    pub(super) fn get_key_pair(&self) -> Option<[Key; 2]> {
        if let [(first, _), (second, _)] = *self.slots { Some([first, second]) } else { None }
    }

    #[inline(always)]
    pub(super) fn remove_min(&mut self) -> SlotEvent {
        self.remove(if self.slots.len() == 1 { 0 } else { self.get_min_key().get_slot() })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;
    use crate::collections::Array;

    fn check_random_operations<const SLOT_COUNT: usize>() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(SLOT_COUNT as u64);
        let mut slots = DedicatedSlots::<Array<_, SLOT_COUNT>>::with_capacity(SLOT_COUNT);
        let mut reference = BTreeSet::<(Instant, usize)>::new();
        for _ in 0..5000 {
            let slot = rng.random_range(0..SLOT_COUNT);
            let stored_due = reference.iter().find(|entry| entry.1 == slot).map(|entry| entry.0);
            assert_eq!(slots.get(slot).map(|event| event.due), stored_due);
            match (rng.random_range(0..5), stored_due) {
                (0, Some(due)) => {
                    assert_eq!(slots.remove(slot).due, due);
                    reference.remove(&(due, slot));
                }
                (1, Some(_)) => {
                    assert_eq!(slots.remove_min().due, reference.pop_first().unwrap().0)
                }
                _ => {
                    let due = Instant::from_time(rng.random_range(0..20).into());
                    let is_inserted = slots
                        .try_insert(slot, SlotEvent { due, ready: ReadyTransaction::default() });
                    assert_eq!(is_inserted, stored_due.is_none());
                    reference.extend(is_inserted.then_some((due, slot)));
                }
            }
            let min_key = Some(slots.get_min_key()).filter(|key| !key.is_none());
            let actual = min_key.map(|key| (key.get_min_due(), key.get_slot()));
            assert_eq!(actual.as_ref(), reference.first());
            assert_eq!(slots.iter().count(), reference.len());
        }
    }

    #[test]
    fn random_operations_match_sorted_set() {
        check_random_operations::<1>();
        check_random_operations::<2>();
        check_random_operations::<3>();
        check_random_operations::<16>();
    }

    #[test]
    fn keys_bound_their_times_and_never_invert_them() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut ordered_count = 0;
        for _ in 0..10_000 {
            let [(first_due, first), (second_due, second)] = [(); 2].map(|()| {
                let due = Instant(Instant::from_time(1.5).0 + rng.random_range(0..4 * SLOT_MASK));
                (due, Key::new(due, rng.random_range(0..MAX_POOL_SLOTS)))
            });
            assert!((first.get_min_due()..=first.get_max_due()).contains(&first_due));
            assert_eq!(first.min_float(second).0, first.min_bits(second).0);
            if first.is_after(second) {
                assert!(first_due > second_due);
                ordered_count += 1;
            }
        }
        assert!(ordered_count > 1000, "only {ordered_count} pairs were ordered");
    }
}
