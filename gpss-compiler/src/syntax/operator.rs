//! Binary operators and their precedence, and the operators of blocks.

use gpss_runtime::{Binary, BlockSna, Relation, Sna, Unary};

use super::classic::Field;
use super::lexer::Kind;
use super::parser::Parser;
use super::{Class, Expression, Form, Word};
use crate::{Code, Span};

/// Operator precedence, lowest first. GPSS World's manual has two orders; this is that of its
/// chapter 3, except for the quoted comparisons, which its own samples need to bind tightly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Any,
    Or,
    And,
    Equality,
    Order,
    Sum,
    Remainder,
    Product,
    QuotedComparison,
    Not,
    Power,
}

/// Returns the precedence of `operator` in chapter 8 of the manual. A higher value binds tighter.
fn get_chapter_8_precedence(operator: Binary) -> u8 {
    match operator {
        Binary::Add | Binary::Subtract => 0,
        Binary::Multiply | Binary::Divide | Binary::Quotient | Binary::Remainder => 1,
        Binary::RealRatio | Binary::IntegerRatio => 1,
        Binary::Compare(_) => 2,
        Binary::Or => 3,
        Binary::And => 4,
        Binary::Power => 5,
    }
}

pub(super) const RELATIONS: [(&str, Relation); 6] = [
    ("E", Relation::Equal),
    ("NE", Relation::NotEqual),
    ("L", Relation::Less),
    ("LE", Relation::LessOrEqual),
    ("G", Relation::Greater),
    ("GE", Relation::GreaterOrEqual),
];

pub(super) fn parse_relation(word: &str) -> Option<Relation> {
    RELATIONS.iter().find(|&&(operator, _)| operator == word).map(|&(_, relation)| relation)
}

/// The SNA that each logical operator tests, with its affirmative and its negative spelling.
const CONDITIONS: [(Class, [&str; 2]); 8] = [
    (Class::Entity(Sna::F), ["U", "NU"]),
    (Class::Entity(Sna::Fi), ["I", "NI"]),
    (Class::Entity(Sna::Fv), ["FV", "FNV"]),
    (Class::Entity(Sna::Se), ["SE", "SNE"]),
    (Class::Entity(Sna::Sf), ["SF", "SNF"]),
    (Class::Entity(Sna::Sv), ["SV", "SNV"]),
    (Class::Entity(Sna::Ls), ["LS", "LR"]),
    (Class::Block(BlockSna::Mb), ["M", "NM"]),
];

/// Returns the SNA that the logical `operator` tests, and the relation of that SNA to 0.
pub(crate) fn parse_condition(operator: &str) -> Option<(Class, Relation)> {
    let (class, [affirmative, _]) =
        CONDITIONS.into_iter().find(|(_, spellings)| spellings.contains(&operator))?;
    Some((class, if operator == affirmative { Relation::NotEqual } else { Relation::Equal }))
}

/// Returns the logical operators of GATE.
pub(crate) fn list_gate_operators() -> Vec<&'static str> {
    CONDITIONS.into_iter().flat_map(|(_, spellings)| spellings).collect()
}

/// Returns the operators of COUNT and SELECT: those that test an entity, and those of a filter.
pub(crate) fn list_search_operators() -> Vec<&'static str> {
    let conditions = CONDITIONS.into_iter().filter(|(class, _)| matches!(class, Class::Entity(_)));
    conditions.flat_map(|(_, spellings)| spellings).chain(list_filter_operators()).collect()
}

/// Returns the relations, MIN and MAX.
pub(super) fn list_filter_operators() -> Vec<&'static str> {
    RELATIONS.into_iter().map(|(operator, _)| operator).chain(["MIN", "MAX"]).collect()
}

impl Word {
    pub(crate) fn to_relation(&self) -> Option<Relation> {
        parse_relation(&self.text)
    }
}

impl Parser<'_, '_> {
    pub(super) fn peek_operator(&self) -> Option<Binary> {
        self.peek_operator_and_precedence().map(|(operator, _)| operator)
    }

