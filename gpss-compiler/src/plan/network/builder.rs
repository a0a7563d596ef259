//! Emits the steps of a network, by following the flow of transactions from its sources.
//!
//! Here each column has an index of its own.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use gpss_runtime::network::{
    AttributeId, ColumnId, Dependence, Position, PositionId, Source, Station, StationId, Step,
    Summary,
};
use gpss_runtime::{Block, Kind, Site, Slot, StoreId};

use super::actions::add_priority;
use super::feedback::add_predictions;
use super::graph::{Entity, Graph, resolve_entity};
use super::probes::DeferredSteps;
use super::stations::Stations;
use super::{Obstacle, Reason, Tables, append_region};
use crate::Plan;
use crate::analysis::Analysis;
use crate::model::{Action, Assignment, Expr, Lvalue, Target};
use crate::plan::events::are_delays_discrete;

pub(super) struct Builder<'p> {
    pub(super) plan: &'p Plan,
    pub(super) graph: &'p Graph,
    pub(super) stations: &'p Stations,
    pub(super) tables: Tables,
    /// The columns that have reached each block, each with the block that it comes from.
    deliveries: HashMap<Block, Vec<(Block, ColumnId)>>,
    /// The column that stands for each backward edge until the real one reaches it.
    predictions: BTreeMap<(Block, Block), ColumnId>,
    /// The blocks that every predecessor's column has reached.
    ready: Vec<Block>,
    /// The outputs of blocks that a station's step computes, in the order of their successors.
    pub(super) served_outputs: HashMap<Block, Vec<ColumnId>>,
    /// The starts of service at each block at which transactions can wait.
    pub(super) start_columns: HashMap<Block, ColumnId>,
    /// The merge of each set of columns that has one.
    pub(super) merges: HashMap<BTreeSet<ColumnId>, ColumnId>,
    /// The index of the latest [`Step::Enter`] of each column.
    entry_steps: HashMap<ColumnId, usize>,
    /// The columns that have entered each block.
    pub(super) entry_columns: HashMap<Block, Vec<ColumnId>>,
    /// The ordinals of the entities that each block may create, in order of evaluation.
    pub(super) creations: HashMap<Block, Vec<u32>>,
    pub(super) used_sites: BTreeSet<Site>,
    pub(super) event_positions: HashMap<Block, PositionId>,
    /// The attribute with the entry time of each queue, or the pending observation of each table.
    pub(super) entity_attributes: HashMap<Entity, AttributeId>,
    /// An attribute whose value is needed only by the steps of one block.
    pub(super) temporary: AttributeId,
    /// The columns at which each entity has been acquired and released so far.
    pub(super) usage_columns: HashMap<Entity, [Vec<ColumnId>; 2]>,
    /// The merged starts and ends of each entity, once all its blocks have been visited.
    pub(super) change_columns: HashMap<Entity, [ColumnId; 2]>,
    /// The index of the step that records the waits in each queue, or the observations of each table.
    pub(super) recording_steps: HashMap<Entity, usize>,
    pub(super) deferred: DeferredSteps,
    /// The assignments to each savevalue and matrix, each with its block.
    pub(super) writers: BTreeMap<Entity, Vec<(Block, &'p Assignment)>>,
    pub(super) emitted_stations: BTreeMap<StationId, Station>,
    /// The entities that a station's limit tests.
    pub(super) limited: BTreeSet<Entity>,
}

/// Returns true if the steps of the model, whose network is `graph`, are only its arrivals, ends of
/// delays and grants.
fn has_exact_steps(plan: &Plan, analysis: &Analysis, graph: &Graph, tables: &Tables) -> bool {
    let jumps_back =
        |&block: &Block| analysis.flow.get_edges(block).iter().any(|edge| edge.to <= Some(block));
    let may_yield = graph.has_priority_block(plan)
        || tables.stations.iter().any(|station| station.has_priorities);
    let has_calls = plan.bodies.iter().any(|body| body.is_depth_limited)
        || plan.model.exprs.iter().any(|expr| matches!(expr, Expr::Call(..)));
    !(analysis.flow.reachable.iter().any(jumps_back)
        || has_calls
        || may_yield && !plan.rules.uses_scan
        || tables.stations.iter().any(|station| station.uses_retry_chains))
}

pub(super) fn build_tables(
    plan: &Plan,
    analysis: &Analysis,
    graph: &Graph,
) -> Result<Tables, Obstacle> {
    let stations = Stations::find(plan, graph)?;
    let mut builder = Builder::new(plan, graph, &stations);
    builder.assign_attributes()?;
    builder.add_event_positions();
    builder.add_backward_edges()?;
    builder.add_sources()?;
    while let Some(block) = builder.ready.pop() {
        builder.process_block(block)?;
    }
    // A station that transactions reach again waits for its own departures.
    if let Some(&block) =
        builder.deliveries.keys().min_by_key(|block| (!stations.is_gate(**block), **block))
    {
        return Err(Reason::Feedback.at(block));
    }
    builder.emit_deferred_steps()?;
    stations.check_passive_storages(plan, graph, &builder.limited)?;
    let mut tables =
        Tables { stations: builder.emitted_stations.into_values().collect(), ..builder.tables };
    add_predictions(&mut tables, plan.rules.uses_scan).map_err(|(column, reason)| {
        let edge = builder.predictions.iter().find(|(_, predicted)| **predicted == column);
        Obstacle { block: edge.map(|((from, _), _)| *from), reason }
    })?;
    tables.summary.has_exact_steps = has_exact_steps(plan, analysis, graph, &tables);
    tables.summary.has_discrete_delays = are_delays_discrete(&plan.model, analysis);
    Ok(tables)
}

