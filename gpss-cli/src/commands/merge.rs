//! `gpss merge`: combines the parts of an experiment.

use std::fmt::Display;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use gpss::experiment::Results;

use crate::args::experiment::QueryArgs;
use crate::args::formats::ResultFormat;
use crate::failure::{CommandResult, ExitStatus, Failure};
use crate::output::experiment::{ExperimentOutcome, Measurements, ResultWriter};

/// Merges the parts at `paths`, which must not be empty, and writes the results in `format`.
pub(super) fn merge_parts(
    paths: &[PathBuf],
    format: ResultFormat,
    query_args: &QueryArgs,
) -> CommandResult {
    let mut results = read_part(&paths[0])?;
    for path in &paths[1..] {
        results
            .merge(read_part(path)?)
            .map_err(|error| Failure::from(error).with_file_name(&path.display().to_string()))?;
    }
    let title = results.title().to_owned();
    let mut writer = ResultWriter::new(format, query_args, results.get_sweeps());
    let outcome = ExperimentOutcome { measurements: Measurements::Grid(results), early_stop: None };
    writer.write_outcome(&title, Ok(outcome))
}

fn read_part(path: &Path) -> Result<Results, Failure> {
    let to_failure = |cause: &dyn Display| {
        ExitStatus::InvalidUsage.with_message(format!("cannot read {}: {cause}", path.display()))
    };
    let file = File::open(path).map_err(|error| to_failure(&error))?;
    serde_json::from_reader(BufReader::new(DecodeReaderBytes::new(file)))
        .map_err(|error| to_failure(&format!("not a complete `--format part` file ({error})")))
}
