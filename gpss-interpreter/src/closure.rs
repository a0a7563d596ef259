//! Boxed closures, which are the interpreter's compiled code.

use std::any::Any;

use gpss_runtime::{
    Attribute, Block, BlockExit, Body, Directive, Draw, ExecResult, ObservationSource, Outage,
    Preemption, Search, Simulation, Slot, Value,
};

use crate::code::Context;
use crate::frames::Frames;
use crate::layout::InterpreterLayout;

/// The result type of a closure, with the form in which the closure returns it.
pub(crate) trait Output: Copy + Send + Sync + 'static {
    type Returned;

    fn pack(result: ExecResult<Self>, frames: &mut Frames) -> Self::Returned;

    fn unpack(returned: Self::Returned, frames: &mut Frames) -> ExecResult<Self>;
}

/// An `ExecResult<f64>` would be returned through memory. A number can only fail with a fault, so
/// that is returned as a NaN, and `has_failed` distinguishes it from an unassigned local.
impl Output for f64 {
    type Returned = f64;

    #[inline(always)]
    fn pack(result: ExecResult<f64>, frames: &mut Frames) -> f64 {
        result.unwrap_or_else(|_| {
            frames.has_failed = true;
            f64::NAN
        })
    }

    #[inline(always)]
    fn unpack(number: f64, frames: &mut Frames) -> ExecResult<f64> {
        if number.is_nan() {
            std::hint::cold_path();
            if std::mem::take(&mut frames.has_failed) {
                return Err(BlockExit::Fault);
            }
        }
        Ok(number)
    }
}

macro_rules! plain_outputs {
    ($($name:ty),*) => {$(
        impl Output for $name {
            type Returned = ExecResult<Self>;

            #[inline(always)]
            fn pack(result: ExecResult<Self>, _: &mut Frames) -> ExecResult<Self> {
                result
            }

            #[inline(always)]
            fn unpack(result: ExecResult<Self>, _: &mut Frames) -> ExecResult<Self> {
                result
            }
        }
    )*};
}

plain_outputs! {
    (), bool, usize, Slot, Block, Body, Draw, Value, Attribute, Search, Preemption, Outage,
    ObservationSource, Directive
}

type Function<S, T> =
    dyn Fn(&mut Simulation<S>, &Context<'_, S>) -> <T as Output>::Returned + Send + Sync;

/// Compiled code that yields a `T`.
pub(crate) struct Closure<S: InterpreterLayout, T: Output>(Box<Function<S, T>>);

impl<S: InterpreterLayout, T: Output> Closure<S, T> {
    #[inline(always)]
    pub(crate) fn call(&self, sim: &mut Simulation<S>, context: &Context<'_, S>) -> ExecResult<T> {
        T::unpack(self.0(sim, context), &mut sim.frames)
    }
}

/// A [`Closure`] of any result type. The operation list is typed, so its user knows which.
pub(crate) type AnyClosure = Box<dyn Any>;

pub(crate) fn box_closure<S: InterpreterLayout, T: Output>(
    closure: impl Fn(&mut Simulation<S>, &Context<'_, S>) -> ExecResult<T> + Send + Sync + 'static,
) -> Closure<S, T> {
    Closure(Box::new(move |sim, context| T::pack(closure(sim, context), &mut sim.frames)))
}

pub(crate) fn downcast_closure<S: InterpreterLayout, T: Output>(any: AnyClosure) -> Closure<S, T> {
    *any.downcast().expect("an operand has the type that the table of intrinsics lists")
}
