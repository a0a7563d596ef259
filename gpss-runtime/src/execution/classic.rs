//! The parts of GPSS V and GPSS/H that GPSS World does not have.

mod arrivals;
mod picture;
mod scan;
mod tables;

pub use picture::count_picture_fields;

use crate::execution::{ExecResult, Simulation};
use crate::interface::{FeatureFlags, Layout};
use crate::language::{Rules, Slot, Width};

impl<S: Layout> Simulation<S> {
    /// Returns [`Rules::uses_scan`], which is constant in a model that cannot have classic rules.
    #[inline(always)]
    pub(crate) fn uses_scan(&self) -> bool {
        S::CLASSIC && self.rules.uses_scan
    }

    /// Returns [`Rules::has_typed_data`], which is constant in a model that cannot have classic
    /// rules.
    #[inline(always)]
    pub(crate) fn has_typed_data(&self) -> bool {
        S::CLASSIC && self.rules.has_typed_data
    }

    /// Returns the initial value of a new transaction's parameters.
    #[inline(always)]
    pub(crate) fn get_initial_parameter_value(&self) -> f64 {
        if self.has_typed_data() { 0.0 } else { f64::NAN }
    }

    /// Converts `number` to the `width` of a savevalue or matrix.
    #[inline(always)]
    pub(crate) fn fit_to_width(&mut self, width: Option<Width>, number: f64) -> ExecResult<f64> {
        match width {
            Some(width) if S::CLASSIC && !number.is_nan() => self.check(width.narrow_value(number)),
            _ => Ok(number),
        }
    }

    /// Converts `number` to the width of the parameter in `slot`. A typed parameter cannot store a
    /// string, so one is rejected.
    #[inline(always)]
    pub(crate) fn fit_to_parameter_width(&mut self, slot: Slot, number: f64) -> ExecResult<f64> {
        if !self.has_typed_data() {
            return Ok(number);
        }
        // In compiled code the record's own layout is a constant.
        let typed = self.transactions[crate::language::Id::NONE].get_typed_counts();
        let rules = if S::HAS_TYPED_PARAMETERS {
            Rules { parameter_slot_counts: typed, ..self.rules }
        } else {
            self.rules
        };
        self.check(rules.get_parameter_width(slot).narrow_value(number))
    }
}
