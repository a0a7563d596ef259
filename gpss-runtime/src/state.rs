//! The components of a simulation. Each creates, restarts and clears itself.

mod batch;
mod blocks;
mod capacities;
mod clock;
mod counter;
mod current_events;
mod cursor;
mod entities;
mod entity;
mod future_events;
mod holdings;
mod match_chains;
mod memberships;
mod name_table;
mod scan;
mod shared_link;
mod sketches;
mod streams;
mod timers;
mod transaction;
mod transactions;
mod watchdog;

pub use batch::BatchProbe;
pub(crate) use batch::{
    Batch, CHUNK_LEN, Dimensions, Effect, Job, MAX_BATCH_SAMPLES, MAX_KERNEL_SERVERS, MAX_ROWS,
    Pacing, Resident, ResidentStatus, SiteCopy,
};
pub(crate) use blocks::{BlockCounts, Blocks, HeldArrival};
pub use capacities::{
    DEFAULT_TRANSACTIONS, MAX_TRANSACTIONS, TransactionNeeds, check_capacity, count_input_elements,
};
pub(crate) use clock::{Clock, Period, Run};
pub(crate) use counter::{TimeWeightedCounter, get_binade_end};
pub(crate) use current_events::{CurrentEventsChain, ReadyTransaction, insert_by_priority};
pub(crate) use cursor::{Cursor, TransferAttempt};
pub(crate) use entities::{Entities, SlotCacheEntry, with_store};
pub use entity::MAX_DIMENSIONS;
pub(crate) use entity::{
    ChainIndex, Facility, Formula, Group, Matrix, Moments, NumericGroup, Queue, Savevalue, Storage,
    Switch, Table, TableMode, UserChain, compute_element_offset, divide_or_zero,
};
pub(crate) use future_events::{
    FutureEventsChain, Instant, NextEvent, SlotEvent, shuffle_in_place, shuffle_ties,
};
pub(crate) use holdings::{Holding, Holdings};
pub(crate) use match_chains::MatchChains;
pub(crate) use memberships::{
    ListKind, MembershipListId, MembershipLists, MembershipListsView, Memberships,
};
pub(crate) use name_table::NameTable;
pub(crate) use scan::{Resource, Scan, ScanState};
pub(crate) use sketches::{Sketch, Sketches, get_sketch_index};
pub(crate) use streams::Streams;
pub(crate) use timers::{Timer, Timers};
pub use transaction::estimate_transaction_bytes;
pub(crate) use transaction::{Location, QueueMembership, SchedulingState, Transaction};
pub(crate) use transactions::{Numbers, SystemRetryChains, Transactions};
pub(crate) use watchdog::Watchdog;
#[cfg(snapshots)]
pub(crate) use {holdings::HoldingList, sketches::SketchTotals, streams::SavedStreams};
