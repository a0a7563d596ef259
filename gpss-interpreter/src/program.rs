//! The runtime's `Program`, implemented by a plan's compiled closures.

use std::sync::{Arc, OnceLock};

use gpss_compiler::{Plan, Role};
use gpss_runtime::{
    Block, BlockExit, Body, Directive, ExecResult, InputDeclarations, ModelMetadata, Program,
    Report, Simulation,
};

use crate::code::Code;
use crate::experiment::execute_model_command;
use crate::layout::InterpreterLayout;

pub(crate) struct PlanProgram<S: InterpreterLayout> {
    pub(crate) plan: Arc<Plan>,
    pub(crate) code: Arc<Code<S>>,
    /// The program that replaces this one after a CONDUCT.
    pub(crate) successor: OnceLock<Box<Self>>,
}

impl<S: InterpreterLayout> Clone for PlanProgram<S> {
    fn clone(&self) -> Self {
        let Self { plan, code, .. } = self.get_latest();
        Self { plan: Arc::clone(plan), code: Arc::clone(code), successor: OnceLock::new() }
    }
}

impl<S: InterpreterLayout> PlanProgram<S> {
    pub(crate) fn new(plan: Arc<Plan>) -> Self {
        Self { code: Arc::new(Code::compile(&plan)), plan, successor: OnceLock::new() }
    }

    #[inline]
    pub(crate) fn get_latest(&self) -> &Self {
        let mut program = self;
        while let Some(successor) = program.successor.get() {
            program = successor;
        }
        program
    }
}

impl<S: InterpreterLayout> Program for PlanProgram<S> {
    type Layout = S;

    fn get_metadata(&self) -> &dyn ModelMetadata {
        &*self.get_latest().plan
    }

    fn clone_metadata(&self) -> Arc<Plan> {
        Arc::clone(&self.get_latest().plan)
    }

    fn declare_inputs(&self, inputs: &mut InputDeclarations<'_>) {
        let mut arrays = self.plan.arrays.iter();
        for value in &self.plan.model.interface.values {
            match arrays.as_slice().first().filter(|_| value.role == Role::Array) {
                Some(elements) => {
                    inputs.add_array::<f64>(
                        [elements.len(); 2],
                        (elements.len(), &|index| elements[index]),
                    );
                    arrays.next();
                }
                None => inputs.add_scalar::<f64>(0.0),
            }
        }
    }

    #[inline(always)]
    fn execute_blocks(&self, sim: &mut Simulation<S>, block: Block) -> BlockExit {
        self.get_latest().code.execute_blocks(sim, block)
    }

    fn prime_generators(&self, sim: &mut Simulation<S>) -> ExecResult {
        self.get_latest().code.prime_generators(sim)
    }

    fn generate_successor(&self, sim: &mut Simulation<S>, block: Block) -> ExecResult {
        self.get_latest().code.generate_successor(sim, block)
    }

    fn execute_command(
        &self,
        sim: &mut Simulation<S>,
        index: usize,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> ExecResult<Directive> {
        execute_model_command(self, sim, index, on_report)
    }

    fn evaluate(&self, sim: &mut Simulation<S>, body: Body) -> ExecResult<f64> {
        self.get_latest().code.evaluate_formula(sim, body)
    }
}
