//! Writes CSV records, for single runs and for experiments.

use std::io::{self, Stdout};

use crate::output::terminal::escape_control_characters;

/// Returns `text` with control characters escaped, and prefixed with `'` if a spreadsheet would
/// evaluate it as a formula.
pub(crate) fn escape_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with('\t');
    format!("{}{}", if is_formula { "'" } else { "" }, escape_control_characters(text))
}

pub(crate) fn write_record(
    writer: &mut csv::Writer<Stdout>,
    cells: impl IntoIterator<Item: AsRef<[u8]>>,
) -> io::Result<()> {
    // The csv crate's conversion to `io::Error` would lose the kind `BrokenPipe`.
    writer.write_record(cells).map_err(|error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    })
}
