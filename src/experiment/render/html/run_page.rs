//! The page of a single run.

use std::ops::RangeInclusive;
use std::sync::Arc;

use maud::{Markup, html};

use super::{charts, diagram, render_page, render_section, render_series};
use crate::Report;
use crate::experiment::render::table::Table;
use crate::experiment::results::{
    Design, Figure, ModelInfo, Outcome, Replication, Scenario, Series,
};

/// The maximum number of reports that have charts.
const MAX_DETAILED_REPORTS: usize = 16;

/// A self-contained HTML page with the results of a single run. Requires the `html` feature.
///
/// # Examples
///
/// ```
/// gpss::gpss! { model Ticks = "GENERATE 10 \n TERMINATE 1"; }
///
/// let mut ticks = Ticks::seeded(0);
/// ticks.start(3)?;
/// let mut page = gpss::experiment::RunPage::new("Ticks");
/// page.add_report(ticks.report());
/// assert!(page.to_html().contains("From time 0 to 30"));
/// # Ok::<(), gpss::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RunPage {
    title: String,
    warnings: Vec<String>,
    parts: Vec<Markup>,
    report_count: usize,
    /// The index in `parts` that follows the heading of the latest report, and that report's period.
    latest_report: Option<(usize, RangeInclusive<f64>)>,
}

/// Returns `report` as the one replication of a scenario, from which the charts are drawn.
fn build_scenario(model_info: &Arc<ModelInfo>, report: Report<'_>) -> Scenario {
    let (mut keys, mut values) = (Vec::new(), Vec::new());
    report.visit_statistics(&mut |position, value| {
        keys.push(Figure::from_position(position));
        values.push(value);
    });
    let mut scenario =
        Scenario::new(Arc::clone(model_info), Arc::new(Design::default()), Vec::new());
    scenario.add_replications(vec![Replication {
        number: 1,
        outcome: Outcome::Measured(keys.into(), values),
    }]);
    scenario
}

fn render_charts(report: Report<'_>) -> Markup {
    let model_info = Arc::new(ModelInfo::from_report(report));
    let scenario = build_scenario(&model_info, report);
    let charts = [charts::draw_histograms(&scenario), charts::draw_utilizations(&scenario)];
    html! {
        (render_section("Tables and utilization", charts.concat()))
        (render_section("Blocks, with their entry counts", diagram::draw_diagram(&scenario, &model_info.blocks)))
    }
}

impl RunPage {
    /// Creates an empty page with `title`.
    pub fn new(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            warnings: Vec::new(),
            parts: Vec::new(),
            report_count: 0,
            latest_report: None,
        }
    }

    /// Appends the histograms, utilizations, block diagram and text of `report`.
    pub fn add_report(&mut self, report: Report<'_>) {
        let [start, end] = [report.start_time(), report.end_time()].map(crate::Value::Number);
        self.report_count += 1;
        self.parts.push(html! { h2 { "From time " (start) " to " (end) } });
        self.latest_report = Some((self.parts.len(), report.start_time()..=report.end_time()));
        self.parts.push(html! {
            @if self.report_count <= MAX_DETAILED_REPORTS { (render_charts(report)) }
            details open[self.report_count == 1] { summary { "Standard report" } pre { (report) } }
        });
    }

    /// Adds a chart for each of `series`, which must have the same times. They go with the latest report if
    /// they are of its period.
    pub fn add_series(&mut self, series: &[Series<f64>]) {
        let charts =
            series.iter().map(|series| charts::draw_series(series, |&value| (value, None)));
        let section = render_series(charts.collect(), Table::from_sampled_series(series));
        let mut times = series.iter().flat_map(|series| &series.times);
        match &mut self.latest_report {
            Some((index, period)) if times.all(|time| period.contains(time)) => {
                self.parts.insert(*index, section);
                *index += 1;
            }
            _ => self.parts.push(html! { h2 { "Outside any report" } (section) }),
        }
    }

    /// Appends one line of `text`.
    pub fn add_line(&mut self, text: &str) {
        self.parts.push(html! { pre { (text) } });
    }

    /// Puts `text` at the top of the page, as a warning.
    pub fn add_warning(&mut self, text: &str) {
        self.warnings.push(text.to_owned());
    }

    /// Returns the page.
    pub fn to_html(&self) -> String {
        let body = html! {
            p.method { "One run. Its statistics are one sample, with no confidence interval." }
            @for warning in &self.warnings { pre.warning { (warning) } }
            @for part in &self.parts { (part) }
        };
        render_page(&self.title, &body)
    }
}
