//! Semantic tokens.

use std::collections::BTreeMap;

use gpss_compiler::Span;
use gpss_compiler::editor::{SymbolKind, TokenClass};
use lsp_types::{Position, SemanticToken, SemanticTokens};

use crate::analysis::Document;

/// The legend, in the order of [`TokenType`].
pub(crate) const TOKEN_TYPES: [&str; 10] = [
    "keyword",
    "operator",
    "type",
    "function",
    "number",
    "string",
    "comment",
    "variable",
    "parameter",
    "enumMember",
];

#[derive(Clone, Copy)]
enum TokenType {
    Keyword,
    Operator,
    Type,
    Function,
    Number,
    String,
    Comment,
    Variable,
    Parameter,
    EnumMember,
}

pub(crate) fn build_tokens(document: &Document) -> SemanticTokens {
    let (analysis, file) = (&document.analysis, document.get_file());
    let procedures = &analysis.get_outline().procedures;
    // For each start position: the end, the type, and true for a definition.
    let mut tokens = BTreeMap::new();
    for &(class, span) in analysis.get_tokens(document.file_index) {
        let token_type = match class {
            TokenClass::Verb => TokenType::Keyword,
            TokenClass::Keyword
                if procedures
                    .iter()
                    .any(|procedure| (procedure.start..procedure.end).contains(&span.start)) =>
            {
                TokenType::Keyword
            }
            TokenClass::Keyword => TokenType::Operator,
            TokenClass::Sna => TokenType::Type,
            TokenClass::Call => TokenType::Function,
            TokenClass::Number => TokenType::Number,
            TokenClass::Text => TokenType::String,
            TokenClass::Comment => TokenType::Comment,
        };
        // A token of the protocol cannot have several lines.
        file.text[span.start - file.start..span.end - file.start].split('\n').fold(
            span.start,
            |start, line| {
                tokens.insert(start, (start + line.len(), token_type, false));
                start + line.len() + 1
            },
        );
    }
    for symbol in &analysis.get_outline().symbols {
        let token_type = match symbol.kind {
            SymbolKind::Label => TokenType::EnumMember,
            SymbolKind::Procedure | SymbolKind::Command("SUBMODEL") => TokenType::Function,
            SymbolKind::Local => TokenType::Parameter,
            SymbolKind::Implicit | SymbolKind::Command(_) => TokenType::Variable,
        };
        for &span in symbol.occurrences.iter().filter(|&&span| document.contains(span)) {
            tokens.insert(
                span.start,
                (
                    span.end,
                    token_type,
                    span == symbol.definition && symbol.kind != SymbolKind::Implicit,
                ),
            );
        }
    }
    let (mut data, mut previous, mut previous_end) = (Vec::new(), Position::new(0, 0), 0);
    for (start, (end, token_type, is_definition)) in tokens {
        if start < previous_end || start == end {
            continue;
        }
        let range = analysis.to_range(Span::new(start, end));
        let delta_line = range.start.line - previous.line;
        data.push(SemanticToken {
            delta_line,
            delta_start: range.start.character
                - if delta_line == 0 { previous.character } else { 0 },
            length: range.end.character - range.start.character,
            token_type: token_type as u32,
            token_modifiers_bitset: is_definition.into(),
        });
        (previous, previous_end) = (range.start, end);
    }
    SemanticTokens { result_id: None, data }
}
