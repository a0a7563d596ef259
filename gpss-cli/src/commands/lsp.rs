//! `gpss lsp`: the language server.

use crate::args::source::{CheckArgs, SourceArgs};
use crate::failure::{CommandResult, ExitStatus};
use crate::load::canonicalize_directory;

pub(super) fn serve_language(source_args: &SourceArgs, check_args: &CheckArgs) -> CommandResult {
    if !source_args.data.is_empty() {
        return Err(ExitStatus::InvalidUsage.with_message("`--data` does not apply to `gpss lsp`"));
    }
    let mut options = source_args.apply_to_options(check_args.to_options());
    options.sandbox_root =
        source_args.sandbox_root.as_deref().map(canonicalize_directory).transpose()?;
    match gpss_lsp::serve_stdio(options) {
        Ok(true) => Ok(ExitStatus::Success),
        // The protocol requires the exit code 1.
        Ok(false) => Ok(ExitStatus::InvalidModel),
        Err(error) => Err(ExitStatus::InvalidUsage
            .with_message(format!("the connection to the editor has failed: {error}"))),
    }
}
