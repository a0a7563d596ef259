//! Lowers the blocks that search a group.

use gpss_runtime::Attribute;

use super::BlockLowerer;
use crate::ir::{Operand, call};
use crate::model::{Criterion, ExprId, RefId};

impl BlockLowerer<'_> {
    fn lower_attribute(&self, attribute: Attribute<RefId>) -> Operand {
        match attribute {
            Attribute::Parameter(parameter) => {
                call!(ParameterAttribute, self.lower_slot(parameter))
            }
            Attribute::Priority => call!(PriorityAttribute),
        }
    }

    /// Lowers the attribute that `criterion` tests, and its search. The former is never evaluated
    /// if `criterion` is `None`.
    fn lower_criterion(&self, criterion: Criterion) -> (Operand, Operand) {
        let tested = criterion.map_or(Attribute::Priority, |(tested, _)| tested);
        let search = criterion.map(|(_, search)| self.lower_search(search));
        (self.lower_attribute(tested).into_deferred(), search.into())
    }

    pub(super) fn lower_remove(
        &self,
        group: RefId,
        limit: Option<ExprId>,
        criterion: Criterion,
    ) -> Operand {
        let (tested, search) = self.lower_criterion(criterion);
        call!(Remove, self.lower_slot(group), self.lower_optional_number(limit), tested, search)
    }

    pub(super) fn lower_alter(
        &self,
        group: RefId,
        limit: Option<ExprId>,
        criterion: Criterion,
        attribute: Attribute<RefId>,
        value: ExprId,
    ) -> Operand {
        let (group, limit) = (self.lower_slot(group), self.lower_optional_number(limit));
        let ((tested, search), attribute) =
            (self.lower_criterion(criterion), self.lower_attribute(attribute));
        match (self.plan.is_text(value), self.lower_storable(value)) {
            (true, value) => call!(AlterToValue, group, limit, tested, search, attribute, value),
            (false, value) => call!(AlterToNumber, group, limit, tested, search, attribute, value),
        }
    }

    pub(super) fn lower_scan(
        &self,
        group: RefId,
        criterion: Criterion,
        attribute: Attribute<RefId>,
        parameter: RefId,
    ) -> Operand {
        let (tested, search) = self.lower_criterion(criterion);
        let retrieved = self.lower_attribute(attribute).into_deferred();
        call!(Scan, self.lower_slot(group), tested, search, retrieved, self.lower_slot(parameter))
    }
}
