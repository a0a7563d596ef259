//! The transaction record. Fields that only some models need are stores of length 0 or 1.

use core::cmp::Reverse;

use crate::collections::{CapacityError, Demand, Linked, Links, Store};
use crate::interface::{Capacities, FeatureFlags, Layout, StoreId};
use crate::language::{Block, Id, Slot, Text, Width};
use crate::state::shared_link::SharedLink;
use crate::state::{Memberships, ScanState};

#[derive(Clone)]
pub(crate) struct Transaction<S: Layout> {
    /// The transaction number, or 0 in a free record.
    pub(crate) number: u64,
    pub(crate) mark_time: f64,
    pub(crate) links: Links,
    shared_link: S::AuxiliaryLink<SharedLink>,
    priority: S::Priority<i32>,
    /// Valid only while the transaction is not active.
    pub(crate) current_block: Block,
    pub(crate) next_block: Block,
    /// The number of facilities owned, in a model that counts them.
    pub(crate) owned_facility_count: u16,
    /// The queues that the transaction is in. The entry times are stored separately to avoid
    /// padding.
    pub(crate) queues: S::QueueMemberships<QueueMembership>,
    pub(crate) queue_entry_times: S::QueueMemberships<f64>,
    parameters: S::Parameters<f64>,
    /// A compiled classic model uses these four stores instead of `parameters`. Slots index their
    /// concatenation.
    fullwords: S::Fullwords<i32>,
    halfwords: S::Halfwords<i16>,
    bytes: S::Bytes<i8>,
    floats: S::Floats<f32>,
    pub(crate) texts: S::ParameterTexts<Option<Text>>,
    pub(crate) family: S::Family<Family>,
    pub(crate) demand: S::StorageDemand<Demand>,
    pub(crate) scheduling_state: S::SchedulingState<SchedulingState>,
    pub(crate) scan: S::ScanState<ScanState>,
}

/// A transaction's membership of a queue. The default is no queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct QueueMembership(u16);

impl QueueMembership {
    #[inline(always)]
    pub(crate) fn from_queue(queue: Slot) -> Self {
        Self(queue.0.wrapping_add(1))
    }

    pub(crate) fn to_queue(self) -> Option<Slot> {
        self.0.checked_sub(1).map(Slot)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Family {
    pub(crate) assembly_set: u64,
    /// In the last member to wait in an ASSEMBLE or GATHER: the number of members still to arrive.
    pub(crate) awaited_count: u64,
}

/// The state that is needed to locate a waiting transaction, and to resume or remove it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SchedulingState {
    pub(crate) location: Location,
    pub(crate) memberships: Memberships,
    /// The number of interrupt chains that the transaction is on.
    pub(crate) preemption_count: u16,
    /// The delay indicator.
    pub(crate) is_delayed: bool,
    pub(crate) is_traced: bool,
    /// True if the transaction is already counted in the block that it attempts next.
    pub(crate) is_entry_counted: bool,
    /// While the transaction waits for a facility: the facility's outage count when it began to.
    pub(crate) outage_count: u32,
    /// While it waits on retry chains: the first block with the same condition, if it can be in a
    /// retry group, and otherwise [`Block::NONE`].
    pub(crate) condition: Block,
}

/// The chain that a transaction is on, or the reason that it is on none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Location {
    #[default]
    Active,
    CurrentEvents,
    FutureEvents {
        due: f64,
    },
    FacilityDelay(Slot),
    Pending(Slot),
    StorageDelay(Slot),
    UserChain(Slot),
    /// On a match chain, waiting for members of its assembly set.
    Matching,
    /// On retry chains only, or a follower in a retry group.
    Blocked,
    /// Preempted out of an ADVANCE.
    Suspended {
        residual: f64,
    },
    /// Ready to move once it is no longer preempted.
    ReadyButPreempted,
}

impl<S: Layout> Default for Transaction<S> {
    fn default() -> Self {
        Self::create_blank(&Capacities([0; StoreId::ALL.len()]))
    }
}

