//! Simulation time, and the state of the current START.

/// The absolute clock and the origin of the relative one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    pub(crate) now: f64,
    /// The time of the last RESET or CLEAR.
    pub(crate) period_start: f64,
    /// The number of measurement periods so far. It wraps, and is only compared for equality.
    pub(crate) reset_count: u32,
}

impl Clock {
    /// Sets the time to 0, as CLEAR does.
    pub(crate) fn clear(&mut self) {
        self.now = 0.0;
    }

    /// Starts a measurement period, as RESET does.
    pub(crate) fn reset(&mut self) {
        (self.period_start, self.reset_count) = (self.now, self.reset_count.wrapping_add(1));
    }

    #[inline(always)]
    pub(crate) fn get_period(&self) -> Period {
        Period { start: self.period_start, now: self.now }
    }
}

/// The measurement period: from the last RESET or CLEAR until now.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Period {
    pub(crate) start: f64,
    pub(crate) now: f64,
}

impl Period {
    #[inline]
    pub(crate) fn get_duration(self) -> f64 {
        self.now - self.start
    }
}

/// The state of the current START.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Run {
    pub(crate) termination_count: i64,
    /// True if the run ends when `termination_count` reaches 0.
    pub(crate) is_counting: bool,
    /// True if each GENERATE has scheduled its first arrival.
    pub(crate) is_primed: bool,
    /// True while the scheduler moves transactions.
    pub(crate) is_in_progress: bool,
}

impl Run {
    /// Keeps `is_counting`, which belongs to the caller of the run and not to the model.
    pub(crate) fn clear(&mut self) {
        *self = Self { is_counting: self.is_counting, ..Self::default() };
    }
}
