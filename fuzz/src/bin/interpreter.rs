//! Any model terminates, with the same result from the optimized and the reference interpreter.

#![no_main]

use std::fmt;
use std::sync::Arc;

use gpss::{ErrorKind, Generator, GpssWorld, Host, Model, Seeded};
use gpss_compiler::{Backend, Options, Plan};
use gpss_fuzz::{compile_text, create_empty_sandbox, get_small_limits, is_selected};
use gpss_interpreter::{Full, Interpreter, Profile, with_profile};
use libfuzzer_sys::Corpus;

/// An input with a longer report is tested, but not mutated: it would slow all later runs.
const MAX_KEPT_REPORT_BYTES: usize = 1 << 15;

/// A host that cancels the run after this many polls.
struct PollLimit(u32);

impl Host for PollLimit {
    const OBSERVES: bool = false;

    fn journal(&mut self, line: fmt::Arguments<'_>) {
        std::hint::black_box(line.to_string());
    }

    fn warn(&mut self, message: fmt::Arguments<'_>) {
        self.journal(message);
    }

    fn proceed(&mut self, _: f64, _: i64) -> bool {
        self.0 = self.0.saturating_sub(1);
        self.0 > 0
    }
}

/// Returns the transaction capacity and the step limit for `text`. Only a large run uses the ladder
/// queue, but it takes ten times as long.
fn choose_limits(text: &str) -> (u32, u64) {
    if is_selected(text.as_bytes(), 61) { (6_000, 20_000) } else { (150, 1_500) }
}

fn compile_plan(text: &str, backend: Backend) -> Option<Plan> {
    let capacity = Some(choose_limits(text).0);
    compile_text(text, Options { backend, capacity, ..get_small_limits() }).plan.ok()
}

/// Runs `plan`. Returns the kind of its error, and its result, explanation and report as text.
fn run_plan<G: Generator, P: Profile>(
    plan: Plan,
    generator: G,
    step_limit: Option<u64>,
) -> (Option<ErrorKind>, String) {
    let files = create_empty_sandbox();
    let mut model =
        Interpreter::<_, _, P>::with_files(Arc::new(plan), generator, PollLimit(2), files);
    model.get_engine_mut().get_batch_probe().forced_arrival_count = Some(20);
    step_limit.inspect(|&step_limit| model.set_budget(step_limit));
    let outcome = model.run_with(|_| {}).map_err(|error| error.kind());
    (outcome.err(), format!("{outcome:?} {:?}\n{}", model.explain(), model.report()))
}

fn compare_with_reference(text: &str, generator: impl Generator) -> Corpus {
    let Some(plan) = compile_plan(text, Backend::Reference) else { return Corpus::Keep };
    let step_limit = choose_limits(text).1;
    let (error, reference) = run_plan::<_, Full>(plan, generator.clone(), Some(step_limit));
    // A step limit prevents the batches of some models, so it is set only if it is needed.
    let is_limited = matches!(error, Some(ErrorKind::OutOfBudget | ErrorKind::Overdrawn));
    let plan = compile_plan(text, Backend::Interpreter).unwrap();
    let (other_error, optimized) = with_profile!(&plan, P => run_plan::<_, P>(plan, generator, is_limited.then_some(step_limit)));
    // The host is not polled at the same events by both.
    if ![error, other_error].contains(&Some(ErrorKind::Interrupted)) {
        assert!(optimized == reference, "{optimized}\ndiffers from the reference\n{reference}");
    }
    if reference.len() > MAX_KEPT_REPORT_BYTES { Corpus::Reject } else { Corpus::Keep }
}

gpss_fuzz::use_text_mutations!();

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    let text = String::from_utf8_lossy(bytes);
    match text.len() % 2 {
        0 => compare_with_reference(&text, GpssWorld::default()),
        _ => compare_with_reference(&text, Seeded::new(0)),
    }
});
