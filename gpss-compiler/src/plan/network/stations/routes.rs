//! Emits the step of a station, with its entries, routes and stages.

use std::collections::{BTreeSet, HashMap};

use gpss_runtime::network::{
    AttributeId, ColumnId, Entry, Limit, MAX_STATION_STAGES, Node, Operand, Resource, Route, Stage,
    StageId, Station, StationId, Step,
};
use gpss_runtime::{Block, Kind};

use super::super::builder::Builder;
use super::super::graph::{Entity, Priorities, resolve_entity, resolve_target};
use super::super::{Obstacle, Reason, append_region};
use super::{Access, Outline};
use crate::model::{Action, Assignment, ExprId, Lvalue};

/// The rows that reach a station from one block.
pub(in super::super) struct Arrivals {
    pub(in super::super) previous_block: Block,
    pub(in super::super) waiting_block: Block,
    pub(in super::super) column: ColumnId,
}

/// The stages of one station, while they are being found.
struct Stages<'a> {
    outline: &'a Outline,
    /// `None` for a stage whose successors are being found.
    stages: Vec<Option<Stage>>,
    by_block: HashMap<Block, StageId>,
    /// The attributes that change after the station's step has read them.
    late_attributes: BTreeSet<AttributeId>,
}

fn to_resource((kind, slot): Entity) -> Resource {
    if kind == Kind::Facility { Resource::Facility(slot) } else { Resource::Storage(slot) }
}

