//! The lowering rules of GPSS V and GPSS/H. None has any effect under GPSS World's policy.

mod arithmetic;
mod library;
mod statements;
mod storages;
mod symbols;
mod widths;

use std::collections::{HashMap, HashSet};

use gpss_runtime::{Block, Width};
pub(super) use symbols::number_symbols;
pub(super) use widths::has_widths;

use super::{IdentityResolver, Lowerer};
use crate::Code;
use crate::dialect::{Arithmetic, DialectPolicy};
use crate::model::{Action, Command};
use crate::syntax::{self, ClassicContext, Expression, Syntax};

pub(super) struct Context<'a> {
    classic_context: &'a ClassicContext,
    arithmetic: Arithmetic,
    /// The block being lowered.
    pub(super) current_block: Block,
    /// The width of each ampervariable, and whether it is an array.
    ampervariables: HashMap<String, (Width, bool)>,
    /// The labels of the FVARIABLEs.
    real_variables: HashSet<&'a str>,
    /// The index of the command after each HERE.
    command_labels: HashMap<&'a str, usize>,
    /// The index of each GOTO, and its label.
    gotos: Vec<(usize, &'a Expression)>,
}

impl<'a> Context<'a> {
    pub(super) fn new(syntax: &'a Syntax, policy: DialectPolicy) -> Self {
        let real_variables = syntax
            .statements
            .iter()
            .filter(|statement| statement.is_command(syntax::Command::Fvariable));
        Self {
            classic_context: &syntax.classic_context,
            arithmetic: policy.operand_arithmetic,
            current_block: Block::NONE,
            ampervariables: HashMap::new(),
            real_variables: real_variables
                .filter_map(|statement| Some(statement.label.as_ref()?.text.as_str()))
                .collect(),
            command_labels: HashMap::new(),
            gotos: Vec::new(),
        }
    }
}

impl Lowerer<'_, '_> {
    /// Runs the passes that need every statement to have been lowered.
    pub(super) fn finish_classic(&mut self, resolve: IdentityResolver) {
        let defaults = if self.policy.has_default_storages {
            self.build_default_storages(resolve)
        } else {
            Vec::new()
        };
        let added = defaults.len();
        self.model.commands.splice(..0, defaults);
        for (index, label) in std::mem::take(&mut self.classic.gotos) {
            let (text, command_labels) =
                (label.as_name().unwrap_or_default(), &self.classic.command_labels);
            match (command_labels.get(text), &mut self.model.commands[added + index].command) {
                (Some(position), Command::Goto { to, .. }) => *to = added + position,
                _ => {
                    let error = Code::BadLabel
                        .to_diagnostic(label.span, format!("no command has the label `{text}`"));
                    self.diagnostics.push(
                        error
                            .with_help(format!("put `{text} HERE` where the GOTO is to lead"))
                            .with_suggestion(
                                text,
                                self.diagnostics.limit_suggestions(command_labels.keys().copied()),
                            ),
                    );
                }
            }
        }
        if self.policy.rules.uses_scan {
            self.mark_deferring_generates();
        }
    }

    /// Marks each GENERATE whose next block can refuse entry: it defers its next arrival.
    fn mark_deferring_generates(&mut self) {
        for index in 1..self.model.blocks.len() {
            // An ADVANCE refuses only a preempted transaction, which a new one never is.
            let action = &self.model.blocks[index].action;
            let may_refuse = action.may_refuse() && !matches!(action, Action::Advance(_));
            // A deferred arrival would lower a rate that the model states.
            let may_refuse =
                may_refuse && !self.model.has_varying_rate(gpss_runtime::Block(index as u16));
            if let Action::Generate { defers_next_arrival, .. } =
                &mut self.model.blocks[index - 1].action
            {
                *defers_next_arrival = may_refuse;
            }
        }
    }
}
