//! The scheduler, and the semantics of every block, operand and command. Only this layer
//! adds methods to [`Simulation`].

mod allocation;
mod arrays;
mod arrivals;
mod batch;
mod blocks;
mod cancellation;
mod classic;
mod commands;
mod conversion;
mod host;
mod inspection;
mod integration;
mod live;
mod movement;
mod naming;
mod pausing;
mod program;
mod retry;
mod retry_groups;
mod scheduler;
mod simulation;
mod sketches;
mod sna;
#[cfg(snapshots)]
mod snapshot;
mod timeouts;
mod waits;
mod warning;
mod watchdog;

pub use batch::Lookahead;
pub use blocks::{
    Attribute, ChainEnd, ClaimDisposition, Logic, Outage, Preemption, Search, Selector, Update,
};
pub use classic::count_picture_fields;
pub use commands::ObservationSource;
pub(crate) use integration::Integration;
pub use live::ParameterReader;
pub use movement::ActiveId;
pub use program::{BlockExit, Directive, ExecResult, Program};
pub(crate) use scheduler::Pause;
pub use simulation::Simulation;
#[cfg(snapshots)]
pub(crate) use snapshot::{LoadError, SavedSimulation, SavedStatistics};
pub(crate) use warning::{ReportedWarnings, Warning};
pub use watchdog::MAX_CALL_DEPTH;
pub(crate) use watchdog::PROGRESS_CHECK_INTERVAL;
