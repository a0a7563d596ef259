//! Data streams on the file system. A stream is loaded entirely when it is opened, and saved when
//! it is closed or a run returns. A PUTPIC file is written incrementally.

mod disk;
mod gap_buffer;
mod output;
mod overlay;
mod stream;

use std::collections::{BTreeMap, VecDeque};
use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use gpss_runtime::{
    DataStreams, MAX_TEXT_BYTES, StreamCode, StreamError, StreamFailure, StreamMessages, Text,
    Value,
};
use output::OutputFile;
use overlay::FileSystem;
use stream::Stream;

/// The maximum total size of a model's open streams.
const MAX_TOTAL_BYTES: usize = 256 << 20;
const MAX_NAME_BYTES: usize = 200;
/// The number of non-numeric lines whose origin is kept, for the error if one is used as a number.
const MAX_TEXT_ORIGINS: usize = 4096;

/// A failed operation, and its message.
struct Failure(StreamError, String);

impl Failure {
    fn from_io(error: StreamError, verb: &str, name: &str, cause: &io::Error) -> Self {
        let cause: &dyn Display = match cause.kind() {
            io::ErrorKind::NotFound => &"no such directory",
            _ if cause.raw_os_error().is_some() => &cause.kind(),
            _ => cause,
        };
        Self(error, format!("cannot {verb} `{name}`: {cause}"))
    }

    fn from_closed_stream(number: u32, code: StreamCode) -> Self {
        Self(StreamError::Code(code), format!("data stream {number} is not open"))
    }

    fn from_size_limit() -> Self {
        let message =
            format!("the open data streams would hold more than {} MiB", MAX_TOTAL_BYTES >> 20);
        Self(StreamError::Fatal, message)
    }
}

#[derive(Clone, Debug)]
struct TextOrigin {
    text: Box<str>,
    file_name: std::sync::Arc<str>,
    line_number: usize,
}

/// The open data streams and output files of a model.
#[derive(Clone, Debug, Default)]
pub struct Files {
    /// The directory against which file names are resolved. Empty for the working directory.
    pub base_directory: PathBuf,
    /// If set, a canonical directory outside of which no file can be accessed.
    pub sandbox_root: Option<PathBuf>,
    file_system: FileSystem,
    streams: BTreeMap<u32, Stream>,
    /// For each stream number, the first error since it was last closed.
    first_errors: BTreeMap<u32, StreamCode>,
    outputs: BTreeMap<String, OutputFile>,
    /// The sum of the streams' sizes.
    byte_count: usize,
    /// Ordered from oldest to newest.
    text_origins: VecDeque<TextOrigin>,
    operation_message: String,
    flush_message: String,
}

impl Files {
    /// Keeps every later write in memory until [`Self::commit_writes`], so that a clone can repeat part
    /// of a run with no effect on the disk.
    pub fn defer_writes(&mut self) {
        self.file_system = FileSystem::Overlay(Default::default());
    }

    /// Writes the deferred changes that no clone has written yet.
    ///
    /// # Errors
    ///
    /// Returns a message for the first file that cannot be written.
    pub fn commit_writes(&self) -> Result<(), String> {
        let FileSystem::Overlay(overlay) = &self.file_system else { return Ok(()) };
        overlay.commit().map_err(|(path, cause)| {
            Failure::from_io(StreamError::Fatal, "write", &path.to_string_lossy(), &cause).1
        })
    }

    /// Returns the approximate size of the open streams and the deferred writes.
    pub fn count_bytes(&self) -> usize {
        self.byte_count
            + if let FileSystem::Overlay(overlay) = &self.file_system {
                overlay.count_bytes()
            } else {
                0
            }
    }

    fn is_in_sandbox(&self, path: &Path) -> bool {
        self.sandbox_root.as_ref().is_none_or(|root| path.starts_with(root))
    }

    /// Returns the canonical path of the file `name`, which need not exist. Fails with `error` if
    /// its directory is not found.
    fn resolve_path(&self, name: &str, error: StreamError) -> Result<PathBuf, Failure> {
        match disk::canonicalize_path(&self.base_directory.join(name.replace('\\', "/"))) {
            Ok(path) if self.is_in_sandbox(&path) => Ok(path),
            Ok(_) => Err(Failure(
                StreamError::OutsideSandbox,
                format!("`{name}` is outside the model's directory"),
            )),
            Err(cause) => {
                Err(self.add_case_hint(Failure::from_io(error, "open", name, &cause), name))
            }
        }
    }

