//! Reads the target of an INCLUDE.

use std::io;
use std::path::Path;

use crate::source::MAX_SOURCE_BYTES;
use crate::{Code, Diagnostic, File, FileOrigin, OptionHint, Options, Sources, Span};

/// The maximum nesting depth of INCLUDE, as in GPSS World.
const MAX_INCLUDE_DEPTH: usize = 5;
const MAX_INCLUDED_FILES: usize = 1000;

/// Why the target of an INCLUDE cannot be read.
pub(super) enum IncludeError {
    OutsideSandbox,
    Io(io::Error),
}

impl From<io::Error> for IncludeError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl IncludeError {
    pub(super) fn into_diagnostic(self, name: &str, span: Span) -> Diagnostic {
        let (cause, option_hint) = match self {
            Self::OutsideSandbox => {
                ("it is outside the model's directory".to_owned(), Some(OptionHint::SandboxRoot))
            }
            Self::Io(error) => (error.to_string(), None),
        };
        let diagnostic = Code::UnreadableFile
            .to_diagnostic(span, format!("cannot include `{name}`: {cause}"))
            .with_help("the path is relative to the file that includes it");
        Diagnostic { option_hint, ..diagnostic }
    }
}

pub(super) fn read_included_file(
    name: &str,
    base_directory: &Path,
    depth: usize,
    sources: &Sources,
    options: &Options,
) -> Result<File, IncludeError> {
    if depth >= MAX_INCLUDE_DEPTH {
        return Err(io::Error::other(format!(
            "INCLUDEs may be nested only {MAX_INCLUDE_DEPTH} deep"
        ))
        .into());
    }
    let included =
        sources.get_files().iter().filter(|file| file.origin != FileOrigin::MacroExpansion);
    if included.count() > MAX_INCLUDED_FILES || sources.len() > MAX_SOURCE_BYTES {
        return Err(io::Error::other(format!(
            "a model may include only {MAX_INCLUDED_FILES} files and {} MiB",
            MAX_SOURCE_BYTES >> 20
        ))
        .into());
    }
    let path = base_directory.join(name.replace('\\', "/")).canonicalize()?;
    if options.sandbox_root.as_ref().is_some_and(|root| !path.starts_with(root)) {
        return Err(IncludeError::OutsideSandbox);
    }
    if !path.is_file() {
        return Err(io::Error::other("it is not a file").into());
    }
    Ok(match options.unsaved_files.get(&path) {
        Some(text) => File::from_text(name, text, "").with_path(&path),
        None => File::read(name, &path, options.encoding)?,
    })
}
