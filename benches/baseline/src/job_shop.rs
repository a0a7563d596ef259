//! `tests/models/working/job_shop.gps`: five machines, each of which serves the shortest operation
//! first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use desque::serial::{Event, Simulation};
use rand::RngExt;

use crate::exits::{State, run_jobs};
use crate::totals::Totals;
use crate::{Sampler, Time};

const ROUTE_LENGTH: usize = 4;
/// The machine of each step of the three routes.
const MACHINES: [usize; 3 * ROUTE_LENGTH] = [2, 0, 1, 4, 3, 0, 2, 1, 1, 4, 0, 3];

/// Runs until `job_count` jobs have left. Returns their mean time in the system.
pub fn run_job_shop(job_count: u64) -> f64 {
    let shop = Shop { sampler: Sampler::from_seed(1), machines: Default::default() };
    run_jobs(shop, job_count, |sim| sim.schedule(Arrival, Time::new(0.0)))
}

struct Shop {
    sampler: Sampler,
    machines: [Machine; 5],
}

#[derive(Default)]
struct Machine {
    /// The job in service.
    job: Option<Job>,
    /// The service time, the queue entry time and the job.
    line: BinaryHeap<Reverse<(Time, Time, Job)>>,
    totals: Totals,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Job {
    arrival_time: Time,
    /// An index into [`MACHINES`].
    step: usize,
}

type Sim = Simulation<State<Shop>, Time>;

#[derive(Debug)]
struct Arrival;

impl Event<State<Shop>, Time> for Arrival {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let (now, sampler) = (*sim.current_time(), &mut sim.state_mut().model.sampler);
        let (gap, draw) = (sampler.sample_exponential(4.0), sampler.0.random::<f64>());
        let step = ROUTE_LENGTH * (usize::from(draw > 0.3) + usize::from(draw > 0.8));
        sim.schedule(Arrival, Time::new(now.get() + gap))?;
        request_machine(sim, Job { arrival_time: now, step })
    }
}

/// The end of a service. It is zero-sized, so that desque need not allocate for it.
#[derive(Debug)]
struct Completion<const MACHINE: usize>;

impl<const MACHINE: usize> Event<State<Shop>, Time> for Completion<MACHINE> {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        complete_service(sim, MACHINE)
    }
}

fn complete_service(sim: &mut Sim, index: usize) -> desque::Result {
    let (now, machine) = (sim.current_time().get(), &mut sim.state_mut().model.machines[index]);
    let job = machine.job.take().expect("a completion is scheduled for a busy machine");
    if let Some(Reverse((service, entry_time, next))) = machine.line.pop() {
        start_service(sim, next, now - entry_time.get(), service.get())?;
    }
    if !(job.step + 1).is_multiple_of(ROUTE_LENGTH) {
        return request_machine(sim, Job { step: job.step + 1, ..job });
    }
    sim.state_mut().exits.record_exit(now - job.arrival_time.get());
    Ok(())
}

fn request_machine(sim: &mut Sim, job: Job) -> desque::Result {
    let (now, shop) = (*sim.current_time(), &mut sim.state_mut().model);
    let service = shop.sampler.sample_exponential(3.0);
    let machine = &mut shop.machines[MACHINES[job.step]];
    machine.totals.record_entry(machine.line.len());
    if machine.job.is_none() {
        return start_service(sim, job, 0.0, service);
    }
    machine.line.push(Reverse((Time::new(service), now, job)));
    Ok(())
}

fn start_service(sim: &mut Sim, job: Job, wait: f64, service: f64) -> desque::Result {
    let (index, due) = (MACHINES[job.step], Time::new(sim.current_time().get() + service));
    let machine = &mut sim.state_mut().model.machines[index];
    machine.job = Some(job);
    machine.totals.record_service(wait, service);
    match index {
        0 => sim.schedule(Completion::<0>, due),
        1 => sim.schedule(Completion::<1>, due),
        2 => sim.schedule(Completion::<2>, due),
        3 => sim.schedule(Completion::<3>, due),
        _ => sim.schedule(Completion::<4>, due),
    }
}
