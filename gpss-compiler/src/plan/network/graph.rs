//! The blocks of a network in order of flow, with what is true of every transaction at each.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use gpss_runtime::network::Bounds;
use gpss_runtime::{Block, Kind, Slot};

use super::{Obstacle, Reason};
use crate::Plan;
use crate::analysis::Analysis;
use crate::model::{Action, ExprId, RefId, Target};
use crate::plan::Address;

/// The analysis takes a pass over the blocks for each backward edge.
const MAX_BACKWARD_EDGES: usize = 256;

/// An entity with a fixed slot.
pub(super) type Entity = (Kind, Slot);

/// The effect of a block on a queue, facility, storage or table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Usage {
    Acquire(Entity),
    Release(Entity),
    Tabulate(Entity),
}

/// The priorities of the transactions that enter a block.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Priorities {
    #[default]
    Unreached,
    Constant(f64),
    Mixed,
}

impl Priorities {
    pub(super) fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unreached, only) | (only, Self::Unreached) => only,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Vertex {
    /// The distinct blocks that a transaction can enter or attempt next. Those of a TRANSFER BOTH or
    /// ALL are in order.
    pub(super) successors: Vec<Block>,
    pub(super) predecessors: Vec<Block>,
    pub(super) usage: Option<Usage>,
    /// True for an ADVANCE whose delay is not the constant 0.
    pub(super) is_delay: bool,
    /// True for a TRANSFER BOTH or ALL whose every destination can refuse.
    pub(super) is_waiting_choice: bool,
    /// The entities that a transaction holds when it enters the block.
    pub(super) held: BTreeSet<Entity>,
    /// Those that it may still hold in a delay, from this block on.
    pub(super) may_hold_in_delay: BTreeSet<Entity>,
    /// Those that it is certain to.
    pub(super) must_hold_in_delay: BTreeSet<Entity>,
    pub(super) priorities: Priorities,
    /// The bounds from the entry of the block on.
    pub(super) bounds: Bounds,
}

impl Vertex {
    /// Returns the facility or storage that the block acquires.
    pub(super) fn get_requested_resource(&self) -> Option<Entity> {
        match self.usage {
            Some(Usage::Acquire(entity @ (Kind::Facility | Kind::Storage, _))) => Some(entity),
            _ => None,
        }
    }
}

/// The blocks that use one entity.
#[derive(Debug, Default)]
pub(super) struct Users {
    /// Those that acquire it, or record in a table.
    pub(super) acquirers: Vec<Block>,
    pub(super) releasers: Vec<Block>,
    /// Those that a transaction enters while it holds the entity.
    pub(super) holders: Vec<Block>,
}

#[derive(Default)]
pub(super) struct Graph {
    /// The blocks, in an order in which only `backward_edges` lead to an earlier one.
    pub(super) order: Vec<Block>,
    pub(super) backward_edges: BTreeSet<(Block, Block)>,
    vertices: Vec<Vertex>,
    pub(super) users: BTreeMap<Entity, Users>,
}

impl Index<Block> for Graph {
    type Output = Vertex;

    fn index(&self, block: Block) -> &Vertex {
        &self.vertices[block.index()]
    }
}

/// Returns the entity that `reference`, an operand of `block`, denotes.
pub(super) fn resolve_entity(
    plan: &Plan,
    reference: RefId,
    block: Block,
) -> Result<Entity, Obstacle> {
    match plan.get_address(reference) {
        Address::Known(slot) | Address::Fixed(_, slot) => Ok((plan.model[reference].kind, slot)),
        Address::Lookup => Err(Reason::ComputedEntity.at(block)),
    }
}

pub(super) fn resolve_target(target: Target, block: Block) -> Result<Block, Obstacle> {
    match target {
        Target::Next => Ok(block.next()),
        Target::Block(destination) => Ok(destination),
        Target::Computed(_) => Err(Reason::Destination.at(block)),
    }
}

/// Returns the non-negative integer part of the constant `amount`, an operand of `block`.
pub(super) fn resolve_amount(plan: &Plan, amount: ExprId, block: Block) -> Result<u32, Obstacle> {
    let amount =
        plan.model.get_constant(amount).and_then(|amount| gpss_runtime::to_unit_count(amount).ok());
    amount.ok_or(Reason::ComputedAmount.at(block))
}

