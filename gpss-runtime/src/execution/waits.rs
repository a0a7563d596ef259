//! Explains why a transaction does not move.

use core::fmt::{self, Display, Formatter};

use crate::collections::Chain;
use crate::execution::Simulation;
use crate::interface::{Layout, ModelMetadata};
use crate::language::{Block, Id, Kind, NumberDisplay, Slot, Subject, Value};
use crate::results::StateView;
use crate::state::Location;

/// The maximum number of holders, or of members of an assembly set, that an explanation lists.
const MAX_LISTED_TRANSACTIONS: usize = 20;

struct WaitExplanation<'a, S: Layout> {
    sim: &'a Simulation<S>,
    id: Id,
    location: Location,
}

impl<S: Layout> Simulation<S> {
    /// Returns the explanation for the transaction `number`, or `None` if it does not exist.
    pub(crate) fn explain_wait(&self, number: u64) -> Option<impl Display> {
        self.locate_transaction(number).map(|(id, location)| WaitExplanation {
            sim: self,
            id,
            location,
        })
    }
}

impl<S: Layout> Display for WaitExplanation<'_, S> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { sim, id, location } = *self;
        let record = &sim.transactions[id];
        let (current, next) =
            (self.format_block(record.current_block), self.format_block(record.next_block));
        write!(f, "transaction {} ", record.number)?;
        match location {
            Location::Active => {
                write!(f, "arrives at {next}, when the previous arrival has left that block")?
            }
            Location::CurrentEvents => write!(f, "is ready to attempt {next}")?,
            Location::FutureEvents { due } if record.current_block == Block::NONE => {
                write!(f, "arrives at time {} at {next}", NumberDisplay(due))?
            }
            Location::FutureEvents { due } => {
                write!(f, "stays until time {} in {current}", NumberDisplay(due))?
            }
            Location::FacilityDelay(slot) | Location::Pending(slot) => {
                let facility = &sim.entities.facilities[slot.index()];
                write!(f, "is refused by {next}")?;
                self.write_entity(f, Kind::Facility, slot)?;
                match location {
                    Location::Pending(_) => {
                        self.write_position(f, facility.pending_chain, "pending chain")?
                    }
                    _ => self.write_position(f, facility.delay_chain, "delay chain")?,
                }
            }
            Location::StorageDelay(slot) => {
                write!(
                    f,
                    "is refused by {next}\n  it needs {}",
                    format_units(record.get_requested_units().into())
                )?;
                self.write_entity(f, Kind::Storage, slot)?;
                self.write_position(
                    f,
                    sim.entities.storages[slot.index()].delay_chain,
                    "delay chain",
                )?;
            }
            Location::UserChain(slot) => {
                write!(f, "waits for an UNLINK in {current}")?;
                self.write_entity(f, Kind::UserChain, slot)?;
                self.write_position(
                    f,
                    sim.entities.user_chains[slot.index()].members,
                    "user chain",
                )?;
            }
            Location::Matching => {
                write!(f, "waits for members of its assembly set in {current}")?;
                self.write_assembly_set(f)?;
            }
            Location::Blocked => {
                write!(f, "is refused by {next}")?;
                self.write_subjects(f)?;
            }
            Location::Suspended { .. } | Location::ReadyButPreempted => {
                write!(f, "is preempted in {current}")?;
                self.write_subjects(f)?;
            }
        }
        if let Location::Suspended { residual } = location {
            write!(f, "\n  the rest of its delay is {}", NumberDisplay(residual))?;
        }
        if let Some(timer) = sim.timers.find_timer(id) {
            write!(f, "\n  its TIMEOUT expires at time {}", NumberDisplay(timer.due))?;
        }
        let state = self.get_state();
        state
            .iter_parameters(id)
            .try_for_each(|(label, value)| write!(f, "\n  its parameter {label} is {value}"))
    }
}

fn format_units(count: i64) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{count} unit{}", if count == 1 { "" } else { "s" }))
}

