//! The flags of an experiment, and of the queries on its results.

use std::ops::{Bound, RangeInclusive};
use std::str::FromStr;

use clap::{Args, value_parser};
use gpss::experiment::Precision;

use crate::args::formats::ResultFormat;
use crate::args::values::{is_same_name, parse_assignment, parse_number, parse_time};
use crate::failure::{ExitStatus, Failure};

/// The maximum number of values in one `--sweep` range.
const MAX_SWEEP_VALUES: f64 = 100_000.0;
const MAX_SWEPT_INDEX: usize = 1000;

#[derive(Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "Experiments")]
pub(crate) struct ExperimentArgs {
    /// Number of replications, or a range of replication numbers [default: 30]
    #[arg(long, value_name = "N|FIRST..LAST", value_parser = parse_replication_range)]
    pub(crate) replications: Option<RangeInclusive<u32>>,
    /// RESET at time T
    #[arg(long, value_name = "T", value_parser = parse_time)]
    pub(crate) warmup: Option<f64>,
    /// RESET after `START N`
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), conflicts_with = "warmup")]
    pub(crate) warmup_count: Option<u64>,
    /// Sweep the values of a STORAGE or EQU, such as Tellers=1..5, Gap=2..3:0.25 or Beds=8,10,15, or of array elements, such as 'Roster[1..24]=2..30'
    #[arg(long, value_name = "NAME=VALUES", value_parser = parse_sweep)]
    pub(crate) sweep: Vec<Sweep>,
    /// Search the sweeps for the cheapest setting that meets every --target, without running them all
    #[arg(long, requires_all = ["sweep", "target"], conflicts_with_all = ["precision", "versus"])]
    pub(crate) search: bool,
    /// Define a custom statistic, such as 'wait=Mean(Desk)+Mean(Till)'
    #[arg(long, value_name = "NAME=EXPRESSION", value_parser = parse_assignment)]
    pub(crate) metric: Vec<(String, String)>,
    /// Add replications until a statistic's half-width is at most SIZE, such as wait=0.5 or wait=2%
    #[arg(long, value_name = "STATISTIC=SIZE", value_parser = parse_precision)]
    pub(crate) precision: Option<(String, Precision)>,
    /// Maximum number of replications for --precision [default: 10000]
    #[arg(long, value_name = "N", requires = "precision")]
    pub(crate) max_replications: Option<u32>,
    /// Confidence level of the intervals [default: 0.95]
    #[arg(long, value_name = "LEVEL", value_parser = parse_fraction)]
    pub(crate) confidence: Option<f64>,
    /// Number of threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    #[command(flatten)]
    pub(crate) query_args: QueryArgs,
}

/// A parsed `--sweep`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sweep {
    pub(crate) name: String,
    /// The indices, from 1, if `name` is an array. Each element is swept separately.
    pub(crate) elements: Option<RangeInclusive<usize>>,
    pub(crate) values: Vec<f64>,
}

impl ExperimentArgs {
    /// Returns the name and the values of each swept input or element.
    pub(crate) fn list_swept_inputs(&self) -> Vec<(String, Vec<f64>)> {
        let inputs = self.sweep.iter().flat_map(|Sweep { name, elements, values }| {
            let names = match elements.clone() {
                Some(indices) => Vec::from_iter(indices.map(|index| format!("{name}[{index}]"))),
                None => vec![name.clone()],
            };
            names.into_iter().map(|name| (name, values.clone()))
        });
        inputs.collect()
    }

    /// Returns true if any of these flags, or `format`, makes `gpss run` an experiment.
    pub(crate) fn is_requested(&self, format: ResultFormat) -> bool {
        *self != Self::default() || format == ResultFormat::Part
    }
}

#[derive(Debug, Default, PartialEq, Args)]
pub(crate) struct QueryArgs {
    /// Find the minimum-cost scenario whose interval meets this limit, such as 'wait<15'. If repeated, all must hold
    #[arg(long, value_name = "STATISTIC<LIMIT", value_parser = parse_target)]
    pub(crate) target: Vec<Target>,
    /// Unit cost of a swept input, such as Doctors=3 [default: 1]
    #[arg(long, value_name = "NAME=COST", value_parser = parse_cost, requires = "target")]
    pub(crate) cost: Vec<(String, f64)>,
    /// Report paired differences from the baseline scenario with these values, one per sweep
    #[arg(long, value_name = "VALUES", value_delimiter = ',', value_parser = parse_number, allow_hyphen_values = true)]
    pub(crate) versus: Vec<f64>,
}

/// Returns true if `name` is that of `input`, or of the array that has it as an element.
fn denotes_input(name: &str, input: &str) -> bool {
    let array = input.split_once('[').map(|(array, _)| array);
    [Some(input), array].into_iter().flatten().any(|other| is_same_name(other, name))
}

impl QueryArgs {
    /// Returns the cost of one unit of `input`. That of an element overrides that of its array.
    pub(crate) fn get_unit_cost(&self, input: &str) -> f64 {
        let costs = self.cost.iter().filter(|(name, _)| denotes_input(name, input));
        costs.max_by_key(|(name, _)| name.len()).map_or(1.0, |&(_, unit_cost)| unit_cost)
    }

    pub(crate) fn list_targets(&self) -> Vec<gpss::experiment::Target> {
        self.target
            .iter()
            .map(|target| gpss::experiment::Target::new(&target.statistic, target.range))
            .collect()
    }

