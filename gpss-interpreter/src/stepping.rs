//! A model that can pause between any two blocks, and that takes commands while it is paused.

mod probe;
mod program;

use std::rc::Rc;
use std::sync::Arc;

use gpss::__private::Files;
use gpss::results::Transaction;
use gpss::{Error, Model, Value};
use gpss_compiler::model::{Command, ExprId};
use gpss_compiler::{Plan, ir};
use gpss_runtime::{Block, Directive, DynEngine, Engine, ParameterReader, Program, SealedModel};
use probe::Probe;
pub use probe::{EventFormatter, Monitor, PauseCause, TraceLine};
pub use program::{Breakpoint, Condition, Configuration};
use program::{SteppedLayout, SteppedProgram, Triggers};

use crate::code::{Code, Compiler};
use crate::operand::Evaluate;
use crate::program::PlanProgram;

/// A model for the debugger. A run that pauses fails with `OutOfBudget`, and can be resumed.
pub struct SteppedModel<C: Configuration> {
    engine: Engine<SteppedProgram<C>>,
}

impl<C: Configuration> Clone for SteppedModel<C> {
    fn clone(&self) -> Self {
        Self { engine: self.engine.clone() }
    }
}

impl<C: Configuration> SteppedModel<C> {
    /// Creates the model at time 0. `plan` must be for the debugger, and the profile must support it. The
    /// writes to `files` stay in memory until [`Files::commit_writes`].
    pub fn new(
        plan: Arc<Plan>,
        generator: C::Generator,
        mut files: Files,
        monitor: Rc<dyn Monitor>,
        format_event: EventFormatter,
    ) -> Self {
        files.defer_writes();
        let triggers = Rc::new(Triggers::new(&plan, Vec::new(), Vec::new()));
        let program = SteppedProgram { inner: PlanProgram::new(plan), triggers };
        Self {
            engine: Engine::with_data_streams(
                program,
                generator,
                Probe::new(monitor, format_event),
                files,
            ),
        }
    }

    /// Returns the plan, with the commands that have been added.
    pub fn get_plan(&self) -> &Arc<Plan> {
        &self.engine.program.inner.plan
    }

    /// Returns the data streams.
    pub fn get_files(&self) -> &Files {
        &self.engine.sim.data_streams
    }

    /// Returns the approximate size of a clone.
    pub fn estimate_byte_count(&self) -> usize {
        self.engine.sim.estimate_byte_count() + self.get_files().count_bytes()
    }

    /// Returns the number of block entries since the model was created.
    pub fn get_entry_count(&self) -> u64 {
        self.engine.sim.host.entry_count
    }

    /// Makes a run pause once the entry count has reached `entry_limit`.
    pub fn set_entry_limit(&mut self, entry_limit: u64) {
        self.engine.sim.host.entry_limit = entry_limit;
    }

    /// Suppresses the journal and the warnings while `is_muted` is true.
    pub fn set_muted(&mut self, is_muted: bool) {
        self.engine.sim.host.is_muted = is_muted;
    }

    /// Replaces the triggers. Each of `conditions` must have been compiled for the current plan.
    pub fn set_triggers(
        &mut self,
        breakpoints: Vec<Breakpoint>,
        conditions: Vec<Rc<Condition<C>>>,
    ) {
        let triggers = Triggers::new(self.get_plan(), breakpoints, conditions);
        triggers.arm_conditions(&mut self.engine.sim);
        self.engine.program.triggers = Rc::new(triggers);
    }

    /// Returns the cause of the last pause, unless that was the entry limit.
    pub fn take_pause_cause(&mut self) -> Option<PauseCause> {
        self.engine.sim.host.pause_cause.take()
    }

    /// Records the entries from number `first_entry` on, and discards the lines of earlier ones.
    pub fn trace_entries(&mut self, first_entry: u64) {
        let probe = &mut self.engine.sim.host;
        probe.trace.retain(|line| line.entry_number >= first_entry);
        probe.first_traced_entry = first_entry;
    }

    /// Returns the recorded lines, oldest first.
    pub fn get_trace(&self) -> &[TraceLine] {
        &self.engine.sim.host.trace
    }

    /// Returns the transaction number and the block of the latest entry, or else zeros.
    pub fn get_last_entry(&self) -> (u64, Block) {
        self.engine.sim.host.last_entry
    }

    /// Returns true if a run has failed, and cannot continue.
    pub fn has_failed(&self) -> bool {
        self.engine.get_error().is_some_and(|error| !error.kind().is_recoverable())
    }

    /// Returns a clone in which every transaction is on a chain, as reports and lists need.
    pub fn clone_for_inspection(&self) -> Self {
        let mut clone = self.clone();
        clone.engine.sim.end_paused_move();
        clone
    }

    /// Iterates over the live transactions, whose parameters `read_parameters` converts.
    pub fn iter_transactions<P>(
        &self,
        read_parameters: impl Fn(ParameterReader<'_>) -> P,
    ) -> impl Iterator<Item = Transaction<P>> {
        self.engine.sim.iter_transactions(read_parameters)
    }

    /// Evaluates each of the `expressions` of `plan`, which is the model's own or an extension of it,
    /// for the transaction `number`. That may change the model.
    pub fn evaluate_expressions(
        &mut self,
        plan: &Plan,
        expressions: &[ExprId],
        number: u64,
    ) -> Vec<Result<Value, Error>> {
        let code = Code::compile(plan);
        let evaluate = |&id| {
            let value = Compiler::compile_standalone_operand::<SteppedLayout<C>, Value>(
                plan,
                &ir::lower_value(plan, id),
            );
            self.engine.execute_between_runs(|_, sim| {
                sim.inspect_as(number, |sim| value.evaluate(sim, &code.create_context()))
            })
        };
        expressions.iter().map(evaluate).collect()
    }

    /// Changes to `plan`, which extends the model's own, and which the profile supports.
    pub fn replace_plan(&mut self, plan: Arc<Plan>) {
        if plan.changes_retry_groups(self.get_plan()) {
            self.engine.sim.end_paused_move();
            self.engine.sim.wake_all();
        }
        self.engine.sim.metadata = Arc::clone(&plan);
        self.engine.program.inner = PlanProgram::new(plan);
    }

    /// Executes the command at `index` of the plan, except for the run of a START or the report of a
    /// REPORT. Its operands can read the transaction `number`.
    ///
    /// # Errors
    ///
    /// Fails as the command does. The model may then have changed.
    pub fn execute_command(&mut self, index: usize, number: u64) -> Result<Directive, Error> {
        self.engine.execute_between_runs(|program, sim| {
            let execute = |sim: &mut _| program.execute_command(sim, index, &mut |_| {});
            let directive = match program.inner.plan.model.commands[index].command {
                Command::Assign(_) | Command::Evaluate(_) | Command::Show(_) => {
                    sim.inspect_as(number, execute)?
                }
                _ => execute(sim)?,
            };
            if directive == Directive::Prime {
                sim.prime_after_clear(program)?;
            }
            Ok(directive)
        })
    }
}

impl<C: Configuration> SealedModel for SteppedModel<C> {}

impl<C: Configuration> Model for SteppedModel<C> {
    fn get_engine(&self) -> &dyn DynEngine {
        &self.engine
    }

    fn get_engine_mut(&mut self) -> &mut dyn DynEngine {
        &mut self.engine
    }

    fn get_typed_engine(&self) -> &Engine<impl Program> {
        &self.engine
    }

    fn get_typed_engine_mut(&mut self) -> &mut Engine<impl Program> {
        &mut self.engine
    }
}
