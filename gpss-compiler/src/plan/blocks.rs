//! The entry points of the blocks, and the blocks after which a transaction may yield.

use gpss_runtime::{Features, Kind, Slot};

use super::BlockPlan;
use crate::analysis::{Analysis, EdgeKind};
use crate::model::{Action, BlockStatement, Expr, Model};

pub(super) fn plan_blocks(
    model: &Model,
    analysis: &Analysis,
    features: &Features,
) -> Vec<BlockPlan> {
    let mut blocks = vec![BlockPlan::default(); model.blocks.len()];
    let (mut entries, mut limit_count) =
        (Vec::from_iter(analysis.flow.sources.iter().copied().map(Some)), 0);

    for &block in &analysis.flow.reachable {
        let (statement, plan) = (&model[block], &mut blocks[block.index() - 1]);
        plan.reachable = true;
        plan.may_yield = features.priorities
            && !model.policy.rules.uses_scan
            && may_ready_others(statement, model, analysis, features);
        match statement.action {
            Action::Generate { limit: Some(_), .. } => {
                (plan.limit_slot, limit_count) = (Some(Slot(limit_count)), limit_count + 1)
            }
            Action::Execute(target) => {
                plan.executed_blocks = analysis.values.resolve_executed_blocks(model, target)
            }
            _ => {}
        }
        let is_resumed = plan.may_yield
            || statement.action.may_suspend()
                && !matches!(statement.action, Action::Wait(_) | Action::Link { .. });
        entries.extend(is_retried(&statement.action, model, features).then_some(Some(block)));
        for edge in analysis.flow.get_edges(block) {
            entries.extend((edge.kind != EdgeKind::Next || is_resumed).then_some(edge.to));
        }
    }
    let has_unknown_destination = entries.contains(&None);
    blocks.iter_mut().for_each(|block| block.is_entry = has_unknown_destination);
    for entry in entries.into_iter().flatten() {
        blocks.get_mut(entry.index() - 1).into_iter().for_each(|block| block.is_entry = true);
    }
    blocks
}

/// Returns true if a transaction can attempt to enter a block with `action` more than once.
fn is_retried(action: &Action, model: &Model, features: &Features) -> bool {
    use Action::*;
    match action {
        Wait(_) | Both(..) | All { .. } | Execute(_) => true,
        Advance(_) => features.interrupts,
        Seize(_) | Preempt { .. } | Enter { .. } => model.policy.rules.uses_scan,
        Generate { .. }
        | Terminate(_)
        | Split { .. }
        | Priority { .. }
        | Buffer
        | Assign(_)
        | Evaluate(_)
        | Mark
        | Logic(..)
        | Adopt(_)
        | Integration { .. }
        | Trace(_)
        | Release(_)
        | Favail(_)
        | Funavail { .. }
        | Leave { .. }
        | Savail { .. }
        | SetCapacity { .. }
        | Queue { .. }
        | Depart { .. }
        | Tabulate { .. }
        | Branch { .. }
        | Jump { .. }
        | Loop { .. }
        | Displace { .. }
        | Count { .. }
        | Select { .. }
        | Assemble(_)
        | Gather(_)
        | Match(_)
        | Link { .. }
        | Unlink { .. }
        | Join { .. }
        | RemoveOne { .. }
        | Remove { .. }
        | Alter { .. }
        | Scan { .. }
        | Read { .. }
        | Close { .. }
        | Invalid => false,
    }
}

/// Returns true if `statement` can make another transaction ready to move.
fn may_ready_others(
    statement: &BlockStatement,
    model: &Model,
    analysis: &Analysis,
    features: &Features,
) -> bool {
    use Action::*;
    let may_change_watched = || {
        let range_list = analysis.collect_block_ranges(model, statement);
        let only_reads =
            matches!(statement.action, Branch { .. } | Wait(_) | Jump { .. } | Advance(_));
        let mut kinds =
            range_list.iter().flat_map(|ranges| ranges.iter_references()).map(|id| model[id].kind);
        let changes_host = |id| matches!(model[id], Expr::Host(function, _) if model.interface.functions[function].changes_host);
        kinds.any(|kind| {
            features.watched_kinds.contains(kind) && (!only_reads || kind == Kind::Matrix)
        }) || range_list.iter().flat_map(|ranges| ranges.iter_exprs()).any(changes_host)
    };
    match statement.action {
        Release(_)
        | Leave { .. }
        | Savail { .. }
        | SetCapacity { .. }
        | Favail(_)
        | Funavail { .. }
        | Preempt { .. }
        | Unlink { .. }
        | Displace { .. } => true,
        Priority { .. } | Alter { .. } | Match(_) | Execute(_) => true,
        Generate { priority, .. } if model.get_constant(priority).is_none() => true,
        Depart { .. } if features.watched_kinds.contains(Kind::Table) => true,
        Generate { .. }
        | Advance(_)
        | Terminate(_)
        | Split { .. }
        | Buffer
        | Assign(_)
        | Evaluate(_)
        | Mark
        | Logic(..)
        | Adopt(_)
        | Integration { .. }
        | Trace(_)
        | Seize(_)
        | Enter { .. }
        | Queue { .. }
        | Depart { .. }
        | Tabulate { .. }
        | Wait(_)
        | Branch { .. }
        | Jump { .. }
        | Both(..)
        | All { .. }
        | Loop { .. }
        | Count { .. }
        | Select { .. }
        | Assemble(_)
        | Gather(_)
        | Link { .. }
        | Join { .. }
        | RemoveOne { .. }
        | Remove { .. }
        | Scan { .. }
        | Read { .. }
        | Close { .. }
        | Invalid => features.watched_blocks || may_change_watched(),
    }
}
