//! Typed views of a model's results. An entity that no transaction has reached reads as empty.

mod array;
mod block;
mod chains;
mod entities;
pub(crate) mod error;
mod report;
#[cfg(feature = "serde")]
mod serialize;
mod statistics;
mod transaction;
pub(crate) mod view;

use core::fmt;

pub use crate::language::Label;
pub use array::{Array, Members};
pub use block::Block;
#[doc(hidden)]
pub use block::format_block;
pub use entities::*;
pub(crate) use error::{Error, Explanation};
pub(crate) use error::{FaultContext, format_warning};
#[doc(hidden)]
pub use statistics::{SamplingView, StatisticPosition, is_per_entry_statistic};
pub use transaction::{Transaction, TransactionState};
pub(crate) use view::{Inspect, StateView};
pub(crate) use view::{TransactionSummary, TransactionView};

use crate::interface::BindingState;
use crate::language::{ArrayId, Kind, Name, Slot, Value, Width};

/// A view of a model's current results. `Display` formats the standard GPSS World report.
///
/// # Examples
///
/// ```
/// use gpss::gpss;
///
/// gpss! {
///     model Shop {
///         GENERATE 10
///         SEIZE Clerk
///         ADVANCE 4
///         RELEASE Clerk
///         TERMINATE 1
///     }
/// }
///
/// let mut shop = Shop::seeded(0);
/// shop.start(3)?;
/// let report = shop.report();
/// let clerk = report.facility("Clerk").unwrap();
/// assert_eq!((clerk.entries(), clerk.average_time()), (3, 4.0));
/// assert!(report.to_string().contains("FACILITY"));
/// # Ok::<(), gpss::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Report<'a> {
    source: &'a dyn Inspect,
}

impl<'a> Report<'a> {
    pub(crate) fn new(source: &'a dyn Inspect) -> Self {
        Self { source }
    }

