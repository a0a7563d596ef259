//! PLUS: procedures and experiments.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Form, Plus, Procedure};
use crate::Code;

impl Parser<'_, '_> {
    pub(super) fn parse_procedure(&mut self) -> Option<Procedure> {
        let is_experiment = self.peek_word() == Some("EXPERIMENT");
        let start = self.consume_token().span;
        self.set_in_plus(true);
        let mut procedure = None;
        let parsed = self.take_word("the procedure's name").and_then(|name| {
            let procedure = procedure.insert(Procedure {
                name,
                is_experiment,
                span: start,
                position: 0,
                parameters: Vec::new(),
                body: None,
            });
            self.expect_symbol("(")?;
            while !self.is_at(")") && (procedure.parameters.is_empty() || self.try_consume(",")) {
                procedure.parameters.push(self.take_word("an argument's name")?);
            }
            self.expect_symbol(")")?;
            procedure.body = Some(self.parse_plus_statement()?);
            Ok(())
        });
        if let Err(mut error) = parsed {
            error.help.get_or_insert_with(|| {
                "in PLUS each statement ends in `;`, and comments are `/* .. */`".to_owned()
            });
            self.skip_procedure(start.end, error.span.start);
            self.diagnostics.push(*error);
        }
        self.set_in_plus(false);
        procedure.map(|procedure| Procedure { span: start.extend_to(self.previous), ..procedure })
    }

    /// Recovers from an error at `error_position`: skips past the END that closes the procedure, or
    /// else past its `;`.
    fn skip_procedure(&mut self, start: usize, error_position: usize) {
        self.lexer.rewind(start);
        self.consume_token();
        let mut depth = 0;
        while self.token.kind != Kind::End
            && !matches!(self.peek_word(), Some("PROCEDURE" | "EXPERIMENT"))
        {
            depth += i32::from(self.peek_word() == Some("BEGIN"))
                - i32::from(self.peek_word() == Some("END"));
            let is_last = depth <= 0
                && self.token.span.start >= error_position
                && (self.is_at(";") || self.peek_word() == Some("END"));
            self.consume_token();
            if is_last {
                return;
            }
        }
    }

    fn try_consume_word(&mut self, word: &str) -> bool {
        (self.peek_word() == Some(word)).then(|| self.consume_token()).is_some()
    }

    fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.try_consume_word(word) { Ok(()) } else { Err(self.build_unexpected_error(word)) }
    }

    fn skip_star_comments(&mut self) {
        while self.is_at("*") {
            self.skip_line();
        }
    }

    fn parse_plus_statement(&mut self) -> Parsed<Plus> {
        self.skip_star_comments();
        self.parse_nested(|parser| match parser.peek_word() {
            Some("BEGIN") => parser.parse_sequence(),
            Some("IF" | "WHILE") => parser.parse_conditional(),
            Some(_) if parser.peek_next().kind == Kind::Symbol(":") => {
                let label = Plus::Label(parser.take_word("a label")?);
                parser.consume_token();
                Ok(if parser.peek_word() == Some("END") {
                    label
                } else {
                    Plus::Sequence(vec![label, parser.parse_plus_statement()?])
                })
            }
            _ => {
                let statement = parser.parse_simple_statement()?;
                parser.expect_symbol(";").map(|()| statement)
            }
        })
    }

    fn parse_sequence(&mut self) -> Parsed<Plus> {
        let (begin, mut statements) = (self.consume_token().span, Vec::new());
        loop {
            self.skip_star_comments();
            if self.token.kind == Kind::End {
                return Err(Code::Syntax
                    .to_diagnostic(begin, "this BEGIN has no END")
                    .with_help("close it with `END;`")
                    .into());
            }
            if self.try_consume_word("END") {
                // After the last END of a procedure, a `;` on a later line starts a comment.
                let is_on_same_line = !self.lexer.get_text(self.get_gap()).contains('\n');
                if is_on_same_line || self.peek_next().kind == Kind::Word("ELSE".to_owned()) {
                    self.try_consume(";");
                }
                return Ok(Plus::Sequence(statements));
            }
            statements.push(self.parse_plus_statement()?);
        }
    }

    fn parse_conditional(&mut self) -> Parsed<Plus> {
        let is_loop = self.consume_token().kind == Kind::Word("WHILE".to_owned());
        let condition = self.parse_expression()?;
        self.expect_word(if is_loop { "DO" } else { "THEN" })?;
        let body = Box::new(self.parse_plus_statement()?);
        if is_loop {
            return Ok(Plus::While(condition, body));
        }
        self.skip_star_comments();
        let otherwise =
            self.try_consume_word("ELSE").then(|| self.parse_plus_statement()).transpose()?;
        Ok(Plus::If(condition, body, otherwise.map(Box::new)))
    }

    /// Parses a statement that ends in `;`, without consuming the `;`.
    fn parse_simple_statement(&mut self) -> Parsed<Plus> {
        if self.is_at(";") {
            return Ok(Plus::Sequence(Vec::new()));
        }
        if self.try_consume_word("GOTO") {
            return self.take_word("a label").map(Plus::Goto);
        }
        if self.try_consume_word("RETURN") {
            return (!self.is_at(";"))
                .then(|| self.parse_expression())
                .transpose()
                .map(Plus::Return);
        }
        if self.try_consume_word("TEMPORARY") {
            let (is_matrix, mut names) = (self.try_consume_word("MATRIX"), Vec::new());
            while names.is_empty() || self.try_consume(",") {
                let name = self.take_word("a name")?;
                if is_matrix && !self.is_at("[") {
                    return Err(self.build_unexpected_error("`[` and the matrix's sizes"));
                }
                names.push((name, if is_matrix { self.parse_list("]")? } else { Vec::new() }));
            }
            return Ok(Plus::Temporary(names));
        }
        let target = self.parse_factor(true)?;
        match target.form {
            Form::Call(..) => Ok(Plus::Call(target)),
            Form::Name(_) | Form::Element(..) => self
                .expect_symbol("=")
                .and_then(|()| Ok(Plus::Assign(target, self.parse_expression()?))),
            _ => Err(Code::Syntax
                .to_diagnostic(target.span, "this cannot be assigned to")
                .with_help("a procedure can set names and matrix elements; SNAs are set by blocks")
                .into()),
        }
    }
}
