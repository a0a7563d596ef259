//! The interface between the scheduler and the code of a model.

use crate::execution::Simulation;
use crate::interface::{InputDeclarations, Layout, ModelMetadata};
use crate::language::{Block, Body};

/// The reason why a transaction does not continue to the next sequential block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockExit {
    /// The transaction is suspended or has terminated.
    Descheduled,
    /// The transaction has failed a retry that does not count as a step, and waits as before.
    Retried,
    /// The transaction jumps to this block.
    Goto(Block),
    /// The transaction attempts this destination of a TRANSFER BOTH or ALL.
    Try(Block),
    /// The transaction has reduced the termination count to 0.
    Finished,
    /// The run has failed; the simulation holds the fault.
    Fault,
}

/// The result of a block, operand or command. On [`BlockExit::Fault`], the simulation holds the error.
pub type ExecResult<T = ()> = Result<T, BlockExit>;

/// The action that the driver takes after a command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Directive {
    /// No further action.
    Done,
    /// Runs a START.
    Start {
        /// The termination count.
        count: f64,
        /// True if a report follows the run.
        print: bool,
    },
    /// Emits a report.
    Report,
    /// Primes the GENERATEs at the end of a CLEAR, before the next command can change a stream.
    Prime,
    /// Jumps to the command with this index.
    Goto(usize),
}

impl Directive {
    /// Creates a [`Self::Start`].
    #[inline(always)]
    pub const fn new_start(count: f64, print: bool) -> Self {
        Self::Start { count, print }
    }
}

/// A model's blocks, commands and expressions.
pub trait Program {
    /// The layout of the model's state.
    type Layout: Layout;

    /// True if the program can pause a run: between moves through [`Self::is_pause_due`], and inside
    /// one through [`Simulation::pause_move`].
    const MAY_PAUSE: bool = false;

    /// Returns true if the run must pause before the next move.
    fn is_pause_due(&self, _sim: &mut Simulation<Self::Layout>) -> bool {
        false
    }

    /// Returns the model's static metadata.
    fn get_metadata(&self) -> &dyn ModelMetadata;

    /// Returns a handle to the metadata, for the simulation to own.
    fn clone_metadata(&self) -> <Self::Layout as Layout>::Metadata;

    /// Initializes the types and default values of the inputs, and the types of the action
    /// arguments.
    fn declare_inputs(&self, _inputs: &mut InputDeclarations<'_>) {}

    /// Schedules the arrival that follows one of the GENERATE `block` at the clock.
    fn generate_successor(&self, sim: &mut Simulation<Self::Layout>, block: Block) -> ExecResult;

    /// Moves the active transaction through sequential blocks, starting at `block`, until one
    /// exits.
    fn execute_blocks(&self, sim: &mut Simulation<Self::Layout>, block: Block) -> BlockExit;

    /// Schedules the first arrival of each GENERATE.
    fn prime_generators(&self, sim: &mut Simulation<Self::Layout>) -> ExecResult;

    /// Executes the command at `index`. Only an experiment calls `on_report`.
    fn execute_command(
        &self,
        sim: &mut Simulation<Self::Layout>,
        index: usize,
        on_report: &mut dyn FnMut(crate::results::Report<'_>),
    ) -> ExecResult<Directive>;

    /// Evaluates `body`: a variable, function, table argument or derivative.
    fn evaluate(&self, sim: &mut Simulation<Self::Layout>, body: Body) -> ExecResult<f64>;
}
