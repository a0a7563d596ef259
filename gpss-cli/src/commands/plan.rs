//! `gpss plan`: prints the layout that the macro would use for a model.

use std::path::Path;

use crate::args::source::{CheckArgs, SourceArgs};
use crate::failure::{CommandResult, ExitStatus};
use crate::load::load_model;
use crate::output::terminal::print_text;

pub(super) fn print_plan(
    path: &Path,
    source_args: &SourceArgs,
    check_args: &CheckArgs,
) -> CommandResult {
    print_text(load_model(path, source_args, check_args.to_options())?.plan)?;
    Ok(ExitStatus::Success)
}
