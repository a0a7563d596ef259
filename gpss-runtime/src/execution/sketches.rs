//! `Quantile` and `ShareAtMost`, and the sketches that they read.

use crate::collections::Store;
use crate::execution::commands::allocate_region;
use crate::execution::{ExecResult, Simulation};
use crate::interface::{BindingState, EntitySet, Layout, ModelMetadata, SketchPart};
use crate::language::{ErrorKind, Kind, Region, Slot, check_quantile_fraction};
use crate::state::{Sketch, get_sketch_index};

impl<S: Layout> Simulation<S> {
    /// Allocates the parts that the model requests for the entity in `slot`.
    #[cold]
    pub(crate) fn open_sketch(&mut self, kind: Kind, slot: Slot) -> Option<()> {
        let number = self.entities.entity_index.as_view().find_by_slot(kind, slot)?.number;
        let includes_entity = |entities| match entities {
            EntitySet::Numbers(first, last) => (first..=last).contains(&number),
            EntitySet::Name(name) => {
                let state = self.names.states[name.index()];
                state.binding != BindingState::Unused && state.value == f64::from(number)
            }
        };
        let parts = (self.metadata.get_sketch_requests().iter())
            .filter(|request| request.kind == kind && includes_entity(request.entities))
            .map(|request| request.part);
        let limits = parts.clone().filter_map(|part| match part {
            SketchPart::Buckets => None,
            SketchPart::Limit(limit) => Some(limit),
            SketchPart::InputLimit(input) => Some(self.inputs[input].value),
        });
        let has_buckets = parts.clone().any(|part| part == SketchPart::Buckets);
        let sketches = &mut self.sketches;
        let mut allocate = |len: usize| {
            let used = &mut sketches.cell_count;
            allocate_region(&mut sketches.cells, used, Region::default(), len as f64)
        };
        let sketch = Sketch {
            is_open: true,
            limits: allocate(2 * limits.clone().count())?,
            buckets: allocate(usize::from(has_buckets) * SketchPart::Buckets.count_cells(kind))?,
            ..Sketch::default()
        };
        let cells = sketches.cells[sketch.limits.to_range()].iter_mut().step_by(2);
        cells.zip(limits).for_each(|(cell, limit)| *cell = limit.to_bits());
        let index = get_sketch_index(kind, slot);
        sketches.headers.try_grow_to(index + 1).then(|| sketches.headers[index] = sketch)
    }

    /// Records `values`, each with `weight`, for the queue or table in `slot`. A sketch that cannot
    /// be allocated misses them, and reading it then fails.
    #[inline(never)]
    pub(crate) fn record_in_sketch(
        &mut self,
        (kind, slot): (Kind, Slot),
        values: impl IntoIterator<Item = f64>,
        weight: u32,
    ) {
        let index = get_sketch_index(kind, slot);
        let is_open = self.sketches.headers.get(index).is_some_and(|sketch| sketch.is_open);
        if is_open || self.open_sketch(kind, slot).is_some() {
            let (sketch, cells) = (&mut self.sketches.headers[index], &mut *self.sketches.cells);
            values.into_iter().for_each(|value| sketch.record_value(cells, value, weight));
        }
    }

    /// Returns the result of `read` for the sketch of the entity in `slot`, or 0 if the entity has no
    /// observation.
    fn read_sketch(
        &mut self,
        (kind, slot): (Kind, Slot),
        read: impl FnOnce(Sketch, &[u64]) -> Option<f64>,
    ) -> ExecResult<f64> {
        self.track_entity_read(kind, slot)?;
        let count = if kind == Kind::Table {
            self.record_completed_periods(slot);
            self.entities.tables[slot.index()].moments.count
        } else {
            self.entities.queues[slot.index()].count_completed_waits()
        };
        if count == 0 {
            self.sketches.has_empty_read = true;
            return Ok(0.0);
        }
        let sketch = self.sketches.headers.get(get_sketch_index(kind, slot));
        let sketch = sketch.filter(|sketch| sketch.totals.count == count as u64);
        let value = sketch.and_then(|&sketch| read(sketch, &self.sketches.cells));
        self.check(value.ok_or(ErrorKind::NoSketch.with_entity(kind, slot)))
    }

    /// Returns true if, since the previous call, `Quantile` or `ShareAtMost` has had no observation, or
    /// `Mean` only unfinished waits. Their value is then 0, which an experiment must not take for a result.
    pub fn take_empty_read(&mut self) -> bool {
        core::mem::take(&mut self.sketches.has_empty_read)
    }

    /// Evaluates `Quantile` for the queue or table in `slot`.
    pub fn read_quantile(&mut self, kind: Kind, slot: Slot, fraction: f64) -> ExecResult<f64> {
        self.check(check_quantile_fraction(fraction))?;
        self.read_sketch((kind, slot), |sketch, cells| sketch.find_quantile(cells, fraction))
    }

    /// Evaluates `ShareAtMost` for the queue or table in `slot`.
    pub fn read_share_at_most(&mut self, kind: Kind, slot: Slot, limit: f64) -> ExecResult<f64> {
        self.read_sketch((kind, slot), |sketch, cells| sketch.compute_share(cells, limit))
    }
}