impl<S: Layout> WaitExplanation<'_, S> {
    fn get_state(&self) -> StateView<'_> {
        self.sim.get_state(&*self.sim.metadata)
    }

    fn format_block(&self, block: Block) -> impl Display {
        let metadata: &dyn ModelMetadata = &*self.sim.metadata;
        crate::results::format_block(metadata, block)
    }

    /// Writes the number of `id` and its block, as a phrase.
    fn format_transaction(&self, id: Id) -> impl Display {
        let record = &self.sim.transactions[id];
        fmt::from_fn(move |f| match record.current_block {
            Block::NONE => write!(f, "transaction {}", record.number),
            block => write!(f, "transaction {} in {}", record.number, self.format_block(block)),
        })
    }

    fn write_position(&self, f: &mut Formatter<'_>, chain: Chain, noun: &str) -> fmt::Result {
        let index =
            chain.iter(&self.sim.transactions.items).take_while(|&id| id != self.id).count();
        write!(f, "\n  it is number {} of {} on the {noun}", index + 1, chain.len())
    }

    /// Writes the state of each entity on whose retry chain or interrupt chain the transaction is.
    fn write_subjects(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let state = self.get_state();
        let mut subjects = state.iter_waiters().filter(|&(id, _)| id == self.id);
        subjects.try_for_each(|(_, subject)| match subject {
            Subject::Entity(kind, slot) => self.write_entity(f, kind, slot),
            _ => write!(f, "\n  it waits for {}", state.describe_subject(subject).1),
        })
    }

    fn write_entity(&self, f: &mut Formatter<'_>, kind: Kind, slot: Slot) -> fmt::Result {
        let (state, index) = (self.get_state(), slot.index());
        write!(
            f,
            "\n  {} {} ",
            kind.get_noun(),
            state.describe_subject(Subject::Entity(kind, slot)).1
        )?;
        match (kind, self.sim.get_main_value(kind, slot)) {
            (Kind::Facility, _) => {
                let facility = &state.facilities[index];
                f.write_str(if facility.is_unavailable { "is unavailable, and " } else { "" })?;
                match facility.owner.to_option() {
                    Some(owner) => write!(f, "is owned by {}", self.format_transaction(owner)),
                    None => f.write_str("has no owner"),
                }
            }
            (Kind::Storage, _) => {
                let storage = &state.storages[index];
                f.write_str(if storage.is_unavailable { "is unavailable, and " } else { "" })?;
                write!(
                    f,
                    "has {} of {} free",
                    storage.count_free_units(),
                    format_units(storage.capacity)
                )?;
                self.write_holders(f, slot)
            }
            (Kind::Savevalue, Some(number)) => {
                write!(f, "is {}", Value::from_cell(number, state.savevalue_texts, index))
            }
            (Kind::Switch, Some(number)) => {
                f.write_str(if number == 0.0 { "is reset" } else { "is set" })
            }
            (_, Some(count)) => write!(f, "holds {count}"),
            (_, None) => f.write_str("is read by the condition"),
        }
    }

    fn write_holders(&self, f: &mut Formatter<'_>, storage: Slot) -> fmt::Result {
        let (mut holder_count, mut has_unknown_holdings) = (0, false);
        for id in self.iter_records() {
            let holdings = self.sim.find_holdings(id).inspect_err(|_| has_unknown_holdings = true);
            let mut holdings = holdings.into_iter().flatten();
            let Some(held) = holdings
                .find(|held| (held.kind, held.slot) == (Kind::Storage, storage) && held.units > 0)
            else {
                continue;
            };
            holder_count += 1;
            if holder_count <= MAX_LISTED_TRANSACTIONS {
                write!(
                    f,
                    "\n    {} held by {}",
                    format_units(held.units.into()),
                    self.format_transaction(id)
                )?;
            }
        }
        write_omitted_count(f, holder_count)?;
        match has_unknown_holdings
            && self.sim.entities.storages[storage.index()].counter.content > 0
        {
            true if self.sim.holdings.is_enabled() => {
                f.write_str("\n    the units of some transactions are not tracked")
            }
            true => f.write_str(
                "\n    the units of some transactions are tracked only with `#[gpss(cancellable)]`",
            ),
            false => Ok(()),
        }
    }

    fn write_assembly_set(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let get_set = |id| self.sim.transactions[id].get_assembly_set();
        let members =
            || self.iter_records().filter(|&id| id != self.id && get_set(id) == get_set(self.id));
        let count = members().count();
        write!(
            f,
            "\n  assembly set {} has {count} other member{}",
            get_set(self.id),
            if count == 1 { "" } else { "s" }
        )?;
        members()
            .take(MAX_LISTED_TRANSACTIONS)
            .try_for_each(|id| write!(f, "\n    {}", self.format_transaction(id)))?;
        write_omitted_count(f, count)
    }

    fn iter_records(&self) -> impl Iterator<Item = Id> {
        let records = (1..).map(Id).zip(self.sim.transactions.initialized_items());
        records.filter(|(_, record)| record.number != 0).map(|(id, _)| id)
    }
}

fn write_omitted_count(f: &mut Formatter<'_>, count: usize) -> fmt::Result {
    match count.saturating_sub(MAX_LISTED_TRANSACTIONS) {
        0 => Ok(()),
        omitted_count => write!(f, "\n    and {omitted_count} more"),
    }
}
