//! The steps that update queues, facilities and storages.
//!
//! Several blocks may use one entity. Its step is emitted after the last of them, on the merge of
//! their columns.

use gpss_runtime::network::{AttributeId, ColumnId, Node, StationId, Step, Tables, Waits};
use gpss_runtime::{Block, EntitySet, Kind, SketchRequest};

use super::builder::Builder;
use super::graph::{Entity, Priorities, Usage, resolve_entity};
use super::{Obstacle, Reason};
use crate::model::{Command, RefId, TableSource};

impl Builder<'_> {
    pub(super) fn add_attribute(&mut self) -> AttributeId {
        self.tables.summary.attribute_count += 1;
        AttributeId(self.tables.summary.attribute_count - 1)
    }

    /// Assigns the attributes of the queues, and of the tables that several blocks record in. A
    /// queue with one QUEUE and one DEPART shares its attribute with others that are not held with
    /// it, unless a loop lets a row pass them in any order.
    pub(super) fn assign_attributes(&mut self) -> Result<(), Obstacle> {
        let (graph, mut shared) = (self.graph, Vec::new());
        for &block in &graph.order {
            let Some(Usage::Acquire(entity) | Usage::Tabulate(entity)) = graph[block].usage else {
                continue;
            };
            let users = &graph.users[&entity];
            Reason::NeverReleased
                .unless(entity.0 == Kind::Table || !users.releasers.is_empty(), block)?;
            let attribute = match (entity.0, users.acquirers.len(), users.releasers.len()) {
                _ if self.entity_attributes.contains_key(&entity) => continue,
                (Kind::Queue, 1, 1) if graph.backward_edges.is_empty() => {
                    let is_free = |attribute: &AttributeId| {
                        graph[block]
                            .held
                            .iter()
                            .all(|held| self.entity_attributes.get(held) != Some(attribute))
                    };
                    shared
                        .iter()
                        .copied()
                        .find(is_free)
                        .unwrap_or_else(|| *shared.push_mut(self.add_attribute()))
                }
                (Kind::Queue, ..) | (Kind::Table, 2.., _) => self.add_attribute(),
                _ => continue,
            };
            self.entity_attributes.insert(entity, attribute);
        }
        Ok(())
    }

    /// Records that the rows of `column` acquire or release `entity`, as `side` 0 or 1. After the
    /// last such block, returns the columns of each side.
    pub(super) fn collect_columns(
        &mut self,
        entity: Entity,
        side: usize,
        column: ColumnId,
    ) -> Option<[Vec<ColumnId>; 2]> {
        let (users, columns) =
            (&self.graph.users[&entity], self.usage_columns.entry(entity).or_default());
        columns[side].push(column);
        let is_complete =
            columns[0].len() == users.acquirers.len() && columns[1].len() == users.releasers.len();
        is_complete.then(|| std::mem::take(columns))
    }

    /// Emits the effect of `block`, which acquires or releases an entity, on the rows of `column`.
    pub(super) fn record_usage(&mut self, block: Block, column: ColumnId) -> Result<(), Obstacle> {
        let (entity, side) = match self.graph[block].usage {
            Some(Usage::Acquire(entity)) => (entity, 0),
            Some(Usage::Release(entity)) => (entity, 1),
            Some(Usage::Tabulate(_)) | None => return Ok(()),
        };
        let (kind, slot) = entity;
        if (kind, side) == (Kind::Queue, 0) && !self.keeps_order(entity) {
            self.add_step(Step::Mark { column, attribute: self.entity_attributes[&entity] });
        }
        // The merge of a column with itself would have each row only once.
        let is_repeated =
            self.usage_columns.get(&entity).is_some_and(|columns| columns[side].contains(&column));
        Reason::Revisit.unless(!is_repeated, block)?;
        let Some(columns) = self.collect_columns(entity, side, column) else { return Ok(()) };
        let [starts, ends] = columns.map(|columns| self.merge_columns(columns));
        self.change_columns.insert(entity, [starts, ends]);
        match kind {
            Kind::Facility => self.add_step(Step::Own { facility: slot, starts, ends }),
            Kind::Storage => {
                let is_served = self.stations.find_by_resource(entity).is_some();
                self.add_step(Step::Occupy { storage: slot, starts, ends, is_served })
            }
            _ => self.emit_queue(block, entity, [starts, ends])?,
        }
        Ok(())
    }

    fn emit_queue(
        &mut self,
        block: Block,
        queue: Entity,
        [starts, ends]: [ColumnId; 2],
    ) -> Result<(), Obstacle> {
        let (entry_time, within) =
            (self.entity_attributes[&queue], self.find_enclosing_station(queue));
        let needs_waits = self.needs_waits(queue);
        let (waits, values) = if self.keeps_order(queue) {
            let output = needs_waits.then(|| self.add_column());
            (Waits::InOrder { entry_time, output }, output)
        } else {
            let values = self.add_evaluation(block, ends, |translator| {
                Ok(translator.add_node(Node::Elapsed(entry_time)))
            })?;
            (Waits::Listed(values), needs_waits.then_some(values))
        };
        self.recording_steps.insert(queue, self.tables.steps.len());
        self.add_step(Step::Queue { queue: queue.1, starts, ends, waits, within });
        if let Some(values) = values {
            self.add_step(Step::Tabulate {
                tables: Tables::Queue(queue.1),
                column: ends,
                values,
                weight: 1,
            });
        }
        Ok(())
    }

    /// Returns a column with the waits in `queue`, whose step has been emitted.
    pub(super) fn list_waits(&mut self, queue: Entity) -> Option<ColumnId> {
        let (index, column) = (self.recording_steps[&queue], self.add_column());
        match &mut self.tables.steps[index] {
            Step::Queue { waits: Waits::InOrder { output, .. }, .. } => {
                Some(*output.get_or_insert(column))
            }
            Step::Queue { waits: Waits::Listed(waits), .. } => Some(*waits),
            _ => None,
        }
    }

    /// Returns true if a QTABLE or a sketch records each wait in `queue`.
    fn needs_waits(&self, queue: Entity) -> bool {
        let entity = self.plan.fixed.iter().find(|entity| (entity.kind, entity.slot) == queue);
        let includes_queue = |request: &SketchRequest| {
            request.kind == Kind::Queue
                && entity.is_none_or(|entity| match request.entities {
                    EntitySet::Numbers(first, last) => {
                        (first..=last).contains(&entity.number) || (first, last) == (1, u32::MAX)
                    }
                    EntitySet::Name(name) => entity.name == Some(name),
                })
        };
        self.plan.sketch_requests.iter().any(includes_queue)
            || self.iter_qtables().any(|(_, other)| other == queue)
    }

    /// Iterates over the table and the queue of each QTABLE.
    pub(super) fn iter_qtables(&self) -> impl Iterator<Item = (RefId, Entity)> {
        self.plan.model.commands.iter().filter_map(|statement| match statement.command {
            Command::Table { table, source: TableSource::Queue(queue), .. } => {
                Some((table, resolve_entity(self.plan, queue, Block::NONE).ok()?))
            }
            _ => None,
        })
    }

    /// Returns true if the members of `queue` leave in order, because they stay only in one waiting
    /// line with no priorities.
    pub(super) fn keeps_order(&self, queue: Entity) -> bool {
        let (graph, users) = (self.graph, &self.graph.users[&queue]);
        let mut stays = users.holders.iter().filter(|&&block| self.stations.can_stay(graph, block));
        let is_linear =
            |&block: &Block| graph[block].successors.len() == 1 || graph[block].is_waiting_choice;
        let is_waiting_line = |&block: &Block| {
            let station = self.stations.find_by_waiting_block(block);
            graph[block].priorities != Priorities::Mixed
                && station.is_some_and(|station| {
                    self.stations.outlines[station.index()].get_waiting_blocks() == [block]
                })
        };
        users.acquirers.len() == 1
            && users.holders.iter().all(is_linear)
            && stays.next().is_some_and(is_waiting_line)
            && stays.next().is_none()
    }

    /// Returns the station at which every member of `queue` is in service whenever another
    /// transaction moves.
    fn find_enclosing_station(&self, queue: Entity) -> Option<StationId> {
        let (graph, users) = (self.graph, &self.graph.users[&queue]);
        // With priorities, another transaction may move directly after a release.
        let is_exposed = |&&block: &&Block| {
            self.plan.features.priorities || self.stations.can_stay(graph, block)
        };
        let mut stations =
            users.acquirers.iter().chain(users.holders.iter().filter(is_exposed)).map(|&block| {
                graph[block].held.iter().find_map(|&entity| self.stations.find_by_resource(entity))
            });
        let first = stations.next()?;
        first.filter(|_| stations.all(|station| station == first))
    }
}
