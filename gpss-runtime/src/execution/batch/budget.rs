//! The limits on one batch. They are conservative, so a batch never reaches the end of a run, the
//! step limit or the transaction capacity: the event loop does.

use super::import::ResidentCounts;
use crate::interface::{Bounds, Network, Resource};
use crate::language::Block;
use crate::state::{Dimensions, MAX_KERNEL_SERVERS, Resident, Storage};

/// Later times are left to the event loop, so that a sum of a time and a small delay is finite.
const MAX_HORIZON: f64 = 1e300;

#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    /// The latest time of an event in the batch.
    pub(super) horizon: f64,
    /// The number of arrivals that the batch may still admit.
    pub(super) arrival_count: usize,
    /// True if `arrival_count` was set by the size that was requested for the batch.
    pub(super) is_limited_by_size: bool,
    /// The amount by which the termination count may still fall, in a run that it stops.
    decrement: Option<i64>,
    /// The number of moves that the batch may still make, in a run with a step limit.
    move_count: Option<i64>,
}

impl Budget {
    pub(super) fn new(horizon: f64, termination_count: Option<i64>, steps: Option<i64>) -> Self {
        Self {
            horizon: horizon.min(MAX_HORIZON),
            arrival_count: usize::MAX,
            is_limited_by_size: false,
            decrement: termination_count.map(|count| count - 1),
            move_count: steps.map(|steps| steps - 1),
        }
    }

    pub(super) fn has_step_limit(&self) -> bool {
        self.move_count.is_some()
    }

    /// Returns the number of transactions with `bounds` that fit in the budget.
    pub(super) fn count_allowed(&self, bounds: Bounds) -> usize {
        let divide = |remaining: Option<i64>, amount: u32| match remaining {
            Some(..0) => 0,
            Some(remaining) if amount > 0 => {
                usize::try_from(remaining / i64::from(amount)).unwrap_or(usize::MAX)
            }
            _ => usize::MAX,
        };
        (self.arrival_count)
            .min(divide(self.decrement, bounds.decrement))
            .min(divide(self.move_count, bounds.move_count))
    }

    /// Returns the number of arrivals that fit in the budget, from the source that needs least.
    pub(super) fn count_allowed_arrivals(&self, network: &Network<'_>) -> usize {
        let bounds = network.sources.iter().map(|source| network[source.position].bounds);
        bounds.map(|bounds| self.count_allowed(bounds)).max().unwrap_or(0)
    }

    /// Reserves what `count` transactions with `bounds` may use.
    pub(super) fn reserve_for_transactions(&mut self, bounds: Bounds, count: usize) {
        let subtract = |remaining: i64, amount: u32| remaining - i64::from(amount) * count as i64;
        self.decrement = self.decrement.map(|remaining| subtract(remaining, bounds.decrement));
        self.move_count = self.move_count.map(|remaining| subtract(remaining, bounds.move_count));
    }

    /// Ends the batch before `time`.
    pub(super) fn end_before(&mut self, time: f64) {
        self.horizon = self.horizon.min(time.next_down());
    }

    /// Reserves what the `residents` may use, and limits the arrivals to `arrival_limit` and to
    /// what fits with the residents in `row_capacity` rows.
    pub(super) fn reserve(
        &mut self,
        network: &Network<'_>,
        residents: &[Resident],
        arrival_limit: usize,
        row_capacity: usize,
    ) {
        for resident in residents {
            match resident.position.map(|position| &network[position]) {
                Some(position) if position.current_block == Block::NONE => {}
                Some(position) => self.reserve_for_transactions(position.bounds, 1),
                None => self.end_before(resident.due.unwrap_or_default()),
            }
        }
        self.arrival_count = arrival_limit.min(row_capacity.saturating_sub(residents.len()));
        self.arrival_count = self.count_allowed_arrivals(network);
        self.is_limited_by_size = self.arrival_count == arrival_limit;
    }

    /// Returns dimensions in which each row can make `pass_count` passes through a loop.
    pub(super) fn get_dimensions(
        &self,
        network: &Network<'_>,
        storages: &[Storage],
        resident_count: usize,
        counts: &ResidentCounts,
        pass_count: usize,
    ) -> Dimensions {
        let row_count = (resident_count + self.arrival_count) * pass_count;
        let capacities = network.resources.iter().map(|resource| match resource {
            Resource::Facility(_) => 1,
            Resource::Storage(slot) => storages[slot.index()].capacity as usize,
        });
        let server_count =
            capacities.filter(|&capacity| capacity <= row_count.min(MAX_KERNEL_SERVERS)).max();
        Dimensions {
            row_count,
            margin: counts.waiter_count,
            server_count: server_count.unwrap_or(0),
        }
    }
}
