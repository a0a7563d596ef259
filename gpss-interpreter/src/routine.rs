//! Compiles commands and bodies, whose operations can jump and return.

use gpss_compiler::ir::{Operand, Operation, Routine};
use gpss_compiler::model::BodyKind;
use gpss_runtime::{Body, ExecResult, Simulation, Value};

use crate::block::Entry;
use crate::closure::{AnyClosure, Closure, Output, box_closure};
use crate::code::{Compiler, Context};
use crate::frames::{Extent, allocate_locals};
use crate::layout::InterpreterLayout;
use crate::operand::{Evaluate, Input, NumberCode, OperandType};

/// A formula with more constants than this is called, not compiled at each use.
const MAX_INLINED_CONSTANTS: usize = 16;

enum Instruction<S: InterpreterLayout, R: OperandType<S>> {
    Execute(Closure<S, ()>),
    JumpIf(Input<S, bool>, usize),
    Jump(usize),
    Return(R::Code),
}

/// Code that returns an `R`.
pub(crate) struct Instructions<S: InterpreterLayout, R: OperandType<S>>(Vec<Instruction<S, R>>);

impl<S: InterpreterLayout, R: OperandType<S, Code: Evaluate<S, Output = R>>> Instructions<S, R> {
    pub(crate) fn compile(compiler: Compiler<'_>, statements: &[Operation]) -> Self {
        let (mut code, mut starts, mut gotos) = (Self(Vec::new()), Vec::new(), Vec::new());
        for statement in statements {
            starts.push(code.0.len());
            code.append(compiler, statement, &mut gotos);
        }
        for (position, statement) in gotos {
            code.0[position] = Instruction::Jump(starts[statement]);
        }
        code.0.shrink_to_fit();
        code
    }

    /// Appends `operation`. Each of its jumps is added to `gotos`, as its position and the index of
    /// its destination statement.
    fn append(
        &mut self,
        compiler: Compiler<'_>,
        operation: &Operation,
        gotos: &mut Vec<(usize, usize)>,
    ) {
        let position = self.0.len();
        match operation {
            Operation::Branch(condition, if_true, if_false) => {
                self.0.push(Instruction::Jump(0));
                if_false.iter().for_each(|operation| self.append(compiler, operation, gotos));
                let skip = (!if_true.is_empty()).then_some(self.0.len());
                self.0.extend(skip.map(Instruction::Jump));
                let condition = bool::compile(compiler, condition);
                self.0[position] = Instruction::JumpIf(condition, self.0.len());
                if_true.iter().for_each(|operation| self.append(compiler, operation, gotos));
                skip.inspect(|&skip| self.0[skip] = Instruction::Jump(self.0.len()));
            }
            Operation::Goto(statement) => {
                gotos.push((position, *statement));
                self.0.push(Instruction::Jump(0));
            }
            Operation::Return(result) => {
                self.0.push(Instruction::Return(R::compile(compiler, result)))
            }
            Operation::Evaluate(_)
            | Operation::Assign(..)
            | Operation::Switch(..)
            | Operation::Jump(_) => self
                .0
                .push(Instruction::Execute(compiler.compile_operation(operation, Entry::NONE))),
        }
    }

    pub(crate) fn execute(
        &self,
        sim: &mut Simulation<S>,
        context: &Context<'_, S>,
    ) -> ExecResult<R> {
        let mut next = 0;
        loop {
            next = match &self.0[next] {
                Instruction::Execute(operation) => {
                    operation.call(sim, context).map(|()| next + 1)?
                }
                Instruction::JumpIf(condition, target) => {
                    if condition.evaluate(sim, context)? {
                        *target
                    } else {
                        next + 1
                    }
                }
                Instruction::Jump(target) => *target,
                Instruction::Return(result) => return result.evaluate(sim, context),
            };
        }
    }
}

/// The code of a body.
pub(crate) enum BodyCode<S: InterpreterLayout> {
    Formula(Closure<S, f64>),
    Procedure(ProcedureCode<S>),
}

pub(crate) struct ProcedureCode<S: InterpreterLayout> {
    local_len: Extent,
    is_depth_limited: bool,
    instructions: ProcedureInstructions<S>,
}

enum ProcedureInstructions<S: InterpreterLayout> {
    Number(Instructions<S, f64>),
    Value(Instructions<S, Value>),
}

/// Returns the result of `routine`, if it is small enough to be compiled in place of each call.
pub(crate) fn find_inlined_result(routine: &mut Routine) -> Option<Operand> {
    let is_leaf = routine.locals.is_empty() && !routine.is_depth_limited && !routine.returns_value;
    let ([statement], true) = (&mut routine.statements[..], is_leaf) else { return None };
    let mut constant_count = 0;
    statement.visit_constants(&mut |_| constant_count += 1);
    let Operation::Return(result) = statement else { return None };
    (constant_count <= MAX_INLINED_CONSTANTS).then(|| result.clone())
}

/// Evaluates `evaluate`, as a call that counts towards the limits if `is_depth_limited`.
#[inline(always)]
fn count_call<S: InterpreterLayout, T>(
    sim: &mut Simulation<S>,
    is_depth_limited: bool,
    evaluate: impl FnOnce(&mut Simulation<S>) -> ExecResult<T>,
) -> ExecResult<T> {
    if is_depth_limited {
        sim.enter_call()?;
    }
    let result = evaluate(sim);
    if is_depth_limited { sim.exit_call(result) } else { result }
}

