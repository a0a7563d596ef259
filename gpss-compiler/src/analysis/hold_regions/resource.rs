//! The blocks that acquire and release each facility, storage and queue.

use std::collections::{BTreeMap, BTreeSet};

use gpss_runtime::{Block, ClaimDisposition, Kind, Verb};

use crate::analysis::{Analysis, Property, State, TypestateAnalysis};
use crate::model::{Action, Expr, ExprId, Model, PreemptionOperands, RefId, ReferenceKey};

/// A block that acquires or releases an entity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ResourceSite {
    pub(crate) block: Block,
    pub(crate) entity: RefId,
    /// `None` for a facility.
    pub(crate) units: Option<ExprId>,
    pub(crate) is_acquire: bool,
}

impl ResourceSite {
    /// Returns true if both have the same constant or parameter as their units, or have no units.
    pub(super) fn has_same_units(&self, other: &Self, model: &Model) -> bool {
        let [own, other] = [self, other].map(|site| {
            site.units.map(|units| match model[units] {
                Expr::Parameter(parameter) => Err(model.get_identity(parameter)),
                _ => Ok(model.get_constant(units)),
            })
        });
        own != Some(Ok(None)) && own == other
    }

    /// Returns `None` if `action` neither acquires nor releases.
    pub(crate) fn from_action(block: Block, action: &Action) -> Option<Self> {
        let (entity, units, is_acquire) = match *action {
            Action::Seize(facility) | Action::Preempt { facility, .. } => (facility, None, true),
            Action::Release(facility) => (facility, None, false),
            Action::Enter { storage: entity, units } | Action::Queue { queue: entity, units } => {
                (entity, Some(units), true)
            }
            Action::Leave { storage: entity, units } | Action::Depart { queue: entity, units } => {
                (entity, Some(units), false)
            }
            Action::Generate { .. }
            | Action::Advance(_)
            | Action::Terminate(_)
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
            | Action::Favail(_)
            | Action::Funavail { .. }
            | Action::Savail { .. }
            | Action::SetCapacity { .. }
            | Action::Tabulate { .. }
            | Action::Wait(_)
            | Action::Branch { .. }
            | Action::Jump { .. }
            | Action::Both(..)
            | Action::All { .. }
            | Action::Loop { .. }
            | Action::Execute(_)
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
            | Action::Invalid => return None,
        };
        Some(Self { block, entity, units, is_acquire })
    }
}

/// The effect of a block on one [`Resource`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    Acquire,
    Release,
    /// An acquire through another key, which may alias the resource.
    MayAcquire,
    /// A release through another key, which may alias the resource.
    MayRelease,
    /// An assignment to the parameter that selects the entity.
    Rebind,
}

/// The reachable sites that refer to an entity by the same [`ReferenceKey`].
#[derive(Debug)]
pub(crate) struct Resource {
    pub(crate) kind: Kind,
    /// The reference at the first site.
    pub(crate) entity: RefId,
    pub(crate) sites: Vec<ResourceSite>,
    pub(crate) effects: BTreeMap<Block, Effect>,
    /// True if a [`Effect::Rebind`] may select an entity that the transaction already holds.
    may_select_held: bool,
    /// The blocks that are entered while the resource is held, if the flow graph alone decides them.
    pub(super) hold_region: Option<BTreeSet<Block>>,
}

impl Resource {
    pub(crate) fn has_any_effect(&self, effects: &[Effect]) -> bool {
        self.effects.values().any(|effect| effects.contains(effect))
    }

    pub(crate) fn has_effect_at(&self, block: Block, effect: Effect) -> bool {
        self.effects.get(&block) == Some(&effect)
    }

    pub(crate) fn iter_acquire_sites(&self) -> impl Iterator<Item = &ResourceSite> {
        self.sites.iter().filter(|site| site.is_acquire)
    }

    pub(crate) fn iter_release_blocks(&self) -> impl Iterator<Item = Block> {
        self.sites.iter().filter(|site| !site.is_acquire).map(|site| site.block)
    }

    /// Returns true if every site has the same constant or parameter as its units. Otherwise
    /// acquires and releases need not correspond one to one.
    pub(crate) fn has_uniform_units(&self, model: &Model) -> bool {
        self.sites.iter().all(|site| site.has_same_units(&self.sites[0], model))
    }

