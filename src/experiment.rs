//! Replications, confidence intervals and parameter sweeps. Requires the `experiments` feature.
//!
//! One run of a stochastic model is one sample. An experiment runs independent replications in
//! parallel, and estimates every statistic of the report with a confidence interval.
//!
//! | Type | Role |
//! |---|---|
//! | [`Experiment`] | Configures and runs the replications |
//! | [`Results`] | Holds one scenario per combination of swept inputs, which is called a setting |
//! | [`Scenario`] | Holds the replications of one setting, and answers queries by statistic name |
//! | [`Estimate`] | A mean with its confidence interval |
//! | [`Summary`] | Formats the results as text or HTML |
//!
//! The manual's [page on experiments](crate::manual::experiments) describes the statistical methods.

// Each layer imports only from those before it: `statistics`, `results`, then `run` and `render`,
// which are independent of each other. `gpss-conformance/tests/layers.rs` enforces this.
mod render;
mod results;
mod run;
mod statistics;

#[cfg(feature = "html")]
pub use render::RunPage;
pub use render::Summary;
pub use results::{Error, Failure, Figure, Results, Scenario, Search, Selection, Series, Target};
pub use run::Experiment;
pub use statistics::{Estimate, Precision};
