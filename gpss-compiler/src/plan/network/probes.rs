//! The steps that evaluate an operand which reads a changing state.
//!
//! Each waits until every change of that state has a column, and so do the steps that use its result.

use std::collections::BTreeSet;

use gpss_runtime::network::{
    AttributeId, ColumnId, Node, NodeId, Operand, Probe, Quantity, Station, Step, TieOrder,
};
use gpss_runtime::{Block, Kind, Slot, Sna};

use super::builder::Builder;
use super::flows::list_flows;
use super::graph::{Entity, Graph, resolve_entity};
use super::operands::Translator;
use super::{Obstacle, Reason, append_region};
use crate::reachability::iter_reachable;

/// This bounds the search, for each reading block, of the blocks at the same instant.
const MAX_INSTANT_BLOCKS: usize = 256;

/// A changing state that an operand reads.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    /// The entries of a block since the start of the batch.
    Block(Block),
    Entity(Entity, Quantity),
    Table(Slot, Sna),
    /// An attribute of the row, whose values are in this column.
    Captured(ColumnId),
}

/// The evaluation of `value` for the rows of `column`, which enter `block`.
struct Observation {
    block: Block,
    column: ColumnId,
    subjects: Vec<(Subject, AttributeId)>,
    value: Operand,
    output: ColumnId,
    is_last_only: bool,
}

#[derive(Default)]
pub(super) struct DeferredSteps {
    observations: Vec<Observation>,
    outputs: BTreeSet<ColumnId>,
    consumers: Vec<Step>,
    /// The attribute of the first probe of each operand, of the second, and so on.
    pub(super) attributes: Vec<AttributeId>,
}

impl DeferredSteps {
    pub(super) fn is_output(&self, column: ColumnId) -> bool {
        self.outputs.contains(&column)
    }
}

/// The blocks that a transaction can enter at the instant at which it enters one block.
struct Instant {
    /// That block, and those before it.
    earlier: BTreeSet<Block>,
    later: BTreeSet<Block>,
}

impl Instant {
    fn find(graph: &Graph, block: Block) -> Option<Self> {
        let list_previous = |block: Block| {
            Vec::from_iter(
                graph[block].predecessors.iter().copied().filter(|&other| !graph[other].is_delay),
            )
        };
        let list_next = |block: Block| {
            if graph[block].is_delay { Vec::new() } else { graph[block].successors.clone() }
        };
        Some(Self {
            earlier: find_reachable(vec![block], list_previous)?,
            later: find_reachable(list_next(block), list_next)?,
        })
    }

    /// Returns the order of a change that the transaction makes at one of `blocks`.
    fn get_order(&self, blocks: &[Block]) -> TieOrder {
        match [&self.earlier, &self.later].map(|set| blocks.iter().any(|block| set.contains(block)))
        {
            [true, true] => TieOrder::Unknown,
            [true, false] => TieOrder::Before,
            [false, _] => TieOrder::After,
        }
    }
}

fn find_reachable(
    starts: Vec<Block>,
    list_neighbours: impl Fn(Block) -> Vec<Block>,
) -> Option<BTreeSet<Block>> {
    let reached = iter_reachable(starts, list_neighbours).take(MAX_INSTANT_BLOCKS + 1);
    Some(BTreeSet::from_iter(reached)).filter(|reached| reached.len() <= MAX_INSTANT_BLOCKS)
}

impl<'p> Builder<'p> {
    /// Returns a column with the value, for each row of `column`, of the operand of `block` whose
    /// root `build` adds. A step that reads the result must be added with `add_consumer`.
    pub(super) fn add_evaluation(
        &mut self,
        block: Block,
        column: ColumnId,
        build: impl FnOnce(&mut Translator<'_, 'p>) -> Result<NodeId, Obstacle>,
    ) -> Result<ColumnId, Obstacle> {
        let translation = self.translate(block, |translator| {
            let root = build(translator.allow_probes())?;
            translator.capture_attributes(column).map(|()| root)
        })?;
        let (value, subjects, output) =
            (translation.operand, translation.subjects, self.add_column());
        if subjects.is_empty() {
            self.add_step(Step::Evaluate { column, value, output });
        } else {
            self.deferred.observations.push(Observation {
                block,
                column,
                subjects,
                value,
                output,
                is_last_only: false,
            });
            self.deferred.outputs.insert(output);
        }
        Ok(output)
    }

    /// Records that only the last of `values` is used. The others are still evaluated unless the
    /// operand is a single probe, which neither fails nor draws.
    pub(super) fn discard_earlier_values(&mut self, values: ColumnId) {
        if let Some(observation) =
            self.deferred.observations.last_mut().filter(|last| last.output == values)
        {
            observation.is_last_only =
                matches!(self.tables.nodes[observation.value.root.index()], Node::Attribute(_));
        }
    }

