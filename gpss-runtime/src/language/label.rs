//! The name or number that identifies an entity in results.

use core::fmt;

/// The name or number that identifies an entity in a report or a lookup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Label<'a> {
    /// An entity name. Reports use upper case; lookups are case-insensitive.
    Name(&'a str),
    /// An entity number.
    Number(u32),
    /// The class letters and number of a typed entity in a classic model, such as `XH3`. A lookup
    /// also accepts this form as a name.
    Typed(&'static str, u32),
    /// The name of an array and the index of a member, such as `TILL[2]`. A lookup also accepts this
    /// form as a name.
    Member(&'a str, u32),
}

impl<'a> From<&'a str> for Label<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl From<u32> for Label<'_> {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Member(name, index) => {
                let width = name.chars().count() + index.checked_ilog10().unwrap_or(0) as usize + 3;
                let padding = f.width().unwrap_or(0).saturating_sub(width);
                let [before, after] = match f.align() {
                    Some(fmt::Alignment::Right) => [padding, 0],
                    Some(fmt::Alignment::Center) => [padding / 2, padding.div_ceil(2)],
                    Some(fmt::Alignment::Left) | None => [0, padding],
                };
                write!(f, "{:before$}{name}[{index}]{:after$}", "", "")
            }
            Self::Typed(letters, number) => {
                let mut text = arrayvec::ArrayString::<16>::new();
                fmt::Write::write_fmt(&mut text, format_args!("{letters}{number}"))?;
                f.pad(&text)
            }
        }
    }
}
