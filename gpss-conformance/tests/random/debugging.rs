//! The debugger's pauses, inspections and steps backwards change no result.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::rc::Rc;

use gpss::{ErrorKind, Generator, GpssWorld, Model, Seeded};
use gpss_compiler::{Backend, Options};
use gpss_debugger::{Debugger, Failure, Mode, Monitor, Output};
use gpss_interpreter::Interpreter;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::interpreted::compile_command_plan;
use super::model::RandomModel;
use crate::interpreter::compile_plan;
use crate::journal::Journal;

const MAX_STEPS: u64 = 30_000;

#[derive(Default)]
struct Recorder(RefCell<String>);

impl Monitor for Recorder {
    fn write_journal(&self, _: fmt::Arguments<'_>) {}

    fn write_warning(&self, _: fmt::Arguments<'_>) {}

    fn is_interrupted(&self) -> bool {
        false
    }
}

impl Output for Recorder {
    fn write_line(&self, text: &dyn Display) {
        *self.0.borrow_mut() += &format!("{text}\n");
    }

    fn write_failure(&self, failure: &Failure) {
        match failure {
            Failure::Compilation(error) => self.write_line(&format_args!("error: {error}")),
            Failure::Message(message) => self.write_line(&format_args!("error: {message}")),
        }
    }
}

/// Returns a function that executes lines in a new debugger, and returns their output.
fn start_debugger(model: &RandomModel, mode: Mode) -> Result<impl FnMut(&str) -> String, String> {
    let plan = compile_plan(
        &model.text,
        &Options { backend: Backend::Interpreter, is_debugged: true, ..model.to_options() },
    )?;
    let recorder = Rc::new(Recorder::default());
    let mut debugger = Debugger::new(plan, mode, Default::default(), recorder.clone())?;
    Ok(move |lines: &str| {
        lines.lines().for_each(|line| _ = debugger.execute_line(line));
        recorder.0.take()
    })
}

fn compare_outputs(subject: &str, actual: &str, expected: &str) -> Result<(), String> {
    let difference = actual.lines().zip(expected.lines()).find(|(left, right)| left != right);
    if actual == expected { Ok(()) } else { Err(format!("{subject} differs: {difference:?}")) }
}

/// Returns the number of states that were compared.
pub(crate) fn compare_with_direct_run(model: &RandomModel) -> Result<usize, String> {
    match model.seed % 3 {
        0 => compare_in_mode(model, GpssWorld::default(), Mode::GpssWorld),
        _ => compare_in_mode(model, Seeded::new(model.seed), Mode::Seeded(model.seed)),
    }
}

fn compare_in_mode<G: Generator>(
    model: &RandomModel,
    generator: G,
    mode: Mode,
) -> Result<usize, String> {
    let mut direct = Interpreter::new(compile_command_plan(model)?, generator, Journal::default());
    let Ok(mut execute) = start_debugger(model, mode) else {
        return direct.explain().map(|_| 0).ok_or("only the debugger fails to start".to_owned());
    };
    let (mut rng, block_count) =
        (Xoshiro256PlusPlus::seed_from_u64(model.seed), direct.report().blocks().count());
    let mut comparison_count = 0;
    for _ in 0..3 {
        let (block, number, time) = (
            rng.random_range(1..=block_count),
            rng.random_range(1..20),
            rng.random_range(0.0..50.0),
        );
        execute(&format!(
            "STOP ,{block}\nSTOP AT {time}\nWATCH N{block}+Q1+X1>{number}\nSTEP 500\nSTEP 500\nWHY {number}\nSHOW RN1\nSTOP ,,OFF\nSTOP AT OFF\nWATCH OFF"
        ));
        (0..12).for_each(|_| _ = execute(&format!("STEP {}", rng.random_range(1..40))));
        let message = execute(&format!("BACK {}", rng.random_range(1..100)));
        let position =
            message.split(' ').skip_while(|&word| word != "after").nth(1).ok_or(message.clone())?;
        // One more step checks that the pending events are equal too.
        let (inspection, mut fresh) = ("LIST\nREPORT\nSTEP 7\nLIST", start_debugger(model, mode)?);
        fresh(&format!("STEP {position}"));
        compare_outputs(
            &format!("the state at entry {position}"),
            &execute(inspection),
            &fresh(inspection),
        )?;
        comparison_count += 1;
    }
    direct.set_budget(MAX_STEPS);
    let result = direct.run_with(|_| {});
    // Where a zero-time loop is detected depends on the pauses.
    if result.is_err_and(|error| {
        matches!(
            error.kind(),
            ErrorKind::OutOfBudget
                | ErrorKind::Overdrawn
                | ErrorKind::NoStart
                | ErrorKind::ZeroTimeLoop
                | ErrorKind::ClockTooLarge
        )
    }) {
        return Ok(comparison_count);
    }
    // A replay has none of the pauses above, so these steps add some before the final run.
    (0..100).for_each(|_| _ = execute(&format!("STEP {}", rng.random_range(1..9))));
    let ending = execute("CONTINUE");
    if let Err(error) = result
        && !ending.contains(&error.to_string())
    {
        return Err(format!("expected `{error}`, and found `{ending}`"));
    }
    compare_outputs("the final report", &execute("REPORT"), &format!("{}\n", direct.report()))
        .map(|()| comparison_count + 1)
}
