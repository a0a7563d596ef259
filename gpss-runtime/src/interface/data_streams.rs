//! The interface to the files that a model reads and writes.

use core::fmt;

use crate::language::{ErrorKind, Fault, StreamFailure, Subject, Text};

/// GPSS World's error codes for data streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the manual's table of codes defines each")]
pub enum StreamCode {
    NameTooLong = 10,
    CannotOpen = 11,
    ReadNotOpen = 22,
    WriteNotOpen = 32,
    CannotSave = 41,
    CloseNotOpen = 43,
    SeekNotOpen = 51,
}

/// The class of a data stream failure. [`StreamMessages`] has the description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamError {
    /// The model can handle the error, through an alternate exit or by reading the code.
    Code(StreamCode),
    /// GPSS World has no code for the error and continues, so the model cannot handle it.
    Unreported,
    /// The error ends the run in every mode.
    Fatal,
    /// The path is outside the sandbox root. This ends the run in every mode.
    OutsideSandbox,
}

impl StreamError {
    /// Returns the fault for a [`StreamFailure::Operation`] that failed with this error.
    pub(crate) fn to_fault(self) -> Fault {
        let kind = match self {
            Self::OutsideSandbox => ErrorKind::OutsideSandbox,
            Self::Code(_) | Self::Unreported | Self::Fatal => ErrorKind::Io,
        };
        kind.with_subject(Subject::Stream(StreamFailure::Operation))
    }
}

/// The parts of an error message that do not fit in a [`Fault`].
pub trait StreamMessages {
    /// Returns the description, including the path, of the latest failure of the kind `failure`.
    fn describe_failure(&self, failure: StreamFailure) -> &str;

    /// Returns the file name and line number from which a non-numeric string that starts with
    /// `prefix` was read, if that is known.
    fn locate_text(&self, prefix: &str) -> Option<(&str, usize)>;
}

/// The numbered lists of text lines behind OPEN, READ, WRITE, SEEK and CLOSE.
pub trait DataStreams: StreamMessages + Clone + Default + Send {
    /// Opens `stream` on the file `name`, or in memory if `name` is empty.
    ///
    /// # Errors
    ///
    /// Fails if the name is too long or outside the sandbox root, or the file cannot be loaded.
    fn open(&mut self, stream: u32, name: &str) -> Result<(), StreamError>;

    /// Returns the next line of `stream`, or `None` at the end of the data.
    ///
    /// # Errors
    ///
    /// Fails if `stream` is not open, or at the end of the data unless `expects_end` is true.
    fn read(&mut self, stream: u32, expects_end: bool) -> Result<Option<Text>, StreamError>;

    /// Inserts `line` at the position of `stream` if `insert` is true, and otherwise replaces the
    /// line there.
    ///
    /// # Errors
    ///
    /// Fails if `stream` is not open.
    fn write(&mut self, stream: u32, line: &str, insert: bool) -> Result<(), StreamError>;

    /// Sets the one-based `position` of `stream`, and returns the previous position.
    ///
    /// # Errors
    ///
    /// Fails if `stream` is not open.
    fn seek(&mut self, stream: u32, position: u32) -> Result<u32, StreamError>;

    /// Saves and frees `stream`, and returns the code of its first earlier error.
    ///
    /// # Errors
    ///
    /// Fails if `stream` is not open or cannot be saved.
    fn close(&mut self, stream: u32) -> Result<Option<StreamCode>, StreamError>;

    /// Appends `line` to `file`. The first line since a restart replaces the file's content.
    ///
    /// # Errors
    ///
    /// Fails if `file` cannot be written.
    fn append_line(&mut self, file: &str, line: fmt::Arguments<'_>) -> Result<(), StreamError>;

    /// Saves the changes to every open stream, and the lines passed to [`Self::append_line`].
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be saved.
    fn flush(&mut self) -> Result<(), StreamError>;

    /// Frees every stream.
    fn restart(&mut self);
    /// Returns the number and the file name of an open stream, if any. The output file of a PUTPIC
    /// has no number.
    fn find_open_stream(&self) -> Option<(Option<u32>, &str)>;
}

/// The [`DataStreams`] of a model that has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoDataStreams;

impl StreamMessages for NoDataStreams {
    fn describe_failure(&self, _: StreamFailure) -> &str {
        "this model was compiled without data streams"
    }

    fn locate_text(&self, _: &str) -> Option<(&str, usize)> {
        None
    }
}

impl DataStreams for NoDataStreams {
    fn open(&mut self, _: u32, _: &str) -> Result<(), StreamError> {
        Err(StreamError::Fatal)
    }

    fn read(&mut self, _: u32, _: bool) -> Result<Option<Text>, StreamError> {
        Err(StreamError::Fatal)
    }

    fn write(&mut self, _: u32, _: &str, _: bool) -> Result<(), StreamError> {
        Err(StreamError::Fatal)
    }

    fn seek(&mut self, _: u32, _: u32) -> Result<u32, StreamError> {
        Err(StreamError::Fatal)
    }

    fn close(&mut self, _: u32) -> Result<Option<StreamCode>, StreamError> {
        Err(StreamError::Fatal)
    }

    fn append_line(&mut self, _: &str, _: fmt::Arguments<'_>) -> Result<(), StreamError> {
        Err(StreamError::Fatal)
    }

    fn flush(&mut self) -> Result<(), StreamError> {
        Ok(())
    }

    fn restart(&mut self) {}

    fn find_open_stream(&self) -> Option<(Option<u32>, &str)> {
        None
    }
}
