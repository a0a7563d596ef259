//! Parses the cards of GPSS V and GPSS/H into statements like GPSS World's.
//!
//! A card is `[label] VERB [operator] [operands] [comment]`, and a blank ends the operands.

mod comments;
mod control;
mod data_lists;
mod expression;
mod keyword;
mod macros;
mod operands;
mod redefinitions;
mod rewrite;

use std::collections::HashMap;
use std::ops::Range;

pub(super) use control::{desugar_control_flow, find_enclosing_range};
pub(super) use data_lists::desugar_data_lists;
pub(crate) use expression::is_classic_sna;
pub(super) use expression::is_sna;

use gpss_runtime::{Kind as EntityKind, Width};
use keyword::Card;
pub(super) use redefinitions::desugar_redefinitions;

use super::lexer::{Kind, Token};

use super::parser::{Parsed, Parser};
use super::signature::Availability;
use super::{BlockKeyword, Command, Keyword, Statement, Syntax, Word};
use crate::{Code, Span};

/// The last column in which operands can start, unless OPERCOL overrides it.
const OPERAND_COLUMN: usize = 25;
/// The column of a card's verb. In text that is indented further, the columns count from the verb.
const VERB_COLUMN: usize = 8;

/// The parser state that is shared by all the statements of a classic model.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClassicContext {
    /// The maximum number of parameters of each width that any GENERATE declares.
    pub(crate) parameters: HashMap<Width, u32>,
    /// True if some GENERATE declares no parameters, and so creates the default ones.
    pub(crate) has_default_parameters: bool,
    /// True if some operand has the explicit type `PH`.
    pub(crate) uses_halfword_type: bool,
    /// The file name that FILEDEF binds to each logical name.
    pub(crate) files: HashMap<String, String>,
    /// The entity numbers that EQU statements reserve.
    pub(crate) reserved: Vec<(EntityKind, Range<u32>)>,
    /// The locations of SIMULATE and END.
    pub(crate) delimiters: Vec<(Command, Span)>,
    pub(crate) evidence: Vec<DialectEvidence>,
    macros: HashMap<String, macros::Macro>,
    operand_column: Option<usize>,
    /// The number of statements that ranges have added.
    range_statement_count: usize,
}

/// A construct that no GPSS World model contains.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DialectEvidence {
    pub(crate) span: Span,
    pub(crate) description: &'static str,
    /// True if GPSS V lacks the construct too.
    pub(crate) requires_h: bool,
}

/// The kind of operand field being parsed, which changes the meaning of some operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Plain,
    /// `/` separates the items.
    List,
    /// The operand of a BVARIABLE, where comparisons bind tighter than the `*` and `+` that join
    /// them.
    Boolean,
}

fn find_card(token: &Token) -> Option<Card> {
    if let Kind::Word(word) = &token.kind { Card::from_word(word) } else { None }
}

impl Parser<'_, '_> {
    /// Parses cards up to the end of the file, or through the first one that `is_last` accepts. In
    /// that case, also returns the position of the rest.
    pub(super) fn parse_cards(
        mut self,
        is_last: impl Fn(&Statement) -> bool,
    ) -> (Syntax, Option<usize>) {
        let mut syntax = Syntax::default();
        while self.find_line() && !self.diagnostics.is_error_limit_reached() {
            if syntax.statements.last().is_some_and(&is_last) {
                return (syntax, Some(self.token.span.start));
            }
            let (mut statement, mut expansion) = (Statement::new(self.token.span), Vec::new());
            self.field = Field::Plain;
            let card = self.parse_card(&mut statement, &mut expansion);
            self.field = Field::Plain;
            self.recover_from_error(card, &mut statement);
            if statement.is_command(Command::Function) {
                self.parse_points(&mut statement);
            }
            if let Some(Keyword::Command(command @ (Command::Simulate | Command::End))) =
                statement.keyword
            {
                self.classic_context.delimiters.push((command, statement.verb_span));
                if command == Command::End {
                    break;
                }
            } else if expansion.is_empty() || statement.has_error {
                syntax.statements.push(statement);
            } else {
                syntax.statements.append(&mut expansion);
            }
        }
        (syntax, None)
    }

    fn record_evidence(&mut self, span: Span, description: &'static str) {
        self.classic_context.evidence.push(DialectEvidence {
            span,
            description,
            requires_h: false,
        });
    }

