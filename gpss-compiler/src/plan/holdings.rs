//! Infers from a transaction's block which storage units it holds, so that cancelling it can free
//! them with no record of each ENTER.

use gpss_runtime::{HeldUnits, Slot};

use super::Address;
use crate::analysis::{Analysis, EdgeKind};
use crate::model::{Action, Model};

/// The units of a transaction that holds more storages at once count as ambiguous.
const MAX_HELD_STORAGES: usize = 8;

/// The nonzero units of each storage that a transaction holds, sorted by slot. `None` if they are
/// ambiguous, or if it may have other than one unit in a queue.
type Held = Option<Vec<(Slot, u32)>>;

/// Returns what a transaction holds after `action`, if it held `before`.
fn apply_action(action: &Action, before: Held, model: &Model, addresses: &[Address]) -> Held {
    let (storage, change) = match *action {
        Action::Enter { storage, units } => (storage, model.get_constant(units)? as i64),
        Action::Leave { storage, units } => (storage, (-model.get_constant(units)?) as i64),
        Action::Queue { units, .. } | Action::Depart { units, .. } => {
            return before.filter(|_| model.get_constant(units) == Some(1.0));
        }
        Action::Execute(_) => return None,
        _ => return before,
    };
    let (Address::Known(slot) | Address::Fixed(_, slot)) = addresses[storage.0] else {
        return None;
    };
    let (own, mut held): (Vec<_>, Vec<_>) =
        before?.into_iter().partition(|&(other, _)| other == slot);
    let units =
        u32::try_from(change.saturating_add(own.first().map_or(0, |own| own.1.into()))).ok()?;
    held.extend((units > 0).then_some((slot, units)));
    held.sort();
    (held.len() <= MAX_HELD_STORAGES).then_some(held)
}

/// Returns the units that a transaction holds while it is in each block, sorted by block.
pub(super) fn infer_holdings(
    model: &Model,
    analysis: &Analysis,
    addresses: &[Address],
) -> Vec<HeldUnits> {
    let holds_units = |action: &Action| {
        !matches!(action, Action::Execute(_))
            && apply_action(action, Some(Vec::new()), model, addresses) != Some(Vec::new())
    };
    if !model.blocks.iter().any(|statement| holds_units(&statement.action)) {
        return Vec::new();
    }
    let mut held_in: Vec<Option<Held>> = vec![None; model.blocks.len()];
    let mut pending =
        Vec::from_iter(analysis.flow.sources.iter().map(|&block| (block, Some(Vec::new()))));
    let mut has_unknown_destination = false;
    while let Some((block, before)) = pending.pop() {
        let Some(statement) = model.blocks.get(block.index() - 1) else { continue };
        let after = apply_action(&statement.action, before.clone(), model, addresses);
        let known = &mut held_in[block.index() - 1];
        let after = match known {
            Some(known) if known.is_none() || *known == after => continue,
            Some(_) => known.insert(None),
            None => known.insert(after),
        };
        for edge in analysis.flow.get_edges(block) {
            let held = match edge.kind {
                EdgeKind::Copy => Some(Vec::new()),
                EdgeKind::Redirect => None,
                EdgeKind::Timeout => before.clone().filter(|_| after.is_some()),
                _ => after.clone(),
            };
            match edge.to {
                Some(destination) => pending.push((destination, held)),
                None if std::mem::replace(&mut has_unknown_destination, true) => {}
                None => pending.extend(model.iter_blocks().map(|(block, _)| (block, None))),
            }
        }
    }
    let mut rows = Vec::new();
    for ((block, statement), held) in model.iter_blocks().zip(held_in) {
        // A copy holds nothing, but starts in the block of its parent.
        let is_split = matches!(statement.action, Action::Split { .. });
        match held.unwrap_or(Some(Vec::new())).filter(|held| !is_split || held.is_empty()) {
            Some(held) => {
                rows.extend(held.into_iter().map(|units| HeldUnits { block, units: Some(units) }))
            }
            None if matches!(statement.action, Action::Terminate(_)) => {}
            None => rows.push(HeldUnits { block, units: None }),
        }
    }
    rows
}
