//! Fixed-size summaries of the waits of a queue, or the observations of a table.
//!
//! A value is rounded to 7 significant bits, which changes it by at most 1/128. The buckets are a
//! ring that covers a factor of 2⁶⁴ below the largest magnitude, and a smaller value counts as 0.
//! The result does not depend on the order of the values.

use crate::collections::Store;
use crate::interface::{Capacities, Layout, SKETCH_WINDOW_LEN, StoreId};
use crate::language::{Kind, Region, Slot};

const DROPPED_BITS: u32 = 46;
const WINDOW_LEN: u32 = SKETCH_WINDOW_LEN as u32;

/// Returns the leading bits of the rounded magnitude of `value`. They have the magnitude's order.
#[inline(always)]
fn to_key(value: f64) -> u32 {
    ((value.abs().to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS) as u32
}

fn to_magnitude(key: u32) -> f64 {
    f64::from_bits(u64::from(key) << DROPPED_BITS)
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SketchTotals {
    pub(crate) count: u64,
    pub(crate) zero_count: u64,
    pub(crate) min: f64,
    pub(crate) max: f64,
    /// The keys of the smallest and the largest magnitude that a bucket has had.
    pub(crate) keys: [u32; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sketch {
    /// False until the entity's first observation.
    pub(crate) is_open: bool,
    /// Pairs of cells: the bits of a limit, and the number of values that do not exceed it.
    pub(crate) limits: Region,
    /// The ring of the positive values and, for a table, that of the negative ones.
    pub(crate) buckets: Region,
    pub(crate) totals: SketchTotals,
}

#[inline]
fn widen_limit(limit: f64) -> f64 {
    limit + super::entity::LIMIT_TOLERANCE * limit.abs()
}

impl Sketch {
    #[inline]
    pub(crate) fn record_value(&mut self, cells: &mut [u64], value: f64, weight: u32) {
        if weight == 0 {
            return;
        }
        let (totals, weight) = (&mut self.totals, u64::from(weight));
        if totals.count == 0 {
            (totals.min, totals.max, totals.keys) = (value, value, [u32::MAX, 0]);
        }
        totals.count += weight;
        (totals.min, totals.max) = (totals.min.min(value), totals.max.max(value));
        for [limit, count] in cells[self.limits.to_range()].as_chunks_mut().0 {
            *count += weight * u64::from(value <= widen_limit(f64::from_bits(*limit)));
        }
        let (buckets, key) = (&mut cells[self.buckets.to_range()], to_key(value));
        if buckets.is_empty() {
            return;
        }
        if key > totals.keys[1] {
            totals.raise_window(buckets, key);
        }
        let index = (key % WINDOW_LEN) as usize + usize::from(value < 0.0) * SKETCH_WINDOW_LEN;
        let is_in_window = key > 0 && key + WINDOW_LEN > totals.keys[1];
        buckets[index] += weight * u64::from(is_in_window);
        totals.zero_count += weight * u64::from(!is_in_window);
        totals.keys[0] = totals.keys[0].min(if is_in_window { key } else { u32::MAX });
    }

    /// Iterates over the rounded values in ascending order, each with its count.
    fn iter_buckets(self, cells: &[u64]) -> impl Iterator<Item = (f64, u64)> {
        let ([low, high], buckets) = (self.totals.keys, &cells[self.buckets.to_range()]);
        let keys = low.max(high.saturating_sub(WINDOW_LEN - 1))..high + 1;
        let (positive, negative) = buckets.split_at(SKETCH_WINDOW_LEN);
        let read = |ring: &[u64], key: u32| ring[(key % WINDOW_LEN) as usize];
        let below = keys.clone().rev().take(negative.len());
        (below.map(move |key| (-to_magnitude(key), read(negative, key))))
            .chain([(0.0, self.totals.zero_count)])
            .chain(keys.map(move |key| (to_magnitude(key), read(positive, key))))
    }

    /// Returns the smallest value that at least `fraction` of the values do not exceed, or `None`
    /// if there are no buckets.
    pub(crate) fn find_quantile(self, cells: &[u64], fraction: f64) -> Option<f64> {
        let SketchTotals { count, min, max, .. } = self.totals;
        if self.buckets.len == 0 {
            return None;
        }
        let mut cumulative = 0;
        let (value, _) = self.iter_buckets(cells).find(|&(_, bucket_count)| {
            cumulative += bucket_count;
            bucket_count > 0 && cumulative as f64 / count as f64 >= fraction
        })?;
        Some(match fraction {
            0.0 => min,
            1.0 => max,
            _ => value.max(min).min(max),
        })
    }

    /// Returns the fraction of the values that do not exceed `limit`, or `None` if there is neither
    /// a count for that limit nor buckets.
    pub(crate) fn compute_share(self, cells: &[u64], limit: f64) -> Option<f64> {
        let SketchTotals { count, min, max, .. } = self.totals;
        let mut limits = cells[self.limits.to_range()].as_chunks().0.iter();
        let within_count = match limits.find(|&&[bits, _]| f64::from_bits(bits) == limit) {
            Some(&[_, within_count]) => within_count,
            None if self.buckets.len == 0 || limit.is_nan() => return None,
            None if widen_limit(limit) < min => 0,
            None if widen_limit(limit) >= max => count,
            None => {
                let rounded = to_magnitude(to_key(limit)).copysign(limit);
                let within = self.iter_buckets(cells).take_while(|&(value, _)| value <= rounded);
                within.map(|(_, count)| count).sum()
            }
        };
        Some(within_count as f64 / count as f64)
    }
}

impl SketchTotals {
    #[cold]
    fn raise_window(&mut self, buckets: &mut [u64], key: u32) {
        let [low, high] = self.keys;
        let dropped_keys = low.max(high.saturating_sub(WINDOW_LEN - 1))
            ..(key + 1).saturating_sub(WINDOW_LEN).min(high + 1);
        for dropped_key in dropped_keys {
            for ring in buckets.chunks_mut(SKETCH_WINDOW_LEN) {
                self.zero_count += core::mem::take(&mut ring[(dropped_key % WINDOW_LEN) as usize]);
            }
        }
        self.keys[1] = key;
    }
}

/// Returns the position of the sketch of the queue or table in `slot`.
#[inline(always)]
pub(crate) fn get_sketch_index(kind: Kind, slot: Slot) -> usize {
    2 * slot.index() + usize::from(kind == Kind::Table)
}

#[derive(Clone)]
pub(crate) struct Sketches<S: Layout> {
    pub(crate) headers: S::Sketches<Sketch>,
    /// The first `cell_count` are allocated.
    pub(crate) cells: S::SketchCells<u64>,
    pub(crate) cell_count: u32,
    /// True if an operand has read an entity with no observation, or a queue with only unfinished waits.
    pub(crate) has_empty_read: bool,
}

impl<S: Layout> Sketches<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self {
            headers: Store::with_capacity(capacities[StoreId::Sketches]),
            cells: Store::with_capacity(capacities[StoreId::SketchCells]),
            cell_count: 0,
            has_empty_read: false,
        }
    }

    #[inline(always)]
    pub(crate) fn is_enabled(&self) -> bool {
        <S as crate::interface::FeatureFlags>::SKETCHES && self.headers.capacity() > 0
    }

    pub(crate) fn clear(&mut self) {
        self.headers.reset_to_len(0);
        self.cell_count = 0;
    }

    /// Discards the observations of the table in `slot`.
    pub(crate) fn clear_table(&mut self, slot: Slot) {
        if let Some(sketch) = self.headers.get_mut(get_sketch_index(Kind::Table, slot)) {
            sketch.totals = SketchTotals::default();
            self.cells[sketch.buckets.to_range()].fill(0);
            let limits = self.cells[sketch.limits.to_range()].as_chunks_mut().0;
            limits.iter_mut().for_each(|[_, count]| *count = 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::random::hash_seed_parts;

    fn build_sketch(values: &[f64]) -> (Sketch, Vec<u64>) {
        let buckets = Region { start: 0, len: 2 * WINDOW_LEN };
        let (mut sketch, mut cells) =
            (Sketch { buckets, ..Sketch::default() }, std::vec![0; 2 * SKETCH_WINDOW_LEN]);
        values.iter().for_each(|&value| sketch.record_value(&mut cells, value, 1));
        (sketch, cells)
    }

    #[test]
    fn quantiles_are_within_the_stated_error_at_any_scale() {
        for (seed, scale) in (0..).zip([1e-290, 1e-9, 1.0, 1e12, 1e280]) {
            let mut values = Vec::from_iter((0..1000).map(|index| {
                let bits = hash_seed_parts([seed, index, 0]);
                let sign = [-1.0, 0.0, 1.0, 1.0][bits as usize % 4];
                sign * scale * libm::exp2((bits >> 8) as f64 / (1u64 << 56) as f64 * 60.0)
            }));
            let (sketch, cells) = build_sketch(&values);
            values.sort_by(f64::total_cmp);
            for (rank, expected) in (1..).zip(values) {
                let actual = sketch.find_quantile(&cells, f64::from(rank) / 1000.0).unwrap();
                assert!((actual - expected).abs() <= expected.abs() / 128.0, "{actual} {expected}");
            }
        }
    }

    #[test]
    fn values_below_the_window_count_as_zero_in_any_order() {
        for values in [[1.0, -3.0, 1e15, 1e30], [1e30, 1e15, -3.0, 1.0]] {
            let (sketch, cells) = build_sketch(&values);
            assert_eq!(sketch.find_quantile(&cells, 0.5), Some(0.0));
            assert_eq!(sketch.compute_share(&cells, 2e15), Some(0.75));
        }
    }
}
