//! Numbers and slots, whose commonest forms are evaluated inside the closure that uses them.

use gpss_compiler::ir::{Intrinsic, Operand, Variable};
use gpss_runtime::{ExecResult, Kind, Simulation, Slot, to_member_number};

use super::{Evaluate, OperandType, find_arguments, find_constant, find_number};
use crate::closure::{Closure, downcast_closure};
use crate::code::{Compiler, Context};
use crate::frames::{Cell, LocalAddress};
use crate::layout::InterpreterLayout;

/// An entity whose slot is known at compile time.
#[derive(Clone, Copy)]
pub(crate) struct StaticSlot {
    /// The entity's ordinal, or 0 if it is known to exist.
    ordinal: u32,
    slot: Slot,
}

impl StaticSlot {
    fn find(operand: &Operand) -> Option<Self> {
        Some(match find_arguments(operand, Intrinsic::ResolveStaticEntity) {
            Some([ordinal, slot]) => {
                Self { ordinal: find_constant::<u32>(ordinal)?, slot: find_constant::<Slot>(slot)? }
            }
            _ => Self { ordinal: 0, slot: find_constant::<Slot>(operand)? },
        })
    }

    #[inline(always)]
    fn resolve<S: InterpreterLayout>(self, sim: &mut Simulation<S>) -> Slot {
        if self.ordinal == 0 {
            self.slot
        } else {
            sim.resolve_static_entity(self.ordinal, self.slot)
        }
    }
}

/// A number that is read from one location.
#[derive(Clone, Copy)]
pub(crate) enum Read {
    Parameter(StaticSlot),
    /// The scalar local at this offset.
    Local(u32),
    /// The number that a COUNT or SELECT has reached, plus this base of an array.
    Scanned(u32),
}

impl Read {
    fn find(compiler: Compiler<'_>, operand: &Operand) -> Option<Self> {
        match operand {
            Operand::Variable(Variable::Scanned) => Some(Self::Scanned(0)),
            Operand::Call(Intrinsic::ToMemberNumber, arguments) => match &arguments[..] {
                [base, Operand::Variable(Variable::Scanned)] => {
                    find_constant(base).map(Self::Scanned)
                }
                _ => None,
            },
            Operand::Call(Intrinsic::ReadParameter, slot) => {
                StaticSlot::find(&slot[0]).map(Self::Parameter)
            }
            Operand::Call(Intrinsic::CheckTemporary, local) => {
                let Operand::Variable(Variable::Local(local, None)) = local[0] else { return None };
                let LocalAddress::Number(offset) = compiler.locals[local] else { return None };
                offset.try_into().ok().map(Self::Local)
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn evaluate<S: InterpreterLayout>(self, sim: &mut Simulation<S>) -> ExecResult<f64> {
        match self {
            Self::Parameter(slot) => {
                let slot = slot.resolve(sim);
                sim.read_parameter(slot)
            }
            Self::Local(offset) => {
                let number = *f64::get_cell(&mut sim.frames, offset as usize);
                sim.check_temporary(number)
            }
            Self::Scanned(base) => Ok(to_member_number(base, sim.frames.scanned)),
        }
    }
}

/// The explicit tag keeps the match on it to two comparisons.
#[repr(u8)]
pub(crate) enum NumberCode<S: InterpreterLayout> {
    Constant(f64),
    Read(Read),
    Computed(Closure<S, f64>),
}

impl<S: InterpreterLayout> OperandType<S> for f64 {
    type Code = NumberCode<S>;

    fn compile(compiler: Compiler<'_>, operand: &Operand) -> NumberCode<S> {
        let operand = compiler.inline_call(operand);
        match (find_number(operand), Read::find(compiler, operand)) {
            (Some(number), _) => NumberCode::Constant(number),
            (_, Some(read)) => NumberCode::Read(read),
            _ => NumberCode::Computed(downcast_closure(compiler.compile_operand::<S>(operand))),
        }
    }
}

impl<S: InterpreterLayout> Evaluate<S> for NumberCode<S> {
    type Output = f64;

    #[inline(always)]
    fn evaluate(&self, sim: &mut Simulation<S>, context: &Context<'_, S>) -> ExecResult<f64> {
        match self {
            Self::Constant(number) => Ok(*number),
            Self::Read(read) => read.evaluate(sim),
            Self::Computed(closure) => closure.call(sim, context),
        }
    }
}

#[repr(u8)]
pub(crate) enum SlotCode<S: InterpreterLayout> {
    Static(StaticSlot),
    /// The entity of this kind whose number is read.
    Numbered(Kind, Read),
    Computed(Closure<S, Slot>),
}

impl<S: InterpreterLayout> OperandType<S> for Slot {
    type Code = SlotCode<S>;

    fn compile(compiler: Compiler<'_>, operand: &Operand) -> SlotCode<S> {
        if let Some([kind, number, Operand::Optional(None)]) =
            find_arguments(operand, Intrinsic::ResolveEntity)
            && let Some((kind, read)) =
                find_constant::<Kind>(kind).zip(Read::find(compiler, number))
        {
            return SlotCode::Numbered(kind, read);
        }
        let compile =
            || SlotCode::Computed(downcast_closure(compiler.compile_operand::<S>(operand)));
        StaticSlot::find(operand).map_or_else(compile, SlotCode::Static)
    }
}

impl<S: InterpreterLayout> Evaluate<S> for SlotCode<S> {
    type Output = Slot;

    #[inline(always)]
    fn evaluate(&self, sim: &mut Simulation<S>, context: &Context<'_, S>) -> ExecResult<Slot> {
        match self {
            Self::Static(slot) => Ok(slot.resolve(sim)),
            Self::Numbered(kind, number) => {
                let number = number.evaluate(sim)?;
                sim.resolve_entity(*kind, number, None)
            }
            Self::Computed(closure) => closure.call(sim, context),
        }
    }
}
