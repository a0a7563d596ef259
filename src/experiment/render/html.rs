//! Results as a self-contained HTML page. `maud` and `plotters` escape all text.

mod charts;
mod diagram;
mod run_page;

use std::ptr;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use run_page::RunPage;

use super::notes::{describe_warmup, list_notes};
use super::summary::Summary;
use super::table::{Cell, Table, try_estimate};
use crate::experiment::results::Scenario;

/// The maximum number of scenarios that are rendered in detail, besides the selected one.
const MAX_DETAILED_SCENARIOS: usize = 16;

const MAX_SERIES_ROWS: usize = 2000;

const STYLE: &str = include_str!("html/style.css");

fn has_caveat(cell: &Cell) -> bool {
    matches!(cell, Cell::Estimate(Some(estimate)) if estimate.has_caveat())
}

fn render_table(content: &Table, selected_row: Option<usize>) -> Markup {
    html! {
        table {
            tr { @for heading in &content.header { th { (heading) } } }
            @for (index, row) in content.rows.iter().enumerate() {
                tr.chosen[selected_row == Some(index)] {
                    @for cell in row { td.doubtful[has_caveat(cell)] { (cell.to_text()) } }
                }
            }
        }
    }
}

fn render_section(heading: &str, charts: Vec<String>) -> Markup {
    html! {
        @if !charts.is_empty() {
            h3 { (heading) }
            .charts { @for chart in charts { (PreEscaped(chart)) } }
        }
    }
}

fn render_page(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}

/// Renders the `charts` of some time series, and their `table` unless it is too long to read.
fn render_series(charts: Vec<String>, table: Option<Table>) -> Markup {
    html! {
        (render_section("Time series", charts))
        @if let Some(table) = table.filter(|table| table.rows.len() <= MAX_SERIES_ROWS) {
            details { summary { "Samples" } (render_table(&table, None)) }
        }
    }
}

impl Summary<'_> {
    /// Returns a self-contained page with the tables, sweep curves, utilizations, queue lengths
    /// over time, histograms, and the block diagram with its entry counts.
    pub fn to_html(&self) -> String {
        let (scenarios, selected) =
            (self.results.scenarios(), self.selection.as_ref().and_then(|&(_, scenario)| scenario));
        let is_selected =
            |scenario: &Scenario| selected.is_some_and(|selected| ptr::eq(scenario, selected));
        let others =
            scenarios.iter().filter(|scenario| !is_selected(scenario)).take(MAX_DETAILED_SCENARIOS);
        let body = html! {
            p.method { (self.describe_method()) }
            @if let Some(text) = self.describe_selection() { p.verdict { (text) } }
            @for warning in self.describe_ineffective_inputs() { p.warning { (warning) } }
            @if self.is_sweep() {
                .charts {
                    (render_table(&Table::from_sweep(self), scenarios.iter().position(is_selected)))
                    @for key in self.primary_statistics() { (PreEscaped(charts::draw_sweep(self.results, key))) }
                }
                @for (index, scenario) in selected.into_iter().chain(others).enumerate() {
                    details open[index == 0] { summary { h2 { (scenario) } } (self.render_scenario(scenario)) }
                }
                @for scenario in scenarios.iter().skip(MAX_DETAILED_SCENARIOS) { @for warning in list_notes(scenario) { p.warning { (scenario) ": " (warning) } } }
            } @else {
                @for scenario in scenarios { (self.render_scenario(scenario)) }
            }
        };
        render_page(self.results.title(), &body)
    }

    fn render_scenario(&self, scenario: &Scenario) -> Markup {
        let estimates = self
            .primary_statistics()
            .into_iter()
            .filter_map(|key| Some((key, try_estimate(scenario, key)?)));
        let charts = [
            charts::draw_queue_lengths(scenario),
            charts::draw_histograms(scenario),
            charts::draw_utilizations(scenario),
        ];
        let series_charts = Vec::from_iter(scenario.series().iter().map(|series| {
            charts::draw_series(series, |estimate| (estimate.mean, Some(estimate.half_width)))
        }));
        let arrays = super::search::group_values(scenario)
            .into_iter()
            .filter(|(_, values)| self.search.is_some() && values.len() > 1);
        let setting_charts =
            Vec::from_iter(arrays.map(|(name, values)| charts::draw_array(name, &values)));
        let diagram = diagram::draw_diagram(scenario, &self.results.model_info.blocks);
        html! {
            @for warning in list_notes(scenario) { p.warning { (warning) } }
            p {
                @for (key, estimate) in estimates { (key) ": " b { (estimate) } ". " }
                (describe_warmup(scenario).unwrap_or_default())
            }
            (render_section("Setting", setting_charts))
            (render_series(series_charts, Table::from_estimated_series(scenario)))
            (render_section("Queues, tables and utilization", charts.concat()))
            (render_section("Blocks, with their mean entry counts", diagram))
            details { summary { "All statistics" } (render_table(&Table::from_scenario(scenario, |_| true), None)) }
        }
    }
}
