//! Names that have no value where one is needed.

use std::collections::HashSet;

use gpss_runtime::{Binary, Kind, Name, Relation, Sna};

use super::Checker;
use crate::model::{
    Action, Assignment, Binding, BodyKind, Command, Expr, ExprId, Function, FunctionArgument,
};
use crate::{Code, Diagnostic};

impl Checker<'_, '_> {
    pub(super) fn check_unassigned_names(&mut self) {
        let model = self.model;
        let mut reported = HashSet::new();
        for id in self.analysis.iter_live_exprs(model) {
            if let Expr::UserVariable(name) = model[id]
                && model[name].binding == Binding::System
                && reported.insert(name)
                && !self.diagnostics.is_code_limit_reached(Code::UnassignedName, model.get_span(id))
            {
                let text = &model[name].text;
                let error = Code::UnassignedName.to_diagnostic(
                    model.get_span(id),
                    format!("`{text}` is used in an expression, but is never assigned a value"),
                );
                self.diagnostics.push(self.add_unassigned_name_help(error, name));
            }
        }
    }

    pub(super) fn check_names_as_values(&mut self) {
        let model = self.model;
        for suspect in self.analysis.suspect_quantities.iter().filter(|suspect| suspect.is_certain)
        {
            let (name, span) = (suspect.names[0], model.get_span(suspect.operand));
            if self.diagnostics.is_code_limit_reached(Code::NameAsValue, span) {
                continue;
            }
            let text = &model[name].text;
            let message =
                format!("`{text}` has no value, and a time, count or probability is needed here");
            let mut error = Code::NameAsValue.to_diagnostic(span, message);
            if !matches!(model[suspect.operand], Expr::Name(_)) {
                error = error.with_note(model[name].span, "the operand comes from this name");
            }
            self.diagnostics.push(self.add_unassigned_name_help(error, name));
        }
        for &operand in &self.analysis.quantities {
            if let Some(array) = model.find_member_array(operand) {
                let (name, span) = (&model[model[array].name].text, model.get_span(operand));
                self.diagnostics.push(crate::lower::build_member_value_error(name, span));
            }
        }
        for id in self.analysis.iter_live_exprs(model) {
            if let Expr::Binary(Binary::Compare(relation), left, right) = model[id] {
                for (operand, other) in [(left, right), (right, left)] {
                    self.check_comparand(operand, relation);
                    self.check_random_comparand(operand, other);
                }
            }
        }
        self.check_stored_formula_names();
        self.check_name_ranges();
        self.check_indirect_tables();
        for (body, _) in model
            .bodies
            .iter()
            .zip(&self.analysis.reachable)
            .filter(|(_, is_reachable)| **is_reachable)
        {
            if let BodyKind::Function(Function {
                argument: FunctionArgument::Value(argument),
                ..
            }) = body.kind
            {
                self.check_comparand(argument, Relation::Less);
            }
        }
    }

    /// Reports a computed argument of `Mean`, `Quantile` or `ShareAtMost` that can be a table's name.
    fn check_indirect_tables(&mut self) {
        let model = self.model;
        let tables = HashSet::<Name>::from_iter(
            model
                .references
                .iter()
                .filter(|entity| entity.kind == Kind::Table)
                .filter_map(|entity| entity.name),
        );
        let may_be_queue = |name| {
            model.blocks.iter().any(|block| {
                let Action::Queue { queue, .. } = block.action else { return false };
                let values = &self.analysis.values[model[queue].number];
                values.any || values.names.contains(&name)
            })
        };
        for id in self.analysis.iter_live_exprs(model) {
            if let Expr::Sna(Sna::MeanWait, entity)
            | Expr::Quantile(entity, _)
            | Expr::ShareAtMost(entity, _) = model[id]
                && model[entity].kind == Kind::Queue
                && model[entity].name.is_none()
                && let Some(&table) = self.analysis.values[model[entity].number]
                    .names
                    .iter()
                    .find(|&&name| tables.contains(&name) && !may_be_queue(name))
            {
                let message = format!(
                    "a computed argument selects a queue, but this can be the table `{}`",
                    model[table].text
                );
                let error = Code::BadOperand.to_diagnostic(model[entity].span, message);
                self.diagnostics.push(error.with_help("write the table's name in the call"));
            }
        }
    }

