//! Executes the command list, in runs that can be resumed. It is compiled once for all models.

mod actions;

#[cfg(snapshots)]
mod saved;

pub use actions::HostValues;
#[cfg(snapshots)]
pub(crate) use saved::SavedProgress;

use crate::control::{DynSimulation, Stop};
use crate::execution::{Directive, ExecResult, Lookahead, Pause};
use crate::language::{ErrorKind, Fault};
use crate::results::{Error, FaultContext, Report, StateView};

/// The condition at which a run stops.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub enum RunTarget {
    /// Executes the commands through the model's last START.
    LastStart,
    /// Executes all the model's commands.
    AllCommands,
    /// Completes the START in progress, or else the next command, without renewing the step limit.
    Command,
    /// Runs until this termination count reaches 0.
    Count(f64),
    /// Runs until the clock reaches this time.
    Time(f64),
    /// Runs through the next clock instant.
    Instant,
    /// Runs through the next clock instant, without renewing the step limit.
    FollowingInstant,
    /// Resumes the run that reached the step limit.
    Resume,
    /// Abandons the START in progress, and executes the commands after it.
    CommandsAfterStart,
    /// Runs until no event is pending, whatever the termination count.
    LastEvent,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
struct Start {
    count: f64,
    print: bool,
}

/// A time at which a run pauses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PausePoint {
    pub(crate) time: f64,
    /// The reset count when the time was set. A CLEAR since then may have moved the clock back.
    pub(crate) reset_count: u32,
    pub(crate) is_reached: bool,
}

/// A model's position in its command list, and the status of its last run.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CommandProgress {
    /// The index of the next command.
    cursor: usize,
    /// The START whose termination count has been set and has not reached 0.
    running: Option<Start>,
    /// The START to repeat in a run past the last START.
    last: Option<Start>,
    pub(crate) error: Option<Error>,
    /// True if all the commands before the first START succeeded.
    is_initialized: bool,
    /// True if the model has been run, cleared, or changed by a host action.
    pub(crate) is_used: bool,
    /// The target of the last run.
    target: Option<RunTarget>,
    pub(crate) pause: Option<PausePoint>,
}

impl CommandProgress {
    pub(crate) fn get_command_index(&self) -> usize {
        self.cursor.saturating_sub(self.running.is_some().into())
    }

    /// Returns the error of the last run, unless the model can continue after it.
    pub(crate) fn get_fatal_error(&self) -> Option<Error> {
        self.error.filter(|error| !error.kind().is_recoverable())
    }

    /// Records a CLEAR. Returns false, and changes nothing, if the setup commands failed.
    pub(crate) fn clear(&mut self) -> bool {
        if self.is_initialized {
            (self.running, self.error, self.is_used) = (None, None, true);
        }
        self.is_initialized
    }
}

pub(crate) struct Driver<'a, 'b> {
    /// The sample times that a run to the first of them may pass.
    pub(crate) lookahead: Option<&'a mut Lookahead<'b>>,
    pub(crate) simulation: &'a mut dyn DynSimulation,
    pub(crate) progress: &'a mut CommandProgress,
    /// The step limit of one run.
    pub(crate) budget: u64,
}

