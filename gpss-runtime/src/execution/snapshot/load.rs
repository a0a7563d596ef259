//! Rebuilds a simulation from its logical state, and rejects whatever could make a run panic.

use std::collections::HashMap;
use std::vec::Vec;

use super::{
    EntityKey, LoadError, LoadResult, SavedChain, SavedSimulation, SavedStatistics, SavedValue,
};
use crate::collections::{Storable, Store};
use crate::execution::Simulation;
use crate::interface::{BindingState, Layout, ModelMetadata};
use crate::language::{Block, Body, Id, Kind, Name, Slot, Text, Value};
use crate::state::{ListKind, MembershipListId};

/// No run counts this far, and a count below it cannot overflow in a later one.
pub(super) const MAX_COUNT: u64 = 1 << 56;

pub(super) fn require(condition: bool, part: &'static str) -> LoadResult {
    if condition { Ok(()) } else { Err(LoadError::Inconsistent(part)) }
}

pub(super) fn require_capacity(condition: bool) -> LoadResult {
    if condition { Ok(()) } else { Err(LoadError::Capacity) }
}

impl SavedValue {
    pub(super) fn to_value(&self) -> LoadResult<Value> {
        match *self {
            Self::Unspecified => Ok(Value::Unspecified),
            Self::Number(number) => require(number.is_finite(), "a number").map(|()| number.into()),
            Self::Text(ref text) => {
                Value::copy_from_str(text).map_err(|_| LoadError::Inconsistent("a string"))
            }
        }
    }

    /// Stores a string in `texts`, and returns the number for the cell at `index`.
    pub(super) fn store_in_cell(
        &self,
        texts: &mut impl Store<Option<Text>>,
        index: usize,
    ) -> LoadResult<f64> {
        self.to_value()?
            .store_in_cell(texts, index)
            .map_err(|_| LoadError::Inconsistent("a string"))
    }
}

pub(super) struct Loader<'a, S: Layout> {
    pub(super) sim: &'a mut Simulation<S>,
    pub(super) saved: &'a SavedSimulation,
    pub(super) metadata: &'a dyn ModelMetadata,
    names: HashMap<&'a str, Name>,
}

impl<S: Layout> Simulation<S> {
    /// Replaces the state with `saved`, or fails and leaves it unchanged.
    pub(crate) fn load_state(
        &mut self,
        metadata: &dyn ModelMetadata,
        saved: &SavedSimulation,
        statistics: &SavedStatistics,
    ) -> LoadResult {
        macro_rules! restore_on_error {
            ($result:expr; $($field:ident)*) => {{
                // The pattern does not compile if a component is missing.
                let Self { $($field,)* metadata: _, host: _, frames: _, batch: _, rules: _, warnings: _ } = &*self;
                let backup = ($($field.clone(),)*);
                $result.inspect_err(|_| ($(self.$field,)*) = backup)
            }};
        }
        restore_on_error! {
            Loader::load(self, metadata, saved, statistics);
            clock run cursor scan watchdog fault transactions numbers current_events future_events
            membership_lists retry_chains match_chains holdings timers blocks names entities sketches random integration
            inputs input_elements data_streams
        }
    }
}

impl<'a, S: Layout> Loader<'a, S> {
    fn load(
        sim: &'a mut Simulation<S>,
        metadata: &'a dyn ModelMetadata,
        saved: &'a SavedSimulation,
        statistics: &SavedStatistics,
    ) -> LoadResult {
        require_capacity(sim.restart(metadata, None).is_ok())?;
        let names = (0..sim.names.states.len() as u32)
            .map(|name| (metadata.get_name(Name(name)), Name(name)));
        let mut loader = Self { names: names.collect(), sim, saved, metadata };
        loader.load_inputs()?;
        loader.load_counters()?;
        loader.load_names()?;
        loader.load_points()?;
        let slots = loader.create_entities()?;
        loader.load_transactions(&slots)?;
        loader.load_timers()?;
        loader.load_entities(&slots)?;
        loader.load_statistics(statistics)?;
        loader.load_system_lists()?;
        loader.order_memberships()?;
        loader.load_integration()?;
        loader.sim.random.load_state(&saved.streams).ok_or(LoadError::OtherGenerator)
    }

    pub(super) fn find_name(&self, text: &str) -> LoadResult<Name> {
        self.names.get(text).copied().ok_or(LoadError::Inconsistent("a name"))
    }

