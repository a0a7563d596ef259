//! The logical state of a simulation, which is what a snapshot stores.
//!
//! It has no slot, link or container, so it is the same for each layout: a name is its text, an
//! entity its number, and a transaction its index in `transactions`. Loading rebuilds every chain
//! from it, so no snapshot can corrupt one.
//!
//! These types, and the others that derive `Serialize` under `cfg(snapshots)`, are the stored
//! format. A change to their fields or variants, or to their order, needs a new version.

mod load;
mod load_entities;
mod load_transactions;
mod save;
mod statistics;

use std::string::String;
use std::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::execution::integration::{Integral, Integrator};
use crate::language::Value;
use crate::random::Point;
use crate::state::{Moments, SavedStreams, TableMode, TimeWeightedCounter};
pub(crate) use statistics::SavedStatistics;

/// Why a state cannot be loaded.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LoadError {
    /// A Rust expression in the model has another value.
    OtherConstant,
    OtherGenerator,
    Capacity,
    /// No run of the model can produce this part of the state.
    Inconsistent(&'static str),
}

type LoadResult<T = ()> = Result<T, LoadError>;

/// Indices into [`SavedSimulation::transactions`], in the order of a chain.
type SavedChain = Vec<u32>;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSimulation {
    now: f64,
    period_start: f64,
    termination_count: i64,
    is_primed: bool,
    last_transaction_number: u64,
    last_scan_position: u64,
    /// The value of each input, or the elements of an array.
    inputs: Vec<Vec<f64>>,
    names: Vec<SavedName>,
    /// The names that have taken a system number, in that order.
    system_numbers: Vec<(u32, String)>,
    next_system_number: u32,
    /// The entry count and the retry chain of each block, from block 0.
    blocks: Vec<(u64, SavedChain)>,
    /// The remaining count of each GENERATE that has a limit.
    limits: Vec<i64>,
    /// The points of every FUNCTION, in the order of the commands.
    points: Vec<Point>,
    /// Those with a static slot, and then the others in order of creation.
    entities: Vec<SavedEntity>,
    /// Those that share a location are in the order of its chain.
    transactions: Vec<SavedTransaction>,
    /// In the order in which they expire.
    timers: Vec<SavedTimer>,
    clock_retry_chain: SavedChain,
    host_retry_chain: SavedChain,
    streams: SavedStreams,
    /// Each with the name of its variable, unless its command has not run.
    integrals: Vec<(Option<String>, Integral)>,
    integrator: Option<Integrator>,
}

#[derive(Serialize, Deserialize)]
enum SavedValue {
    Unspecified,
    Number(f64),
    Text(String),
}

impl From<Value> for SavedValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Unspecified => Self::Unspecified,
            Value::Number(number) => Self::Number(number),
            Value::Text(text) => Self::Text(text.as_str().into()),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct SavedName {
    text: String,
    value: SavedValue,
    /// False if the value is its system number.
    is_assigned: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedEntity {
    number: u32,
    name: Option<String>,
    retry_chain: SavedChain,
    state: SavedEntityState,
}

/// A `body` is an index among the procedures, and then the definitions of the commands in order.
#[derive(Serialize, Deserialize)]
enum SavedEntityState {
    Facility(SavedFacility),
    /// `tables` are the numbers of its QTABLEs, the latest first.
    Queue {
        counter: TimeWeightedCounter,
        zero_entries: i64,
        wait_sum: f64,
        untimed_departures: i64,
        tables: Vec<u32>,
    },
    Storage {
        counter: TimeWeightedCounter,
        min: i64,
        capacity: i64,
        capacity_area_offset: f64,
        is_unavailable: bool,
    },
    Table {
        first_limit: f64,
        class_width: f64,
        frequencies: Vec<u64>,
        body: Option<u32>,
        mode: TableMode,
        moments: Moments,
    },
    UserChain {
        counter: TimeWeightedCounter,
        link_indicator: bool,
    },
    Group(SavedChain),
    NumericGroup(Vec<f64>),
    Switch(bool),
    Savevalue(SavedValue),
    Matrix {
        sizes: Vec<u32>,
        elements: Vec<SavedValue>,
    },
    Function {
        body: u32,
    },
    Variable {
        body: u32,
        is_boolean: bool,
    },
    Parameter,
    Stream,
}

#[derive(Serialize, Deserialize)]
struct SavedFacility {
    owner: Option<u32>,
    is_owner_preemptor: bool,
    is_unavailable: bool,
    entry_count: u64,
    busy_time: f64,
    ownership_start: f64,
    interrupt_chain: Vec<SavedClaim>,
    removed_owner_number: u64,
    outage_count: u32,
    serves_earlier_waiters: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedClaim {
    transaction: u32,
    ignores_unavailability: bool,
    was_preemptor: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedTimer {
    transaction: u32,
    due: f64,
    block: u16,
    exit: u16,
}

/// An entity, by its kind and number.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum EntityKey {
    Facility(u32),
    Queue(u32),
    Storage(u32),
    UserChain(u32),
    Group(u32),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum SavedLocation {
    DeferredArrival,
    CurrentEvents,
    FutureEvents {
        due: f64,
    },
    /// On the delay chain of a facility or storage, or on a user chain.
    Chain(EntityKey),
    Pending {
        facility: u32,
    },
    Matching,
    Blocked,
    Suspended {
        residual: f64,
    },
    ReadyButPreempted,
}

#[derive(Serialize, Deserialize)]
struct SavedTransaction {
    number: u64,
    location: SavedLocation,
    current_block: u16,
    next_block: u16,
    priority: i32,
    mark_time: f64,
    assembly_set: u64,
    awaited_count: u64,
    requested_units: u32,
    /// In the order of the parameters among the entities.
    parameters: Vec<SavedValue>,
    /// The number of each queue, and the time of entry.
    queues: Vec<(u32, f64)>,
    /// `None` unless they are tracked and known.
    holdings: Option<Vec<(EntityKey, u32)>>,
    /// The groups and interrupt chains that it is on, the latest first.
    memberships: Vec<EntityKey>,
    is_delayed: bool,
    is_traced: bool,
    is_entry_counted: bool,
    outage_count: u32,
    /// True for the next arrival of a classic GENERATE, until it draws its interval.
    is_deferred_arrival: bool,
    scan_position: u64,
    offer: Option<EntityKey>,
    preempts_by_priority: bool,
}
