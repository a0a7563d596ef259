//! The operand field of each kind of card.

use gpss_runtime::{Binary, Sna};

use super::Field;
use crate::syntax::lexer::Kind;
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::{BlockKeyword, Class, Command, Expression, Form, Keyword, Statement, Word};
use crate::{Code, Span};

/// The maximum number of entities or matrix elements that the ranges on one card may expand to.
const MAX_RANGE_LENGTH: usize = 10_000;
/// The maximum number of statements that the ranges of one model add.
const MAX_RANGE_STATEMENTS: usize = 200_000;
/// The numbers above this are left for the names that a reserved range displaces.
const MAX_RESERVED_NUMBER: u32 = 1_000_000;

pub(super) fn get_integer(expression: &Expression) -> Option<u32> {
    match expression.form {
        Form::Number { value, is_integer: true } => Some(value as u32),
        Form::Typed(_, ref inner) => get_integer(inner),
        _ => None,
    }
}

/// Returns each number from `first` to `last`, with the type of `first`.
fn expand_range(first: &Expression, last: &Expression) -> Option<Vec<Expression>> {
    let range = get_integer(first)?..=get_integer(last)?;
    let numbers = range
        .take(MAX_RANGE_LENGTH + 1)
        .map(|number| Expression::from_integer(number.into(), first.span));
    let typed = |number: Expression| {
        if let Form::Typed(width, _) = first.form { number.with_width(width) } else { number }
    };
    Some(numbers.map(typed).collect()).filter(|numbers: &Vec<_>| !numbers.is_empty())
}

/// Expands the `target` of a list item: one entity, a range such as `X2-X4`, or the elements of
/// `MX1(1-2,3)`.
fn expand_targets(target: Expression) -> Option<Vec<Expression>> {
    let sna = |class, number, indices| Expression {
        form: Form::Sna(class, Box::new(number), indices),
        span: target.span,
        depth: target.depth,
    };
    let indices = |index: &Expression| match &index.form {
        Form::Binary(Binary::Subtract, first, last) => expand_range(first, last),
        _ => Some(vec![index.clone()]),
    };
    let all = match &target.form {
        Form::Binary(Binary::Subtract, first, last) => match (&first.form, &last.form) {
            (Form::Sna(class, first, indices), Form::Sna(other, last, _))
                if class == other && indices.is_empty() =>
            {
                expand_range(first, last)?
                    .into_iter()
                    .map(|number| sna(*class, number, Vec::new()))
                    .collect()
            }
            _ => return None,
        },
        Form::Sna(Class::Matrix, number, pair) if pair.len() == 2 => {
            let (rows, columns) = (indices(&pair[0])?, indices(&pair[1])?);
            let pairs = rows
                .iter()
                .flat_map(|row| columns.iter().map(|column| vec![row.clone(), column.clone()]));
            pairs
                .take(MAX_RANGE_LENGTH + 1)
                .map(|pair| sna(Class::Matrix, (**number).clone(), pair))
                .collect()
        }
        _ => vec![target.clone()],
    };
    Some(all)
}

fn get_storage_label(target: &Expression) -> Option<Word> {
    let Form::Sna(Class::Entity(Sna::S), number, _) = &target.form else { return None };
    let text =
        number.as_name().map(str::to_owned).or_else(|| Some(get_integer(number)?.to_string()))?;
    Some(Word { text, span: number.span })
}

fn build_text_operand(text: impl Into<String>, span: Span) -> Option<Expression> {
    Some(Expression::new_leaf(Form::Text(text.into()), span))
}

impl Parser<'_, '_> {
    /// Parses the rest of a card, and any following lines that belong to it.
    pub(super) fn parse_card_operands(
        &mut self,
        has_operands: bool,
        statement: &mut Statement,
        expansion: &mut Vec<Statement>,
    ) -> Parsed<()> {
        use {Command as C, Keyword::Block as B, Keyword::Command as K};
        let Some(keyword) = statement.keyword else { return Ok(()) };
        match keyword {
            K(C::Startmacro) => return self.parse_macro_body(statement),
            K(C::Macro) => return self.parse_macro_arguments(has_operands, statement),
            K(C::Putpic | C::Putstring) | B(BlockKeyword::Bputpic | BlockKeyword::Bputstring) => {
                return self.parse_put(has_operands, statement);
            }
            _ if !has_operands => {
                self.skip_line();
                return Ok(());
            }
            K(C::Getlist) => self.parse_getlist(statement, expansion)?,
            K(C::Initial) => self.parse_items(statement, expansion)?,
            K(C::Storage) if statement.label.is_none() => self.parse_items(statement, expansion)?,
            K(C::Equ) => self.parse_equ(statement)?,
            K(C::Let | C::Do) | B(BlockKeyword::Blet) => {
                statement.operands.push(Some(self.parse_factor(false)?));
                self.expect_symbol("=")?;
                self.parse_fields(statement)?;
            }
            K(C::Char) => {
                self.expect_symbol("*")?;
                self.parse_specifier()?;
                self.parse_fields(statement)?;
            }
            K(C::Bvariable) => {
                self.field = Field::Boolean;
                self.parse_fields(statement)?;
            }
            B(BlockKeyword::Transfer) if self.token.kind == Kind::Invalid('.') => {
                self.consume_token();
                self.parse_fields(statement)?;
            }
            _ => self.parse_fields(statement)?,
        }
        if self.is_at_timeout(keyword) {
            self.parse_timeout(statement)?;
        }
        statement.span = statement.span.extend_to(self.previous);
        self.skip_comment()
    }