impl Builder<'_> {
    /// Handles the arrival of every column at `gate`. Returns the gates of its station, once the
    /// starts of service are known for all of them.
    pub(in super::super) fn open_gates(&mut self, gate: Block) -> Result<Vec<Block>, Obstacle> {
        let Some(station) = self.stations.find_by_waiting_block(gate) else {
            return Ok(Vec::new());
        };
        let gates = self.stations.outlines[station.index()].get_waiting_blocks();
        if !gates.iter().all(|&gate| self.is_complete(gate)) {
            return Ok(Vec::new());
        }
        let mut arrivals = Vec::new();
        for &waiting_block in gates {
            let deliveries = self.take_deliveries(waiting_block).into_iter();
            arrivals.extend(deliveries.map(|(previous_block, column)| Arrivals {
                previous_block,
                waiting_block,
                column,
            }));
        }
        // A limit emits its station before the flow reaches it.
        if !self.start_columns.contains_key(&gate) {
            self.emit_station(station, &arrivals, None)?;
        }
        Ok(gates.to_vec())
    }

    /// Returns the attribute that `block` sets.
    fn find_assigned_attribute(&self, block: Block) -> Option<AttributeId> {
        match self.plan.model[block].action {
            Action::Mark => Some(AttributeId::MARK),
            Action::Priority { .. } => Some(AttributeId::PRIORITY),
            Action::Assign(Assignment { lvalue: Lvalue::Parameter(parameter), .. }) => {
                resolve_entity(self.plan, parameter, block)
                    .ok()
                    .map(|(_, slot)| AttributeId::from_parameter(slot))
            }
            _ => None,
        }
    }

    /// Emits the step of `station` for `arrivals`. A `limit` comes with the blocks between its test
    /// and the station.
    pub(in super::super) fn emit_station(
        &mut self,
        id: StationId,
        arrivals: &[Arrivals],
        limit: Option<(Limit, &[Block])>,
    ) -> Result<(), Obstacle> {
        let (graph, outline) = (self.graph, &self.stations.outlines[id.index()]);
        let waiting_blocks = outline.get_waiting_blocks();
        let holders = outline.resources.iter().flat_map(|resource| {
            graph.users[resource]
                .holders
                .iter()
                .filter(|&&block| graph[block].may_hold_in_delay.contains(resource))
        });
        let late_blocks = holders.chain(limit.map_or(&[][..], |(_, path)| path));
        let late_attributes =
            late_blocks.filter_map(|&block| self.find_assigned_attribute(block)).collect();
        let mut stages =
            Stages { outline, stages: Vec::new(), by_block: HashMap::new(), late_attributes };
        let starts = self.add_column();
        let routes = self.add_routes(&mut stages, starts)?;
        let stages = Vec::from_iter(stages.stages.into_iter().flatten());
        let entries = self.add_entries(id, arrivals)?;
        let priorities =
            waiting_blocks.iter().map(|&block| graph[block].priorities).reduce(Priorities::join);
        let station = Station {
            arrivals: self.merge_columns(arrivals.iter().map(|arrivals| arrivals.column)),
            limit: limit.map(|(limit, _)| limit),
            starts,
            entry_attribute: (entries.len() > 1).then_some(self.temporary),
            entries: append_region(&mut self.tables.entries, entries),
            resources: append_region(
                &mut self.tables.resources,
                outline.resources.iter().copied().map(to_resource),
            ),
            routes: append_region(&mut self.tables.routes, routes),
            has_priorities: priorities == Some(Priorities::Mixed),
            has_overtaking: self.plan.rules.uses_scan && self.graph.has_priority_block(self.plan),
            uses_retry_chains: !matches!(outline.access, Access::Direct(_)),
            needs_single_servers: stages
                .iter()
                .any(|stage| matches!(stage, Stage::Delay { next: Some(_), .. })),
            stages: append_region(&mut self.tables.stages, stages),
        };
        Reason::LimitWithPriorities
            .unless(limit.is_none() || !station.has_priorities, waiting_blocks[0])?;
        self.emitted_stations.insert(id, station);
        self.add_step(Step::Serve { station: id });
        Ok(())
    }

    fn add_entries(
        &mut self,
        station: StationId,
        arrivals: &[Arrivals],
    ) -> Result<Vec<Entry>, Obstacle> {
        let waiting_blocks = self.stations.outlines[station.index()].get_waiting_blocks();
        let mut entries = Vec::new();
        for &Arrivals { previous_block, waiting_block, column } in arrivals {
            if arrivals.len() > 1 {
                let index = Node::Number(entries.len() as f64);
                let value = self
                    .translate_value(waiting_block, |translator| Ok(translator.add_node(index)))?;
                self.add_step(Step::Assign { column, attribute: self.temporary, value });
            }
            entries.push(Entry {
                position: self.add_position(
                    (previous_block, waiting_block),
                    waiting_block,
                    Some(station),
                ),
                first_route: waiting_blocks
                    .iter()
                    .take_while(|&&block| block != waiting_block)
                    .count() as u32,
            });
        }
        Ok(entries)
    }

    /// Returns the routes of a station whose starts of service are `starts`.
    fn add_routes(
        &mut self,
        stages: &mut Stages<'_>,
        starts: ColumnId,
    ) -> Result<Vec<Route>, Obstacle> {
        let first_blocks = match &stages.outline.access {
            Access::Chosen(choice) => &self.graph[*choice].successors,
            Access::Direct(_) | Access::Gated(_) => stages.outline.get_waiting_blocks(),
        };
        let mut routes = Vec::new();
        for &block in first_blocks {
            let acquirer = if matches!(stages.outline.access, Access::Gated(_)) {
                block.next()
            } else {
                block
            };
            let first_stage =
                self.find_stage(stages, acquirer.next())?.ok_or(Reason::NoDelay.at(acquirer))?;
            let starts = if first_blocks.len() == 1 { starts } else { self.add_column() };
            routes.push(Route { starts, first_stage });
            self.start_columns.insert(block, starts);
        }
        let route_starts = Vec::from_iter(routes.iter().map(|route| route.starts));
        self.merges.insert(route_starts.iter().copied().collect(), starts);
        if let Access::Chosen(choice) = stages.outline.access {
            self.served_outputs.insert(choice, route_starts);
        }
        Ok(routes)
    }

    fn translate_stage_operand(
        &mut self,
        stages: &Stages<'_>,
        block: Block,
        id: ExprId,
    ) -> Result<Operand, Obstacle> {
        let translation = self.translate(block, |translator| translator.add_expression(id))?;
        Reason::ChangingState.unless(translation.tested.is_none(), block)?;
        Reason::LateAssignment
            .unless(translation.attributes.is_disjoint(&stages.late_attributes), block)?;
        Ok(translation.operand)
    }

    /// Returns the first stage from `block` on, or `None` if no delay precedes the release.
    fn find_stage(
        &mut self,
        stages: &mut Stages<'_>,
        mut block: Block,
    ) -> Result<Option<StageId>, Obstacle> {
        let (graph, model) = (self.graph, &self.plan.model);
        let resource = loop {
            let vertex = &graph[block];
            let is_held = |resource: &Entity| vertex.may_hold_in_delay.contains(resource);
            match (stages.outline.resources.iter().position(is_held), &*vertex.successors) {
                (None, _) => return Ok(None),
                (Some(_), &[next]) if !vertex.is_delay => block = next,
                (Some(resource), _) => break resource as u32,
            }
        };
        if let Some(&id) = stages.by_block.get(&block) {
            return Ok(Some(id));
        }
        Reason::LargeStation.unless(stages.stages.len() < MAX_STATION_STAGES, block)?;
        let id = StageId(stages.stages.len() as u32);
        stages.stages.push(None);
        stages.by_block.insert(block, id);
        let outputs = Vec::from_iter(graph[block].successors.iter().map(|_| self.add_column()));
        stages.stages[id.index()] = Some(match model[block].action {
            Action::Advance(delay) => Stage::Delay {
                delay: self.translate_stage_operand(stages, block, delay)?,
                position: self.event_positions[&block],
                resource,
                output: outputs[0],
                next: self.find_stage(stages, block.next())?,
            },
            Action::Branch { condition, if_true, if_false } => Stage::Branch {
                condition: self.translate_stage_operand(stages, block, condition)?,
                outputs: [outputs[0], outputs[1]],
                next: [
                    self.find_stage(stages, resolve_target(if_false, block)?)?,
                    self.find_stage(stages, resolve_target(if_true, block)?)?,
                ],
            },
            _ => return Err(Reason::Destination.at(block)),
        });
        self.served_outputs.insert(block, outputs);
        Ok(Some(id))
    }
}
