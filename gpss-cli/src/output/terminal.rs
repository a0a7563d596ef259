//! Writes to standard output and standard error. Control characters are escaped, so that text from
//! a model cannot send escape sequences to the terminal.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;

use crate::failure::{ExitStatus, Failure};

/// Returns the escape sequence for a control character.
type Escaper = fn(char) -> String;

pub(super) fn is_unsafe_character(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
}

/// A writer that replaces each control character with the result of `escaper`.
struct EscapingWriter<W> {
    inner: W,
    escaper: Escaper,
}

impl<W: Write> Write for EscapingWriter<W> {
    /// Assumes that `bytes` does not split a character, which holds for `fmt` and serde_json.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
            self.inner.write_all(bytes)?;
        } else {
            let escaped = escape_text(&String::from_utf8_lossy(bytes), self.escaper);
            self.inner.write_all(escaped.as_bytes())?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

fn escape_text(text: &str, escaper: Escaper) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe_character(character) {
            escaped += &escaper(character);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn to_rust_escape(character: char) -> String {
    character.escape_unicode().to_string()
}

fn to_json_escape(character: char) -> String {
    format!("\\u{:04x}", u32::from(character))
}

fn lock_stdout(escaper: Escaper) -> impl Write {
    EscapingWriter { inner: BufWriter::new(io::stdout().lock()), escaper }
}

/// Returns `text` with each control character except LF and tab in the form `\u{1b}`.
pub(crate) fn escape_control_characters(text: &str) -> String {
    escape_text(text, to_rust_escape)
}

/// Writes `text` to standard output, and flushes.
pub(crate) fn print_text(text: impl Display) -> io::Result<()> {
    let mut stdout = lock_stdout(to_rust_escape);
    write!(stdout, "{text}")?;
    stdout.flush()
}

/// Writes `value` to standard output as one line of JSON.
pub(super) fn print_json_line(value: &impl Serialize) -> io::Result<()> {
    print_json_fragment("", value).and_then(|()| print_text("\n"))
}

/// Writes `prefix` verbatim and then `value` as JSON to standard output, with no newline.
pub(super) fn print_json_fragment(prefix: &str, value: &impl Serialize) -> io::Result<()> {
    // JSON allows DEL and the C1 controls unescaped, and serde_json does not escape them.
    let mut stdout = lock_stdout(to_json_escape);
    stdout.write_all(prefix.as_bytes())?;
    serde_json::to_writer(&mut stdout, value)?;
    stdout.flush()
}

/// Writes `styled_text`, which must already be escaped, to standard error. A write error is ignored,
/// since there is nowhere to report it.
pub(crate) fn write_stderr(styled_text: &str) {
    _ = anstream::stderr().write_all(styled_text.as_bytes());
}

/// Prints `failure` to standard error unless its status is success, and returns that status.
pub(crate) fn report_failure(failure: &Failure) -> ExitStatus {
    const RED: Style = AnsiColor::BrightRed.on_default().bold();
    if failure.status != ExitStatus::Success {
        let message = escape_control_characters(&failure.message);
        let help = failure.hint.map(|hint| format!("  = help: {hint}\n")).unwrap_or_default();
        write_stderr(&format!("{RED}error{RED:#}: {message}\n{help}"));
    }
    failure.status
}

pub(crate) fn print_warning(message: &str) {
    const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
    write_stderr(&format!("{YELLOW}warning{YELLOW:#}: {}\n", escape_control_characters(message)));
}

pub(crate) fn print_note(message: &str) {
    write_stderr(&format!("note: {}\n", escape_control_characters(message)));
}

/// Returns the first lines of `explanation`. That of a deadlock has one for each waiting transaction.
pub(crate) fn truncate_explanation(explanation: &str) -> String {
    const MAX_LINES: usize = 20;
    let mut lines = explanation.lines();
    let shown_lines = Vec::from_iter(lines.by_ref().take(MAX_LINES)).join("\n");
    match lines.count() {
        0 => shown_lines,
        omitted_count => format!("{shown_lines}\n  and {omitted_count} more"),
    }
}

/// Prints the line that precedes the results of one of several models.
pub(crate) fn print_file_header(file_name: &str) -> io::Result<()> {
    print_text(format!("==> {file_name} <==\n"))
}
