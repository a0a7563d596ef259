//! PLUS and BLET assignments that replace a name's initial value before the run can use it.

use std::collections::BTreeSet;

use gpss_runtime::{Block, Name};

use super::OverrideChecker;
use super::reads::Definition;
use crate::Span;
use crate::model::{Action, ArenaRanges, Assignment, BodyKind, Expr, ExprId, Instruction, Lvalue};

impl OverrideChecker<'_> {
    /// Returns true if the expressions of `ranges` through `last` can read `name`.
    fn is_read_through(&self, ranges: &ArenaRanges, last: ExprId, name: Name) -> bool {
        let prefix = ArenaRanges { exprs: ranges.exprs.start..last.0 + 1, references: 0..0 };
        self.reads.collect([&prefix]).contains(Definition::Name(name))
    }

    fn find_blind_write(
        &self,
        assignment: &Assignment,
        ranges: &ArenaRanges,
        name: Name,
    ) -> Option<Span> {
        let is_write = matches!(assignment.lvalue, Lvalue::Name(assigned) if assigned == name);
        (is_write && !self.is_read_through(ranges, assignment.value, name))
            .then(|| self.model.get_span(assignment.value))
    }

    /// Finds a procedure that `ranges` calls, and that always assigns `name` before it is read.
    pub(super) fn find_overwriting_call(&self, ranges: &ArenaRanges, name: Name) -> Option<Span> {
        ranges.iter_exprs().find_map(|id| {
            let Expr::Call(body, _) = self.model[id] else { return None };
            let BodyKind::Procedure(procedure) = &self.model[body].kind else { return None };
            self.analysis.budget.try_consume(procedure.instructions.len()).then_some(())?;
            let mut unconditional = procedure.instructions.iter().take_while(|instruction| {
                matches!(instruction, Instruction::Assign(_) | Instruction::Evaluate(_))
            });
            let span = unconditional.find_map(|instruction| {
                let Instruction::Assign(assignment) = instruction else { return None };
                self.find_blind_write(assignment, &self.model[body].ranges, name)
            })?;
            let is_read_first =
                id.0.checked_sub(1)
                    .is_some_and(|last| self.is_read_through(ranges, ExprId(last), name));
            (!is_read_first).then_some(span)
        })
    }

    fn find_overwrite_in_block(&self, block: Block, name: Name) -> Option<Span> {
        let statement = &self.model[block];
        self.find_overwriting_call(&statement.ranges, name).or_else(|| {
            let Action::Assign(assignment) = &statement.action else { return None };
            self.find_blind_write(assignment, &statement.ranges, name)
        })
    }

    fn is_read_by_block(&self, block: Block, name: Name) -> bool {
        let Self { model, analysis, .. } = *self;
        let range_list = analysis.collect_block_ranges(model, &model[block]);
        self.reads.collect(range_list).contains(Definition::Name(name))
    }

    /// Finds an assignment by the first transaction of `source`, if that arrives at time 0 or after
    /// the only interval that `name` decides.
    fn find_initializer(&self, source: Block, name: Name) -> Option<Span> {
        let Action::Generate { first, .. } = self.model[source].action else { return None };
        if self.model.get_constant(first) != Some(0.0) && !self.is_read_by_block(source, name) {
            return None;
        }
        let following = self.model.iter_blocks().skip(source.index());
        for (block, statement) in following {
            let overwrite = self.find_overwrite_in_block(block, name);
            let is_assignment = matches!(statement.action, Action::Assign(_) | Action::Evaluate(_));
            if overwrite.is_some() || !is_assignment || self.is_read_by_block(block, name) {
                return overwrite;
            }
        }
        None
    }

    /// Finds an assignment to `name` in a block, if no transaction can read the initial value.
    pub(super) fn find_overwrite_in_run(&self, name: Name) -> Option<Span> {
        let flow = &self.analysis.flow;
        // A derivative reads its names between blocks.
        if !self.model.integrals.is_empty() {
            return None;
        }
        if let Some(span) =
            flow.sources.iter().find_map(|&block| self.find_initializer(block, name))
        {
            return Some(span);
        }
        let (mut pending, mut visited, mut overwrite) =
            (flow.sources.clone(), BTreeSet::new(), None);
        while let Some(block) = pending.pop() {
            if block.index() > self.model.blocks.len() || !visited.insert(block) {
                continue;
            }
            if let Some(span) = self.find_overwrite_in_block(block, name) {
                overwrite = Some(span);
            } else if self.is_read_by_block(block, name) {
                return None;
            } else {
                for edge in flow.get_edges(block) {
                    pending.push(edge.to?);
                }
            }
        }
        overwrite
    }
}
