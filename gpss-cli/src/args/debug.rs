//! The flags of the debugger.

use std::time::Duration;

use clap::Args;

use crate::args::run::{ModeArgs, parse_timeout};
use crate::args::source::SourceArgs;

#[derive(Debug, Args)]
pub(crate) struct DebugArgs {
    #[command(flatten)]
    pub(crate) mode_args: ModeArgs,
    /// Wall-clock time after which each command is interrupted
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    pub(crate) timeout: Option<Duration>,
    #[command(flatten)]
    pub(crate) source_args: SourceArgs,
}
