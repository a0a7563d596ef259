//! The command line. Doc comments on variants and fields here and below are the text of `--help`.

pub(crate) mod debug;
pub(crate) mod experiment;
pub(crate) mod formats;
pub(crate) mod formatter;
pub(crate) mod run;
pub(crate) mod source;
pub(crate) mod values;

use std::path::PathBuf;

use clap::Parser;
use gpss_compiler::Encoding;

use crate::args::debug::DebugArgs;
use crate::args::experiment::{ExperimentArgs, QueryArgs};
use crate::args::formats::{DiagnosticFormat, DiagramFormat, ResultFormat};
use crate::args::formatter::FormatArgs;
use crate::args::run::RunArgs;
use crate::args::source::{CheckArgs, SourceArgs};

const EXIT_STATUS_HELP: &str = "Exit status: 0 success, 1 invalid model, 2 usage error, 3 run failed, \
                        4 reports differ, 130 interrupted by Ctrl-C.";

/// Runs and checks GPSS models. A FILE is plain text or in GPSS World's binary format; `-` is
/// standard input.
#[derive(Debug, Parser)]
#[command(name = "gpss", version, after_help = EXIT_STATUS_HELP)]
pub(crate) enum Command {
    /// Run models, and print the report of each START
    Run {
        /// Model files. If one fails, the others still run
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Output format
        #[arg(long, value_enum, default_value_t)]
        format: ResultFormat,
        #[command(flatten)]
        run_args: RunArgs,
        #[command(flatten)]
        experiment_args: Box<ExperimentArgs>,
    },
    /// Step through a model, with commands from the terminal or from standard input
    Debug {
        /// Model file
        file: PathBuf,
        #[command(flatten)]
        debug_args: DebugArgs,
    },
    /// Merge the parts of an experiment written by `run --format part`
    Merge {
        /// Part files, in any order
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Output format
        #[arg(long, value_enum, default_value_t)]
        format: ResultFormat,
        #[command(flatten)]
        query_args: QueryArgs,
    },
    /// Report errors and warnings in models without running them
    Check {
        /// Model files
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Output format
        #[arg(long, value_enum, default_value_t)]
        format: DiagnosticFormat,
        /// Apply the fixes that are certain to the files, then report what remains
        #[arg(long)]
        fix: bool,
        #[command(flatten)]
        check_args: CheckArgs,
        #[command(flatten)]
        source_args: SourceArgs,
    },
    /// Align the columns of models, in place; `-` formats standard input to standard output
    Fmt {
        /// Model files, in plain text
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        format_args: FormatArgs,
    },
    /// Run the language server on standard input and output
    Lsp {
        #[command(flatten)]
        check_args: CheckArgs,
        #[command(flatten)]
        source_args: SourceArgs,
    },
    /// Compare a report saved by GPSS World with a model's report
    Diff {
        /// Model file
        model: PathBuf,
        /// Report file, in plain text or .gpr format
        report: PathBuf,
        /// Ignore differences in whitespace, such as those of a pasted report
        #[arg(long)]
        loose: bool,
        /// Encoding of the report, if it is not that of the model
        #[arg(long, value_name = "ENCODING")]
        report_encoding: Option<gpss_compiler::Encoding>,
        #[command(flatten)]
        run_args: RunArgs,
    },
    /// Convert a model or report from GPSS World's binary format to plain text
    Text {
        /// Model or report file
        file: PathBuf,
        /// Encoding of a plain text file, such as windows-1251 [default: utf-8]
        #[arg(long)]
        encoding: Option<Encoding>,
    },
    /// Print a model's block diagram
    Graph {
        /// Model file
        file: PathBuf,
        /// Output format
        #[arg(long, value_enum, default_value_t)]
        format: DiagramFormat,
        #[command(flatten)]
        source_args: SourceArgs,
    },
    /// Print the layout that the gpss! macro would use for a model
    Plan {
        /// Model file
        file: PathBuf,
        #[command(flatten)]
        check_args: CheckArgs,
        #[command(flatten)]
        source_args: SourceArgs,
    },
}
