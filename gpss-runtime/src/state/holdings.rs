//! The storage and queue units that each transaction holds, in a model that may cancel one whose
//! block does not determine them.

use crate::collections::Store;
use crate::interface::{Capacities, Layout, StoreId};
use crate::language::{Id, Kind, Slot};

/// The units of a transaction that is in more storages and queues at once are unknown.
const MAX_HOLDINGS: usize = 7;

/// Units of one storage or queue. An unused one has none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Holding {
    pub(crate) kind: Kind,
    pub(crate) slot: Slot,
    pub(crate) units: u32,
}

pub(crate) type HoldingList = [Holding; MAX_HOLDINGS];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HoldingRow {
    /// The transaction that the row describes. Any other with the same index holds nothing, so
    /// creating a transaction does not touch its row.
    number: u64,
    list: Option<HoldingList>,
}

#[derive(Clone)]
pub(crate) struct Holdings<S: Layout> {
    /// Indexed like the transactions.
    rows: S::Holdings<HoldingRow>,
    /// True if a row could not be allocated.
    is_incomplete: bool,
}

impl<S: Layout> Holdings<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self { rows: Store::with_capacity(capacities[StoreId::Holdings]), is_incomplete: false }
    }

    pub(crate) fn clear(&mut self) {
        self.rows.reset_to_len(0);
        self.is_incomplete = false;
    }

    #[inline(always)]
    pub(crate) fn is_enabled(&self) -> bool {
        S::FEATURES.holdings && self.rows.capacity() > 0
    }

    /// Returns what the transaction with this `id` and `number` holds, if that is known.
    pub(crate) fn get_list(&self, id: Id, number: u64) -> Option<HoldingList> {
        let row = self.rows.get(id.index()).filter(|row| row.number == number);
        row.map_or(Some(HoldingList::default()), |row| row.list).filter(|_| !self.is_incomplete)
    }

    pub(crate) fn set_list(&mut self, id: Id, number: u64, list: Option<HoldingList>) {
        match self.rows.try_grow_to(id.index() + 1) {
            true => self.rows[id.index()] = HoldingRow { number, list },
            false => self.is_incomplete = true,
        }
    }

    /// Adds `change` to the units that a transaction holds. It can release more, which another holds.
    #[inline(never)]
    pub(crate) fn add_units(
        &mut self,
        (id, number): (Id, u64),
        kind: Kind,
        slot: Slot,
        change: i64,
    ) {
        let list = self.get_list(id, number).and_then(|mut list| {
            let own = list.iter().position(|held| (held.kind, held.slot) == (kind, slot));
            match own.or_else(|| list.iter().position(|held| held.units == 0)) {
                Some(index) => {
                    let units = (i64::from(list[index].units) + change).max(0).try_into().ok()?;
                    list[index] = Holding { kind, slot, units };
                    Some(list)
                }
                None => (change <= 0).then_some(list),
            }
        });
        self.set_list(id, number, list);
    }
}
