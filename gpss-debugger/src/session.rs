//! Executes the commands.

use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use gpss::__private::Files;
use gpss::results::format_block;
use gpss::{Model, Value};
use gpss_compiler::Plan;
use gpss_compiler::model::Command as GpssCommand;
use gpss_interpreter::Profile;
use gpss_interpreter::stepping::{Breakpoint, Configuration, PauseCause, SteppedModel};
use gpss_runtime::{Directive, ModelMetadata};

use crate::command::{Command, HELP, Listing, parse_command};
use crate::explanation::explain_transaction;
use crate::listing::{find_block, format_listing};
use crate::output::{Failure, Output};
use crate::timeline::{Outcome, Phase, Timeline};
use crate::trace::TraceFormat;
use crate::triggers::Triggers;

/// A STEP prints at most this many of its last entries.
const MAX_PRINTED_ENTRIES: u64 = 20;
/// A longer STEP records only its last entries, since tracing is slow.
const MAX_TRACED_ENTRIES: u64 = 10_000;

pub(crate) struct Session<C: Configuration> {
    timeline: Timeline<C>,
    triggers: Triggers<C>,
    output: Rc<dyn Output>,
    /// The transaction that the last message was about, whose attributes an expression reads, or 0.
    focus: u64,
}

/// A [`Session`] with its configuration erased.
pub(crate) trait DynSession {
    fn execute_line(&mut self, line: &str) -> ControlFlow<()>;

    fn get_metadata(&self) -> &dyn ModelMetadata;
}

impl<C: Configuration> DynSession for Session<C> {
    fn execute_line(&mut self, line: &str) -> ControlFlow<()> {
        let result = match parse_command(line) {
            Ok(Command::Exit) => return ControlFlow::Break(()),
            Ok(command) => self.execute_command(command),
            Err(message) => Err(message.into()),
        };
        if let Err(failure) = result {
            self.output.write_failure(&failure);
        }
        ControlFlow::Continue(())
    }

    fn get_metadata(&self) -> &dyn ModelMetadata {
        &**self.get_plan()
    }
}

