//! Delays that can be negative.

use gpss_runtime::Distribution;

use super::Checker;
use crate::Code;
use crate::model::{Action, BodyKind, Expr, ExprId};

/// A lower probability of a negative delay is not reported.
const MIN_REPORTED_PROBABILITY: f64 = 1e-6;

impl Checker<'_, '_> {
    /// Returns the body of the `V` or `FN` expression `id`, if it has exactly one definition.
    pub(super) fn find_unique_body(&self, id: ExprId) -> Option<&BodyKind> {
        let Expr::Formula(entity, false) = self.model[id] else { return None };
        let mut bodies = self.analysis.definitions.iter_bodies(self.model, entity);
        bodies
            .next()
            .filter(|_| bodies.next().is_none() && self.model.get_identity(entity).is_some())
            .map(|body| &self.model[body].kind)
    }

    /// Returns the probability that `delay` is negative, and the help text for it.
    fn compute_negative_probability(&self, delay: ExprId) -> Option<(f64, &'static str)> {
        let delay = if let Some(&BodyKind::Expression(inner)) = self.find_unique_body(delay) {
            inner
        } else {
            delay
        };
        let pair =
            |first, second| self.model.get_constant(first).zip(self.model.get_constant(second));
        let below_zero = |low: f64, high: f64| {
            if low < 0.0 { (low / (low - high.max(0.0))).min(1.0) } else { 0.0 }
        };
        Some(match self.model[delay] {
            Expr::Unary(gpss_runtime::Unary::Floor, inner) => {
                self.compute_negative_probability(inner)?
            }
            Expr::Spread(_, mean, half_width) => (
                pair(mean, half_width).map(|(mean, half_width)| {
                    below_zero(mean - half_width.abs(), mean + half_width.abs())
                })?,
                "operand B is the half-range around A, so it must not exceed A",
            ),
            Expr::Sample(Distribution::Uniform, _, ref bounds) => (
                pair(bounds[0], bounds[1]).map(|(low, high)| below_zero(low, high))?,
                "the arguments of Uniform are the minimum and the maximum",
            ),
            Expr::Sample(Distribution::Normal, _, ref moments) => {
                let (mean, deviation) =
                    pair(moments[0], moments[1]).filter(|&(_, deviation)| deviation > 0.0)?;
                (
                    libm::erfc(mean / deviation / std::f64::consts::SQRT_2) / 2.0,
                    "wrap the delay in `ABS(..)`, or use a nonnegative distribution, such as Gamma or LogNormal",
                )
            }
            _ => return None,
        })
    }

    pub(super) fn check_negative_delays(&mut self) {
        for (_, statement) in self.list_reachable_blocks() {
            let (Action::Advance(delay) | Action::Generate { interval: delay, .. }) =
                statement.action
            else {
                continue;
            };
            if let Some((probability, help)) = self
                .compute_negative_probability(delay)
                .filter(|&(probability, _)| probability >= MIN_REPORTED_PROBABILITY)
            {
                let frequency = if probability >= 0.01 {
                    format!("{:.0}% of the time", 100.0 * probability)
                } else {
                    format!("about once in {:.0} draws", round_to_two_digits(1.0 / probability))
                };
                self.diagnostics.push(
                    Code::NegativeDelay
                        .to_diagnostic(
                            self.model.get_span(delay),
                            format!("this delay is negative {frequency}, which stops the run"),
                        )
                        .with_help(help),
                );
            }
        }
    }
}

/// Rounds `number` to two significant digits.
fn round_to_two_digits(number: f64) -> f64 {
    let unit = 10f64.powf(number.log10().floor() - 1.0);
    (number / unit).round() * unit
}
