//! The operations that the [`Driver`](crate::control::Driver) and a PLUS experiment perform on a
//! simulation.

use crate::execution::{Directive, ExecResult, Lookahead, Pause, Program, Simulation};
use crate::interface::{EventSubject, Input, ModelMetadata};
use crate::language::{Block, ErrorKind, Fault, Id, to_bounded_count};
use crate::results::{FaultContext, Inspect, Report, StateView};

/// A [`BoundSimulation`] with its program type erased.
pub(crate) trait DynSimulation: Inspect {
    fn get_metadata(&self) -> &dyn ModelMetadata;

    /// Restores the state before the first command, with `seed` if it is given.
    fn restart(&mut self, seed: Option<u64>) -> ExecResult;

    fn execute_command(
        &mut self,
        index: usize,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> ExecResult<Directive>;

    /// Sets `termination_count`, if it is given, and primes the GENERATEs.
    fn begin_run(&mut self, termination_count: Option<f64>) -> ExecResult;

    /// Runs up to `horizon` or, if `is_counting`, until the termination count reaches 0.
    fn simulate(
        &mut self,
        is_counting: bool,
        horizon: f64,
        lookahead: Option<&mut Lookahead<'_>>,
    ) -> ExecResult<Pause>;

    /// Saves the open data streams at the end of a run. `has_failed` is true if the run failed.
    fn flush_streams(&mut self, has_failed: bool) -> ExecResult;

    /// Sets the remaining step count to `steps`.
    fn set_remaining_steps(&mut self, steps: u64);

    /// Returns the inputs, and the store of their elements.
    fn get_inputs_mut(&mut self) -> (&mut [Input], &mut [f64]);

    /// Records that the host has changed the model between runs.
    fn record_host_action(&mut self);

    fn get_clock(&self) -> f64;

    /// Advances the clock to `time`, unless it is later. No event may be due before `time`.
    fn set_clock(&mut self, time: f64);

    /// Returns true if an event is pending, or integration may cause one.
    fn has_future(&mut self) -> ExecResult<bool>;

    /// Returns the time of the next transaction move.
    fn find_next_move(&mut self) -> ExecResult<f64>;

    /// Returns the latest fault and its location, and leaves the state consistent for a report.
    fn take_fault(&mut self) -> (Fault, FaultContext);
}

pub(crate) struct BoundSimulation<'a, P: Program> {
    pub(crate) program: &'a P,
    pub(crate) sim: &'a mut Simulation<P::Layout>,
}

/// Runs a START to completion from inside a command, as an experiment's `DoCommand` does.
///
/// # Errors
///
/// Fails on a run-time error, a deadlock or the step limit.
pub fn run_nested_start<P: Program>(
    sim: &mut Simulation<P::Layout>,
    program: &P,
    termination_count: f64,
) -> ExecResult {
    let mut simulation = BoundSimulation { program, sim };
    simulation.begin_run(Some(termination_count))?;
    let pause = simulation.simulate(true, f64::INFINITY, None)?;
    sim.cursor.evaluating_block = Block::NONE;
    sim.require(pause != Pause::MoveLimit, || ErrorKind::Overdrawn.into())?;
    let deadlock = (pause != Pause::Finished)
        .then(|| sim.get_state(program.get_metadata()).find_deadlock())
        .flatten();
    deadlock.map_or(Ok(()), |(fault, _)| Err(sim.fail(fault)))
}

/// Passes the current results to `on_report`, from inside a command.
pub fn emit_nested_report<P: Program>(
    sim: &mut Simulation<P::Layout>,
    program: &P,
    on_report: &mut dyn FnMut(Report<'_>),
) {
    on_report(Report::new(&BoundSimulation { program, sim }));
}

impl<P: Program> Inspect for BoundSimulation<'_, P> {
    fn get_state(&self) -> StateView<'_> {
        self.sim.get_state(self.get_metadata())
    }
}

