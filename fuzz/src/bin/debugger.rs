//! Any script of commands, on any model, runs with no panic or hang.
//!
//! An input is a model, a line `%%`, and the script.

#![no_main]

use std::cell::Cell;
use std::fmt::{self, Display};
use std::hint::black_box;
use std::rc::Rc;

use gpss_compiler::{Backend, Options};
use gpss_debugger::{Debugger, Failure, Mode, Monitor, Output};
use gpss_fuzz::{compile_text, create_empty_sandbox, get_small_limits};

const MAX_SCRIPT_LINES: usize = 40;

/// An output that interrupts a command when it is polled for the second time.
struct PollLimit(Cell<bool>);

impl Monitor for PollLimit {
    fn write_journal(&self, line: fmt::Arguments<'_>) {
        self.write_line(&line);
    }

    fn write_warning(&self, message: fmt::Arguments<'_>) {
        self.write_line(&message);
    }

    fn is_interrupted(&self) -> bool {
        self.0.replace(true)
    }
}

impl Output for PollLimit {
    fn write_line(&self, text: &dyn Display) {
        black_box(text.to_string());
    }

    fn write_failure(&self, failure: &Failure) {
        if let Failure::Compilation(error) = failure {
            black_box(error.diagnostic.render(&error.sources, true, false));
        }
    }
}

gpss_fuzz::use_text_mutations!();

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let Some((model, script)) = text.split_once("%%\n") else { return };
    let options =
        Options { is_debugged: true, backend: Backend::Interpreter, ..get_small_limits() };
    let Ok(plan) = compile_text(model, options).plan else { return };
    let mode = if model.len().is_multiple_of(2) { Mode::Seeded(1) } else { Mode::GpssWorld };
    let output = Rc::new(PollLimit(false.into()));
    let Ok(mut debugger) = Debugger::new(plan.into(), mode, create_empty_sandbox(), output.clone())
    else {
        return;
    };
    for line in script.lines().take(MAX_SCRIPT_LINES) {
        output.0.set(false);
        _ = debugger.execute_line(line);
    }
});
