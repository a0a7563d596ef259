//! Numbers names, and creates entities, when they are first evaluated.

use core::ops::RangeInclusive;

use crate::collections::{StaticEntity, Storable, Store};
use crate::execution::{ExecResult, Simulation, Warning};
use crate::interface::{BindingState, FIRST_SYSTEM_NUMBER, FeatureFlags, Layout, find_system_name};
use crate::language::{
    ErrorKind, Id, Kind, Name, Slot, Subject, Value, Width, round_to_low_bits, to_entity_number,
};
use crate::state::{SlotCacheEntry, with_store};

impl<S: Layout> Simulation<S> {
    /// Returns `value`, an operand that is a time, count or probability, unless it is the system
    /// number of one of `candidates`, the names that it can come from.
    #[inline(always)]
    pub fn check_quantity(&mut self, value: f64, candidates: &[Name]) -> ExecResult<f64> {
        if value >= FIRST_SYSTEM_NUMBER.into() {
            core::hint::cold_path();
            Self::narrow_to_fault(self.reject_system_number(value, candidates))?;
        }
        Ok(value)
    }

    #[inline(never)]
    fn reject_system_number(&mut self, value: f64, candidates: &[Name]) -> ExecResult {
        let name = find_system_name(&self.names.states, value as u32);
        let Some(name) = name.filter(|name| candidates.contains(name)) else { return Ok(()) };
        self.fail_or_warn(
            S::POLICY.uses_system_numbers_as_quantities,
            Warning::SystemNumberAsQuantity,
            ErrorKind::NameAsValue.with_subject(Subject::Name(name)).with_value(value),
        )
    }

    /// Returns the value of `name` as an entire operand. An unused name receives a system number.
    #[inline(always)]
    pub fn read_name(&mut self, name: Name) -> ExecResult<f64> {
        if self.names.states[name.index()].binding == BindingState::Unused {
            self.number_name(name);
        }
        let value = self.names.states[name.index()].value;
        if value.is_nan() {
            Self::fail_unless_texts_exist::<S::NameTexts<u8>>(self.convert_name_value(name))
        } else {
            Ok(value)
        }
    }

    /// Assigns a system number to `name`, unless it has a value. A read-only evaluation sees the next
    /// number, which no entity has, and leaves the name unused.
    #[cold]
    fn number_name(&mut self, name: Name) {
        let state = &mut self.names.states[name.index()];
        match self.cursor.is_read_only && state.binding == BindingState::Unused {
            true => state.value = self.names.next_system_number.into(),
            false => self.names.assign_system_number(name),
        }
    }

    #[cold]
    fn convert_name_value(&mut self, name: Name) -> ExecResult<f64> {
        let value = self.read_name_value(name);
        self.convert_stored_value(&value, Subject::Name(name))
    }

    /// Like [`Self::read_name`], for a name that may hold a string.
    pub fn read_name_value(&mut self, name: Name) -> Value {
        self.number_name(name);
        Value::from_cell(self.names.states[name.index()].value, &self.names.texts, name.index())
    }

    #[inline(always)]
    fn require_value(&mut self, name: Name) -> ExecResult {
        let assigned = self.names.states[name.index()].binding == BindingState::Assigned;
        self.require(assigned, || ErrorKind::Unassigned.with_subject(Subject::Name(name)))
    }

    /// Returns the value of `name` in an expression. Fails if it has only a system number.
    #[inline(always)]
    pub fn read_user_variable(&mut self, name: Name) -> ExecResult<f64> {
        self.require_value(name).and_then(|()| self.read_name(name))
    }

    /// Like [`Self::read_user_variable`], for a name that may hold a string.
    pub fn read_user_variable_value(&mut self, name: Name) -> ExecResult<Value> {
        self.require_value(name).map(|()| self.read_name_value(name))
    }

