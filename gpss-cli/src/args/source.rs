//! The flags that control how a model is read and checked.

use std::path::PathBuf;

use clap::{Args, value_parser};
use gpss_compiler::{Category, Code, Encoding, Options};

use crate::args::values::{parse_assignment, parse_number};

#[derive(Debug, Args)]
#[command(next_help_heading = "Model options")]
pub(crate) struct SourceArgs {
    /// Encoding of plain text files, such as windows-1251 [default: utf-8]
    #[arg(long)]
    pub(crate) encoding: Option<Encoding>,
    /// GPSS dialect: world, v (GPSS V and GPSS/360) or h (GPSS/H) [default: world]
    #[arg(long)]
    dialect: Option<gpss_compiler::Dialect>,
    /// Allow INCLUDE and OPEN to access this directory, which must contain the model's directory
    #[arg(long = "reach", value_name = "DIRECTORY")]
    pub(crate) sandbox_root: Option<PathBuf>,
    /// Fill a FUNCTION or an array from a CSV column, such as Rates=calls.csv:rate, or from a list, such as Roster=3,5,4
    #[arg(long, value_name = "NAME=FILE[:COLUMN]", value_parser = parse_data_binding)]
    pub(crate) data: Vec<DataBinding>,
    /// Suppress these diagnostics
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_allowed_code)]
    allow: Vec<Code>,
    /// Treat these warnings as errors
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    deny: Vec<Code>,
    /// Maximum number of live transactions
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1 << 30))]
    capacity: Option<u32>,
    /// Maximum number of entities of one kind, when their numbers are computed
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=65_000))]
    entities: Option<u16>,
    /// Maximum number of steps at one clock time before the run fails as a zero-time loop
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    instant_steps: Option<u64>,
}

/// A parsed `--data`.
#[derive(Clone, Debug)]
pub(crate) struct DataBinding {
    pub(crate) name: String,
    pub(crate) source: DataSource,
}

#[derive(Clone, Debug)]
pub(crate) enum DataSource {
    Values(Vec<f64>),
    /// `columns` are the headings of y, or of x and y. With none, the heading is the binding's name.
    File {
        path: PathBuf,
        columns: Vec<String>,
    },
}

/// Parses `NAME=1,2,3`, `NAME=FILE`, `NAME=FILE:Y` or `NAME=FILE:X:Y`.
fn parse_data_binding(text: &str) -> Result<DataBinding, String> {
    let (name, value) = parse_assignment(text)?;
    if let Ok(values) = value.split(',').map(parse_number).collect() {
        return Ok(DataBinding { name, source: DataSource::Values(values) });
    }
    // The colon of a Windows drive belongs to the path.
    let drive_len =
        if matches!(value.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..]) {
            2
        } else {
            0
        };
    let mut parts = value[drive_len..].split(':');
    let path =
        PathBuf::from(format!("{}{}", &value[..drive_len], parts.next().unwrap_or_default()));
    let columns = Vec::from_iter(parts.map(|column| column.trim().to_owned()));
    if columns.len() > 2 || columns.iter().any(String::is_empty) {
        return Err("expected one or two headings after the file, such as calls.csv:rate or calls.csv:hour:rate".to_owned());
    }
    Ok(DataBinding { name, source: DataSource::File { path, columns } })
}

impl SourceArgs {
    /// Returns `options` with the fields that these flags control replaced.
    pub(crate) fn apply_to_options(&self, options: Options) -> Options {
        Options {
            dialect: self.dialect,
            encoding: self.encoding.unwrap_or_default(),
            allow: self.allow.clone(),
            deny: self.deny.clone(),
            capacity: self.capacity,
            entities: self.entities,
            instant_steps: self.instant_steps,
            ..options
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct CheckArgs {
    /// Downgrade to warnings the errors that GPSS World detects only at run time
    #[arg(long)]
    lenient: bool,
    /// Read a blank between operands as a delimiter, as GPSS World does
    #[arg(long)]
    gpss_world: bool,
}

impl CheckArgs {
    pub(crate) fn to_options(&self) -> Options {
        Options { lenient: self.lenient, world_delimiters: self.gpss_world, ..Options::default() }
    }
}

/// Parses the name of a diagnostic code that `--allow` can suppress.
fn parse_allowed_code(name: &str) -> Result<Code, String> {
    let code: Code = name.parse()?;
    match code.get_category() {
        Category::Fatal => Err(format!("`{name}` is a fatal error, so it cannot be suppressed")),
        _ => Ok(code),
    }
}
