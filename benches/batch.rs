//! Batch execution beside the event loop, on models that have no peer and on short runs.

#[macro_use]
mod harness;

use std::hint::black_box;

use gpss::{Console, Host, Model, Seeded};
use harness::per_entry::{CAPTION, Length, measure_mode_speeds};
use harness::rounds::{ROUND_COUNT, Rounds, measure_time};
use harness::table::Table;

compile!(mm1 from "benches/models/lines/mm1.gps");
compile!(tandem from "benches/models/lines/tandem.gps");
compile!(network from "benches/models/lines/network.gps");
compile!(thirty from "benches/models/lines/thirty_servers.gps");

const CUSTOMER_COUNTS: [u64; 5] = [30, 100, 200, 500, 5000];
const CUSTOMERS_PER_ROUND: u64 = 500_000;

/// Observes every event at no cost, which selects the event loop.
struct EventLoop;

impl Host for EventLoop {}

/// Returns the nanoseconds of one run of `customer_count` customers. Each run reseeds the model of
/// the previous one if `is_reused`, and otherwise creates its own.
fn measure_runs<M: Model>(create: fn(u64) -> M, customer_count: u64, is_reused: bool) -> f64 {
    let (run_count, mut reused) = (CUSTOMERS_PER_ROUND / customer_count, create(0));
    let run = |model: &mut M| {
        _ = black_box(model.start(customer_count).expect("the model runs without error"))
    };
    let ((), nanoseconds) = measure_time(|| {
        for seed in 0..run_count {
            if is_reused {
                reused.reseed(seed);
                run(&mut reused);
            } else {
                run(&mut create(seed));
            }
        }
    });
    nanoseconds / run_count as f64
}

fn compare_runs<B: Model, E: Model>(
    batched: fn(u64) -> B,
    unbatched: fn(u64) -> E,
    is_reused: bool,
) -> [String; 5] {
    CUSTOMER_COUNTS.map(|count| {
        let costs =
            || [measure_runs(unbatched, count, is_reused), measure_runs(batched, count, is_reused)];
        Rounds::run(ROUND_COUNT, costs).format_speed(1)
    })
}

macro_rules! measure_models {
    ($table:ident; $($name:literal $path:tt)*) => {$(
        $table.measure_row($name, || {
            compile!(model from $path);
            let unbatched = model::Compiled::new(Seeded::new(1), EventLoop);
            measure_mode_speeds(model::Compiled::seeded(1), unbatched, Length::OwnStart)
        });
    )*};
}

macro_rules! measure_run_lengths {
    ($table:ident; $($name:literal $module:ident)*) => {$(
        for (suffix, is_reused) in [("reseeded", true), ("new model", false)] {
            $table.measure_row(&format!("{}, {suffix}", $name), || {
                let batched = |seed| $module::Compiled::new(Seeded::new(seed), Console);
                compare_runs(batched, |seed| $module::Compiled::new(Seeded::new(seed), EventLoop), is_reused)
            });
        }
    )*};
}

fn main() {
    let mut table = Table::new(CAPTION, &["Model", "Batches", "Event loop"]);
    measure_models! { table;
        "Inspection"      "benches/models/networks/inspection.gps"
        "Filling station" "benches/models/networks/filling_station.gps"
        "Ticket office"   "benches/models/networks/ticket_office.gps"
        "Conveyor"        "benches/models/networks/conveyor.gps"
        "Tool crib"       "benches/models/networks/tool_crib.gps"
        "Shared clock"    "benches/models/networks/shared_clock.gps"
    }
    let mut table = Table::new(
        "Speed as a multiple of the event loop's, by the number of customers in a run",
        &["Model", "30", "100", "200", "500", "5,000"],
    );
    measure_run_lengths! { table;
        "M/M/1" mm1
        "Ten in tandem" tandem
        "Two sources" network
        "30 servers" thirty
    }
}
