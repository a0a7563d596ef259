//! The run-time rules in which the dialects differ, and the symbols of a classic model.

use crate::language::{Kind, Name, Slot, Width};

/// The run-time rules of a model's dialect. Each is false in GPSS World, which is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// A refused transaction keeps its position on the current events chain, and a scan of that
    /// chain retries it. Otherwise RELEASE and LEAVE pass the entity directly to a waiter.
    pub uses_scan: bool,
    /// Simultaneous events occur in the order in which they were scheduled, not in a random one.
    pub has_fifo_ties: bool,
    /// The entry count of a SPLIT includes its copies.
    pub counts_split_copies: bool,
    /// A PREEMPT in interrupt mode waits while the owner is a preemptor. Otherwise it waits while
    /// any transaction is preempted from the facility.
    pub protects_preemptors: bool,
    /// After a CLEAR, the next START schedules the first arrivals. Otherwise CLEAR does.
    pub defers_priming: bool,
    /// The number of a parameter, savevalue or matrix encodes its [`Width`], and parameters start
    /// at 0.
    pub has_typed_data: bool,
    /// The number of parameter slots of each of [`Width::PARAMETER_WIDTHS`], in that order.
    pub parameter_slot_counts: [u16; 4],
}

/// A name by which an operand selects an entity of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol {
    /// The kind of the entity.
    pub kind: Kind,
    /// The entity's number, tagged with its width, or `None` if that is the run-time value of `name`.
    pub number: Option<u32>,
    /// The name that refers to the entity.
    pub name: Name,
    /// True if `number` is `None`, and some operand selects an entity of this kind with no name.
    pub has_unnamed_peer: bool,
}

impl Rules {
    /// The rules of GPSS World.
    pub const WORLD: Self = Self {
        uses_scan: false,
        has_fifo_ties: false,
        counts_split_copies: false,
        protects_preemptors: false,
        defers_priming: false,
        has_typed_data: false,
        parameter_slot_counts: [0; 4],
    };

    /// The rules of GPSS V and GPSS/H, for a model with no parameters.
    pub const CLASSIC: Self = Self {
        uses_scan: true,
        has_fifo_ties: true,
        counts_split_copies: true,
        protects_preemptors: true,
        defers_priming: true,
        has_typed_data: true,
        parameter_slot_counts: [0; 4],
    };

    /// Returns the width of the parameter in `slot`, in a model with typed data.
    #[inline(always)]
    pub fn get_parameter_width(&self, slot: Slot) -> Width {
        let [fullwords, halfwords, bytes, _] = self.parameter_slot_counts;
        let ends = [fullwords, fullwords + halfwords, fullwords + halfwords + bytes];
        Width::PARAMETER_WIDTHS[ends.into_iter().filter(|&end| slot.0 >= end).count()]
    }
}
