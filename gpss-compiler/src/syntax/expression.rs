//! Operands and expressions.

use gpss_runtime::{Binary, MAX_TEXT_BYTES, Unary};

use super::classic::Field;
use super::lexer::Kind;
use super::operator::Precedence;
use super::parser::{MAX_NESTING_DEPTH, Parsed, Parser};
use super::sna::parse_system_sna;
use super::{Class, Expression, Form, Word};
use crate::{Code, Diagnostic, Span};

impl Expression {
    pub(super) fn new(form: Form, span: Span) -> Parsed<Self> {
        let get_max_depth = |parts: &[Self]| parts.iter().map(|part| part.depth).max().unwrap_or(0);
        let operand_depth = match &form {
            Form::Sna(_, number, indices) => number.depth.max(get_max_depth(indices)),
            Form::Call(_, parts) | Form::Element(_, parts) => get_max_depth(parts),
            Form::Unary(_, inner) | Form::Group(inner) | Form::Typed(_, inner) => inner.depth,
            Form::Binary(_, left, right) => left.depth.max(right.depth),
            Form::Number { .. }
            | Form::Text(_)
            | Form::Name(_)
            | Form::System(_)
            | Form::Input(_)
            | Form::RustValue(..)
            | Form::Here => 0,
        };
        if operand_depth < MAX_NESTING_DEPTH {
            Ok(Self { form, span, depth: operand_depth + 1 })
        } else {
            Err(Parser::build_nesting_error(span))
        }
    }

    pub(super) fn from_parameter(number: Self, span: Span) -> Parsed<Self> {
        Self::new(Form::Sna(Class::Parameter, Box::new(number), Vec::new()), span)
    }
}

impl Parser<'_, '_> {
    pub(super) fn parse_expression(&mut self) -> Parsed<Expression> {
        self.parse_binary(Precedence::Any, true)
    }

    /// Parses an expression that ends at a blank outside parentheses.
    pub(super) fn parse_operand(&mut self) -> Parsed<Expression> {
        self.parse_binary(Precedence::Any, false)
    }

    /// Parses an expression whose operators bind tighter than `min_precedence`.
    fn parse_binary(&mut self, min_precedence: Precedence, spaced: bool) -> Parsed<Expression> {
        self.parse_nested(|parser| {
            let left = parser.parse_unary(spaced)?;
            parser.parse_operations(left, min_precedence, spaced)
        })
    }

    /// Parses the operators and operands after `left`. Its large frame is not on the stack while `left` is parsed.
    fn parse_operations(
        &mut self,
        mut left: Expression,
        min_precedence: Precedence,
        spaced: bool,
    ) -> Parsed<Expression> {
        while spaced || !self.token.spaced {
            if self.is_at("/") && self.field == Field::List && !spaced {
                break;
            }
            if self.is_at("||")
                && self.policy.has_conventional_operators
                && min_precedence < Precedence::Sum
            {
                let name = Word { text: "CATENATE".to_owned(), span: self.consume_token().span };
                let right = self.parse_binary(Precedence::Sum, spaced)?;
                let span = left.span.extend_to(right.span);
                left = Expression::new(Form::Call(name, vec![left, right]), span)?;
                continue;
            }
            if self.is_at("*") && !self.policy.has_conventional_operators {
                return Err(self.build_star_error());
            }
            let Some((operator, precedence)) = self
                .peek_operator_and_precedence()
                .filter(|&(_, precedence)| precedence > min_precedence)
            else {
                break;
            };
            if matches!(operator, Binary::Add | Binary::Subtract)
                && self.peek_next().kind == Kind::Symbol(",")
            {
                break;
            }
            self.consume_token();
            let right = self.parse_binary(
                if precedence == Precedence::Power { Precedence::Not } else { precedence },
                spaced,
            )?;
            self.warn_of_ambiguous_precedence(operator, &left, &right);
            let span = left.span.extend_to(right.span);
            left = Expression::new(Form::Binary(operator, Box::new(left), Box::new(right)), span)?;
        }
        Ok(left)
    }

