//! Finds the stations of a network.
//!
//! A facility, or a storage that is held for one ADVANCE, serves at a station. Any other storage is
//! *passive*: like a queue it only counts, and a batch in which it would refuse is rejected.

mod routes;

use std::collections::{BTreeMap, BTreeSet};

use gpss_runtime::network::{MAX_STATION_RESOURCES, StationId};
use gpss_runtime::{Binary, Block, Kind, Relation, Sna};
pub(super) use routes::Arrivals;

use super::graph::{Entity, Graph, resolve_entity};
use super::{Obstacle, Reason};
use crate::Plan;
use crate::model::{Action, Command, Expr};

/// A passive storage that no limit protects must have at least this capacity, or it would probably
/// refuse in most batches.
const MIN_UNLIMITED_CAPACITY: f64 = 100.0;

/// The blocks of one station.
#[derive(Debug)]
pub(super) struct Outline {
    pub(super) resources: Vec<Entity>,
    pub(super) access: Access,
}

/// How transactions request the resources of a station.
#[derive(Debug)]
pub(super) enum Access {
    /// Each of these SEIZEs or ENTERs, with the resource's delay chain.
    Direct(Vec<Block>),
    /// This refusing GATE or TEST, which waits until the block after it can acquire the resource.
    Gated(Block),
    /// This TRANSFER BOTH or ALL.
    Chosen(Block),
}

