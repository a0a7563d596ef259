//! Recompiles a running model with the statements of a DoCommand or of the debugger.
//!
//! This module reruns the stages from the parser to the plan, so it is above all of them.

use std::fmt;
use std::sync::Arc;

use gpss_runtime::{Block, BlockSna, Body, KindSet, SystemSna};

use crate::analysis::Analysis;
use crate::diagnostic::Diagnostics;
use crate::limits::MAX_SESSION_STATEMENTS;
use crate::lower::Additions;
use crate::model::{
    Action, ArenaRanges, Binding, BodyKind, Command, Expr, ExprId, FunctionArgument, Model, Target,
};
use crate::plan::{Plan, RetainedCommand, RetainedSource};
use crate::syntax::{DynamicText, Syntax};
use crate::{Code, Diagnostic, Options, Severity, Sources, Span};

/// Fewer replaced definitions than this are not worth a compilation to remove them.
const MIN_REMOVED_COMMANDS: usize = 8;

/// The first error in the text of a command. `Display` formats it on one line.
#[derive(Debug)]
pub struct CommandError {
    /// The error.
    pub diagnostic: Diagnostic,
    /// The model's files, and the text of the command.
    pub sources: Sources,
}

impl fmt::Display for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.diagnostic.message)?;
        self.diagnostic.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// An expression that the debugger evaluates in a running model.
#[derive(Debug)]
pub struct Query {
    /// The model's plan, extended with the expression.
    pub plan: Plan,
    /// The expression.
    pub value: ExprId,
    /// What the expression reads, or `None` if its evaluation may have a side effect.
    pub reads: Option<Reads>,
}

/// The state on which a value depends, besides the clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reads {
    /// The kinds of entity.
    pub kinds: KindSet,
    /// The union of [`Self::get_block_bit`] for each block whose entry count it reads.
    pub block_bits: u64,
    /// True if it reads anything else that a block can change.
    pub has_other_state: bool,
}

impl Reads {
    /// Returns the bit of `block` in `block_bits`. Blocks share bits.
    #[inline]
    pub fn get_block_bit(block: Block) -> u64 {
        1u64.rotate_left(block.0.into())
    }
}

impl Plan {
    /// Retains the compiler's inputs if commands can be added to the model.
    pub(crate) fn with_retained_source(
        mut self,
        syntax: Syntax,
        sources: &Sources,
        options: &Options,
    ) -> Self {
        let source = |_| RetainedSource {
            inputs: Arc::new((syntax, options.clone())),
            sources: sources.clone(),
            commands: Vec::new(),
        };
        self.retained_source = self.model.session.map(source);
        self
    }

    /// Returns a plan that has this plan's commands, followed by the commands in `text`.
    ///
    /// # Errors
    ///
    /// Fails if `text` is invalid, or if the running model cannot change to the new plan.
    ///
    /// # Panics
    ///
    /// If the model has no session.
    pub fn with_commands(&self, text: &str) -> Result<Self, Box<CommandError>> {
        self.extend(self.get_retained_source().clone(), DynamicText::Commands(text), |_, _, _| ())
            .map(|(plan, ())| plan)
    }

    /// Returns this plan without the added commands whose definitions have all been replaced, and
    /// the new index of each body that remains. `is_used` is true for each body that an entity has.
    ///
    /// Returns `None` if too few commands would be removed to repay the compilation.
    ///
    /// # Panics
    ///
    /// If the model has no session.
    pub fn without_replaced_definitions(&self, is_used: &[bool]) -> Option<(Self, Vec<Body>)> {
        let commands = &self.get_retained_source().commands;
        let mut is_kept = vec![true; self.bodies.len()];
        let mut next_body =
            is_kept.len() - commands.iter().map(|command| command.body_count).sum::<usize>();
        let (kept, removed): (Vec<_>, Vec<_>) = commands.iter().partition(|command| {
            let bodies = next_body..next_body + command.body_count;
            let is_needed = command.is_permanent || is_used[bodies.clone()].contains(&true);
            next_body = bodies.end;
            is_kept[bodies].fill(is_needed);
            is_needed
        });
        if removed.len() < kept.len().max(MIN_REMOVED_COMMANDS) {
            return None;
        }
        let mut source = self.get_retained_source().clone();
        source.commands = kept.into_iter().cloned().collect();
        removed.iter().for_each(|command| source.sources.remove_files(command.span));
        let (plan, ()) = self.extend(source, DynamicText::Commands(""), |_, _, _| ()).ok()?;
        let new_bodies = is_kept.iter().scan(0, |kept_count, &is_kept| {
            Some(Body(std::mem::replace(kept_count, *kept_count + u32::from(is_kept))))
        });
        Some((plan, new_bodies.collect()))
    }

