//! The tables of a summary, independent of the output format.

use super::summary::Summary;
use crate::experiment::results::{Figure, Scenario, Series};
use crate::experiment::statistics::Estimate;

pub(super) enum Cell {
    Text(String),
    /// `None` if the estimate cannot be computed.
    Estimate(Option<Estimate>),
}

impl Cell {
    pub(super) fn to_text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Estimate(Some(estimate)) => estimate.to_string(),
            Self::Estimate(None) => "no value".to_owned(),
        }
    }
}

pub(super) struct Table {
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<Cell>>,
}

/// Estimates `key` from the successful replications. Returns `None` if there are none.
pub(super) fn try_estimate(scenario: &Scenario, key: &Figure) -> Option<Estimate> {
    scenario.has_measurement().then(|| scenario.estimate_statistic(key))
}

impl Table {
    /// Creates a row per scenario: its inputs, primary statistics and differences from the baseline.
    pub(super) fn from_sweep(summary: &Summary<'_>) -> Self {
        let (keys, baseline) = (summary.primary_statistics(), summary.baseline);
        let mut header =
            Vec::from_iter(summary.results.get_sweeps().iter().map(|(input, _)| input.clone()));
        header.extend(keys.iter().map(ToString::to_string));
        if let Some(baseline) = baseline {
            header.extend(keys.iter().map(|key| format!("{key} less that of {baseline}")));
        }
        let rows = summary.results.scenarios().iter().map(|scenario| {
            let mut row =
                Vec::from_iter(scenario.setting().map(|(_, value)| Cell::Text(value.to_string())));
            row.extend(keys.iter().map(|key| Cell::Estimate(try_estimate(scenario, key))));
            if let Some(baseline) = baseline {
                let differences = keys.iter().map(|key| scenario.minus(baseline, &key.to_string()));
                row.extend(differences.map(|difference| Cell::Estimate(difference.ok())));
            }
            row
        });
        Self { header, rows: rows.collect() }
    }

    /// Creates a row per time, with a column for each of `series`. Returns `None` if there is none.
    fn from_series<T>(series: &[Series<T>], to_cell: impl Fn(&T) -> Cell) -> Option<Self> {
        let header =
            ["Time".to_owned()].into_iter().chain(series.iter().map(|series| series.name.clone()));
        let rows = series.first()?.times.iter().enumerate().map(|(index, time)| {
            let cells = series
                .iter()
                .map(|series| series.values.get(index).map_or(Cell::Estimate(None), &to_cell));
            [Cell::Text(time.to_string())].into_iter().chain(cells).collect()
        });
        Some(Self { header: header.collect(), rows: rows.collect() })
    }

    /// Creates the table of the series of `scenario`, if it has any.
    pub(super) fn from_estimated_series(scenario: &Scenario) -> Option<Self> {
        Self::from_series(&scenario.series(), |&estimate| Cell::Estimate(Some(estimate)))
    }

    /// Creates the table of the `series` of a single run, if it has any.
    pub(super) fn from_sampled_series(series: &[Series<f64>]) -> Option<Self> {
        Self::from_series(series, |&value| match value.is_finite() {
            true => Cell::Text(crate::Value::Number(value).to_string()),
            false => Cell::Estimate(None),
        })
    }

    /// Creates a row per statistic that satisfies `predicate`, except for built-in ones that are always 0 or
    /// have no value.
    pub(super) fn from_scenario(scenario: &Scenario, predicate: impl Fn(&Figure) -> bool) -> Self {
        let estimates = scenario.iter_matching_estimates(predicate).filter(|(key, estimate)| {
            let is_varying = !estimate.is_constant && estimate.half_width.is_normal();
            key.is_metric() || estimate.count > 0 && (estimate.mean != 0.0 || is_varying)
        });
        let rows = estimates.map(|(key, estimate)| {
            vec![Cell::Text(key.to_string()), Cell::Estimate(Some(estimate))]
        });
        Self { header: vec!["Statistic".to_owned(), "Mean".to_owned()], rows: rows.collect() }
    }
}