fn create_filled_store<T: crate::collections::Item, St: Store<T>>(len: usize) -> St {
    let mut store = St::with_capacity(len);
    store.reset_to_len(len);
    store
}

impl<S: Layout> Transaction<S> {
    /// Creates a blank record. Fails if its heap-backed stores cannot be allocated.
    pub(crate) fn new(capacities: &Capacities) -> Result<Self, CapacityError> {
        let record = Self::create_blank(capacities);
        let is_allocated = record.queues.len().min(record.queue_entry_times.len())
            >= capacities[StoreId::QueueMemberships]
            && record.parameters.len() >= capacities[StoreId::Parameters]
            && record.texts.len() >= capacities[StoreId::ParameterTexts];
        if is_allocated { Ok(record) } else { Err(CapacityError) }
    }

    fn create_blank(capacities: &Capacities) -> Self {
        let mut transaction = Self {
            number: 0,
            mark_time: 0.0,
            links: Links::default(),
            shared_link: create_filled_store(capacities[StoreId::AuxiliaryLink]),
            priority: create_filled_store(capacities[StoreId::Priority]),
            current_block: Block::NONE,
            next_block: Block::NONE,
            owned_facility_count: 0,
            queues: create_filled_store(capacities[StoreId::QueueMemberships]),
            queue_entry_times: create_filled_store(capacities[StoreId::QueueMemberships]),
            parameters: create_filled_store(capacities[StoreId::Parameters]),
            fullwords: create_filled_store(capacities[StoreId::Fullwords]),
            halfwords: create_filled_store(capacities[StoreId::Halfwords]),
            bytes: create_filled_store(capacities[StoreId::Bytes]),
            floats: create_filled_store(capacities[StoreId::Floats]),
            texts: create_filled_store(capacities[StoreId::ParameterTexts]),
            family: create_filled_store(capacities[StoreId::Family]),
            demand: create_filled_store(capacities[StoreId::StorageDemand]),
            scheduling_state: create_filled_store(capacities[StoreId::SchedulingState]),
            scan: create_filled_store(capacities[StoreId::ScanState]),
        };
        transaction.initialize(0, 0, f64::NAN);
        transaction
    }

    /// Initializes the record for a new transaction. Untyped parameters are set to `initial_value`.
    #[inline(always)]
    pub(crate) fn initialize(&mut self, number: u64, priority: i32, initial_value: f64) {
        (self.number, self.owned_facility_count) = (number, 0);
        self.set_priority(priority);
        self.queues.for_each_mut(|item| *item = QueueMembership::default());
        self.parameters.for_each_mut(|item| *item = initial_value);
        if S::HAS_TYPED_PARAMETERS {
            self.fullwords.fill(0);
            self.halfwords.fill(0);
            self.bytes.fill(0);
            self.floats.fill(0.0);
        }
        self.texts.for_each_mut(|text| *text = None);
        self.family.for_each_mut(|item| *item = Family { assembly_set: number, awaited_count: 0 });
        self.scheduling_state.for_each_mut(|item| *item = SchedulingState::default());
        if S::CLASSIC {
            self.scan.for_each_mut(|item| *item = ScanState::default());
        }
    }

    /// Copies from `parent` the attributes that a SPLIT copy inherits.
    #[inline(always)]
    pub(crate) fn inherit_from(&mut self, parent: &Self) {
        debug_assert!(parent.number != 0, "the parent of a SPLIT copy is a free record");
        self.mark_time = parent.mark_time;
        self.parameters.copy_from_slice(&parent.parameters);
        if S::HAS_TYPED_PARAMETERS {
            self.fullwords.copy_from_slice(&parent.fullwords);
            self.halfwords.copy_from_slice(&parent.halfwords);
            self.bytes.copy_from_slice(&parent.bytes);
            self.floats.copy_from_slice(&parent.floats);
        }
        self.texts.copy_from_slice(&parent.texts);
        self.family.copy_from_slice(&parent.family);
        self.update_scheduling_state(|state| {
            state.is_traced = parent.get_scheduling_state().is_traced
        });
    }

