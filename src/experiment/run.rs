//! The configuration of an experiment, and the execution of its replications.

mod batches;
mod builder;
mod jobs;
mod lookup;
mod replication;
mod sampling;
mod search;
mod timeline;
mod workers;

pub use builder::Experiment;
