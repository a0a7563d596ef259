//! Fixed-capacity containers and the entity index. They do not depend on simulation state.

mod arena;
mod chain;
mod entity_index;
mod lock;
mod numbers;
mod storable;
mod store;
#[cfg(test)]
mod vec_store;

pub(crate) use arena::Arena;
pub(crate) use chain::{Chain, Demand, Linked, Links, linked};
pub use entity_index::StaticEntity;
pub(crate) use entity_index::{EntityIndex, EntityIndexEntry};
pub(crate) use lock::Lock;
pub(crate) use numbers::NumberNode;
pub use storable::Storable;
pub(crate) use store::CompactIndex;
pub use store::{Array, CapacityError, EmptyStore, Item, Store};
#[cfg(test)]
pub(crate) use vec_store::VecStore;
