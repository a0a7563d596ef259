//! What an experiment does at given times of a replication: it changes inputs and samples series.

use gpss_runtime::results::{Label, SamplingView, StatisticPosition};
use gpss_runtime::{RunTarget, SampleEvent, SampleTimes, run_with_pauses};

use super::builder::Metric;
use crate::experiment::results::{Design, SAMPLE, Section};
use crate::{Error, Model, Stop};

pub(super) struct Timeline<'e, 'a, M> {
    design: &'e Design,
    series: &'e [Metric<'a, M>],
    /// `None` during the warm-up, and if there is no series.
    times: Option<SampleTimes>,
    /// The index of each sample, and the value of each series there.
    samples: Vec<(u32, Vec<f64>)>,
    next_change: usize,
    last_clock: f64,
}

impl<'e, 'a, M: Model> Timeline<'e, 'a, M> {
    pub(super) fn new(design: &'e Design, series: &'e [Metric<'a, M>]) -> Self {
        let series = &series[..design.series.len()];
        Self { design, series, times: None, samples: Vec::new(), next_change: 0, last_clock: 0.0 }
    }

    pub(super) fn start_sampling(&mut self) {
        let interval = self.design.sample_interval.filter(|_| !self.series.is_empty());
        self.times = interval.map(|interval| SampleTimes::new(interval, self.series.len()));
    }

    pub(super) fn has_pauses(&self) -> bool {
        self.times.is_some() || !self.design.schedule.is_empty()
    }

    /// Runs `model` to `target`, and calls `on_pause` wherever it pauses on the way.
    pub(super) fn run_target(
        &mut self,
        model: &mut M,
        target: RunTarget,
        on_pause: &mut dyn FnMut(SamplingView<'_>),
    ) -> Result<Stop, Error> {
        if !self.has_pauses() {
            return model.get_engine_mut().run_target(target, &mut |_| {});
        }
        run_with_pauses(model, target, &mut |_| {}, &mut |model, is_pause| {
            if is_pause {
                on_pause(model.report().get_sampling_view());
            }
            Ok(self.apply_changes(model, is_pause)?.min(self.record_sample(model, is_pause)?))
        })
    }

    /// Sets the inputs that are due, and returns the time of the next change.
    fn apply_changes(&mut self, model: &mut M, is_pause: bool) -> Result<f64, Error> {
        let clock = model.clock();
        if clock < std::mem::replace(&mut self.last_clock, clock) {
            self.next_change = 0;
        }
        while let Some(&(time, ref input, value)) = self.design.schedule.get(self.next_change) {
            // A step limit may have stopped the run among the events of `clock`.
            if time > clock || time == clock && clock > 0.0 && !is_pause {
                return Ok(time);
            }
            model.set_input(input, value)?;
            self.next_change += 1;
        }
        Ok(f64::INFINITY)
    }

    /// Samples the series if they are due, and returns the time of the next sample.
    fn record_sample(&mut self, model: &mut M, is_pause: bool) -> Result<f64, Error> {
        let Some(times) = &mut self.times else { return Ok(f64::INFINITY) };
        match times.take_event(model.report(), is_pause)? {
            Some(SampleEvent::NewPeriod) => self.samples.clear(),
            Some(SampleEvent::Sample(index)) => {
                self.samples.push((index, self.series.iter().map(|sample| sample(model)).collect()))
            }
            None => {}
        }
        Ok(times.get_next_time())
    }

    pub(super) fn visit_samples(&self, visit: &mut dyn FnMut(StatisticPosition<'_>, f64)) {
        let section = Section::Series.as_str();
        for (index, values) in &self.samples {
            for (name, &value) in self.design.series.iter().zip(values) {
                let (entity, index) = (Label::Name(name), index + 1);
                visit(StatisticPosition { section, entity, statistic: SAMPLE, index }, value);
            }
        }
    }
}
