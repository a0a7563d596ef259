//! Converts a simulation to its logical state.

use std::string::String;
use std::vec;
use std::vec::Vec;

use super::{
    EntityKey, SavedChain, SavedClaim, SavedEntity, SavedEntityState, SavedFacility, SavedLocation,
    SavedName, SavedSimulation, SavedTimer, SavedTransaction,
};
use crate::collections::EntityIndexEntry;
use crate::execution::Simulation;
use crate::interface::{BindingState, Layout, ModelMetadata};
use crate::language::{Id, Kind, Name, Slot, Value};
use crate::results::StateView;
use crate::state::{Facility, ListKind, Location, MembershipListId, Resource};

struct Saver<'a, S: Layout> {
    sim: &'a Simulation<S>,
    state: StateView<'a>,
    /// For each record: the index of its transaction in the snapshot.
    indices: Vec<u32>,
    parameter_slots: Vec<Slot>,
}

impl<S: Layout> Simulation<S> {
    /// Returns `None` if the generator has a custom engine.
    pub(crate) fn save_state(&self) -> Option<SavedSimulation> {
        let mut live = Vec::from_iter(self.iter_live());
        // The order of the future events depends on their containers, and they are last.
        let unscheduled_count = live
            .partition_point(|(_, location)| !matches!(location, Location::FutureEvents { .. }));
        live[unscheduled_count..]
            .sort_by_cached_key(|&(id, _)| self.transactions[id].links.get_serial());
        let mut indices = vec![0; self.transactions.items.len()];
        (0..).zip(&live).for_each(|(index, (id, _))| indices[id.index()] = index);
        let entries = self.entities.entity_index.entries.iter().filter(|entry| entry.is_created);
        let parameters = entries.clone().filter(|entry| entry.kind == Kind::Parameter);
        let saver = Saver {
            sim: self,
            state: self.get_state(&*self.metadata),
            indices,
            parameter_slots: parameters.map(|entry| entry.slot).collect(),
        };
        let inputs = self.inputs.iter().map(|input| match input.is_array() {
            true => input.get_elements(&self.input_elements).to_vec(),
            false => vec![input.value],
        });
        let system_numbers = self.names.states.iter().map_while(|state| state.system_number_entry);
        let blocks = self
            .blocks
            .counts
            .iter()
            .map(|block| (block.entry_count, saver.save_list(block.retry_chain)));
        let integrals = self.integration.integrals.iter();
        Some(SavedSimulation {
            now: self.clock.now,
            period_start: self.clock.period_start,
            termination_count: self.run.termination_count,
            is_primed: self.run.is_primed,
            last_transaction_number: self.numbers.last_transaction_number,
            last_scan_position: self.scan.last_sequence,
            inputs: inputs.collect(),
            names: saver.save_names(),
            system_numbers: system_numbers
                .map(|(number, name)| (number, saver.get_text(name)))
                .collect(),
            next_system_number: self.names.next_system_number,
            blocks: blocks.collect(),
            limits: self.blocks.limits.to_vec(),
            points: self.entities.points.to_vec(),
            entities: entries.map(|entry| saver.save_entity(entry)).collect(),
            transactions: live
                .iter()
                .map(|&(id, location)| saver.save_transaction(id, location))
                .collect(),
            timers: (self.timers.to_sorted())
                .map(|timer| SavedTimer {
                    transaction: saver.indices[timer.id.index()],
                    due: timer.due,
                    block: timer.block.0,
                    exit: timer.exit.0,
                })
                .collect(),
            clock_retry_chain: saver.save_list(self.retry_chains.clock),
            host_retry_chain: saver.save_list(self.retry_chains.host),
            streams: self.random.save_state()?,
            integrals: integrals
                .map(|integral| (integral.get_name().map(|name| saver.get_text(name)), *integral))
                .collect(),
            integrator: self.integration.integrators.first().copied(),
        })
    }
}