impl Outline {
    /// Returns the blocks before or in which transactions wait.
    pub(super) fn get_waiting_blocks(&self) -> &[Block] {
        match &self.access {
            Access::Direct(blocks) => blocks,
            Access::Gated(block) | Access::Chosen(block) => std::slice::from_ref(block),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Stations {
    pub(super) outlines: Vec<Outline>,
    by_resource: BTreeMap<Entity, StationId>,
    by_waiting_block: BTreeMap<Block, StationId>,
}

/// Returns the lowest and highest capacity of `storage`, if each is a constant.
fn find_capacity_range(plan: &Plan, storage: Entity) -> Option<(f64, f64)> {
    let mut capacities =
        plan.model.commands.iter().filter_map(|statement| match statement.command {
            Command::Storage { storage: other, capacity }
                if resolve_entity(plan, other, Block::NONE) == Ok(storage) =>
            {
                Some(plan.model.get_constant(capacity))
            }
            _ => None,
        });
    capacities.try_fold((f64::INFINITY, 0.0), |(min, max), capacity| {
        Some((capacity?.min(min), capacity?.max(max)))
    })
}

/// Returns the first reason why `resource` cannot serve at a station.
fn check_service(plan: &Plan, graph: &Graph, resource: Entity) -> Result<(), Obstacle> {
    let users = &graph.users[&resource];
    let is_single = || {
        resource.0 == Kind::Facility
            || find_capacity_range(plan, resource).is_some_and(|(_, max)| max < 2.0)
    };
    for &block in &users.holders {
        let vertex = &graph[block];
        Reason::NestedHold.unless(vertex.get_requested_resource().is_none(), block)?;
        let is_followed =
            vertex.is_delay && graph[block.next()].may_hold_in_delay.contains(&resource);
        Reason::SeveralDelays.unless(!is_followed || is_single(), block)?;
        Reason::NeverReleased.unless(!vertex.successors.is_empty(), users.acquirers[0])?;
    }
    let has_delay = |block: Block| graph[block.next()].must_hold_in_delay.contains(&resource);
    users.acquirers.iter().try_for_each(|&block| Reason::NoDelay.unless(has_delay(block), block))
}

/// Returns true if the refusing test at `block` waits for a free unit of `resource`.
fn waits_for_unit(plan: &Plan, block: Block, resource: Entity) -> bool {
    let model = &plan.model;
    matches!(model[block].action, Action::Wait(condition)
        if matches!(model[condition], Expr::Binary(Binary::Compare(Relation::Equal), state, zero)
            if model.get_constant(zero) == Some(0.0)
                && matches!(model[state], Expr::Sna(Sna::F | Sna::Sf, entity)
                    if resolve_entity(plan, entity, block) == Ok(resource))))
}

impl Stations {
    pub(super) fn find(plan: &Plan, graph: &Graph) -> Result<Self, Obstacle> {
        let mut servers = BTreeSet::new();
        for &entity in graph.users.keys() {
            match entity.0 {
                Kind::Facility => {
                    _ = check_service(plan, graph, entity).map(|()| servers.insert(entity))?
                }
                Kind::Storage if check_service(plan, graph, entity).is_ok() => {
                    _ = servers.insert(entity)
                }
                _ => {}
            }
        }
        let mut stations = Self::default();
        for &block in &graph.order {
            let is_gated = matches!(plan.model[block].action, Action::Wait(_));
            if !is_gated && !graph[block].is_waiting_choice {
                continue;
            }
            let mut resources = Vec::new();
            for &acquirer in &graph[block].successors {
                let resource = graph[acquirer].get_requested_resource();
                let resource =
                    resource.filter(|&resource| !is_gated || waits_for_unit(plan, block, resource));
                let resource = resource.ok_or(Reason::RefusingTest.at(if is_gated {
                    block
                } else {
                    acquirer
                }))?;
                check_service(plan, graph, resource)?;
                let is_exclusive = graph.users[&resource].acquirers.len() == 1
                    && graph[acquirer].predecessors.len() == 1;
                Reason::SharedResource
                    .unless(is_exclusive && servers.remove(&resource), acquirer)?;
                Reason::HostEntry.unless(
                    plan.model.iter_entries().all(|(entry, _)| entry != acquirer),
                    acquirer,
                )?;
                resources.push(resource);
            }
            Reason::LargeStation.unless(resources.len() <= MAX_STATION_RESOURCES, block)?;
            stations.add_outline(
                resources,
                if is_gated { Access::Gated(block) } else { Access::Chosen(block) },
            );
        }
        for resource in servers {
            stations.add_outline(
                vec![resource],
                Access::Direct(graph.users[&resource].acquirers.clone()),
            );
        }
        for (entry, _) in plan.model.iter_entries() {
            Reason::HostEntry.unless(graph[entry].held.is_empty(), entry)?;
        }
        Ok(stations)
    }

    fn add_outline(&mut self, resources: Vec<Entity>, access: Access) {
        let (id, outline) = (StationId(self.outlines.len() as u32), Outline { resources, access });
        self.by_resource.extend(outline.resources.iter().map(|&resource| (resource, id)));
        self.by_waiting_block.extend(outline.get_waiting_blocks().iter().map(|&block| (block, id)));
        self.outlines.push(outline);
    }

    pub(super) fn find_by_resource(&self, resource: Entity) -> Option<StationId> {
        self.by_resource.get(&resource).copied()
    }

    pub(super) fn find_by_waiting_block(&self, block: Block) -> Option<StationId> {
        self.by_waiting_block.get(&block).copied()
    }

    /// Returns true if transactions wait before `block`, and so enter it when their service starts.
    pub(super) fn is_gate(&self, block: Block) -> bool {
        let station = self.find_by_waiting_block(block);
        station.is_some_and(|station| {
            !matches!(self.outlines[station.index()].access, Access::Chosen(_))
        })
    }

    /// Returns true if time can pass, or the transaction can end, with what it holds at `block`.
    pub(super) fn can_stay(&self, graph: &Graph, block: Block) -> bool {
        graph[block].is_delay
            || graph[block].successors.is_empty()
            || self.by_waiting_block.contains_key(&block)
    }

    /// Checks that each passive storage is `limited` or large.
    pub(super) fn check_passive_storages(
        &self,
        plan: &Plan,
        graph: &Graph,
        limited: &BTreeSet<Entity>,
    ) -> Result<(), Obstacle> {
        let is_large = |storage| {
            find_capacity_range(plan, storage).is_some_and(|(min, _)| min >= MIN_UNLIMITED_CAPACITY)
        };
        let mut storages = graph
            .users
            .keys()
            .filter(|entity| entity.0 == Kind::Storage && !self.by_resource.contains_key(entity));
        storages.try_for_each(|&storage| match limited.contains(&storage) || is_large(storage) {
            true => Ok(()),
            false => check_service(plan, graph, storage),
        })
    }
}
