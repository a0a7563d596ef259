//! The sketches and unweighted moments of a snapshot. They follow the simulation, from format version 2 on.

use std::vec::Vec;

use serde::{Deserialize, Serialize};

use super::LoadResult;
use super::load::{Loader, MAX_COUNT, require, require_capacity};
use crate::execution::Simulation;
use crate::interface::Layout;
use crate::language::Kind;
use crate::state::{Moments, SketchTotals, get_sketch_index};

/// The key of `f64::MAX` is below this.
const KEY_LIMIT: u32 = 1 << 17;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedStatistics {
    sketches: Vec<SavedSketch>,
    /// The number and the unweighted moments of each table that has had a weight other than 1.
    unweighted_moments: Vec<(u32, Moments)>,
}

#[derive(Serialize, Deserialize)]
struct SavedSketch {
    is_table: bool,
    number: u32,
    totals: SketchTotals,
    /// Each limit, and the number of values that do not exceed it.
    limits: Vec<(f64, u64)>,
    /// The index and the count of each bucket that is not empty, if the sketch has buckets.
    buckets: Option<Vec<(u32, u64)>>,
}

impl<S: Layout> Simulation<S> {
    pub(crate) fn save_statistics(&self) -> SavedStatistics {
        let tables = self.entities.entity_index.as_view().iter_kind(Kind::Table);
        let moments = tables.filter_map(|entry| {
            Some((entry.number, self.entities.tables.get(entry.slot.index())?.unweighted_moments?))
        });
        SavedStatistics { sketches: self.save_sketches(), unweighted_moments: moments.collect() }
    }

    fn save_sketches(&self) -> Vec<SavedSketch> {
        let (entity_index, cells) = (self.entities.entity_index.as_view(), &self.sketches.cells);
        let entries = [Kind::Queue, Kind::Table].map(|kind| entity_index.iter_kind(kind));
        let sketches = entries.into_iter().flatten().filter_map(|entry| {
            let sketch = self.sketches.headers.get(get_sketch_index(entry.kind, entry.slot))?;
            let limits = cells[sketch.limits.to_range()].as_chunks().0.iter();
            let buckets = (0..).zip(cells[sketch.buckets.to_range()].iter().copied());
            (sketch.limits.len + sketch.buckets.len > 0).then(|| SavedSketch {
                is_table: entry.kind == Kind::Table,
                number: entry.number,
                totals: sketch.totals,
                limits: limits.map(|&[bits, count]| (f64::from_bits(bits), count)).collect(),
                buckets: (sketch.buckets.len > 0)
                    .then(|| buckets.filter(|&(_, count)| count > 0).collect()),
            })
        });
        sketches.collect()
    }
}

impl<S: Layout> Loader<'_, S> {
    pub(super) fn load_statistics(&mut self, saved: &SavedStatistics) -> LoadResult {
        for &(number, moments) in &saved.unweighted_moments {
            let slot = self.find_slot(Kind::Table, number)?;
            require((0..MAX_COUNT as i64).contains(&moments.count), "a table")?;
            self.sim.entities.tables[slot.index()].unweighted_moments = Some(moments);
        }
        self.load_sketches(&saved.sketches)
    }

    /// The model's options may add or remove buckets. A sketch that was saved without them gets none.
    fn load_sketches(&mut self, sketches: &[SavedSketch]) -> LoadResult {
        let is_enabled = self.sim.sketches.is_enabled();
        for saved in sketches.iter().filter(|_| is_enabled) {
            let kind = if saved.is_table { Kind::Table } else { Kind::Queue };
            let slot = self.find_slot(kind, saved.number)?;
            let SketchTotals { count, zero_count, min, max, keys } = saved.totals;
            let buckets = saved.buckets.as_deref().unwrap_or_default();
            let bucket_sum =
                buckets.iter().fold(zero_count, |sum, bucket| sum.saturating_add(bucket.1));
            require(
                count < MAX_COUNT
                    && bucket_sum <= count
                    && saved.limits.iter().all(|limit| limit.1 <= count)
                    && keys[1] <= KEY_LIMIT
                    && min.is_finite()
                    && max.is_finite(),
                "a sketch",
            )?;
            require_capacity(self.sim.open_sketch(kind, slot).is_some())?;
            let sketches = &mut self.sim.sketches;
            let sketch = &mut sketches.headers[get_sketch_index(kind, slot)];
            if saved.buckets.is_none() {
                sketch.buckets.len = 0;
            }
            sketch.totals = saved.totals;
            for [bits, count] in sketches.cells[sketch.limits.to_range()].as_chunks_mut().0 {
                let limit = saved.limits.iter().find(|limit| limit.0.to_bits() == *bits);
                *count = limit.ok_or(super::LoadError::Inconsistent("a sketch"))?.1;
            }
            let cells = &mut sketches.cells[sketch.buckets.to_range()];
            for &(index, count) in buckets.iter().filter(|_| sketch.buckets.len > 0) {
                require((index as usize) < cells.len(), "a sketch")?;
                cells[index as usize] = count;
            }
        }
        Ok(())
    }
}
