//! Rebuilds the entities of a snapshot.

use std::collections::HashMap;
use std::vec::Vec;

use super::load::{Loader, MAX_COUNT, require, require_capacity};
use super::{LoadError, LoadResult, SavedEntityState, SavedFacility, SavedValue};
use crate::collections::Chain;
use crate::execution::commands::allocate_region;
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Id, Kind, Region, Slot, to_entity_number};
use crate::state::{
    Facility, Formula, ListKind, MAX_DIMENSIONS, Queue, Storage, Table, TimeWeightedCounter,
    with_store,
};

impl SavedEntityState {
    pub(super) fn get_kind(&self) -> Kind {
        match self {
            Self::Facility(_) => Kind::Facility,
            Self::Queue { .. } => Kind::Queue,
            Self::Storage { .. } => Kind::Storage,
            Self::Table { .. } => Kind::Table,
            Self::UserChain { .. } => Kind::UserChain,
            Self::Group(_) => Kind::Group,
            Self::NumericGroup(_) => Kind::NumericGroup,
            Self::Switch(_) => Kind::Switch,
            Self::Savevalue(_) => Kind::Savevalue,
            Self::Matrix { .. } => Kind::Matrix,
            Self::Function { .. } => Kind::Function,
            Self::Variable { .. } => Kind::Variable,
            Self::Parameter => Kind::Parameter,
            Self::Stream => Kind::Stream,
        }
    }
}

fn check_counts(counts: impl IntoIterator<Item = i64>) -> LoadResult {
    require(counts.into_iter().all(|count| (0..MAX_COUNT as i64).contains(&count)), "a count")
}