    fn add_case_hint(&self, Failure(error, mut message): Failure, name: &str) -> Failure {
        let variant =
            disk::find_case_variant(&self.base_directory, Path::new(&name.replace('\\', "/")));
        if let Some(variant) = variant
            && disk::canonicalize_path(&self.base_directory.join(&variant))
                .is_ok_and(|path| self.is_in_sandbox(&path))
        {
            message += &format!(", but `{}` exists", variant.display());
        }
        Failure(error, message)
    }

    /// Stores the message of a failed `result`, and its code for CLOSE if it belongs to `stream`.
    fn record_failure<T>(
        &mut self,
        stream: Option<u32>,
        result: Result<T, Failure>,
    ) -> Result<T, StreamError> {
        result.map_err(|Failure(error, message)| {
            if let (Some(stream), StreamError::Code(code)) = (stream, error) {
                self.first_errors.entry(stream).or_insert(code);
            }
            self.operation_message = message;
            error
        })
    }

    fn open_stream(&mut self, number: u32, name: &str) -> Result<(), Failure> {
        const CANNOT_OPEN: StreamError = StreamError::Code(StreamCode::CannotOpen);
        if name.len() > MAX_NAME_BYTES {
            let message = format!("the file name `{name}` is over {MAX_NAME_BYTES} bytes");
            return Err(Failure(StreamError::Code(StreamCode::NameTooLong), message));
        }
        let path = (!name.is_empty()).then(|| self.resolve_path(name, CANNOT_OPEN)).transpose()?;
        if let Some(open) = self.streams.get(&number) {
            let message = || format!("cannot open `{name}`: data stream {number} is still open");
            let is_same_file = open.get_path() == path.as_deref();
            return if is_same_file {
                Ok(())
            } else {
                Err(Failure(StreamError::Unreported, message()))
            };
        }
        let mut stream = Stream::default();
        if let Some(path) = path {
            // What the new stream reads must not depend on whether a pause has saved the other.
            let writer = self.streams.iter_mut().find(|(_, other)| other.is_writing_to(&path));
            let writer = writer
                .map(|(&number, other)| other.save(&mut self.file_system).map(|()| number))
                .transpose()?;
            let bytes = self
                .file_system
                .read_file(&path, MAX_TOTAL_BYTES)
                .map_err(|cause| Failure::from_io(CANNOT_OPEN, "open", name, &cause))?;
            stream =
                Stream::from_file(name, path, bytes.as_deref(), MAX_TOTAL_BYTES - self.byte_count)?;
            stream.other_writer = writer;
        }
        let byte_count = self.byte_count + stream.count_bytes();
        self.byte_count = Some(byte_count)
            .filter(|&sum| sum <= MAX_TOTAL_BYTES)
            .ok_or_else(Failure::from_size_limit)?;
        self.streams.insert(number, stream);
        Ok(())
    }

    fn read_line(&mut self, number: u32, expects_end: bool) -> Result<Option<Text>, Failure> {
        let stream = self.streams.get_mut(&number);
        let stream =
            stream.ok_or_else(|| Failure::from_closed_stream(number, StreamCode::ReadNotOpen))?;
        let file_name = stream.name.clone();
        if stream.is_file_missing() {
            let message = format!("cannot read `{file_name}`: no such file");
            return Err(self.add_case_hint(Failure(StreamError::Unreported, message), &file_name));
        }
        let Some((line_number, line)) = stream.read_next_line() else {
            let message = || {
                format!(
                    "data stream {number} (`{file_name}`) has no more lines, and READ has no exit"
                )
            };
            return if expects_end {
                Ok(None)
            } else {
                Err(Failure(StreamError::Unreported, message()))
            };
        };
        let create_line_error = |cause: fmt::Arguments<'_>| {
            Failure(StreamError::Fatal, format!("line {line_number} of `{file_name}` {cause}"))
        };
        let line = str::from_utf8(line).ok().filter(|line| !line.contains('\0'));
        let line =
            line.ok_or_else(|| create_line_error(format_args!("is not UTF-8; save it as UTF-8")))?;
        let text = Text::try_from(line)
            .map_err(|_| create_line_error(format_args!("is over {MAX_TEXT_BYTES} bytes")))?;
        if !file_name.is_empty() && Value::Text(text).number().is_err() {
            if self.text_origins.len() == MAX_TEXT_ORIGINS {
                self.text_origins.pop_front();
            }
            self.text_origins.push_back(TextOrigin { text: line.into(), file_name, line_number });
        }
        Ok(Some(text))
    }

    fn write_line(&mut self, number: u32, line: &str, insert: bool) -> Result<(), Failure> {
        let stream = self.streams.get_mut(&number);
        let stream =
            stream.ok_or_else(|| Failure::from_closed_stream(number, StreamCode::WriteNotOpen))?;
        if let Some(other) = stream.other_writer {
            let message = format!("data streams {other} and {number} both write `{}`", stream.name);
            return Err(Failure(StreamError::Fatal, message));
        }
        let newly_written =
            stream.get_path().filter(|path| !stream.is_writing_to(path)).map(Path::to_owned);
        self.byte_count += stream.write_line(line, insert, MAX_TOTAL_BYTES - self.byte_count)?;
        if let Some(path) = newly_written {
            let others = self.streams.iter_mut().filter(|&(&other, _)| other != number);
            others
                .filter(|(_, other)| other.get_path() == Some(&path))
                .for_each(|(_, other)| other.other_writer = Some(number));
        }
        Ok(())
    }

    fn put_line(&mut self, name: &str, line: fmt::Arguments<'_>) -> Result<(), Failure> {
        if let Some(output) = self.outputs.get_mut(name) {
            return output.write_line(line, &mut self.file_system);
        }
        let path = self.resolve_path(name, StreamError::Fatal)?;
        if let Some(other) = self.outputs.values().find(|other| other.path == path) {
            let message = format!("`{name}` and `{}` are the same file", other.name);
            return Err(Failure(StreamError::Fatal, message));
        }
        self.outputs
            .entry(name.into())
            .or_insert(OutputFile::new(name, path))
            .write_line(line, &mut self.file_system)
    }
}

