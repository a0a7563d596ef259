//! The macro and its models, as a user sees them.

mod arrays;
mod batch;
mod control;
mod data_files;
mod event_order;
mod failures;
mod forms;
mod host;
mod inputs;
mod memory;
mod no_std;
mod published;
mod reports;
mod rust_values;
#[cfg(all(feature = "experiments", feature = "serde"))]
mod series;
mod snapshots;
mod submodels;
mod theory;
mod ties;
mod transactions;
