//! Reconstructs GPSS text from Rust tokens, by writing each token at its original line and column.

use std::ops::Range;

use gpss_compiler::SUPPRESSION_PREFIX;
use proc_macro2::{Delimiter, Group, LineColumn, Span, TokenStream, TokenTree};

use crate::line_breaks::infer_line_breaks;
use crate::template::Template;

/// Relates the reconstructed text to the tokens.
#[derive(Default)]
pub(crate) struct TokenMap {
    /// Pairs of each token's byte offset and its span, sorted by offset.
    spans: Vec<(usize, Span)>,
    /// The number that each line has in the Rust source.
    pub(crate) line_numbers: Vec<usize>,
    /// The byte range and the tokens of each Rust expression, in order.
    pub(crate) rust_values: Vec<(Range<usize>, Group)>,
}

impl TokenMap {
    pub(crate) fn get_first_span(&self) -> Span {
        self.find_span(0)
    }

    /// Returns the span of the last token that starts at or before `offset`.
    fn find_span(&self, offset: usize) -> Span {
        let index = self.spans.partition_point(|&(start, _)| start <= offset).saturating_sub(1);
        self.spans.get(index).map_or_else(Span::call_site, |&(_, span)| span)
    }

    /// Returns the spans of the first and last token in `span`.
    pub(crate) fn get_boundary_spans(&self, span: gpss_compiler::Span) -> (Span, Span) {
        (self.find_span(span.start), self.find_span(span.end.saturating_sub(1).max(span.start)))
    }
}

/// A token, or a delimiter of a group.
pub(crate) struct Piece {
    text: String,
    pub(crate) span: Span,
    /// The position from which the gap to the previous piece is measured.
    pub(crate) start: LineColumn,
    /// The position from which the gap to the next piece is measured.
    pub(crate) end: LineColumn,
    /// The number of groups that enclose it.
    pub(crate) depth: usize,
    /// True for an entire `literal` or `expr` of `macro_rules!`.
    pub(crate) is_fragment: bool,
    /// True if a `$` before it has been consumed as part of a metavariable.
    pub(crate) needs_dollar: bool,
    /// The Rust expression that it is, or whose closing brace it is.
    rust_value: Option<Group>,
}

impl Piece {
    fn new(text: String, span: Span, depth: usize) -> Self {
        let start = span.start();
        // The span of a `$` can cover the name after it.
        let end = match text.starts_with('"') {
            true => span.end(),
            false => LineColumn { line: start.line, column: start.column + text.chars().count() },
        };
        Self {
            text,
            span,
            start,
            end,
            depth,
            is_fragment: false,
            needs_dollar: false,
            rust_value: None,
        }
    }

    /// A fragment is GPSS text if it is a string or a plain number, and otherwise a Rust expression.
    fn from_fragment(group: Group, depth: usize) -> Self {
        let (text, span) = (group.stream().to_string(), group.span());
        let is_plain = text
            .strip_prefix('-')
            .unwrap_or(&text)
            .chars()
            .all(|character| character.is_ascii_digit() || "._".contains(character));
        let piece = match syn::parse2::<syn::LitStr>(group.stream()) {
            Ok(string) => Self::new(quote_string(&string), span, depth),
            Err(_) if is_plain => Self::new(text, span, depth),
            Err(_) => Self {
                rust_value: Some(group),
                ..Self::new(format!("{{{}}}", text.replace('\n', " ")), span, depth)
            },
        };
        Self { end: span.end(), is_fragment: true, ..piece }
    }

    pub(crate) fn is_opening(&self) -> bool {
        matches!(&*self.text, "(" | "[" | "{")
    }
}