impl StreamMessages for Files {
    fn describe_failure(&self, failure: StreamFailure) -> &str {
        match failure {
            StreamFailure::Operation => &self.operation_message,
            StreamFailure::Flush => &self.flush_message,
        }
    }

    fn locate_text(&self, prefix: &str) -> Option<(&str, usize)> {
        let mut origins = self.text_origins.iter().rev().filter(|_| !prefix.is_empty());
        // The text may also be a word of the line that was read last.
        let containing = origins.clone().next().filter(|origin| origin.text.contains(prefix));
        let origin = origins.clone().find(|origin| *origin.text == *prefix).or(containing);
        let origin = origin.or_else(|| origins.find(|origin| origin.text.starts_with(prefix)))?;
        Some((&origin.file_name, origin.line_number))
    }
}

impl DataStreams for Files {
    fn open(&mut self, number: u32, name: &str) -> Result<(), StreamError> {
        let result = self.open_stream(number, name);
        self.record_failure(Some(number), result)
    }

    fn read(&mut self, number: u32, expects_end: bool) -> Result<Option<Text>, StreamError> {
        let result = self.read_line(number, expects_end);
        self.record_failure(Some(number), result)
    }

    fn write(&mut self, number: u32, line: &str, insert: bool) -> Result<(), StreamError> {
        let result = self.write_line(number, line, insert);
        self.record_failure(Some(number), result)
    }

    fn seek(&mut self, number: u32, position: u32) -> Result<u32, StreamError> {
        let previous = self.streams.get_mut(&number).map(|stream| stream.seek(position));
        self.record_failure(
            Some(number),
            previous.ok_or_else(|| Failure::from_closed_stream(number, StreamCode::SeekNotOpen)),
        )
    }

    fn close(&mut self, number: u32) -> Result<Option<StreamCode>, StreamError> {
        let first_error = self.first_errors.remove(&number);
        let result = match self.streams.remove(&number) {
            Some(stream) => {
                self.byte_count -= stream.count_bytes();
                stream.close(&mut self.file_system)
            }
            // The model has already received that error.
            None if first_error.is_some() => Ok(()),
            None => Err(Failure::from_closed_stream(number, StreamCode::CloseNotOpen)),
        };
        self.record_failure(None, result).map(|()| first_error)
    }

    fn append_line(&mut self, file: &str, line: fmt::Arguments<'_>) -> Result<(), StreamError> {
        let result = self.put_line(file, line);
        self.record_failure(None, result)
    }

    fn flush(&mut self) -> Result<(), StreamError> {
        let file_system = &mut self.file_system;
        // One failure must not keep the other files from being saved.
        let saved = self
            .streams
            .values_mut()
            .map(|stream| stream.save(file_system))
            .fold(Ok(()), Result::and);
        self.outputs
            .values_mut()
            .map(|output| output.flush(file_system))
            .fold(saved, Result::and)
            .map_err(|Failure(error, message)| {
                self.flush_message = message;
                error
            })
    }

    fn find_open_stream(&self) -> Option<(Option<u32>, &str)> {
        let streams = self.streams.iter().map(|(&number, stream)| (Some(number), &*stream.name));
        streams.chain(self.outputs.keys().map(|name| (None, name.as_str()))).next()
    }

    fn restart(&mut self) {
        let Self { base_directory, sandbox_root, file_system, .. } = std::mem::take(self);
        *self = Self { base_directory, sandbox_root, file_system, ..Self::default() };
    }
}
