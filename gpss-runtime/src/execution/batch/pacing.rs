//! Decides when a batch is attempted, and how large it is.
//!
//! Each batch adds the time that it saved to a score, or subtracts the time that it wasted. While the
//! score is negative the event loop runs, and each of its moves adds a small fraction of a move's
//! time. A model whose batches always fail therefore loses only that fraction.

use super::Attempt;
use super::budget::Budget;
use super::window::{End, Outcome};
use crate::interface::Network;
use crate::state::{BatchProbe, Pacing};

/// The time of one move of the event loop, in the units of the score. Each such move adds 1.
const MOVE_TIME: i64 = 48;

/// The approximate times of the parts of a batch, relative to a compiled event loop.
const BATCHED_MOVE_TIME: i64 = MOVE_TIME / 4;
const PREDICTED_MOVE_TIME: i64 = MOVE_TIME / 4;
const HEAP_LEVEL_TIME: i64 = MOVE_TIME / 4;
const SETUP_TIME: i64 = 30 * MOVE_TIME;
const STEP_TIME: i64 = 4 * MOVE_TIME;
const EVENT_TRANSFER_TIME: i64 = 5 * MOVE_TIME;
const WAITER_TRANSFER_TIME: i64 = MOVE_TIME;

/// The interpreted event loop is about this many times slower than the compiled one.
const INTERPRETER_SLOWDOWN: i64 = 2;

/// The score does not exceed this, so that a model whose behaviour changes soon stops trying.
const MAX_SCORE: i64 = 50_000 * MOVE_TIME;

/// The moves before the first batch of a new model. A run that ends sooner would gain nothing.
const INITIAL_MOVES: i64 = 128;
const INITIAL_DISCRETE_MOVES: i64 = 8192;

const MIN_ARRIVAL_LIMIT: usize = 256;

/// The bounds on the passes through feedback loops that the columns reserve for each row.
const MIN_PASS_COUNT: usize = 2;
const MAX_EXTRA_PASS_COUNT: usize = 62;

/// The columns of a batch of this size fit in the second-level cache.
const CACHED_ARRIVAL_LIMIT: usize = 4096;

/// A batch grows further until the transfer of its residents takes this fraction of its time.
const RESIDENT_TIME_DIVISOR: i64 = 16;

/// Converts `time`, spent on a batch, to the units of the score of `network`.
fn scale_time(network: &Network<'_>, time: i64) -> i64 {
    if network.summary.is_interpreted { time / INTERPRETER_SLOWDOWN } else { time }
}

fn estimate_moves(network: &Network<'_>, arrival_count: usize) -> i64 {
    let bounds = network.sources.iter().map(|source| network[source.position].bounds.move_count);
    let moves_per_arrival = (bounds.max().unwrap_or(0) * 3).div_ceil(4);
    i64::from(moves_per_arrival).saturating_mul(arrival_count.try_into().unwrap_or(i64::MAX))
}

impl BatchProbe {
    pub(super) fn is_rollback_forced(&self) -> bool {
        self.rollback_interval.is_some_and(|interval| self.attempt_count % interval == 0)
    }
}

impl Pacing {
    /// Returns the time of a batch that makes `move_count` moves.
    fn estimate_time(&self, network: &Network<'_>, move_count: i64) -> i64 {
        // Even the first batch of a run leaves transactions, about as many as the last batch did.
        let transfer_time = EVENT_TRANSFER_TIME * self.suspended_count.min(move_count / 12);
        let overhead = SETUP_TIME
            + STEP_TIME * network.steps.len() as i64
            + self.resident_cost.max(transfer_time);
        let prediction_time = if network.loop_nodes.is_empty() { 0 } else { PREDICTED_MOVE_TIME };
        scale_time(network, overhead + (BATCHED_MOVE_TIME + prediction_time) * move_count)
    }

    /// Returns the number of moves until the score is no longer negative.
    fn count_backoff_moves(&self, probe: &BatchProbe) -> i64 {
        if probe.forced_arrival_count.is_some() { 0 } else { (-self.score).max(0) }
    }

    #[inline(always)]
    pub(super) fn record_event_moves(&mut self, count: i64) {
        self.score = (self.score + count).min(MAX_SCORE);
    }

    /// Returns the number of moves that the event loop should make first, or `None` if a batch
    /// within `budget` should be attempted now.
    pub(super) fn find_retry_delay(
        &mut self,
        network: &Network<'_>,
        budget: &Budget,
        probe: &BatchProbe,
    ) -> Option<i64> {
        if self.arrival_limit == 0 {
            let is_discrete = network.summary.has_discrete_delays;
            let moves = if is_discrete { INITIAL_DISCRETE_MOVES } else { INITIAL_MOVES };
            (self.score, self.arrival_limit) = (-scale_time(network, moves), MIN_ARRIVAL_LIMIT);
        }
        match self.count_backoff_moves(probe) {
            0 => self.is_too_small(network, budget, probe).then_some(i64::MAX),
            backoff_moves => Some(backoff_moves),
        }
    }