impl<S: Layout> Saver<'_, S> {
    fn get_text(&self, name: Name) -> String {
        self.sim.metadata.get_name(name).into()
    }

    fn get_number(&self, kind: Kind, slot: Slot) -> u32 {
        self.state.entity_index.find_by_slot(kind, slot).map_or(0, |entry| entry.number)
    }

    fn get_key(&self, kind: Kind, slot: Slot) -> EntityKey {
        let create_key = match kind {
            Kind::Facility => EntityKey::Facility,
            Kind::Queue => EntityKey::Queue,
            Kind::Storage => EntityKey::Storage,
            Kind::UserChain => EntityKey::UserChain,
            _ => EntityKey::Group,
        };
        create_key(self.get_number(kind, slot))
    }

    fn save_list(&self, list: MembershipListId) -> SavedChain {
        self.state.membership_lists.iter_waiters(list).map(|id| self.indices[id.index()]).collect()
    }

    fn save_names(&self) -> Vec<SavedName> {
        let names = (0..)
            .map(Name)
            .zip(self.state.names)
            .filter(|(_, state)| state.binding != BindingState::Unused);
        Vec::from_iter(names.map(|(name, state)| SavedName {
            text: self.get_text(name),
            value: Value::from_cell(state.value, self.state.name_texts, name.index()).into(),
            is_assigned: state.binding == BindingState::Assigned,
        }))
    }

    fn save_entity(&self, entry: &EntityIndexEntry) -> SavedEntity {
        SavedEntity {
            number: entry.number,
            name: entry.name.map(|name| self.get_text(name)),
            retry_chain: self.save_list(self.state.get_retry_chain(entry)),
            state: self.save_entity_state(entry.kind, entry.slot.index()),
        }
    }

    fn save_entity_state(&self, kind: Kind, slot: usize) -> SavedEntityState {
        let entities = &self.sim.entities;
        match kind {
            Kind::Facility => {
                SavedEntityState::Facility(self.save_facility(&entities.facilities[slot]))
            }
            Kind::Queue => {
                let crate::state::Queue {
                    counter,
                    zero_entries,
                    wait_sum,
                    untimed_departures,
                    first_table,
                    ..
                } = entities.queues[slot];
                let tables = core::iter::successors(first_table, |table| {
                    entities.tables[table.index()].next_table
                });
                let tables = tables.map(|table| self.get_number(Kind::Table, table)).collect();
                SavedEntityState::Queue {
                    counter,
                    zero_entries,
                    wait_sum,
                    untimed_departures,
                    tables,
                }
            }
            Kind::Storage => {
                let crate::state::Storage {
                    counter,
                    min,
                    capacity,
                    capacity_area_offset,
                    is_unavailable,
                    ..
                } = entities.storages[slot];
                SavedEntityState::Storage {
                    counter,
                    min,
                    capacity,
                    capacity_area_offset,
                    is_unavailable,
                }
            }
            Kind::Table => {
                let crate::state::Table {
                    first_limit,
                    class_width,
                    classes,
                    argument,
                    mode,
                    moments,
                    ..
                } = entities.tables[slot];
                let (frequencies, body) =
                    (entities.classes[classes.to_range()].to_vec(), argument.map(|body| body.0));
                SavedEntityState::Table {
                    first_limit,
                    class_width,
                    frequencies,
                    body,
                    mode,
                    moments,
                }
            }
            Kind::UserChain => {
                let crate::state::UserChain { counter, link_indicator, .. } =
                    entities.user_chains[slot];
                SavedEntityState::UserChain { counter, link_indicator }
            }
            Kind::Group => SavedEntityState::Group(self.save_list(entities.groups[slot].members)),
            Kind::NumericGroup => {
                let nodes = &self.sim.numbers.members;
                let members = entities.numeric_groups[slot].members.iter(&nodes.items);
                SavedEntityState::NumericGroup(members.map(|id| nodes[id].value).collect())
            }
            Kind::Switch => SavedEntityState::Switch(entities.switches[slot].is_set),
            Kind::Savevalue => SavedEntityState::Savevalue(
                Value::from_cell(entities.savevalues[slot].value, &entities.savevalue_texts, slot)
                    .into(),
            ),
            Kind::Matrix => {
                let matrix = &entities.matrices[slot];
                let get_element = |index| {
                    Value::from_cell(entities.elements[index], &entities.element_texts, index)
                        .into()
                };
                SavedEntityState::Matrix {
                    sizes: matrix.sizes.into_iter().filter(|&size| size > 0).collect(),
                    elements: matrix.elements.to_range().map(get_element).collect(),
                }
            }
            Kind::Function => SavedEntityState::Function { body: entities.functions[slot].body.0 },
            Kind::Variable => {
                let variable = entities.variables[slot];
                SavedEntityState::Variable {
                    body: variable.body.0,
                    is_boolean: variable.is_boolean,
                }
            }
            Kind::Parameter => SavedEntityState::Parameter,
            Kind::Stream => SavedEntityState::Stream,
        }
    }

    fn save_facility(&self, facility: &Facility) -> SavedFacility {
        let claims = self.state.membership_lists.iter_newest_first(facility.interrupt_chain);
        let mut interrupt_chain = Vec::from_iter(claims.map(|claim| SavedClaim {
            transaction: self.indices[claim.transaction.index()],
            ignores_unavailability: claim.ignores_unavailability,
            was_preemptor: claim.was_preemptor,
        }));
        interrupt_chain.reverse();
        SavedFacility {
            owner: facility.owner.to_option().map(|id| self.indices[id.index()]),
            is_owner_preemptor: facility.is_owner_preemptor,
            is_unavailable: facility.is_unavailable,
            entry_count: facility.entry_count,
            busy_time: facility.busy_time,
            ownership_start: facility.ownership_start,
            interrupt_chain,
            removed_owner_number: facility.removed_owner_number,
            outage_count: facility.outage_count,
            serves_earlier_waiters: facility.serves_earlier_waiters,
        }
    }

    fn save_location(&self, location: Location) -> SavedLocation {
        match location {
            Location::Active => SavedLocation::DeferredArrival,
            Location::CurrentEvents => SavedLocation::CurrentEvents,
            Location::FutureEvents { due } => SavedLocation::FutureEvents { due },
            Location::FacilityDelay(slot) => {
                SavedLocation::Chain(self.get_key(Kind::Facility, slot))
            }
            Location::StorageDelay(slot) => SavedLocation::Chain(self.get_key(Kind::Storage, slot)),
            Location::UserChain(slot) => SavedLocation::Chain(self.get_key(Kind::UserChain, slot)),
            Location::Pending(slot) => {
                SavedLocation::Pending { facility: self.get_number(Kind::Facility, slot) }
            }
            Location::Matching => SavedLocation::Matching,
            Location::Blocked => SavedLocation::Blocked,
            Location::Suspended { residual } => SavedLocation::Suspended { residual },
            Location::ReadyButPreempted => SavedLocation::ReadyButPreempted,
        }
    }

    fn save_transaction(&self, id: Id, location: Location) -> SavedTransaction {
        let (sim, record) = (self.sim, &self.sim.transactions[id]);
        let (scheduling, scan) = (record.get_scheduling_state(), record.get_scan_state());
        let queues = record.queues.iter().zip(record.queue_entry_times.iter());
        let holdings =
            sim.holdings.get_list(id, record.number).filter(|_| sim.holdings.is_enabled());
        let memberships = self.state.membership_lists.iter_list_kinds(scheduling.memberships);
        SavedTransaction {
            number: record.number,
            location: self.save_location(location),
            current_block: record.current_block.0,
            next_block: record.next_block.0,
            priority: record.get_priority(),
            mark_time: record.mark_time,
            assembly_set: record.get_assembly_set(),
            awaited_count: record.family.first().map_or(0, |family| family.awaited_count),
            requested_units: match location {
                Location::StorageDelay(_) => record.get_requested_units(),
                _ => 1,
            },
            parameters: self
                .parameter_slots
                .iter()
                .map(|&slot| sim.load_parameter(id, slot).into())
                .collect(),
            queues: Vec::from_iter(queues.filter_map(|(membership, &time)| {
                Some((self.get_number(Kind::Queue, membership.to_queue()?), time))
            })),
            holdings: holdings.map(|list| {
                let held = list.into_iter().filter(|held| held.units > 0);
                held.map(|held| (self.get_key(held.kind, held.slot), held.units)).collect()
            }),
            memberships: Vec::from_iter(memberships.filter_map(|list_kind| match list_kind {
                ListKind::Interrupt(slot) => Some(self.get_key(Kind::Facility, slot)),
                ListKind::Group(slot) => Some(self.get_key(Kind::Group, slot)),
                ListKind::Retry | ListKind::Followers(_) => None,
            })),
            is_delayed: scheduling.is_delayed,
            is_traced: scheduling.is_traced,
            is_entry_counted: scheduling.is_entry_counted,
            outage_count: scheduling.outage_count,
            is_deferred_arrival: sim
                .blocks
                .held_arrivals
                .get(record.next_block.index())
                .is_some_and(|held| held.0 == id),
            scan_position: scan.sequence,
            offer: scan.offer.map(|resource| match resource {
                Resource::Facility(slot) => self.get_key(Kind::Facility, slot),
                Resource::Storage(slot) => self.get_key(Kind::Storage, slot),
            }),
            preempts_by_priority: scan.preempts_by_priority,
        }
    }
}
