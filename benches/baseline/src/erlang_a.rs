//! `benches/models/lines/erlang_a.gps`: callers abandon the queue of an overloaded group of agents.

use std::collections::VecDeque;

use desque::serial::{Event, Simulation};

use crate::exits::{State, run_jobs};
use crate::totals::Totals;
use crate::{Sampler, Time};

const AGENT_COUNT: u32 = 20;
const MEAN_GAP: f64 = 0.05;
const MEAN_TIMEOUT: f64 = 1.0;

/// Runs until `caller_count` callers have left. Returns their mean time in the system.
pub fn run_erlang_a(caller_count: u64) -> f64 {
    let centre = Centre {
        sampler: Sampler::from_seed(1),
        busy_count: 0,
        queue: VecDeque::new(),
        first_index: 0,
        waiting_count: 0,
        totals: Totals::default(),
    };
    run_jobs(centre, caller_count, |sim| sim.schedule(Arrival, Time::new(0.0)))
}

struct Centre {
    sampler: Sampler,
    busy_count: u32,
    /// The arrival time of each waiting caller, or `None` for one that has abandoned.
    queue: VecDeque<Option<f64>>,
    /// The number of callers that have left the front of `queue`.
    first_index: usize,
    waiting_count: usize,
    totals: Totals,
}

type Sim = Simulation<State<Centre>, Time>;

#[derive(Debug)]
struct Arrival;

impl Event<State<Centre>, Time> for Arrival {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let now = sim.current_time().get();
        let gap = sim.state_mut().model.sampler.sample_exponential(MEAN_GAP);
        sim.schedule(Arrival, Time::new(now + gap))?;
        let centre = &mut sim.state_mut().model;
        centre.totals.record_entry(centre.waiting_count);
        if centre.busy_count < AGENT_COUNT {
            centre.busy_count += 1;
            return start_call(sim, now);
        }
        let index = centre.first_index + centre.queue.len();
        centre.queue.push_back(Some(now));
        centre.waiting_count += 1;
        let timeout = centre.sampler.sample_exponential(MEAN_TIMEOUT);
        sim.schedule(Abandonment(index), Time::new(now + timeout))
    }
}

/// desque cannot cancel an event, so this has no effect on a caller that has been answered.
#[derive(Debug)]
struct Abandonment(usize);

impl Event<State<Centre>, Time> for Abandonment {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let (now, State { model, exits }) = (sim.current_time().get(), sim.state_mut());
        let position = self.0.checked_sub(model.first_index);
        if let Some(arrival_time) = position.and_then(|position| model.queue[position].take()) {
            model.waiting_count -= 1;
            model.totals.record_service(now - arrival_time, 0.0);
            exits.record_exit(now - arrival_time);
        }
        Ok(())
    }
}

/// The event is zero-sized, so a call is tabulated when it starts.
#[derive(Debug)]
struct Completion;

impl Event<State<Centre>, Time> for Completion {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let centre = &mut sim.state_mut().model;
        while let Some(caller) = centre.queue.pop_front() {
            centre.first_index += 1;
            if let Some(arrival_time) = caller {
                centre.waiting_count -= 1;
                return start_call(sim, arrival_time);
            }
        }
        centre.busy_count -= 1;
        Ok(())
    }
}

fn start_call(sim: &mut Sim, arrival_time: f64) -> desque::Result {
    let (now, State { model, exits }) = (sim.current_time().get(), sim.state_mut());
    let service = model.sampler.sample_exponential(1.0);
    model.totals.record_service(now - arrival_time, service);
    exits.record_exit(now + service - arrival_time);
    sim.schedule(Completion, Time::new(now + service))
}
