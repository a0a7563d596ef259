//! Undefined labels and entities.

use std::collections::HashSet;

use gpss_runtime::{FunctionKind, Kind, Name};

use super::Checker;
use crate::model::{Binding, BodyKind, Expr, ExprId, Identity, Target};
use crate::{Code, Span};

const fn get_definition_template(kind: Kind) -> &'static str {
    match kind {
        Kind::Storage => "STORAGE capacity",
        Kind::Table => "TABLE argument,first limit,width,classes",
        Kind::Matrix => "MATRIX ,rows,columns",
        Kind::Function => "FUNCTION argument,type and size",
        _ => "VARIABLE expression",
    }
}

impl Checker<'_, '_> {
    pub(super) fn check_labels(&mut self) {
        let model = self.model;
        let in_blocks = model.blocks.iter().flat_map(|block| block.list_targets());
        let exprs = self.analysis.iter_live_exprs(model);
        let in_snas = exprs.filter_map(|id| {
            if let Expr::BlockSna(_, target) = model[id] { Some(target) } else { None }
        });
        let mut reported = HashSet::new();
        for target in in_blocks.chain(in_snas) {
            if let Target::Computed(number) = target {
                self.check_destination(number, &mut reported);
            }
        }
    }

    fn check_destination(&mut self, number: ExprId, reported: &mut HashSet<Name>) {
        let model = self.model;
        match model[number] {
            Expr::Name(name) if model[name].binding == Binding::System => {
                self.report_undefined_label(name, model.get_span(number), reported)
            }
            Expr::Number(block) if model.find_block(block).is_none() => {
                let error = Code::UndefinedLabel
                    .to_diagnostic(model.get_span(number), format!("there is no block {block}"));
                self.diagnostics.push(error.with_help(format!(
                    "the blocks are numbered from 1 to {}; a label is safer than a number",
                    model.blocks.len()
                )));
            }
            Expr::Formula(function, _) if model.get_identity(function).is_some() => {
                for body in self.analysis.definitions.iter_bodies(model, function) {
                    if let BodyKind::Function(function) = &model[body].kind
                        && function.kind != FunctionKind::Continuous
                    {
                        function
                            .ys
                            .iter()
                            .filter(|&&y| matches!(model[y], Expr::Name(_)))
                            .for_each(|&y| self.check_destination(y, reported));
                    }
                }
            }
            _ => {}
        }
    }

    fn report_undefined_label(&mut self, name: Name, span: Span, reported: &mut HashSet<Name>) {
        let (model, text) = (self.model, &self.model[name].text);
        if reported.insert(name)
            && !self.diagnostics.is_code_limit_reached(Code::UndefinedLabel, span)
        {
            let labels = model
                .names
                .iter()
                .filter(|name| matches!(name.binding, Binding::Label(_)))
                .map(|name| name.text.as_str());
            let error = Code::UndefinedLabel
                .to_diagnostic(span, format!("no block has the label `{text}`"));
            self.diagnostics.push(
                error
                    .with_help("put the label in front of the block's verb")
                    .with_suggestion(text, labels),
            );
        }
    }

    pub(super) fn check_definitions(&mut self) {
        let (model, definitions) = (self.model, &self.analysis.definitions);
        let mut reported = HashSet::new();
        for id in self.analysis.iter_live_references(model) {
            let (reference, kind) = (&model[id], model[id].kind);
            let Some(identity) = model.get_identity(id).filter(|_| kind.needs_definition()) else {
                continue;
            };
            if definitions.iter_candidates(model, id).next().is_some()
                || !reported.insert((kind, identity))
                || self.diagnostics.is_code_limit_reached(Code::UndefinedEntity, reference.span)
            {
                continue;
            }
            let label = match (reference.name, identity) {
                (Some(name), _) | (_, Identity::Name(name)) => model[name].text.clone(),
                (_, Identity::Number(number)) if model.policy.has_typed_entities => {
                    (number & gpss_runtime::Width::MAX_NUMBER).to_string()
                }
                (_, Identity::Number(number)) => model.format_entity_number(kind, number.into()),
            };
            let defined = definitions.get_by_kind(kind).iter().filter_map(|&command| {
                model[model.commands[command].command.get_definition()?.0].name
            });
            let help = match reference.name {
                None if let Some(array) = model.find_member_array(reference.number) => {
                    format!(
                        "define every member: `{} STORAGE capacity`",
                        model[model[array].name].text
                    )
                }
                None if !model.policy.numbers_names_at_compile_time => format!(
                    "assign that number to a name with `Name EQU {label}`, then define it: `Name {}`",
                    get_definition_template(kind)
                ),
                _ if kind == Kind::Storage
                    && model.references.iter().any(|other| {
                        other.kind == Kind::Facility
                            && other.name.is_some()
                            && other.name == reference.name
                    }) =>
                {
                    format!(
                        "`{label}` is a facility, which takes SEIZE and RELEASE; for a storage, define `{label} STORAGE capacity`"
                    )
                }
                _ if kind == Kind::Matrix => format!(
                    "define it: `{label} {}`; or supply an array as an input, or with `--data`",
                    get_definition_template(kind)
                ),
                _ => format!("define it: `{label} {}`", get_definition_template(kind)),
            };
            let error = Code::UndefinedEntity
                .to_diagnostic(
                    reference.span,
                    format!("{} `{label}` is not defined", kind.get_noun()),
                )
                .with_help(help);
            self.diagnostics
                .push(error.with_suggestion(&label, defined.map(|name| model[name].text.as_str())));
        }
    }
}
