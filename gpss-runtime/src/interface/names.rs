//! The values of names, and the labels of entities.

use crate::collections::{EntityIndex, EntityIndexEntry};
use crate::interface::ModelMetadata;
use crate::language::{ArrayId, Kind, Label, ModePolicy, Name, Slot, Width};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NameState {
    pub(crate) value: f64,
    pub(crate) binding: BindingState,
    /// Item n holds the nth system number assigned, and the name that received it.
    pub(crate) system_number_entry: Option<(u32, Name)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BindingState {
    #[default]
    Unused,
    /// The name has a system number, which is not valid in arithmetic.
    Numbered,
    Assigned,
}

/// The first system number.
pub const FIRST_SYSTEM_NUMBER: u32 = 10_000;

/// Returns the name whose system number is `number`.
pub(crate) fn find_system_name(names: &[NameState], number: u32) -> Option<Name> {
    let index = names.partition_point(|state| {
        state.system_number_entry.is_some_and(|(assigned, _)| assigned < number)
    });
    let (_, name) =
        names.get(index)?.system_number_entry.filter(|&(assigned, _)| assigned == number)?;
    (names[name.index()].binding == BindingState::Numbered).then_some(name)
}

/// The data needed to resolve the label of an entity.
#[derive(Clone, Copy)]
pub(crate) struct LabelResolver<'a> {
    pub(crate) metadata: &'a dyn ModelMetadata,
    pub(crate) entity_index: EntityIndex<&'a [EntityIndexEntry]>,
    pub(crate) states: &'a [NameState],
    pub(crate) policy: ModePolicy,
}

impl<'a> LabelResolver<'a> {
    /// Returns true if `name` selects the entities with `number` now.
    fn is_name_of(self, name: Name, number: u32) -> bool {
        self.metadata.get_rules().has_typed_data || self.states[name.index()].value as u32 == number
    }

    /// Iterates over the names by which an operand selects the entity.
    pub(crate) fn iter_symbols(self, kind: Kind, number: u32) -> impl Iterator<Item = Name> {
        let symbols = self.metadata.get_symbols();
        let matches = [(kind, Some(number)), (kind, None)].into_iter().flat_map(move |key| {
            let start = symbols.partition_point(|symbol| (symbol.kind, symbol.number) < key);
            symbols[start..].iter().take_while(move |symbol| (symbol.kind, symbol.number) == key)
        });
        matches.map(|symbol| symbol.name).filter(move |&name| self.is_name_of(name, number))
    }

    /// Returns true if `name` also denotes an entity of an earlier width, as with `X$Sum` and `XH$Sum`.
    fn labels_other_width(self, name: Name, kind: Kind, number: u32) -> bool {
        let others =
            Width::PARAMETER_WIDTHS.map(|width| width.tag_number(number & Width::MAX_NUMBER));
        self.metadata.get_rules().has_typed_data
            && others.into_iter().any(|other| {
                other < number && self.iter_symbols(kind, other).any(|symbol| symbol == name)
            })
    }

    /// Returns the label of an entity: a name whose value is `number`, or else the number.
    pub(crate) fn resolve_number(self, kind: Kind, number: u32) -> Label<'a> {
        if let Some((array, index)) = ArrayId::from_member_number(number)
            && let Some(&name) = self.metadata.get_arrays().get(array.index())
        {
            return Label::Member(self.metadata.get_name(name), index);
        }
        let find_creator = || {
            self.entity_index
                .find_by_number(kind, number)?
                .name
                .filter(|&name| self.is_name_of(name, number))
        };
        let name = find_system_name(self.states, number).or_else(|| {
            match self.policy.labels_by_creator && !self.metadata.get_rules().has_typed_data {
                true => find_creator(),
                // Unlike the name that created the entity, this is the same in every replication.
                false => self.iter_symbols(kind, number).min().or_else(find_creator),
            }
        });
        match name.filter(|&name| !self.labels_other_width(name, kind, number)) {
            Some(name) => Label::Name(self.metadata.get_name(name)),
            None if self.metadata.get_rules().has_typed_data => Width::get_label(kind, number),
            None => Label::Number(number),
        }
    }

    pub(crate) fn resolve_slot(self, kind: Kind, slot: Slot) -> Label<'a> {
        self.entity_index.find_by_slot(kind, slot).map_or(Label::Number(0), |entry| {
            match entry.name {
                Some(name) if !entry.is_created => Label::Name(self.metadata.get_name(name)),
                _ => self.resolve_number(kind, entry.number),
            }
        })
    }
}
