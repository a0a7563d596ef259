//! The SNAs, constants and suffixes of the classic dialects.

use gpss_runtime::{Sna, SystemSna, Unary, Width};

use crate::Span;
use crate::syntax::lexer::Kind;
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::sna::parse_system_sna;
use crate::syntax::{Class, Expression, Form, Word};

/// The mnemonic of a classic SNA that takes an entity.
#[derive(Clone, Copy)]
enum Mnemonic {
    Plain(Class),
    Typed(Class, Width),
    /// A logical attribute that is true when this SNA is 0.
    Negated(Sna),
    /// `FRN`: a random fraction.
    Fraction,
}

/// Returns the class and width of a typed mnemonic such as `XH`.
pub(super) fn parse_typed_mnemonic(letters: &str) -> Option<(Class, Width)> {
    let classes = [
        (Class::Parameter, ["PF", "PH", "PB", "PL"]),
        (Class::Savevalue, ["XF", "XH", "XB", "XL"]),
        (Class::Matrix, ["MX", "MH", "MB", "ML"]),
    ];
    classes.into_iter().find_map(|(class, all)| {
        Some((
            class,
            Width::PARAMETER_WIDTHS[all.iter().position(|&mnemonic| mnemonic == letters)?],
        ))
    })
}

fn parse_parameter_width(letters: &str) -> Option<Width> {
    parse_typed_mnemonic(letters)
        .filter(|&(class, _)| class == Class::Parameter)
        .map(|(_, width)| width)
}

impl Mnemonic {
    fn parse(letters: &str) -> Option<Self> {
        Some(match letters {
            "FU" => Self::Plain(Class::Entity(Sna::F)),
            "G" => Self::Plain(Class::Entity(Sna::Gt)),
            // These are numbered apart from the other variables.
            "BV" => Self::Typed(Class::BooleanVariable, Width::Byte),
            "FNU" => Self::Negated(Sna::F),
            "FNI" => Self::Negated(Sna::Fi),
            "FNV" => Self::Negated(Sna::Fv),
            "SNE" => Self::Negated(Sna::Se),
            "SNF" => Self::Negated(Sna::Sf),
            "SNV" => Self::Negated(Sna::Sv),
            "LR" => Self::Negated(Sna::Ls),
            "FRN" => Self::Fraction,
            _ => match parse_typed_mnemonic(letters) {
                Some((class, width)) => Self::Typed(class, width),
                None => Self::Plain(Class::from_mnemonic(letters)?),
            },
        })
    }
}

fn parse_classic_system_sna(word: &str) -> Option<SystemSna> {
    match word {
        "XID1" => Some(SystemSna::Xn1),
        "A1" | "Z1" => None,
        _ => parse_system_sna(word),
    }
}

/// Splits `word` into its letters, the number after them, and a width suffix as in `MP2PF`.
fn split_mnemonic(word: &str) -> (&str, Option<f64>, Option<Width>) {
    let suffix = word.split_at_checked(word.len().saturating_sub(2));
    let suffix = suffix.filter(|(stem, _)| {
        stem.starts_with("MP") && stem.ends_with(|character: char| character.is_ascii_digit())
    });
    let (word, width) = suffix
        .and_then(|(stem, suffix)| Some((stem, Some(parse_parameter_width(suffix)?))))
        .unwrap_or((word, None));
    let letters = word.trim_end_matches(|character: char| character.is_ascii_digit());
    (letters, word[letters.len()..].parse().ok().filter(|number: &f64| number.is_finite()), width)
}

/// Returns true if `word` is a complete SNA or constant.
pub(in crate::syntax) fn is_sna(word: &str) -> bool {
    let (letters, number, _) = split_mnemonic(word);
    parse_classic_system_sna(word).is_some()
        || number.is_some() && (letters == "K" || Mnemonic::parse(letters).is_some())
}

/// Returns true if `word` is the class of an SNA, or a distribution.
pub(super) fn takes_argument(word: &str) -> bool {
    word.starts_with("RV") || Mnemonic::parse(word).is_some()
}

/// Returns true if `word` is a classic SNA that GPSS World parses as a name.
pub(crate) fn is_classic_sna(word: &str) -> bool {
    let (letters, number, _) = split_mnemonic(word);
    word == "XID1"
        || number.is_some()
            && (matches!(letters, "K" | "FRN") || parse_typed_mnemonic(letters).is_some())
}

impl Expression {
    pub(super) fn with_width(self, width: Width) -> Self {
        let (span, depth) = (self.span, self.depth + 1);
        let inner = if let Form::Group(inner) = self.form { inner } else { Box::new(self) };
        Self { form: Form::Typed(width, inner), span, depth }
    }
}

impl Parser<'_, '_> {
    fn is_at_adjacent(&self, symbol: &'static str) -> bool {
        !self.token.spaced && self.is_at(symbol)
    }

    pub(in crate::syntax) fn parse_classic_factor(&mut self) -> Parsed<Expression> {
        let is_indirect = self.is_at("*") && {
            let next = self.peek_next();
            !next.spaced
                && matches!(next.kind, Kind::Word(_) | Kind::Number { .. } | Kind::Symbol("$"))
        };
        let factor = match self.token.kind {
            Kind::Word(_) => self.parse_classic_word()?,
            Kind::Symbol("*") if is_indirect => self.parse_classic_indirect()?,
            Kind::Symbol("*") => Expression::new_leaf(Form::Here, self.consume_token().span),
            _ => self.parse_plain_factor(false)?,
        };
        Ok(self.parse_width_suffix(factor))
    }

