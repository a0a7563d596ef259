//! Inputs and `--set` values that cannot change the model, or that a later statement replaces.
//!
//! The value is traced through the commands in order. Where the trace is uncertain, as after a jump
//! that depends on the value, it is accepted.

mod assignments;
mod reads;

use std::collections::{BTreeMap, BTreeSet};

use gpss_runtime::Kind;
use reads::{Definition, ReadAnalysis, ReadSet};

use crate::analysis::Analysis;
use crate::diagnostic::Diagnostics;
use crate::model::{BodyKind, Command, CommandStatement, Expr, Model};
use crate::syntax::{Override, OverrideSource, Word};
use crate::{Code, Diagnostic, Span};

enum Defect {
    NoEffect,
    ReplacedAt(Span),
}

struct OverrideChecker<'a> {
    model: &'a Model,
    analysis: &'a Analysis,
    reads: ReadAnalysis<'a>,
    /// The reads of blocks, tables, derivatives and metrics.
    run_reads: ReadSet,
    /// The reads of each of the model's own commands.
    command_reads: Vec<ReadSet>,
}

/// The state of the trace of one value.
#[derive(Default)]
struct Trace {
    /// The definitions that depend on the value.
    dependent: BTreeSet<Definition>,
    /// The definitions that no longer depend on it, each with the statement that replaced it.
    replaced: BTreeMap<Definition, Span>,
    /// A replacement of the value itself that a later command has read.
    read_replacement: Option<Span>,
    has_effect: bool,
}

pub(crate) fn check_overrides(
    model: &Model,
    analysis: &Analysis,
    overrides: &[Override],
    diagnostics: &mut Diagnostics<'_>,
) {
    if overrides.is_empty() {
        return;
    }
    let checker = OverrideChecker::new(model, analysis, overrides);
    for Override { name, source } in overrides {
        let is_origin = |statement: &CommandStatement| match *source {
            OverrideSource::Input(input) => statement
                .ranges
                .iter_exprs()
                .any(|id| matches!(model[id], Expr::Input(index) if index == input)),
            OverrideSource::File(file) => (file.start..=file.end).contains(&statement.span.start),
        };
        let origin = model.commands[..model.own_command_count].iter().position(is_origin);
        if let Some(Err(defect)) = origin.map(|origin| checker.trace_value(origin)) {
            diagnostics.push(describe_defect(model, name, &defect));
        }
    }
}

fn describe_defect(model: &Model, Word { text, span }: &Word, defect: &Defect) -> Diagnostic {
    if let Defect::ReplacedAt(replacement) = *defect {
        return Code::DuplicateLabel
            .to_diagnostic(
                *span,
                format!("a later statement overrides the value given for `{text}`"),
            )
            .with_note(replacement, "this overrides it")
            .with_help("delete that statement, or compute its value from the name");
    }
    let mut references = model.references.iter();
    let entity =
        references.find(|reference| reference.name.is_some_and(|name| model[name].text == *text));
    let error = Code::BadLabel
        .to_diagnostic(*span, format!("the value given for `{text}` cannot change the model"));
    match entity {
        Some(entity) if entity.kind != Kind::Storage => error
            .with_note(entity.span, format!("here it names a {}", entity.kind.get_noun()))
            .with_help("only a STORAGE or EQU can be set: define another name with EQU, and use it as an operand"),
        Some(_) => error.with_help("no block uses this storage while it has the given capacity"),
        None => error.with_help("no block or START depends on the name while it has the given value"),
    }
}

