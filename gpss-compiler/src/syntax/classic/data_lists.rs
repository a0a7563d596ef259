//! GETLIST. Its file is read at compile time, like an INCLUDE, and becomes a list function.

use std::collections::HashMap;

use gpss_runtime::{Binary, Relation};

use super::control::build_binary;
use crate::diagnostic::Diagnostics;
use crate::syntax::include::read_included_file;
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::{Class, Command, Expression, Form, Statement, Syntax, Word};
use crate::{Code, File, FileOrigin, Options, Sources, Span};

impl Parser<'_, '_> {
    /// Parses `FILE=name,END=label,(targets)`. It expands to one GETLIST per target, with the operands
    /// file, label and target, and then one with no target, which skips the rest of the line.
    pub(super) fn parse_getlist(
        &mut self,
        statement: &Statement,
        expansion: &mut Vec<Statement>,
    ) -> Parsed<()> {
        let (mut file, mut end) = (None, None);
        while !self.is_at("(") || file.is_none() {
            let operand = match self.peek_word() {
                Some("FILE") => &mut file,
                Some("END") => &mut end,
                _ => {
                    return Err(self
                        .build_unexpected_error("`FILE=name`, `END=label`, and then the targets"));
                }
            };
            self.consume_token();
            self.expect_symbol("=")?;
            *operand = Some(self.parse_specifier()?);
            self.expect_symbol(",")?;
        }
        let template = Statement { label: None, operands: vec![file, end], ..statement.clone() };
        self.parse_targets(&template, expansion)?;
        expansion.push(template);
        expansion[0].label = statement.label.clone();
        Ok(())
    }

    /// Parses a list in parentheses. One that ends in `&index=first,last` becomes a DO loop.
    fn parse_targets(
        &mut self,
        template: &Statement,
        expansion: &mut Vec<Statement>,
    ) -> Parsed<()> {
        let (opening, start) = (self.consume_token().span, expansion.len());
        loop {
            if self.is_at("(") {
                self.parse_nested(|parser| parser.parse_targets(template, expansion))?;
            } else {
                let target = self.parse_factor(false)?;
                if self.try_consume("=") {
                    let mut operands = vec![target, self.parse_expression()?];
                    while self.try_consume(",") {
                        operands.push(self.parse_expression()?);
                    }
                    expansion.insert(start, template.derive_command(Command::Do, operands));
                    expansion.push(template.derive_command(Command::Enddo, []));
                } else {
                    let mut read = Statement { span: target.span, ..template.clone() };
                    read.operands.push(Some(target));
                    expansion.push(read);
                }
            }
            if !self.try_consume(",") {
                return self.expect_closing(")", opening);
            }
        }
    }
}

/// The generated names of one data file.
struct DataList {
    name: String,
    field_count: usize,
}

impl DataList {
    /// Returns the variable that counts the fields read so far.
    fn build_position(&self, span: Span) -> Expression {
        Expression::new_leaf(Form::Name(format!("#POSITION_{}", self.name)), span)
    }

    fn get_function_name(&self, role: &str) -> String {
        format!("#{role}_{}", self.name)
    }

    fn build_lookup(&self, role: &str, span: Span) -> Expression {
        let name = Expression::new_leaf(Form::Name(self.get_function_name(role)), span);
        Expression::new_leaf(Form::Sna(Class::Function, Box::new(name), Vec::new()), span)
    }

