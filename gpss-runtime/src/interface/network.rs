//! A queueing network, as the compiler describes it for batch execution.
//!
//! During a batch each transaction is a *row* with numbered *attributes*. A *column* lists, in
//! order of time, the rows that pass one point of the model. Each [`Step`] reads columns that
//! earlier steps wrote.

use crate::language::{Binary, Block, Kind, Name, Region, Site, Slot, Sna, Unary, indices};
use crate::random::{Distribution, FunctionKind};

/// The maximum number of facilities and storages among which one station chooses.
pub const MAX_STATION_RESOURCES: usize = 16;

/// The maximum number of [`Stage`]s of one station.
pub const MAX_STATION_STAGES: usize = 32;

/// The maximum number of [`LoopNode`]s, and of [`Inlet`]s, of one feedback loop.
pub const MAX_LOOP_NODES: usize = 128;

/// The maximum number of steps of one [`Step::Interleave`].
pub const MAX_INTERLEAVED_STEPS: usize = 16;

indices! {
    /// The index of a column. Columns whose lifetimes do not overlap may share an index.
    pub ColumnId(u32);
    /// The index of an attribute of each row.
    pub AttributeId(u32);
    /// The index of a [`Node`].
    pub NodeId(u32);
    /// The index of a [`Position`].
    pub PositionId(u32);
    /// The index of a [`Stage`] among those of its station.
    pub StageId(u32);
    /// The index of a [`Station`].
    pub StationId(u32);
    /// The index of an item of [`Network::sites`].
    pub SiteIndex(u32);
}

impl ColumnId {
    /// A column that any step may use as temporary storage.
    pub const SPARE: Self = Self(0);
    /// The temporary column of a station's arrivals in order of service.
    pub const SERVED: Self = Self(1);
    /// The number of those columns, which precede the others.
    pub const TEMPORARY_COUNT: u32 = 2;
}

impl AttributeId {
    /// The mark time.
    pub const MARK: Self = Self(0);
    /// The priority, if [`Summary::stores_priorities`] is true.
    pub const PRIORITY: Self = Self(1);

    /// Returns the attribute of the parameter in `slot`. The attributes after those of the
    /// parameters hold queue entry times and temporary values.
    pub const fn from_parameter(slot: Slot) -> Self {
        Self(2 + slot.0 as u32)
    }
}

/// The tables of a network. A [`Region`] in one of them is a range of another.
#[derive(Clone, Copy, Debug)]
pub struct Network<'a> {
    /// The sizes and properties of the whole network.
    pub summary: &'a Summary,
    /// The GENERATEs, whose columns are written before the first step.
    pub sources: &'a [Source],
    /// The steps, in order of execution.
    pub steps: &'a [Step],
    /// The steps of every [`Step::Interleave`].
    pub interleaved_steps: &'a [Step],
    /// The probes of every [`Step::Observe`].
    pub probes: &'a [Probe],
    /// The nodes of every operand.
    pub nodes: &'a [Node],
    /// The draw sites. Each belongs to exactly one operand.
    pub sites: &'a [Site],
    /// The positions on the future events chain in order of block, then the waiting positions.
    pub positions: &'a [Position],
    /// The queue memberships of every position.
    pub memberships: &'a [(Slot, AttributeId)],
    /// The stations.
    pub stations: &'a [Station],
    /// The entries of every station.
    pub entries: &'a [Entry],
    /// The resources of every station.
    pub resources: &'a [Resource],
    /// The routes of every station.
    pub routes: &'a [Route],
    /// The stages of every station.
    pub stages: &'a [Stage],
    /// The nodes of every feedback loop.
    pub loop_nodes: &'a [LoopNode],
    /// The inlets of every feedback loop.
    pub inlets: &'a [Inlet],
}

impl core::ops::Index<PositionId> for Network<'_> {
    type Output = Position;

    #[inline]
    fn index(&self, position: PositionId) -> &Position {
        &self.positions[position.index()]
    }
}

/// The sizes and properties of a [`Network`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// The number of distinct [`ColumnId`]s.
    pub column_count: u32,
    /// The number of attributes.
    pub attribute_count: u32,
    /// The number of parameter slots.
    pub parameter_count: u16,
    /// The number of intermediate values that the deepest operand needs.
    pub register_count: u32,
    /// The number of positions on the future events chain.
    pub event_position_count: u32,
    /// True if a priority can be nonzero.
    pub stores_priorities: bool,
    /// True if a batch counts exactly the steps that the event loop would. Otherwise a run with a
    /// step limit uses the event loop.
    pub has_exact_steps: bool,
    /// True if every delay is discrete, so that ties are probable.
    pub has_discrete_delays: bool,
    /// True if the event loop is interpreted, which makes smaller batches worthwhile.
    pub is_interpreted: bool,
}

