//! The statistics that a GPSS report has for a queue and the server behind it.

#[derive(Default)]
pub(crate) struct Totals {
    entry_count: u64,
    zero_wait_count: u64,
    max_queue_length: usize,
    wait: f64,
    busy_time: f64,
}

impl Totals {
    /// Records an arrival that finds `waiting_count` others in the queue.
    #[inline]
    pub(crate) fn record_entry(&mut self, waiting_count: usize) {
        self.entry_count += 1;
        self.max_queue_length = self.max_queue_length.max(waiting_count + 1);
    }

    #[inline]
    pub(crate) fn record_service(&mut self, wait: f64, service: f64) {
        self.wait += wait;
        self.zero_wait_count += u64::from(wait == 0.0);
        self.busy_time += service;
    }

    #[inline]
    pub(crate) fn add_busy_time(&mut self, duration: f64) {
        self.busy_time += duration;
    }
}
