//! The results of single runs as CSV, with one row for each statistic.

mod fields;
pub(super) mod records;

use std::io::{self, Stdout};

use gpss::Report;
use gpss::experiment::Series;
use serde_json::Value;

use crate::failure::{Failure, get_status_name};
use crate::output::csv::fields::{Field, INDEX_FIELD, visit_fields};
use crate::output::csv::records::{escape_cell, write_record};
use crate::output::sink::ResultSink;

/// The name of the field that identifies an entity.
const NAME_FIELD: &str = "name";

pub(super) struct CsvSink {
    writer: csv::Writer<Stdout>,
    file_name: String,
    report_count: u64,
    /// The number of the last report, until its series have been written.
    series_report: Option<u64>,
    journal_line_count: u64,
}

/// The columns between `file` and `figure`.
#[derive(Clone, Copy, Default)]
struct RowKey<'a> {
    report: &'a str,
    section: &'a str,
    name: &'a str,
    index: &'a str,
}

impl CsvSink {
    /// Creates the sink, and writes the header row.
    pub(super) fn new() -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(io::stdout());
        let header = ["file", "report", "section", "name", "index", "figure", "value", "text"];
        write_record(&mut writer, header)?;
        Ok(Self {
            writer,
            file_name: String::new(),
            report_count: 0,
            series_report: None,
            journal_line_count: 0,
        })
    }

    fn write_row(&mut self, key: RowKey<'_>, statistic: &str, value: &Value) -> io::Result<()> {
        let (number, text) = match value {
            Value::String(text) => (String::new(), escape_cell(text)),
            Value::Bool(boolean) => (u8::from(*boolean).to_string(), String::new()),
            Value::Number(number) => (number.to_string(), String::new()),
            _ => Default::default(),
        };
        let (file, name) = (escape_cell(&self.file_name), escape_cell(key.name));
        let cells = [&file, key.report, key.section, &name, key.index, statistic, &number, &text];
        write_record(&mut self.writer, cells)
    }
}

impl ResultSink for CsvSink {
    fn begin_model(&mut self, file_name: &str) -> io::Result<()> {
        (self.file_name, self.report_count, self.journal_line_count) = (file_name.to_owned(), 0, 0);
        self.series_report = None;
        Ok(())
    }

    fn write_report(&mut self, report: Report<'_>) -> io::Result<()> {
        self.report_count += 1;
        self.series_report = Some(self.report_count);
        let (report_number, mut section) = (self.report_count.to_string(), "clock");
        let (mut name, mut index) = (String::new(), String::new());
        visit_fields(&report, &mut |Field { depth, name: field_name, value }| {
            match (depth, field_name, value) {
                (0, _, None) => section = field_name,
                (_, _, None) => {}
                (_, NAME_FIELD, Some(value)) => {
                    name = value.as_str().unwrap_or_default().to_owned()
                }
                (_, INDEX_FIELD, Some(Value::String(label))) => index = escape_cell(&label),
                (_, INDEX_FIELD, Some(value)) => index = value.to_string(),
                (_, _, Some(value)) => {
                    let index = if depth > 1 { &index } else { "" };
                    let key = RowKey { report: &report_number, section, name: &name, index };
                    return self.write_row(key, field_name, &value);
                }
            }
            Ok(())
        })?;
        self.writer.flush()
    }

    fn write_series(&mut self, series: &[Series<f64>]) -> io::Result<()> {
        let report = self.series_report.take().map(|number| number.to_string()).unwrap_or_default();
        for Series { name, times, values } in series {
            for (time, &value) in times.iter().zip(values) {
                self.write_row(
                    RowKey { report: &report, section: "series", name, index: &time.to_string() },
                    "value",
                    &value.into(),
                )?;
            }
        }
        self.writer.flush()
    }

    fn write_journal_line(&mut self, line: &str) -> io::Result<()> {
        self.journal_line_count += 1;
        let index = self.journal_line_count.to_string();
        // The journal is text, but the value of a SHOW is usually a number.
        let value = line.parse().map_or_else(|_| line.into(), Value::Number);
        let key = RowKey { section: "journal", index: &index, ..RowKey::default() };
        self.write_row(key, "line", &value)?;
        self.writer.flush()
    }

    fn end_model(&mut self, failure: Option<&Failure>) -> io::Result<()> {
        let key = RowKey { section: "run", ..RowKey::default() };
        self.write_row(key, "status", &get_status_name(failure).into())?;
        if let Some(failure) = failure {
            self.write_row(key, "error", &failure.message.lines().next().into())?;
        }
        self.writer.flush()
    }
}
