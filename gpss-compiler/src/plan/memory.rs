//! Computes the capacity of each store.

use gpss_runtime::{
    Block, Capacities, DEFAULT_TRANSACTIONS, Kind, StoreId, TransactionNeeds,
    estimate_transaction_bytes,
};

use super::BlockPlan;
use super::entities::Entities;
use super::features::Requirements;
use crate::analysis::{Analysis, Cell, count_queue_memberships};
use crate::limits::MAX_CELLS;
use crate::model::{Action, BodyKind, Command, Model};
use crate::{Backend, Options};

const DEFAULT_TRANSACTION_BYTES: usize = 256 << 20;
/// The maximum to which GENERATE limits can raise the transaction memory.
const MAX_TRANSACTION_BYTES: usize = 512 << 20;
const INLINE_TRANSACTIONS: usize = 64;

pub(super) fn compute_capacities(
    model: &Model,
    analysis: &Analysis,
    blocks: &[BlockPlan],
    entities: &Entities,
    requirements: &Requirements,
    sites: usize,
    options: &Options,
) -> Capacities {
    let mut capacities = Capacities([0; StoreId::ALL.len()]);
    Kind::ALL
        .iter()
        .for_each(|&kind| capacities[StoreId::from_kind(kind)] = entities.capacities[&kind].slots);
    let entity_count: usize = entities.capacities.values().map(|capacity| capacity.slots).sum();
    let count_slots = |slot: fn(&BlockPlan) -> Option<gpss_runtime::Slot>| {
        blocks.iter().filter_map(slot).map(|slot| slot.index() + 1).max().unwrap_or(0)
    };
    let unknown_cells = if options.inline { 256 } else { MAX_CELLS };
    let cells = |predicate: fn(&Command) -> bool| {
        let capacities = model
            .commands
            .iter()
            .filter(|statement| predicate(&statement.command))
            .filter_map(|statement| statement.command.count_cells(model));
        capacities
            .map(|cells| cells.map_or(unknown_cells, |cells| cells as usize))
            .fold(0, usize::saturating_add)
            .min(MAX_CELLS)
    };
    let values = &analysis.values;
    let names_hold_text = (0..model.names.len() as u32)
        .any(|name| values.may_hold_text(Cell::Name(gpss_runtime::Name(name))));
    let elements = cells(|command| matches!(command, Command::Matrix { .. }));
    let defers_next_arrival = model
        .blocks
        .iter()
        .any(|block| matches!(block.action, Action::Generate { defers_next_arrival: true, .. }));
    for (store_id, size) in [
        (StoreId::ParameterTexts, entities.capacities[&Kind::Parameter].texts),
        (StoreId::SavevalueTexts, entities.capacities[&Kind::Savevalue].texts),
        (
            StoreId::QueueMemberships,
            count_queue_memberships(model, analysis).min(entities.capacities[&Kind::Queue].slots),
        ),
        (StoreId::Priority, requirements.priority.into()),
        (
            StoreId::AuxiliaryLink,
            (requirements.features.searches || requirements.features.simultaneous_events).into(),
        ),
        (StoreId::Family, requirements.families.into()),
        (StoreId::StorageDemand, requirements.demands.into()),
        (StoreId::SchedulingState, requirements.scheduling_state.into()),
        (StoreId::ScanState, model.policy.rules.uses_scan.into()),
        (StoreId::EventSlots, count_slots(|block| block.event_slot)),
        (StoreId::GenerateLimits, count_slots(|block| block.limit_slot)),
        (StoreId::Blocks, blocks.len() + 1),
        (StoreId::HeldArrivals, if defers_next_arrival { blocks.len() + 1 } else { 0 }),
        (StoreId::MatchCounts, if requirements.match_chains { blocks.len() + 1 } else { 0 }),
        (StoreId::Names, model.names.len()),
        (StoreId::NameTexts, if names_hold_text { model.names.len() } else { 0 }),
        (StoreId::EntityIndex, (2 * entity_count).next_power_of_two()),
        (
            StoreId::InstantTails,
            if !requirements.features.simultaneous_events {
                0
            } else if options.inline {
                16
            } else {
                128
            },
        ),
        (StoreId::SlotCache, compute_slot_cache_size(entities, options)),
        (StoreId::Classes, cells(|command| matches!(command, Command::Table { .. }))),
        (StoreId::Elements, elements),
        (
            StoreId::ElementTexts,
            if values.may_hold_text(Cell::Every(Kind::Matrix)) { elements } else { 0 },
        ),
        (
            StoreId::Points,
            model
                .bodies
                .iter()
                .map(|body| {
                    if let BodyKind::Function(function) = &body.kind {
                        function.xs.len()
                    } else {
                        0
                    }
                })
                .sum(),
        ),
        (StoreId::Integrals, model.integrals.len()),
        (StoreId::Integrators, model.integrals.len().min(1)),
        (StoreId::Inputs, model.interface.values.len()),
        (StoreId::Sites, sites),
    ] {
        capacities[store_id] = size;
    }
    if model.policy.has_typed_entities && !options.is_interpreted() {
        capacities[StoreId::Parameters] = 0;
        StoreId::TYPED_PARAMETERS
            .into_iter()
            .zip(entities.typed_parameter_counts)
            .for_each(|(store_id, count)| capacities[store_id] = count.into());
    }

    capacities
}

