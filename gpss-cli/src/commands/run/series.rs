//! Samples `--series` during a single run.

use std::cell::RefCell;

use gpss::experiment::Series;
use gpss::{Error, Generator, Host, Model, Report, Stop};
use gpss_compiler::Plan;
use gpss_interpreter::{Interpreter, Profile};
use gpss_runtime::{MAX_SAMPLES, RunTarget, SampleEvent, SampleTimes, run_with_pauses};

use crate::args::run::RunArgs;
use crate::failure::{ExitStatus, Failure};
use crate::metric::Metric;

pub(super) struct SeriesRecorder<'a> {
    metrics: Vec<Metric<'a>>,
    times: RefCell<Option<SampleTimes>>,
    /// The samples since the last report, RESET or CLEAR.
    series: RefCell<Vec<Series<f64>>>,
}

/// Fails, before a long run, if `--until` and `--every` exceed [`MAX_SAMPLES`].
pub(super) fn check_sample_count(args: &RunArgs) -> Result<(), Failure> {
    match args.until.zip(args.every) {
        Some((end, interval)) if SampleTimes::exceeds_limit(end, interval, args.series.len()) => {
            Err(ExitStatus::InvalidUsage.with_message(format!(
                "`--every {interval}` exceeds the limit of {MAX_SAMPLES} samples in all series"
            )))
        }
        _ => Ok(()),
    }
}

impl<'a> SeriesRecorder<'a> {
    pub(super) fn new(plan: &'a Plan, args: &RunArgs) -> Self {
        let series = args.series.iter().map(|(name, _)| Series {
            name: name.clone(),
            times: Vec::new(),
            values: Vec::new(),
        });
        Self {
            metrics: Metric::list_all(plan),
            times: args.every.map(|interval| SampleTimes::new(interval, args.series.len())).into(),
            series: RefCell::new(series.collect()),
        }
    }

    pub(super) fn warn_of_faults(&self, file_name: &str) {
        for (series, metric) in self.series.borrow().iter().zip(&self.metrics) {
            metric.warn_of_fault(file_name, &series.name);
        }
    }

    /// Removes and returns the samples, if there are any.
    pub(super) fn take_series(&self) -> Option<Vec<Series<f64>>> {
        let mut all_series = self.series.borrow_mut();
        let take_samples = |series: &mut Series<f64>| Series {
            name: series.name.clone(),
            times: std::mem::take(&mut series.times),
            values: std::mem::take(&mut series.values),
        };
        all_series.first()?.times.first()?;
        Some(all_series.iter_mut().map(take_samples).collect())
    }

    /// Runs `model` to `target`, and pauses at each sample time.
    pub(super) fn run_target<G: Generator, H: Host + Clone, P: Profile>(
        &self,
        model: &mut Interpreter<G, H, P>,
        target: RunTarget,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Result<Stop, Error> {
        let Some(times) = &mut *self.times.borrow_mut() else {
            return model.get_engine_mut().run_target(target, on_report);
        };
        run_with_pauses(model, target, on_report, &mut |model, is_pause| {
            match times.take_event(model.report(), is_pause)? {
                Some(SampleEvent::NewPeriod) => _ = self.take_series(),
                Some(SampleEvent::Sample(_)) => {
                    for (series, metric) in self.series.borrow_mut().iter_mut().zip(&self.metrics) {
                        series.times.push(model.clock());
                        series.values.push(metric.sample(model));
                    }
                }
                None => {}
            }
            Ok(times.get_next_time())
        })
    }
}
