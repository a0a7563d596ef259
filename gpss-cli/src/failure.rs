//! Exit statuses, and the error type of the subcommands.

use std::io;

use gpss::experiment::Error as ExperimentError;

use crate::hint::FlagHint;
use crate::interrupt::{INTERRUPT_EXIT_CODE, is_interrupted};

/// The exit status of the process. With several files, the highest status is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ExitStatus {
    Success = 0,
    InvalidModel = 1,
    /// The status that clap uses for a usage error.
    InvalidUsage = 2,
    RunFailed = 3,
    ReportsDiffer = 4,
    Interrupted = INTERRUPT_EXIT_CODE as isize,
}

impl ExitStatus {
    /// Returns a [`Failure`] with this status and `message`.
    pub(crate) fn with_message(self, message: impl Into<String>) -> Failure {
        Failure { status: self, message: message.into(), hint: None }
    }
}

/// An error that ends the processing of one file, or of the subcommand.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) status: ExitStatus,
    pub(crate) message: String,
    pub(crate) hint: Option<FlagHint>,
}

impl Failure {
    /// Returns the failure for an experiment that Ctrl-C or `--timeout` stopped. `progress` ends the
    /// message.
    pub(crate) fn from_early_stop(progress: &str) -> Self {
        let (status, cause) = match is_interrupted() {
            true => (ExitStatus::Interrupted, "Ctrl-C"),
            false => (ExitStatus::RunFailed, "`--timeout`"),
        };
        status.with_message(format!("stopped by {cause} {progress}"))
    }

    /// Prefixes the message with `file_name`.
    pub(crate) fn with_file_name(self, file_name: &str) -> Self {
        Self { message: format!("{file_name}: {}", self.message), ..self }
    }

    pub(crate) fn with_hint(self, hint: Option<FlagHint>) -> Self {
        Self { hint, ..self }
    }
}

/// Converts an error in writing the results. A closed pipe ends the command with success.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        let is_closed = error.kind() == io::ErrorKind::BrokenPipe;
        let status = if is_closed { ExitStatus::Success } else { ExitStatus::RunFailed };
        status.with_message(format!("cannot write the results: {error}"))
    }
}

impl From<ExperimentError> for Failure {
    fn from(error: ExperimentError) -> Self {
        match error {
            ExperimentError::Stopped => {
                Self::from_early_stop("before every scenario had completed one replication")
            }
            ExperimentError::Failed(_) => ExitStatus::RunFailed.with_message(error.to_string()),
            _ => ExitStatus::InvalidUsage.with_message(error.to_string()),
        }
    }
}

/// Returns the value of the JSON and CSV field `status` for a file that ended with `failure`.
pub(crate) fn get_status_name(failure: Option<&Failure>) -> &'static str {
    match failure.map_or(ExitStatus::Success, |failure| failure.status) {
        ExitStatus::Success => "ok",
        ExitStatus::InvalidModel => "wrong_model",
        ExitStatus::InvalidUsage => "wrong_usage",
        ExitStatus::RunFailed | ExitStatus::ReportsDiffer => "failed_run",
        ExitStatus::Interrupted => "interrupted",
    }
}

/// The result of a subcommand. `Err` holds a failure that has not been printed yet.
pub(crate) type CommandResult = Result<ExitStatus, Failure>;