    /// Returns the number of parameters of each width.
    #[inline(always)]
    pub(crate) fn get_typed_counts(&self) -> [u16; 4] {
        [self.fullwords.len(), self.halfwords.len(), self.bytes.len(), self.floats.len()]
            .map(|len| len as u16)
    }

    pub(crate) fn count_parameters(&self) -> usize {
        self.parameters.len() + usize::from(self.get_typed_counts().iter().sum::<u16>())
    }

    /// Returns the width of the typed store that holds `slot`, and the index in that store.
    #[inline(always)]
    fn locate_typed_slot(&self, slot: Slot) -> (Width, usize) {
        let ([fullwords, halfwords, bytes, _], slot) = (self.get_typed_counts(), slot.0);
        let (width, start) = match slot {
            _ if slot < fullwords => (Width::Fullword, 0),
            _ if slot < fullwords + halfwords => (Width::Halfword, fullwords),
            _ if slot < fullwords + halfwords + bytes => (Width::Byte, fullwords + halfwords),
            _ => (Width::Float, fullwords + halfwords + bytes),
        };
        (width, (slot - start).into())
    }

    /// Returns the parameter in `slot`, or a NaN if it does not hold a number.
    #[inline(always)]
    pub(crate) fn get_parameter(&self, slot: Slot) -> f64 {
        if !S::HAS_TYPED_PARAMETERS {
            return self.parameters[slot.index()];
        }
        match self.locate_typed_slot(slot) {
            (Width::Fullword, index) => self.fullwords[index].into(),
            (Width::Halfword, index) => self.halfwords[index].into(),
            (Width::Byte, index) => self.bytes[index].into(),
            (_, index) => self.floats[index].into(),
        }
    }

    /// Sets the parameter in `slot`. `number` must be representable in the slot's width.
    #[inline(always)]
    pub(crate) fn set_parameter(&mut self, slot: Slot, number: f64) {
        if !S::HAS_TYPED_PARAMETERS {
            return self.parameters[slot.index()] = number;
        }
        debug_assert!(
            self.locate_typed_slot(slot).0.narrow_value(number).is_ok(),
            "`number` exceeds the width of `slot`"
        );
        match self.locate_typed_slot(slot) {
            (Width::Fullword, index) => self.fullwords[index] = number as i32,
            (Width::Halfword, index) => self.halfwords[index] = number as i16,
            (Width::Byte, index) => self.bytes[index] = number as i8,
            (_, index) => self.floats[index] = number as f32,
        }
    }

    /// Reads the fields that scheduling uses, to load them into the cache. The result has no meaning.
    #[inline(always)]
    pub(crate) fn prefetch_record(&self) -> u64 {
        let blocks_and_priority = u64::from(self.next_block.0) ^ self.get_priority() as u64;
        self.number ^ self.mark_time.to_bits() ^ self.links.get_serial() ^ blocks_and_priority
    }

    /// Returns the storage units that the transaction waits for, which is 1 in a model with no other demand.
    #[inline(always)]
    pub(crate) fn get_requested_units(&self) -> u32 {
        self.demand.first().map_or(1, |demand| demand.units)
    }

    #[inline(always)]
    pub(crate) fn get_assembly_set(&self) -> u64 {
        self.family.first().map_or(self.number, |family| family.assembly_set)
    }

