//! The pool: event slots that all blocks share, ordered by a 16-way tournament tree.
//!
//! Keys are stored in groups, and the minimum key of a group is stored in the level above, so an
//! update is a few sequences of `min`. Levels are added as the slot count grows.

use super::Instant;
use super::slots::{Key, SlotEvent};
use crate::collections::Store;

const FAN_OUT: usize = 16;
const NO_SLOT: usize = usize::MAX;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct KeyGroup([Key; FAN_OUT]);

impl KeyGroup {
    /// Returns the minimum key outside `lane`. Not reading `lane` removes the data dependency
    /// between levels.
    #[inline(always)]
    fn find_min_excluding(&self, lane: usize) -> Key {
        let get_pair = |index: usize| [self.0[index & 14], self.0[(index & 14) + 1]];
        let min = |a: [Key; 2], b: [Key; 2]| [a[0].min_float(b[0]), a[1].min_float(b[1])];
        let (half, quarter) = ((lane ^ 8) & 8, (lane ^ 4) & 12);
        let far = min(
            min(min(get_pair(half), get_pair(half + 2)), get_pair(half + 4)),
            get_pair(half + 6),
        );
        let [even, odd] =
            min(far, min(min(get_pair(quarter), get_pair(quarter + 2)), get_pair(lane ^ 2)));
        even.min_float(odd).min_float(self.0[(lane ^ 1) % FAN_OUT])
    }
}

/// Returns the number of key groups that a pool of `slot_count` slots needs.
pub(crate) const fn count_pool_groups(slot_count: usize) -> usize {
    (get_first_leaf(slot_count) + slot_count).div_ceil(FAN_OUT)
}

/// Returns the position of the key of slot 0. The key at `position` is the minimum of group
/// `position + 1`.
const fn get_first_leaf(slot_count: usize) -> usize {
    match slot_count.saturating_sub(1) / FAN_OUT {
        0 => 0,
        1..FAN_OUT => FAN_OUT,
        _ => FAN_OUT + FAN_OUT * FAN_OUT,
    }
}

#[derive(Clone)]
pub(super) struct Pool<Groups, Events> {
    groups: Groups,
    /// A free slot stores the index of the next free slot instead of a time.
    events: Events,
    min_key: Key,
    first_leaf: usize,
    slot_count: usize,
    first_free: usize,
}

impl<Groups: Store<KeyGroup>, Events: Store<SlotEvent>> Pool<Groups, Events> {
    pub(super) fn with_capacity(group_count: usize, slot_count: usize) -> Self {
        Self {
            groups: Store::with_capacity(group_count),
            events: Store::with_capacity(slot_count),
            min_key: Key::NONE,
            first_leaf: 0,
            slot_count: 0,
            first_free: NO_SLOT,
        }
    }

    pub(super) fn clear(&mut self) {
        self.groups.reset_to_len(0);
        self.events.release_items();
        (self.min_key, self.first_leaf, self.slot_count, self.first_free) =
            (Key::NONE, 0, 0, NO_SLOT);
    }

    #[inline(always)]
    pub(super) fn get_min_key(&self) -> Key {
        self.min_key
    }

