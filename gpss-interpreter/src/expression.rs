//! Compiles an operand that is not a constant to a closure.

use gpss_compiler::ir::{Operand, Variable};
use gpss_runtime::{Body, ErrorKind};

use crate::block::Entry;
use crate::closure::{AnyClosure, box_closure};
use crate::code::Compiler;

use crate::intrinsic::compile_intrinsic;
use crate::layout::InterpreterLayout;
use crate::operand::{Evaluate, NumberCode, OperandType};
use crate::specialization::specialize_call;

impl<'a> Compiler<'a> {
    /// Returns the result of the body that `operand` calls, if that is inlined, or else `operand`.
    pub(crate) fn inline_call<'o>(self, operand: &'o Operand) -> &'o Operand
    where
        'a: 'o,
    {
        let Operand::BodyCall(body, _) = operand else { return operand };
        self.inlined_results[body.index()].as_ref().unwrap_or(operand)
    }

    pub(crate) fn compile_operand<S: InterpreterLayout>(self, operand: &Operand) -> AnyClosure {
        self.compile_with_entry::<S>(operand, Entry::NONE)
    }

    /// Compiles `operand`. The closure first performs `entry` if, and only if, its result is `()`.
    pub(crate) fn compile_with_entry<S: InterpreterLayout>(
        self,
        operand: &Operand,
        entry: Entry,
    ) -> AnyClosure {
        match operand {
            Operand::Call(intrinsic, operands) => {
                specialize_call::<S>(self, *intrinsic, operands, entry)
                    .unwrap_or_else(|| compile_intrinsic::<S>(self, *intrinsic, operands, entry))
            }
            _ => self.compile_other::<S>(operand),
        }
    }

    #[inline(never)]
    fn compile_other<S: InterpreterLayout>(self, operand: &Operand) -> AnyClosure {
        let compile_number = |operand| -> NumberCode<S> { f64::compile(self, operand) };
        Box::new(match operand {
            Operand::Variable(Variable::Entity) => {
                return Box::new(box_closure::<S, _>(|sim, _| Ok(sim.frames.entity)));
            }
            Operand::Variable(Variable::Local(local, offset)) => {
                return self.compile_local_read::<S>(*local, offset.as_deref());
            }
            Operand::BodyCall(body, arguments) => {
                return self.compile_body_call::<S>(*body, arguments);
            }
            Operand::Variable(Variable::Scanned) => {
                box_closure::<S, _>(|sim, _| Ok(sim.frames.scanned))
            }
            Operand::UnlessZero(operands) => {
                let [first, second] = operands.each_ref().map(compile_number);
                box_closure(move |sim, context| match first.evaluate(sim, context)? {
                    0.0 => second.evaluate(sim, context),
                    number => Ok(number),
                })
            }
            Operand::Choice(index, numbers) => {
                let index = <usize as OperandType<S>>::compile(self, index);
                let numbers = Vec::from_iter(numbers.iter().map(compile_number));
                box_closure(move |sim, context| {
                    numbers[index.evaluate(sim, context)?].evaluate(sim, context)
                })
            }
            Operand::ComputedBodyCall(body) => {
                let body = <Body as OperandType<S>>::compile(self, body);
                box_closure(move |sim, context| {
                    let body = body.evaluate(sim, context)?;
                    // A DoCommand may have defined the body since this code was compiled.
                    match context.experiment {
                        Some(experiment) => experiment.get_code().evaluate_formula(sim, body),
                        None => context.code.evaluate_formula(sim, body),
                    }
                })
            }
            Operand::HostCall(..) => box_closure(|sim, _| {
                let message = "only a compiled model can call its host";
                Err(sim.fail(ErrorKind::Unsupported.with_message(message)))
            }),
            Operand::Call(..)
            | Operand::Constant(_)
            | Operand::Optional(_)
            | Operand::Slice(_)
            | Operand::Deferred(_)
            | Operand::DeferredScan(_) => unreachable!("{operand:?} is compiled by its type"),
        })
    }
}
