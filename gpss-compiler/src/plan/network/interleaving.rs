//! Groups the steps of a feedback loop that share an attribute which the loop sets.
//!
//! A row can be in each column of a loop several times, with another value of such an attribute on
//! each pass. So those steps cannot run one after another over whole columns, and the prediction of
//! the loop must not depend on the attribute.

use std::collections::{BTreeMap, BTreeSet};

use gpss_runtime::network::{
    AttributeId, ColumnId, MAX_INTERLEAVED_STEPS, MAX_LOOP_NODES, Node, NodeId, Stage, Step,
};

use super::flows::{Columns, list_flows};
use super::operands::{get_attribute, iter_children};
use super::{Reason, Tables, append_region};

type Attributes = BTreeSet<AttributeId>;

fn collect_attributes(nodes: &[Node], node: NodeId, attributes: &mut Attributes) {
    let node = nodes[node.index()];
    attributes.extend(get_attribute(node));
    iter_children(node).for_each(|child| collect_attributes(nodes, child, attributes));
}

/// The use of attributes by one step, for the rows of `column`.
struct Access {
    column: ColumnId,
    read: Attributes,
    written: Option<AttributeId>,
}

impl Access {
    fn from_step(tables: &Tables, step: &Step) -> Option<Self> {
        let (column, operands, written) = match *step {
            Step::Mark { column, attribute } => (column, Vec::new(), Some(attribute)),
            Step::Assign { column, attribute, value } => (column, vec![value], Some(attribute)),
            Step::Evaluate { column, value: operand, .. }
            | Step::Split { input: column, condition: operand, .. }
            | Step::Delay { input: column, delay: operand, .. } => (column, vec![operand], None),
            Step::Serve { station } => {
                let station = &tables.stations[station.index()];
                let operands =
                    tables.stages[station.stages.to_range()].iter().map(|stage| match *stage {
                        Stage::Delay { delay: operand, .. }
                        | Stage::Branch { condition: operand, .. } => operand,
                    });
                (station.arrivals, operands.collect(), None)
            }
            _ => return None,
        };
        let mut read = Attributes::new();
        operands
            .iter()
            .for_each(|operand| collect_attributes(&tables.nodes, operand.root, &mut read));
        Some(Self { column, read, written })
    }
}

/// Returns a rank for each column that a row reaches inside the loop, which has `steps` and the
/// strongly connected `cycle`. A row that is in two at one instant is first in that of lower rank.
/// The ranks are `None` if a row could pass through the loop with no delay.
fn rank_columns(
    tables: &Tables,
    steps: &[Step],
    cycle: &Columns,
) -> (Columns, Option<BTreeMap<ColumnId, usize>>) {
    let (mut columns, mut instant_flows) = (cycle.clone(), Vec::new());
    for step in steps {
        match *step {
            Step::Split { input, outputs, .. } => {
                instant_flows.extend(outputs.map(|output| (input, output)))
            }
            Step::Merge { inputs, output } => {
                instant_flows.extend(inputs.map(|input| (input, output)))
            }
            Step::Verify { actual, predicted } => instant_flows.push((actual, predicted)),
            Step::Serve { station } => {
                let station = &tables.stations[station.index()];
                instant_flows.push((station.arrivals, station.starts));
                columns.extend(cycle.contains(&station.arrivals).then_some(station.starts));
            }
            _ => {}
        }
    }
    instant_flows.retain(|(from, to)| columns.contains(from) && columns.contains(to));
    let mut ranks = BTreeMap::from_iter(columns.iter().map(|&column| (column, 0)));
    for _ in 0..=columns.len() {
        let mut has_changed = false;
        for (from, to) in &instant_flows {
            if ranks[to] <= ranks[from] {
                ranks.insert(*to, ranks[from] + 1);
                has_changed = true;
            }
        }
        if !has_changed {
            return (columns, Some(ranks));
        }
    }
    (columns, None)
}

/// Steps that share `attributes`, each with its index and column.
#[derive(Default)]
struct Group {
    attributes: Attributes,
    members: Vec<(usize, ColumnId)>,
    has_reader: bool,
}

