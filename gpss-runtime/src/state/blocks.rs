//! The counts of each block, and the state of each GENERATE.

use core::sync::atomic::{AtomicU32, Ordering};

use crate::collections::{Lock, Store};
use crate::interface::{Capacities, Layout, StoreId};
use crate::language::Id;
use crate::state::MembershipListId;

/// A count that can be set through a shared reference.
#[derive(Debug, Default)]
pub(crate) struct SharedCount(AtomicU32);

impl SharedCount {
    #[inline(always)]
    pub(crate) fn get(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub(crate) fn set(&self, count: u32) {
        self.0.store(count, Ordering::Relaxed);
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self) -> &mut u32 {
        self.0.get_mut()
    }
}

impl Clone for SharedCount {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.get().into())
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BlockCounts {
    pub(crate) entry_count: u64,
    /// The value of `entry_count` when the watchdog last suspected a zero-time loop.
    pub(crate) entries_at_stall: u64,
    /// The current count, excluding the active transaction. Unless the model reads current counts,
    /// it is valid only while [`Blocks::has_current_counts`] is set.
    pub(crate) suspended_count: SharedCount,
    pub(crate) retry_chain: MembershipListId,
}

/// The next transaction of a classic GENERATE, whose interval is drawn when the previous one leaves.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HeldArrival(pub(crate) Id);

pub(crate) struct Blocks<S: Layout> {
    /// Indexed by block number. Item 0 counts the transactions that have not arrived.
    pub(crate) counts: S::Blocks<BlockCounts>,
    /// True if no transaction has moved since the current counts were computed. It is locked while
    /// they are.
    pub(crate) has_current_counts: Lock<bool>,
    pub(crate) held_arrivals: S::HeldArrivals<HeldArrival>,
    /// The remaining creation limit of each GENERATE that has one.
    pub(crate) limits: S::GenerateLimits<i64>,
}

impl<S: Layout> Clone for Blocks<S> {
    fn clone(&self) -> Self {
        // Another thread must not be computing the counts.
        let has_current_counts = self.has_current_counts.acquire();
        Self {
            counts: self.counts.clone(),
            has_current_counts: Lock::new(*has_current_counts),
            held_arrivals: self.held_arrivals.clone(),
            limits: self.limits.clone(),
        }
    }
}

impl<S: Layout> Blocks<S> {
    pub(crate) fn new(capacities: &Capacities) -> Self {
        Self {
            counts: Store::with_capacity(capacities[StoreId::Blocks]),
            has_current_counts: Lock::new(false),
            held_arrivals: Store::with_capacity(capacities[StoreId::HeldArrivals]),
            limits: Store::with_capacity(capacities[StoreId::GenerateLimits]),
        }
    }

    /// Returns false if a store cannot be allocated.
    #[must_use]
    pub(crate) fn restart(&mut self) -> bool {
        self.counts.reset_to_len(self.counts.capacity())
            & self.held_arrivals.reset_to_len(self.held_arrivals.capacity())
            & self.limits.reset_to_len(self.limits.capacity())
    }

    pub(crate) fn clear(&mut self) {
        self.counts.for_each_mut(|counts| *counts = BlockCounts::default());
        self.held_arrivals.for_each_mut(|arrival| *arrival = HeldArrival::default());
    }

    /// Marks the current counts as stale.
    #[inline(always)]
    pub(crate) fn invalidate_counts(&mut self) {
        *self.has_current_counts.get_mut() = false;
    }

    /// Sets each entry count to the current count, which must be valid.
    pub(crate) fn reset(&mut self) {
        self.counts.for_each_mut(|counts| counts.entry_count = counts.suspended_count.get().into());
    }
}
