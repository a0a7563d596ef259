//! The steps that record the observations of rows in tables, savevalues and matrices.

use super::columns::{Column, Numbers};
use super::lookahead::count_until;
use super::window::Window;
use super::{BatchResult, Rejected, require};
use crate::interface::{ColumnId, Tables};
use crate::language::{Binary, Region, Slot, Width, truncate};
use crate::state::{Effect, Table, compute_element_offset};

/// Records each of `values` in `table`, whose frequencies are `classes`, with `weight`.
pub(super) fn tabulate_values(
    table: &mut Table,
    classes: &mut [u64],
    values: Numbers<'_>,
    weight: u32,
) {
    let mut local = *table;
    for value in values.iter().map(|value| value.get()) {
        local.record_moments(value, weight);
        classes[local.find_class(value) as usize] += u64::from(weight);
    }
    (table.moments, table.unweighted_moments) = (local.moments, local.unweighted_moments);
}

/// Applies an [`Effect::StoreElements`] to `elements`.
pub(super) fn store_elements(elements: &mut [f64], values: Column<'_>, operator: Option<Binary>) {
    for (value, position) in values.iter() {
        let element = &mut elements[position as usize];
        // `store_in_elements` has ruled out an overflow.
        *element =
            operator.map_or(Ok(value), |operator| operator.apply(*element, value)).unwrap_or(value);
    }
}

/// Returns true if a cell of `width` stores every integer up to `magnitude` exactly, so that the
/// order of a sum of integers has no effect.
fn holds_integers_up_to(magnitude: f64, width: Option<Width>) -> bool {
    let digits =
        if width == Some(Width::Float) { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    magnitude < (1u64 << digits) as f64
        && width.is_none_or(|width| width.narrow_value(magnitude).is_ok())
}

impl Window<'_> {
    /// Records `values`, the observations of the rows of `column`, in a part for each sample.
    pub(super) fn record_observations(
        &mut self,
        tables: Tables,
        column: ColumnId,
        values: ColumnId,
        weight: u32,
    ) {
        let (times, mut start) = (self.scratch.columns.get(column).times, 0);
        for sample in 0..=self.sample_times.len() {
            let end =
                self.sample_times.get(sample).map_or(times.len(), |&time| count_until(times, time));
            let range = Region { start: start as u32, len: (end - start) as u32 };
            self.add_effect(Effect::Observations { sample, tables, values, range, weight });
            start = end;
        }
    }

    pub(super) fn count_in_savevalue(
        &mut self,
        slot: Slot,
        column: ColumnId,
        amount: f64,
        max_change: f64,
    ) -> BatchResult {
        let savevalue = self.view.savevalues[slot.index()];
        let max_magnitude =
            savevalue.value.abs() + max_change * self.scratch.attributes.row_count as f64;
        require(savevalue.value == truncate(savevalue.value))?;
        require(holds_integers_up_to(max_magnitude, savevalue.width))?;
        match self.scratch.columns.get(column).len() {
            0 => {}
            count => self.add_effect(Effect::AddToSavevalue(slot, amount * count as f64)),
        }
        Ok(())
    }

    pub(super) fn store_in_savevalue(
        &mut self,
        slot: Slot,
        values: ColumnId,
        operator: Option<Binary>,
    ) -> BatchResult {
        let savevalue = self.view.savevalues[slot.index()];
        let mut values = self.scratch.columns.get(values).times.iter();
        let result = values.try_fold(savevalue.value, |old, value| {
            let new =
                operator.map_or(Ok(value.get()), |operator| operator.apply(old, value.get()))?;
            savevalue.width.map_or(Ok(new), |width| width.narrow_value(new))
        });
        self.add_effect(Effect::SetSavevalue(slot, result.map_err(|_| Rejected)?));
        Ok(())
    }

    /// Executes a [`Step::StoreElement`](crate::interface::Step::StoreElement). The elements change
    /// only when the batch is committed, so this checks that no change can fail.
    #[inline(never)]
    pub(super) fn store_in_elements(
        &mut self,
        slot: Slot,
        indices: [ColumnId; 2],
        values_id: ColumnId,
        operator: Option<Binary>,
        writer_count: u32,
    ) -> BatchResult {
        let (matrix, columns) = (&self.view.matrices[slot.index()], self.scratch.columns);
        let [row_indices, column_indices] = indices.map(|id| columns.get(id).times);
        let values = columns.get(values_id);
        let needs_integers = writer_count > 1 || matrix.width.is_some();
        let (mut max_old, mut total_change) = (0.0f64, 0.0);
        for (index, value) in values.times.iter().map(|value| value.get()).enumerate() {
            let indices = [row_indices[index].get(), column_indices[index].get()];
            let offset = compute_element_offset(&matrix.sizes, &indices).map_err(|_| Rejected)?;
            let position = matrix.elements.start + offset as u32;
            let old = self.view.elements[position as usize];
            require(
                !old.is_nan()
                    && (!needs_integers || old == truncate(old) && value == truncate(value)),
            )?;
            values.rows[index].set(position);
            (max_old, total_change) = (max_old.max(old.abs()), total_change + value.abs());
        }
        let max_magnitude = max_old + f64::from(writer_count) * total_change;
        require(max_magnitude < f64::MAX / 2.0)?;
        require(!needs_integers || holds_integers_up_to(max_magnitude, matrix.width))?;
        self.add_effect(Effect::StoreElements { values: values_id, operator });
        Ok(())
    }
}
