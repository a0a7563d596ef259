//! The points of a FUNCTION, and lookup, interpolation and sampling over them.

use crate::language::{ErrorKind, Fault};
use crate::random::VariateSource;

/// The last x value of a random function may be this far below 1, since a draw has six digits.
const END_TOLERANCE: f64 = 1.000_001e-6;

/// The lookup mode of a FUNCTION.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// Type C: linear interpolation between the points.
    Continuous,
    /// Types D and E: the first point whose x is greater than or equal to the argument.
    Discrete,
    /// Types L and M: the point whose position is the argument.
    List,
}

/// One point of a FUNCTION, with its column of the alias table.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub struct Point {
    pub(super) x: f64,
    pub(crate) y: f64,
    threshold: f64,
    alias: u32,
}

#[cfg(snapshots)]
impl Point {
    /// Returns true if the point, from a snapshot, can be one of `point_count` in a function.
    pub(crate) fn is_valid(&self, point_count: usize) -> bool {
        self.x.is_finite() && self.y.is_finite() && (self.alias as usize) < point_count
    }
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y, threshold: 0.0, alias: 0 }
    }
}

/// Validates `points`, and builds their alias table if `is_random` is true. The value of a fault
/// is the 1-based position of the invalid point.
pub fn prepare_points(
    points: &mut [Point],
    kind: FunctionKind,
    is_random: bool,
) -> Result<(), Fault> {
    let last = points.len().saturating_sub(1);
    for (index, point) in points.iter().enumerate() {
        let violated_rule = match kind {
            FunctionKind::List if point.x != (index + 1) as f64 => {
                "the x values of a list function must be 1, 2, 3 and so on"
            }
            _ if index > 0 && point.x < points[index - 1].x => {
                "the x values of a function must not decrease"
            }
            _ if !is_random => continue,
            _ if !(0.0..=1.0).contains(&point.x) => {
                "the x values of a random function are probabilities, from 0 to 1"
            }
            FunctionKind::Continuous if index == 0 && point.x != 0.0 => {
                "a random continuous function must start at x = 0"
            }
            FunctionKind::Discrete if index == last && point.x < 1.0 - END_TOLERANCE => {
                "a random discrete function must end at x = 1"
            }
            _ => continue,
        };
        return Err(ErrorKind::BadFunction
            .with_message(violated_rule)
            .with_value((index + 1) as f64));
    }
    if is_random {
        build_aliases(points, kind);
    }
    Ok(())
}

/// Kronmal and Peterson's construction (1979), in the order that GPSS World follows.
fn build_aliases(points: &mut [Point], kind: FunctionKind) {
    let count = points.len();
    let get_scaled_probability = |points: &[Point], column: usize| {
        let probability = match kind {
            FunctionKind::Continuous => {
                points.get(column + 1).map_or(1.0, |next| next.x) - points[column].x
            }
            _ => {
                points[column].x - column.checked_sub(1).map_or(0.0, |previous| points[previous].x)
            }
        };
        count as f64 * probability
    };
    for column in 0..count {
        (points[column].threshold, points[column].alias) =
            (get_scaled_probability(points, column), column as u32);
    }
    let find_column = |points: &[Point], from, is_large| {
        (from..count).find(|&column| (get_scaled_probability(points, column) >= 1.0) == is_large)
    };
    let (mut large, mut small, mut demoted) =
        (find_column(points, 0, true), find_column(points, 0, false), None);
    while let (Some(donor), Some(column)) = (large, demoted.or(small)) {
        if demoted.take().is_none() {
            small = find_column(points, column + 1, false);
        }
        points[column].alias = donor as u32;
        points[donor].threshold += points[column].threshold - 1.0;
        if points[donor].threshold < 1.0 {
            (demoted, large) = (Some(donor), find_column(points, donor + 1, true));
        }
    }
}

#[inline(always)]
pub(crate) fn draw_column(points: &[Point], source: &mut impl VariateSource) -> usize {
    let height = source.sample_unit();
    let column = source.sample_below(points.len() as u32);
    let point = &points[column as usize];
    core::hint::select_unpredictable(height >= point.threshold, point.alias, column) as usize
}

#[inline(always)]
pub(crate) fn draw_interpolated(points: &[Point], source: &mut impl VariateSource) -> f64 {
    let column = draw_column(points, source);
    let (low, high) = (points[column].y, points[(column + 1).min(points.len() - 1)].y);
    low + (high - low) * source.sample_unit()
}

/// Returns the number of points whose x is below `argument`.
#[inline]
pub(crate) fn count_points_below(points: &[Point], argument: f64) -> usize {
    points.partition_point(|point| point.x < argument)
}

/// Returns the index of the first point whose x is not below `argument`, or else of the last point.
#[inline]
pub(crate) fn find_step_index(points: &[Point], argument: f64) -> usize {
    count_points_below(points, argument).min(points.len() - 1)
}

#[inline]
pub(crate) fn interpolate(points: &[Point], argument: f64) -> f64 {
    let index = find_step_index(points, argument);
    let high = points[index];
    if index == 0 || argument >= high.x {
        return high.y;
    }
    let low = points[index - 1];
    low.y + (high.y - low.y) * (argument - low.x) / (high.x - low.x)
}