    /// Executes EQU or a PLUS assignment. An unused name also consumes a system number.
    #[inline]
    pub fn set_name(&mut self, name: Name, value: impl Storable) -> ExecResult {
        if self.names.states[name.index()].binding == BindingState::Unused {
            self.names.assign_system_number(name);
        }
        let stored = value.store_in_cell(&mut self.names.texts, name.index());
        let number = self.check(stored)?;
        self.names.assign_number(name, number);
        Ok(())
    }

    /// Converts a stored `value` to a number. Fails, naming `subject`, if it is unspecified.
    #[cold]
    pub(crate) fn convert_stored_value(
        &mut self,
        value: &Value,
        subject: Subject,
    ) -> ExecResult<f64> {
        self.require(*value != Value::Unspecified, || ErrorKind::Unassigned.with_subject(subject))?;
        self.to_number(*value)
    }

    /// Initializes the state of the static entities. Of those, only streams and classic parameters
    /// exist from the start.
    pub(crate) fn init_static_entities(&mut self, static_entities: &[StaticEntity]) -> ExecResult {
        for (id, entity) in (1..).map(Id).zip(static_entities) {
            self.init_slot(entity.kind, entity.slot, entity.number)?;
            let is_typed_parameter = entity.kind == Kind::Parameter && self.has_typed_data();
            if entity.kind == Kind::Stream || is_typed_parameter {
                self.entities.entity_index.mark_created(id, entity.number);
            }
        }
        Ok(())
    }

    fn init_slot(&mut self, kind: Kind, slot: Slot, number: u32) -> ExecResult {
        let len = slot.index() + 1;
        let has_capacity = match kind {
            Kind::Function => self.entities.functions.try_grow_to(len),
            Kind::Variable => self.entities.variables.try_grow_to(len),
            Kind::Stream => self.random.streams.try_grow_to(len),
            Kind::Facility
            | Kind::Queue
            | Kind::Storage
            | Kind::Table
            | Kind::UserChain
            | Kind::Group
            | Kind::NumericGroup
            | Kind::Switch
            | Kind::Savevalue
            | Kind::Matrix
            | Kind::Parameter => with_store!(
                self.entities,
                kind,
                |store| store.try_grow_to(len),
                len <= self.transactions[Id::NONE].count_parameters()
            ),
        };
        self.require(has_capacity, || {
            ErrorKind::TooManyEntities
                .with_subject(Subject::Numbered(kind, number))
                .with_value(slot.0.into())
        })?;
        let width = self.has_typed_data().then(|| Width::from_tagged_number(number));
        match kind {
            Kind::Stream => self.random.open_stream(slot, number),
            Kind::Savevalue if S::CLASSIC => self.entities.savevalues[slot.index()].width = width,
            Kind::Matrix if S::CLASSIC => self.entities.matrices[slot.index()].width = width,
            Kind::Facility
            | Kind::Queue
            | Kind::Storage
            | Kind::Table
            | Kind::UserChain
            | Kind::Group
            | Kind::NumericGroup
            | Kind::Switch
            | Kind::Savevalue
            | Kind::Matrix
            | Kind::Function
            | Kind::Variable
            | Kind::Parameter => {}
        }
        Ok(())
    }

    /// Marks the static entity with the one-based `ordinal` as created, and returns its `slot`.
    #[inline(always)]
    pub fn resolve_static_entity(&mut self, ordinal: u32, slot: Slot) -> Slot {
        if !self.entities.entity_index.entries[ordinal as usize].is_created {
            self.create_static_entity(Id(ordinal));
        }
        slot
    }

    #[cold]
    #[inline(never)]
    fn create_static_entity(&mut self, id: Id) {
        if self.cursor.is_read_only {
            return;
        }
        let entry = &self.entities.entity_index.entries[id.index()];
        let number = match (entry.number, entry.name) {
            (0, Some(name)) => {
                self.names.assign_system_number(name);
                self.names.states[name.index()].value as u32
            }
            (number, _) => number,
        };
        self.entities.entity_index.mark_created(id, number);
    }

