//! The content of a queue, storage or user chain, and its time integral.
//!
//! Within one binade (a range between consecutive powers of two), the bit pattern of a time is
//! linear in that time. The integral over a binade is therefore a sum of integers, which is exact
//! and does not depend on the order of the changes. It is rounded once for each binade.

use crate::language::ModePolicy;
use crate::state::{Period, divide_or_zero};

/// The number of values in a binade.
const BINADE_LEN: u64 = 1 << (f64::MANTISSA_DIGITS - 1);

/// Returns the first value of the binade after that of `time`.
#[inline(always)]
pub(crate) fn get_binade_end(time: f64) -> f64 {
    f64::from_bits((time.to_bits() | (BINADE_LEN - 1)) + 1)
}

/// Returns `value as f64`, which is a library call unless the value is known to fit in 64 bits.
#[inline(always)]
fn convert_to_f64(value: i128) -> f64 {
    #[cold]
    #[inline(never)]
    fn convert_wide(value: i128) -> f64 {
        value as f64
    }
    i64::try_from(value).map_or_else(|_| convert_wide(value), |narrow| narrow as f64)
}

/// A content with its time integral, maximum and entry count. The counts are signed because signed
/// integers convert to `f64` in one instruction.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(snapshots, derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct TimeWeightedCounter {
    pub(crate) content: i64,
    pub(crate) max: i64,
    pub(crate) entry_count: i64,
    /// The integral up to `base_time`.
    area: f64,
    /// A time in the binade of the last change, and not after that change.
    base_time: f64,
    /// The sum, over the changes since `base_time`, of the change multiplied by the difference of
    /// the bit patterns of its time and of `base_time`.
    weighted_offsets: i128,
}

impl TimeWeightedCounter {
    /// Returns the time integral of the content from the start of the period to `now`.
    #[inline]
    pub(crate) fn get_area(&self, now: f64) -> f64 {
        if self.weighted_offsets == 0 {
            self.area + self.content as f64 * (now - self.base_time)
        } else {
            self.compute_area_from_offsets(now)
        }
    }

    fn compute_area_from_offsets(&self, now: f64) -> f64 {
        let end = now.min(get_binade_end(self.base_time));
        let span = i128::from(end.to_bits() - self.base_time.to_bits());
        let spacing = self.base_time.next_up() - self.base_time;
        let exact_area = i128::from(self.content) * span - self.weighted_offsets;
        self.area + convert_to_f64(exact_area) * spacing + self.content as f64 * (now - end)
    }

    #[cold]
    #[inline(never)]
    fn enter_binade(&mut self, now: f64) {
        let start = f64::from_bits(now.to_bits() & !(BINADE_LEN - 1));
        (self.area, self.base_time, self.weighted_offsets) = (self.get_area(start), start, 0);
    }

    /// Prepares for changes in the binade of `now`, and returns the bit pattern from which their
    /// offsets are measured.
    #[inline(always)]
    pub(crate) fn prepare_changes(&mut self, now: f64) -> u64 {
        if now.to_bits() ^ self.base_time.to_bits() >= BINADE_LEN {
            self.enter_binade(now);
        }
        self.base_time.to_bits()
    }

    /// Applies changes that total `units`, after [`Self::prepare_changes`] for their binade.
    #[inline(always)]
    pub(crate) fn apply_changes(&mut self, units: i64, weighted_offsets: i128) {
        self.content += units;
        self.weighted_offsets += weighted_offsets;
    }

    #[inline(always)]
    fn add_units(&mut self, units: i64, now: f64, policy: ModePolicy) {
        if policy.rounds_area_at_each_change {
            self.area += self.content as f64 * (now - self.base_time);
            (self.base_time, self.content) = (now, self.content + units);
        } else {
            let offset = now.to_bits() - self.prepare_changes(now);
            self.apply_changes(units, i128::from(units) * i128::from(offset as i64));
        }
    }

    #[inline(always)]
    pub(crate) fn increase(&mut self, units: u32, now: f64, policy: ModePolicy) {
        self.add_units(units.into(), now, policy);
        self.entry_count += i64::from(units);
        if self.content > self.max {
            core::hint::cold_path();
            self.max = self.content;
        }
    }

    #[inline(always)]
    pub(crate) fn decrease(&mut self, units: u32, now: f64, policy: ModePolicy) {
        self.add_units(-i64::from(units), now, policy);
    }

    /// Returns true if the counter, from a snapshot taken at `now`, can be updated with no overflow.
    #[cfg(snapshots)]
    pub(crate) fn is_valid(&self, now: f64) -> bool {
        self.base_time.is_sign_positive()
            && self.base_time <= now
            && self.content <= self.max
            && self.weighted_offsets.unsigned_abs() < 1 << 110
    }

    pub(crate) fn reset(&mut self, now: f64) {
        let content = self.content;
        *self =
            Self { content, max: content, entry_count: content, base_time: now, ..Self::default() };
    }

    #[inline]
    pub(crate) fn get_average_content(&self, period: Period) -> f64 {
        divide_or_zero(self.get_area(period.now), period.get_duration())
    }

    #[inline]
    pub(crate) fn get_average_time(&self, period: Period) -> f64 {
        divide_or_zero(self.get_area(period.now), self.entry_count as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measure_area(changes: &[(i64, f64)], now: f64, policy: ModePolicy) -> f64 {
        let mut counter = TimeWeightedCounter::default();
        changes.iter().for_each(|&(units, time)| counter.add_units(units, time, policy));
        counter.get_area(now)
    }

    #[test]
    fn area_spans_binades() {
        let changes = [(2, 0.0), (1, 0.75), (-2, 3.0), (4, 3.5), (-5, 1000.0)];
        for policy in [ModePolicy::DEFAULT, ModePolicy::GPSS_WORLD] {
            assert_eq!(measure_area(&changes[..4], 3.75, policy), 10.0);
            assert_eq!(measure_area(&changes[..4], 100.0, policy), 491.25);
            assert_eq!(measure_area(&changes, 1e300, policy), 4991.25);
        }
    }

    #[test]
    fn area_is_finite_in_the_first_and_last_binades() {
        let (tiny, huge) = (f64::from_bits(8), f64::MAX);
        assert_eq!(measure_area(&[(1, tiny)], 3.0 * tiny, ModePolicy::DEFAULT), 2.0 * tiny);
        let start = huge * 0.75;
        assert_eq!(measure_area(&[(1, start)], huge, ModePolicy::DEFAULT), huge - start);
    }

    #[test]
    fn area_does_not_depend_on_the_order_of_changes_in_a_binade() {
        let mut changes = [(1, 4.1), (1, 4.7), (-1, 5.3), (1, 6.9), (-1, 7.3), (-1, 7.7)];
        let expected = measure_area(&changes, 9.0, ModePolicy::DEFAULT);
        assert!((expected - 4.6).abs() < 1e-14);
        changes.sort_by_key(|&(units, _)| -units);
        assert_eq!(measure_area(&changes, 9.0, ModePolicy::DEFAULT), expected);
    }
}
