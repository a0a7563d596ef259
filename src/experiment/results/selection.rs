//! Selection of the scenarios that meet a target.

use std::ops::{Bound, RangeBounds};

use super::collection::Results;
use super::error::Error;
use super::key::Figure;
use super::scenario::Scenario;
use crate::experiment::statistics::Estimate;

/// A range that the entire confidence interval of a statistic must be within.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub(crate) statistic: String,
    pub(crate) range: (Bound<f64>, Bound<f64>),
}

impl Target {
    /// Creates the target that `statistic` is within `range`, as in `Target::new("wait", ..15.0)`.
    pub fn new(statistic: &str, range: impl RangeBounds<f64>) -> Self {
        Self {
            statistic: statistic.to_owned(),
            range: (range.start_bound().cloned(), range.end_bound().cloned()),
        }
    }

    /// Returns the distance of the interval in `scenario` from the nearer end of the range. It is positive
    /// exactly if the target is met, and negative infinity if the estimate is invalid.
    pub(crate) fn measure_slack(&self, scenario: &Scenario) -> f64 {
        let Ok(key) = scenario.find_statistic(&self.statistic) else { return f64::NEG_INFINITY };
        let (estimate, [low, high]) = (scenario.estimate_statistic(key), self.get_limits());
        let slack = (estimate.low() - low).min(high - estimate.high());
        match evaluate_target(scenario, key, &self.range) {
            TargetStatus::Met => slack.clamp(f64::MIN_POSITIVE, f64::MAX),
            _ if !scenario.can_meet_target(key) || estimate.missing > 0 => f64::NEG_INFINITY,
            _ => slack.min(-f64::MIN_POSITIVE),
        }
    }

    pub(crate) fn get_limits(&self) -> [f64; 2] {
        [(self.range.0, f64::NEG_INFINITY), (self.range.1, f64::INFINITY)].map(|(bound, open)| {
            match bound {
                Bound::Included(limit) | Bound::Excluded(limit) => limit,
                Bound::Unbounded => open,
            }
        })
    }
}

/// The outcome of [`Experiment::search`](crate::Experiment::search). `Display` writes its
/// [`summary`](Self::summary).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    /// One scenario: the best setting that was found, measured on seeds that the search did not use.
    pub results: Results,
    /// True if `results` meet every target.
    pub is_confirmed: bool,
    /// The cost of the setting.
    pub cost: f64,
    /// The number of settings that the search ran.
    pub setting_count: usize,
    /// The number of replications of each of those.
    pub replication_count: usize,
    /// The number of earlier settings that met the targets in the search, but not on fresh seeds.
    pub rejected_count: usize,
    pub(crate) targets: Vec<Target>,
}

impl Search {
    /// Returns the setting that was found, if it is confirmed.
    pub fn cheapest(&self) -> Option<&Scenario> {
        self.results.scenarios().first().filter(|_| self.is_confirmed)
    }
}

/// The result of [`Results::select_scenarios`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection<'a> {
    /// The scenario of minimum cost that meets every target; the first, if several tie.
    pub cheapest: Option<&'a Scenario>,
    /// The cheaper scenarios that miss no target, but for which the data cannot decide one. They are
    /// in order of cost.
    pub undecided: Vec<&'a Scenario>,
}

/// The status for several targets is the greatest of theirs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TargetStatus {
    Met,
    Undecided,
    Missed,
}

fn is_disjoint(estimate: &Estimate, target: &impl RangeBounds<f64>) -> bool {
    let is_below = !(target.start_bound(), Bound::Unbounded).contains(&estimate.high());
    let is_above = !(Bound::Unbounded, target.end_bound()).contains(&estimate.low());
    is_below || is_above
}

fn evaluate_target(
    scenario: &Scenario,
    key: &Figure,
    target: &impl RangeBounds<f64>,
) -> TargetStatus {
    let estimate = scenario.estimate_statistic(key);
    if !scenario.can_meet_target(key) {
        TargetStatus::Missed
    } else if estimate.missing > 0 || !estimate.half_width.is_finite() {
        // The replications with no value are often the worst, as when a quantile overflows its table.
        TargetStatus::Undecided
    } else if target.contains(&estimate.low()) && target.contains(&estimate.high()) {
        TargetStatus::Met
    } else if is_disjoint(&estimate, target) {
        TargetStatus::Missed
    } else {
        TargetStatus::Undecided
    }
}

impl Results {
    /// Like [`cheapest`](Self::cheapest) and [`find_undecided`](Self::find_undecided), for several
    /// `targets` that must all be met. The confidence level applies to each target separately.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if no scenario has the statistic of one of `targets`.
    pub fn select_scenarios(
        &self,
        targets: &[Target],
        cost: impl Fn(&Scenario) -> f64,
    ) -> Result<Selection<'_>, Error> {
        let keys = targets
            .iter()
            .map(|target| self.find_statistic(&target.statistic))
            .collect::<Result<Vec<_>, _>>()?;
        let get_status = |scenario: &Scenario| {
            let statuses = keys.iter().zip(targets).map(|(key, target)| {
                key.map_or(TargetStatus::Undecided, |key| {
                    evaluate_target(scenario, key, &target.range)
                })
            });
            statuses.max().unwrap_or(TargetStatus::Met)
        };
        let iter_scenarios =
            |status| self.scenarios().iter().filter(move |scenario| get_status(scenario) == status);
        let cheapest = iter_scenarios(TargetStatus::Met).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let is_cheaper =
            |scenario: &&Scenario| cheapest.is_none_or(|cheapest| cost(scenario) < cost(cheapest));
        let mut undecided =
            Vec::from_iter(iter_scenarios(TargetStatus::Undecided).filter(is_cheaper));
        undecided.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        Ok(Selection { cheapest, undecided })
    }

    /// Returns the scenario of minimum `cost` whose entire interval for `statistic` is within
    /// `target`; the first, if several tie. A scenario with no steady state, or with a failed or
    /// missing replication, is never selected. See also [`find_undecided`](Self::find_undecided).
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if no scenario has `statistic`.
    pub fn cheapest(
        &self,
        statistic: &str,
        target: impl RangeBounds<f64>,
        cost: impl Fn(&Scenario) -> f64,
    ) -> Result<Option<&Scenario>, Error> {
        Ok(self.select_scenarios(&[Target::new(statistic, target)], cost)?.cheapest)
    }

    /// Returns the settings that cost less than the [`cheapest`](Self::cheapest), and for which the
    /// data cannot decide whether `target` is met: the interval spans its limit, or a replication is
    /// missing. With no cheapest setting, any cost qualifies. They are in order of cost.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if no scenario has `statistic`.
    pub fn find_undecided(
        &self,
        statistic: &str,
        target: impl RangeBounds<f64>,
        cost: impl Fn(&Scenario) -> f64,
    ) -> Result<Vec<&Scenario>, Error> {
        Ok(self.select_scenarios(&[Target::new(statistic, target)], cost)?.undecided)
    }
}
