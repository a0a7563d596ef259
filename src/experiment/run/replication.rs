//! Drives one replication to each point at which it is measured.

use gpss_runtime::{CommandMetadata, RunTarget};

use super::sampling::Sampler;
use super::timeline::Timeline;
use crate::experiment::results::{Design, RunLength};
use crate::experiment::statistics::trend::WINDOW_COUNT;
use crate::{Error, ErrorKind, Model, Stop};

/// The minimum number of steps between samples, in a run whose end time is not known in advance.
/// The stride grows to `1 / WINDOW_COUNT` of the steps measured so far.
const MIN_STRIDE: u64 = 16;

/// The progress of one replication.
///
/// A model's commands can loop, so a START is not known to be the last until those after it have
/// run. The caller therefore measures at every point, and keeps the last result.
pub(super) struct ReplicationRunner<'e, 'a, M> {
    pub(super) timeline: Timeline<'e, 'a, M>,
    length: Option<RunLength>,
    has_warmup: bool,
    is_finished: bool,
    /// The step limit that the model had before the replication.
    model_step_limit: u64,
    /// The steps from one sample to the next.
    stride: u64,
    total_steps: u64,
    /// The steps since the statistics were last reset.
    measured_steps: u64,
}

fn get_command(model: &dyn Model) -> Option<CommandMetadata> {
    let command =
        model.report().get_metadata().get_commands().get(model.get_engine().get_command_index());
    command.copied().filter(|command| command.is_in_run)
}

impl<'e, 'a, M: Model> ReplicationRunner<'e, 'a, M> {
    /// Runs the warm-up of a model that is ready to start.
    pub(super) fn warm_up(
        model: &mut M,
        design: &Design,
        mut timeline: Timeline<'e, 'a, M>,
        sampler: &mut Sampler,
    ) -> Result<Self, String> {
        if let Some(warmup) = design.warmup {
            let target = match warmup {
                RunLength::Time(time) => RunTarget::Time(time),
                RunLength::Count(count) => RunTarget::Count(count as f64),
            };
            timeline.run_target(model, target, &mut |_| {}).map_err(|error| error.to_string())?;
            model.reset();
        }
        let has_start =
            model.report().get_metadata().get_commands().iter().any(|command| command.is_start);
        if matches!((design.warmup, design.length), (Some(RunLength::Time(_)), None))
            && has_start
            && !design.is_driven
            && model.report().termination_count() <= 0
        {
            return Err(
                "the model's own START ends within the warm-up; specify a run length".to_owned()
            );
        }
        sampler.start_period(model.report().get_sampling_view());
        let model_step_limit = model.get_engine_mut().set_budget(MIN_STRIDE);
        if design.length.is_none() {
            // `RunTarget::Command` does not renew the step limit. It returns any error that this call
            // hits.
            _ = model.resume();
        }
        model.set_budget(model_step_limit);
        timeline.start_sampling();
        Ok(Self {
            timeline,
            length: design.length,
            has_warmup: design.warmup.is_some(),
            is_finished: false,
            model_step_limit,
            stride: MIN_STRIDE,
            total_steps: 0,
            measured_steps: 0,
        })
    }

    /// Runs to the next measurement point, and returns why its START ended. Returns `None` once the
    /// replication is complete.
    pub(super) fn run_to_measurement(
        &mut self,
        model: &mut M,
        sampler: &mut Sampler,
    ) -> Result<Option<Stop>, String> {
        if self.is_finished {
            return Ok(None);
        }
        let target = match self.length {
            Some(RunLength::Time(end)) => {
                self.is_finished = true;
                return self
                    .run_until(model, end, sampler)
                    .map(Some)
                    .map_err(|error| error.to_string());
            }
            Some(RunLength::Count(count)) => Some(RunTarget::Count(count as f64)),
            // A model that has run through its commands repeats its last START.
            None => get_command(model).is_none().then_some(RunTarget::LastStart),
        };
        let result = match target {
            Some(target) => {
                self.is_finished = true;
                self.run_with_sampling(model, target, sampler).map(Some)
            }
            None => self.run_commands(model, sampler),
        };
        let stop = result.map_err(|error| error.to_string())?;
        if stop.is_some() {
            sampler.record_sample(model.report().get_sampling_view());
        }
        let (start, end) = (model.report().start_time(), model.report().end_time());
        if stop == Some(Stop::NoEvents) && start == end && (self.has_warmup || start > 0.0) {
            return Err(format!("no event is left after the warm-up, which ends at time {start}"));
        }
        Ok(stop)
    }

    /// Runs to time `end`, with a sample at the end of each window.
    fn run_until(&mut self, model: &mut M, end: f64, sampler: &mut Sampler) -> Result<Stop, Error> {
        let start = model.clock().min(end);
        let times: [f64; WINDOW_COUNT] = std::array::from_fn(|window| {
            let remaining_windows = WINDOW_COUNT - 1 - window;
            (end - (end - start) * (remaining_windows as f64 / WINDOW_COUNT as f64)).max(start)
        });
        if self.timeline.has_pauses() {
            for time in times {
                self.timeline.run_target(model, RunTarget::Time(time), &mut |_| {})?;
                sampler.record_sample(model.report().get_sampling_view());
            }
        } else {
            model
                .get_engine_mut()
                .run_with_samples(&times, &mut |view| _ = sampler.record_sample(view))?;
        }
        Ok(Stop::Time)
    }

    /// Stops after a measured START, before the first command that would discard its statistics.
    fn run_commands(
        &mut self,
        model: &mut M,
        sampler: &mut Sampler,
    ) -> Result<Option<Stop>, Error> {
        let mut measured_stop = None;
        while let Some(command) = get_command(model) {
            let ends_period =
                command.is_reset || command.is_clear || command.is_start && !command.is_measured;
            if ends_period && measured_stop.is_some() {
                return Ok(measured_stop);
            }
            let stop = self.run_with_sampling(model, RunTarget::Command, sampler)?;
            if command.is_measured {
                measured_stop = Some(stop);
            }
        }
        self.is_finished = true;
        Ok(measured_stop)
    }

    /// Runs to `target`, with a sample after each stride.
    fn run_with_sampling(
        &mut self,
        model: &mut M,
        target: RunTarget,
        sampler: &mut Sampler,
    ) -> Result<Stop, Error> {
        model.set_budget(self.stride);
        let mut result =
            self.timeline.run_target(model, target, &mut |view| _ = sampler.record_sample(view));
        while result.is_err_and(|error| error.kind() == ErrorKind::OutOfBudget)
            && self.total_steps < self.model_step_limit
        {
            self.total_steps += self.stride;
            let is_new_period = sampler.record_sample(model.report().get_sampling_view());
            self.measured_steps = if is_new_period { 0 } else { self.measured_steps + self.stride };
            // The last stride is the model's own step limit, so that the error names that value.
            self.stride = if self.total_steps < self.model_step_limit {
                MIN_STRIDE.max(self.measured_steps / WINDOW_COUNT as u64)
            } else {
                self.model_step_limit
            };
            model.set_budget(self.stride);
            result = self
                .timeline
                .run_target(model, RunTarget::Resume, &mut |view| _ = sampler.record_sample(view));
        }
        model.set_budget(self.model_step_limit);
        result
    }
}
