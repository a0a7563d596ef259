//! Runs a model between snapshots. The scratch crate compiles a copy.

use gpss::{Model, Snapshot};

/// The snapshot that the compiled model saves after one phase.
pub(crate) const SAVED_FILE: &str = "saved.snapshot";
/// The snapshot from which the compiled model runs a second phase.
pub(crate) const LOADED_FILE: &str = "loaded.snapshot";
/// Separates the journal of the first phase from the transcript of the second.
pub(crate) const SEPARATOR: &str = "second phase\n";

/// Runs `model` for a duration that `seed` determines, cancels some transactions, and runs on.
/// Returns the outcomes and the report.
pub(crate) fn run_phase(model: &mut impl Model, seed: u64) -> String {
    model.set_budget(20_000);
    let first = (0..=seed % 40).try_for_each(|_| model.step().map(drop));
    let numbers = (1 + seed % 7..100).step_by(7).filter(|_| seed % 2 == 1);
    let cancellations = Vec::from_iter(
        numbers.map(|number| model.cancel_transaction(number).map_err(|error| error.kind())),
    );
    let duration = if model.report().queues().count() > 0 { 9_000.0 } else { 30.0 };
    // A budget would end the run at another point under each strategy.
    model.set_budget(u64::MAX);
    let second = model.run_until(model.clock() + duration);
    let outcomes = (first.map_err(|error| error.kind()), second.map_err(|error| error.kind()));
    format!("{outcomes:?} {cancellations:?}\n{}", model.report())
}

#[allow(dead_code, reason = "only the scratch crate calls it")]
pub(crate) fn run_compiled(mut model: impl Model, seed: u64) {
    run_phase(&mut model, seed);
    std::fs::write(SAVED_FILE, model.save_snapshot().unwrap().as_bytes()).unwrap();
    model.restart();
    model.load_snapshot(&Snapshot::from_bytes(std::fs::read(LOADED_FILE).unwrap())).unwrap();
    eprint!("{SEPARATOR}{}", run_phase(&mut model, seed));
}
