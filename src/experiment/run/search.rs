//! The search for the cheapest setting that meets several targets, and its confirmation.

mod optimizer;

use std::ops::RangeInclusive;

use optimizer::Optimizer;

use super::builder::Experiment;
use super::lookup::resolve_statistic;
use super::workers::WorkerPool;
use crate::Replicable;
use crate::experiment::results::{Design, Error, MAX_SCENARIOS, Results, Search, Target};

const MAX_INPUTS: usize = 256;
/// A confirmation has this many times the replications of the search, so half its half-width.
const CONFIRMATION_FACTOR: u32 = 4;
const MAX_CONFIRMATIONS: u32 = 6;

/// Runs single settings of an experiment.
struct Evaluator<'e, 'a, M> {
    pool: WorkerPool<'e, 'a, M>,
    /// Results with no replications, for any one setting.
    template: Results,
}

impl<M: Replicable> Evaluator<'_, '_, M> {
    fn run_setting(
        &mut self,
        design: &Design,
        values: &[f64],
        replications: RangeInclusive<u32>,
    ) -> Result<Results, Error> {
        let mut results =
            Results::new((*self.template.model_info).clone(), fix_sweeps(design, values));
        results.scenarios[0].keys = self.template.scenarios[0].keys.clone();
        let flow = self.pool.run_batch(&[replications], results.get_scenarios_mut())?;
        if flow.is_break() { Err(Error::Stopped) } else { Ok(results) }
    }
}

/// Returns `design` with one of `values` for each sweep.
fn fix_sweeps(design: &Design, values: &[f64]) -> Design {
    let mut fixed = design.clone();
    fixed.sweeps.iter_mut().zip(values).for_each(|(sweep, &value)| sweep.1 = vec![value]);
    fixed
}

impl<M: Replicable> Experiment<'_, M> {
    /// Searches the [sweeps](Self::sweep) for a setting of minimum `cost` that meets all `targets`,
    /// without running every setting. `cost` receives one value per sweep, in order.
    ///
    /// Each setting runs on the same seeds. The best is then run on four times as many fresh seeds. If
    /// it misses a target there, the search continues with a wider margin, up to five times.
    ///
    /// The search is local. It suits targets that change gradually with each input, as service levels
    /// do with staff, and does not prove that no cheaper setting exists.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run). A cancelled search returns [`Error::Stopped`].
    pub fn search(
        &self,
        targets: &[Target],
        cost: impl Fn(&[f64]) -> f64,
    ) -> Result<Search, Error> {
        let (first, last) = (*self.replications.start(), *self.replications.end());
        let replication_count = last.saturating_sub(first).saturating_add(1);
        let confirmation_count = replication_count.saturating_mul(CONFIRMATION_FACTOR);
        let all_replications =
            first..=last.saturating_add(confirmation_count.saturating_mul(MAX_CONFIRMATIONS));
        let mut evaluator = self.prepare_search(targets, &all_replications)?;
        let mut unsampled = self.design.clone();
        unsampled.series.clear();
        let measure_slacks = |results: &Results| {
            Vec::from_iter(targets.iter().map(|target| target.measure_slack(&results.scenarios[0])))
        };
        let levels = self.design.sweeps.iter().map(|(_, values)| values.clone()).collect();
        let mut optimizer = Optimizer::new(levels, targets, &cost);
        let (mut rejected_count, mut last_number) = (0, last);
        loop {
            let (values, is_feasible) = optimizer.find_minimum(&mut |values| {
                Ok(measure_slacks(&evaluator.run_setting(&unsampled, values, first..=last)?))
            })?;
            let numbers = last_number + 1..=last_number + confirmation_count;
            last_number += confirmation_count;
            let results = evaluator.run_setting(&self.design, &values, numbers)?;
            targets
                .iter()
                .try_for_each(|target| results.find_statistic(&target.statistic).map(drop))?;
            let slacks = measure_slacks(&results);
            let is_confirmed = slacks.iter().all(|&slack| slack > 0.0);
            if is_confirmed || !is_feasible || rejected_count + 1 == MAX_CONFIRMATIONS as usize {
                return Ok(Search {
                    results,
                    is_confirmed,
                    cost: cost(&values),
                    setting_count: optimizer.count_settings(),
                    replication_count: replication_count as usize,
                    rejected_count,
                    targets: targets.to_vec(),
                });
            }
            optimizer.widen_margins(&slacks);
            rejected_count += 1;
        }
    }

    fn prepare_search(
        &self,
        targets: &[Target],
        all_replications: &RangeInclusive<u32>,
    ) -> Result<Evaluator<'_, '_, M>, Error> {
        let sweeps = &self.design.sweeps;
        let is_valid = |(_, values): &&(String, Vec<f64>)| {
            (1..=MAX_SCENARIOS).contains(&values.len())
                && values.iter().all(|value| value.is_finite())
        };
        let message = match sweeps.iter().find(|sweep| !is_valid(sweep)) {
            Some((input, _)) => format!(
                "the sweep of `{input}` must have from 1 to {MAX_SCENARIOS} values, all finite"
            ),
            None if !(1..=MAX_INPUTS).contains(&sweeps.len()) => {
                format!(
                    "a search needs from 1 to {MAX_INPUTS} swept inputs, but has {}",
                    sweeps.len()
                )
            }
            None if targets.is_empty() => "a search needs a target".to_owned(),
            None if self.precision_target.is_some() => {
                "a search cannot have a precision".to_owned()
            }
            None if self.replications.clone().nth(1).is_none() => {
                "a search needs at least 2 replications".to_owned()
            }
            None => {
                let design = fix_sweeps(
                    &self.design,
                    &Vec::from_iter(sweeps.iter().map(|sweep| sweep.1[0])),
                );
                design.validate(all_replications)?;
                let model = (self.create_model)();
                for target in targets {
                    resolve_statistic(model.report(), &design.metrics, &target.statistic)?;
                }
                let pool = WorkerPool::new(self, model.report().get_metadata().writes_files())?;
                return Ok(Evaluator { pool, template: self.create_results(&design, &model)? });
            }
        };
        Err(Error::Design(message))
    }
}
