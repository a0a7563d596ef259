//! `gpss check`: prints the diagnostics of models without running them.

mod fix;

use std::path::PathBuf;

use crate::args::formats::DiagnosticFormat;
use crate::args::source::{CheckArgs, SourceArgs};
use crate::failure::{CommandResult, ExitStatus};
use crate::load::compile_file;
use crate::output::diagnostics::{print_diagnostic, print_read_failure_as_json};
use crate::output::terminal::report_failure;

pub(super) fn check_models(
    paths: &[PathBuf],
    format: DiagnosticFormat,
    should_fix: bool,
    source_args: &SourceArgs,
    check_args: &CheckArgs,
) -> CommandResult {
    let mut max_status = ExitStatus::Success;
    for path in paths {
        if should_fix && let Err(failure) = fix::fix_model(path, source_args, check_args) {
            max_status = max_status.max(report_failure(&failure));
        }
        let write_result = match compile_file(path, source_args, check_args.to_options()) {
            Ok((compilation, _)) => {
                if compilation.plan.is_err() {
                    max_status = max_status.max(ExitStatus::InvalidModel);
                }
                compilation.diagnostics.iter().try_for_each(|diagnostic| {
                    print_diagnostic(diagnostic, &compilation.sources, format)
                })
            }
            Err(failure) => {
                max_status = max_status.max(report_failure(&failure));
                match format {
                    DiagnosticFormat::Text => Ok(()),
                    DiagnosticFormat::Json => print_read_failure_as_json(path, &failure),
                }
            }
        };
        if let Err(error) = write_result {
            return Ok(max_status.max(report_failure(&error.into())));
        }
    }
    Ok(max_status)
}
