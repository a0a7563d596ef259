//! Runs that pause at given times, so that the caller can sample a series or change an input.

use crate::control::{Model, RunTarget, Stop};
use crate::language::{ErrorKind, Fault};
use crate::results::{Error, FaultContext, Report};

/// The maximum number of samples of one measurement period, in all its series together.
pub const MAX_SAMPLES: u32 = 1_000_000;

/// The end of a run, for [`Model::run_sampled`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Until {
    /// As for [`Model::run_until`].
    Time(f64),
    /// As for [`Model::start`].
    Count(u64),
    /// As for [`Model::run`].
    LastStart,
}

impl From<Until> for RunTarget {
    fn from(until: Until) -> Self {
        match until {
            Until::Time(time) => Self::Time(time),
            Until::Count(count) => Self::Count(count as f64),
            Until::LastStart => Self::LastStart,
        }
    }
}

/// What a pause means for a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleEvent {
    /// A measurement period has begun, so any earlier samples are of another.
    NewPeriod,
    /// The clock is at the sample with this index.
    Sample(u32),
}

/// Returns `index` times `interval`. For a decimal `interval`, 3 × 0.1 is exactly 0.3.
pub fn compute_sample_time(index: u32, interval: f64) -> f64 {
    let mut scales = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6].into_iter();
    match scales.find(|&scale| libm::round(interval * scale) / scale == interval) {
        Some(scale) => f64::from(index) * libm::round(interval * scale) / scale,
        None => f64::from(index) * interval,
    }
}

/// The multiples of an interval at which a run is sampled.
#[derive(Clone, Copy, Debug)]
pub struct SampleTimes {
    interval: f64,
    first_index: u32,
    max_count: u32,
    next_index: u32,
    reset_count: Option<u32>,
}

impl SampleTimes {
    /// Creates the times of `series_count` series, for a run that has not begun.
    pub fn new(interval: f64, series_count: usize) -> Self {
        let max_count = (MAX_SAMPLES as usize / series_count.max(1)) as u32;
        Self { interval, max_count, first_index: 0, next_index: 0, reset_count: None }
    }

    /// Returns true if `series_count` series, sampled at `interval` for `duration`, have more than
    /// [`MAX_SAMPLES`] samples.
    pub fn exceeds_limit(duration: f64, interval: f64, series_count: usize) -> bool {
        duration / interval * series_count.max(1) as f64 > MAX_SAMPLES.into()
    }

    /// Returns the time of the next sample.
    pub fn get_next_time(&self) -> f64 {
        compute_sample_time(self.next_index, self.interval)
    }

    /// Returns the event at the state of `report`: at a pause if `is_pause`, and else before a run.
    ///
    /// # Errors
    ///
    /// Fails if the interval is invalid, or there are too many samples.
    pub fn take_event(
        &mut self,
        report: Report<'_>,
        is_pause: bool,
    ) -> Result<Option<SampleEvent>, Error> {
        let state = report.get_state();
        let event = self.advance_to(state.period.now, state.reset_count, is_pause);
        event.map_err(|fault| Error::new(fault, FaultContext::default(), &state))
    }

    fn advance_to(
        &mut self,
        now: f64,
        reset_count: u32,
        is_pause: bool,
    ) -> Result<Option<SampleEvent>, Fault> {
        let fail =
            |rule, value| Err(ErrorKind::ValueOutOfRange.with_message(rule).with_value(value));
        if !(self.interval > 0.0 && self.interval.is_finite()) {
            return fail("the interval of a series must be positive and finite", self.interval);
        }
        if self.reset_count.replace(reset_count) != Some(reset_count) {
            if now / self.interval > f64::from(u32::MAX - 2 * MAX_SAMPLES) {
                return fail(
                    "the interval of a series must exceed the clock divided by 4e9",
                    self.interval,
                );
            }
            self.next_index = (now / self.interval) as u32;
            self.next_index += u32::from(self.get_next_time() < now);
            self.first_index = self.next_index;
            return Ok(Some(SampleEvent::NewPeriod));
        }
        if !is_pause || now < self.get_next_time() {
            return Ok(None);
        }
        if self.next_index - self.first_index > self.max_count {
            return fail(
                "the interval of a series must give at most 1000000 samples in all series",
                self.interval,
            );
        }
        self.next_index += 1;
        Ok(Some(SampleEvent::Sample(self.next_index - 1)))
    }
}

/// Receives a model, with false before its run and true at each pause. Returns the time of the next
/// pause.
pub type PauseHandler<'a, M> = dyn FnMut(&mut M, bool) -> Result<f64, Error> + 'a;

/// Runs `model` to `target`. It pauses after the events of each time that `on_pause` returns, and
/// before the first event after a RESET or CLEAR. Each pause renews the step limit.
///
/// # Errors
///
/// Fails if the run or `on_pause` does.
pub fn run_with_pauses<M: Model + ?Sized>(
    model: &mut M,
    mut target: RunTarget,
    on_report: &mut dyn FnMut(Report<'_>),
    on_pause: &mut PauseHandler<'_, M>,
) -> Result<Stop, Error> {
    let mut pause_time = on_pause(model, false)?;
    loop {
        let engine = model.get_engine_mut();
        engine.set_pause_time(pause_time);
        let result = engine.run_target(target, on_report);
        if !engine.take_pause() {
            return result;
        }
        (pause_time, target) = (on_pause(model, true)?, RunTarget::Resume);
    }
}
