//! Formats results, diagnostics and errors, and writes them to standard output and standard error.

mod csv;
pub(crate) mod diagnostics;
pub(crate) mod diagram;
pub(crate) mod experiment;
mod html;
mod json;
pub(crate) mod run;
pub(crate) mod sink;
pub(crate) mod terminal;
mod text;

use std::io;

use crate::args::formats::ResultFormat;
use crate::output::csv::CsvSink;
use crate::output::html::HtmlSink;
use crate::output::json::JsonSink;
use crate::output::sink::ResultSink;
use crate::output::text::TextSink;

/// Returns the sink that writes single runs in `format`. `is_batch` is true for several models.
pub(crate) fn create_sink(format: ResultFormat, is_batch: bool) -> io::Result<Box<dyn ResultSink>> {
    Ok(match format {
        ResultFormat::Text => Box::new(TextSink { is_batch }),
        ResultFormat::Json => Box::new(JsonSink::default()),
        ResultFormat::Csv => Box::new(CsvSink::new()?),
        ResultFormat::Html => Box::new(HtmlSink::default()),
        ResultFormat::Part => {
            unreachable!("`{format:?}` makes the run an experiment")
        }
    })
}
