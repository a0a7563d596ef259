//! The GPSS concepts that need no simulation state: indices, verbs, values, arithmetic and faults.

mod arithmetic;
mod array;
mod conversion;
mod decimal;
mod fault;
mod index;
mod label;
mod mode;
mod probability;
mod rules;
mod sna;
mod strings;
mod text;
mod value;
mod verb;
mod width;

pub use arithmetic::{Binary, Relation, Unary, bool_to_f64, to_entity_number, to_unit_count};
pub(crate) use arithmetic::{
    check_finite, round_to_low_bits, to_bounded_count, to_priority, to_zero_based_index, truncate,
};
pub use array::{ArrayId, MAX_ARRAY_LEN, MAX_ARRAYS, to_member_number};
pub(crate) use conversion::{Suffix, parse_number};
pub(crate) use decimal::{NumberDisplay, round_scaled};
pub use fault::{ErrorKind, Fault, StreamFailure};
pub(crate) use fault::{Excerpt, Subject, write_message};
pub use index::{Block, Body, Kind, KindSet, Name, Region, Site, Slot};
pub(crate) use index::{Id, indices};
pub use label::Label;
pub use mode::ModePolicy;
pub(crate) use probability::{PROBABILITY_TOLERANCE, is_near_integer};
pub use probability::{check_quantile_fraction, to_thousandths};
pub use rules::{Rules, Symbol};
pub use sna::{BlockSna, Query, Sna, SystemSna};
pub use strings::StringProcedure;
use text::to_length_fault;
pub use text::{MAX_TEXT_BYTES, Text};

pub use value::{Value, ValueError};
pub use verb::Verb;
pub use width::Width;
