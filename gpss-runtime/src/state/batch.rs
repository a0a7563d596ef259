//! The working memory of batch execution, and its record of the time that batches have saved.
//!
//! Neither affects a result. Between batches, all the state of a model is in the other components.

use crate::collections::{Item, Store};
use crate::interface::{
    ColumnId, Layout, MAX_LOOP_NODES, Network, PositionId, Step, Summary, Tables,
};
use crate::language::{Binary, Block, Id, Region, Slot};
use crate::random::DefaultStream;
use crate::state::{Facility, TimeWeightedCounter};

/// The number of rows for which an operand is evaluated at once.
pub(crate) const CHUNK_LEN: usize = 128;

/// The largest capacity for which a station uses a specialised kernel.
pub(crate) const MAX_KERNEL_SERVERS: usize = 4096;

/// The maximum number of an experiment's sample times that one batch passes.
pub(crate) const MAX_BATCH_SAMPLES: usize = 32;

/// The maximum number of rows of a batch.
pub(crate) const MAX_ROWS: usize = 1 << 15;

/// A network with many columns or attributes has fewer rows, to stay within this size.
const MAX_ROW_BYTES: usize = 16 << 20;

/// A transaction that exists when a batch begins. Its index is its row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Resident {
    pub(crate) record: Id,
    /// `None` for a future event that only the event loop can process.
    pub(crate) position: Option<PositionId>,
    /// The time of its future event, or `None` if it waits at a station.
    pub(crate) due: Option<f64>,
    /// The serial number of its future event.
    pub(crate) serial: u64,
    /// The row of the next resident at the same position.
    pub(crate) next_row: Option<u32>,
    pub(crate) status: ResidentStatus,
}

/// What a batch has done with a [`Resident`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ResidentStatus {
    #[default]
    Terminated,
    /// It is one of the batch's [`Job`]s, to be placed again.
    Suspended,
    /// It still waits at the same station.
    Unmoved,
}

/// A row that is suspended at a position.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Job {
    /// The time of its future event, or 0 if it waits at a station.
    pub(crate) due: f64,
    /// Increases with the time of the suspension: the serial number of an event from before the
    /// batch, or else the bit pattern of that time, which is larger than any serial number.
    pub(crate) order: u64,
    pub(crate) row: u32,
    pub(crate) position: Option<PositionId>,
}

/// A change to the simulation, which is applied only if the whole batch succeeds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effect {
    Entries {
        first: Block,
        last: Block,
        count: u32,
    },
    Create {
        ordinal: u32,
        time: f64,
        row: u32,
        sequence: usize,
    },
    Facility(Slot, Facility),
    Storage {
        slot: Slot,
        counter: TimeWeightedCounter,
        min: i64,
    },
    Queue {
        slot: Slot,
        counter: TimeWeightedCounter,
        zero_entries: i64,
        wait_sum: f64,
    },
    QueueSample {
        sample: usize,
        slot: Slot,
        counter: TimeWeightedCounter,
    },
    Observations {
        sample: usize,
        tables: Tables,
        values: ColumnId,
        range: Region,
        weight: u32,
    },
    AddToSavevalue(Slot, f64),
    SetSavevalue(Slot, f64),
    /// The times of `values` are the operands, and its rows the positions of the elements.
    StoreElements {
        values: ColumnId,
        operator: Option<Binary>,
    },
    SetLimit(Slot, i64),
    Terminations(i64),
}

impl Effect {
    /// Returns the index of the first sample that reads the result, if the effect has one.
    pub(crate) fn get_sample(&self) -> Option<usize> {
        match *self {
            Self::QueueSample { sample, .. } | Self::Observations { sample, .. } => Some(sample),
            _ => None,
        }
    }

    /// Returns the maximum number of effects of a batch of `network` with `sample_count` samples.
    fn compute_max_count(network: &Network<'_>, sample_count: usize) -> usize {
        let is_sampled = |step: &&Step| matches!(step, Step::Queue { .. } | Step::Tabulate { .. });
        let sampled_count =
            if sample_count > 0 { network.steps.iter().filter(is_sampled).count() } else { 0 };
        network.steps.len() + network.sources.len() + sampled_count * sample_count
    }
}

impl Default for Effect {
    fn default() -> Self {
        Self::Terminations(0)
    }
}

/// A copy of the stream of a draw site, with the states to which it can be rewound.
#[derive(Clone, Debug, Default)]
pub(crate) struct SiteCopy {
    pub(crate) stream: DefaultStream,
    pub(crate) checkpoints: [DefaultStream; 3],
}

/// The dimensions of the working memory of one batch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dimensions {
    /// The number of residents and new transactions, and of their passes through feedback loops.
    pub(crate) row_count: usize,
    /// The free rows before each column, into which a station copies its waiting residents.
    pub(crate) margin: usize,
    /// The largest capacity of a station that uses a specialised kernel.
    pub(crate) server_count: usize,
}

impl Dimensions {
    /// Returns the largest dimensions for a network with `summary`.
    fn from_summary(summary: &Summary, transaction_capacity: usize) -> Self {
        let row_bytes = 24 * summary.column_count as usize + 8 * summary.attribute_count as usize;
        let row_count = MAX_ROWS.min(MAX_ROW_BYTES / row_bytes).min(transaction_capacity);
        Self { row_count, margin: row_count, server_count: MAX_KERNEL_SERVERS.min(row_count) }
    }

    /// Returns the distance between consecutive columns: an odd number of cache lines, so that
    /// their rows do not compete for the same cache sets.
    pub(crate) fn get_stride(self) -> usize {
        ((self.margin + self.row_count + self.server_count + 1).div_ceil(16) | 1) * 16
    }