/// Upper bounds on what one transaction can still contribute to a run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    /// The amount by which it reduces the termination count.
    pub decrement: u32,
    /// The number of its moves.
    pub move_count: u32,
}

/// A point of the model at which a transaction can be suspended.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The block that the transaction is counted in, or [`Block::NONE`] before it arrives.
    pub current_block: Block,
    /// The block that the transaction enters or attempts next.
    pub next_block: Block,
    /// The station at which it waits, or `None` if it is on the future events chain.
    pub station: Option<StationId>,
    /// The dedicated slot of its future event.
    pub event_slot: Option<Slot>,
    /// The facility that it owns.
    pub facility: Option<Slot>,
    /// Its queues and the attributes with their entry times, in [`Network::memberships`].
    pub memberships: Region,
    /// The bounds from this position on.
    pub bounds: Bounds,
}

impl Position {
    /// Returns the GENERATE or ADVANCE of a position on the future events chain.
    pub(crate) fn get_event_block(current_block: Block, next_block: Block) -> Block {
        if current_block == Block::NONE { next_block } else { current_block }
    }
}

/// A GENERATE.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// The position of its next arrival.
    pub position: PositionId,
    /// The time between arrivals, which reads no attribute.
    pub interval: Operand,
    /// The priority of a new transaction, which reads neither an attribute nor the clock.
    pub priority: Operand,
    /// The slot of its creation limit.
    pub limit_slot: Option<Slot>,
    /// The arrivals. No other column shares this index.
    pub output: ColumnId,
}

/// An expression that is evaluated for each row.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// The node whose value is the result.
    pub root: NodeId,
    /// The sites that it draws from, in [`Network::sites`].
    pub sites: Region,
    /// What its value depends on, besides those sites.
    pub dependence: Dependence,
}

/// What must be known before an operand can be evaluated for a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// Nothing that changes during a batch.
    None,
    /// The row's attributes.
    Attributes,
    /// The time, and possibly the row's attributes.
    Time,
}

/// One node of an operand. It reads an entity as it was at the start of the batch.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    /// A constant.
    Number(f64),
    /// The host's input with this index.
    Input(u32),
    /// The value that has been assigned to a name.
    Name(Name),
    /// The value of a savevalue.
    Savevalue(Slot),
    /// 1 if a logic switch is set, otherwise 0.
    Switch(Slot),
    /// The capacity of a storage.
    Capacity(Slot),
    /// The time of the last RESET or CLEAR.
    PeriodStart,
    /// The entry count of a block at the start of the batch.
    EntryCount(Block),
    /// The row's time. In the condition of a [`Limit`], it is the content.
    Time,
    /// The row's time minus one of its attributes.
    Elapsed(AttributeId),
    /// An attribute, which must have a value.
    Attribute(AttributeId),
    /// An attribute, or 0 if it has no value.
    AttributeOrZero(AttributeId),
    /// The element of a matrix at a row and a column.
    Element(Slot, NodeId, NodeId),
    /// The element of the host's array input with this index, at a position.
    InputElement(u32, NodeId),
    /// A unary operator.
    Unary(Unary, NodeId),
    /// A binary operator.
    Binary(Binary, NodeId, NodeId),
    /// The value of the function with these points at an argument.
    Lookup(FunctionKind, Region, NodeId),
    /// A variate, with its arguments first in the array.
    Draw(Variate, SiteIndex, [Option<NodeId>; 4]),
}

/// The kind of a [`Node::Draw`].
#[derive(Clone, Copy, Debug)]
pub enum Variate {
    /// The SNA `RN`.
    RandomNumber,
    /// A uniform interval, from a mean and a half-width.
    Spread,
    /// A library distribution.
    Distribution(Distribution),
    /// The draw of a fractional TRANSFER. If the flag is true, the probability is in thousandths.
    Transfer(bool),
    /// A random function with these points.
    Function(FunctionKind, Region),
}

