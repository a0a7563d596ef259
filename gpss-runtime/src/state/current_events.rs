//! The current events chain, excluding the active transaction.
//!
//! It rarely holds more than one transaction, so the first is stored separately, without links.

use crate::collections::Chain;
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Block, Id};
use crate::state::{Location, Transaction};

/// A transaction that is ready to move, with its current and next blocks, so that dispatch does not
/// stall on loading its record. It is packed into one word to stay in a register.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ReadyTransaction(u64);

impl ReadyTransaction {
    #[inline(always)]
    pub(crate) fn new(id: Id, current: Block, next: Block) -> Self {
        Self(u64::from(id.0) | u64::from(current.0) << 32 | u64::from(next.0) << 48)
    }

    #[inline(always)]
    pub(crate) fn from_transaction<S: Layout>(id: Id, transaction: &Transaction<S>) -> Self {
        Self::new(id, transaction.current_block, transaction.next_block)
    }

    #[inline(always)]
    pub(crate) fn get_id(self) -> Id {
        Id(self.0 as u32)
    }

    #[inline(always)]
    pub(crate) fn get_current_block(self) -> Block {
        Block((self.0 >> 32) as u16)
    }

    #[inline(always)]
    pub(crate) fn get_next_block(self) -> Block {
        Block((self.0 >> 48) as u16)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CurrentEventsChain {
    first: ReadyTransaction,
    /// The transactions after `first`. Empty if there is no first transaction.
    pub(crate) remaining: Chain,
}

impl CurrentEventsChain {
    #[inline(always)]
    pub(crate) fn first(&self) -> Option<Id> {
        self.first.get_id().to_option()
    }

    #[inline(always)]
    pub(crate) fn pop<S: Layout>(
        &mut self,
        transactions: &mut [Transaction<S>],
    ) -> Option<ReadyTransaction> {
        debug_assert!(
            self.first().is_some() || self.remaining.len() == 0,
            "the chain has members but no first"
        );
        self.first()?;
        let second = self
            .remaining
            .pop(transactions)
            .map(|id| ReadyTransaction::from_transaction(id, &transactions[id.index()]));
        Some(core::mem::replace(&mut self.first, second.unwrap_or_default()))
    }

    /// Inserts the transaction `id` after those of equal priority.
    #[inline(always)]
    pub(crate) fn push<S: Layout>(&mut self, transactions: &mut [Transaction<S>], id: Id) {
        match self.first() {
            None => self.push_inline(transactions, id),
            Some(_) => self.push_outlined(transactions, id),
        }
    }

    #[inline(never)]
    fn push_outlined<S: Layout>(&mut self, transactions: &mut [Transaction<S>], id: Id) {
        self.push_inline(transactions, id);
    }

    /// Equivalent to [`Self::push`], but fully inlined, for callers that expect a non-empty chain.
    #[inline(always)]
    pub(crate) fn push_inline<S: Layout>(&mut self, transactions: &mut [Transaction<S>], id: Id) {
        debug_assert!(self.first() != Some(id), "`id` is already first on the chain");
        if S::HAS_SCHEDULING_STATE {
            transactions[id.index()].set_location(Location::CurrentEvents);
        }
        match self.first() {
            None => self.first = ReadyTransaction::from_transaction(id, &transactions[id.index()]),
            Some(first)
                if S::HAS_ORDERED_CHAINS
                    && transactions[id.index()].get_chain_key()
                        > transactions[first.index()].get_chain_key() =>
            {
                self.push_first(transactions, id)
            }
            Some(_) => insert_by_priority(&mut self.remaining, transactions, id),
        }
    }

    #[inline]
    fn push_first<S: Layout>(&mut self, transactions: &mut [Transaction<S>], id: Id) {
        if let Some(second) = core::mem::replace(
            &mut self.first,
            ReadyTransaction::from_transaction(id, &transactions[id.index()]),
        )
        .get_id()
        .to_option()
        {
            self.remaining.insert(transactions, second, self.remaining.first());
        }
    }

    /// Sets the next block of the inactive transaction `id`, which may be on this chain.
    #[inline(always)]
    pub(crate) fn redirect<S: Layout>(
        &mut self,
        transactions: &mut [Transaction<S>],
        id: Id,
        next: Block,
    ) {
        transactions[id.index()].next_block = next;
        if self.first.get_id() == id {
            self.first = ReadyTransaction::from_transaction(id, &transactions[id.index()]);
        }
    }

    /// Removes the member `id`.
    pub(crate) fn remove<S: Layout>(&mut self, transactions: &mut [Transaction<S>], id: Id) {
        if Some(id) == self.first() {
            _ = self.pop(transactions)
        } else {
            self.remaining.extract(transactions, id)
        }
    }

    /// Moves the member `id`, whose priority has changed, after the others of its new priority.
    pub(crate) fn requeue<S: Layout>(&mut self, transactions: &mut [Transaction<S>], id: Id) {
        self.remove(transactions, id);
        self.push(transactions, id);
    }

    /// Inserts the transaction `id` before those of equal priority.
    #[inline]
    pub(crate) fn push_before_peers<S: Layout>(
        &mut self,
        transactions: &mut [Transaction<S>],
        id: Id,
    ) {
        transactions[id.index()].set_location(Location::CurrentEvents);
        let key = transactions[id.index()].get_chain_key();
        let is_ahead = |other: &Transaction<S>| other.get_chain_key() > key;
        if S::HAS_ORDERED_CHAINS
            && self.first().is_some_and(|first| is_ahead(&transactions[first.index()]))
        {
            let anchor = self.remaining.find_partition_point(transactions, is_ahead);
            self.remaining.insert(transactions, id, anchor);
        } else {
            self.push_first(transactions, id);
        }
    }
}

/// Inserts the transaction `id` into `chain` in priority order: after those of equal priority, or
/// in a classic model at its scan position.
#[inline(always)]
pub(crate) fn insert_by_priority<S: Layout>(
    chain: &mut Chain,
    transactions: &mut [Transaction<S>],
    id: Id,
) {
    let anchor = if S::HAS_ORDERED_CHAINS {
        let key = transactions[id.index()].get_chain_key();
        chain.find_partition_point(transactions, |other| other.get_chain_key() >= key)
    } else {
        None
    };
    chain.insert(transactions, id, anchor);
}
