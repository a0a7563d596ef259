//! The state of each kind of entity, and the statistics derived from it.

use crate::collections::{Chain, Linked};
use crate::language::{
    Body, Id, ModePolicy, Region, Slot, Sna, bool_to_f64, round_to_low_bits, to_zero_based_index,
};
use crate::state::{MembershipListId, Period, TimeWeightedCounter};

/// Returns `dividend` / `divisor`, or 0 if `divisor` is 0, as GPSS statistics require.
#[inline]
pub(crate) fn divide_or_zero(dividend: f64, divisor: f64) -> f64 {
    if divisor == 0.0 { 0.0 } else { dividend / divisor }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facility {
    pub(crate) owner: Id,
    pub(crate) is_unavailable: bool,
    pub(crate) entry_count: u64,
    /// The total time owned, up to `ownership_start`.
    pub(crate) busy_time: f64,
    pub(crate) ownership_start: f64,
    pub(crate) delay_chain: Chain,
    pub(crate) pending_chain: Chain,
    pub(crate) interrupt_chain: MembershipListId,
    /// While the facility is unavailable: the number of the owner that FUNAVAIL removed, or 0.
    pub(crate) removed_owner_number: u64,
    /// The number of times that the facility has become unavailable, modulo 2³².
    pub(crate) outage_count: u32,
    /// True if those that waited when the latest outage began may own the facility during it.
    pub(crate) serves_earlier_waiters: bool,
    /// True if the owner acquired the facility by PREEMPT. Only the classic dialects read this.
    pub(crate) is_owner_preemptor: bool,
    pub(crate) retry_chain: MembershipListId,
}

impl Facility {
    /// Returns `sna`, which must be an attribute that the facility alone determines.
    #[inline(always)]
    pub(crate) fn read_sna(&self, sna: Sna, period: Period) -> f64 {
        match sna {
            Sna::F => bool_to_f64(self.is_owned()),
            Sna::Fc => self.entry_count as f64,
            Sna::Fv => bool_to_f64(!self.is_unavailable),
            Sna::Fr => 1000.0 * self.get_utilization(period),
            Sna::Ft => self.get_average_time(period),
            _ => unreachable!(),
        }
    }

    #[inline(always)]
    pub(crate) fn is_owned(&self) -> bool {
        self.owner != Id::NONE
    }

    #[inline(always)]
    pub(crate) fn begin_ownership(&mut self, owner: Id, now: f64) {
        (self.owner, self.ownership_start) = (owner, now);
    }

    #[inline(always)]
    pub(crate) fn end_ownership(&mut self, now: f64) {
        self.busy_time += now - self.ownership_start;
        self.owner = Id::NONE;
    }

    #[inline]
    fn get_busy_time(&self, now: f64) -> f64 {
        if self.is_owned() { self.busy_time + (now - self.ownership_start) } else { self.busy_time }
    }

    pub(crate) fn reset(&mut self, now: f64) {
        (self.entry_count, self.busy_time, self.ownership_start) =
            (self.is_owned().into(), 0.0, now);
    }

    #[inline]
    pub(crate) fn get_utilization(&self, period: Period) -> f64 {
        divide_or_zero(self.get_busy_time(period.now), period.get_duration())
    }

    #[inline]
    pub(crate) fn get_average_time(&self, period: Period) -> f64 {
        divide_or_zero(self.get_busy_time(period.now), self.entry_count as f64)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Queue {
    pub(crate) counter: TimeWeightedCounter,
    pub(crate) zero_entries: i64,
    /// The sum of the completed waits, each weighted by its units.
    pub(crate) wait_sum: f64,
    /// The units removed by transactions that had not joined the queue, and so completed no wait.
    pub(crate) untimed_departures: i64,
    pub(crate) retry_chain: MembershipListId,
    /// The head of the list of the queue's QTABLEs.
    pub(crate) first_table: Option<Slot>,
}

impl Queue {
    /// Returns `sna`, which must be an attribute that the queue alone determines.
    #[inline(always)]
    pub(crate) fn read_sna(&self, sna: Sna, period: Period) -> f64 {
        match sna {
            Sna::Q => self.counter.content as f64,
            Sna::Qa => self.counter.get_average_content(period),
            Sna::Qc => self.counter.entry_count as f64,
            Sna::Qm => self.counter.max as f64,
            Sna::Qz => self.zero_entries as f64,
            Sna::Qt => self.counter.get_average_time(period),
            Sna::Qx => self.get_average_nonzero_time(period),
            Sna::MeanWait => self.get_mean_wait(),
            _ => unreachable!(),
        }
    }

    #[inline(always)]
    pub(crate) fn record_wait(&mut self, wait: f64, units: u32) {
        self.zero_entries += i64::from(units) * i64::from(wait == 0.0);
        self.wait_sum += f64::from(units) * wait;
    }

    pub(crate) fn reset(&mut self, now: f64) {
        self.counter.reset(now);
        (self.zero_entries, self.wait_sum, self.untimed_departures) = (0, 0.0, 0);
    }

    #[inline]
    pub(crate) fn count_completed_waits(&self) -> i64 {
        self.counter.entry_count - self.counter.content - self.untimed_departures
    }

    #[inline]
    pub(crate) fn get_mean_wait(&self) -> f64 {
        divide_or_zero(self.wait_sum, self.count_completed_waits() as f64)
    }

    #[inline]
    pub(crate) fn get_average_nonzero_time(&self, period: Period) -> f64 {
        divide_or_zero(
            self.counter.get_area(period.now),
            (self.counter.entry_count - self.zero_entries) as f64,
        )
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Storage {
    pub(crate) counter: TimeWeightedCounter,
    pub(crate) min: i64,
    pub(crate) capacity: i64,
    /// The time integral of the capacity over the period, minus that of the current capacity.
    pub(crate) capacity_area_offset: f64,
    pub(crate) is_unavailable: bool,
    pub(crate) delay_chain: Chain,
    pub(crate) retry_chain: MembershipListId,
}

impl Storage {
    /// Returns `sna`, which must be an attribute that the storage alone determines.
    #[inline(always)]
    pub(crate) fn read_sna(&self, sna: Sna, period: Period) -> f64 {
        match sna {
            Sna::S => self.counter.content as f64,
            Sna::R => self.count_free_units().into(),
            Sna::Sa => self.counter.get_average_content(period),
            Sna::Sc => self.counter.entry_count as f64,
            Sna::Sm => self.counter.max as f64,
            Sna::Sr => 1000.0 * self.get_utilization(period),
            Sna::St => self.counter.get_average_time(period),
            Sna::Se => bool_to_f64(self.counter.content == 0),
            Sna::Sf => bool_to_f64(self.count_free_units() == 0),
            Sna::Sv => bool_to_f64(!self.is_unavailable),
            _ => unreachable!(),
        }
    }

    /// Returns the number of unused units, or 0 if a redefinition left the content above the
    /// capacity.
    #[inline(always)]
    pub(crate) fn count_free_units(&self) -> u32 {
        (self.capacity - self.counter.content).max(0) as u32
    }

    #[inline(always)]
    pub(crate) fn can_admit(&self, units: u32) -> bool {
        !self.is_unavailable
            && (units == 0 || self.counter.content + i64::from(units) <= self.capacity)
    }

    /// Removes the first waiter whose request can be granted now.
    #[inline(always)]
    pub(crate) fn remove_first_fit(&mut self, transactions: &mut [impl Linked]) -> Option<Id> {
        let id = self
            .delay_chain
            .find_first_fit(transactions, self.count_free_units())
            .filter(|_| !self.is_unavailable)?;
        self.delay_chain.remove(transactions, id);
        Some(id)
    }

    #[inline]
    pub(crate) fn get_utilization(&self, period: Period) -> f64 {
        let capacity_area =
            period.get_duration() * self.capacity as f64 + self.capacity_area_offset;
        divide_or_zero(self.counter.get_area(period.now), capacity_area)
    }

    pub(crate) fn reset(&mut self, now: f64) {
        self.counter.reset(now);
        (self.min, self.capacity_area_offset) = (self.counter.content, 0.0);
    }
}

/// A wait is the difference of two rounded times, so one that equals a limit can exceed it by this fraction.
pub(super) const LIMIT_TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Table {
    pub(crate) first_limit: f64,
    pub(crate) class_width: f64,
    pub(crate) classes: Region,
    pub(crate) scale: ClassScale,
    pub(crate) argument: Option<Body>,
    /// For a QTABLE: its queue, and that queue's next table.
    pub(crate) queue: Option<Slot>,
    pub(crate) next_table: Option<Slot>,
    pub(crate) mode: crate::state::TableMode,
    pub(crate) moments: Moments,
    /// The moments with every weight taken as 1, from the first observation with another weight on.
    pub(crate) unweighted_moments: Option<Moments>,
    pub(crate) retry_chain: MembershipListId,
}

/// Maps a value to its class with no division. The distance above the first limit is rounded to
/// [`Self::UNITS`] of a class. Unless it then falls on a limit, its integer part is the class.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClassScale {
    factor: f64,
    max_distance: f64,
    /// 0 if the rounding errors could exceed a unit, so that every value counts as on a limit.
    fraction_mask: u32,
    /// The largest distance above a limit that can be a rounding error.
    max_tolerance: f64,
}

impl ClassScale {
    const UNITS: u32 = 1 << 16;
    const MAX_LIMIT_IN_CLASSES: f64 = 1e9;
    /// Less than half a unit.
    const MAX_TOLERANCE_IN_CLASSES: f64 = 1e-6;
}

impl Table {
    pub(crate) fn new(
        first_limit: f64,
        class_width: f64,
        classes: Region,
        policy: ModePolicy,
    ) -> Self {
        let (units, factor) =
            (f64::from(ClassScale::UNITS), f64::from(ClassScale::UNITS) / class_width);
        let is_precise = first_limit.abs() < ClassScale::MAX_LIMIT_IN_CLASSES * class_width
            && factor.is_finite()
            && classes.len < ClassScale::UNITS;
        let scale = ClassScale {
            factor,
            max_distance: (f64::from(classes.len) - 1.5) * units,
            fraction_mask: if is_precise { ClassScale::UNITS - 1 } else { 0 },
            max_tolerance: if policy.has_exact_class_limits {
                0.0
            } else {
                ClassScale::MAX_TOLERANCE_IN_CLASSES * class_width
            },
        };
        Self { first_limit, class_width, classes, scale, ..Self::default() }
    }

    /// Returns `sna`, which must be an attribute of a table. It is not finite after an overflow.
    #[inline(always)]
    pub(crate) fn read_sna(&self, sna: Sna) -> f64 {
        match sna {
            Sna::WeightedMean => self.moments.get_mean(),
            Sna::Tb => self.get_unweighted_moments().get_mean(),
            Sna::Tc => self.get_unweighted_moments().count as f64,
            Sna::Td => self.get_unweighted_moments().get_standard_deviation(),
            _ => unreachable!(),
        }
    }

    #[inline(always)]
    pub(crate) fn record_moments(&mut self, value: f64, weight: u32) {
        if weight != 0 && (weight != 1 || self.unweighted_moments.is_some()) {
            self.unweighted_moments.get_or_insert(self.moments).record_value(value, 1);
        }
        self.moments.record_value(value, weight);
    }

    /// Returns the moments that `TB`, `TC` and `TD` read.
    #[inline]
    pub(crate) fn get_unweighted_moments(&self) -> &Moments {
        self.unweighted_moments.as_ref().unwrap_or(&self.moments)
    }

    /// Returns the inclusive upper limit of `class`.
    #[inline]
    pub(crate) fn get_upper_limit(&self, class: u32) -> f64 {
        self.first_limit + f64::from(class) * self.class_width
    }

    #[inline(always)]
    pub(crate) fn find_class(&self, value: f64) -> u32 {
        let ClassScale { factor, max_distance, fraction_mask, .. } = self.scale;
        let above =
            if value > self.first_limit { (value - self.first_limit) * factor } else { -1.0 };
        let capped = if above < max_distance { above } else { max_distance };
        let distance = if capped > -1.0 { capped } else { -1.0 };
        let units = round_to_low_bits(distance + f64::from(ClassScale::UNITS)) as u32;
        if units & fraction_mask == 0 {
            core::hint::cold_path();
            return self.search_class(value);
        }
        units / ClassScale::UNITS
    }

    #[inline]
    fn search_class(&self, value: f64) -> u32 {
        let last = self.classes.len - 1;
        // Rounding can make the quotient off by one, so compare with the limits.
        let estimate = (((value - self.first_limit) / self.class_width) as u32).min(last);
        let exceeds_limit = |class| {
            let limit = self.get_upper_limit(class);
            let tolerance = LIMIT_TOLERANCE * limit.abs().max(self.first_limit.abs());
            u32::from(value > limit + tolerance.min(self.scale.max_tolerance))
        };
        let class = estimate + exceeds_limit(estimate);
        (class + exceeds_limit(class)).min(last)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Moments {
    pub(crate) count: i64,
    pub(crate) sum: f64,
    /// The first value. Sums are taken relative to it, to avoid cancellation when the mean is
    /// large.
    origin: f64,
    offset_sum: f64,
    square_sum: f64,
}

impl Moments {
    #[inline]
    pub(crate) fn record_value(&mut self, value: f64, weight: u32) {
        if self.count == 0 {
            self.origin = value;
        }
        let offset = value - self.origin;
        self.count += i64::from(weight);
        self.sum += f64::from(weight) * value;
        self.offset_sum += f64::from(weight) * offset;
        self.square_sum += f64::from(weight) * offset * offset;
    }

    #[inline]
    pub(crate) fn get_mean(&self) -> f64 {
        divide_or_zero(self.sum, self.count as f64)
    }

    #[inline]
    pub(crate) fn get_standard_deviation(&self) -> f64 {
        let count = self.count as f64;
        let squared_deviations =
            self.square_sum - divide_or_zero(self.offset_sum * self.offset_sum, count);
        if squared_deviations.is_nan() {
            // Both terms have overflowed.
            return f64::INFINITY;
        }
        libm::sqrt(divide_or_zero(squared_deviations, (count - 1.0).max(0.0)).max(0.0))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct UserChain {
    pub(crate) counter: TimeWeightedCounter,
    pub(crate) members: Chain,
    pub(crate) link_indicator: bool,
    pub(crate) retry_chain: MembershipListId,
    pub(crate) index: ChainIndex,
}

/// The members of a user chain, sorted by a parameter.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ChainIndex {
    /// The parameter, or `None` while there is no index.
    pub(crate) parameter: Option<Slot>,
    pub(crate) nodes: Chain,
    /// The number of members that linear searches have visited since the last index was dropped.
    pub(crate) visit_count: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Group {
    pub(crate) members: MembershipListId,
    pub(crate) retry_chain: MembershipListId,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NumericGroup {
    pub(crate) members: Chain,
    pub(crate) retry_chain: MembershipListId,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Switch {
    pub(crate) is_set: bool,
    pub(crate) retry_chain: MembershipListId,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Savevalue {
    /// `None` except in a classic model.
    pub(crate) width: Option<crate::language::Width>,
    pub(crate) value: f64,
    pub(crate) retry_chain: MembershipListId,
}

/// The maximum number of dimensions of a matrix.
pub const MAX_DIMENSIONS: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Matrix {
    /// `None` except in a classic model.
    pub(crate) width: Option<crate::language::Width>,
    pub(crate) elements: Region,
    /// The size of each dimension, or 0 for an unused dimension.
    pub(crate) sizes: [u32; MAX_DIMENSIONS],
    pub(crate) retry_chain: MembershipListId,
}

/// A function or variable.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Formula {
    pub(crate) body: Body,
    pub(crate) is_boolean: bool,
}

/// Returns the row-major offset of the element at the 1-based `indices`, or as the error the first
/// index that is out of range. Omitted indices are 1.
#[inline(always)]
pub(crate) fn compute_element_offset(sizes: &[u32], indices: &[f64]) -> Result<usize, f64> {
    let (mut offset, get_size) =
        (0, |dimension| sizes.get(dimension).map_or(1, |&size: &u32| size.max(1)));
    for (dimension, &index) in indices.iter().enumerate().take(MAX_DIMENSIONS) {
        offset = offset * get_size(dimension) as usize
            + to_zero_based_index(index, get_size(dimension)).ok_or(index)?;
    }
    let unindexed = sizes.iter().skip(indices.len()).take_while(|&&size| size > 0);
    Ok(unindexed.fold(offset, |offset, &size| offset * size as usize))
}

/// The quantity that a table records for each TABULATE.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum TableMode {
    /// Records the argument.
    #[default]
    Direct,
    /// Records the difference between the argument and the previous one, if any.
    Difference(Option<f64>),
    /// Counts entries, and records the count at the end of each period.
    Rate { period: f64, periods_done: f64, count: f64 },
}

impl TableMode {
    /// Returns true if the mode, from a snapshot taken at `now`, is one that a run can produce.
    #[cfg(snapshots)]
    pub(crate) fn is_valid(self, now: f64) -> bool {
        match self {
            Self::Direct => true,
            Self::Difference(previous) => previous.is_none_or(f64::is_finite),
            Self::Rate { period, periods_done, count } => {
                period > 0.0
                    && period.is_finite()
                    && count.is_finite()
                    && (0.0..=now / period + 1.0).contains(&periods_done)
            }
        }
    }

    /// Returns the mode with its state reset, as CLEAR requires.
    pub(crate) fn to_cleared(self) -> Self {
        match self {
            Self::Direct => self,
            Self::Difference(_) => Self::Difference(None),
            Self::Rate { period, .. } => Self::Rate { period, periods_done: 0.0, count: 0.0 },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn value_is_in_the_first_class_whose_limit_it_does_not_exceed() {
        for (first_limit, width, len) in
            [(0.0, 0.1, 40), (-7.0, 3.0, 2), (1e12, 1.0, 9), (5.0, 1e-3, 1)]
        {
            let table =
                Table::new(first_limit, width, Region { start: 0, len }, ModePolicy::GPSS_WORLD);
            let limits = (0..=len).map(|class| table.get_upper_limit(class));
            let values = limits
                .flat_map(|limit| [limit.next_down(), limit, limit.next_up(), limit + 0.4 * width]);
            for value in values.chain([f64::MIN, f64::MAX]) {
                let expected = (0..len).find(|&class| value <= table.get_upper_limit(class));
                assert_eq!(table.find_class(value), expected.unwrap_or(len - 1), "{value}");
            }
        }
    }
}
