//! Runs an experiment in batches of replications, until each scenario has enough.

use std::sync::Arc;

use super::builder::Experiment;
use super::lookup::resolve_statistic;
use super::workers::WorkerPool;
use crate::Replicable;
use crate::experiment::results::{
    Design, Error, Figure, MAX_REPLICATION_NUMBER, Results, Scenario,
};

impl<M: Replicable> Experiment<'_, M> {
    /// Runs the replications. A replication that fails is recorded in the results, with its seed.
    ///
    /// # Errors
    ///
    /// - [`Error::Design`] if the configuration is invalid or exceeds a limit.
    /// - [`Error::Unknown`] if the model lacks a statistic named in
    ///   [`require_statistic`](Self::require_statistic) or [`until_precise`](Self::until_precise).
    /// - [`Error::Stopped`] if [`on_progress`](Self::on_progress) cancels it before every scenario
    ///   has one replication.
    ///
    /// # Panics
    ///
    /// A panic in one of the experiment's closures propagates to the caller.
    pub fn run(&self) -> Result<Results, Error> {
        self.design.validate(&self.replications)?;
        let model = (self.create_model)();
        let mut results = self.create_results(&self.design, &model)?;
        let writes_files = model.report().get_metadata().writes_files();
        drop(model);
        let (first, last) = self.replications.clone().into_inner();
        let max_number = self
            .precision_target
            .as_ref()
            .map_or(last, |target| first.saturating_add(target.max_replications.saturating_sub(1)));
        let mut batch = vec![first..=last.min(max_number); results.scenarios().len()];
        let mut pool = WorkerPool::new(self, writes_files)?;
        while batch.iter().any(|range| !range.is_empty()) {
            let flow = pool.run_batch(&batch, results.get_scenarios_mut())?;
            if results.scenarios().iter().all(|scenario| scenario.replications() == 0) {
                return Err(Error::Stopped);
            }
            for (range, scenario) in batch.iter_mut().zip(results.get_scenarios_mut()) {
                *range = range.end() + 1..=self.plan_batch_end(scenario, *range.end());
            }
            if flow.is_break() {
                break;
            }
        }
        // An entity whose number is computed is known only once a replication has reached it.
        if let Some(target) = &self.precision_target {
            results.find_statistic(&target.statistic)?;
        }
        Ok(results)
    }

    /// Checks `design` against `model`, and returns results with no replications.
    pub(super) fn create_results(&self, design: &Design, model: &M) -> Result<Results, Error> {
        let (mut results, report) = (Results::from_model(design, model)?, model.report());
        self.design.check_warmup(report.get_metadata().get_commands())?;
        let target_name = self.precision_target.iter().map(|target| &target.statistic);
        let mut keys = Vec::new();
        for name in self.required_statistics.iter().chain(target_name) {
            keys.extend(resolve_statistic(report, &self.design.metrics, name)?);
        }
        let keys = Arc::<[Figure]>::from(keys);
        for scenario in results.get_scenarios_mut() {
            scenario.keys = Arc::clone(&keys);
        }
        Ok(results)
    }

    /// Updates `scenario.is_imprecise`, and returns the last replication number of its next batch.
    /// Returns `last_completed` if it needs no more.
    fn plan_batch_end(&self, scenario: &mut Scenario, last_completed: u32) -> u32 {
        let Some(target) = &self.precision_target else { return last_completed };
        // After a failure, more replications would only narrow the interval of a biased mean.
        let Ok(estimate) = scenario.estimate(&target.statistic) else {
            scenario.is_imprecise = true;
            return last_completed;
        };
        let factor = target.precision.compute_width_ratio(&estimate).powi(2);
        scenario.is_imprecise = factor > 1.0;
        if !scenario.is_imprecise || !estimate.is_steady {
            return last_completed;
        }
        let added_count = (scenario.replications() as f64 * (factor.min(4.0) * 1.1 - 1.0)).ceil();
        let max_number = MAX_REPLICATION_NUMBER.min(target.max_replications);
        last_completed.saturating_add(added_count as u32).min(max_number).max(last_completed)
    }
}