impl<S: Layout> Loader<'_, S> {
    /// Creates each entity in its initial state, and returns the slots.
    pub(super) fn create_entities(&mut self) -> LoadResult<Vec<Slot>> {
        let static_entities = (1..).map(Id).zip(self.metadata.get_static_entities());
        // A static entity is identified by its number if that is constant, and else by its name.
        let mut uncreated: HashMap<_, _> = static_entities
            .map(|(id, entity)| {
                (
                    (entity.kind, entity.number, entity.name.filter(|_| entity.number == 0)),
                    (id, entity),
                )
            })
            .collect();
        let mut slots = Vec::new();
        for saved in &self.saved.entities {
            let (kind, number) = (saved.state.get_kind(), saved.number);
            let name = saved.name.as_deref().map(|text| self.find_name(text)).transpose()?;
            let static_entity = uncreated
                .remove(&(kind, number, None))
                .or_else(|| uncreated.remove(&(kind, 0, name)));
            let existing = self.find_slot(kind, number).ok();
            require(
                to_entity_number("", number.into()).is_ok()
                    && existing.is_none_or(|slot| {
                        static_entity.is_some_and(|(_, entity)| entity.slot == slot)
                    }),
                "an entity number",
            )?;
            slots.push(match (existing, static_entity) {
                (Some(slot), _) => slot,
                (None, Some((id, entity))) => {
                    self.sim.entities.entity_index.mark_created(id, number);
                    entity.slot
                }
                (None, None) => {
                    self.sim.create_entity(kind, number, name).map_err(|_| LoadError::Capacity)?
                }
            });
        }
        require(uncreated.values().all(|(_, entity)| !entity.is_predefined), "a definition")
            .map(|()| slots)
    }

    /// Sets the state of the entities in `slots`, whose delay and user chains are filled already.
    pub(super) fn load_entities(&mut self, slots: &[Slot]) -> LoadResult {
        let entities = || self.saved.entities.iter().zip(slots.iter().copied());
        for (saved, slot) in entities() {
            self.load_entity(&saved.state, slot)?;
            let (kind, retry_chain) =
                (saved.state.get_kind(), self.build_retry_chain(&saved.retry_chain)?);
            with_store!(
                self.sim.entities,
                kind,
                |store| store[slot.index()].retry_chain = retry_chain,
                { require(saved.retry_chain.is_empty(), "a chain")? }
            );
        }
        for (saved, queue) in entities() {
            let SavedEntityState::Queue { tables, .. } = &saved.state else { continue };
            for &number in tables.iter().rev() {
                let (slot, entities) =
                    (self.find_slot(Kind::Table, number)?, &mut self.sim.entities);
                let table = &mut entities.tables[slot.index()];
                require(table.queue.replace(queue).is_none(), "a QTABLE")?;
                table.next_table = entities.queues[queue.index()].first_table.replace(slot);
            }
        }
        Ok(())
    }

    fn check_counter(&self, counter: TimeWeightedCounter) -> LoadResult<TimeWeightedCounter> {
        check_counts([counter.content, counter.max, counter.entry_count])?;
        require(counter.is_valid(self.saved.now), "a statistic").map(|()| counter)
    }

    fn load_entity(&mut self, state: &SavedEntityState, slot: Slot) -> LoadResult {
        let index = slot.index();
        match *state {
            SavedEntityState::Facility(ref facility) => self.load_facility(facility, slot)?,
            SavedEntityState::Queue {
                counter, zero_entries, wait_sum, untimed_departures, ..
            } => {
                check_counts([zero_entries, untimed_departures])?;
                let counter = self.check_counter(counter)?;
                self.sim.entities.queues[index] = Queue {
                    counter,
                    zero_entries,
                    wait_sum,
                    untimed_departures,
                    ..Queue::default()
                };
            }
            SavedEntityState::Storage {
                counter,
                min,
                capacity,
                capacity_area_offset,
                is_unavailable,
            } => {
                let (counter, storage) =
                    (self.check_counter(counter)?, &mut self.sim.entities.storages[index]);
                require(
                    (0..=u32::MAX.into()).contains(&capacity)
                        && (0..=counter.content).contains(&min),
                    "a storage",
                )?;
                *storage = Storage {
                    counter,
                    min,
                    capacity,
                    capacity_area_offset,
                    is_unavailable,
                    ..*storage
                };
            }
            SavedEntityState::Table {
                first_limit,
                class_width,
                ref frequencies,
                body,
                mode,
                moments,
            } => {
                check_counts(frequencies.iter().map(|&count| count as i64).chain([moments.count]))?;
                let is_valid =
                    first_limit.is_finite() && class_width.is_finite() && class_width > 0.0;
                require(
                    is_valid && !frequencies.is_empty() && mode.is_valid(self.saved.now),
                    "a table",
                )?;
                let (argument, entities) =
                    (body.map(|body| self.find_body(body)).transpose()?, &mut self.sim.entities);
                let classes = allocate_region(
                    &mut entities.classes,
                    &mut entities.class_count,
                    Region::default(),
                    frequencies.len() as f64,
                );
                let classes = classes.ok_or(LoadError::Capacity)?;
                entities.classes[classes.to_range()].copy_from_slice(frequencies);
                entities.tables[index] = Table {
                    argument,
                    mode,
                    moments,
                    ..Table::new(first_limit, class_width, classes, S::POLICY)
                };
            }
            SavedEntityState::UserChain { counter, link_indicator } => {
                let (counter, chain) =
                    (self.check_counter(counter)?, &mut self.sim.entities.user_chains[index]);
                require(counter.content == i64::from(chain.members.len()), "a user chain")?;
                (chain.counter, chain.link_indicator) = (counter, link_indicator);
            }
            SavedEntityState::Group(ref members) => {
                self.sim.entities.groups[index].members =
                    self.build_list(ListKind::Group(slot), members.iter().copied())?
            }
            SavedEntityState::NumericGroup(ref numbers) => {
                let mut members = Chain::default();
                for &number in numbers {
                    require(number.is_finite(), "a number")?;
                    require_capacity(self.sim.numbers.members.insert_number(
                        &mut members,
                        number,
                        Id::NONE,
                    ))?;
                }
                self.sim.entities.numeric_groups[index].members = members;
            }
            SavedEntityState::Switch(is_set) => self.sim.entities.switches[index].is_set = is_set,
            SavedEntityState::Savevalue(ref value) => {
                let entities = &mut self.sim.entities;
                entities.savevalues[index].value =
                    value.store_in_cell(&mut entities.savevalue_texts, index)?;
            }
            SavedEntityState::Matrix { ref sizes, ref elements } => {
                self.load_matrix(sizes, elements, slot)?
            }
            SavedEntityState::Function { body } => {
                self.sim.entities.functions[index] =
                    Formula { body: self.find_body(body)?, is_boolean: false }
            }
            SavedEntityState::Variable { body, is_boolean } => {
                self.sim.entities.variables[index] =
                    Formula { body: self.find_body(body)?, is_boolean }
            }
            SavedEntityState::Parameter | SavedEntityState::Stream => {}
        }
        Ok(())
    }

    fn load_facility(&mut self, saved: &SavedFacility, slot: Slot) -> LoadResult {
        check_counts([saved.entry_count as i64])?;
        require(
            S::INTERRUPTS || saved.interrupt_chain.is_empty() && !saved.is_unavailable,
            "a facility",
        )?;
        let claimants = saved.interrupt_chain.iter().map(|claim| claim.transaction);
        let interrupt_chain = self.build_list(ListKind::Interrupt(slot), claimants)?;
        let lists = &mut self.sim.membership_lists;
        let mut next = lists.as_view().first(interrupt_chain);
        for claim in &saved.interrupt_chain {
            let Some(membership) = next else { break };
            let member = &mut lists.members[membership];
            (member.ignores_unavailability, member.was_preemptor) =
                (claim.ignores_unavailability, claim.was_preemptor);
            next = lists.as_view().get_next(membership);
        }
        let owner = saved.owner.map(|index| self.find_transaction(index)).transpose()?;
        if let Some(owner) = owner {
            self.sim.transactions[owner].owned_facility_count += u16::from(S::OWNERSHIP_COUNTS);
        }
        let (ownership_start, facility) = (
            self.check_past_time(saved.ownership_start)?,
            &mut self.sim.entities.facilities[slot.index()],
        );
        *facility = Facility {
            owner: owner.unwrap_or(Id::NONE),
            is_owner_preemptor: saved.is_owner_preemptor,
            is_unavailable: saved.is_unavailable,
            entry_count: saved.entry_count,
            busy_time: saved.busy_time,
            ownership_start,
            interrupt_chain,
            removed_owner_number: saved.removed_owner_number,
            outage_count: saved.outage_count,
            serves_earlier_waiters: saved.serves_earlier_waiters,
            ..*facility
        };
        Ok(())
    }

    fn load_matrix(&mut self, sizes: &[u32], values: &[SavedValue], slot: Slot) -> LoadResult {
        let len = sizes.iter().try_fold(1usize, |len, &size| len.checked_mul(size as usize));
        require(
            sizes.len() <= MAX_DIMENSIONS && len == Some(values.len()) && !values.is_empty(),
            "a matrix",
        )?;
        let entities = &mut self.sim.entities;
        let region = allocate_region(
            &mut entities.elements,
            &mut entities.element_count,
            Region::default(),
            values.len() as f64,
        );
        let matrix = &mut entities.matrices[slot.index()];
        matrix.elements = region.ok_or(LoadError::Capacity)?;
        matrix.sizes[..sizes.len()].copy_from_slice(sizes);
        for (index, value) in matrix.elements.to_range().zip(values) {
            entities.elements[index] = value.store_in_cell(&mut entities.element_texts, index)?;
        }
        Ok(())
    }
}
