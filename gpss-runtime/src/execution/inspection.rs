//! The type-erased view of a simulation.

use crate::collections::Chain;
use core::fmt;

use crate::execution::Simulation;
use crate::interface::{Layout, ModelMetadata};
use crate::language::{Block, Id, Slot, Value};
use crate::random::Generator;
use crate::results::{StateView, TransactionSummary, TransactionView};
use crate::state::QueueMembership;

impl<S: Layout> TransactionView for Simulation<S> {
    fn get_transaction(&self, id: Id) -> TransactionSummary {
        let transaction = &self.transactions[id];
        TransactionSummary {
            number: transaction.number,
            priority: transaction.get_priority(),
            mark: transaction.mark_time,
            assembly_set: transaction.get_assembly_set(),
            current: transaction.current_block,
            next: transaction.next_block,
        }
    }

    fn get_parameter(&self, id: Id, slot: Slot) -> Value {
        self.load_parameter(id, slot)
    }

    fn count_in_block(&self, block: Block) -> u32 {
        self.recount_block_occupancy();
        self.blocks.counts.get(block.index()).map_or(0, |block| block.suspended_count.get())
    }

    fn count_transactions(&self) -> u64 {
        let records = self.transactions.initialized_items().iter();
        records.filter(|record| record.number != 0 && record.current_block != Block::NONE).count()
            as u64
    }

    fn get_next_on_chain(&self, chain: Chain, id: Id) -> Option<Id> {
        chain.get_next(&self.transactions.items, id)
    }

    fn visit_future(&self, visit: &mut dyn FnMut(Id, f64) -> fmt::Result) -> fmt::Result {
        self.future_events.visit_in_order(&self.transactions.items, visit)
    }

    fn visit_queue_members(&self, slot: Slot, visit: &mut dyn FnMut(Id)) {
        for (id, record) in (1..).map(Id).zip(self.transactions.initialized_items()) {
            if record.number != 0 && record.queues.contains(&QueueMembership::from_queue(slot)) {
                visit(id);
            }
        }
    }
}

impl<S: Layout> Simulation<S> {
    #[inline(never)]
    pub(crate) fn get_state<'a>(&'a self, metadata: &'a dyn ModelMetadata) -> StateView<'a> {
        StateView {
            policy: S::Generator::POLICY,
            metadata,
            transactions: self,
            stream_messages: &self.data_streams,
            fault: &self.fault,
            period: self.clock.get_period(),
            reset_count: self.clock.reset_count,
            termination_count: self.run.termination_count,
            current_events: self.current_events,
            clock_retry: self.retry_chains.clock,
            host_retry: self.retry_chains.host,
            inputs: &self.inputs,
            input_elements: &self.input_elements,
            entity_index: self.entities.entity_index.as_view(),
            membership_lists: self.membership_lists.as_view(),
            names: &self.names.states,
            name_texts: &self.names.texts,
            blocks: &self.blocks.counts,
            match_chains: &self.match_chains.chains,
            facilities: &self.entities.facilities,
            queues: &self.entities.queues,
            storages: &self.entities.storages,
            tables: &self.entities.tables,
            classes: &self.entities.classes,
            sketches: &self.sketches.headers,
            sketch_cells: &self.sketches.cells,
            user_chains: &self.entities.user_chains,
            groups: &self.entities.groups,
            numeric_groups: &self.entities.numeric_groups,
            switches: &self.entities.switches,
            savevalues: &self.entities.savevalues,
            savevalue_texts: &self.entities.savevalue_texts,
            matrices: &self.entities.matrices,
            elements: &self.entities.elements,
            element_texts: &self.entities.element_texts,
        }
    }
}
