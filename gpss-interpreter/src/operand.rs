//! The compiled form of an operand of each type. The commonest operands need no call of a closure.

mod composite;
mod scalar;

use gpss_compiler::ir::{Intrinsic, Operand, Real};
use gpss_runtime::{
    Attribute, Binary, Block, BlockSna, Body, ChainEnd, ClaimDisposition, Directive, Distribution,
    Draw, ExecResult, FunctionKind, Kind, Logic, Name, ObservationSource, Outage, Preemption,
    Query, Region, Relation, Search, Simulation, Site, Slot, Sna, StringProcedure, SystemSna,
    Unary, Update, Value,
};

pub(crate) use self::composite::{
    Deferred, DeferredScan, List, Names, Numbers, OptionalStr, Sizes, Str,
};
pub(crate) use self::scalar::NumberCode;
use crate::closure::{Closure, Output, downcast_closure};
use crate::code::{Compiler, Context};
use crate::layout::InterpreterLayout;

/// An operand type of the table of intrinsics.
pub(crate) trait OperandType<S: InterpreterLayout> {
    /// Has a method `evaluate`, whose result can be passed to the runtime with [`ToArgument`].
    type Code: Send + Sync + 'static;

    fn compile(compiler: Compiler<'_>, operand: &Operand) -> Self::Code;
}

/// The code of an operand that yields a value, and not a closure or a slice.
pub(crate) trait Evaluate<S: InterpreterLayout>: Send + Sync + 'static {
    type Output;

    fn evaluate(
        &self,
        sim: &mut Simulation<S>,
        context: &Context<'_, S>,
    ) -> ExecResult<Self::Output>;
}

/// Converts an evaluated operand to the argument of a call.
pub(crate) trait ToArgument {
    type Argument<'a>
    where
        Self: 'a;

    fn to_argument(&self) -> Self::Argument<'_>;
}

impl<T: Copy> ToArgument for T {
    type Argument<'a>
        = T
    where
        T: 'a;

    #[inline(always)]
    fn to_argument(&self) -> T {
        *self
    }
}

/// Returns `operand` if it is a constant of the type `T`.
pub(crate) fn find_constant<T: Copy>(operand: &Operand) -> Option<T>
where
    for<'a> &'a T: TryFrom<&'a Operand>,
{
    <&T>::try_from(operand).ok().copied()
}

pub(crate) fn find_number(operand: &Operand) -> Option<f64> {
    find_constant::<Real>(operand).map(f64::from)
}

/// Returns the arguments of `operand` if it is a call of `intrinsic`.
pub(crate) fn find_arguments(operand: &Operand, intrinsic: Intrinsic) -> Option<&[Operand]> {
    match operand {
        Operand::Call(called, arguments) if *called == intrinsic => Some(arguments),
        _ => None,
    }
}

pub(crate) fn get_items(operand: &Operand) -> &[Operand] {
    let Operand::Slice(items) = operand else { unreachable!("{operand:?} is not a slice") };
    items
}

fn get_option(operand: &Operand) -> Option<&Operand> {
    let Operand::Optional(value) = operand else { unreachable!("{operand:?} is not an option") };
    value.as_deref()
}

/// An operand that is always a constant.
pub(crate) struct Fixed<T>(T);

impl<S: InterpreterLayout, T: Copy + Send + Sync + 'static> Evaluate<S> for Fixed<T> {
    type Output = T;

    #[inline(always)]
    fn evaluate(&self, _: &mut Simulation<S>, _: &Context<'_, S>) -> ExecResult<T> {
        Ok(self.0)
    }
}

macro_rules! fixed_types {
    ($($name:ty),*) => {$(
        impl<S: InterpreterLayout> OperandType<S> for $name {
            type Code = Fixed<Self>;

            fn compile(_: Compiler<'_>, operand: &Operand) -> Fixed<Self> {
                Fixed(find_constant::<Self>(operand).expect("an operand of this type is a constant"))
            }
        }
    )*};
}

fixed_types! {
    u32, Name, Site, Region, Kind, Sna, BlockSna, SystemSna, Query, Distribution, StringProcedure,
    FunctionKind, Unary, Binary, Relation, Logic, Update, ChainEnd, ClaimDisposition,
    [Option<(Body, Block)>; 2]
}

/// An operand that is a constant or a closure.
pub(crate) enum Input<S: InterpreterLayout, T: Output> {
    Constant(T),
    Computed(Closure<S, T>),
}

impl<S: InterpreterLayout, T: Output> Evaluate<S> for Input<S, T> {
    type Output = T;

    #[inline(always)]
    fn evaluate(&self, sim: &mut Simulation<S>, context: &Context<'_, S>) -> ExecResult<T> {
        match self {
            Self::Constant(value) => Ok(*value),
            Self::Computed(closure) => closure.call(sim, context),
        }
    }
}

fn find_constant_draw(operand: &Operand) -> Option<Draw> {
    let [stream, site] = find_arguments(operand, Intrinsic::NewDraw)? else { return None };
    Some(Draw::new(
        find_constant::<Slot>(stream)?,
        get_option(site).and_then(find_constant::<Site>),
    ))
}

/// Implements [`OperandType`] with a function that recognizes a constant.
macro_rules! input_types {
    ($($($name:ty),+ => $find_constant:expr;)*) => {$($(
        impl<S: InterpreterLayout> OperandType<S> for $name {
            type Code = Input<S, Self>;

            fn compile(compiler: Compiler<'_>, operand: &Operand) -> Input<S, Self> {
                let compile = || Input::Computed(downcast_closure(compiler.compile_operand::<S>(operand)));
                $find_constant(operand).map_or_else(compile, Input::Constant)
            }
        }
    )+)*};
}

input_types! {
    bool, usize, Block, Body => find_constant::<Self>;
    Draw => find_constant_draw;
    Value, Attribute, Search, Preemption, Outage, ObservationSource, Directive => |_| None;
}

impl<S: InterpreterLayout, T: OperandType<S>> OperandType<S> for Option<T> {
    type Code = Option<T::Code>;

    fn compile(compiler: Compiler<'_>, operand: &Operand) -> Self::Code {
        get_option(operand).map(|value| T::compile(compiler, value))
    }
}

impl<S: InterpreterLayout, C: Evaluate<S>> Evaluate<S> for Option<C> {
    type Output = Option<C::Output>;

    #[inline(always)]
    fn evaluate(
        &self,
        sim: &mut Simulation<S>,
        context: &Context<'_, S>,
    ) -> ExecResult<Self::Output> {
        match self {
            Some(code) => code.evaluate(sim, context).map(Some),
            None => Ok(None),
        }
    }
}
