//! Finds where integrated variables cross their thresholds.
//!
//! A threshold's gap is its variable minus its level. Within a step the gap is close to a quartic,
//! so testing it at that polynomial's extrema finds a crossing that is undone in the same step.

use core::convert::Infallible;

use super::method::TimeStep;
use super::{Integral, bisect, get_sign};
use crate::execution::{ExecResult, Program, Simulation};
use crate::interface::Layout;
use crate::language::{Block, Body, ErrorKind, Subject};

/// A gap below this is indistinguishable from the underflow of a decay.
const UNDERFLOW_GAP: f64 = 1e-300;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Threshold {
    pub(super) body: Body,
    pub(super) block: Block,
    /// The result of the latest evaluation of `body`.
    level: f64,
    /// The level at the start of the step.
    initial_level: f64,
    /// The gap at the start of the step.
    initial_gap: f64,
    /// The gap at the end of each quarter of the step.
    #[cfg_attr(snapshots, serde(skip))]
    quarter_gaps: [f64; 4],
    /// The size of a gap that may be only rounding error.
    noise: f64,
    position: Position,
    /// When in the current step `position` changes.
    change_time: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
enum Position {
    /// The gap last had this sign.
    Beside(f64),
    /// The variable is on the threshold, and leaving it is no crossing.
    On {
        /// The gap, beyond noise, that still counts as 0.
        dead_band: f64,
        /// The sign of the gap before the crossing, or 0 if there was none.
        previous_side: f64,
    },
}

impl Threshold {
    pub(super) fn new((body, block): (Body, Block)) -> Self {
        Self {
            body,
            block,
            level: 0.0,
            initial_level: 0.0,
            initial_gap: 0.0,
            quarter_gaps: [0.0; 4],
            noise: 0.0,
            position: Position::On { dead_band: 0.0, previous_side: 0.0 },
            change_time: None,
        }
    }

    /// Starts a step. An assignment that has moved the variable or the level is no crossing.
    fn begin_step(&mut self, value: f64, slope: f64, clock: f64) {
        let gap = value - self.level;
        self.noise =
            f64::EPSILON * (64.0 * self.level.abs() + 2.0 * slope.abs() * clock) + UNDERFLOW_GAP;
        self.position = match self.position {
            Position::Beside(side) if gap == self.initial_gap || side * gap > 0.0 => self.position,
            Position::On { dead_band, .. } if gap.abs() <= self.noise + dead_band => self.position,
            _ if gap.abs() <= self.noise => Position::On { dead_band: 0.0, previous_side: 0.0 },
            _ => Position::Beside(get_sign(gap)),
        };
        (self.initial_level, self.initial_gap, self.change_time) = (self.level, gap, None);
    }

    /// Returns a local error that is too small to carry the variable across the level.
    pub(super) fn get_allowed_error(&self) -> f64 {
        match self.position {
            Position::Beside(_) => 1e-3 * self.initial_gap.abs(),
            Position::On { .. } => f64::INFINITY,
        }
    }

    /// Returns true if a gap of `gap` within `step` changes `position`.
    fn is_changed_by(&self, gap: f64, step: TimeStep) -> bool {
        let side = match self.position {
            Position::On { dead_band, .. } => return gap.abs() > self.noise + dead_band,
            Position::Beside(side) => side,
        };
        let initial_distance = side * self.initial_gap;
        let margin = if initial_distance > 1024.0 * self.noise {
            // A direct approach that ends a rounding error short has arrived.
            self.noise
        } else if initial_distance > self.noise || step.is_jump() && gap != self.initial_gap {
            0.0
        } else {
            // An asymptotic approach reaches the level by rounding alone, and never passes it.
            -self.noise
        };
        side * gap <= margin
    }
}

/// Returns the coefficients, lowest first, of the quartic that has these values at 0, 1, 2, 3, 4.
fn fit_quartic(mut coefficients: [f64; 5]) -> [f64; 5] {
    for order in 1..5 {
        for index in (order..5).rev() {
            coefficients[index] = (coefficients[index] - coefficients[index - 1]) / order as f64;
        }
    }
    for node in (1..4).rev() {
        for index in node..4 {
            coefficients[index] -= node as f64 * coefficients[index + 1];
        }
    }
    coefficients
}

/// Returns ascending points from 0 to 4 between which the polynomial is monotonic.
fn find_monotonic_intervals(coefficients: [f64; 5], degree: usize) -> [f64; 5] {
    let mut bounds = [0.0, 4.0, 4.0, 4.0, 4.0];
    if degree <= 1 {
        return bounds;
    }
    let derivative: [f64; 5] = core::array::from_fn(|power| {
        coefficients.get(power + 1).map_or(0.0, |coefficient| coefficient * (power + 1) as f64)
    });
    let is_rising = |x: f64| derivative.iter().rev().fold(0.0, |sum, term| sum * x + term) > 0.0;
    let intervals = find_monotonic_intervals(derivative, degree - 1);
    let brackets = intervals.windows(2).filter(|pair| is_rising(pair[0]) != is_rising(pair[1]));
    for (bound, pair) in bounds[1..].iter_mut().zip(brackets) {
        let has_turned = |x| Ok::<_, Infallible>(is_rising(x) != is_rising(pair[0]));
        let Ok(root) = bisect((pair[0], pair[1]), 1e-12, has_turned);
        *bound = root;
    }
    bounds
}

impl<S: Layout> Simulation<S> {
    /// Calls `action` with the index of each running variable and a copy of each of its
    /// thresholds, and stores the copy back.
    fn update_thresholds(
        &mut self,
        mut action: impl FnMut(&mut Self, usize, &mut Threshold) -> ExecResult,
    ) -> ExecResult {
        for index in 0..self.integration.integrals.len() {
            for position in 0..2 {
                let integral = &self.integration.integrals[index];
                if let Some(mut threshold) = integral.thresholds[position]
                    && integral.is_running()
                {
                    action(self, index, &mut threshold)?;
                    self.integration.integrals[index].thresholds[position] = Some(threshold);
                }
            }
        }
        Ok(())
    }

    pub(super) fn evaluate_levels<P: Program<Layout = S>>(&mut self, program: &P) -> ExecResult {
        self.update_thresholds(|sim, _, threshold| {
            program.evaluate(sim, threshold.body).map(|level| threshold.level = level)
        })
    }

    /// Records the gaps at the start of a step. The levels must have been evaluated there.
    pub(super) fn begin_threshold_search(&mut self) {
        let clock = self.clock.now;
        for Integral { thresholds, origin, slopes, .. } in self.iter_running_mut() {
            for threshold in thresholds.iter_mut().flatten() {
                threshold.begin_step(*origin, slopes[0], clock);
            }
        }
    }

    /// Returns the gap of the variable at `index`, once every variable has been moved to `time`.
    fn evaluate_gap<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        (step, time): (TimeStep, f64),
        index: usize,
        threshold: &Threshold,
    ) -> ExecResult<f64> {
        let level = program.evaluate(self, threshold.body)?;
        Ok(self.integration.integrals[index].get_value(step, time) - level)
    }

    /// Sets the `quarter_gaps` of every threshold.
    fn sample_gaps<P: Program<Layout = S>>(&mut self, program: &P, step: TimeStep) -> ExecResult {
        for quarter in 0..4 {
            let (time, mut has_moved) = (step.get_time((quarter + 1) as f64 / 4.0), false);
            self.update_thresholds(|sim, index, threshold| {
                if !core::mem::replace(&mut has_moved, true) {
                    sim.get_integrator().workload.count_evaluation();
                    sim.move_along(step, time)?;
                }
                threshold.quarter_gaps[quarter] =
                    sim.evaluate_gap(program, (step, time), index, threshold)?;
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Returns the first time in `step` at which the variable at `index` reaches or leaves
    /// `threshold`.
    fn find_change_time<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        step: TimeStep,
        index: usize,
        threshold: &Threshold,
    ) -> ExecResult<Option<f64>> {
        let mut get_gap = |time| {
            self.get_integrator().workload.count_evaluation();
            self.move_along(step, time)?;
            self.evaluate_gap(program, (step, time), index, threshold)
        };
        let mut gaps = [threshold.initial_gap; 5];
        gaps[1..].copy_from_slice(&threshold.quarter_gaps);
        // A quartic deviates from its first sample by at most 2.21 times as much as the other
        // samples.
        let spread = gaps.iter().fold(0.0, |max: f64, gap| max.max((gap - gaps[0]).abs()));
        if matches!(threshold.position, Position::Beside(side) if side * gaps[0] > 3.0 * spread + threshold.noise)
        {
            return Ok(None);
        }
        let bounds = find_monotonic_intervals(fit_quartic(gaps), 4);
        for pair in bounds.windows(2).filter(|pair| pair[0] < pair[1]) {
            let interval = (step.get_time(pair[0] / 4.0), step.get_time(pair[1] / 4.0));
            if interval.1 > step.start && threshold.is_changed_by(get_gap(interval.1)?, step) {
                let Position::Beside(side) = threshold.position else {
                    return Ok(Some(interval.1));
                };
                return bisect(interval, 0.0, |time| Ok(side * get_gap(time)? <= 0.0)).map(Some);
            }
        }
        Ok(None)
    }

    /// Returns `step`, truncated where a variable first reaches or leaves a threshold.
    pub(super) fn truncate_at_thresholds<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        step: TimeStep,
    ) -> ExecResult<TimeStep> {
        let mut end = step.end;
        if !step.is_jump() {
            self.sample_gaps(program, step)?;
            self.update_thresholds(|sim, index, threshold| {
                threshold.change_time = sim.find_change_time(program, step, index, threshold)?;
                end = threshold.change_time.map_or(end, |time| time.min(end));
                Ok(())
            })?;
        }
        Ok(TimeStep { end, ..step })
    }

    /// Updates the thresholds at the end of `step`, and makes a transaction ready for each that is
    /// crossed. Returns true if any is.
    pub(super) fn commit_thresholds(&mut self, step: TimeStep) -> ExecResult<bool> {
        let mut has_crossed = false;
        self.update_thresholds(|sim, index, threshold| {
            let integral = &mut sim.integration.integrals[index];
            let gap = integral.origin - threshold.level;
            let is_changed =
                threshold.change_time == Some(step.end) || threshold.is_changed_by(gap, step);
            threshold.initial_gap = gap;
            if !is_changed {
                return Ok(());
            }
            match core::mem::replace(&mut threshold.position, Position::Beside(get_sign(gap))) {
                Position::On { previous_side, .. } => {
                    // The variable reversed, then passed through a constant level without leaving
                    // the dead band, as when the bounces of a ball become too small to resolve.
                    let is_unresolved = previous_side * integral.slopes[0] > 0.0
                        && previous_side * gap < 0.0
                        && threshold.level == threshold.initial_level;
                    let name = integral.name;
                    if is_unresolved {
                        sim.clock.now = step.start;
                    }
                    sim.require(!is_unresolved, || {
                        ErrorKind::Integration.with_subject(Subject::Name(name))
                    })
                }
                Position::Beside(previous_side) => {
                    let level_slope = match step.is_jump() {
                        true => 0.0,
                        false => (threshold.level - threshold.initial_level) / step.get_length(),
                    };
                    let slope = integral.get_max_slope() + level_slope.abs();
                    // A larger gap is left by a level that has jumped past the variable.
                    if gap.abs() <= 2.0 * threshold.noise + 16.0 * f64::EPSILON * step.end * slope {
                        (integral.origin, integral.residual) = (threshold.level, 0.0);
                        let dead_band = 2.0 * gap.abs() + threshold.noise;
                        threshold.position = Position::On { dead_band, previous_side };
                    }
                    has_crossed = true;
                    let id = sim.create_transaction(Block::NONE, threshold.block, 0)?;
                    sim.transactions[id].mark_time = sim.clock.now;
                    sim.make_ready(id);
                    Ok(())
                }
            }
        })?;
        Ok(has_crossed)
    }
}
