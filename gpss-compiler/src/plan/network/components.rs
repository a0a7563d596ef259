//! Divides the blocks between the network and the timer segments.
//!
//! A timer segment is a connected part of the flow graph whose transactions never wait and hold
//! nothing. The event loop runs it between batches, so it may read and change any data.

use std::collections::{BTreeMap, BTreeSet};

use gpss_runtime::Block;

use super::{Obstacle, Reason};
use crate::Plan;
use crate::analysis::Analysis;
use crate::model::Action;

fn is_allowed_in_timer(action: &Action) -> bool {
    use Action::*;
    matches!(
        action,
        Generate { .. }
            | Advance(_)
            | Terminate(_)
            | Priority { .. }
            | Assign(_)
            | Evaluate(_)
            | Mark
            | Logic(..)
            | Savail { .. }
            | Tabulate { .. }
            | Branch { .. }
            | Jump { .. }
            | Loop { .. }
            | Count { .. }
            | Select { .. }
            | Read { .. }
            | Close { .. }
    )
}

/// Returns the connected components of the reachable blocks.
fn find_components(plan: &Plan, analysis: &Analysis) -> Result<Vec<Vec<Block>>, Obstacle> {
    let mut neighbours: BTreeMap<Block, Vec<Block>> =
        analysis.flow.reachable.iter().map(|&block| (block, Vec::new())).collect();
    for &block in &analysis.flow.reachable {
        for edge in analysis.flow.get_edges(block) {
            let to = edge.to.ok_or(Reason::Destination.at(block))?;
            if to.index() <= plan.model.blocks.len() {
                neighbours.entry(block).or_default().push(to);
                neighbours.entry(to).or_default().push(block);
            }
        }
    }
    let mut components = Vec::new();
    while let Some((first, mut pending)) = neighbours.pop_first() {
        let mut component = vec![first];
        while let Some(block) = pending.pop() {
            if let Some(adjacent) = neighbours.remove(&block) {
                component.push(block);
                pending.extend(adjacent);
            }
        }
        components.push(component);
    }
    Ok(components)
}

/// Returns the blocks that are not in a timer segment.
pub(super) fn find_network_blocks(
    plan: &Plan,
    analysis: &Analysis,
) -> Result<BTreeSet<Block>, Obstacle> {
    let components = find_components(plan, analysis)?;
    let has_action = |component: &[Block], predicate: fn(&Action) -> bool| {
        component.iter().any(|&block| predicate(&plan.model[block].action))
    };
    let needs_network =
        |component: &[Block]| has_action(component, |action| !is_allowed_in_timer(action));
    let has_delay =
        |component: &[Block]| has_action(component, |action| matches!(action, Action::Advance(_)));
    let has_station = components.iter().any(|component| needs_network(component));
    let is_main = |component: &[Block]| {
        if has_station { needs_network(component) } else { has_delay(component) }
    };
    if !components.iter().any(|component| is_main(component)) {
        return Err(Obstacle { block: None, reason: Reason::NoNetwork });
    }
    // A segment that only counts may be frequent, and would end every batch if it were a timer.
    let only_counts = |component: &[Block]| {
        matches!(*component, [first, second] if matches!(
            (&plan.model[first].action, &plan.model[second].action),
            (&Action::Generate { first, interval, .. }, &Action::Terminate(decrement))
                if [first, interval, decrement].iter().all(|&id| plan.model.get_constant(id).is_some())
        ))
    };
    let networks =
        components.iter().filter(|component| is_main(component) || only_counts(component));
    Ok(networks.flatten().copied().collect())
}
