//! Values: numbers, strings, and UNSPECIFIED.
//!
//! No calculation yields a NaN, so a cell is stored as an `f64` in which a NaN means that the value
//! is in the string store, at the same index. Only cells that can hold a string have an item there.

use core::fmt::{self, Display, Write};

use crate::language::{
    ErrorKind, Fault, NumberDisplay, Suffix, Text, parse_number, to_length_fault,
};

/// The value of a parameter, savevalue, matrix element or name.
///
/// # Examples
///
/// ```
/// # use gpss_runtime::{ErrorKind, Value};
/// assert_eq!(Value::string(" 12.5 ")?.number()?, 12.5);
/// assert_eq!(Value::Number(3.0).text()?, "3");
/// assert_eq!(Value::Unspecified.number().unwrap_err().kind(), ErrorKind::Unassigned);
/// # Ok::<(), gpss_runtime::ValueError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "the runtime does not allocate")]
pub enum Value {
    /// No value has been assigned.
    #[default]
    Unspecified,
    /// An integer or a real number.
    Number(f64),
    /// A string of at most 255 bytes.
    Text(Text),
}

/// The error of a conversion to or from a [`Value`] or a [`Text`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueError(pub(super) Fault);

impl ValueError {
    /// Returns the cause of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

impl Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl core::error::Error for ValueError {}

fn create_unspecified_fault() -> Fault {
    ErrorKind::Unassigned.with_message("a variable or element")
}

impl Value {
    /// Creates a string value.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::StringTooLong`] if `text` exceeds 255 bytes.
    pub fn string(text: &str) -> Result<Self, ValueError> {
        Text::try_from(text).map(Self::Text)
    }

    /// Converts the value to a number.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unassigned`] if the value is UNSPECIFIED, [`ErrorKind::NotANumber`] if it is a
    /// string that holds anything but a number and white space, and [`ErrorKind::Overflow`] if that
    /// number is too large for an `f64`.
    pub fn number(&self) -> Result<f64, ValueError> {
        self.coerce_to_number().map_err(ValueError)
    }

    /// Converts the value to a string. A number has up to 16 significant digits.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unassigned`] if the value is UNSPECIFIED.
    pub fn text(&self) -> Result<Text, ValueError> {
        self.coerce_to_text().map_err(ValueError)
    }

    /// Equivalent to [`Self::string`], with the error type of a running model.
    #[doc(hidden)]
    pub fn copy_from_str(text: &str) -> Result<Self, Fault> {
        Self::string(text).map_err(|error| error.0)
    }

    /// Equivalent to [`Self::number`], with the error type of a running model.
    #[doc(hidden)]
    pub fn coerce_to_number(&self) -> Result<f64, Fault> {
        match self {
            Self::Unspecified => Err(create_unspecified_fault()),
            Self::Number(number) => Ok(*number),
            Self::Text(text) => parse_number(text, Suffix::None),
        }
    }

    /// Equivalent to [`Self::text`], with the error type of a running model.
    #[doc(hidden)]
    pub fn coerce_to_text(&self) -> Result<Text, Fault> {
        let mut text = Text::new();
        match self {
            Self::Unspecified => Err(create_unspecified_fault()),
            _ => write!(text, "{self}").map(|()| text).map_err(to_length_fault),
        }
    }

    /// Returns the value of the cell that stores `number` and whose string is `texts[index]`.
    pub(crate) fn from_cell(number: f64, texts: &[Option<Text>], index: usize) -> Self {
        match texts.get(index) {
            _ if !number.is_nan() => Self::Number(number),
            Some(Some(text)) => Self::Text(*text),
            _ => Self::Unspecified,
        }
    }
}

impl From<f64> for Value {
    /// Converts a NaN to [`Value::Unspecified`], and any other number to [`Value::Number`].
    fn from(number: f64) -> Self {
        Self::from_cell(number, &[], 0)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unspecified => f.pad("UNSPECIFIED"),
            Self::Number(number) => NumberDisplay(*number).fmt(f),
            Self::Text(text) => f.pad(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::string::ToString;

    use super::*;

    #[test]
    fn conversion_errors_report_their_kind() {
        let get_kind = |text| Value::string(text).unwrap().number().unwrap_err().kind();
        assert_eq!(get_kind("12kg"), ErrorKind::NotANumber);
        assert_eq!(get_kind("1e999"), ErrorKind::Overflow);
        assert_eq!(Value::Unspecified.text().unwrap_err().kind(), ErrorKind::Unassigned);
        let message = Value::string("12kg").unwrap().number().unwrap_err().to_string();
        assert!(message.contains("12kg"), "{message}");
    }
}