    /// Appends to `definitions` the functions from a position to its field, and to the end of its line.
    fn define(
        name: &str,
        file: &File,
        statement: &Statement,
        definitions: &mut Vec<Statement>,
    ) -> Self {
        let (span, mut fields, mut line_ends) = (statement.span, Vec::new(), Vec::new());
        let build_index = |index: usize| Expression::from_integer(index as f64, span);
        for line in file.text.lines() {
            let previous_count = fields.len();
            // A comma between digits could be a decimal comma, so it stays in the field, which is then not a number.
            for field in line
                .split_whitespace()
                .map(|field| field.trim_end_matches(','))
                .filter(|field| !field.is_empty())
            {
                let start = file.start + field.as_ptr().addr() - file.text.as_ptr().addr();
                let form = match field.parse::<f64>() {
                    Ok(value) if value.is_finite() => Form::Number { value, is_integer: false },
                    _ => Form::Text(field.chars().take(MAX_TEXT_FIELD_LENGTH).collect()),
                };
                fields.push((
                    build_index(fields.len() + 1),
                    Expression::new_leaf(form, Span::new(start, start + field.len())),
                ));
            }
            line_ends.extend(
                (fields.len() > previous_count)
                    .then(|| (build_index(fields.len()), build_index(fields.len()))),
            );
        }
        let list = Self { name: name.to_owned(), field_count: fields.len() };
        definitions.push(
            statement.derive_command(Command::Let, [list.build_position(span), build_index(0)]),
        );
        for (role, letter, points) in [("FIELD", 'M', fields), ("LINE_END", 'D', line_ends)] {
            let shape = Expression::new_leaf(Form::Name(format!("{letter}{}", points.len())), span);
            let label = Some(Word { text: list.get_function_name(role), span });
            definitions.push(Statement {
                label,
                points,
                ..statement.derive_command(Command::Function, [list.build_position(span), shape])
            });
        }
        list
    }

    /// Returns the commands that perform one GETLIST `statement` of an expansion.
    fn desugar_read(&self, statement: &Statement) -> Vec<Statement> {
        let span = statement.span;
        let assign = |target, value| statement.derive_command(Command::Let, [target, value]);
        let (position, number) = (
            || self.build_position(span),
            |value: usize| Expression::from_integer(value as f64, span),
        );
        let [_, end, Some(target)] = &statement.operands[..] else {
            return vec![assign(position(), self.build_lookup("LINE_END", span))];
        };
        let is_exhausted = build_binary(
            Binary::Compare(Relation::GreaterOrEqual),
            position(),
            number(self.field_count),
        );
        let exit = end.clone().map(|end| {
            [
                statement.derive_command(Command::If, [is_exhausted]),
                statement.derive_command(Command::Goto, [end]),
                statement.derive_command(Command::Endif, []),
            ]
        });
        let read = [
            assign(position(), build_binary(Binary::Add, position(), number(1))),
            assign(target.clone(), self.build_lookup("FIELD", span)),
        ];
        exit.into_iter().flatten().chain(read).collect()
    }
}

/// A field that is not a number is only ever shown in an error.
const MAX_TEXT_FIELD_LENGTH: usize = 20;

/// Replaces each GETLIST with assignments, and adds its file to `sources`.
pub(in crate::syntax) fn desugar_data_lists(
    syntax: &mut Syntax,
    sources: &mut Sources,
    options: &Options,
    diagnostics: &mut Diagnostics<'_>,
) {
    let (mut definitions, mut output, mut lists) = (Vec::new(), Vec::new(), HashMap::new());
    for statement in std::mem::take(&mut syntax.statements) {
        let file = statement
            .operands
            .first()
            .and_then(Option::as_ref)
            .filter(|_| statement.is_command(Command::Getlist) && !statement.has_error);
        let Some(file) = file else {
            if statement.is_command(Command::Getlist) && !statement.has_error {
                let error = Code::MissingOperand
                    .to_diagnostic(statement.span, "GETLIST needs a file and targets");
                diagnostics.push(error.with_help("it is written `GETLIST FILE=name,(targets)`"));
            }
            output.push(statement);
            continue;
        };
        let name = sources.get_text(file.span).to_uppercase();
        let list = lists.entry(name.clone()).or_insert_with(|| {
            let path = syntax.classic_context.files.get(&name).unwrap_or(&name);
            let directory = &sources.get_files()[0].base_directory;
            let data =
                read_included_file(path, directory, 0, sources, options).and_then(
                    |data| match data.text.trim_matches(|character: char| {
                        character == ',' || character.is_whitespace()
                    }) {
                        "" => Err(std::io::Error::other("it is empty").into()),
                        _ => Ok(data),
                    },
                );
            let data = data
                .map_err(|error| diagnostics.push(error.into_diagnostic(path, file.span)))
                .ok()?;
            let index = sources.add_file(data, FileOrigin::Include);
            Some(DataList::define(&name, &sources.get_files()[index], &statement, &mut definitions))
        });
        let mut commands = list
            .as_ref()
            .map_or_else(|| vec![statement.clone()], |list| list.desugar_read(&statement));
        commands[0].label = statement.label;
        output.append(&mut commands);
    }
    definitions.append(&mut output);
    syntax.statements = definitions;
}
