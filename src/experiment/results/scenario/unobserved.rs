//! The error of an estimate whose replications all, or nearly all, produced the same value.
//!
//! Student's interval then has no width, though an event may only have been too rare to occur. The
//! rule of three bounds its probability: `-ln(1 - confidence)`, or 3 at 95%, over the trial count.

use statrs::distribution::{ContinuousCDF, Normal};

use super::Scenario;
use crate::experiment::results::key::{Figure, Section, Statistic};
use crate::experiment::results::model_info::BlockKind;
use crate::experiment::statistics::{Estimate, compute_moments};

impl Scenario {
    /// Returns the mean number of transactions in a replication's measured period.
    pub(super) fn count_transactions(&self) -> f64 {
        let is_terminate = |key: &Figure| {
            let index = key.name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let block = index.and_then(|index| self.model_info.blocks.get(index));
            block.is_some_and(|block| block.get_kind() == BlockKind::Terminate)
        };
        let is_entries = |key: &Figure| key.is_statistic(Section::Blocks, Statistic::Entries);
        let terminated = self.sum_means(|key| is_entries(key) && is_terminate(key));
        let resident = self.sum_means(|key| key.is_statistic(Section::Blocks, Statistic::Current));
        if terminated >= resident {
            return terminated + resident;
        }
        // In a closed model the same transactions circulate, so each cycle is a trial.
        let columns = (0..self.keys.len()).filter(|&column| is_entries(&self.keys[column]));
        columns.map(|column| self.average_column(column)).fold(0.0, f64::max)
    }

    /// Returns what to add to Student's half-width if the majority of `values` are equal. The others then
    /// count a rare event, and the upper limit of a Poisson count `k` is near `k + z√k + (z² + 2) / 3`,
    /// of which Student's interval lacks the last term.
    pub(super) fn compute_skew_margin(&self, key: &Figure, values: &[f64]) -> f64 {
        if !key.is_user_defined() {
            return 0.0;
        }
        let mut present = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
        present.sort_by(f64::total_cmp);
        let Some(&median) = present.get(present.len() / 2) else { return 0.0 };
        let deviations =
            present.iter().map(|value| (value - median).abs()).filter(|&size| size > 0.0);
        if !(1..present.len().div_ceil(2)).contains(&deviations.clone().count()) {
            return 0.0;
        }
        let z = Normal::standard().inverse_cdf(f64::midpoint(self.design.confidence, 1.0));
        (z * z + 2.0) / 3.0 * compute_moments(deviations).0 / present.len() as f64
    }

    /// Returns the half-width of `estimate`, given that all its values are equal.
    pub(super) fn bound_unobserved_event(&self, key: &Figure, estimate: &Estimate) -> f64 {
        let is_user_defined = key.is_user_defined();
        let is_count = key.is_metric() && self.design.count_metrics.contains(&key.figure);
        let trials_per_replication = match key.get_statistic() {
            _ if is_user_defined && self.transaction_count == 0.0 => 0.0,
            _ if self.model_info.is_deterministic || key.is_in(Section::Clock) => return 0.0,
            _ if is_count => 1.0,
            // A savevalue that stays 0 may count events, so one would change it by 1.
            _ if key.is_in(Section::Savevalues) && estimate.mean == 0.0 => 1.0,
            _ if is_user_defined => self.transaction_count,
            // A built-in statistic of a rare event is 0. Any other constant is fixed by the model.
            _ if estimate.mean != 0.0 => return 0.0,
            Some(Statistic::FirstLimit | Statistic::Columns) => return 0.0,
            Some(
                Statistic::MeanWait
                | Statistic::AverageTime
                | Statistic::AverageNonzeroTime
                | Statistic::AverageContent
                | Statistic::Mean
                | Statistic::StandardDeviation
                | Statistic::Utilization
                | Statistic::Throughput,
            ) => self.transaction_count.max(1.0),
            // One event changes a replication's count by 1.
            _ => 1.0,
        };
        let probability =
            -(1.0 - self.design.confidence).ln() / (trials_per_replication * estimate.count as f64);
        if is_count { probability } else { probability * estimate.mean.abs().max(1.0) }
    }
}
