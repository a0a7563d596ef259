//! The creation and destruction of transactions, and the faults of both.

use crate::collections::CapacityError;
use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{EndCause, EventSubject, FeatureFlags, Host, Layout, ModelMetadata};
use crate::language::{Block, ErrorKind, Id, Kind, Slot, Subject};
use crate::results::TransactionView;
use crate::state::Transaction;

impl<S: Layout> Simulation<S> {
    /// Allocates the record and number of a new transaction, which is counted in the block
    /// `current`.
    #[inline(always)]
    pub(crate) fn allocate_record(&mut self, current: Block) -> ExecResult<(Id, u64)> {
        let id = match self.transactions.allocate_from_free_list() {
            Some(id) => id,
            None => Self::narrow_to_fault(self.grow_transaction_arena())?,
        };
        let number = self.numbers.last_transaction_number + 1;
        let is_indexed = self.index_transaction(number, id);
        self.require(is_indexed, || ErrorKind::OutOfMemory.into())?;
        self.numbers.last_transaction_number = number;
        self.adjust_current_count(current, 1);
        Ok((id, number))
    }

    /// Adds the transaction `id` to the index by `number`, if there is one. Returns false if it is full.
    #[inline(always)]
    pub(super) fn index_transaction(&mut self, number: u64, id: Id) -> bool {
        !self.indexes_transactions()
            || self.numbers.members.insert_number(
                &mut self.numbers.live_transactions,
                number as f64,
                id,
            )
    }

    #[inline(always)]
    pub(super) fn indexes_transactions(&self) -> bool {
        S::TRANSACTION_INDEX && self.numbers.members.capacity() > 0
    }

    /// Creates a suspended transaction in the block `current`, on no chain.
    #[inline(always)]
    pub(crate) fn create_transaction(
        &mut self,
        current: Block,
        next: Block,
        priority: i32,
    ) -> ExecResult<Id> {
        let (id, number) = self.allocate_record(current)?;
        let (initial_value, transaction) =
            (self.get_initial_parameter_value(), &mut self.transactions[id]);
        transaction.initialize(number, priority, initial_value);
        (transaction.current_block, transaction.next_block) = (current, next);
        Ok(id)
    }

    #[inline(never)]
    pub(super) fn grow_transaction_arena(&mut self) -> ExecResult<Id> {
        if self.transactions.initialized_items().len() >= self.transactions.capacity() {
            return Err(self.fail_transaction_capacity());
        }
        let id = self.transactions.allocate_new_item().ok_or(CapacityError);
        let id = self.check_memory(id)?;
        let record = Transaction::new(self.metadata.get_capacities());
        self.transactions[id] = self.check_memory(record)?;
        Ok(id)
    }

    #[cold]
    pub(crate) fn fail_transaction_capacity(&mut self) -> BlockExit {
        if let Some((fault, _)) = self.find_closed_storage_fault() {
            return self.fail(fault);
        }
        self.blocks.invalidate_counts();
        self.recount_block_occupancy();
        self.blocks.invalidate_counts();
        let fullest_block = (1..self.blocks.counts.len())
            .max_by_key(|&block| self.blocks.counts[block].suspended_count.get())
            .unwrap_or(0);
        let capacity = self.transactions.capacity() as f64;
        let kind = if self.is_deadlocked() {
            ErrorKind::DeadlockAtCapacity
        } else {
            ErrorKind::TooManyTransactions
        };
        self.fail(
            kind.with_subject(Subject::Block(Block(fullest_block as u16))).with_value(capacity),
        )
    }

    /// Returns true if every transaction in a block, except a new arrival, waits with no timeout for
    /// an available facility or storage. The holders of those entities are then among the waiters.
    fn is_deadlocked(&self) -> bool {
        let facilities =
            self.entities.facilities.iter().filter(|facility| !facility.is_unavailable);
        let storages = self
            .entities
            .storages
            .iter()
            .filter(|storage| !storage.is_unavailable && storage.capacity > 0);
        let chains = (facilities
            .flat_map(|facility| [facility.pending_chain, facility.delay_chain]))
        .chain(storages.map(|storage| storage.delay_chain));
        let waiter_count: u64 = chains.map(|chain| u64::from(chain.len())).sum();
        // The record of a new arrival has no block yet, so it is not counted.
        waiter_count > 1
            && waiter_count >= self.count_transactions()
            && self.timers.get_first().is_none()
    }

    /// Destroys the active transaction, and notifies the host.
    #[inline(always)]
    pub(crate) fn end_active(&mut self, cause: EndCause) -> ExecResult {
        let number = if S::Host::OBSERVES { self.get_active_number() } else { 0 };
        self.destroy_active()?;
        self.notify_host(number, EventSubject::End(cause));
        Ok(())
    }

    /// Destroys the active transaction.
    #[inline(always)]
    pub(crate) fn destroy_active(&mut self) -> ExecResult {
        let id = self.cursor.active;
        if S::OWNERSHIP_COUNTS && self.transactions[id].owned_facility_count > 0 {
            return Self::narrow_to_fault(Err(self.fail_terminated_owner()));
        }
        if S::HAS_SCHEDULING_STATE && self.get_active_scheduling_state().memberships.has_any() {
            self.leave_all_membership_lists(id);
        }
        if self.indexes_transactions() {
            self.numbers.members.remove_number(
                &mut self.numbers.live_transactions,
                self.transactions[id].number as f64,
            );
        }
        self.transactions.deallocate(id).number = 0;
        self.cursor.active = Id::NONE;
        Ok(())
    }

    #[cold]
    fn fail_terminated_owner(&mut self) -> BlockExit {
        let slot = self
            .entities
            .facilities
            .iter()
            .position(|facility| facility.owner == self.cursor.active)
            .unwrap_or(0);
        self.fail(ErrorKind::TerminatedOwner.with_entity(Kind::Facility, Slot(slot as u16)))
    }
}
