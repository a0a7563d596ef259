//! The view of an array of entities.

use core::fmt;

use super::{Key, Report};
use crate::language::{ArrayId, MAX_ARRAY_LEN};

/// The members of an `ARRAY`, as views of the type `T`. Indices start at 1, as in the model.
///
/// # Examples
///
/// ```
/// gpss::gpss! {
///     model Shop {
///         Till ARRAY 3
///         GENERATE 10
///         SEIZE Till[2]
///         ADVANCE 4
///         RELEASE Till[2]
///         TERMINATE 1
///     }
/// }
///
/// let mut shop = Shop::seeded(0);
/// shop.start(5)?;
/// let tills = shop.facilities().till;
/// assert!(tills.iter().map(|till| till.entries()).eq([0, 5, 0]));
/// assert_eq!(tills.get(2).unwrap().average_time(), 4.0);
/// # Ok::<(), gpss::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Array<'a, T> {
    pub(super) report: Report<'a>,
    pub(super) array: ArrayId,
    pub(super) create_view: fn(Report<'a>, Key) -> T,
}

impl<'a, T> Array<'a, T> {
    /// Returns the number of members.
    pub fn len(&self) -> usize {
        let name = self.report.get_state().metadata.get_arrays().get(self.array.index());
        let len = name.and_then(|&name| self.report.get_key_number(Key::Name(name)));
        len.unwrap_or(0).min(MAX_ARRAY_LEN) as usize
    }

    /// Returns true if the array has no members, because its ARRAY has failed or is after a START.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the member at `index`, which is from 1, or `None` if that is out of range.
    pub fn get(&self, index: usize) -> Option<T> {
        self.iter().nth(index.checked_sub(1)?)
    }

    /// Iterates over the members in order of index, including those that were never used.
    pub fn iter(&self) -> Members<'a, T> {
        let [first, last] = [1, self.len() as u32].map(|index| self.array.get_member_number(index));
        Members { report: self.report, numbers: first..last + 1, create_view: self.create_view }
    }
}

impl<'a, T> IntoIterator for Array<'a, T> {
    type Item = T;
    type IntoIter = Members<'a, T>;

    fn into_iter(self) -> Members<'a, T> {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &Array<'a, T> {
    type Item = T;
    type IntoIter = Members<'a, T>;

    fn into_iter(self) -> Members<'a, T> {
        self.iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for Array<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

/// The iterator of [`Array::iter`].
#[derive(Clone, Debug)]
pub struct Members<'a, T> {
    report: Report<'a>,
    numbers: core::ops::Range<u32>,
    create_view: fn(Report<'a>, Key) -> T,
}

impl<T> Iterator for Members<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.nth(0)
    }

    fn nth(&mut self, skipped_count: usize) -> Option<T> {
        let number = self.numbers.nth(skipped_count)?;
        Some((self.create_view)(self.report, Key::Number(number)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.numbers.size_hint()
    }
}

impl<T> ExactSizeIterator for Members<'_, T> {}
