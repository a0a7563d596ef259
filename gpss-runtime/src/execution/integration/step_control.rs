//! Selects the length of a step: accurate, bounded, and with no discontinuity inside it.

use super::method::{Path, STAGE_COUNT, STAGES, TimeStep};
use super::{Signature, bisect};
use crate::execution::{ExecResult, Program, Simulation};
use crate::interface::Layout;
use crate::language::{ErrorKind, Name, Subject};

const FIRST_LENGTH: f64 = 1.0 / 1024.0;
/// A step is at most this fraction of the time of the next event, or else of the clock.
const MAX_LENGTH_FRACTION: f64 = 1.0 / 128.0;
/// How closely a step ends at a turning point, as a fraction of its length.
const TURNING_POINT_RESOLUTION: f64 = 1e-6;
/// After this many discontinuities in a row with almost no time between them, rounding noise is
/// taken to be their cause, as in `A>B` where A and B are equal in theory.
const MAX_CLUSTERED_JUMPS: u8 = 32;
/// For this many steps after that, error control alone deals with those that the variables cause.
const NOISY_STEP_COUNT: u8 = 64;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Controller {
    /// The length that error control proposes for the next step.
    pub(super) proposed_length: f64,
    last_jump_time: f64,
    clustered_jump_count: u8,
    remaining_noisy_steps: u8,
    /// Varies the perturbation from one measurement of noise to the next.
    seed: u32,
    /// The variable that last had the largest error, for error messages.
    #[cfg_attr(snapshots, serde(skip))]
    limiting_variable: Option<Name>,
}

impl Default for Controller {
    fn default() -> Self {
        Self {
            proposed_length: FIRST_LENGTH,
            last_jump_time: 0.0,
            clustered_jump_count: 0,
            remaining_noisy_steps: 0,
            seed: 0,
            limiting_variable: None,
        }
    }
}

impl Controller {
    fn draw_seed(&mut self) -> u32 {
        self.seed = self.seed.wrapping_add(1);
        self.seed
    }

    fn record_jump(&mut self, time: f64) {
        let is_clustered = time - self.last_jump_time <= 1e-6 * time;
        self.last_jump_time = time;
        self.clustered_jump_count = if is_clustered { self.clustered_jump_count + 1 } else { 0 };
        if self.clustered_jump_count == MAX_CLUSTERED_JUMPS {
            (self.clustered_jump_count, self.remaining_noisy_steps) = (0, NOISY_STEP_COUNT);
        }
    }
}

/// Returns the longest step allowed, as a power of two so that sums of such steps are exact.
fn get_max_length(start: f64, due: f64) -> f64 {
    const EXPONENT_BITS: u64 = 0x7FF << 52;
    let time_scale = if due < f64::MAX { due } else { start.max(1.0) };
    f64::from_bits((time_scale * MAX_LENGTH_FRACTION).to_bits() & EXPONENT_BITS)
}

