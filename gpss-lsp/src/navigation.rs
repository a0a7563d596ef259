//! Definitions, references, renaming, and the list of symbols.

use std::collections::HashMap;

use gpss_compiler::editor::{
    Symbol, SymbolKind, TokenClass, classify_tokens, count_syntax_errors, is_valid_name,
};
use gpss_compiler::{File, Span};
use lsp_types::{self as lsp, DocumentSymbol, Location, Range, TextEdit, WorkspaceEdit};

use crate::analysis::{Analysis, Document};

/// Returns what `symbol` is, such as `facility, queue`.
pub(crate) fn describe_symbol(analysis: &Analysis, symbol: &Symbol) -> String {
    let definition = match symbol.kind {
        SymbolKind::Implicit => None,
        SymbolKind::Label => Some("label".to_owned()),
        SymbolKind::Command(verb) => Some(verb.to_lowercase()),
        SymbolKind::Procedure => Some("procedure".to_owned()),
        SymbolKind::Local => Some("local name".to_owned()),
    };
    let mut nouns =
        Vec::from_iter(definition.into_iter().chain(
            analysis.list_entity_kinds(symbol).iter().map(|kind| kind.get_noun().to_owned()),
        ));
    nouns.dedup();
    if nouns.is_empty() { "name".to_owned() } else { nouns.join(", ") }
}

pub(crate) fn find_definition(document: &Document, position: usize) -> Option<Location> {
    document
        .analysis
        .to_location(document.analysis.get_outline().find_symbol(position)?.0.definition)
}

/// Returns the locations of `spans`. A file that is included twice has each once.
fn list_locations<'a>(analysis: &Analysis, spans: impl Iterator<Item = &'a Span>) -> Vec<Location> {
    let mut locations = Vec::from_iter(spans.filter_map(|&span| analysis.to_location(span)));
    locations.sort_by(|left, right| (&left.uri, left.range).cmp(&(&right.uri, right.range)));
    locations.dedup();
    locations
}

pub(crate) fn list_references(
    document: &Document,
    position: usize,
    includes_definition: bool,
) -> Option<Vec<Location>> {
    let (symbol, _) = document.analysis.get_outline().find_symbol(position)?;
    let is_listed = |span: &&Span| {
        includes_definition || symbol.kind == SymbolKind::Implicit || **span != symbol.definition
    };
    Some(list_locations(&document.analysis, symbol.occurrences.iter().filter(is_listed)))
}

pub(crate) fn prepare_rename(document: &Document, position: usize) -> Option<Range> {
    document
        .analysis
        .get_outline()
        .find_symbol(position)
        .map(|(_, span)| document.analysis.to_range(span))
}

/// In a classic model, the column of a word can decide whether it is an operand or a comment.
fn moves_operands_into_comment(analysis: &Analysis, symbol: &Symbol, new_name: &str) -> bool {
    let sources = &analysis.get_outline().sources;
    let count_comments_and_errors = |file: &File| {
        let (dialect, options) = (analysis.get_dialect(), &analysis.options);
        let tokens = classify_tokens(file, dialect, options);
        let comment_count =
            tokens.iter().filter(|(_, class)| *class == TokenClass::Comment).count();
        (comment_count, count_syntax_errors(file, dialect, options))
    };
    symbol
        .occurrences
        .chunk_by(|left, right| sources.find_file_index(*left) == sources.find_file_index(*right))
        .any(|spans| {
            let file = &sources.get_files()[sources.find_file_index(spans[0])];
            count_comments_and_errors(file)
                != count_comments_and_errors(
                    &file.with_edits(spans.iter().map(|&span| (span, new_name))),
                )
        })
}

/// Returns the edits, or else the reason why they might change the model's meaning.
pub(crate) fn rename_symbol(
    document: &Document,
    position: usize,
    new_name: &str,
) -> Result<WorkspaceEdit, String> {
    let (analysis, outline, new_key) =
        (&document.analysis, document.analysis.get_outline(), new_name.to_uppercase());
    let (symbol, _) = outline.find_symbol(position).ok_or("there is no name here")?;
    let conflicts = |other: &Symbol| {
        let is_visible = other
            .scope
            .zip(symbol.scope)
            .is_none_or(|(left, right)| left.start < right.end && right.start < left.end);
        other.name == new_key && other.definition != symbol.definition && is_visible
    };
    let is_editable = |span: &Span| {
        let file = &outline.sources.get_files()[outline.sources.find_file_index(*span)];
        analysis.to_location(*span).is_some() && !file.is_gpss_world_file
    };
    let message = match () {
        () if !is_valid_name(new_name, analysis.get_dialect()) => format!(
            "`{new_name}` cannot be a name: it must be one word, and no verb, keyword or SNA"
        ),
        () if outline.symbols.iter().any(conflicts) => {
            format!("the model already has the name `{new_name}`")
        }
        () if outline.has_errors => {
            "the model has a syntax error, which may hide a use of the name".to_owned()
        }
        () if !symbol.occurrences.iter().all(is_editable) => {
            "the name is used in a macro, or in a file in GPSS World's format".to_owned()
        }
        () if symbol.scope.is_some() && outline.unresolved_names.contains(&symbol.name) => {
            "the name may be used through a parameter of a submodel".to_owned()
        }
        () if moves_operands_into_comment(analysis, symbol, new_name) => {
            "the new name would move operands beyond the last operand column; format the file first"
                .to_owned()
        }
        () => {
            let mut changes = HashMap::<_, Vec<_>>::new();
            for Location { uri, range } in list_locations(analysis, symbol.occurrences.iter()) {
                changes.entry(uri).or_default().push(TextEdit::new(range, new_name.to_owned()));
            }
            return Ok(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() });
        }
    };
    Err(message)
}

pub(crate) fn list_symbols(document: &Document) -> Vec<DocumentSymbol> {
    let (analysis, outline) = (&document.analysis, document.analysis.get_outline());
    let symbols = outline
        .symbols
        .iter()
        .filter(|symbol| symbol.kind != SymbolKind::Local && document.contains(symbol.definition));
    let convert_symbol = |symbol: &Symbol| {
        let kind = match symbol.kind {
            SymbolKind::Label => lsp::SymbolKind::Key,
            SymbolKind::Procedure | SymbolKind::Command("FUNCTION") => lsp::SymbolKind::Function,
            SymbolKind::Command("SUBMODEL") => lsp::SymbolKind::Module,
            SymbolKind::Command("EQU") => lsp::SymbolKind::Constant,
            _ => lsp::SymbolKind::Variable,
        };
        let (name, range) = (
            outline.sources.get_text(symbol.definition).to_owned(),
            analysis.to_range(symbol.definition),
        );
        DocumentSymbol::new(
            name,
            Some(describe_symbol(analysis, symbol)),
            kind,
            None,
            None,
            range,
            range,
            None,
        )
    };
    symbols.map(convert_symbol).collect()
}