impl<C: Configuration> Session<C> {
    pub(crate) fn new(
        plan: Arc<Plan>,
        generator: C::Generator,
        files: Files,
        output: Rc<dyn Output>,
    ) -> Result<Self, String> {
        let format = TraceFormat::new(&plan);
        let format_event = Rc::new(move |event: gpss::Event<'_>| {
            format.format_event(event).map(|line| line.to_string())
        });
        let model = SteppedModel::new(plan, generator, files, output.clone(), format_event);
        model.explain().map_or(Ok(()), |explanation| Err(explanation.to_string()))?;
        model.get_files().commit_writes()?;
        Ok(Self { timeline: Timeline::new(model), triggers: Triggers::new(), output, focus: 0 })
    }

    fn get_plan(&self) -> &Arc<Plan> {
        self.get_model().get_plan()
    }

    fn get_model(&self) -> &SteppedModel<C> {
        &self.timeline.get_state().model
    }

    fn execute_command(&mut self, command: Command<'_>) -> Result<(), Failure> {
        match command {
            Command::NoOp | Command::Exit => {}
            Command::Help => self.output.write_line(&HELP),
            Command::Continue => self.run_forward(None)?,
            Command::Report => self.print_report(),
            Command::Step(count) => self.run_forward(Some(count))?,
            Command::Back(count) => self.run_backward(count)?,
            Command::Stop { transaction, block, is_on } => {
                let block =
                    block.map(|label| find_block(self.get_model().report(), label)).transpose()?;
                match (Breakpoint { transaction, block }) {
                    breakpoint if is_on => self.triggers.add_breakpoint(breakpoint)?,
                    pattern if self.triggers.remove_breakpoints(pattern) => {}
                    _ => return Err("no such stop is set; `LIST STOPS` shows them".into()),
                }
            }
            Command::StopAt(Some(time)) => {
                self.triggers.add_time(time)?;
                if time <= self.get_model().clock() {
                    self.output.write_line(&"the clock has reached that time; use BACK first");
                }
            }
            Command::StopAt(None) => self.triggers.remove_times(),
            Command::Watch(Some(text)) => {
                self.triggers.add_watch(text, self.timeline.get_state().model.get_plan())?
            }
            Command::Watch(None) => self.triggers.remove_watches(),
            Command::Show(text) => {
                let query = self.get_plan().compile_query(text)?;
                for value in self.get_model().clone().evaluate_expressions(
                    &query.plan,
                    &[query.value],
                    self.focus,
                ) {
                    self.output.write_line(&value.map_err(|error| error.to_string())?);
                }
            }
            Command::Why(number) => {
                let number = number
                    .or((self.focus > 0).then_some(self.focus))
                    .ok_or("WHY needs a transaction number; `LIST` shows them")?;
                let explanation =
                    explain_transaction(self.get_model().clone_for_inspection(), number);
                self.output.write_line(
                    &explanation.ok_or_else(|| format!("transaction {number} does not exist"))?,
                );
            }
            Command::List(Listing::Stops) => {
                self.output.write_line(&self.triggers.format_stops(self.get_plan()))
            }
            Command::List(listing) => self
                .output
                .write_line(&format_listing(&self.get_model().clone_for_inspection(), listing)?),
            Command::Statement(text) => self.execute_statements(text)?,
        }
        Ok(())
    }

    /// Executes the GPSS commands in `text`. Each works on a clone, so one that fails changes nothing.
    fn execute_statements(&mut self, text: &str) -> Result<(), Failure> {
        let first_index = self.get_plan().model.commands.len();
        let plan = Arc::new(self.get_plan().with_commands(text)?);
        if !C::Profile::supports(&plan) {
            return Err("this needs a feature that the running model was started without; put it in the model's text".into());
        }
        let commands = || {
            plan.model
                .commands
                .iter()
                .map(|statement| &statement.command)
                .enumerate()
                .skip(first_index)
        };
        // These assign nothing that the plan's analyses depend on.
        let is_transient = |command: &GpssCommand| {
            matches!(
                command,
                GpssCommand::Start { .. }
                    | GpssCommand::Reset
                    | GpssCommand::Clear { .. }
                    | GpssCommand::Report
                    | GpssCommand::Rmult(_)
            )
        };
        let keeps_plan = !plan.is_extension_of(self.get_plan())
            && commands().all(|(_, command)| is_transient(command));
        let kept_plan = keeps_plan.then(|| Arc::clone(self.get_plan()));
        for (index, command) in commands() {
            match command {
                GpssCommand::Report => self.print_report(),
                GpssCommand::Conduct(_) => {
                    return Err("an experiment cannot be paused; use `gpss run --conduct`".into());
                }
                _ => self.execute_statement(&plan, index, kept_plan.clone())?,
            }
        }
        Ok(())
    }

    /// Executes the command at `index` of `plan`. The model then has `kept_plan`, or else `plan`.
    fn execute_statement(
        &mut self,
        plan: &Arc<Plan>,
        index: usize,
        kept_plan: Option<Arc<Plan>>,
    ) -> Result<(), Failure> {
        if self.get_model().has_failed() {
            return Err("the run has failed, so its state is incomplete; use BACK first".into());
        }
        let mut model = self.get_model().clone();
        model.replace_plan(Arc::clone(plan));
        let directive =
            model.execute_command(index, self.focus).map_err(|error| error.to_string())?;
        kept_plan.into_iter().for_each(|plan| model.replace_plan(plan));
        let phase = match directive {
            Directive::Start { count, .. } if count < 1.0 => {
                return Err("the termination count of START must be at least 1".into());
            }
            Directive::Start { count, print } => {
                Phase::Start { count: Some(count), prints_report: print }
            }
            Directive::Prime => Phase::Unbounded,
            Directive::Done | Directive::Report | Directive::Goto(_) => {
                self.timeline.get_state().phase
            }
        };
        self.timeline.replace_state(model, phase);
        match directive {
            Directive::Start { .. } => self.run_forward(None),
            _ => Ok(self.timeline.commit_writes()?),
        }
    }

    /// Runs `count` block entries, or else with no such limit, and prints why the run has returned.
    fn run_forward(&mut self, count: Option<u64>) -> Result<(), Failure> {
        let state = self.timeline.get_state();
        let (start, clock) = (state.position, state.model.clock());
        match state.phase {
            Phase::Finished if start == state.model.get_entry_count() => {
                return Err(
                    "the run has finished; `START n` extends it, and `BACK n` undoes part of it"
                        .into(),
                );
            }
            Phase::Unbounded if count.is_none() && self.triggers.is_empty(clock) => {
                return Err("no START is in progress, and no stop is set; type `START n`, `STOP AT time` or `STEP n`".into());
            }
            _ => {}
        }
        let end = count.map_or(u64::MAX, |count| start.saturating_add(count));
        let find_first_printed = |end: u64| end.saturating_sub(MAX_PRINTED_ENTRIES).max(start) + 1;
        let first_traced = match count {
            // The run may stop before `end`.
            Some(..=MAX_TRACED_ENTRIES) => start + 1,
            Some(_) => find_first_printed(end),
            None => u64::MAX,
        };
        self.triggers.install_in(self.timeline.get_model_mut())?;
        self.timeline.get_model_mut().trace_entries(first_traced);
        let mut reports = Vec::new();
        let outcome =
            self.timeline.run_forward(end, self.triggers.find_next_time(clock), &mut |report| {
                match count {
                    // A report follows the entries that lead to it.
                    Some(..=MAX_PRINTED_ENTRIES) => reports.push(report.to_string()),
                    _ => self.output.write_line(&report),
                }
            });
        self.focus = self.get_model().get_last_entry().0;
        self.print_trace(first_traced.max(find_first_printed(self.timeline.get_state().position)));
        reports.iter().for_each(|report| self.output.write_line(report));
        let commit_result = self.timeline.commit_writes();
        self.print_outcome(outcome).and(commit_result.map_err(Failure::from))
    }

    fn run_backward(&mut self, mut count: u64) -> Result<(), Failure> {
        const INTERRUPTED: &str = "BACK was interrupted before it reached that entry";
        // A block that fails before it is entered counts as one entry.
        if self.get_model().has_failed() {
            self.timeline.run_backward(self.timeline.get_state().position).ok_or(INTERRUPTED)?;
            count -= u64::from(!self.get_model().has_failed());
        }
        let (current, first) =
            (self.timeline.get_state().position, self.timeline.get_first_position());
        let position = current.saturating_sub(count).max(first);
        let has_undone_command = self.timeline.run_backward(position).ok_or(INTERRUPTED)?;
        let note = match () {
            () if first > 0 && current - position < count => "; the history has no earlier state",
            () if has_undone_command => "; the commands typed after that point are undone",
            () => "",
        };
        self.output.write_line(&format_args!("back {}{note}", self.format_position()));
        self.focus = self.get_model().get_last_entry().0;
        self.print_trace(position);
        Ok(())
    }

    fn print_report(&self) {
        self.output.write_line(&self.get_model().clone_for_inspection().report());
    }

    /// Prints the recorded entries from `first_entry` to the current position, and focuses on the last.
    fn print_trace(&mut self, first_entry: u64) {
        let state = self.timeline.get_state();
        for line in state
            .model
            .get_trace()
            .iter()
            .filter(|line| (first_entry..=state.position).contains(&line.entry_number))
        {
            self.output.write_line(&line.text);
            self.focus = line.entering_transaction.unwrap_or(self.focus);
        }
    }

    fn format_position(&self) -> String {
        let state = self.timeline.get_state();
        let noun = if state.position == 1 { "entry" } else { "entries" };
        format!(
            "at time {}, after {} block {noun}",
            Value::Number(state.model.clock()),
            state.position
        )
    }

    fn print_outcome(&mut self, outcome: Outcome) -> Result<(), Failure> {
        let (model, position) = (&self.timeline.get_state().model, self.format_position());
        let plan = &**model.get_plan();
        self.output.write_line(&match outcome {
            Outcome::Position => return Ok(()),
            Outcome::Time => format!("stopped {position}"),
            Outcome::Finished => format!("finished {position}"),
            Outcome::NoEvents => format!("no event is pending {position}"),
            Outcome::Pause(PauseCause::Interrupt) => format!("interrupted {position}"),
            Outcome::Pause(PauseCause::Breakpoint(number, block)) => {
                self.focus = number;
                format!(
                    "stopped {position}\n  transaction {number} is about to attempt {}",
                    format_block(plan, block)
                )
            }
            Outcome::Pause(PauseCause::Condition(index)) => {
                let ((number, block), text) =
                    (model.get_last_entry(), self.triggers.get_watch_text(index));
                let entry = (number > 0).then(|| {
                    format!(
                        "\n  the last entry was by transaction {number} into {}",
                        format_block(plan, block)
                    )
                });
                format!("stopped {position}\n  {text} has become true{}", entry.unwrap_or_default())
            }
            Outcome::Failed => {
                self.focus = model
                    .get_engine()
                    .get_error()
                    .and_then(|error| error.transaction())
                    .unwrap_or(self.focus);
                return Err(model
                    .explain()
                    .map(|explanation| explanation.to_string())
                    .unwrap_or_default()
                    .into());
            }
        });
        Ok(())
    }
}
