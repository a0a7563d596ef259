//! Parses GPSS World's statements: `[number] [label] VERB [operator] [operands] [; comment]`.
//! Columns are not significant.

use gpss_runtime::{Binary, Update};

use super::lexer::Kind;
use super::operator::{RELATIONS, parse_relation};
use super::parser::{Parsed, Parser};
use super::signature::OperatorKind;
use super::{BlockKeyword, Command, Expression, Form, Keyword, Statement, Syntax, Word};
use crate::{Code, Diagnostic, Span};

const LAYOUT_HELP: &str = "a line is an optional label, then a verb; a comment starts with `;`";

/// Returns true if `word`, in any case, is a verb of GPSS World, and so starts a statement.
pub fn is_verb(word: &str) -> bool {
    find_verb(&word.to_uppercase()).is_some()
}

fn find_verb(word: &str) -> Option<Keyword> {
    Keyword::from_word(word).or_else(|| Keyword::from_contextual_word(word))
}

impl Parser<'_, '_> {
    pub(super) fn parse_statements(mut self) -> Syntax {
        let mut syntax = Syntax::default();
        while self.find_statement() && !self.diagnostics.is_error_limit_reached() {
            if matches!(self.peek_word(), Some("PROCEDURE" | "EXPERIMENT")) {
                syntax.procedures.extend(self.parse_procedure());
                continue;
            }
            let span = self.token.span;
            let mut statement = Statement::new(span);
            let line = self.parse_statement(&mut statement);
            statement.span = span.extend_to(self.previous);
            self.recover_from_error(line, &mut statement);
            if statement.is_command(Command::Function) {
                self.parse_points(&mut statement);
            }
            syntax.statements.push(statement);
        }
        syntax
    }

    pub(super) fn recover_from_error(&mut self, line: Parsed<()>, statement: &mut Statement) {
        if let Err(mut error) = line {
            let layout = || LAYOUT_HELP.to_owned();
            error.help.get_or_insert_with(|| {
                statement.keyword.map_or_else(layout, Keyword::format_usage)
            });
            self.diagnostics.push(*error);
            statement.has_error = true;
            self.skip_line();
        }
    }

    /// Skips empty lines and comments. Returns false at the end of the input.
    pub(super) fn find_line(&mut self) -> bool {
        while self.token.kind == Kind::LineEnd || self.is_at("*") {
            self.skip_line();
            self.consume_token();
        }
        self.token.kind != Kind::End
    }

    /// Skips empty lines, comments and line numbers. Returns false at the end of the input.
    fn find_statement(&mut self) -> bool {
        while self.find_line() && matches!(self.token.kind, Kind::Number { .. }) {
            let next = self.peek_next();
            if !(next.spaced && matches!(next.kind, Kind::Word(_))
                || matches!(next.kind, Kind::Symbol("*") | Kind::LineEnd | Kind::End))
            {
                break;
            }
            let is_alone = matches!(next.kind, Kind::LineEnd | Kind::End);
            if is_alone && !self.has_line_numbers {
                let warning = Code::IgnoredStatement.to_diagnostic(
                    self.token.span,
                    "a number alone on a line is ignored, as a line number",
                );
                self.diagnostics
                    .push(warning.with_help("an operand must be on the line of its verb"));
            }
            self.has_line_numbers |= !is_alone;
            self.consume_token();
        }
        self.token.kind != Kind::End
    }

    pub(super) fn is_at_verb(&self) -> bool {
        self.peek_word().and_then(Keyword::from_word).is_some()
    }

    fn parse_statement(&mut self, statement: &mut Statement) -> Parsed<()> {
        if matches!(self.token.kind, Kind::Number { .. })
            && self.peek_next().kind == Kind::Symbol(",")
        {
            let help = "points follow a FUNCTION line, and their count must match its operand B";
            return Err(Code::Syntax
                .to_diagnostic(
                    self.token.span,
                    "a statement cannot start with a number and a comma",
                )
                .with_help(help)
                .into());
        }
        let mut verb = self.take_word("a label or verb")?;
        let has_colon = self.try_consume(":");
        let precedes_verb = self.peek_word().and_then(find_verb).is_some()
            && !self.lexer.is_followed_by(self.token.span, &[',']);
        // END is not a verb in GPSS World, and nor is a contextual keyword, so they can be labels.
        if has_colon
            || find_verb(&verb.text).is_none()
            || precedes_verb
                && (verb.text == "END" || Keyword::from_contextual_word(&verb.text).is_some())
        {
            if has_colon {
                self.find_statement();
            }
            statement.label = Some(verb.clone());
            if self.peek_word().and_then(find_verb).is_none() {
                return Err(self.build_unknown_verb_error(&verb).into());
            }
            verb = self.take_word("a verb")?;
        }
        (statement.keyword, statement.verb_span) = (find_verb(&verb.text), verb.span);
        self.reject_infix_test(statement)?;
        let has_operator = self.has_operator(statement.keyword);
        if let Some(intended) =
            self.peek_word().and_then(Keyword::from_word).filter(|_| statement.label.is_none())
            && (has_operator || self.is_used_as_verb(intended))
        {
            return Err(self.recover_verb_as_label(statement, intended, self.token.span));
        }
        if has_operator {
            statement.operator = Some(self.take_word("an operator")?);
        }
        self.parse_operands(statement)?;
        if self.peek_word() == Some("TIMEOUT") && !statement.is_any_command() {
            self.parse_timeout(statement)?;
        }
        if self.is_at_line_end() { Ok(()) } else { Err(self.build_trailing_text_error(statement)) }
    }

