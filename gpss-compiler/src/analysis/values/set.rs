//! The abstract domain: a small set of values, or unknown.

use std::collections::BTreeSet;

use gpss_runtime::{Binary, Name, to_entity_number};

use crate::model::Identity;

/// A larger set is widened to unknown.
const MAX_SET_SIZE: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Values {
    /// True if the value can be any number. The sets are then empty.
    pub(crate) any: bool,
    /// The sorted bit patterns. Cargo does not optimise a macro, and a vector is then by far the
    /// fastest set.
    numbers: Vec<u64>,
    /// The names whose system numbers are in the set.
    pub(crate) names: BTreeSet<Name>,
    /// True if the value can be a string, or UNSPECIFIED where a string is allowed.
    pub(crate) text: bool,
}

impl Values {
    pub(super) fn new_unknown() -> Self {
        Self { any: true, ..Self::default() }
    }

    pub(super) fn new_text() -> Self {
        Self::new_unknown_with_text(true)
    }

    pub(super) fn from_name(name: Name) -> Self {
        Self { names: [name].into(), ..Self::default() }
    }

    pub(super) fn new_unspecified() -> Self {
        Self { text: true, ..Self::default() }
    }

    /// Returns the set of all numbers, and of all strings if `text` is true.
    pub(super) fn new_unknown_with_text(text: bool) -> Self {
        Self { text, ..Self::new_unknown() }
    }

    pub(super) fn from_numbers(numbers: impl IntoIterator<Item = f64>) -> Self {
        let mut numbers: Vec<u64> =
            numbers.into_iter().map(|number| (number + 0.0).to_bits()).collect();
        numbers.sort();
        numbers.dedup();
        if numbers.len() > MAX_SET_SIZE {
            Self::new_unknown()
        } else {
            Self { numbers, ..Self::default() }
        }
    }

    pub(super) fn from_integer_range(low: f64, high: f64) -> Self {
        if high - low < MAX_SET_SIZE as f64 {
            Self::from_numbers((low as i64..=high as i64).map(|number| number as f64))
        } else {
            Self::new_unknown()
        }
    }

    pub(crate) fn iter_numbers(&self) -> impl Iterator<Item = f64> + Clone {
        self.numbers.iter().map(|&bits| f64::from_bits(bits))
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len() + self.names.len()
    }

    pub(super) fn is_numeric(&self) -> bool {
        !self.any && self.names.is_empty()
    }

    /// Returns the minimum and maximum if all values are known. For an empty set, the minimum
    /// exceeds the maximum.
    pub(crate) fn get_bounds(&self) -> Option<(f64, f64)> {
        self.is_numeric().then(|| {
            self.iter_numbers().fold((f64::MAX, f64::MIN), |(low, high), number| {
                (low.min(number), high.max(number))
            })
        })
    }

    /// Returns the entities that the values select, if all values are known.
    pub(crate) fn to_identities(&self) -> Option<Vec<Identity>> {
        let numbers = self
            .iter_numbers()
            .filter_map(|number| to_entity_number("", number).ok())
            .map(Identity::Number);
        (!self.any).then(|| numbers.chain(self.names.iter().copied().map(Identity::Name)).collect())
    }

    /// Adds `other` to the set. Returns true if the set changed.
    pub(super) fn join(&mut self, other: &Self) -> bool {
        let before = (self.any, self.text, self.numbers.len(), self.names.len());
        self.text |= other.text;
        if !self.any {
            self.add_numbers(&other.numbers);
            self.names.extend(&other.names);
        }
        if other.any || self.len() > MAX_SET_SIZE {
            *self = Self::new_unknown_with_text(self.text);
        }
        before != (self.any, self.text, self.numbers.len(), self.names.len())
    }

    fn add_numbers(&mut self, numbers: &[u64]) {
        if numbers.starts_with(&self.numbers) {
            numbers.clone_into(&mut self.numbers);
        } else if !self.numbers.starts_with(numbers) {
            self.numbers.extend_from_slice(numbers);
            self.numbers.sort();
            self.numbers.dedup();
        }
    }

    pub(super) fn join_all<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut union = Self::default();
        parts.into_iter().for_each(|part| _ = union.join(part));
        union
    }

    pub(super) fn into_numeric(self) -> Self {
        Self { text: false, ..self }
    }

    pub(super) fn apply_binary(operator: Binary, left: &Self, right: &Self) -> Self {
        match (operator, right.get_bounds()) {
            (Binary::Compare(_) | Binary::And | Binary::Or, _) => {
                Self::from_integer_range(0.0, 1.0)
            }
            _ if left.is_numeric()
                && right.is_numeric()
                && left.numbers.len() * right.numbers.len() <= 4 * MAX_SET_SIZE =>
            {
                Self::from_numbers(left.iter_numbers().flat_map(|left| {
                    right.iter_numbers().filter_map(move |right| operator.apply(left, right).ok())
                }))
            }
            (Binary::Remainder, Some((_, high))) => {
                Self::from_integer_range(1.0 - high.trunc(), high.trunc() - 1.0)
            }
            _ => Self::new_unknown(),
        }
    }

    /// Returns the integers from the minimum of `low` to the maximum of `high`.
    pub(super) fn from_bounds(low: &Self, high: &Self) -> Self {
        low.get_bounds()
            .zip(high.get_bounds())
            .map_or_else(Self::new_unknown, |((low, _), (_, high))| {
                Self::from_integer_range(low.trunc(), high.trunc())
            })
    }
}
