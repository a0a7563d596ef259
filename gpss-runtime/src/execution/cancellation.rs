//! Ends a transaction for the host, between runs.

use arrayvec::ArrayVec;

use crate::execution::{ExecResult, Program, Simulation};
use crate::interface::{EndCause, FeatureFlags, Layout, ModelMetadata};
use crate::language::{Block, ErrorKind, Fault, Id, Kind, Slot, Verb};
use crate::state::{HeldArrival, Holding, Location};

/// Enough for the holdings that are tracked, and for those that the compiler infers.
const MAX_HOLDINGS: usize = 8;

/// A transaction that can be cancelled.
pub(crate) struct Cancellation {
    id: Id,
    location: Location,
    holdings: ArrayVec<Holding, MAX_HOLDINGS>,
}

impl<S: Layout> Simulation<S> {
    /// Records that the transaction `id` has acquired `change` units, or released them if negative.
    #[inline(always)]
    pub(crate) fn track_holding(&mut self, id: Id, kind: Kind, slot: Slot, change: i64) {
        if S::HOLDINGS && self.holdings.is_enabled() {
            self.holdings.add_units((id, self.transactions[id].number), kind, slot, change);
        }
    }

    /// Returns the units that the transaction `id` holds, or else the reason why they are unknown.
    pub(super) fn find_holdings(
        &self,
        id: Id,
    ) -> Result<ArrayVec<Holding, MAX_HOLDINGS>, &'static str> {
        if self.holdings.is_enabled() {
            let list = self.holdings.get_list(id, self.transactions[id].number);
            return list
                .map(ArrayVec::from_iter)
                .ok_or("it has been in more storages and queues at once than are tracked");
        }
        let (rows, block) = (self.metadata.get_holdings(), self.transactions[id].current_block);
        let rows = rows[rows.partition_point(|row| row.block < block)..].iter();
        let rows = rows.take_while(|row| row.block == block).map(|row| row.units);
        rows.map(|units| units.map(|(slot, units)| Holding { kind: Kind::Storage, slot, units }))
            .collect::<Option<_>>()
            .ok_or("its block does not determine its storage and queue units; add `#[gpss(cancellable)]` to the model")
    }

    /// Finds the transaction `number` and what it holds, and changes nothing that is observable.
    pub(crate) fn prepare_cancellation(&mut self, number: u64) -> Result<Cancellation, Fault> {
        self.balance_transaction_index();
        let (id, location) = self
            .locate_transaction(number)
            .ok_or(ErrorKind::NoSuchTransaction.with_value(number as f64))?;
        let holdings = self.find_holdings(id).map_err(|cause| {
            ErrorKind::NotCancellable.with_message(cause).with_value(number as f64)
        })?;
        Ok(Cancellation { id, location, holdings })
    }

    /// Removes a transaction from its chain, frees what it holds, and destroys it.
    pub(crate) fn cancel_transaction<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        Cancellation { id, location, holdings }: Cancellation,
    ) -> ExecResult {
        self.discard_paused_step();
        self.watchdog.progress_count += 1;
        self.blocks.invalidate_counts();
        let record = &self.transactions[id];
        let (block, next_block, priority) =
            (record.current_block, record.next_block, record.get_priority());
        self.detach_transaction(id, location)?;
        (self.cursor.active, self.cursor.current_block, self.cursor.evaluating_block) =
            (id, block, block);
        self.adjust_current_count(block, -1);
        if S::CLASSIC {
            self.accept_offer();
            self.release_arrival(block);
        }
        self.notify_block_change(block);
        self.free_holdings(&holdings)?;
        self.end_active(EndCause::Cancelled)?;
        if S::CLASSIC {
            self.renew_offer();
        }
        if block == Block::NONE && self.has_verb(next_block, Verb::Generate) {
            self.replace_arrival(program, next_block, location, priority)?;
        }
        Ok(())
    }

    /// Takes the transaction `id`, which is at `location`, off every chain that it waits on.
    fn detach_transaction(&mut self, id: Id, location: Location) -> ExecResult {
        match location {
            Location::Active => return Ok(()),
            Location::FutureEvents { .. } if S::INTERRUPTS => self.cancel_advance(id, None)?,
            Location::FutureEvents { .. } => {
                let removed = self.future_events.rebuild_without(id, &mut self.transactions.items);
                self.check_memory(removed)?;
            }
            _ => {}
        }
        self.make_ready_from(id, location, self.transactions[id].next_block)?;
        self.current_events.remove(&mut self.transactions.items, id);
        self.transactions[id].set_location(Location::Active);
        Ok(())
    }

    /// Executes DEPART, LEAVE and RELEASE for the active transaction. Another transaction may have
    /// freed some of its units already.
    fn free_holdings(&mut self, holdings: &[Holding]) -> ExecResult {
        let id = self.cursor.active;
        for index in
            0..if self.holdings.is_enabled() { 0 } else { self.transactions[id].queues.len() }
        {
            if let Some(slot) = self.transactions[id].queues[index].to_queue() {
                self.free_holding(Holding { kind: Kind::Queue, slot, units: 1 })?;
            }
        }
        let mut holdings = holdings.iter().filter(|holding| holding.units > 0);
        holdings.try_for_each(|&holding| self.free_holding(holding))?;
        for index in 0..self.entities.facilities.len() {
            if S::OWNERSHIP_COUNTS && self.transactions[id].owned_facility_count == 0 {
                break;
            }
            if self.entities.facilities[index].owner == id {
                self.release(Slot(index as u16))?;
            }
        }
        Ok(())
    }

    fn free_holding(&mut self, Holding { kind, slot, units }: Holding) -> ExecResult {
        let limit_units = |content: i64| content.min(units.into()) as f64;
        match kind {
            Kind::Queue => {
                self.depart(slot, limit_units(self.entities.queues[slot.index()].counter.content))
            }
            _ => self.leave_storage(
                slot,
                limit_units(self.entities.storages[slot.index()].counter.content),
            ),
        }
    }

    /// Creates the successor of a cancelled arrival of the GENERATE `block`, as it would have itself.
    fn replace_arrival<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        block: Block,
        location: Location,
        priority: i32,
    ) -> ExecResult {
        self.cursor.evaluating_block = block;
        if let Some(held) = self.blocks.held_arrivals.get_mut(block.index()) {
            *held = HeldArrival::default();
        }
        let arrival_time = match location {
            // No interval has been drawn for it.
            Location::Active => return self.hold_arrival(block, priority.into()),
            Location::FutureEvents { due } => due,
            _ => self.clock.now,
        };
        // The operands are evaluated at the time of the arrival.
        let now = core::mem::replace(&mut self.clock.now, arrival_time);
        let number = self.numbers.last_transaction_number + 1;
        let result = program.generate_successor(self, block);
        self.clock.now = now;
        result?;
        // After an interval of 0 the successor is ready, but its time has not come.
        let successor = (arrival_time > now).then(|| self.locate_transaction(number)).flatten();
        if let Some((id, Location::CurrentEvents)) = successor {
            self.current_events.remove(&mut self.transactions.items, id);
            self.schedule_prepared(id, Some(arrival_time), None, |_| {})?;
        }
        Ok(())
    }
}
