//! The stores of every kind of entity, and the index from numbers to slots.

use crate::collections::{EntityIndex, EntityIndexEntry, StaticEntity, Store};
use crate::interface::{Capacities, Layout, StoreId};
use crate::language::{Kind, Slot, Text, Width};
use crate::random::Point;
use crate::state::{
    Facility, Formula, Group, Matrix, MembershipListId, Moments, NumericGroup, Queue, Savevalue,
    Storage, Switch, Table, UserChain,
};

/// An entry of the direct-mapped cache from entity numbers to slots, which is faster than the
/// index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotCacheEntry {
    /// The bit pattern of the computed entity number.
    pub(crate) number: u64,
    pub(crate) slot: Slot,
}

impl Default for SlotCacheEntry {
    fn default() -> Self {
        Self { number: u64::MAX, slot: Slot(0) }
    }
}

#[derive(Clone)]
pub(crate) struct Entities<S: Layout> {
    pub(crate) entity_index: EntityIndex<S::EntityIndex<EntityIndexEntry>>,
    pub(crate) slot_cache: S::SlotCache<SlotCacheEntry>,
    pub(crate) facilities: S::Facilities<Facility>,
    pub(crate) queues: S::Queues<Queue>,
    pub(crate) storages: S::Storages<Storage>,
    pub(crate) tables: S::Tables<Table>,
    /// The frequencies of all tables, of which the first `class_count` are allocated.
    pub(crate) classes: S::Classes<u64>,
    pub(crate) class_count: u32,
    pub(crate) user_chains: S::UserChains<UserChain>,
    pub(crate) groups: S::Groups<Group>,
    pub(crate) numeric_groups: S::NumericGroups<NumericGroup>,
    pub(crate) switches: S::Switches<Switch>,
    pub(crate) savevalues: S::Savevalues<Savevalue>,
    pub(crate) savevalue_texts: S::SavevalueTexts<Option<Text>>,
    pub(crate) matrices: S::Matrices<Matrix>,
    /// The elements of all matrices, of which the first `element_count` are allocated.
    pub(crate) elements: S::Elements<f64>,
    pub(crate) element_texts: S::ElementTexts<Option<Text>>,
    pub(crate) element_count: u32,
    pub(crate) functions: S::Functions<Formula>,
    pub(crate) points: S::Points<Point>,
    pub(crate) variables: S::Variables<Formula>,
}

/// Evaluates `$action` with the store of the entities of `$kind`, or `$otherwise` for a kind that
/// has no statistics and no retry chain.
macro_rules! with_store {
    ($entities:expr, $kind:expr, |$store:ident| $action:expr, $otherwise:expr) => {
        with_store!(@ $entities, $kind, $store, $action, $otherwise,
            Facility facilities, Queue queues, Storage storages, Table tables, UserChain user_chains, Group groups,
            NumericGroup numeric_groups, Switch switches, Savevalue savevalues, Matrix matrices)
    };
    (@ $entities:expr, $kind:expr, $store:ident, $action:expr, $otherwise:expr, $($variant:ident $field:ident),*) => {
        match $kind {
            $(Kind::$variant => {
                let $store = &mut $entities.$field;
                $action
            })*
            Kind::Function | Kind::Variable | Kind::Parameter | Kind::Stream => $otherwise,
        }
    };
}
pub(crate) use with_store;

impl<S: Layout> Entities<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self {
            entity_index: EntityIndex::with_capacity(capacities[StoreId::EntityIndex]),
            slot_cache: Store::with_capacity(capacities[StoreId::SlotCache]),
            facilities: Store::with_capacity(capacities[StoreId::Facilities]),
            queues: Store::with_capacity(capacities[StoreId::Queues]),
            storages: Store::with_capacity(capacities[StoreId::Storages]),
            tables: Store::with_capacity(capacities[StoreId::Tables]),
            classes: Store::with_capacity(capacities[StoreId::Classes]),
            class_count: 0,
            user_chains: Store::with_capacity(capacities[StoreId::UserChains]),
            groups: Store::with_capacity(capacities[StoreId::Groups]),
            numeric_groups: Store::with_capacity(capacities[StoreId::NumericGroups]),
            switches: Store::with_capacity(capacities[StoreId::Switches]),
            savevalues: Store::with_capacity(capacities[StoreId::Savevalues]),
            savevalue_texts: Store::with_capacity(capacities[StoreId::SavevalueTexts]),
            matrices: Store::with_capacity(capacities[StoreId::Matrices]),
            elements: Store::with_capacity(capacities[StoreId::Elements]),
            element_texts: Store::with_capacity(capacities[StoreId::ElementTexts]),
            element_count: 0,
            functions: Store::with_capacity(capacities[StoreId::Functions]),
            points: Store::with_capacity(capacities[StoreId::Points]),
            variables: Store::with_capacity(capacities[StoreId::Variables]),
        }
    }

    /// Removes every entity, and reserves an index entry for each of `static_entities`. Returns
    /// false if a store cannot be allocated.
    #[must_use]
    pub(crate) fn restart(&mut self, static_entities: &[StaticEntity]) -> bool {
        let mut is_allocated = self.entity_index.reset_entries(static_entities)
            & self.slot_cache.reset_to_len(self.slot_cache.capacity())
            & self.points.try_grow_to(self.points.capacity());
        for &kind in Kind::ALL {
            is_allocated &= with_store!(self, kind, |store| store.reset_to_len(0), true);
        }
        self.savevalue_texts.reset_to_len(0);
        (self.class_count, self.element_count) = (0, 0);
        is_allocated
    }

    /// Empties every entity, and keeps its definition and its data.
    pub(crate) fn clear(&mut self) {
        self.tables.for_each_mut(|table| table.mode = table.mode.to_cleared());
        self.facilities.for_each_mut(|facility| *facility = Facility::default());
        self.queues.for_each_mut(|queue| {
            *queue = Queue { first_table: queue.first_table, ..Queue::default() }
        });
        self.storages.for_each_mut(|storage| {
            *storage = Storage { capacity: storage.capacity, ..Storage::default() }
        });
        self.user_chains.for_each_mut(|chain| *chain = UserChain::default());
        self.groups.for_each_mut(|group| *group = Group::default());
        self.numeric_groups.for_each_mut(|group| *group = NumericGroup::default());
        for &kind in Kind::ALL {
            with_store!(
                self,
                kind,
                |store| store
                    .for_each_mut(|entity| entity.retry_chain = MembershipListId::default()),
                {}
            );
        }
    }

    /// Zeroes the logic switches, savevalues and matrices. Ampervariables keep their values.
    pub(crate) fn clear_data(&mut self) {
        self.switches.for_each_mut(|switch| *switch = Switch::default());
        self.savevalues.for_each_mut(|savevalue| savevalue.value = 0.0);
        self.matrices.for_each_mut(|matrix| {
            if !matrix.width.is_some_and(Width::is_ampervariable) {
                self.elements[matrix.elements.to_range()].fill(0.0);
            }
        });
    }

    /// Resets every statistic at the time `now`.
    pub(crate) fn reset(&mut self, now: f64) {
        self.facilities.for_each_mut(|facility| facility.reset(now));
        self.queues.for_each_mut(|queue| queue.reset(now));
        self.storages.for_each_mut(|storage| storage.reset(now));
        self.user_chains.for_each_mut(|chain| chain.counter.reset(now));
        self.tables.for_each_mut(|table| {
            (table.moments, table.unweighted_moments) = (Moments::default(), None)
        });
        self.classes[..self.class_count as usize].fill(0);
    }
}
