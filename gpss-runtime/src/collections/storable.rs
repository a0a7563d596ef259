//! Values that a store of numbers, with a parallel store of strings, can hold.

use crate::collections::Store;
use crate::language::{ErrorKind, Fault, Text, Value};

/// A value that can be stored in a cell: a [`Value`], or an `f64` if the compiler has proved that
/// it is numeric.
pub trait Storable: Copy {
    /// Converts the value to a number. Fails if it is UNSPECIFIED or a non-numeric string.
    fn to_number(&self) -> Result<f64, Fault>;

    /// Returns the string, if the value is one.
    #[inline(always)]
    fn as_text(&self) -> Option<&str> {
        None
    }

    /// Stores the string, if any, in `texts[index]`, and returns the number to store in the cell.
    fn store_in_cell(
        self,
        texts: &mut impl Store<Option<Text>>,
        index: usize,
    ) -> Result<f64, Fault>;
}

impl Storable for f64 {
    #[inline(always)]
    fn to_number(&self) -> Result<f64, Fault> {
        Ok(*self)
    }

    #[inline(always)]
    fn store_in_cell(self, _: &mut impl Store<Option<Text>>, _: usize) -> Result<f64, Fault> {
        Ok(self)
    }
}

impl Storable for Value {
    fn to_number(&self) -> Result<f64, Fault> {
        self.coerce_to_number()
    }

    fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn store_in_cell(
        self,
        texts: &mut impl Store<Option<Text>>,
        index: usize,
    ) -> Result<f64, Fault> {
        match self {
            Self::Number(number) => return Ok(number),
            Self::Text(text) if texts.try_grow_to(index + 1) => texts[index] = Some(text),
            Self::Text(_) => return Err(ErrorKind::OutOfMemory.into()),
            Self::Unspecified => texts.get_mut(index).into_iter().for_each(|text| *text = None),
        }
        Ok(f64::NAN)
    }
}
