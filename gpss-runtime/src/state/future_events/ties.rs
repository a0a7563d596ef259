//! The order of simultaneous events.

use core::fmt;
use core::hint::{black_box, select_unpredictable};

use crate::interface::Layout;
use crate::language::Id;
use crate::state::Transaction;

/// The number of ties whose 4-bit positions fit in one word.
const BATCH_LEN: usize = 16;
const INITIAL_POSITIONS: u64 = 0xFEDC_BA98_7654_3210;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tie {
    /// The sort key. During a shuffle, the undrawn positions of the batch with this tie's index.
    key: u64,
    pub(crate) id: Id,
    /// A node of a Fenwick tree that counts the ties not yet drawn in each batch.
    remaining_count: u32,
}

impl Tie {
    #[inline]
    pub(super) fn new(key: u64, id: Id) -> Self {
        Self { key, id, remaining_count: 0 }
    }

    /// Returns the transaction and the time of an event whose key is its time.
    pub(super) fn to_event(self) -> (Id, f64) {
        (self.id, f64::from_bits(self.key))
    }

    /// Creates a tie whose key is the event's serial number, so that ties sort in scheduling order.
    #[inline(always)]
    pub(super) fn from_transaction<S: Layout>(id: Id, transactions: &[Transaction<S>]) -> Self {
        Self::new(transactions[id.index()].links.get_serial(), id)
    }
}

#[inline]
pub(super) fn sort(ties: &mut [Tie]) {
    match ties {
        [first, second] => {
            let both = (*first, *second);
            (*first, *second) =
                select_unpredictable(first.key < second.key, both, (both.1, both.0));
        }
        _ => sort_many(ties),
    }
}

fn sort_many(ties: &mut [Tie]) {
    ties.sort_unstable_by_key(|tie| tie.key);
}

/// Sorts `events`, whose keys are their times, by time and then by `get_serial`.
pub(super) fn sort_by_time(events: &mut [Tie], get_serial: &dyn Fn(Id) -> u64) {
    sort(events);
    for instant in events.chunk_by_mut(|a, b| a.key == b.key) {
        instant.sort_unstable_by_key(|tie| get_serial(tie.id));
    }
}

/// Calls `visit` on `events`, whose keys are their times.
pub(super) fn visit_prefetched(
    events: &[Tie],
    prefetch: &dyn Fn(Id) -> u64,
    visit: &mut dyn FnMut(Id, f64) -> fmt::Result,
) -> fmt::Result {
    events.chunks(64).try_for_each(|batch| {
        // Reading the records in one tight loop lets their cache misses overlap.
        black_box(batch.iter().fold(0, |checksum, event| checksum ^ prefetch(event.id)));
        batch.iter().try_for_each(|event| visit(event.id, f64::from_bits(event.key)))
    })
}

/// Calls `emit` on every tie in GPSS World's order: the next is at a random position among the
/// remaining ties.
#[inline(always)]
pub(crate) fn shuffle_ties(
    ties: &mut [Tie],
    mut sample_below: impl FnMut(u32) -> u32,
    mut emit: impl FnMut(Id),
) {
    let (count, batches) = (ties.len(), ties.len().div_ceil(BATCH_LEN));
    for (node, tie) in (1u32..).zip(&mut ties[..batches]) {
        (tie.key, tie.remaining_count) =
            (INITIAL_POSITIONS, (BATCH_LEN as u32) << node.trailing_zeros());
    }
    for remaining_count in (1..count as u32 + 1).rev() {
        let position = if remaining_count > 1 { sample_below(remaining_count) } else { 0 };
        let (batch, position) = if batches > 1 {
            select_position(&mut ties[..batches], position)
        } else {
            (0, position)
        };
        let positions = &mut ties[batch].key;
        let (selected, lower_mask) =
            (*positions >> (4 * position) & 0xF, (1 << (4 * position)) - 1);
        *positions = *positions & lower_mask | *positions >> 4 & !lower_mask;
        emit(ties[batch * BATCH_LEN + selected as usize].id);
    }
}

/// Shuffles `ties` in place, in an order other than GPSS World's. The cache misses of consecutive
/// steps overlap, unlike those of [`shuffle_ties`].
pub(crate) fn shuffle_in_place(ties: &mut [Tie], sample_below: &mut dyn FnMut(u32) -> u32) {
    for last in (1..ties.len()).rev() {
        ties.swap(last, sample_below(last as u32 + 1) as usize);
    }
}

/// Returns the batch of the remaining tie at `position`, and its position in that batch. Counts the
/// tie as drawn.
#[inline]
fn select_position(batches: &mut [Tie], mut position: u32) -> (usize, u32) {
    let (mut skipped_batches, last) = (0, batches.len() - 1);
    for level in (0..=last.ilog2()).rev() {
        // No position is past the last batch, so its count is never needed.
        let node = (skipped_batches + (1 << level) - 1).min(last);
        let remaining_count = &mut batches[node].remaining_count;
        let is_past = (*remaining_count <= position) & (node < last);
        position -= select_unpredictable(is_past, *remaining_count, 0);
        skipped_batches += usize::from(is_past) << level;
        *remaining_count = remaining_count.wrapping_sub((!is_past).into());
    }
    (skipped_batches, position)
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    #[test]
    fn visit_order_matches_sorting_by_time_and_serial() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let get_serial = |id: Id| u64::from(id.0.wrapping_mul(0x9E37_79B1));
        for count in [0, 1, 2, 3, 64, 65, 500].repeat(10) {
            let mut expected: Vec<(f64, Id)> =
                (1..=count).map(|id| (rng.random_range(0..8).into(), Id(id))).collect();
            let mut ties: Vec<Tie> =
                expected.iter().map(|&(time, id)| Tie::new(time.to_bits(), id)).collect();
            expected.sort_by_key(|&(time, id)| (time as u32, get_serial(id)));
            let mut actual = Vec::new();
            let mut record_event = |id, time| {
                actual.push((time, id));
                Ok(())
            };
            sort_by_time(&mut ties, &get_serial);
            visit_prefetched(&ties, &|_| 0, &mut record_event).unwrap();
            assert_eq!(actual, expected);
        }
    }

    #[test]
    fn shuffle_matches_random_removal_from_list() {
        for count in [1, 2, 3, 16, 17, 32, 33, 65, 128, 1000] {
            let rng = Xoshiro256PlusPlus::seed_from_u64(count.into());
            let mut list: Vec<Id> = (1..=count).map(Id).collect();
            let mut ties: Vec<Tie> =
                list.iter().rev().map(|&id| Tie::new(id.0.into(), id)).collect();
            sort(&mut ties);
            let (mut actual_rng, mut expected_rng) = (rng.clone(), rng);
            shuffle_ties(
                &mut ties,
                |bound| actual_rng.random_range(0..bound),
                |id| {
                    assert_eq!(
                        id,
                        list.remove(expected_rng.random_range(0..list.len() as u32) as usize)
                    )
                },
            );
            assert!(list.is_empty());
        }
    }
}
