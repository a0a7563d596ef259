//! Writes the results of experiments in each format.

mod csv;
mod json;
mod query;

use std::io;

use gpss::experiment::{Results, Scenario, Search};

use crate::args::experiment::QueryArgs;
use crate::args::formats::ResultFormat;
use crate::failure::{CommandResult, ExitStatus, Failure};
use crate::output::experiment::csv::CsvWriter;
use crate::output::experiment::json::{serialize_failure, serialize_results};
use crate::output::experiment::query::QueryResult;
use crate::output::terminal::{print_file_header, print_json_line, print_text, report_failure};

pub(crate) enum Measurements {
    Grid(Results),
    Search(Search),
}

/// An experiment that produced results.
pub(crate) struct ExperimentOutcome {
    pub(crate) measurements: Measurements,
    /// The timeout or Ctrl-C that left `measurements` incomplete.
    pub(crate) early_stop: Option<Failure>,
}

pub(crate) struct ResultWriter<'a> {
    format: ResultFormat,
    query_args: &'a QueryArgs,
    csv_writer: CsvWriter,
    /// True if the results of several models follow each other.
    pub(crate) is_batch: bool,
}

impl<'a> ResultWriter<'a> {
    pub(crate) fn new(
        format: ResultFormat,
        query_args: &'a QueryArgs,
        sweeps: &[(String, Vec<f64>)],
    ) -> Self {
        let csv_writer = CsvWriter::new(sweeps.iter().map(|(name, _)| name.clone()).collect());
        Self { format, query_args, csv_writer, is_batch: false }
    }

    /// Writes the `outcome` of one model, reports any failure in it, and returns its exit status.
    /// Returns `Err` only for a write error.
    pub(crate) fn write_outcome(
        &mut self,
        file_name: &str,
        outcome: Result<ExperimentOutcome, Failure>,
    ) -> CommandResult {
        if self.is_batch && self.format == ResultFormat::Text {
            print_file_header(file_name)?;
        }
        let failure = match outcome {
            Ok(ExperimentOutcome { ref measurements, early_stop }) => {
                let (query, query_failure) = match measurements {
                    Measurements::Search(search) => (QueryResult::from_search(search), None),
                    Measurements::Grid(results) => {
                        match QueryResult::from_args(results, self.query_args) {
                            Ok(query) => (query, None),
                            // An invalid query must not discard the replications.
                            Err(failure) => (QueryResult::new(results), Some(failure)),
                        }
                    }
                };
                let failure = early_stop
                    .or(query_failure)
                    .or_else(|| summarize_failed_replications(file_name, query.results));
                self.write_results(file_name, &query, failure.as_ref())?;
                failure
            }
            Err(failure) => {
                if self.format == ResultFormat::Json {
                    print_json_line(&serialize_failure(file_name, &failure))?;
                }
                Some(failure)
            }
        };
        if let Some(failure) = failure.as_ref().filter(|_| self.format == ResultFormat::Csv) {
            self.csv_writer.write_error(file_name, failure)?;
        }
        Ok(failure.as_ref().map_or(ExitStatus::Success, report_failure))
    }

    fn write_results(
        &mut self,
        file_name: &str,
        query: &QueryResult<'_>,
        failure: Option<&Failure>,
    ) -> io::Result<()> {
        match self.format {
            ResultFormat::Text => print_text(&query.summary),
            ResultFormat::Html => print_text(query.summary.to_html() + "\n"),
            ResultFormat::Part => print_json_line(query.results),
            ResultFormat::Csv => self.csv_writer.write_rows(file_name, query),
            ResultFormat::Json => print_json_line(&serialize_results(file_name, query, failure)),
        }
    }
}

/// Returns a failure with the number of failed replications in `results`, unless that is 0.
fn summarize_failed_replications(file_name: &str, results: &Results) -> Option<Failure> {
    let failure_count = results.scenarios().iter().flat_map(Scenario::failures).count();
    (failure_count > 0).then(|| {
        let message = format!("{failure_count} of the replications failed");
        ExitStatus::RunFailed.with_message(message).with_file_name(file_name)
    })
}