/// One operation on whole columns.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the comment of each variant describes its fields")]
pub enum Step {
    /// Counts the rows of `column` as entries of the consecutive blocks from `first` to `last`.
    Enter { column: ColumnId, first: Block, last: Block },
    /// The first row of `column` creates the static entity with `ordinal`, unless it exists.
    Create { column: ColumnId, ordinal: u32 },
    /// Sets `attribute` of each row to its time in `column`.
    Mark { column: ColumnId, attribute: AttributeId },
    /// Sets `attribute` of each row of `column` to `value`.
    Assign { column: ColumnId, attribute: AttributeId, value: Operand },
    /// Writes `value`, for each row of `column`, as the times of `output`.
    Evaluate { column: ColumnId, value: Operand, output: ColumnId },
    /// Executes this range of [`Network::interleaved_steps`] row by row, in order of time and then
    /// of step, because a row of a feedback loop has a different attribute on each pass. Each is a
    /// `Mark`, an `Assign` or an `Evaluate`.
    Interleave { steps: Region },
    /// Copies each row of `input` to the first of `outputs` if `condition` is 0, and otherwise to
    /// the second.
    Split { input: ColumnId, condition: Operand, outputs: [ColumnId; 2] },
    /// Merges `inputs` into `output`.
    Merge { inputs: [ColumnId; 2], output: ColumnId },
    /// An ADVANCE at `position`, outside any station.
    Delay { input: ColumnId, delay: Operand, position: PositionId, output: ColumnId },
    /// Computes the waits and services of `station`.
    Serve { station: StationId },
    /// Writes the column of each [`LoopNode::Record`] among `nodes`, from the columns of `inlets`.
    Predict { nodes: Region, inlets: Region },
    /// Rejects the batch unless the rows that take a backward edge are those that were `predicted`.
    Verify { actual: ColumnId, predicted: ColumnId },
    /// Updates the statistics of `facility`.
    Own { facility: Slot, starts: ColumnId, ends: ColumnId },
    /// Updates the statistics of `storage`. Unless `is_served`, no station enforces its capacity,
    /// and the batch is rejected if the content exceeds it.
    Occupy { storage: Slot, starts: ColumnId, ends: ColumnId, is_served: bool },
    /// Updates the statistics of `queue`. If `within` is given, each member is in service at that
    /// station.
    Queue { queue: Slot, starts: ColumnId, ends: ColumnId, waits: Waits, within: Option<StationId> },
    /// Like `Evaluate`, for a `value` whose only attributes are those of this range of [`Network::probes`].
    /// If `is_last_only`, it evaluates only the last row.
    Observe {
        column: ColumnId,
        probes: Region,
        value: Operand,
        output: ColumnId,
        is_last_only: bool,
    },
    /// Records `values`, the observations of the rows of `column`, in `tables` with `weight`.
    Tabulate { tables: Tables, column: ColumnId, values: ColumnId, weight: u32 },
    /// Adds the integer `amount` to `savevalue` for each row of `column`. `max_change` is the sum
    /// of the magnitudes of all such amounts for that savevalue.
    Count { savevalue: Slot, column: ColumnId, amount: f64, max_change: f64 },
    /// The only block that changes `savevalue`: stores each of `values`, or combines it with the old
    /// value by `operator`.
    Store { savevalue: Slot, values: ColumnId, operator: Option<Binary> },
    /// Like `Store`, for the element of `matrix` at `indices`, which are a row and a column.
    /// `writer_count` blocks change the matrix. If there are several, each has an `operator`.
    StoreElement {
        matrix: Slot,
        indices: [ColumnId; 2],
        values: ColumnId,
        operator: Option<Binary>,
        writer_count: u32,
    },
    /// Ends each row of `column`, and subtracts `decrement` from the termination count.
    Terminate { column: ColumnId, decrement: u32 },
}

/// Reads a changing state for each row of a [`Step::Observe`].
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// What it reads.
    pub quantity: Quantity,
    /// The starts and the ends. A start enters the block or acquires the entity, and an end releases
    /// it or records an observation in it.
    pub changes: [Option<ColumnId>; 2],
    /// The wait or observation of each end, or the value of each reader for [`Quantity::Captured`].
    pub values: Option<ColumnId>,
    /// The arrivals at the entity's station, if a release there grants the request of a waiter.
    pub arrivals: Option<ColumnId>,
    /// The order of a start and of an end that the reading row makes at the same instant.
    pub own_orders: [TieOrder; 2],
    /// The same for another row, unless it both starts and ends at that instant.
    pub other_orders: [TieOrder; 2],
    /// Receives the values.
    pub attribute: AttributeId,
}

/// The state that a [`Probe`] reads.
#[derive(Clone, Copy, Debug)]
pub enum Quantity {
    /// The number of starts in the batch so far.
    NewEntries,
    /// The content of a queue, facility or storage.
    Content(Kind, Slot),
    /// An SNA of one of those.
    Statistic(Sna, Slot),
    /// An SNA of `table`, which records each value with `weight`, and is a QTABLE if it has a `queue`.
    #[expect(missing_docs, reason = "the comment of the variant describes its fields")]
    Moment { sna: Sna, table: Slot, weight: u32, queue: Option<Slot> },
    /// A value that was evaluated while the reader was at its block.
    Captured,
}

/// The position of a change relative to a read at the same instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TieOrder {
    /// The read sees the change.
    Before,
    /// It does not.
    After,
    /// It may.
    Unknown,
}

