//! Unbalanced acquires and releases: SEIZE and RELEASE, ENTER and LEAVE, QUEUE and DEPART.

use std::borrow::Cow;
use std::collections::BTreeSet;

use gpss_runtime::{Block, Kind, Verb};

use super::Checker;
use super::path_notes::add_path_notes;
use crate::analysis::{Effect, Resource, ResourceSite, State, StateMap, TypestateAnalysis};
use crate::diagnostic::find_nearest;
use crate::model::RefId;
use crate::{Code, Diagnostic};

/// A constant facility or storage that is released by each transaction that acquires it.
pub(super) struct BalancedResource<'a> {
    /// Not empty.
    pub(super) acquire_sites: Vec<ResourceSite>,
    pub(super) release_blocks: Vec<Block>,
    pub(super) hold_region: Cow<'a, BTreeSet<Block>>,
}

/// Returns the acquiring verb, the releasing verb, and the phrase for holding an entity of `kind`.
fn get_message_terms(kind: Kind) -> (&'static str, &'static str, &'static str) {
    match kind {
        Kind::Facility => ("SEIZE", "RELEASE", "still owns"),
        Kind::Storage => ("ENTER", "LEAVE", "is still in"),
        _ => ("QUEUE", "DEPART", "is still in"),
    }
}

fn may_be_released(resource: &Resource) -> bool {
    resource.has_any_effect(&[Effect::Release, Effect::MayRelease])
}

