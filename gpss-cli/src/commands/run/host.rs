//! The host of a single run.

use std::fmt;
use std::rc::Rc;

use gpss::{Event, Host};
use gpss_debugger::TraceFormat;

use crate::args::run::{RunArgs, TraceArgs};
use crate::interrupt::{Deadline, install_ctrl_c_handler, is_interrupted};
use crate::load::LoadedModel;
use crate::output::run::SharedRunOutput;
use crate::output::terminal::{escape_control_characters, print_warning};

/// Forwards a run's journal, warnings and trace, shows its progress, and stops it on a timeout,
/// Ctrl-C or a write error. The trace flags have an effect only if `MAY_TRACE` is true.
#[derive(Clone)]
pub(super) struct CliHost<const MAY_TRACE: bool> {
    output: SharedRunOutput,
    file_name: String,
    deadline: Deadline,
    /// The value of `--until`.
    end_time: Option<f64>,
    /// The filters and the format of the trace, if a trace flag is present.
    trace: Option<(TraceArgs, TraceFormat)>,
}

impl<const MAY_TRACE: bool> CliHost<MAY_TRACE> {
    pub(super) fn new(output: &SharedRunOutput, model: &LoadedModel, args: &RunArgs) -> Self {
        install_ctrl_c_handler();

        let trace_args = &args.trace_args;
        Self {
            output: Rc::clone(output),
            file_name: model.file_name.clone(),
            deadline: Deadline::from_timeout(args.timeout),
            end_time: args.until,
            trace: trace_args
                .is_enabled()
                .then(|| (trace_args.clone(), TraceFormat::new(&model.plan))),
        }
    }

    #[cold]
    fn trace_event(&self, event: Event<'_>) {
        if let Some((trace_args, format)) = &self.trace
            && trace_args.is_traced(event.transaction().unwrap_or(0), event.clock())
            && let Some(line) = format.format_event(event)
        {
            let mut output = self.output.borrow_mut();
            let write_result = output
                .write_trace_line(format_args!("{}", escape_control_characters(&line.to_string())));
            output.write_error = output.write_error.take().or(write_result.err());
        }
    }
}

impl<const MAY_TRACE: bool> Host for CliHost<MAY_TRACE> {
    const OBSERVES: bool = MAY_TRACE;

    fn journal(&mut self, line: fmt::Arguments<'_>) {
        self.output.borrow_mut().write_to_sink(|sink| sink.write_journal_line(&line.to_string()));
    }

    fn warn(&mut self, message: fmt::Arguments<'_>) {
        self.output.borrow_mut().prepare_to_write();
        print_warning(&format!("{}: {message}", self.file_name));
    }

    fn trace(&mut self, line: fmt::Arguments<'_>) {
        if self.trace.is_none() {
            _ = self.output.borrow_mut().write_trace_line(line);
        }
    }

    fn proceed(&mut self, clock: f64, termination_count: i64) -> bool {
        let mut output = self.output.borrow_mut();
        output.show_progress(|| match self.end_time {
            Some(end_time) => format!("time {clock:.0} of {end_time}; Ctrl-C stops and reports"),
            None => format!(
                "time {clock:.0}, termination count {termination_count}; Ctrl-C stops and reports"
            ),
        });
        !(self.deadline.is_expired() || is_interrupted() || output.write_error.is_some())
    }

    fn is_observing(&self) -> bool {
        self.trace.is_some()
    }

    #[inline(always)]
    fn observe(&mut self, event: Event<'_>) {
        if self.trace.is_some() && event.get_changed_kind().is_none() {
            self.trace_event(event);
        }
    }
}