    pub(crate) fn get_state(self) -> StateView<'a> {
        self.source.get_state()
    }

    /// Returns the model's name.
    pub fn title(self) -> &'a str {
        self.get_state().metadata.get_title()
    }

    /// Returns the absolute clock at the last RESET or CLEAR.
    pub fn start_time(self) -> f64 {
        self.get_state().period.start
    }

    /// Returns the current absolute clock.
    pub fn end_time(self) -> f64 {
        self.get_state().period.now
    }

    /// Returns the remaining termination count (SNA `TG1`).
    pub fn termination_count(self) -> i64 {
        self.get_state().termination_count
    }

    /// Iterates over every name and its value, in alphabetical order.
    pub fn names(self) -> impl Iterator<Item = (&'a str, Value)> {
        let metadata = self.get_state().metadata;
        metadata
            .get_names()
            .iter()
            .map(move |&name| (metadata.get_name(name), self.get_name_value(name)))
    }

    /// Returns the value of `name`, which is case-insensitive, or `None` if the model has no such
    /// name.
    pub fn value(self, name: &str) -> Option<Value> {
        self.find_name(name).map(|name| self.get_name_value(name))
    }

    fn get_name_value(self, name: Name) -> Value {
        let state = self.get_state();
        match state.names.get(name.index()) {
            Some(name_state) if name_state.binding != BindingState::Unused => {
                Value::from_cell(name_state.value, state.name_texts, name.index())
            }
            _ => Value::Unspecified,
        }
    }

    fn find_name(self, text: &str) -> Option<Name> {
        let metadata = self.get_state().metadata;
        let found = metadata.get_names().binary_search_by(|&name| {
            metadata.get_name(name).chars().cmp(text.chars().flat_map(char::to_uppercase))
        });
        found.ok().map(|index| metadata.get_names()[index])
    }

    fn get_key_number(self, key: Key) -> Option<u32> {
        match key {
            Key::Number(number) => Some(number),
            Key::Name(name) => self.get_name_value(name).number().ok().map(|number| number as u32),
        }
    }

    /// Like `get_key_number`, but includes the width tag of a classic model's entity.
    fn get_entity_number(self, kind: Kind, key: Key) -> Option<u32> {
        let (Key::Name(name), true) = (key, self.get_state().metadata.get_rules().has_typed_data)
        else {
            return self.get_key_number(key);
        };
        let mut symbols = self.get_state().metadata.get_symbols().iter();
        symbols
            .find(|symbol| (symbol.kind, symbol.name) == (kind, name))
            .and_then(|symbol| symbol.number)
            .or(self.get_key_number(key))
    }

    fn resolve_key(self, label: Label<'_>) -> Option<Key> {
        match label {
            Label::Name(text) => match text.strip_suffix(']').and_then(|text| text.split_once('['))
            {
                Some((name, index)) => self.resolve_key(Label::Member(name, index.parse().ok()?)),
                None => self.find_name(text).map(Key::Name),
            },
            Label::Member(name, index) => {
                let (name, arrays) =
                    (self.find_name(name)?, self.get_state().metadata.get_arrays());
                let array = ArrayId(arrays.iter().position(|&other| other == name)? as u16);
                (index <= crate::language::MAX_ARRAY_LEN)
                    .then(|| Key::Number(array.get_member_number(index)))
            }
            Label::Number(number) => Some(Key::Number(number)),
            Label::Typed(..) => None,
        }
    }

    fn resolve_entity_key(self, kind: Kind, label: Label<'_>) -> Option<Key> {
        let typed = match label {
            Label::Name(name) => name
                .split_at_checked(2)
                .and_then(|(letters, digits)| Some((letters, digits.parse().ok()?))),
            Label::Typed(letters, number) => Some((letters, number)),
            Label::Number(_) | Label::Member(..) => None,
        };
        let typed = typed.filter(|_| self.get_state().metadata.get_rules().has_typed_data);
        typed
            .and_then(|(letters, number)| Width::resolve_label(kind, letters, number))
            .map(Key::Number)
            .or(self.resolve_key(label))
    }

    /// Returns true if the entity of `kind` with `label` has been created.
    #[doc(hidden)]
    pub fn has_entity(self, kind: Kind, label: Label<'_>) -> bool {
        self.find_entity_slot(kind, label).is_some()
    }

    /// Returns the slot of the entity of `kind` with `label`, if it has been created.
    fn find_entity_slot(self, kind: Kind, label: Label<'_>) -> Option<Slot> {
        let number = self.get_entity_number(kind, self.resolve_entity_key(kind, label)?)?;
        self.get_state().entity_index.find_by_number(kind, number).map(|entry| entry.slot)
    }

    /// Returns the slot of the parameter with `name`, or else with the tagged `number`, if it exists.
    #[doc(hidden)]
    pub fn find_parameter(self, name: Option<Name>, number: u32) -> Option<Slot> {
        let number =
            self.get_entity_number(Kind::Parameter, name.map_or(Key::Number(number), Key::Name))?;
        self.get_state()
            .entity_index
            .find_by_number(Kind::Parameter, number)
            .map(|entry| entry.slot)
    }

    /// Returns the value of each Rust expression and each element of an array input.
    #[doc(hidden)]
    pub fn iter_unnamed_inputs(self) -> impl Iterator<Item = f64> {
        let state = self.get_state();
        let declarations = (0..).map_while(move |index| state.metadata.get_input(index));
        declarations.zip(state.inputs).flat_map(move |(declaration, input)| {
            let values = input.get_elements(state.input_elements).iter().copied();
            values.chain(declaration.is_constant.then_some(input.value))
        })
    }

    /// Iterates over the blocks in order of number.
    pub fn blocks(self) -> impl Iterator<Item = Block<'a>> {
        (1..=self.get_state().metadata.get_blocks().len() as u16)
            .map(move |number| Block::new(self, number))
    }

    /// Returns the block whose label or number is `label`, or `None` if there is no such block.
    pub fn block<'l>(self, label: impl Into<Label<'l>>) -> Option<Block<'a>> {
        let key = self.resolve_key(label.into())?;
        let number = u16::try_from(self.get_key_number(key)?).ok()?;
        let statement =
            self.get_state().metadata.get_blocks().get(usize::from(number).checked_sub(1)?)?;
        (!matches!(key, Key::Name(name) if statement.label != Some(name)))
            .then(|| Block::new(self, number))
    }
}

impl fmt::Debug for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("title", &self.title())
            .field("end_time", &self.end_time())
            .finish_non_exhaustive()
    }
}

#[derive(Clone, Copy)]
enum Key {
    Name(Name),
    Number(u32),
}