    /// Applies to the parameter `number` any `PH` or `$PH` suffix that follows it.
    fn parse_width_suffix(&mut self, number: Expression) -> Expression {
        let suffix = if self.is_at_adjacent("$") { self.peek_next() } else { self.token.clone() };
        let Kind::Word(letters) = suffix.kind else { return number };
        let Some(width) = parse_parameter_width(&letters).filter(|_| !suffix.spaced) else {
            return number;
        };
        self.try_consume("$");
        self.classic_context.uses_halfword_type |= width == Width::Halfword;
        let span = number.span.extend_to(self.consume_token().span);
        Expression { span, ..number.with_width(width) }
    }

    /// Parses `*3`, `*$Name` or `*PH3`: the value of a parameter.
    fn parse_classic_indirect(&mut self) -> Parsed<Expression> {
        let start = self.consume_token().span;
        let number = match self.try_consume("$") || self.peek_word().is_none() {
            true => self.parse_specifier().map(|number| self.parse_width_suffix(number))?,
            false => self.parse_nested(Self::parse_classic_factor)?,
        };
        if matches!(number.form, Form::Sna(..)) {
            Ok(number)
        } else {
            Expression::from_parameter(number, start.extend_to(self.previous))
        }
    }

    fn parse_classic_word(&mut self) -> Parsed<Expression> {
        let word = self.take_word("a name")?;
        let ((letters, digits, width), start) = (split_mnemonic(&word.text), word.span);
        let Some(class) = Mnemonic::parse(letters) else {
            return match digits.filter(|_| letters == "K") {
                Some(value) => Ok(Expression::from_integer(value, start)),
                None => self.parse_classic_name(word),
            };
        };
        let mut indices = Vec::new();
        let number = match digits {
            Some(value) => Expression::from_integer(value, start),
            _ if self.is_at_adjacent("$") => {
                self.consume_token();
                self.parse_specifier()?
            }
            _ if self.is_at_adjacent("*") => self.parse_classic_indirect()?,
            _ if self.is_at_adjacent("(") && self.peek_next().kind != Kind::Symbol(")") => {
                indices = self.parse_list(")")?;
                indices.remove(0)
            }
            _ => return self.parse_classic_name(word),
        };
        let number = width.into_iter().fold(number, Expression::with_width);
        if digits.is_none()
            && parse_typed_mnemonic(letters).is_some()
            && Class::from_mnemonic(letters).is_none()
        {
            self.record_evidence(start, "this SNA is");
        }
        self.parse_classic_sna(class, number, indices, start)
    }

    fn parse_classic_sna(
        &mut self,
        letters: Mnemonic,
        number: Expression,
        mut indices: Vec<Expression>,
        start: Span,
    ) -> Parsed<Expression> {
        let (class, number) = match letters {
            Mnemonic::Fraction => {
                let name = Word { text: "FRN".to_owned(), span: start };
                return Expression::new(
                    Form::Call(name, vec![number]),
                    start.extend_to(self.previous),
                );
            }
            Mnemonic::Plain(Class::TimeSince) => {
                (Class::TimeSince, self.parse_width_suffix(number))
            }
            Mnemonic::Plain(class) => (class, number),
            Mnemonic::Negated(sna) => (Class::Entity(sna), number),
            Mnemonic::Typed(class, width) => {
                self.classic_context.uses_halfword_type |=
                    (class, width) == (Class::Parameter, Width::Halfword);
                (class, number.with_width(width))
            }
        };
        if class == Class::Matrix && indices.is_empty() && self.is_at_adjacent("(") {
            indices = self.parse_list(")")?;
        }
        let span = start.extend_to(self.previous);
        if let Some(extra) = indices.first().filter(|_| class != Class::Matrix) {
            let error =
                crate::Code::Syntax.to_diagnostic(extra.span, "this SNA takes exactly one entity");
            return Err(error.with_help("only a matrix has a row and a column").into());
        }
        let sna = Expression::new(Form::Sna(class, Box::new(number), indices), span)?;
        match letters {
            Mnemonic::Negated(_) => Expression::new(Form::Unary(Unary::Not, Box::new(sna)), span),
            _ => Ok(sna),
        }
    }

    fn parse_classic_name(&mut self, word: Word) -> Parsed<Expression> {
        let (start, is_ampervariable) = (word.span, word.text.starts_with('&'));
        if is_ampervariable {
            self.require_h_extensions(start, "an ampervariable is")?;
        } else if word.text.starts_with("RV") && self.is_at_adjacent("(") {
            self.require_h_extensions(start, "this distribution is")?;
        }
        let form = match parse_classic_system_sna(&word.text) {
            Some(sna) => Form::System(sna),
            None if !self.is_at_adjacent("(") => Form::Name(word.text),
            None if is_ampervariable => Form::Element(word, self.parse_list(")")?),
            None if word.text == "NOT" => {
                Form::Unary(Unary::Not, Box::new(self.parse_plain_factor(false)?))
            }
            None => Form::Call(word, self.parse_list(")")?),
        };
        Expression::new(form, start.extend_to(self.previous))
    }
}
