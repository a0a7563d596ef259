//! The reference implementation: the benchmarks' workloads written for desque, the fastest
//! discrete-event crate that we know of.
//!
//! It is a crate so that every benchmark times the same machine code. As a module, its speed varied
//! by a third with what else was in the program.

mod blocking;
mod erlang_a;
mod exits;
mod hold;
mod job_shop;
mod line;
mod network;
mod preemption;
mod totals;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, Exp1};

pub use blocking::run_blocking;
pub use erlang_a::run_erlang_a;
pub use hold::Holds;
pub use job_shop::run_job_shop;
pub use line::{Line, MM1, Summary};
pub use network::{Network, Node};
pub use preemption::run_preemption;

/// The bits of a time that is not negative, which order as the time does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Time(u64);

impl desque::SimTime for Time {}

impl Time {
    fn new(time: f64) -> Self {
        Self(time.to_bits())
    }

    fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

struct Sampler(Xoshiro256PlusPlus);

impl Sampler {
    fn from_seed(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    // Inlining this makes the reference a fifth slower.
    #[inline(never)]
    fn sample_exponential(&mut self, mean: f64) -> f64 {
        mean * Distribution::<f64>::sample(&Exp1, &mut self.0)
    }
}
