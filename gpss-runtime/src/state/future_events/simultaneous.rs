//! Linked simultaneous events. With integer times, an event usually falls on an instant that
//! already has one. It is linked after that event as its follower, so that the instant uses one
//! slot and needs no sorting.

use super::Instant;
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Id, round_to_low_bits};
use crate::state::Transaction;

/// The last event that was scheduled for an instant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InstantTail {
    due: Instant,
    id: Id,
}

/// Records `id` as the last event at `due`. Returns the previous last event, if it is still cached.
#[inline(always)]
pub(super) fn append_simultaneous_event(
    tails: &mut [InstantTail],
    due: Instant,
    id: Id,
) -> Option<Id> {
    let index = round_to_low_bits(due.to_time()) % tails.len();
    let last = core::mem::replace(&mut tails[index], InstantTail { due, id });
    last.id.to_option().filter(|_| last.due == due)
}

/// Iterates over the event `id` and its followers.
#[inline(always)]
pub(super) fn iter_with_followers<S: Layout>(
    id: Id,
    transactions: &[Transaction<S>],
) -> impl Iterator<Item = Id> {
    let get_follower = |id: &Id| {
        if S::SIMULTANEOUS_EVENTS { transactions[id.index()].get_follower() } else { None }
    };
    core::iter::successors(Some(id), get_follower)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    const TAIL_COUNT: usize = 16;

    /// Appends events at random integer times in `0..time_count`. Returns the number of events that
    /// were not linked although their instant had an earlier event.
    fn count_missed_links(time_count: u32) -> usize {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut tails = [InstantTail::default(); TAIL_COUNT];
        let (mut reference, mut missed_count) = (BTreeMap::new(), 0);
        for id in (1..=5000).map(Id) {
            let due = Instant::from_time(rng.random_range(0..time_count).into());
            if rng.random_bool(0.1) {
                append_simultaneous_event(&mut tails, due, Id::NONE);
                reference.remove(&due);
                continue;
            }
            let expected = reference.insert(due, id);
            match append_simultaneous_event(&mut tails, due, id) {
                None => missed_count += usize::from(expected.is_some()),
                actual => assert_eq!(actual, expected),
            }
        }
        missed_count
    }

    #[test]
    fn consecutive_times_always_link_to_last_event() {
        assert_eq!(count_missed_links(TAIL_COUNT as u32), 0);
    }

    #[test]
    fn colliding_times_never_link_to_wrong_event() {
        assert!(count_missed_links(3 * TAIL_COUNT as u32) > 0);
    }
}
