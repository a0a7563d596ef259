//! Writes the result of a batch to the simulation, as the state that the event loop would have
//! reached after the batch's last event.

use super::columns::{Attributes, Columns};
use super::lookahead::Lookahead;
use super::observations::{store_elements, tabulate_values};
use super::window::{Memory, Outcome};
use crate::collections::Store;
use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{
    AttributeId, FeatureFlags, Layout, Network, Position, Resource, Station, Tables,
};
use crate::language::{Id, Kind, Slot};
use crate::results::SamplingView;
use crate::state::{
    BlockCounts, Effect, Facility, Job, Location, Queue, QueueMembership, Resident, ResidentStatus,
    Savevalue, Storage, Table,
};

/// The parts of a simulation that effects change.
struct Targets<'a> {
    termination_count: &'a mut i64,
    blocks: &'a mut [BlockCounts],
    limits: &'a mut [i64],
    facilities: &'a mut [Facility],
    queues: &'a mut [Queue],
    storages: &'a mut [Storage],
    tables: &'a mut [Table],
    classes: &'a mut [u64],
    savevalues: &'a mut [Savevalue],
    elements: &'a mut [f64],
}

impl Targets<'_> {
    /// Applies the effects that lead up to the sample with index `sample`, of `sample_count`. Those
    /// that no sample reads have the index `sample_count`.
    #[inline(never)]
    fn apply_effects(
        &mut self,
        effects: &[Effect],
        columns: &Columns<'_>,
        sample: usize,
        sample_count: usize,
    ) {
        for effect in
            effects.iter().filter(|effect| effect.get_sample().unwrap_or(sample_count) == sample)
        {
            match *effect {
                Effect::QueueSample { slot, counter, .. } => {
                    self.queues[slot.index()].counter = counter
                }
                Effect::Entries { first, last, count } => {
                    let blocks = &mut self.blocks[first.index()..=last.index()];
                    blocks.iter_mut().for_each(|block| block.entry_count += u64::from(count));
                }
                Effect::Create { .. } => {}
                Effect::Facility(slot, facility) => self.facilities[slot.index()] = facility,
                Effect::Storage { slot, counter, min } => {
                    let storage = &mut self.storages[slot.index()];
                    (storage.counter, storage.min) = (counter, min);
                }
                Effect::Queue { slot, counter, zero_entries, wait_sum } => {
                    let queue = &mut self.queues[slot.index()];
                    (queue.counter, queue.zero_entries, queue.wait_sum) =
                        (counter, zero_entries, wait_sum);
                }
                Effect::Observations { tables, values, range, weight, .. } => {
                    let values = &columns.get(values).times[range.to_range()];
                    let mut next = match tables {
                        Tables::Table(slot) => Some(slot),
                        Tables::Queue(slot) => self.queues[slot.index()].first_table,
                    };
                    while let Some(slot) = next {
                        let table = &mut self.tables[slot.index()];
                        let classes = &mut self.classes[table.classes.to_range()];
                        tabulate_values(table, classes, values, weight);
                        next = table.next_table;
                    }
                }
                Effect::AddToSavevalue(slot, amount) => {
                    self.savevalues[slot.index()].value += amount
                }
                Effect::SetSavevalue(slot, value) => self.savevalues[slot.index()].value = value,
                Effect::StoreElements { values, operator } => {
                    store_elements(self.elements, columns.get(values), operator)
                }
                Effect::SetLimit(slot, limit) => self.limits[slot.index()] = limit,
                Effect::Terminations(count) => {
                    *self.termination_count = self.termination_count.saturating_sub(count)
                }
            }
        }
    }
}

impl<S: Layout> Simulation<S> {
    /// Applies the batch in `memory`. It fails only if memory cannot be allocated.
    pub(super) fn commit_batch(
        &mut self,
        network: &Network<'_>,
        memory: &mut Memory<'_>,
        outcome: &Outcome,
        lookahead: &mut Lookahead<'_>,
    ) -> ExecResult {
        self.apply_batch_effects(memory, outcome, lookahead);
        for (&site, copy) in network.sites.iter().zip(&*memory.sites) {
            if let Some(stream) = self.random.get_default_stream(site) {
                *stream = copy.stream.clone();
            }
        }
        let (scratch, cursor) = (memory.scratch, self.cursor);
        self.future_events.remove_all();
        for resident in scratch.residents {
            self.detach_resident(network, resident.get())?;
        }
        let last_number = self.numbers.last_transaction_number;
        for (job, rank) in memory.suspended[..outcome.suspended_count].iter().zip(scratch.counts) {
            let record = match scratch.residents.get(job.row as usize) {
                Some(resident) => resident.get().record,
                None => {
                    self.numbers.last_transaction_number = last_number + u64::from(rank.get());
                    self.create_transaction(Default::default(), Default::default(), 0)?
                }
            };
            self.place_job(network, scratch.attributes, job, record)?;
        }
        self.numbers.last_transaction_number = last_number + outcome.created_count as u64;
        self.cursor = cursor;
        Ok(())
    }

