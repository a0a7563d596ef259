//! Run control for an application: commands, run targets, step limits and the [`Model`] trait.

mod driver;
mod engine;
mod model;
mod sampling;
mod simulation;
#[cfg(snapshots)]
mod snapshot;

pub use driver::HostValues;
pub use driver::RunTarget;
pub(crate) use driver::{CommandProgress, Driver, PausePoint};
pub use engine::{DynEngine, Engine};
pub use model::{Model, Replicable, SealedModel, SealedReplicable, Stop};
pub use sampling::{
    MAX_SAMPLES, PauseHandler, SampleEvent, SampleTimes, Until, compute_sample_time,
    run_with_pauses,
};
pub(crate) use simulation::{BoundSimulation, DynSimulation};
pub use simulation::{emit_nested_report, run_nested_start};
#[cfg(snapshots)]
pub use snapshot::{Snapshot, SnapshotError};