impl<S: Layout> Simulation<S> {
    fn evaluate_along<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        step: TimeStep,
        time: f64,
    ) -> ExecResult<Option<Signature>> {
        self.evaluate_trial(program, time, |integral| integral.get_value(step, time))
    }

    /// Computes the stages of `step`. Returns the signature at its end, or `None` if a stage is
    /// outside the domain or not on the given `branches`.
    fn compute_stages<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        step: TimeStep,
        branches: Option<u64>,
    ) -> ExecResult<Option<Signature>> {
        let mut signature = None;
        for (index, stage) in (1..).zip(&STAGES) {
            signature = self.evaluate_trial(program, step.get_time(stage.0), |integral| {
                integral.get_stage_value(stage, step.get_length())
            })?;
            if signature
                .is_none_or(|found| branches.is_some_and(|expected| expected != found.branches))
            {
                return Ok(None);
            }
            self.iter_running_mut().for_each(|item| item.slopes[index] = item.rates.slope);
        }
        Ok(signature)
    }

    /// Returns the first time along `step` that is not on the given `branches`, if its end is not.
    fn find_breakpoint<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        step: TimeStep,
        branches: u64,
    ) -> ExecResult<Option<f64>> {
        let mut has_left = |time| {
            let signature = self.evaluate_along(program, step, time)?;
            Ok(signature.is_none_or(|found| found.branches != branches))
        };
        let first = step.start.next_up();
        if !has_left(step.end)? {
            Ok(None)
        } else if has_left(first)? {
            Ok(Some(first))
        } else {
            bisect((first, step.end), 0.0, has_left).map(Some)
        }
    }

    /// Returns a time just after the first turning point in `step`, unless there is none but at
    /// its ends.
    fn find_turning_point<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        step: TimeStep,
    ) -> ExecResult<Option<f64>> {
        let resolution = TURNING_POINT_RESOLUTION * step.get_length();
        let mut classify = |time| {
            let Some(signature) = self.evaluate_along(program, step, time)? else {
                return Ok(None);
            };
            let earlier = match signature.clearances.iter().any(|&clearance| clearance != 0.0) {
                true => self.evaluate_along(program, step, time - resolution)?,
                false => None,
            };
            let trends = signature.compare_clearances(&earlier.unwrap_or(signature));
            Ok(Some((signature.branches, signature.turning_points, trends)))
        };
        let earliest = step.start + 2.0 * resolution;
        let first = classify(earliest)?;
        let mut has_turned = |time| Ok(classify(time)? != first);
        if !has_turned(step.end)? {
            return Ok(None);
        }
        let time = bisect((earliest, step.end), resolution, has_turned)?;
        Ok((time < step.end).then_some(time))
    }

    /// Raises each `slope_noise` to the change that a few rounding errors in the state cause. No
    /// shorter step can bring the error below that. `seed` varies the perturbation.
    fn measure_slope_noise<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        start: f64,
        branches: u64,
        seed: u32,
    ) -> ExecResult {
        let mut pattern = seed.wrapping_mul(5);
        let time = start * (1.0 + f64::from(1 + seed % 4) * f64::EPSILON);
        let signature = self.evaluate_trial(program, time, |integral| {
            pattern = pattern.wrapping_add(3);
            let ulp_count = f64::from(2 * (pattern % 8)) - 7.0;
            let relative_change = integral.sliding.map_or(ulp_count * f64::EPSILON, |_| 0.0);
            integral.origin * (1.0 + relative_change)
        })?;
        if signature.is_some_and(|found| found.branches == branches) {
            for integral in self.iter_running_mut() {
                let change = (integral.rates.slope - integral.slopes[0]).abs();
                integral.slope_noise = integral.slope_noise.max(change);
            }
        }
        Ok(())
    }

    fn get_max_error_ratio(&mut self, step: TimeStep) -> f64 {
        let ratios = self.iter_running().map(|item| (item.get_error_ratio(step), item.name));
        let (ratio, name) = ratios.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        if ratio > 1.0 {
            self.get_integrator().controller.limiting_variable = Some(name);
        }
        ratio
    }

    /// Fails, and names the variable that limits the step.
    pub(super) fn fail_integration<T>(&mut self) -> ExecResult<T> {
        let first = self.iter_running().next().map(|integral| integral.name);
        let name = self.get_integrator().controller.limiting_variable.or(first).unwrap_or_default();
        Err(self.fail(ErrorKind::Integration.with_subject(Subject::Name(name))))
    }

    /// Returns the shortest step from `start`, which carries the variables across a discontinuity.
    fn select_jump<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        start: f64,
        due: f64,
    ) -> ExecResult<TimeStep> {
        self.get_integrator().controller.record_jump(start);
        self.iter_running_mut().for_each(|item| item.slopes = [item.slopes[0]; STAGE_COUNT]);
        let jump = TimeStep { start, end: start.next_up(), path: Path::TangentToZero };
        // An expression may be undefined at one point only, as `X/ABS(X)` is.
        let longer = TimeStep { start, end: jump.end.next_up().min(due), path: Path::Tangent };
        let is_longer_needed = self.evaluate_along(program, jump, jump.end)?.is_none()
            && self.evaluate_along(program, longer, longer.end)?.is_some();
        Ok(if is_longer_needed { longer } else { jump })
    }

    /// Selects the step from the clock towards `due`, and leaves its stages in the integrals.
    /// `first` is the signature at its start.
    pub(super) fn select_step<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        first: Signature,
        due: f64,
    ) -> ExecResult<TimeStep> {
        let (start, controller) = (self.clock.now, &mut self.get_integrator().controller);
        let length = controller.proposed_length.min(get_max_length(start, due));
        let is_noisy = controller.remaining_noisy_steps > 0;
        controller.remaining_noisy_steps -= u8::from(is_noisy);
        let mut end = (start + length).max(start.next_up()).min(due);
        if is_noisy {
            let step = TimeStep { start, end, path: Path::Stationary };
            end = self.find_breakpoint(program, step, first.branches)?.map_or(end, f64::next_down);
        }
        let (mut breakpoint_count, mut rejection_count, mut has_turned) = (0u32, 0, false);
        while end > start {
            let step = TimeStep { start, end, path: Path::Interpolant(end - start) };
            let branches = (!is_noisy).then_some(first.branches);
            let Some(last) = self.compute_stages(program, step, branches)? else {
                // The tangent is exact for a breakpoint of the clock. For one of a variable it is
                // Newton's estimate, which may be too late: later steps then close in on it.
                let tangent = TimeStep { path: Path::Tangent, ..step };
                let shorter = match breakpoint_count {
                    0 => self.find_breakpoint(program, tangent, first.branches)?,
                    1 => Some(step.get_time(15.0 / 16.0)),
                    _ => None,
                };
                end = shorter.unwrap_or(step.get_time(0.5)).next_down();
                breakpoint_count += 1;
                continue;
            };
            let mut ratio = self.get_max_error_ratio(step);
            if ratio > 1.0 {
                rejection_count += 1;
                let seed = self.get_integrator().controller.draw_seed();
                self.measure_slope_noise(program, start, first.branches, seed)?;
                ratio = self.get_max_error_ratio(step);
            }
            let factor = (0.9 * libm::pow(ratio, -0.2)).clamp(0.1, 4.0);
            let proposed_length = &mut self.get_integrator().controller.proposed_length;
            if ratio > 1.0 {
                end = step.get_time(factor).min(end.next_down());
                if end == start {
                    self.move_along(step, start)?;
                    return self.fail_integration();
                }
                continue;
            }
            // A step that was shortened for another reason is no evidence against a longer one.
            let is_error_limited = rejection_count > 0 || factor < 1.0;
            let floor = if is_error_limited { 0.0 } else { *proposed_length };
            *proposed_length = floor.max(factor * step.get_length());
            if !has_turned
                && (last.turning_points != first.turning_points
                    || last.clearances != first.clearances)
                && let Some(time) = self.find_turning_point(program, step)?
            {
                (end, has_turned, breakpoint_count, rejection_count) = (time, true, 0, 0);
                continue;
            }
            return Ok(step);
        }
        self.select_jump(program, start, due)
    }
}