    /// Returns the lengths of the times of all columns, the attributes, the registers, the buffers
    /// of a station's stages, and a station's heaps or tournament.
    pub(crate) fn get_number_lens(self, network: &Network<'_>) -> [usize; 5] {
        let summary = network.summary;
        let stage_count = network.stations.iter().map(|station| station.stages.len).max();
        let resource_count = network.stations.iter().map(|station| station.resources.len).max();
        let heap_count = resource_count.unwrap_or(0) as usize;
        let node_count = network.loop_nodes.len().min(MAX_LOOP_NODES);
        [
            summary.column_count as usize * self.get_stride(),
            summary.attribute_count as usize * self.row_count,
            summary.register_count as usize * CHUNK_LEN,
            (stage_count.unwrap_or(0) as usize + 1).max(node_count) * CHUNK_LEN,
            (heap_count * self.row_count).max(node_count.max(10) * self.server_count),
        ]
    }

    /// Returns the lengths of the rows of all columns, the bounds of the columns, the first
    /// resident of each position, the state of the sources, and the buckets of a sort.
    pub(crate) fn get_index_lens(self, network: &Network<'_>) -> [usize; 5] {
        let column_count = network.summary.column_count as usize;
        [
            column_count * self.get_stride(),
            2 * column_count,
            network.positions.len(),
            2 * network.sources.len(),
            self.row_count + 1,
        ]
    }
}

/// The settings with which tests exercise batch execution, and its counters.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BatchProbe {
    /// If set, a batch of at most this many arrivals is attempted whenever one is possible.
    pub forced_arrival_count: Option<u32>,
    /// If set, every batch whose number is a multiple of this is rolled back.
    pub rollback_interval: Option<core::num::NonZeroU64>,
    /// The number of batches that were attempted.
    pub attempt_count: u64,
    /// The number of moves in committed batches.
    pub batched_move_count: u64,
    /// The number of moves of the event loop between batches.
    pub event_move_count: u64,
}

/// The history from which the next batch is timed and sized. A restart keeps it, so that each
/// replication benefits from the earlier ones.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pacing {
    /// The time that batches have saved, in the units of `execution::batch::pacing`.
    pub(crate) score: i64,
    /// The maximum number of arrivals of the next batch, or 0 before the first.
    pub(crate) arrival_limit: usize,
    /// The cost of transferring the residents of the last batch of this run.
    pub(crate) resident_cost: i64,
    /// The number of transactions that the last batch suspended.
    pub(crate) suspended_count: i64,
    /// The passes through feedback loops, beyond the minimum, that are reserved for each row.
    pub(crate) extra_pass_count: usize,
}

pub(crate) struct Batch<S: Layout> {
    pub(crate) numbers: S::BatchMemory<f64>,
    pub(crate) indices: S::BatchMemory<u32>,
    pub(crate) residents: S::BatchMemory<Resident>,
    pub(crate) jobs: S::BatchMemory<Job>,
    pub(crate) effects: S::BatchMemory<Effect>,
    pub(crate) sites: S::BatchMemory<SiteCopy>,
    pub(crate) pacing: Pacing,
    pub(crate) probe: BatchProbe,
}

fn create_empty_like<T: Item, St: Store<T>>(store: &St) -> St {
    St::with_capacity(store.capacity())
}

/// The working memory holds nothing between batches, so it is not copied.
impl<S: Layout> Clone for Batch<S> {
    fn clone(&self) -> Self {
        Self {
            numbers: create_empty_like(&self.numbers),
            indices: create_empty_like(&self.indices),
            residents: create_empty_like(&self.residents),
            jobs: create_empty_like(&self.jobs),
            effects: create_empty_like(&self.effects),
            sites: create_empty_like(&self.sites),
            ..*self
        }
    }
}

/// Returns the capacity of each store of a [`Batch`], in the order of its fields.
fn compute_capacities(network: Option<Network<'_>>, transaction_capacity: usize) -> [usize; 6] {
    network.map_or([0; 6], |network| {
        let dimensions = Dimensions::from_summary(network.summary, transaction_capacity);
        [
            dimensions.get_number_lens(&network).iter().sum(),
            dimensions.get_index_lens(&network).iter().sum(),
            dimensions.row_count,
            dimensions.row_count,
            Effect::compute_max_count(&network, MAX_BATCH_SAMPLES),
            network.sites.len(),
        ]
    })
}

impl<S: Layout> Batch<S> {
    pub(crate) fn new(network: Option<Network<'_>>, transaction_capacity: usize) -> Self {
        let [numbers, indices, residents, jobs, effects, sites] =
            compute_capacities(network, transaction_capacity);
        Self {
            numbers: Store::with_capacity(numbers),
            indices: Store::with_capacity(indices),
            residents: Store::with_capacity(residents),
            jobs: Store::with_capacity(jobs),
            effects: Store::with_capacity(effects),
            sites: Store::with_capacity(sites),
            pacing: Pacing::default(),
            probe: BatchProbe::default(),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.pacing.resident_cost = 0;
    }

    /// Grows the stores for a batch of `network` with `dimensions` and `sample_count` samples.
    /// Returns false if they cannot be allocated.
    pub(crate) fn try_grow_to(
        &mut self,
        network: &Network<'_>,
        dimensions: Dimensions,
        sample_count: usize,
    ) -> bool {
        self.numbers.try_grow_to(dimensions.get_number_lens(network).iter().sum())
            && self.indices.try_grow_to(dimensions.get_index_lens(network).iter().sum())
            && self.jobs.try_grow_to(dimensions.row_count)
            && self.effects.try_grow_to(Effect::compute_max_count(network, sample_count))
            && self.sites.try_grow_to(self.sites.capacity())
    }
}
