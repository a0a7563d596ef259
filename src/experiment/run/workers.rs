//! Parallel execution. Each worker keeps one model, and takes jobs until the queue is empty.

use std::collections::HashMap;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use gpss_runtime::results::StatisticPosition;
use rayon::prelude::*;

use super::builder::Experiment;
use super::jobs::JobQueue;
use super::replication::ReplicationRunner;
use super::sampling::Sampler;
use super::timeline::Timeline;
use crate::experiment::results::{
    Design, EARLY_END, Error, Figure, Outcome, Replication, Scenario, Section, WINDOW,
};
use crate::{Replicable, Stop};

/// The maximum number of values in the results of one experiment, which occupy 1 GiB.
const MAX_VALUE_COUNT: u64 = 1 << 27;

pub(super) struct WorkerPool<'e, 'a, M> {
    experiment: &'e Experiment<'a, M>,
    pool: Option<rayon::ThreadPool>,
    completed_count: AtomicU64,
}

impl<'e, 'a, M: Replicable> WorkerPool<'e, 'a, M> {
    pub(super) fn new(
        experiment: &'e Experiment<'a, M>,
        writes_files: bool,
    ) -> Result<Self, Error> {
        // Concurrent replications would corrupt a file that they all write.
        let thread_count = if writes_files { 1 } else { experiment.thread_count };
        let pool = (thread_count > 0)
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(thread_count).build());
        let pool = pool.transpose().map_err(|error| {
            Error::Design(format!("cannot start {thread_count} threads: {error}"))
        })?;
        Ok(Self { experiment, pool, completed_count: AtomicU64::new(0) })
    }

    fn run_in_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Adds the replications in `batch` to each of `scenarios`. Returns `Break` if it is cancelled.
    pub(super) fn run_batch(
        &mut self,
        batch: &[RangeInclusive<u32>],
        scenarios: &mut [Scenario],
    ) -> Result<ControlFlow<()>, Error> {
        let count: u64 = batch.iter().map(|range| range.clone().count() as u64).sum();
        let (planned_count, max_key_count) =
            (self.completed_count.load(Relaxed) + count, AtomicU64::new(0));
        let stored_count =
            count + scenarios.iter().map(|scenario| scenario.replications() as u64).sum::<u64>();
        let is_too_large =
            || max_key_count.load(Relaxed).saturating_mul(stored_count) > MAX_VALUE_COUNT;
        let queue = Mutex::new(JobQueue::new(batch));
        let lock_jobs = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let pop_job = || lock_jobs().pop_job().filter(|_| !is_too_large());
        let work = |_| {
            let (mut worker, mut completed) = (Worker::new(self.experiment), Vec::new());
            while let Some(job) = pop_job() {
                completed.push((job, worker.run_replication(&scenarios[job.scenario], job.number)));
                max_key_count.fetch_max(worker.keys.len().max(32) as u64, Relaxed);
                if !(self.experiment.on_progress)(
                    self.completed_count.fetch_add(1, Relaxed) + 1,
                    planned_count,
                ) {
                    lock_jobs().cancel_at(job);
                }
            }
            completed
        };
        let completed: Vec<_> = self.run_in_pool(|| {
            (0..rayon::current_num_threads())
                .into_par_iter()
                .with_max_len(1)
                .flat_map_iter(work)
                .collect()
        });
        if is_too_large() {
            let value_count = max_key_count.into_inner();
            return Err(Error::Design(format!(
                "{stored_count} replications of {value_count} values each exceed the limit of {MAX_VALUE_COUNT} values"
            )));
        }
        let (jobs, mut parts) = (lock_jobs(), Vec::from_iter(scenarios.iter().map(|_| Vec::new())));
        for (job, replication) in
            completed.into_iter().filter(|&(job, _)| jobs.is_in_complete_round(job))
        {
            parts[job.scenario].push(replication);
        }
        self.run_in_pool(|| {
            scenarios
                .par_iter_mut()
                .zip(parts)
                .for_each(|(scenario, part)| scenario.add_replications(part))
        });
        Ok(if jobs.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

struct Worker<'e, 'a, M> {
    experiment: &'e Experiment<'a, M>,
    /// The model of the previous replication, if it can be reused.
    reusable_model: Option<M>,
    sampler: Sampler,
    /// The keys of the previous replication, which the next one usually shares.
    keys: Arc<[Figure]>,
}

impl<'e, 'a, M: Replicable> Worker<'e, 'a, M> {
    fn new(experiment: &'e Experiment<'a, M>) -> Self {
        Self { experiment, reusable_model: None, sampler: Sampler::default(), keys: Arc::default() }
    }

    fn run_replication(&mut self, scenario: &Scenario, number: u32) -> Replication {
        let seed = self.experiment.design.get_replication_seed(number);
        let is_reused = self.reusable_model.is_some();
        let mut model = self.reusable_model.take().unwrap_or_else(&self.experiment.create_model);
        let is_fresh = is_reused || model.get_engine().is_fresh();
        let setup_result = if is_fresh {
            // The setup commands may write files, so they run only once. An invalid value fails the run.
            scenario
                .setting()
                .for_each(|(input, value)| model.get_engine_mut().prepare_input(input, value));
            model.reseed(seed);
            Ok(())
        } else {
            model.get_engine_mut().reseed_in_place(seed);
            scenario
                .setting()
                .try_for_each(|(input, value)| model.set_input(input, value))
                .map_err(|error| error.to_string())
        };
        let outcome = setup_result
            .and_then(|()| self.run_model(&mut model, &scenario.design))
            .unwrap_or_else(Outcome::Failed);
        // A restart keeps the inputs, which a schedule or a driver may have changed.
        let keeps_inputs = scenario.design.schedule.is_empty() && !scenario.design.is_driven;
        self.reusable_model = (is_fresh && keeps_inputs && !M::HOST_HAS_STATE).then_some(model);
        Replication { number, outcome }
    }

    fn run_model(&mut self, model: &mut M, design: &Design) -> Result<Outcome, String> {
        let timeline = Timeline::new(design, &self.experiment.series);
        let mut runner = ReplicationRunner::warm_up(model, design, timeline, &mut self.sampler)?;
        if let Some(drive) = &self.experiment.driver {
            drive(model).map_err(|error| error.to_string())?;
            self.sampler.record_sample(model.report().get_sampling_view());
            return Ok(self.measure_model(model, Stop::Condition, &runner.timeline));
        }
        let mut outcome = None;
        while let Some(stop) = runner.run_to_measurement(model, &mut self.sampler)? {
            outcome = Some(self.measure_model(model, stop, &runner.timeline));
        }
        outcome
            .ok_or_else(|| "the model's commands jump over every START that it reports".to_owned())
    }

    fn measure_model(
        &mut self,
        model: &mut M,
        stop: Stop,
        timeline: &Timeline<'_, '_, M>,
    ) -> Outcome {
        let Experiment { design, metrics, .. } = self.experiment;
        let report = model.report();
        let mut synonyms = HashMap::<_, Vec<_>>::new();
        report.visit_synonyms(&mut |section, label, synonym| {
            let known = synonyms.entry((section, label)).or_default();
            known.extend((!known.contains(&synonym)).then_some(synonym));
        });
        let visit_all = |visit: &mut dyn FnMut(StatisticPosition<'_>, f64)| {
            report.visit_statistics(visit);
            if !synonyms.is_empty() {
                report.visit_statistics(&mut |position, value| {
                    for &entity in
                        synonyms.get(&(position.section, position.entity)).into_iter().flatten()
                    {
                        visit(StatisticPosition { entity, ..position }, value);
                    }
                });
            }
            if stop == Stop::NoEvents {
                visit(EARLY_END, 1.0);
            }
            self.sampler.visit_windows(report, visit);
            timeline.visit_samples(visit);
        };
        let (mut values, mut has_same_keys) = (Vec::with_capacity(self.keys.len()), true);
        visit_all(&mut |position, value| {
            // Checking the first window of a series also covers the others.
            has_same_keys &= position.statistic == WINDOW && position.index > 1
                || self.keys.get(values.len()).is_some_and(|key| key.matches_position(position));
            values.push(value);
        });
        if !has_same_keys || values.len() + metrics.len() != self.keys.len() {
            let mut keys = Vec::new();
            visit_all(&mut |position, _| keys.push(Figure::from_position(position)));
            keys.extend(
                design
                    .metrics
                    .iter()
                    .map(|name| Figure::new(Section::Metrics.as_str(), "", name, 0)),
            );
            self.keys = keys.into();
        }
        values.extend(metrics.iter().map(|metric| metric(model)));
        values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
        Outcome::Measured(Arc::clone(&self.keys), values)
    }
}
