//! One data stream: its lines, its position, and the file behind it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpss_runtime::{StreamCode, StreamError};

use super::gap_buffer::GapBuffer;
use super::{Failure, FileSystem};

/// The memory overhead of one line.
const LINE_OVERHEAD_BYTES: usize = size_of::<Line>();
const UTF8_BOM: &[u8] = "\u{FEFF}".as_bytes();

#[derive(Clone, Debug, Default)]
struct Line {
    /// As bytes, so that a line in another encoding is saved as it was.
    bytes: Box<[u8]>,
    /// True for a line that was blank in the file. READ skips it, and saving preserves it.
    is_skipped: bool,
}

#[derive(Clone, Debug)]
struct BackingFile {
    path: PathBuf,
    existed: bool,
    has_bom: bool,
    /// The line count and byte count that this stream last saved.
    saved: Option<(usize, u64)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Stream {
    /// The file name as written in the model. Empty for an in-memory stream.
    pub(super) name: Arc<str>,
    /// A stream that has written the same file, whose lines saving this one would discard.
    pub(super) other_writer: Option<u32>,
    file: Option<BackingFile>,
    /// A model that is run again inserts its lines before all those of the previous run.
    lines: GapBuffer<Line>,
    /// The 0-based index of the current line.
    position: usize,
    /// The index of the first line that has changed since the last save.
    first_unsaved: Option<usize>,
    content_bytes: usize,
}

/// Splits at CR LF, LF and CR.
fn split_lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    std::iter::from_fn(move || {
        let len = rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
        let (line, end) = Some(rest).filter(|rest| !rest.is_empty())?.split_at(len);
        rest = end.strip_prefix(b"\r\n").or(end.get(1..)).unwrap_or_default();
        Some(line)
    })
}

/// Ctrl-Z is the end-of-file mark of DOS programs.
fn is_blank(line: &[u8]) -> bool {
    str::from_utf8(line).is_ok_and(|line| matches!(line.trim(), "" | "\x1a"))
}

/// Converts the content of the file `name`, which has a UTF-16 byte order mark, to UTF-8.
#[cfg(feature = "encodings")]
fn convert_utf16(_name: &str, content: &[u8]) -> Result<Vec<u8>, Failure> {
    Ok(encoding_rs::UTF_16LE.decode(content).0.into_owned().into_bytes())
}

#[cfg(not(feature = "encodings"))]
fn convert_utf16(name: &str, _content: &[u8]) -> Result<Vec<u8>, Failure> {
    let message = format!("{name} is in UTF-16, which needs the feature `encodings` of `gpss`");
    Err(Failure(gpss_runtime::StreamError::Fatal, message))
}

