//! The widths of typed entities, and the conversion of values stored in them.

use gpss_runtime::{Kind, Unary, Width};

use crate::dialect::Arithmetic;
use crate::lower::{Lowered, Lowerer};
use crate::model::{Expr, ExprId, RefId};
use crate::syntax::{ClassicContext, Expression};
use crate::{Code, Span};

/// The number of halfword parameters of a GENERATE that declares none.
const DEFAULT_PARAMETERS: u32 = 12;

pub(in crate::lower) fn has_widths(kind: Kind) -> bool {
    matches!(kind, Kind::Parameter | Kind::Savevalue | Kind::Matrix | Kind::Variable)
}

impl ClassicContext {
    /// Returns the number of parameters of `width` that a transaction has.
    fn count_parameters(&self, width: Width) -> u32 {
        let has_default =
            width == Width::Halfword && (self.has_default_parameters || self.parameters.is_empty());
        self.parameters.get(&width).copied().unwrap_or(0).max(if has_default {
            DEFAULT_PARAMETERS
        } else {
            0
        })
    }

    /// Returns the widths that the untyped parameter `number` could have. Declared parameters take
    /// precedence over the default halfwords, unless the model uses `PH` explicitly.
    pub(super) fn list_parameter_widths(&self, number: Option<f64>) -> Vec<Width> {
        let has = |count: u32| f64::from(count) >= number.unwrap_or(1.0);
        let is_candidate = |width: &Width| match width {
            Width::Halfword if self.uses_halfword_type => has(self.count_parameters(*width)),
            _ => self.parameters.get(width).is_some_and(|&count| has(count)),
        };
        Width::PARAMETER_WIDTHS.into_iter().filter(is_candidate).collect()
    }
}

impl Lowerer<'_, '_> {
    /// Returns the entity `number` with `width` encoded in its high bits.
    pub(in crate::lower) fn tag_with_width(
        &mut self,
        kind: Kind,
        width: Option<Width>,
        number: ExprId,
    ) -> ExprId {
        let (span, classic_context) = (self.model.get_span(number), self.classic.classic_context);
        let select =
            match (kind, width) {
                _ if !self.policy.has_typed_entities => return number,
                (Kind::Parameter, _) => {
                    let widths = width.map_or_else(
                        || classic_context.list_parameter_widths(self.model.get_constant(number)),
                        |width| vec![width],
                    );
                    if widths.len() > 1 {
                        let error = Code::BadOperand
                            .to_diagnostic(span, "this parameter could be of more than one type");
                        self.diagnostics.push(error.with_help(
                            "specify its type, as in `PH1`, `LOOP 1PH` or `ASSIGN 1,5,PH`",
                        ));
                    }
                    let width = widths.first().copied().unwrap_or(Width::Halfword);
                    Unary::Select(width, classic_context.count_parameters(width))
                }
                (Kind::Savevalue | Kind::Matrix, _) | (Kind::Variable, Some(_)) => {
                    Unary::Select(width.unwrap_or(Width::Fullword), Width::MAX_NUMBER)
                }
                _ => return number,
            };
        self.push_expr(Expr::Unary(select, number), span)
    }

    pub(in crate::lower) fn get_width(&self, entity: RefId) -> Option<Width> {
        match self.model[self.model[entity].number] {
            _ if !self.policy.has_typed_entities => None,
            Expr::Unary(Unary::Select(width, _), _) => Some(width),
            Expr::Number(number) => Some(Width::from_tagged_number(number as u32)),
            _ => None,
        }
    }

    /// Lowers a `value` to store in `entity`. If `replaces` is true, the value is converted to the
    /// entity's width in advance.
    pub(in crate::lower) fn lower_stored_value(
        &mut self,
        entity: RefId,
        value: &Expression,
        replaces: bool,
    ) -> ExprId {
        self.lower_with_width(self.get_width(entity), value, replaces)
    }

    pub(super) fn lower_with_width(
        &mut self,
        width: Option<Width>,
        value: &Expression,
        replaces: bool,
    ) -> ExprId {
        let id = match width {
            Some(Width::Float) if self.policy.operand_arithmetic == Arithmetic::Integer => {
                self.lower_real(value)
            }
            _ => self.lower_value(value),
        };
        match width.filter(|&width| replaces && width != Width::Real) {
            Some(width) => self.push_expr(Expr::Unary(Unary::Fit(width), id), value.span),
            None => id,
        }
    }

    /// Returns the width of `name` if it is an ampervariable. Fails if it is undeclared, or if
    /// `is_array` differs from its declaration.
    pub(in crate::lower) fn check_ampervariable(
        &self,
        name: &str,
        span: Span,
        is_array: bool,
    ) -> Lowered<Option<Width>> {
        let ampervariables = &self.classic.ampervariables;
        let error =
            |message: &str| Code::BadOperand.to_diagnostic(span, format!("`{name}` {message}"));
        Err(Box::new(match ampervariables.get(name) {
            _ if !name.starts_with('&') => return Ok(None),
            Some(&(width, declared)) if declared == is_array => return Ok(Some(width)),
            Some(_) if is_array => error("is not an array").with_help("remove the subscript"),
            Some(_) => error("is an array").with_help(format!("add a subscript: `{name}(1)`")),
            None => error("is not declared")
                .with_help(format!("declare it: `INTEGER {name}` or `REAL {name}`"))
                .with_suggestion(
                    name,
                    self.diagnostics.limit_suggestions(ampervariables.keys().map(String::as_str)),
                ),
        }))
    }
}
