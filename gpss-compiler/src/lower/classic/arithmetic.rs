//! Integer arithmetic and the integer clock.

use gpss_runtime::{Binary, Sna, SystemSna, Unary, Width};

use crate::dialect::Arithmetic;
use crate::lower::{Lowered, Lowerer};
use crate::model::{Binding, Expr, ExprId};
use crate::syntax::{Class, Expression, Form, Word};
use crate::{Code, Span};

impl Lowerer<'_, '_> {
    pub(super) fn lower_in_mode(
        &mut self,
        arithmetic: Arithmetic,
        expression: &Expression,
    ) -> ExprId {
        let outer = std::mem::replace(&mut self.classic.arithmetic, arithmetic);
        let id = self.lower_value(expression);
        self.classic.arithmetic = outer;
        id
    }

    /// Lowers `expression` with no truncation.
    pub(in crate::lower) fn lower_real(&mut self, expression: &Expression) -> ExprId {
        self.lower_in_mode(Arithmetic::Real, expression)
    }

    fn lower_truncation(&mut self, id: ExprId) -> ExprId {
        self.push_expr(Expr::Unary(Unary::Int, id), self.model.get_span(id))
    }

    /// Lowers the body of a VARIABLE, or of an FVARIABLE if `is_real` is true.
    pub(in crate::lower) fn lower_variable_body(
        &mut self,
        expression: &Expression,
        is_real: bool,
    ) -> ExprId {
        if is_real || !self.policy.has_integer_variables {
            return self.lower_real(expression);
        }
        let id = self.lower_in_mode(Arithmetic::Integer, expression);
        self.lower_truncation(id)
    }

    /// Truncates `id`, the lowered `node`, if it reads a real value in integer arithmetic.
    pub(in crate::lower) fn truncate_read(&mut self, id: ExprId, node: &Expression) -> ExprId {
        let is_read = matches!(node.form, Form::Sna(..) | Form::System(_) | Form::Element(..))
            || node.as_name().is_some_and(|name| name.starts_with('&'));
        if self.classic.arithmetic == Arithmetic::Integer && is_read && !self.is_integer(node) {
            self.lower_truncation(id)
        } else {
            id
        }
    }

    pub(in crate::lower) fn select_operator(
        &self,
        operator: Binary,
        left: &Expression,
        right: &Expression,
    ) -> Binary {
        match self.classic.arithmetic {
            _ if operator != Binary::Divide || !self.policy.zero_divisor_yields_zero => operator,
            Arithmetic::Integer => Binary::IntegerRatio,
            Arithmetic::Mixed if self.is_integer(left) && self.is_integer(right) => {
                Binary::IntegerRatio
            }
            _ => Binary::RealRatio,
        }
    }

    /// Returns true if `expression` has an integer type, regardless of its value.
    pub(in crate::lower) fn is_integer(&self, expression: &Expression) -> bool {
        let declared =
            |name: &str| self.classic.ampervariables.get(name).map(|(width, _)| width.is_integer());
        match &expression.form {
            Form::Number { is_integer, .. } => *is_integer,
            Form::Name(name) | Form::Element(Word { text: name, .. }, _) => declared(name)
                .unwrap_or_else(|| {
                    match self.names.get(name).map(|&name| self.model[name].binding) {
                        Some(Binding::Constant(value)) => value.fract() == 0.0,
                        binding => binding != Some(Binding::Variable),
                    }
                }),
            Form::System(SystemSna::Ac1 | SystemSna::C1 | SystemSna::M1) => {
                self.policy.has_integer_clock
            }
            Form::System(_) | Form::Here | Form::Unary(Unary::Not, _) => true,
            Form::Sna(class, number, _) => self.is_integer_sna(*class, number),
            Form::Call(name, arguments) => {
                name.text == "FIX"
                    || name.text == "ABS"
                        && arguments.iter().all(|argument| self.is_integer(argument))
            }
            Form::Unary(_, inner) | Form::Group(inner) | Form::Typed(_, inner) => {
                self.is_integer(inner)
            }
            Form::Binary(Binary::Compare(_) | Binary::And | Binary::Or | Binary::Remainder, ..) => {
                true
            }
            Form::Binary(_, left, right) => self.is_integer(left) && self.is_integer(right),
            Form::RustValue(..) => true,
            Form::Text(_) | Form::Input(_) => false,
        }
    }

