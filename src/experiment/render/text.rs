//! Results as plain text.

use std::fmt;

use super::notes::{describe_warmup, list_notes};
use super::summary::Summary;
use super::table::{Cell, Table};
use crate::experiment::results::{Results, Series};

/// A longer cell is written in full, but does not widen its column further.
const MAX_COLUMN_WIDTH: usize = 60;

fn write_table(f: &mut fmt::Formatter<'_>, table: Table) -> fmt::Result {
    let mut rows = vec![table.header];
    rows.extend(table.rows.iter().map(|row| row.iter().map(Cell::to_text).collect()));
    let measure_column = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_COLUMN_WIDTH)
    };
    let widths = Vec::from_iter((0..rows[0].len()).map(measure_column));
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
        writeln!(f, "{}", String::from_iter(cells).trim_end())
    })
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "GPSS Experiment Report - {}\n{}\n",
            self.results.title(),
            self.describe_method()
        )?;
        let mut notes = Vec::new();
        match self.results.scenarios() {
            [scenario] if !self.is_sweep() => {
                let primary = self.primary_statistics();
                write_table(
                    f,
                    Table::from_scenario(scenario, |key| {
                        self.search.is_none() || primary.contains(&key)
                    }),
                )?;
                notes.extend(describe_warmup(scenario).into_iter().chain(list_notes(scenario)));
            }
            scenarios => {
                write_table(f, Table::from_sweep(self))?;
                notes.extend(scenarios.iter().flat_map(|scenario| {
                    list_notes(scenario).into_iter().map(move |note| format!("{scenario}: {note}"))
                }));
            }
        }
        for scenario in self.results.scenarios() {
            if let Some(table) = Table::from_estimated_series(scenario) {
                if self.is_sweep() {
                    write!(f, "\n{scenario}")?;
                }
                writeln!(f)?;
                write_table(f, table)?;
            }
        }
        notes.extend(self.describe_ineffective_inputs().chain(self.describe_selection()));
        if notes.is_empty() { Ok(()) } else { writeln!(f, "\n{}", notes.join("\n")) }
    }
}

impl Series<f64> {
    /// Formats the `series` of a single run as one table. They must have the same times.
    pub fn display_table(series: &[Self]) -> impl fmt::Display {
        fmt::from_fn(|f| {
            Table::from_sampled_series(series).map_or(Ok(()), |table| write_table(f, table))
        })
    }
}

/// Writes the [`summary`](Results::summary).
impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}
