//! Compares the transcripts of a model's back ends with that of the reference interpreter.

use gpss::{GpssWorld, Seeded};
use gpss_interpreter::{Profile, Standard};

use super::coverage::Coverage;
use super::interpreted::{
    compile_command_plan, compile_reference_plan, run_as_command, run_reference,
};
use super::model::RandomModel;
use super::scratch::ScratchCrate;

/// Compares the command's interpreter with the reference under both generators. If `model` has been
/// built in `scratch`, compares the compiled model too. Returns the first difference as the error.
pub(crate) fn compare_back_ends(
    model: &RandomModel,
    scratch: Option<&ScratchCrate>,
    coverage: &mut Coverage,
) -> Result<(), String> {
    let (reference, command) = (compile_reference_plan(model)?, compile_command_plan(model)?);
    coverage.record_model(Standard::supports(&command));
    let (world, seeded) = (GpssWorld::default, || <Seeded>::new(model.seed));
    for (constructor, expected, interpreted) in [
        (
            "gpss_world",
            run_reference(&reference, world(), coverage)?,
            run_as_command(&command, world()),
        ),
        (
            "seeded",
            run_reference(&reference, seeded(), coverage)?,
            run_as_command(&command, seeded()),
        ),
    ] {
        compare_transcripts(&expected, &interpreted)
            .map_err(|error| format!("the command's interpreter, with `{constructor}`: {error}"))?;
        if let Some(scratch) = scratch {
            compare_transcripts(&expected, &scratch.run_model(model.seed, constructor)?)
                .map_err(|error| format!("the compiled model, with `{constructor}`: {error}"))?;
        }
    }
    Ok(())
}

pub(crate) fn compare_transcripts(expected: &str, actual: &str) -> Result<(), String> {
    let [expected, actual] = [expected, actual].map(|text| Vec::from_iter(text.lines()));
    let mut indices = 0..expected.len().max(actual.len());
    let Some(index) = indices.find(|&index| expected.get(index) != actual.get(index)) else {
        return Ok(());
    };
    let [expected, actual] =
        [expected, actual].map(|lines| lines.get(index).copied().unwrap_or("(none)"));
    Err(format!("line {} differs\nexpected: {expected}\n  actual: {actual}", index + 1))
}
