//! Evaluates derivatives and thresholds at a given time and state.

use super::method::TimeStep;
use super::{Integral, Signature, get_sign};
use crate::execution::{BlockExit, ExecResult, Program, Simulation};
use crate::interface::Layout;
use crate::language::{ErrorKind, Subject};

/// The maximum number of Gauss-Seidel passes over variables that slide at the same time.
const MAX_SLIDING_PASSES: usize = 64;

/// The results of the latest evaluation of one derivative.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Rates {
    /// The latest result of the derivative's body.
    latest: f64,
    /// The body's result with no sliding variable at its opposite value.
    base: f64,
    /// The rate of change.
    pub(super) slope: f64,
}

/// A variable at a discontinuity that pushes it back from both sides, such as an empty tank whose
/// outflow needs a level above 0. It stays there, and all slopes are the mixture of the two sides
/// that keeps it there (Filippov's sliding mode).
#[derive(Clone, Copy, Debug)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Sliding {
    /// The adjacent value on the other side.
    opposite: f64,
    /// The weight of that side in the mixture.
    weight: f64,
}

impl Sliding {
    fn is_stable(self) -> bool {
        0.0 < self.weight && self.weight < 1.0
    }
}

impl<S: Layout> Simulation<S> {
    /// Sets the clock to `time`, and each running variable to its `get_value`.
    pub(super) fn set_state(
        &mut self,
        time: f64,
        mut get_value: impl FnMut(&Integral) -> f64,
    ) -> ExecResult {
        self.clock.now = time;
        for integral in self.integration.integrals.iter().filter(|integral| integral.is_running()) {
            let value = get_value(integral);
            if !value.is_finite() {
                self.fault = ErrorKind::Integration.with_subject(Subject::Name(integral.name));
                return Err(BlockExit::Fault);
            }
            self.names.states[integral.name.index()].value = value;
        }
        Ok(())
    }

    pub(super) fn move_along(&mut self, step: TimeStep, time: f64) -> ExecResult {
        self.set_state(time, |integral| integral.get_value(step, time))
    }

    fn evaluate_derivatives<P: Program<Layout = S>>(&mut self, program: &P) -> ExecResult {
        self.get_integrator().workload.count_evaluation();
        for index in 0..self.integration.integrals.len() {
            let integral = &self.integration.integrals[index];
            if let Some(body) = integral.derivative.filter(|_| integral.is_running()) {
                self.integration.integrals[index].rates.latest = program.evaluate(self, body)?;
            }
        }
        Ok(())
    }

    /// Adjusts the weight of one sliding variable so that its slope is 0, as far as a weight from
    /// 0 to 1 can. Returns the size of the adjustment.
    fn adjust_weight<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        index: usize,
    ) -> ExecResult<f64> {
        let integral = &self.integration.integrals[index];
        let Some(sliding) = integral.sliding.filter(|_| integral.is_running()) else {
            return Ok(0.0);
        };
        let (name, origin) = (integral.name.index(), integral.origin);
        let value = core::mem::replace(&mut self.names.states[name].value, sliding.opposite);
        self.evaluate_derivatives(program)?;
        self.names.states[name].value = value;
        let Rates { latest, base, slope } = self.integration.integrals[index].rates;
        let weight = match get_sign(sliding.opposite - origin) * (latest - base) < 0.0 {
            true => (sliding.weight - slope / (latest - base)).clamp(0.0, 1.0),
            false => 0.0,
        };
        self.integration.integrals[index].sliding = Some(Sliding { weight, ..sliding });
        for Integral { rates, .. } in self.iter_running_mut() {
            rates.slope += (weight - sliding.weight) * (rates.latest - rates.base);
        }
        Ok((weight - sliding.weight).abs())
    }

    fn evaluate_slopes<P: Program<Layout = S>>(&mut self, program: &P) -> ExecResult {
        self.evaluate_derivatives(program)?;
        let mut is_any_sliding = false;
        for Integral { rates, sliding, .. } in self.iter_running_mut() {
            (rates.base, rates.slope) = (rates.latest, rates.latest);
            if let Some(sliding) = sliding {
                (sliding.weight, is_any_sliding) = (0.0, true);
            }
        }
        if !is_any_sliding {
            return Ok(());
        }
        // The number of passes varies, so only the first is recorded.
        let mut first_signature = None;
        for _ in 0..MAX_SLIDING_PASSES {
            let mut adjustment = 0.0;
            for index in 0..self.integration.integrals.len() {
                adjustment += self.adjust_weight(program, index)?;
            }
            first_signature = first_signature.or(self.get_integrator().signature);
            if adjustment <= 1e-12 {
                break;
            }
        }
        self.get_integrator().signature = first_signature;
        for index in 0..self.integration.integrals.len() {
            let is_stable =
                self.integration.integrals[index].sliding.is_some_and(Sliding::is_stable);
            self.record_branch(|_| is_stable.into());
            if is_stable {
                self.integration.integrals[index].rates.slope = 0.0;
            }
        }
        Ok(())
    }

    /// Evaluates every slope and threshold level in the present state.
    fn evaluate_system<P: Program<Layout = S>>(&mut self, program: &P) -> ExecResult<Signature> {
        self.get_integrator().signature = Some(Signature::default());
        let result = self.evaluate_slopes(program).and_then(|()| self.evaluate_levels(program));
        let signature = self.get_integrator().signature.take().unwrap_or_default();
        result.map(|()| signature)
    }

    /// Evaluates the system in a trial state. Returns `None` if that state is outside the domain of
    /// an expression, which is an error only if the solution itself gets there.
    pub(super) fn evaluate_trial<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        time: f64,
        get_value: impl FnMut(&Integral) -> f64,
    ) -> ExecResult<Option<Signature>> {
        match self.set_state(time, get_value).and_then(|()| self.evaluate_system(program)) {
            Ok(signature) => Ok(Some(signature)),
            Err(exit) => match self.fault.kind {
                ErrorKind::ZeroTimeLoop => Err(exit),
                kind if kind == ErrorKind::Integration || kind.is_caused_by_value() => Ok(None),
                _ => Err(exit),
            },
        }
    }

    /// Evaluates the system at the start of a step, where variables start and stop sliding.
    pub(super) fn evaluate_initial_slopes<P: Program<Layout = S>>(
        &mut self,
        program: &P,
    ) -> ExecResult<Signature> {
        loop {
            let signature = self.evaluate_system(program)?;
            let mut has_changed = false;
            for integral in self.iter_running_mut() {
                has_changed |= integral.update_sliding();
                integral.slopes[0] = integral.rates.slope;
            }
            if !has_changed {
                return Ok(signature);
            }
            self.move_along(TimeStep::stationary(self.clock.now), self.clock.now)?;
        }
    }
}

impl Integral {
    /// Starts sliding if the slope points back across the last jump, and stops if the sliding is
    /// not stable. Returns true if it did either.
    fn update_sliding(&mut self) -> bool {
        let points_back = |before: &f64| get_sign(before - self.origin) * self.rates.slope > 0.0;
        let Some(mut opposite) = self.value_before_jump.take().filter(points_back) else {
            return self.sliding.take_if(|sliding| !sliding.is_stable()).is_some();
        };
        // Of the two adjacent values, the one with fewer digits is the bound that the model names.
        if opposite.to_bits().trailing_zeros() > self.origin.to_bits().trailing_zeros() {
            core::mem::swap(&mut opposite, &mut self.origin);
        }
        (self.sliding, self.residual) = (Some(Sliding { opposite, weight: 0.0 }), 0.0);
        true
    }
}
