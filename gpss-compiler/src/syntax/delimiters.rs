//! Blanks between operands. GPSS World reads each as a delimiter, and by default gpss does not.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::signature::Operand;
use super::{BlockKeyword, Expression, Keyword, Statement};
use crate::{Code, Diagnostic, OptionHint, Span};

/// The blanks after a comma.
pub(super) struct Blank {
    span: Span,
    /// The index of the operand that follows, if blanks are ignored.
    operand_index: usize,
}

fn get_signature_operands(statement: &Statement) -> &'static [Operand] {
    statement.keyword.map_or(&[], |keyword| keyword.get_signature().operands)
}

/// Returns the operands of `statement` with an empty one for each of `blanks`, or `None` if GPSS
/// World would reject them.
fn shift_operands(statement: &Statement, blanks: &[Blank]) -> Option<Vec<Option<Expression>>> {
    let (signature, mut operands) = (get_signature_operands(statement), statement.operands.clone());
    blanks.iter().rev().for_each(|blank| operands.insert(blank.operand_index, None));
    let is_valid = |(index, operand): (usize, &Option<Expression>)| match signature.get(index) {
        Some(expected) => expected.is_optional || operand.is_some(),
        None => operand.is_none(),
    };
    operands.iter().enumerate().all(is_valid).then_some(operands)
}

impl Parser<'_, '_> {
    pub(super) fn get_gap(&self) -> Span {
        Span::new(self.previous.end, self.token.span.start)
    }

    /// Returns the blanks between the comma just consumed and the next operand of `statement`.
    pub(super) fn find_blank_after_comma(&self, statement: &Statement) -> Option<Blank> {
        let operand_index = statement.operands.len();
        (self.token.spaced
            && !self.is_at_line_end()
            && operand_index < get_signature_operands(statement).len())
        .then(|| Blank { span: self.get_gap(), operand_index })
    }

    /// Returns true if the current token follows a blank, and could be a further operand of `statement`.
    pub(super) fn is_at_further_operand(&self, statement: &Statement) -> bool {
        let starts_operand = match &self.token.kind {
            Kind::Word(word) => word != "TIMEOUT" && !self.is_at_verb(),
            kind => matches!(kind, Kind::Number { .. } | Kind::Text(_) | Kind::Symbol("(")),
        };
        starts_operand
            && self.token.spaced
            && statement.operands.len() < get_signature_operands(statement).len()
    }

    /// Applies the `blanks` among the operands of `statement`, which are at `span`, or reports
    /// that their meaning is ambiguous.
    pub(super) fn resolve_blanks(
        &mut self,
        statement: &mut Statement,
        span: Span,
        blanks: &[Blank],
    ) -> Parsed<()> {
        let Some(first) = blanks.first() else { return Ok(()) };
        let shifted = shift_operands(statement, blanks);
        let is_valid_in_world = shifted.is_some();
        let is_shifted = self.policy.blank_is_delimiter && is_valid_in_world;
        let has_single_sim_target = statement.keyword
            == Some(Keyword::Block(BlockKeyword::Transfer))
            && matches!(&statement.operands[..], [Some(mode), Some(_)] if mode.as_keyword() == Some("SIM"));
        if let Some(operands) = shifted.filter(|_| is_shifted) {
            statement.operands = operands;
        }
        if self.file.is_from_tokens {
            return Ok(());
        }
        let [ignored, delimited] = ["", ","].map(|replacement| {
            let mut text = self.lexer.get_text(span).to_owned();
            for Blank { span: blank, .. } in blanks.iter().rev() {
                text.replace_range(blank.start - span.start..blank.end - span.start, replacement);
            }
            text
        });
        if has_single_sim_target && !is_shifted {
            let error = Code::BadOperand.to_diagnostic(span, "the label is in operand B of TRANSFER SIM, which is for a transaction that was not delayed");
            let help = format!("write `{delimited}`, which is how GPSS World reads this");
            return Err(error.with_help(help).with_fix(span, delimited, true).into());
        }
        let (message, interpretation) = match is_shifted {
            true => (
                format!("this is read as `{delimited}`, as in GPSS World, and not as `{ignored}`"),
                delimited,
            ),
            false => (
                format!("this is read as `{ignored}`, but GPSS World reads it as `{delimited}`"),
                ignored,
            ),
        };
        let warning = Code::AmbiguousDelimiter.to_diagnostic(first.span, message);
        self.diagnostics.push(warning.with_help("a blank after a comma is a second delimiter in GPSS World; write the intended form, with no blank").with_fix(span, interpretation, !is_valid_in_world));
        Ok(())
    }

    /// Suggests a comma before the current token, if that could be a further operand of `statement`.
    pub(super) fn add_comma_fix(&self, error: Diagnostic, statement: &Statement) -> Diagnostic {
        let next = self.peek_next();
        // Several words in a row are a comment.
        if !self.is_at_further_operand(statement)
            || next.spaced && matches!(next.kind, Kind::Word(_))
        {
            return error;
        }
        // After a wider gap, a name or a number may be a comment or a sequence number.
        let is_certain = self.lexer.get_text(self.get_gap()) == " "
            && match &self.token.kind {
                Kind::Word(word) => self.lexer.has_line_starting_with(word),
                kind => matches!(kind, Kind::Number { .. }),
            };
        error
            .with_help("put a comma before it if it is an operand, or `;` if it is a comment\nto read such a blank as a comma, as GPSS World does, use the macro option `world_delimiters`")
            .with_option_hint(OptionHint::WorldDelimiters)
            .with_fix(self.get_gap(), ",", is_certain && matches!(next.kind, Kind::LineEnd | Kind::End | Kind::Symbol(",")))
    }
}
