//! The storage layout and feature set of a model, as types and constants, so that unused features
//! cost nothing.

use crate::collections::{Item, Store};
use crate::interface::{DataStreams, Host, ModelMetadata};
use crate::language::{Kind, KindSet, ModePolicy};
use crate::random::Generator;

macro_rules! define_layout {
    ($($(#[$doc:meta])* $store_id:ident $(: $lifetime:lifetime)?,)*) => {
        /// Identifies one of the stores that make up a model's state.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum StoreId {
            $($(#[$doc])* $store_id,)*
        }

        impl StoreId {
            /// Every store. Each corresponds to the associated type of [`Layout`] with the same
            /// name.
            pub const ALL: &[Self] = &[$(Self::$store_id),*];

            /// Returns the identifier of the variant and of its associated type, for generated code.
            pub const fn get_identifier(self) -> &'static str {
                [$(stringify!($store_id)),*][self as usize]
            }
        }

        /// The layout of one model's state.
        pub trait Layout: Clone + Sized {
            /// The features that are enabled.
            const FEATURES: Features;
            /// The source of random numbers.
            type Generator: Generator;
            /// The application that embeds the model.
            type Host: Host;
            /// A handle to the model's metadata, from which events and warnings are formatted.
            type Metadata: core::ops::Deref<Target: ModelMetadata + Sized> + Clone + Send;
            /// The data streams behind OPEN, READ and WRITE.
            type DataStreams: DataStreams;
            /// The variables of the program's own code, if it cannot keep them on the stack.
            type Frames: Clone + Default + Send;
            $($(#[$doc])* type $store_id<T: Item $(+ $lifetime)?>: Store<T>;)*
        }
    };
}

define_layout! {
    /// Live transactions, after one sentinel.
    Transactions,
    /// Per transaction: the parameters.
    Parameters,
    /// Per transaction of a compiled classic model: the `PF` parameters.
    Fullwords,
    /// Per transaction of a compiled classic model: the `PH` parameters.
    Halfwords,
    /// Per transaction of a compiled classic model: the `PB` parameters.
    Bytes,
    /// Per transaction of a compiled classic model: the `PL` parameters.
    Floats,
    /// Per transaction: the strings of the first parameters.
    ParameterTexts,
    /// Per transaction: the queue memberships.
    QueueMemberships,
    /// Per transaction, optional: the priority, omitted if it is always 0.
    Priority,
    /// Per transaction, optional: a third link, for trees and future events.
    AuxiliaryLink,
    /// Per transaction, optional: the assembly set.
    Family,
    /// Per transaction, optional: the storage units requested.
    StorageDemand,
    /// Per transaction, optional: the scheduling state, including the chain that it is on.
    SchedulingState,
    /// Per transaction, optional: the state of the classic scan.
    ScanState,
    /// The future events of blocks that have a dedicated slot.
    EventSlots,
    /// The future events in the pool.
    PoolSlots,
    /// The keys of the pool's events.
    PoolGroups,
    /// The future events in the heap.
    HeapEvents,
    /// The future events in the ladder queue.
    LadderEntries,
    /// The buckets of the ladder queue.
    LadderBuckets,
    /// A cache of the last event of each future instant. The capacity is 0 or a power of two.
    InstantTails,
    /// A buffer for ordering the events of one instant.
    TiedEvents,
    /// The counts of each block, after one item for transactions that have not arrived.
    Blocks,
    /// Per block: the deferred arrival of a classic GENERATE.
    HeldArrivals,
    /// Per block: the number of transactions that wait for their assembly set.
    MatchCounts,
    /// The hash table of match chains. The capacity is 0 or a power of two.
    MatchChains,
    /// The remaining creation limit of each GENERATE.
    GenerateLimits,
    /// The values of names.
    Names,
    /// The string values of names.
    NameTexts,
    /// The index from entity number to slot, after one sentinel.
    EntityIndex,
    /// A cache from entity number to slot. The capacity is 0 or a power of two for each kind.
    SlotCache,
    /// Facilities.
    Facilities,
    /// Queues.
    Queues,
    /// Storages.
    Storages,
    /// Tables.
    Tables,
    /// The frequencies of all tables.
    Classes,
    /// User chains.
    UserChains,
    /// Transaction groups.
    Groups,
    /// Numeric groups.
    NumericGroups,
    /// Logic switches.
    Switches,
    /// Savevalues.
    Savevalues,
    /// The strings of the first savevalues.
    SavevalueTexts,
    /// Matrices.
    Matrices,
    /// The elements of all matrices.
    Elements,
    /// The string values of matrix elements.
    ElementTexts,
    /// Functions.
    Functions,
    /// The points of all functions.
    Points,
    /// Variables.
    Variables,
    /// Integrated variables.
    Integrals,
    /// The state shared by all integrated variables: one item, if the model has any.
    Integrators,
    /// Inputs, and the arguments of host actions.
    Inputs,
    /// The elements of array inputs, each twice.
    InputElements,
    /// The storage and queue units of each transaction, after one sentinel.
    Holdings,
    /// The timeouts of waiting transactions.
    Timers,
    /// The sketch of each queue and table, alternately.
    Sketches,
    /// The counts of all sketches.
    SketchCells,
    /// Random streams.
    Streams,
    /// Draw sites.
    Sites,
    /// Retry chains, interrupt chains and transaction groups, after one sentinel.
    MembershipLists,
    /// The members of those lists, after one sentinel.
    Memberships,
    /// The nodes of numeric groups and of the transaction number index, after one sentinel.
    NumberNodes,
    /// The working memory of batch execution: several stores, whose capacities follow from the
    /// model's network. The capacity here is 1 if the model has a network, and otherwise 0. A new
    /// store may hold items that another model left.
    BatchMemory: 'static,
}

impl StoreId {
    /// The store for each of [`Width::PARAMETER_WIDTHS`](crate::language::Width::PARAMETER_WIDTHS).
    pub const TYPED_PARAMETERS: [Self; 4] =
        [Self::Fullwords, Self::Halfwords, Self::Bytes, Self::Floats];

    /// Returns true if each transaction contains this store, so that compiled code never allocates
    /// it on the heap.
    pub const fn is_in_transaction(self) -> bool {
        matches!(
            self,
            Self::Parameters
                | Self::Fullwords
                | Self::Halfwords
                | Self::Bytes
                | Self::Floats
                | Self::ParameterTexts
                | Self::QueueMemberships
                | Self::Priority
                | Self::AuxiliaryLink
                | Self::Family
                | Self::StorageDemand
                | Self::SchedulingState
                | Self::ScanState
        )
    }

    /// Returns the store whose capacity limits the number of entities of `kind`.
    pub const fn from_kind(kind: Kind) -> Self {
        match kind {
            Kind::Facility => Self::Facilities,
            Kind::Queue => Self::Queues,
            Kind::Storage => Self::Storages,
            Kind::Table => Self::Tables,
            Kind::UserChain => Self::UserChains,
            Kind::Group => Self::Groups,
            Kind::NumericGroup => Self::NumericGroups,
            Kind::Switch => Self::Switches,
            Kind::Savevalue => Self::Savevalues,
            Kind::Matrix => Self::Matrices,
            Kind::Function => Self::Functions,
            Kind::Variable => Self::Variables,
            Kind::Parameter => Self::Parameters,
            Kind::Stream => Self::Streams,
        }
    }
}

/// The capacity of each [`StoreId`], in items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacities(pub [usize; StoreId::ALL.len()]);

impl core::ops::Index<StoreId> for Capacities {
    type Output = usize;

    fn index(&self, store_id: StoreId) -> &usize {
        &self.0[store_id as usize]
    }
}

impl core::ops::IndexMut<StoreId> for Capacities {
    fn index_mut(&mut self, store_id: StoreId) -> &mut usize {
        &mut self.0[store_id as usize]
    }
}

macro_rules! define_features {
    ($($(#[$doc:meta])* $field:ident $constant:ident,)*) => {
        /// The scheduler features that a model needs. Enabling a feature never changes a result.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct Features {
            /// The entity kinds on whose retry chains a refused transaction may wait.
            pub watched_kinds: KindSet,
            /// The entity kinds that are looked up by number.
            pub indexed_kinds: KindSet,
            $($(#[$doc])* pub $field: bool,)*
        }

        impl Features {
            /// No feature enabled.
            pub const NONE: Self = Self { watched_kinds: KindSet(0), indexed_kinds: KindSet(0), $($field: false,)* };
            /// Every feature that any model can need.
            pub const ALL: Self = Self { simultaneous_events: false, ..Self { watched_kinds: KindSet::ALL, indexed_kinds: KindSet::ALL, $($field: true,)* } };

            /// Returns true if each feature of `other` is enabled.
            pub const fn contains(self, other: Self) -> bool {
                other.watched_kinds.0 & !self.watched_kinds.0 == 0
                    && other.indexed_kinds.0 & !self.indexed_kinds.0 == 0
                    $(&& (self.$field || !other.$field))*
            }
        }

        /// Each feature as a separate constant. rustc drops unused code before monomorphizing it
        /// only if the code is behind a test of such a constant.
        pub(crate) trait FeatureFlags: Layout {
            const POLICY: ModePolicy = Self::Generator::POLICY;
            /// True if the generator has a stream for each draw site, as batch execution requires.
            const HAS_SITE_STREAMS: bool = size_of::<<Self::Generator as Generator>::Site>() > 0;
            const HAS_WATCHED_KINDS: bool = Self::FEATURES.watched_kinds.0 != 0;
            /// True if transactions store a scheduling state. When false, reads return the default
            /// without indexing the transaction arena.
            const HAS_SCHEDULING_STATE: bool = size_of::<Self::SchedulingState<u8>>() > 0;
            /// True if chains are ordered by priority or scan position, and not only by arrival.
            const HAS_ORDERED_CHAINS: bool = Self::FEATURES.priorities || Self::FEATURES.classic;
            const HAS_TYPED_PARAMETERS: bool = size_of::<(Self::Fullwords<u8>, Self::Halfwords<u8>, Self::Bytes<u8>, Self::Floats<u8>)>() > 0;
            $(const $constant: bool = Self::FEATURES.$field;)*
        }

        impl<S: Layout> FeatureFlags for S {}
    };
}

define_features! {
    /// Transactions may differ in priority.
    priorities PRIORITIES,
    /// A chain may be searched, or a member other than the first may be removed.
    searches SEARCHES,
    /// A waiting transaction may be removed from its chain by PREEMPT, FUNAVAIL or DISPLACE.
    interrupts INTERRUPTS,
    /// The model has a TRANSFER BOTH or ALL.
    attempts ATTEMPTS,
    /// A refused transaction may wait for a block count to change.
    watched_blocks WATCHED_BLOCKS,
    /// A refused transaction may wait for the clock to advance.
    watched_clock WATCHED_CLOCK,
    /// Transactions are looked up by number.
    transaction_index TRANSACTION_INDEX,
    /// Operands read current block counts. Otherwise the counts are computed on demand.
    current_counts CURRENT_COUNTS,
    /// Some future events have no dedicated slot.
    event_pool EVENT_POOL,
    /// A transaction may terminate while it owns a facility, so owned facilities are counted.
    ownership_counts OWNERSHIP_COUNTS,
    /// Events are often simultaneous, so each is linked after the last event of its instant.
    /// Incompatible with `interrupts`.
    simultaneous_events SIMULTANEOUS_EVENTS,
    /// Transactions that wait for the same condition are retried as a group.
    retry_groups RETRY_GROUPS,
    /// A user chain may be indexed by a parameter of its members.
    indexed_chains INDEXED_CHAINS,
    /// The storage and queue units of each transaction may be tracked, for its cancellation.
    holdings HOLDINGS,
    /// A block has a TIMEOUT.
    timeouts TIMEOUTS,
    /// A queue or table keeps a sketch.
    sketches SKETCHES,
    /// The model has a QTABLE.
    qtables QTABLES,
    /// The model has an INTEGRATE.
    integration INTEGRATION,
    /// The model may have [`Rules`](crate::language::Rules) other than GPSS World's.
    classic CLASSIC,
    /// The model has a TRACE block.
    trace TRACE,
}
