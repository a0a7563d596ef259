//! The semantics of each block.
//!
//! A block that cannot refuse entry calls [`enter_block`](crate::execution::Simulation::enter_block), evaluates
//! its operands, and calls one method of this module. A block that can refuse calls
//! [`begin_entry_attempt`](crate::execution::Simulation::begin_entry_attempt), evaluates its operands, and calls a method
//! that admits or suspends the transaction. A method that returns a `bool` returns true if the
//! transaction takes the block's alternate exit.

mod chain_index;
mod data;
mod data_stream;
mod facility;
mod family;
mod group;
mod interrupt;
mod lifecycle;
mod routing;
mod statistics;
mod storage;
mod user_chain;

pub use data::{Logic, Update};
pub use group::{Attribute, Selector};
pub use interrupt::{ClaimDisposition, Outage, Preemption};
pub use routing::Search;
pub use user_chain::ChainEnd;
