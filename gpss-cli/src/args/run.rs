//! The flags of a single run.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use gpss_compiler::{Backend, Options, Overrides, StartOverride};

use crate::args::source::SourceArgs;
use crate::args::values::{parse_assignment, parse_time};

#[derive(Debug, Args)]
pub(crate) struct RunArgs {
    /// Run `START N` instead of the model's START commands
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(crate) start: Option<u64>,
    /// Run to time T instead of the model's START commands
    #[arg(long, value_name = "T", value_parser = parse_time, conflicts_with_all = ["start", "conduct"])]
    pub(crate) until: Option<f64>,

    #[command(flatten)]
    pub(crate) mode_args: ModeArgs,
    /// Commands to execute after the model's own, such as 'SHOW QA$Line'
    #[arg(long, value_name = "COMMANDS")]
    then: Vec<String>,
    /// CONDUCT a PLUS experiment after all other commands
    #[arg(long, value_name = "NAME(ARGUMENTS)")]
    conduct: Option<String>,
    /// Save the model's state to FILE when the run ends
    #[arg(long, value_name = "FILE", conflicts_with_all = ["then", "conduct"])]
    pub(crate) save_snapshot: Option<PathBuf>,
    /// Continue from the snapshot in FILE, which must be of the same model
    #[arg(long, value_name = "FILE", conflicts_with_all = ["then", "conduct", "seed"])]
    pub(crate) resume: Option<PathBuf>,
    /// Sample an expression over time, such as 'Q$Line' or 'busy=S$Agents'
    #[arg(long, value_name = "[NAME=]EXPRESSION", value_parser = parse_series, requires = "every", conflicts_with_all = ["conduct", "save_snapshot", "resume"])]
    pub(crate) series: Vec<(String, String)>,
    /// Clock time between the samples of --series
    #[arg(long, value_name = "T", value_parser = parse_interval, requires = "series")]
    pub(crate) every: Option<f64>,
    /// Wall-clock time limit for each model
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    pub(crate) timeout: Option<Duration>,
    #[command(flatten)]
    pub(crate) trace_args: TraceArgs,
    #[command(flatten)]
    pub(crate) source_args: SourceArgs,
}

/// The flags that select the random numbers and the settings.
#[derive(Debug, Args)]
pub(crate) struct ModeArgs {
    /// Random seed [default: 0]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// Reproduce GPSS World's results exactly, including its random generator and its defects
    #[arg(long, conflicts_with = "seed")]
    pub(crate) gpss_world: bool,
    /// Replace a storage's capacity, or the operand of a name's first EQU
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_assignment)]
    set: Vec<(String, String)>,
}

impl ModeArgs {
    pub(crate) fn to_options(&self) -> Options {
        Options {
            lenient: true,
            world_delimiters: self.gpss_world,
            backend: Backend::Interpreter,
            overrides: Overrides { settings: self.set.clone(), ..Overrides::default() },
            ..Options::default()
        }
    }
}

impl RunArgs {
    /// Returns true if `--then` or `--conduct` appends commands to the model.
    pub(crate) fn has_appended_commands(&self) -> bool {
        !self.then.is_empty() || self.conduct.is_some()
    }

    pub(crate) fn uses_snapshots(&self) -> bool {
        self.save_snapshot.is_some() || self.resume.is_some()
    }

    pub(crate) fn to_options(&self) -> Options {
        let then = (1..).zip(&self.then).map(|(number, text)| match self.then.len() {
            1 => ("--then".to_owned(), text.clone()),
            _ => (format!("--then #{number}"), text.clone()),
        });
        let conduct =
            self.conduct.iter().map(|call| ("--conduct".to_owned(), format!("CONDUCT {call}")));
        let starts = match (self.start, self.until) {
            // A snapshot is of the model as it is written, whichever flag ends the run.
            _ if self.uses_snapshots() => StartOverride::Unchanged,
            (Some(count), _) => StartOverride::Count(count),
            (_, Some(_)) => StartOverride::Removed("--until"),
            _ => StartOverride::Unchanged,
        };
        // The run to `--until` takes the position of this START.
        let start = self
            .until
            .filter(|_| !self.then.is_empty())
            .map(|_| ("--until".to_owned(), "START 1".to_owned()));
        let appended = start.into_iter().chain(then).chain(conduct).collect();
        let options = self.mode_args.to_options();
        let series = self.series.iter().map(|(_, expression)| expression.clone()).collect();
        Options {
            overrides: Overrides { starts, appended, series, ..options.overrides },
            ..options
        }
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Tracing")]
pub(crate) struct TraceArgs {
    /// Write every block entry, refusal and assignment to standard error
    #[arg(long)]
    trace: bool,
    /// Trace only these transactions, such as 1,2,7
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',')]
    trace_transactions: Vec<u64>,
    /// Trace only this time range, such as 100..200, 100.. or ..200
    #[arg(long, value_name = "FROM..TO", value_parser = parse_time_range)]
    trace_times: Option<RangeInclusive<f64>>,
}

impl TraceArgs {
    pub(crate) fn is_enabled(&self) -> bool {
        self.trace || !self.trace_transactions.is_empty() || self.trace_times.is_some()
    }

    /// Returns true if an event of `transaction` at time `clock` passes the filters.
    pub(crate) fn is_traced(&self, transaction: u64, clock: f64) -> bool {
        (self.trace_transactions.is_empty() || self.trace_transactions.contains(&transaction))
            && self.trace_times.as_ref().is_none_or(|times| times.contains(&clock))
    }
}

/// Parses `NAME=EXPRESSION`, or an expression that is its own name.
fn parse_series(text: &str) -> Result<(String, String), &'static str> {
    let is_name = |name: &str| {
        name.chars().all(|character| character.is_alphanumeric() || " _-".contains(character))
    };
    match parse_assignment(text) {
        Ok((name, expression)) if is_name(&name) => Ok((name, expression)),
        _ if text.trim().is_empty() || text.contains(['\n', '\r']) => {
            Err("expected an expression on one line, such as 'Q$Line'")
        }
        _ => Ok((text.trim().to_owned(), text.trim().to_owned())),
    }
}

fn parse_interval(text: &str) -> Result<f64, &'static str> {
    parse_time(text)
        .ok()
        .filter(|&time| time > 0.0)
        .ok_or("expected a positive number, such as 60 or 0.5")
}

pub(super) fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    let timeout = Duration::try_from_secs_f64(parse_time(text)?).unwrap_or(Duration::MAX);
    if timeout.is_zero() { Err("expected more than 0 seconds") } else { Ok(timeout) }
}

/// Parses `FROM..TO`, in which either bound is optional, or a single time.
fn parse_time_range(text: &str) -> Result<RangeInclusive<f64>, &'static str> {
    let (start, end) = text.split_once("..").unwrap_or((text, text));
    let parse_bound =
        |text: &str, default| if text.is_empty() { Ok(default) } else { parse_time(text) };
    let range = parse_bound(start, 0.0)?..=parse_bound(end, f64::INFINITY)?;
    if range.is_empty() { Err("FROM must not be greater than TO") } else { Ok(range) }
}