    /// Returns true at a TIMEOUT clause, and false at a comment that begins with that word.
    fn is_at_timeout(&self, keyword: Keyword) -> bool {
        use BlockKeyword::{Enter, Gate, Link, Preempt, Seize, Test};
        matches!(keyword, Keyword::Block(Enter | Gate | Link | Preempt | Seize | Test))
            && self.peek_word() == Some("TIMEOUT")
            && self.lexer.peek_field().trim_matches(',').contains(',')
    }

    /// Parses comma-separated operands.
    fn parse_fields(&mut self, statement: &mut Statement) -> Parsed<()> {
        loop {
            let is_empty = self.is_at(",") || self.is_at_line_end();
            statement.operands.push(if is_empty { None } else { Some(self.parse_operand()?) });
            if !self.token.spaced {
                self.parse_update(statement);
            }
            if self.token.spaced && !is_empty || !self.try_consume(",") {
                return Ok(());
            }
            if self.token.spaced && !self.is_at_line_end() {
                return Err(self.build_blank_error());
            }
        }
    }

    /// Parses `target,value/target,value`, and appends one statement per item to `expansion`.
    fn parse_items(&mut self, statement: &Statement, expansion: &mut Vec<Statement>) -> Parsed<()> {
        self.field = Field::List;
        loop {
            let target = self.parse_operand()?;
            let (span, value) =
                (target.span, self.try_consume(",").then(|| self.parse_operand()).transpose()?);
            let Some(targets) = expand_targets(target)
                .filter(|targets| expansion.len() + targets.len() <= MAX_RANGE_LENGTH)
            else {
                let help = format!(
                    "a range has up to {MAX_RANGE_LENGTH} ascending numbers, as in `X2-X4`"
                );
                return Err(Code::BadOperand
                    .to_diagnostic(span, "this is not a range")
                    .with_help(help)
                    .into());
            };
            self.classic_context.range_statement_count += targets.len().saturating_sub(1);
            if self.classic_context.range_statement_count > MAX_RANGE_STATEMENTS {
                let message = format!(
                    "the ranges of a model may cover {MAX_RANGE_STATEMENTS} entities in all"
                );
                return Err(Code::TooLarge
                    .to_diagnostic(span, message)
                    .with_help("set the values in a loop")
                    .into());
            }
            for target in targets {
                let mut item =
                    Statement { span: span.extend_to(self.previous), ..statement.clone() };
                if item.is_command(Command::Storage) {
                    self.record_evidence(span, "this form of STORAGE is");
                    let error = || {
                        Code::BadOperand
                            .to_diagnostic(span, "this is not a storage")
                            .with_help("it is written `STORAGE S$Name,2/S3,1`")
                    };
                    item.label = Some(get_storage_label(&target).ok_or_else(error)?);
                } else {
                    item.operands.push(Some(target));
                }
                item.operands.push(value.clone());
                expansion.push(item);
            }
            if self.token.spaced || !self.try_consume("/") {
                return Ok(());
            }
        }
    }

