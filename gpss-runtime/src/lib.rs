//! The semantics of every GPSS block, operand and command, with no `std` and no allocation.
//!
//! The code that `gpss!` generates and the interpreter of the `gpss` command both call this crate.
//! Applications depend on the `gpss` crate, which re-exports the public API; everything else may
//! change in any release.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(any(test, feature = "std"))]
extern crate std;

mod collections;
mod control;
mod execution;
mod interface;
mod language;
mod random;
pub mod results;
mod state;

pub use collections::{Array, CapacityError, EmptyStore, Item, StaticEntity, Storable, Store};
pub use control::{
    DynEngine, Engine, HostValues, MAX_SAMPLES, Model, PauseHandler, Replicable, RunTarget,
    SampleEvent, SampleTimes, SealedModel, SealedReplicable, Stop, Until, compute_sample_time,
    emit_nested_report, run_nested_start, run_with_pauses,
};
#[cfg(snapshots)]
pub use control::{Snapshot, SnapshotError};
pub use execution::{
    ActiveId, Attribute, BlockExit, ChainEnd, ClaimDisposition, Directive, ExecResult, Logic,
    Lookahead, MAX_CALL_DEPTH, ObservationSource, Outage, ParameterReader, Preemption, Program,
    Search, Selector, Simulation, Update, count_picture_fields,
};
pub use interface::network;
pub use interface::{
    BlockDiagramNode, BlockMetadata, Capacities, CommandMetadata, DataStreams, Detail, EndCause,
    EntitySet, Event, FIRST_SYSTEM_NUMBER, Features, HeldUnits, Host, HostReturn, Input,
    InputDeclarations, InputMetadata, Layout, ModelMetadata, NoDataStreams, Scalar, SketchPart,
    SketchRequest, SourceLine, StaticMetadata, StoreId, StreamCode, StreamError, StreamMessages,
    convert_host_argument, find_float, select_number,
};
pub use language::{
    ArrayId, Binary, Block, BlockSna, Body, ErrorKind, Fault, Kind, KindSet, MAX_ARRAY_LEN,
    MAX_ARRAYS, MAX_TEXT_BYTES, ModePolicy, Name, Query, Region, Relation, Rules, Site, Slot, Sna,
    StreamFailure, StringProcedure, Symbol, SystemSna, Text, Unary, Value, ValueError, Verb, Width,
    bool_to_f64, check_quantile_fraction, to_entity_number, to_member_number, to_thousandths,
    to_unit_count,
};
pub use random::{
    Distribution, Draw, FunctionKind, Generator, GpssWorld, Point, Seeded, SiteKey, VariateSource,
    hash_seed_parts, prepare_points,
};
pub use results::Report;
pub use results::error::{Error, Explanation};
pub use results::view::Inspect;
pub use state::{
    BatchProbe, DEFAULT_TRANSACTIONS, MAX_DIMENSIONS, MAX_TRANSACTIONS, TransactionNeeds,
    check_capacity, count_input_elements, estimate_transaction_bytes,
};
