//! Separates a card's operands from its comment, and rejects a comment that looks like operands.

use super::expression::{is_sna, takes_argument};
use crate::syntax::lexer::Kind;
use crate::syntax::operator::parse_relation;
use crate::syntax::parser::{Parsed, Parser};
use crate::syntax::{BlockKeyword, Keyword};
use crate::{Code, Span};

/// The first column of the sequence number of a punched card.
const SEQUENCE_COLUMN: usize = 73;

impl Parser<'_, '_> {
    /// Returns true if the text after the verb is its operands, and false if it is a comment.
    pub(super) fn has_operands(&self, keyword: Keyword) -> Parsed<bool> {
        let is_optional = keyword.get_signature().operands.first().is_none_or(|first| {
            first.is_optional && keyword != Keyword::Block(BlockKeyword::Transfer)
        });
        if self.is_at_line_end()
            || !is_optional
            || self.is_in_operand_field(self.previous, &self.token)
        {
            return Ok(!self.is_at_line_end());
        }
        let next = self.peek_next();
        // The words of a comment are one blank apart.
        let is_whole_field = matches!(next.kind, Kind::LineEnd | Kind::End)
            || self.lexer.get_text(Span::new(self.token.span.end, next.span.start)).contains('\t')
            || next.span.start > self.token.span.end + 1;
        let is_operand = match &self.token.kind {
            _ if self.lexer.get_column(self.token.span.start) >= SEQUENCE_COLUMN => false,
            Kind::Number { .. }
                if self.lexer.get_text(self.token.span).ends_with('.')
                    && !matches!(next.kind, Kind::LineEnd | Kind::End | Kind::Symbol(",")) =>
            {
                false
            }
            Kind::Number { .. } => is_whole_field || next.kind == Kind::Symbol(","),
            Kind::Word(word) => {
                word.starts_with('&')
                    || is_whole_field && is_sna(word)
                    || !next.spaced && matches!(next.kind, Kind::Symbol("$" | "(" | "="))
            }
            kind => *kind == Kind::Symbol(","),
        };
        let error = Code::TextAfterOperands.to_diagnostic(
            self.token.span,
            "this starts beyond the last operand column, so it is parsed as a comment",
        );
        let help =
            "move it nearer to its verb, or raise OPERCOL; if it is a comment, put `;` first";
        if is_operand { Err(error.with_help(help).into()) } else { Ok(false) }
    }

    /// Skips the comment after the operands. Fails if it looks like more operands.
    pub(in crate::syntax) fn skip_comment(&mut self) -> Parsed<()> {
        if !self.token.spaced && !self.is_at_line_end() {
            let error = self.build_unexpected_error("`,` or a blank");
            return Err(if self.is_at("#") {
                error.with_help("in this dialect multiplication is written `*`").into()
            } else {
                error
            });
        }
        if self.continues_operands() {
            return Err(self.build_blank_error());
        }
        self.skip_line();
        Ok(())
    }

    /// Returns true if the text after the operands starts with an operator and a value.
    fn continues_operands(&self) -> bool {
        // After more than one blank, a word is more likely to be prose than an operator or a call.
        let (next, is_near) = (self.peek_next(), self.lexer.get_text(self.get_gap()) == " ");
        let is_operator = match &self.token.kind {
            Kind::Symbol(_) => self.peek_operator().is_some() || self.is_at(","),
            Kind::Quoted(word) | Kind::Text(word) => {
                is_near && parse_relation(&word.to_uppercase()).is_some()
            }
            Kind::Word(word) => {
                is_near
                    && matches!(&**word, "AND" | "OR")
                    && !matches!(next.kind, Kind::Number { .. })
            }
            _ => false,
        };
        let is_call =
            |word| takes_argument(word) && self.lexer.is_followed_by(next.span, &['$', '(']);
        is_operator
            && match &next.kind {
                Kind::Word(word) => {
                    word.starts_with('&') || is_sna(word) || is_near && is_call(word)
                }
                kind => matches!(kind, Kind::Number { .. } | Kind::Symbol("(")),
            }
    }

    pub(super) fn build_blank_error(&self) -> Box<crate::Diagnostic> {
        let error = Code::TextAfterOperands.to_diagnostic(
            self.token.span,
            "a blank ends the operands, so this would be a comment",
        );
        error.with_help("remove the blank; if it is a comment, put `;` first").into()
    }
}
