//! INTEGRATE: continuous variables, advanced between events.
//!
//! A step is planned in full, without regard to the horizon, and then committed. A pause inside
//! it only reads its interpolant, so pausing changes no result.

mod evaluation;
mod method;
mod signature;
mod step_control;
mod threshold;
mod workload;

use method::{STAGE_COUNT, TimeStep};
use signature::Signature;
use threshold::Threshold;
use workload::Workload;

use crate::collections::Store;
use crate::execution::{ExecResult, Program, Simulation};
use crate::interface::{Capacities, Layout, StoreId};
use crate::language::{Block, Body, Name, Slot};

/// A variable under INTEGRATE.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Integral {
    #[cfg_attr(snapshots, serde(skip))]
    name: Name,
    /// `None` until its command has run.
    derivative: Option<Body>,
    is_suspended: bool,
    thresholds: [Option<Threshold>; 2],
    /// The value at the start of the current step.
    origin: f64,
    /// The rounding error of `origin`, for compensated summation.
    residual: f64,
    /// The value at `Integrator::search_start`.
    value_at_search_start: f64,
    /// The largest magnitude that it has had.
    peak: f64,
    /// When it last grew from a negligible value.
    growth_start: f64,
    /// The slope at each stage of the current step.
    slopes: [f64; STAGE_COUNT],
    /// The change in slope that rounding in the operands of the derivative can cause.
    slope_noise: f64,
    rates: evaluation::Rates,
    /// The value before the last step, if that step crossed a discontinuity.
    value_before_jump: Option<f64>,
    sliding: Option<evaluation::Sliding>,
}

impl Integral {
    fn is_running(&self) -> bool {
        self.derivative.is_some() && !self.is_suspended
    }

    pub(super) fn iter_bodies(&mut self) -> impl Iterator<Item = &mut Body> {
        let levels = self.thresholds.iter_mut().flatten().map(|threshold| &mut threshold.body);
        self.derivative.iter_mut().chain(levels)
    }
}

#[cfg(snapshots)]
impl Integral {
    pub(super) fn get_name(&self) -> Option<Name> {
        self.derivative.map(|_| self.name)
    }

    /// Completes an integral from a snapshot with its `name`. Returns `None` unless each body, with
    /// its block if it has one, `is_valid`.
    pub(super) fn restore(
        self,
        name: Option<Name>,
        is_valid: &dyn Fn(Body, Option<Block>) -> bool,
    ) -> Option<Self> {
        let mut thresholds = self.thresholds.iter().flatten();
        let is_valid =
            self.derivative.map_or(name.is_none(), |body| name.is_some() && is_valid(body, None))
                && thresholds.all(|threshold| is_valid(threshold.body, Some(threshold.block)));
        is_valid.then_some(Self { name: name.unwrap_or_default(), ..self })
    }
}

#[cfg(snapshots)]
impl Integrator {
    /// Returns true if the integrator, from a snapshot taken at `now`, keeps the clock valid.
    pub(super) fn is_valid(&self, now: f64) -> bool {
        let is_past = |time: f64| time.is_sign_positive() && time <= now;
        self.paused_step
            .is_none_or(|step| is_past(step.start) && now <= step.end && step.end.is_finite())
            && self.search_start.is_none_or(is_past)
            && self.controller.proposed_length > 0.0
    }
}

/// The state that all integrated variables share.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Integrator {
    /// Set while derivatives and thresholds are being evaluated.
    #[cfg_attr(snapshots, serde(skip))]
    signature: Option<Signature>,
    controller: step_control::Controller,
    /// The step that contains the clock, during a pause.
    paused_step: Option<TimeStep>,
    /// When the search for a crossing began, while no event is pending.
    search_start: Option<f64>,
    workload: Workload,
}

/// The state of the integrated variables.
#[derive(Clone)]
pub(crate) struct Integration<S: Layout> {
    pub(crate) integrals: S::Integrals<Integral>,
    /// One item, or none in a model without INTEGRATE.
    pub(super) integrators: S::Integrators<Integrator>,
}

impl<S: Layout> Integration<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self {
            integrals: Store::with_capacity(capacities[StoreId::Integrals]),
            integrators: Store::with_capacity(capacities[StoreId::Integrators]),
        }
    }

    /// Returns false if a store cannot be allocated.
    #[must_use]
    pub(crate) fn restart(&mut self) -> bool {
        self.integrals.reset_to_len(self.integrals.capacity())
            & self.integrators.reset_to_len(self.integrators.capacity())
    }

    /// Discards the step in progress, and resumes every variable. The INTEGRATE commands stay in effect.
    pub(crate) fn clear(&mut self) {
        self.integrals.for_each_mut(|integral| integral.is_suspended = false);
        self.integrators.for_each_mut(|integrator| *integrator = Integrator::default());
    }
}

impl<S: Layout> Simulation<S> {
    /// Panics in a model with no INTEGRATE.
    fn get_integrator(&mut self) -> &mut Integrator {
        &mut self.integration.integrators[0]
    }

    /// Makes integration restart from the present state, which has been changed during a pause.
    pub(crate) fn discard_paused_step(&mut self) {
        self.integration
            .integrators
            .for_each_mut(|item| (item.paused_step, item.search_start) = (None, None));
    }

    /// Executes INTEGRATE. Each threshold is the body of its level, and the block for its
    /// transactions.
    pub fn define_integral(
        &mut self,
        slot: Slot,
        name: Name,
        derivative: Body,
        thresholds: [Option<(Body, Block)>; 2],
    ) {
        let thresholds = thresholds.map(|threshold| threshold.map(Threshold::new));
        self.integration.integrals[slot.index()] =
            Integral { name, derivative: Some(derivative), thresholds, ..Integral::default() };
    }