    fn parse_unary(&mut self, spaced: bool) -> Parsed<Expression> {
        let start = self.token.span;
        let is_not = match &self.token.kind {
            Kind::Quoted(word) => word == "NOT",
            Kind::Word(word) => {
                word == "NOT"
                    && spaced
                    && matches!(
                        self.peek_next().kind,
                        Kind::Word(_) | Kind::Number { .. } | Kind::Symbol("(")
                    )
            }
            kind => *kind == Kind::Symbol("~"),
        };
        let (operator, inner) = if is_not {
            self.consume_token();
            (Unary::Not, self.parse_binary(Precedence::Not, spaced)?)
        } else if self.try_consume("-") {
            (Unary::Negate, self.parse_nested(|parser| parser.parse_unary(spaced))?)
        } else {
            self.try_consume("+");
            return self.parse_factor(spaced);
        };
        Expression::new(Form::Unary(operator, Box::new(inner)), start.extend_to(self.previous))
    }

    /// Parses a coordinate of a FUNCTION's point, where `/` is not an operator.
    pub(super) fn parse_coordinate(&mut self) -> Parsed<Expression> {
        self.parse_unary(false)
    }

    pub(super) fn parse_factor(&mut self, spaced: bool) -> Parsed<Expression> {
        if self.policy.has_classic_snas {
            self.parse_classic_factor()
        } else {
            self.parse_plain_factor(spaced)
        }
    }

    pub(super) fn parse_plain_factor(&mut self, spaced: bool) -> Parsed<Expression> {
        let start = self.token.span;
        let form = match self.token.kind.clone() {
            Kind::Word(_) => return self.parse_word(spaced),
            Kind::Symbol("*") => return self.parse_indirect(),
            Kind::Symbol("(") => {
                self.consume_token();
                let inner = self.parse_expression()?;
                self.expect_closing(")", start)?;
                return Expression::new(
                    Form::Group(Box::new(inner)),
                    start.extend_to(self.previous),
                );
            }
            Kind::Number { value, .. } if !value.is_finite() => {
                return Err(build_number_overflow_error(start));
            }
            Kind::Text(text) if text.len() > MAX_TEXT_BYTES => {
                return Err(build_string_length_error(text.len(), start));
            }
            Kind::Number { value, is_integer } => Form::Number { value, is_integer },
            Kind::Text(text) => Form::Text(text),
            Kind::RustValue => Form::RustValue(start.start, self.lexer.get_text(start).to_owned()),
            _ => return Err(self.build_unexpected_error("a number, name, SNA or `(`")),
        };
        Expression::new(form, self.consume_token().span)
    }

    pub(super) fn expect_closing(&mut self, bracket: &'static str, opening: Span) -> Parsed<()> {
        self.expect_symbol(bracket).map_err(|mut error| {
            error.help.get_or_insert_with(|| {
                format!("add the `{bracket}`, or the operator or comma that is missing")
            });
            error.with_note(opening, "to close this").into()
        })
    }

    pub(super) fn parse_list(&mut self, closing: &'static str) -> Parsed<Vec<Expression>> {
        let (opening, mut items) = (self.consume_token().span, Vec::new());
        while !self.is_at(closing) && (items.is_empty() || self.try_consume(",")) {
            items.push(self.parse_expression()?);
        }
        self.expect_closing(closing, opening).map(|()| items)
    }

    /// Parses `*3`, `*Name`, `*$Name`, or the older `*P3`: the value of a parameter.
    fn parse_indirect(&mut self) -> Parsed<Expression> {
        let start = self.consume_token().span;
        self.try_consume("$");
        let number = self.parse_nested(|parser| match parser.token.kind {
            Kind::Word(_)
                if parser
                    .peek_word()
                    .is_some_and(|word| word != "P" && Class::parse_numbered(word).is_none()) =>
            {
                parser.parse_specifier()
            }
            Kind::Word(_) => parser.parse_word(false),
            _ => parser.parse_specifier(),
        })?;
        match number.form {
            Form::Sna(Class::Parameter, ..) => Ok(number),
            Form::Sna(..) => Err(Code::StarForMultiply
                .to_diagnostic(start, "`*` must be followed by a parameter")
                .with_help("multiplication is written `#`")
                .into()),
            _ => Expression::from_parameter(number, start.extend_to(self.previous)),
        }
    }

    /// Parses the name or number after `$` or `*`.
    pub(super) fn parse_specifier(&mut self) -> Parsed<Expression> {
        match self.token.kind.clone() {
            Kind::Word(name) => Expression::new(Form::Name(name), self.consume_token().span),
            Kind::Number { value, is_integer: true } if value.is_finite() => {
                Expression::new(Form::Number { value, is_integer: true }, self.consume_token().span)
            }
            _ => Err(self.build_unexpected_error("a name or number")),
        }
    }

