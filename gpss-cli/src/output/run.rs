//! Interleaves the results, trace and progress indicator of a single run.

use std::cell::RefCell;
use std::fmt;
use std::io::{self, BufWriter, IsTerminal, Stderr, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::output::sink::ResultSink;

/// How long a run must go without output before its progress is shown.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// The model's host and the report callback both write to the output.
pub(crate) type SharedRunOutput = Rc<RefCell<RunOutput>>;

/// All the destinations that a run writes to.
pub(crate) struct RunOutput {
    sink: Box<dyn ResultSink>,
    trace_writer: BufWriter<Stderr>,
    progress_bar: Option<ProgressBar>,
    last_write_time: Instant,
    /// The first write error, which ends the run.
    pub(crate) write_error: Option<io::Error>,
}

impl RunOutput {
    pub(crate) fn new_shared(sink: Box<dyn ResultSink>) -> SharedRunOutput {
        Rc::new(RefCell::new(Self {
            sink,
            trace_writer: BufWriter::new(io::stderr()),
            progress_bar: None,
            last_write_time: Instant::now(),
            write_error: None,
        }))
    }

    /// Erases the progress indicator and flushes the trace, so that other text can follow.
    pub(crate) fn prepare_to_write(&mut self) {
        self.progress_bar.take().inspect(|progress_bar| progress_bar.finish_and_clear());
        _ = self.trace_writer.flush();
        self.last_write_time = Instant::now();
    }

    /// Calls `write` with the sink and records its error, unless `write_error` is already set.
    pub(crate) fn write_to_sink(
        &mut self,
        write: impl FnOnce(&mut dyn ResultSink) -> io::Result<()>,
    ) {
        self.prepare_to_write();
        if self.write_error.is_none() {
            self.write_error = write(&mut *self.sink).err();
        }
    }

    pub(crate) fn write_trace_line(&mut self, line: fmt::Arguments<'_>) -> io::Result<()> {
        if self.progress_bar.is_some() {
            self.prepare_to_write();
        }
        writeln!(self.trace_writer, "{line}")
    }

    /// Shows the result of `format_message` if standard error is a terminal and nothing has been
    /// written for [`PROGRESS_DELAY`].
    pub(crate) fn show_progress(&mut self, format_message: impl FnOnce() -> String) {
        if !self.trace_writer.buffer().is_empty() {
            self.prepare_to_write();
        }
        if self.last_write_time.elapsed() > PROGRESS_DELAY && io::stderr().is_terminal() {
            let progress_bar = self.progress_bar.get_or_insert_with(ProgressBar::new_spinner);
            progress_bar.set_message(format_message());
            progress_bar.tick();
        }
    }
}
