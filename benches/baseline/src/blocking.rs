//! `benches/models/lines/blocking.gps`: a finished job holds its machine until the next buffer is
//! not full.

use std::collections::VecDeque;

use desque::serial::{Event, Simulation};

use crate::exits::{State, run_jobs};
use crate::totals::Totals;
use crate::{Sampler, Time};

const BUFFER_CAPACITY: usize = 2;

/// Runs until `job_count` jobs have left. Returns their mean time in the system.
pub fn run_blocking(job_count: u64) -> f64 {
    let line = Line { sampler: Sampler::from_seed(1), machines: Default::default() };
    run_jobs(line, job_count, |sim| sim.schedule(Arrival, Time::new(0.0)))
}

struct Line {
    sampler: Sampler,
    machines: [Machine; 3],
}

#[derive(Default)]
struct Machine {
    /// The arrival time of the job that holds the machine.
    job: Option<f64>,
    /// The time at which that job was finished, if it is blocked.
    blocked_since: Option<f64>,
    /// The arrival time and the buffer entry time of each waiting job.
    buffer: VecDeque<[f64; 2]>,
    totals: Totals,
}

type Sim = Simulation<State<Line>, Time>;

/// Events are zero-sized, so that desque need not allocate for them.
#[derive(Debug)]
struct Arrival;

impl Event<State<Line>, Time> for Arrival {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let now = sim.current_time().get();
        let gap = sim.state_mut().model.sampler.sample_exponential(1.7);
        sim.schedule(Arrival, Time::new(now + gap))?;
        enter_buffer(sim, 0, now)
    }
}

#[derive(Debug)]
struct Completion<const MACHINE: usize>;

impl<const MACHINE: usize> Event<State<Line>, Time> for Completion<MACHINE> {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let (now, machines) = (sim.current_time().get(), &mut sim.state_mut().model.machines);
        if machines.get(MACHINE + 1).is_some_and(|next| next.buffer.len() == BUFFER_CAPACITY) {
            machines[MACHINE].blocked_since = Some(now);
            return Ok(());
        }
        release_machine(sim, MACHINE)
    }
}

fn enter_buffer(sim: &mut Sim, index: usize, arrival_time: f64) -> desque::Result {
    let (now, machine) = (sim.current_time().get(), &mut sim.state_mut().model.machines[index]);
    machine.totals.record_entry(machine.buffer.len());
    if machine.job.is_none() {
        return start_service(sim, index, [arrival_time, now]);
    }
    machine.buffer.push_back([arrival_time, now]);
    Ok(())
}

/// Passes on the job of the machine at `index`, and that of each machine that this unblocks.
fn release_machine(sim: &mut Sim, index: usize) -> desque::Result {
    let (now, State { model, exits }) = (sim.current_time().get(), sim.state_mut());
    let arrival_time = model.machines[index].job.take().expect("only a held machine is released");
    if index + 1 == model.machines.len() {
        exits.record_exit(now - arrival_time);
    } else {
        enter_buffer(sim, index + 1, arrival_time)?;
    }
    let Some(job) = sim.state_mut().model.machines[index].buffer.pop_front() else { return Ok(()) };
    start_service(sim, index, job)?;
    let Some(previous) = sim.state_mut().model.machines[..index].last_mut() else { return Ok(()) };
    let Some(blocked_since) = previous.blocked_since.take() else { return Ok(()) };
    previous.totals.add_busy_time(now - blocked_since);
    release_machine(sim, index - 1)
}

fn start_service(
    sim: &mut Sim,
    index: usize,
    [arrival_time, entry_time]: [f64; 2],
) -> desque::Result {
    let (now, line) = (sim.current_time().get(), &mut sim.state_mut().model);
    let service = line.sampler.sample_exponential(1.0);
    line.machines[index].job = Some(arrival_time);
    line.machines[index].totals.record_service(now - entry_time, service);
    let due = Time::new(now + service);
    match index {
        0 => sim.schedule(Completion::<0>, due),
        1 => sim.schedule(Completion::<1>, due),
        _ => sim.schedule(Completion::<2>, due),
    }
}