    /// Parses what follows `$`, which may be a member of an array.
    fn parse_entity_specifier(&mut self) -> Parsed<Expression> {
        let specifier = match self.token.kind {
            Kind::RustValue => return self.parse_plain_factor(false),
            _ => self.parse_specifier()?,
        };
        match specifier.form {
            Form::Name(text) if self.is_at("[") && !self.token.spaced => {
                let form =
                    Form::Element(Word { text, span: specifier.span }, self.parse_list("]")?);
                Expression::new(form, specifier.span.extend_to(self.previous))
            }
            _ => Ok(specifier),
        }
    }

    fn parse_word(&mut self, spaced: bool) -> Parsed<Expression> {
        let word = self.take_word("a name")?;
        let (start, is_adjacent) = (word.span, !self.token.spaced);
        let (class, number) =
            match (Class::from_mnemonic(&word.text), Class::parse_numbered(&word.text)) {
                (Some(class), _) if self.try_consume("$") => {
                    (class, self.parse_entity_specifier()?)
                }
                (Some(class), _) if is_adjacent && self.is_at("*") => {
                    (class, self.parse_indirect()?)
                }
                (_, Some((class, value))) if value.is_finite() => {
                    (class, Expression::new(Form::Number { value, is_integer: true }, start)?)
                }
                _ if self.is_at("$") => return Err(build_unknown_class_error(&word)),
                _ => return self.parse_name(word, spaced || is_adjacent),
            };
        let indices = match class {
            Class::Matrix if self.is_at("(") => self.parse_list(")")?,
            _ => Vec::new(),
        };
        Expression::new(Form::Sna(class, Box::new(number), indices), start.extend_to(self.previous))
    }

    fn parse_name(&mut self, word: Word, may_have_list: bool) -> Parsed<Expression> {
        let start = word.span;
        let form = match parse_system_sna(&word.text) {
            Some(sna) => Form::System(sna),
            None if self.is_at("(") => Form::Call(word, self.parse_list(")")?),
            None if may_have_list && self.is_at("[") => Form::Element(word, self.parse_list("]")?),
            None => Form::Name(word.text),
        };
        Expression::new(form, start.extend_to(self.previous))
    }
}

// The errors are built outside the recursive functions. In a debug build, their temporaries would
// enlarge each frame enough to overflow a 2 MiB stack at the nesting limit.

impl Parser<'_, '_> {
    fn build_star_error(&self) -> Box<Diagnostic> {
        let (span, next) = (self.token.span, self.peek_next().span);
        let (span, action, operator) = match self.lexer.get_text(next) {
            "*" => (span.extend_to(next), "`**` does not raise to a power", "^"),
            _ => (span, "`*` does not multiply", "#"),
        };
        // `P1**2` could be a product with the parameter `*2`, a `*` after a wide gap could start a
        // comment, and `#` has a higher precedence than `@`.
        let is_certain = operator == "#"
            && matches!(self.lexer.get_text(self.get_gap()), "" | " ")
            && !self.file.get_line_text(span.start).contains('@');
        Code::StarForMultiply
            .to_diagnostic(span, format!("{action} in GPSS World"))
            .with_help(format!("write `{operator}`; `*` is for indirection, as in `Q*1`"))
            .with_fix(span, operator, is_certain)
            .into()
    }
}

fn build_number_overflow_error(span: Span) -> Box<Diagnostic> {
    Code::TooLarge
        .to_diagnostic(span, "this number is too large")
        .with_help("numbers go up to about 1.8E308")
        .into()
}

fn build_string_length_error(byte_count: usize, span: Span) -> Box<Diagnostic> {
    Code::TooLarge
        .to_diagnostic(span, format!("this string has {byte_count} bytes"))
        .with_help(format!("a string may have {MAX_TEXT_BYTES}"))
        .into()
}

fn build_unknown_class_error(word: &Word) -> Box<Diagnostic> {
    Code::Syntax
        .to_diagnostic(word.span, format!("`{}` is not a class of SNA", word.text))
        .with_help("a name contains only letters, digits and `_`")
        .with_suggestion(&word.text, Class::get_mnemonics().keys().copied())
        .into()
}
