//! The name table: interning, block labels and user variables.

use gpss_runtime::{Block, Name};

use super::{Lowered, Lowerer};
use crate::model::{Binding, NameInfo};
use crate::syntax::{Command, Keyword, Statement, Word, get_last_segment, is_sna};
use crate::{Code, Span};

impl Lowerer<'_, '_> {
    pub(super) fn intern_name(&mut self, text: &str, span: Span) -> Name {
        if let Some(&name) = self.names.get(text) {
            return name;
        }
        let name = Name(self.model.names.len() as u32);
        self.model.names.push(NameInfo {
            text: text.to_owned(),
            binding: Binding::System,
            is_varying: false,
            span,
        });
        self.names.insert(text.to_owned(), name);
        name
    }

    /// Fails if an operand that spells `name` would be parsed as an SNA.
    pub(super) fn check_is_not_sna(&self, name: &Word) -> Lowered<()> {
        let segment = get_last_segment(&name.text);
        if is_sna(segment, self.policy) {
            let message = format!("`{segment}` is an SNA, so it cannot be a name");
            return Err(Code::BadLabel
                .to_diagnostic(name.span, message)
                .with_help(format!("try `{segment}_`"))
                .into());
        }
        Ok(())
    }

    /// Interns the name that `label` defines.
    pub(super) fn intern_label(&mut self, label: &Word) -> Lowered<Name> {
        self.check_is_not_sna(label)?;
        Ok(self.intern_name(&label.text, label.span))
    }

    pub(super) fn declare_labels(&mut self, blocks: &[&Statement]) {
        self.block_count = blocks.len();
        for (number, statement) in (1..).zip(blocks) {
            for label in statement.aliases.iter().chain(&statement.label) {
                self.declare_label(label, Block(number), statement);
            }
        }
    }

    fn declare_label(&mut self, label: &Word, block: Block, statement: &Statement) {
        let name = self.intern_label(label);
        let Some(name) = self.report_error(name) else { return };
        let info = &mut self.model.names[name.index()];
        match info.binding {
            // A line with an unknown verb could define anything, so no use of its label is an
            // error.
            Binding::System if statement.keyword.is_none() => info.binding = Binding::Variable,
            _ if statement.keyword.is_none() => {}
            Binding::Label(_) => {
                let error = Code::DuplicateLabel.to_diagnostic(
                    label.span,
                    format!("two blocks have the label `{}`", label.text),
                );
                self.diagnostics.push(
                    error
                        .with_note(info.span, "the first")
                        .with_help("rename one; case does not matter"),
                );
            }
            _ => info.binding = Binding::Label(block),
        }
    }

    /// Records an assignment to the name `word` that can occur during a run.
    pub(super) fn declare_varying(&mut self, word: &Word) -> Option<Name> {
        self.declare_variable(word).inspect(|name| self.model.names[name.index()].is_varying = true)
    }

    /// Records an assignment to the name `word`.
    pub(super) fn declare_variable(&mut self, word: &Word) -> Option<Name> {
        let name = self.intern_label(word);
        let name = self.report_error(name)?;
        let info = &mut self.model.names[name.index()];
        if matches!(info.binding, Binding::Label(_)) {
            let error = Code::DuplicateLabel.to_diagnostic(
                word.span,
                format!("`{}` is the label of a block, so it cannot be assigned", word.text),
            );
            self.diagnostics
                .push(error.with_note(info.span, "the block").with_help("rename one of them"));
            return None;
        }
        info.binding = Binding::Variable;
        *self.assignments.entry(name).or_default() += 1;
        Some(name)
    }

    pub(super) fn declare_variables(&mut self, commands: &[&Statement]) {
        for statement in commands {
            match (statement.keyword, &statement.label) {
                (Some(Keyword::Command(Command::Equ)), Some(label)) => {
                    self.declare_variable(label);
                }
                (Some(Keyword::Command(Command::Integrate)), Some(label)) => {
                    let new = self
                        .declare_varying(label)
                        .filter(|name| !self.model.integrals.contains(name));
                    self.model.integrals.extend(new);
                }
                _ => self.declare_classic(statement),
            }
        }
    }
}
