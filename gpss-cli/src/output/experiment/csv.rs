//! The results of experiments as CSV.

use std::collections::HashSet;
use std::io::{self, Stdout};
use std::ptr;

use gpss::experiment::{Estimate, Figure, Series};

use crate::failure::Failure;
use crate::output::csv::records::{escape_cell, write_record};
use crate::output::experiment::query::QueryResult;

/// The columns that follow `file` and the swept inputs.
const COLUMNS: [&str; 11] = [
    "kind",
    "section",
    "name",
    "index",
    "figure",
    "mean",
    "half_width",
    "count",
    "missing",
    "is_steady",
    "text",
];

type Row = [String; COLUMNS.len()];

pub(super) struct CsvWriter {
    input_names: Vec<String>,
    /// `None` until the header row is written.
    writer: Option<csv::Writer<Stdout>>,
}

impl CsvWriter {
    pub(super) fn new(input_names: Vec<String>) -> Self {
        Self { input_names, writer: None }
    }

    /// Returns the writer, and writes the header row on the first call.
    fn get_writer(&mut self) -> io::Result<&mut csv::Writer<Stdout>> {
        let needs_header = self.writer.is_none();
        let writer = self.writer.get_or_insert_with(|| csv::Writer::from_writer(io::stdout()));
        if needs_header {
            let is_reserved = |name: &str| {
                COLUMNS.iter().chain(&["file"]).any(|column| column.eq_ignore_ascii_case(name))
            };
            let inputs = self.input_names.iter().map(|name| {
                if is_reserved(name) { format!("setting.{name}") } else { escape_cell(name) }
            });
            let header = ["file".to_owned()].into_iter().chain(inputs);
            write_record(writer, header.chain(COLUMNS.map(str::to_owned)))?;
        }
        Ok(writer)
    }

    pub(super) fn write_error(&mut self, file_name: &str, failure: &Failure) -> io::Result<()> {
        let values = vec![String::new(); self.input_names.len()];
        let row = format_text_row("error", failure.message.lines().next().unwrap_or_default());
        let writer = self.get_writer()?;
        write_record(writer, [escape_cell(file_name)].into_iter().chain(values).chain(row))?;
        writer.flush()
    }

    pub(super) fn write_rows(
        &mut self,
        file_name: &str,
        query: &QueryResult<'_>,
    ) -> io::Result<()> {
        let (writer, scenarios) = (self.get_writer()?, query.results.scenarios());
        let undecided: HashSet<_> = query.undecided.iter().copied().map(ptr::from_ref).collect();
        for scenario in scenarios {
            let is_undecided = undecided.contains(&ptr::from_ref(scenario));
            let is_cheapest = query.cheapest.is_some_and(|cheapest| ptr::eq(cheapest, scenario));
            let estimates =
                scenario.estimates().map(|entry| format_estimate_row("estimate", entry));
            let differences = query.iter_differences(scenario);
            let rows = estimates
                .chain(differences.map(|entry| format_estimate_row("difference", entry)))
                .chain(scenario.series().into_iter().flat_map(format_series_rows))
                .chain(scenario.failures().map(|failure| format_text_row("failure", failure)))
                .chain(scenario.warnings().into_iter().map(|text| format_text_row("warning", text)))
                .chain(is_undecided.then(|| format_text_row("undecided", scenario)))
                .chain(is_cheapest.then(|| format_text_row("cheapest", scenario)));
            for row in rows {
                let values = scenario.setting().map(|(_, value)| value.to_string());
                write_record(
                    writer,
                    [escape_cell(file_name)].into_iter().chain(values).chain(row),
                )?;
            }
        }
        writer.flush()
    }
}

fn format_estimate_row(kind: &str, (statistic, estimate): (&Figure, Estimate)) -> Row {
    let index = if statistic.index > 0 { statistic.index.to_string() } else { String::new() };
    format_row([kind, &statistic.section, &statistic.name, &index, &statistic.figure], estimate)
}

/// Returns a row for each sample, with its time as the index.
fn format_series_rows(Series { name, times, values }: Series) -> Vec<Row> {
    let samples = times.into_iter().zip(values);
    samples
        .map(|(time, estimate)| {
            format_row(["series", "series", &name, &time.to_string(), "value"], estimate)
        })
        .collect()
}

fn format_row(key: [&str; 5], estimate: Estimate) -> Row {
    let [kind, section, name, index, statistic] = key.map(escape_cell);
    let format_number =
        |number: f64| if number.is_finite() { number.to_string() } else { String::new() };
    [
        kind,
        section,
        name,
        index,
        statistic,
        format_number(estimate.mean),
        format_number(estimate.half_width),
        estimate.count.to_string(),
        estimate.missing.to_string(),
        u8::from(estimate.is_steady).to_string(),
        String::new(),
    ]
}

/// Returns a row in which only the columns `kind` and `text` are filled.
fn format_text_row(kind: &str, text: impl std::fmt::Display) -> Row {
    let mut row = Row::default();
    let [kind_cell, .., text_cell] = &mut row;
    (*kind_cell, *text_cell) = (kind.to_owned(), escape_cell(&text.to_string()));
    row
}