    /// Parses `Name EQU 3(2),F,Q`: a number, the count of numbers to reserve from it, and the
    /// entity classes.
    fn parse_equ(&mut self, statement: &mut Statement) -> Parsed<()> {
        use gpss_runtime::Kind::*;
        let value = self.parse_operand()?;
        let count = if self.is_at("(") && !self.token.spaced {
            self.parse_list(")")?.first().and_then(get_integer).unwrap_or(1)
        } else {
            1
        };
        let first = get_integer(&value).unwrap_or(0);
        if count > 1 && first.saturating_add(count) > MAX_RESERVED_NUMBER + 1 {
            let message =
                format!("EQU can reserve a range only up to the number {MAX_RESERVED_NUMBER}");
            let error = Code::TooLarge.to_diagnostic(value.span.extend_to(self.previous), message);
            return Err(error.with_help("lower the first number or the count").into());
        }
        while !self.token.spaced && self.try_consume(",") {
            let class = self.take_word("a class of entity")?;
            let kind = match class.text.chars().next() {
                Some('F') if class.text != "FN" => Facility,
                Some('F' | 'Z') => Function,
                Some('Q') => Queue,
                Some('S') => Storage,
                Some('T') => Table,
                Some('C') => UserChain,
                Some('G') => Group,
                Some('L') => Switch,
                Some('X' | 'H') => Savevalue,
                Some('M' | 'Y') => Matrix,
                Some('V' | 'B') => Variable,
                Some('P') => Parameter,
                Some('R') => Stream,
                _ => {
                    return Err(Code::BadOperand
                        .to_diagnostic(class.span, "this is not a class of entity")
                        .with_help("use a class such as `F`, `Q`, `S` or `XH`")
                        .into());
                }
            };
            self.record_evidence(class.span, "this form of EQU is");
            self.classic_context.reserved.extend(
                get_integer(&value).map(|first| (kind, first..first.saturating_add(count))),
            );
        }
        statement.operands.push(Some(value));
        Ok(())
    }

    /// Parses PUTPIC or PUTSTRING. The resulting operands are the file, the picture and the values.
    fn parse_put(&mut self, has_operands: bool, statement: &mut Statement) -> Parsed<()> {
        let (mut file, mut lines, mut values, mut has_more) = (None, 1, Vec::new(), has_operands);
        while has_more {
            if self.is_at("(") {
                values = self.parse_list(")")?;
            } else {
                let key = self.take_word("`FILE=`, `LINES=` or values in parentheses")?;
                self.expect_symbol("=")?;
                let value = self.parse_specifier()?;
                match (key.text.as_str(), get_integer(&value)) {
                    ("FILE", None) => file = Some(value),
                    ("LINES", Some(count)) => lines = count,
                    _ => {
                        return Err(Code::BadOperand
                            .to_diagnostic(
                                key.span.extend_to(value.span),
                                "this is not `FILE=name` or `LINES=count`",
                            )
                            .into());
                    }
                }
            }
            has_more = !self.token.spaced && self.try_consume(",");
        }
        statement.span = statement.span.extend_to(self.previous);
        if has_operands {
            self.skip_comment()?
        } else {
            self.skip_line()
        }
        let is_string = matches!(
            statement.keyword,
            Some(Keyword::Command(Command::Putstring) | Keyword::Block(BlockKeyword::Bputstring))
        );
        let picture: Vec<_> = match is_string {
            true => vec!["*"],
            false => (0..lines).map_while(|_| self.lexer.take_picture_line()).collect(),
        };
        if picture.len() < lines as usize {
            return Err(Code::Syntax
                .to_diagnostic(
                    statement.span,
                    format!("the file ends before the picture's {lines} lines"),
                )
                .into());
        }
        statement.operands = vec![file, build_text_operand(picture.join("\n"), statement.span)];
        statement.operands.extend(values.into_iter().map(Some));
        Ok(())
    }

    /// Parses the lines up to ENDMACRO as the only operand.
    fn parse_macro_body(&mut self, statement: &mut Statement) -> Parsed<()> {
        self.skip_line();
        let mut body = String::new();
        while let Some(line) = self.lexer.take_line() {
            if line
                .split_whitespace()
                .next()
                .is_some_and(|word| word.eq_ignore_ascii_case("ENDMACRO"))
            {
                statement.operands.push(build_text_operand(body, statement.span));
                return Ok(());
            }
            body.push_str(line);
        }
        Err(Code::Syntax
            .to_diagnostic(statement.span, "this macro is unterminated")
            .with_help("put ENDMACRO after its last line")
            .into())
    }

    /// Parses the text of each argument as an operand.
    fn parse_macro_arguments(
        &mut self,
        has_operands: bool,
        statement: &mut Statement,
    ) -> Parsed<()> {
        let (mut depth, mut argument, mut is_first) = (0usize, String::new(), true);
        while has_operands
            && !self.is_at_line_end()
            && (is_first || depth > 0 || !self.token.spaced)
        {
            let token = self.consume_token();
            match token.kind {
                Kind::Symbol(",") if depth == 0 => statement
                    .operands
                    .push(build_text_operand(std::mem::take(&mut argument), token.span)),
                kind => {
                    depth = (depth + usize::from(kind == Kind::Symbol("(")))
                        .saturating_sub((kind == Kind::Symbol(")")).into());
                    argument.extend([
                        if token.spaced && !is_first { " " } else { "" },
                        self.lexer.get_text(token.span),
                    ]);
                }
            }
            is_first = false;
        }
        statement.span = statement.span.extend_to(self.previous);
        statement.operands.push(build_text_operand(argument, statement.span));
        self.skip_line();
        Ok(())
    }
}