    /// Rejects a `--cost` or `--versus` that does not match `sweeps`, each a name with its values.
    pub(crate) fn check_against_sweeps(
        &self,
        sweeps: &[(String, Vec<f64>)],
    ) -> Result<(), Failure> {
        for (index, (name, _)) in self.cost.iter().enumerate() {
            let message = if !sweeps.iter().any(|(input, _)| denotes_input(name, input)) {
                format!("`--cost` names `{name}`, which is not a swept input")
            } else if self.cost[..index].iter().any(|(earlier, _)| is_same_name(earlier, name)) {
                format!("`--cost` is specified twice for `{name}`")
            } else {
                continue;
            };
            return Err(ExitStatus::InvalidUsage.with_message(message));
        }
        let is_scenario = self.versus.len() == sweeps.len()
            && self.versus.iter().zip(sweeps).all(|(value, (_, values))| values.contains(value));
        if self.versus.is_empty() || is_scenario {
            return Ok(());
        }
        let message = format!(
            "no scenario has the values {:?}: `--versus` needs one value from each sweep",
            self.versus
        );
        Err(ExitStatus::InvalidUsage.with_message(message))
    }
}

/// A parsed `--target`: the confidence interval of `statistic` must be within `range`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    /// The value of the flag, verbatim.
    pub(crate) text: String,
    pub(crate) statistic: String,
    pub(crate) range: (Bound<f64>, Bound<f64>),
}

/// Parses a fraction such as `0.95`, or a percentage such as `95%`.
fn parse_fraction(text: &str) -> Result<f64, String> {
    text.trim()
        .strip_suffix('%')
        .map_or_else(|| parse_number(text), |percent| Ok(parse_number(percent)? / 100.0))
}

fn parse_bounds<T: FromStr>(first: &str, last: &str) -> Option<RangeInclusive<T>> {
    Some(first.trim().parse::<T>().ok()?..=last.trim().parse::<T>().ok()?)
}

/// Parses `N`, which means `1..N`, or `FIRST..LAST`.
fn parse_replication_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or(("1", text));
    parse_bounds(first, last).ok_or("expected a number such as 30, or a range such as 101..200")
}

/// Parses `NAME=VALUES`, `NAME[INDEX]=VALUES` or `NAME[FIRST..LAST]=VALUES`.
fn parse_sweep(text: &str) -> Result<Sweep, String> {
    let (name, values) = parse_assignment(text)?;
    let values = parse_sweep_values(&values)?;
    let Some((array, indices)) = name.strip_suffix(']').and_then(|prefix| prefix.split_once('['))
    else {
        return Ok(Sweep { name, elements: None, values });
    };
    let (first, last) = indices.split_once("..").unwrap_or((indices, indices));
    let range = parse_bounds::<usize>(first, last).filter(|range| {
        !range.is_empty() && *range.start() >= 1 && *range.end() <= MAX_SWEPT_INDEX
    });
    let elements = range.ok_or(format!(
        "expected an index such as [3], or a range such as [1..24], from 1 to {MAX_SWEPT_INDEX}"
    ))?;
    Ok(Sweep { name: array.trim().to_owned(), elements: Some(elements), values })
}

/// Parses `A,B,C` or `FIRST..LAST[:STEP]`.
fn parse_sweep_values(values: &str) -> Result<Vec<f64>, String> {
    let Some((first, rest)) = values.split_once("..") else {
        return values.split(',').map(parse_number).collect();
    };
    let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let (first, last, step) = (parse_number(first)?, parse_number(last)?, parse_number(step)?);
    let step_count = ((last - first) / step).round();
    if !(0.0..MAX_SWEEP_VALUES).contains(&step_count) || (last - first) * step < 0.0 {
        return Err(format!(
            "step {step} must lead from {first} to {last} in fewer than {MAX_SWEEP_VALUES} steps"
        ));
    }
    // A step such as 0.1 is inexact in binary, so each value is rounded to the input's decimal count.
    let decimal_count = count_decimals(first).max(count_decimals(step));
    let values = (0..=step_count as u32)
        .map(|index| parse_number(&format!("{:.decimal_count$}", first + f64::from(index) * step)));
    let mut values = values.collect::<Result<Vec<_>, _>>()?;
    values.pop_if(|value| (*value - last) * step.signum() > 1e-9 * step.abs());
    Ok(values)
}

fn count_decimals(number: f64) -> usize {
    number.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len())
}

/// Parses `STATISTIC=SIZE`, where a percentage is relative to the mean.
fn parse_precision(text: &str) -> Result<(String, Precision), String> {
    let (statistic, size) = parse_assignment(text)?;
    match parse_fraction(&size)? {
        ..=0.0 => Err(format!("SIZE must be greater than 0, but is {size}")),
        fraction if size.ends_with('%') => Ok((statistic, Precision::Relative(fraction))),
        size => Ok((statistic, Precision::Absolute(size))),
    }
}

fn parse_cost(text: &str) -> Result<(String, f64), String> {
    let (name, cost) = parse_assignment(text)?;
    Ok((name, parse_number(&cost)?))
}

fn parse_target(text: &str) -> Result<Target, String> {
    let (statistic, limit) = text
        .split_once(['<', '>'])
        .ok_or("expected STATISTIC<LIMIT or STATISTIC>LIMIT, quoted for the shell")?;
    let limit = match limit.strip_prefix('=') {
        Some(limit) => Bound::Included(parse_number(limit)?),
        None => Bound::Excluded(parse_number(limit)?),
    };
    let range = if text[statistic.len()..].starts_with('<') {
        (Bound::Unbounded, limit)
    } else {
        (limit, Bound::Unbounded)
    };
    Ok(Target { text: text.to_owned(), statistic: statistic.trim().to_owned(), range })
}
