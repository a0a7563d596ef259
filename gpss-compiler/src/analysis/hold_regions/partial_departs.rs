//! The DEPARTs after which a transaction may still have units in the queue.

use std::collections::{HashMap, HashSet};

use gpss_runtime::{Block, Kind};

use super::ResourceSite;
use crate::analysis::Analysis;
use crate::model::{Model, RefId};

/// Returns the queue operand of each DEPART that can be followed by another of the same queue, with
/// no QUEUE in between, if some QUEUE adds several units, and not as many as the DEPART removes.
pub(super) fn find_partial_departs(model: &Model, analysis: &Analysis) -> HashSet<RefId> {
    let mut sites_by_queue = HashMap::<_, HashMap<Block, ResourceSite>>::new();
    for (block, statement) in model.iter_blocks() {
        if let Some(site) = ResourceSite::from_action(block, &statement.action)
            && model[site.entity].kind == Kind::Queue
            && let Some(key) = model.get_reference_key(site.entity)
        {
            sites_by_queue.entry(key).or_default().insert(block, site);
        }
    }
    let adds_several = |site: &ResourceSite| {
        site.is_acquire
            && site
                .units
                .and_then(|units| model.get_constant(units))
                .is_none_or(|units| units >= 2.0)
    };
    let mut partial_departs = HashSet::new();
    for sites in sites_by_queue.values().filter(|sites| sites.values().any(adds_several)) {
        let is_followed_by_depart = |site: &&ResourceSite| {
            let later =
                analysis.flow.find_reachable_after(site.block, |block| sites.contains_key(&block));
            later.iter().any(|block| sites.get(block).is_some_and(|other| !other.is_acquire))
        };
        let may_leave_units = |depart: &&ResourceSite| {
            !depart.is_acquire
                && sites
                    .values()
                    .any(|site| adds_several(site) && !site.has_same_units(depart, model))
        };
        let departs = sites.values().filter(may_leave_units);
        partial_departs.extend(departs.filter(is_followed_by_depart).map(|site| site.entity));
    }
    partial_departs
}