impl<'p> Builder<'p> {
    fn new(plan: &'p Plan, graph: &'p Graph, stations: &'p Stations) -> Self {
        let stores = [StoreId::Parameters].into_iter().chain(StoreId::TYPED_PARAMETERS);
        let parameter_count = stores.map(|store| plan.capacities[store]).sum::<usize>() as u16;
        let temporary = AttributeId::from_parameter(Slot(parameter_count));
        let sets_priority = |&block: &Block| match plan.model[block].action {
            Action::Generate { priority, .. } => plan.model.get_constant(priority) != Some(0.0),
            ref action => matches!(action, Action::Priority { .. }),
        };
        let summary = Summary {
            column_count: ColumnId::TEMPORARY_COUNT,
            attribute_count: temporary.0 + 1,
            parameter_count,
            stores_priorities: graph.order.iter().any(sets_priority),
            ..Summary::default()
        };
        let mut writers: BTreeMap<Entity, Vec<_>> = BTreeMap::new();
        for &block in &graph.order {
            if let Action::Assign(assignment) = &plan.model[block].action
                && let Lvalue::Savevalue(reference) | Lvalue::Element(reference, _) =
                    assignment.lvalue
                && let Ok(entity) = resolve_entity(plan, reference, block)
            {
                writers.entry(entity).or_default().push((block, assignment));
            }
        }
        Self {
            plan,
            graph,
            stations,
            tables: Tables { summary, ..Tables::default() },
            deliveries: HashMap::new(),
            predictions: BTreeMap::new(),
            ready: Vec::new(),
            served_outputs: HashMap::new(),
            start_columns: HashMap::new(),
            merges: HashMap::new(),
            entry_steps: HashMap::new(),
            entry_columns: HashMap::new(),
            creations: HashMap::new(),
            used_sites: BTreeSet::new(),
            event_positions: HashMap::new(),
            entity_attributes: HashMap::new(),
            temporary,
            usage_columns: HashMap::new(),
            change_columns: HashMap::new(),
            recording_steps: HashMap::new(),
            deferred: DeferredSteps::default(),
            writers,
            emitted_stations: BTreeMap::new(),
            limited: BTreeSet::new(),
        }
    }

    pub(super) fn add_column(&mut self) -> ColumnId {
        self.tables.summary.column_count += 1;
        ColumnId(self.tables.summary.column_count - 1)
    }

    pub(super) fn add_step(&mut self, step: Step) {
        self.tables.steps.push(step);
    }

    /// Adds the position of a transaction in `current_block` that enters `next_block` next. It has
    /// what one holds at `block`, and waits at `station` if that is given.
    pub(super) fn add_position(
        &mut self,
        (current_block, next_block): (Block, Block),
        block: Block,
        station: Option<StationId>,
    ) -> PositionId {
        let vertex = &self.graph[block];
        let queues = vertex.held.iter().filter(|(kind, _)| *kind == Kind::Queue);
        let memberships = queues.map(|queue| (queue.1, self.entity_attributes[queue]));
        let mut bounds = vertex.bounds;
        bounds.move_count += u32::from(current_block == Block::NONE);
        self.tables.positions.push(Position {
            current_block,
            next_block,
            station,
            event_slot: self.plan.get_block(block).event_slot,
            facility: vertex
                .held
                .iter()
                .find(|(kind, _)| *kind == Kind::Facility)
                .map(|&(_, slot)| slot),
            memberships: append_region(&mut self.tables.memberships, memberships),
            bounds,
        });
        PositionId(self.tables.positions.len() as u32 - 1)
    }

    fn add_event_positions(&mut self) {
        for block in BTreeSet::from_iter(self.graph.order.iter().copied()) {
            let blocks = match &self.graph[block] {
                vertex if vertex.is_delay => (block, block.next()),
                vertex if vertex.predecessors.is_empty() => (Block::NONE, block),
                _ => continue,
            };
            let position = self.add_position(blocks, block, None);
            self.event_positions.insert(block, position);
        }
        self.tables.summary.event_position_count = self.tables.positions.len() as u32;
    }

    fn add_backward_edges(&mut self) -> Result<(), Obstacle> {
        for &(from, to) in &self.graph.backward_edges {
            let mut held = self.graph[to].held.iter();
            Reason::LoopInHold.unless(
                held.all(|&entity| self.stations.find_by_resource(entity).is_none()),
                from,
            )?;
            let column = self.add_column();
            self.predictions.insert((from, to), column);
            self.deliveries.entry(to).or_default().push((from, column));
        }
        Ok(())
    }

