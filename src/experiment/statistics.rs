//! Statistical methods on plain numbers. This layer depends on no model or result type.

mod estimate;
pub(crate) mod trend;

pub use estimate::{Estimate, Precision};
pub(crate) use estimate::{Estimator, compute_moments};
