//! An experiment: the smallest staff for which a patient's total mean wait is under 15 minutes.

use gpss::experiment::Scenario;

gpss::gpss! {
    model Clinic(clerks: u32 = 2, nurses: u32 = 3, doctors: u32 = 5) from "examples/clinic.gps";
}

fn main() -> Result<(), gpss::experiment::Error> {
    let results = gpss::Experiment::new(|| Clinic::seeded(0))
        .replications(200)
        .confidence(0.999)
        .warmup(1_000.0)
        .until(4_000.0)
        .metric("wait", |clinic| clinic.report().queues().map(|queue| queue.mean_wait()).sum())
        .sweep("clerks", 1..=2)
        .sweep("nurses", 2..=3)
        .sweep("doctors", 3..=6)
        .run()?;
    let count_staff = |scenario: &Scenario| scenario.setting().map(|(_, staff)| staff).sum();
    let best = results.cheapest("wait", ..15.0, count_staff)?;
    let undecided = results.find_undecided("wait", ..15.0, count_staff)?;
    print!("{}", results.summary().with_selection("wait < 15", best).with_undecided(undecided));

    // The expected waits are from Erlang's C formula.
    for (staff, expected) in
        [([1, 2, 4], 49.8), ([2, 2, 5], 18.7), ([1, 3, 6], 18.6), ([2, 3, 5], 6.0)]
    {
        assert!(results.scenario(staff)?.estimate("wait")?.contains(expected), "{staff:?}");
    }
    assert_eq!(
        best.map(|scenario| scenario.to_string()).unwrap(),
        "clerks = 2, nurses = 3, doctors = 5"
    );
    assert!(!results.scenario([2, 3, 3])?.is_steady(), "three doctors are overloaded");
    Ok(())
}
