//! The replications of one setting, as a table with a row per replication and a column per
//! statistic.

mod growth;
mod pooling;
mod series;
mod unobserved;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use growth::Growth;
pub use series::Series;

use super::design::Design;
use super::error::{Error, Failure};
use super::key::{Figure, Section, Statistic};
use super::model_info::ModelInfo;
use crate::experiment::statistics::trend::WINDOW_COUNT;
use crate::experiment::statistics::{Estimate, Estimator, compute_moments};

#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    /// The keys, and one value per key.
    Measured(Arc<[Figure]>, Vec<f64>),
    Failed(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Replication {
    pub(crate) number: u32,
    pub(crate) outcome: Outcome,
}

/// The replications of one setting of the swept inputs. `Display` writes the setting, such as
/// `gap = 10`.
///
/// # Examples
///
/// ```
/// gpss::gpss! {
///     model Arrivals(gap: f64 = 10.0) {
///         GENERATE  (Exponential(1,0,Gap))
///         TERMINATE 1
///     }
/// }
///
/// let experiment = gpss::Experiment::new(|| Arrivals::seeded(0)).count(100).sweep("gap", [10, 11]);
/// let results = experiment.run()?;
/// let (fast, slow) = (results.scenario([10])?, results.scenario([11])?);
/// assert_eq!(fast.values("clock.end_time")?.len(), 30);
///
/// // Scenarios share their seeds, so a difference is more precise than either mean.
/// let difference = slow.minus(fast, "clock.end_time")?;
/// assert!(difference.low() > 0.0);
/// assert!(difference.half_width < fast.estimate("clock.end_time")?.half_width);
/// # Ok::<(), gpss::experiment::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scenario {
    model_info: Arc<ModelInfo>,
    pub(crate) design: Arc<Design>,
    setting: Vec<(String, f64)>,
    /// Sorted by number. Each one that succeeded has one value per element of `keys`.
    pub(crate) replications: Vec<Replication>,
    pub(crate) keys: Arc<[Figure]>,
    /// True if the measured period starts after time 0.
    has_warmup: bool,
    growth: Growth,
    /// The mean number of transactions that a replication observed.
    transaction_count: f64,
    pub(crate) is_imprecise: bool,
}

impl Scenario {
    pub(crate) fn new(
        model_info: Arc<ModelInfo>,
        design: Arc<Design>,
        setting: Vec<(String, f64)>,
    ) -> Self {
        Self {
            model_info,
            design,
            setting,
            replications: Vec::new(),
            keys: Arc::default(),
            has_warmup: false,
            growth: Growth::default(),
            transaction_count: 0.0,
            is_imprecise: false,
        }
    }

    /// Adds `replications`. The result does not depend on their order or batching.
    pub(crate) fn add_replications(&mut self, replications: Vec<Replication>) {
        if replications.is_empty() {
            return;
        }
        self.replications.extend(replications);
        self.replications.sort_by_key(|replication| replication.number);
        // The distinct key lists. Many replications share each one.
        let (mut key_lists, mut seen) = (Vec::new(), HashSet::new());
        for replication in &self.replications {
            if let Outcome::Measured(keys, _) = &replication.outcome
                && seen.insert(keys.as_ptr())
            {
                key_lists.push(Arc::clone(keys));
            }
        }
        let mut known = HashSet::new();
        // The scenario may already have required statistics that no replication produced.
        key_lists.push(Arc::clone(&self.keys));
        let mut all_keys: Vec<Figure> = key_lists
            .iter()
            .flat_map(|list| list.iter())
            .filter(|&key| known.insert(key))
            .cloned()
            .collect();
        all_keys.sort_by_cached_key(Figure::get_sort_key);
        self.keys = all_keys.into();
        let columns: HashMap<&Figure, usize> = self.keys.iter().zip(0..).collect();
        let column_maps: HashMap<_, Vec<usize>> = key_lists
            .iter()
            .map(|list| (list.as_ptr(), list.iter().map(|key| columns[key]).collect()))
            .collect();
        let default = Vec::from_iter(self.keys.iter().map(Figure::get_default_value));
        for replication in &mut self.replications {
            if let Outcome::Measured(keys, values) = &mut replication.outcome {
                let mut row_values = default.clone();
                column_maps[&keys.as_ptr()]
                    .iter()
                    .zip(&*values)
                    .for_each(|(&column, &value)| row_values[column] = value);
                (*keys, *values) = (Arc::clone(&self.keys), row_values);
            }
        }
        self.has_warmup = self.get_period().is_some_and(|[start, _]| start > 0.0);
        self.growth = self.analyze_growth();
        self.transaction_count = self.count_transactions();
    }

    fn iter_rows(&self) -> impl Iterator<Item = Option<&[f64]>> + Clone {
        self.replications.iter().map(|replication| {
            if let Outcome::Measured(_, values) = &replication.outcome {
                Some(values.as_slice())
            } else {
                None
            }
        })
    }