impl Stream {
    /// Loads `content`, which is `None` if the file does not exist. Fails if the stream would
    /// occupy more than `max_bytes`.
    pub(super) fn from_file(
        name: &str,
        path: PathBuf,
        content: Option<&[u8]>,
        max_bytes: usize,
    ) -> Result<Self, Failure> {
        let raw = content.unwrap_or_default();
        let is_utf16 = matches!(raw, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let bytes = match is_utf16 {
            true => Cow::Owned(convert_utf16(name, raw)?),
            false => Cow::Borrowed(raw.strip_prefix(UTF8_BOM).unwrap_or(raw)),
        };
        let content_bytes =
            raw.len().max(bytes.len()) + split_lines(&bytes).count() * LINE_OVERHEAD_BYTES;
        if content_bytes > max_bytes {
            return Err(Failure::from_size_limit());
        }
        let lines =
            split_lines(&bytes).map(|line| Line { bytes: line.into(), is_skipped: is_blank(line) });
        let file = BackingFile {
            path,
            existed: content.is_some(),
            has_bom: is_utf16 || raw.starts_with(UTF8_BOM),
            saved: None,
        };
        Ok(Self {
            name: name.into(),
            file: Some(file),
            lines: lines.collect(),
            content_bytes,
            ..Self::default()
        })
    }

    pub(super) fn count_bytes(&self) -> usize {
        size_of::<Self>() + self.content_bytes
    }

    pub(super) fn get_path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// Returns true if `path` is its file, and the model has written to the stream.
    pub(super) fn is_writing_to(&self, path: &Path) -> bool {
        self.file.as_ref().is_some_and(|file| {
            (self.first_unsaved.is_some() || file.saved.is_some()) && file.path == path
        })
    }

    pub(super) fn is_file_missing(&self) -> bool {
        self.lines.len() == 0 && self.file.as_ref().is_some_and(|file| !file.existed)
    }

    /// Moves past the next line, and returns its number and content.
    pub(super) fn read_next_line(&mut self) -> Option<(usize, &[u8])> {
        loop {
            let line = self.lines.get(self.position)?;
            self.position += 1;
            if !line.is_skipped {
                return Some((self.position, &line.bytes));
            }
        }
    }

    /// Moves to a line, counted from 1, and returns the previous one.
    pub(super) fn seek(&mut self, line_number: u32) -> u32 {
        let previous = std::mem::replace(&mut self.position, line_number as usize - 1);
        (previous as u32).saturating_add(1)
    }

    /// Inserts or replaces a line, and returns the growth of the stream in bytes. Fails if that
    /// would exceed `max_bytes`.
    pub(super) fn write_line(
        &mut self,
        text: &str,
        insert: bool,
        max_bytes: usize,
    ) -> Result<usize, Failure> {
        let line_count = self.lines.len();
        let index = if insert { self.position.min(line_count) } else { self.position };
        let added_lines = if insert { 1 } else { (index + 1).saturating_sub(line_count) };
        let replaced_bytes =
            self.lines.get(index).filter(|_| !insert).map_or(0, |line| line.bytes.len());
        let added_bytes = added_lines
            .saturating_mul(LINE_OVERHEAD_BYTES)
            .saturating_add(text.len().saturating_sub(replaced_bytes));
        if added_bytes > max_bytes {
            return Err(Failure::from_size_limit());
        }
        let line = Line { bytes: text.as_bytes().into(), is_skipped: false };
        if insert {
            self.lines.insert(index, line);
        } else if let Some(replaced) = self.lines.get_mut(index) {
            *replaced = line;
        } else {
            (line_count..index).for_each(|_| self.lines.push(Line::default()));
            self.lines.push(line);
        }
        self.first_unsaved = Some(self.first_unsaved.unwrap_or(line_count).min(index));
        (self.position, self.content_bytes) = (index + 1, self.content_bytes + added_bytes);
        Ok(added_bytes)
    }

    /// Saves the entire stream if it was ever written, since a copy of the model may have saved its
    /// own lines to the file in the meantime.
    pub(super) fn close(mut self, file_system: &mut FileSystem) -> Result<(), Failure> {
        if self.file.as_ref().is_some_and(|file| file.saved.is_some()) {
            self.first_unsaved = Some(0);
        }
        self.save(file_system)
    }

    /// Saves any changes. A log that stays open through many pauses costs only its new lines.
    pub(super) fn save(&mut self, file_system: &mut FileSystem) -> Result<(), Failure> {
        let (Some(file), Some(first_unsaved)) = (&mut self.file, self.first_unsaved) else {
            return Ok(());
        };
        let saved_prefix = file.saved.filter(|&(line_count, byte_count)| {
            line_count == first_unsaved && file_system.get_file_len(&file.path) == Some(byte_count)
        });
        let (kept_lines, kept_bytes) = saved_prefix.unwrap_or_default();
        let mut content =
            if file.has_bom && saved_prefix.is_none() { UTF8_BOM.to_vec() } else { Vec::new() };
        for line in (kept_lines..).map_while(|index| self.lines.get(index)) {
            content.extend_from_slice(&line.bytes);
            content.extend_from_slice(b"\r\n");
        }
        file_system.write_file(&file.path, &content, saved_prefix.is_some()).map_err(|cause| {
            Failure::from_io(StreamError::Code(StreamCode::CannotSave), "save", &self.name, &cause)
        })?;
        file.saved = Some((self.lines.len(), kept_bytes + content.len() as u64));
        self.first_unsaved = None;
        Ok(())
    }
}
