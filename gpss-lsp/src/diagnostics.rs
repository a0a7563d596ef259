//! Diagnostics and their quick fixes.

use std::collections::{HashMap, HashSet};

use gpss_compiler::{Diagnostic, Severity};
use lsp_types::{
    self as lsp, CodeAction, CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity,
    Position, Range, TextEdit, WorkspaceEdit,
};

use crate::analysis::Document;

/// Returns `diagnostic` in the protocol's form, if it belongs to `document`.
fn convert_diagnostic(document: &Document, diagnostic: &Diagnostic) -> Option<lsp::Diagnostic> {
    let (analysis, sources) = (&document.analysis, &document.analysis.compilation.sources);
    let file_index = sources.find_file_index(diagnostic.span);
    let mut message = diagnostic.message.clone();
    let range = match analysis.uris[file_index] {
        _ if file_index == document.file_index => analysis.to_range(diagnostic.span),
        // The expansion of a macro has the line numbers of its definition.
        None if document.file_index == 0 => {
            message += &format!(", in {}", sources.get_files()[file_index].name);
            let line = sources.get_line(diagnostic.span).number - 1;
            Range::new(Position::new(line, 0), Position::new(line + 1, 0))
        }
        _ => return None,
    };
    let notes = diagnostic.notes.iter().filter_map(|(span, note)| {
        Some(DiagnosticRelatedInformation::new(analysis.to_location(*span)?, note.clone()))
    });
    Some(lsp::Diagnostic {
        range,
        severity: Some(if diagnostic.severity == Severity::Error {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        }),
        code: Some(lsp::Code::String(diagnostic.code.name().to_owned())),
        source: Some("gpss".to_owned()),
        message: lsp::Message::String(
            diagnostic
                .help
                .iter()
                .fold(message, |message, help| format!("{message}\nhelp: {help}")),
        ),
        related_information: Some(notes.collect()),
        code_description: None,
        tags: None,
        data: None,
    })
}

/// Iterates over the diagnostics of `document`. One that several instances of a submodel share occurs once.
fn iter_diagnostics(document: &Document) -> impl Iterator<Item = (&Diagnostic, lsp::Diagnostic)> {
    let mut seen = HashSet::new();
    let diagnostics = document.analysis.compilation.diagnostics.iter();
    let distinct = diagnostics
        .filter(move |diagnostic| seen.insert((diagnostic.span.start, &diagnostic.message)));
    distinct.filter_map(|diagnostic| Some((diagnostic, convert_diagnostic(document, diagnostic)?)))
}

pub(crate) fn list_diagnostics(document: &Document) -> Vec<lsp::Diagnostic> {
    iter_diagnostics(document).map(|(_, converted)| converted).collect()
}

/// Returns the fixes of the diagnostics on the lines of `range`.
pub(crate) fn list_quick_fixes(document: &Document, range: Range) -> Vec<CodeAction> {
    let overlapping = iter_diagnostics(document).filter(|(_, other)| {
        other.range.start.line <= range.end.line && range.start.line <= other.range.end.line
    });
    let actions = overlapping.filter_map(|(diagnostic, converted)| {
        let fix = diagnostic.fix.as_ref()?;
        let location = document.analysis.to_location(fix.span)?;
        let title = match document.analysis.compilation.sources.get_text(fix.span).trim() {
            "" => format!("Insert `{}`", fix.replacement),
            old => format!("Replace `{old}` with `{}`", fix.replacement),
        };
        let changes = HashMap::from([(
            location.uri,
            vec![TextEdit::new(location.range, fix.replacement.clone())],
        )]);
        Some(CodeAction {
            title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![converted]),
            is_preferred: Some(fix.is_certain),
            edit: Some(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }),
            ..CodeAction::default()
        })
    });
    actions.collect()
}
