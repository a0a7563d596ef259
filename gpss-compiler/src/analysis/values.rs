//! Flow-insensitive value analysis: each expression has a small set of possible values, or is
//! unknown.
//!
//! The results determine the destinations of computed transfers, the number of entities that a
//! computed operand can select, and the storage that can hold a string.

mod set;
mod solver;

use std::collections::HashMap;

use gpss_runtime::{Body, Kind, Name};
pub(crate) use set::Values;

use super::definitions::{Definitions, to_unique_key};
use crate::model::{ExprId, Identity, Model, RefId};

/// An abstract storage location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    /// One entity, or an unknown entity if the identity is `None`.
    Entity(Kind, Option<Identity>),
    /// The union of all entities of a kind.
    Every(Kind),
    Name(Name),
    Local(Body, usize),
    Result(Body),
}

#[derive(Debug, Default)]
pub(crate) struct ValueSets {
    exprs: Vec<Values>,
    cells: HashMap<Cell, Values>,
}

impl std::ops::Index<ExprId> for ValueSets {
    type Output = Values;

    fn index(&self, id: ExprId) -> &Values {
        &self.exprs[id.0]
    }
}

impl ValueSets {
    pub(super) fn analyze(model: &Model, definitions: &Definitions) -> Self {
        solver::solve(model, definitions)
    }

    pub(crate) fn may_hold_text(&self, cell: Cell) -> bool {
        self.cells.get(&cell).is_some_and(|values| values.text)
    }

    /// Returns the values that the entities with `identities` can hold. `None` selects every entity
    /// of `kind`.
    pub(crate) fn get_stored_values(
        &self,
        kind: Kind,
        identities: Option<Vec<Identity>>,
    ) -> Values {
        let cells: Vec<Cell> = match identities {
            Some(known)
                if known.iter().all(|&identity| to_unique_key(Some(identity)).is_some()) =>
            {
                known
                    .into_iter()
                    .map(Some)
                    .chain([None])
                    .map(|identity| Cell::Entity(kind, identity))
                    .collect()
            }
            _ => vec![Cell::Every(kind)],
        };
        Values::join_all(cells.iter().filter_map(|cell| self.cells.get(cell)))
    }

    pub(crate) fn get_identities(&self, model: &Model, entity: RefId) -> Option<Vec<Identity>> {
        self[model[entity].number].to_identities()
    }

    /// Returns true if `first` and `second`, which have the same kind, can denote the same entity.
    pub(crate) fn may_alias(&self, model: &Model, first: RefId, second: RefId) -> bool {
        if let (Some(first), Some(second)) =
            (to_unique_key(model.get_identity(first)), to_unique_key(model.get_identity(second)))
        {
            return first == second;
        }
        let (Some(first), Some(second)) =
            (self.get_identities(model, first), self.get_identities(model, second))
        else {
            return true;
        };
        first.iter().chain(&second).any(|&identity| to_unique_key(Some(identity)).is_none())
            || first.iter().any(|identity| second.contains(identity))
    }
}
