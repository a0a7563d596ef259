//! The program of a stepped model, which tests its triggers before each block.

use std::rc::Rc;
use std::sync::Arc;

use gpss::Generator;
use gpss_compiler::{Plan, Query, Reads, ir};
use gpss_runtime::{
    Block, BlockExit, Body, Directive, ExecResult, InputDeclarations, KindSet, ModelMetadata,
    Program, Report, Simulation,
};

use super::probe::{PauseCause, Probe};
use crate::code::{Code, Compiler};
use crate::layout::{HeapLayout, Profile, Unreserved};
use crate::operand::{Evaluate, OperandType};
use crate::program::PlanProgram;

/// The generator and the profile of a stepped model. It is implemented for a pair of those.
pub trait Configuration: 'static {
    /// The source of random numbers.
    type Generator: Generator;
    /// The runtime features.
    type Profile: Profile;
}

impl<G: Generator, P: Profile> Configuration for (G, P) {
    type Generator = G;
    type Profile = P;
}

pub(super) type SteppedLayout<C> =
    HeapLayout<<C as Configuration>::Generator, Probe, Unreserved<<C as Configuration>::Profile>>;
type SteppedSimulation<C> = Simulation<SteppedLayout<C>>;

/// Pauses a run before a transaction attempts a block. `None` matches any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Breakpoint {
    /// The transaction's number.
    pub transaction: Option<u64>,
    /// The block.
    pub block: Option<Block>,
}

/// A compiled condition that has no side effect.
pub struct Condition<C: Configuration> {
    code: Code<SteppedLayout<C>>,
    test: <bool as OperandType<SteppedLayout<C>>>::Code,
    reads: Reads,
}

impl<C: Configuration> Condition<C> {
    /// Compiles `query`, or returns `None` if it may have a side effect.
    pub fn compile(Query { plan, value, reads }: &Query) -> Option<Self> {
        let reads = (*reads)?;
        let test = Compiler::compile_standalone_operand::<SteppedLayout<C>, bool>(
            plan,
            &ir::lower_condition(plan, *value),
        );
        Some(Self { code: Code::compile(plan), test, reads })
    }

    /// Returns false if the evaluation fails, as it does for a parameter with no value.
    fn evaluate(&self, sim: &mut SteppedSimulation<C>) -> bool {
        sim.evaluate_read_only(|sim| self.test.evaluate(sim, &self.code.create_context()))
            == Some(true)
    }
}

/// The breakpoints and conditions of a run.
pub(super) struct Triggers<C: Configuration> {
    breakpoints: Vec<Breakpoint>,
    conditions: Vec<Rc<Condition<C>>>,
    /// What any of the conditions reads.
    reads: Reads,
    /// For each block number: true if a trigger must be tested before the block.
    is_tested: Vec<bool>,
}

impl<C: Configuration> Triggers<C> {
    pub(super) fn new(
        plan: &Plan,
        breakpoints: Vec<Breakpoint>,
        conditions: Vec<Rc<Condition<C>>>,
    ) -> Self {
        let has_breakpoint = |number| {
            breakpoints
                .iter()
                .any(|breakpoint| breakpoint.block.is_none_or(|block| block.index() == number))
        };
        let is_tested = (0..=plan.blocks.len()).map(has_breakpoint).collect();
        let reads = conditions.iter().fold(Reads::default(), |sum, condition| Reads {
            kinds: KindSet(sum.kinds.0 | condition.reads.kinds.0),
            block_bits: sum.block_bits | condition.reads.block_bits,
            has_other_state: sum.has_other_state || condition.reads.has_other_state,
        });
        Self { breakpoints, conditions, reads, is_tested }
    }

    /// Records the value of each condition, so that one that is already true causes no pause.
    pub(super) fn arm_conditions(&self, sim: &mut SteppedSimulation<C>) {
        sim.host.condition_values =
            self.conditions.iter().map(|condition| condition.evaluate(sim)).collect();
    }