/// A step that determines when, or whether, a row takes a backward edge of its loop. A node's links
/// lead to later nodes, except for that of a `Record`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the comment of each variant describes its fields")]
pub enum LoopNode {
    /// A first-come, first-served `station` with one resource and one ADVANCE.
    Serve { station: StationId, next: Link },
    /// As [`Step::Delay`].
    Delay { delay: Operand, position: PositionId, next: Link },
    /// As [`Step::Split`]. A row whose link is `None` leaves the loop.
    Split { condition: Operand, next: [Option<Link>; 2] },
    /// A backward edge, whose rows are appended to `column`.
    Record { column: ColumnId, next: Link },
}

/// The edge from one [`LoopNode`] to another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The index of the destination among the nodes of the loop.
    pub node: u16,
    /// True if other rows reach the destination too.
    pub is_merge: bool,
}

/// A column whose rows enter a feedback loop.
#[derive(Clone, Copy, Debug)]
pub struct Inlet {
    /// The column.
    pub column: ColumnId,
    /// The index of the first node that they reach, among those of the loop.
    pub node: u16,
}

/// The source of the waiting times of a [`Step::Queue`].
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the comment of each variant describes its fields")]
pub enum Waits {
    /// The members leave in the order in which they joined. The step sets `entry_time` of those
    /// that remain, and writes the waits to `output` if that is given.
    InOrder { entry_time: AttributeId, output: Option<ColumnId> },
    /// An earlier step has written them to this column.
    Listed(ColumnId),
}

/// The tables of a [`Step::Tabulate`].
#[derive(Clone, Copy, Debug)]
pub enum Tables {
    /// This table.
    Table(Slot),
    /// Every QTABLE of this queue.
    Queue(Slot),
}

/// A facility or storage, of which a transaction holds one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    /// The facility in this slot.
    Facility(Slot),
    /// The storage in this slot.
    Storage(Slot),
}

/// One waiting line and the resources that serve it. An arrival takes the first resource that has
/// a free unit.
#[derive(Clone, Copy, Debug)]
pub struct Station {
    /// The arrivals of all entries, before any `limit` is applied.
    pub arrivals: ColumnId,
    /// The test that refuses arrivals.
    pub limit: Option<Limit>,
    /// The starts of service on all routes.
    pub starts: ColumnId,
    /// The range of [`Network::entries`].
    pub entries: Region,
    /// The attribute with the index of each row's entry, if there is more than one.
    pub entry_attribute: Option<AttributeId>,
    /// The range of [`Network::resources`].
    pub resources: Region,
    /// The range of [`Network::routes`].
    pub routes: Region,
    /// The range of [`Network::stages`].
    pub stages: Region,
    /// True if the arrivals can differ in priority.
    pub has_priorities: bool,
    /// True if an arrival that has changed its priority can be scanned before waiters of the new one.
    pub has_overtaking: bool,
    /// True if transactions wait on the retry chains of the resources, not on a delay chain.
    pub uses_retry_chains: bool,
    /// True if a route continues after an ADVANCE, which requires a capacity of 1.
    pub needs_single_servers: bool,
}

/// A test that admits an arrival only while a content is below some threshold.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The condition, in which [`Node::Time`] is the content.
    pub condition: Operand,
    /// True if a nonzero `condition` admits the arrival, and false if it refuses it.
    pub admits_if_true: bool,
    /// The transactions that the content counts.
    pub scope: Scope,
    /// The admitted arrivals.
    pub admitted: ColumnId,
    /// The other arrivals.
    pub refused: ColumnId,
}

/// The transactions of a station that a [`Limit`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those that wait.
    Waiting,
    /// Those in service.
    InService,
    /// Those that wait or are in service.
    Present,
}

/// One entry point of a station.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// The position of a transaction that waits.
    pub position: PositionId,
    /// The index, among the station's routes, of the route that uses the first resource. Those of
    /// the other resources follow it.
    pub first_route: u32,
}

/// The path from one SEIZE or ENTER to the release of its resource.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    /// The starts of service. If the station has one route, this is [`Station::starts`].
    pub starts: ColumnId,
    /// The first stage.
    pub first_stage: StageId,
}

/// A block of a [`Route`] that affects the time of the release. A next stage of `None` means that
/// the release follows with no further delay.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the comment of each variant describes its fields")]
pub enum Stage {
    /// An ADVANCE at `position`, by a holder of the station's resource with index `resource`.
    Delay {
        delay: Operand,
        position: PositionId,
        resource: u32,
        output: ColumnId,
        next: Option<StageId>,
    },
    /// A choice between `outputs`, as in [`Step::Split`], with the `next` stage of each.
    Branch { condition: Operand, outputs: [ColumnId; 2], next: [Option<StageId>; 2] },
}
