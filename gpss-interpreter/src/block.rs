//! Compiles the operations of a block, and any operation that does not jump within a routine.

use std::collections::BTreeMap;

use gpss_compiler::ir::{Intrinsic, Operand, Operation, Variable};
use gpss_runtime::{Block, BlockExit, ExecResult, Simulation, Slot, Value};

use crate::closure::{AnyClosure, Closure, Output, box_closure, downcast_closure};
use crate::code::{Compiler, Context};
use crate::layout::InterpreterLayout;
use crate::operand::{Evaluate, OperandType, find_arguments, find_constant};

/// The first operation of a block, which is fused into the closure of the second.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry {
    /// The block, or [`Block::NONE`] if there is no entry.
    block: Block,
    may_be_refused: bool,
}

impl Entry {
    pub(crate) const NONE: Self = Self { block: Block::NONE, may_be_refused: false };

    fn find(operation: &Operation) -> Option<Self> {
        let Operation::Evaluate(call) = operation else { return None };
        let attempt = find_arguments(call, Intrinsic::BeginEntryAttempt);
        let block = &attempt.or_else(|| find_arguments(call, Intrinsic::EnterBlock))?[0];
        Some(Self { block: find_constant::<Block>(block)?, may_be_refused: attempt.is_some() })
    }

    #[inline(always)]
    pub(crate) fn execute<S: InterpreterLayout>(self, sim: &mut Simulation<S>) {
        if self.may_be_refused {
            sim.begin_entry_attempt(self.block);
        } else if self.block != Block::NONE {
            sim.enter_block(self.block);
        }
    }
}

fn execute_all<S: InterpreterLayout>(
    operations: &[Closure<S, ()>],
    sim: &mut Simulation<S>,
    context: &Context<'_, S>,
) -> ExecResult {
    operations.iter().try_for_each(|operation| operation.call(sim, context))
}

/// Returns the result of `operations`, if they are nothing or a jump to a constant block.
fn find_constant_exit(operations: &[Operation]) -> Option<ExecResult> {
    match operations {
        [] => Some(Ok(())),
        [Operation::Jump(block)] => Some(Err(BlockExit::Goto(find_constant::<Block>(block)?))),
        _ => None,
    }
}

/// Returns a closure that performs `entry`, and evaluates `operand` for its effect.
fn discard_result<S: InterpreterLayout, T: Output>(
    entry: Entry,
    operand: AnyClosure,
) -> Closure<S, ()> {
    let operand = downcast_closure::<S, T>(operand);
    box_closure(move |sim, context| {
        entry.execute(sim);
        operand.call(sim, context).map(drop)
    })
}

impl Compiler<'_> {
    pub(crate) fn compile_operations<S: InterpreterLayout>(
        self,
        mut operations: &[Operation],
    ) -> Vec<Closure<S, ()>> {
        let mut closures = Vec::new();
        while let Some(first) = operations.split_off_first() {
            closures.push(match Entry::find(first).zip(operations.first()) {
                Some((entry, second)) => {
                    operations = &operations[1..];
                    self.compile_operation(second, entry)
                }
                None => self.compile_operation(first, Entry::NONE),
            });
        }
        closures
    }

    pub(crate) fn compile_operation<S: InterpreterLayout>(
        self,
        operation: &Operation,
        entry: Entry,
    ) -> Closure<S, ()> {
        match operation {
            Operation::Evaluate(Operand::Constant(_)) => box_closure(move |sim, _| {
                entry.execute(sim);
                Ok(())
            }),
            Operation::Evaluate(operand) => match self.compile_with_entry::<S>(operand, entry) {
                any if any.is::<Closure<S, ()>>() => downcast_closure(any),
                any if any.is::<Closure<S, bool>>() => discard_result::<S, bool>(entry, any),
                any if any.is::<Closure<S, f64>>() => discard_result::<S, f64>(entry, any),
                any => discard_result::<S, Value>(entry, any),
            },
            Operation::Assign(Variable::Local(local, offset), value) => {
                self.compile_local_write(*local, offset.as_deref(), value)
            }
            Operation::Assign(Variable::Entity, slot) => {
                let slot = <Slot as OperandType<S>>::compile(self, slot);
                box_closure(move |sim, context| {
                    entry.execute(sim);
                    slot.evaluate(sim, context).map(|slot| sim.frames.entity = slot)
                })
            }
            Operation::Branch(condition, if_true, if_false) => {
                self.compile_branch(condition, [if_false, if_true], entry)
            }
            Operation::Switch(block, cases) => self.compile_switch(block, cases, entry),
            Operation::Jump(block) => {
                let block = <Block as OperandType<S>>::compile(self, block);
                box_closure(move |sim, context| {
                    entry.execute(sim);
                    Err(BlockExit::Goto(block.evaluate(sim, context)?))
                })
            }
            Operation::Assign(Variable::Scanned, _) | Operation::Goto(_) | Operation::Return(_) => {
                unreachable!("{operation:?} is not an operation of a block")
            }
        }
    }

    /// Compiles a choice between `lists`, of which the first is for a false `condition`.
    fn compile_branch<S: InterpreterLayout>(
        self,
        condition: &Operand,
        lists: [&[Operation]; 2],
        entry: Entry,
    ) -> Closure<S, ()> {
        let condition = <bool as OperandType<S>>::compile(self, condition);
        if let [Some(if_false), Some(if_true)] = lists.map(find_constant_exit) {
            return box_closure(move |sim, context| {
                entry.execute(sim);
                if condition.evaluate(sim, context)? { if_true } else { if_false }
            });
        }
        let lists = lists.map(|operations| self.compile_operations(operations));
        box_closure(move |sim, context| {
            entry.execute(sim);
            execute_all(&lists[usize::from(condition.evaluate(sim, context)?)], sim, context)
        })
    }

    fn compile_switch<S: InterpreterLayout>(
        self,
        block: &Operand,
        cases: &[(Block, Vec<Operation>)],
        entry: Entry,
    ) -> Closure<S, ()> {
        let block = <Block as OperandType<S>>::compile(self, block);
        let cases: BTreeMap<_, _> =
            cases.iter().map(|(block, case)| (*block, self.compile_operations(case))).collect();
        box_closure(move |sim, context| {
            entry.execute(sim);
            let block = block.evaluate(sim, context)?;
            match cases.get(&block) {
                Some(case) => execute_all(case, sim, context),
                None => Err(sim.fail_execute_target(block)),
            }
        })
    }
}
