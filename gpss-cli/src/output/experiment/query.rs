//! Evaluates `--target`, `--cost` and `--versus` on the results of an experiment.

use gpss::experiment::{Estimate, Figure, Results, Scenario, Search, Summary};

use crate::args::experiment::QueryArgs;
use crate::failure::Failure;

/// The results of an experiment, with the scenarios that the query flags select.
pub(super) struct QueryResult<'a> {
    pub(super) results: &'a Results,
    pub(super) summary: Summary<'a>,
    /// The minimum-cost scenario that meets every `--target`.
    pub(super) cheapest: Option<&'a Scenario>,
    /// The cheaper scenarios for which the data cannot decide `--target`.
    pub(super) undecided: Vec<&'a Scenario>,
    /// The search that produced `results`, if one did.
    pub(super) search: Option<&'a Search>,
    /// The scenario that `--versus` names.
    baseline: Option<&'a Scenario>,
    /// The statistics to compare with the baseline.
    compared_statistics: Vec<&'a Figure>,
}

impl<'a> QueryResult<'a> {
    /// Wraps `results` with no scenario selected.
    pub(super) fn new(results: &'a Results) -> Self {
        let summary = results.summary();
        Self {
            results,
            summary,
            cheapest: None,
            undecided: Vec::new(),
            search: None,
            baseline: None,
            compared_statistics: Vec::new(),
        }
    }

    pub(super) fn from_search(search: &'a Search) -> Self {
        Self {
            summary: search.summary(),
            cheapest: search.cheapest(),
            search: Some(search),
            ..Self::new(&search.results)
        }
    }

    pub(super) fn from_args(results: &'a Results, args: &QueryArgs) -> Result<Self, Failure> {
        let (QueryArgs { target: targets, versus, .. }, mut query) = (args, Self::new(results));
        args.check_against_sweeps(results.get_sweeps())?;
        if !targets.is_empty() {
            let compute_cost = |scenario: &Scenario| {
                scenario.setting().map(|(input, value)| value * args.get_unit_cost(input)).sum()
            };
            let text = Vec::from_iter(targets.iter().map(|target| &*target.text)).join(" and ");
            let selection = results.select_scenarios(&args.list_targets(), compute_cost)?;
            (query.cheapest, query.undecided) = (selection.cheapest, selection.undecided);
            query.summary = query
                .summary
                .with_selection(&text, query.cheapest)
                .with_targets(args.list_targets())
                .with_undecided(query.undecided.clone());
        }
        if !versus.is_empty() {
            let baseline = results.scenario(versus.iter().copied())?;
            query.baseline = Some(baseline);
            query.summary = query.summary.with_baseline(baseline);
            query.compared_statistics = query.summary.primary_statistics();
        }
        Ok(query)
    }

    /// Iterates over the paired difference between `scenario` and the baseline, for each primary
    /// statistic. Yields nothing without `--versus`.
    pub(super) fn iter_differences(
        &self,
        scenario: &'a Scenario,
    ) -> impl Iterator<Item = (&'a Figure, Estimate)> {
        self.baseline.into_iter().flat_map(move |baseline| {
            self.compared_statistics.iter().filter_map(move |&statistic| {
                Some((statistic, scenario.minus(baseline, &statistic.to_string()).ok()?))
            })
        })
    }
}
