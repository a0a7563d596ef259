//! Assigns dedicated event slots, which are faster than the pool.

use std::collections::BTreeSet;

use gpss_runtime::{Binary, Block, Distribution, Slot, Unary};

use super::BlockPlan;
use crate::analysis::{Analysis, EdgeKind};
use crate::model::{Action, Expr, ExprId, Identity, Model};

/// With more slots than this, scanning them is slower than the pool.
const MAX_DEDICATED_SLOTS: usize = 16;

fn has_events(action: &Action, model: &Model) -> bool {
    let takes_time = |delay| model.get_constant(delay) != Some(0.0);
    match *action {
        Action::Generate { first, interval, .. } => takes_time(first) || takes_time(interval),
        Action::Advance(delay) => takes_time(delay),
        Action::Execute(_) => true,
        Action::Terminate(_)
        | Action::Split { .. }
        | Action::Priority { .. }
        | Action::Buffer
        | Action::Assign(_)
        | Action::Evaluate(_)
        | Action::Mark
        | Action::Logic(..)
        | Action::Adopt(_)
        | Action::Integration { .. }
        | Action::Trace(_)
        | Action::Seize(_)
        | Action::Preempt { .. }
        | Action::Release(_)
        | Action::Favail(_)
        | Action::Funavail { .. }
        | Action::Enter { .. }
        | Action::Leave { .. }
        | Action::Savail { .. }
        | Action::SetCapacity { .. }
        | Action::Queue { .. }
        | Action::Depart { .. }
        | Action::Tabulate { .. }
        | Action::Wait(_)
        | Action::Branch { .. }
        | Action::Jump { .. }
        | Action::Both(..)
        | Action::All { .. }
        | Action::Loop { .. }
        | Action::Displace { .. }
        | Action::Count { .. }
        | Action::Select { .. }
        | Action::Assemble(_)
        | Action::Gather(_)
        | Action::Match(_)
        | Action::Link { .. }
        | Action::Unlink { .. }
        | Action::Join { .. }
        | Action::RemoveOne { .. }
        | Action::Remove { .. }
        | Action::Alter { .. }
        | Action::Scan { .. }
        | Action::Read { .. }
        | Action::Close { .. }
        | Action::Invalid => false,
    }
}

pub(super) fn needs_event_pool(blocks: &[BlockPlan], model: &Model) -> bool {
    let mut blocks = blocks.iter().zip(&model.blocks);
    model.iter_entries().next().is_some()
        || blocks.any(|(plan, block)| {
            plan.reachable && plan.event_slot.is_none() && has_events(&block.action, model)
        })
}

/// Returns true if every delay is discrete, so that simultaneous events are frequent.
pub(super) fn are_delays_discrete(model: &Model, analysis: &Analysis) -> bool {
    let mut delays = model.blocks.iter().filter_map(|block| match block.action {
        Action::Generate { interval: delay, .. } | Action::Advance(delay) => Some(delay),
        _ => None,
    });
    delays.all(|delay| is_discrete(delay, model, analysis))
}

fn is_discrete(id: ExprId, model: &Model, analysis: &Analysis) -> bool {
    use Distribution::*;
    match model[id] {
        Expr::Sample(Binomial | DUniform | Geometric | NegBinom | Poisson, ..)
        | Expr::Unary(Unary::Int | Unary::Floor, _)
        | Expr::Binary(Binary::Quotient | Binary::IntegerRatio | Binary::Remainder, ..) => true,
        Expr::Binary(_, left, right) => {
            is_discrete(left, model, analysis) && is_discrete(right, model, analysis)
        }
        _ => !analysis.values[id].any,
    }
}

/// Assigns a slot to each GENERATE, and one to the ADVANCEs that only the owner of each facility
/// enters. If that exceeds [`MAX_DEDICATED_SLOTS`], none is assigned, so that similar blocks can
/// still share code.
pub(super) fn assign_slots(blocks: &mut [BlockPlan], model: &Model, analysis: &Analysis) {
    let (mut slot_groups, mut advances, mut facilities) =
        (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (block, statement) in
        model.iter_blocks().filter(|(block, _)| blocks[block.index() - 1].reachable)
    {
        match statement.action {
            Action::Seize(facility) | Action::Preempt { facility, .. } => {
                facilities.extend(model.get_identity(facility))
            }
            _ if !has_events(&statement.action, model) => {}
            Action::Generate { .. } => slot_groups.push(vec![block]),
            Action::Advance(_) => _ = advances.insert(block),
            _ => {}
        }
    }
    if facilities.len() > 2 * MAX_DEDICATED_SLOTS {
        return;
    }
    for facility in facilities {
        let unprotected = find_blocks_reachable_without(facility, model, analysis);
        let owner_advances =
            Vec::from_iter(advances.extract_if(.., |advance| !unprotected.contains(advance)));
        slot_groups.extend((!owner_advances.is_empty()).then_some(owner_advances));
    }
    if slot_groups.len() <= MAX_DEDICATED_SLOTS {
        for (slot, group) in (0..).map(Slot).zip(slot_groups) {
            group.into_iter().for_each(|block| blocks[block.index() - 1].event_slot = Some(slot));
        }
    }
}

/// Returns the blocks that can be entered without owning `facility`.
fn find_blocks_reachable_without(
    facility: Identity,
    model: &Model,
    analysis: &Analysis,
) -> BTreeSet<Block> {
    let flow = &analysis.flow;
    let mut starts: Vec<Option<Block>> = flow.sources.iter().copied().map(Some).collect();
    for (block, statement) in model.iter_blocks() {
        let releases = statement
            .action
            .get_released_facility()
            .is_some_and(|other| model.get_identity(other).is_none_or(|other| other == facility));
        let edges = flow.get_edges(block).iter().filter(|edge| {
            releases || !edge.kind.is_same_transaction() || edge.kind == EdgeKind::Timeout
        });
        starts.extend(edges.map(|edge| edge.to));
    }
    let is_acquire = |block: Block| {
        model[block].action.get_seized_facility().and_then(|entity| model.get_identity(entity))
            == Some(facility)
    };
    flow.find_reachable(starts, EdgeKind::is_same_transaction, is_acquire)
}
