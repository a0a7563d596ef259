//! The operation list: what each block, command and body does, as calls into the runtime.
//!
//! Lowering decides the order of operands, every coercion and the entry protocol. The code generator
//! and the interpreter only translate the list, so they cannot differ in any of those.

mod assignment;
mod block;
mod body;
mod command;
mod expression;
mod intrinsic;
mod operation;

pub use block::{lower_block, lower_priming, lower_successor};
pub use body::{Local, Routine, lower_body};
pub use command::lower_command;
use gpss_runtime::Body;
pub use intrinsic::Intrinsic;
pub use operation::{Constant, Operand, Operation, Real, Variable};

use crate::Plan;
use crate::model::{ExprId, Model};

/// Returns the operand, of type `Value`, that evaluates `id` outside any procedure.
pub fn lower_value(plan: &Plan, id: ExprId) -> Operand {
    Lowerer::new(plan, None).lower_value(id)
}

/// Returns the operand, of type `bool`, that is true if `id` is not 0.
pub fn lower_condition(plan: &Plan, id: ExprId) -> Operand {
    Lowerer::new(plan, None).lower_condition(id)
}

/// The context in which operations are lowered.
#[derive(Clone, Copy)]
struct Lowerer<'a> {
    plan: &'a Plan,
    model: &'a Model,
    /// The body whose locals are in scope.
    body: Option<Body>,
}

impl<'a> Lowerer<'a> {
    fn new(plan: &'a Plan, body: Option<Body>) -> Self {
        Self { plan, model: &plan.model, body }
    }
}

/// Creates the [`Operand::Call`] of an intrinsic, with arguments that convert to operands.
macro_rules! call {
    ($intrinsic:ident $(, $argument:expr)* $(,)?) => {
        $crate::ir::Operand::Call(
            $crate::ir::Intrinsic::$intrinsic,
            vec![$($crate::ir::Operand::from($argument)),*],
        )
    };
}
use call;

/// Creates the [`Operation`] that calls an intrinsic for its effect.
macro_rules! execute {
    ($($call:tt)*) => { $crate::ir::Operation::Evaluate($crate::ir::call!($($call)*)) };
}
use execute;
