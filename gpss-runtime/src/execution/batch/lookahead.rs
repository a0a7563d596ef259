//! Lets one batch span several of the times at which an experiment samples a run, so that the live
//! transactions are not transferred at each.

use super::columns::Numbers;
use super::window::Window;
use crate::interface::ColumnId;
use crate::results::SamplingView;

/// The times at which a run is to be sampled. A batch may pass some of them.
#[doc(hidden)]
pub struct Lookahead<'a> {
    /// The times that have not been sampled, in order. A batch removes those that it passes.
    pub times: &'a [f64],
    /// Receives the state at each time that a batch passes.
    pub record_sample: &'a mut dyn FnMut(SamplingView<'_>),
}

impl core::fmt::Debug for Lookahead<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Lookahead").field("times", &self.times).finish_non_exhaustive()
    }
}

/// Returns the number of `times`, which are sorted, that are not after `sample_time`.
pub(super) fn count_until(times: Numbers<'_>, sample_time: f64) -> usize {
    times.partition_point(|time| time.get() <= sample_time)
}

impl Window<'_> {
    /// Adds `change` to the number of transactions in the model at each time of `column`.
    pub(super) fn change_population(&mut self, column: ColumnId, change: i32) {
        let times = self.scratch.columns.get(column).times;
        for (total, &time) in self.outcome.population_changes.iter_mut().zip(self.sample_times) {
            *total += change * count_until(times, time) as i32;
        }
    }
}
