//! Lowers assignments, and references to a procedure's locals.

use super::{Intrinsic, Lowerer, Operand, Operation, Variable, call, execute};
use crate::model::{Assignment, BodyKind, ExprId, Lvalue};

impl Lowerer<'_> {
    pub(super) fn is_text_local(self, local: usize) -> bool {
        self.body.is_some_and(|body| self.plan.bodies[body.index()].text_locals[local])
    }

    pub(super) fn lower_local(self, local: usize, indices: &[ExprId]) -> Variable {
        let sizes = match self.body.map(|body| &self.model[body].kind) {
            Some(BodyKind::Procedure(procedure)) => procedure.locals[local].sizes.as_slice(),
            _ => &[],
        };
        let offset = (!sizes.is_empty()).then(|| {
            let sizes = Operand::from_iter(sizes.iter().copied());
            Box::new(call!(LocateTemporaryElement, sizes, self.lower_numbers(indices)))
        });
        Variable::Local(local, offset)
    }

    pub(super) fn lower_assignment(self, assignment: &Assignment) -> Operation {
        use Intrinsic::*;
        let Assignment { ref lvalue, update, value } = *assignment;
        let ([set_to_number, set_to_value], update_intrinsic, mut arguments) = match *lvalue {
            Lvalue::Parameter(parameter) => (
                [SetParameterToNumber, SetParameterToValue],
                Some(UpdateParameter),
                vec![self.lower_slot(parameter)],
            ),
            Lvalue::Savevalue(savevalue) => (
                [SetSavevalueToNumber, SetSavevalueToValue],
                Some(UpdateSavevalue),
                vec![self.lower_slot(savevalue)],
            ),
            Lvalue::Element(matrix, ref indices) => (
                [SetElementToNumber, SetElementToValue],
                Some(UpdateElement),
                vec![self.lower_slot(matrix), self.lower_numbers(indices)],
            ),
            Lvalue::Name(name) => ([SetNameToNumber, SetNameToValue], None, vec![name.into()]),
            Lvalue::Matrix(matrix) => {
                ([FillMatrixWithNumber, FillMatrixWithValue], None, vec![self.lower_slot(matrix)])
            }
            Lvalue::Switch(switch) => {
                return execute!(
                    InitializeSwitch,
                    self.lower_slot(switch),
                    self.lower_number(value)
                );
            }
            Lvalue::Local(local, ref indices) => {
                let value = self.lower_value_or_number(self.is_text_local(local), value);
                return Operation::Assign(self.lower_local(local, indices), value);
            }
        };
        let intrinsic = if let Some((update, intrinsic)) = update.zip(update_intrinsic) {
            arguments.extend([update.into(), self.lower_number(value)]);
            intrinsic
        } else {
            arguments.push(self.lower_storable(value));
            if self.plan.is_text(value) { set_to_value } else { set_to_number }
        };
        Operation::Evaluate(Operand::Call(intrinsic, arguments))
    }
}
