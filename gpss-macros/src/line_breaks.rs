//! Guesses the lines of a model whose tokens have no positions, as in rust-analyzer.

use gpss_compiler::is_verb;
use proc_macro2::Span;

/// Joins `tokens`, starting a line at each verb, or at the word before it if that can be a label.
/// This heuristic finds the names of entities, but is too inexact for diagnostics.
pub(crate) fn infer_line_breaks(tokens: &[(String, Span)]) -> String {
    let is_word = |index: usize| {
        tokens
            .get(index)
            .is_some_and(|(token, _)| token.starts_with(|first: char| first.is_alphanumeric()))
    };
    let is_symbol = |index: usize| {
        !is_word(index)
            && tokens.get(index).is_some_and(|(token, _)| token != ")" && !token.starts_with('"'))
    };
    let is_statement = |index: usize| {
        tokens.get(index).is_some_and(|(token, _)| is_verb(token))
            && !is_symbol(index.wrapping_sub(1))
    };
    let is_operand_expected = |index: usize| {
        let requires_operand = |token: &str| {
            !["TERMINATE", "MARK", "BUFFER", "RESET", "CLEAR", "TRACE", "UNTRACE", "SIMULATE"]
                .contains(&token.to_uppercase().as_str())
        };
        let takes_operator =
            |token: &str| ["GATE", "LOGIC"].contains(&token.to_uppercase().as_str());
        let get_preceding_verb = |distance: usize| {
            index
                .checked_sub(distance)
                .filter(|&index| is_statement(index))
                .map(|index| tokens[index].0.as_str())
        };
        is_symbol(index.wrapping_sub(1))
            || get_preceding_verb(1).is_some_and(requires_operand)
            || get_preceding_verb(2).is_some_and(takes_operator)
    };
    let is_label = |index: usize| {
        is_statement(index + 1)
            && !is_statement(index)
            && !is_operand_expected(index)
            && tokens[index].0.starts_with(char::is_alphabetic)
    };
    let mut text = String::new();
    for (index, (token, _)) in tokens.iter().enumerate() {
        let follows_label = index.checked_sub(1).is_some_and(is_label);
        if is_label(index) || is_statement(index) && !follows_label {
            text.push('\n');
        } else if is_word(index.wrapping_sub(1)) && (is_word(index) || is_statement(index - 1)) {
            text.push(' ');
        }
        text.push_str(token);
    }
    text
}
