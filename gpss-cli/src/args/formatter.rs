//! The flags of the formatter.

use clap::Args;
use gpss_compiler::{Dialect, Encoding};

#[derive(Debug, Args)]
pub(crate) struct FormatArgs {
    /// Change nothing, and exit with status 1 if a file is not formatted
    #[arg(long)]
    pub(crate) check: bool,
    /// Encoding of the files, such as windows-1251 [default: utf-8]
    #[arg(long)]
    pub(crate) encoding: Option<Encoding>,
    /// GPSS dialect: world, v or h [default: the one in which a file has the fewest errors]
    #[arg(long)]
    pub(crate) dialect: Option<Dialect>,
    /// Read a blank between operands as a delimiter, as GPSS World does
    #[arg(long)]
    pub(crate) gpss_world: bool,
}
