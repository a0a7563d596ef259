//! The Runge-Kutta pair of Dormand and Prince (1980), of orders 5 and 4, with its interpolant.

use super::{Integral, Threshold};

pub(super) const STAGE_COUNT: usize = 7;
/// The local error allowed, relative to the value.
const TOLERANCE: f64 = 1e-9;
/// The local error allowed relative to the change within a step, so that a large offset hides no
/// error; and relative to the peak, in a step that cannot be shortened much further.
const COARSE_TOLERANCE: f64 = 1e-6;
/// Far below the smallest normal number, so that it matters only where values underflow.
const ABSOLUTE_TOLERANCE: f64 = 1e-315;

/// The weights of the slopes from the second on. The first has what is left of their known sum,
/// so that a constant slope is integrated without rounding.
type Weights = [f64; STAGE_COUNT - 1];

/// For each stage from the second on: its time as a fraction of the step, and its weights.
pub(super) const STAGES: [(f64, Weights); STAGE_COUNT - 1] = [
    (1.0 / 5.0, [0.0; 6]),
    (3.0 / 10.0, [9.0 / 40.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
    (4.0 / 5.0, [-56.0 / 15.0, 32.0 / 9.0, 0.0, 0.0, 0.0, 0.0]),
    (8.0 / 9.0, [-25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0, 0.0, 0.0, 0.0]),
    (1.0, [-355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0, 0.0, 0.0]),
    (1.0, RESULT),
];
const RESULT: Weights = [0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0, 0.0];
const ERROR: Weights =
    [0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0];
const INTERPOLANT: Weights = [
    0.0,
    87487479700.0 / 32700410799.0,
    -10690763975.0 / 1880347072.0,
    701980252875.0 / 199316789632.0,
    -1453857185.0 / 822651844.0,
    69997945.0 / 29380423.0,
];

/// How the variables move during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Path {
    /// They keep their initial values.
    Stationary,
    /// Along their initial slopes.
    Tangent,
    /// Along their initial slopes, but not through 0, where the domain of many derivatives ends.
    TangentToZero,
    /// Along the interpolant of stages that span this length of time.
    Interpolant(f64),
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(super) struct TimeStep {
    pub(super) start: f64,
    pub(super) end: f64,
    pub(super) path: Path,
}

impl TimeStep {
    pub(super) fn stationary(time: f64) -> Self {
        Self { start: time, end: time, path: Path::Stationary }
    }

    pub(super) fn get_length(self) -> f64 {
        self.end - self.start
    }

    pub(super) fn get_time(self, fraction: f64) -> f64 {
        if fraction < 1.0 { self.start + fraction * self.get_length() } else { self.end }
    }

    /// Returns true if it only carries the variables across a discontinuity.
    pub(super) fn is_jump(self) -> bool {
        matches!(self.path, Path::Tangent | Path::TangentToZero)
    }

    /// Returns true if it is within a few thousand rounding errors of the clock.
    pub(super) fn is_near_resolution(self) -> bool {
        self.get_length() <= 4096.0 * f64::EPSILON * self.start
    }
}

fn is_growth_from_zero(initial_value: f64, final_value: f64) -> bool {
    initial_value.abs() <= 1e-3 * final_value.abs()
}

impl Integral {
    fn sum_weighted_slopes(&self, weights: &Weights) -> f64 {
        let terms = weights.iter().zip(&self.slopes[1..]).filter(|(weight, _)| **weight != 0.0);
        terms.map(|(weight, slope)| weight * (slope - self.slopes[0])).sum()
    }

    /// Subnormal values become 0, or a decay would never end.
    fn add_to_origin(&self, increment: f64) -> f64 {
        let value = self.origin + (self.residual + increment);
        if value.abs() < f64::MIN_POSITIVE { 0.0 } else { value }
    }

    pub(super) fn get_stage_value(&self, (fraction, weights): &(f64, Weights), length: f64) -> f64 {
        self.add_to_origin(length * (fraction * self.slopes[0] + self.sum_weighted_slopes(weights)))
    }

    fn get_increment(&self, path: Path, elapsed: f64) -> f64 {
        let (first, last) = (self.slopes[0], self.slopes[STAGE_COUNT - 1]);
        match path {
            Path::Stationary => -self.residual,
            Path::TangentToZero
                if self.add_to_origin(elapsed * first) * super::get_sign(self.origin) < 0.0 =>
            {
                -self.origin - self.residual
            }
            Path::Tangent | Path::TangentToZero => elapsed * first,
            Path::Interpolant(length) => {
                let (fraction, mean) =
                    (elapsed / length, first + self.sum_weighted_slopes(&RESULT));
                let (cubic, quartic) =
                    ((mean - last) + (mean - first), self.sum_weighted_slopes(&INTERPOLANT));
                let bend = first - mean + fraction * (cubic + (1.0 - fraction) * quartic);
                elapsed * (mean + (1.0 - fraction) * bend)
            }
        }
    }

    pub(super) fn get_value(&self, step: TimeStep, time: f64) -> f64 {
        self.add_to_origin(self.get_increment(step.path, time - step.start))
    }

    /// Makes the value at the end of `step` the origin of the next step.
    pub(super) fn advance_origin(&mut self, step: TimeStep) {
        let increment = self.get_increment(step.path, step.get_length());
        let value = self.add_to_origin(increment);
        if is_growth_from_zero(self.origin, value) {
            self.growth_start = step.start;
        }
        self.value_before_jump = step.is_jump().then_some(self.origin);
        (self.origin, self.residual) = (value, (self.residual + increment) - (value - self.origin));
    }

    pub(super) fn get_max_slope(&self) -> f64 {
        self.slopes.iter().fold(0.0, |max, slope| max.max(slope.abs()))
    }

    /// Returns the estimated local error of `step`, divided by the error allowed.
    pub(super) fn get_error_ratio(&self, step: TimeStep) -> f64 {
        let (length, end_magnitude) = (step.get_length(), self.get_value(step, step.end).abs());
        let magnitude = end_magnitude.max(self.origin.abs());
        let allowed = if !step.is_near_resolution() {
            let relative =
                (TOLERANCE * magnitude).min(COARSE_TOLERANCE * length * self.get_max_slope());
            let thresholds = self.thresholds.iter().flatten();
            thresholds.map(Threshold::get_allowed_error).fold(relative, f64::min)
                + f64::EPSILON * magnitude
                + length * self.slope_noise
        } else if !is_growth_from_zero(self.origin, end_magnitude)
            && (step.start - self.growth_start).abs() > TOLERANCE * step.start
        {
            COARSE_TOLERANCE * self.peak
        } else if magnitude > 0.0 {
            // Growth from 0 as a high power of time has the same relative error at every length.
            (16.0 * magnitude).max(COARSE_TOLERANCE * self.peak)
        } else {
            f64::INFINITY
        };
        let ratio =
            (length * self.sum_weighted_slopes(&ERROR)).abs() / (allowed + ABSOLUTE_TOLERANCE);
        if ratio.is_nan() { f64::INFINITY } else { ratio }
    }
}