    fn is_integer_sna(&self, class: Class, number: &Expression) -> bool {
        use Sna::*;
        let constant =
            if let Form::Number { value, .. } = number.form { Some(value) } else { None };
        let real_variables = &self.classic.real_variables;
        match (class, &number.form) {
            (
                Class::Entity(Fr | Ft | Qa | Qt | Qx | Sa | Sr | St | Ca | Ct | Tb | Td)
                | Class::Function,
                _,
            ) => false,
            (Class::TimeSince, _) => self.policy.has_integer_clock,
            (_, Form::Typed(width, _)) => width.is_integer(),
            (Class::Parameter, _) => {
                self.classic.classic_context.list_parameter_widths(constant) != [Width::Float]
            }
            (Class::Variable, Form::Name(name)) if !name.starts_with('&') => {
                !real_variables.contains(name.as_str())
            }
            (Class::Variable, Form::Number { value, .. })
                if real_variables.iter().all(|label| label.parse::<u32>().is_ok()) =>
            {
                !real_variables.contains(value.to_string().as_str())
            }
            (Class::Variable, _) => real_variables.is_empty(),
            _ => true,
        }
    }

    /// Converts `id` to a duration. With an integer clock, truncates it, or fails if it is a
    /// fractional constant.
    pub(in crate::lower) fn lower_duration(&mut self, id: ExprId) -> Lowered<ExprId> {
        match self.model.get_constant(id) {
            _ if !self.policy.has_integer_clock => Ok(id),
            Some(time) if time.fract() != 0.0 => {
                let error = Code::WrongDialect
                    .to_diagnostic(self.model.get_span(id), "a time in GPSS V must be an integer");
                Err(error.with_help("set the dialect to `h`, or use a smaller unit of time").into())
            }
            _ => Ok(self.lower_truncation(id)),
        }
    }

    /// Lowers operands A and B of a GENERATE or ADVANCE with an integer clock.
    pub(in crate::lower) fn lower_integer_interval(
        &mut self,
        mean: ExprId,
        modifier: &Expression,
        span: Span,
    ) -> Lowered<ExprId> {
        let interval = if matches!(modifier.form, Form::Sna(Class::Function, ..)) {
            Expr::Binary(Binary::Multiply, mean, self.lower_real(modifier))
        } else {
            let spread = self.lower_value(modifier);
            let (spread, draw) =
                (self.lower_duration(spread)?, self.push_default_draw(modifier.span));
            // Adding a half makes each integer in the range equally probable after rounding down.
            let half = self.push_number(0.5, span);
            let [mean, spread] = [mean, spread]
                .map(|operand| self.push_expr(Expr::Binary(Binary::Add, operand, half), span));
            Expr::Spread(draw, mean, spread)
        };
        let interval = self.push_expr(interval, span);
        Ok(self.push_expr(Expr::Unary(Unary::Floor, interval), span))
    }

    /// With an integer clock, replaces a `first` arrival time of 0 with 1.
    pub(in crate::lower) fn lower_first_arrival(&mut self, first: ExprId) -> ExprId {
        if !self.policy.has_integer_clock
            || self.model.get_constant(first).is_some_and(|time| time != 0.0)
        {
            return first;
        }
        let (span, is_zero) =
            (self.model.get_span(first), self.model.get_constant(first).is_some());
        let one = self.push_number(1.0, span);
        if is_zero { one } else { self.push_expr(Expr::UnlessZero(first, one), span) }
    }

    pub(in crate::lower) fn lower_priority_check(&mut self, priority: ExprId) -> ExprId {
        match self.policy.has_bounded_priorities {
            true => {
                self.push_expr(Expr::Unary(Unary::Rank, priority), self.model.get_span(priority))
            }
            false => priority,
        }
    }
}
