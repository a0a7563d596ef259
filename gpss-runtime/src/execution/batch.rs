//! Batch execution: runs a [`Network`](crate::interface::Network) station by station over columns
//! of times, with no event list.
//!
//! A batch reads the live transactions (`import`), computes every event up to a horizon in working
//! memory (`window`), and then writes the state that the event loop would have reached (`commit`).
//! Only the last phase changes the simulation. A batch that meets a tie whose order matters, or
//! anything that may be an error, is therefore dropped, and the event loop runs those events.
//!
//! Only `import` and `commit` are generic, so the kernels are compiled once for all models.

mod budget;
mod columns;
mod commit;
mod delay;
mod import;
mod interleaving;
mod lookahead;
mod observations;
mod operand;
mod pacing;
mod probes;
mod routing;
mod sampler;
mod simd;
mod sources;
mod station;
mod statistics;
mod window;

use crate::collections::Store;
use crate::execution::{ExecResult, Simulation};
use crate::interface::{FeatureFlags, Host, Layout, Network};
use crate::state::{Batch, MAX_BATCH_SAMPLES};
use budget::Budget;
pub use lookahead::Lookahead;
use window::{End, Memory, Window};

/// The batch cannot reproduce the event loop's result, and must be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Rejected;

type BatchResult<T = ()> = Result<T, Rejected>;

#[inline(always)]
fn require(condition: bool) -> BatchResult {
    if condition {
        Ok(())
    } else {
        core::hint::cold_path();
        Err(Rejected)
    }
}

/// The result of [`Simulation::attempt_batch`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt {
    /// The number of moves that a committed batch has replaced.
    pub(crate) move_count: i64,
    /// The number of moves that the event loop should make before the next attempt.
    pub(crate) retry_after: i64,
}

impl Attempt {
    const fn from_retry_delay(retry_after: i64) -> Self {
        Self { move_count: 0, retry_after }
    }
}

impl<S: Layout> Simulation<S> {
    /// False if no code for batches is needed, whatever the model's network.
    pub(crate) const MAY_BATCH: bool = S::BatchMemory::<u8>::EXISTS && S::HAS_SITE_STREAMS;

    /// Runs one batch of the events up to `horizon` in fewer than `step_limit` steps, if that is
    /// possible and likely to save time. Without a step limit, the batch may instead end at one of
    /// the times of `lookahead`.
    #[inline(never)]
    pub(crate) fn attempt_batch(
        &mut self,
        network: &Network<'_>,
        horizon: f64,
        step_limit: i64,
        lookahead: &mut Lookahead<'_>,
    ) -> ExecResult<Attempt> {
        let step_limit = self.watchdog.has_step_limit().then_some(step_limit);
        if self.host.is_observing() || step_limit.is_some() && !network.summary.has_exact_steps {
            return Ok(Attempt::from_retry_delay(i64::MAX));
        }
        if self.current_events.first().is_some() {
            return Ok(Attempt::from_retry_delay(
                1 + i64::from(self.current_events.remaining.len()),
            ));
        }
        let termination_count = self.run.is_counting.then_some(self.run.termination_count);
        let sample_count = if step_limit.is_some() { 0 } else { MAX_BATCH_SAMPLES };
        let sample_times = lookahead.times.get(..sample_count).unwrap_or(lookahead.times);
        let horizon = sample_times.last().copied().unwrap_or(horizon);
        let budget = Budget::new(horizon, termination_count, step_limit);
        if let Some(retry_after) =
            self.batch.pacing.find_retry_delay(network, &budget, &self.batch.probe)
        {
            return Ok(Attempt::from_retry_delay(retry_after));
        }
        let mut batch = core::mem::replace(&mut self.batch, Batch::new(None, 0));
        let attempt = self.run_batch(network, &mut batch, budget, sample_times, lookahead);
        self.batch = batch;
        attempt
    }

    /// Records `count` moves of the event loop.
    #[inline(always)]
    pub(crate) fn record_event_moves(&mut self, count: i64) {
        self.batch.pacing.record_event_moves(count);
        self.batch.probe.event_move_count += count as u64;
    }

    fn run_batch(
        &mut self,
        network: &Network<'_>,
        batch: &mut Batch<S>,
        mut budget: Budget,
        sample_times: &[f64],
        lookahead: &mut Lookahead<'_>,
    ) -> ExecResult<Attempt> {
        batch.probe.attempt_count += 1;
        let counts = self.import_residents(network, &mut batch.residents);
        batch.pacing.record_residents(network, counts.event_count, counts.waiter_count);
        let Ok(residents) = counts.result.map(|count| &mut batch.residents[..count]) else {
            return Ok(batch.pacing.record_rejection(network, 0, &batch.probe));
        };
        let resident_count = residents.len();
        let pass_count = batch.pacing.get_pass_count(network);
        let row_capacity = self.transactions.capacity().min(counts.row_capacity / pass_count);
        let arrival_limit = batch.pacing.get_arrival_limit(&batch.probe);
        budget.reserve(network, residents, arrival_limit, row_capacity);
        if batch.pacing.is_too_small(network, &budget, &batch.probe) {
            return Ok(batch.pacing.record_shortfall(&batch.probe));
        }
        let dimensions = budget.get_dimensions(
            network,
            &self.entities.storages,
            resident_count,
            &counts,
            pass_count,
        );
        if !batch.try_grow_to(network, dimensions, sample_times.len()) {
            return Ok(batch.pacing.record_rejection(network, 0, &batch.probe));
        }
        let mut memory = Memory::new(
            network,
            dimensions,
            (&mut batch.numbers, &mut batch.indices, &mut batch.jobs),
            &mut batch.residents[..resident_count],
            &mut batch.effects,
            &mut batch.sites,
        );
        let outcome = self
            .import_attributes(network, &mut memory)
            .and_then(|()| {
                Window::run(network, &self.get_batch_view(), &mut memory, budget, sample_times)
            })
            .and_then(|outcome| require(!batch.probe.is_rollback_forced()).map(|()| outcome));
        let Ok(outcome) = outcome else {
            return Ok(batch.pacing.record_rejection(network, budget.arrival_count, &batch.probe));
        };
        self.commit_batch(network, &mut memory, &outcome, lookahead)?;
        batch.probe.batched_move_count += outcome.move_count as u64;
        let backoff_moves = batch.pacing.record_success(network, &outcome, &batch.probe);
        let retry_after = backoff_moves.max((outcome.end == End::Horizon).into());
        Ok(Attempt { move_count: outcome.move_count, retry_after })
    }
}
