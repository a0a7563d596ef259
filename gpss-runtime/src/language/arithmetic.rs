//! Operators and the maths library. The compiler folds constants with these same functions.

use crate::language::{ErrorKind, Fault, Width};

/// Returns `number`, or an overflow fault if it is infinite or NaN.
#[inline(always)]
pub(crate) fn check_finite(number: f64) -> Result<f64, Fault> {
    if number.abs() <= f64::MAX { Ok(number) } else { Err(ErrorKind::Overflow.into()) }
}

/// Truncates `number` toward zero.
#[inline(always)]
pub(crate) fn truncate(number: f64) -> f64 {
    const MIN_WITHOUT_FRACTION: f64 = (1u64 << 52) as f64;
    if number.abs() < MIN_WITHOUT_FRACTION { number as i64 as f64 } else { number }
}

/// Returns a word whose low bits are `number` rounded to an integer, in two instructions. `number`
/// must be from 0 to 2^52.
#[inline(always)]
pub(crate) fn round_to_low_bits(number: f64) -> usize {
    (number + (1u64 << 52) as f64).to_bits() as usize
}

/// Truncates the 1-based `number` to a 0-based index. Returns `None` unless that is below `count`.
#[inline(always)]
pub(crate) fn to_zero_based_index(number: f64, count: u32) -> Option<usize> {
    // A cast to `i32` takes a third of the instructions of one to `usize`.
    Some((number as i32).wrapping_sub(1) as u32)
        .filter(|&position| position < count)
        .map(|position| position as usize)
}

/// Returns 1 if `condition` is true, otherwise 0.
#[inline(always)]
pub fn bool_to_f64(condition: bool) -> f64 {
    f64::from(u8::from(condition))
}

/// A relational operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// Equal to: `E`.
    Equal,
    /// Not equal to: `NE`.
    NotEqual,
    /// Less than: `L`.
    Less,
    /// Less than or equal to: `LE`.
    LessOrEqual,
    /// Greater than: `G`.
    Greater,
    /// Greater than or equal to: `GE`.
    GreaterOrEqual,
}

impl Relation {
    /// Returns true if `left` has this relation to `right`.
    #[inline(always)]
    pub fn is_satisfied(self, left: f64, right: f64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

/// A binary operator on numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Addition: `+`.
    Add,
    /// Subtraction: `-`.
    Subtract,
    /// Multiplication: `#`.
    Multiply,
    /// Real division: `/`.
    Divide,
    /// Integer division: `\`.
    Quotient,
    /// Real division in a classic model: `/`. Division by zero yields 0.
    RealRatio,
    /// Integer division in a classic model: `/`. Division by zero yields 0.
    IntegerRatio,
    /// Integer remainder: `@`.
    Remainder,
    /// Exponentiation: `^`.
    Power,
    /// A comparison, which yields 1 or 0.
    Compare(Relation),
    /// Logical conjunction: `&`.
    And,
    /// Logical disjunction: `|`.
    Or,
}

impl Binary {
    /// Applies the operator to `left` and `right`. Fails unless the result is defined and finite.
    #[inline(always)]
    pub fn apply(self, left: f64, right: f64) -> Result<f64, Fault> {
        match self {
            Self::Add => check_finite(left + right),
            Self::Subtract => check_finite(left - right),
            Self::Multiply => check_finite(left * right),
            Self::Divide if right == 0.0 => Err(ErrorKind::DivisionByZero.into()),
            Self::RealRatio | Self::IntegerRatio if right == 0.0 => Ok(0.0),
            Self::IntegerRatio => check_finite(truncate(left / right)),
            Self::Divide | Self::RealRatio => check_finite(left / right),
            Self::Quotient if truncate(right) == 0.0 => Err(ErrorKind::DivisionByZero.into()),
            Self::Quotient => Ok(truncate(truncate(left) / truncate(right))),
            Self::Remainder => compute_remainder(left, right),
            Self::Power => check_finite(libm::pow(left, right)),
            Self::Compare(relation) => Ok(bool_to_f64(relation.is_satisfied(left, right))),
            Self::And => Ok(bool_to_f64((left != 0.0) & (right != 0.0))),
            Self::Or => Ok(bool_to_f64((left != 0.0) | (right != 0.0))),
        }
    }
}

#[inline]
fn compute_remainder(left: f64, right: f64) -> Result<f64, Fault> {
    if right < 1.0 {
        Err(ErrorKind::ValueOutOfRange
            .with_message("the right operand of `@` must be at least 1")
            .with_value(right))
    } else if left.abs().max(right) < 1e18 {
        Ok((left as i64 % (right as i64).max(1)) as f64)
    } else {
        Ok(libm::fmod(truncate(left), truncate(right)))
    }
}

/// A unary operator, or a library procedure of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Arithmetic negation: `-`.
    Negate,
    /// Logical negation: `~`.
    Not,
    /// The absolute value: `ABS`.
    Abs,
    /// The arctangent: `ATN`.
    Atn,
    /// The cosine: `COS`.
    Cos,
    /// The exponential function: `EXP`.
    Exp,
    /// Truncation toward zero: `INT`.
    Int,
    /// The natural logarithm: `LOG`.
    Log,
    /// The sine: `SIN`.
    Sin,
    /// The square root: `SQR`.
    Sqr,
    /// The tangent: `TAN`.
    Tan,
    /// The arcsine: `ASIN`.
    Asin,
    /// The arccosine: `ACOS`.
    Acos,
    /// Rounding toward negative infinity.
    Floor,
    /// Range-checked conversion to the given width.
    Fit(Width),
    /// Tags an entity number with the given width, and checks it against the given maximum.
    Select(Width, u32),
    /// Range-checked conversion to a GPSS V priority.
    Rank,
}

