//! A plan's operation lists, compiled to closures.

use std::collections::BTreeMap;

use gpss_compiler::Plan;
use gpss_compiler::ir::{
    Operand, lower_block, lower_body, lower_command, lower_priming, lower_successor,
};
use gpss_runtime::{Block, BlockExit, Body, Directive, ExecResult, Simulation};

use crate::closure::Closure;
use crate::experiment::Experiment;
use crate::frames::LocalAddress;
use crate::layout::InterpreterLayout;
use crate::operand::OperandType;
use crate::routine::{BodyCode, Instructions, find_inlined_result};

/// The state that a closure reads besides the simulation.
pub(crate) struct Context<'a, S: InterpreterLayout> {
    pub(crate) code: &'a Code<S>,
    /// The CONDUCT in progress, if any.
    pub(crate) experiment: Option<&'a dyn Experiment<S>>,
}

/// The context in which one operation list is compiled.
#[derive(Clone, Copy)]
pub(crate) struct Compiler<'a> {
    pub(crate) plan: &'a Plan,
    /// For each body: its result, if that is compiled in place of each call.
    pub(crate) inlined_results: &'a [Option<Operand>],
    /// The addresses of the locals that are in scope.
    pub(crate) locals: &'a [LocalAddress],
}

impl Compiler<'_> {
    /// Compiles `operand`, which is outside every block, command and body of `plan`.
    pub(crate) fn compile_standalone_operand<S: InterpreterLayout, T: OperandType<S>>(
        plan: &Plan,
        operand: &Operand,
    ) -> T::Code {
        T::compile(
            Compiler { plan, inlined_results: &vec![None; plan.bodies.len()], locals: &[] },
            operand,
        )
    }
}

pub(crate) struct Code<S: InterpreterLayout> {
    /// The operations of all blocks, in order.
    block_operations: Vec<Closure<S, ()>>,
    /// For each block number, and the one after the last: the index of the block's first operation.
    block_starts: Vec<u32>,
    priming: Vec<Closure<S, ()>>,
    /// For each GENERATE: the operations that schedule the successor of a cancelled arrival.
    successors: BTreeMap<Block, Vec<Closure<S, ()>>>,
    commands: Vec<Instructions<S, Directive>>,
    pub(crate) bodies: Vec<BodyCode<S>>,
}

impl<S: InterpreterLayout> Code<S> {
    pub(crate) fn compile(plan: &Plan) -> Self {
        let mut routines =
            Vec::from_iter(plan.model.iter_bodies().map(|(body, _)| lower_body(plan, body)));
        let inlined_results = Vec::from_iter(routines.iter_mut().map(find_inlined_result));
        let compiler = Compiler { plan, inlined_results: &inlined_results, locals: &[] };
        let (mut block_operations, mut block_starts) = (Vec::new(), vec![0]);
        for (block, _) in plan.model.iter_blocks() {
            block_starts.push(block_operations.len() as u32);
            block_operations.extend(compiler.compile_operations(&lower_block(plan, block)));
        }
        block_starts.push(block_operations.len() as u32);
        let priming = lower_priming(plan).flat_map(|arrival| compiler.compile_operations(&arrival));
        let commands = (plan.model.commands.iter()).map(|statement| {
            Instructions::compile(compiler, &lower_command(plan, &statement.command))
        });
        let bodies = (0..)
            .map(Body)
            .zip(&routines)
            .map(|(body, routine)| BodyCode::compile(compiler, body, routine));
        Self {
            block_operations,
            block_starts,
            priming: priming.collect(),
            successors: BTreeMap::from_iter(plan.model.iter_blocks().filter_map(|(block, _)| {
                Some((
                    block,
                    Vec::from_iter(compiler.compile_operations(&lower_successor(plan, block)?)),
                ))
            })),
            commands: commands.collect(),
            bodies: bodies.collect(),
        }
    }

    pub(crate) fn create_context(&self) -> Context<'_, S> {
        Context { code: self, experiment: None }
    }

    #[inline(always)]
    pub(crate) fn execute_blocks(&self, sim: &mut Simulation<S>, block: Block) -> BlockExit {
        let context = self.create_context();
        let start =
            self.block_starts.get(block.index()).map_or(usize::MAX, |&start| start as usize);
        for operation in self.block_operations.get(start..).unwrap_or_default() {
            if let Err(exit) = operation.call(sim, &context) {
                return exit;
            }
        }
        sim.fail_past_last_block()
    }

    /// Executes `block` alone.
    #[inline(always)]
    pub(crate) fn execute_block(&self, sim: &mut Simulation<S>, block: Block) -> ExecResult {
        let Some(&[start, end]) = self.block_starts.get(block.index()..block.index() + 2) else {
            return Err(sim.fail_past_last_block());
        };
        let context = self.create_context();
        self.block_operations[start as usize..end as usize]
            .iter()
            .try_for_each(|operation| operation.call(sim, &context))
    }

    pub(crate) fn prime_generators(&self, sim: &mut Simulation<S>) -> ExecResult {
        self.priming.iter().try_for_each(|operation| operation.call(sim, &self.create_context()))
    }

    pub(crate) fn generate_successor(&self, sim: &mut Simulation<S>, block: Block) -> ExecResult {
        let mut operations = self.successors.get(&block).into_iter().flatten();
        operations.try_for_each(|operation| operation.call(sim, &self.create_context()))
    }

    pub(crate) fn execute_command(
        &self,
        sim: &mut Simulation<S>,
        index: usize,
        experiment: Option<&dyn Experiment<S>>,
    ) -> ExecResult<Directive> {
        self.commands[index].execute(sim, &Context { code: self, experiment })
    }

    /// Evaluates `body`, which is a variable, a function, a table argument or a derivative.
    #[inline]
    pub(crate) fn evaluate_formula(&self, sim: &mut Simulation<S>, body: Body) -> ExecResult<f64> {
        match &self.bodies[body.index()] {
            BodyCode::Formula(formula) => formula.call(sim, &self.create_context()),
            BodyCode::Procedure(_) => Ok(0.0),
        }
    }
}
