//! The interface between a run and an output format.

use std::io;

use gpss::Report;
use gpss::experiment::Series;

use crate::failure::Failure;

/// Receives the results of single runs, one model after another.
pub(crate) trait ResultSink {
    fn begin_model(&mut self, _file_name: &str) -> io::Result<()> {
        Ok(())
    }

    fn write_report(&mut self, report: Report<'_>) -> io::Result<()>;

    /// Writes the `series` of the period that the latest report covers. They have the same times.
    fn write_series(&mut self, _series: &[Series<f64>]) -> io::Result<()> {
        Ok(())
    }

    /// Writes `line`, which is the value of a SHOW or output of a PLUS experiment.
    fn write_journal_line(&mut self, line: &str) -> io::Result<()>;

    /// Ends the results of the current model. `failure` is `None` if it succeeded.
    fn end_model(&mut self, _failure: Option<&Failure>) -> io::Result<()> {
        Ok(())
    }
}
