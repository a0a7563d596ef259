//! `NextArrival`: the interval of a GENERATE whose rate varies with the clock.

use crate::execution::{ExecResult, Simulation};
use crate::interface::Layout;
use crate::language::{Block, ErrorKind, Fault, Region, Slot};
use crate::random::{FunctionKind, RateCurve};

/// Returns the time from `now` to the next arrival, or infinity. `area` is a standard exponential
/// variate, and `curve` and `period` count time in multiples of `unit`.
fn find_next_arrival(
    curve: RateCurve<'_>,
    now: f64,
    (area, unit, period): (f64, f64, Option<f64>),
) -> Result<f64, Fault> {
    let require = |condition: bool, rule, value| match condition {
        true => Ok(()),
        false => Err(ErrorKind::ValueOutOfRange.with_message(rule).with_value(value)),
    };
    require(
        unit > 0.0 && (now / unit).is_finite(),
        "the unit of NextArrival must be positive",
        unit,
    )?;
    let period_value = period.unwrap_or(1.0);
    require(period_value > 0.0, "the period of NextArrival must be positive", period_value)?;
    if let RateCurve::Elements(rates) = curve {
        let (len, rule) =
            (rates.len() as f64, "the number of rates must equal the period of NextArrival");
        require(len > 0.0, "the number of rates must be at least 1", len)?;
        require(period.is_none_or(|period| period == len), rule, len)?;
    }
    Ok(curve.find_interval(now / unit, period, area)? * unit)
}

impl<S: Layout> Simulation<S> {
    /// Evaluates `NextArrival` for the function with these `points`.
    pub fn find_arrival_by_function(
        &mut self,
        points: Region,
        function_kind: FunctionKind,
        area: f64,
        unit: f64,
        period: Option<f64>,
    ) -> ExecResult<f64> {
        let points = &self.entities.points[points.to_range()];
        let curve = match function_kind {
            FunctionKind::Continuous => RateCurve::Lines(points),
            FunctionKind::Discrete | FunctionKind::List => RateCurve::Steps(points),
        };
        self.check(find_next_arrival(curve, self.clock.now, (area, unit, period)))
    }

    /// Evaluates `NextArrival` for the array input at `input`.
    pub fn find_arrival_by_array(
        &mut self,
        input: usize,
        area: f64,
        unit: f64,
        period: Option<f64>,
    ) -> ExecResult<f64> {
        let curve = RateCurve::Elements(self.inputs[input].get_elements(&self.input_elements));
        self.check(find_next_arrival(curve, self.clock.now, (area, unit, period)))
    }

    /// Like [`generate`](Self::generate), but an infinite `interval` ends the arrivals.
    #[inline(always)]
    pub fn generate_unless_ended(
        &mut self,
        block: Block,
        slot: Option<Slot>,
        interval: f64,
        priority_value: f64,
    ) -> ExecResult {
        if interval == f64::INFINITY {
            Ok(())
        } else {
            self.generate(block, slot, interval, priority_value)
        }
    }
}
