//! JOIN, EXAMINE, REMOVE, ALTER and SCAN.

use gpss_runtime::{Attribute, Kind, Relation, Search, SystemSna};

use super::operands::Letter::{self, A, B, C, D, E, F, G};
use super::operands::Operands;
use super::{Lowered, Lowerer};
use crate::model::{Action, Criterion, Expr, ExprId, RefId, Target};
use crate::syntax::{Expression, Form};

impl Lowerer<'_, '_> {
    pub(super) fn lower_join(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let (group, number) = self.lower_group_and_number(operands, B)?;
        Ok(Action::Join { group, number })
    }

    pub(super) fn lower_examine(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let (group, number) = self.lower_group_and_number(operands, B)?;
        Ok(Action::Branch {
            condition: self.push_expr(Expr::Member(group, number), operands.get_verb_span()),
            if_true: Target::Next,
            if_false: self.lower_required_target(operands, C)?,
        })
    }

    pub(super) fn lower_remove(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let (group, number) = self.lower_group_and_number(operands, C)?;
        if number.is_some() || operands.get(B).or(operands.get(D)).or(operands.get(E)).is_none() {
            self.warn_of_ignored_operand(
                operands,
                operands.get(B).or(operands.get(D)).or(operands.get(E)),
                "with operand C, it removes that one number",
            );
            return Ok(Action::RemoveOne {
                group,
                number,
                exit: self.lower_exit_or_next(operands, F),
            });
        }
        Ok(Action::Remove {
            group,
            limit: self.lower_limit(operands, B),
            criterion: self.lower_criterion(operands, D, E)?,
            exit: self.lower_exit_or_next(operands, F),
        })
    }

    pub(super) fn lower_alter(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        Ok(Action::Alter {
            group: self.lower_required_entity(Kind::Group, operands, A)?,
            limit: self.lower_limit(operands, B),
            attribute: self.lower_attribute(operands.get_required(C)?),
            value: self.lower_required(operands, D)?,
            criterion: self.lower_criterion(operands, E, F)?,
            exit: self.lower_exit_or_next(operands, G),
        })
    }

    pub(super) fn lower_scan(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        Ok(Action::Scan {
            group: self.lower_required_entity(Kind::Group, operands, A)?,
            criterion: self.lower_criterion(operands, B, C)?,
            attribute: self.lower_attribute(operands.get_required(D)?),
            parameter: self.lower_required_entity(Kind::Parameter, operands, E)?,
            exit: self.lower_exit_or_next(operands, F),
        })
    }

    /// Lowers operand A, which is a numeric group if operand `number` is present, and that operand.
    fn lower_group_and_number(
        &mut self,
        operands: Operands<'_>,
        number: Letter,
    ) -> Lowered<(RefId, Option<ExprId>)> {
        let kind = if operands.get(number).is_some() { Kind::NumericGroup } else { Kind::Group };
        Ok((self.lower_required_entity(kind, operands, A)?, self.lower_optional(operands, number)))
    }

    fn lower_attribute(&mut self, operand: &Expression) -> Attribute<RefId> {
        match operand.form {
            Form::System(SystemSna::Pr) => Attribute::Priority,
            _ => Attribute::Parameter(self.lower_entity(Kind::Parameter, operand)),
        }
    }

    fn lower_criterion(
        &mut self,
        operands: Operands<'_>,
        tested: Letter,
        reference: Letter,
    ) -> Lowered<Criterion> {
        if operands.get(tested).is_none()
            && operands.get(reference).is_none()
            && operands.get_operator().is_none()
        {
            return Ok(None);
        }
        let attribute = self.lower_attribute(operands.get_required(tested)?);
        let search = match operands.get_operator() {
            Some("MIN") => Search::Min,
            Some("MAX") => Search::Max,
            _ => Search::First(
                operands.get_relation().unwrap_or(Relation::Equal),
                self.lower_or_default(operands, reference, 0.0),
            ),
        };
        Ok(Some((attribute, search)))
    }
}
