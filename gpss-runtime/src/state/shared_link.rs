//! The link of a transaction record that chains and future events share.

use crate::language::Id;

/// Set in a link that belongs to a future event. An arena index never needs this bit.
const EVENT_TAG: u32 = if cfg!(debug_assertions) { 1 << 31 } else { 0 };

/// On a chain, a transaction's tree parent. On the future events chain, its event slot or its
/// follower; no model uses both of those.
///
/// Debug builds tag the link with its role, and check the tag on every read. The tag is a spare
/// bit, so a record has the same size in every build.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SharedLink(u32);

impl SharedLink {
    #[inline(always)]
    pub(super) fn from_tree_parent(parent: Id) -> Self {
        Self(parent.0)
    }

    #[inline(always)]
    pub(super) fn from_event_link(link: u32) -> Self {
        Self(link | EVENT_TAG)
    }

    #[inline(always)]
    pub(super) fn to_tree_parent(self) -> Id {
        debug_assert!(self.0 & EVENT_TAG == 0, "an event link was read as a tree parent");
        Id(self.0)
    }

    #[inline(always)]
    pub(super) fn to_event_link(self) -> u32 {
        debug_assert!(self.0 & EVENT_TAG != 0, "a tree parent was read as an event link");
        self.0 & !EVENT_TAG
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_role_preserves_its_value() {
        for value in [0, 1, 1 << 30] {
            assert_eq!(SharedLink::from_tree_parent(Id(value)).to_tree_parent(), Id(value));
            assert_eq!(SharedLink::from_event_link(value).to_event_link(), value);
        }
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "an event link was read as a tree parent"]
    fn reading_event_link_as_tree_parent_panics() {
        SharedLink::from_event_link(0).to_tree_parent();
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "a tree parent was read as an event link"]
    fn reading_tree_parent_as_event_link_panics() {
        SharedLink::from_tree_parent(Id(1)).to_event_link();
    }
}
