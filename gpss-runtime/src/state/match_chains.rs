//! The match chains, as one hash table: the transactions that wait for members of their assembly
//! set.
//!
//! Each chain is sorted by block and assembly set, and then by arrival.

use crate::collections::{Chain, Store};
use crate::interface::{Capacities, Layout, StoreId};
use crate::language::{Block, Id};
use crate::state::Transaction;

/// A block and an assembly set.
type Key = (Block, u64);

/// The initial number of chains, if the capacity allows.
const INITIAL_CHAIN_COUNT: usize = 64;

#[inline(always)]
fn get_key<S: Layout>(transaction: &Transaction<S>) -> Key {
    (transaction.current_block, transaction.get_assembly_set())
}

/// Consecutive sets never collide, and strided ones seldom do.
#[inline(always)]
fn hash_key((block, set): Key) -> usize {
    let offset = ((set >> 6) << 16 | u64::from(block.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
    set.wrapping_add(offset) as usize
}

#[derive(Clone)]
pub(crate) struct MatchChains<S: Layout> {
    pub(crate) chains: S::MatchChains<Chain>,
    /// One less than the number of chains in use.
    mask: usize,
    waiter_count: usize,
    block_counts: S::MatchCounts<u32>,
}

impl<S: Layout> MatchChains<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self {
            chains: Store::with_capacity(capacities[StoreId::MatchChains]),
            mask: 0,
            waiter_count: 0,
            block_counts: Store::with_capacity(capacities[StoreId::MatchCounts]),
        }
    }

    /// Removes every waiter. Returns false if a store cannot be allocated.
    pub(crate) fn clear(&mut self) -> bool {
        let chain_count = self.chains.capacity().min(INITIAL_CHAIN_COUNT);
        (self.mask, self.waiter_count) = (chain_count.saturating_sub(1), 0);
        self.chains.reset_to_len(chain_count)
            & self.block_counts.reset_to_len(self.block_counts.capacity())
    }

    /// Iterates over the chains, unless all are empty.
    pub(crate) fn iter_chains(&self) -> impl Iterator<Item = Chain> {
        self.chains.iter().copied().take(if self.waiter_count > 0 { self.mask + 1 } else { 0 })
    }

    pub(crate) fn count_in_block(&self, block: Block) -> u32 {
        self.block_counts.get(block.index()).copied().unwrap_or(0)
    }

    /// Returns the last waiter with `key`, and the first waiter in its chain with a greater key.
    #[inline(always)]
    pub(crate) fn find_last(
        &mut self,
        transactions: &mut [Transaction<S>],
        key: Key,
    ) -> (Option<Id>, Option<Id>) {
        let chain = &mut self.chains[hash_key(key) & self.mask];
        let successor = chain.find_partition_point(transactions, |other| get_key(other) <= key);
        let last =
            successor.map_or(chain.last(), |successor| chain.get_previous(transactions, successor));
        (last.filter(|last| get_key(&transactions[last.index()]) == key), successor)
    }

    #[inline(always)]
    pub(crate) fn find_first(
        &mut self,
        transactions: &mut [Transaction<S>],
        key: Key,
    ) -> Option<Id> {
        let chain = self.chains.get_mut(hash_key(key) & self.mask)?;
        let first = chain.find_partition_point(transactions, |other| get_key(other) < key);
        first.filter(|first| get_key(&transactions[first.index()]) == key)
    }

    /// Inserts the inactive transaction `id` before the `successor` that [`Self::find_last`] returned.
    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        transactions: &mut [Transaction<S>],
        id: Id,
        successor: Option<Id>,
    ) {
        let key = get_key(&transactions[id.index()]);
        self.chains[hash_key(key) & self.mask].insert(transactions, id, successor);
        self.block_counts[key.0.index()] += 1;
        self.waiter_count += 1;
        if 2 * self.waiter_count > self.mask && self.mask + 1 < self.chains.capacity() {
            self.double_chain_count(transactions);
        }
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, transactions: &mut [Transaction<S>], id: Id) {
        let key = get_key(&transactions[id.index()]);
        self.chains[hash_key(key) & self.mask].remove(transactions, id);
        self.block_counts[key.0.index()] -= 1;
        self.waiter_count -= 1;
    }

    #[cold]
    #[inline(never)]
    fn double_chain_count(&mut self, transactions: &mut [Transaction<S>]) {
        let count = self.mask + 1;
        if !self.chains.try_grow_to(2 * count) {
            return;
        }
        self.mask = 2 * count - 1;
        for index in 0..count {
            let mut old = core::mem::take(&mut self.chains[index]);
            while let Some(id) = old.pop(transactions) {
                self.chains[hash_key(get_key(&transactions[id.index()])) & self.mask]
                    .push(transactions, id);
            }
        }
    }
}