    pub(super) fn add_consumer(&mut self, step: Step) {
        let (inputs, _) = list_flows(&self.tables, &step);
        match inputs.iter().any(|input| self.deferred.is_output(*input)) {
            true => self.deferred.consumers.push(step),
            false => self.add_step(step),
        }
    }

    /// Emits the deferred steps, after every block has been visited.
    pub(super) fn emit_deferred_steps(&mut self) -> Result<(), Obstacle> {
        let DeferredSteps { observations, consumers, .. } = std::mem::take(&mut self.deferred);
        for Observation { block, column, subjects, value, output, is_last_only } in observations {
            let instant =
                Instant::find(self.graph, block).ok_or(Reason::ChangingState.at(block))?;
            let probes = subjects
                .into_iter()
                .map(|(subject, attribute)| self.create_probe(subject, attribute, &instant));
            let probes =
                probes.collect::<Option<Vec<_>>>().ok_or(Reason::ChangingState.at(block))?;
            let probes = append_region(&mut self.tables.probes, probes);
            self.add_step(Step::Observe { column, probes, value, output, is_last_only });
        }
        self.tables.steps.extend(consumers);
        Ok(())
    }

    /// Returns `None` if no block of the network changes `subject`, or if the changes are deferred too.
    fn create_probe(
        &mut self,
        subject: Subject,
        attribute: AttributeId,
        instant: &Instant,
    ) -> Option<Probe> {
        let empty = Probe {
            quantity: Quantity::Captured,
            changes: [None; 2],
            values: None,
            arrivals: None,
            own_orders: [TieOrder::Unknown; 2],
            other_orders: [TieOrder::Unknown; 2],
            attribute,
        };
        match subject {
            Subject::Captured(values) => Some(Probe { values: Some(values), ..empty }),
            Subject::Block(block) => Some(Probe {
                quantity: Quantity::NewEntries,
                changes: [Some(self.merge_columns(self.entry_columns.get(&block)?.clone())), None],
                own_orders: [instant.get_order(&[block]); 2],
                ..empty
            }),
            Subject::Entity(entity, quantity) => {
                self.connect_to_entity(Probe { quantity, ..empty }, entity, instant)
            }
            Subject::Table(table, sna) => self.connect_to_table(empty, (table, sna), instant),
        }
    }

    /// Returns `probe` as a read of `sna` of `table`, which a TABULATE or else a DEPART changes.
    fn connect_to_table(
        &mut self,
        probe: Probe,
        (table, sna): (Slot, Sna),
        instant: &Instant,
    ) -> Option<Probe> {
        let entity = (Kind::Table, table);
        let Some(users) = self.graph.users.get(&entity) else {
            let is_table =
                |reference| resolve_entity(self.plan, reference, Block::NONE) == Ok(entity);
            let (_, queue) = self.iter_qtables().find(|&(table, _)| is_table(table))?;
            let quantity = Quantity::Moment { sna, table, weight: 1, queue: Some(queue.1) };
            return self.connect_to_entity(Probe { quantity, ..probe }, queue, instant);
        };
        let Step::Tabulate { column, values, weight, .. } =
            self.tables.steps[*self.recording_steps.get(&entity)?]
        else {
            return None;
        };
        Some(Probe {
            quantity: Quantity::Moment { sna, table, weight, queue: None },
            changes: [None, Some(column)],
            values: Some(values),
            own_orders: [instant.get_order(&users.acquirers); 2],
            ..probe
        })
    }

    /// Returns `probe` with the columns and tie orders of the queue, facility or storage `entity`.
    fn connect_to_entity(
        &mut self,
        mut probe: Probe,
        entity: Entity,
        instant: &Instant,
    ) -> Option<Probe> {
        probe.changes = self.change_columns.get(&entity)?.map(Some);
        let users = &self.graph.users[&entity];
        probe.own_orders =
            [&users.acquirers, &users.releasers].map(|blocks| instant.get_order(blocks));
        if entity.0 != Kind::Queue {
            let station =
                self.stations.find_by_resource(entity).map(|id| &self.emitted_stations[&id]);
            let grants_at_release =
                |station: &&Station| !station.uses_retry_chains && !self.plan.rules.uses_scan;
            probe.arrivals = station.filter(grants_at_release).map(|station| station.arrivals);
            return Some(probe);
        }
        if self.keeps_order(entity) && self.precedes_waiters(instant) {
            probe.other_orders[1] = TieOrder::After;
        }
        if let Quantity::Moment { .. } | Quantity::Statistic(Sna::Qx | Sna::Qz | Sna::MeanWait, _) =
            probe.quantity
        {
            probe.values = self.list_waits(entity);
        }
        Some(probe)
    }

    /// Returns true if the reader at `instant` moves before every transaction whose wait ends then.
    /// That holds if it has come from the future events chain, and nothing can overtake it.
    fn precedes_waiters(&self, instant: &Instant) -> bool {
        !(self.plan.features.priorities
            || self.plan.rules.uses_scan
            || instant.earlier.iter().any(|&block| self.stations.can_stay(self.graph, block)))
    }
}