    /// Records a GPSS/H construct at `span`, and fails if the dialect is GPSS V.
    fn require_h_extensions(&mut self, span: Span, description: &'static str) -> Parsed<()> {
        self.classic_context.evidence.push(DialectEvidence { span, description, requires_h: true });
        let error = || {
            Code::WrongDialect
                .to_diagnostic(span, format!("{description} GPSS/H, and the dialect is GPSS V"))
        };
        if self.policy.has_h_extensions {
            Ok(())
        } else {
            Err(error().with_help("set the dialect to `h`").into())
        }
    }

    /// Returns true if `token` starts in a column where the operands of `verb` can start.
    fn is_in_operand_field(&self, verb: Span, token: &Token) -> bool {
        let (verb, column) =
            (self.lexer.get_column(verb.start), self.lexer.get_column(token.span.start));
        let indent = if verb > 2 * VERB_COLUMN { verb - VERB_COLUMN } else { 0 };
        column <= indent + self.classic_context.operand_column.unwrap_or(OPERAND_COLUMN)
    }

    fn parse_label(&mut self) -> Parsed<Option<Word>> {
        let (next, span) = (self.peek_next(), self.token.span);
        let is_label = match (find_card(&self.token), find_card(&next).filter(|_| next.spaced)) {
            (None, _) => true,
            (Some(_), None) => false,
            (_, Some(Card::Known(Keyword::Command(Command::Macro | Command::Startmacro)))) => true,
            // No verb is followed directly by these, so the second word is an operand.
            _ if self.lexer.is_followed_by(next.span, &[',', '+', '-']) => false,
            (Some(first), _) => {
                self.lexer.get_column(span.start) <= 2
                    || !first.has_operands() && self.is_in_operand_field(span, &next)
            }
        };
        match self.token.kind {
            Kind::Number { value, is_integer: true } => {
                Ok(Some(Word { text: value.to_string(), span: self.consume_token().span }))
            }
            _ => is_label.then(|| self.take_word("a label or verb")).transpose(),
        }
    }

    /// Parses one card into `statement`. If the card expands to other statements, they are appended
    /// to `expansion`.
    fn parse_card(
        &mut self,
        statement: &mut Statement,
        expansion: &mut Vec<Statement>,
    ) -> Parsed<()> {
        statement.label = self.parse_label()?;
        let Some(card) = find_card(&self.token) else {
            return Err(self.build_unknown_card_error(statement.label.as_ref()));
        };
        let verb = self.take_word("a verb")?;
        (statement.verb_span, statement.span) = (verb.span, statement.span.extend_to(verb.span));
        let keyword = match card {
            Card::Known(keyword) => keyword,
            Card::Logic => {
                statement.operator =
                    Some(Word { text: verb.text["LOGIC".len()..].to_owned(), ..verb });
                Keyword::Block(BlockKeyword::Logic)
            }
            Card::Unsupported(help) => {
                self.record_evidence(verb.span, "this verb is");
                return Err(Code::NotCompilable
                    .to_diagnostic(verb.span, format!("{} is not supported", verb.text))
                    .with_help(help)
                    .into());
            }
        };
        statement.keyword = Some(keyword);
        if keyword.get_signature().availability == Availability::H {
            self.require_h_extensions(verb.span, "this verb is")?;
        }
        if card != Card::Logic && self.has_operator(Some(keyword)) {
            statement.operator = Some(self.take_word("an operator")?);
        }
        let has_operands = card.has_operands() && self.has_operands(keyword)?;
        self.parse_card_operands(has_operands, statement, expansion)?;
        if expansion.is_empty() { self.rewrite_statement(statement, expansion) } else { Ok(()) }
    }

    fn build_unknown_card_error(&self, first: Option<&Word>) -> Box<crate::Diagnostic> {
        let unknown = |text: &str, span| {
            let error = Code::UnknownVerb
                .to_diagnostic(span, format!("`{text}` is not a block or command"));
            error.with_suggestion(text, keyword::iter_verbs())
        };
        let candidates =
            self.peek_word().map(|second| unknown(second, self.token.span)).into_iter();
        let mut candidates = Vec::from_iter(
            first.map(|first| unknown(&first.text, first.span)).into_iter().chain(candidates),
        );
        // A label starts at the margin, and a misspelled verb has a spelling suggestion.
        let is_label = first.is_some_and(|first| self.lexer.get_column(first.span.start) <= 2);
        candidates.sort_by_key(|candidate| {
            (
                candidate.help.is_none(),
                (Some(candidate.span) == first.map(|word| word.span)) == is_label,
            )
        });
        candidates
            .into_iter()
            .next()
            .map_or_else(|| self.build_unexpected_error("a verb"), Box::new)
    }
}
