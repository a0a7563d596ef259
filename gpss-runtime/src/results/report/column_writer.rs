//! Formats columns of text and numbers. A report can have a million rows, so output is buffered,
//! and numbers bypass `core::fmt`.

use core::fmt::{self, Write};

use arrayvec::ArrayString;

use crate::language::{Label, Value, round_scaled};

const BUFFER_BYTES: usize = 8192;

/// A buffered column writer. It records the first write error, so that calls can be chained.
pub(super) struct ColumnWriter<'a> {
    out: &'a mut dyn Write,
    /// Filled with spaces from `len` on.
    buffer: [u8; BUFFER_BYTES],
    len: usize,
    /// The heading to write before the next row. A section with no rows is omitted.
    heading: Option<&'static str>,
    /// The number of decimals of a real number.
    precision: u32,
    status: fmt::Result,
}

impl<'a> ColumnWriter<'a> {
    pub(super) fn new(out: &'a mut dyn Write, precision: u32) -> Self {
        Self { out, precision, buffer: [b' '; BUFFER_BYTES], len: 0, heading: None, status: Ok(()) }
    }

    pub(super) fn get_status(&self) -> fmt::Result {
        self.status
    }

    pub(super) fn finish(&mut self) -> fmt::Result {
        let written = &mut self.buffer[..core::mem::take(&mut self.len)];
        let text = str::from_utf8(written).map_err(|_| fmt::Error);
        self.status = self.status.and(text).and_then(|text| self.out.write_str(text));
        written.fill(b' ');
        self.status
    }

    #[inline]
    pub(super) fn write_text(&mut self, text: &str) -> &mut Self {
        match self.buffer.get_mut(self.len..self.len + text.len()) {
            Some(destination) => {
                destination.copy_from_slice(text.as_bytes());
                self.len += text.len();
            }
            None => self.status = self.finish().and_then(|()| self.out.write_str(text)),
        }
        self
    }

    pub(super) fn set_heading(&mut self, heading: &'static str) {
        self.heading = Some(heading);
    }

    pub(super) fn begin_row(&mut self) -> &mut Self {
        if let Some(heading) = self.heading.take() {
            self.write_text("\n\n").write_text(heading).end_row();
        }
        self
    }

    pub(super) fn begin_entity_row(&mut self, label: Label<'_>) -> &mut Self {
        self.begin_row().write_spaces(1).write_left(16, label)
    }

    pub(super) fn end_row(&mut self) {
        self.write_text("\n");
    }

    #[inline]
    pub(super) fn write_spaces(&mut self, count: usize) -> &mut Self {
        if self.len + count > BUFFER_BYTES {
            self.status = self.finish();
        }
        self.len += count;
        self
    }

    pub(super) fn write_left(&mut self, width: usize, label: Label<'_>) -> &mut Self {
        let mut digits = itoa::Buffer::new();
        let (letters, text) = match label {
            Label::Name(name) => ("", name),
            Label::Number(number) => ("", digits.format(number)),
            Label::Typed(letters, number) => (letters, digits.format(number)),
            Label::Member(name, index) => {
                let (index, width) =
                    (digits.format(index), width.saturating_sub(name.chars().count() + 2));
                let writer =
                    self.write_text(name).write_text("[").write_text(index).write_text("]");
                return writer.write_spaces(width.saturating_sub(index.len()));
            }
        };
        self.write_text(letters)
            .write_text(text)
            .write_spaces(width.saturating_sub(letters.len() + text.chars().count()))
    }

    #[inline]
    pub(super) fn write_right(&mut self, width: usize, digits: &str) -> &mut Self {
        self.write_spaces(width.saturating_sub(digits.len())).write_text(digits)
    }

    /// Writes a space, then `digits` right-aligned in `width` characters.
    #[inline]
    fn write_column(&mut self, width: usize, digits: &str) -> &mut Self {
        self.write_right(width.max(digits.len()) + 1, digits)
    }

    #[inline]
    pub(super) fn write_count(&mut self, width: usize, count: impl Into<i128>) -> &mut Self {
        self.write_column(width, itoa::Buffer::new().format(count.into() as i64))
    }

    #[inline]
    pub(super) fn write_real(&mut self, width: usize, number: f64) -> &mut Self {
        self.write_decimal(width, self.precision, number)
    }

    #[inline]
    pub(super) fn write_decimal(&mut self, width: usize, precision: u32, number: f64) -> &mut Self {
        let scale = 10u32.pow(precision);
        let Some(rounded) = round_scaled(number.abs(), precision, scale) else {
            let mut digits = Digits::new();
            self.status = self.status.and(write!(digits, "{number:.0$}", precision as usize));
            return self.write_column(width, &digits);
        };
        let (mut digits, precision) = (itoa::Buffer::new(), precision as usize);
        // The leading 1 preserves the leading zeros of a number below 1.
        let digits = &digits
            .format(rounded + if rounded < scale.into() { 10 * u64::from(scale) } else { 0 })
            [usize::from(rounded < scale.into())..];
        let (integer_part, fraction) = digits.split_at(digits.len() - precision);
        self.write_spaces(1 + width.saturating_sub(digits.len() + 1 + usize::from(number < 0.0)));
        if number < 0.0 {
            self.write_text("-");
        }
        self.write_text(integer_part).write_text(".").write_text(fraction)
    }

    pub(super) fn write_value(&mut self, width: usize, value: &Value) -> &mut Self {
        match value {
            Value::Number(number) => self.write_real(width, *number),
            Value::Unspecified => self.write_column(width, "UNSPECIFIED"),
            Value::Text(text) => self
                .write_spaces(1 + width.saturating_sub(text.chars().count() + 2))
                .write_text("\"")
                .write_text(text)
                .write_text("\""),
        }
    }

    /// Writes a value of a savevalue or matrix, where zero has no decimals.
    pub(super) fn write_stored_value(&mut self, width: usize, value: &Value) -> &mut Self {
        if *value == Value::Number(0.0) {
            self.write_column(width, "0")
        } else {
            self.write_value(width, value)
        }
    }
}

/// A buffer for the largest `f64` in fixed-point notation.
type Digits = ArrayString<320>;

#[test]
fn decimal_rounds_half_away_from_zero() {
    let cases = [
        (0.0625, 3, "0.063"),
        (-0.0625, 3, "-0.063"),
        (3.125, 2, "3.13"),
        (1.0005, 3, "1.000"),
        (0.0005, 3, "0.001"),
        (0.00049, 3, "0.000"),
        (99.9996, 3, "100.000"),
        (20_000_000_000.123_4, 3, "20000000000.123"),
        (1e20, 3, "100000000000000000000.000"),
    ];
    for (number, precision, expected) in cases {
        let mut text = std::string::String::new();
        ColumnWriter::new(&mut text, 3).write_decimal(7, precision, number).finish().unwrap();
        assert_eq!(text, std::format!(" {expected:>7}"));
    }
}
