//! Lowers variables, functions and procedures.

use gpss_runtime::{Body, FunctionKind};

use super::{Lowerer, Operand, Operation, call, execute};
use crate::Plan;
use crate::model::{BodyKind, Function, FunctionArgument, Instruction};

/// The code of a body.
#[derive(Clone, Debug)]
pub struct Routine {
    /// The number of locals that are arguments.
    pub arity: usize,
    /// The arguments, then the temporaries, which start unassigned.
    pub locals: Vec<Local>,
    /// True if the result is a `Value`, and false if it is an `f64`.
    pub returns_value: bool,
    /// True if a call counts as a step, and towards the recursion limit.
    pub is_depth_limited: bool,
    /// The statements, which [`Operation::Goto`] indexes. The last is a return.
    pub statements: Vec<Operation>,
}

/// The storage of an argument or temporary.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    /// True if each cell is a `Value`, and false if it is an `f64` that is NaN while unassigned.
    pub is_value: bool,
    /// The number of cells, if the local is a matrix.
    pub element_count: Option<usize>,
}

/// Returns the code of `body`.
pub fn lower_body(plan: &Plan, body: Body) -> Routine {
    let (lowerer, body_plan) = (Lowerer::new(plan, Some(body)), &plan.bodies[body.index()]);
    let create_formula = |result| Routine {
        arity: 0,
        locals: Vec::new(),
        returns_value: false,
        is_depth_limited: body_plan.is_depth_limited,
        statements: vec![Operation::Return(result)],
    };
    let procedure = match &plan.model[body].kind {
        BodyKind::Expression(expression) => {
            return create_formula(lowerer.lower_number(*expression));
        }
        BodyKind::Function(function) => return create_formula(lowerer.lower_lookup(function)),
        BodyKind::Procedure(procedure) => procedure,
    };
    let locals = procedure.locals.iter().zip(&body_plan.text_locals).map(|(local, &is_value)| {
        Local { is_value, element_count: (!local.sizes.is_empty()).then(|| local.count_cells()) }
    });
    let returns_value = body_plan.may_return_text;
    let statements = (procedure.instructions.iter().enumerate())
        .map(|(index, instruction)| lowerer.lower_instruction(instruction, index, returns_value));
    Routine {
        arity: procedure.arity,
        locals: locals.collect(),
        returns_value,
        is_depth_limited: body_plan.is_depth_limited,
        statements: statements.collect(),
    }
}

impl Lowerer<'_> {
    fn lower_lookup(self, function: &Function) -> Operand {
        let region = function.region;
        let point = match (function.kind, function.argument) {
            (FunctionKind::Continuous, FunctionArgument::Random(draw)) => {
                return call!(DrawContinuous, region, self.lower_draw(draw));
            }
            (FunctionKind::Continuous, FunctionArgument::Value(argument)) => {
                return call!(Interpolate, region, self.lower_number(argument));
            }
            (_, FunctionArgument::Random(draw)) => call!(DrawPoint, region, self.lower_draw(draw)),
            (FunctionKind::Discrete, FunctionArgument::Value(argument)) => {
                call!(FindDiscretePoint, region, self.lower_number(argument))
            }
            (FunctionKind::List, FunctionArgument::Value(argument)) => {
                call!(FindListPoint, region, self.lower_number(argument))
            }
        };
        if function.stores_ys {
            return call!(GetPointValue, region, point);
        }
        Operand::Choice(
            Box::new(point),
            function.ys.iter().map(|&y| self.lower_number(y)).collect(),
        )
    }

    fn lower_instruction(
        self,
        instruction: &Instruction,
        index: usize,
        returns_value: bool,
    ) -> Operation {
        match *instruction {
            Instruction::Assign(ref assignment) => self.lower_assignment(assignment),
            Instruction::Evaluate(call) => Operation::Evaluate(self.lower_storable(call)),
            Instruction::Return(result) => {
                Operation::Return(self.lower_value_or_number(returns_value, result))
            }
            Instruction::Jump { to, unless } => {
                let step = (to <= index).then(|| execute!(CountStep));
                let jump = step.into_iter().chain([Operation::Goto(to)]).collect();
                let condition = unless.map_or(false.into(), |id| self.lower_condition(id));
                Operation::Branch(condition, Vec::new(), jump)
            }
        }
    }
}