    /// Returns true if a batch within `budget` cannot save time.
    pub(super) fn is_too_small(
        &self,
        network: &Network<'_>,
        budget: &Budget,
        probe: &BatchProbe,
    ) -> bool {
        let arrival_count = budget.count_allowed_arrivals(network);
        let move_count = estimate_moves(network, arrival_count).min(i32::MAX.into());
        let saves_time = move_count * MOVE_TIME > self.estimate_time(network, move_count);
        arrival_count == 0 || !saves_time && probe.forced_arrival_count.is_none()
    }

    pub(super) fn record_residents(
        &mut self,
        network: &Network<'_>,
        event_count: usize,
        waiter_count: usize,
    ) {
        self.resident_cost =
            EVENT_TRANSFER_TIME * event_count as i64 + WAITER_TRANSFER_TIME * waiter_count as i64;
        // A smaller batch would take longer to transfer than to compute.
        self.arrival_limit = self.arrival_limit.max(self.count_arrivals(network, 1));
    }

    /// Returns the number of arrivals that take `factor` times as long as the transfer of the
    /// residents.
    fn count_arrivals(&self, network: &Network<'_>, factor: i64) -> usize {
        let arrival_time = BATCHED_MOVE_TIME * estimate_moves(network, 1).max(1);
        (factor * self.resident_cost / arrival_time).min(i32::MAX.into()) as usize
    }

    /// Returns the number of passes through the loops of `network` that are reserved for each row.
    pub(super) fn get_pass_count(&self, network: &Network<'_>) -> usize {
        if network.loop_nodes.is_empty() { 1 } else { MIN_PASS_COUNT + self.extra_pass_count }
    }

    pub(super) fn get_arrival_limit(&self, probe: &BatchProbe) -> usize {
        probe.forced_arrival_count.map_or(self.arrival_limit, |count| count as usize)
    }

    /// Records that the residents left too little of the budget for a batch.
    pub(super) fn record_shortfall(&mut self, probe: &BatchProbe) -> Attempt {
        self.score -= self.resident_cost / 4;
        // The capacity reserved for passes may be what left too few rows.
        self.extra_pass_count /= 2;
        Attempt::from_retry_delay(if probe.forced_arrival_count.is_some() { 1 } else { i64::MAX })
    }

    /// Records that a batch of up to `arrival_count` arrivals was dropped.
    pub(super) fn record_rejection(
        &mut self,
        network: &Network<'_>,
        arrival_count: usize,
        probe: &BatchProbe,
    ) -> Attempt {
        let move_count = estimate_moves(network, arrival_count);
        self.score -= self.estimate_time(network, move_count);
        // The cause may be that rows have looped more often than before.
        self.extra_pass_count = (2 * self.extra_pass_count + 2).min(MAX_EXTRA_PASS_COUNT);
        let is_smallest = self.arrival_limit == MIN_ARRIVAL_LIMIT || arrival_count == 0;
        self.arrival_limit = (self.arrival_limit / 4).max(MIN_ARRIVAL_LIMIT);
        let min_moves = match probe.forced_arrival_count {
            Some(count) => i64::from(count).max(1),
            // The cause of the rejection must be passed, unless a smaller batch can end before it.
            None if is_smallest => estimate_moves(network, MIN_ARRIVAL_LIMIT / 2),
            None => 1,
        };
        Attempt::from_retry_delay(self.count_backoff_moves(probe).max(min_moves))
    }

    /// Records a committed batch, and returns the number of moves before the next attempt.
    pub(super) fn record_success(
        &mut self,
        network: &Network<'_>,
        outcome: &Outcome,
        probe: &BatchProbe,
    ) -> i64 {
        self.suspended_count = outcome.suspended_count as i64;
        let row_count = outcome.created_count + outcome.suspended_count + 1;
        self.extra_pass_count = (2 * outcome.feedback_count / row_count).min(MAX_EXTRA_PASS_COUNT);
        let ordering_time = scale_time(network, HEAP_LEVEL_TIME * outcome.ordering_work);
        let time = self.estimate_time(network, outcome.move_count) + ordering_time;
        let saved = outcome.move_count * MOVE_TIME - time;
        self.score = (self.score + saved).min(MAX_SCORE);
        if outcome.end == End::Size {
            let max = CACHED_ARRIVAL_LIMIT.max(self.count_arrivals(network, RESIDENT_TIME_DIVISOR));
            self.arrival_limit = max.min(2 * self.arrival_limit);
        }
        // A batch can end before its first event.
        self.count_backoff_moves(probe).max((outcome.move_count == 0).into())
    }
}