    /// Returns the hold region if acquires and releases alternate on every path.
    pub(crate) fn get_balanced_region(
        &self,
        model: &Model,
        typestate: &TypestateAnalysis<'_>,
    ) -> Option<&BTreeSet<Block>> {
        self.hold_region.as_ref().filter(|region| {
            self.has_uniform_units(model)
                && region.iter().all(|&block| model[block].verb != Verb::Terminate)
                && typestate.is_preceded_on_all_paths(
                    &Vec::from_iter(self.iter_release_blocks()),
                    Self::IS_INHERITED,
                    |block| self.has_effect_at(block, Effect::Acquire),
                    |block| self.has_effect_at(block, Effect::Release),
                )
        })
    }
}

impl Property for Resource {
    const IS_INHERITED: bool = false;

    fn get_state_after(&self, block: Block, state: State) -> Option<State> {
        let is_facility = self.kind == Kind::Facility;
        Some(match (self.effects.get(&block), state) {
            (Some(Effect::Acquire), State::YES) | (Some(Effect::Release), State::NO)
                if is_facility =>
            {
                return None;
            }
            (Some(Effect::Acquire), _) if is_facility => State::YES,
            (Some(Effect::Release), _) if is_facility => State::NO,
            (Some(Effect::Acquire | Effect::Release), State::MANY)
            | (Some(Effect::MayAcquire), State::NO) => State::Unknown,
            (Some(Effect::Rebind), _) if self.may_select_held => State::Unknown,
            (Some(Effect::Acquire), State::Times(count)) => State::Times(count + 1),
            (Some(Effect::Release), State::Times(count)) => State::Times(count.saturating_sub(1)),
            (Some(Effect::MayRelease | Effect::Rebind), State::Times(1..)) => State::Unknown,
            _ => state,
        })
    }

    fn get_victim_state(
        &self,
        model: &Model,
        facility: RefId,
        victim: &PreemptionOperands,
    ) -> Option<State> {
        let is_constant = model.get_identity(facility).is_some();
        let is_same = is_constant
            && model.get_reference_key(facility) == model.get_reference_key(self.entity);
        let is_distinct = !is_same && is_constant && model.get_identity(self.entity).is_some();
        (self.kind == Kind::Facility && !is_distinct).then_some(
            if is_same && victim.disposition == ClaimDisposition::Remove {
                State::NO
            } else {
                State::Unknown
            },
        )
    }
}

/// Groups the reachable sites into resources, in order of kind and key. Their regions are not set.
pub(super) fn collect_resources(model: &Model, analysis: &Analysis) -> Vec<Resource> {
    let blocks = &analysis.flow.reachable;
    let all_sites = Vec::from_iter(
        blocks.iter().filter_map(|&block| ResourceSite::from_action(block, &model[block].action)),
    );
    let mut sites_by_key: BTreeMap<(Kind, ReferenceKey), Vec<ResourceSite>> = BTreeMap::new();
    for &site in &all_sites {
        if let Some(key) = model.get_reference_key(site.entity) {
            sites_by_key.entry((model[site.entity].kind, key)).or_default().push(site);
        }
    }
    let is_unique = |entity| analysis.has_unique_identity(model, entity);
    let ambiguous_sites =
        Vec::from_iter(all_sites.iter().copied().filter(|site| !is_unique(site.entity)));
    let mut resources = Vec::new();
    for ((kind, key), sites) in sites_by_key {
        let (entity, mut effects) = (sites[0].entity, BTreeMap::new());
        let (candidates, steps) = match is_unique(entity) {
            true => (&ambiguous_sites, ambiguous_sites.len()),
            false => (&all_sites, blocks.len()),
        };
        if !analysis.budget.try_consume(steps) {
            break;
        }
        if let Some(parameter) = model.find_selector(entity) {
            let is_selector = |assigned| analysis.values.may_alias(model, parameter, assigned);
            let rebinding_blocks = blocks.iter().filter(|&&block| {
                model[block].action.list_assigned_parameters().into_iter().any(is_selector)
            });
            effects.extend(rebinding_blocks.map(|&block| (block, Effect::Rebind)));
        }
        let aliases = candidates.iter().filter(|site| {
            model[site.entity].kind == kind
                && model.get_reference_key(site.entity) != Some(key)
                && analysis.values.may_alias(model, entity, site.entity)
        });
        effects.extend(aliases.map(|site| {
            (site.block, if site.is_acquire { Effect::MayAcquire } else { Effect::MayRelease })
        }));
        effects.extend(sites.iter().map(|site| {
            (site.block, if site.is_acquire { Effect::Acquire } else { Effect::Release })
        }));
        let may_select_held = effects.iter().any(|(&block, &effect)| {
            effect == Effect::MayAcquire
                || effect == Effect::Rebind && model[block].verb == Verb::Loop
        });
        resources.push(Resource {
            kind,
            entity,
            sites,
            effects,
            may_select_held,
            hold_region: None,
        });
    }
    resources
}
