//! Compiled models compared with equivalent programs for another simulator.

#[macro_use]
#[path = "../harness/mod.rs"]
mod harness;
mod simpy;

use baseline::{
    Holds, Line, MM1, Network, Node, Summary, run_blocking, run_erlang_a, run_job_shop,
    run_preemption,
};
use gpss::Model;
use harness::rounds::{ROUND_COUNT, Rounds, measure_time};
use harness::table::Table;

compile!(mm1 from "benches/models/lines/mm1.gps");
compile!(thirty from "benches/models/lines/thirty_servers.gps");
compile!(thousand from "benches/models/lines/thousand_servers.gps");
compile!(tandem from "benches/models/lines/tandem.gps");
compile!(mixed from "benches/models/lines/mixed.gps");
compile!(network from "benches/models/lines/network.gps");
compile!(finite from "benches/models/lines/finite.gps");
compile!(loss from "benches/models/lines/loss.gps");
compile!(rework from "benches/models/lines/rework.gps");
compile!(job_shop from "tests/models/working/job_shop.gps");
compile!(preemption from "benches/models/lines/preemption.gps");
compile!(blocking from "benches/models/lines/blocking.gps");
compile!(erlang_a from "benches/models/lines/erlang_a.gps");
compile!(held from "benches/models/lines/hold.gps");

const THIRTY: Line = Line { arrival_rate: 27.0, stages: &[(30, 1.0)] };
const THOUSAND: Line = Line { arrival_rate: 980.0, stages: &[(1000, 1.0)] };
const TANDEM: Line = Line { arrival_rate: 0.9, stages: &[(1, 1.0); 10] };
const MIXED: Line = Line { arrival_rate: 1.0, stages: &[(1, 0.8), (4, 3.4), (1, 0.7), (8, 7.2)] };

const LAST_NODE: Node =
    Node { server_count: 1, mean_service: 1.0, max_waiting: None, next: None, branch: None };
const NETWORK: Network = Network {
    sources: &[(2.0, 0), (2.5, 1)],
    nodes: &[
        Node { mean_service: 1.6, next: Some(2), ..LAST_NODE },
        Node { server_count: 2, mean_service: 4.0, next: Some(2), ..LAST_NODE },
        Node { next: Some(3), branch: Some((0.3, 4)), ..LAST_NODE },
        Node { mean_service: 1.3, ..LAST_NODE },
        Node { mean_service: 3.0, ..LAST_NODE },
    ],
};
const REWORK: Network = Network {
    sources: &[(2.0, 0)],
    nodes: &[
        Node { mean_service: 1.2, next: Some(1), ..LAST_NODE },
        Node { server_count: 3, mean_service: 3.0, next: Some(2), ..LAST_NODE },
        Node { mean_service: 0.9, next: Some(3), branch: Some((0.25, 1)), ..LAST_NODE },
        Node { mean_service: 1.3, branch: Some((0.15, 0)), ..LAST_NODE },
    ],
};
const FINITE: Network =
    Network { sources: &[(1.0, 0)], nodes: &[Node { max_waiting: Some(5), ..LAST_NODE }] };
const LOSS: Network = Network {
    sources: &[(0.25, 0)],
    nodes: &[Node { server_count: 5, max_waiting: Some(0), ..LAST_NODE }],
};

/// The services in one run of a line, so that a longer line has fewer customers.
const SERVICES: u64 = 5_000_000;

type Cells = [String; 5];
/// `seeded` and `gpss_world`.
type Constructors<S, W> = (fn() -> S, fn() -> W);

fn assert_near(statistic: &str, own: f64, peer_result: f64, tolerance: f64) {
    let is_near = (own / peer_result - 1.0).abs() <= tolerance;
    assert!(
        is_near,
        "the workloads differ: {statistic} is {own} here and {peer_result} in the peer"
    );
}

/// Returns a model after its run, and its nanoseconds per customer, including construction.
fn run_model<M: Model>(construct: fn() -> M, customers: u64) -> (M, f64) {
    let (model, nanoseconds) = measure_time(|| {
        let mut model = construct();
        model.start(customers).expect("the model runs without error");
        model
    });
    (model, nanoseconds / customers as f64)
}

fn measure_model<M: Model>(construct: fn() -> M, customers: u64) -> (Summary, f64) {
    let (model, nanoseconds) = run_model(construct, customers);
    let report = model.report();
    let single =
        report.facilities().map(|facility| (facility.average_time(), facility.utilization()));
    let multiple = report.storages().map(|storage| (storage.average_time(), storage.utilization()));
    let (services, loads): (Vec<f64>, Vec<f64>) = single.chain(multiple).unzip();
    let time_in_system = report.queues().map(|queue| queue.average_time()).chain(services).sum();
    let utilization = loads.iter().sum::<f64>() / loads.len() as f64;
    (Summary { time_in_system, utilization }, nanoseconds)
}

fn compare_with_peer<S: Model, W: Model>(
    (seeded, world): Constructors<S, W>,
    customers: u64,
    peer: impl Fn() -> (Summary, f64),
    targets: [&str; 2],
) -> Cells {
    let rounds = Rounds::run(ROUND_COUNT, || {
        let runs = [peer(), measure_model(seeded, customers), measure_model(world, customers)];
        let [(peer_result, _), (seeded, _), (world, _)] = &runs;
        assert_near("utilisation", seeded.utilization, peer_result.utilization, 0.02);
        assert_near("utilisation", world.utilization, peer_result.utilization, 0.02);
        // Not under `gpss_world`, whose streams start out correlated enough to shorten the waits.
        assert_near("the time in system", seeded.time_in_system, peer_result.time_in_system, 0.1);
        runs.map(|(_, cost)| cost)
    });
    format_cells(&rounds, targets)
}

