//! Stops zero-time loops, unbounded recursion, and runs that exceed their step limit.

use crate::collections::Store;
use crate::execution::{BlockExit, ExecResult, Simulation};
use crate::interface::{Host, Layout};
use crate::language::{Block, ErrorKind};
use crate::state::Instant;

/// The number of steps between progress checks.
pub(crate) const PROGRESS_CHECK_INTERVAL: u32 = 1 << 14;
/// The extra steps that an instant may take, besides a pass through every block, for each
/// transaction of the peak live count.
const STEPS_PER_TRANSACTION: u64 = 32;
/// This many block entries count as one step, so that a long loop is stopped about as soon as a
/// short one.
const ENTRIES_PER_STEP: u64 = 4;
/// The maximum nesting depth of variables, functions and procedures.
pub const MAX_CALL_DEPTH: u32 = 1000;
/// The maximum stack use of nested calls: half of the default stack of a Rust thread.
const CALL_STACK_BYTES: usize = 1 << 20;

impl<S: Layout> Simulation<S> {
    /// Counts a backward jump or a call as a step. Every infinite loop makes infinitely many.
    #[inline(always)]
    pub fn count_step(&mut self) -> ExecResult {
        self.watchdog.jump_count = self.watchdog.jump_count.wrapping_add(1);
        if self.watchdog.jump_count.is_multiple_of(PROGRESS_CHECK_INTERVAL) {
            Self::narrow_to_fault(self.check_jump_progress())
        } else {
            Ok(())
        }
    }

    /// Counts the active transaction's jump to `destination` as a step, unless it is forward.
    #[inline(always)]
    pub(crate) fn count_jump(&mut self, destination: Block) -> ExecResult {
        if destination <= self.cursor.current_block { self.count_step() } else { Ok(()) }
    }

    /// Ends a failed retry of a shared condition. It is not a step, so that the number of steps does
    /// not depend on retry groups, but the host can still interrupt a long series of them.
    #[inline(always)]
    pub(super) fn count_failed_retry(&mut self) -> BlockExit {
        self.watchdog.retry_count = self.watchdog.retry_count.wrapping_add(1);
        if self.watchdog.retry_count == 0
            && let Err(exit) = self.poll_host()
        {
            return exit;
        }
        BlockExit::Retried
    }

    #[cold]
    #[inline(never)]
    fn poll_host(&mut self) -> ExecResult {
        let should_continue = self.host.proceed(self.clock.now, self.run.termination_count);
        self.require(should_continue, || ErrorKind::Interrupted.into())
    }

    #[cold]
    #[inline(never)]
    fn check_jump_progress(&mut self) -> ExecResult {
        self.check_progress(PROGRESS_CHECK_INTERVAL)?;
        self.watchdog.remaining_steps -= i64::from(PROGRESS_CHECK_INTERVAL);
        if !self.watchdog.is_step_limit_reached() {
            return Ok(());
        }
        // A move cannot be paused, but this prevents the clock from advancing to another.
        self.future_events.set_horizon(Instant::from_time(0.0));
        let overrun = self.watchdog.remaining_steps.unsigned_abs();
        self.require(overrun <= self.watchdog.instant_step_limit, || {
            ErrorKind::Overdrawn.with_value(overrun as f64)
        })
    }

    /// Accounts for the last `steps` steps. Fails if too many have made no progress, or if the host
    /// cancels the run.
    #[cold]
    #[inline(never)]
    pub(crate) fn check_progress(&mut self, steps: u32) -> ExecResult {
        self.poll_host()?;
        let watchdog = &mut self.watchdog;
        let state = (
            self.clock.now,
            watchdog.progress_count,
            if self.run.is_counting { self.run.termination_count } else { 0 },
        );
        if core::mem::replace(&mut watchdog.last_progress_state, state) != state {
            (watchdog.stalled_steps, watchdog.profiling_end_step) = (0, None);
            return Ok(());
        }
        let entries =
            self.blocks.counts.iter().fold(0u64, |sum, block| sum.wrapping_add(block.entry_count));
        let entered =
            entries.saturating_sub(core::mem::replace(&mut watchdog.last_entry_total, entries));
        let entered = if watchdog.stalled_steps > 0 { entered } else { 0 };
        watchdog.stalled_steps += u64::from(steps).max(entered / ENTRIES_PER_STEP);
        let steps_per_transaction =
            STEPS_PER_TRANSACTION + self.blocks.counts.len() as u64 / ENTRIES_PER_STEP;
        let allowed = watchdog.instant_step_limit.saturating_add(
            steps_per_transaction * self.transactions.initialized_items().len() as u64,
        );
        if watchdog.stalled_steps <= allowed {
            watchdog.profiling_end_step = None;
            return Ok(());
        }
        let profiling_end_step = *watchdog.profiling_end_step.get_or_insert_with(|| {
            self.blocks.counts.for_each_mut(|block| block.entries_at_stall = block.entry_count);
            watchdog.stalled_steps + u64::from(PROGRESS_CHECK_INTERVAL)
        });
        let fault = match watchdog.absorbed_delay {
            _ if watchdog.stalled_steps <= profiling_end_step => return Ok(()),
            (clock, delay) if clock == self.clock.now && delay > 0.0 => {
                ErrorKind::ClockTooLarge.with_value(delay)
            }
            _ => ErrorKind::ZeroTimeLoop.with_value(watchdog.instant_step_limit as f64),
        };
        Err(self.fail(fault))
    }

    /// Enters a body that may recurse or nest deeply. It takes no closure, because rustc limits
    /// nested instantiations of one generic function to 128.
    #[inline]
    pub fn enter_call(&mut self) -> ExecResult {
        let marker = 0u8;
        let position = core::ptr::from_ref(core::hint::black_box(&marker)).addr();
        let depth = self.watchdog.call_depth;
        if depth == 0 {
            self.watchdog.stack_base = position;
        }
        let is_within_limits = depth < MAX_CALL_DEPTH
            && self.watchdog.stack_base.abs_diff(position) < CALL_STACK_BYTES;
        self.require(is_within_limits, || ErrorKind::RecursionLimit.with_value(depth.into()))?;
        // A shared condition is small and does not recurse.
        if !self.is_in_shared_condition() {
            self.count_step()?;
        }
        self.watchdog.call_depth = depth + 1;
        Ok(())
    }

    /// Leaves the body that [`Self::enter_call`] entered, and returns its `result`.
    #[inline]
    pub fn exit_call<T>(&mut self, result: ExecResult<T>) -> ExecResult<T> {
        self.watchdog.call_depth = self.watchdog.call_depth.saturating_sub(1);
        result
    }
}