pub(super) fn list_transaction_needs(
    requirements: &Requirements,
    options: &Options,
) -> TransactionNeeds {
    let (features, is_interpreted) = (requirements.features, options.is_interpreted());
    TransactionNeeds {
        is_inline: options.inline,
        is_interpreted,
        has_event_pool: features.event_pool || is_interpreted,
        has_only_heap: options.backend == Backend::Reference,
        cancels_events: features.interrupts || is_interpreted,
        has_match_chains: requirements.match_chains,
        has_interrupt_chains: requirements.preemption,
        retry_chain_count: requirements.retries,
        has_retry_groups: features.retry_groups,
        has_chain_indexes: features.indexed_chains,
        has_transaction_index: features.transaction_index,
        tracks_holdings: features.holdings,
        has_timeouts: features.timeouts,
    }
}

fn compute_slot_cache_size(entities: &Entities, options: &Options) -> usize {
    match options.backend {
        Backend::Macro => {
            entities.indexed_kinds.count_kinds() * if options.inline { 8 } else { 64 }
        }
        Backend::Interpreter if entities.indexed_kinds.count_kinds() > 0 => Kind::ALL.len() * 64,
        _ => 0,
    }
}

/// Returns the default transaction capacity. It is lower if the model can never have that many
/// transactions, and higher if GENERATEs create more than that at one instant.
pub(super) fn compute_transaction_capacity(
    model: &Model,
    analysis: &Analysis,
    blocks: &[BlockPlan],
    capacities: &Capacities,
    options: &Options,
) -> usize {
    let default = if options.inline {
        INLINE_TRANSACTIONS
    } else {
        DEFAULT_TRANSACTIONS.min(DEFAULT_TRANSACTION_BYTES / estimate_transaction_bytes(capacities))
    } as f64;
    let has_unbounded_source = model.has_other_arrivals()
        || model.blocks.iter().any(|block| matches!(block.action, Action::Split { .. }));
    let (mut simultaneous_count, mut staggered_count) =
        (0.0, if has_unbounded_source { default } else { 0.0 });
    for (block, statement) in model.iter_blocks() {
        let Action::Generate { interval, limit, .. } = statement.action else { continue };
        let may_suspend =
            |block: Block| model[block].action.may_suspend() || blocks[block.index() - 1].may_yield;
        // A command of a session can change the flow.
        let passes_through = model.session.is_none()
            && !may_suspend(block)
            && !analysis.flow.find_reachable_after(block, may_suspend).into_iter().any(may_suspend);
        match limit
            .and_then(|limit| analysis.values[limit].get_bounds())
            .filter(|&(min, _)| min >= 1.0)
        {
            _ if passes_through => simultaneous_count += 2.0,
            Some((_, max)) if model.get_constant(interval) == Some(0.0) => {
                simultaneous_count += max
            }
            Some((_, max)) => staggered_count += max,
            None => staggered_count += default,
        }
    }
    let total = if staggered_count >= default && simultaneous_count <= default / 2.0 {
        default
    } else {
        simultaneous_count + staggered_count.min(default)
    };
    (total as usize).min(MAX_TRANSACTION_BYTES / estimate_transaction_bytes(capacities)).max(1)
}