fn can_refuse(plan: &Plan, block: Block) -> bool {
    let action = plan.model.blocks.get(block.index() - 1).map(|statement| &statement.action);
    action.is_some_and(|action| action.may_refuse() && !matches!(action, Action::Advance(_)))
}

/// Returns the destinations of a TRANSFER BOTH or ALL, up to the first that cannot refuse.
fn list_alternatives(plan: &Plan, block: Block) -> Result<Vec<Block>, Obstacle> {
    let mut alternatives: Vec<Block> = match plan.model[block].action {
        Action::Both(first, second) => {
            vec![resolve_target(first, block)?, resolve_target(second, block)?]
        }
        Action::All { first, last, step } => {
            let (first, last) = (resolve_target(first, block)?.0, resolve_target(last, block)?.0);
            let step = resolve_amount(plan, step, block)?;
            let distance = last.checked_sub(first).map(u32::from);
            Reason::Destination
                .unless(distance.is_some_and(|distance| step > 0 && distance % step == 0), block)?;
            (first..=last).step_by(step as usize).map(Block).collect()
        }
        _ => Vec::new(),
    };
    let refusing_count = alternatives.iter().take_while(|&&block| can_refuse(plan, block)).count();
    alternatives.truncate(refusing_count + 1);
    Ok(alternatives)
}

fn create_vertex(plan: &Plan, analysis: &Analysis, block: Block) -> Result<Vertex, Obstacle> {
    let resolve_unit = |entity: RefId, units: ExprId| {
        Reason::SeveralUnits.unless(resolve_amount(plan, units, block)? == 1, block)?;
        resolve_entity(plan, entity, block)
    };
    let mut vertex = Vertex { successors: vec![block.next()], ..Vertex::default() };
    match plan.model[block].action {
        Action::Generate { defers_next_arrival, .. } => {
            Reason::DeferredArrival.unless(!defers_next_arrival, block)?
        }
        Action::Advance(delay) => vertex.is_delay = plan.model.get_constant(delay) != Some(0.0),
        Action::Terminate(decrement) => {
            vertex.successors.clear();
            vertex.bounds.decrement = resolve_amount(plan, decrement, block)?;
        }
        Action::Seize(facility) => {
            vertex.usage = Some(Usage::Acquire(resolve_entity(plan, facility, block)?))
        }
        Action::Release(facility) => {
            vertex.usage = Some(Usage::Release(resolve_entity(plan, facility, block)?))
        }
        Action::Enter { storage: entity, units } | Action::Queue { queue: entity, units } => {
            vertex.usage = Some(Usage::Acquire(resolve_unit(entity, units)?))
        }
        Action::Leave { storage: entity, units } | Action::Depart { queue: entity, units } => {
            vertex.usage = Some(Usage::Release(resolve_unit(entity, units)?))
        }
        Action::Tabulate { table, .. } => {
            vertex.usage = Some(Usage::Tabulate(resolve_entity(plan, table, block)?))
        }
        Action::Branch { if_true, if_false, .. } => {
            vertex.successors =
                vec![resolve_target(if_false, block)?, resolve_target(if_true, block)?]
        }
        Action::Jump { link: None, .. } => {
            let destinations = analysis.flow.get_edges(block).iter().filter_map(|edge| edge.to);
            vertex.successors = BTreeSet::from_iter(destinations).into_iter().collect();
            Reason::Destination.unless(!vertex.successors.is_empty(), block)?;
        }
        Action::Both(..) | Action::All { .. } => {
            vertex.successors = list_alternatives(plan, block)?;
            vertex.is_waiting_choice =
                vertex.successors.iter().all(|&block| can_refuse(plan, block));
        }
        Action::Assign(_)
        | Action::Mark
        | Action::Wait(_)
        | Action::Priority { buffer: false, .. } => {}
        _ => return Err(Reason::Verb.at(block)),
    }
    vertex.successors.dedup();
    let block_count = plan.model.blocks.len();
    Reason::PastLastBlock
        .unless(vertex.successors.iter().all(|next| next.index() <= block_count), block)?;
    Ok(vertex)
}

