//! The ratio estimator for mean waits in a steady state.
//!
//! A replication with long waits also completes more of them, so the plain mean of the replications'
//! means is biased low, however many there are. Total wait over total count is not. Each value is
//! replaced by its linearization about that ratio, so Student's interval and pairing still apply.

use super::Scenario;
use crate::experiment::results::key::{Figure, Section, Statistic};

/// With more queues than this, a metric is compared with each alone, and not with every sum of them.
const MAX_SUMMED_QUEUES: usize = 8;
const RELATIVE_TOLERANCE: f64 = 1e-12;

fn replace_nan_with_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}

impl Scenario {
    /// Returns the values whose mean estimates `key`, given its value in each replication.
    pub(super) fn pool_values(&self, key: &Figure, mut values: Vec<f64>) -> Vec<f64> {
        let queues = match key.get_statistic() {
            _ if !self.has_warmup => return values,
            _ if key.is_metric() => self.find_summed_waits(&values),
            Some(Statistic::MeanWait) => vec![key],
            _ => return values,
        };
        for queue in queues {
            let count_key =
                Figure { figure: Statistic::CompletedWaits.as_str().to_owned(), ..queue.clone() };
            let [waits, counts] = [queue, &count_key]
                .map(|key| Vec::from_iter(self.iter_values(key).map(replace_nan_with_zero)));
            let rows = Vec::from_iter((0..values.len()).filter(|&row| !values[row].is_nan()));
            let total_count: f64 = rows.iter().map(|&row| counts[row]).sum();
            let total_wait: f64 = rows.iter().map(|&row| counts[row] * waits[row]).sum();
            let (ratio, mean_count) = (total_wait / total_count, total_count / rows.len() as f64);
            for row in rows.into_iter().filter(|_| total_count > 0.0) {
                values[row] += (counts[row] / mean_count - 1.0) * (waits[row] - ratio);
            }
        }
        values
    }

    /// Returns the mean waits whose sum equals `metric_values` in every replication, if any do. A
    /// metric is opaque code, so only its values can show this.
    pub(super) fn find_summed_waits(&self, metric_values: &[f64]) -> Vec<&Figure> {
        let waits = Vec::from_iter((0..self.keys.len()).filter(|&column| {
            self.keys[column].is_statistic(Section::Queues, Statistic::MeanWait)
        }));
        let is_sum = |columns: &Vec<usize>| {
            self.iter_rows().zip(metric_values).all(|(row, &value)| {
                let Some(row) = row.filter(|_| !value.is_nan()) else { return true };
                let sum: f64 =
                    columns.iter().map(|&column| replace_nan_with_zero(row[column])).sum();
                (sum - value).abs() <= RELATIVE_TOLERANCE * value.abs()
            })
        };
        let select_columns = |mask: usize| {
            Vec::from_iter(
                (0..waits.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| waits[bit]),
            )
        };
        let columns = match waits.len() {
            count @ ..=MAX_SUMMED_QUEUES => (1..1 << count).map(select_columns).find(is_sum),
            _ => waits.iter().map(|&column| vec![column]).find(is_sum),
        };
        columns.into_iter().flatten().map(|column| &self.keys[column]).collect()
    }
}
