//! Runs a model in the interpreter: as the reference, and as the `gpss` command does.

use std::sync::Arc;

use gpss::{Error, ErrorKind, Generator, Report, Stop};
use gpss_compiler::{Backend, Options, Plan};
use gpss_interpreter::{Full, Interpreter, Profile, with_profile};

use super::coverage::Coverage;
use super::model::RandomModel;
use super::transcript::write_transcript;
use crate::interpreter::compile_plan;
use crate::journal::{Entry, Journal};

/// More transactions than any model with no `capacity` option needs.
const REFERENCE_CAPACITY: u32 = 1 << 16;
/// No model has enough queues, entities or cells to justify one of these errors.
const CAPACITY_ERRORS: [ErrorKind; 4] = [
    ErrorKind::TooManyQueues,
    ErrorKind::TooManyEntities,
    ErrorKind::TooLarge,
    ErrorKind::OutOfMemory,
];

pub(crate) fn compile_reference_plan(model: &RandomModel) -> Result<Arc<Plan>, String> {
    let options = model.to_options();
    // If the reference used the compiler's estimate, an estimate that is too low would go unseen.
    let capacity = options.capacity.or(Some(REFERENCE_CAPACITY));
    let options = Options { backend: Backend::Reference, capacity, ..options };
    compile_plan(&model.text, &options)
}

pub(crate) fn compile_command_plan(model: &RandomModel) -> Result<Arc<Plan>, String> {
    compile_plan(&model.text, &Options { backend: Backend::Interpreter, ..model.to_options() })
}

pub(crate) fn create_interpreter<G: Generator, P: Profile>(
    plan: &Arc<Plan>,
    generator: G,
) -> Interpreter<G, Journal, P> {
    Interpreter::with_files(Arc::clone(plan), generator, Journal::default(), Default::default())
}

/// Returns the transcript of `plan` with every feature enabled, and adds the run to `coverage`.
pub(crate) fn run_reference<G: Generator>(
    plan: &Arc<Plan>,
    generator: G,
    coverage: &mut Coverage,
) -> Result<String, String> {
    let mut entry_count = 0;
    let (outcome, transcript) = run_plan::<G, Full>(plan, generator, &mut |report| {
        entry_count = coverage.record_report(report).max(entry_count);
    });
    coverage.record_run(outcome.err().map(|error| error.kind()), entry_count);
    match outcome {
        // Every back end has the capacities that the compiler computed, so they would agree.
        Err(error) if CAPACITY_ERRORS.contains(&error.kind()) => {
            Err(format!("a computed capacity is too low: {error}"))
        }
        _ => Ok(transcript),
    }
}

/// Returns the transcript of `plan`, with the fastest profile that supports it.
pub(crate) fn run_as_command<G: Generator>(plan: &Arc<Plan>, generator: G) -> String {
    with_profile!(plan, P => run_plan::<G, P>(plan, generator, &mut |_| {}).1)
}

fn run_plan<G: Generator, P: Profile>(
    plan: &Arc<Plan>,
    generator: G,
    on_report: &mut dyn FnMut(Report<'_>),
) -> (Result<Stop, Error>, String) {
    let journal = Journal::default();
    let model = Interpreter::<_, _, P>::with_files(
        Arc::clone(plan),
        generator,
        journal.clone(),
        Default::default(),
    );
    let write = |text: &str| journal.push_entry(Entry::Line(text.to_owned()));
    let outcome = write_transcript(model, &write, on_report);
    // This is the format of the compiled model's host.
    let lines = journal.get_entries().into_iter().map(|entry| match entry {
        Entry::Line(line) => format!("{line}\n"),
        Entry::Warning(message) => format!("warning: {message}\n"),
    });
    (outcome, lines.collect())
}
