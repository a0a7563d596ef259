//! What a debugger needs: a pause between two blocks of a move, and evaluation that changes nothing.

use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::Layout;
use crate::language::{Block, Id, Text};
use crate::state::{ListKind, Transaction};

impl<S: Layout> Simulation<S> {
    /// Pauses the run before the active transaction attempts `next`. It stays active, so the next
    /// run continues as if there had been no pause. Only a program that `MAY_PAUSE` can call this.
    pub fn pause_move(&mut self, next: Block) -> BlockExit {
        self.cursor.paused_before = Some(next);
        BlockExit::Descheduled
    }

    /// Puts the paused transaction, if any, first in its class on the current events chain. Results
    /// and commands need that state, but the run may then differ from one with no pause.
    pub fn end_paused_move(&mut self) {
        let Some(mut next) = self.cursor.paused_before.take() else { return };
        if self.is_attempting() {
            next = self.cursor.current_block;
            self.end_attempt();
            self.get_active_mut().update_scheduling_state(|state| state.is_entry_counted = true);
        }
        self.requeue_active_at_front(next);
        self.renew_offer();
    }

    /// Returns true if the active transaction has been refused, and has entered no block since.
    pub fn is_retrying(&self) -> bool {
        let memberships = self.get_active().get_scheduling_state().memberships;
        (self.membership_lists.as_view().iter_list_kinds(memberships))
            .any(|kind| kind == ListKind::Retry)
    }

    /// Calls `evaluate` with the attributes of the suspended transaction `number` in scope, or with
    /// none if it does not exist. `evaluate` must not move a transaction.
    pub fn inspect_as<T>(&mut self, number: u64, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let cursor = self.cursor;
        self.cursor.active = self.locate_transaction(number).map_or(Id::NONE, |(id, _)| id);
        // The transaction is already in the count of its block.
        self.cursor.current_block = Block::NONE;
        let result = evaluate(self);
        self.cursor = cursor;
        result
    }

    /// Calls `evaluate`, for which a name is not numbered and a missing entity reads as empty.
    #[inline]
    pub fn evaluate_read_only<T>(
        &mut self,
        evaluate: impl FnOnce(&mut Self) -> ExecResult<T>,
    ) -> Option<T> {
        self.cursor.is_read_only = true;
        let result = evaluate(self);
        self.cursor.is_read_only = false;
        result.ok()
    }

    /// Returns the approximate size of a clone whose stores reserve no spare capacity.
    pub fn estimate_byte_count(&self) -> usize {
        /// Covers an event, memberships and the headers of allocations.
        const OVERHEAD_BYTES: usize = 256;
        let (record, entities) = (&self.transactions[Id::NONE], &self.entities);
        let record_bytes = size_of::<Transaction<S>>()
            + OVERHEAD_BYTES
            + size_of::<f64>() * record.count_parameters();
        let records = self.transactions.initialized_items();
        let text_count = records.iter().map(|record| record.texts.len()).sum::<usize>()
            + entities.element_texts.len()
            + entities.savevalue_texts.len();
        let item_count = entities.entity_index.entries.len()
            + self.blocks.counts.len()
            + self.numbers.members.items.len();
        records.len() * record_bytes
            + text_count * size_of::<Option<Text>>()
            + item_count * OVERHEAD_BYTES
            + size_of_val(&*self.names.states)
            + size_of::<f64>()
                * (entities.elements.len() + entities.classes.len() + self.sketches.cells.len())
    }
}
