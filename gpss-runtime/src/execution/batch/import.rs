//! Reads the live transactions of a simulation into the working memory of a batch.

use super::window::{Memory, View};
use super::{BatchResult, Rejected, require};
use crate::collections::Store;
use crate::execution::Simulation;
use crate::interface::{AttributeId, Layout, Network, Position, PositionId, Resource, Station};
use crate::language::{Block, Id, Slot};
use crate::state::{QueueMembership, Resident};

/// The bit pattern of any later time exceeds every serial number, as `Job::order` requires.
const MIN_TIME: f64 = 1e-280;

/// The numbers of live transactions.
pub(super) struct ResidentCounts {
    pub(super) event_count: usize,
    pub(super) waiter_count: usize,
    /// The maximum number of rows.
    pub(super) row_capacity: usize,
    /// The number of residents, unless a batch cannot begin in this state.
    pub(super) result: BatchResult<usize>,
}

/// Returns the position of a future event with these blocks, unless it is outside `network`.
fn find_event_position(network: &Network<'_>, current: Block, next: Block) -> Option<PositionId> {
    let positions = &network.positions[..network.summary.event_position_count as usize];
    let index = positions
        .binary_search_by_key(&Position::get_event_block(current, next), |position| {
            Position::get_event_block(position.current_block, position.next_block)
        });
    let index = index.ok().filter(|&index| positions[index].current_block == current)?;
    Some(PositionId(index as u32))
}

fn find_waiting_position(
    network: &Network<'_>,
    station: &Station,
    blocks: (Block, Block),
) -> Option<PositionId> {
    let mut positions =
        network.entries[station.entries.to_range()].iter().map(|entry| entry.position);
    positions
        .find(|&position| (network[position].current_block, network[position].next_block) == blocks)
}

impl<S: Layout> Simulation<S> {
    pub(super) fn get_batch_view(&self) -> View<'_> {
        let entities = &self.entities;
        View {
            clock: self.clock,
            initial_parameter_value: self.get_initial_parameter_value(),
            entity_entries: &entities.entity_index.entries,
            block_counts: &self.blocks.counts,
            limits: &self.blocks.limits,
            inputs: &self.inputs,
            input_elements: &self.input_elements,
            names: &self.names.states,
            facilities: &entities.facilities,
            queues: &entities.queues,
            storages: &entities.storages,
            tables: &entities.tables,
            switches: &entities.switches,
            savevalues: &entities.savevalues,
            matrices: &entities.matrices,
            elements: &entities.elements,
            points: &entities.points,
        }
    }

    /// Lists in `residents` the future events, and then the waiters of each station in order.
    pub(super) fn import_residents(
        &self,
        network: &Network<'_>,
        residents: &mut S::BatchMemory<Resident>,
    ) -> ResidentCounts {
        let (transactions, row_capacity) = (&*self.transactions.items, residents.capacity());
        let (mut count, mut event_count, mut is_valid) = (0, 0, true);
        let min_due = self.clock.now.max(MIN_TIME);
        self.future_events.visit_events(transactions, &mut |record: Id, due: f64| {
            let transaction = &transactions[record.index()];
            let resident = Resident {
                record,
                position: find_event_position(
                    network,
                    transaction.current_block,
                    transaction.next_block,
                ),
                due: Some(due),
                serial: transaction.links.get_serial(),
                ..Resident::default()
            };
            is_valid =
                is_valid && due > min_due && residents.try_append(&mut count, resident).is_ok();
            event_count += 1;
        });
        let mut waiter_count = 0;
        for station in network.stations {
            let (delay_chain, retry_chain) =
                match network.resources[station.resources.start as usize] {
                    Resource::Facility(slot) => {
                        let facility = &self.entities.facilities[slot.index()];
                        (facility.delay_chain, facility.retry_chain)
                    }
                    Resource::Storage(slot) => {
                        let storage = &self.entities.storages[slot.index()];
                        (storage.delay_chain, storage.retry_chain)
                    }
                };
            let lists = self.membership_lists.as_view();
            waiter_count += (delay_chain.len() + lists.count_waiters(retry_chain)) as usize;
            let mut waiters = delay_chain.iter(transactions).chain(lists.iter_waiters(retry_chain));
            is_valid &= event_count + waiter_count < row_capacity;
            while is_valid && let Some(record) = waiters.next() {
                let transaction = &transactions[record.index()];
                let blocks = (transaction.current_block, transaction.next_block);
                let position = find_waiting_position(network, station, blocks);
                let resident = Resident { record, position, ..Resident::default() };
                is_valid = position.is_some() && residents.try_append(&mut count, resident).is_ok();
            }
        }
        ResidentCounts {
            event_count,
            waiter_count,
            row_capacity,
            result: require(is_valid).map(|()| count),
        }
    }

    /// Copies the attributes of the residents, and the streams of the sites, to `memory`.
    pub(super) fn import_attributes(
        &mut self,
        network: &Network<'_>,
        memory: &mut Memory<'_>,
    ) -> BatchResult {
        for (&site, copy) in network.sites.iter().zip(&mut *memory.sites) {
            copy.stream = self.random.get_default_stream(site).ok_or(Rejected)?.clone();
        }
        let attributes = memory.scratch.attributes;
        for (row, resident) in memory.scratch.residents.iter().enumerate() {
            let Resident { record, position: Some(position), .. } = resident.get() else {
                continue;
            };
            let transaction = &self.transactions[record];
            let set = |attribute, value| attributes.get(attribute)[row].set(value);
            set(AttributeId::MARK, transaction.mark_time);
            set(AttributeId::PRIORITY, transaction.get_priority().into());
            for slot in (0..network.summary.parameter_count).map(Slot) {
                set(AttributeId::from_parameter(slot), transaction.get_parameter(slot));
            }
            for &(queue, attribute) in
                &network.memberships[network[position].memberships.to_range()]
            {
                let membership = QueueMembership::from_queue(queue);
                let index = transaction.queues.iter().position(|&other| other == membership);
                set(attribute, transaction.queue_entry_times[index.ok_or(Rejected)?]);
            }
        }
        Ok(())
    }
}