impl<S: InterpreterLayout> BodyCode<S> {
    pub(crate) fn compile(compiler: Compiler<'_>, body: Body, routine: &Routine) -> Self {
        let (statements, is_depth_limited) = (&routine.statements, routine.is_depth_limited);
        if !matches!(compiler.plan.model[body].kind, BodyKind::Procedure(_))
            && let [Operation::Return(result)] = &statements[..]
        {
            let result: NumberCode<S> = f64::compile(compiler, result);
            return Self::Formula(box_closure(move |sim, context| {
                count_call(sim, is_depth_limited, |sim| result.evaluate(sim, context))
            }));
        }
        let (addresses, local_len) = allocate_locals(&routine.locals);
        let compiler = Compiler { locals: &addresses, ..compiler };
        let instructions = match routine.returns_value {
            true => ProcedureInstructions::Value(Instructions::compile(compiler, statements)),
            false => ProcedureInstructions::Number(Instructions::compile(compiler, statements)),
        };
        Self::Procedure(ProcedureCode { local_len, is_depth_limited, instructions })
    }
}

/// The result type of a procedure.
trait ProcedureResult<S: InterpreterLayout>:
    OperandType<S, Code: Evaluate<S, Output = Self>> + Output
{
    fn find_instructions(procedure: &ProcedureCode<S>) -> Option<&Instructions<S, Self>>;
}

impl<S: InterpreterLayout> ProcedureResult<S> for f64 {
    fn find_instructions(procedure: &ProcedureCode<S>) -> Option<&Instructions<S, Self>> {
        if let ProcedureInstructions::Number(code) = &procedure.instructions {
            Some(code)
        } else {
            None
        }
    }
}

impl<S: InterpreterLayout> ProcedureResult<S> for Value {
    fn find_instructions(procedure: &ProcedureCode<S>) -> Option<&Instructions<S, Self>> {
        if let ProcedureInstructions::Value(code) = &procedure.instructions {
            Some(code)
        } else {
            None
        }
    }
}

/// An argument of a procedure.
enum Argument<S: InterpreterLayout> {
    Number(NumberCode<S>),
    /// Evaluates a `Value`, and pushes it. That keeps it out of the stack frame of a recursion.
    Value(Closure<S, ()>),
}

impl<S: InterpreterLayout> Argument<S> {
    fn compile(compiler: Compiler<'_>, argument: &Operand, is_value: bool) -> Self {
        if !is_value {
            return Self::Number(f64::compile(compiler, argument));
        }
        let value = <Value as OperandType<S>>::compile(compiler, argument);
        Self::Value(box_closure(move |sim, context| {
            value.evaluate(sim, context).map(|value| sim.frames.values.push(value))
        }))
    }

    /// Evaluates the argument, and pushes it on its stack.
    #[inline(always)]
    fn push(&self, sim: &mut Simulation<S>, context: &Context<'_, S>) -> ExecResult {
        match self {
            Self::Number(code) => {
                code.evaluate(sim, context).map(|number| sim.frames.numbers.push(number))
            }
            Self::Value(closure) => closure.call(sim, context),
        }
    }
}

impl Compiler<'_> {
    pub(crate) fn compile_body_call<S: InterpreterLayout>(
        self,
        body: Body,
        arguments: &[Operand],
    ) -> AnyClosure {
        let (BodyKind::Procedure(_), callee) =
            (&self.plan.model[body].kind, &self.plan.bodies[body.index()])
        else {
            return Box::new(box_closure::<S, _>(move |sim, context| {
                context.code.evaluate_formula(sim, body)
            }));
        };
        let arguments = arguments.iter().zip(&callee.text_locals);
        let arguments =
            arguments.map(|(argument, &is_value)| Argument::compile(self, argument, is_value));
        match callee.may_return_text {
            true => Box::new(create_procedure_call::<S, Value>(body, arguments.collect())),
            false => Box::new(create_procedure_call::<S, f64>(body, arguments.collect())),
        }
    }
}

fn create_procedure_call<S: InterpreterLayout, R: ProcedureResult<S>>(
    body: Body,
    arguments: Vec<Argument<S>>,
) -> Closure<S, R> {
    box_closure(move |sim: &mut Simulation<S>, context| {
        let BodyCode::Procedure(procedure) = &context.code.bodies[body.index()] else {
            unreachable!("{body:?} is a procedure")
        };
        let instructions = R::find_instructions(procedure).expect("the plan has the result type");
        let (caller_base, base) = (sim.frames.base, sim.frames.get_top());
        let result =
            arguments.iter().try_for_each(|argument| argument.push(sim, context)).and_then(|()| {
                sim.frames.resize(base, procedure.local_len);
                sim.frames.base = base;
                count_call(sim, procedure.is_depth_limited, |sim| {
                    instructions.execute(sim, context)
                })
            });
        sim.frames.resize(base, Extent::default());
        sim.frames.base = caller_base;
        result
    })
}
