//! A GENERATE whose next block can refuse draws no interval until its transaction has left.

use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::Layout;
use crate::language::{Block, Slot, to_priority};
use crate::state::HeldArrival;

impl<S: Layout> Simulation<S> {
    /// Creates the deferred next transaction of the GENERATE `block`, at which the active
    /// transaction has just arrived.
    #[inline]
    pub fn hold_arrival(&mut self, block: Block, priority_value: f64) -> ExecResult {
        let priority_value = self.check(to_priority(priority_value))?;
        let id = self.create_transaction(Block::NONE, block, priority_value)?;
        self.transactions[id].mark_time = self.clock.now;
        self.blocks.held_arrivals[block.index()] = HeldArrival(id);
        Ok(())
    }

    /// Makes the deferred arrival of `block` ready, if it has one, so that its interval is drawn.
    /// Called when a transaction leaves `block`.
    #[inline(always)]
    pub(crate) fn release_arrival(&mut self, block: Block) {
        if let Some(id) =
            self.blocks.held_arrivals.get(block.index()).and_then(|held| held.0.to_option())
        {
            self.make_ready(id);
        }
    }

    /// Returns true if the active transaction is the deferred arrival of the GENERATE `block`.
    #[inline(always)]
    pub fn is_held_arrival(&mut self, block: Block) -> bool {
        self.blocks.held_arrivals[block.index()].0 == self.cursor.active
    }

    /// Schedules the deferred arrival of `block` after `interval`.
    #[inline]
    pub fn schedule_held_arrival(
        &mut self,
        block: Block,
        slot: Option<Slot>,
        interval: f64,
    ) -> ExecResult {
        let due = self.compute_due_time(interval)?;
        self.blocks.held_arrivals[block.index()] = HeldArrival::default();
        let (id, mark) = (self.suspend_active(block), due.unwrap_or(self.clock.now));
        self.schedule_prepared(id, due, slot, |transaction| transaction.mark_time = mark)?;
        Err(BlockExit::Descheduled)
    }
}