    /// Updates the statistics and the clock, and records each sample on the way.
    fn apply_batch_effects(
        &mut self,
        memory: &Memory<'_>,
        outcome: &Outcome,
        lookahead: &mut Lookahead<'_>,
    ) {
        let (effects, sample_count) =
            (&memory.effects[..outcome.effect_count], outcome.sample_count);
        for effect in effects {
            let Effect::Create { ordinal, .. } = *effect else { break };
            self.resolve_static_entity(ordinal, Slot::default());
        }
        if S::SKETCHES && self.sketches.is_enabled() {
            self.record_batch_in_sketches(effects, &memory.scratch.columns);
        }
        let mut population = None;
        for sample in 0..=sample_count {
            self.get_effect_targets().apply_effects(
                effects,
                &memory.scratch.columns,
                sample,
                sample_count,
            );
            if sample < sample_count {
                self.clock.now = lookahead.times[sample];
                self.record_all_completed_periods();
                let state = self.get_state(&*self.metadata);
                let initial =
                    *population.get_or_insert_with(|| state.transactions.count_transactions());
                let population =
                    initial.wrapping_add_signed(outcome.population_changes[sample].into());
                (lookahead.record_sample)(SamplingView { state, population });
            }
        }
        self.clock.now = self.clock.now.max(outcome.clock);
        lookahead.times = &lookahead.times[sample_count..];
    }

    fn record_batch_in_sketches(&mut self, effects: &[Effect], columns: &Columns<'_>) {
        for effect in effects {
            let Effect::Observations { tables, values, range, weight, .. } = *effect else {
                continue;
            };
            let values =
                columns.get(values).times[range.to_range()].iter().map(core::cell::Cell::get);
            let mut next = match tables {
                Tables::Table(slot) => Some(slot),
                Tables::Queue(slot) => {
                    self.record_in_sketch((Kind::Queue, slot), values.clone(), weight);
                    self.entities.queues[slot.index()].first_table
                }
            };
            while let Some(slot) = next {
                self.record_in_sketch((Kind::Table, slot), values.clone(), weight);
                next = self.entities.tables[slot.index()].next_table;
            }
        }
    }