    pub(super) fn find_slot(&self, kind: Kind, number: u32) -> LoadResult<Slot> {
        let entry = self.sim.entities.entity_index.find_by_number(kind, number);
        entry.map(|entry| entry.slot).ok_or(LoadError::Inconsistent("a reference to an entity"))
    }

    pub(super) fn find_entity(&self, key: EntityKey) -> LoadResult<(Kind, Slot)> {
        let (kind, number) = match key {
            EntityKey::Facility(number) => (Kind::Facility, number),
            EntityKey::Queue(number) => (Kind::Queue, number),
            EntityKey::Storage(number) => (Kind::Storage, number),
            EntityKey::UserChain(number) => (Kind::UserChain, number),
            EntityKey::Group(number) => (Kind::Group, number),
        };
        Ok((kind, self.find_slot(kind, number)?))
    }

    /// The records are allocated in the order of the snapshot.
    pub(super) fn find_transaction(&self, index: u32) -> LoadResult<Id> {
        require((index as usize) < self.saved.transactions.len(), "a reference to a transaction")
            .map(|()| Id(index + 1))
    }

    pub(super) fn find_body(&self, index: u32) -> LoadResult<Body> {
        require((index as usize) < self.metadata.count_bodies(), "a definition")
            .map(|()| Body(index))
    }

    /// Fails unless `time` is from 0 to the clock.
    pub(super) fn check_past_time(&self, time: f64) -> LoadResult<f64> {
        require(time.is_sign_positive() && time <= self.saved.now, "a time").map(|()| time)
    }

    fn load_inputs(&mut self) -> LoadResult {
        let sim = &mut *self.sim;
        require(self.saved.inputs.len() == sim.inputs.len(), "the inputs")?;
        for (index, (input, values)) in sim.inputs.iter_mut().zip(&self.saved.inputs).enumerate() {
            let loaded = match values[..] {
                _ if input.is_array() => input
                    .with_elements(&mut sim.input_elements, (values.len(), &|index| values[index])),
                [value] => input.with_value(value),
                _ => return Err(LoadError::Inconsistent("an input")),
            };
            let is_valid = loaded.check_value(&sim.input_elements).is_ok();
            // The command fixes the length of an array to that of its data.
            if self.metadata.get_input(index).is_some_and(|line| line.is_constant)
                && loaded.value != input.value
                || input.is_array() && !is_valid
            {
                return Err(LoadError::OtherConstant);
            }
            require(is_valid, "an input")?;
            *input = loaded;
        }
        Ok(())
    }

    fn load_counters(&mut self) -> LoadResult {
        let saved = self.saved;
        require(saved.now.is_finite(), "the clock")?;
        (self.sim.clock.now, self.sim.clock.period_start) =
            (self.check_past_time(saved.now)?, self.check_past_time(saved.period_start)?);
        let sim = &mut *self.sim;
        (sim.run.termination_count, sim.run.is_primed) = (saved.termination_count, saved.is_primed);
        // A START has ended, so a further one does not continue from a pause.
        sim.run.is_counting = saved.termination_count <= 0;
        require(
            saved.last_transaction_number < 1 << 53 && saved.last_scan_position < MAX_COUNT,
            "a count",
        )?;
        sim.scan.last_sequence = saved.last_scan_position;
        require(
            saved.blocks.len() == sim.blocks.counts.len()
                && saved.limits.len() == sim.blocks.limits.len(),
            "the blocks",
        )?;
        sim.blocks.limits.copy_from_slice(&saved.limits);
        sim.blocks.invalidate_counts();
        for (counts, &(entry_count, _)) in sim.blocks.counts.iter_mut().zip(&saved.blocks) {
            counts.entry_count =
                require(entry_count < MAX_COUNT, "a count").map(|()| entry_count)?;
        }
        Ok(())
    }

    fn load_names(&mut self) -> LoadResult {
        // A restart numbers the procedures, but the saved numbering is the one that applies.
        for state in
            self.sim.names.states.iter_mut().filter(|state| state.binding == BindingState::Numbered)
        {
            state.binding = BindingState::Unused;
        }
        self.sim.names.states.iter_mut().for_each(|state| state.system_number_entry = None);
        for saved in &self.saved.names {
            let (name, names) = (self.find_name(&saved.text)?, &mut self.sim.names);
            let value = saved.value.store_in_cell(&mut names.texts, name.index())?;
            let binding =
                if saved.is_assigned { BindingState::Assigned } else { BindingState::Numbered };
            let state = &mut names.states[name.index()];
            (state.value, state.binding) = (value, binding);
        }
        let mut is_numbered = std::vec![false; self.sim.names.states.len()];
        for (index, (number, text)) in self.saved.system_numbers.iter().enumerate() {
            let (name, states) = (self.find_name(text)?, &mut self.sim.names.states);
            // Each name takes at most one, and then has a value.
            let is_new = !core::mem::replace(&mut is_numbered[name.index()], true);
            require(
                is_new && states[name.index()].binding != BindingState::Unused,
                "a system number",
            )?;
            states[index].system_number_entry = Some((*number, name));
        }
        let names = &mut self.sim.names;
        (names.numbered_count, names.next_system_number) =
            (self.saved.system_numbers.len() as u32, self.saved.next_system_number);
        Ok(())
    }

