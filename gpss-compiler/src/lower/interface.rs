//! Lowers the host interface. Each host action is a command after the model's own.

use std::collections::HashSet;

use gpss_runtime::{Kind, Verb};

use super::{Lowered, Lowerer};
use crate::model::{
    Assignment, Binding, Command, CommandStatement, Expr, ExprId, Lvalue, RefId, Reference,
};
use crate::syntax::Word;
use crate::{Code, Diagnostic, HostValue, Role};

/// A declared name, and the index of its value.
type Named<'a> = (usize, &'a Word);

fn build_unused_input_error(input: &Word) -> Diagnostic {
    let message = format!("the model does not use the input `{}`", input.text);
    Code::BadLabel.to_diagnostic(input.span, message)
}

impl Lowerer<'_, '_> {
    pub(super) fn lower_interface(&mut self, values: &[HostValue], names: &[Word]) {
        // A statement with an error may be the only use of a name.
        let is_complete = !self.diagnostics.has_errors();
        let mut seen = HashSet::new();
        for (index, name) in names.iter().enumerate() {
            let role = values.get(index).map(|value| value.role);
            if role == Some(Role::Entry) {
                seen.retain(|&(role, _)| role != Some(Role::Parameter));
            }
            if !seen.insert((role, &name.text)) {
                let error = Code::DuplicateLabel
                    .to_diagnostic(name.span, format!("`{}` is declared twice", name.text));
                self.diagnostics.push(error.with_help("delete one; case does not matter"));
            }
            let parameters = (index + 1..values.len())
                .take_while(|&later| values[later].role == Role::Parameter)
                .map(|later| (later, &names[later]));
            let (command, ranges) = self.track_ranges(|lowerer| match role {
                Some(Role::Input) => lowerer.check_input_is_used(name).map(|()| None),
                Some(Role::Savevalue) => lowerer
                    .lower_setter(Kind::Savevalue, Lvalue::Savevalue, (index, name))
                    .map(Some),
                Some(Role::Switch) => {
                    lowerer.lower_setter(Kind::Switch, Lvalue::Switch, (index, name)).map(Some)
                }
                Some(Role::Entry) => lowerer.lower_entry((index, name), parameters).map(Some),
                Some(Role::Array) => lowerer.check_array_is_used(index, name).map(|()| None),
                Some(Role::Parameter | Role::Constant) | None => Ok(None),
            });
            match command {
                Ok(command) => {
                    self.model.commands.extend(command.map(|command| CommandStatement {
                        command,
                        ranges,
                        span: name.span,
                    }))
                }
                Err(error) if is_complete => self.diagnostics.push(*error),
                Err(_) => {}
            }
        }
    }

    /// Returns the value of the Rust expression `text` at `position`, which all instances share.
    pub(super) fn lower_rust_value(&mut self, position: usize, text: &str) -> Expr {
        let model = &mut self.model;
        Expr::Input(*self.rust_values.entry(position).or_insert_with(|| {
            let name = Vec::from_iter(text.split_whitespace()).join(" ");
            model.interface.values.push(HostValue { name, role: Role::Constant });
            model.rust_values.push(position);
            model.interface.values.len() - 1
        }))
    }

    fn check_array_is_used(&self, index: usize, input: &Word) -> Lowered<()> {
        let is_use = |expr: &Expr| matches!(*expr, Expr::InputElement(input, _) if input == index);
        if self.model.exprs.iter().any(is_use) {
            return Ok(());
        }
        let help = format!("read an element, as in `{}[1]`", input.text);
        Err(build_unused_input_error(input).with_help(help).into())
    }

    fn check_input_is_used(&self, input: &Word) -> Lowered<()> {
        let Some(&name) = self.names.get(&input.text) else { return Ok(()) };
        if self.evaluated.contains(&name) || self.model[name].span != input.span {
            return Ok(());
        }
        let others =
            self.model.names.iter().filter(|other| !matches!(other.binding, Binding::Label(_)));
        let error = build_unused_input_error(input)
            .with_help("use it as an operand, or as the label of an EQU or STORAGE");
        Err(error.with_suggestion(&input.text, others.map(|other| other.text.as_str())).into())
    }

