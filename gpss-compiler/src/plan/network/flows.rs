//! The dependencies between the columns of a network, while each has an index of its own.

use std::collections::{BTreeMap, BTreeSet};

use gpss_runtime::network::{ColumnId, LoopNode, Stage, Step, Waits};

use super::Tables;
use crate::reachability::iter_reachable;

pub(super) type Columns = BTreeSet<ColumnId>;

/// Returns the columns from which `step` takes rows or values, and those to which it passes them.
pub(super) fn list_flows(tables: &Tables, step: &Step) -> (Vec<ColumnId>, Vec<ColumnId>) {
    match *step {
        Step::Split { input, outputs, .. } => (vec![input], outputs.into()),
        Step::Merge { inputs, output } => (inputs.into(), vec![output]),
        Step::Delay { input, output, .. } => (vec![input], vec![output]),
        Step::Verify { actual, predicted } => (vec![actual], vec![predicted]),
        Step::Evaluate { column, output, .. } => (vec![column], vec![output]),
        Step::Interleave { steps } => {
            let flows = tables.interleaved_steps[steps.to_range()]
                .iter()
                .map(|step| list_flows(tables, step));
            let (inputs, outputs): (Vec<_>, Vec<_>) = flows.unzip();
            (inputs.concat(), outputs.concat())
        }
        Step::Queue { starts, ends, waits: Waits::InOrder { output, .. }, .. } => {
            (vec![starts, ends], Vec::from_iter(output))
        }
        Step::Queue { starts, ends, waits: Waits::Listed(waits), .. } => {
            (vec![starts, ends, waits], Vec::new())
        }
        Step::Observe { column, probes, output, .. } => {
            let changes = tables.probes[probes.to_range()].iter().flat_map(|probe| {
                probe.changes.into_iter().chain([probe.values, probe.arrivals]).flatten()
            });
            (changes.chain([column]).collect(), vec![output])
        }
        Step::Tabulate { column, values, .. } => (vec![column, values], Vec::new()),
        Step::StoreElement { indices: [rows, columns], values, .. } => {
            (vec![rows, columns, values], Vec::new())
        }
        Step::Serve { station } => {
            let station = &tables.stations[station.index()];
            let stages =
                tables.stages[station.stages.to_range()].iter().flat_map(|stage| match stage {
                    Stage::Delay { output, .. } => std::slice::from_ref(output),
                    Stage::Branch { outputs, .. } => outputs,
                });
            let routes = tables.routes[station.routes.to_range()].iter().map(|route| route.starts);
            let limit = station.limit.iter().flat_map(|limit| [limit.admitted, limit.refused]);
            let outputs = stages.copied().chain(routes).chain(limit).chain([station.starts]);
            (vec![station.arrivals], outputs.collect())
        }
        Step::Predict { nodes, inlets } => {
            let recorded =
                tables.loop_nodes[nodes.to_range()].iter().filter_map(|node| match node {
                    LoopNode::Record { column, .. } => Some(*column),
                    _ => None,
                });
            let inlets = tables.inlets[inlets.to_range()].iter().map(|inlet| inlet.column);
            (inlets.collect(), recorded.collect())
        }
        Step::Own { starts, ends, .. } | Step::Occupy { starts, ends, .. } => {
            (vec![starts, ends], Vec::new())
        }
        Step::Enter { column, .. }
        | Step::Create { column, .. }
        | Step::Mark { column, .. }
        | Step::Assign { column, .. }
        | Step::Count { column, .. }
        | Step::Store { values: column, .. }
        | Step::Terminate { column, .. } => (vec![column], Vec::new()),
    }
}

/// The flows of every step.
pub(super) struct FlowGraph(pub(super) Vec<(Vec<ColumnId>, Vec<ColumnId>)>);

impl FlowGraph {
    pub(super) fn new(tables: &Tables) -> Self {
        Self(tables.steps.iter().map(|step| list_flows(tables, step)).collect())
    }

    /// Returns `start`, and the columns that rows reach from it, or else that they come from.
    pub(super) fn find_reachable(
        &self,
        start: impl IntoIterator<Item = ColumnId>,
        is_forward: bool,
    ) -> Columns {
        let mut neighbours: BTreeMap<ColumnId, Vec<ColumnId>> = BTreeMap::new();
        for (inputs, outputs) in &self.0 {
            let (from, to) = if is_forward { (inputs, outputs) } else { (outputs, inputs) };
            from.iter().for_each(|&column| neighbours.entry(column).or_default().extend(to));
        }
        iter_reachable(start, |column| neighbours.get(&column).into_iter().flatten().copied())
            .collect()
    }
}
