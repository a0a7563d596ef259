//! Metrics, and expressions of the debugger, that refer to an entity or name that the model does not have. Such an SNA would evaluate
//! to 0.

use std::collections::HashSet;

use gpss_runtime::{Kind, Name};

use crate::analysis::Analysis;
use crate::diagnostic::Diagnostics;
use crate::model::{ArenaRanges, Binding, Expr, ExprId, Identity, Model, RefId, Target};
use crate::{Code, Diagnostic};

/// The entities and names that the model uses outside its metrics.
struct Mentions<'a> {
    model: &'a Model,
    references: Vec<RefId>,
    /// An identity of `None` can be any entity of the kind.
    entities: HashSet<(Kind, Option<Identity>)>,
    names: HashSet<Name>,
    has_transaction: bool,
}

pub(crate) fn check_metrics(model: &Model, analysis: &Analysis, diagnostics: &mut Diagnostics<'_>) {
    let metrics =
        Vec::from_iter(model.get_metric_bodies().into_iter().map(|body| &model[body].ranges));
    if !metrics.is_empty() {
        check_reads(model, analysis, &metrics, false, diagnostics);
    }
}

/// Checks the expressions in `metrics`, which can read parameters if `has_transaction` is true.
pub(crate) fn check_reads(
    model: &Model,
    analysis: &Analysis,
    metrics: &[&ArenaRanges],
    has_transaction: bool,
    diagnostics: &mut Diagnostics<'_>,
) {
    let range_list = Vec::from_iter(
        analysis
            .iter_live_arena_ranges(model)
            .filter(|&ranges| !metrics.iter().any(|&metric| std::ptr::eq(metric, ranges))),
    );
    let references = Vec::from_iter(range_list.iter().flat_map(|ranges| ranges.iter_references()));
    let name_reads = range_list.iter().flat_map(|ranges| model.iter_name_reads(ranges));
    let mentions = Mentions {
        model,
        entities: references.iter().map(|&id| (model[id].kind, model.get_identity(id))).collect(),
        names: name_reads.map(|(_, name)| name).collect(),
        references,
        has_transaction,
    };
    for metric in metrics {
        let entities =
            metric.iter_references().filter_map(|id| mentions.check_entity(analysis, id));
        let values = metric.iter_exprs().filter_map(|id| mentions.check_value(metric, id));
        entities.chain(values).take(1).for_each(|error| diagnostics.push(error));
    }
}

impl Mentions<'_> {
    fn check_entity(&self, analysis: &Analysis, id: RefId) -> Option<Diagnostic> {
        let (model, reference) = (self.model, &self.model[id]);
        if reference.kind == Kind::Parameter && !self.has_transaction {
            let error = Code::BadOperand.to_diagnostic(
                reference.span,
                "a metric has no transaction whose parameter it could read",
            );
            return Some(
                error.with_help("tabulate the parameter in the model, and use the table's mean"),
            );
        }
        let can_be_computed = self.entities.contains(&(reference.kind, None))
            && reference.name.is_none_or(|name| {
                self.names.contains(&name)
                    || !model.policy.numbers_names_at_compile_time
                        && model[name].binding != Binding::System
            });
        if reference.kind == Kind::Stream
            || !analysis.has_unique_identity(model, id)
            || self.entities.contains(&(reference.kind, model.get_identity(id)))
            || can_be_computed
        {
            return None;
        }
        let others = self.references.iter().filter(|&&other| model[other].kind == reference.kind);
        let names = others.filter_map(|&other| Some(model[model[other].name?].text.as_str()));
        let error = Code::BadLabel
            .to_diagnostic(
                reference.span,
                format!("the model has no {}", model.describe_reference(id)),
            )
            .with_help("only the entities that the model uses can be read");
        Some(error.with_suggestion(reference.name.map_or("", |name| &model[name].text), names))
    }

    fn check_value(&self, metric: &ArenaRanges, id: ExprId) -> Option<Diagnostic> {
        let model = self.model;
        let (name, span) = match model[id] {
            Expr::BlockSna(_, Target::Computed(number)) if model.get_constant(number).is_some() => {
                let error = Code::BadLabel.to_diagnostic(
                    model.get_span(number),
                    "the model has no block with this number",
                );
                return Some(error.with_help("label the block, and use the label"));
            }
            Expr::Name(name) | Expr::UserVariable(name) => (name, model.get_span(id)),
            _ => return None,
        };
        let is_entity =
            metric.iter_references().any(|reference| model[reference].name == Some(name));
        let is_argument =
            |call| matches!(&model[call], Expr::Call(_, arguments) if arguments.contains(&id));
        let is_entity_number = matches!(model[id], Expr::Name(_))
            && (is_entity || self.names.contains(&name) && metric.iter_exprs().any(is_argument));
        if model[name].binding != Binding::System || is_entity_number {
            return None;
        }
        let text = &model[name].text;
        let defined = model.names.iter().filter(|other| other.binding != Binding::System);
        let error = Code::BadLabel
            .to_diagnostic(span, format!("the model has no value or block label `{text}`"))
            .with_help("an entity is read through an SNA, as in `X$Total`");
        Some(error.with_suggestion(text, defined.map(|other| other.text.as_str())))
    }
}
