//! Every future event container dispatches events in the same order as a sorted set.

use std::collections::{BTreeSet, HashMap};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Maps a uniform random number and the clock to a delay.
type DelayDistribution = fn(f64, f64) -> f64;

const DELAY_DISTRIBUTIONS: [DelayDistribution; 6] = [
    |uniform, _| uniform + 0.001,
    |uniform, _| (20.0 * uniform - 10.0).exp(),
    |uniform, _| if uniform < 0.9 { uniform + 0.001 } else { 1000.0 + uniform },
    |uniform, _| (5.0 * uniform).floor() + 1.0,
    // Times that differ only in their last bits.
    |uniform, now| now.floor() + 2.0 - now + (8.0 * uniform).floor() * 1e-12,
    |uniform, now| (uniform + 0.001) * (1.0 + (now % 3.0).powi(8)),
];

struct ReferenceQueue {
    distribution: DelayDistribution,
    random: Xoshiro256PlusPlus,
    /// The bits of each due time, which sort as the time does, and the transaction number.
    events: BTreeSet<(u64, u32)>,
    times: HashMap<u32, u64>,
    wake_count: u32,
}

impl gpss::Host for ReferenceQueue {}

impl ReferenceQueue {
    fn new(distribution: DelayDistribution) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(1);
        Self { distribution, random, events: BTreeSet::new(), times: HashMap::new(), wake_count: 0 }
    }

    fn delay(&mut self, transaction: u32, now: f64, is_integer: bool) -> f64 {
        let delay = (self.distribution)(self.random.random(), now);
        let delay = if is_integer { (4.0 * delay).ceil() } else { delay };
        let time = (now + delay).to_bits();
        self.cancel_event(transaction);
        self.times.insert(transaction, time);
        self.events.insert((time, transaction));
        delay
    }

    fn cancel_event(&mut self, transaction: u32) {
        self.times.remove(&transaction).map(|time| self.events.remove(&(time, transaction)));
    }

    fn wake(&mut self, transaction: u32, now: f64) {
        let (own, first) = (self.times[&transaction], self.events.first().unwrap().0);
        assert_eq!([own, first].map(f64::from_bits), [now; 2], "transaction {transaction}");
        self.cancel_event(transaction);
        self.wake_count += 1;
    }
}

macro_rules! define_tests {
    ($($name:ident $populations:tt $text:tt)*) => {$(
        #[test]
        fn $name() {
            gpss::gpss! {
                model Case(population: u32 = 1) = $text;
                host ReferenceQueue {
                    fn delay(&mut self, transaction: u32, now: f64, is_integer: bool) -> f64;
                    fn wake(&mut self, transaction: u32, now: f64);
                }
            }
            for (distribution, population) in DELAY_DISTRIBUTIONS.into_iter().flat_map(|distribution| $populations.map(|population| (distribution, population))) {
                let mut case = Case::seeded(1, ReferenceQueue::new(distribution)).population(population);
                let min_wake_count = 4 * population + 1_000;
                let stop = case.step_until(|model| model.host().wake_count > min_wake_count);
                assert_eq!(stop, Ok(gpss::Stop::Condition));
            }
        }
    )*};
}

define_tests! {
    pool_and_ladder_keep_time_order [1, 20, 700, 12_000] "
        GENERATE  ,,,Population
Again   ADVANCE   (Delay(XN1,AC1,0))
        PLUS      (Wake(XN1,AC1))
        TRANSFER  ,Again"

    simultaneous_event_lists_keep_time_order [3, 12_000] "
        GENERATE  ,,,Population
Again   ADVANCE   (INT(Delay(XN1,AC1,1)))
        PLUS      (Wake(XN1,AC1))
        TRANSFER  ,Again"

    cancellation_keeps_time_order [2, 300, 12_000] "
        GENERATE  ,,,Population
Again   ADVANCE   (Delay(XN1,AC1,0))
        PLUS      (Wake(XN1,AC1))
        DISPLACE  (XN1@Population+1),Again
        TRANSFER  ,Again"

    dedicated_slots_keep_time_order [2, 9] "
        GENERATE  ,,,Population
Again   TRANSFER  .5,,Other
        SEIZE     Left
        ADVANCE   (Delay(XN1,AC1,0))
        PLUS      (Wake(XN1,AC1))
        RELEASE   Left
        TRANSFER  ,Again
Other   SEIZE     Right
        ADVANCE   (Delay(XN1,AC1,0))
        PLUS      (Wake(XN1,AC1))
        RELEASE   Right
        TRANSFER  ,Again"
}
