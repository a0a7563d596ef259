//! Speed per block entry, which compares any model with the reference M/M/1.

use gpss::Model;

use super::measure_mm1_cost;
use super::rounds::{ROUND_COUNT, Rounds, measure_time};

pub(crate) const CAPTION: &str = "Speed for each block entry, as a multiple of desque's on M/M/1";
const ENTRIES_PER_CUSTOMER: f64 = 7.0;

#[derive(Clone, Copy)]
pub(crate) enum Length {
    OwnStart,
    Terminations(u64),
}

pub(crate) fn count_entries(model: &impl Model) -> u64 {
    model.report().blocks().map(|block| block.entries()).sum()
}

fn measure_cost_per_entry(model: &mut impl Model, length: Length) -> f64 {
    model.restart();
    let (stop, nanoseconds) = measure_time(|| match length {
        Length::OwnStart => model.run(),
        Length::Terminations(count) => model.start(count),
    });
    stop.expect("the model runs without error");
    nanoseconds / count_entries(model) as f64
}

/// Measures one model under its two constructors, and returns a table cell for each.
pub(crate) fn measure_mode_speeds(
    mut seeded: impl Model,
    mut world: impl Model,
    length: Length,
) -> [String; 2] {
    let rounds = Rounds::run(ROUND_COUNT, || {
        [
            measure_mm1_cost() / ENTRIES_PER_CUSTOMER,
            measure_cost_per_entry(&mut seeded, length),
            measure_cost_per_entry(&mut world, length),
        ]
    });
    [rounds.format_speed(1), rounds.format_speed(2)]
}
