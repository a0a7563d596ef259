//! The results of a single run as an HTML page.

use std::io;
use std::path::Path;

use gpss::Report;
use gpss::experiment::{RunPage, Series};

use crate::failure::Failure;
use crate::output::sink::ResultSink;
use crate::output::terminal::print_text;

pub(super) struct HtmlSink(RunPage);

impl Default for HtmlSink {
    fn default() -> Self {
        Self(RunPage::new(""))
    }
}

impl ResultSink for HtmlSink {
    fn begin_model(&mut self, file_name: &str) -> io::Result<()> {
        self.0 =
            RunPage::new(&Path::new(file_name).file_stem().unwrap_or_default().to_string_lossy());
        Ok(())
    }

    fn write_report(&mut self, report: Report<'_>) -> io::Result<()> {
        self.0.add_report(report);
        Ok(())
    }

    fn write_series(&mut self, series: &[Series<f64>]) -> io::Result<()> {
        self.0.add_series(series);
        Ok(())
    }

    fn write_journal_line(&mut self, line: &str) -> io::Result<()> {
        self.0.add_line(line);
        Ok(())
    }

    fn end_model(&mut self, failure: Option<&Failure>) -> io::Result<()> {
        failure.inspect(|failure| self.0.add_warning(&failure.message));
        print_text(self.0.to_html() + "\n")
    }
}
