//! Moves a run forwards and backwards, by block entries.
//!
//! A *position* is a number of entries. Its state is that of the first pause after them. A block that
//! admits waiting transactions makes several entries at once, whose positions share one state.

use gpss::{ErrorKind, Model, Report};
use gpss_interpreter::stepping::{Configuration, PauseCause, SteppedModel};
use gpss_runtime::{ModelMetadata, RunTarget};

use crate::history::{Checkpoint, History};

/// What a run executes when it continues.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    /// The model's own commands.
    Commands,
    /// A typed START, whose termination count has yet to be set if `count` is present.
    Start {
        count: Option<f64>,
        prints_report: bool,
    },
    /// Events with no termination count, since there has been no START.
    Unbounded,
    Finished,
}

pub(crate) struct State<C: Configuration> {
    pub(crate) model: SteppedModel<C>,
    pub(crate) phase: Phase,
    pub(crate) position: u64,
}

impl<C: Configuration> Clone for State<C> {
    fn clone(&self) -> Self {
        Self { model: self.model.clone(), ..*self }
    }
}

/// The reason why a run has returned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Position,
    Time,
    Pause(PauseCause),
    Finished,
    NoEvents,
    Failed,
}

impl<C: Configuration> State<C> {
    fn to_checkpoint(&self, is_pinned: bool) -> Checkpoint<Self> {
        let mut state = self.clone();
        state.model.set_triggers(Vec::new(), Vec::new());
        state.model.trace_entries(u64::MAX);
        Checkpoint {
            byte_count: state.model.estimate_byte_count(),
            position: self.position,
            state,
            is_pinned,
        }
    }

    /// Runs to `position`, or to `time`, or until the run ends or pauses.
    fn run_to(
        &mut self,
        position: u64,
        time: Option<f64>,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Outcome {
        let outcome = loop {
            if self.model.get_entry_count() >= position {
                break Outcome::Position;
            }
            self.model.set_entry_limit(position);
            let outcome = self.resume_phase(time, on_report);
            match (self.model.take_pause_cause(), outcome) {
                (Some(cause), Outcome::Position | Outcome::Time) => break Outcome::Pause(cause),
                (Some(cause @ PauseCause::Condition(_)), Outcome::Finished) => {
                    break Outcome::Pause(cause);
                }
                // A RESET also pauses a run that has a time limit.
                (_, Outcome::Time) if time.is_some_and(|time| self.model.clock() < time) => {}
                _ => break outcome,
            }
        };
        self.position = position.min(self.model.get_entry_count());
        outcome
    }

    fn resume_phase(
        &mut self,
        time: Option<f64>,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Outcome {
        let target = match &mut self.phase {
            Phase::Commands => RunTarget::AllCommands,
            Phase::Start { count, .. } => count.take().map_or(RunTarget::Command, RunTarget::Count),
            Phase::Unbounded => RunTarget::LastEvent,
            Phase::Finished => return Outcome::Finished,
        };
        let engine = self.model.get_engine_mut();
        time.inspect(|&time| engine.set_pause_time(time));
        match (engine.run_target(target, on_report), engine.take_pause()) {
            (Err(error), true) if error.kind() == ErrorKind::OutOfBudget => Outcome::Time,
            (Err(error), false) if error.kind() == ErrorKind::OutOfBudget => Outcome::Position,
            (Err(_), _) => Outcome::Failed,
            (Ok(_), _) if self.phase == Phase::Unbounded => Outcome::NoEvents,
            (Ok(_), _) => {
                if let Phase::Start { prints_report: true, .. } =
                    std::mem::replace(&mut self.phase, Phase::Finished)
                {
                    on_report(self.model.report());
                }
                Outcome::Finished
            }
        }
    }
}

/// The current state of a run, and the checkpoints from which earlier ones are restored.
pub(crate) struct Timeline<C: Configuration> {
    state: State<C>,
    history: History<State<C>>,
    /// The highest position that has been reached since the last command changed the model.
    furthest_position: u64,
}

impl<C: Configuration> Timeline<C> {
    pub(crate) fn new(model: SteppedModel<C>) -> Self {
        let has_start = model.get_plan().get_commands().iter().any(|command| command.is_in_run);
        let state = State {
            model,
            phase: if has_start { Phase::Commands } else { Phase::Unbounded },
            position: 0,
        };
        Self { history: History::new(state.to_checkpoint(true)), state, furthest_position: 0 }
    }

    pub(crate) fn get_state(&self) -> &State<C> {
        &self.state
    }

    /// Returns the model, so that its triggers and its trace can be set.
    pub(crate) fn get_model_mut(&mut self) -> &mut SteppedModel<C> {
        &mut self.state.model
    }

    /// Returns the earliest position that can be restored.
    pub(crate) fn get_first_position(&self) -> u64 {
        self.history.get_first_position()
    }

    /// Makes `model`, which a command has changed, the current state.
    pub(crate) fn replace_state(&mut self, model: SteppedModel<C>, phase: Phase) {
        self.state = State { position: model.get_entry_count(), model, phase };
        self.history.add_checkpoint(self.state.to_checkpoint(true));
        self.furthest_position = self.state.position;
    }

    /// Runs forwards like [`State::run_to`], and adds checkpoints on the way.
    pub(crate) fn run_forward(
        &mut self,
        position: u64,
        time: Option<f64>,
        on_report: &mut dyn FnMut(Report<'_>),
    ) -> Outcome {
        loop {
            let due_position = self.history.get_due_position().max(self.state.position + 1);
            let outcome = self.state.run_to(position.min(due_position), time, on_report);
            if outcome == Outcome::Position && self.state.position == due_position {
                self.history.add_checkpoint(self.state.to_checkpoint(false));
            }
            if outcome != Outcome::Position || self.state.position == position {
                if !matches!(outcome, Outcome::Position) {
                    self.state.position = self.state.model.get_entry_count();
                }
                return outcome;
            }
        }
    }

    /// Restores the state at `position`, which is from the first to the current one. Returns true if
    /// that undoes a command, or `None`, with no change, if the replay is interrupted.
    pub(crate) fn run_backward(&mut self, position: u64) -> Option<bool> {
        let mut state = self.history.find_checkpoint(position).state.clone();
        state.model.set_muted(true);
        state.model.trace_entries(position);
        if state.run_to(position, None, &mut |_| {}) == Outcome::Pause(PauseCause::Interrupt) {
            return None;
        }
        state.model.set_muted(false);
        self.state = state;
        let has_undone_command = self.history.truncate_after(position);
        if has_undone_command {
            self.furthest_position = position;
        }
        Some(has_undone_command)
    }

    /// Saves what the model has written, unless the run is repeating entries that have been saved.
    pub(crate) fn commit_writes(&mut self) -> Result<(), String> {
        if self.state.position < self.furthest_position {
            return Ok(());
        }
        self.furthest_position = self.state.position;
        self.state.model.get_files().commit_writes()
    }
}