impl<'a> Checker<'a, '_> {
    /// Reports the unbalanced resources, and returns the balanced ones.
    pub(super) fn check_resources(
        &mut self,
        typestate: &TypestateAnalysis<'_>,
    ) -> Vec<BalancedResource<'a>> {
        let (model, analysis) = (self.model, self.analysis);
        let skips_storages = self.diagnostics.has_code(Code::UndefinedEntity);
        let (acquired, never_acquired): (Vec<_>, Vec<_>) = (analysis.hold_regions.resources.iter())
            .filter(|resource| resource.kind != Kind::Storage || !skips_storages)
            .partition(|resource| resource.has_any_effect(&[Effect::Acquire, Effect::MayAcquire]));
        let is_certain = typestate.is_complete && !self.is_flow_incomplete();
        let misspelt: BTreeSet<RefId> = never_acquired
            .iter()
            .filter_map(|resource| self.report_never_acquired(resource, &acquired, is_certain))
            .collect();
        let mut balanced = Vec::new();
        for resource in acquired.iter().filter(|resource| !misspelt.contains(&resource.entity)) {
            if analysis.budget.is_exhausted() {
                break;
            }
            let hold_region = (resource.get_balanced_region(model, typestate).map(Cow::Borrowed))
                .or_else(|| self.check_typestates(resource, typestate, is_certain).map(Cow::Owned));
            if let Some(hold_region) = hold_region
                && resource.kind != Kind::Queue
                && model.get_identity(resource.entity).is_some()
                && resource.iter_acquire_sites().next().is_some()
            {
                balanced.push(BalancedResource {
                    acquire_sites: resource.iter_acquire_sites().copied().collect(),
                    release_blocks: resource.iter_release_blocks().collect(),
                    hold_region,
                });
            }
        }
        balanced
    }

    /// Reports that `resource` is released and never acquired. Returns the entity among `acquired`
    /// that was probably intended.
    fn report_never_acquired(
        &mut self,
        resource: &Resource,
        acquired: &[&Resource],
        is_certain: bool,
    ) -> Option<RefId> {
        let (model, (acquire, ..)) = (self.model, get_message_terms(resource.kind));
        let is_unreachable_acquire =
            |(block, statement): (Block, &crate::model::BlockStatement)| {
                ResourceSite::from_action(block, &statement.action).is_some_and(|site| {
                    site.is_acquire
                        && model[site.entity].kind == resource.kind
                        && model.get_reference_key(site.entity)
                            == model.get_reference_key(resource.entity)
                })
            };
        if self.diagnostics.is_code_limit_reached(Code::NotHeld, model[resource.entity].span)
            || model.iter_blocks().any(is_unreachable_acquire)
        {
            return None;
        }
        let get_name = |resource: &Resource| {
            model[resource.entity].name.map_or("", |name| model[name].text.as_str())
        };
        let iter_candidates =
            || acquired.iter().copied().filter(|other| other.kind == resource.kind);
        let iter_unreleased = || iter_candidates().filter(|other| !may_be_released(other));
        let nearest_name = find_nearest(get_name(resource), iter_unreleased().map(get_name))
            .or_else(|| find_nearest(get_name(resource), iter_candidates().map(get_name)));
        let intended = iter_candidates()
            .find(|other| Some(get_name(other)) == nearest_name)
            .or_else(|| iter_unreleased().next().filter(|_| iter_unreleased().count() == 1));
        let message = format!(
            "{} is released here, but no {acquire} acquires it",
            model.describe_reference(resource.entity)
        );
        let mut error = Code::NotHeld
            .to_diagnostic(model[resource.entity].span, message)
            .downgrade_unless_certain(is_certain)
            .with_help(format!("add the {acquire}, or delete this block"));
        if let Some(intended) = intended {
            error = error
                .with_note(model[intended.entity].span, "a different entity is acquired here")
                .with_help("use the same name in both blocks")
                .with_suggestion(get_name(resource), [get_name(intended)]);
        }
        self.diagnostics.push(error);
        intended.map(|intended| intended.entity)
    }

    /// Runs the typestate analysis for `resource`, and reports its first violation. Returns the
    /// blocks in which it is held if there is none.
    fn check_typestates(
        &mut self,
        resource: &Resource,
        typestate: &TypestateAnalysis<'_>,
        is_certain: bool,
    ) -> Option<BTreeSet<Block>> {
        let (is_facility, is_released) =
            (resource.kind == Kind::Facility, may_be_released(resource));
        if self.diagnostics.is_any_limit_reached()
            || is_facility && self.can_lose_claim_in_place(resource.entity)
            || !is_facility && is_released && !resource.has_uniform_units(self.model)
        {
            return None;
        }
        let (states, (_, release, _)) =
            (typestate.compute_states(resource), get_message_terms(resource.kind));
        // An inventory is acquired by some transactions and released by others.
        let is_inventory = !is_facility
            && resource
                .iter_release_blocks()
                .any(|block| states.iter_states(block).eq([State::NO]));
        let check_never_released = || {
            let message = format!(
                "{} is acquired here, but no {release} releases it",
                self.model.describe_reference(resource.entity)
            );
            (!is_released && !self.is_flow_incomplete()).then(|| {
                Code::Leak
                    .to_diagnostic(self.model[resource.entity].span, message)
                    .with_help(format!("add a {release} for it"))
            })
        };
        let check_paths = || {
            self.reachable.iter().find_map(|&block| {
                self.find_violation_at(block, resource, (typestate, &states), is_certain)
            })
        };
        let violation = match () {
            () if is_inventory => return None,
            () if is_facility => check_paths().or_else(check_never_released),
            () => check_never_released().or_else(check_paths),
        };
        if let Some(diagnostic) = violation {
            self.diagnostics.push(diagnostic);
            return None;
        }
        let is_held = |&block: &Block| states.iter_states(block).any(State::is_held);
        Some(self.reachable.iter().copied().filter(is_held).collect())
    }

    /// Returns true if a FUNAVAIL can end a claim on `facility` without redirecting the transaction,
    /// which then continues on its path and must not release.
    fn can_lose_claim_in_place(&self, facility: RefId) -> bool {
        self.claim_removals
            .iter()
            .any(|&other| self.analysis.values.may_alias(self.model, facility, other))
    }

    fn find_violation_at(
        &self,
        block: Block,
        resource: &Resource,
        (typestate, states): (&TypestateAnalysis<'_>, &StateMap),
        is_certain: bool,
    ) -> Option<Diagnostic> {
        let (model, is_facility) = (self.model, resource.kind == Kind::Facility);
        let (acquire, release, holds) = get_message_terms(resource.kind);
        let has_loop = |state| {
            states.iter_path(block, state).any(|(block, _)| model[block].verb == Verb::Loop)
        };
        let (code, is_violation): (Code, &dyn Fn(State) -> bool) =
            match resource.effects.get(&block) {
                _ if model[block].verb == Verb::Terminate => {
                    (if is_facility { Code::TerminatesOwner } else { Code::Leak }, &|state| {
                        state.is_held() && (is_facility || !has_loop(state))
                    })
                }
                Some(Effect::Acquire) if is_facility => (Code::SeizedTwice, &State::is_held),
                Some(Effect::Acquire) => {
                    (Code::Leak, &|state| state == State::MANY && !has_loop(state))
                }
                Some(Effect::Release) => (Code::NotHeld, &|state| {
                    state == State::NO && (is_facility || !has_loop(state))
                }),
                _ => return None,
            };
        let state = states.iter_states(block).find(|&state| is_violation(state))?;
        let is_certain = is_certain && is_facility && states.iter_states(block).all(is_violation);
        let subject =
            if is_certain { "every transaction arrives" } else { "a transaction can arrive" };
        let entity = model.describe_reference(resource.entity);
        let (message, help, origin_note) = match (code, model[block].verb) {
            (Code::NotHeld, _) => (
                format!("{subject} here without holding {entity}"),
                format!("bypass this {release} on that path, or add the missing {acquire}"),
                "the transaction releases it here",
            ),
            (_, Verb::Terminate) => (
                format!("{subject} here while it {holds} {entity}"),
                format!("add a {release} on that path"),
                "acquired here",
            ),
            _ => (
                format!("{subject} here again while it {holds} {entity}"),
                format!("add a {release} on the path back to this block"),
                "acquired here",
            ),
        };
        let diagnostic = code
            .to_diagnostic(model[block].span, message)
            .downgrade_unless_certain(is_certain)
            .with_help(help);
        Some(add_path_notes(diagnostic, model, (typestate, states), (block, state), origin_note))
    }
}
