//! TEST, GATE, TRANSFER, COUNT and SELECT.

use gpss_runtime::{Binary, Block, Distribution, Kind, Search};

use super::operands::Letter::{A, B, C, D, E, F};
use super::operands::{Letter, Operands};
use super::{Lowered, Lowerer};
use crate::model::{Action, Assignment, Binding, Expr, ExprId, Lvalue, RefId, Target};
use crate::syntax::{
    Class, Expression, Form, list_gate_operators, list_search_operators, parse_condition,
};
use crate::{Code, Span};

/// The operands that COUNT and SELECT share.
struct EntitySearch {
    parameter: RefId,
    first: ExprId,
    last: ExprId,
    search: Search<ExprId>,
    value: ExprId,
}

impl Lowerer<'_, '_> {
    pub(super) fn lower_test(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let relation = operands
            .get_relation()
            .ok_or_else(|| operands.build_operator_error("E, NE, L, LE, G and GE"))?;
        let test = Expr::Binary(
            Binary::Compare(relation),
            self.lower_required(operands, A)?,
            self.lower_required(operands, B)?,
        );
        Ok(self.lower_conditional_action(test, operands, C))
    }

    pub(super) fn lower_gate(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let (class, relation) = operands
            .get_operator()
            .and_then(parse_condition)
            .ok_or_else(|| operands.build_operator_error(&list_gate_operators().join(", ")))?;
        let entity = operands.get_required(A)?;
        let number = (
            self.lower_value(entity),
            entity.as_name().map(|name| self.intern_name(name, entity.span)),
        );
        let state = self.lower_sna(class, number, &[], entity.span)?;
        let test = Expr::Binary(
            Binary::Compare(relation),
            self.push_expr(state, entity.span),
            self.push_number(0.0, operands.get_verb_span()),
        );
        Ok(self.lower_conditional_action(test, operands, B))
    }

    fn lower_conditional_action(
        &mut self,
        test: Expr,
        operands: Operands<'_>,
        exit: Letter,
    ) -> Action {
        let condition =
            self.push_expr(test, operands.get_verb_span().extend_to(operands.statement.span));
        match self.lower_exit(operands, exit) {
            Some(if_false) => Action::Branch { condition, if_true: Target::Next, if_false },
            None => Action::Wait(condition),
        }
    }

    pub(super) fn lower_transfer(
        &mut self,
        block: Block,
        operands: Operands<'_>,
    ) -> Lowered<Action> {
        let span = operands.get_verb_span().extend_to(operands.statement.span);
        self.check_transfer_operands(operands);
        let Some(mode) = operands.get(A) else {
            let destination = self.lower_exit_or_next(operands, B);
            self.lower_optional(operands, C);
            return Ok(Action::Jump { destination, link: None });
        };
        let condition = match mode.as_keyword() {
            Some("BOTH") => {
                return Ok(Action::Both(
                    self.lower_exit_or_next(operands, B),
                    self.lower_exit_or_next(operands, C),
                ));
            }
            Some("ALL") => {
                let first = self.lower_required_target(operands, B)?;
                return Ok(Action::All {
                    first,
                    last: self.lower_exit(operands, C).unwrap_or(first),
                    step: self.lower_or_default(operands, D, 1.0),
                });
            }
            Some("SBR") => {
                let (destination, parameter) = (
                    self.lower_required_target(operands, B)?,
                    self.lower_required_entity(Kind::Parameter, operands, C)?,
                );
                let link = Assignment {
                    lvalue: Lvalue::Parameter(parameter),
                    update: None,
                    value: self.push_number(block.0.into(), span),
                };
                return Ok(Action::Jump { destination, link: Some(link) });
            }
            Some(mode @ ("PICK" | "FN" | "P")) => {
                let destination = self.lower_computed_destination(mode, operands)?;
                return Ok(Action::Jump {
                    destination: self.resolve_target(destination),
                    link: None,
                });
            }
            Some("SIM") => Expr::DelayIndicator,
            Some(name) if self.is_label(name) || operands.get(B).or(operands.get(C)).is_none() => {
                let error = Code::MissingComma.to_diagnostic(
                    mode.span,
                    format!(
                        "`{name}` is in operand A of TRANSFER, which is the mode or probability"
                    ),
                );
                self.diagnostics.push(
                    error
                        .with_help(format!("to go there, put a comma first: `TRANSFER ,{name}`"))
                        .with_fix(
                            Span { end: mode.span.start, ..mode.span },
                            ",",
                            self.is_label(name) && operands.get(B).or(operands.get(C)).is_none(),
                        ),
                );
                let probability = self.lower_value(mode);
                Expr::Bernoulli(self.push_default_draw(mode.span), probability, false)
            }
            _ => {
                // Only the literal's form distinguishes the fraction 1.0 from 1 part per thousand.
                let (probability, is_per_thousand) = match mode.form {
                    Form::Number { value: value @ ..=1.0, is_integer: false } => {
                        (self.push_number(value * 1000.0, mode.span), true)
                    }
                    Form::Number { is_integer, .. } => (self.lower_value(mode), is_integer),
                    _ => (
                        self.lower_value(mode),
                        self.policy.integer_probability_is_per_thousand && self.is_integer(mode),
                    ),
                };
                Expr::Bernoulli(self.push_default_draw(mode.span), probability, is_per_thousand)
            }
        };
        let constant_probability = match condition {
            Expr::Bernoulli(_, probability, is_per_thousand) => {
                self.model.get_constant_probability(probability, is_per_thousand)
            }
            _ => None,
        };
        let (condition, if_false, if_true) = (
            self.push_expr(condition, mode.span),
            self.lower_exit_or_next(operands, B),
            self.lower_exit_or_next(operands, C),
        );
        // A probability of 0 or 1 still draws, but the branch never taken is not in the flow graph.
        Ok(match constant_probability {
            Some(0.0) => Action::Branch { condition, if_true: if_false, if_false },
            Some(1.0) => Action::Branch { condition, if_true, if_false: if_true },
            _ => Action::Branch { condition, if_true, if_false },
        })
    }

