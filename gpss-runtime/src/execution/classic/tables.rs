//! Tables of differences and of rates.

use crate::execution::{ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{ErrorKind, Slot};
use crate::state::TableMode;

/// A longer run of empty periods is counted as this many.
const MAX_EMPTY_PERIODS: f64 = 1e14;

impl<S: Layout> Simulation<S> {
    /// Makes the table in `slot` a rate table with the given `period`, or a difference table if
    /// `period` is `None`.
    pub fn set_table_mode(&mut self, slot: Slot, period: Option<f64>) -> ExecResult {
        self.entities.tables[slot.index()].mode = match period {
            None => TableMode::Difference(None),
            Some(period) => {
                let rule = "the period of an RT table must be positive";
                self.require(period > 0.0, || {
                    ErrorKind::ValueOutOfRange.with_message(rule).with_value(period)
                })?;
                TableMode::Rate {
                    period,
                    periods_done: libm::floor(self.clock.now / period),
                    count: 0.0,
                }
            }
        };
        Ok(())
    }

    /// Returns the observation that a TABULATE of `value` records now, if any.
    pub(crate) fn get_observation(&mut self, slot: Slot, value: f64, weight: u32) -> Option<f64> {
        self.record_completed_periods(slot);
        match &mut self.entities.tables[slot.index()].mode {
            TableMode::Direct => Some(value),
            TableMode::Difference(last) => last.replace(value).map(|last| value - last),
            TableMode::Rate { count, .. } => {
                *count += f64::from(weight);
                None
            }
        }
    }

    /// Records each completed period of the rate table in `slot`.
    pub(crate) fn record_completed_periods(&mut self, slot: Slot) {
        let table = &mut self.entities.tables[slot.index()];
        let TableMode::Rate { period, periods_done, count } = table.mode else { return };
        let done = libm::floor(self.clock.now / period);
        if done > periods_done {
            table.mode = TableMode::Rate { period, periods_done: done, count: 0.0 };
            self.record_observation(slot, count, 1);
            let mut empty_count = (done - periods_done - 1.0).min(MAX_EMPTY_PERIODS) as u64;
            while empty_count > 0 {
                let weight = u32::try_from(empty_count).unwrap_or(u32::MAX);
                self.record_observation(slot, 0.0, weight);
                empty_count -= u64::from(weight);
            }
            // Each period is one observation, so the weights above only stand for repetitions.
            self.entities.tables[slot.index()].unweighted_moments = None;
        }
    }

    /// Records the completed periods of every rate table, so that a report includes them.
    pub(crate) fn record_all_completed_periods(&mut self) {
        if S::CLASSIC {
            (0..self.entities.tables.len())
                .for_each(|slot| self.record_completed_periods(Slot(slot as u16)));
        }
    }
}
