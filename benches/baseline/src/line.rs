//! A line of stages, with the statistics of a GPSS report.

use std::collections::VecDeque;
use std::hint::black_box;

use desque::serial::{Event, Simulation};

use crate::{Sampler, Time};

/// One server at load 0.9.
pub const MM1: Line = Line { arrival_rate: 0.9, stages: &[(1, 1.0)] };

/// Stages that every customer visits in order. All times are exponential.
pub struct Line {
    /// Customers per unit of time.
    pub arrival_rate: f64,
    /// The number of servers and the mean service time of each stage.
    pub stages: &'static [(u32, f64)],
}

/// The statistics that show whether two programs simulate the same line.
pub struct Summary {
    /// The mean over the customers.
    pub time_in_system: f64,
    /// The mean over the stages.
    pub utilization: f64,
}

impl Line {
    /// Runs until `customers` customers have left.
    pub fn run(&self, customers: u64) -> Summary {
        let Self { arrival_rate, stages } = *self;
        let stage = |&(idle, mean_service)| Stage { idle, mean_service, ..Stage::default() };
        let shop = Shop {
            sampler: Sampler::from_seed(1),
            mean_gap: 1.0 / arrival_rate,
            stages: stages.iter().map(stage).collect(),
            unfinished: customers,
            time_in_system: 0.0,
        };
        let mut sim = Simulation::new(shop, Time::new(0.0));
        sim.schedule(Arrival, Time::new(0.0)).and_then(|()| sim.run()).expect("time runs forward");

        let shop = black_box(sim.state());
        let busy =
            shop.stages.iter().zip(stages).map(|(stage, &(size, _))| stage.busy / f64::from(size));
        Summary {
            time_in_system: shop.time_in_system / customers as f64,
            utilization: busy.sum::<f64>() / stages.len() as f64 / sim.current_time().get(),
        }
    }
}

struct Shop {
    sampler: Sampler,
    mean_gap: f64,
    stages: Vec<Stage>,
    unfinished: u64,
    time_in_system: f64,
}

impl desque::SimState<Time> for Shop {
    fn is_complete(&self, _: &Time) -> bool {
        self.unfinished == 0
    }
}

#[derive(Default)]
struct Stage {
    idle: u32,
    mean_service: f64,
    line: VecDeque<Waiter>,
    entries: u64,
    zero_waits: u64,
    max_queue_length: usize,
    total_wait: f64,
    busy: f64,
}

struct Waiter {
    arrival_time: f64,
    queue_entry_time: f64,
}

type Sim = Simulation<Shop, Time>;

/// Zero-sized, so that desque need not allocate for it.
#[derive(Debug)]
struct Arrival;

impl Event<Shop, Time> for Arrival {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let (now, shop) = (sim.current_time().get(), sim.state_mut());
        let next = now + shop.sampler.sample_exponential(shop.mean_gap);
        sim.schedule(Arrival, Time::new(next))?;
        arrive_at_stage(sim, Visit { stage: 0, arrival_time: now })
    }
}

/// A customer at a stage. As an event, the end of that service.
#[derive(Debug)]
struct Visit {
    stage: usize,
    arrival_time: f64,
}

impl Event<Shop, Time> for Visit {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let (now, shop) = (sim.current_time().get(), sim.state_mut());
        if self.stage + 1 == shop.stages.len() {
            shop.unfinished -= 1;
            shop.time_in_system += now - self.arrival_time;
        } else {
            arrive_at_stage(sim, Visit { stage: self.stage + 1, ..*self })?;
        }
        let stage = &mut sim.state_mut().stages[self.stage];
        let Some(Waiter { arrival_time, queue_entry_time }) = stage.line.pop_front() else {
            stage.idle += 1;
            return Ok(());
        };
        stage.total_wait += now - queue_entry_time;
        start_service(sim, Visit { arrival_time, ..*self })
    }
}

fn arrive_at_stage(sim: &mut Sim, visit: Visit) -> desque::Result {
    let (now, stage) = (sim.current_time().get(), &mut sim.state_mut().stages[visit.stage]);
    stage.entries += 1;
    stage.max_queue_length = stage.max_queue_length.max(stage.line.len() + 1);
    if stage.idle > 0 {
        stage.idle -= 1;
        stage.zero_waits += 1;
        return start_service(sim, visit);
    }
    stage.line.push_back(Waiter { arrival_time: visit.arrival_time, queue_entry_time: now });
    Ok(())
}

fn start_service(sim: &mut Sim, visit: Visit) -> desque::Result {
    let (now, shop) = (sim.current_time().get(), sim.state_mut());
    let stage = &mut shop.stages[visit.stage];
    let service = shop.sampler.sample_exponential(stage.mean_service);
    stage.busy += service;
    sim.schedule(visit, Time::new(now + service))
}
