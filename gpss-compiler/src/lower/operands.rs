//! A statement's operands, by letter.

use std::fmt;

use gpss_runtime::{Kind, Relation};

use super::{Lowered, Lowerer};
use crate::dialect::DialectPolicy;
use crate::model::{ExprId, RefId, Target};
use crate::syntax::{Command, Expression, Keyword, Statement, Word};
use crate::{Code, Diagnostic, Span};

/// An operand's position.
#[derive(Clone, Copy, Debug)]
pub(super) enum Letter {
    A,
    B,
    C,
    D,
    E,
    F,
    G,
    H,
}

impl fmt::Display for Letter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        char::from(b'A' + *self as u8).fmt(f)
    }
}

/// A statement whose operands are accessed by letter.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    pub(super) statement: &'a Statement,
    pub(super) keyword: Keyword,
}

impl<'a> Operands<'a> {
    /// Fails if `statement` has more operands than `keyword` takes, or a misplaced `+` or `-`.
    pub(super) fn new(
        statement: &'a Statement,
        keyword: Keyword,
        policy: DialectPolicy,
    ) -> Lowered<Self> {
        let signature = keyword.get_signature();
        // A classic statement has a variable operand list, which its own lowering validates.
        if !signature.is_in_world() {
            return Ok(Self { statement, keyword });
        }
        let max_count = match statement.is_command(Command::Rmult) {
            true => policy.rmult_stream_count,
            false => signature.operands.len(),
        };
        if let Some(extra) = statement.operands.iter().skip(max_count).flatten().next() {
            let message = match max_count {
                0 => format!("{} takes no operands", keyword.as_str()),
                _ => format!(
                    "{} has no operands after {}",
                    keyword.as_str(),
                    char::from(b'A' + max_count as u8 - 1)
                ),
            };
            return Err(Code::ExtraOperand
                .to_diagnostic(extra.span, message)
                .with_help(keyword.format_usage())
                .into());
        }
        match statement.update {
            Some((_, span)) if !signature.allows_update => Err(Code::BadOperand
                .to_diagnostic(span, "only ASSIGN, SAVEVALUE and MSAVEVALUE take a `+` or `-` here")
                .with_help(keyword.format_usage())
                .into()),
            _ => Ok(Self { statement, keyword }),
        }
    }

    /// Returns the label of a definition, or an error if there is none.
    pub(super) fn get_label(self) -> Lowered<&'a Word> {
        self.statement
            .label
            .as_ref()
            .ok_or_else(|| self.statement.build_missing_label_error(self.keyword).into())
    }

    pub(super) fn get_verb_span(self) -> Span {
        self.statement.verb_span
    }

    pub(super) fn get(self, letter: Letter) -> Option<&'a Expression> {
        self.statement.get_operand(letter as usize)
    }

    pub(super) fn build_missing_error(self, letter: Letter) -> Diagnostic {
        let role = self
            .keyword
            .get_signature()
            .operands
            .get(letter as usize)
            .map_or("", |operand| operand.role);
        let message = format!("{} needs operand {letter} ({role})", self.keyword.as_str());
        Code::MissingOperand
            .to_diagnostic(self.get_verb_span().extend_to(self.statement.span), message)
            .with_help(self.keyword.format_usage())
    }

    pub(super) fn get_required(self, letter: Letter) -> Lowered<&'a Expression> {
        self.get(letter).ok_or_else(|| self.build_missing_error(letter).into())
    }

    pub(super) fn is_word(self, letter: Letter, word: &str) -> bool {
        self.get(letter).and_then(Expression::as_keyword) == Some(word)
    }

    /// Returns the keyword in operand `letter`, which must be empty or one of `words`.
    pub(super) fn get_keyword(
        self,
        letter: Letter,
        words: &[&'static str],
    ) -> Lowered<Option<&'static str>> {
        let Some(operand) = self.get(letter) else { return Ok(None) };
        words.iter().find(|word| self.is_word(letter, word)).map(|&word| Some(word)).ok_or_else(
            || {
                let message = format!(
                    "operand {letter} of {} must be {} or empty",
                    self.keyword.as_str(),
                    words.join(", ")
                );
                Code::BadOperand
                    .to_diagnostic(operand.span, message)
                    .with_help(self.keyword.format_usage())
                    .into()
            },
        )
    }

    pub(super) fn get_operator(self) -> Option<&'a str> {
        self.statement.operator.as_ref().map(|operator| operator.text.as_str())
    }

    pub(super) fn build_operator_error(self, choices: &str) -> Box<Diagnostic> {
        let verb = self.keyword.as_str();
        let error = match &self.statement.operator {
            Some(operator) => Code::BadOperator.to_diagnostic(
                operator.span,
                format!("`{}` is not an operator of {verb}", operator.text),
            ),
            None => Code::BadOperator.to_diagnostic(
                self.get_verb_span(),
                format!("{verb} needs an operator, then a blank, before its operands"),
            ),
        };
        error.with_help(format!("it is one of {choices}")).into()
    }

    pub(super) fn get_relation(self) -> Option<Relation> {
        self.statement.operator.as_ref()?.to_relation()
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn lower_required(
        &mut self,
        operands: Operands<'_>,
        letter: Letter,
    ) -> Lowered<ExprId> {
        Ok(self.lower_value(operands.get_required(letter)?))
    }

    pub(super) fn lower_optional(
        &mut self,
        operands: Operands<'_>,
        letter: Letter,
    ) -> Option<ExprId> {
        operands.get(letter).map(|operand| self.lower_value(operand))
    }

    pub(super) fn lower_or_default(
        &mut self,
        operands: Operands<'_>,
        letter: Letter,
        default: f64,
    ) -> ExprId {
        self.lower_optional(operands, letter)
            .unwrap_or_else(|| self.push_number(default, operands.get_verb_span()))
    }

    /// Lowers a count whose default is `ALL`, which is returned as `None`.
    pub(super) fn lower_limit(&mut self, operands: Operands<'_>, letter: Letter) -> Option<ExprId> {
        if operands.is_word(letter, "ALL") { None } else { self.lower_optional(operands, letter) }
    }

    pub(super) fn lower_required_entity(
        &mut self,
        kind: Kind,
        operands: Operands<'_>,
        letter: Letter,
    ) -> Lowered<RefId> {
        Ok(self.lower_entity(kind, operands.get_required(letter)?))
    }

    pub(super) fn lower_parameter(
        &mut self,
        operands: Operands<'_>,
        letter: Letter,
    ) -> Option<RefId> {
        operands.get(letter).map(|operand| self.lower_entity(Kind::Parameter, operand))
    }

    pub(super) fn lower_required_target(
        &mut self,
        operands: Operands<'_>,
        letter: Letter,
    ) -> Lowered<Target> {
        self.lower_required(operands, letter).map(|number| self.resolve_target(number))
    }

    pub(super) fn lower_exit(&mut self, operands: Operands<'_>, letter: Letter) -> Option<Target> {
        self.lower_optional(operands, letter).map(|number| self.resolve_target(number))
    }

    /// Lowers a destination whose default is the next sequential block.
    pub(super) fn lower_exit_or_next(&mut self, operands: Operands<'_>, letter: Letter) -> Target {
        self.lower_exit(operands, letter).unwrap_or(Target::Next)
    }
}
