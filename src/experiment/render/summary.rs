//! The content of a summary, which the text and the HTML page share.

use std::collections::HashSet;

use super::notes::describe_design;
use crate::experiment::results::{Figure, Results, Scenario, Search, Section, Statistic, Target};

/// The maximum number of statistics that a sweep with no metrics shows.
const MAX_PRIMARY_STATISTICS: usize = 4;

/// The maximum number of undecided settings that the selection text lists.
const MAX_LISTED_SETTINGS: usize = 5;

/// [`Results`] formatted for reading, as returned by [`Results::summary`]. `Display` writes text,
/// and with the `html` feature `to_html` returns a page.
#[derive(Clone, Debug)]
pub struct Summary<'a> {
    pub(super) results: &'a Results,
    /// The text of a target, and the cheapest scenario that meets it.
    pub(super) selection: Option<(String, Option<&'a Scenario>)>,
    undecided: Vec<&'a Scenario>,
    pub(super) baseline: Option<&'a Scenario>,
    /// The search that produced the results, if one did.
    pub(super) search: Option<&'a Search>,
    targets: Vec<Target>,
}

impl<'a> Summary<'a> {
    /// Reports `selection` as the [cheapest](Results::cheapest) scenario that meets `target`, which is
    /// text such as `wait < 15`.
    #[must_use]
    pub fn with_selection(self, target: &str, selection: Option<&'a Scenario>) -> Self {
        Self { selection: Some((target.to_owned(), selection)), ..self }
    }

    /// Also reports the cheaper scenarios that are [`undecided`](Results::find_undecided) for the
    /// target of [`with_selection`](Self::with_selection).
    #[must_use]
    pub fn with_undecided(self, undecided: Vec<&'a Scenario>) -> Self {
        Self { undecided, ..self }
    }

    /// Also shows the statistic of each of `targets`.
    #[must_use]
    pub fn with_targets(self, targets: Vec<Target>) -> Self {
        Self { targets, ..self }
    }

    /// Reports each scenario's [difference](Scenario::minus) from `baseline`.
    #[must_use]
    pub fn with_baseline(self, baseline: &'a Scenario) -> Self {
        Self { baseline: Some(baseline), ..self }
    }

    pub(super) fn with_search(self, search: &'a Search) -> Self {
        Self { search: Some(search), targets: search.targets.clone(), ..self }
    }

    pub(super) fn is_sweep(&self) -> bool {
        self.search.is_none() && !self.results.design.sweeps.is_empty()
    }

    /// Describes the replication numbers, run length, warm-up, seed and confidence level.
    pub(super) fn describe_method(&self) -> String {
        let scenarios = self.results.scenarios();
        let longest = scenarios.iter().max_by_key(|scenario| scenario.replications());
        let numbers = Vec::from_iter(
            longest
                .iter()
                .flat_map(|scenario| &scenario.replications)
                .map(|replication| replication.number),
        );
        let ranges = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first} to {last}"),
            _ => run[0].to_string(),
        });
        let qualifier = if scenarios.iter().all(|scenario| scenario.replications() == numbers.len())
        {
            ""
        } else {
            ", or fewer"
        };
        let start_times = scenarios.iter().flat_map(|scenario| {
            let column = scenario.find_clock_column(Statistic::StartTime);
            column.into_iter().flat_map(|column| scenario.iter_column(column))
        });
        let start_times = Vec::from_iter(start_times.filter(|time| !time.is_nan()));
        format!(
            "Replications {}{qualifier}. {}",
            Vec::from_iter(ranges).join(" and "),
            describe_design(&self.results.design, &start_times)
        )
    }

    pub(super) fn describe_selection(&self) -> Option<String> {
        const ADVICE: &str = "A wide interval needs more or longer replications; a missing value needs a change to the model or metric.";
        if let Some(search) = self.search {
            return Some(search.describe_outcome());
        }
        let (target, selection) = self.selection.as_ref()?;
        let conclusion = match selection {
            Some(_) if !self.is_sweep() => format!("The target {target} is met."),
            Some(scenario) => format!("The cheapest setting with {target} is {scenario}."),
            None => format!("No setting is sure to have {target}."),
        };
        let mut listed = Vec::from_iter(
            self.undecided.iter().take(MAX_LISTED_SETTINGS).map(ToString::to_string),
        );
        if self.undecided.len() > listed.len() {
            listed.push(format!("and {} more", self.undecided.len() - listed.len()));
        }
        let cheaper = if selection.is_some() { "these cheaper settings" } else { "these settings" };
        Some(match listed.join("; ") {
            _ if self.undecided.is_empty() => conclusion,
            _ if !self.is_sweep() => {
                format!("The data cannot decide whether the target {target} is met.\n{ADVICE}")
            }
            listed => {
                format!("{conclusion}\nThe data cannot decide for {cheaper}: {listed}.\n{ADVICE}")
            }
        })
    }

    pub(super) fn describe_ineffective_inputs(&self) -> impl Iterator<Item = String> {
        let inputs = self.results.find_ineffective_inputs().into_iter();
        inputs.map(|input| {
            format!("The swept values of {input} changed no statistic in any replication.")
        })
    }

    /// Returns the statistics that a sweep shows: the metrics, or else the mean waits, or else the
    /// utilizations. Those of the targets follow.
    pub fn primary_statistics(&self) -> Vec<&'a Figure> {
        let find_keys = |predicate: &dyn Fn(&Figure) -> bool, max_count| {
            let mut seen = HashSet::new();
            let keys = self.results.scenarios().iter().flat_map(|scenario| scenario.keys.iter());
            let keys = keys.filter(|&key| predicate(key) && seen.insert(key)).take(max_count);
            Some(Vec::from_iter(keys)).filter(|keys| !keys.is_empty())
        };
        let find_statistic = |statistic, max_count| {
            find_keys(&|key| key.get_statistic() == Some(statistic), max_count)
        };
        let is_queue_time =
            |key: &Figure| key.is_statistic(Section::Queues, Statistic::AverageTime);
        let is_target = |key: &Figure| {
            self.targets
                .iter()
                .any(|target| target.statistic.to_uppercase() == key.to_string().to_uppercase())
        };
        let mut keys = find_keys(
            &|key| key.is_metric() || self.search.is_some() && is_target(key),
            usize::MAX,
        )
        .or_else(|| find_statistic(Statistic::MeanWait, MAX_PRIMARY_STATISTICS))
        // Results of 0.1.0 have only this wait.
        .or_else(|| find_keys(&is_queue_time, MAX_PRIMARY_STATISTICS))
        .or_else(|| find_statistic(Statistic::Utilization, MAX_PRIMARY_STATISTICS))
        .or_else(|| find_statistic(Statistic::EndTime, 1))
        .unwrap_or_default();
        keys.extend(
            find_keys(&|key| is_target(key) && !keys.contains(&key), usize::MAX)
                .unwrap_or_default(),
        );
        keys
    }
}

impl Results {
    /// Returns the results formatted for reading, as text or as an HTML page.
    pub fn summary(&self) -> Summary<'_> {
        Summary {
            results: self,
            selection: None,
            undecided: Vec::new(),
            targets: Vec::new(),
            baseline: None,
            search: None,
        }
    }
}
