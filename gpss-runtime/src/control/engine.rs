//! The pairing of a program with its simulation.

use crate::collections::Store;
use crate::control::{
    BoundSimulation, CommandProgress, Driver, HostValues, PausePoint, RunTarget, Stop,
};
use crate::execution::{ExecResult, Lookahead, Program, Simulation};
use crate::interface::{InputDeclarations, Layout};
use crate::language::{Block, ErrorKind};
use crate::results::{Error, FaultContext, Inspect, Report, SamplingView, StateView};
use crate::state::BatchProbe;

/// An [`Engine`] with its program type erased.
pub trait DynEngine: Inspect {
    /// Runs to `target`, and calls `on_report` wherever GPSS World would print a report.
    ///
    /// # Errors
    ///
    /// Fails on a run-time error, a deadlock or the step limit.
    fn run_target(
        &mut self,
        target: RunTarget,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Result<Stop, Error>;

    /// Runs until each of `times` in turn, which must be in order, and calls `record_sample` there.
    /// The result equals that of separate runs, but a batch can span several of the times.
    ///
    /// # Errors
    ///
    /// Fails as [`run_target`](Self::run_target) does.
    fn run_with_samples(
        &mut self,
        times: &[f64],
        record_sample: &mut dyn FnMut(SamplingView<'_>),
    ) -> Result<(), Error>;

    /// Makes the next run pause at `time`, or at once after a reset, as if it had reached its step limit.
    fn set_pause_time(&mut self, time: f64);

    /// Removes the pause time, and returns true if the last run paused for it.
    fn take_pause(&mut self) -> bool;

    /// Executes RESET.
    fn reset(&mut self);

    /// Executes CLEAR.
    fn clear(&mut self);

    /// Returns to time 0 and executes the setup commands again, with `seed` if it is given.
    fn restart(&mut self, seed: Option<u64>);

    /// Reseeds the random streams with `seed`, without restarting.
    fn reseed_in_place(&mut self, seed: u64);

    /// Limits each run to `steps` steps, and returns the previous limit.
    fn set_budget(&mut self, steps: u64) -> u64;

    /// Returns true if the model has not been run, cleared or changed by an action since its last
    /// restart.
    fn is_fresh(&self) -> bool;

    /// Returns the index of the START in progress, or else of the next command.
    fn get_command_index(&self) -> usize;

    /// Sets the input `name`, if there is one, for the next restart.
    fn prepare_input(&mut self, name: &str, value: f64);

    /// Sets the input at the index `input` to `value`, and restarts.
    fn restart_with(&mut self, input: usize, value: HostValues<'_>);

    /// Assigns `values` to an input, or to the arguments of a host action, starting at the index
    /// `first`, and executes the dependent commands. Returns the last transaction number assigned.
    ///
    /// # Errors
    ///
    /// Fails if a value is rejected, a command fails, or an earlier run failed unrecoverably.
    fn apply_host_action(&mut self, first: usize, values: HostValues<'_>) -> Result<u64, Error>;

    /// Returns the error of the last run, if it failed.
    fn get_error(&self) -> Option<Error>;

    /// Returns the test settings and the counters of batch execution.
    #[doc(hidden)]
    fn get_batch_probe(&mut self) -> &mut BatchProbe;
}

/// A runnable model: a program and its simulation.
pub struct Engine<P: Program> {
    /// The model's blocks and commands.
    pub program: P,
    /// The model's state.
    pub sim: Simulation<P::Layout>,
    pub(super) progress: CommandProgress,
    pub(super) budget: u64,
}

impl<P: Program + Clone> Clone for Engine<P>
where
    Simulation<P::Layout>: Clone,
{
    fn clone(&self) -> Self {
        Self { program: self.program.clone(), sim: self.sim.clone(), ..*self }
    }
}

impl<P: Program> core::fmt::Debug for Engine<P> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Engine").field("sim", &self.sim).finish_non_exhaustive()
    }
}

impl<P: Program> Engine<P> {
    /// Creates a model at time 0, and executes the commands before its first START. The first run
    /// returns any error from those commands.
    pub fn new(
        program: P,
        generator: <P::Layout as Layout>::Generator,
        host: <P::Layout as Layout>::Host,
    ) -> Self {
        Self::with_data_streams(program, generator, host, Default::default())
    }

    /// Like [`new`](Self::new), but installs `data_streams` before the setup commands execute.
    pub fn with_data_streams(
        program: P,
        generator: <P::Layout as Layout>::Generator,
        host: <P::Layout as Layout>::Host,
        data_streams: <P::Layout as Layout>::DataStreams,
    ) -> Self {
        let mut sim = Simulation::<P::Layout>::new(program.clone_metadata(), generator, host);
        sim.data_streams = data_streams;
        sim.inputs.reset_to_len(sim.inputs.capacity());
        sim.input_elements.reset_to_len(sim.input_elements.capacity());
        program
            .declare_inputs(&mut InputDeclarations::new(&mut sim.inputs, &mut sim.input_elements));
        let mut engine =
            Self { program, sim, progress: CommandProgress::default(), budget: u64::MAX };
        engine.restart(None);
        engine
    }

    /// Returns the error for a model whose memory could not be reserved.
    pub fn build_memory_error(&self) -> Error {
        Error::new(ErrorKind::OutOfMemory.into(), FaultContext::default(), &self.get_state())
    }

    /// Calls `execute`, which may change the model as a command does. Its failure is not recorded.
    ///
    /// # Errors
    ///
    /// Returns the fault of `execute`, with no location.
    pub fn execute_between_runs<T>(
        &mut self,
        execute: impl FnOnce(&P, &mut Simulation<P::Layout>) -> ExecResult<T>,
    ) -> Result<T, Error> {
        self.sim.end_paused_move();
        self.sim.cursor.evaluating_block = Block::NONE;
        self.sim.record_host_action();
        execute(&self.program, &mut self.sim)
            .map_err(|_| Error::new(self.sim.fault, FaultContext::default(), &self.get_state()))
    }

    pub(super) fn cancel_transaction(&mut self, number: u64) -> Result<(), Error> {
        self.progress.get_fatal_error().map_or(Ok(()), Err)?;
        let cancellation = self.sim.prepare_cancellation(number);
        let cancellation = cancellation
            .map_err(|fault| Error::new(fault, FaultContext::default(), &self.get_state()))?;
        self.progress.is_used = true;
        self.sim.watchdog.set_step_limit(self.budget);
        let result = self.sim.cancel_transaction(&self.program, cancellation);
        self.with_driver(|driver| driver.try_simulation(|_| result))
    }

    fn with_driver<T>(&mut self, operation: impl FnOnce(&mut Driver<'_, '_>) -> T) -> T {
        let simulation = &mut BoundSimulation { program: &self.program, sim: &mut self.sim };
        operation(&mut Driver {
            lookahead: None,
            simulation,
            progress: &mut self.progress,
            budget: self.budget,
        })
    }
}

impl<P: Program> Inspect for Engine<P> {
    fn get_state(&self) -> StateView<'_> {
        self.sim.get_state(self.program.get_metadata())
    }
}

impl<P: Program> DynEngine for Engine<P> {
    fn run_target(
        &mut self,
        target: RunTarget,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Result<Stop, Error> {
        self.with_driver(|driver| driver.run_target(target, on_report))
    }

    fn run_with_samples(
        &mut self,
        times: &[f64],
        record_sample: &mut dyn FnMut(SamplingView<'_>),
    ) -> Result<(), Error> {
        self.with_driver(|driver| driver.run_with_samples(Lookahead { times, record_sample }))
    }

    fn set_pause_time(&mut self, time: f64) {
        self.progress.pause =
            Some(PausePoint { time, reset_count: self.sim.clock.reset_count, is_reached: false });
    }

    fn take_pause(&mut self) -> bool {
        self.progress.pause.take().is_some_and(|pause| pause.is_reached)
    }

    fn reset(&mut self) {
        self.sim.reset();
    }

    fn clear(&mut self) {
        if self.progress.clear() {
            self.sim.clear(true);
        }
    }

    fn restart(&mut self, seed: Option<u64>) {
        self.with_driver(|driver| driver.restart(seed));
    }

    fn reseed_in_place(&mut self, seed: u64) {
        self.sim.random.reseed_in_place(seed, self.sim.clock.now);
    }

    fn set_budget(&mut self, steps: u64) -> u64 {
        core::mem::replace(&mut self.budget, steps.max(1))
    }

    fn is_fresh(&self) -> bool {
        !self.progress.is_used
    }

    fn get_command_index(&self) -> usize {
        self.progress.get_command_index()
    }

    fn prepare_input(&mut self, name: &str, value: f64) {
        if let Ok((index, element)) = self.get_state().find_input(name) {
            self.with_driver(|driver| {
                driver.prepare_input(index, HostValues::from_value(element, &value))
            });
        }
    }

    fn restart_with(&mut self, input: usize, value: HostValues<'_>) {
        self.with_driver(|driver| driver.restart_with(input, value));
    }

    fn apply_host_action(&mut self, first: usize, values: HostValues<'_>) -> Result<u64, Error> {
        self.with_driver(|driver| driver.apply_host_action(first, values))
            .map(|()| self.sim.numbers.last_transaction_number)
    }

    fn get_error(&self) -> Option<Error> {
        self.progress.error
    }

    fn get_batch_probe(&mut self) -> &mut BatchProbe {
        &mut self.sim.batch.probe
    }
}