impl Driver<'_, '_> {
    fn get_state(&self) -> StateView<'_> {
        self.simulation.get_state()
    }

    /// Converts the simulation's fault to an error, and leaves the state consistent for a report.
    #[cold]
    fn take_error(&mut self) -> Error {
        let (fault, context) = self.simulation.take_fault();
        self.record_error(
            fault,
            FaultContext { command: self.progress.cursor.checked_sub(1), ..context },
        )
    }

    fn record_error(&mut self, fault: Fault, context: FaultContext) -> Error {
        *self.progress.error.insert(Error::new(fault, context, &self.simulation.get_state()))
    }

    pub(super) fn try_simulation<T>(
        &mut self,
        operation: impl FnOnce(&mut dyn DynSimulation) -> ExecResult<T>,
    ) -> Result<T, Error> {
        operation(self.simulation).map_err(|_| self.take_error())
    }

    fn execute_next_command(
        &mut self,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Result<Directive, Error> {
        let index = self.progress.cursor;
        self.progress.cursor += 1;
        let directive =
            self.try_simulation(|simulation| simulation.execute_command(index, on_report))?;
        if let Directive::Goto(index) = directive {
            self.progress.cursor = index;
        }
        Ok(directive)
    }

    fn is_at_start(&self) -> bool {
        self.simulation
            .get_metadata()
            .get_commands()
            .get(self.progress.cursor)
            .is_some_and(|command| command.is_start)
    }

    fn run_setup_commands(&mut self, seed: Option<u64>) -> Result<(), Error> {
        self.try_simulation(|simulation| simulation.restart(seed))?;
        self.simulation.set_remaining_steps(self.budget);
        for index in 0..self.get_state().inputs.len() {
            self.check_input(index, self.get_state().inputs[index])
                .inspect_err(|&error| self.progress.error = Some(error))?;
        }
        while self.progress.cursor < self.simulation.get_metadata().get_commands().len()
            && !self.is_at_start()
        {
            self.execute_next_command(&mut |_| {})?;
        }
        Ok(())
    }

    /// Executes the first half of START: sets the termination count, and primes the GENERATEs.
    fn begin_start(&mut self, start: Option<Start>) -> Result<(), Error> {
        self.progress.running = start;
        self.try_simulation(|simulation| simulation.begin_run(start.map(|start| start.count)))
    }

    /// Begins the model's own `start`, and records it as the START to repeat.
    fn begin_start_command(&mut self, start: Start) -> Result<(), Error> {
        self.progress.last = Some(start);
        self.begin_start(Some(start))
    }

    /// Prepares a run that ignores the termination count. The run is part of the model's first
    /// START, so that `run` can complete it.
    fn begin_uncounted(&mut self) -> Result<(), Error> {
        if self.progress.last.is_none()
            && self.progress.running.is_none()
            && self.is_at_start()
            && let Directive::Start { count, print } = self.execute_next_command(&mut |_| {})?
        {
            return self.begin_start_command(Start { count, print });
        }
        self.try_simulation(|simulation| simulation.begin_run(None))
    }

    fn simulate(&mut self, is_counting: bool, horizon: f64) -> Result<Pause, Error> {
        let Some(point @ PausePoint { time, reset_count, .. }) = self.progress.pause else {
            return self.simulate_to(is_counting, horizon);
        };
        if self.get_state().reset_count == reset_count {
            let pause = self.simulate_to(is_counting, horizon.min(time))?;
            let is_reached = match pause {
                _ if !is_counting => time <= horizon,
                _ if time <= self.simulation.get_clock() => true,
                Pause::Horizon => {
                    time.is_finite() && self.try_simulation(|simulation| simulation.has_future())?
                }
                Pause::Finished | Pause::MoveLimit | Pause::Requested => false,
            };
            if !is_reached {
                return Ok(pause);
            }
            self.simulation.set_clock(time);
        }
        self.progress.pause = Some(PausePoint { is_reached: true, ..point });
        Err(self.record_budget_error())
    }

    fn record_budget_error(&mut self) -> Error {
        self.record_error(
            ErrorKind::OutOfBudget.with_value(self.budget as f64),
            FaultContext::default(),
        )
    }

    fn simulate_to(&mut self, is_counting: bool, horizon: f64) -> Result<Pause, Error> {
        let pause = self.simulation.simulate(is_counting, horizon, self.lookahead.as_deref_mut());
        match pause.map_err(|_| self.take_error())? {
            Pause::MoveLimit | Pause::Requested => Err(self.record_budget_error()),
            pause => Ok(pause),
        }
    }

    /// Executes the second half of START: simulates until the termination count reaches 0.
    fn finish_start(&mut self) -> Result<Stop, Error> {
        let stop = match self.simulate(true, f64::INFINITY)? {
            Pause::Finished => Stop::TerminationCount,
            Pause::Horizon | Pause::MoveLimit | Pause::Requested => self.check_deadlock()?,
        };
        self.progress.running = None;
        Ok(stop)
    }

    fn check_deadlock(&mut self) -> Result<Stop, Error> {
        self.get_state()
            .find_deadlock()
            .map_or(Ok(Stop::NoEvents), |(fault, context)| Err(self.record_error(fault, context)))
    }

    fn run_commands(
        &mut self,
        includes_all: bool,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Result<Stop, Error> {
        let commands = self.simulation.get_metadata().get_commands();
        let Some(last) = commands.iter().rposition(|command| command.is_in_run) else {
            return Err(self.record_error(ErrorKind::NoStart.into(), FaultContext::default()));
        };
        let end = if includes_all { commands.len() } else { last + 1 };
        if self.progress.cursor >= end && self.progress.running.is_none() {
            self.begin_start(self.progress.last)?;
        }
        let mut stop = Stop::TerminationCount;
        loop {
            if let Some(start) = self.progress.running {
                stop = self.finish_start()?;
                if start.print {
                    on_report(Report::new(self.simulation));
                }
            }
            if self.progress.cursor >= end {
                return Ok(stop);
            }
            match self.execute_next_command(on_report)? {
                Directive::Done | Directive::Prime | Directive::Goto(_) => {}
                Directive::Report => on_report(Report::new(self.simulation)),
                Directive::Start { count, print } => {
                    self.begin_start_command(Start { count, print })?;
                }
            }
        }
    }

    fn run_command(&mut self) -> Result<Stop, Error> {
        if self.progress.running.is_none()
            && self.progress.cursor < self.simulation.get_metadata().get_commands().len()
            && let Directive::Start { count, print } = self.execute_next_command(&mut |_| {})?
        {
            self.begin_start_command(Start { count, print })?;
        }
        if self.progress.running.is_some() { self.finish_start() } else { Ok(Stop::Condition) }
    }

    fn run_until(&mut self, time: f64) -> Result<Stop, Error> {
        if !(self.simulation.get_clock()..f64::INFINITY).contains(&time) {
            let fault = ErrorKind::BadTime.with_value(time);
            return Err(self.record_error(fault, FaultContext::default()));
        }
        self.begin_uncounted()?;
        self.simulate(false, time + 0.0)?;
        self.simulation.set_clock(time + 0.0);
        Ok(Stop::Time)
    }

    fn run_next_instant(&mut self) -> Result<Stop, Error> {
        self.begin_uncounted()?;
        let time = self.try_simulation(|simulation| simulation.find_next_move())?;
        if time.is_finite() { self.run_until(time) } else { Ok(Stop::NoEvents) }
    }

    pub(crate) fn run_target(
        &mut self,
        target: RunTarget,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Result<Stop, Error> {
        self.progress.is_used = true;
        let result = self.run_to_target(target, on_report);
        self.try_simulation(|simulation| simulation.flush_streams(result.is_err())).and(result)
    }

    pub(crate) fn run_with_samples(&mut self, mut lookahead: Lookahead<'_>) -> Result<(), Error> {
        while let [time, ref later_times @ ..] = *lookahead.times {
            let (simulation, progress, budget) =
                (&mut *self.simulation, &mut *self.progress, self.budget);
            let mut driver =
                Driver { lookahead: Some(&mut lookahead), simulation, progress, budget };
            driver.run_target(RunTarget::Time(time), &mut |_| {})?;
            if lookahead.times.len() > later_times.len() {
                (lookahead.record_sample)(Report::new(self.simulation).get_sampling_view());
                lookahead.times = later_times;
            }
        }
        Ok(())
    }

    fn run_to_target(
        &mut self,
        target: RunTarget,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Result<Stop, Error> {
        let was_out_of_budget =
            self.progress.error.is_some_and(|error| error.kind() == ErrorKind::OutOfBudget);
        self.progress.error.take_if(|error| error.kind().is_recoverable());
        self.progress.error.map_or(Ok(()), Err)?;
        if !matches!(target, RunTarget::FollowingInstant | RunTarget::Command) {
            self.simulation.set_remaining_steps(self.budget);
        }
        let target = match (target, self.progress.target.filter(|_| was_out_of_budget)) {
            (RunTarget::Resume, Some(RunTarget::Count(_))) => return self.finish_start(),
            (RunTarget::Resume, Some(target)) => target,
            _ => *self.progress.target.insert(target),
        };
        match target {
            RunTarget::LastStart => self.run_commands(false, on_report),
            RunTarget::AllCommands => self.run_commands(true, on_report),
            RunTarget::Command => self.run_command(),
            RunTarget::Count(count) => self
                .begin_start(Some(Start { count, print: false }))
                .and_then(|()| self.finish_start()),
            RunTarget::Time(time) => self.run_until(time),
            RunTarget::Instant | RunTarget::FollowingInstant => self.run_next_instant(),
            RunTarget::Resume => Ok(Stop::Time),
            RunTarget::LastEvent => {
                self.begin_uncounted()?;
                self.simulate(false, f64::INFINITY)?;
                self.check_deadlock()
            }
            RunTarget::CommandsAfterStart => {
                (self.progress.running, self.progress.target) =
                    (None, Some(RunTarget::AllCommands));
                let is_finished =
                    self.progress.cursor >= self.simulation.get_metadata().get_commands().len();
                if is_finished { Ok(Stop::Time) } else { self.run_commands(true, on_report) }
            }
        }
    }

    pub(crate) fn restart(&mut self, seed: Option<u64>) {
        *self.progress = CommandProgress::default();
        self.progress.is_initialized = self.run_setup_commands(seed).is_ok();
    }
}
