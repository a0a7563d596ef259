//! Faster closures for the commonest calls. Each makes the same call as the table's closure, with an
//! operator, SNA, distribution or amount that is a constant, so that the optimiser folds it.

use gpss_compiler::ir::{Intrinsic, Operand};
use gpss_runtime::{Binary, Distribution, Draw, Relation, Slot, Sna, SystemSna, Unary};

use crate::block::Entry;
use crate::closure::AnyClosure;
use crate::code::Compiler;
use crate::intrinsic::box_call;
use crate::layout::InterpreterLayout;
use crate::operand::{Evaluate, OperandType, find_constant, find_number, get_items};

/// Returns a closure for the first of the variants that `$value` equals, or else `None`. Inside it,
/// `$constant` is that variant, and each operand is evaluated with the given type.
macro_rules! specialize {
    (
        $compiler:ident, $entry:ident, $constant:ident = $value:expr, [$($variant:expr),*],
        $operands:tt, |$sim:ident| $call:expr
    ) => {{
        let value = $value;
        $(if value == $variant {
            return Some(specialize!(@closure $compiler, $entry, $constant = $variant, $operands, |$sim| $call));
        })*
        None
    }};
    (
        @closure $compiler:ident, $entry:ident, $constant:ident = $variant:expr,
        ($($operand:ident: $type:ty),*), |$sim:ident| $call:expr
    ) => {{
        $(let $operand = <$type as OperandType<S>>::compile($compiler, $operand);)*
        box_call::<S, _>($entry, #[inline(always)] move |$sim, _context| {
            let $constant = $variant;
            $(let $operand = $operand.evaluate($sim, _context)?;)*
            $call
        })
    }};
}

/// Returns the closure of a call of `intrinsic`, if it has a specialised one.
pub(crate) fn specialize_call<S: InterpreterLayout>(
    compiler: Compiler<'_>,
    intrinsic: Intrinsic,
    operands: &[Operand],
    entry: Entry,
) -> Option<AnyClosure> {
    // This recurses, so each group has a function, and a stack frame, of its own.
    let specialize = match intrinsic {
        Intrinsic::ApplyUnary | Intrinsic::ApplyBinary | Intrinsic::IsSatisfied => {
            specialize_operator::<S>
        }
        Intrinsic::Queue
        | Intrinsic::Depart
        | Intrinsic::EnterStorage
        | Intrinsic::LeaveStorage => specialize_amount::<S>,
        _ => specialize_operand::<S>,
    };
    specialize(compiler, intrinsic, operands, entry)
}

fn specialize_operator<S: InterpreterLayout>(
    compiler: Compiler<'_>,
    intrinsic: Intrinsic,
    operands: &[Operand],
    entry: Entry,
) -> Option<AnyClosure> {
    use {Binary::*, Relation::*};
    match (intrinsic, operands) {
        (Intrinsic::ApplyBinary, [operator, left, right]) => specialize!(
            compiler, entry, operator = find_constant::<Binary>(operator)?,
            [Add, Subtract, Multiply, Divide, And, Or],
            (left: f64, right: f64), |sim| sim.apply_binary(operator, left, right)
        ),

        (Intrinsic::ApplyUnary, [operator, inner]) => specialize!(
            compiler, entry, operator = find_constant::<Unary>(operator)?,
            [Unary::Abs, Unary::Int],
            (inner: f64), |sim| sim.apply_unary(operator, inner)
        ),
        (Intrinsic::IsSatisfied, [relation, left, right]) => specialize!(
            compiler, entry, relation = find_constant::<Relation>(relation)?,
            [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual],
            (left: f64, right: f64), |sim| Ok(relation.is_satisfied(left, right))
        ),
        _ => None,
    }
}

fn specialize_amount<S: InterpreterLayout>(
    compiler: Compiler<'_>,
    intrinsic: Intrinsic,
    operands: &[Operand],
    entry: Entry,
) -> Option<AnyClosure> {
    let [.., slot, amount] = operands else { return None };
    macro_rules! specialize_unit {
        ($method:ident) => {
            specialize!(
                compiler, entry, amount = find_number(amount)?, [1.0],
                (slot: Slot), |sim| sim.$method(slot, amount)
            )
        };
    }
    match intrinsic {
        Intrinsic::Queue => specialize_unit!(queue),
        Intrinsic::Depart => specialize_unit!(depart),
        Intrinsic::EnterStorage => specialize_unit!(enter_storage),
        Intrinsic::LeaveStorage => specialize_unit!(leave_storage),
        _ => None,
    }
}

fn specialize_operand<S: InterpreterLayout>(
    compiler: Compiler<'_>,
    intrinsic: Intrinsic,
    operands: &[Operand],
    entry: Entry,
) -> Option<AnyClosure> {
    match (intrinsic, operands) {
        (Intrinsic::ReadSystemSna, [sna]) => specialize!(
            compiler,
            entry,
            sna = find_constant::<SystemSna>(sna)?,
            [SystemSna::Ac1, SystemSna::C1, SystemSna::M1, SystemSna::Pr],
            (),
            |sim| sim.read_system_sna(sna)
        ),
        (Intrinsic::ReadEntitySna, [sna, slot]) => specialize!(
            compiler, entry, sna = find_constant::<Sna>(sna)?,
            [Sna::F, Sna::Q, Sna::S, Sna::R, Sna::Sf, Sna::Ch, Sna::Ls],
            (slot: Slot), |sim| sim.read_entity_sna(sna, slot)
        ),
        (Intrinsic::SampleDistribution, [draw, distribution, arguments]) => {
            let [first, second] = get_items(arguments) else { return None };
            specialize!(
                compiler, entry, distribution = find_constant::<Distribution>(distribution)?,
                [Distribution::Exponential, Distribution::Uniform, Distribution::Normal],
                (draw: Draw, first: f64, second: f64),
                |sim| sim.sample_distribution(draw, distribution, &[first, second])
            )
        }
        _ => None,
    }
}
