//! Reachability in the call graph of PLUS procedures.

use super::{ArenaRanges, BodyKind, Expr, Model};

/// Returns, for each body of `model`, whether it can be called. Only a procedure can be
/// unreachable.
pub(crate) fn find_reachable_bodies(model: &Model) -> Vec<bool> {
    let mut reachable: Vec<bool> =
        model.bodies.iter().map(|body| !matches!(body.kind, BodyKind::Procedure(_))).collect();
    let formulas = model
        .bodies
        .iter()
        .zip(&reachable)
        .filter(|(_, reachable)| **reachable)
        .map(|(body, _)| &body.ranges);
    let mut pending: Vec<&ArenaRanges> = (model.blocks.iter().map(|block| &block.ranges))
        .chain(model.commands.iter().map(|command| &command.ranges))
        .chain(formulas)
        .collect();
    while let Some(ranges) = pending.pop() {
        for id in ranges.iter_exprs() {
            if let Expr::Call(body, _) = model[id]
                && !std::mem::replace(&mut reachable[body.index()], true)
            {
                pending.push(&model[body].ranges);
            }
        }
    }
    reachable
}
