//! Compiles a call of any intrinsic, from the table of intrinsics.

use gpss_compiler::ir::{Intrinsic, Operand};
use gpss_runtime::{
    Attribute, Binary, Block, BlockSna, Body, ChainEnd, ClaimDisposition, Directive, Distribution,
    Draw, ExecResult, FunctionKind, Kind, Logic, Name, ObservationSource, Outage, Preemption,
    Query, Region, Relation, Search, Simulation, Site, Slot, Sna, StringProcedure, SystemSna,
    Unary, Update, Value, bool_to_f64, to_member_number,
};

use crate::anova::run_anova;
use crate::block::Entry;
use crate::closure::{AnyClosure, Output, box_closure};
use crate::code::{Compiler, Context};
use crate::experiment::do_command;
use crate::layout::InterpreterLayout;
use crate::operand::{
    Deferred, DeferredScan, Evaluate, List, Names, Numbers, OperandType, OptionalStr, Sizes, Str,
    ToArgument,
};

/// Boxes `call`. If its result is `()`, it first performs `entry`, which saves a closure for each
/// block.
pub(crate) fn box_call<S: InterpreterLayout, T: Output>(
    entry: Entry,
    call: impl Fn(&mut Simulation<S>, &Context<'_, S>) -> ExecResult<T> + Send + Sync + 'static,
) -> AnyClosure {
    if const { size_of::<T>() == 0 } {
        Box::new(box_closure(move |sim, context| {
            entry.execute(sim);
            call(sim, context)
        }))
    } else {
        Box::new(box_closure(call))
    }
}

/// Compiles each of `$operands` by its type, and creates the closure that evaluates them in order
/// and then evaluates `$call`, to which they are appended as arguments.
macro_rules! compile_call {
    ($compiler:ident, $operands:expr, $entry:ident, |$sim:ident, $context:ident| $call:tt -> $result:ty, $($type:ty),*) => {{
        let operands: &[Operand] = $operands;
        compile_call!(@bind $compiler operands $entry $sim $context $call $result, [] $($type,)*)
    }};
    (@bind $compiler:ident $operands:ident $entry:ident $sim:ident $context:ident $call:tt $result:ty, [$($code:ident)*] $type:ty, $($rest:ty,)*) => {{
        let code = <$type as OperandType<S>>::compile($compiler, &$operands[0]);
        let operands = &$operands[1..];
        compile_call!(@bind $compiler operands $entry $sim $context $call $result, [$($code)* code] $($rest,)*)
    }};
    (@bind $compiler:ident $operands:ident $entry:ident $sim:ident $context:ident [$($wrap:ident)?; $($callee:tt)*] $result:ty, [$($code:ident)*]) => {{
        debug_assert!($operands.is_empty(), "a call has more operands than its intrinsic");
        box_call::<S, $result>($entry, #[inline(always)] move |$sim, $context| {
            _ = (&$sim, $context);
            $(let $code = $code.evaluate($sim, $context)?;)*
            $($wrap)?(compile_call!(@call [$($callee)*] $($code)*))
        })
    }};
    (@call [$function:ident with $sim:ident $context:ident] $($code:ident)*) => {
        $function($sim, $context, $($code.to_argument()),*)
    };
    (@call [$($callee:tt)*] $($code:ident)*) => { $($callee)*($($code.to_argument()),*) };
}

macro_rules! define_compile_intrinsic {
    (
        fallible { $($fallible:ident = $fallible_method:ident($($fallible_type:ty),*) -> $fallible_result:ty;)* }
        refusable { $($refusable:ident = $refusable_method:ident($($refusable_type:ty),*) -> $refusable_result:ty;)* }
        infallible { $($infallible:ident = $infallible_method:ident($($infallible_type:ty),*) -> $infallible_result:ty;)* }
        functions { $($function:ident = $($path:ident)::+($($function_type:ty),*) -> $function_result:ty;)* }
        constants { $($constant:ident = $($constant_path:ident)::+ => $constant_type:ty;)* }
        interpreted { $($interpreted:ident = $interpreted_function:ident($($interpreted_type:ty),*) -> $interpreted_result:ty;)* }
    ) => {
        /// Compiles a call of `intrinsic`. It performs `entry` only if its result is `()`.
        pub(crate) fn compile_intrinsic<S: InterpreterLayout>(
            compiler: Compiler<'_>,
            intrinsic: Intrinsic,
            operands: &[Operand],
            entry: Entry,
        ) -> AnyClosure {
            // This recurses, so each row has a function, and a stack frame, of its own.
            let compile: fn(Compiler<'_>, &[Operand], Entry) -> AnyClosure = match intrinsic {
                $(Intrinsic::$fallible => |compiler, operands, entry| compile_call!(
                    compiler, operands, entry, |sim, context| [; sim.$fallible_method] -> $fallible_result, $($fallible_type),*
                ),)*
                $(Intrinsic::$refusable => |compiler, operands, entry| compile_call!(
                    compiler, &operands[1..], entry, |sim, context| [; sim.$refusable_method] -> $refusable_result, $($refusable_type),*
                ),)*
                $(Intrinsic::$infallible => |compiler, operands, entry| compile_call!(
                    compiler, operands, entry, |sim, context| [Ok; sim.$infallible_method] -> $infallible_result, $($infallible_type),*
                ),)*
                $(Intrinsic::$function => |compiler, operands, entry| compile_call!(
                    compiler, operands, entry, |sim, context| [Ok; $($path)::+] -> $function_result, $($function_type),*
                ),)*
                $(Intrinsic::$constant => |_, _, entry| {
                    box_call::<S, $constant_type>(entry, |_, _| Ok($($constant_path)::+))
                },)*
                $(Intrinsic::$interpreted => |compiler, operands, entry| compile_call!(
                    compiler, operands, entry, |sim, context| [; $interpreted_function with sim context] -> $interpreted_result, $($interpreted_type),*
                ),)*
            };
            compile(compiler, operands, entry)
        }
    };
}

#[allow(unused_parens, unused_variables, reason = "a row may have no operand or no wrapper")]
mod table {
    use super::*;

    gpss_compiler::with_intrinsics!(define_compile_intrinsic);
}
pub(crate) use table::compile_intrinsic;
