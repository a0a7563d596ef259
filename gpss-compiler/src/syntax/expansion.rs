//! Parses the model's file, and in their places the text of each INCLUDE and MACRO.

use super::include::read_included_file;
use super::parser::Parser;
use super::{Command, Expression, Form, Keyword, Statement, Syntax};
use crate::diagnostic::Diagnostics;
use crate::source::MAX_SOURCE_BYTES;
use crate::{Code, FileOrigin, Options, Sources, Span};

/// Appends the content of the file with `index` to `syntax`, and the files that it inserts to `sources`.
pub(super) fn parse_file(
    index: usize,
    syntax: &mut Syntax,
    sources: &mut Sources,
    options: &Options,
    diagnostics: &mut Diagnostics<'_>,
) {
    Expander { syntax, sources, options, diagnostics }.parse_file(index, 0)
}

struct Expander<'a, 'd> {
    syntax: &'a mut Syntax,
    sources: &'a mut Sources,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics<'d>,
}

fn inserts_text(statement: &Statement) -> bool {
    statement.is_command(Command::Include) || statement.is_command(Command::Macro)
}

impl Expander<'_, '_> {
    fn parse_file(&mut self, index: usize, depth: usize) {
        let start = self.sources.get_files()[index].start;
        if self.sources.len() > MAX_SOURCE_BYTES {
            let message = format!("a model may have {} MiB of text in all", MAX_SOURCE_BYTES >> 20);
            let error = Code::TooLarge.to_diagnostic(Span::new(start, start), message);
            return self
                .diagnostics
                .push(error.with_help("read data while it runs, with OPEN and READ"));
        }
        self.diagnostics.read_suppressions(&self.sources.get_files()[index]);
        let (policy, mut next_position) = (self.options.get_policy(), Some(start));
        while let Some(position) = next_position.take() {
            let (file, context) =
                (&self.sources.get_files()[index], &mut self.syntax.classic_context);
            let mut parser = Parser::new(file, policy, context, self.diagnostics);
            let parsed;
            if policy.has_card_syntax {
                // Inserted text can have an OPERCOL, which changes how the later cards are parsed.
                parser.seek_statement(position);
                (parsed, next_position) = parser.parse_cards(inserts_text);
            } else {
                parsed = parser.parse_statements();
            }
            self.append_syntax(parsed, index, depth);
        }
    }

    /// Appends `parsed`, which comes from the file with `index`.
    fn append_syntax(&mut self, parsed: Syntax, index: usize, depth: usize) {
        let procedures = &mut self.syntax.procedures;
        let mut unpositioned = procedures.len()..procedures.len() + parsed.procedures.len();
        procedures.extend(parsed.procedures);
        for statement in parsed.statements {
            while let Some(procedure) = self.syntax.procedures[unpositioned.clone()].first_mut()
                && procedure.name.span.start < statement.span.start
            {
                procedure.position = self.syntax.statements.len();
                unpositioned.next();
            }
            if self.diagnostics.is_error_limit_reached() {
                return;
            }
            self.append_statement(statement, index, depth);
        }
        let position = self.syntax.statements.len();
        self.syntax.procedures[unpositioned]
            .iter_mut()
            .for_each(|procedure| procedure.position = position);
    }

    fn append_statement(&mut self, statement: Statement, index: usize, depth: usize) {
        let context = &mut self.syntax.classic_context;
        let (file, origin) = match (statement.keyword, statement.operands.as_slice()) {
            (
                Some(Keyword::Command(Command::Include)),
                [Some(Expression { form: Form::Text(name), span, .. })],
            ) => {
                let directory = &self.sources.get_files()[index].base_directory;
                let file = read_included_file(name, directory, depth, self.sources, self.options);
                (file.map_err(|error| error.into_diagnostic(name, *span)), FileOrigin::Include)
            }
            (Some(Keyword::Command(Command::Startmacro)), _) => {
                return context.define_macro(&statement, self.sources);
            }
            (Some(Keyword::Command(Command::Macro)), _) => {
                let file = context.expand_macro(&statement, depth, self.sources);
                (file.map_err(|error| *error), FileOrigin::MacroExpansion)
            }
            _ => return self.syntax.statements.push(statement),
        };
        match file {
            Ok(file) => {
                let index = self.sources.add_file(file, origin);
                self.parse_file(index, depth + 1)
            }
            Err(error) => self.diagnostics.push(error),
        }
    }
}