impl Unary {
    /// Applies the operator to `number`. Fails unless the result is defined and finite.
    #[inline(always)]
    pub fn apply(self, number: f64) -> Result<f64, Fault> {
        let reject_argument =
            |rule| Err(ErrorKind::ValueOutOfRange.with_message(rule).with_value(number));
        match self {
            Self::Negate => Ok(0.0 - number),
            Self::Not => Ok(bool_to_f64(number == 0.0)),
            Self::Abs => Ok(number.abs()),
            Self::Atn => Ok(libm::atan(number)),
            Self::Cos => Ok(libm::cos(number)),
            Self::Exp => check_finite(libm::exp(number)),
            Self::Int => Ok(truncate(number)),
            Self::Log if number <= 0.0 => reject_argument("the argument of LOG must be positive"),
            Self::Log => Ok(libm::log(number)),
            Self::Sin => Ok(libm::sin(number)),
            Self::Sqr if number < 0.0 => {
                reject_argument("the argument of SQR must not be negative")
            }
            Self::Sqr => Ok(libm::sqrt(number)),
            Self::Tan => check_finite(libm::tan(number)),
            Self::Asin | Self::Acos if number.abs() > 1.0 => {
                reject_argument("the argument of ASIN or ACOS must be within ±1")
            }
            Self::Asin => Ok(libm::asin(number)),
            Self::Acos => Ok(libm::acos(number)),
            Self::Floor => Ok(truncate(number) - bool_to_f64(truncate(number) > number)),
            Self::Fit(width) => width.narrow_value(number),
            Self::Select(width, max) => width.tag_computed_number(number, max),
            Self::Rank if number > -1.0 && number < 128.0 => Ok(truncate(number)),
            Self::Rank => reject_argument("a priority of GPSS V must be from 0 to 127"),
        }
    }
}

/// Truncates `number` to an integer. Fails with the message `rule` if that is below `min`.
#[inline(always)]
pub(crate) fn to_bounded_count(number: f64, min: i64, rule: &'static str) -> Result<i64, Fault> {
    let count = number as i64;
    if count >= min {
        Ok(count)
    } else {
        Err(ErrorKind::ValueOutOfRange.with_message(rule).with_value(number))
    }
}

/// Truncates `number` to a unit count of a queue, storage or table. Fails if it is out of range.
#[inline(always)]
pub fn to_unit_count(number: f64) -> Result<u32, Fault> {
    if number > -1.0 && number < 2_147_483_648.0 {
        Ok(number as u32)
    } else {
        Err(ErrorKind::ValueOutOfRange
            .with_message("the unit count must be from 0 to 2147483647")
            .with_value(number))
    }
}

/// Truncates `number` to a priority. Fails if it is out of range.
#[inline(always)]
pub(crate) fn to_priority(number: f64) -> Result<i32, Fault> {
    if number.abs() < 2_147_483_648.0 {
        Ok(number as i32)
    } else {
        Err(ErrorKind::ValueOutOfRange
            .with_message("a priority must be within ±2147483647")
            .with_value(number))
    }
}

/// Truncates `number` to an entity number. Fails if it is out of range; `noun` names the entity's
/// kind in the message.
#[inline(always)]
pub fn to_entity_number(noun: &'static str, number: f64) -> Result<u32, Fault> {
    if (1.0..2_147_483_648.0).contains(&number) {
        Ok(number as u32)
    } else {
        Err(ErrorKind::BadNumber.with_message(noun).with_value(number))
    }
}
