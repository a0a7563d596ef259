//! Source files, and the mapping from spans to lines and columns.

mod decode;
#[cfg(feature = "encodings")]
mod edit;
#[cfg_attr(not(feature = "encodings"), path = "source/utf8_only.rs")]
mod encoding;
#[cfg(feature = "binary-files")]
mod rtf;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use decode::decode;
#[cfg(feature = "encodings")]
pub use edit::apply_fixes;
pub use encoding::Encoding;
use gpss_runtime::SourceLine;

/// The maximum total size of a model's text, with its included files.
pub(crate) const MAX_SOURCE_BYTES: usize = 4 << 20;
/// The maximum size of a file before decoding. A report or an RTF file is larger than its text.
const MAX_FILE_BYTES: usize = 16 << 20;

/// Returns true for each of Unicode's mandatory line breaks that can be in a [`File`]. Outside a
/// string, each ends a statement or comment. As in editors, only `\n` starts a numbered line.
pub(crate) fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\u{B}' | '\u{C}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Reads all of `input`.
///
/// # Errors
///
/// Fails if it is larger than a model's file can be.
pub fn read_limited(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

/// A byte range. The files of one model share one range of positions, as if concatenated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The position of the first byte.
    pub start: usize,
    /// The position after the last byte.
    pub end: usize,
    /// The number of the [`Instance`] whose copy of the text is meant, from 1, or else 0.
    pub instance: u32,
}

impl Span {
    /// Creates a span outside any instance.
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start, end, instance: 0 }
    }

    /// Returns the span from the start of `self` to the end of `last`.
    #[must_use]
    pub fn extend_to(self, last: Self) -> Self {
        if self.instance == last.instance {
            Self { end: last.end.max(self.start), ..self }
        } else {
            self
        }
    }
}

/// One use of a submodel.
#[derive(Clone, Debug)]
pub struct Instance {
    /// The name in upper case, after those of the enclosing instances.
    pub name: String,
    /// The INSTANCE statement.
    pub span: Span,
}

/// How a [`File`] became part of a compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOrigin {
    /// The file that was passed to [`compile`](crate::compile).
    Model,
    /// The target of an INCLUDE.
    Include,
    /// The expansion of a MACRO call.
    MacroExpansion,
    /// Text generated from [`Options`](crate::Options), such as the value of `--set`.
    Options,
}

/// One source text.
#[derive(Clone, Debug)]
pub struct File {
    /// The name that diagnostics display.
    pub name: String,
    /// How the file became part of the compilation.
    pub origin: FileOrigin,
    /// The path that the file was read from, or `None` if it was supplied as text.
    pub path: Option<PathBuf>,
    /// The base directory of the file's INCLUDE paths.
    pub base_directory: PathBuf,
    /// The text, with `\n` for every LF, CR LF and CR.
    pub text: String,
    /// The number of the first line. Text embedded in a Rust file does not start at 1.
    pub first_line: usize,
    /// The number of each line, if they are not consecutive, as in the output of `macro_rules!`.
    pub line_numbers: Vec<usize>,
    /// The byte ranges of the Rust expressions in `text`, in order, with their braces.
    pub rust_values: Vec<std::ops::Range<usize>>,
    /// The [`Span`] position of the first byte.
    pub start: usize,
    /// True if the file was read from GPSS World's binary format.
    pub is_gpss_world_file: bool,
    /// True if the text was written as Rust tokens, and so was never meant for GPSS World.
    pub is_from_tokens: bool,
    line_starts: Vec<usize>,
}

