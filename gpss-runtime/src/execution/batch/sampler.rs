//! Supplies the values of an operand one at a time, to a kernel that does not know in advance how
//! many it needs. When a sampler is finished, each site has made exactly the draws that were used.

use core::cell::Cell;

use super::BatchResult;
use super::columns::{Column, Indices};
use super::operand::{Checkpoint, Evaluator};
use crate::interface::{Dependence, Node, Operand, SiteIndex, Variate};
use crate::random::{DefaultStream, Distribution, VariateSource};
use crate::state::CHUNK_LEN;

/// The length of a refill near the end of the rows, where a longer one would mostly be discarded.
const SHORT_REFILL_LEN: usize = 32;

pub(super) trait Sampler {
    /// Returns the value of the operand for `row` at `time`.
    fn sample(&mut self, evaluator: &mut Evaluator<'_>, time: f64, row: u32) -> BatchResult<f64>;

    /// Updates the sites of the operand.
    fn finish(self, evaluator: &mut Evaluator<'_>) -> BatchResult;
}

/// An exponential variate with an invariant mean. Its draws overlap the kernel's recurrence.
pub(super) struct ExponentialSampler {
    stream: DefaultStream,
    site: SiteIndex,
    mean: f64,
}

impl ExponentialSampler {
    /// Returns `None` unless `operand` is of this form.
    pub(super) fn from_operand(evaluator: &Evaluator<'_>, operand: Operand) -> Option<Self> {
        let Node::Draw(
            Variate::Distribution(Distribution::Exponential),
            site,
            [Some(location), Some(mean), ..],
        ) = evaluator.nodes[operand.root.index()]
        else {
            return None;
        };
        evaluator.evaluate_invariant(location).filter(|&location| location == 0.0)?;
        let mean = evaluator.evaluate_invariant(mean).filter(|&mean| mean > 0.0 && mean < 1e300)?;
        Some(Self { stream: evaluator.sites[site.index()].stream.clone(), site, mean })
    }
}

impl Sampler for ExponentialSampler {
    #[inline(always)]
    fn sample(&mut self, _: &mut Evaluator<'_>, _: f64, _: u32) -> BatchResult<f64> {
        Ok(self.mean * (&mut self.stream).sample_exponential())
    }

    #[inline(always)]
    fn finish(self, evaluator: &mut Evaluator<'_>) -> BatchResult {
        evaluator.sites[self.site.index()].stream = self.stream;
        Ok(())
    }
}

/// Any operand. It is evaluated ahead of its use where its dependence allows.
pub(super) struct BufferedSampler<'a> {
    refill: Refill<'a>,
    /// The index in the buffer of the next value.
    next: usize,
}

#[derive(Clone, Copy)]
struct Refill<'a> {
    operand: &'a Operand,
    buffer: &'a [Cell<f64>; CHUNK_LEN],
    /// The number of values in `buffer`.
    len: usize,
    /// An estimate of the number of values needed, from the start of `buffer` on.
    remaining_count: usize,
    /// The rows of those values if they are known, and otherwise empty.
    rows: Indices<'a>,
}

impl<'a> BufferedSampler<'a> {
    /// Creates a sampler of about `expected_count` values. `rows` is empty, or else lists that many
    /// rows, for which they will be requested.
    #[inline(always)]
    pub(super) fn new(
        operand: &'a Operand,
        buffer: &'a [Cell<f64>; CHUNK_LEN],
        expected_count: usize,
        rows: Indices<'a>,
    ) -> Self {
        Self {
            refill: Refill { operand, buffer, len: 0, remaining_count: expected_count, rows },
            next: 0,
        }
    }
}

impl BufferedSampler<'_> {
    /// Returns the next value without using it. The operand must not depend on the row.
    #[inline(always)]
    pub(super) fn peek(&mut self, evaluator: &mut Evaluator<'_>) -> BatchResult<f64> {
        self.peek_for_row(evaluator, 0.0, 0)
    }

    /// Uses `count` values, which is 1 after [`Self::peek`], or 0.
    #[inline(always)]
    pub(super) fn skip(&mut self, count: usize) {
        self.next += count;
    }

    #[inline(always)]
    fn peek_for_row(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        time: f64,
        row: u32,
    ) -> BatchResult<f64> {
        if self.next == self.refill.len {
            core::hint::cold_path();
            (self.refill, self.next) = (self.refill.advance(evaluator, time, row)?, 0);
        }
        Ok(self.refill.buffer[self.next % CHUNK_LEN].get())
    }
}

impl Refill<'_> {
    /// Returns the refill after this one, which starts with the value for `row` at `time`.
    #[inline(never)]
    fn advance(mut self, evaluator: &mut Evaluator<'_>, time: f64, row: u32) -> BatchResult<Self> {
        self.remaining_count = self.remaining_count.saturating_sub(self.len);
        self.rows = self.rows.get(self.len..).unwrap_or_default();
        let can_look_ahead = match self.operand.dependence {
            Dependence::None => true,
            Dependence::Attributes => !self.rows.is_empty(),
            Dependence::Time => false,
        };
        if can_look_ahead {
            self.len = match self.remaining_count {
                count if count >= 2 * CHUNK_LEN => CHUNK_LEN,
                0 => SHORT_REFILL_LEN,
                count => count.min(SHORT_REFILL_LEN),
            };
            evaluator.save_sites(*self.operand, Checkpoint::Refill);
            self.evaluate_prefix(evaluator, self.len)?;
        } else {
            self.len = 1;
            let rows = Column { times: &[Cell::new(time)], rows: &[Cell::new(row)] };
            evaluator.evaluate(*self.operand, rows, &self.buffer[..1])?;
        }
        Ok(self)
    }

    fn evaluate_prefix(self, evaluator: &mut Evaluator<'_>, len: usize) -> BatchResult {
        let rows = Column { times: &[], rows: self.rows };
        evaluator.evaluate(*self.operand, rows, &self.buffer[..len])
    }

    /// Undoes the draws of the values after the first `used_count`.
    #[inline(never)]
    fn discard_unused(self, evaluator: &mut Evaluator<'_>, used_count: usize) -> BatchResult {
        if used_count == self.len {
            return Ok(());
        }
        evaluator.rewind_sites(*self.operand, Checkpoint::Refill);
        self.evaluate_prefix(evaluator, used_count)
    }
}

impl Sampler for BufferedSampler<'_> {
    #[inline(always)]
    fn sample(&mut self, evaluator: &mut Evaluator<'_>, time: f64, row: u32) -> BatchResult<f64> {
        let value = self.peek_for_row(evaluator, time, row)?;
        self.skip(1);
        Ok(value)
    }

    #[inline(always)]
    fn finish(self, evaluator: &mut Evaluator<'_>) -> BatchResult {
        self.refill.discard_unused(evaluator, self.next)
    }
}