    /// Resolves `word` to an entity that the model references, by name or as in `p1`, `x2` and
    /// `ls3`.
    fn resolve_used_entity(&mut self, kind: Kind, word: &Word) -> Lowered<RefId> {
        let number = word.text.trim_start_matches(char::is_alphabetic).parse().ok();
        // The type of a classic entity is known only from its uses.
        let is_match = |reference: &&Reference| {
            reference.kind == kind
                && reference.name.is_some_and(|name| self.model[name].text == word.text)
        };
        let typed = self
            .model
            .references
            .iter()
            .find(is_match)
            .filter(|_| self.policy.numbers_names_at_compile_time);
        if let Some((number, name)) = typed.and_then(|reference| {
            Some((self.model.get_constant(reference.number)?, reference.name))
        }) {
            let number = self.push_number(number, word.span);
            return Ok(self.push_reference(kind, number, name));
        }
        let entity = match number.filter(|_| crate::syntax::is_sna(&word.text, self.policy)) {
            Some(number) => {
                let number = self.push_number(number, word.span);
                let number = self.tag_with_width(kind, None, number);
                self.push_reference(kind, number, None)
            }
            None => self.lower_named_entity(kind, word)?,
        };
        let model = &self.model;
        let others = || (0..entity.0).map(RefId).filter(|&other| model[other].kind == kind);
        let is_new = model[entity].name.is_some_and(|name| model[name].span == word.span);
        let may_alias = |other| {
            model
                .get_identity(other)
                .map_or(!is_new, |identity| Some(identity) == model.get_identity(entity))
        };
        if others().any(may_alias) {
            return Ok(entity);
        }
        let error = Code::BadLabel.to_diagnostic(
            word.span,
            format!("the model has no {}", model.describe_reference(entity)),
        );
        let names = others().filter_map(|other| Some(model[model[other].name?].text.as_str()));
        Err(error
            .with_help("use it in the model, or delete it here")
            .with_suggestion(&word.text, names)
            .into())
    }

    fn push_input(&mut self, (index, name): Named<'_>) -> ExprId {
        self.push_expr(Expr::Input(index), name.span)
    }

    fn lower_setter(
        &mut self,
        kind: Kind,
        lvalue: fn(RefId) -> Lvalue,
        named: Named<'_>,
    ) -> Lowered<Command> {
        let lvalue = lvalue(self.resolve_used_entity(kind, named.1)?);
        Ok(Command::Assign(Assignment { lvalue, update: None, value: self.push_input(named) }))
    }

    fn lower_entry<'w>(
        &mut self,
        named: Named<'_>,
        parameters: impl Iterator<Item = Named<'w>>,
    ) -> Lowered<Command> {
        let (model, Word { text, span }) = (&self.model, named.1);
        let block = match self.names.get(text).map(|&name| model[name].binding) {
            Some(Binding::Label(block)) if model[block].verb != Verb::Generate => block,
            Some(Binding::Label(block)) => {
                let error = Code::BadLabel.to_diagnostic(
                    *span,
                    "a transaction that the host injects cannot enter a GENERATE",
                );
                return Err(error
                    .with_note(model[block].span, "this block")
                    .with_help("put the label on the next block")
                    .into());
            }
            _ => {
                let labels =
                    model.blocks.iter().filter_map(|block| Some(model[block.label?].text.as_str()));
                let error =
                    Code::BadLabel.to_diagnostic(*span, format!("no block has the label `{text}`"));
                return Err(error
                    .with_help("put the label in front of the block's verb")
                    .with_suggestion(text, labels)
                    .into());
            }
        };
        let mut assigned = Vec::new();
        for parameter in parameters {
            let entity = self.resolve_used_entity(Kind::Parameter, parameter.1);
            let (entity, value) = (self.report_error(entity), self.push_input(parameter));
            assigned.extend(entity.map(|entity| (entity, value)));
        }
        Ok(Command::Inject { block, time: self.push_input(named), parameters: assigned })
    }
}
