//! The commands that define each entity, and the bodies that each statement can call.

use std::collections::HashMap;

use gpss_runtime::{Body, FIRST_SYSTEM_NUMBER, Kind, Width};

use super::AnalysisBudget;
use crate::model::{Action, ArenaRanges, Expr, Identity, Model, RefId};
use crate::reachability::iter_reachable;

/// The cost of one definition lookup, in analysis steps.
const LOOKUP_STEPS: usize = 4;

/// Returns `identity`, or `None` if it could denote any entity of its kind.
pub(super) fn to_unique_key(identity: Option<Identity>) -> Option<Identity> {
    identity.filter(|identity| {
        !matches!(identity, Identity::Number(FIRST_SYSTEM_NUMBER..=Width::MAX_NUMBER))
    })
}

/// Command indices, grouped by the entity that they define.
#[derive(Debug, Default)]
pub(crate) struct Definitions {
    by_entity: HashMap<(Kind, Option<Identity>), Vec<usize>>,
    by_kind: HashMap<Kind, Vec<usize>>,
    budget: AnalysisBudget,
}

impl Definitions {
    pub(super) fn from_model(model: &Model, budget: AnalysisBudget) -> Self {
        let mut definitions = Self { budget, ..Self::default() };
        for (index, statement) in model.commands.iter().enumerate() {
            if let Some((entity, _)) = statement.command.get_definition() {
                let kind = model[entity].kind;
                definitions
                    .by_entity
                    .entry((kind, to_unique_key(model.get_identity(entity))))
                    .or_default()
                    .push(index);
                definitions.by_kind.entry(kind).or_default().push(index);
            }
        }
        definitions
    }

    pub(crate) fn get_by_kind(&self, kind: Kind) -> &[usize] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub(super) fn iter_by_identity(
        &self,
        kind: Kind,
        identity: Option<Identity>,
    ) -> impl Iterator<Item = usize> {
        let get_commands = |key| self.by_entity.get(&(kind, key)).map_or(&[][..], Vec::as_slice);
        let (matching, unknown) = if to_unique_key(identity).is_some() {
            (get_commands(identity), get_commands(None))
        } else {
            (self.get_by_kind(kind), &[][..])
        };
        let count = matching.len() + unknown.len();
        matching
            .iter()
            .chain(unknown)
            .copied()
            .take(if self.budget.try_consume(LOOKUP_STEPS + count) { count } else { 0 })
    }

    /// Iterates over the indices of the commands that may define `entity`.
    pub(crate) fn iter_candidates(
        &self,
        model: &Model,
        entity: RefId,
    ) -> impl Iterator<Item = usize> + use<'_> {
        self.iter_by_identity(model[entity].kind, model.get_identity(entity))
    }

    pub(crate) fn iter_bodies<'a>(
        &'a self,
        model: &'a Model,
        entity: RefId,
    ) -> impl Iterator<Item = Body> + 'a {
        self.iter_candidates(model, entity)
            .filter_map(|command| model.commands[command].command.get_definition()?.1)
    }

    /// Returns the bodies that the code in `ranges` may call directly.
    pub(crate) fn find_callees(&self, model: &Model, ranges: &ArenaRanges) -> Vec<Body> {
        let mut callees = Vec::new();
        for id in ranges.iter_exprs() {
            match model[id] {
                Expr::Call(body, _) => callees.push(body),
                Expr::Formula(entity, _) => callees.extend(self.iter_bodies(model, entity)),
                _ => {}
            }
        }
        callees
    }

    /// Returns `ranges`, which belongs to a block with `action`, then the arena ranges of all bodies
    /// that it may call transitively.
    pub(crate) fn collect_transitive_ranges<'a>(
        &self,
        model: &'a Model,
        ranges: &'a ArenaRanges,
        action: &Action,
    ) -> Vec<&'a ArenaRanges> {
        let mut pending = self.find_callees(model, ranges);
        if let Action::Tabulate { table, .. } = *action {
            pending.extend(self.iter_bodies(model, table));
        }
        let bodies = iter_reachable(pending, |body| self.find_callees(model, &model[body].ranges))
            .map(|body| &model[body].ranges)
            .take_while(|ranges| self.budget.try_consume(ranges.exprs.len()));
        [ranges].into_iter().chain(bodies).collect()
    }
}
