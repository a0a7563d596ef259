//! The string library. Positions count characters, from 1.

use core::iter::repeat;

use crate::language::{ErrorKind, Fault, Text, Value};

/// A PLUS library procedure that takes or returns a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StringProcedure {
    /// Overwrites part of a string with another that ends at a given position.
    Align,
    /// Concatenates two strings.
    Catenate,
    /// Repeats a string a given number of times.
    Copies,
    /// Returns the name of a value's type.
    DataType,
    /// Returns the position of a substring, or 0 if there is none.
    Find,
    /// Returns a prefix of a given length.
    Left,
    /// Returns the number of characters in a string.
    Length,
    /// Converts a string to lower case.
    Lowercase,
    /// Overwrites part of a string with another that starts at a given position.
    Place,
    /// Concatenates any number of strings.
    PolyCatenate,
    /// Returns a suffix of a given length.
    Right,
    /// Converts a value to a string.
    String,
    /// Compares two strings, and returns -1, 0 or 1.
    StringCompare,
    /// Returns the substring with a given position and length.
    Substring,
    /// Removes leading and trailing spaces and tabs.
    Trim,
    /// Converts a string to upper case.
    Uppercase,
    /// Converts a string to a number.
    Value,
    /// Returns the word at a given position among the words of a string.
    Word,
}

fn collect_text(characters: impl IntoIterator<Item = char>) -> Result<Value, Fault> {
    let mut text = Text::new();
    characters.into_iter().try_for_each(|character| text.try_push(character))?;
    Ok(Value::Text(text))
}

/// Returns `source` overwritten with `insert` from the 0-based `start`, which may be negative.
fn overwrite_text(insert: &str, source: &str, start: i64) -> Result<Value, Fault> {
    let to_len = |number: i64| usize::try_from(number.max(0)).unwrap_or(usize::MAX);
    let insert = insert.chars().skip(to_len(start.saturating_neg()));
    let end = to_len(start).saturating_add(insert.clone().count());
    collect_text(
        source
            .chars()
            .chain(repeat(' '))
            .take(to_len(start))
            .chain(insert)
            .chain(source.chars().skip(end)),
    )
}

fn get_data_type(value: &Value) -> &'static str {
    match *value {
        Value::Unspecified => "UNSPECIFIED",
        Value::Text(_) => "STRING",
        Value::Number(number) if f64::from(number as i32) == number => "INTEGER",
        Value::Number(_) => "REAL",
    }
}

impl StringProcedure {
    /// Returns the number of arguments, or `None` if the procedure is variadic.
    pub const fn get_arity(self) -> Option<usize> {
        match self {
            Self::PolyCatenate => None,
            Self::Align | Self::Place | Self::Substring => Some(3),
            Self::Catenate
            | Self::Copies
            | Self::Find
            | Self::Left
            | Self::Right
            | Self::StringCompare
            | Self::Word => Some(2),
            Self::DataType
            | Self::Length
            | Self::Lowercase
            | Self::String
            | Self::Trim
            | Self::Uppercase
            | Self::Value => Some(1),
        }
    }

    /// Returns true if the procedure's result is a string.
    pub const fn returns_text(self) -> bool {
        !matches!(self, Self::Find | Self::Length | Self::StringCompare | Self::Value)
    }

    /// Returns the indices of the numeric arguments.
    pub(crate) const fn get_numeric_arguments(self) -> core::ops::Range<usize> {
        match self {
            Self::Value => 0..1,
            Self::Copies | Self::Left | Self::Right | Self::Word => 1..2,
            Self::Substring => 1..3,
            Self::Align | Self::Place => 2..3,
            Self::Catenate
            | Self::DataType
            | Self::Find
            | Self::Length
            | Self::Lowercase
            | Self::PolyCatenate
            | Self::String
            | Self::StringCompare
            | Self::Trim
            | Self::Uppercase => 0..0,
        }
    }

    /// Calls the procedure. `numbers` holds the converted numeric arguments, at the same indices as
    /// in `arguments`.
    pub(crate) fn apply(self, arguments: &[Value], numbers: [f64; 3]) -> Result<Value, Fault> {
        let get_argument = |index: usize| {
            arguments.get(index).ok_or(
                ErrorKind::BadArgument.with_message("an argument of a string procedure is missing"),
            )
        };
        let get_text = |index| get_argument(index)?.coerce_to_text();
        let get_size = |index: usize| numbers[index] as usize;
        let count_characters = |text: &str| text.chars().count();
        match self {
            Self::Align => overwrite_text(
                &get_text(0)?,
                &get_text(1)?,
                (numbers[2] - count_characters(&get_text(0)?) as f64) as i64,
            ),
            Self::Place => overwrite_text(&get_text(0)?, &get_text(1)?, (numbers[2] - 1.0) as i64),
            Self::Catenate | Self::PolyCatenate | Self::String => {
                let mut joined = Text::new();
                for argument in arguments {
                    joined.try_push_str(&argument.coerce_to_text()?)?;
                }
                Ok(Value::Text(joined))
            }
            Self::Copies => collect_text(
                get_text(0)?
                    .chars()
                    .cycle()
                    .take(count_characters(&get_text(0)?).saturating_mul(get_size(1))),
            ),
            Self::DataType => Value::copy_from_str(get_data_type(get_argument(0)?)),
            Self::Find => {
                let haystack = get_text(1)?;
                let position = haystack
                    .find(get_text(0)?.as_str())
                    .map_or(0, |byte| count_characters(&haystack[..byte]) + 1);
                Ok(Value::Number(position as f64))
            }
            Self::Left => collect_text(get_text(0)?.chars().take(get_size(1))),
            Self::Right => collect_text(
                get_text(0)?
                    .chars()
                    .skip(count_characters(&get_text(0)?).saturating_sub(get_size(1))),
            ),
            Self::Substring => collect_text(
                get_text(0)?.chars().skip(get_size(1).saturating_sub(1)).take(get_size(2)),
            ),
            Self::Length => Ok(Value::Number(count_characters(&get_text(0)?) as f64)),
            Self::Lowercase => collect_text(get_text(0)?.chars().flat_map(char::to_lowercase)),
            Self::Uppercase => collect_text(get_text(0)?.chars().flat_map(char::to_uppercase)),
            Self::Trim => Value::copy_from_str(get_text(0)?.trim_matches([' ', '\t'])),
            Self::Word => {
                let (text, position) = (get_text(0)?, get_size(1).checked_sub(1));
                Value::copy_from_str(
                    position
                        .and_then(|position| text.split_whitespace().nth(position))
                        .unwrap_or(""),
                )
            }
            Self::StringCompare => {
                Ok(Value::Number(f64::from(get_text(0)?.cmp(&get_text(1)?) as i8)))
            }
            Self::Value => Ok(Value::Number(numbers[0])),
        }
    }
}
