//! The count of jobs that ends a run, and their time in the system.

use std::hint::black_box;

use desque::serial::Simulation;

use crate::Time;

pub(crate) struct Exits {
    target_count: u64,
    count: u64,
    time_in_system: f64,
}

impl Exits {
    pub(crate) fn new(target_count: u64) -> Self {
        Self { target_count, count: 0, time_in_system: 0.0 }
    }

    #[inline]
    pub(crate) fn record_exit(&mut self, time_in_system: f64) {
        self.count += 1;
        self.time_in_system += time_in_system;
    }
}

/// A simulation state: the `model`, and the jobs that have left it.
pub(crate) struct State<M> {
    pub(crate) model: M,
    pub(crate) exits: Exits,
}

impl<M> desque::SimState<Time> for State<M> {
    fn is_complete(&self, _: &Time) -> bool {
        self.exits.count == self.exits.target_count
    }
}

/// Runs `model` from the events that `start` schedules until `job_count` jobs have left. Returns
/// their mean time in the system.
pub(crate) fn run_jobs<M>(
    model: M,
    job_count: u64,
    start: impl FnOnce(&mut Simulation<State<M>, Time>) -> desque::Result,
) -> f64 {
    let mut sim = Simulation::new(State { model, exits: Exits::new(job_count) }, Time::new(0.0));
    start(&mut sim).and_then(|()| sim.run()).expect("time runs forward");
    black_box(sim.state()).exits.time_in_system / job_count as f64
}
