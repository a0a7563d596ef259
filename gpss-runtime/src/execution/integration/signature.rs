//! Finds the discontinuities of derivatives and thresholds, which sampling their values can miss.
//!
//! Each operation that is smooth only piece by piece records which piece it is in. If two
//! evaluations have different records, a breakpoint lies between them, whatever variables,
//! functions and procedures lead to it.

use core::f64::consts::FRAC_PI_4;

use super::get_sign;
use crate::execution::{ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Binary, Unary, truncate};

/// Comparisons beyond this many in one evaluation share the clearances of earlier ones.
const CLEARANCE_COUNT: usize = 8;

/// The branches, turning points and clearances recorded by one evaluation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signature {
    /// Changes at a discontinuity or at a point of a function.
    pub(super) branches: u64,
    /// Changes where a smooth term may turn, as `(AC1-405)^2` does at 405. A pulse can be centred
    /// there, so a step should end near it.
    pub(super) turning_points: u64,
    /// The logarithm of how far each comparison is from changing. It stops falling where the
    /// comparison comes closest, which is where it may change and change back.
    pub(super) clearances: [f64; CLEARANCE_COUNT],
    comparison_count: usize,
}

impl Signature {
    /// Returns, for each clearance, whether it has fallen since `earlier`.
    pub(super) fn compare_clearances(&self, earlier: &Self) -> [bool; CLEARANCE_COUNT] {
        core::array::from_fn(|index| self.clearances[index] < earlier.clearances[index])
    }

    fn record_comparison(&mut self, difference: f64, result: f64) {
        update_hash(&mut self.branches, result);
        self.clearances[self.comparison_count % CLEARANCE_COUNT] +=
            libm::log(difference.abs().clamp(f64::MIN_POSITIVE, f64::MAX));
        self.comparison_count = self.comparison_count.wrapping_add(1);
    }
}

fn update_hash(hash: &mut u64, number: f64) {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    // Adding 0 turns -0 into 0.
    let product = (*hash ^ (number + 0.0).to_bits()).wrapping_add(1).wrapping_mul(GOLDEN_RATIO);
    *hash = product ^ (product >> 32);
}

impl<S: Layout> Simulation<S> {
    #[inline(always)]
    fn get_open_signature(&mut self) -> Option<&mut Signature> {
        if S::INTEGRATION {
            self.integration.integrators.first_mut()?.signature.as_mut()
        } else {
            None
        }
    }

    #[inline(always)]
    fn record_in_signature(&mut self, record: impl FnOnce(&mut Signature)) {
        if let Some(signature) = self.get_open_signature() {
            record(signature);
        }
    }

    /// Records which of several alternatives an operand has selected.
    #[inline(always)]
    pub(crate) fn record_branch(&mut self, get_index: impl FnOnce(&Self) -> usize) {
        if S::INTEGRATION && self.get_open_signature().is_some() {
            let index = get_index(self) as f64;
            self.record_in_signature(|signature| update_hash(&mut signature.branches, index));
        }
    }

    /// [`Binary::apply`], for an expression that a derivative or threshold may evaluate.
    #[inline(always)]
    pub fn apply_tracked_binary(
        &mut self,
        operator: Binary,
        left: f64,
        right: f64,
    ) -> ExecResult<f64> {
        use Binary::*;
        let result = self.apply_binary(operator, left, right)?;
        self.record_in_signature(|signature| match operator {
            Multiply => {}
            Add | Subtract => update_hash(&mut signature.turning_points, get_sign(result)),
            Divide | RealRatio => update_hash(&mut signature.turning_points, get_sign(right)),
            Power => update_hash(&mut signature.turning_points, get_sign(left)),
            Compare(_) => signature.record_comparison(left - right, result),
            Quotient | IntegerRatio | And | Or => update_hash(&mut signature.branches, result),
            Remainder => {
                update_hash(&mut signature.branches, result);
                update_hash(&mut signature.branches, truncate(left) - result);
            }
        });
        Ok(result)
    }

    /// [`Unary::apply`], for an expression that a derivative or threshold may evaluate.
    #[inline(always)]
    pub fn apply_tracked_unary(&mut self, operator: Unary, operand: f64) -> ExecResult<f64> {
        use Unary::*;
        let result = self.apply_unary(operator, operand)?;
        self.record_in_signature(|Signature { branches, turning_points, .. }| match operator {
            Negate | Atn | Exp | Log | Sqr | Asin | Acos => {}
            Abs => update_hash(turning_points, get_sign(operand)),
            Sin | Cos | Tan => update_hash(turning_points, libm::floor(operand / FRAC_PI_4)),
            Not | Int | Floor | Select(..) | Rank => update_hash(branches, result),
            // A cell of floating-point width changes with every change of its operand.
            Fit(_) => update_hash(branches, truncate(result)),
        });
        Ok(result)
    }
}
