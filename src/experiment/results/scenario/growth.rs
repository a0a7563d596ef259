//! Detection of growing time series, and of the overload that rules out a steady state.

use super::Scenario;
use crate::experiment::results::key::{Figure, Section, Statistic};
use crate::experiment::statistics::trend::{self, WINDOW_COUNT};

/// The minimum fraction of the growth in transactions that must be blocked to count as a backlog.
const MIN_BLOCKED_FRACTION: f64 = 0.5;

/// In a queue that is served in order, the unfinished waits hardly change the mean, even under overload.
/// If they multiply it by more than this, some transactions are deadlocked or starved.
const MAX_UNFINISHED_WAIT_FACTOR: f64 = 2.0;
/// Those waits must also have lasted this share of the run, or a queue that is rarely used would qualify.
const MIN_UNFINISHED_WAIT_SHARE: f64 = 0.25;

#[derive(Clone, Debug, Default)]
pub(super) struct Growth {
    /// The column of the first window of each series that keeps growing.
    series: Vec<usize>,
    /// True if a backlog grows after a warm-up, which declares that a steady state is expected.
    is_overloaded: bool,
    /// The `mean_wait` of each queue whose unfinished waits are much longer than its completed ones.
    understated_waits: Vec<Figure>,
}

impl Scenario {
    pub(super) fn analyze_growth(&self) -> Growth {
        let series = Vec::from_iter(
            self.iter_series_columns()
                .filter(|&first_column| trend::has_upward_trend(&self.get_windows(first_column))),
        );
        let is_overloaded =
            self.has_warmup && series.iter().any(|&first_column| self.is_backlog(first_column));
        let understated_waits = self
            .keys
            .iter()
            .filter(|key| {
                key.is_statistic(Section::Queues, Statistic::MeanWait) && self.is_understated(key)
            })
            .cloned()
            .collect();
        Growth { series, is_overloaded, understated_waits }
    }

    fn is_understated(&self, mean_wait: &Figure) -> bool {
        use Statistic::{AverageContent, AverageTime, Content, MeanWait};
        let [completed, all, final_content, average_content] =
            [MeanWait, AverageTime, Content, AverageContent].map(|statistic| {
                let key = Figure { figure: statistic.as_str().to_owned(), ..mean_wait.clone() };
                self.find_key_column(&key).map_or(f64::NAN, |column| self.average_column(column))
            });
        final_content > 0.0
            && all > MAX_UNFINISHED_WAIT_FACTOR * completed
            && average_content > MIN_UNFINISHED_WAIT_SHARE * final_content
    }

    pub(crate) fn get_understated_waits(&self) -> &[Figure] {
        &self.growth.understated_waits
    }

    /// Returns false if there is no steady state, or if `key` may depend on an understated wait.
    pub(crate) fn can_meet_target(&self, key: &Figure) -> bool {
        let understated = self.get_understated_waits();
        let is_understated = match key.is_metric() && !understated.is_empty() {
            true => {
                let waits = self.find_summed_waits(&Vec::from_iter(self.iter_values(key)));
                waits.is_empty() || waits.into_iter().any(|wait| understated.contains(wait))
            }
            false => understated.contains(key),
        };
        self.is_steady() && !is_understated
    }

    /// Delay and retry chains have no series, so their growth is inferred from their final lengths.
    fn is_backlog(&self, first_column: usize) -> bool {
        match self.keys[first_column].get_section() {
            Some(Section::Queues | Section::UserChains) => true,
            Some(Section::Population) => {
                use Statistic::{Delayed, Interrupted, Pending, Retry};
                let blocked_count = self.sum_means(|key| {
                    matches!(key.get_statistic(), Some(Delayed | Pending | Interrupted | Retry))
                });
                blocked_count
                    >= MIN_BLOCKED_FRACTION * trend::measure_rise(&self.get_windows(first_column))
            }
            _ => false,
        }
    }

    /// Returns false if a queue, user chain, delay chain or retry chain keeps growing after a
    /// warm-up. A run with no warm-up is a terminating simulation, whose results are valid even if
    /// a series is [`growing`](Self::growing).
    pub fn is_steady(&self) -> bool {
        !self.growth.is_overloaded
    }

    /// Iterates over the names of the series with an upward trend, such as `queues.LINE`,
    /// `tables.STAY` or `transactions`.
    pub fn growing(&self) -> impl Iterator<Item = String> {
        self.iter_growing_keys().map(|key| match key.is_in(Section::Population) {
            true => key.section.clone(),
            false => format!("{}.{}", key.section, key.name),
        })
    }

    /// Iterates over the key of the first window of each series with an upward trend.
    pub(crate) fn iter_growing_keys(&self) -> impl Iterator<Item = &Figure> {
        self.growth.series.iter().map(|&first_column| &self.keys[first_column])
    }

    pub(crate) fn is_statistic_steady(&self, key: &Figure) -> bool {
        let is_same_entity = |&first_column: &usize| {
            (&self.keys[first_column].section, &self.keys[first_column].name)
                == (&key.section, &key.name)
        };
        // A metric may depend on anything.
        self.is_steady() || !key.is_metric() && !self.growth.series.iter().any(is_same_entity)
    }

    /// Returns the end time of the initial transient, by MSER on the total queue length, or on the
    /// number of transactions if there is no queue. Returns `None` if the runs are too short, or a
    /// series keeps growing.
    pub fn suggested_warmup(&self) -> Option<f64> {
        let find_series = |section| {
            Vec::from_iter(
                self.iter_series_columns()
                    .filter(|&first_column| self.keys[first_column].is_in(section)),
            )
        };
        let series = Some(find_series(Section::Queues))
            .filter(|series| !series.is_empty())
            .unwrap_or_else(|| find_series(Section::Population));
        let averages = Vec::from_iter(
            series
                .into_iter()
                .map(|first_column| trend::average_windows(&self.get_windows(first_column))),
        );
        let total = Vec::from_iter(
            (0..WINDOW_COUNT).map(|window| averages.iter().map(|means| means[window]).sum()),
        );
        let ([start, end], window_count) =
            (self.get_period()?, trend::find_truncation_point(&total)?);
        self.growth
            .series
            .is_empty()
            .then_some(start + (end - start) * window_count as f64 / WINDOW_COUNT as f64)
    }
}
