//! Static analysis of a model. The checks and the plan both read its results.

mod budget;
mod definitions;
mod displacement;
mod flow;
mod hold_regions;
mod path_conditions;
mod quantities;
mod typestate;
mod values;

use std::collections::BTreeSet;

use budget::AnalysisBudget;
pub(crate) use definitions::Definitions;
pub use flow::{Edge, EdgeKind, FlowGraph};
pub(crate) use hold_regions::{
    Effect, HoldRegions, Resource, ResourceSite, count_queue_memberships, may_terminate_as_owner,
};
pub(crate) use quantities::SuspectQuantity;
pub(crate) use typestate::{Property, State, StateMap, TypestateAnalysis};
pub(crate) use values::{Cell, ValueSets, Values};

use crate::model::{ArenaRanges, BlockStatement, ExprId, Model, RefId, find_reachable_bodies};

/// The results of all analyses of one model.
#[derive(Debug)]
pub struct Analysis {
    pub(crate) definitions: Definitions,
    /// For each body, true if it can be called.
    pub(crate) reachable: Vec<bool>,
    pub(crate) values: ValueSets,
    /// The flow graph.
    pub flow: FlowGraph,
    pub(crate) suspect_quantities: Vec<SuspectQuantity>,
    /// The operands that are times, counts or probabilities.
    pub(crate) quantities: BTreeSet<ExprId>,
    pub(crate) hold_regions: HoldRegions,
    pub(crate) budget: AnalysisBudget,
}

impl Analysis {
    pub(crate) fn analyze(model: &Model) -> Self {
        let budget = AnalysisBudget::default();
        let definitions = Definitions::from_model(model, budget.clone());
        let values = ValueSets::analyze(model, &definitions);
        let flow = FlowGraph::build(model, &values, &budget);
        let mut analysis = Self {
            definitions,
            reachable: find_reachable_bodies(model),
            values,
            flow,
            suspect_quantities: Vec::new(),
            quantities: BTreeSet::new(),
            hold_regions: HoldRegions::default(),
            budget,
        };
        analysis.quantities = quantities::find_quantities(model, &analysis);
        analysis.suspect_quantities = quantities::find_suspect_quantities(model, &analysis);
        analysis.hold_regions = HoldRegions::analyze(model, &analysis);
        analysis
    }

    /// Returns true if `entity` is a constant reference that no other constant aliases.
    pub(crate) fn has_unique_identity(&self, model: &Model, entity: RefId) -> bool {
        definitions::to_unique_key(model.get_identity(entity)).is_some()
    }

    /// Iterates over the arena ranges of every command and block, and of the reachable bodies.
    pub(crate) fn iter_live_arena_ranges<'a>(
        &self,
        model: &'a Model,
    ) -> impl Iterator<Item = &'a ArenaRanges> {
        let bodies = model
            .bodies
            .iter()
            .zip(&self.reachable)
            .filter(|(_, reachable)| **reachable)
            .map(|(body, _)| &body.ranges);
        (model.commands.iter().map(|command| &command.ranges))
            .chain(model.blocks.iter().map(|block| &block.ranges))
            .chain(bodies)
    }

    /// Iterates over the expressions in [`Self::iter_live_arena_ranges`].
    pub(crate) fn iter_live_exprs(&self, model: &Model) -> impl Iterator<Item = ExprId> {
        self.iter_live_arena_ranges(model).flat_map(|ranges| ranges.iter_exprs())
    }

    /// Iterates over the references in [`Self::iter_live_arena_ranges`].
    pub(crate) fn iter_live_references(&self, model: &Model) -> impl Iterator<Item = RefId> {
        self.iter_live_arena_ranges(model).flat_map(|ranges| ranges.iter_references())
    }

    /// Returns the arena ranges of `statement`, and of all bodies that it may call transitively.
    pub(crate) fn collect_block_ranges<'a>(
        &self,
        model: &'a Model,
        statement: &'a BlockStatement,
    ) -> Vec<&'a ArenaRanges> {
        self.definitions.collect_transitive_ranges(model, &statement.ranges, &statement.action)
    }
}