    /// Reports a SELECT or COUNT whose range is between names that get their numbers during the run.
    fn check_name_ranges(&mut self) {
        let model = self.model;
        let in_commands =
            model.commands.iter().flat_map(|statement| statement.ranges.iter_references());
        let defined_names = HashSet::<Name>::from_iter(in_commands.filter_map(|id| model[id].name));
        for block in &model.blocks {
            if let Action::Select { first, last, .. } | Action::Count { first, last, .. } =
                block.action
                && let (&Expr::Name(first_name), &Expr::Name(last_name)) =
                    (&model[first], &model[last])
                && first_name != last_name
                && model[last_name].binding == Binding::System
                && !defined_names.contains(&last_name)
            {
                let message = format!(
                    "names are numbered in order of first use, so the range from `{}` to `{}` may omit entities, or include others",
                    model[first_name].text, model[last_name].text
                );
                let warning = Code::NameAsValue
                    .to_diagnostic(model.get_span(last), message)
                    .downgrade_unless_certain(false);
                self.diagnostics.push(
                    warning.with_help(
                        "give the entities consecutive numbers with EQU, or use an ARRAY",
                    ),
                );
            }
        }
    }

    /// A stored value may be a system number, so equality with a name is suspect only if the name is
    /// that of a variable or function.
    fn check_comparand(&mut self, operand: ExprId, relation: Relation) {
        let model = self.model;
        let Expr::Name(name) = model[operand] else { return };
        if model[name].binding != Binding::System || self.diagnostics.is_any_limit_reached() {
            return;
        }
        if !matches!(relation, Relation::Equal | Relation::NotEqual)
            || matches!(self.find_sna_prefix(name), Some((Kind::Variable | Kind::Function, _)))
        {
            let message = format!(
                "`{}` has no value, so it evaluates to its system number, which is 10000 or more",
                model[name].text
            );
            let warning = Code::NameAsValue
                .to_diagnostic(model.get_span(operand), message)
                .downgrade_unless_certain(false);
            self.diagnostics.push(self.add_unassigned_name_help(warning, name));
        }
    }

    fn check_random_comparand(&mut self, operand: ExprId, other: ExprId) {
        let model = self.model;
        if let (Expr::Random(_), Some(limit)) = (&model[operand], model.get_constant(other))
            && 0.0 < limit
            && limit < 1.0
        {
            let warning = Code::BadConstant
                .to_diagnostic(
                    model.get_span(other),
                    "`RN` is an integer from 0 to 999, and this is a fraction",
                )
                .downgrade_unless_certain(false);
            self.diagnostics.push(warning.with_help("multiply the fraction by 1000"));
        }
    }

    /// Reports the assignment of a VARIABLE's or FUNCTION's name where no stored number selects an entity.
    fn check_stored_formula_names(&mut self) {
        let model = self.model;
        if model
            .references
            .iter()
            .any(|entity| entity.name.is_none() && model.get_constant(entity.number).is_none())
        {
            return;
        }
        let formulas = model
            .references
            .iter()
            .filter(|entity| matches!(entity.kind, Kind::Variable | Kind::Function));
        let names = HashSet::<Name>::from_iter(formulas.filter_map(|entity| entity.name));
        for block in &model.blocks {
            if let Action::Assign(Assignment { value, update: None, .. }) = block.action
                && matches!(model[value], Expr::Name(name) if names.contains(&name))
            {
                self.check_comparand(value, Relation::Equal);
            }
        }
    }

    /// Adds help to `diagnostic` with the probable intent of `name`, which has no value.
    fn add_unassigned_name_help(&self, diagnostic: Diagnostic, name: Name) -> Diagnostic {
        let text = &self.model[name].text;
        let assigned_names = self
            .model
            .names
            .iter()
            .filter(|name| matches!(name.binding, Binding::Constant(_) | Binding::Variable));
        let mut diagnostic = match self.find_sna_prefix(name) {
            Some((kind, class)) => diagnostic.with_help(format!(
                "to read the {} of that name, write `{class}${text}`",
                kind.get_noun()
            )),
            None => diagnostic.with_suggestion(text, assigned_names.map(|name| name.text.as_str())),
        };
        let general_help =
            format!("assign a value with `{text} EQU value`, or make it an input of the model");
        let specific_help = diagnostic.help.take();
        diagnostic.with_help(specific_help.map_or(general_help.clone(), |specific_help| {
            format!("{specific_help}\notherwise {general_help}")
        }))
    }

    /// Returns the kind of the entity that `name` denotes, and the prefix of the SNA that reads it.
    fn find_sna_prefix(&self, name: Name) -> Option<(Kind, &'static str)> {
        let kinds = self
            .model
            .references
            .iter()
            .filter(|reference| reference.name == Some(name))
            .map(|reference| reference.kind);
        let is_boolean = self.model.commands.iter().any(|statement| {
            matches!(statement.command, Command::Variable { variable, boolean: true, .. } if self.model[variable].name == Some(name))
        });
        let classes = [
            (Kind::Variable, if is_boolean { "BV" } else { "V" }),
            (Kind::Function, "FN"),
            (Kind::Savevalue, "X"),
            (Kind::Parameter, "P"),
            (Kind::Queue, "Q"),
            (Kind::Storage, "S"),
        ];
        kinds.filter_map(|kind| classes.into_iter().find(|&(known, _)| known == kind)).next()
    }
}
