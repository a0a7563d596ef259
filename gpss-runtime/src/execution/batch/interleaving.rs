//! Executes the steps of a feedback loop that share an attribute, one row at a time.

use arrayvec::ArrayVec;

use super::columns::Column;
use super::window::Window;
use super::{BatchResult, Rejected};
use crate::interface::{MAX_INTERLEAVED_STEPS, Operand, Step};

/// The progress of one step.
struct Cursor<'a> {
    column: Column<'a>,
    index: usize,
    /// The time of the row at `index`, or infinity after the last row.
    time: f64,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn new(column: Column<'a>, index: usize) -> Self {
        Self {
            column,
            index,
            time: column.times.get(index).map_or(f64::INFINITY, |time| time.get()),
        }
    }
}

impl Window<'_> {
    /// Executes a [`Step::Interleave`] of `steps`.
    #[inline(never)]
    pub(super) fn interleave_steps(&mut self, steps: &[Step]) -> BatchResult {
        let (columns, attributes) = (self.scratch.columns, self.scratch.attributes);
        let mut cursors = ArrayVec::<_, MAX_INTERLEAVED_STEPS>::new();
        for step in steps {
            let column = columns.get(match *step {
                Step::Mark { column, .. } | Step::Assign { column, .. } => column,
                Step::Evaluate { column, output, .. } => {
                    columns.set_range(output, 0..columns.get(column).len());
                    column
                }
                _ => return Err(Rejected),
            });
            self.outcome.ordering_work += column.len() as i64;
            cursors.push(Cursor::new(column, 0));
        }
        while let Some((cursor, step)) =
            cursors.iter_mut().zip(steps).min_by_key(|(cursor, _)| cursor.time.to_bits())
            && cursor.time < f64::INFINITY
        {
            let Cursor { column, index, time } = *cursor;
            let row = column.rows[index].get() as usize;
            match *step {
                Step::Mark { attribute, .. } => attributes.get(attribute)[row].set(time),
                Step::Assign { attribute, value, .. } => {
                    attributes.get(attribute)[row].set(self.evaluate_item(value, column, index)?)
                }
                Step::Evaluate { value, output, .. } => {
                    columns.get(output).times[index].set(self.evaluate_item(value, column, index)?)
                }
                _ => return Err(Rejected),
            }
            *cursor = Cursor::new(column, index + 1);
        }
        Ok(())
    }

    /// Returns `operand` for the item of `column` at `index`.
    #[inline(always)]
    fn evaluate_item(
        &mut self,
        operand: Operand,
        column: Column<'_>,
        index: usize,
    ) -> BatchResult<f64> {
        if operand.sites.len == 0 {
            return self
                .evaluator
                .evaluate_scalar(operand.root, Some(column.get(index)))
                .ok_or(Rejected);
        }
        let output = &self.scratch.buffers[0][..1];
        self.evaluator.evaluate(operand, column.slice(index..index + 1), output)?;
        Ok(output[0].get())
    }
}