    pub(crate) fn iter_column(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.iter_rows().map(move |row| row.map_or(f64::NAN, |row| row[column]))
    }

    /// Iterates over the column of the first window of each time series.
    pub(crate) fn iter_series_columns(&self) -> impl Iterator<Item = usize> {
        let is_complete = |first_column: usize| {
            self.keys
                .get(first_column + WINDOW_COUNT - 1)
                .is_some_and(|key| key.is_window() && key.index as usize == WINDOW_COUNT)
        };
        (0..self.keys.len()).filter(move |&first_column| {
            self.keys[first_column].is_window()
                && self.keys[first_column].index == 1
                && is_complete(first_column)
        })
    }

    /// Returns the series that starts at `first_column`, for each successful replication.
    pub(crate) fn get_windows(&self, first_column: usize) -> Vec<&[f64]> {
        self.iter_rows()
            .flatten()
            .map(|row| &row[first_column..first_column + WINDOW_COUNT])
            .collect()
    }

    /// Returns the mean start and end time of the measured period.
    pub(crate) fn get_period(&self) -> Option<[f64; 2]> {
        let average = |statistic| Some(self.average_column(self.find_clock_column(statistic)?));
        Some([average(Statistic::StartTime)?, average(Statistic::EndTime)?])
    }

    pub(crate) fn find_clock_column(&self, statistic: Statistic) -> Option<usize> {
        self.keys.iter().position(|key| key.is_statistic(Section::Clock, statistic))
    }

    fn find_column(&self, name: &str) -> Result<usize, Error> {
        let upper_case = name.to_uppercase();
        let found = self
            .keys
            .iter()
            .position(|key| !key.is_window() && key.to_string().to_uppercase() == upper_case);
        found.ok_or_else(|| Error::from_unknown_statistic(name))
    }

    fn find_key_column(&self, key: &Figure) -> Option<usize> {
        if self.replications.is_empty() {
            return None;
        }
        let sort_key = key.get_sort_key();
        let start = self.keys.partition_point(|known| known.get_sort_key() < sort_key);
        let mut candidates = self.keys[start..].iter().take_while(|known| known.name == key.name);
        Some(start + candidates.position(|known| known == key)?)
    }

    pub(crate) fn find_statistic(&self, name: &str) -> Result<&Figure, Error> {
        Ok(&self.keys[self.find_column(name)?])
    }

    pub(crate) fn has_measurement(&self) -> bool {
        self.iter_rows().any(|row| row.is_some())
    }

    pub(crate) fn has_same_measurements(&self, other: &Self) -> bool {
        let is_same_row = |(a, b): (Option<&[f64]>, Option<&[f64]>)| {
            a.zip(b).is_some_and(|(a, b)| a.iter().zip(b).all(|(a, b)| a.total_cmp(b).is_eq()))
        };
        self.keys == other.keys && self.iter_rows().zip(other.iter_rows()).all(is_same_row)
    }

    /// Sums the statistics that satisfy `predicate`, each as its mean over the replications.
    pub(crate) fn sum_means(&self, predicate: impl Fn(&Figure) -> bool) -> f64 {
        let columns = (0..self.keys.len()).filter(|&column| predicate(&self.keys[column]));
        columns.map(|column| self.average_column(column)).sum()
    }

    fn average_column(&self, column: usize) -> f64 {
        compute_moments(self.iter_column(column).filter(|value| !value.is_nan())).0
    }

    /// Returns the value of `key` in each replication, even if none of them reached its entity.
    pub(crate) fn iter_values(&self, key: &Figure) -> impl Iterator<Item = f64> {
        let column = self.find_key_column(key);
        let default = key.get_default_value();
        self.iter_rows().map(move |row| {
            row.map_or(f64::NAN, |row| column.map_or(default, |column| row[column]))
        })
    }

    /// Iterates over the name and value of each swept input, in the order of the sweeps.
    pub fn setting(&self) -> impl Iterator<Item = (&str, f64)> {
        self.setting.iter().map(|(input, value)| (input.as_str(), *value))
    }

    /// Returns the value of the swept input `name`, which is case-insensitive.
    pub fn input(&self, name: &str) -> Option<f64> {
        self.setting()
            .find(|(input, _)| input.to_uppercase() == name.to_uppercase())
            .map(|(_, value)| value)
    }

    /// Returns the number of replications, including those that failed.
    pub fn replications(&self) -> usize {
        self.replications.len()
    }

    /// Iterates over the failed replications, in order of number.
    pub fn failures(&self) -> impl Iterator<Item = Failure> {
        self.replications.iter().filter_map(|Replication { number, outcome }| {
            let Outcome::Failed(message) = outcome else { return None };
            Some(Failure {
                replication: *number,
                seed: self.design.get_replication_seed(*number),
                message: message.clone(),
            })
        })
    }

