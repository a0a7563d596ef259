//! The differences between the default mode and the reproduction of GPSS World.

/// The behaviours of GPSS World that produce incorrect results. A model's generator enables all or
/// none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModePolicy {
    /// TRANSFER rounds its probability up to thousandths, and interprets any operand above 1 as
    /// thousandths.
    pub(crate) rounds_probabilities: bool,
    /// An owner that `FUNAVAIL ..,RE` removed, and that requests the facility again before FAVAIL,
    /// locks it.
    pub(crate) locks_facility_after_removal: bool,
    /// An empty RMULT operand seeds its stream with a system number.
    pub(crate) seeds_empty_rmult_operands: bool,
    /// RMULT takes a seed of 0, as if it were 1.
    pub(crate) accepts_zero_seed: bool,
    /// A name with no value is its system number where a time, count or probability is needed.
    pub(crate) uses_system_numbers_as_quantities: bool,
    /// A storage's utilization is relative to its present capacity.
    pub(crate) ignores_capacity_history: bool,
    /// A run continues after a data stream error that the model does not handle.
    pub(crate) ignores_stream_errors: bool,
    /// Any string converts to the number that it starts with, or to 0.
    pub(crate) converts_any_text: bool,
    /// The time integral of a content is rounded at each change, so it depends on their order.
    pub(crate) rounds_area_at_each_change: bool,
    /// Even thousands of simultaneous events are shuffled by removal from a list, which is slow.
    pub(crate) shuffles_by_removal: bool,
    /// The text of a report has no MATRIX section.
    pub(crate) omits_matrices: bool,
    /// An entity that only a number refers to does not take the name of an entity of another kind.
    pub(crate) labels_by_kind: bool,
    /// An entity that a number has created does not take the name that has that value.
    pub(crate) labels_by_creator: bool,
    /// Redefining a VARIABLE or FUNCTION retries no waiting transaction.
    pub(crate) keeps_waiters_on_definition: bool,
    /// A transaction that is interrupted after its ADVANCE has ended gets no residual time.
    pub(crate) omits_zero_residual: bool,
    /// A value that only rounding puts above a table's limit is in the next class.
    pub(crate) has_exact_class_limits: bool,
}

impl ModePolicy {
    pub(crate) const DEFAULT: Self = Self::with_defects(false);
    pub(crate) const GPSS_WORLD: Self = Self::with_defects(true);

    const fn with_defects(is_enabled: bool) -> Self {
        Self {
            rounds_probabilities: is_enabled,
            locks_facility_after_removal: is_enabled,
            seeds_empty_rmult_operands: is_enabled,
            accepts_zero_seed: is_enabled,
            uses_system_numbers_as_quantities: is_enabled,
            ignores_capacity_history: is_enabled,
            ignores_stream_errors: is_enabled,
            converts_any_text: is_enabled,
            rounds_area_at_each_change: is_enabled,
            shuffles_by_removal: is_enabled,
            omits_matrices: is_enabled,
            labels_by_kind: is_enabled,
            labels_by_creator: is_enabled,
            keeps_waiters_on_definition: is_enabled,
            omits_zero_residual: is_enabled,
            has_exact_class_limits: is_enabled,
        }
    }
}
