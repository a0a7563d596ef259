//! The types of parameters, savevalues, matrices and ampervariables.

use crate::language::{ErrorKind, Fault, Kind, Label, truncate};

/// Each width is numbered independently, so an entity number stores its width from this bit up.
const TAG_SHIFT: u32 = 27;

/// The numeric type of a cell in a classic model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    /// `PF`, `XF` and `MX`: an `i32`.
    Fullword,
    /// `PH`, `XH` and `MH`: an `i16`.
    Halfword,
    /// `PB`, `XB` and `MB`: an `i8`.
    Byte,
    /// `PL`, `XL` and `ML`: an `f32`.
    Float,
    /// An INTEGER ampervariable: an `i32` that CLEAR preserves.
    Integer,
    /// Any other ampervariable, which CLEAR also preserves.
    Real,
}

impl Width {
    /// The widths that a parameter can have.
    pub const PARAMETER_WIDTHS: [Self; 4] =
        [Self::Fullword, Self::Halfword, Self::Byte, Self::Float];
    /// The maximum entity number of each width.
    pub const MAX_NUMBER: u32 = (1 << TAG_SHIFT) - 1;

    /// Returns the width that the tagged entity `number` encodes.
    pub fn from_tagged_number(number: u32) -> Self {
        match number >> TAG_SHIFT {
            4 => Self::Integer,
            bits => Self::PARAMETER_WIDTHS.get(bits as usize).copied().unwrap_or(Self::Real),
        }
    }

    /// Returns the entity `number` tagged with this width.
    pub const fn tag_number(self, number: u32) -> u32 {
        (self as u32) << TAG_SHIFT | number
    }

    /// Tags a computed `number` with this width. Fails unless it is from 1 to `max`.
    #[inline(always)]
    pub(crate) fn tag_computed_number(self, number: f64, max: u32) -> Result<f64, Fault> {
        if number >= 1.0 && number < f64::from(max) + 1.0 {
            return Ok(self.tag_number(number as u32).into());
        }
        let rule = match max {
            Self::MAX_NUMBER => "an entity number must be from 1 to 134217727",
            _ => {
                "a parameter number must be within the count that a GENERATE declares for its type"
            }
        };
        Err(ErrorKind::ValueOutOfRange.with_message(rule).with_value(number))
    }

    /// Returns true if the width holds only integers.
    pub const fn is_integer(self) -> bool {
        !matches!(self, Self::Float | Self::Real)
    }

    pub(crate) const fn is_ampervariable(self) -> bool {
        matches!(self, Self::Integer | Self::Real)
    }

    /// Converts `number` to this width. Fails if it is out of range.
    #[inline(always)]
    pub fn narrow_value(self, number: f64) -> Result<f64, Fault> {
        let (max, rule) = match self {
            Self::Fullword | Self::Integer => {
                (i32::MAX.into(), "a fullword must be within ±2147483647")
            }
            Self::Halfword => (i16::MAX.into(), "a halfword must be within ±32767"),
            Self::Byte => (i8::MAX.into(), "a byte must be within ±127"),
            Self::Float => (f32::MAX.into(), "a float must be within ±3.4E38"),
            Self::Real => return Ok(number),
        };
        let narrowed = if self.is_integer() { truncate(number) } else { (number as f32).into() };
        if narrowed.abs() <= max {
            Ok(narrowed)
        } else {
            Err(ErrorKind::ValueOutOfRange.with_message(rule).with_value(number))
        }
    }

    /// Returns the class letters of the SNA that reads an entity of `kind` and this width, or
    /// `None` if the entity is labelled by its number alone.
    fn get_sna_prefix(self, kind: Kind) -> Option<&'static str> {
        let prefixes = match kind {
            Kind::Parameter => ["PF", "PH", "PB", "PL"],
            Kind::Savevalue => ["", "XH", "XB", "XL"],
            Kind::Matrix => ["", "MH", "MB", "ML"],
            Kind::Variable => ["", "", "BV", ""],
            _ => return None,
        };
        prefixes.get(self as usize).copied().filter(|letters| !letters.is_empty())
    }

    /// Returns the label, such as `XH3`, of the entity of `kind` with the tagged `number`.
    pub fn get_label(kind: Kind, number: u32) -> Label<'static> {
        let letters = Self::from_tagged_number(number).get_sna_prefix(kind);
        letters.map_or(Label::Number(number), |letters| {
            Label::Typed(letters, number & Self::MAX_NUMBER)
        })
    }

    /// Returns the tagged number of the entity of `kind` that is labelled `letters` and `number`.
    pub(crate) fn resolve_label(kind: Kind, letters: &str, number: u32) -> Option<u32> {
        let has_prefix = |width: &Self| {
            width.get_sna_prefix(kind).is_some_and(|prefix| prefix.eq_ignore_ascii_case(letters))
        };
        let width = Self::PARAMETER_WIDTHS.into_iter().find(has_prefix)?;
        (number <= Self::MAX_NUMBER).then(|| width.tag_number(number))
    }
}
