//! How the cost of an operation grows with the length of its chain.
//!
//! `models/scaling/population.gps` explains how one compiled model serves every population.

#[macro_use]
mod harness;

use gpss::Model;
use harness::per_entry::count_entries;
use harness::rounds::{ROUND_COUNT, Rounds, measure_time};
use harness::table::Table;

const POPULATIONS: [u64; 4] = [1_000, 10_000, 100_000, 1_000_000];
const TIES: [u64; 4] = [1_000, 10_000, 100_000, 500_000];
/// The approximate total number of operations in one round.
const OPERATIONS_PER_ROUND: u64 = 1_000_000;
/// A population whose warm-up exceeds this ends its row, since a linear-time operation would take
/// hours.
const WARMUP_TIMEOUT_NANOSECONDS: f64 = 10e9;

struct Workload<M> {
    model: M,
    population: u64,
}

impl<M: Model> Workload<M> {
    fn warm_up(mut model: M, population: u64) -> Self {
        model.start(population).expect("the model runs without error");
        let mut workload = Self { model, population };
        workload.measure_round();
        workload
    }

    /// Runs one more round, and returns the nanoseconds per block entry.
    fn measure_round(&mut self) -> f64 {
        let Self { model, population } = self;
        let turn = model.report().value("Turn").and_then(|turn| turn.number().ok());
        let span = turn.expect("population.gps defines it")
            * OPERATIONS_PER_ROUND.div_ceil(*population) as f64;
        let (end, before) = (model.clock() + span, count_entries(model));
        let (stop, nanoseconds) = measure_time(|| model.run_until(end));
        stop.expect("the model runs without error");

        let live: u64 = model.report().blocks().map(|block| u64::from(block.current())).sum();
        let entered = count_entries(model) - before;
        assert!(live >= *population, "only {live} of {population} members are live");
        assert!(entered >= OPERATIONS_PER_ROUND, "the members made only {entered} block entries");
        nanoseconds / entered as f64
    }
}

fn measure_populations<M: Model>(construct: fn(u64) -> M, populations: [u64; 4]) -> Vec<String> {
    let try_warm_up = |population| {
        let (workload, nanoseconds) = measure_time(|| Workload::warm_up(construct(1), population));
        (nanoseconds <= WARMUP_TIMEOUT_NANOSECONDS).then_some(workload)
    };
    let mut workloads: Vec<_> = populations.into_iter().map_while(try_warm_up).collect();
    let rounds = Rounds::run(ROUND_COUNT, || {
        workloads.iter_mut().map(Workload::measure_round).collect::<Vec<_>>()
    });

    let mut cells: Vec<_> =
        (0..workloads.len()).map(|index| format!("{:.1}", rounds.get_median_cost(index))).collect();
    if workloads.len() == populations.len() {
        let steps = (1..workloads.len()).map(|index| rounds.get_median_ratio(index, index - 1));
        cells.push(format!("{:.2}", steps.fold(0.0, f64::max)));
    } else {
        cells.resize(populations.len() + 1, "too slow".into());
    }
    cells.push("at most 2".into());
    cells
}

macro_rules! measure_rows {
    ($table:ident; $($name:literal $populations:ident $path:tt)*) => {$(
        $table.measure_row($name, || {
            // A member of a family has a part as well.
            compile!(#[gpss(capacity = 2_100_000)] model from $path);
            measure_populations(model::Compiled::seeded, $populations)
        });
    )*};
}

fn main() {
    let mut table = Table::new(
        "Nanoseconds for each block entry by population, and the worst ratio between neighbours",
        &["Chain", "1,000", "10,000", "100,000", "1,000,000", "Worst ratio", "Target"],
    );
    measure_rows! { table;
        "Delay chain, many priorities"   POPULATIONS "benches/models/scaling/priorities.gps"
        "LEAVE, many amounts"            POPULATIONS "benches/models/scaling/amounts.gps"
        "Sorted LINK"                    POPULATIONS "benches/models/scaling/sorted_link.gps"
        "LINK by an expression"          POPULATIONS "benches/models/scaling/link_by_expression.gps"
        "UNLINK by a parameter"          POPULATIONS "benches/models/scaling/unlink_by_parameter.gps"
        "Line at a GATE"                 POPULATIONS "benches/models/scaling/gate.gps"
        "Line at a TRANSFER BOTH"        POPULATIONS "benches/models/scaling/both.gps"
        "FUNAVAIL with a line"           POPULATIONS "benches/models/scaling/outages.gps"
        "ASSEMBLE, many families"        POPULATIONS "benches/models/scaling/families.gps"
        "Shuffled tie, up to 500,000"    TIES        "benches/models/scaling/tie.gps"
        "Event list, skewed times"       POPULATIONS "benches/models/scaling/skewed.gps"
        "Event list, bimodal times"      POPULATIONS "benches/models/scaling/bimodal.gps"
        "Event list, integer times"      POPULATIONS "benches/models/scaling/integer_times.gps"
    }
}
