//! The steps that set attributes, and that split and merge columns.

use core::hint::select_unpredictable;

use super::columns::{Column, is_strictly_increasing};
use super::window::Window;
use super::{BatchResult, require};
use crate::interface::{AttributeId, ColumnId, Operand};
use crate::state::CHUNK_LEN;

impl Window<'_> {
    /// Writes `operand`, for each row of `column`, as the times of the column `output`.
    pub(super) fn evaluate_column(
        &mut self,
        column: Column<'_>,
        operand: Operand,
        output: ColumnId,
    ) -> BatchResult {
        self.scratch.columns.set_range(output, 0..column.len());
        let values = self.scratch.columns.get(output).times.chunks(CHUNK_LEN);
        (column.iter_chunks().zip(values))
            .try_for_each(|(rows, values)| self.evaluator.evaluate(operand, rows, values))
    }

    pub(super) fn mark_rows(&mut self, column: ColumnId, attribute: AttributeId) {
        let values = self.scratch.attributes.get(attribute);
        self.scratch
            .columns
            .get(column)
            .iter()
            .for_each(|(time, row)| values[row as usize].set(time));
    }

    pub(super) fn assign_attribute(
        &mut self,
        column: ColumnId,
        attribute: AttributeId,
        value: Operand,
    ) -> BatchResult {
        let destination = self.scratch.attributes.get(attribute);
        for chunk in self.scratch.columns.get(column).iter_chunks() {
            let values = &self.scratch.buffers[0][..chunk.len()];
            self.evaluator.evaluate(value, chunk, values)?;
            for (row, value) in chunk.rows.iter().zip(values) {
                destination[row.get() as usize].set(value.get());
            }
        }
        Ok(())
    }

    pub(super) fn split_column(
        &mut self,
        input: ColumnId,
        condition: Operand,
        outputs: [ColumnId; 2],
    ) -> BatchResult {
        let columns = self.scratch.columns;
        let (input, [if_false, if_true]) = (columns.get(input), outputs.map(|id| columns.open(id)));
        let [if_false, if_true] = [if_false, if_true].map(|output| output.slice(0..input.len()));
        let (mut false_count, mut true_count) = (0, 0);
        for chunk in input.iter_chunks() {
            let values = &self.scratch.buffers[0][..chunk.len()];
            self.evaluator.evaluate(condition, chunk, values)?;
            for (item, value) in chunk.iter().zip(values) {
                // Writing to both outputs, and advancing one, avoids an unpredictable branch.
                if_false.set(false_count, item);
                if_true.set(true_count, item);
                let is_true = usize::from(value.get().to_bits() << 1 != 0);
                (false_count, true_count) = (false_count + 1 - is_true, true_count + is_true);
            }
        }
        columns.set_range(outputs[0], 0..false_count);
        columns.set_range(outputs[1], 0..true_count);
        Ok(())
    }

    pub(super) fn merge_inputs(&mut self, inputs: [ColumnId; 2], output: ColumnId) -> BatchResult {
        let columns = self.scratch.columns;
        let [left, right] = inputs.map(|id| columns.get(id));
        // A row that uses one storage twice is in both.
        require(left.len() + right.len() <= self.scratch.attributes.row_count)?;
        columns.set_range(output, 0..left.len() + right.len());
        let output = columns.get(output);
        merge_columns(left, right, output);
        require(is_strictly_increasing(output.times))
    }
}

/// Merges from both ends at once, which gives two independent chains of dependent loads.
#[inline(never)]
fn merge_columns(left: Column<'_>, right: Column<'_>, output: Column<'_>) {
    let [left, right, output] = [left, right, output].map(|column| column.slice(0..column.len()));
    let get_item = |column: Column<'_>, index: usize| {
        let (time, row) = column.get(index);
        (time.to_bits(), row)
    };
    let select = |is_first: bool, first: (u64, u32), second: (u64, u32)| {
        let bits = select_unpredictable(is_first, first.0, second.0);
        (f64::from_bits(bits), select_unpredictable(is_first, first.1, second.1))
    };
    let (mut left_start, mut left_end) = (0, left.len());
    let (mut right_start, mut right_end) = (0, right.len());
    while left_start + 1 < left_end && right_start + 1 < right_end {
        let (first, second) = (get_item(left, left_start), get_item(right, right_start));
        let is_left = first.0 <= second.0;
        output.set(left_start + right_start, select(is_left, first, second));
        left_start += usize::from(is_left);
        right_start += usize::from(!is_left);
        let (first, second) = (get_item(left, left_end - 1), get_item(right, right_end - 1));
        let is_left = first.0 > second.0;
        output.set(left_end + right_end - 1, select(is_left, first, second));
        left_end -= usize::from(is_left);
        right_end -= usize::from(!is_left);
    }
    while left_start < left_end || right_start < right_end {
        let index = left_start + right_start;
        if right_start == right_end
            || left_start < left_end && left.get(left_start).0 < right.get(right_start).0
        {
            output.set(index, left.get(left_start));
            left_start += 1;
        } else {
            output.set(index, right.get(right_start));
            right_start += 1;
        }
    }
}
