//! Finds the queueing network of a model, for batch execution.
//!
//! `graph` orders the blocks and finds what a transaction holds at each. `builder` then follows that
//! order and emits the steps, with `actions`, `operands`, `stations`, `limits`, `statistics`,
//! `observations` and `probes`. `feedback` and `interleaving` rearrange the steps of each loop. Last,
//! `columns` lets the steps share storage.

mod actions;
mod builder;
mod columns;
mod components;
mod feedback;
mod flows;
mod graph;
mod interleaving;
mod limits;
mod observations;
mod obstacle;
mod operands;
mod probes;
mod stations;
mod statistics;

use gpss_runtime::network::{
    AttributeId, Entry, Inlet, LoopNode, Network, Node, Position, Probe, Resource, Route, Source,
    Stage, Station, Step, Summary,
};
use gpss_runtime::{Region, Site, Slot, StoreId};
pub use obstacle::{Obstacle, Reason};

use super::Plan;
use crate::analysis::Analysis;
use crate::{Backend, Options};

/// A model with a lower transaction capacity cannot hold a batch that saves time.
const MIN_TRANSACTIONS: usize = 32;

/// The owner of the tables of a [`Network`].
#[derive(Debug, Default)]
pub(super) struct Tables {
    summary: Summary,
    sources: Vec<Source>,
    steps: Vec<Step>,
    interleaved_steps: Vec<Step>,
    probes: Vec<Probe>,
    nodes: Vec<Node>,
    sites: Vec<Site>,
    positions: Vec<Position>,
    memberships: Vec<(Slot, AttributeId)>,
    stations: Vec<Station>,
    entries: Vec<Entry>,
    resources: Vec<Resource>,
    routes: Vec<Route>,
    stages: Vec<Stage>,
    loop_nodes: Vec<LoopNode>,
    inlets: Vec<Inlet>,
}

impl Tables {
    pub(super) fn as_network(&self) -> Network<'_> {
        Network {
            summary: &self.summary,
            sources: &self.sources,
            steps: &self.steps,
            interleaved_steps: &self.interleaved_steps,
            probes: &self.probes,
            nodes: &self.nodes,
            sites: &self.sites,
            positions: &self.positions,
            memberships: &self.memberships,
            stations: &self.stations,
            entries: &self.entries,
            resources: &self.resources,
            routes: &self.routes,
            stages: &self.stages,
            loop_nodes: &self.loop_nodes,
            inlets: &self.inlets,
        }
    }
}

/// Appends `items` to `table`, and returns their range.
fn append_region<T>(table: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Region {
    let start = table.len();
    table.extend(items);
    Region { start: start as u32, len: (table.len() - start) as u32 }
}

/// Returns the network of `plan`, or the first reason why it has none.
pub(super) fn find_network(
    plan: &Plan,
    analysis: &Analysis,
    options: &Options,
    is_cancellable: bool,
) -> Result<Tables, Obstacle> {
    let global_reasons = [
        (options.backend == Backend::Reference, Reason::Reference),
        (options.inline, Reason::Inline),
        (is_cancellable, Reason::Cancellable),
        (plan.model.session.is_some(), Reason::Experiment),
        (plan.features.integration, Reason::Integration),
        (plan.features.timeouts, Reason::Timeout),
    ];
    if let Some((_, reason)) = global_reasons.into_iter().find(|(applies, _)| *applies) {
        return Err(Obstacle { block: None, reason });
    }
    let blocks = components::find_network_blocks(plan, analysis)?;
    let graph = graph::Graph::build(plan, analysis, &blocks)?;
    let mut tables = builder::build_tables(plan, analysis, &graph)?;
    if plan.capacities[StoreId::Transactions] <= MIN_TRANSACTIONS {
        return Err(Obstacle { block: None, reason: Reason::FewTransactions });
    }
    columns::share_columns(&mut tables);
    tables.summary.is_interpreted = options.is_interpreted();
    Ok(tables)
}
