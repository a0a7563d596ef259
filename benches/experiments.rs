//! The clinic's 16 staffings by 30 replications, on one thread and on two.

mod harness;

use std::hint::black_box;

use harness::rounds::{Rounds, measure_time};
use harness::table::Table;

const ROUND_COUNT: usize = 21;

gpss::gpss! {
    model Clinic(clerks: u32 = 2, nurses: u32 = 3, doctors: u32 = 5) from "examples/clinic.gps";
}

fn measure_experiment(thread_count: usize, minutes: f64) -> f64 {
    let experiment = gpss::Experiment::new(|| Clinic::seeded(0))
        .threads(thread_count)
        .warmup(minutes / 4.0)
        .until(minutes)
        .metric("wait", |clinic| clinic.report().queues().map(|queue| queue.average_time()).sum())
        .sweep("clerks", 1..=2)
        .sweep("nurses", 2..=3)
        .sweep("doctors", 3..=6);
    measure_time(|| black_box(experiment.run().expect("the experiment is valid"))).1
}

fn main() {
    let mut table = Table::new(
        "The clinic's 16 staffings by 30 replications; the targets are 50 ms and 1.8 times",
        &["Each replication", "One thread", "Two threads", "Gain"],
    );
    for minutes in [480.0, 4_000.0, 20_000.0] {
        table.measure_row(&format!("{minutes} minutes"), || {
            let rounds = Rounds::run(ROUND_COUNT, || {
                [measure_experiment(1, minutes), measure_experiment(2, minutes)]
            });
            let format_time = |index| format!("{:.1} ms", rounds.get_median_cost(index) / 1e6);
            [format_time(0), format_time(1), format!("{:.2}", rounds.get_median_ratio(0, 1))]
        });
    }
}
