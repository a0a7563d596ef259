//! Parses the text that a DoCommand or the debugger supplies to a running model.

use super::parser::Parser;
use super::{Command, Keyword, Statement, Syntax, desugar_array, parse_file};
use crate::diagnostic::Diagnostics;
use crate::{Code, File, FileOrigin, Options, Sources};

#[derive(Clone, Copy)]
pub(crate) enum DynamicText<'a> {
    Commands(&'a str),
    /// It is parsed as the operand of a SHOW.
    Expression(&'a str),
}

/// Adds `text` to the `sources` of the model `syntax`, and returns its statements.
pub(crate) fn parse_dynamic_text(
    text: DynamicText<'_>,
    syntax: &Syntax,
    sources: &mut Sources,
    options: &Options,
    diagnostics: &mut Diagnostics<'_>,
) -> Vec<Statement> {
    let (DynamicText::Commands(content) | DynamicText::Expression(content)) = text;
    let file = File::from_text("command", content, &sources.get_files()[0].base_directory);
    let index = sources.add_file(file, FileOrigin::Options);
    let mut parsed =
        Syntax { classic_context: syntax.classic_context.clone(), ..Syntax::default() };
    if let DynamicText::Expression(_) = text {
        let file = &sources.get_files()[index];
        return vec![
            Parser::new(file, options.get_policy(), &mut parsed.classic_context, diagnostics)
                .parse_query(),
        ];
    }
    parse_file(index, &mut parsed, sources, options, diagnostics);
    let procedures = parsed.procedures.iter().map(|procedure| procedure.name.span);
    let structures = parsed.statements.iter().filter(|statement| needs_whole_model(statement));
    for span in procedures.chain(structures.map(|statement| statement.verb_span)) {
        let error =
            Code::NotCompilable.to_diagnostic(span, "this cannot be added to a running model");
        diagnostics.push(error.with_help("put it in the model's text"));
    }
    parsed.statements.into_iter().flat_map(desugar_array).collect()
}

fn needs_whole_model(statement: &Statement) -> bool {
    use Command::*;
    matches!(
        statement.keyword,
        Some(Keyword::Command(
            Do | Enddo
                | If
                | Elseif
                | Else
                | Endif
                | Goto
                | Getlist
                | Submodel
                | Endsubmodel
                | Instance
        ))
    )
}

impl Parser<'_, '_> {
    fn parse_query(mut self) -> Statement {
        let mut statement = Statement::new(self.token.span);
        let parsed = self.parse_expression().and_then(|expression| match self.find_line() {
            true => Err(self.build_unexpected_error("an operator or the end of the line")),
            false => Ok(expression),
        });
        statement.keyword = Some(Keyword::Command(Command::Show));
        match parsed {
            Ok(expression) => {
                (statement.span, statement.operands) = (expression.span, vec![Some(expression)])
            }
            Err(error) => {
                self.diagnostics.push(*error);
                statement.has_error = true;
            }
        }
        statement
    }
}
