//! The counters behind the limits on zero-time loops, recursion and steps.

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Watchdog {
    /// The base limit on the steps of one instant.
    pub(crate) instant_step_limit: u64,
    pub(crate) jump_count: u32,
    /// The number of failed retries that were not counted as steps, modulo 2¹⁶.
    pub(crate) retry_count: u16,
    /// The number of steps since the last progress.
    pub(crate) stalled_steps: u64,
    /// Once the limit is exceeded, the run continues until the stalled steps reach this value, to
    /// identify the blocks in the loop.
    pub(crate) profiling_end_step: Option<u64>,
    /// The remaining step budget. At 0 or below, the run pauses at the next opportunity.
    pub(crate) remaining_steps: i64,
    /// Incremented whenever the model progresses toward termination without advancing the clock.
    pub(crate) progress_count: u64,
    /// The clock, the progress count and the termination count at the last check.
    pub(crate) last_progress_state: (f64, u64, i64),
    /// The sum of all block entry counts at the last check that found the run stalled.
    pub(crate) last_entry_total: u64,
    /// The clock value and the last delay that was too small to advance it.
    pub(crate) absorbed_delay: (f64, f64),
    pub(crate) call_depth: u32,
    pub(crate) stack_base: usize,
}

impl Watchdog {
    pub(crate) fn new(limit: u64) -> Self {
        Self { instant_step_limit: limit, remaining_steps: i64::MAX, ..Self::default() }
    }

    pub(crate) fn restart(&mut self) {
        // The other fields persist, since an infinite loop of commands may contain a CLEAR.
        self.absorbed_delay = (0.0, 0.0);
    }

    /// Allows `steps` more steps. The jumps of earlier runs do not count towards them.
    pub(crate) fn set_step_limit(&mut self, steps: u64) {
        (self.remaining_steps, self.jump_count) = (steps.try_into().unwrap_or(i64::MAX), 0);
    }

    /// Returns true if the step limit is low enough for a run to reach it.
    pub(crate) fn has_step_limit(&self) -> bool {
        self.remaining_steps < i64::MAX / 2
    }

    pub(crate) fn is_step_limit_reached(&self) -> bool {
        self.remaining_steps <= 0
    }
}
