//! Arrays of entities. Their members are ordinary entities, in a range of numbers of their own.

use crate::language::index::indices;

/// The maximum number of members of an array.
pub const MAX_ARRAY_LEN: u32 = 65_000;

/// The maximum number of arrays in a model.
pub const MAX_ARRAYS: usize = 10_000;

/// Members are numbered from here on, far above the numbers of names.
const FIRST_NUMBER: u32 = 1 << 30;
const INDEX_BITS: u32 = 16;

indices! {
    /// The index of an array among the ARRAY statements of a model.
    pub ArrayId(u16);
}

/// Returns the entity number of the member at `index`, which must be within its array. `base` is the
/// number before the first member.
#[inline(always)]
pub fn to_member_number(base: u32, index: f64) -> f64 {
    f64::from(base) + index
}

impl ArrayId {
    /// Returns the entity number of the member at `index`, which is from 1. No member has the number
    /// of an `index` above [`MAX_ARRAY_LEN`].
    pub const fn get_member_number(self, index: u32) -> u32 {
        let index = if index > MAX_ARRAY_LEN { MAX_ARRAY_LEN + 1 } else { index };
        FIRST_NUMBER + ((self.0 as u32) << INDEX_BITS) + index
    }

    /// Returns the array and the index that `number` stands for, if a model has that array.
    pub fn from_member_number(number: u32) -> Option<(Self, u32)> {
        let offset = number.checked_sub(FIRST_NUMBER)?;
        Some((Self((offset >> INDEX_BITS) as u16), offset % (1 << INDEX_BITS)))
    }
}
