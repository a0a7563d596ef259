//! Hold regions: the blocks that a transaction can enter while it holds a facility, storage or queue.
//!
//! The region of each [`Resource`] is computed once, here. The checks read it to prove that acquires
//! and releases are balanced, and the plan to size the per-transaction state.

mod bounds;
mod partial_departs;
mod resource;

use std::collections::{BTreeSet, HashSet};

pub(crate) use bounds::{count_queue_memberships, may_terminate_as_owner};
use gpss_runtime::Block;
pub(crate) use resource::{Effect, Resource, ResourceSite};

use super::{Analysis, EdgeKind, FlowGraph};
use crate::model::{Action, Model, RefId};

/// The resources that the reachable blocks acquire or release, each with its hold region.
#[derive(Debug, Default)]
pub(crate) struct HoldRegions {
    pub(crate) resources: Vec<Resource>,
    /// The queue operands of the DEPARTs that do not end a transaction's membership.
    pub(crate) partial_departs: HashSet<RefId>,
}

impl HoldRegions {
    /// Returns no resources if `model` has an invalid block, since its flow graph is then incomplete.
    pub(super) fn analyze(model: &Model, analysis: &Analysis) -> Self {
        if model.blocks.iter().any(|block| matches!(block.action, Action::Invalid)) {
            return Self::default();
        }
        let mut resources = resource::collect_resources(model, analysis);
        for resource in &mut resources {
            resource.hold_region = find_exact_region(resource, &analysis.flow);
        }
        Self { resources, partial_departs: partial_departs::find_partial_departs(model, analysis) }
    }
}

/// Returns the blocks from each acquire site of `resource` through the next release site, or `None`
/// if any other block can affect the resource or redirect its holder in between.
fn find_exact_region(resource: &Resource, flow: &FlowGraph) -> Option<BTreeSet<Block>> {
    if !flow.redirects.is_empty() || !resource.has_any_effect(&[Effect::Release]) {
        return None;
    }
    let edges = resource.iter_acquire_sites().flat_map(|site| flow.get_edges(site.block));
    let starts = edges
        .filter(|edge| edge.kind.is_same_transaction() && edge.kind != EdgeKind::Timeout)
        .map(|edge| edge.to);
    let region = flow.find_reachable(starts, EdgeKind::is_same_transaction, |block| {
        resource.effects.contains_key(&block)
    });
    let mut effects = region.iter().filter_map(|block| resource.effects.get(block));
    effects.all(|&effect| effect == Effect::Release).then_some(region)
}
