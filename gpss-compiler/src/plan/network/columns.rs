//! Lets columns whose lifetimes do not overlap share an index, so that a batch stays in the cache.

use std::collections::BTreeSet;

use gpss_runtime::network::{ColumnId, LoopNode, Stage, Step, Waits};

use super::Tables;

/// Calls `visit` on each column that `step` reads or writes, and returns the changed step.
fn visit_columns(
    tables: &mut Tables,
    mut step: Step,
    visit: &mut dyn FnMut(&mut ColumnId),
) -> Step {
    let columns = match &mut step {
        Step::Interleave { steps } => {
            for index in steps.to_range() {
                tables.interleaved_steps[index] =
                    visit_columns(tables, tables.interleaved_steps[index], visit);
            }
            Vec::new()
        }
        Step::Queue { starts, ends, waits: Waits::InOrder { output, .. }, .. } => {
            [starts, ends].into_iter().chain(output).collect()
        }
        Step::Observe { column, probes, output, .. } => {
            let changes = tables.probes[probes.to_range()].iter_mut().flat_map(|probe| {
                probe.changes.iter_mut().chain([&mut probe.values, &mut probe.arrivals]).flatten()
            });
            changes.chain([column, output]).collect()
        }
        Step::Enter { column, .. }
        | Step::Create { column, .. }
        | Step::Mark { column, .. }
        | Step::Assign { column, .. }
        | Step::Count { column, .. }
        | Step::Store { values: column, .. }
        | Step::Terminate { column, .. } => vec![column],
        Step::Split { input: single, outputs: [first, second], .. }
        | Step::Queue { starts: first, ends: second, waits: Waits::Listed(single), .. }
        | Step::StoreElement { indices: [first, second], values: single, .. }
        | Step::Merge { inputs: [first, second], output: single } => vec![single, first, second],
        Step::Delay { input: first, output: second, .. }
        | Step::Own { starts: first, ends: second, .. }
        | Step::Occupy { starts: first, ends: second, .. }
        | Step::Evaluate { column: first, output: second, .. }
        | Step::Verify { actual: first, predicted: second }
        | Step::Tabulate { column: first, values: second, .. } => vec![first, second],
        Step::Predict { nodes, inlets } => {
            let recorded =
                tables.loop_nodes[nodes.to_range()].iter_mut().filter_map(|node| match node {
                    LoopNode::Record { column, .. } => Some(column),
                    _ => None,
                });
            let inlets = tables.inlets[inlets.to_range()].iter_mut().map(|inlet| &mut inlet.column);
            inlets.chain(recorded).collect()
        }
        Step::Serve { station } => {
            let station = &mut tables.stations[station.index()];
            let routes = &mut tables.routes[station.routes.to_range()];
            let stages =
                tables.stages[station.stages.to_range()].iter_mut().flat_map(|stage| match stage {
                    Stage::Delay { output, .. } => std::slice::from_mut(output),
                    Stage::Branch { outputs, .. } => outputs,
                });
            let limit = station
                .limit
                .iter_mut()
                .flat_map(|limit| [&mut limit.admitted, &mut limit.refused]);
            let own = [&mut station.arrivals, &mut station.starts].into_iter();
            own.chain(limit)
                .chain(routes.iter_mut().map(|route| &mut route.starts))
                .chain(stages)
                .collect()
        }
    };
    columns.into_iter().for_each(visit);
    step
}

pub(super) fn share_columns(tables: &mut Tables) {
    let mut last_steps = vec![0; tables.summary.column_count as usize];
    for index in 0..tables.steps.len() {
        visit_columns(tables, tables.steps[index], &mut |column| {
            last_steps[column.index()] = index
        });
    }
    // The end of a batch reads the arrivals and the observations.
    let observations = tables.steps.iter().filter_map(|step| match step {
        Step::Tabulate { values, .. } | Step::StoreElement { values, .. } => Some(*values),
        _ => None,
    });
    for column in tables.sources.iter().map(|source| source.output).chain(observations) {
        last_steps[column.index()] = usize::MAX;
    }
    let (mut shared_ids, mut free_ids) = (vec![None; last_steps.len()], Vec::new());
    let mut count = ColumnId::TEMPORARY_COUNT;
    let mut rename = |column: &mut ColumnId, free_ids: &mut Vec<ColumnId>| {
        *column = *shared_ids[column.index()].get_or_insert_with(|| {
            free_ids.pop().unwrap_or_else(|| {
                count += 1;
                ColumnId(count - 1)
            })
        });
    };
    tables.sources.iter_mut().for_each(|source| rename(&mut source.output, &mut free_ids));
    for index in 0..tables.steps.len() {
        let mut ended_ids = BTreeSet::new();
        tables.steps[index] = visit_columns(tables, tables.steps[index], &mut |column| {
            let is_last_use = last_steps[column.index()] == index;
            rename(column, &mut free_ids);
            ended_ids.extend(is_last_use.then_some(*column));
        });
        free_ids.extend(ended_ids);
    }
    tables.summary.column_count = count;
}
