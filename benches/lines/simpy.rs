//! Runs the M/M/1 that is written for SimPy.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use baseline::Summary;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/simpy_mm1.py");

/// Runs the script with `python`, and returns its summary and its nanoseconds per customer.
pub(crate) fn measure_simpy(python: &OsStr) -> (Summary, f64) {
    let output = Command::new(python).arg(SCRIPT).stderr(Stdio::inherit()).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {}: {error}", python.display()));
    assert!(
        output.status.success(),
        "the script failed: is SimPy installed for {}?",
        python.display()
    );
    let text = String::from_utf8_lossy(&output.stdout);
    let parse_value = |name: &str| {
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
        value.unwrap_or_else(|| panic!("the script printed no `{name}`"))
    };
    let summary = Summary {
        time_in_system: parse_value("time in system:"),
        utilization: parse_value("utilization:"),
    };
    (summary, parse_value("nanoseconds for each customer:"))
}