    /// Returns true if the current `keyword` token cannot be an operand. Many verbs can also name
    /// an entity, as in `ENTER Buffer`.
    fn is_used_as_verb(&self, keyword: Keyword) -> bool {
        let next = self.peek_next();
        match keyword {
            Keyword::Block(BlockKeyword::Terminate) => {
                matches!(next.kind, Kind::LineEnd | Kind::End)
            }
            Keyword::Block(BlockKeyword::Generate | BlockKeyword::Transfer) => {
                next.spaced && next.kind == Kind::Symbol(",")
            }
            _ => false,
        }
    }

    /// Recovers from a verb used as a label: records the label and the `intended` verb, so that
    /// references to the label cause no further errors.
    fn recover_verb_as_label(
        &self,
        statement: &mut Statement,
        intended: Keyword,
        intended_span: Span,
    ) -> Box<Diagnostic> {
        let (span, label) = (statement.verb_span, self.lexer.get_text(statement.verb_span));
        statement.label = Some(Word { text: label.to_uppercase(), span });
        (statement.keyword, statement.verb_span) = (Some(intended), intended_span);
        statement.operands.clear();
        Code::BadLabel
            .to_diagnostic(span, format!("`{label}` is a verb, so it cannot be a label"))
            .with_help(format!("try `{label}_`"))
            .into()
    }

    fn build_unknown_verb_error(&self, first: &Word) -> Diagnostic {
        let verbs = || Keyword::iter_world().map(Keyword::as_str);
        let unknown = |text: &str, span| {
            Code::UnknownVerb
                .to_diagnostic(span, format!("`{text}` is not a block or command"))
                .with_suggestion(text, verbs())
        };
        let as_verb = unknown(&first.text, first.span);
        let as_label = self.peek_word().map(|second| unknown(second, self.token.span));
        let third = self.peek_next();
        match (&self.token.kind, as_label) {
            (Kind::Invalid(_), _) if !self.token.spaced || as_verb.help.is_none() => {
                *self.build_unexpected_error("a verb")
            }
            (Kind::Word(second), _) if matches!(&third.kind, Kind::Word(word) if Keyword::from_word(word).is_some()) => {
                Code::BadLabel
                    .to_diagnostic(
                        first.span.extend_to(self.token.span),
                        "a label cannot contain a blank",
                    )
                    .with_help(format!("write `{}_{second}`", first.text))
            }
            (_, Some(as_label))
                if as_label.help.is_some()
                    && (as_verb.help.is_none() || third.spaced && third.kind != Kind::LineEnd) =>
            {
                as_label
            }
            _ if as_verb.help.is_some() => as_verb,
            _ => match verbs()
                .filter(|verb| first.text.starts_with(verb))
                .max_by_key(|verb| verb.len())
            {
                Some(verb) => as_verb.with_help(format!("put a blank after `{verb}`")),
                None => as_verb.with_help(LAYOUT_HELP),
            },
        }
    }

    pub(super) fn has_operator(&self, keyword: Option<Keyword>) -> bool {
        let operator = keyword.and_then(|keyword| keyword.get_signature().operator);
        let (Some(operator), Some(word)) = (operator, self.peek_word()) else { return false };
        let next = self.peek_next();
        let stands_alone =
            next.spaced && !matches!(next.kind, Kind::LineEnd | Kind::End | Kind::Symbol(","));
        match operator {
            OperatorKind::Relation => stands_alone || parse_relation(word).is_some(),
            OperatorKind::Condition | OperatorKind::Logic => {
                stands_alone || next.kind == Kind::Symbol("(")
            }
            OperatorKind::Filter => {
                stands_alone && (parse_relation(word).is_some() || matches!(word, "MIN" | "MAX"))
            }
        }
    }