    /// Compiles the expression `text`, which may read only what the model has.
    ///
    /// # Errors
    ///
    /// As for [`Self::with_commands`].
    ///
    /// # Panics
    ///
    /// If the model has no session.
    pub fn compile_query(&self, text: &str) -> Result<Query, Box<CommandError>> {
        let inspect_query = |model: &Model,
                             analysis: &Analysis,
                             diagnostics: &mut Diagnostics<'_>| {
            let statement = model.commands.last().expect("a query is lowered as a SHOW");
            let Command::Show(value) = statement.command else {
                unreachable!("a query is lowered as a SHOW")
            };
            crate::checks::check_reads(model, analysis, &[&statement.ranges], true, diagnostics);
            (value, find_reads(model, analysis, &statement.ranges))
        };
        let (plan, (value, reads)) = self.extend(
            self.get_retained_source().clone(),
            DynamicText::Expression(text),
            inspect_query,
        )?;
        Ok(Query { plan, value, reads })
    }

    /// Returns the model's files, if it has a session.
    pub fn get_sources(&self) -> Option<&Sources> {
        self.retained_source.as_ref().map(|source| &source.sources)
    }

    fn get_retained_source(&self) -> &RetainedSource {
        self.retained_source.as_ref().expect("the model has a session")
    }

    /// Returns the plan of `source` with `text`, and the result of `inspect`, which may report errors.
    fn extend<T>(
        &self,
        mut source: RetainedSource,
        text: DynamicText<'_>,
        inspect: impl FnOnce(&Model, &Analysis, &mut Diagnostics<'_>) -> T,
    ) -> Result<(Self, T), Box<CommandError>> {
        let RetainedSource { inputs, sources, commands } = &mut source;
        let (syntax, options) = &**inputs;
        let (mut diagnostics, start) = (Diagnostics::new(options), sources.len() + 1);
        let statements =
            crate::syntax::parse_dynamic_text(text, syntax, sources, options, &mut diagnostics);
        let earlier_statements = commands.iter().flat_map(|command| &*command.statements);
        let dynamic_statements = Vec::from_iter(earlier_statements.chain(&statements));
        let span = Span::new(
            start,
            sources.get_files()[sources.find_file_index(Span::new(start, start))].text.len()
                + start,
        );
        let to_error = |diagnostic| Box::new(CommandError { diagnostic, sources: sources.clone() });
        let check_errors = |diagnostics: Diagnostics<'_>| {
            let mut diagnostics = diagnostics.into_sorted(sources).into_iter();
            diagnostics
                .find(|diagnostic| diagnostic.severity == Severity::Error)
                .map_or(Ok(()), |error| Err(to_error(error)))
        };
        if dynamic_statements.len() > MAX_SESSION_STATEMENTS {
            let message = format!(
                "at most {MAX_SESSION_STATEMENTS} definitions can be added to a running model"
            );
            return Err(to_error(Code::TooLarge.to_diagnostic(span, message)));
        }
        let model = crate::lower::lower_model(
            syntax,
            Additions { statements: &dynamic_statements, running_names: &self.model.names },
            options,
            crate::resolve_identities,
            &mut diagnostics,
        );
        check_errors(std::mem::replace(&mut diagnostics, Diagnostics::new(options)))?;
        let analysis = Analysis::analyze(&model);
        let inspected = inspect(&model, &analysis, &mut diagnostics);
        check_errors(diagnostics)?;
        let plan = Self::new(model, &analysis, (syntax, sources), options, Some(self));
        analysis.budget.to_limit_diagnostic(span).map_or(Ok(()), |error| Err(to_error(error)))?;
        let mut plan = plan
            .adapt_to_running_model(self)
            .map_err(|message| to_error(Code::NotCompilable.to_diagnostic(span, message)))?;
        commands.push(RetainedCommand {
            // The names and the position of each function's points must not change.
            is_permanent: plan.has_other_names(self)
                || statements.iter().any(|statement| !statement.points.is_empty()),
            statements: statements.into(),
            span: Span::new(start, sources.len()),
            body_count: plan.bodies.len().saturating_sub(self.bodies.len()),
        });
        plan.retained_source = Some(source);
        Ok((plan, inspected))
    }

    /// Returns true if this plan has names, assignments or bodies that `earlier` lacks, and so must replace it.
    pub fn is_extension_of(&self, earlier: &Self) -> bool {
        self.has_other_names(earlier) || self.bodies.len() > earlier.bodies.len()
    }

    fn has_other_names(&self, earlier: &Self) -> bool {
        let [own, earlier] = [self, earlier]
            .map(|plan| plan.model.names.iter().map(|name| name.binding == Binding::System));
        !own.eq(earlier)
    }
}

/// Returns what the code in `ranges` reads, or `None` if it may have a side effect.
fn find_reads(model: &Model, analysis: &Analysis, ranges: &ArenaRanges) -> Option<Reads> {
    let mut reads = Reads::default();
    for ranges in analysis.definitions.collect_transitive_ranges(model, ranges, &Action::Invalid) {
        let is_random = |body: Body| matches!(&model[body].kind, BodyKind::Function(function) if matches!(function.argument, FunctionArgument::Random(_)));
        if analysis.definitions.find_callees(model, ranges).into_iter().any(is_random) {
            return None;
        }
        ranges.iter_references().for_each(|id| reads.kinds.insert(model[id].kind));
        for id in ranges.iter_exprs() {
            reads.has_other_state |= match model[id] {
                Expr::Name(name) => model[name].binding == Binding::Variable,
                Expr::System(sna) => !matches!(sna, SystemSna::Ac1 | SystemSna::C1 | SystemSna::Z1),
                Expr::BlockSna(BlockSna::N, Target::Block(block)) => {
                    reads.block_bits |= Reads::get_block_bit(block);
                    false
                }
                Expr::UserVariable(_)
                | Expr::BlockSna(..)
                | Expr::Parameter(_)
                | Expr::Query(..)
                | Expr::QueryParameter(..) => true,
                Expr::Number(_)
                | Expr::Text(_)
                | Expr::Unary(..)
                | Expr::Binary(..)
                | Expr::UnlessZero(..)
                | Expr::Sna(..)
                | Expr::Quantile(..)
                | Expr::ShareAtMost(..)
                | Expr::Savevalue(_)
                | Expr::Element(..)
                | Expr::Formula(..)
                | Expr::Input(_)
                | Expr::InputElement(..)
                | Expr::ArrayMember(..)
                | Expr::Strings(..) => false,
                _ => return None,
            };
        }
    }
    Some(reads)
}
