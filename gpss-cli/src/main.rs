//! The `gpss` command.
//!
//! `gpss-conformance/tests/layers.rs` lists and checks the import order of the modules.

#![forbid(unsafe_code)]

mod args;
mod commands;
mod data;
mod failure;
mod hint;
mod interrupt;
mod load;
mod metric;
mod output;
mod paths;
mod spreadsheet;

use std::process::ExitCode;

use clap::Parser;

/// The runtime allows a model's calls 1 MiB of stack, which is the entire main thread's on Windows.
const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    // Windows shells leave `*.gps` for the program to expand.
    let command = args::Command::parse_from(wild::args_os());
    let worker = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(|| commands::execute_command(command));
    let status = worker.ok().and_then(|worker| worker.join().ok());
    ExitCode::from(status.unwrap_or(failure::ExitStatus::RunFailed) as u8)
}
