//! Event times, and the event representation of the heap and the ladder.

use crate::interface::{FeatureFlags, Layout};
use crate::language::Id;
use crate::state::{Location, Transaction};

/// The bit pattern of a time. Times are never negative, so the bit patterns have the same order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Instant(pub(super) u64);

impl Instant {
    pub(crate) const NEVER: Self = Self(f64::INFINITY.to_bits());

    #[inline(always)]
    pub(crate) fn from_time(time: f64) -> Self {
        Self(time.to_bits())
    }

    #[inline(always)]
    pub(crate) fn to_time(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// An event in the heap or the ladder.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Event {
    pub(super) due: Instant,
    /// The transaction's index in the low half, and in the high half the low bits of the serial
    /// number, which distinguish a cancelled event from its replacement. Two words stay in
    /// registers, but three fields would not.
    pub(super) tagged_id: u64,
}

impl Event {
    #[inline(always)]
    pub(super) fn new(due: Instant, id: Id, serial: u64) -> Self {
        Self { due, tagged_id: u64::from(id.0) | serial << 32 }
    }

    #[inline(always)]
    pub(super) fn from_transaction<S: Layout>(
        due: Instant,
        id: Id,
        transactions: &[Transaction<S>],
    ) -> Self {
        Self::new(
            due,
            id,
            if S::INTERRUPTS { transactions[id.index()].links.get_serial() } else { 0 },
        )
    }

    #[inline(always)]
    pub(super) fn get_id(self) -> Id {
        Id(self.tagged_id as u32)
    }

    /// Returns true if the event has not been cancelled.
    #[inline(always)]
    pub(super) fn is_live<S: Layout>(&self, transactions: &[Transaction<S>]) -> bool {
        !S::INTERRUPTS || {
            let transaction = &transactions[self.get_id().index()];
            let is_scheduled = transaction.get_scheduling_state().location
                == Location::FutureEvents { due: self.due.to_time() };
            is_scheduled && transaction.links.get_serial() << 32 >> 32 == self.tagged_id >> 32
        }
    }
}
