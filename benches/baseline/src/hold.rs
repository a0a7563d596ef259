//! The hold model, in which each pending event schedules the next.

use desque::serial::{Event, Simulation};

use crate::{Sampler, Time};

struct HoldState {
    sampler: Sampler,
    end: Time,
    holds: u64,
    time_held: f64,
}

impl desque::SimState<Time> for HoldState {
    fn is_complete(&self, now: &Time) -> bool {
        *now >= self.end
    }
}

type Sim = Simulation<HoldState, Time>;

#[derive(Debug)]
struct Hold {
    start_time: f64,
}

impl Event<HoldState, Time> for Hold {
    fn execute(&mut self, sim: &mut Sim) -> desque::Result {
        let (now, state) = (sim.current_time().get(), sim.state_mut());
        state.holds += 1;
        state.time_held += now - self.start_time;
        schedule_hold(sim)
    }
}

fn schedule_hold(sim: &mut Sim) -> desque::Result {
    let now = sim.current_time().get();
    let due = now + sim.state_mut().sampler.sample_exponential(1.0);
    sim.schedule(Hold { start_time: now }, Time::new(due))
}

/// A finished run. It keeps the pending events, so that the time to free them need not be counted.
pub struct Holds(Sim);

impl Holds {
    /// Runs until `end`, with holds that are exponential with mean 1.
    pub fn run(pending: u32, end: f64) -> Self {
        let state = HoldState {
            sampler: Sampler::from_seed(1),
            end: Time::new(end),
            holds: 0,
            time_held: 0.0,
        };
        let mut sim = Simulation::new(state, Time::new(0.0));
        (0..pending)
            .try_for_each(|_| schedule_hold(&mut sim))
            .and_then(|()| sim.run())
            .expect("time runs forward");
        Self(sim)
    }

    /// Returns the number of completed holds.
    pub fn count(&self) -> u64 {
        self.0.state().holds
    }
}
