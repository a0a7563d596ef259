//! Hover text.

use gpss_compiler::Span;
use gpss_compiler::editor::{Field, TokenClass, Usage, list_usages};
use lsp_types::{Contents, Hover};

use crate::analysis::Document;
use crate::manual::{PROCEDURES, SNA_CLASSES, VERBS, to_markdown};
use crate::navigation::describe_symbol;
use crate::signature::Signature;

fn describe_verb(usage: &Usage) -> String {
    format!(
        "```gpss\n{}\n```\n\n{}",
        Signature::from_usage(usage).format_label(),
        VERBS.get(usage.verb).map_or("", |entry| &entry.text)
    )
}

pub(crate) fn build_hover(document: &Document, position: usize) -> Option<Hover> {
    let (analysis, outline) = (&document.analysis, document.analysis.get_outline());
    let (symbol, token) = (outline.find_symbol(position), document.find_token(position));
    let span = symbol
        .map(|(_, span)| span)
        .or(token.map(|(_, span)| span))
        .unwrap_or(document.find_word(position));
    let (word, cursor) =
        (outline.sources.get_text(span).to_uppercase(), document.inspect_cursor(span.start));
    let get_sna_help = |class: &str| {
        SNA_CLASSES
            .get(class)
            .or_else(|| SNA_CLASSES.get(class.trim_end_matches(|last: char| last.is_ascii_digit())))
            .map(|entry| entry.text.clone())
    };
    let subject = match (symbol, token.map(|(class, _)| class)) {
        (Some((symbol, _)), _) => {
            // The longer fence keeps the model's text from ending the code block.
            let line = outline.sources.get_line_text(symbol.definition).trim();
            let fence = "`".repeat(3 + line.matches('`').count());
            let description = format!(
                "`{}`: {}\n\n{fence}gpss\n{line}\n{fence}",
                outline.sources.get_text(span),
                describe_symbol(analysis, symbol)
            );
            Some(
                cursor
                    .sna_class
                    .as_deref()
                    .and_then(get_sna_help)
                    .into_iter()
                    .fold(description, |text, help| text + "\n\n" + &help),
            )
        }
        (_, Some(TokenClass::Comment)) => return None,
        _ if word.is_empty() => return None,
        (_, Some(TokenClass::Verb)) => list_usages(analysis.get_dialect())
            .iter()
            .find(|usage| usage.verb == word)
            .map(describe_verb),
        (_, Some(TokenClass::Keyword)) if word == "TIMEOUT" => {
            VERBS.get(&word).map(|entry| entry.text.clone())
        }
        (_, Some(TokenClass::Keyword)) => {
            return cursor
                .usage
                .map(|usage| build_text_hover(document, describe_verb(&usage), span));
        }
        (_, Some(TokenClass::Sna)) => get_sna_help(&word),
        (_, Some(TokenClass::Call)) => PROCEDURES.get(&word).map(|entry| entry.text.clone()),
        _ => None,
    };
    let operand = match (&cursor.usage, cursor.field) {
        (Some(usage), Field::Operand(index)) => usage.operands.get(index).map(|(role, _)| {
            let text =
                format!("Operand {} of {}: {role}", char::from(b'A' + index as u8), usage.verb);
            if subject.is_some() { text } else { format!("{text}\n\n{}", describe_verb(usage)) }
        }),
        _ => None,
    };
    subject
        .into_iter()
        .chain(operand)
        .reduce(|text, other| text + "\n\n" + &other)
        .map(|text| build_text_hover(document, text, span))
}

fn build_text_hover(document: &Document, text: String, span: Span) -> Hover {
    Hover {
        contents: Contents::MarkupContent(to_markdown(text)),
        range: Some(document.analysis.to_range(span)),
    }
}
