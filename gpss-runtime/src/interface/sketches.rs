//! The queues and tables that keep a sketch of their observations.

use crate::language::{Kind, Name};

/// The number of buckets for the values of one sign: 64 for each of 64 powers of two.
pub(crate) const SKETCH_WINDOW_LEN: usize = 4096;

/// A part of a sketch that some entities must keep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SketchRequest {
    /// `Queue` or `Table`.
    pub kind: Kind,
    /// The entities that keep the part.
    pub entities: EntitySet,
    /// The part.
    pub part: SketchPart,
}

/// Some entities of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntitySet {
    /// Those with a number in this inclusive range.
    Numbers(u32, u32),
    /// The one whose number is the value of this name.
    Name(Name),
}

/// What a sketch counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SketchPart {
    /// The observations in each bucket.
    Buckets,
    /// The observations that do not exceed this limit.
    Limit(f64),
    /// The observations that do not exceed the Rust value with this index among the inputs.
    InputLimit(usize),
}

impl SketchPart {
    /// Returns the number of cells that the part takes for an entity of `kind`.
    pub const fn count_cells(self, kind: Kind) -> usize {
        match (self, kind) {
            (Self::Buckets, Kind::Queue) => SKETCH_WINDOW_LEN,
            (Self::Buckets, _) => 2 * SKETCH_WINDOW_LEN,
            (Self::Limit(_) | Self::InputLimit(_), _) => 2,
        }
    }
}
