//! `gpss fmt`: aligns the columns of models.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gpss_compiler::editor::format_file;
use gpss_compiler::{File, Options, apply_fixes, read_limited};

use crate::args::formatter::FormatArgs;
use crate::failure::{CommandResult, ExitStatus};
use crate::output::terminal::{print_text, report_failure};
use crate::paths::{get_display_name, is_stdin, replace_file};

/// Returns true if the file at `path` was not formatted already.
fn format_model(path: &Path, args: &FormatArgs) -> Result<bool, Box<dyn Error>> {
    let bytes = if is_stdin(path) {
        read_limited(io::stdin())?
    } else {
        read_limited(fs::File::open(path)?)?
    };
    let encoding = args.encoding.unwrap_or_default();
    let file = File::from_reader("", &*bytes, "", encoding)?;
    if file.text.trim_end_matches('\0').contains('\0') {
        return Err(
            "it is not text, or is UTF-16 with no byte order mark; pass `--encoding utf-16le`"
                .into(),
        );
    }
    let edits = format_file(
        &file,
        &Options { dialect: args.dialect, world_delimiters: args.gpss_world, ..Options::default() },
    )?;
    let formatted = apply_fixes(&bytes, encoding, &file, &Vec::from_iter(&edits))?;
    match () {
        () if args.check => {}
        () if is_stdin(path) => {
            match io::stdout().write_all(&formatted).and_then(|()| io::stdout().flush()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
                result => result?,
            }
        }
        () if edits.is_empty() => {}
        () => replace_file(path, &formatted)?,
    }
    Ok(!edits.is_empty())
}

pub(super) fn format_models(paths: &[PathBuf], args: &FormatArgs) -> CommandResult {
    let mut max_status = ExitStatus::Success;
    for path in paths {
        let name = get_display_name(path);
        max_status = max_status.max(match format_model(path, args) {
            Ok(true) if args.check => print_text(format_args!("{name} is not formatted\n"))
                .map(|()| ExitStatus::InvalidModel)?,
            Ok(_) => ExitStatus::Success,
            Err(error) => report_failure(
                &ExitStatus::InvalidUsage.with_message(format!("cannot format {name}: {error}")),
            ),
        });
    }
    Ok(max_status)
}
