//! `gpss check --fix`: applies the certain fixes to a model's files.

use std::error::Error;
use std::fs;
use std::path::Path;

use gpss_compiler::{Encoding, File, Fix, apply_fixes};

use crate::args::source::{CheckArgs, SourceArgs};
use crate::failure::{ExitStatus, Failure};
use crate::load::compile_file;
use crate::output::terminal::{escape_control_characters, write_stderr};
use crate::paths::{get_display_name, is_stdin, replace_file};

/// A compilation reports one syntax error per line and 100 in all, so fixing takes several.
const MAX_PASSES: usize = 100;

pub(super) fn fix_model(
    path: &Path,
    source_args: &SourceArgs,
    check_args: &CheckArgs,
) -> Result<(), Failure> {
    if is_stdin(path) {
        return Err(ExitStatus::InvalidUsage.with_message("`--fix` needs a file, not `-`"));
    }
    for _ in 0..MAX_PASSES {
        // The check that follows reports a file that cannot be read.
        let Ok((compilation, _)) = compile_file(path, source_args, check_args.to_options()) else {
            break;
        };
        let (sources, diagnostics) = (&compilation.sources, compilation.diagnostics.iter());
        let fixes = diagnostics.filter_map(|diagnostic| diagnostic.fix.as_ref());
        let get_file = |fix: &Fix| &sources.get_files()[sources.find_file_index(fix.span)];
        let mut fixes =
            Vec::from_iter(fixes.filter(|fix| fix.is_certain && get_file(fix).path.is_some()));
        // A comment between operands would be lost.
        fixes.retain(|fix| !sources.get_text(fix.span).contains("/*"));
        fixes.sort_by_key(|fix| fix.span);
        fixes.dedup_by(|later, earlier| later.span.start <= earlier.span.end);
        // One file per pass, because a file that is included twice appears twice.
        let Some(file) = fixes.first().map(|fix| get_file(fix)) else { break };
        fixes.retain(|fix| get_file(fix).start == file.start);
        let file_path = file.path.as_deref().unwrap_or(path);
        let name = get_display_name(file_path);
        fix_file(file_path, source_args.encoding.unwrap_or_default(), file, &fixes).map_err(
            |error| ExitStatus::InvalidUsage.with_message(format!("cannot fix {name}: {error}")),
        )?;
        for fix in fixes {
            write_stderr(&format!(
                "fixed {}:{}\n",
                escape_control_characters(&name),
                sources.get_line(fix.span).number
            ));
        }
    }
    Ok(())
}

fn fix_file(
    path: &Path,
    encoding: Encoding,
    file: &File,
    fixes: &[&Fix],
) -> Result<(), Box<dyn Error>> {
    Ok(replace_file(path, &apply_fixes(&fs::read(path)?, encoding, file, fixes)?)?)
}
