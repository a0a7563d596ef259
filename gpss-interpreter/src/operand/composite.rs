//! The operands that are passed as a string, a slice or a closure.

use std::marker::PhantomData;

use gpss_compiler::ir::Operand;
use gpss_runtime::{ExecResult, MAX_DIMENSIONS, Name, Simulation};

use super::{Evaluate, Fixed, NumberCode, OperandType, ToArgument, get_items, get_option};
use crate::code::{Compiler, Context};
use crate::layout::InterpreterLayout;

/// A constant that is passed by reference.
pub(crate) struct Borrowed<T>(T);

impl<T: std::ops::Deref> Borrowed<T> {
    #[inline(always)]
    pub(crate) fn evaluate<S: InterpreterLayout>(
        &self,
        _: &mut Simulation<S>,
        _: &Context<'_, S>,
    ) -> ExecResult<&T::Target> {
        Ok(&self.0)
    }
}

/// A constant string that may be absent.
pub(crate) struct OptionalStr(Option<String>);

impl OptionalStr {
    pub(crate) fn evaluate<S: InterpreterLayout>(
        &self,
        _: &mut Simulation<S>,
        _: &Context<'_, S>,
    ) -> ExecResult<Option<&str>> {
        Ok(self.0.as_deref())
    }
}

fn get_text(operand: &Operand) -> String {
    <&String>::try_from(operand).expect("a string operand is a constant").clone()
}

impl<S: InterpreterLayout> OperandType<S> for OptionalStr {
    type Code = Self;

    fn compile(_: Compiler<'_>, operand: &Operand) -> Self {
        Self(get_option(operand).map(get_text))
    }
}

pub(crate) type Str = Borrowed<String>;
pub(crate) type Names = Borrowed<Vec<Name>>;
pub(crate) type Sizes = Borrowed<Vec<u32>>;

impl<S: InterpreterLayout> OperandType<S> for Str {
    type Code = Self;

    fn compile(_: Compiler<'_>, operand: &Operand) -> Self {
        Self(get_text(operand))
    }
}

impl<S: InterpreterLayout, T> OperandType<S> for Borrowed<Vec<T>>
where
    T: OperandType<S, Code = Fixed<T>> + Send + Sync + 'static,
{
    type Code = Self;

    fn compile(compiler: Compiler<'_>, operand: &Operand) -> Self {
        Self(get_items(operand).iter().map(|item| T::compile(compiler, item).0).collect())
    }
}

/// A slice of at most [`MAX_DIMENSIONS`] numbers, which is evaluated without allocation.
pub(crate) struct Numbers([f64; MAX_DIMENSIONS], usize);

pub(crate) struct NumbersCode<S: InterpreterLayout>(Box<[NumberCode<S>]>);

impl<S: InterpreterLayout> OperandType<S> for Numbers {
    type Code = NumbersCode<S>;

    fn compile(compiler: Compiler<'_>, operand: &Operand) -> NumbersCode<S> {
        NumbersCode(get_items(operand).iter().map(|item| f64::compile(compiler, item)).collect())
    }
}

impl<S: InterpreterLayout> Evaluate<S> for NumbersCode<S> {
    type Output = Numbers;

    #[inline(always)]
    fn evaluate(&self, sim: &mut Simulation<S>, context: &Context<'_, S>) -> ExecResult<Numbers> {
        let mut numbers = Numbers([0.0; MAX_DIMENSIONS], self.0.len());
        for (number, code) in numbers.0.iter_mut().zip(&self.0) {
            *number = code.evaluate(sim, context)?;
        }
        Ok(numbers)
    }
}

impl ToArgument for Numbers {
    type Argument<'a> = &'a [f64];

    #[inline(always)]
    fn to_argument(&self) -> &[f64] {
        &self.0[..self.1]
    }
}

/// A slice of any length.
pub(crate) struct List<T>(Vec<T>);

impl<S: InterpreterLayout, T: OperandType<S>> OperandType<S> for List<T> {
    type Code = List<T::Code>;

    fn compile(compiler: Compiler<'_>, operand: &Operand) -> Self::Code {
        List(get_items(operand).iter().map(|item| T::compile(compiler, item)).collect())
    }
}

impl<S: InterpreterLayout, C: Evaluate<S>> Evaluate<S> for List<C> {
    type Output = List<C::Output>;

    fn evaluate(
        &self,
        sim: &mut Simulation<S>,
        context: &Context<'_, S>,
    ) -> ExecResult<Self::Output> {
        self.0.iter().map(|code| code.evaluate(sim, context)).collect::<ExecResult<_>>().map(List)
    }
}

impl<T> ToArgument for List<T> {
    type Argument<'a>
        = &'a [T]
    where
        T: 'a;

    fn to_argument(&self) -> &[T] {
        &self.0
    }
}

/// A closure with which the runtime evaluates a `T` on demand.
pub(crate) struct Deferred<T>(PhantomData<T>);

pub(crate) struct DeferredCode<C>(C);

impl<S: InterpreterLayout, T: OperandType<S>> OperandType<S> for Deferred<T> {
    type Code = DeferredCode<T::Code>;

    fn compile(compiler: Compiler<'_>, operand: &Operand) -> Self::Code {
        let Operand::Deferred(value) = operand else { unreachable!("{operand:?} is not deferred") };
        DeferredCode(T::compile(compiler, value))
    }
}

impl<C> DeferredCode<C> {
    #[inline(always)]
    pub(crate) fn evaluate<'a, 'b, S: InterpreterLayout>(
        &'a self,
        _: &mut Simulation<S>,
        context: &'a Context<'b, S>,
    ) -> ExecResult<impl Fn(&mut Simulation<S>) -> ExecResult<C::Output> + Copy + use<'a, 'b, S, C>>
    where
        C: Evaluate<S>,
    {
        Ok(move |sim: &mut Simulation<S>| self.0.evaluate(sim, context))
    }
}

/// A closure that evaluates a number for each entity number of a COUNT or SELECT.
pub(crate) enum DeferredScan {}

pub(crate) struct ScanCode<S: InterpreterLayout>(NumberCode<S>);

impl<S: InterpreterLayout> OperandType<S> for DeferredScan {
    type Code = ScanCode<S>;

    fn compile(compiler: Compiler<'_>, operand: &Operand) -> ScanCode<S> {
        let Operand::DeferredScan(value) = operand else {
            unreachable!("{operand:?} is not a scan")
        };
        ScanCode(f64::compile(compiler, value))
    }
}

impl<S: InterpreterLayout> ScanCode<S> {
    #[inline(always)]
    pub(crate) fn evaluate<'a, 'b>(
        &'a self,
        _: &mut Simulation<S>,
        context: &'a Context<'b, S>,
    ) -> ExecResult<impl Fn(&mut Simulation<S>, f64) -> ExecResult<f64> + Copy + use<'a, 'b, S>>
    {
        Ok(move |sim: &mut Simulation<S>, scanned| {
            sim.frames.scanned = scanned;
            self.0.evaluate(sim, context)
        })
    }
}
