//! A file that PUTPIC writes.

use std::fmt::{self, Write as _};
use std::path::PathBuf;

use gpss_runtime::StreamError;

use super::{Failure, FileSystem};

const BUFFER_BYTES: usize = 64 << 10;

/// A buffered output file. It holds no file handle, so that the model can be cloned.
#[derive(Clone, Debug)]
pub(super) struct OutputFile {
    /// The file name as written in the model.
    pub(super) name: String,
    pub(super) path: PathBuf,
    pending: String,
    is_created: bool,
}

impl OutputFile {
    pub(super) fn new(name: &str, path: PathBuf) -> Self {
        Self { name: name.into(), path, pending: String::new(), is_created: false }
    }

    pub(super) fn write_line(
        &mut self,
        line: fmt::Arguments<'_>,
        file_system: &mut FileSystem,
    ) -> Result<(), Failure> {
        _ = writeln!(self.pending, "{line}");
        if self.pending.len() < BUFFER_BYTES { Ok(()) } else { self.flush(file_system) }
    }

    pub(super) fn flush(&mut self, file_system: &mut FileSystem) -> Result<(), Failure> {
        if self.pending.is_empty() {
            return Ok(());
        }
        file_system
            .write_file(&self.path, self.pending.as_bytes(), self.is_created)
            .map_err(|cause| Failure::from_io(StreamError::Fatal, "write", &self.name, &cause))?;
        self.pending.clear();
        self.is_created = true;
        Ok(())
    }
}
