//! Adds the step that predicts the backward edges of each feedback loop.
//!
//! The builder has treated each such edge as a source whose column is known, and has emitted a
//! [`Step::Verify`] where the real column reaches it. Here each column still has an index of its own.

use std::collections::BTreeMap;

use gpss_runtime::network::{ColumnId, Inlet, Link, LoopNode, MAX_LOOP_NODES, Stage, Step};

use super::flows::{Columns, FlowGraph};
use super::interleaving::interleave_shared_attributes;
use super::{Reason, Tables, append_region};
use crate::reachability::iter_reachable;

/// One feedback loop: a strongly connected set of columns.
struct Loop<'t> {
    tables: &'t Tables,
    columns: Columns,
    /// For each of `columns`: the index of the step that passes its rows on in the loop.
    consumers: BTreeMap<ColumnId, usize>,
    /// The indices of those steps that are nodes, in order.
    node_steps: Vec<usize>,
}

impl<'t> Loop<'t> {
    fn new(tables: &'t Tables, flows: &FlowGraph, columns: Columns) -> Self {
        let (mut consumers, mut node_steps) = (BTreeMap::new(), Vec::new());
        for (index, (inputs, outputs)) in flows.0.iter().enumerate() {
            if outputs.iter().any(|column| columns.contains(column)) {
                consumers.extend(inputs.iter().map(|&column| (column, index)));
                node_steps
                    .extend((!matches!(tables.steps[index], Step::Merge { .. })).then_some(index));
            }
        }
        Self { tables, columns, consumers, node_steps }
    }

    /// Returns the link along which the rows of `column` stay in the loop, if they do.
    fn find_link(&self, mut column: ColumnId) -> Option<Link> {
        let mut is_merge = false;
        while let Step::Merge { output, .. } = self.tables.steps[*self.consumers.get(&column)?] {
            (column, is_merge) = (output, true);
        }
        let node = self.node_steps.binary_search(&self.consumers[&column]).ok()?;
        Some(Link { node: node as u16, is_merge })
    }

    fn create_node(&self, step: &Step) -> Option<LoopNode> {
        Some(match *step {
            Step::Split { condition, outputs, .. } => {
                LoopNode::Split { condition, next: outputs.map(|output| self.find_link(output)) }
            }
            Step::Delay { delay, position, output, .. } => {
                LoopNode::Delay { delay, position, next: self.find_link(output)? }
            }
            Step::Verify { predicted, .. } => {
                LoopNode::Record { column: predicted, next: self.find_link(predicted)? }
            }
            Step::Serve { station: id } => {
                let station = &self.tables.stations[id.index()];
                let [Stage::Delay { output, .. }] = self.tables.stages[station.stages.to_range()]
                else {
                    return None;
                };
                let is_plain = station.entries.len == 1
                    && station.routes.len == 1
                    && station.limit.is_none()
                    && !(station.has_priorities || station.uses_retry_chains);
                LoopNode::Serve { station: id, next: self.find_link(output).filter(|_| is_plain)? }
            }
            _ => return None,
        })
    }

    fn list_inlets(&self) -> Vec<Inlet> {
        let outside = self.consumers.keys().filter(|column| !self.columns.contains(column));
        let inlets = outside
            .filter_map(|&column| Some(Inlet { column, node: self.find_link(column)?.node }));
        inlets.collect()
    }

    /// Returns the columns in which rows leave the loop.
    fn list_exits(&self) -> Vec<ColumnId> {
        let outputs = self.node_steps.iter().flat_map(|&index| match self.tables.steps[index] {
            Step::Split { outputs, .. } => outputs.to_vec(),
            _ => Vec::new(),
        });
        outputs.filter(|column| !self.columns.contains(column)).collect()
    }
}

/// Returns true if a row can go from the node at `index` back to it with no delay on the way.
fn returns_without_delay(nodes: &[LoopNode], index: usize) -> bool {
    let LoopNode::Serve { next, .. } = nodes[index] else { return false };
    let list_next = |node: u16| {
        let links = match nodes[usize::from(node)] {
            LoopNode::Split { next, .. } => next,
            LoopNode::Record { next, .. } => [Some(next), None],
            LoopNode::Serve { .. } | LoopNode::Delay { .. } => [None; 2],
        };
        links.into_iter().flatten().map(|link| link.node)
    };
    iter_reachable([next.node], list_next).any(|node| usize::from(node) == index)
}

/// Adds the prediction of the loop that has the backward edge `predicted`, and returns the columns
/// of that loop.
fn add_prediction(
    tables: &mut Tables,
    predicted: ColumnId,
    uses_scan: bool,
) -> Result<Columns, Reason> {
    let flows = FlowGraph::new(tables);
    let downstream = flows.find_reachable([predicted], true);
    let cycle = Loop::new(tables, &flows, &downstream & &flows.find_reachable([predicted], false));
    let nodes = cycle.node_steps.iter().map(|&index| cycle.create_node(&tables.steps[index]));
    let (nodes, inlets) =
        (nodes.collect::<Option<Vec<_>>>().ok_or(Reason::LoopStation)?, cycle.list_inlets());
    if nodes.len().max(inlets.len()) > MAX_LOOP_NODES {
        return Err(Reason::LargeLoop);
    }
    // In a classic model, the releaser would take the resource again before a waiter.
    if uses_scan && (0..nodes.len()).any(|index| returns_without_delay(&nodes, index)) {
        return Err(Reason::LoopStation);
    }
    // The steps before the loop come first and those after it last, so that the loop reads the
    // attributes that a row has while it is there.
    let (after, columns) = (flows.find_reachable(cycle.list_exits(), true), cycle.columns);
    let mut phases: [Vec<Step>; 3] = Default::default();
    for (step, (inputs, _)) in tables.steps.iter().zip(&flows.0) {
        let reads = |columns: &Columns| inputs.iter().any(|column| columns.contains(column));
        let phase = if reads(&after) { 2 } else { usize::from(reads(&downstream)) };
        phases[phase].push(*step);
    }
    phases[1] = interleave_shared_attributes(tables, &phases, &columns)?;
    let (nodes, inlets) =
        (append_region(&mut tables.loop_nodes, nodes), append_region(&mut tables.inlets, inlets));
    phases[0].push(Step::Predict { nodes, inlets });
    tables.steps = phases.concat();
    Ok(columns)
}

/// Adds a prediction for each loop. On failure, returns the predicted column of a backward edge.
pub(super) fn add_predictions(
    tables: &mut Tables,
    uses_scan: bool,
) -> Result<(), (ColumnId, Reason)> {
    let predicted = tables.steps.iter().filter_map(|step| match *step {
        Step::Verify { predicted, .. } => Some(predicted),
        _ => None,
    });
    let mut remaining = Columns::from_iter(predicted);
    while let Some(column) = remaining.pop_first() {
        let columns =
            add_prediction(tables, column, uses_scan).map_err(|reason| (column, reason))?;
        remaining = &remaining - &columns;
    }
    Ok(())
}
