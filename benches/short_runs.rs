//! The fixed costs of a run, which matter to many short replications.

#[macro_use]
mod harness;

use std::hint::black_box;

use gpss::{GpssWorld, Host, Model};
use harness::measure_mm1_cost;
use harness::rounds::{ROUND_COUNT, Rounds, measure_time};
use harness::table::Table;

compile!(mm1 from "benches/models/lines/mm1.gps");

const CUSTOMERS: u64 = 30;
const RUNS: u32 = 10_000;

/// Discards the warning about related streams, which each new model would print.
struct SilentHost;

impl Host for SilentHost {
    const OBSERVES: bool = false;

    fn warn(&mut self, _: std::fmt::Arguments<'_>) {}
}

fn run_model(model: &mut impl Model) {
    model.start(CUSTOMERS).expect("the model runs without error");
    black_box(model);
}

fn reseed_and_run(model: &mut impl Model, seed: u64) {
    model.reseed(seed);
    run_model(model);
}

fn measure_cost(replicate: impl FnMut(u64)) -> f64 {
    measure_time(|| (1..=RUNS.into()).for_each(replicate)).1 / f64::from(RUNS)
}

fn compare_modes(
    mut seeded: impl FnMut(u64),
    mut world: impl FnMut(u64),
    target: &str,
) -> [String; 3] {
    let rounds = Rounds::run(ROUND_COUNT, || {
        [measure_mm1_cost(), measure_cost(&mut seeded), measure_cost(&mut world)]
    });
    let format_cell = |index| {
        format!(
            "{:.0} ({:.2} µs)",
            rounds.get_median_ratio(index, 0),
            rounds.get_median_cost(index) / 1e3
        )
    };
    [format_cell(1), format_cell(2), target.into()]
}

fn main() {
    let mut table = Table::new(
        "The time for an M/M/1 of 30 customers, in customers of desque's",
        &["Job", "`seeded`", "`gpss_world`", "Target"],
    );
    table.measure_row("Construct, run and drop", || {
        let seeded = |seed| run_model(&mut mm1::Compiled::seeded(seed));
        let world = |_| run_model(&mut mm1::Compiled::new(GpssWorld::default(), SilentHost));
        compare_modes(seeded, world, "under 1,000")
    });
    table.measure_row("Reseed and run", || {
        let (mut seeded, mut world) = (mm1::Compiled::seeded(0), mm1::Compiled::gpss_world());
        compare_modes(
            |seed| reseed_and_run(&mut seeded, seed),
            |seed| reseed_and_run(&mut world, seed),
            "under 40",
        )
    });
}
