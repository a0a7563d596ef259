//! `benches/models/lines/preemption.gps`: urgent jobs interrupt routine ones, which then resume.

use std::collections::VecDeque;

use desque::serial::{Event, Simulation};

use crate::exits::{State, run_jobs};
use crate::totals::Totals;
use crate::{Sampler, Time};

const ROUTINE: usize = 0;
const URGENT: usize = 1;
const MEAN_SERVICES: [f64; 2] = [1.0, 0.6];

/// Runs until `job_count` jobs have left. Returns their mean time in the system.
pub fn run_preemption(job_count: u64) -> f64 {
    let server = Server {
        sampler: Sampler::from_seed(1),
        classes: Default::default(),
        routine_due: 0.0,
        remaining_service: None,
    };
    run_jobs(server, job_count, |sim| {
        sim.schedule(Arrival::<ROUTINE>, Time::new(0.0))?;
        sim.schedule(Arrival::<URGENT>, Time::new(1.0))
    })
}

struct Server {
    sampler: Sampler,
    classes: [Class; 2],
    /// desque cannot cancel an event, so a routine completion at any other time is ignored.
    routine_due: f64,
    /// That of the interrupted routine job.
    remaining_service: Option<f64>,
}

#[derive(Default)]
struct Class {
    /// The arrival time of the job whose service has started.
    job: Option<f64>,
    line: VecDeque<f64>,
    totals: Totals,
}

type Sim = Simulation<State<Server>, Time>;

/// Events are zero-sized, so that desque need not allocate for them.
#[derive(Debug)]
struct Arrival<const CLASS: usize>;

impl<const CLASS: usize> Event<State<Server>, Time> for Arrival<CLASS> {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let now = sim.current_time().get();
        let gap = sim.state_mut().model.sampler.sample_exponential(2.0);
        sim.schedule(Self, Time::new(now + gap))?;
        let server = &mut sim.state_mut().model;
        let is_refused = server.classes[CLASS..].iter().any(|class| class.job.is_some());
        let class = &mut server.classes[CLASS];
        class.totals.record_entry(class.line.len());
        if is_refused {
            class.line.push_back(now);
            return Ok(());
        }
        if CLASS == URGENT && server.classes[ROUTINE].job.is_some() {
            server.remaining_service = Some(server.routine_due - now);
            server.routine_due = f64::INFINITY;
        }
        start_service::<CLASS>(sim, now)
    }
}

#[derive(Debug)]
struct Completion<const CLASS: usize>;

impl<const CLASS: usize> Event<State<Server>, Time> for Completion<CLASS> {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let (now, State { model: server, exits }) = (sim.current_time().get(), sim.state_mut());
        let is_current = CLASS == URGENT || now == server.routine_due;
        let Some(arrival_time) = server.classes[CLASS].job.take_if(|_| is_current) else {
            return Ok(());
        };
        exits.record_exit(now - arrival_time);
        if let Some(arrival_time) = server.classes[URGENT].line.pop_front() {
            start_service::<URGENT>(sim, arrival_time)
        } else if let Some(service) = server.remaining_service.take() {
            schedule_completion::<ROUTINE>(sim, now + service)
        } else if let Some(arrival_time) = server.classes[ROUTINE].line.pop_front() {
            start_service::<ROUTINE>(sim, arrival_time)
        } else {
            Ok(())
        }
    }
}

fn start_service<const CLASS: usize>(sim: &mut Sim, arrival_time: f64) -> desque::Result {
    let (now, server) = (sim.current_time().get(), &mut sim.state_mut().model);
    let service = server.sampler.sample_exponential(MEAN_SERVICES[CLASS]);
    server.classes[CLASS].job = Some(arrival_time);
    server.classes[CLASS].totals.record_service(now - arrival_time, service);
    schedule_completion::<CLASS>(sim, now + service)
}

fn schedule_completion<const CLASS: usize>(sim: &mut Sim, due: f64) -> desque::Result {
    if CLASS == ROUTINE {
        sim.state_mut().model.routine_due = due;
    }
    sim.schedule(Completion::<CLASS>, Time::new(due))
}
