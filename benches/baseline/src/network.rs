//! A network of stages with several sources, random routing and limits on waiting.

use std::collections::VecDeque;
use std::hint::black_box;

use desque::serial::{Event, Simulation};
use rand::RngExt;

use crate::totals::Totals;
use crate::{Sampler, Time};

/// One stage of a [`Network`].
#[derive(Clone, Copy)]
pub struct Node {
    /// The number of servers.
    pub server_count: u32,
    /// The mean service time.
    pub mean_service: f64,
    /// The number of waiting customers at which an arrival that finds no idle server leaves.
    pub max_waiting: Option<usize>,
    /// The index of the next stage, or `None` for the exit.
    pub next: Option<usize>,
    /// The probability of going to another stage instead, and its index.
    pub branch: Option<(f64, usize)>,
}

/// All times are exponential.
pub struct Network {
    /// The mean time between the arrivals of each source, and the index of their first stage.
    pub sources: &'static [(f64, usize)],
    /// The stages.
    pub nodes: &'static [Node],
}

impl Network {
    /// Runs until `customer_count` customers have left. Returns the mean time in the system of those
    /// that were served.
    pub fn run(&self, customer_count: u64) -> f64 {
        let create_station = |&node: &Node| Station {
            node,
            idle_count: node.server_count,
            line: VecDeque::new(),
            totals: Totals::default(),
        };
        let state = State {
            sampler: Sampler::from_seed(1),
            stations: self.nodes.iter().map(create_station).collect(),
            remaining_count: customer_count,
            served_count: 0,
            time_in_system: 0.0,
        };
        let mut sim = Simulation::new(state, Time::new(0.0));
        let scheduled = self.sources.iter().try_for_each(|&(mean_gap, stage)| {
            sim.schedule(Arrival { mean_gap, stage }, Time::new(mean_gap))
        });
        scheduled.and_then(|()| sim.run()).expect("time runs forward");
        let state = black_box(sim.state());
        state.time_in_system / state.served_count as f64
    }
}

struct State {
    sampler: Sampler,
    stations: Vec<Station>,
    remaining_count: u64,
    served_count: u64,
    time_in_system: f64,
}

impl desque::SimState<Time> for State {
    fn is_complete(&self, _: &Time) -> bool {
        self.remaining_count == 0
    }
}

struct Station {
    node: Node,
    idle_count: u32,
    /// The arrival time and the queue entry time of each waiting customer.
    line: VecDeque<[f64; 2]>,
    totals: Totals,
}

type Sim = Simulation<State, Time>;

#[derive(Clone, Copy, Debug)]
struct Arrival {
    mean_gap: f64,
    stage: usize,
}

impl Event<State, Time> for Arrival {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let now = sim.current_time().get();
        let gap = sim.state_mut().sampler.sample_exponential(self.mean_gap);
        sim.schedule(*self, Time::new(now + gap))?;
        join_station(sim, self.stage, now)
    }
}

#[derive(Debug)]
struct Departure {
    stage: usize,
    arrival_time: f64,
}

impl Event<State, Time> for Departure {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let (now, state) = (sim.current_time().get(), sim.state_mut());
        let Node { next, branch, .. } = state.stations[self.stage].node;
        let branch =
            branch.filter(|&(probability, _)| state.sampler.0.random::<f64>() < probability);
        if let Some(stage) = branch.map(|(_, stage)| stage).or(next) {
            join_station(sim, stage, self.arrival_time)?;
        } else {
            state.remaining_count -= 1;
            state.served_count += 1;
            state.time_in_system += now - self.arrival_time;
        }
        let station = &mut sim.state_mut().stations[self.stage];
        match station.line.pop_front() {
            Some(customer) => serve_customer(sim, self.stage, customer),
            None => {
                station.idle_count += 1;
                Ok(())
            }
        }
    }
}

fn join_station(sim: &mut Sim, stage: usize, arrival_time: f64) -> desque::Result {
    let (now, state) = (sim.current_time().get(), sim.state_mut());
    let Station { node, idle_count, line, totals } = &mut state.stations[stage];
    if *idle_count == 0 && node.max_waiting == Some(line.len()) {
        state.remaining_count -= 1;
        return Ok(());
    }
    totals.record_entry(line.len());
    if *idle_count == 0 {
        line.push_back([arrival_time, now]);
        return Ok(());
    }
    *idle_count -= 1;
    serve_customer(sim, stage, [arrival_time, now])
}

fn serve_customer(
    sim: &mut Sim,
    stage: usize,
    [arrival_time, entry_time]: [f64; 2],
) -> desque::Result {
    let (now, state) = (sim.current_time().get(), sim.state_mut());
    let Station { node, totals, .. } = &mut state.stations[stage];
    let service = state.sampler.sample_exponential(node.mean_service);
    totals.record_service(now - entry_time, service);
    sim.schedule(Departure { stage, arrival_time }, Time::new(now + service))
}
