//! Finds which part of a statement the text before a position is in. It reads only that line, so
//! the statement can be incomplete.

use super::verbs::{Usage, list_usages};
use crate::Dialect;
use crate::syntax::lexer::{Kind, Lexer, Token};

/// A part of a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The label or the verb.
    Verb,
    /// The operator after the verb.
    Operator,
    /// The operand with this zero-based index.
    Operand(usize),
    /// The TIMEOUT clause, or a statement of PLUS.
    Other,
}

/// The context of a position.
#[derive(Clone, Debug)]
pub struct Cursor {
    /// The statement's verb, if it precedes the position.
    pub usage: Option<Usage>,
    /// The part of the statement.
    pub field: Field,
    /// The upper-case name of the innermost call that is open, and the index of its argument.
    pub call: Option<(String, usize)>,
    /// The upper-case class of the SNA whose `$` precedes the word at the position.
    pub sna_class: Option<String>,
}

fn get_word(token: Option<&Token>) -> Option<&str> {
    if let Kind::Word(word) = &token?.kind { Some(word) } else { None }
}

/// Returns the context at the end of `prefix`, which is the start of a line. The word that `prefix`
/// ends with is taken to be incomplete.
pub fn inspect_cursor(prefix: &str, dialect: Dialect, is_in_plus: bool) -> Cursor {
    let mut lexer = Lexer::new(prefix, 0, dialect.get_policy().has_card_syntax);
    lexer.in_plus = is_in_plus;
    let mut tokens = Vec::from_iter(
        std::iter::repeat_with(|| lexer.next_token()).take_while(|token| token.kind != Kind::End),
    );
    tokens.pop_if(|token| matches!(token.kind, Kind::Word(_)) && token.span.end == prefix.len());
    let usages = if is_in_plus { Vec::new() } else { list_usages(dialect) };
    let find_usage =
        |index: usize| usages.iter().find(|usage| Some(usage.verb) == get_word(tokens.get(index)));
    // A line number, a label and a colon can precede the verb.
    let verb_index = (0..4).find(|&index| find_usage(index).is_some());
    let usage = verb_index.and_then(find_usage).cloned();
    let operands = &tokens[verb_index.map_or(0, |index| index + 1)..];
    let (mut operand_index, mut open_lists) = (0, Vec::new());
    for (index, token) in operands.iter().enumerate() {
        match token.kind {
            Kind::Symbol("(" | "[") => {
                open_lists.push((get_word(operands[..index].last().filter(|_| !token.spaced)), 0))
            }
            Kind::Symbol(")" | "]") => _ = open_lists.pop(),
            Kind::Symbol(",") => {
                *open_lists.last_mut().map_or(&mut operand_index, |(_, index)| index) += 1
            }
            _ => {}
        }
    }
    let field = match &usage {
        None if is_in_plus => Field::Other,
        None => Field::Verb,
        Some(usage) if operands.is_empty() && usage.requires_operator => Field::Operator,
        Some(_)
            if operands
                .iter()
                .skip(1)
                .any(|token| token.spaced && get_word(Some(token)) == Some("TIMEOUT")) =>
        {
            Field::Other
        }
        Some(_) => Field::Operand(operand_index),
    };
    let sna_class = match operands {
        [.., class, Token { kind: Kind::Symbol("$"), .. }] => {
            get_word(Some(class)).map(str::to_owned)
        }
        _ => None,
    };
    let call = open_lists.iter().rev().find_map(|&(name, index)| Some((name?.to_owned(), index)));
    Cursor { usage, field, call, sna_class }
}
