//! Upper bounds on what one transaction holds, on which the plan's memory layout relies.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use gpss_runtime::{Block, Kind};

use super::ResourceSite;
use crate::analysis::Analysis;
use crate::model::{Action, Model, ReferenceKey};

/// The number of simultaneous queue memberships that is assumed where the flow graph sets no bound.
const DEFAULT_QUEUE_MEMBERSHIPS: usize = 32;

/// The blocks that a transaction may enter between some acquire sites and the matching release.
struct MayHoldRegion<'a> {
    /// The key of the entity, if it denotes the same entity throughout the region.
    key: Option<ReferenceKey>,
    /// Never empty, and a single block if `key` is `None`.
    acquire_blocks: Vec<Block>,
    blocks: Cow<'a, BTreeSet<Block>>,
}

/// An EXECUTE performs an action at a position where the flow graph does not have it.
fn has_execute(model: &Model) -> bool {
    model.blocks.iter().any(|block| matches!(block.action, Action::Execute(_)))
}

/// Returns true if one transaction can change the parameters of another.
fn has_remote_assignment(model: &Model) -> bool {
    model.blocks.iter().any(|block| {
        matches!(block.action, Action::Alter { .. } | Action::Displace { .. })
            || block.action.get_preemption_operands().iter().any(|victim| victim.residual.is_some())
    })
}

fn is_partial_depart(block: Block, model: &Model, analysis: &Analysis) -> bool {
    matches!(model[block].action, Action::Depart { queue, .. } if analysis.hold_regions.partial_departs.contains(&queue))
}

/// Iterates over regions that cover every acquire site of `kind`: first the exact region of each
/// resource that has one, then a conservative region for each remaining site.
fn iter_regions<'a>(
    kind: Kind,
    model: &'a Model,
    analysis: &'a Analysis,
) -> impl Iterator<Item = MayHoldRegion<'a>> {
    let has_remote_assignment = has_remote_assignment(model);
    let resources = analysis.hold_regions.resources.iter().filter(|resource| {
        resource.kind == kind
            && !resource
                .iter_release_blocks()
                .any(|block| is_partial_depart(block, model, analysis))
            && (!has_remote_assignment || model.get_identity(resource.entity).is_some())
    });
    let exact_regions = Vec::from_iter(resources.filter_map(|resource| {
        Some(MayHoldRegion {
            key: model.get_reference_key(resource.entity),
            acquire_blocks: resource.iter_acquire_sites().map(|site| site.block).collect(),
            blocks: Cow::Borrowed(
                resource.hold_region.as_ref().filter(|region| !region.is_empty())?,
            ),
        })
    }));
    let covered: HashSet<Block> =
        exact_regions.iter().flat_map(|region| &region.acquire_blocks).copied().collect();
    let remaining_sites = model
        .iter_blocks()
        .filter_map(|(block, statement)| ResourceSite::from_action(block, &statement.action))
        .filter(move |site| {
            site.is_acquire && model[site.entity].kind == kind && !covered.contains(&site.block)
        });
    exact_regions.into_iter().chain(
        remaining_sites
            .map(move |site| approximate_region(site, has_remote_assignment, model, analysis)),
    )
}

/// Returns the blocks after `site` through the releases that have the same key. If the parameter
/// that selects the entity can change in between, no release is certain to end the region.
fn approximate_region(
    site: ResourceSite,
    has_remote_assignment: bool,
    model: &Model,
    analysis: &Analysis,
) -> MayHoldRegion<'static> {
    let (reference, mut key) = (&model[site.entity], model.get_reference_key(site.entity));
    let is_matching_release = |block: Block| {
        key.is_some()
            && !is_partial_depart(block, model, analysis)
            && ResourceSite::from_action(block, &model[block].action).is_some_and(|other| {
                !other.is_acquire
                    && model[other.entity].kind == reference.kind
                    && model.get_reference_key(other.entity) == key
            })
    };
    let mut blocks = analysis.flow.find_reachable_after(site.block, is_matching_release);
    if let Some(parameter) = model.find_selector(site.entity) {
        let is_selector = |assigned| analysis.values.may_alias(model, parameter, assigned);
        if has_remote_assignment
            || blocks
                .iter()
                .flat_map(|&block| model[block].action.list_assigned_parameters())
                .any(is_selector)
        {
            (key, blocks) = (None, analysis.flow.find_reachable_after(site.block, |_| false));
        }
    }
    MayHoldRegion { key, acquire_blocks: vec![site.block], blocks: Cow::Owned(blocks) }
}

/// Returns true if a transaction may be destroyed while it owns a facility.
pub(crate) fn may_terminate_as_owner(model: &Model, analysis: &Analysis) -> bool {
    let is_terminal =
        |&block: &Block| matches!(model[block].action, Action::Terminate(_) | Action::Assemble(_));
    has_execute(model)
        || iter_regions(Kind::Facility, model, analysis)
            .any(|region| region.blocks.iter().any(is_terminal))
}

/// Returns the maximum number of queues that one transaction can be in at once.
pub(crate) fn count_queue_memberships(model: &Model, analysis: &Analysis) -> usize {
    // A queue that has no key is identified by its QUEUE block.
    let mut regions_by_queue: HashMap<Result<ReferenceKey, Block>, BTreeSet<Block>> =
        HashMap::new();
    let mut is_unbounded = false;
    for MayHoldRegion { key, acquire_blocks, blocks } in iter_regions(Kind::Queue, model, analysis)
    {
        is_unbounded |= key.is_none() && blocks.contains(&acquire_blocks[0]);
        let region = regions_by_queue.entry(key.ok_or(acquire_blocks[0])).or_default();
        region.extend(blocks.iter().chain(&acquire_blocks));
    }
    if has_execute(model) {
        return regions_by_queue.len() + DEFAULT_QUEUE_MEMBERSHIPS;
    }
    let mut overlap_counts: HashMap<Block, usize> = HashMap::new();
    for &block in regions_by_queue.values().flatten() {
        if let Action::Queue { .. } = model[block].action {
            *overlap_counts.entry(block).or_default() += 1;
        }
    }
    let max_overlap = overlap_counts.into_values().max().unwrap_or(0);
    max_overlap + if is_unbounded { DEFAULT_QUEUE_MEMBERSHIPS } else { 0 }
}