    /// Only the mode ALL of TRANSFER has an operand D, and the unconditional mode has no operand C.
    fn check_transfer_operands(&mut self, operands: Operands<'_>) {
        let ignored = match operands.get(A) {
            None => operands.get(C).or(operands.get(D)),
            Some(_) => operands.get(D).filter(|_| !operands.is_word(A, "ALL")),
        };
        self.warn_of_ignored_operand(
            operands,
            ignored,
            "count the commas; a fraction has a point, as in `TRANSFER 0.3,,Exit`",
        );
    }

    pub(super) fn warn_of_ignored_operand(
        &mut self,
        operands: Operands<'_>,
        ignored: Option<&Expression>,
        help: &str,
    ) {
        if let Some(operand) = ignored {
            let message =
                format!("this mode of {} ignores this operand", operands.keyword.as_str());
            self.diagnostics
                .push(Code::IgnoredStatement.to_diagnostic(operand.span, message).with_help(help));
        }
    }

    fn is_label(&self, name: &str) -> bool {
        self.names
            .get(name)
            .is_some_and(|&name| matches!(self.model[name].binding, Binding::Label(_)))
    }

    fn lower_computed_destination(
        &mut self,
        mode: &str,
        operands: Operands<'_>,
    ) -> Lowered<ExprId> {
        let span = operands.get_required(B)?.span.extend_to(operands.statement.span);
        let base = match mode {
            "FN" => Expr::Formula(self.lower_required_entity(Kind::Function, operands, B)?, false),
            "P" => Expr::Parameter(self.lower_required_entity(Kind::Parameter, operands, B)?),
            _ => {
                let pick = Expr::Sample(
                    Distribution::DUniform,
                    self.push_default_draw(span),
                    vec![self.lower_required(operands, B)?, self.lower_required(operands, C)?],
                );
                return Ok(self.push_expr(pick, span));
            }
        };
        let base = self.push_expr(base, span);
        Ok(self
            .lower_optional(operands, C)
            .map_or(base, |offset| self.push_expr(Expr::Binary(Binary::Add, base, offset), span)))
    }

    pub(super) fn lower_count(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let EntitySearch { parameter, first, last, search, value } =
            self.lower_entity_search(operands)?;
        Ok(Action::Count { parameter, first, last, search, value })
    }

    pub(super) fn lower_select(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let EntitySearch { parameter, first, last, search, value } =
            self.lower_entity_search(operands)?;
        Ok(Action::Select {
            parameter,
            first,
            last,
            search,
            value,
            exit: self.lower_exit(operands, F),
        })
    }

    fn lower_entity_search(&mut self, operands: Operands<'_>) -> Lowered<EntitySearch> {
        let parameter = self.lower_required_entity(Kind::Parameter, operands, A)?;
        let bound = operands.get_required(B)?;
        let array = bound.as_name().and_then(|name| self.find_array(name));
        let (first, last) = match (array, operands.get(C)) {
            (Some(array), None) => {
                (self.push_number(1.0, bound.span), self.lower_array_len(array, bound.span))
            }
            (Some(_), Some(last)) => {
                let error =
                    Code::ExtraOperand.to_diagnostic(last.span, "operand B is an entire array");
                return Err(error.with_help("leave operand C empty").into());
            }
            (None, _) => (self.lower_value(bound), self.lower_required(operands, C)?),
        };
        let (width, letters) = match operands.get(E) {
            Some(Expression { form: Form::Typed(width, letters), .. }) => {
                (Some(*width), Some(&**letters))
            }
            letters => (None, letters),
        };
        let class = || {
            let class = letters.ok_or_else(|| operands.build_missing_error(E))?;
            let error = || {
                Code::BadOperand
                    .to_diagnostic(class.span, "this is not a class of SNA")
                    .with_help("use the mnemonic alone, such as `Q`, `FR` or `X`")
                    .into()
            };
            class
                .as_keyword()
                .and_then(Class::from_mnemonic)
                .filter(|class| !matches!(class, Class::Matrix | Class::Random))
                .ok_or_else::<Box<_>, _>(error)
        };
        let (class, search) = match (
            operands.get_operator(),
            operands.get_relation(),
            operands.get_operator().and_then(parse_condition),
        ) {
            (_, Some(relation), _) => {
                (class()?, Search::First(relation, self.lower_required(operands, D)?))
            }
            (_, _, Some((class @ Class::Entity(_), relation))) => {
                (class, Search::First(relation, self.push_number(0.0, operands.get_verb_span())))
            }
            (Some("MIN"), ..) => (class()?, Search::Min),
            (Some("MAX"), ..) => (class()?, Search::Max),
            _ => {
                return Err(operands.build_operator_error(&list_search_operators().join(", ")));
            }
        };
        if operands.get_relation().is_none() {
            self.warn_of_ignored_operand(
                operands,
                operands.get(D),
                "count the commas; the exit of a SELECT is operand F",
            );
        }
        let span = self.model.get_span(first).extend_to(self.model.get_span(last));
        let number = self.push_expr(Expr::Scanned(first, last), span);
        let number =
            array.map_or(number, |array| self.push_expr(Expr::ArrayMember(array, number), span));
        let number =
            class.get_kind().map_or(number, |kind| self.tag_with_width(kind, width, number));
        let value = self.lower_sna(class, (number, None), &[], span)?;
        let value = self.push_expr(value, span);
        Ok(EntitySearch { parameter, first, last, search, value })
    }
}
