//! Runs a model and writes its observable state as text. The scratch crate compiles a copy.

use gpss::{Model, Stop};

/// Runs `model`'s commands, then clears it and runs it briefly again. Passes the transcript to
/// `write` and each report to `on_report`. Returns the outcome of the commands.
pub(crate) fn write_transcript(
    mut model: impl Model,
    write: &dyn Fn(&str),
    on_report: &mut dyn FnMut(gpss::Report<'_>),
) -> Result<Stop, gpss::Error> {
    let mut write_report = |report: gpss::Report<'_>| {
        write(&report.to_string());
        on_report(report);
    };
    let outcome = model.run_with(&mut write_report as &mut dyn FnMut(gpss::Report<'_>));
    write_outcome(&model, outcome, write, &mut write_report);
    model.clear();
    let rerun_outcome = model.step().and_then(|_| model.run_until(model.clock() + 20.0));
    write_outcome(&model, rerun_outcome, write, &mut write_report);
    outcome
}

/// Writes `outcome` and the final report.
fn write_outcome(
    model: &dyn Model,
    outcome: Result<Stop, gpss::Error>,
    write: &dyn Fn(&str),
    write_report: &mut dyn FnMut(gpss::Report<'_>),
) {
    let outcome = outcome.map_err(|error| error.kind());
    write(&format!("{outcome:?} {:?}", model.explain()));
    write_report(model.report());
}

#[allow(dead_code, reason = "only the scratch crate calls it")]
pub(crate) fn run_compiled(model: impl Model, _seed: u64) {
    _ = write_transcript(model, &|text| eprintln!("{text}"), &mut |_| {});
}
