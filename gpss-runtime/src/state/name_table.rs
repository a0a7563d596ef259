//! The values of a model's names, and the system numbers that they take.

use crate::collections::Store;
use crate::interface::{
    BindingState, Capacities, FIRST_SYSTEM_NUMBER, FeatureFlags, Layout, ModelMetadata, NameState,
    StoreId,
};
use crate::language::{Name, Text, Width};

#[derive(Clone)]
pub(crate) struct NameTable<S: Layout> {
    pub(crate) states: S::Names<NameState>,
    pub(crate) texts: S::NameTexts<Option<Text>>,
    /// The number of names that have taken a system number.
    pub(crate) numbered_count: u32,
    pub(crate) next_system_number: u32,
}

impl<S: Layout> NameTable<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self {
            states: Store::with_capacity(capacities[StoreId::Names]),
            texts: Store::with_capacity(capacities[StoreId::NameTexts]),
            numbered_count: 0,
            next_system_number: FIRST_SYSTEM_NUMBER,
        }
    }

    /// Resets every name, and assigns the labels, procedures and symbols of `metadata`. Returns false if a store
    /// cannot be allocated.
    #[must_use]
    pub(crate) fn restart(&mut self, metadata: &dyn ModelMetadata) -> bool {
        self.texts.reset_to_len(0);
        (self.numbered_count, self.next_system_number) = (0, FIRST_SYSTEM_NUMBER);
        if !self.states.reset_to_len(self.states.capacity()) {
            return false;
        }
        for (number, block) in (1u32..).zip(metadata.get_blocks()) {
            if let Some(label) = block.label {
                self.assign_number(label, number.into());
            }
        }
        metadata.get_procedure_names().iter().for_each(|&name| self.assign_system_number(name));
        let is_classic = S::CLASSIC && metadata.get_rules().has_typed_data;
        for symbol in if is_classic { metadata.get_symbols() } else { &[] } {
            if let Some(number) = symbol.number {
                self.assign_number(symbol.name, (number & Width::MAX_NUMBER).into());
            }
        }
        true
    }

    #[inline]
    pub(crate) fn assign_number(&mut self, name: Name, number: f64) {
        let state = &mut self.states[name.index()];
        (state.value, state.binding) = (number, BindingState::Assigned);
    }

    /// Assigns the next system number to `name`, unless it has a value.
    #[cold]
    pub(crate) fn assign_system_number(&mut self, name: Name) {
        if self.states[name.index()].binding == BindingState::Unused {
            let number = self.take_system_number();
            self.states[self.numbered_count as usize].system_number_entry = Some((number, name));
            self.numbered_count += 1;
            let state = &mut self.states[name.index()];
            (state.value, state.binding) = (number.into(), BindingState::Numbered);
        }
    }

    pub(crate) fn take_system_number(&mut self) -> u32 {
        let number = self.next_system_number;
        self.next_system_number = number.saturating_add(1);
        number
    }
}
