//! The transactions on each chain, for the debugger.

use super::Report;
use crate::language::{Kind, Label, Slot, Subject};

impl<'a> Report<'a> {
    /// Iterates over the label and the slot of each parameter that exists.
    #[doc(hidden)]
    pub fn iter_parameter_slots(self) -> impl Iterator<Item = (Label<'a>, Slot)> {
        let state = self.get_state();
        (state.entity_index.iter_kind(Kind::Parameter))
            .map(move |entry| (state.get_label(Kind::Parameter, entry.number), entry.slot))
    }

    /// Calls `visit` with the number of each transaction that owns the entity of `kind` with `label`,
    /// is a member of it, or waits for it, in that order.
    #[doc(hidden)]
    pub fn visit_related_transactions(
        self,
        kind: Kind,
        label: Label<'_>,
        visit: &mut dyn FnMut(u64),
    ) {
        let state = self.get_state();
        let Some(slot) = self.find_entity_slot(kind, label) else { return };
        let mut visit_id = |id| visit(state.transactions.get_transaction(id).number);
        match kind {
            Kind::Facility => {
                state.facilities[slot.index()].owner.to_option().into_iter().for_each(&mut visit_id)
            }
            Kind::Group => state
                .membership_lists
                .iter_transactions(state.groups[slot.index()].members)
                .for_each(&mut visit_id),
            Kind::Queue => state.transactions.visit_queue_members(slot, &mut visit_id),
            _ => {}
        }
        let waiters =
            state.iter_waiters().filter(|&(_, subject)| subject == Subject::Entity(kind, slot));
        waiters.for_each(|(id, _)| visit_id(id));
    }
}
