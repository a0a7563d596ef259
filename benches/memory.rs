//! Resident memory.
//!
//! No model is dropped, or the next could use its pages again and seem to need none.

#[macro_use]
mod harness;

use std::cell::LazyCell;
use std::hint::black_box;

use harness::table::Table;

compile!(#[gpss(allow(overload))] default_capacity from "benches/models/lines/overloaded.gps");
compile!(#[gpss(allow(overload), capacity = 1024)] small_capacity from "benches/models/lines/overloaded.gps");

const EXTRA_CAPACITY: f64 = 1_048_576.0 - 1024.0;

fn get_resident_bytes() -> f64 {
    memory_stats::memory_stats().expect("this system reports memory").physical_mem as f64
}

fn leak_model<M>(model: M) -> &'static mut M {
    black_box(Box::leak(Box::new(model)))
}

/// Returns the resident bytes of a new model, averaged over several because memory is paged.
fn measure_new_model<M: 'static>(construct: fn(u64) -> M) -> f64 {
    const COPIES: u32 = 16;
    // The first construction also pages in the code.
    leak_model(construct(0));
    let before = get_resident_bytes();
    for seed in 1..=COPIES {
        leak_model(construct(seed.into()));
    }
    (get_resident_bytes() - before) / f64::from(COPIES)
}

/// Returns the resident bytes per additional waiting transaction.
fn measure_waiting_transaction() -> f64 {
    let model = leak_model(default_capacity::Compiled::seeded(1));
    let [early, late] = [50_000.0, 950_000.0].map(|time| {
        model.run_until(time).expect("the queue fits");
        (get_resident_bytes(), model.queues().line.content() as f64)
    });
    (late.0 - early.0) / (late.1 - early.1)
}

fn main() {
    let mut table = Table::new(
        "Resident memory of an overloaded single-server queue",
        &["For", "Bytes", "Target"],
    );
    let default_capacity = LazyCell::new(|| measure_new_model(default_capacity::Compiled::seeded));
    let small_capacity = LazyCell::new(|| measure_new_model(small_capacity::Compiled::seeded));
    table.measure_row("A new model, default capacity", || {
        [format!("{:.0}", *default_capacity), String::new()]
    });
    table.measure_row("A new model, capacity 1,024", || {
        [format!("{:.0}", *small_capacity), String::new()]
    });
    table.measure_row("Each unused transaction slot", || {
        [
            format!("{:.2}", (*default_capacity - *small_capacity).max(0.0) / EXTRA_CAPACITY),
            "0".into(),
        ]
    });
    table.measure_row("Each waiting transaction", || {
        [format!("{:.1}", measure_waiting_transaction()), "at most 48".into()]
    });
}
