//! An ADVANCE that holds any number of transactions, and the sort of its departures.

use super::columns::{Column, fill_cells, get_max, get_min, is_strictly_increasing};
use super::window::Window;
use super::{BatchResult, require};
use crate::interface::{ColumnId, Operand, PositionId};
use crate::state::Job;

/// A sort is abandoned if its times are so clustered that it shifts each row this often on average.
const MAX_SHIFTS_PER_ROW: usize = 32;

impl Window<'_> {
    pub(super) fn delay_rows(
        &mut self,
        input: ColumnId,
        delay: Operand,
        position: PositionId,
        output: ColumnId,
    ) -> BatchResult {
        let (columns, horizon) = (self.scratch.columns, self.budget.horizon);
        columns.set_range(output, 0..0);
        for job in self.scratch.iter_residents(position) {
            if job.due <= horizon {
                columns.push(output, (job.due, job.row))
            } else {
                self.suspend(job)
            }
        }
        // With a constant delay, the whole column is then in order.
        self.sort_column(output)?;
        let (departures, mut count) = (columns.open(output), columns.get(output).len());
        for chunk in columns.get(input).iter_chunks() {
            let delays = &self.scratch.buffers[0][..chunk.len()];
            self.evaluator.evaluate(delay, chunk, delays)?;
            for ((time, row), delay) in chunk.iter().zip(delays) {
                let due = time + delay.get();
                require(due > time)?;
                if due <= horizon {
                    departures.set(count, (due, row));
                    count += 1;
                } else {
                    self.suspend(Job { due, order: time.to_bits(), row, position: Some(position) });
                }
            }
        }
        columns.set_range(output, 0..count);
        self.outcome.move_count += count as i64;
        self.sort_column(output)
    }

    /// Sorts the column `id` by time. Equal times reject the batch.
    pub(super) fn sort_column(&mut self, id: ColumnId) -> BatchResult {
        let column = self.scratch.columns.get(id);
        if is_strictly_increasing(column.times) {
            return Ok(());
        }
        if !try_insertion_sort(column, column, 0) {
            let spare = self.scratch.columns.open(ColumnId::SPARE).slice(0..column.len());
            self.distribute_rows(column, spare);
            require(try_insertion_sort(spare, column, MAX_SHIFTS_PER_ROW * column.len()))?;
        }
        require(is_strictly_increasing(column.times))
    }

    /// Copies `input` to `output`, ordered by as many buckets of equal width as there are rows.
    fn distribute_rows(&self, input: Column<'_>, output: Column<'_>) {
        let (min, max) = input.iter().fold((f64::INFINITY, 0.0), |(min, max), (time, _)| {
            (get_min(min, time), get_max(max, time))
        });
        let (offsets, last_bucket) = (&self.scratch.counts[..input.len()], input.len() - 1);
        let scale = last_bucket as f64 / (max - min);
        let get_offset =
            |time: f64| &offsets[(((time - min) * scale) as u32 as usize).min(last_bucket)];
        fill_cells(offsets, 0);
        input.iter().for_each(|(time, _)| get_offset(time).update(|count| count + 1));
        offsets.iter().fold(0, |start, offset| start + offset.replace(start));
        for item in input.iter() {
            let offset = get_offset(item.0);
            output.set(offset.replace(offset.get() + 1) as usize, item);
        }
    }
}

/// Sorts `input` into `output`, which may be the same column. Returns false as soon as the shifts
/// exceed `extra_shifts` plus about one for every two rows.
fn try_insertion_sort(input: Column<'_>, output: Column<'_>, extra_shifts: usize) -> bool {
    const INITIAL_SHIFTS: usize = 32;
    let (mut shift_count, mut max) = (0, 0.0);
    for (end, item) in input.iter().enumerate() {
        let mut index = end;
        if item.0 < max {
            while index > 0 && output.times[index - 1].get() > item.0 {
                output.set(index, output.get(index - 1));
                index -= 1;
            }
            shift_count += end - index;
        }
        output.set(index, item);
        max = get_max(max, item.0);
        if shift_count > extra_shifts + INITIAL_SHIFTS + end / 2 {
            return false;
        }
    }
    true
}
