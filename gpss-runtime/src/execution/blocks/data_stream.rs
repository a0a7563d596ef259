//! OPEN, READ, WRITE, SEEK and CLOSE, as blocks and as library procedures.
//!
//! `is_handled` is true if the model takes an exit on an error, or reads the error code.

use crate::execution::{ExecResult, Simulation, Warning};
use crate::interface::{DataStreams, FeatureFlags, Layout, StreamCode, StreamError};
use crate::language::{Slot, StreamFailure, Value, to_entity_number};

fn to_number(code: Option<StreamCode>) -> f64 {
    code.map_or(0.0, |code| (code as u8).into())
}

impl<S: Layout> Simulation<S> {
    /// Applies `operation` to a stream. If it fails and the run can continue, the inner error is
    /// the code that the model receives.
    fn access_stream<T>(
        &mut self,
        stream: f64,
        is_handled: bool,
        operation: impl FnOnce(&mut S::DataStreams, u32) -> Result<T, StreamError>,
    ) -> ExecResult<Result<T, Option<StreamCode>>> {
        let stream = self.check(to_entity_number("data stream", stream))?;
        match operation(&mut self.data_streams, stream) {
            Ok(value) => Ok(Ok(value)),
            Err(error) => self.recover_from_stream_error(error, is_handled).map(Err),
        }
    }

    #[cold]
    fn recover_from_stream_error(
        &mut self,
        error: StreamError,
        is_handled: bool,
    ) -> ExecResult<Option<StreamCode>> {
        let fault = error.to_fault();
        let code = match error {
            StreamError::Fatal | StreamError::OutsideSandbox => return Err(self.fail(fault)),
            StreamError::Unreported => None,
            StreamError::Code(code) => Some(code),
        };
        match code.filter(|_| is_handled) {
            None => self.fail_or_warn(
                S::POLICY.ignores_stream_errors,
                Warning::IgnoredStreamError,
                fault,
            )?,
            // READ has one exit for this and for the end of the data.
            Some(StreamCode::ReadNotOpen) => self.report_warning(Warning::HandledReadError, fault),
            Some(StreamCode::CannotSave) => self.report_warning(Warning::HandledSaveError, fault),
            Some(_) => {}
        }
        Ok(code)
    }

    /// Opens a stream, and returns the error code.
    pub fn open(&mut self, stream: f64, name: Value, is_handled: bool) -> ExecResult<f64> {
        let name = self.check(name.coerce_to_text())?;
        let opened =
            self.access_stream(stream, is_handled, |streams, stream| streams.open(stream, &name))?;
        Ok(to_number(opened.err().flatten()))
    }

    /// Returns the next line, which is empty at the end.
    pub fn read_line(&mut self, stream: f64) -> ExecResult<Value> {
        let line =
            self.access_stream(stream, false, |streams, stream| streams.read(stream, true))?;
        Ok(Value::Text(line.ok().flatten().unwrap_or_default()))
    }

    /// Executes READ into `parameter`. Returns true on an error or at the end of the data.
    pub fn read_into(&mut self, stream: f64, parameter: Slot, has_exit: bool) -> ExecResult<bool> {
        match self
            .access_stream(stream, has_exit, |streams, stream| streams.read(stream, has_exit))?
        {
            Ok(Some(line)) => self.set_parameter(parameter, Value::Text(line)).map(|()| false),
            Ok(None) | Err(_) => Ok(true),
        }
    }

    /// Writes a line, and returns the error code.
    pub fn write(
        &mut self,
        stream: f64,
        line: Value,
        insert: bool,
        is_handled: bool,
    ) -> ExecResult<f64> {
        let line = self.check(line.coerce_to_text())?;
        let written = self.access_stream(stream, is_handled, |streams, stream| {
            streams.write(stream, &line, insert)
        })?;
        Ok(to_number(written.err().flatten()))
    }

    /// Sets the position, and returns the previous one or the error code.
    pub fn seek(&mut self, stream: f64, position: f64, is_handled: bool) -> ExecResult<f64> {
        let previous = self.access_stream(stream, is_handled, |streams, stream| {
            streams.seek(stream, (position as u32).max(1))
        })?;
        Ok(previous.map_or_else(to_number, f64::from))
    }

    /// Closes a stream, and returns its error code.
    pub fn close(&mut self, stream: f64, is_handled: bool) -> ExecResult<f64> {
        let closed = self.access_stream(stream, is_handled, DataStreams::close)?;
        Ok(to_number(closed.unwrap_or_else(|code| code)))
    }

    /// Executes CLOSE, and stores the error code in `parameter`. Returns true on an error.
    pub fn close_into(
        &mut self,
        stream: f64,
        parameter: Option<Slot>,
        is_handled: bool,
    ) -> ExecResult<bool> {
        let code = self.close(stream, is_handled)?;
        parameter
            .map_or(Ok(()), |parameter| self.set_parameter(parameter, code))
            .map(|()| code != 0.0)
    }

    /// Saves the open streams when a run returns. If the run `has_failed` already, that error is kept
    /// and a failure here is a warning.
    pub(crate) fn flush_streams(&mut self, has_failed: bool) -> ExecResult {
        if self.data_streams.flush().is_ok() {
            return Ok(());
        }
        self.cursor.evaluating_block = crate::language::Block::NONE;
        self.fail_or_warn(has_failed, Warning::UnsavedAfterFailure, StreamFailure::Flush.into())
    }
}
