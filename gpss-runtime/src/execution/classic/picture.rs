//! PUTPIC: lines of text in which `***` and `**.**` stand for values.

use core::fmt::{self, Write as _};

use arrayvec::ArrayString;

use crate::execution::{ExecResult, Simulation};
use crate::interface::{DataStreams, Host, Layout, StreamError};
use crate::language::{Value, round_scaled};

/// Splits `line` into the text before its first field, that field, and the remainder.
fn split_at_field(line: &str) -> Option<(&str, &str, &str)> {
    let start = line.find('*')?;
    // A point after a word, or in a row of points, is punctuation.
    let is_punctuation =
        |text: &str| text.ends_with(char::is_alphanumeric) || text.trim_end().ends_with('.');
    let is_fraction = line[..start].strip_suffix('.').is_some_and(|text| !is_punctuation(text));
    let (before, from_field) = line.split_at(start - usize::from(is_fraction));
    let after = from_field.trim_start_matches('*');
    let decimals = after.strip_prefix('.').filter(|decimals| decimals.starts_with('*'));
    let after = decimals.map_or(after, |decimals| decimals.trim_start_matches('*'));
    Some((before, &from_field[..from_field.len() - after.len()], after))
}

/// Returns the number of fields in `picture`.
pub fn count_picture_fields(picture: &str) -> usize {
    core::iter::successors(split_at_field(picture), |(.., rest)| split_at_field(rest)).count()
}

/// Rounds `number` to `decimals` as a report does, since Rust's formatter rounds a tie to even.
fn round_to_decimals(number: f64, decimals: u32) -> f64 {
    let rounded = 10u32.checked_pow(decimals).and_then(|scale| {
        let scaled =
            round_scaled(number.abs(), decimals, scale).filter(|&scaled| scaled < 1 << 53)?;
        Some(scaled as f64 / f64::from(scale))
    });
    rounded.unwrap_or(number).copysign(number) + 0.0
}

/// A picture line and the values of its fields. Fields without a value are written unchanged.
struct FormattedLine<'a>(&'a str, &'a [Value]);

impl fmt::Display for FormattedLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = self.0;
        for value in self.1 {
            let Some((before, field, after)) = split_at_field(rest) else { break };
            let (width, precision) =
                (field.len(), field.split_once('.').map_or(0, |parts| parts.1.len()));
            // Rust's formatter rejects a width or precision above 65535.
            let (width, precision) = (width.min(999), precision.min(99));
            match value {
                &Value::Number(number) => {
                    let (number, mut text) =
                        (round_to_decimals(number, precision as u32), ArrayString::<1024>::new());
                    write!(text, "{number:width$.precision$}")?;
                    match text.split_once("0.").filter(|_| field.starts_with('.')) {
                        Some((sign @ ("" | "-"), digits)) => write!(f, "{before}{sign}.{digits}")?,
                        _ => write!(f, "{before}{text}")?,
                    }
                }
                _ => write!(f, "{before}{value:width$}")?,
            }
            rest = after;
        }
        f.write_str(rest)
    }
}

impl<S: Layout> Simulation<S> {
    /// Writes `picture`, formatted with `values`, to `file` or else to the journal. Returns 0.
    pub fn put_picture(
        &mut self,
        file: Option<&str>,
        picture: &str,
        mut values: &[Value],
    ) -> ExecResult<f64> {
        for line in picture.split('\n') {
            let filled = FormattedLine(line, values);
            values = values.get(count_picture_fields(line)..).unwrap_or_default();
            match file {
                Some(file) => {
                    let written = self.data_streams.append_line(file, format_args!("{filled}"));
                    self.check(written.map_err(StreamError::to_fault))?;
                }
                None => self.host.journal(format_args!("{filled}")),
            }
        }
        Ok(0.0)
    }
}