    /// Returns true if [`until_precise`](crate::Experiment::until_precise) stopped before it
    /// reached the requested precision.
    pub fn is_imprecise(&self) -> bool {
        self.is_imprecise
    }

    /// Returns the value of `statistic` in each replication, in order of number. NaN marks a
    /// missing value.
    ///
    /// # Errors
    ///
    /// [`Error::Failed`] if a replication failed, and [`Error::Unknown`] if there is no such
    /// statistic.
    pub fn values(&self, statistic: &str) -> Result<Vec<f64>, Error> {
        self.check_failures()?;
        Ok(self.iter_column(self.find_column(statistic)?).collect())
    }

    /// Estimates the mean of `statistic`, which is a metric's name or a [`Figure`] such as
    /// `queues.line.mean_wait`.
    ///
    /// # Errors
    ///
    /// As for [`values`](Self::values).
    pub fn estimate(&self, statistic: &str) -> Result<Estimate, Error> {
        self.check_failures()?;
        Ok(self.estimate_statistic(self.find_statistic(statistic)?))
    }

    fn check_failures(&self) -> Result<(), Error> {
        self.failures().next().map_or(Ok(()), |failure| Err(Error::Failed(failure)))
    }

    pub(crate) fn estimate_statistic(&self, key: &Figure) -> Estimate {
        self.estimate_values(&self.create_estimator(), key, self.iter_values(key))
    }

    fn estimate_values(
        &self,
        estimator: &Estimator,
        key: &Figure,
        values: impl Iterator<Item = f64>,
    ) -> Estimate {
        let values = self.pool_values(key, values.collect());
        let mut estimate =
            estimator.estimate_mean(values.iter().copied(), self.is_statistic_steady(key));
        estimate.half_width += self.compute_skew_margin(key, &values);
        estimate.widen_if_constant(|| self.bound_unobserved_event(key, &estimate))
    }

    pub(crate) fn create_estimator(&self) -> Estimator {
        Estimator::new(self.design.confidence)
    }

    /// Iterates over the estimate of every statistic, from the successful replications. Each
    /// estimate counts the failed ones as [`missing`](Estimate::missing).
    pub fn estimates(&self) -> impl Iterator<Item = (&Figure, Estimate)> {
        self.iter_matching_estimates(|_| true)
    }

    pub(crate) fn iter_matching_estimates(
        &self,
        predicate: impl Fn(&Figure) -> bool,
    ) -> impl Iterator<Item = (&Figure, Estimate)> {
        let (estimator, keys) = (self.create_estimator(), self.keys.iter().enumerate());
        let keys = keys.filter(move |(_, key)| {
            !key.is_window() && !key.is_in(Section::Series) && predicate(key)
        });
        keys.map(move |(column, key)| {
            (key, self.estimate_values(&estimator, key, self.iter_column(column)))
        })
    }

    /// Estimates `statistic` in this scenario minus `statistic` in `other`. Replications with the
    /// same seed are paired, so the interval is usually narrower than that of either scenario.
    ///
    /// # Errors
    ///
    /// As for [`values`](Self::values), in either scenario.
    pub fn minus(&self, other: &Self, statistic: &str) -> Result<Estimate, Error> {
        self.check_failures().and(other.check_failures())?;
        let key = self.find_statistic(statistic).or_else(|_| other.find_statistic(statistic))?;
        let estimates = [self, other].map(|scenario| scenario.estimate_statistic(key));
        let collect_seeds = |scenario: &Self| {
            Vec::from_iter(
                scenario
                    .replications
                    .iter()
                    .map(|replication| scenario.design.get_replication_seed(replication.number)),
            )
        };
        let [own_values, other_values] = [self, other]
            .map(|scenario| scenario.pool_values(key, scenario.iter_values(key).collect()));
        let other_by_seed: HashMap<u64, f64> =
            collect_seeds(other).into_iter().zip(other_values).collect();
        let pairs = collect_seeds(self).into_iter().zip(own_values);
        let difference = self.create_estimator().estimate_mean(
            pairs.filter_map(|(seed, value)| Some(value - other_by_seed.get(&seed)?)),
            estimates.iter().all(|estimate| estimate.is_steady),
        );
        // An event observed in neither scenario can still be more frequent in one of them.
        let is_unobserved =
            !std::ptr::eq(self, other) && estimates.iter().all(|estimate| estimate.is_constant);
        let bound =
            if is_unobserved { estimates[0].half_width.max(estimates[1].half_width) } else { 0.0 };
        Ok(difference.widen_if_constant(|| bound))
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(
            &Vec::from_iter(self.setting().map(|(input, value)| format!("{input} = {value}")))
                .join(", "),
        )
    }
}