impl Graph {
    pub(super) fn has_priority_block(&self, plan: &Plan) -> bool {
        self.order.iter().any(|&block| matches!(plan.model[block].action, Action::Priority { .. }))
    }

    /// Analyses `blocks`, which no edge connects to another block.
    pub(super) fn build(
        plan: &Plan,
        analysis: &Analysis,
        blocks: &BTreeSet<Block>,
    ) -> Result<Self, Obstacle> {
        let mut graph = Self::default();
        graph.vertices.resize_with(plan.model.blocks.len() + 1, Vertex::default);
        let is_source =
            |block: &Block| matches!(plan.model[*block].action, Action::Generate { .. });
        let mut pending: BTreeSet<Block> = blocks.iter().copied().filter(is_source).collect();
        let mut reached = pending.clone();
        while let Some(block) = pending.pop_first() {
            let vertex = create_vertex(plan, analysis, block)?;
            Reason::Destination.unless(!vertex.successors.iter().any(is_source), block)?;
            pending.extend(vertex.successors.iter().filter(|&&next| reached.insert(next)));
            graph.vertices[block.index()] = vertex;
        }
        graph.find_backward_edges(reached.iter().copied().filter(is_source));
        if let Some(&(from, _)) = graph.backward_edges.iter().nth(MAX_BACKWARD_EDGES) {
            return Err(Reason::LargeLoop.at(from));
        }
        graph.sort_blocks(&reached);
        for (entry, _) in plan.model.iter_entries().filter(|(entry, _)| blocks.contains(entry)) {
            Reason::HostEntry.unless(reached.contains(&entry) && !is_source(&entry), entry)?;
            graph.vertices[entry.index()].priorities = Priorities::Constant(0.0);
        }
        graph.propagate_holdings()?;
        // Each round carries the facts across one more backward edge.
        for _ in 0..=graph.backward_edges.len() {
            graph.propagate_priorities(plan);
            graph.propagate_backwards();
        }
        graph.check_revisits()?;
        Ok(graph)
    }

    /// Finds the edges that close a cycle in a depth-first search from `sources`.
    fn find_backward_edges(&mut self, sources: impl Iterator<Item = Block>) {
        let (mut is_reached, mut is_on_path) =
            (vec![false; self.vertices.len()], vec![false; self.vertices.len()]);
        for source in sources {
            let mut path = vec![(source, self.vertices[source.index()].successors.iter())];
            while let Some((block, successors)) = path.last_mut() {
                (is_reached[block.index()], is_on_path[block.index()]) = (true, true);
                match successors.next() {
                    Some(&next) if is_on_path[next.index()] => {
                        _ = self.backward_edges.insert((*block, next))
                    }
                    Some(&next) if is_reached[next.index()] => {}
                    Some(&next) => path.push((next, self.vertices[next.index()].successors.iter())),
                    None => {
                        is_on_path[block.index()] = false;
                        path.pop();
                    }
                }
            }
        }
    }

    fn sort_blocks(&mut self, blocks: &BTreeSet<Block>) {
        let mut edge_counts = vec![0; self.vertices.len()];
        for &block in blocks {
            for next in self[block].successors.clone() {
                self.vertices[next.index()].predecessors.push(block);
                edge_counts[next.index()] +=
                    usize::from(!self.backward_edges.contains(&(block, next)));
            }
        }
        let mut ready =
            Vec::from_iter(blocks.iter().copied().filter(|block| edge_counts[block.index()] == 0));
        while let Some(block) = ready.pop() {
            self.order.push(block);
            let successors = self.vertices[block.index()].successors.iter();
            for &next in successors.filter(|&&next| !self.backward_edges.contains(&(block, next))) {
                edge_counts[next.index()] -= 1;
                ready.extend((edge_counts[next.index()] == 0).then_some(next));
            }
        }
    }

