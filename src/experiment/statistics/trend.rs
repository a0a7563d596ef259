//! Trend detection and warm-up estimation for a time series of window means.

use super::estimate::compute_moments;

/// The number of equal windows into which the measured period is divided.
pub(crate) const WINDOW_COUNT: usize = 40;
const WINDOWS_PER_QUARTER: usize = WINDOW_COUNT / 4;
/// The number of standard errors by which the mean step between windows must exceed 0.
const MIN_STANDARD_ERRORS: f64 = 3.0;
/// The minimum rise from the second quarter to the last, as a fraction of the last level.
const MIN_RELATIVE_RISE: f64 = 0.1;
/// The minimum fraction of that rise in its second half. A straight line has 0.5.
const MIN_LATE_RISE_FRACTION: f64 = 0.25;

/// Returns the mean of each window over `replications`.
pub(crate) fn average_windows(replications: &[&[f64]]) -> Vec<f64> {
    (0..WINDOW_COUNT)
        .map(|window| compute_moments(replications.iter().map(|series| series[window])).0)
        .collect()
}

/// Returns the means of the second, third and last quarter of the windows.
fn average_quarters(replications: &[&[f64]]) -> [f64; 3] {
    let means = average_windows(replications);
    [1, 2, 3].map(|quarter| {
        compute_moments(
            means[quarter * WINDOWS_PER_QUARTER..][..WINDOWS_PER_QUARTER].iter().copied(),
        )
        .0
    })
}

/// Returns the rise of a series from its second quarter to its last.
pub(crate) fn measure_rise(replications: &[&[f64]]) -> f64 {
    let [second, _, last] = average_quarters(replications);
    last - second
}

/// Returns true if a series has a significant and sustained upward trend.
///
/// The first quarter is excluded, since a stable queue that starts empty also grows. The steps of
/// an overloaded queue are nearly independent and those of a stable one cancel, so the test is
/// conservative.
pub(crate) fn has_upward_trend(replications: &[&[f64]]) -> bool {
    let steps = replications
        .iter()
        .flat_map(|series| series[WINDOWS_PER_QUARTER..].windows(2).map(|pair| pair[1] - pair[0]));
    let (step, variance) = compute_moments(steps.clone());
    let [second, third, last] = average_quarters(replications);
    // A queue that only the last shift of a cycle uses has had no time to show a trend.
    (second != 0.0 || third != 0.0)
        && step > MIN_STANDARD_ERRORS * (variance / steps.count() as f64).sqrt()
        && last - second > MIN_RELATIVE_RISE * last.abs()
        && last - third > MIN_LATE_RISE_FRACTION * (last - second)
}

/// Returns the number of initial windows to discard so that the standard error of the remaining
/// mean is minimal (MSER; White, 1997). Returns `None` if that is half of `series`, since the run
/// is then too short to decide.
pub(crate) fn find_truncation_point(series: &[f64]) -> Option<usize> {
    let compute_squared_error = |start: usize| {
        let count = (series.len() - start) as f64;
        compute_moments(series[start..].iter().copied()).1 * (count - 1.0) / count.powi(2)
    };
    let half = series.len() / 2;
    (0..=half)
        .min_by(|&a, &b| compute_squared_error(a).total_cmp(&compute_squared_error(b)))
        .filter(|&best| best < half)
}