/// Returns the groups of the `accesses`, by step index, that use one of the attributes `changed`.
fn find_groups(accesses: &[(usize, Access)], changed: &Attributes) -> Result<Vec<Group>, Reason> {
    let mut groups: Vec<Group> = Vec::new();
    for (index, access) in accesses {
        let mut attributes = &access.read & changed;
        let has_reader = !attributes.is_empty();
        attributes.extend(access.written);
        if attributes.is_empty() {
            continue;
        }
        let mut group = Group { attributes, members: vec![(*index, access.column)], has_reader };
        let shared = group.attributes.clone();
        for other in groups.extract_if(.., |other| !other.attributes.is_disjoint(&shared)) {
            group.attributes.extend(other.attributes);
            group.members.extend(other.members);
            group.has_reader |= other.has_reader;
        }
        if group.members.len() > MAX_INTERLEAVED_STEPS || groups.len() == MAX_LOOP_NODES {
            return Err(Reason::LargeLoop);
        }
        groups.push(group);
    }
    groups.retain(|group| group.has_reader || group.members.len() > 1);
    Ok(groups)
}

/// Returns the steps of a loop, with each group replaced by a [`Step::Interleave`]. `phases` are
/// the steps before, in and after the loop, and `cycle` is its strongly connected columns.
pub(super) fn interleave_shared_attributes(
    tables: &mut Tables,
    phases: &[Vec<Step>; 3],
    cycle: &Columns,
) -> Result<Vec<Step>, Reason> {
    let [_, steps, later_steps] = phases;
    let (columns, ranks) = rank_columns(tables, steps, cycle);
    let accesses = steps
        .iter()
        .enumerate()
        .filter_map(|(index, step)| Some((index, Access::from_step(tables, step)?)));
    let accesses = Vec::from_iter(accesses.filter(|(_, access)| columns.contains(&access.column)));
    let changed = Attributes::from_iter(accesses.iter().filter_map(|(_, access)| access.written));

    // A statistic may merge a column of the loop with others. The result has no rank.
    let mut merged = columns.clone();
    for step in steps.iter().chain(later_steps) {
        if let Step::Merge { inputs, output } = *step
            && inputs.iter().any(|input| merged.contains(input))
        {
            merged.insert(output);
        }
        let Some(Access { column, read, .. }) = Access::from_step(tables, step) else { continue };
        let can_interleave = matches!(step, Step::Assign { .. } | Step::Evaluate { .. })
            && columns.contains(&column);
        if merged.contains(&column) && !can_interleave && !read.is_disjoint(&changed) {
            return Err(Reason::LoopAttribute);
        }
    }
    if changed.contains(&AttributeId::PRIORITY) && tables.summary.stores_priorities {
        return Err(Reason::LoopAttribute);
    }

    let (mut grouped_indices, mut interleavings, mut outputs) =
        (BTreeSet::new(), Vec::new(), Columns::new());
    for Group { mut members, .. } in find_groups(&accesses, &changed)? {
        let ranks = ranks.as_ref().ok_or(Reason::LoopAttribute)?;
        members.sort_by_key(|(index, column)| (ranks[column], *index));
        grouped_indices.extend(members.iter().map(|&(index, _)| index));
        let members = members.iter().map(|&(index, _)| steps[index]);
        let step =
            Step::Interleave { steps: append_region(&mut tables.interleaved_steps, members) };
        outputs.extend(list_flows(tables, &step).1);
        interleavings.push(step);
    }
    let others = steps.iter().enumerate().filter(|(index, _)| !grouped_indices.contains(index));
    let (consumers, earlier): (Vec<Step>, Vec<Step>) =
        others.map(|(_, step)| *step).partition(|step| {
            let (inputs, results) = list_flows(tables, step);
            let is_consumer = inputs.iter().any(|input| outputs.contains(input));
            outputs.extend(results.into_iter().filter(|_| is_consumer));
            is_consumer
        });
    Ok([earlier, interleavings, consumers].concat())
}
