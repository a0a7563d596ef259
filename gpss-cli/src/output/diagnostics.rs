//! Compiler diagnostics as annotated source or as JSON.

use std::io::{self, Write};
use std::path::Path;

use gpss_compiler::{Code, Diagnostic, Severity, Sources, Span};
use serde_json::{Value, json};

use crate::args::formats::DiagnosticFormat;
use crate::failure::Failure;
use crate::hint::FlagHint;
use crate::output::terminal::{escape_control_characters, is_unsafe_character, print_json_line};
use crate::paths::get_display_name;

/// Returns the help of `diagnostic`, followed by the flag that can resolve it.
fn format_help(diagnostic: &Diagnostic) -> Option<String> {
    let hint = diagnostic.option_hint.map(|hint| FlagHint::from(hint).to_string());
    diagnostic.help.clone().into_iter().chain(hint).reduce(|help, hint| format!("{help}\n{hint}"))
}

/// Renders `diagnostic` with ANSI colours, which `anstream` strips if the stream has no colour.
pub(crate) fn render_diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let diagnostic = Diagnostic { help: format_help(diagnostic), ..diagnostic.clone() };
    let plain = diagnostic.render(sources, true, false);
    // In coloured output, the model's escape sequences are indistinguishable from the renderer's.
    let rendered = match plain.contains(is_unsafe_character) {
        true => escape_control_characters(&plain),
        false => diagnostic.render(sources, true, true),
    };
    rendered + "\n\n"
}

/// Writes `diagnostic` to standard output in `format`.
pub(crate) fn print_diagnostic(
    diagnostic: &Diagnostic,
    sources: &Sources,
    format: DiagnosticFormat,
) -> io::Result<()> {
    match format {
        DiagnosticFormat::Text => {
            anstream::stdout().write_all(render_diagnostic(diagnostic, sources).as_bytes())
        }
        DiagnosticFormat::Json => print_json_line(&serialize_diagnostic(diagnostic, sources)),
    }
}

/// Writes the `failure` to read `path` to standard output, as a JSON diagnostic with no position.
pub(crate) fn print_read_failure_as_json(path: &Path, failure: &Failure) -> io::Result<()> {
    print_json_line(&json!({
        "file": get_display_name(path),
        "start": null,
        "end": null,
        "message": failure.message,
        "severity": Severity::Error.to_string(),
        "code": Code::UnreadableFile.name(),
        "help": null,
        "notes": [],
    }))
}

fn serialize_diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let mut value = serialize_message(&diagnostic.message, diagnostic.span, sources);
    value["severity"] = diagnostic.severity.to_string().into();
    value["code"] = diagnostic.code.name().into();
    value["help"] = format_help(diagnostic).into();
    if let Some(fix) = &diagnostic.fix {
        let location = serialize_message("", fix.span, sources);
        value["fix"] = json!({ "start": location["start"], "end": location["end"], "replacement": fix.replacement, "certain": fix.is_certain });
    }
    let notes = diagnostic.notes.iter();
    value["notes"] = notes.map(|(span, note)| serialize_message(note, *span, sources)).collect();
    value
}

/// Returns an object with `message` and the file, start and end of `span`.
fn serialize_message(message: &str, span: Span, sources: &Sources) -> Value {
    let serialize_position = |offset| {
        let span = Span::new(offset, offset);
        json!({ "line": sources.get_line(span).number, "column": sources.get_column(span) })
    };
    let file = &sources.get_files()[sources.find_file_index(span)];
    json!({
        "file": file.path.as_deref().map_or_else(|| file.name.clone(), get_display_name),
        "start": serialize_position(span.start),
        "end": serialize_position(span.end),
        "message": message,
    })
}
