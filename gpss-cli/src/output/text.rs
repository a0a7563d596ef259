//! The results of single runs as standard reports.

use std::io;

use gpss::Report;
use gpss::experiment::Series;

use crate::output::sink::ResultSink;
use crate::output::terminal::{print_file_header, print_text};

pub(super) struct TextSink {
    /// True to print each model's file name before its results.
    pub(super) is_batch: bool,
}

impl ResultSink for TextSink {
    fn begin_model(&mut self, file_name: &str) -> io::Result<()> {
        if self.is_batch { print_file_header(file_name) } else { Ok(()) }
    }

    fn write_report(&mut self, report: Report<'_>) -> io::Result<()> {
        print_text(report)
    }

    fn write_series(&mut self, series: &[Series<f64>]) -> io::Result<()> {
        print_text(format_args!("\n{}", Series::display_table(series)))
    }

    fn write_journal_line(&mut self, line: &str) -> io::Result<()> {
        print_text(format!("{line}\n"))
    }
}