    fn add_sources(&mut self) -> Result<(), Obstacle> {
        for &block in &self.graph.order {
            let Action::Generate { first, interval, priority, .. } = self.plan.model[block].action
            else {
                continue;
            };
            let has_offset = first != interval;
            let interval =
                self.translate(block, |translator| translator.add_expression(interval))?;
            // Without an offset, the first arrival has evaluated the interval before any batch.
            let may_create = self.creations.contains_key(&block) && has_offset;
            let priority =
                self.translate_value(block, |translator| add_priority(translator, priority))?;
            self.creations.remove(&block);
            Reason::ChangingState.unless(interval.tested.is_none(), block)?;
            let is_supported =
                interval.attributes.is_empty() && priority.dependence == Dependence::None;
            Reason::Operand.unless(is_supported && !may_create, block)?;
            let output = self.add_column();
            self.tables.sources.push(Source {
                position: self.event_positions[&block],
                interval: interval.operand,
                priority,
                limit_slot: self.plan.get_block(block).limit_slot,
                output,
            });
            self.deliveries.insert(block, vec![(Block::NONE, output)]);
            self.ready.push(block);
        }
        Ok(())
    }

    /// Returns true if the column of every predecessor of `block` has reached it.
    pub(super) fn is_complete(&self, block: Block) -> bool {
        self.deliveries
            .get(&block)
            .is_some_and(|columns| columns.len() == self.graph[block].predecessors.len())
    }

    pub(super) fn take_deliveries(&mut self, block: Block) -> Vec<(Block, ColumnId)> {
        self.deliveries.remove(&block).unwrap_or_default()
    }

    /// Returns a column with the rows of all `columns`.
    pub(super) fn merge_columns(
        &mut self,
        columns: impl IntoIterator<Item = ColumnId>,
    ) -> ColumnId {
        let mut inputs = VecDeque::from_iter(columns);
        let key = BTreeSet::from_iter(inputs.iter().copied());
        if let Some(&merged) = self.merges.get(&key) {
            return merged;
        }
        while inputs.len() > 1 {
            let (pair, output) = ([inputs[0], inputs[1]], self.add_column());
            self.add_step(Step::Merge { inputs: pair, output });
            inputs.drain(..2);
            inputs.push_back(output);
        }
        *self.merges.entry(key).or_insert(inputs[0])
    }

    fn process_block(&mut self, block: Block) -> Result<(), Obstacle> {
        if !self.stations.is_gate(block) {
            let deliveries = self.take_deliveries(block);
            let column = self.merge_columns(deliveries.into_iter().map(|(_, column)| column));
            return self.visit_block(block, column);
        }
        for gate in self.open_gates(block)? {
            self.visit_block(gate, self.start_columns[&gate])?;
        }
        Ok(())
    }

    /// Returns true if the few blocks from `block` to a TERMINATE only count transactions, so that
    /// the columns that reach it need no merge.
    fn is_unordered_tail(&self, mut block: Block) -> bool {
        const MAX_TAIL_LEN: usize = 8;
        for _ in 0..MAX_TAIL_LEN {
            match self.plan.model[block].action {
                Action::Terminate(_) => return true,
                Action::Advance(_) if !self.graph[block].is_delay => {}
                Action::Jump { destination: Target::Block(_) | Target::Next, .. } => {}
                Action::Assign(ref assignment)
                    if self.find_max_count_change(block, assignment).is_some() => {}
                _ => return false,
            }
            block = self.graph[block].successors[0];
        }
        false
    }

    /// Emits the steps for the rows of `column`, which enter `block`.
    fn visit_block(&mut self, block: Block, column: ColumnId) -> Result<(), Obstacle> {
        self.entry_columns.entry(block).or_default().push(column);
        match self.entry_steps.get(&column).map(|&index| &mut self.tables.steps[index]) {
            Some(Step::Enter { last, .. }) if last.next() == block => *last = block,
            _ => {
                self.entry_steps.insert(column, self.tables.steps.len());
                self.add_step(Step::Enter { column, first: block, last: block });
            }
        }
        let outputs = match self.served_outputs.remove(&block) {
            Some(outputs) => outputs,
            None => self.emit_action(block, column)?,
        };
        for ordinal in self.creations.remove(&block).unwrap_or_default() {
            self.add_step(Step::Create { column, ordinal });
        }
        let successors = &self.graph[block].successors;

        for (&next, output) in successors.iter().zip(outputs) {
            if let Some(&predicted) = self.predictions.get(&(block, next)) {
                self.add_step(Step::Verify { actual: output, predicted });
                continue;
            }
            if self.is_unordered_tail(next) {
                self.visit_block(next, output)?;
                continue;
            }
            self.deliveries.entry(next).or_default().push((block, output));
            if self.is_complete(next) {
                self.ready.push(next);
            }
        }
        Ok(())
    }
}
