//! Runs that never terminate, or terminate prematurely.

use super::Checker;
use crate::Code;
use crate::model::{Action, Command};

impl Checker<'_, '_> {
    pub(super) fn check_early_reports(&mut self) {
        let (setup, others) = self.model.commands[..self.model.own_command_count]
            .split_at(self.model.count_setup_commands());
        for statement in setup
            .iter()
            .filter(|statement| !others.is_empty() && matches!(statement.command, Command::Report))
        {
            let warning = Code::IgnoredStatement
                .to_diagnostic(statement.span, "a REPORT above the first START produces no report");
            self.diagnostics.push(warning.with_help("use SHOW to print an initial value"));
        }
    }

    pub(super) fn check_termination(&mut self) {
        let (model, blocks) = (self.model, self.list_reachable_blocks());
        let starts = model.commands.iter().filter_map(|statement| {
            if let Command::Start { count, .. } = statement.command {
                Some((statement.span, model.get_constant(count)))
            } else {
                None
            }
        });
        // A TERMINATE that ends only some of several runs may be meant to.
        let start = starts.reduce(|(span, first), (_, other)| {
            (span, first.zip(other).map(|(first, other)| first.max(other)))
        });
        let Some((start, count)) =
            start.filter(|_| !self.is_flow_incomplete() && !blocks.is_empty())
        else {
            return;
        };
        let get_decrement = |action: &Action| {
            if let Action::Terminate(decrement) = *action {
                Some(model.get_constant(decrement))
            } else {
                None
            }
        };
        let decrementing_blocks: Vec<_> = blocks
            .iter()
            .filter(|(_, block)| {
                get_decrement(&block.action)
                    .is_some_and(|decrement| decrement.is_none_or(|decrement| decrement >= 1.0))
            })
            .collect();
        let has_finite_arrivals = blocks
            .iter()
            .all(|(_, block)| !matches!(block.action, Action::Generate { limit: None, .. }))
            && blocks.iter().any(|(_, block)| get_decrement(&block.action).is_some());
        if decrementing_blocks.is_empty()
            && !has_finite_arrivals
            && !self.diagnostics.has_code(Code::FallsOffEnd)
            && !self.diagnostics.has_code(Code::EntersGenerate)
        {
            let warning = Code::EndlessRun.to_diagnostic(
                start,
                "this run never ends: no TERMINATE decrements the termination count",
            );
            self.diagnostics.push(warning.with_help("write `TERMINATE 1` where a transaction should count, or add a timer: `GENERATE 480` then `TERMINATE 1`"));
        }
        let ends_run =
            |action: &Action| count.is_some() && get_decrement(action).flatten() >= count;
        // A timer is a GENERATE with a constant delay whose transaction is never suspended.
        let timer = blocks.iter().find_map(|&(block, statement)| {
            let Action::Generate { first, .. } = statement.action else { return None };
            let timer_blocks = self
                .analysis
                .flow
                .find_reachable_after(block, |block| model[block].action.may_suspend());
            let is_timer = model.get_constant(first) > Some(0.0)
                && timer_blocks.iter().all(|&block| {
                    !model[block].action.may_suspend()
                        && self.analysis.flow.get_edges(block).len() <= 1
                });
            (is_timer && timer_blocks.iter().any(|&block| ends_run(&model[block].action)))
                .then_some((statement.span, timer_blocks))
        });
        if let Some((timer, timer_blocks)) = timer
            && let Some((_, other)) = decrementing_blocks.iter().find(|(block, statement)| {
                ends_run(&statement.action) && !timer_blocks.contains(block)
            })
        {
            let warning = Code::EarlyEnd.to_diagnostic(
                other.span,
                "the first transaction to reach this block ends the run, before the timer does",
            );
            self.diagnostics.push(
                warning
                    .with_note(timer, "the timer")
                    .with_note(start, "the count")
                    .with_help("omit operand A of this TERMINATE"),
            );
        }
    }
}
