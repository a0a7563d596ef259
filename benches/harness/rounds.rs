//! Timing. A machine's speed drifts, so the candidates are interleaved and compared within each
//! round.

use std::time::Instant;

pub(crate) const ROUND_COUNT: usize = 5;

/// Returns the result of `work` and its duration in nanoseconds.
pub(crate) fn measure_time<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64() * 1e9)
}

/// The cost of each candidate in each round.
pub(crate) struct Rounds(Vec<Vec<f64>>);

impl Rounds {
    pub(crate) fn run<R: Into<Vec<f64>>>(count: usize, mut round: impl FnMut() -> R) -> Self {
        Self((0..count).map(|_| round().into()).collect())
    }

    pub(crate) fn compute_median(&self, statistic: impl Fn(&[f64]) -> f64) -> f64 {
        let mut values: Vec<f64> = self.0.iter().map(|costs| statistic(costs)).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    }

    pub(crate) fn get_median_cost(&self, candidate: usize) -> f64 {
        self.compute_median(|costs| costs[candidate])
    }

    pub(crate) fn get_median_ratio(&self, candidate: usize, other: usize) -> f64 {
        self.compute_median(|costs| costs[candidate] / costs[other])
    }

    /// Formats the speed of `candidate` as a multiple of the first candidate's, and its cost.
    pub(crate) fn format_speed(&self, candidate: usize) -> String {
        format!(
            "{:.2} ({:.1} ns)",
            self.get_median_ratio(0, candidate),
            self.get_median_cost(candidate)
        )
    }
}
