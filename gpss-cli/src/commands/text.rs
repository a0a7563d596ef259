//! `gpss text`: decodes a model or report to UTF-8.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use gpss_compiler::Encoding;

use crate::failure::{CommandResult, ExitStatus};
use crate::load::read_source;
use crate::output::terminal::print_text;

pub(super) fn print_decoded_text(path: &Path, encoding: Encoding) -> CommandResult {
    let text = read_source(path, encoding)?.text;
    // Escaping control characters would change the model, so it is done only for a terminal.
    if io::stdout().is_terminal() {
        print_text(&text)?;
    } else {
        io::stdout().write_all(text.as_bytes())?;
        io::stdout().flush()?;
    }
    Ok(ExitStatus::Success)
}
