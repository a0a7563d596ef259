//! Code that the benchmarks share.

#![allow(dead_code, unused_macros, reason = "each benchmark uses only a part")]

pub(crate) mod per_entry;
pub(crate) mod rounds;
pub(crate) mod table;

/// Returns the nanoseconds per customer of the M/M/1 in `baseline`, the reference implementation.
pub(crate) fn measure_mm1_cost() -> f64 {
    const CUSTOMERS: u64 = 1_000_000;
    rounds::measure_time(|| baseline::MM1.run(CUSTOMERS)).1 / CUSTOMERS as f64
}

/// Compiles a model as `$module::Compiled`. Modules are what rustc optimises in parallel.
macro_rules! compile {
    ($(#[$($option:tt)*])* $module:ident from $path:tt) => {
        mod $module {
            gpss::gpss! { $(#[$($option)*])* pub(crate) model Compiled from $path; }
        }
    };
}

/// Passes the name, run length and path of each application model to `$callback`. The own STARTs of
/// those in `tests` are too short to time.
macro_rules! with_application_models {
    ($callback:ident) => {
        $callback! {
            "Machine shop"       Length::OwnStart, "benches/models/machine_shop.gps";
            "Routed shop"        Length::OwnStart, "benches/models/routed_shop.gps";
            "Cannery"            Length::OwnStart, "benches/models/cannery.gps";
            "Cell switch"        Length::OwnStart, "benches/models/cell_switch.gps";
            "Border post"        Length::OwnStart, "benches/models/border_post.gps";
            "Controller"         Length::OwnStart, "benches/models/controller.gps";
            "Couriers"           Length::OwnStart, "benches/models/couriers.gps";
            "Cycle works"        Length::OwnStart, "benches/models/cycle_works.gps";
            "Post office"        Length::OwnStart, "benches/models/post_office.gps";
            "Print room"         Length::OwnStart, "benches/models/print_room.gps";
            "Quarry"             Length::OwnStart, "benches/models/quarry.gps";
            "Road works"         Length::OwnStart, "benches/models/road_works.gps";
            "Stockroom"          Length::OwnStart, "benches/models/stockroom.gps";
            "Job shop"           Length::Terminations(500_000), "tests/models/working/job_shop.gps";
            "Assembly"           Length::Terminations(500_000), "tests/models/working/assembly.gps";
            "Breakdowns"         Length::Terminations(500_000), "tests/models/working/breakdowns.gps";
            "Call centre"        Length::Terminations(500_000), "tests/models/working/call_centre.gps";
            "Clinic"             Length::Terminations(500_000), "tests/models/working/clinic.gps";
            "Harbour"            Length::Terminations(500_000), "tests/models/working/harbour.gps";
            "Supermarket"        Length::Terminations(500_000), "tests/models/working/supermarket.gps";
            "Time sharing"       Length::Terminations(500_000), "tests/models/working/time_sharing.gps";
            "Varied, 500 blocks" Length::OwnStart, "benches/models/varied.gps";
        }
    };
}
