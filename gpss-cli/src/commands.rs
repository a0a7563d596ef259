//! The subcommands, one in each module.

mod check;
mod debug;
mod diff;
mod experiment;
mod format;
mod graph;
mod lsp;
mod merge;
mod plan;
mod run;
mod text;

use crate::args::Command;
use crate::failure::ExitStatus;
use crate::output::terminal::report_failure;

fn build_snapshot_error(subject: &str) -> crate::failure::Failure {
    ExitStatus::InvalidUsage.with_message(format!(
        "`--save-snapshot` and `--resume` apply to a single run, not to {subject}"
    ))
}

/// Executes `command`, and prints the failure that ends it, if any.
pub(crate) fn execute_command(command: Command) -> ExitStatus {
    let result = match command {
        Command::Run { files, format, .. } if files.len() > 1 && format.is_for_one_model() => {
            Err(ExitStatus::InvalidUsage
                .with_message("`--format html` and `--format part` accept only one model"))
        }
        Command::Run { files, format, run_args, experiment_args } => {
            match experiment_args.is_requested(format) {
                true if run_args.uses_snapshots() => Err(build_snapshot_error("an experiment")),
                true => experiment::run_experiments(&files, format, &run_args, &experiment_args),
                false => run::run_models(&files, format, &run_args),
            }
        }
        Command::Debug { file, debug_args } => debug::debug_model(&file, &debug_args),
        Command::Fmt { files, format_args } => format::format_models(&files, &format_args),
        Command::Lsp { source_args, check_args } => lsp::serve_language(&source_args, &check_args),
        Command::Merge { files, format, query_args } => {
            merge::merge_parts(&files, format, &query_args)
        }
        Command::Check { files, format, fix, source_args, check_args } => {
            check::check_models(&files, format, fix, &source_args, &check_args)
        }
        Command::Diff { run_args, .. } if run_args.uses_snapshots() => {
            Err(build_snapshot_error("`gpss diff`"))
        }
        Command::Diff { run_args, .. } if !run_args.series.is_empty() => {
            Err(ExitStatus::InvalidUsage.with_message("`--series` does not apply to `gpss diff`"))
        }
        Command::Diff { model, report, loose, report_encoding, run_args } => {
            diff::diff_report(&model, &report, loose, report_encoding, run_args)
        }
        Command::Text { file, encoding } => {
            text::print_decoded_text(&file, encoding.unwrap_or_default())
        }
        Command::Graph { file, format, source_args } => {
            graph::print_diagram(&file, format, &source_args)
        }
        Command::Plan { file, source_args, check_args } => {
            plan::print_plan(&file, &source_args, &check_args)
        }
    };
    result.unwrap_or_else(|failure| report_failure(&failure))
}
