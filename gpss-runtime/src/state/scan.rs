//! The state of the classic scan, which `execution::classic::scan` describes.

use crate::collections::Store;
use crate::interface::Layout;
use crate::language::Slot;
use crate::state::Transaction;

/// An entity that has a delay chain.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Resource {
    Facility(Slot),
    Storage(Slot),
}

/// The per-transaction state of the scan.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ScanState {
    /// The scan position among transactions of equal priority. Always 0 in GPSS World's dialect.
    pub(crate) sequence: u64,
    pub(crate) offer: Option<Resource>,
    /// True if the transaction waits on a delay chain at a PREEMPT in priority mode.
    pub(crate) preempts_by_priority: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scan {
    pub(crate) last_sequence: u64,
    /// The resource that was offered to the active transaction.
    pub(crate) active_offer: Option<Resource>,
}

impl Scan {
    /// Positions `transaction` after all others of its priority.
    #[inline(always)]
    pub(crate) fn assign_last_position<S: Layout>(&mut self, transaction: &mut Transaction<S>) {
        self.last_sequence += 1;
        transaction.scan.for_each_mut(|state| state.sequence = self.last_sequence);
    }
}