    #[inline(always)]
    pub(crate) fn get_scheduling_state(&self) -> SchedulingState {
        self.scheduling_state.first().copied().unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn get_scan_state(&self) -> ScanState {
        if S::CLASSIC {
            self.scan.first().copied().unwrap_or_default()
        } else {
            ScanState::default()
        }
    }

    /// Returns the sort key of priority-ordered chains, which are in descending order.
    #[inline(always)]
    pub(crate) fn get_chain_key(&self) -> (i32, Reverse<u64>) {
        (self.get_priority(), Reverse(self.get_scan_state().sequence))
    }

    /// Applies `change` to the scheduling state, in a model that stores one.
    #[inline(always)]
    pub(crate) fn update_scheduling_state(&mut self, change: impl FnOnce(&mut SchedulingState)) {
        if let Some(state) = self.scheduling_state.first_mut() {
            change(state);
        }
    }

    #[inline(always)]
    pub(crate) fn set_location(&mut self, location: Location) {
        self.update_scheduling_state(|state| state.location = location);
    }

    #[inline(always)]
    pub(crate) fn set_event_slot(&mut self, slot: usize) {
        if S::INTERRUPTS {
            self.shared_link[0] = SharedLink::from_event_link(slot as u32);
        }
    }

    /// Returns the slot of the transaction's event, in a model whose events can be cancelled. The
    /// result is stale if the event is in the heap or the ladder.
    #[inline(always)]
    pub(crate) fn get_event_slot(&self) -> usize {
        debug_assert!(
            S::INTERRUPTS && !S::SIMULTANEOUS_EVENTS,
            "the model does not store event slots"
        );
        self.shared_link[0].to_event_link() as usize
    }

    /// Returns the next event of the same instant, in a model that links simultaneous events.
    #[inline(always)]
    pub(crate) fn get_follower(&self) -> Option<Id> {
        if S::SIMULTANEOUS_EVENTS {
            Id(self.shared_link[0].to_event_link()).to_option()
        } else {
            None
        }
    }

    #[inline(always)]
    pub(crate) fn set_follower(&mut self, id: Id) {
        debug_assert!(
            S::SIMULTANEOUS_EVENTS && !S::INTERRUPTS,
            "the model does not store followers"
        );
        self.shared_link[0] = SharedLink::from_event_link(id.0);
    }

    #[inline(always)]
    pub(crate) fn get_priority(&self) -> i32 {
        if S::Priority::<i32>::EXISTS { self.priority[0] } else { 0 }
    }

    #[inline(always)]
    pub(crate) fn set_priority(&mut self, priority: i32) {
        self.priority.for_each_mut(|stored| *stored = priority);
    }

    #[inline(always)]
    pub(crate) fn is_preempted(&self) -> bool {
        S::INTERRUPTS && self.get_scheduling_state().preemption_count > 0
    }
}

impl<S: Layout> Linked for Transaction<S> {
    const IS_SEARCHED: bool = S::SEARCHES;
    const IS_DOUBLY_LINKED: bool = S::SEARCHES;

    #[inline(always)]
    fn get_links(&self) -> &Links {
        &self.links
    }

    #[inline(always)]
    fn get_links_mut(&mut self) -> &mut Links {
        &mut self.links
    }

    #[inline(always)]
    fn get_parent(&self) -> Id {
        self.shared_link[0].to_tree_parent()
    }

    #[inline(always)]
    fn set_parent(&mut self, parent: Id) {
        self.shared_link[0] = SharedLink::from_tree_parent(parent);
    }

    #[inline(always)]
    fn get_demand(&self) -> Option<&Demand> {
        self.demand.first()
    }

    #[inline(always)]
    fn get_demand_mut(&mut self) -> Option<&mut Demand> {
        self.demand.first_mut()
    }
}

/// Returns the approximate number of bytes per live transaction, including its future event.
pub fn estimate_transaction_bytes(capacities: &Capacities) -> usize {
    let parts = [
        (StoreId::QueueMemberships, size_of::<QueueMembership>() + size_of::<f64>()),
        (StoreId::Parameters, size_of::<f64>()),
        (StoreId::Fullwords, size_of::<i32>()),
        (StoreId::Halfwords, size_of::<i16>()),
        (StoreId::Bytes, size_of::<i8>()),
        (StoreId::Floats, size_of::<f32>()),
        (StoreId::ParameterTexts, size_of::<Option<Text>>()),
        (StoreId::Priority, size_of::<i32>()),
        (StoreId::AuxiliaryLink, size_of::<SharedLink>()),
        (StoreId::Family, size_of::<Family>()),
        (StoreId::StorageDemand, size_of::<Demand>()),
        (StoreId::SchedulingState, size_of::<SchedulingState>()),
        (StoreId::ScanState, size_of::<ScanState>()),
    ];
    let record_and_event_bytes = 64;
    record_and_event_bytes
        + parts.iter().map(|&(store, bytes)| capacities[store] * bytes).sum::<usize>()
}