/// Appends the pieces of `tokens`, which are inside `depth` groups, to `flat`.
fn flatten_tokens(tokens: TokenStream, depth: usize, flat: &mut Vec<Piece>) {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            // A `///` comment arrives as `#[doc = ".."]`, with one span for all of it.
            TokenTree::Punct(hash)
                if hash.as_char() == '#'
                    && tokens
                        .peek()
                        .is_some_and(|next| is_same_position(next.span(), hash.span())) =>
            {
                tokens.find(|token| matches!(token, TokenTree::Group(_)));
            }
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::None => {
                        flat.push(Piece::from_fragment(group, depth));
                        continue;
                    }
                };
                flat.push(Piece::new(open.to_owned(), group.span_open(), depth));
                flatten_tokens(group.stream(), depth + 1, flat);
                let closing = Piece::new(close.to_owned(), group.span_close(), depth);
                flat.push(Piece { rust_value: (close == "}").then_some(group), ..closing });
            }
            TokenTree::Literal(literal) => {
                flat.push(Piece::new(format_literal(&literal), literal.span(), depth))
            }
            other => flat.push(Piece::new(other.to_string(), other.span(), depth)),
        }
    }
}

fn is_same_position(first: Span, second: Span) -> bool {
    first.start() == second.start() && first.start() != first.end()
}

fn quote_string(string: &syn::LitStr) -> String {
    format!("\"{}\"", string.value().replace('"', "\"\""))
}

/// Returns `literal` as GPSS text. A raw string, which is how a model writes a backslash, becomes a
/// GPSS string.
fn format_literal(literal: &proc_macro2::Literal) -> String {
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Str(string) if literal.to_string().starts_with('r') => quote_string(&string),
        _ => literal.to_string(),
    }
}

/// Returns the text of `tokens`, which starts on the first token's line, and their map. The map is
/// `None` if the tokens have no positions.
pub(crate) fn reconstruct_text(
    tokens: TokenStream,
    braces: Span,
) -> syn::Result<(String, Option<TokenMap>)> {
    let mut pieces = Vec::new();
    flatten_tokens(tokens, 0, &mut pieces);
    if pieces.first().is_some_and(|first| first.span.start() == first.span.end()) {
        return Ok((infer_line_breaks(&omit_rust_values(pieces)), None));
    }
    let template = Template::new(braces);
    template.position_substitutions(&mut pieces)?;
    // Rust's lexer has removed the `//` comments that suppress diagnostics.
    let get_suppression = |line| match template.split_line(line) {
        (_, comment) if comment.contains(SUPPRESSION_PREFIX) => format!(" ;{comment}"),
        _ => String::new(),
    };
    let mut end =
        LineColumn { line: pieces.first().map_or(1, |first| first.start.line), column: 0 };
    let (mut text, mut map) =
        (String::new(), TokenMap { line_numbers: vec![end.line], ..TokenMap::default() });
    let mut opening_offsets = Vec::new();
    for piece in pieces {
        let (start, line_count) = (piece.start, map.line_numbers.len());
        if start.line > end.line {
            map.line_numbers.extend(end.line + 1..=start.line);
        } else if start.line < end.line || start < end && template.is_line_start(start) {
            map.line_numbers.push(start.line);
        }
        match map.line_numbers.len() - line_count {
            0 => text.push_str(&" ".repeat(start.column.checked_sub(end.column).unwrap_or(1))),
            count => text.extend([
                get_suppression(end.line),
                "\n".repeat(count),
                " ".repeat(start.column),
            ]),
        }
        text.extend(piece.needs_dollar.then_some('$'));
        let offset = text.len();
        map.spans.push((offset, piece.span));
        opening_offsets.extend((piece.text == "{").then_some(offset));
        text.push_str(&piece.text);
        if let Some(group) = piece.rust_value {
            let opening = if piece.is_fragment { None } else { opening_offsets.pop() };
            map.rust_values.push((opening.unwrap_or(offset)..text.len(), group));
        }
        end = piece.end;
    }
    map.rust_values.sort_by_key(|(range, _)| range.start);
    Ok((text + &get_suppression(end.line), Some(map)))
}

/// Returns the text and span of each of `pieces`, with a number for each Rust expression.
fn omit_rust_values(pieces: Vec<Piece>) -> Vec<(String, Span)> {
    let (mut tokens, mut brace_count) = (Vec::new(), 0);
    for piece in pieces {
        brace_count += i32::from(piece.text == "{") - i32::from(piece.text == "}");
        let text = if piece.rust_value.is_some() { "1".to_owned() } else { piece.text };
        tokens.extend((brace_count == 0).then_some((text, piece.span)));
    }
    tokens
}
