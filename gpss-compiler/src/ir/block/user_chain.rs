//! Lowers LINK and UNLINK.

use gpss_runtime::ChainEnd;

use super::BlockLowerer;
use crate::ir::{Operand, Operation, call, execute};
use crate::model::{ExprId, Order, RefId, Selection, Target};
use crate::plan::SortKey;

impl BlockLowerer<'_> {
    pub(super) fn lower_link(
        &mut self,
        chain: RefId,
        order: Order,
        exit: Option<Target>,
    ) -> Operation {
        let chain = self.bind_entity(chain);
        let was_off = call!(SetLinkIndicator, chain.clone());
        let link = match (order, self.get_plan().sort_key) {
            (Order::End(end), _) => execute!(Link, chain, end),
            (_, Some(SortKey::Priority)) => execute!(LinkSorted, chain, None::<Operand>),
            (_, Some(SortKey::Parameter(parameter))) => {
                execute!(LinkSorted, chain, Some(self.lower_slot(parameter)))
            }
            (Order::Ascending(key), sort_key) => {
                execute!(LinkBy, chain, self.lower_number(key).into_deferred(), sort_key.is_some())
            }
        };
        match exit {
            Some(exit) => Operation::Branch(was_off, self.lower_jump(exit), vec![link]),
            None => {
                self.add(Operation::Evaluate(was_off));
                link
            }
        }
    }

    pub(super) fn lower_unlink(
        &self,
        chain: RefId,
        destination: Target,
        limit: Option<ExprId>,
        selection: Selection,
    ) -> Operand {
        let (chain, limit) = (self.lower_slot(chain), self.lower_optional_number(limit));
        let destination = self.lower_destination(destination).into_deferred();
        let (end, predicate) = match selection {
            Selection::From(end) => (end, true.into()),
            Selection::Where(condition) => (ChainEnd::Front, self.lower_condition(condition)),
            Selection::Compare(parameter, relation, reference) => {
                let parameter = self.lower_slot(parameter).into_deferred();
                let reference = self.lower_optional_number(reference);
                return call!(
                    UnlinkByParameter,
                    chain,
                    limit,
                    parameter,
                    relation,
                    reference,
                    destination,
                    self.get_plan().uses_index
                );
            }
        };
        call!(Unlink, chain, end, limit, predicate.into_deferred(), destination)
    }
}