    fn get_effect_targets(&mut self) -> Targets<'_> {
        let entities = &mut self.entities;
        Targets {
            termination_count: &mut self.run.termination_count,
            blocks: &mut self.blocks.counts,
            limits: &mut self.blocks.limits,
            facilities: &mut entities.facilities,
            queues: &mut entities.queues,
            storages: &mut entities.storages,
            tables: &mut entities.tables,
            classes: &mut entities.classes,
            savevalues: &mut entities.savevalues,
            elements: &mut entities.elements,
        }
    }

    /// Removes `resident` from its station if it has started, and destroys it if it has terminated.
    fn detach_resident(&mut self, network: &Network<'_>, resident: Resident) -> ExecResult {
        let Resident {
            record,
            position: Some(position),
            status: ResidentStatus::Suspended | ResidentStatus::Terminated,
            ..
        } = resident
        else {
            return Ok(());
        };
        if let Some(station) = network[position].station {
            let station = &network.stations[station.index()];
            if S::HAS_WATCHED_KINDS && station.uses_retry_chains {
                self.leave_retry_chains(record);
            } else {
                // The waiters that have started are the first of the chain.
                let chain = match network.resources[station.resources.start as usize] {
                    Resource::Facility(slot) => {
                        &mut self.entities.facilities[slot.index()].delay_chain
                    }
                    Resource::Storage(slot) => {
                        &mut self.entities.storages[slot.index()].delay_chain
                    }
                };
                let first = chain.pop(&mut self.transactions.items);
                debug_assert_eq!(first, Some(record), "a waiter has overtaken another");
            }
        }
        if resident.status == ResidentStatus::Terminated {
            self.adjust_current_count(network[position].current_block, -1);
            (self.cursor.active, self.transactions[record].owned_facility_count) = (record, 0);
            self.destroy_active()?;
        }
        Ok(())
    }

    /// Gives `record` the state of `job`, and puts it on its chain.
    fn place_job(
        &mut self,
        network: &Network<'_>,
        attributes: Attributes<'_>,
        job: &Job,
        record: Id,
    ) -> ExecResult {
        let position = job.position.map(|position| &network[position]);
        if let Some(position) = position {
            self.export_attributes(
                network,
                |attribute| attributes.get(attribute)[job.row as usize].get(),
                position,
                record,
            );
            if let Some(station) = position.station {
                return self.enqueue_waiter(
                    network,
                    &network.stations[station.index()],
                    position,
                    record,
                );
            }
        }
        let event_slot = position.and_then(|position| position.event_slot);
        self.schedule_prepared(record, Some(job.due), event_slot, |_| {})
    }

    #[inline(always)]
    fn export_attributes(
        &mut self,
        network: &Network<'_>,
        get_attribute: impl Fn(AttributeId) -> f64,
        position: &Position,
        record: Id,
    ) {
        self.adjust_current_count(self.transactions[record].current_block, -1);
        self.adjust_current_count(position.current_block, 1);
        if let Some(facility) = position.facility {
            self.entities.facilities[facility.index()].owner = record;
        }
        let transaction = &mut self.transactions[record];
        (transaction.current_block, transaction.next_block) =
            (position.current_block, position.next_block);
        transaction.owned_facility_count =
            (S::OWNERSHIP_COUNTS && position.facility.is_some()).into();
        transaction.mark_time = get_attribute(AttributeId::MARK);
        if network.summary.stores_priorities {
            transaction.set_priority(get_attribute(AttributeId::PRIORITY) as i32);
        }
        for slot in (0..network.summary.parameter_count).map(Slot) {
            transaction.set_parameter(slot, get_attribute(AttributeId::from_parameter(slot)));
        }
        transaction.queues.for_each_mut(|membership| *membership = QueueMembership::default());
        for (index, &(queue, attribute)) in
            network.memberships[position.memberships.to_range()].iter().enumerate()
        {
            transaction.queues[index] = QueueMembership::from_queue(queue);
            transaction.queue_entry_times[index] = get_attribute(attribute);
        }
        // A transaction that waits in a TRANSFER has entered the block that it attempts.
        let is_entry_counted = position.current_block == position.next_block;
        transaction.update_scheduling_state(|state| state.is_entry_counted = is_entry_counted);
    }

    /// Makes `record` wait at `position`, as if `station` had just refused it.
    fn enqueue_waiter(
        &mut self,
        network: &Network<'_>,
        station: &Station,
        position: &Position,
        record: Id,
    ) -> ExecResult {
        self.assign_scan_position(record);
        self.adjust_current_count(position.current_block, -1);
        (self.cursor.active, self.cursor.current_block, self.cursor.evaluating_block) =
            (record, position.current_block, position.next_block);
        let resources = &network.resources[station.resources.to_range()];
        if S::HAS_WATCHED_KINDS && station.uses_retry_chains {
            self.membership_lists.clear_dependencies();
            self.cursor.shared_condition = None;
            for &resource in resources {
                match resource {
                    Resource::Facility(slot) => {
                        self.record_retry_dependency(Kind::Facility, slot)?
                    }
                    Resource::Storage(slot) => self.record_retry_dependency(Kind::Storage, slot)?,
                }
            }
            return match self.wait_on_dependencies() {
                BlockExit::Fault => Err(BlockExit::Fault),
                _ => Ok(()),
            };
        }
        let location = match resources[0] {
            Resource::Facility(slot) => Location::FacilityDelay(slot),
            Resource::Storage(slot) => Location::StorageDelay(slot),
        };
        self.delay_active_on(location, 1, |sim| {
            let chain = match resources[0] {
                Resource::Facility(slot) => &mut sim.entities.facilities[slot.index()].delay_chain,
                Resource::Storage(slot) => &mut sim.entities.storages[slot.index()].delay_chain,
            };
            (chain, &mut sim.transactions.items)
        });
        Ok(())
    }
}
