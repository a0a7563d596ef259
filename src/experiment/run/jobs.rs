//! Round-robin scheduling of replications: the first of every scenario, then the second, and so on.
//! A cancelled experiment therefore has results for all its scenarios.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub(super) struct Job {
    /// The index of the scenario.
    pub(super) scenario: usize,
    pub(super) number: u32,
    /// The number of jobs of the same scenario that were dispatched before this one.
    pub(super) round: u32,
}

pub(super) struct JobQueue {
    /// The next job of each unfinished scenario, and that scenario's last replication number.
    pending: VecDeque<(Job, u32)>,
    /// The first incomplete round, once the queue is cancelled.
    cancelled_round: Option<u32>,
}

impl JobQueue {
    /// `batch` holds the replication numbers to run for each scenario.
    pub(super) fn new(batch: &[RangeInclusive<u32>]) -> Self {
        let pending = batch.iter().enumerate().filter(|(_, numbers)| !numbers.is_empty()).map(
            |(scenario, numbers)| {
                (Job { scenario, number: *numbers.start(), round: 0 }, *numbers.end())
            },
        );
        Self { pending: pending.collect(), cancelled_round: None }
    }

    pub(super) fn pop_job(&mut self) -> Option<Job> {
        let (job, last_number) = self.pending.pop_front()?;
        if job.number < last_number {
            let next = Job { number: job.number + 1, round: job.round + 1, ..job };
            self.pending.push_back((next, last_number));
        }
        Some(job)
    }

    /// Dispatches no more jobs. `job` may have been interrupted, so its round is discarded.
    pub(super) fn cancel_at(&mut self, job: Job) {
        self.pending.clear();
        self.cancelled_round =
            Some(self.cancelled_round.map_or(job.round, |round| round.min(job.round)));
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled_round.is_some()
    }

    /// Returns true if the result of `job` is kept. Keeping those that happened to finish in an
    /// incomplete round would bias the results towards short replications.
    pub(super) fn is_in_complete_round(&self, job: Job) -> bool {
        self.cancelled_round.is_none_or(|round| job.round < round)
    }
}
