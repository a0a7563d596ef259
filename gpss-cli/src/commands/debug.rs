//! `gpss debug`: reads commands from a terminal or a pipe.

mod prompt;

use std::cell::Cell;
use std::fmt::{self, Display};
use std::io::{self, BufRead, IsTerminal, Read};
use std::path::Path;
use std::rc::Rc;

use gpss_compiler::{Encoding, Options, decode};
use gpss_debugger::{Debugger, Mode, Monitor, Output};

use crate::args::debug::DebugArgs;
use crate::failure::{CommandResult, ExitStatus, Failure};
use crate::interrupt::{Deadline, clear_interrupt, install_ctrl_c_handler, is_interrupted};
use crate::load::load_model;
use crate::output::diagnostics::render_diagnostic;
use crate::output::terminal::{
    print_text, print_warning, report_failure, truncate_explanation, write_stderr,
};
use crate::paths::is_stdin;

/// The maximum size of one line of a script.
const MAX_LINE_BYTES: u64 = 1 << 20;

struct TerminalOutput {
    deadline: Cell<Deadline>,
    /// The first error in writing to standard output, which ends the session.
    write_error: Cell<Option<io::Error>>,
    has_write_error: Cell<bool>,
}

impl Monitor for TerminalOutput {
    fn write_journal(&self, line: fmt::Arguments<'_>) {
        self.write_line(&line);
    }

    fn write_warning(&self, message: fmt::Arguments<'_>) {
        print_warning(&message.to_string());
    }

    fn is_interrupted(&self) -> bool {
        is_interrupted() || self.deadline.get().is_expired() || self.has_write_error.get()
    }
}

impl Output for TerminalOutput {
    fn write_line(&self, text: &dyn Display) {
        if let Err(error) = print_text(format_args!("{text}\n"))
            && !self.has_write_error.replace(true)
        {
            self.write_error.set(Some(error));
        }
    }

    fn write_failure(&self, failure: &gpss_debugger::Failure) {
        match failure {
            gpss_debugger::Failure::Compilation(error) => {
                write_stderr(&render_diagnostic(&error.diagnostic, &error.sources))
            }
            gpss_debugger::Failure::Message(message) => {
                _ = report_failure(
                    &ExitStatus::RunFailed.with_message(truncate_explanation(message)),
                )
            }
        }
    }
}

/// Returns the next line of a script, or `None` at its end.
fn read_script_line(encoding: Encoding) -> Result<Option<String>, Failure> {
    let build_error = |cause: &dyn Display| {
        ExitStatus::InvalidUsage.with_message(format!("cannot read the commands: {cause}"))
    };
    let mut bytes = Vec::new();
    match io::stdin()
        .lock()
        .take(MAX_LINE_BYTES + 1)
        .read_until(b'\n', &mut bytes)
        .map_err(|error| build_error(&error))?
    {
        0 => Ok(None),
        len if len as u64 > MAX_LINE_BYTES => Err(build_error(&"a line is longer than 1 MiB")),
        _ if bytes.contains(&0) => {
            Err(build_error(&"they are not text, or are in UTF-16; save them as UTF-8"))
        }
        _ => decode(&bytes, encoding).map(Some).map_err(|error| build_error(&error)),
    }
}

/// Debugs the model at `path`, until EXIT or the end of the input.
pub(super) fn debug_model(path: &Path, args: &DebugArgs) -> CommandResult {
    if is_stdin(path) {
        return Err(ExitStatus::InvalidUsage.with_message(
            "the model must be a file, since the commands come from standard input",
        ));
    }
    let model = load_model(
        path,
        &args.source_args,
        Options { is_debugged: true, ..args.mode_args.to_options() },
    )?;
    let mode = if args.mode_args.gpss_world {
        Mode::GpssWorld
    } else {
        Mode::Seeded(args.mode_args.seed.unwrap_or(0))
    };
    let output = Rc::new(TerminalOutput {
        deadline: Deadline::from_timeout(args.timeout).into(),
        write_error: None.into(),
        has_write_error: false.into(),
    });
    let mut debugger =
        Debugger::new(model.plan, mode, model.files, output.clone()).map_err(|message| {
            ExitStatus::RunFailed.with_message(message).with_file_name(&model.file_name)
        })?;
    let mut prompt = io::stdin().is_terminal().then(prompt::Prompt::new).transpose()?;
    if prompt.is_some() {
        install_ctrl_c_handler();
        output
            .write_line(&"Type HELP for the commands. Ctrl-C interrupts a run, and Ctrl-D exits.");
    }
    while let Some(text) = match &mut prompt {
        Some(prompt) => prompt.read_line(debugger.list_words())?,
        None => {
            read_script_line(args.source_args.encoding.unwrap_or_default().to_ascii_compatible())?
        }
    } {
        for line in text.split(['\r', '\n']) {
            clear_interrupt();
            output.deadline.set(Deadline::from_timeout(args.timeout));
            let flow = debugger.execute_line(line);
            output.write_error.take().map_or(Ok(()), Err)?;
            if flow.is_break() {
                return Ok(ExitStatus::Success);
            }
        }
    }
    Ok(ExitStatus::Success)
}
