//! The identity of a draw: its stream and its draw site.

use crate::language::{Site, Slot};

/// The stream and site from which a draw takes its random numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    /// The slot of the stream.
    pub stream: Slot,
    /// The draw site, or `None` if the stream's number is computed.
    pub site: Option<Site>,
}

impl Draw {
    /// Creates the draw from `stream` at `site`.
    #[inline(always)]
    pub const fn new(stream: Slot, site: Option<Site>) -> Self {
        Self { stream, site }
    }
}

/// The identity of a draw site, independent of how the model is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SiteKey {
    /// The number of the site's stream.
    pub stream: u32,
    /// The number of draw sites of that stream that precede this one in the source.
    pub ordinal: u32,
}