    /// Creates the static entities of `kind` whose constant number is in `numbers`, so that a lookup
    /// finds them.
    pub(super) fn create_static_entities(&mut self, kind: Kind, numbers: RangeInclusive<u32>) {
        for id in self.entities.entity_index.iter_static_ids() {
            let entry = &self.entities.entity_index.entries[id.index()];
            if !entry.is_created && entry.kind == kind && numbers.contains(&entry.number) {
                self.create_static_entity(id);
            }
        }
    }

    /// Returns the slot of the entity of `kind` with a computed `number`, creating the entity if
    /// necessary. If `name` is given, `number` is its value.
    #[inline(always)]
    pub fn resolve_entity(
        &mut self,
        kind: Kind,
        number: f64,
        name: Option<Name>,
    ) -> ExecResult<Slot> {
        self.record_branch(|_| number as usize);
        match self.entities.slot_cache.get(self.get_slot_cache_index(kind, number)) {
            Some(entry) if entry.number == number.to_bits() => Ok(entry.slot),
            _ => Self::narrow_to_fault(self.look_up_slot(kind, number, name)),
        }
    }

    /// Returns the slot cache index of `number`. Each kind that is looked up has an equal
    /// partition.
    #[inline(always)]
    fn get_slot_cache_index(&self, kind: Kind, number: f64) -> usize {
        let kinds = S::FEATURES.indexed_kinds;
        let partition_len = self.entities.slot_cache.len() / kinds.count_kinds().max(1);
        kinds.count_preceding(kind) * partition_len
            + (round_to_low_bits(number) & partition_len.wrapping_sub(1))
    }

    #[inline(never)]
    fn look_up_slot(&mut self, kind: Kind, computed: f64, name: Option<Name>) -> ExecResult<Slot> {
        let number = self.check(to_entity_number(kind.get_noun(), computed))?;
        let slot = match self.entities.entity_index.find_by_number(kind, number) {
            Some(entry) => entry.slot,
            None if kind.needs_definition() => {
                return Err(
                    self.fail(ErrorKind::Undefined.with_subject(Subject::Numbered(kind, number)))
                );
            }
            // The first unallocated slot holds an empty entity.
            None if self.cursor.is_read_only => {
                let slot = Slot(self.entities.entity_index.count_slots(kind));
                return self.init_slot(kind, slot, number).map(|()| slot);
            }
            None => self.create_entity(kind, number, name)?,
        };
        let cache_index = self.get_slot_cache_index(kind, computed);
        if let Some(entry) = self.entities.slot_cache.get_mut(cache_index) {
            *entry = SlotCacheEntry { number: computed.to_bits(), slot };
        }
        Ok(slot)
    }

    /// Like [`Self::resolve_entity`], for the command that defines the entity.
    pub fn resolve_defined_entity(
        &mut self,
        kind: Kind,
        number: f64,
        name: Option<Name>,
    ) -> ExecResult<Slot> {
        let number = self.check(to_entity_number(kind.get_noun(), number))?;
        let slot = self.entities.entity_index.find_by_number(kind, number).map(|entry| entry.slot);
        slot.map_or_else(|| self.create_entity(kind, number, name), Ok)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn create_entity(
        &mut self,
        kind: Kind,
        number: u32,
        name: Option<Name>,
    ) -> ExecResult<Slot> {
        let slot = Slot(self.entities.entity_index.count_slots(kind));
        self.init_slot(kind, slot, number)?;
        let Some(id) = self.entities.entity_index.add_entry(StaticEntity {
            kind,
            slot,
            number,
            name,
            is_predefined: false,
        }) else {
            return Err(self.fail(ErrorKind::OutOfMemory.into()));
        };
        self.entities.entity_index.mark_created(id, number);
        Ok(slot)
    }
}
