//! The stops that STOP and WATCH have set.

use std::fmt::Write;
use std::rc::Rc;
use std::sync::Arc;

use gpss::Value;
use gpss::results::format_block;
use gpss_compiler::Plan;
use gpss_interpreter::stepping::{Breakpoint, Condition, Configuration, SteppedModel};

use crate::output::Failure;

/// The maximum number of conditions. Each holds a compiled copy of the model.
const MAX_WATCHES: usize = 16;
/// The maximum number of breakpoints and times together.
const MAX_STOPS: usize = 1000;

struct Watch<C: Configuration> {
    text: String,
    /// The plan that `condition` has been compiled for.
    plan: Arc<Plan>,
    condition: Rc<Condition<C>>,
}

impl<C: Configuration> Watch<C> {
    fn compile(text: &str, plan: &Arc<Plan>) -> Result<Self, Failure> {
        let condition = Condition::compile(&plan.compile_query(text)?)
            .ok_or("a watched condition cannot draw a random number, call a PLUS procedure or use a file, since that would change the run")?;
        Ok(Self { text: text.to_owned(), plan: Arc::clone(plan), condition: Rc::new(condition) })
    }
}

pub(crate) struct Triggers<C: Configuration> {
    breakpoints: Vec<Breakpoint>,
    times: Vec<f64>,
    watches: Vec<Watch<C>>,
}

impl<C: Configuration> Triggers<C> {
    pub(crate) fn new() -> Self {
        Self { breakpoints: Vec::new(), times: Vec::new(), watches: Vec::new() }
    }

    /// Returns true if nothing can stop a run that continues from `clock`.
    pub(crate) fn is_empty(&self, clock: f64) -> bool {
        self.breakpoints.is_empty()
            && self.watches.is_empty()
            && self.find_next_time(clock).is_none()
    }

    pub(crate) fn find_next_time(&self, clock: f64) -> Option<f64> {
        self.times.iter().copied().filter(|&time| time > clock).reduce(f64::min)
    }

    fn check_stop_count(&self) -> Result<(), Failure> {
        match self.breakpoints.len() + self.times.len() {
            MAX_STOPS.. => Err(format!(
                "at most {MAX_STOPS} stops can be set; `STOP ,,OFF` and `STOP AT OFF` remove them"
            )
            .into()),
            _ => Ok(()),
        }
    }

    pub(crate) fn add_breakpoint(&mut self, breakpoint: Breakpoint) -> Result<(), Failure> {
        if !self.breakpoints.contains(&breakpoint) {
            self.check_stop_count()?;
            self.breakpoints.push(breakpoint);
        }
        Ok(())
    }

    pub(crate) fn add_time(&mut self, time: f64) -> Result<(), Failure> {
        self.check_stop_count().map(|()| self.times.push(time))
    }

    pub(crate) fn remove_times(&mut self) {
        self.times.clear();
    }

    /// Removes the breakpoints that have the operands which `pattern` has. Returns false if there is none.
    pub(crate) fn remove_breakpoints(&mut self, pattern: Breakpoint) -> bool {
        let len = self.breakpoints.len();
        self.breakpoints.retain(|other| {
            pattern.transaction.is_some() && pattern.transaction != other.transaction
                || pattern.block.is_some() && pattern.block != other.block
        });
        self.breakpoints.len() < len
    }

    pub(crate) fn add_watch(&mut self, text: &str, plan: &Arc<Plan>) -> Result<(), Failure> {
        if self.watches.len() == MAX_WATCHES {
            return Err(format!(
                "at most {MAX_WATCHES} conditions can be watched; `WATCH OFF` removes them"
            )
            .into());
        }
        Watch::compile(text, plan).map(|watch| self.watches.push(watch))
    }

    pub(crate) fn remove_watches(&mut self) {
        self.watches.clear();
    }

    pub(crate) fn get_watch_text(&self, index: usize) -> &str {
        &self.watches[index].text
    }

    /// Sets the triggers of `model`. Fails if a condition is invalid in its plan, as it is after a
    /// definition has been undone.
    pub(crate) fn install_in(&mut self, model: &mut SteppedModel<C>) -> Result<(), Failure> {
        for watch in
            self.watches.iter_mut().filter(|watch| !Arc::ptr_eq(&watch.plan, model.get_plan()))
        {
            *watch = Watch::compile(&watch.text, model.get_plan()).map_err(|_| {
                format!(
                    "the watched condition `{}` is no longer valid; `WATCH OFF` removes it",
                    watch.text
                )
            })?;
        }
        model.set_triggers(
            self.breakpoints.clone(),
            self.watches.iter().map(|watch| Rc::clone(&watch.condition)).collect(),
        );
        Ok(())
    }

    pub(crate) fn format_stops(&self, plan: &Plan) -> String {
        let mut text = String::new();
        for &Breakpoint { transaction, block } in &self.breakpoints {
            let subject = transaction
                .map_or("any transaction".to_owned(), |number| format!("transaction {number}"));
            _ = writeln!(
                text,
                "before {subject} attempts {}",
                block.map_or("any block".to_owned(), |block| format_block(plan, block).to_string())
            );
        }
        self.times.iter().for_each(|&time| _ = writeln!(text, "at time {}", Value::Number(time)));
        self.watches
            .iter()
            .for_each(|watch| _ = writeln!(text, "when {} becomes true", watch.text));
        if text.is_empty() { "no stop is set".to_owned() } else { text.trim_end().to_owned() }
    }
}
