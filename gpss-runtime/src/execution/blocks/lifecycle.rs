//! GENERATE, ADVANCE, TERMINATE, PRIORITY, BUFFER and TRACE.

use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{EndCause, FeatureFlags, Layout};
use crate::language::{Block, ErrorKind, Slot, to_bounded_count, to_priority};
use crate::state::Location;

impl<S: Layout> Simulation<S> {
    /// Begins to prime the GENERATE `block`, outside any transaction's move.
    pub fn begin_priming(&mut self, block: Block) {
        self.cursor.evaluating_block = block;
    }

    /// Sets the creation `limit` of a GENERATE, operand D. As in GPSS World, 0 means no limit.
    pub fn set_limit(&mut self, slot: Slot, limit: f64) -> ExecResult {
        let limit = self.check(to_bounded_count(
            limit,
            0,
            "operand D of GENERATE (the limit) must not be negative",
        ))?;
        self.blocks.limits[slot.index()] = if limit == 0 { -1 } else { limit };
        Ok(())
    }

    /// Consumes one creation from the limit in `slot`. Returns false if the limit is exhausted.
    #[inline(always)]
    pub fn try_consume_limit(&mut self, slot: Slot) -> bool {
        let remaining = &mut self.blocks.limits[slot.index()];
        if *remaining > 0 {
            *remaining -= 1;
            self.watchdog.progress_count += 1;
            return true;
        }
        *remaining < 0
    }

    /// Moves the active transaction into `block`, the GENERATE that created it.
    #[inline(always)]
    pub fn enter_generate(&mut self, block: Block) -> ExecResult {
        if self.cursor.current_block != Block::NONE {
            self.cursor.evaluating_block = block;
            return Err(self.fail(ErrorKind::EnteredGenerate.into()));
        }
        self.enter_block(block);
        Ok(())
    }

    /// Schedules the next transaction of the GENERATE `block` after `interval`.
    #[inline(always)]
    pub fn generate(
        &mut self,
        block: Block,
        slot: Option<Slot>,
        interval: f64,
        priority_value: f64,
    ) -> ExecResult {
        match self.try_compute_due_time(interval) {
            Some(due) => self.generate_at(Some(due), block, slot, priority_value),
            None => Self::narrow_to_fault(self.generate_slow_path(
                block,
                slot,
                interval,
                priority_value,
            )),
        }
    }

    #[inline(never)]
    fn generate_slow_path(
        &mut self,
        block: Block,
        slot: Option<Slot>,
        interval: f64,
        priority_value: f64,
    ) -> ExecResult {
        self.compute_due_time(interval)
            .and_then(|due| self.generate_at(due, block, slot, priority_value))
    }

    #[inline(always)]
    fn generate_at(
        &mut self,
        due: Option<f64>,
        block: Block,
        slot: Option<Slot>,
        priority_value: f64,
    ) -> ExecResult {
        let (priority_value, now, initial_value) = (
            self.check(to_priority(priority_value))?,
            self.clock.now,
            self.get_initial_parameter_value(),
        );
        let (id, number) = self.allocate_record(Block::NONE)?;
        self.schedule_prepared(id, due, slot, |transaction| {
            transaction.initialize(number, priority_value, initial_value);
            (transaction.current_block, transaction.next_block, transaction.mark_time) =
                (Block::NONE, block, due.unwrap_or(now));
        })
    }

    /// Executes ADVANCE. It refuses a preempted transaction, unless `delay` is 0.
    #[inline(always)]
    pub fn advance(&mut self, slot: Option<Slot>, delay: f64) -> ExecResult {
        let due = self.compute_due_time(delay)?;
        if S::INTERRUPTS && due.is_some() && self.get_active().is_preempted() {
            self.end_attempt();
            self.observe_refusal();
            self.refuse_active(Location::ReadyButPreempted);
            return Err(BlockExit::Descheduled);
        }
        self.admit_active();
        if due.is_none() {
            return Ok(());
        }
        let (id, current_block) =
            (core::mem::take(&mut self.cursor.active), self.cursor.current_block);
        self.adjust_current_count(current_block, 1);
        self.schedule_prepared(id, due, slot, |transaction| {
            (transaction.current_block, transaction.next_block) =
                (current_block, current_block.next())
        })?;
        Err(BlockExit::Descheduled)
    }

    /// Executes TERMINATE: destroys the active transaction, and subtracts `decrement` from the
    /// termination count.
    #[inline(always)]
    pub fn terminate(&mut self, decrement: f64) -> ExecResult {
        let decrement = self.check(to_bounded_count(
            decrement,
            0,
            "operand A of TERMINATE must not be negative",
        ))?;
        self.end_active(EndCause::Terminated)?;
        self.run.termination_count = self.run.termination_count.saturating_sub(decrement);
        Err(if decrement > 0 && self.run.termination_count <= 0 && self.run.is_counting {
            BlockExit::Finished
        } else {
            BlockExit::Descheduled
        })
    }

    /// Executes PRIORITY: sets the active transaction's priority.
    #[inline(always)]
    pub fn set_priority(&mut self, priority_value: f64) -> ExecResult {
        let priority = self.check(to_priority(priority_value))?;
        self.get_active_mut().set_priority(priority);
        self.assign_scan_position(self.cursor.active);
        Ok(())
    }

    /// Executes BUFFER. In a classic model the transaction keeps its position in the scan.
    #[inline]
    pub fn buffer(&mut self) -> ExecResult {
        let id = self.suspend_active(self.cursor.current_block.next());
        self.current_events.push(&mut self.transactions.items, id);
        Err(BlockExit::Descheduled)
    }

    /// Executes TRACE if `traced` is true, or else UNTRACE.
    pub fn set_trace(&mut self, traced: bool) {
        self.get_active_mut().update_scheduling_state(|scheduling| scheduling.is_traced = traced);
    }
}