    #[inline]
    pub(super) fn get(&self, slot: usize) -> Option<&SlotEvent> {
        let position = self.first_leaf + slot;
        let key = self.groups.get(position / FAN_OUT)?.0[position % FAN_OUT];
        self.events.get(slot).filter(|_| !key.is_none())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &SlotEvent> {
        (0..self.slot_count).filter_map(|slot| self.get(slot))
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.first_free == NO_SLOT
    }

    /// Inserts `event` in the most recently freed slot. Returns that slot, or `None` if none is
    /// free.
    #[inline(always)]
    pub(super) fn try_insert(&mut self, event: SlotEvent) -> Option<usize> {
        let slot = self.first_free;
        self.first_free = core::mem::replace(self.events.get_mut(slot)?, event).due.0 as usize;
        debug_assert!(self.get(slot).is_none(), "an occupied slot is on the free list");
        self.insert_key(slot, Key::new(event.due, slot));
        Some(slot)
    }

    #[inline(always)]
    fn insert_key(&mut self, slot: usize, key: Key) {
        self.min_key = self.min_key.min_bits(key);
        let (groups, mut position) = (&mut *self.groups, self.first_leaf + slot);
        groups[position / FAN_OUT].0[position % FAN_OUT] = key;
        while position >= FAN_OUT {
            position = position / FAN_OUT - 1;
            let parent_key = &mut groups[position / FAN_OUT].0[position % FAN_OUT];
            *parent_key = parent_key.min_float(key);
        }
    }

    /// Removes and returns the event in `slot`, which must be occupied.
    #[inline(always)]
    pub(super) fn remove(&mut self, slot: usize) -> SlotEvent {
        debug_assert!(self.get(slot).is_some(), "`slot` is free");
        let (event, mut position) = (self.events[slot], self.first_leaf + slot);
        self.events[slot].due = Instant(core::mem::replace(&mut self.first_free, slot) as u64);
        let (groups, mut key) = (&mut *self.groups, Key::NONE);
        loop {
            let group = &mut groups[position / FAN_OUT];
            let others = group.find_min_excluding(position % FAN_OUT);
            group.0[position % FAN_OUT] = key;
            key = others.min_float(key);
            if position < FAN_OUT {
                break;
            }
            position = position / FAN_OUT - 1;
        }
        debug_assert!(!key.is_less_than(self.min_key), "a removal decreased the minimum key");
        self.min_key = key;
        event
    }

    /// Adds a free slot to a full pool, if the capacity allows.
    #[inline(never)]
    pub(super) fn add_slot(&mut self) {
        debug_assert!(self.is_full(), "the pool has a free slot");
        let slot = self.slot_count;
        if !(self.events.try_grow_to(slot + 1)
            && self.groups.try_grow_to(count_pool_groups(slot + 1)))
        {
            return;
        }
        if get_first_leaf(slot + 1) != self.first_leaf {
            self.first_leaf = get_first_leaf(slot + 1);
            self.groups.fill(KeyGroup::default());
            (0..slot).for_each(|slot| self.insert_key(slot, Key::new(self.events[slot].due, slot)));
        }
        self.events[slot].due = Instant(NO_SLOT as u64);
        (self.first_free, self.slot_count) = (self.slot_count, self.slot_count + 1);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;
    use crate::collections::VecStore;
    use crate::language::{Block, Id};
    use crate::state::ReadyTransaction;
    use crate::state::future_events::MAX_POOL_SLOTS;

    /// The pool grows through all three levels to its capacity, and shrinks again, twice.
    #[test]
    fn random_operations_match_sorted_map() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut pool = Pool::<VecStore<_>, VecStore<_>>::with_capacity(
            count_pool_groups(MAX_POOL_SLOTS),
            MAX_POOL_SLOTS,
        );
        let (mut reference, mut rejected_count) = (BTreeMap::new(), 0);
        for step in 1..=48_000 {
            let is_growing = step / 12_000 % 2 == 0;
            if rng.random_bool(if is_growing { 0.75 } else { 0.25 }) {
                // Small integers have no bits in the slot field, so keys order by time and then slot.
                let due = Instant::from_time(rng.random_range(0..1000).into());
                if pool.is_full() {
                    pool.add_slot();
                }
                let ready = ReadyTransaction::new(Id(step), Block::NONE, Block::NONE);
                let slot = pool.try_insert(SlotEvent { due, ready });
                assert_eq!(slot.is_some(), reference.len() < MAX_POOL_SLOTS);
                match slot {
                    Some(slot) => assert_eq!(reference.insert((due, slot), Id(step)), None),
                    None => rejected_count += 1,
                }
            } else {
                let min_time = if rng.random_bool(0.5) { 0 } else { rng.random_range(0..1000) };
                let entry = reference.range((Instant::from_time(min_time.into()), 0)..).next();
                if let Some((&(due, slot), &id)) = entry {
                    let event = pool.remove(slot);
                    assert_eq!((event.due, event.ready.get_id()), (due, id));
                    assert!(pool.get(slot).is_none());
                    reference.remove(&(due, slot));
                }
            }
            let min_key = Some(pool.get_min_key()).filter(|key| !key.is_none());
            let actual = min_key.map(|key| (key.get_min_due(), key.get_slot()));
            assert_eq!(actual.as_ref(), reference.keys().next());
            if step % 1000 == 0 {
                assert_eq!(pool.iter().count(), reference.len());
            }
        }
        assert!(rejected_count > 0, "the pool never reached its capacity");
    }
}
