//! The bounded, inline string type.

use core::borrow::Borrow;
use core::fmt;
use core::ops::Deref;
use core::str::FromStr;

use arrayvec::ArrayString;

use crate::language::{ErrorKind, Fault, ValueError};

/// The maximum length of a string, in bytes of UTF-8.
pub const MAX_TEXT_BYTES: usize = 255;

/// A GPSS string: at most 255 bytes of UTF-8, stored inline. It dereferences to [`str`].
///
/// # Examples
///
/// ```
/// # use gpss_runtime::{ErrorKind, Text};
/// let text: Text = "Lathe 2".parse()?;
/// assert_eq!(text, "Lathe 2");
/// assert!(text.starts_with("Lathe"));
///
/// let error = "x".repeat(256).parse::<Text>().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::StringTooLong);
/// # Ok::<(), gpss_runtime::ValueError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(ArrayString<MAX_TEXT_BYTES>);

pub(super) fn to_length_fault<E>(_: E) -> Fault {
    ErrorKind::StringTooLong.with_value(MAX_TEXT_BYTES as f64)
}

impl Text {
    /// Creates an empty string.
    #[inline]
    pub fn new() -> Self {
        Self(ArrayString::new())
    }

    /// Returns the contents as a string slice.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    #[inline]
    pub(super) fn try_push(&mut self, character: char) -> Result<(), Fault> {
        self.0.try_push(character).map_err(to_length_fault)
    }

    #[inline]
    pub(super) fn try_push_str(&mut self, suffix: &str) -> Result<(), Fault> {
        self.0.try_push_str(suffix).map_err(to_length_fault)
    }
}

impl TryFrom<&str> for Text {
    type Error = ValueError;

    /// Copies `text`. Fails with [`ErrorKind::StringTooLong`] if it exceeds 255 bytes.
    #[inline]
    fn try_from(text: &str) -> Result<Self, ValueError> {
        ArrayString::from(text).map(Self).map_err(|error| ValueError(to_length_fault(error)))
    }
}

impl FromStr for Text {
    type Err = ValueError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, ValueError> {
        text.try_into()
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Text {
    #[inline]
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for Text {
    #[inline]
    fn borrow(&self) -> &str {
        self
    }
}

macro_rules! impl_string_equality {
    ($($left:ty, $right:ty;)*) => {$(
        impl PartialEq<$right> for $left {
            #[inline]
            fn eq(&self, other: &$right) -> bool {
                self[..] == other[..]
            }
        }
    )*};
}

impl_string_equality! {
    Text, str;
    Text, &str;
    str, Text;
    &str, Text;
}

impl fmt::Write for Text {
    /// Appends `suffix`. Fails, and appends nothing, if the result would exceed 255 bytes.
    #[inline]
    fn write_str(&mut self, suffix: &str) -> fmt::Result {
        self.0.write_str(suffix)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

#[cfg(test)]
mod tests {
    use std::format;

    use super::*;

    #[test]
    fn length_limit_counts_bytes() {
        let longest = "é".repeat(127) + "x";
        assert_eq!(Text::try_from(longest.as_str()).unwrap(), *longest);
        let error = Text::try_from("é".repeat(128).as_str()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::StringTooLong);
    }

    #[test]
    fn formats_and_compares_as_str() {
        let text: Text = "a\"b".parse().unwrap();
        assert_eq!(format!("{text:>5} {text:?}"), r#"  a"b "a\"b""#);
        assert_eq!("a\"b", text);
        assert_ne!(text, "a");
    }
}
