//! The results of single runs as JSON.

use std::io;

use gpss::Report;
use gpss::experiment::Series;
use serde_json::json;

use crate::failure::{Failure, get_status_name};
use crate::output::sink::ResultSink;
use crate::output::terminal::{print_json_fragment, print_text};

/// Writes one line for each model. Reports are streamed, since they can be large.
#[derive(Default)]
pub(super) struct JsonSink {
    report_count: usize,
    /// The number of the last report, until its series have been written.
    series_report: Option<usize>,
    series: Vec<serde_json::Value>,
    journal: Vec<String>,
}

impl ResultSink for JsonSink {
    fn begin_model(&mut self, file_name: &str) -> io::Result<()> {
        print_json_fragment("{\"file\":", &file_name)?;
        print_text(",\"reports\":[")
    }

    fn write_report(&mut self, report: Report<'_>) -> io::Result<()> {
        let separator = if self.report_count > 0 { "," } else { "" };
        self.report_count += 1;
        self.series_report = Some(self.report_count);
        print_json_fragment(separator, &report)
    }

    fn write_series(&mut self, series: &[Series<f64>]) -> io::Result<()> {
        let report = self.series_report.take();
        self.series.extend(series.iter().map(|Series { name, times, values }| json!({ "report": report, "name": name, "times": times, "values": values })));
        Ok(())
    }

    fn write_journal_line(&mut self, line: &str) -> io::Result<()> {
        self.journal.push(line.to_owned());
        Ok(())
    }

    fn end_model(&mut self, failure: Option<&Failure>) -> io::Result<()> {
        let Self { series, journal, .. } = std::mem::take(self);
        print_json_fragment("],\"journal\":", &journal)?;
        if !series.is_empty() {
            print_json_fragment(",\"series\":", &series)?;
        }
        print_json_fragment(",\"status\":", &get_status_name(failure))?;
        print_json_fragment(",\"error\":", &failure.map(|failure| &failure.message))?;
        print_text("}\n")
    }
}
