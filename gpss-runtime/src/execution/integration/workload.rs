//! Stops an integration that would not end in reasonable time.

use super::Integral;
use crate::execution::{ExecResult, Simulation};
use crate::interface::Layout;
use crate::language::{ErrorKind, Subject};

/// The maximum number of completed and projected evaluations of derivatives and thresholds, beyond
/// `EVALUATIONS_PER_EVENT`.
const MAX_EVALUATIONS: f64 = 1e9;
/// The number of evaluations that each event or crossing deducts from the count.
const EVALUATIONS_PER_EVENT: u32 = 100_000;
/// The evaluations over which the rate of progress is measured.
const WINDOW_EVALUATIONS: u32 = 1 << 21;
/// With no pending event, the search for a crossing ends at this time,
const SEARCH_END_TIME: f64 = 1e100;
/// or in a steady state after this many evaluations,
const STEADY_SEARCH_EVALUATIONS: u32 = 500_000;
/// or with an error after this many.
const SEARCH_EVALUATIONS: u32 = 10_000_000;
/// Crossings that are closer than this fraction of the target time, or else of the clock, are
/// chatter. They deduct no evaluations, unless they reduce the termination count.
const MIN_CROSSING_INTERVAL: f64 = 1e-8;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Workload {
    /// The number of evaluations, less `EVALUATIONS_PER_EVENT` for each event.
    evaluation_count: u32,
    /// That count, and the clock, at the start of the window.
    window_start: (u32, f64),
    /// The clock and the termination count at the last crossing.
    last_crossing: (f64, i64),
}

impl Workload {
    pub(super) fn count_evaluation(&mut self) {
        self.evaluation_count = self.evaluation_count.saturating_add(1);
    }

    pub(super) fn record_event(&mut self, time: f64) {
        self.evaluation_count = self.evaluation_count.saturating_sub(EVALUATIONS_PER_EVENT);
        self.window_start = (self.evaluation_count, time);
    }

    pub(super) fn record_crossing(&mut self, time: f64, target: f64, termination_count: i64) {
        let last = core::mem::replace(&mut self.last_crossing, (time, termination_count));
        let time_scale = if target < f64::MAX { target } else { time };
        if time - last.0 > MIN_CROSSING_INTERVAL * time_scale || termination_count != last.1 {
            self.record_event(time);
        }
    }
}

impl<S: Layout> Simulation<S> {
    /// Fails if progress is too slow to reach `target` or, if that is not a time, to double the clock.
    pub(super) fn check_workload(&mut self, target: f64) -> ExecResult {
        let Workload { evaluation_count, window_start, .. } = self.get_integrator().workload;
        let window_count = evaluation_count.saturating_sub(window_start.0);
        if window_count < WINDOW_EVALUATIONS {
            return Ok(());
        }
        self.get_integrator().workload.window_start = (evaluation_count, self.clock.now);
        let remaining_time =
            if target < f64::MAX { target - self.clock.now } else { self.clock.now };
        let projected =
            f64::from(window_count) * remaining_time / (self.clock.now - window_start.1);
        if f64::from(evaluation_count) + projected > MAX_EVALUATIONS {
            return self.fail_integration();
        }
        Ok(())
    }

    /// Returns true if the search has shown that no crossing will occur. Fails if it reaches its
    /// evaluation limit while a variable is still changing.
    pub(super) fn is_search_exhausted(&mut self) -> ExecResult<bool> {
        let evaluation_count = self.get_integrator().workload.evaluation_count;
        let length = self.get_integrator().controller.proposed_length;
        let is_steady = |item: &Integral| item.get_max_slope() * length <= 1e-12 * item.peak;
        if self.clock.now >= SEARCH_END_TIME
            || evaluation_count >= STEADY_SEARCH_EVALUATIONS && self.iter_running().all(is_steady)
        {
            return Ok(true);
        }
        let name = self.find_variable_with_threshold().unwrap_or_default();
        let fault = || ErrorKind::NoCrossing.with_subject(Subject::Name(name));
        self.require(evaluation_count < SEARCH_EVALUATIONS, fault).map(|()| false)
    }
}
