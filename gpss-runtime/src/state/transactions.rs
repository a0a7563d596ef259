//! The arena of transaction records, transaction numbering, and the system retry chains.

use crate::collections::Store;
use crate::collections::{Arena, Chain, NumberNode};
use crate::interface::{Capacities, Layout, StoreId};
use crate::language::Id;
use crate::state::{MembershipListId, Transaction};

/// The transaction records. The sentinel at [`Id::NONE`] is a blank record with the model's layout.
pub(crate) type Transactions<S> =
    Arena<Transaction<S>, <S as Layout>::Transactions<Transaction<S>>>;

impl<S: Layout> Transactions<S> {
    /// Creates the blank record. Returns false if it cannot be allocated.
    #[must_use]
    pub(crate) fn restart(&mut self, capacities: &Capacities) -> bool {
        self.items.try_grow_to(1)
            && Transaction::new(capacities).map(|blank| self[Id::NONE] = blank).is_ok()
    }

    /// Frees every record but the blank one.
    pub(crate) fn free_all(&mut self) {
        let blank = core::mem::take(&mut self[Id::NONE]);
        self.clear();
        self[Id::NONE] = blank;
    }
}

/// Transaction numbers, and the sorted sets that they share an arena with.
#[derive(Clone)]
pub(crate) struct Numbers<S: Layout> {
    /// The number of the newest transaction.
    pub(crate) last_transaction_number: u64,
    /// The numbers of the live transactions, in a model that looks transactions up by number.
    pub(crate) live_transactions: Chain,
    /// The members of `live_transactions` and of every numeric group.
    pub(crate) members: Arena<NumberNode, S::NumberNodes<NumberNode>>,
}

impl<S: Layout> Numbers<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self {
            last_transaction_number: 0,
            live_transactions: Chain::default(),
            members: Arena::with_capacity(capacities[StoreId::NumberNodes]),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.members.clear();
        (self.last_transaction_number, self.live_transactions) = (0, Chain::default());
    }
}

/// The retry chains that belong to no entity or block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SystemRetryChains {
    /// The transactions whose condition reads the clock.
    pub(crate) clock: MembershipListId,
    /// The transactions whose condition reads an input or calls the host.
    pub(crate) host: MembershipListId,
}
