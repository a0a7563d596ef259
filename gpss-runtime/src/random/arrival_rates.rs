//! Poisson arrivals whose rate varies with time, by inversion of the cumulative rate (Çinlar, 1975).

use crate::language::{ErrorKind, Fault};
use crate::random::Point;

/// An arrival rate as a function of time. The last rate holds after the last point.
#[derive(Clone, Copy)]
pub(crate) enum RateCurve<'a> {
    /// Element `i` holds from time `i` to `i + 1`.
    Elements(&'a [f64]),
    /// Each y holds up to its x.
    Steps(&'a [Point]),
    Lines(&'a [Point]),
}

fn check_arrival_rate(rate: f64) -> Result<(), Fault> {
    let rule = "an arrival rate must not be negative";
    if rate >= 0.0 {
        Ok(())
    } else {
        Err(ErrorKind::ValueOutOfRange.with_message(rule).with_value(rate))
    }
}

impl RateCurve<'_> {
    fn count_points(self) -> usize {
        match self {
            Self::Elements(rates) => rates.len(),
            Self::Steps(points) | Self::Lines(points) => points.len(),
        }
    }

    fn get_point(self, index: usize) -> (f64, f64) {
        match self {
            Self::Elements(rates) => ((index + 1) as f64, rates[index]),
            Self::Steps(points) | Self::Lines(points) => (points[index].x, points[index].y),
        }
    }

    /// Returns the end of the linear segment that follows `time`, the rate at `time`, and the slope.
    fn find_segment(self, time: f64) -> Result<[f64; 3], Fault> {
        let index = match self {
            Self::Elements(_) => time as usize,
            Self::Steps(points) | Self::Lines(points) => {
                points.partition_point(|point| point.x <= time)
            }
        };
        let (x, y) = self.get_point(index.min(self.count_points() - 1));
        check_arrival_rate(y)?;
        Ok(match self {
            _ if index >= self.count_points() => [f64::INFINITY, y, 0.0],
            Self::Lines(_) if index > 0 => {
                let (previous_x, previous_y) = self.get_point(index - 1);
                check_arrival_rate(previous_y)?;
                let slope = (y - previous_y) / (x - previous_x);
                [x, (previous_y + slope * (time - previous_x)).max(0.0), slope]
            }
            _ => [x, y, 0.0],
        })
    }

    /// Returns the time from `start` in which the integral of the rate reaches `area`, and subtracts
    /// the integral up to `end` from `area` if that comes first.
    fn consume_area(self, start: f64, end: f64, area: &mut f64) -> Result<Option<f64>, Fault> {
        let mut time = start;
        while time < end {
            let [segment_end, rate, slope] = self.find_segment(time)?;
            let length = segment_end.min(end) - time;
            let mean_rate = if slope == 0.0 { rate } else { rate + 0.5 * slope * length };
            if mean_rate > 0.0 && *area < mean_rate * length {
                // This root of the quadratic has no cancellation.
                let final_rate = match slope {
                    0.0 => rate,
                    _ => libm::sqrt((rate * rate + 2.0 * slope * *area).max(0.0)),
                };
                let offset = if *area > 0.0 { 2.0 * *area / (rate + final_rate) } else { 0.0 };
                return Ok(Some(time - start + offset));
            }
            *area -= if mean_rate > 0.0 { mean_rate * length } else { 0.0 };
            time = segment_end;
        }
        Ok(None)
    }

    /// Returns the time from `now` in which the integral of the rate reaches `area`, or infinity if
    /// it never does. The curve must have a point.
    pub(crate) fn find_interval(
        self,
        now: f64,
        period: Option<f64>,
        mut area: f64,
    ) -> Result<f64, Fault> {
        let Some(period) = period else {
            return Ok(self.consume_area(now, f64::INFINITY, &mut area)?.unwrap_or(f64::INFINITY));
        };
        let phase = now % period;
        if let Some(interval) = self.consume_area(phase, period, &mut area)? {
            return Ok(interval);
        }
        let mut remaining = area;
        if let Some(offset) = self.consume_area(0.0, period, &mut remaining)? {
            return Ok(period - phase + offset);
        }
        let cycle_area = area - remaining;
        if cycle_area == 0.0 {
            return Ok(f64::INFINITY);
        }
        let mut rest = area % cycle_area;
        let cycle_count = libm::round((area - rest) / cycle_area);
        let offset = self.consume_area(0.0, period, &mut rest)?.unwrap_or(period);
        Ok(period - phase + cycle_count * period + offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_invert_the_cumulative_rate() {
        let (elements, points) =
            ([2.0, 0.0, 4.0], [(1.0, 0.0), (3.0, 4.0), (4.0, 0.0)].map(Point::from));
        let (steps, lines) = (RateCurve::Elements(&elements), RateCurve::Lines(&points));
        for (curve, now, period, area, expected) in [
            (steps, 0.5, None, 0.5, 0.25),
            (steps, 0.5, None, 2.0, 1.75),
            (steps, 0.0, None, 14.0, 5.0),
            (steps, 5.5, Some(3.0), 3.0, 1.0),
            (steps, 2.5, Some(3.0), 2.0 + 60.0 + 3.0, 0.5 + 30.0 + 2.25),
            (RateCurve::Elements(&[0.0]), 0.0, Some(1.0), 1.0, f64::INFINITY),
            (RateCurve::Steps(&points), 0.0, None, 2.0, 1.5),
            (lines, 0.0, None, 1.0, 2.0),
            (lines, 2.0, None, 4.5, 1.5),
            (lines, 0.0, None, 6.5, f64::INFINITY),
            (lines, 0.0, Some(4.0), 7.0, 6.0),
        ] {
            assert_eq!(curve.find_interval(now, period, area), Ok(expected), "{now} {area}");
        }
    }
}