    /// Executes INTEGRATION: resumes the integral in `slot` if `running` is true, or else suspends
    /// it.
    pub fn set_integration(&mut self, slot: Slot, running: bool) {
        self.integration.integrals[slot.index()].is_suspended = !running;
    }

    fn iter_running(&self) -> impl Iterator<Item = &Integral> {
        self.integration.integrals.iter().filter(|integral| integral.is_running())
    }

    fn iter_running_mut(&mut self) -> impl Iterator<Item = &mut Integral> {
        self.integration.integrals.iter_mut().filter(|integral| integral.is_running())
    }

    /// Returns a running variable that has a threshold.
    fn find_variable_with_threshold(&self) -> Option<Name> {
        let has_threshold = |integral: &&Integral| integral.thresholds.iter().any(Option::is_some);
        self.iter_running().find(has_threshold).map(|integral| integral.name)
    }

    /// Reads the variables, which a transaction or the host may have assigned since the last step.
    fn load_origins(&mut self) -> ExecResult {
        for index in 0..self.integration.integrals.len() {
            if self.integration.integrals[index].is_running() {
                let value = self.read_user_variable(self.integration.integrals[index].name)?;
                let integral = &mut self.integration.integrals[index];
                if value != integral.origin {
                    (integral.origin, integral.residual, integral.peak) = (value, 0.0, 0.0);
                    (integral.value_before_jump, integral.sliding) = (None, None);
                }
                integral.peak = integral.peak.max(value.abs());
                integral.slope_noise = 0.0;
            }
        }
        Ok(())
    }

    /// Plans the step from the clock towards `due`. It ends at the first threshold crossing.
    fn plan_step<P: Program<Layout = S>>(&mut self, program: &P, due: f64) -> ExecResult<TimeStep> {
        self.load_origins()?;
        let signature = self.evaluate_initial_slopes(program)?;
        self.begin_threshold_search();
        let step = self.select_step(program, signature, due)?;
        self.truncate_at_thresholds(program, step)
    }

    /// Moves to the end of `step`. Returns true if a threshold has made a transaction ready.
    fn commit_step<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        step: TimeStep,
    ) -> ExecResult<bool> {
        self.move_along(step, step.end)?;
        self.evaluate_levels(program)?;
        self.iter_running_mut().for_each(|integral| integral.advance_origin(step));
        let has_crossed = self.commit_thresholds(step)?;
        self.move_along(TimeStep::stationary(step.end), step.end)?;
        Ok(has_crossed)
    }

    /// Saves the state to return to if a search finds no crossing, as the run then ends here.
    fn update_search_start(&mut self, is_searching: bool) {
        if is_searching && self.get_integrator().search_start.is_none() {
            for integral in self.integration.integrals.iter_mut() {
                integral.value_at_search_start = self.names.states[integral.name.index()].value;
            }
        }
        let start = self.get_integrator().search_start.unwrap_or(self.clock.now);
        self.get_integrator().search_start = is_searching.then_some(start);
    }

    /// Integrates up to the next event, at `due`, or to `horizon`. Returns true if it stopped at a
    /// threshold and made a transaction ready.
    #[inline(never)]
    pub(crate) fn integrate<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        due: f64,
        horizon: f64,
    ) -> ExecResult<bool> {
        let target = due.min(horizon);
        let is_endless = target >= f64::MAX && self.find_variable_with_threshold().is_none();
        if is_endless || self.iter_running().next().is_none() {
            return Ok(false);
        }
        self.update_search_start(target >= f64::MAX);
        while self.clock.now < target && !self.watchdog.is_step_limit_reached() {
            self.cursor.evaluating_block = Block::NONE;
            self.check_workload(target)?;
            if let Some(start) = self.get_integrator().search_start
                && self.is_search_exhausted()?
            {
                *self.get_integrator() = Integrator::default();
                return self.set_state(start, |item| item.value_at_search_start).map(|()| false);
            }
            let step = match self.get_integrator().paused_step.take() {
                Some(step) if step.end <= due => step,
                _ => self.plan_step(program, due)?,
            };
            if step.end > horizon {
                self.get_integrator().paused_step = Some(step);
                return self.move_along(step, horizon).map(|()| false);
            }
            let has_crossed = self.commit_step(program, step)?;
            if step.end == due {
                self.get_integrator().workload.record_event(due);
            }
            if has_crossed {
                let count = self.run.termination_count;
                self.get_integrator().workload.record_crossing(step.end, target, count);
                self.get_integrator().search_start = None;
                return Ok(true);
            }
            self.count_step()?;
        }
        Ok(false)
    }
}

/// Bisects between `low`, where `predicate` is taken to be false, and `high`, where it is taken to
/// be true, until they are adjacent numbers or at most `resolution` apart. Returns `high`.
fn bisect<E>(
    (mut low, mut high): (f64, f64),
    resolution: f64,
    mut predicate: impl FnMut(f64) -> Result<bool, E>,
) -> Result<f64, E> {
    loop {
        let middle = f64::midpoint(low, high);
        if middle <= low || middle >= high || high - low <= resolution {
            return Ok(high);
        }
        *if predicate(middle)? { &mut high } else { &mut low } = middle;
    }
}

/// Returns -1, 0 or 1.
fn get_sign(number: f64) -> f64 {
    if number == 0.0 { 0.0 } else { number.signum() }
}
