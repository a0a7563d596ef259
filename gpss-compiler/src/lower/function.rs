//! The FUNCTION command.

use gpss_runtime::{FunctionKind, Kind, Region, SystemSna};

use super::operands::Letter::{A, B};
use super::operands::Operands;
use super::{Deferred, Lowered, Lowerer};
use crate::Code;
use crate::model::{Command, ExprId, Function, FunctionArgument, Rates};
use crate::syntax::{Class, Expression, Form, Word};

pub(super) struct DeferredFunction<'a> {
    kind: FunctionKind,
    argument: &'a Expression,
    points: &'a [(Expression, Expression)],
    region: Region,
    xs: Vec<ExprId>,
    /// The y values of a continuous function or of arrival rates, which the command evaluates.
    ys: Option<Vec<ExprId>>,
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn lower_function_command(
        &mut self,
        label: &Word,
        operands: Operands<'a>,
        is_setup: bool,
    ) -> Lowered<Command> {
        let (function, argument, shape, points) = (
            self.define_entity(Kind::Function, label)?,
            operands.get_required(A)?,
            operands.get_required(B)?,
            &operands.statement.points,
        );
        let (letter, size) = split_type_and_size(shape);
        let kinds = [
            ("C", FunctionKind::Continuous),
            ("D", FunctionKind::Discrete),
            ("E", FunctionKind::Discrete),
            ("L", FunctionKind::List),
            ("M", FunctionKind::List),
        ];
        let (Some((_, kind)), Ok(size @ 1..)) =
            (kinds.into_iter().find(|&(known, _)| known == letter), size.parse::<usize>())
        else {
            let help = "it is C, D, E, L or M and the number of points, as in `C24`";
            return Err(Code::BadFunction
                .to_diagnostic(shape.span, "this is not a function's type and size")
                .with_help(help)
                .into());
        };
        if let Some((extra, _)) = points.get(size) {
            let message = format!(
                "operand B declares {size} points, so the {} from here on are ignored",
                points.len() - size
            );
            let replacement = format!("{letter}{}", points.len());
            let error = Code::ExtraPoints
                .to_diagnostic(extra.span, message)
                .with_help(format!("to use all of them, write `{replacement}`"));
            self.diagnostics.push(error.with_fix(shape.span, replacement, false));
        }
        let points = &points[..size.min(points.len())];
        if size != points.len() {
            let message =
                format!("operand B declares {size} points, but the function has {}", points.len());
            let help = if points.is_empty() {
                "they go on the next lines, as `x,y/x,y`".to_owned()
            } else {
                format!("if they are all there, write `{letter}{}`", points.len())
            };
            return Err(Code::BadFunction
                .to_diagnostic(shape.span, message)
                .with_help(help)
                .into());
        }
        if kind == FunctionKind::List && matches!(argument.form, Form::Sna(Class::Random, ..)) {
            return Err(Code::BadFunction
                .to_diagnostic(argument.span, "a list function cannot be random")
                .with_help("use type D or E, with probabilities for x")
                .into());
        }
        if let Form::Group(inner) = &argument.form
            && matches!(inner.form, Form::Sna(Class::Random, ..))
            && points
                .iter()
                .all(|(x, _)| matches!(x.form, Form::Number { value, .. } if value <= 1.0))
        {
            return Err(Code::BadFunction
                .to_diagnostic(
                    argument.span,
                    "in parentheses `RN` is from 0 to 999, but no x is above 1",
                )
                .with_help("remove the parentheses, so that each x is a cumulative probability")
                .into());
        }
        let region = Region { start: self.point_count, len: size as u32 };
        self.point_count += region.len;
        let xs = points.iter().map(|(x, _)| self.lower_term(x)).collect();
        let has_rates = self.rate_names.contains(label.text.as_str());
        if has_rates && !self.model.blocks.is_empty() {
            let message =
                format!("`{}` supplies arrival rates, so it cannot be redefined", label.text);
            let error = Code::BadFunction.to_diagnostic(label.span, message);
            return Err(error
                .with_help("change the time unit of NextArrival instead, through a name")
                .into());
        }
        if has_rates {
            let is_suitable = is_setup
                && !self
                    .model
                    .commands
                    .iter()
                    .any(|statement| matches!(statement.command, Command::Clear { .. }))
                && !self.rate_functions.contains_key(&label.text)
                && !matches!(argument.form, Form::Sna(Class::Random, ..));
            self.rate_functions
                .insert(label.text.clone(), is_suitable.then_some(Rates::Function(region, kind)));
        }
        let ys = (kind == FunctionKind::Continuous || has_rates)
            .then(|| points.iter().map(|(_, y)| self.lower_term(y)).collect());
        let body = self.defer_body(
            Deferred::Function(DeferredFunction { kind, argument, points, region, xs, ys }),
            operands.statement.span,
        );
        Ok(Command::Function { function, body })
    }

    pub(super) fn lower_function_body(
        &mut self,
        DeferredFunction { kind, argument, points, region, xs, ys }: DeferredFunction<'_>,
    ) -> Function {
        let argument = match &argument.form {
            Form::Sna(Class::Random, stream, _) => {
                let stream = self.lower_value(stream);
                FunctionArgument::Random(self.push_draw(stream))
            }
            _ => FunctionArgument::Value(self.lower_value(argument)),
        };
        let is_evaluated = ys.is_some();
        let ys = ys.unwrap_or_else(|| points.iter().map(|(_, y)| self.lower_real(y)).collect());
        let stores_ys = is_evaluated || ys.iter().all(|&y| self.model.get_constant(y).is_some());
        Function { kind, argument, region, xs, ys, stores_ys }
    }
}

/// Splits operand B of a FUNCTION into its type letter and size. `C1` and `M1` parse as SNAs.
fn split_type_and_size(shape: &Expression) -> (&str, &str) {
    match shape.form {
        Form::System(SystemSna::C1) => ("C", "1"),
        Form::System(SystemSna::M1) => ("M", "1"),
        _ => shape.as_keyword().and_then(|text| text.split_at_checked(1)).unwrap_or_default(),
    }
}