fn format_cells(rounds: &Rounds, targets: [&str; 2]) -> Cells {
    let [for_seeded, for_world] = targets.map(String::from);
    [
        format!("{:.1} ns", rounds.get_median_cost(0)),
        rounds.format_speed(1),
        for_seeded,
        rounds.format_speed(2),
        for_world,
    ]
}

fn compare_with_desque<S: Model, W: Model>(
    constructors: Constructors<S, W>,
    line: &Line,
    targets: [&str; 2],
) -> Cells {
    let customers = SERVICES / line.stages.len() as u64;
    let peer = || {
        let (summary, nanoseconds) = measure_time(|| line.run(customers));
        (summary, nanoseconds / customers as f64)
    };
    compare_with_peer(constructors, customers, peer, targets)
}

/// Returns the mean of a model's only table and its nanoseconds per customer.
fn measure_tabulated_model<M: Model>(construct: fn() -> M, customers: u64) -> (f64, f64) {
    let (model, nanoseconds) = run_model(construct, customers);
    (model.report().tables().map(|table| table.mean()).sum(), nanoseconds)
}

fn compare_with_network<S: Model, W: Model>(
    constructors: Constructors<S, W>,
    network: &Network,
    target: &str,
) -> Cells {
    let customers = SERVICES / network.nodes.len() as u64;
    compare_tabulated_model(constructors, customers, |count| network.run(count), target)
}

/// `run_peer` returns the mean time in the system of the given number of customers.
fn compare_tabulated_model<S: Model, W: Model>(
    (seeded, world): Constructors<S, W>,
    customers: u64,
    run_peer: impl Fn(u64) -> f64,
    target: &str,
) -> Cells {
    let rounds = Rounds::run(ROUND_COUNT, || {
        let (peer_result, peer_time) = measure_time(|| run_peer(customers));
        let (own_result, seeded_time) = measure_tabulated_model(seeded, customers);
        assert_near("the time in system", own_result, peer_result, 0.1);
        [peer_time / customers as f64, seeded_time, measure_tabulated_model(world, customers).1]
    });
    format_cells(&rounds, [target, ""])
}

fn measure_hold_model() -> Cells {
    const PENDING: u32 = 1_000_000;
    const END: u32 = 10;
    // The peer takes seconds over each round.
    let rounds = Rounds::run(3, || {
        let (peer, peer_time) = measure_time(|| Holds::run(PENDING, END.into()));
        let (model, own_time) = measure_time(|| {
            let mut model = held::Compiled::seeded(1);
            model.start(END.into()).expect("the model runs without error");
            model
        });
        let (blocks, peer_hold_count) = (model.blocks(), peer.count() as f64);
        let own_hold_count = blocks.held.entries() as f64;
        assert_eq!(blocks.pending.current(), PENDING);
        assert_near("the number of holds", own_hold_count, peer_hold_count, 0.01);
        [peer_time / peer_hold_count, own_time / own_hold_count]
    });
    [
        format!("{:.1} ns", rounds.get_median_cost(0)),
        rounds.format_speed(1),
        "10".into(),
        "".into(),
        "".into(),
    ]
}

macro_rules! list_constructors {
    ($module:ident) => {
        (|| $module::Compiled::seeded(1), $module::Compiled::gpss_world)
    };
}

fn main() {
    let mut table = Table::new(
        "Speed as a multiple of the peer's, which is desque unless named; times are for a customer or hold",
        &["Model", "Peer", "`seeded`", "Target", "`gpss_world`", "Target"],
    );
    table.measure_row("M/M/1", || {
        compare_with_desque(list_constructors!(mm1), &MM1, ["9.5", "1.4"])
    });
    table.measure_row("30 servers", || {
        compare_with_desque(list_constructors!(thirty), &THIRTY, ["6.3", "1.6"])
    });
    table.measure_row("1,000 servers", || {
        compare_with_desque(list_constructors!(thousand), &THOUSAND, ["6.5", "2.5"])
    });
    table.measure_row("Ten in tandem", || {
        compare_with_desque(list_constructors!(tandem), &TANDEM, ["12", "1.6"])
    });
    table.measure_row("Mixed line", || {
        compare_with_desque(list_constructors!(mixed), &MIXED, ["10", "1.25"])
    });
    table.measure_row("Two sources", || {
        compare_with_network(list_constructors!(network), &NETWORK, "8.5")
    });
    table.measure_row("Finite queue", || {
        compare_with_network(list_constructors!(finite), &FINITE, "6")
    });
    table.measure_row("Loss system", || compare_with_network(list_constructors!(loss), &LOSS, "5"));
    table.measure_row("Rework loops", || {
        compare_with_network(list_constructors!(rework), &REWORK, "3")
    });
    table.measure_row("Job shop", || {
        compare_tabulated_model(list_constructors!(job_shop), SERVICES / 4, run_job_shop, "2")
    });
    table.measure_row("Preemption", || {
        compare_tabulated_model(list_constructors!(preemption), SERVICES, run_preemption, "2")
    });
    table.measure_row("Blocking", || {
        compare_tabulated_model(list_constructors!(blocking), SERVICES / 3, run_blocking, "2")
    });
    table.measure_row("Erlang A", || {
        compare_tabulated_model(list_constructors!(erlang_a), SERVICES, run_erlang_a, "2")
    });
    table.measure_row("Hold, a million pending", measure_hold_model);
    if let Some(python) = std::env::var_os("GPSS_SIMPY_PYTHON") {
        let peer = || simpy::measure_simpy(&python);
        table.measure_row("M/M/1 beside SimPy", || {
            compare_with_peer(list_constructors!(mm1), SERVICES, peer, ["", ""])
        });
    }
}
