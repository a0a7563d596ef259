//! The TIMEOUT clause of a block.
//!
//! A timer starts when its transaction is first refused, and survives failed retries. It expires only
//! after every other event of its instant, so a grant at that instant wins.

use crate::execution::{ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Block, ErrorKind, Id};
use crate::state::{Location, Timer};

impl<S: Layout> Simulation<S> {
    /// Returns true if the active transaction is not retrying its block, and is not attempting it
    /// from a TRANSFER, where it would wait instead.
    #[inline(always)]
    pub fn needs_timer(&mut self) -> bool {
        !self.is_attempting() && self.timers.find_timer(self.cursor.active).is_none()
    }

    /// Sends the active transaction to `exit` after `delay`, if it still waits at `block` then.
    #[inline(always)]
    pub fn prepare_timer(&mut self, block: Block, delay: f64, exit: Block) -> ExecResult {
        let due = self.clock.now + delay;
        self.require(delay >= 0.0 && due <= f64::MAX, || ErrorKind::BadDelay.with_value(delay))?;
        self.timers.pending = Some(Timer { due, id: self.cursor.active, block, exit });
        Ok(())
    }

    /// Stops the timer of the active transaction, which has entered its block.
    #[inline(always)]
    pub fn stop_timer(&mut self) {
        self.timers.pending = None;
        self.timers.remove(self.cursor.active);
    }

    fn is_waiting(&self, Timer { id, block, .. }: Timer) -> bool {
        let transaction = &self.transactions[id];
        transaction.number != 0
            && match transaction.get_scheduling_state().location {
                Location::UserChain(_) => transaction.current_block == block,
                // One on the current events chain has been woken already, and will retry.
                Location::FacilityDelay(_)
                | Location::Pending(_)
                | Location::StorageDelay(_)
                | Location::Blocked
                | Location::CurrentEvents => transaction.next_block == block,
                _ => false,
            }
    }

    /// Starts the prepared timer, if the move that has just ended has left its transaction waiting.
    #[inline(always)]
    pub(crate) fn start_pending_timer(&mut self) -> ExecResult {
        if !S::TIMEOUTS || self.timers.pending.is_none() {
            return Ok(());
        }
        let timer = self.timers.pending.take().filter(|&timer| self.is_waiting(timer));
        let inserted = timer.map_or(Ok(()), |timer| self.timers.insert(timer));
        self.check_memory(inserted)
    }

    /// Stops the timer of `id`, which is about to move to `next`, unless that is a retry.
    #[inline(always)]
    pub(crate) fn stop_timer_unless_retrying(&mut self, id: Id, next: Block) {
        if self.timers.find_timer(id).is_some_and(|timer| timer.block != next) {
            self.timers.remove(id);
        }
    }

    /// Advances the clock to `timer`, which is the next event, and makes a transaction ready: one
    /// that waits for that time, or else the timer's own.
    #[inline(never)]
    pub(crate) fn expire_timer(&mut self, timer: Timer) -> ExecResult {
        if core::mem::replace(&mut self.clock.now, timer.due) < timer.due && S::WATCHED_CLOCK {
            self.wake_retry_chain(self.retry_chains.clock);
            if self.current_events.first().is_some() {
                return Ok(());
            }
        }
        self.timers.remove(timer.id);
        if !self.is_waiting(timer) {
            return Ok(());
        }
        let location = self.transactions[timer.id].get_scheduling_state().location;
        self.make_ready_from(timer.id, location, timer.exit)
    }
}
