//! ASSIGN, SAVEVALUE, MSAVEVALUE, INDEX, MARK and PLUS.

use gpss_runtime::{Binary, Kind, SystemSna};

use super::operands::Letter::{A, B, C, D};
use super::operands::Operands;
use super::{Lowered, Lowerer};
use crate::model::{Action, Assignment, Expr, ExprId, Lvalue};

/// Builds the action that stores `value` in `lvalue`, with the statement's `+` or `-` if any.
fn build_assignment(operands: Operands<'_>, lvalue: Lvalue, value: ExprId) -> Action {
    let update = operands.statement.update.map(|(update, _)| update);
    Action::Assign(Assignment { lvalue, update, value })
}

impl Lowerer<'_, '_> {
    pub(super) fn lower_assign(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let parameter = self.lower_required_entity(Kind::Parameter, operands, A)?;
        let replaces = operands.statement.update.is_none() && operands.get(C).is_none();
        let operand = operands.get_required(B)?;
        let mut value = match operands.get(C).and(operand.as_name()) {
            Some(_) => self.lower_term(operand),
            None => self.lower_stored_value(parameter, operand, replaces),
        };
        if let Some(function) = operands.get(C) {
            let factor = Expr::Formula(self.lower_entity(Kind::Function, function), false);
            let factor = self.push_expr(factor, function.span);
            value = self
                .push_expr(Expr::Binary(Binary::Multiply, value, factor), operands.statement.span);
        }
        Ok(build_assignment(operands, Lvalue::Parameter(parameter), value))
    }

    pub(super) fn lower_savevalue(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let savevalue = self.lower_required_entity(Kind::Savevalue, operands, A)?;
        let value = self.lower_stored_value(
            savevalue,
            operands.get_required(B)?,
            operands.statement.update.is_none(),
        );
        Ok(build_assignment(operands, Lvalue::Savevalue(savevalue), value))
    }

    pub(super) fn lower_msavevalue(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let matrix = self.lower_required_entity(Kind::Matrix, operands, A)?;
        let indices = vec![
            self.lower_term(operands.get_required(B)?),
            self.lower_term(operands.get_required(C)?),
        ];
        let value = self.lower_stored_value(
            matrix,
            operands.get_required(D)?,
            operands.statement.update.is_none(),
        );
        Ok(build_assignment(operands, Lvalue::Element(matrix, indices), value))
    }

    pub(super) fn lower_index(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let span = operands.statement.span;
        let source = self.lower_required_entity(Kind::Parameter, operands, A)?;
        let base = self.push_expr(Expr::Parameter(source), span);
        let sum = Expr::Binary(Binary::Add, base, self.lower_term(operands.get_required(B)?));
        let first = self.push_number(1.0, operands.get_verb_span());
        let first = self.tag_with_width(Kind::Parameter, self.get_width(source), first);
        let lvalue = Lvalue::Parameter(self.push_reference(Kind::Parameter, first, None));
        Ok(build_assignment(operands, lvalue, self.push_expr(sum, span)))
    }

    pub(super) fn lower_mark(&mut self, operands: Operands<'_>) -> Action {
        let Some(parameter) = self.lower_parameter(operands, A) else { return Action::Mark };
        let clock = self.push_expr(Expr::System(SystemSna::Ac1), operands.statement.span);
        build_assignment(operands, Lvalue::Parameter(parameter), clock)
    }

    pub(super) fn lower_plus_block(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let value = self.lower_required(operands, A)?;
        Ok(match self.lower_parameter(operands, B) {
            Some(parameter) => build_assignment(operands, Lvalue::Parameter(parameter), value),
            None => Action::Evaluate(value),
        })
    }
}