    fn load_points(&mut self) -> LoadResult {
        let (points, store) = (&self.saved.points, &mut self.sim.entities.points);
        require(points.len() == store.len(), "the functions")?;
        store.copy_from_slice(points);
        let mut functions =
            self.metadata.get_point_regions().iter().map(|region| &points[region.to_range()]);
        require(
            functions.all(|points| points.iter().all(|point| point.is_valid(points.len()))),
            "a function",
        )
    }

    /// Returns a new list of `list_kind` with the transactions of `chain`.
    pub(super) fn build_list(
        &mut self,
        list_kind: ListKind,
        chain: impl IntoIterator<Item = u32>,
    ) -> LoadResult<MembershipListId> {
        let mut list = MembershipListId::default();
        for (count, index) in (1..).zip(chain) {
            let (id, sim) = (self.find_transaction(index)?, &mut *self.sim);
            let state = sim.transactions[id]
                .scheduling_state
                .first_mut()
                .ok_or(LoadError::Inconsistent("a chain"))?;
            require_capacity(
                sim.membership_lists
                    .join_list(&mut list, list_kind, id, &mut state.memberships)
                    .is_ok(),
            )?;
            require(sim.membership_lists.as_view().len(list) == count, "a chain")?;
            state.preemption_count += u16::from(matches!(list_kind, ListKind::Interrupt(_)));
        }
        Ok(list)
    }

    pub(super) fn build_retry_chain(&mut self, chain: &SavedChain) -> LoadResult<MembershipListId> {
        self.build_list(ListKind::Retry, chain.iter().copied())
    }

    fn load_system_lists(&mut self) -> LoadResult {
        let saved = self.saved;
        for (index, (_, chain)) in saved.blocks.iter().enumerate() {
            self.sim.blocks.counts[index].retry_chain = self.build_retry_chain(chain)?;
        }
        self.sim.retry_chains.clock = self.build_retry_chain(&saved.clock_retry_chain)?;
        self.sim.retry_chains.host = self.build_retry_chain(&saved.host_retry_chain)?;
        Ok(())
    }

    /// A transaction that ends leaves its lists in the order of its memberships, which determines the
    /// order of those that it wakes.
    fn order_memberships(&mut self) -> LoadResult {
        for (id, saved) in (1..).map(Id).zip(&self.saved.transactions) {
            for &key in saved.memberships.iter().rev() {
                let list_kind = match self.find_entity(key)? {
                    (Kind::Facility, slot) => ListKind::Interrupt(slot),
                    (_, slot) => ListKind::Group(slot),
                };
                let sim = &mut *self.sim;
                sim.transactions[id].update_scheduling_state(|state| {
                    sim.membership_lists.make_latest(&mut state.memberships, list_kind)
                });
            }
        }
        Ok(())
    }

    fn load_integration(&mut self) -> LoadResult {
        let (saved, block_count) = (self.saved, self.metadata.get_blocks().len());
        let is_valid = |body: Body, block: Option<Block>| {
            self.find_body(body.0).is_ok()
                && block.is_none_or(|block| (1..=block_count).contains(&block.index()))
        };
        let integrals = saved.integrals.iter().map(|(name, integral)| {
            let name = name.as_deref().map(|text| self.find_name(text)).transpose()?;
            integral
                .restore(name, &is_valid)
                .ok_or(LoadError::Inconsistent("an integrated variable"))
        });
        let (integrals, integration) =
            (integrals.collect::<LoadResult<Vec<_>>>()?, &mut self.sim.integration);
        let is_complete = integrals.len() == integration.integrals.len()
            && saved.integrator.as_slice().len() == integration.integrators.len();
        require(
            is_complete && saved.integrator.is_none_or(|integrator| integrator.is_valid(saved.now)),
            "the integration",
        )?;
        integration.integrals.copy_from_slice(&integrals);
        integration.integrators.copy_from_slice(saved.integrator.as_slice());
        Ok(())
    }
}