    pub(super) fn peek_operator_and_precedence(&self) -> Option<(Binary, Precedence)> {
        let (operator, precedence) = self.peek_world_operator()?;
        if !self.policy.has_conventional_operators {
            return Some((operator, precedence));
        }
        Some(match precedence {
            Precedence::Remainder => (operator, Precedence::Product),
            Precedence::QuotedComparison if self.field != Field::Boolean => {
                (operator, Precedence::Order)
            }
            _ => (operator, precedence),
        })
    }

    fn peek_world_operator(&self) -> Option<(Binary, Precedence)> {
        Some(match &self.token.kind {
            // The words are for Rust's lexer, which takes neither `\` nor `'GE'`.
            Kind::Quoted(word) | Kind::Word(word) => match word.as_str() {
                "OR" => (Binary::Or, Precedence::Or),
                "AND" => (Binary::And, Precedence::And),
                "DIV" => (Binary::Quotient, Precedence::Product),
                word => (Binary::Compare(parse_relation(word)?), Precedence::QuotedComparison),
            },
            Kind::Symbol(symbol) => match *symbol {
                "|" => (Binary::Or, Precedence::Or),
                "&" => (Binary::And, Precedence::And),
                "=" => (Binary::Compare(Relation::Equal), Precedence::Equality),
                "!=" | "/=" => (Binary::Compare(Relation::NotEqual), Precedence::Equality),
                "<" => (Binary::Compare(Relation::Less), Precedence::Order),
                "<=" => (Binary::Compare(Relation::LessOrEqual), Precedence::Order),
                ">" => (Binary::Compare(Relation::Greater), Precedence::Order),
                ">=" => (Binary::Compare(Relation::GreaterOrEqual), Precedence::Order),
                "+" => (Binary::Add, Precedence::Sum),
                "-" => (Binary::Subtract, Precedence::Sum),
                "@" => (Binary::Remainder, Precedence::Remainder),
                "<>" if self.policy.has_conventional_operators => {
                    (Binary::Compare(Relation::NotEqual), Precedence::Equality)
                }
                "*" if self.policy.has_conventional_operators => {
                    (Binary::Multiply, Precedence::Product)
                }
                "#" if !self.policy.has_conventional_operators => {
                    (Binary::Multiply, Precedence::Product)
                }
                "/" => (Binary::Divide, Precedence::Product),
                "\\" => (Binary::Quotient, Precedence::Product),
                "^" => (Binary::Power, Precedence::Power),
                _ => return None,
            },
            _ => return None,
        })
    }

    pub(super) fn warn_of_ambiguous_precedence(
        &mut self,
        operator: Binary,
        left: &Expression,
        right: &Expression,
    ) {
        if operator == Binary::Power && matches!(left.form, Form::Unary(Unary::Negate, _)) {
            let warning = Code::AmbiguousPrecedence
                .to_diagnostic(left.span, "this sign applies before the power");
            self.diagnostics.push(warning.with_help("write `-(x^y)` or `(-x)^y`"));
        }
        let precedence = |side: &Expression| {
            if let Form::Binary(inner, ..) = side.form {
                get_chapter_8_precedence(inner)
            } else {
                u8::MAX
            }
        };
        let own = get_chapter_8_precedence(operator);
        let is_ambiguous =
            [precedence(left) < own, precedence(right) <= own && operator != Binary::Power];
        if is_ambiguous.contains(&true) && !self.policy.has_conventional_operators {
            let show = |side: &Expression| {
                self.lexer.get_text(side.span).split_whitespace().collect::<Vec<_>>().join(" ")
            };
            let grouped = |side: &Expression| {
                if precedence(side) < u8::MAX { format!("({})", show(side)) } else { show(side) }
            };
            let between = self.lexer.get_text(Span::new(left.span.end, right.span.start)).trim();
            let help = format!(
                "it is read here as `{} {between} {}`; write the parentheses that you mean",
                grouped(left),
                grouped(right)
            );
            let message =
                "GPSS World's manual specifies two different precedences for these operators";
            self.diagnostics.push(
                Code::AmbiguousPrecedence
                    .to_diagnostic(left.span.extend_to(right.span), message)
                    .with_help(help),
            );
        }
    }
}
