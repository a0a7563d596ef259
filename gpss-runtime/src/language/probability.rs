//! The probability of a fractional TRANSFER.

use crate::language::{ErrorKind, Fault, truncate};

/// The maximum floating-point error between an operand and its intended integer value.
pub(crate) const PROBABILITY_TOLERANCE: f64 = 1e-9;

#[inline(always)]
pub(crate) fn is_near_integer(number: f64) -> bool {
    (number - truncate(number + 0.5)).abs() <= PROBABILITY_TOLERANCE
}

#[inline(always)]
fn check_range(thousandths: f64, operand: f64) -> Result<f64, Fault> {
    const RULE: &str =
        "the probability of a TRANSFER must be from 0 to 1, or up to 1000 thousandths";
    if (0.0..=1000.0 + 1000.0 * PROBABILITY_TOLERANCE).contains(&thousandths) {
        Ok(thousandths)
    } else {
        Err(ErrorKind::ValueOutOfRange.with_message(RULE).with_value(operand))
    }
}

/// Converts operand A of a fractional TRANSFER to thousandths. Unless `is_thousandths` is true,
/// `operand` is a fraction up to 1 and an integer count of thousandths above that.
#[inline(always)]
pub fn to_thousandths(operand: f64, is_thousandths: bool) -> Result<f64, Fault> {
    const RULE: &str =
        "a TRANSFER probability above 1 counts thousandths, so it must be an integer";
    if is_thousandths {
        check_range(operand, operand)
    } else if operand <= 1.0 + PROBABILITY_TOLERANCE {
        check_range(operand * 1000.0, operand)
    } else if is_near_integer(operand) {
        check_range(operand, operand)
    } else {
        Err(ErrorKind::ValueOutOfRange.with_message(RULE).with_value(operand))
    }
}

/// Checks the second argument of `Quantile`.
///
/// # Errors
///
/// Fails unless `fraction` is from 0 to 1.
pub fn check_quantile_fraction(fraction: f64) -> Result<(), Fault> {
    let fault =
        ErrorKind::ValueOutOfRange.with_message("the fraction of Quantile must be from 0 to 1");
    if (0.0..=1.0).contains(&fraction) { Ok(()) } else { Err(fault.with_value(fraction)) }
}
