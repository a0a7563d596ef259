//! The time series that an experiment requests.

use gpss_runtime::compute_sample_time;

use super::Scenario;
use crate::experiment::results::key::Section;
use crate::experiment::statistics::Estimate;

/// The samples of one quantity over time. `T` is an [`Estimate`] for an experiment, and a number for
/// a single run.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Series<T = Estimate> {
    /// The name of the quantity.
    pub name: String,
    /// The time of each sample, in ascending order.
    pub times: Vec<f64>,
    /// The value at each of `times`.
    pub values: Vec<T>,
}

impl Scenario {
    /// Returns each [series](crate::Experiment::series), in the order of their definitions. A
    /// replication that ends before a time counts there as [`missing`](Estimate::missing).
    pub fn series(&self) -> Vec<Series> {
        let (estimator, interval) = (self.create_estimator(), self.design.sample_interval);
        let collect_series = |name: &String| {
            let keys = self.keys.iter().enumerate();
            let keys = keys.filter(|(_, key)| key.is_in(Section::Series) && key.name == *name);
            let points = keys.map(|(column, key)| {
                let time =
                    compute_sample_time(key.index.saturating_sub(1), interval.unwrap_or(0.0));
                (time, estimator.estimate_mean(self.iter_column(column), true))
            });
            let (times, values) = points.unzip();
            Series { name: name.clone(), times, values }
        };
        self.design.series.iter().map(collect_series).collect()
    }
}
