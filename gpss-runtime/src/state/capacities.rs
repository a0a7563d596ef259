//! The capacities of the stores that grow with the number of transactions. The functions are
//! `const`, since a macro cannot evaluate a `capacity` that is a Rust constant.

use crate::interface::{Capacities, StoreId};
use crate::language::Kind;
use crate::state::future_events::{
    MAX_POOL_SLOTS, count_ladder_buckets, count_ladder_items, count_pool_groups,
};

/// The default `capacity` of a model on the heap.
pub const DEFAULT_TRANSACTIONS: usize = 1 << 20;

/// The maximum `capacity`, which leaves the high bits of every index free.
pub const MAX_TRANSACTIONS: usize = 1 << 30;

/// The number of retry groups that a model that forms them can always have at once.
const MIN_RETRY_GROUPS: usize = 1024;

/// The properties of a model that determine what it stores for each transaction.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are named after `Features` and the options")]
pub struct TransactionNeeds {
    pub is_inline: bool,
    pub is_interpreted: bool,
    pub has_event_pool: bool,
    pub has_only_heap: bool,
    pub cancels_events: bool,
    pub has_match_chains: bool,
    pub has_interrupt_chains: bool,
    /// The maximum number of retry chains that one transaction can be on.
    pub retry_chain_count: usize,
    pub has_retry_groups: bool,
    pub has_chain_indexes: bool,
    pub has_transaction_index: bool,
    pub tracks_holdings: bool,
    pub has_timeouts: bool,
}

const fn compute_min(first: usize, second: usize) -> usize {
    if first < second { first } else { second }
}

const fn compute_max(first: usize, second: usize) -> usize {
    if first > second { first } else { second }
}

/// Returns `capacity`, the value of a constant expression.
///
/// # Panics
///
/// If it is out of range, which is then a compile error.
pub const fn check_capacity(capacity: i128) -> usize {
    assert!(
        0 < capacity && capacity <= MAX_TRANSACTIONS as i128,
        "`capacity` must be from 1 to 1073741824"
    );
    capacity as usize
}

/// Returns the capacity of [`StoreId::InputElements`], for array inputs of up to `max_lens`.
///
/// # Panics
///
/// If there are too many elements, which is then a compile error.
pub const fn count_input_elements(mut max_lens: &[usize]) -> usize {
    let mut count: usize = 0;
    while let [len, others @ ..] = max_lens {
        (count, max_lens) = (count.saturating_add(*len), others);
    }
    assert!(count <= 1 << 24, "the array inputs of a model may have 16777216 elements in all");
    2 * count
}

const fn keep_if(condition: bool, count: usize) -> usize {
    if condition { count } else { 0 }
}

impl Capacities {
    /// Returns the capacity of `store_id`, in a constant expression.
    pub const fn get(&self, store_id: StoreId) -> usize {
        self.0[store_id as usize]
    }

    /// Replaces the capacity of `store_id`.
    #[must_use]
    pub const fn with(mut self, store_id: StoreId, capacity: usize) -> Self {
        self.0[store_id as usize] = capacity;
        self
    }

    /// Sets the capacities for up to `count` live transactions. The others must be set already.
    #[must_use]
    pub const fn with_transactions(self, count: usize, needs: TransactionNeeds) -> Self {
        let pending_events = match needs.has_event_pool {
            true => count,
            false => compute_min(compute_max(self.get(StoreId::EventSlots), 1), count),
        };
        let events = if needs.cancels_events { 2 * pending_events } else { pending_events };
        let has_pool = needs.has_event_pool && !needs.has_only_heap;
        let pool_slots = compute_min(count, MAX_POOL_SLOTS);
        let has_ladder = has_pool && count > MAX_POOL_SLOTS && !needs.is_inline;
        let numbers = keep_if(
            self.get(StoreId::NumericGroups) > 0,
            compute_max(count, keep_if(!needs.is_inline, DEFAULT_TRANSACTIONS)),
        ) + keep_if(needs.has_chain_indexes, count);
        // An interpreter indexes transactions whenever it has any capacity for numbers.
        let has_index = needs.has_transaction_index || needs.is_interpreted && numbers > 0;
        let numbers = numbers + keep_if(has_index, count);
        self.with(StoreId::Transactions, count + 1)
            .with(StoreId::Holdings, keep_if(needs.tracks_holdings, count + 1))
            .with(StoreId::Timers, keep_if(needs.has_timeouts, count + 1))
            .with(StoreId::HeapEvents, events)
            .with(StoreId::PoolSlots, keep_if(has_pool, pool_slots))
            .with(StoreId::PoolGroups, keep_if(has_pool, count_pool_groups(pool_slots)))
            .with(StoreId::LadderEntries, keep_if(has_ladder, count_ladder_items(events)))
            .with(StoreId::LadderBuckets, keep_if(has_ladder, count_ladder_buckets(events)))
            .with(StoreId::TiedEvents, pending_events)
            .with(
                StoreId::MatchChains,
                keep_if(needs.has_match_chains, 1 << compute_max(count, 1).ilog2()),
            )
            .with(StoreId::NumberNodes, keep_if(numbers > 0, numbers + 1))
            .with_memberships(count, needs)
    }

    const fn with_memberships(self, count: usize, needs: TransactionNeeds) -> Self {
        let list_count = needs.retry_chain_count
            + self.get(StoreId::Groups)
            + keep_if(needs.has_interrupt_chains, self.get(StoreId::Facilities));
        let (mut head_count, mut kinds) = (3 + self.get(StoreId::Blocks), Kind::ALL);
        while let [kind, others @ ..] = kinds {
            (head_count, kinds) = (head_count + 2 * self.get(StoreId::from_kind(*kind)), others);
        }
        // Retry groups may take up to half of the lists.
        if needs.has_retry_groups {
            head_count = 2 * compute_max(head_count, MIN_RETRY_GROUPS) + 1;
        }
        let mut memberships = count.saturating_mul(compute_min(list_count, 8));
        if !needs.is_inline {
            memberships =
                compute_min(compute_max(memberships, 1 << 16), compute_max(2 * count, 1 << 22));
        }
        self.with(StoreId::MembershipLists, keep_if(list_count > 0, head_count))
            .with(StoreId::Memberships, keep_if(list_count > 0, 1 + memberships))
    }
}
