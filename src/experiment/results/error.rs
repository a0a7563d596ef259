//! The errors of experiments and of queries on their results.

use std::fmt;

/// A replication that ended in a run error.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Failure {
    /// The replication number, from 1.
    pub replication: u32,
    /// The seed that reproduces the error. From 2^53 it is serialized as a string.
    #[cfg_attr(feature = "serde", serde(serialize_with = "super::seed::serialize"))]
    pub seed: u64,
    /// The text of the run error.
    pub message: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "replication {}, with seed {}, failed: {}",
            self.replication, self.seed, self.message
        )
    }
}

impl std::error::Error for Failure {}

/// An error from running an experiment, or from querying or merging its results.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The configuration is invalid, or exceeds a limit.
    Design(String),
    /// [`on_progress`](crate::Experiment::on_progress) cancelled the experiment before every
    /// scenario had one replication.
    Stopped,
    /// No statistic or scenario matches the query.
    Unknown(String),
    /// A replication failed, so a mean of the others could be biased. Holds the first failure.
    Failed(Failure),
    /// The results to be merged overlap, or are not parts of one experiment.
    Mismatch(String),
}

impl Error {
    pub(crate) fn from_unknown_statistic(name: &str) -> Self {
        Self::Unknown(format!(
            "unknown statistic `{name}`: expected a metric name, or a name such as `queues.Line.mean_wait`"
        ))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Design(message) | Self::Unknown(message) | Self::Mismatch(message) => {
                f.write_str(message)
            }
            Self::Stopped => {
                f.write_str("the experiment was stopped before every setting had one replication")
            }
            Self::Failed(failure) => failure.fmt(f),
        }
    }
}

/// The same as `Display`, since this is what `main` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
