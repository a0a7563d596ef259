//! Lists and finds the live transactions between runs.
//!
//! A record stores its [`Location`] only in some models, so it is derived from the container that
//! the transaction is found in.

use crate::collections::Chain;
use crate::execution::Simulation;
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Block, Id, Slot, Value};
use crate::results::{Transaction, TransactionState};
use crate::state::Location;

/// Returns the value of a parameter of one transaction, which is unspecified if there is no slot.
pub type ParameterReader<'a> = &'a dyn Fn(Option<Slot>) -> Value;

impl<S: Layout> Simulation<S> {
    /// Iterates over the live transactions, each chain in its order. The location of a deferred
    /// arrival, which is on no chain, is [`Location::Active`].
    pub(crate) fn iter_live(&self) -> impl Iterator<Item = (Id, Location)> {
        let events = self.future_events.iter_events(&self.transactions.items);
        self.iter_unscheduled().chain(events.map(|(id, due)| (id, Location::FutureEvents { due })))
    }

    /// Like [`Self::iter_live`], without the future events.
    pub(crate) fn iter_unscheduled(&self) -> impl Iterator<Item = (Id, Location)> {
        let (entities, slots) = (&self.entities, || (0..).map(Slot));
        let facilities = slots().zip(entities.facilities.iter()).flat_map(|(slot, facility)| {
            [
                (facility.delay_chain, Location::FacilityDelay(slot)),
                (facility.pending_chain, Location::Pending(slot)),
            ]
        });
        let storages = (slots().zip(entities.storages.iter()))
            .map(|(slot, storage)| (storage.delay_chain, Location::StorageDelay(slot)));
        let user_chains = (slots().zip(entities.user_chains.iter()))
            .map(|(slot, chain)| (chain.members, Location::UserChain(slot)));
        let chains = [(self.current_events.remaining, Location::CurrentEvents)]
            .into_iter()
            .chain(facilities)
            .chain(storages)
            .chain(user_chains)
            .chain(self.match_chains.iter_chains().map(|chain| (chain, Location::Matching)));
        let chained = chains.flat_map(|(chain, location): (Chain, Location)| {
            chain.iter(&self.transactions.items).map(move |id| (id, location))
        });
        // An arrival receives a scan position when it is released to the current events chain.
        let deferred = (self.blocks.held_arrivals.iter())
            .filter_map(|arrival| arrival.0.to_option())
            .filter(|&id| self.transactions[id].get_scan_state().sequence == 0);
        (self.current_events.first().map(|id| (id, Location::CurrentEvents)).into_iter())
            .chain(chained)
            .chain(self.iter_listed())
            .chain(deferred.map(|id| (id, Location::Active)))
    }

    /// Iterates over the transactions that are only on retry chains and interrupt chains.
    fn iter_listed(&self) -> impl Iterator<Item = (Id, Location)> {
        self.membership_lists.iter_all_members().filter_map(|(id, memberships)| {
            let state = self.transactions[id].get_scheduling_state();
            let is_unchained = matches!(
                state.location,
                Location::Blocked | Location::Suspended { .. } | Location::ReadyButPreempted
            );
            (is_unchained && state.memberships == memberships).then_some((id, state.location))
        })
    }

    /// Finds the transaction `number`: in logarithmic time if it is indexed, and otherwise in linear.
    pub(crate) fn locate_transaction(&self, number: u64) -> Option<(Id, Location)> {
        if !(S::HAS_SCHEDULING_STATE && self.indexes_transactions()) {
            return self.iter_live().find(|&(id, _)| self.transactions[id].number == number);
        }
        let id =
            self.numbers.members.get_transaction(self.numbers.live_transactions, number as f64)?;
        Some((id, self.transactions[id].get_scheduling_state().location))
    }

    /// Makes [`Self::locate_transaction`], which cannot restructure the index, take logarithmic time.
    pub(crate) fn balance_transaction_index(&mut self) {
        if self.indexes_transactions() {
            self.numbers.live_transactions.begin_search(&mut self.numbers.members.items);
        }
    }

    fn describe_transaction<P>(
        &self,
        (id, location): (Id, Location),
        read_parameters: &impl Fn(ParameterReader<'_>) -> P,
    ) -> Transaction<P> {
        let record = &self.transactions[id];
        let (state, due_time) = match location {
            Location::CurrentEvents => (TransactionState::Ready, Some(self.clock.now)),
            Location::FutureEvents { due } => (TransactionState::Advancing, Some(due)),
            Location::Active => (TransactionState::Arriving, None),
            Location::FacilityDelay(_) | Location::Pending(_) => {
                (TransactionState::WaitingForFacility, None)
            }
            Location::StorageDelay(_) => (TransactionState::WaitingForStorage, None),
            Location::UserChain(_) => (TransactionState::Linked, None),
            Location::Matching => (TransactionState::WaitingForFamily, None),
            Location::Blocked => (TransactionState::WaitingForCondition, None),
            Location::Suspended { .. } | Location::ReadyButPreempted => {
                (TransactionState::Preempted, None)
            }
        };
        // An injected transaction that its first block refuses has arrived.
        let is_arriving = record.current_block == Block::NONE && due_time.is_some();
        Transaction {
            number: record.number,
            block: record.current_block.0.into(),
            next_block: record.next_block.0.into(),
            priority: record.get_priority(),
            mark_time: record.mark_time,
            state: if is_arriving { TransactionState::Arriving } else { state },
            due_time,
            parameters: read_parameters(&|slot| {
                slot.map_or(Value::Unspecified, |slot| self.load_parameter(id, slot))
            }),
        }
    }

    /// Iterates over the live transactions, whose parameters `read_parameters` converts.
    pub fn iter_transactions<P>(
        &self,
        read_parameters: impl Fn(ParameterReader<'_>) -> P,
    ) -> impl Iterator<Item = Transaction<P>> {
        self.iter_live().map(move |found| self.describe_transaction(found, &read_parameters))
    }

    /// Returns the live transaction `number`, whose parameters `read_parameters` converts.
    pub fn get_transaction_view<P>(
        &self,
        number: u64,
        read_parameters: impl Fn(ParameterReader<'_>) -> P,
    ) -> Option<Transaction<P>> {
        Some(self.describe_transaction(self.locate_transaction(number)?, &read_parameters))
    }
}