impl<P: Program> DynSimulation for BoundSimulation<'_, P> {
    fn get_metadata(&self) -> &dyn ModelMetadata {
        self.program.get_metadata()
    }

    fn restart(&mut self, seed: Option<u64>) -> ExecResult {
        let had_transactions = self.sim.numbers.last_transaction_number > 0;
        self.sim.restart(self.program.get_metadata(), seed)?;
        if had_transactions {
            self.sim.notify_host(0, EventSubject::Clear);
        }
        Ok(())
    }

    fn execute_command(
        &mut self,
        index: usize,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> ExecResult<Directive> {
        self.sim.cursor.evaluating_block = Block::NONE;
        if index < self.get_metadata().get_commands().len() {
            self.sim.discard_paused_step();
        }
        // A command such as STORAGE can admit waiting transactions.
        self.sim.blocks.invalidate_counts();
        let directive = self.program.execute_command(self.sim, index, on_report)?;
        match directive {
            Directive::Prime => self.sim.prime_after_clear(self.program)?,
            Directive::Goto(_) => self.sim.count_step()?,
            Directive::Done | Directive::Start { .. } | Directive::Report => {}
        }
        Ok(directive)
    }

    fn begin_run(&mut self, termination_count: Option<f64>) -> ExecResult {
        let sim = &mut *self.sim;
        if let Some(requested) = termination_count {
            sim.cursor.evaluating_block = Block::NONE;
            sim.run.termination_count = sim.check(to_bounded_count(
                requested,
                1,
                "operand A of START (the termination count) must be at least 1",
            ))?;
            // A START that follows a pause continues that run.
            let is_paused = sim.run.is_primed && !sim.run.is_counting;
            if sim.clock.now == 0.0 && !is_paused {
                sim.reset_statistics();
            }
        }
        sim.blocks.invalidate_counts();
        sim.watchdog.progress_count += 1;
        sim.prime_all(self.program)
    }

    fn simulate(
        &mut self,
        is_counting: bool,
        horizon: f64,
        lookahead: Option<&mut Lookahead<'_>>,
    ) -> ExecResult<Pause> {
        self.sim.run.is_counting = is_counting;
        if is_counting && self.sim.run.termination_count <= 0 {
            return Ok(Pause::Finished);
        }
        let pause = match lookahead {
            Some(lookahead) => self.sim.simulate(self.program, horizon, lookahead),
            None => self.sim.simulate(
                self.program,
                horizon,
                &mut Lookahead { times: &[], record_sample: &mut |_| {} },
            ),
        };
        self.sim.record_all_completed_periods();
        self.sim.warn_of_related_streams();
        pause
    }

    fn flush_streams(&mut self, has_failed: bool) -> ExecResult {
        self.sim.flush_streams(has_failed)
    }

    fn set_remaining_steps(&mut self, steps: u64) {
        self.sim.watchdog.set_step_limit(steps);
    }

    fn get_inputs_mut(&mut self) -> (&mut [Input], &mut [f64]) {
        (&mut self.sim.inputs, &mut self.sim.input_elements)
    }

    fn record_host_action(&mut self) {
        self.sim.record_host_action();
    }

    fn get_clock(&self) -> f64 {
        self.sim.clock.now
    }

    fn set_clock(&mut self, time: f64) {
        self.sim.clock.now = time.max(self.sim.clock.now);
        self.sim.record_all_completed_periods();
    }

    fn has_future(&mut self) -> ExecResult<bool> {
        Ok(self.sim.get_next_due_time()?.is_finite() || !self.sim.integration.integrals.is_empty())
    }

    fn find_next_move(&mut self) -> ExecResult<f64> {
        match self.sim.current_events.first() {
            Some(_) => Ok(self.sim.clock.now),
            None => self.sim.find_next_move(self.program),
        }
    }

    fn take_fault(&mut self) -> (Fault, FaultContext) {
        let sim = &mut *self.sim;
        // A closed storage is noticed at a new arrival, but the cause is where its waiters are.
        let (id, block) = match sim.find_closed_storage_fault() {
            Some((fault, waiter)) if fault == sim.fault => {
                (waiter, sim.transactions[waiter].next_block)
            }
            _ => (sim.cursor.active, sim.cursor.evaluating_block),
        };
        let transaction = id.to_option().map_or(0, |id| sim.transactions[id].number);
        if sim.cursor.active != Id::NONE {
            sim.requeue_active_at_front(sim.cursor.evaluating_block);
        }
        (sim.fault, FaultContext { block, transaction, ..FaultContext::default() })
    }
}
