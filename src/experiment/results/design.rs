//! The parameters of an experiment that, with the model, determine each replication.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use gpss_runtime::{CommandMetadata, MAX_SAMPLES, SampleTimes};

use super::error::Error;

pub(crate) const MAX_SCENARIOS: usize = 100_000;
/// The highest replication number. Each experiment seed owns a range of more seeds than this.
pub(crate) const MAX_REPLICATION_NUMBER: u32 = 999_999_999;

/// The end of a warm-up or a run: an absolute clock time or a termination count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum RunLength {
    Time(f64),
    Count(u64),
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Design {
    #[cfg_attr(feature = "serde", serde(with = "super::seed"))]
    pub(crate) seed: u64,
    pub(crate) warmup: Option<RunLength>,
    /// `None` if the model's own commands end the run.
    pub(crate) length: Option<RunLength>,
    pub(crate) confidence: f64,
    pub(crate) metrics: Vec<String>,
    pub(crate) sweeps: Vec<(String, Vec<f64>)>,

    /// False in results of 0.1.0, where the seeds of replications wrap around.
    #[cfg_attr(feature = "serde", serde(default))]
    hashes_large_seed: bool,
    /// The name of each time series.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) series: Vec<String>,
    /// The time between the samples of each series.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) sample_interval: Option<f64>,
    /// The time, input and value of each scheduled change, in order of time.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) schedule: Vec<(f64, String, f64)>,
    /// True if a closure runs each replication.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) is_driven: bool,
    /// The metrics that count events, and are not fractions of the transactions.
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) count_metrics: Vec<String>,
}

impl Default for Design {
    fn default() -> Self {
        Self {
            seed: 0,
            warmup: None,
            length: None,
            confidence: 0.95,
            metrics: Vec::new(),
            sweeps: Vec::new(),
            series: Vec::new(),
            sample_interval: None,
            schedule: Vec::new(),
            is_driven: false,
            count_metrics: Vec::new(),
            hashes_large_seed: true,
        }
    }
}

fn find_duplicate<'a>(mut names: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(name.to_uppercase()))
}

impl Design {
    pub(crate) fn get_replication_seed(&self, replication: u32) -> u64 {
        const STRIDE: u64 = MAX_REPLICATION_NUMBER as u64 + 1;
        // A product that wraps around would repeat the replications of a smaller seed.
        let base = match self.hashes_large_seed && self.seed >= u64::MAX / STRIDE {
            true => gpss_runtime::hash_seed_parts([self.seed, 0, 0]),
            false => self.seed.wrapping_mul(STRIDE),
        };
        base.wrapping_add(replication.into())
    }

    /// Rejects a warm-up that a CLEAR in `commands` would discard.
    pub(crate) fn check_warmup(&self, commands: &[CommandMetadata]) -> Result<(), Error> {
        let mut run_commands = commands.iter().skip_while(|command| !command.is_start);
        match run_commands.find(|command| command.is_clear && command.is_in_run) {
            Some(clear) if self.warmup.is_some() && self.length.is_none() => {
                Err(Error::Design(format!(
                    "the CLEAR on line {} would discard the warm-up: specify an end time or a termination count",
                    clear.line.number
                )))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn validate(&self, replications: &RangeInclusive<u32>) -> Result<(), Error> {
        let describe_invalid_length = |(period, length)| match length {
            Some(RunLength::Time(time)) if !(0.0..f64::INFINITY).contains(&time) => Some(format!(
                "the end time of the {period} must be finite and non-negative, but is {time}"
            )),
            Some(RunLength::Count(0)) => {
                Some(format!("the termination count of the {period} must be at least 1, but is 0"))
            }
            _ => None,
        };
        let lengths = [("warm-up", self.warmup), ("run", self.length)];
        let scenario_count = self
            .sweeps
            .iter()
            .fold(1, |product: usize, (_, values)| product.saturating_mul(values.len()));
        let start = if let Some(RunLength::Time(time)) = self.warmup { time } else { 0.0 };
        let is_invalid_sweep = |(_, values): &&(_, Vec<f64>)| {
            values.is_empty() || !values.iter().all(|value| value.is_finite())
        };
        let message = if replications.is_empty()
            || *replications.start() == 0
            || *replications.end() > MAX_REPLICATION_NUMBER
        {
            format!(
                "there must be a replication, numbered from 1 to {MAX_REPLICATION_NUMBER}, but the range is {replications:?}"
            )
        } else if let Some(message) = lengths.into_iter().find_map(describe_invalid_length) {
            message
        } else if let Some(RunLength::Time(end)) = self.length
            && end <= start
        {
            format!(
                "the run must end after time {start}, where measurement starts, but ends at {end}"
            )
        } else if !(self.confidence > 0.0 && f64::midpoint(self.confidence, 1.0) < 1.0) {
            format!(
                "the confidence level must be between 0 and 1, such as 0.95, but is {}",
                self.confidence
            )
        } else if let Some(name) = find_duplicate(self.metrics.iter())
            .or(find_duplicate(self.series.iter()))
            .or(find_duplicate(self.sweeps.iter().map(|sweep| &sweep.0)))
        {
            format!("duplicate metric, series or sweep name `{name}`")
        } else if let Some((input, _)) = self.sweeps.iter().find(is_invalid_sweep) {
            format!("the sweep of `{input}` must have at least one value, and all must be finite")
        } else if scenario_count > MAX_SCENARIOS {
            format!(
                "the sweeps exceed the limit of {MAX_SCENARIOS} settings; a search does not run them all"
            )
        } else if let Some(message) = self.describe_invalid_timeline(start) {
            message
        } else {
            return Ok(());
        };
        Err(Error::Design(message))
    }

    /// Returns the error in the series, the schedule or the driver. Measurement begins at `start`.
    fn describe_invalid_timeline(&self, start: f64) -> Option<String> {
        let is_invalid_change = |&&(time, _, value): &&(f64, String, f64)| {
            !((0.0..f64::INFINITY).contains(&time) && value.is_finite())
        };
        let duration = if let Some(RunLength::Time(end)) = self.length { end - start } else { 0.0 };
        Some(match self.sample_interval {
            None if !self.series.is_empty() => {
                "a series needs the interval between its samples".to_owned()
            }
            Some(interval) if !(interval > 0.0 && interval.is_finite()) => {
                format!("the interval of a series must be positive and finite, but is {interval}")
            }
            Some(interval) if SampleTimes::exceeds_limit(duration, interval, self.series.len()) => {
                format!(
                    "an interval of {interval} exceeds the limit of {MAX_SAMPLES} samples in all series"
                )
            }
            _ if self.is_driven
                && (self.length.is_some()
                    || !self.series.is_empty()
                    || !self.schedule.is_empty()) =>
            {
                "`drive` conflicts with `until`, `count`, `series` and `schedule`".to_owned()
            }
            _ => {
                let (time, input, value) = self.schedule.iter().find(is_invalid_change)?;
                format!(
                    "the schedule of `{input}` has the value {value} at time {time}: both must be finite, and the time must not be negative"
                )
            }
        })
    }

    /// Returns every combination of swept values, with the last sweep varying fastest.
    pub(crate) fn list_settings(&self) -> Vec<Vec<(String, f64)>> {
        self.sweeps.iter().fold(vec![Vec::new()], |settings, (input, values)| {
            let append_value =
                |setting: &Vec<_>, &value| [setting.as_slice(), &[(input.clone(), value)]].concat();
            settings
                .iter()
                .flat_map(|setting| values.iter().map(move |value| append_value(setting, value)))
                .collect()
        })
    }
}
