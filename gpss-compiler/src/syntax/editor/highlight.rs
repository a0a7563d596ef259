//! Classifies the tokens of a file, except the model's own names.

use std::collections::HashSet;
use std::ops::Range;

use super::format::list_layouts;
use super::parse_standalone_file;
use crate::source::is_line_break;
use crate::syntax::lexer::{Kind, Lexer};
use crate::syntax::{Class, is_sna};
use crate::{Dialect, File, Options};

/// The lexical class of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    /// The verb of a statement.
    Verb,
    /// An operator of a verb, or a keyword of PLUS.
    Keyword,
    /// An SNA, or its class if a name follows.
    Sna,
    /// Any other word that `(` follows.
    Call,
    /// A number.
    Number,
    /// A string.
    Text,
    /// A comment, which may have several lines.
    Comment,
}

pub(super) const PLUS_KEYWORDS: [&str; 13] = [
    "BEGIN",
    "DO",
    "ELSE",
    "END",
    "EXPERIMENT",
    "GOTO",
    "IF",
    "MATRIX",
    "PROCEDURE",
    "RETURN",
    "TEMPORARY",
    "THEN",
    "WHILE",
];

/// Returns the range in the text of `file` of each token that has a class, in order.
pub fn classify_tokens(
    file: &File,
    dialect: Dialect,
    options: &Options,
) -> Vec<(Range<usize>, TokenClass)> {
    let (file, policy) = (&File::from_text("", &file.text, ""), dialect.get_policy());
    let (syntax, text) = (parse_standalone_file(file, dialect, options).0, file.text.as_str());
    let layouts = list_layouts(&syntax, file);
    let verbs = HashSet::<usize>::from_iter(layouts.iter().map(|layout| layout.verb.start));
    let operators = HashSet::<usize>::from_iter(
        layouts.iter().filter_map(|layout| Some(layout.operator.as_ref()?.start)),
    );
    let card_ends = layouts
        .iter()
        .filter(|layout| policy.has_card_syntax && !layout.has_error)
        .map(|layout| layout.end);
    let card_ends = HashSet::<usize>::from_iter(card_ends);
    let mut procedures = syntax.procedures.iter().map(|procedure| procedure.span).peekable();
    let (mut lexer, mut tokens, mut end) =
        (Lexer::new(text, 0, policy.has_card_syntax), Vec::new(), 0);
    loop {
        while procedures.next_if(|span| span.end <= end).is_some() {}
        lexer.in_plus = procedures.peek().is_some_and(|span| span.start < end);
        if card_ends.contains(&end) {
            lexer.skip_line();
        }
        let token = lexer.next_token();
        let (range, gap) =
            (token.span.start..token.span.end, text[end..token.span.start].trim_start());
        if !gap.trim_matches('\u{FEFF}').is_empty() {
            let start = range.start - gap.len();
            tokens.push((start..start + gap.trim_end().len(), TokenClass::Comment));
        }
        end = range.end;
        let is_first_on_line = || {
            let before = text[..range.start].trim_end_matches([' ', '\t', '\u{FEFF}']);
            before.is_empty() || before.ends_with(is_line_break)
        };
        let class = match token.kind {
            Kind::End => return tokens,
            Kind::Symbol("*") if is_first_on_line() => {
                lexer.skip_line();
                end = text[end..].find(is_line_break).map_or(text.len(), |len| end + len);
                TokenClass::Comment
            }
            Kind::Number { .. } => TokenClass::Number,
            Kind::Text(_) => TokenClass::Text,
            Kind::Word(_) if verbs.contains(&range.start) => TokenClass::Verb,
            Kind::Word(word) => {
                let is_plus = procedures.peek().is_some_and(|span| span.start <= range.start)
                    && PLUS_KEYWORDS.contains(&&*word);
                let has_specifier = lexer.is_followed_by(token.span, &['$'])
                    || lexer.is_followed_by(token.span, &['*'])
                        && Class::from_mnemonic(&word).is_some();
                match () {
                    () if is_plus || operators.contains(&range.start) || word == "TIMEOUT" => {
                        TokenClass::Keyword
                    }
                    () if has_specifier || is_sna(&word, policy) => TokenClass::Sna,
                    () if lexer.is_followed_by(token.span, &['(']) => TokenClass::Call,
                    () => continue,
                }
            }
            _ => continue,
        };
        tokens.push((range.start..end, class));
    }
}