    fn propagate_holdings(&mut self) -> Result<(), Obstacle> {
        let mut is_reached = vec![false; self.vertices.len()];
        for &block in &self.order {
            let Vertex { held, usage, successors, .. } = &self.vertices[block.index()];
            held.iter()
                .for_each(|&entity| self.users.entry(entity).or_default().holders.push(block));
            let mut held = held.clone();
            match *usage {
                Some(Usage::Acquire(entity)) => {
                    Reason::Unbalanced.unless(held.insert(entity), block)?;
                    self.users.entry(entity).or_default().acquirers.push(block);
                }
                Some(Usage::Release(entity)) => {
                    Reason::Unbalanced.unless(held.remove(&entity), block)?;
                    self.users.entry(entity).or_default().releasers.push(block);
                }
                Some(Usage::Tabulate(table)) => {
                    self.users.entry(table).or_default().acquirers.push(block)
                }
                None => {}
            }
            for next in successors.clone() {
                let next_held = &mut self.vertices[next.index()].held;
                if std::mem::replace(&mut is_reached[next.index()], true) {
                    Reason::InconsistentHoldings.unless(*next_held == held, next)?;
                } else {
                    next_held.clone_from(&held);
                }
            }
        }
        Ok(())
    }

    fn propagate_priorities(&mut self, plan: &Plan) {
        for &block in &self.order {
            let priorities = match plan.model[block].action {
                Action::Generate { priority, .. } | Action::Priority { priority, .. } => plan
                    .model
                    .get_constant(priority)
                    .map_or(Priorities::Mixed, Priorities::Constant),
                _ => self.vertices[block.index()].priorities,
            };
            for next in self.vertices[block.index()].successors.clone() {
                let vertex = &mut self.vertices[next.index()];
                vertex.priorities = vertex.priorities.join(priorities);
            }
        }
    }

    /// Computes the bounds of each block, and the entities that are held in a later delay.
    fn propagate_backwards(&mut self) {
        for &block in self.order.iter().rev() {
            let vertex = &self.vertices[block.index()];
            let successors = || vertex.successors.iter().map(|next| &self.vertices[next.index()]);
            let filter_held = |predicate: &dyn Fn(&Entity) -> bool| {
                BTreeSet::from_iter(
                    vertex
                        .held
                        .iter()
                        .copied()
                        .filter(|entity| vertex.is_delay || predicate(entity)),
                )
            };
            let may_hold = filter_held(&|entity| {
                successors().any(|next| next.may_hold_in_delay.contains(entity))
            });
            let must_hold = filter_held(&|entity| {
                may_hold.contains(entity)
                    && successors().all(|next| next.must_hold_in_delay.contains(entity))
            });
            let own_moves = u32::from(vertex.is_delay || vertex.get_requested_resource().is_some());
            // With a loop, this is only an estimate, and a run with a step limit is not batched.
            let later_moves = (vertex.successors.iter())
                .filter(|&&next| !self.backward_edges.contains(&(block, next)))
                .map(|next| self.vertices[next.index()].bounds.move_count);
            let bounds = Bounds {
                decrement: successors()
                    .map(|next| next.bounds.decrement)
                    .fold(vertex.bounds.decrement, u32::max),
                move_count: own_moves + later_moves.max().unwrap_or(0),
            };
            let vertex = &mut self.vertices[block.index()];
            (vertex.may_hold_in_delay, vertex.must_hold_in_delay, vertex.bounds) =
                (may_hold, must_hold, bounds);
        }
    }

    /// A row has one entry time for a queue and one pending observation for a table, so it must not
    /// use either twice.
    fn check_revisits(&self) -> Result<(), Obstacle> {
        let mut used = vec![BTreeSet::new(); self.vertices.len()];
        for &block in &self.order {
            let mut entities = std::mem::take(&mut used[block.index()]);
            if let Some(Usage::Acquire(entity @ (Kind::Queue, _)) | Usage::Tabulate(entity)) =
                self[block].usage
                && self.users[&entity].acquirers.len() > 1
            {
                Reason::Revisit.unless(entities.insert(entity), block)?;
            }
            self[block].successors.iter().for_each(|next| used[next.index()].extend(&entities));
        }
        Ok(())
    }
}