    #[inline(always)]
    fn test_conditions(&self, sim: &mut SteppedSimulation<C>) {
        if !self.conditions.is_empty()
            && (self.reads.has_other_state
                || sim.host.changed_kinds.0 & self.reads.kinds.0 != 0
                || sim.host.entered_block_bits & self.reads.block_bits != 0
                || sim.host.evaluation_time != sim.get_clock())
        {
            self.evaluate_conditions(sim);
        }
    }

    #[inline(never)]
    fn evaluate_conditions(&self, sim: &mut SteppedSimulation<C>) {
        (sim.host.changed_kinds, sim.host.evaluation_time) = (KindSet::default(), sim.get_clock());
        sim.host.entered_block_bits = 0;
        for (index, condition) in self.conditions.iter().enumerate() {
            let is_true = condition.evaluate(sim);
            if !std::mem::replace(&mut sim.host.condition_values[index], is_true) && is_true {
                sim.host.request_pause(PauseCause::Condition(index));
            }
        }
    }

    #[inline(always)]
    fn test_breakpoints(&self, sim: &mut SteppedSimulation<C>, block: Block) {
        let number = sim.get_active_number();
        let matches = |breakpoint: &Breakpoint| {
            breakpoint.transaction.is_none_or(|transaction| transaction == number)
                && breakpoint.block.is_none_or(|other| other == block)
        };
        if self.breakpoints.iter().any(matches)
            && sim.host.last_pause != (number, block, sim.host.entry_count)
            && !sim.is_retrying()
        {
            sim.host.request_pause(PauseCause::Breakpoint(number, block));
        }
    }
}

pub(super) struct SteppedProgram<C: Configuration> {
    pub(super) inner: PlanProgram<SteppedLayout<C>>,
    pub(super) triggers: Rc<Triggers<C>>,
}

impl<C: Configuration> Clone for SteppedProgram<C> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), triggers: Rc::clone(&self.triggers) }
    }
}

impl<C: Configuration> Program for SteppedProgram<C> {
    type Layout = SteppedLayout<C>;

    const MAY_PAUSE: bool = true;

    #[inline(always)]
    fn is_pause_due(&self, sim: &mut SteppedSimulation<C>) -> bool {
        self.triggers.test_conditions(sim);
        sim.host.entry_count >= sim.host.entry_limit
    }

    #[inline(always)]
    fn execute_blocks(&self, sim: &mut SteppedSimulation<C>, mut block: Block) -> BlockExit {
        let (triggers, code) = (&*self.triggers, &*self.inner.code);
        loop {
            if triggers.is_tested.get(block.index()) == Some(&true) {
                triggers.test_breakpoints(sim, block);
            }
            if self.is_pause_due(sim) {
                sim.host.last_pause = (sim.get_active_number(), block, sim.host.entry_count);
                return sim.pause_move(block);
            }
            match code.execute_block(sim, block) {
                Ok(()) => block = block.next(),
                Err(exit) => {
                    // The commands after a START may reset what a condition reads.
                    if exit == BlockExit::Finished {
                        triggers.test_conditions(sim);
                    }
                    return exit;
                }
            }
        }
    }

    fn get_metadata(&self) -> &dyn ModelMetadata {
        self.inner.get_metadata()
    }

    fn clone_metadata(&self) -> Arc<Plan> {
        self.inner.clone_metadata()
    }

    fn declare_inputs(&self, inputs: &mut InputDeclarations<'_>) {
        self.inner.declare_inputs(inputs);
    }

    fn generate_successor(&self, sim: &mut SteppedSimulation<C>, block: Block) -> ExecResult {
        self.inner.generate_successor(sim, block)
    }

    fn prime_generators(&self, sim: &mut SteppedSimulation<C>) -> ExecResult {
        self.inner.prime_generators(sim)
    }

    fn execute_command(
        &self,
        sim: &mut SteppedSimulation<C>,
        index: usize,
        _: &mut dyn FnMut(Report<'_>),
    ) -> ExecResult<Directive> {
        self.inner.code.execute_command(sim, index, None)
    }

    fn evaluate(&self, sim: &mut SteppedSimulation<C>, body: Body) -> ExecResult<f64> {
        self.inner.evaluate(sim, body)
    }
}