impl<'a> OverrideChecker<'a> {
    fn new(model: &'a Model, analysis: &'a Analysis, overrides: &[Override]) -> Self {
        let reads = ReadAnalysis::new(model, analysis, overrides);
        let commands = &model.commands[..model.own_command_count];
        let mut formulas = BTreeSet::new();
        let mut roots = Vec::from_iter(model.blocks.iter().map(|block| &block.ranges));
        for statement in commands {
            match statement.command {
                Command::Variable { body, .. } => _ = formulas.insert(body.index()),
                Command::Integrate { .. } => roots.push(&statement.ranges),
                _ => {}
            }
        }
        // The runtime evaluates every expression body that is not a variable, such as a derivative.
        let implicit_bodies = model.iter_bodies().filter_map(|(body, definition)| {
            let is_expression = matches!(definition.kind, BodyKind::Expression(_));
            (is_expression && !formulas.contains(&body.index())).then_some(body)
        });
        roots.extend(
            implicit_bodies.chain(model.get_metric_bodies()).map(|body| &model[body].ranges),
        );
        let mut run_reads = reads.collect(roots);
        run_reads.extend_names(&model.integrals);
        // Savevalues appear in the results, so they count as read.
        run_reads.insert_kind(Kind::Savevalue);
        let command_reads =
            commands.iter().map(|statement| reads.collect([&statement.ranges])).collect();
        Self { model, analysis, reads, run_reads, command_reads }
    }

    /// Traces the value that the command at index `origin` defines.
    fn trace_value(&self, origin: usize) -> Result<(), Defect> {
        let commands = &self.model.commands[..self.model.own_command_count];
        let Some(root) = Definition::from_command(self.model, &commands[origin].command) else {
            return Ok(());
        };
        let loops =
            commands.iter().enumerate().filter_map(|(index, statement)| match statement.command {
                Command::Goto { to, .. } if to <= index => Some(to..index),
                _ => None,
            });
        // A statement below a START in a loop precedes the next iteration's START.
        let repeated =
            loops.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        let mut trace = Trace::default();
        for index in (0..repeated.end).chain(repeated.start..commands.len()) {
            let (statement, reads) = (&commands[index], &self.command_reads[index]);
            if !self.analysis.budget.try_consume(1 + trace.dependent.len()) {
                return Ok(());
            }
            if let Definition::Name(name) = root
                && let Some(span) = self.find_overwriting_call(&statement.ranges, name)
            {
                trace.replace(root, span);
            }
            let is_dependent = index == origin
                || trace.dependent.iter().any(|&definition| reads.contains(definition));
            if !is_dependent && reads.contains(root) {
                trace.read_replacement =
                    trace.read_replacement.or(trace.replaced.get(&root).copied());
            }
            match (Definition::from_command(self.model, &statement.command), &statement.command) {
                (Some(definition), _) if is_dependent => {
                    trace.dependent.insert(definition);
                    trace.replaced.remove(&definition);
                }
                (Some(definition), _) => trace.replace(definition, statement.span),
                (None, Command::Goto { .. }) if is_dependent => return Ok(()),
                // A DoCommand can read any name.
                (None, Command::Conduct(_)) => trace.has_effect |= !trace.dependent.is_empty(),
                (None, _) => trace.has_effect |= is_dependent,
            }
            if statement.command.is_run_command() {
                self.check_run(&mut trace, root)?;
            }
        }
        // With no START, the caller runs the model after its last command.
        if !commands.iter().any(|statement| statement.command.is_run_command()) {
            self.check_run(&mut trace, root)?;
        }
        if let Definition::Name(name) = root
            && self.run_reads.contains(root)
            && let Some(span) = self.find_overwrite_in_run(name)
        {
            return Err(Defect::ReplacedAt(span));
        }
        if trace.has_effect { Ok(()) } else { Err(Defect::NoEffect) }
    }

    fn check_run(&self, trace: &mut Trace, root: Definition) -> Result<(), Defect> {
        let is_read = |definition| self.run_reads.contains(definition);
        let is_effective = trace.dependent.iter().copied().any(is_read);
        trace.has_effect |= is_effective;
        self.analysis.budget.try_consume(trace.replaced.len());
        let replacement = trace
            .replaced
            .iter()
            .find(|&(&definition, _)| is_read(definition) && (definition == root || !is_effective));
        let span = replacement.map(|(_, &span)| span).or(trace.read_replacement);
        span.map_or(Ok(()), |span| Err(Defect::ReplacedAt(span)))
    }
}

impl Trace {
    fn replace(&mut self, definition: Definition, span: Span) {
        if self.dependent.remove(&definition) {
            self.replaced.insert(definition, span);
        }
    }
}
