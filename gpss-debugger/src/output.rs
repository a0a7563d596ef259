//! The destination of the debugger's text.

use std::fmt::Display;

use gpss_compiler::CommandError;
use gpss_interpreter::stepping::Monitor;

/// The reason why a line of input, or the run that it started, has failed.
#[derive(Debug)]
pub enum Failure {
    /// The GPSS text is invalid.
    Compilation(Box<CommandError>),
    /// Any other failure. The message may have several lines.
    Message(String),
}

impl From<Box<CommandError>> for Failure {
    fn from(error: Box<CommandError>) -> Self {
        Self::Compilation(error)
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Self {
        Self::Message(message.to_owned())
    }
}

/// Receives the results of commands.
pub trait Output: Monitor {
    /// Writes `text`, and then a line break.
    fn write_line(&self, text: &dyn Display);

    /// Reports `failure`. The session continues.
    fn write_failure(&self, failure: &Failure);
}