impl File {
    /// Creates a source from `text`, and normalizes its line endings.
    pub fn from_text(
        name: impl Into<String>,
        text: &str,
        base_directory: impl Into<PathBuf>,
    ) -> Self {
        // An editor may add a line break after the end-of-file mark of DOS.
        let lines = (text.trim_end().strip_suffix('\x1a').unwrap_or(text))
            .trim_end_matches(['\0', '\x1a'])
            .split('\n')
            .map(|line| line.trim_end_matches('\r').replace('\r', "\n"));
        let text = lines.collect::<Vec<_>>().join("\n");
        let line_starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(index, _)| index + 1)).collect();
        Self {
            name: name.into(),
            origin: FileOrigin::Model,
            path: None,
            base_directory: base_directory.into(),
            text,
            first_line: 1,
            line_numbers: Vec::new(),
            rust_values: Vec::new(),
            start: 0,
            is_gpss_world_file: false,
            is_from_tokens: false,
            line_starts,
        }
    }

    /// Reads and decodes a model from `input`.
    pub fn from_reader(
        name: impl Into<String>,
        input: impl Read,
        base_directory: impl Into<PathBuf>,
        encoding: Encoding,
    ) -> io::Result<Self> {
        let bytes = read_limited(input)?;
        let mut text = decode(&bytes, encoding).map_err(io::Error::other)?;
        // In a file with no LF or CR, the other Unicode line breaks number the lines.
        if !text.trim_end().contains(['\n', '\r']) {
            text = text.replace(is_line_break, "\n");
        }
        let is_gpss_world_file = decode::is_gpss_world_file(&bytes);
        Ok(Self { is_gpss_world_file, ..Self::from_text(name, &text, base_directory) })
    }

    /// Reads and decodes the file at `path`.
    pub fn read(name: impl Into<String>, path: &Path, encoding: Encoding) -> io::Result<Self> {
        Ok(Self::from_reader(name, std::fs::File::open(path)?, "", encoding)?.with_path(path))
    }

    /// Returns the file with this `path`, whose directory is the base of its INCLUDE paths.
    #[must_use]
    pub fn with_path(self, path: &Path) -> Self {
        Self {
            path: Some(path.to_owned()),
            base_directory: path.parent().unwrap_or(Path::new("")).to_owned(),
            ..self
        }
    }

    /// Returns the zero-based index of the line that contains `position`, and the offset of that
    /// line's start in `text`.
    pub(crate) fn locate_line(&self, position: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= position - self.start) - 1;
        (line, self.line_starts[line])
    }

    /// Returns the entire line that contains `position`.
    pub(crate) fn get_line_text(&self, position: usize) -> &str {
        &self.text[self.locate_line(position).1..self.find_line_end(position)]
    }

    /// Returns the offset in `text` of the end of the line that contains `position`.
    pub(crate) fn find_line_end(&self, position: usize) -> usize {
        self.line_starts
            .get(self.locate_line(position).0 + 1)
            .map_or(self.text.len(), |next| next - 1)
    }
}

/// The source files of one compilation.
#[derive(Clone, Debug)]
pub struct Sources {
    files: Vec<File>,
    instances: Vec<Instance>,
}

impl Sources {
    /// Creates the list, with `model` as its first file.
    pub fn new(model: File) -> Self {
        Self { files: vec![model], instances: Vec::new() }
    }

    /// Records an instance, and returns its number.
    pub(crate) fn add_instance(&mut self, name: String, span: Span) -> u32 {
        self.instances.push(Instance { name, span });
        self.instances.len() as u32
    }

    /// Returns the instances of submodels, in order of number.
    pub fn get_instances(&self) -> &[Instance] {
        &self.instances
    }

    /// Iterates over the instances that contain `span`, the innermost first.
    pub fn iter_enclosing_instances(&self, span: Span) -> impl Iterator<Item = &Instance> {
        let find_instance = |span: Span| self.instances.get(span.instance.checked_sub(1)? as usize);
        std::iter::successors(find_instance(span), move |instance| find_instance(instance.span))
    }

    /// Appends `file` with the given `origin`, and returns its index.
    pub(crate) fn add_file(&mut self, file: File, origin: FileOrigin) -> usize {
        self.files.push(File { start: self.len() + 1, origin, ..file });
        self.files.len() - 1
    }

    /// Removes the files that start in `span`. The others keep their positions.
    pub(crate) fn remove_files(&mut self, span: Span) {
        self.files.retain(|file| !(span.start..=span.end).contains(&file.start));
    }

    pub(crate) fn len(&self) -> usize {
        self.files.last().map_or(0, |file| file.start + file.text.len())
    }

    /// Returns the files, with the model first.
    pub fn get_files(&self) -> &[File] {
        &self.files
    }

    /// Returns the index of the file that contains `span`.
    pub fn find_file_index(&self, span: Span) -> usize {
        self.files.partition_point(|file| file.start <= span.start) - 1
    }

    /// Returns the text of `span`.
    pub fn get_text(&self, span: Span) -> &str {
        let file = &self.files[self.find_file_index(span)];
        file.text.get(span.start - file.start..span.end - file.start).unwrap_or_default()
    }

    /// Returns the entire line on which `span` starts.
    pub fn get_line_text(&self, span: Span) -> &str {
        self.files[self.find_file_index(span)].get_line_text(span.start)
    }

    /// Returns the file index and line number at which `span` starts.
    pub fn get_line(&self, span: Span) -> SourceLine {
        let index = self.find_file_index(span);
        let file = &self.files[index];
        let (line, _) = file.locate_line(span.start);
        let number = file.line_numbers.get(line).copied().unwrap_or(file.first_line + line);
        SourceLine { file: index as u16, number: number as u32 }
    }

    /// Returns the column at which `span` starts, in characters from 1.
    pub fn get_column(&self, span: Span) -> usize {
        let file = &self.files[self.find_file_index(span)];
        file.text[file.locate_line(span.start).1..span.start - file.start].chars().count() + 1
    }
}