    fn parse_operands(&mut self, statement: &mut Statement) -> Parsed<()> {
        if self.is_at_line_end() {
            return Ok(());
        }
        if statement.is_command(Command::Submodel) && self.is_at("(") {
            statement.operands.extend(self.parse_list(")")?.into_iter().map(Some));
            return Ok(());
        }
        if statement.keyword.is_some_and(|keyword| keyword.get_signature().is_free_form) {
            statement.operands.push(Some(self.parse_expression()?));
            return Ok(());
        }
        let (start, mut blanks) = (self.token.span, Vec::new());
        loop {
            let operand = match statement.operands.len() {
                _ if self.is_at(",") || self.is_at_line_end() => None,
                0 if statement.is_command(Command::Integrate) => Some(self.parse_expression()?),
                _ => Some(self.parse_operand()?),
            };
            statement.operands.push(operand);
            self.parse_update(statement);
            if self.try_consume(",") {
                blanks.extend(self.find_blank_after_comma(statement));
            } else if !(self.policy.blank_is_delimiter && self.is_at_further_operand(statement)) {
                return self.resolve_blanks(statement, start.extend_to(self.previous), &blanks);
            }
        }
    }

    /// Parses `TIMEOUT delay,exit`.
    pub(super) fn parse_timeout(&mut self, statement: &mut Statement) -> Parsed<()> {
        self.consume_token();
        let mut parse_operands = || -> Parsed<_> {
            let delay = self.parse_operand()?;
            self.expect_symbol(",")?;
            Ok(Box::new((delay, self.parse_operand()?)))
        };
        let add_help = |error: Box<Diagnostic>| {
            Box::new(error.with_help("it is written `TIMEOUT delay,exit`"))
        };
        statement.timeout = Some(parse_operands().map_err(add_help)?);
        Ok(())
    }

    /// Parses the `+` or `-` after operand A, if there is one.
    pub(super) fn parse_update(&mut self, statement: &mut Statement) {
        if statement.operands.len() == 1 && self.peek_next().kind == Kind::Symbol(",") {
            let update = if self.try_consume("+") {
                Some(Update::Add)
            } else {
                self.try_consume("-").then_some(Update::Subtract)
            };
            statement.update = update.map(|update| (update, self.previous));
        }
    }

    fn build_trailing_text_error(&self, statement: &mut Statement) -> Box<Diagnostic> {
        if matches!(self.token.kind, Kind::Invalid(_)) || !self.token.spaced {
            return self.build_unexpected_error(if self.is_at(",") {
                "the end of the line"
            } else {
                "`,` or the end of the line"
            });
        }
        if statement.label.is_none()
            && let [Some(only)] = &statement.operands[..]
            && let Some(intended) = only.as_name().and_then(Keyword::from_word)
        {
            return self.recover_verb_as_label(statement, intended, only.span);
        }
        let next = self.peek_next().kind;
        let help = match self.token.kind {
            Kind::Symbol(_) | Kind::Quoted(_) if self.peek_operator().is_some() => {
                "an expression with blanks in it needs parentheses around it"
            }
            Kind::Symbol("*") => {
                "a comment after a statement starts with `;`, and multiplication is written `#`"
            }
            Kind::Number { .. } => "operands are separated by commas",
            _ if self.is_at_verb() => {
                "each statement needs a line of its own; a comment starts with `;`"
            }
            _ if next == Kind::Symbol(",")
                || statement.keyword == Some(Keyword::Block(BlockKeyword::Transfer)) =>
            {
                "operands are separated by commas; a comment starts with `;`"
            }
            _ => "a comment starts with `;`; operands are separated by commas",
        };
        let error = Code::TextAfterOperands
            .to_diagnostic(self.token.span, "there is more text after the operands");
        self.add_comma_fix(error.with_help(help), statement).into()
    }

    /// Fails if a TEST has its relation between its operands, as in `TEST Q$Line < 5`.
    fn reject_infix_test(&mut self, statement: &Statement) -> Parsed<()> {
        if statement.keyword != Some(Keyword::Block(BlockKeyword::Test))
            || self.peek_word().and_then(parse_relation).is_some()
        {
            return Ok(());
        }
        let position = (self.lexer.clone(), self.token.clone(), self.previous);
        if let Ok(Expression {
            form: Form::Binary(Binary::Compare(relation), left, right),
            span,
            ..
        }) = self.parse_expression()
            && let Some(operator) = RELATIONS
                .iter()
                .find(|&&(_, other)| other == relation)
                .map(|&(operator, _)| operator)
        {
            let is_chained = [&left, &right]
                .iter()
                .any(|side| matches!(side.form, Form::Binary(Binary::Compare(_), ..)));
            let [left, right] =
                [left, right].map(|side| match (&side.form, self.lexer.get_text(side.span)) {
                    (Form::Binary(..) | Form::Unary(..), text) => format!("({text})"),
                    (_, text) => text.to_owned(),
                });
            let replacement = format!("{operator} {left},{right}");
            let error = Code::BadOperator
                .to_diagnostic(span, "the relation of a TEST comes before its operands");
            if is_chained {
                return Err(error.with_help("write one TEST for each comparison").into());
            }
            return Err(error
                .with_help(format!("write `TEST {replacement}`"))
                .with_fix(span, replacement, true)
                .into());
        }
        (self.lexer, self.token, self.previous) = position;
        Ok(())
    }
}
