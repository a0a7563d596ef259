//! The measurements of an experiment, the queries on them, and their stored format.

mod collection;
mod design;
mod error;
mod key;
mod model_info;
mod scenario;
#[cfg(feature = "serde")]
mod seed;
mod selection;
#[cfg(feature = "serde")]
mod stored;

pub use collection::Results;
pub(crate) use design::{Design, MAX_REPLICATION_NUMBER, MAX_SCENARIOS, RunLength};
pub use error::{Error, Failure};
pub use key::Figure;
pub(crate) use key::{EARLY_END, SAMPLE, Section, Statistic, WINDOW};
#[cfg(feature = "html")]
pub(crate) use model_info::{BlockInfo, BlockKind, ModelInfo};
pub(crate) use scenario::{Outcome, Replication};
pub use scenario::{Scenario, Series};
pub use selection::{Search, Selection, Target};
