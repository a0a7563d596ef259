//! `NextArrival` and `Empirical`, which draw from a FUNCTION or an array input.

use std::collections::HashSet;

use gpss_runtime::{Distribution, Kind};

use super::{Lowered, Lowerer};
use crate::model::{Expr, ExprId, Rates};
use crate::syntax::{BlockKeyword, Expression, Form, Keyword, Statement};
use crate::{Code, Diagnostic, Span};

const USAGE: &str = "it is written `GENERATE (NextArrival(stream,Rates,unit))`, with a period after the unit if the rates repeat";

/// Returns the error for a call of `NextArrival` in any other position than the interval.
pub(super) fn build_position_error(span: Span) -> Diagnostic {
    let message = "NextArrival must be all of operand A of a GENERATE, with no operand B";
    Code::BadOperand.to_diagnostic(span, message).with_help(USAGE)
}

impl<'a> Lowerer<'a, '_> {
    /// Returns the arguments of `interval`, if it is a call of the library's `NextArrival`.
    fn match_next_arrival<'e>(&self, interval: &'e Expression) -> Option<&'e [Expression]> {
        const NAME: &str = "NEXTARRIVAL";
        let is_library = !self.procedures.contains_key(NAME) && !self.functions.contains_key(NAME);
        match &interval.form {
            Form::Group(inner) => self.match_next_arrival(inner),
            Form::Call(name, arguments) if name.text == NAME && is_library => Some(arguments),
            _ => None,
        }
    }

    /// Returns the names that `blocks` pass to `NextArrival` as its rates.
    pub(super) fn find_rate_names(&self, blocks: &[&'a Statement]) -> HashSet<&'a str> {
        (blocks.iter())
            .filter(|block| block.keyword == Some(Keyword::Block(BlockKeyword::Generate)))
            .filter_map(|block| self.match_next_arrival(block.get_operand(0)?))
            .filter_map(|arguments| arguments.get(1)?.as_name())
            .collect()
    }

    /// Lowers operand A of a GENERATE that has no operand B, if it calls `NextArrival`.
    pub(super) fn lower_next_arrival(&mut self, interval: &Expression) -> Lowered<Option<ExprId>> {
        let Some(arguments) = self.match_next_arrival(interval) else { return Ok(None) };
        let span = interval.span;
        let ([stream, rates, unit], period @ ([] | [_])) =
            arguments.split_first_chunk().ok_or_else(|| build_count_error(arguments, span))?
        else {
            return Err(build_count_error(arguments, span).into());
        };
        if self.policy.has_integer_clock {
            let error = Code::WrongDialect.to_diagnostic(span, "NextArrival needs a real clock");
            return Err(error.with_help("set the dialect to `h` or `world`").into());
        }
        let stream = self.lower_value(stream);
        let (draw, rates) = (self.push_draw(stream), self.lower_rates(rates)?);
        let shape = vec![self.push_number(0.0, span), self.push_number(1.0, span)];
        let area = self.push_expr(Expr::Sample(Distribution::Exponential, draw, shape), span);
        let (unit, period) =
            (self.lower_term(unit), period.first().map(|period| self.lower_term(period)));
        Ok(Some(self.push_expr(Expr::NextArrival(rates, area, unit, period), span)))
    }

    fn lower_rates(&mut self, rates: &Expression) -> Lowered<Rates> {
        let name = rates.as_name().unwrap_or_default();
        // Each branch adds a read, through which the block depends on the rates.
        if let Some(input) = self.find_array_input(name) {
            self.push_expr(Expr::InputElement(input, None), rates.span);
            return Ok(Rates::Array(input));
        }
        let (message, help) = match self.rate_functions.get(name) {
            Some(&Some(function)) => {
                self.lower_entity(Kind::Function, rates);
                return Ok(function);
            }
            Some(None) => (
                "this FUNCTION cannot supply arrival rates",
                "define it once, above the first START or CLEAR, with the clock as its argument",
            ),
            None => (
                "this is not the name of a FUNCTION or an array input",
                "write the name alone, with no `FN$`; define the FUNCTION, declare the input, or pass `--data`",
            ),
        };
        Err(Code::BadOperand.to_diagnostic(rates.span, message).with_help(help).into())
    }

    /// Lowers `Empirical`, which draws one of the elements of an array input.
    pub(super) fn lower_empirical(
        &mut self,
        stream: &Expression,
        samples: &Expression,
    ) -> Lowered<Expr> {
        let span = samples.span;
        let Some(input) = samples.as_name().and_then(|name| self.find_array_input(name)) else {
            let error =
                Code::BadOperand.to_diagnostic(span, "this is not the name of an array input");
            return Err(error.with_help("declare it as an input, or pass it with `--data`").into());
        };
        let stream = self.lower_value(stream);
        let draw = self.push_draw(stream);
        let bounds = vec![
            self.push_number(1.0, span),
            self.push_expr(Expr::InputElement(input, None), span),
        ];
        let index = self.push_expr(Expr::Sample(Distribution::DUniform, draw, bounds), span);
        Ok(Expr::InputElement(input, Some(index)))
    }
}

fn build_count_error(arguments: &[Expression], span: Span) -> Diagnostic {
    let message = format!("NextArrival takes 3 or 4 arguments, not {}", arguments.len());
    Code::ArgumentCount.to_diagnostic(span, message).with_help(USAGE)
}
