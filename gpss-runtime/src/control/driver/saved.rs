//! The position in the commands, as a snapshot stores it.

use serde::{Deserialize, Serialize};

use super::{CommandProgress, RunTarget, Start};
use crate::language::ErrorKind;
use crate::results::{Error, FaultContext, StateView};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedProgress {
    pub(crate) cursor: usize,
    running: Option<Start>,
    last: Option<Start>,
    is_used: bool,
    /// The target of a run that has reached its step limit, and that limit.
    resumable: Option<(RunTarget, f64)>,
}

impl CommandProgress {
    pub(crate) fn save_state(&self) -> SavedProgress {
        let Self { cursor, running, last, is_used, error, target, .. } = *self;
        let budget =
            error.filter(|error| error.kind() == ErrorKind::OutOfBudget).map(|error| error.number);
        SavedProgress { cursor, running, last, is_used, resumable: target.zip(budget) }
    }

    pub(crate) fn from_saved(saved: SavedProgress, state: &StateView<'_>) -> Self {
        let SavedProgress { cursor, running, last, is_used, resumable } = saved;
        let (target, budget) = resumable.unzip();
        let error = budget.map(|budget| {
            Error::new(ErrorKind::OutOfBudget.with_value(budget), FaultContext::default(), state)
        });
        Self { cursor, running, last, error, is_initialized: true, is_used, target, pause: None }
    }
}
