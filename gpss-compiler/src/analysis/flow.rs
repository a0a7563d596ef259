//! The flow graph: the possible successors of each block.

use std::collections::BTreeSet;

use gpss_runtime::{Block, Verb};

use super::ValueSets;
use super::budget::AnalysisBudget;
use crate::model::{Action, BlockStatement, Command, Model, RefId, Target};

/// The cost of one edge, in analysis steps. It exceeds a search step because edges use memory.
const EDGE_STEPS: usize = 20;

/// The kind of an [`Edge`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    /// The transaction falls through to the next sequential block.
    Next,
    /// The block transfers the transaction to the destination.
    Jump,
    /// The transaction attempts to enter the destination from a TRANSFER BOTH or ALL.
    Attempt,
    /// The transaction's wait times out, so the block has had no effect.
    Timeout,
    /// A SPLIT sends a new copy to the destination.
    Copy,
    /// The transaction waits in this LINK until the UNLINK in the given block sends it to the
    /// destination.
    Unlinked(Block),
    /// The block sends another transaction, from any block, to the destination.
    Redirect,
}

impl EdgeKind {
    /// Returns true if the edge is followed by the transaction that entered the block.
    pub fn is_same_transaction(self) -> bool {
        !matches!(self, Self::Copy | Self::Redirect)
    }
}

/// An outgoing edge of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The destination, or `None` if it can be any block. An edge past the last block has the
    /// number after that block's.
    pub to: Option<Block>,
    /// The kind of edge.
    pub kind: EdgeKind,
}

/// The flow graph: the outgoing edges of every block.
#[derive(Debug, Default)]
pub struct FlowGraph {
    edges: Vec<Vec<Edge>>,
    /// The blocks that new transactions enter: GENERATEs, those of INTEGRATE's thresholds, and the
    /// host's entries.
    pub sources: Vec<Block>,
    /// The destinations of all [`EdgeKind::Redirect`]s.
    pub(crate) redirects: BTreeSet<Option<Block>>,
    /// The blocks that any transaction can enter.
    pub(crate) reachable: BTreeSet<Block>,
    budget: AnalysisBudget,
}

impl ValueSets {
    /// Returns the possible blocks of `target`, where `None` is any block. Invalid block numbers
    /// are omitted.
    pub(crate) fn resolve_target(&self, model: &Model, target: Target) -> Vec<Option<Block>> {
        match target {
            Target::Next => Vec::new(),
            Target::Block(block) => vec![Some(block)],
            Target::Computed(number) if self[number].any => vec![None],
            Target::Computed(number) => self[number]
                .iter_numbers()
                .filter_map(|number| model.find_block(number))
                .map(Some)
                .collect(),
        }
    }

    /// Returns the blocks whose action an EXECUTE of `target` can perform.
    pub(crate) fn resolve_executed_blocks(&self, model: &Model, target: Target) -> Vec<Block> {
        let blocks = match self.resolve_target(model, target).into_iter().collect() {
            Some(blocks) => blocks,
            None => model.iter_blocks().map(|(block, _)| block).collect::<Vec<_>>(),
        };
        blocks.into_iter().filter(|&block| model[block].can_be_executed()).collect()
    }
}

struct FlowBuilder<'a> {
    model: &'a Model,
    values: &'a ValueSets,
    /// Each UNLINK, with its chain and destination.
    unlinks: Vec<(Block, RefId, Target)>,
    current_block: Block,
    edges: Vec<Edge>,
    budget: &'a AnalysisBudget,
}

impl FlowBuilder<'_> {
    fn add_edges(&mut self, target: Target, kind: EdgeKind) {
        match target {
            Target::Next => self.edges.push(Edge {
                to: Some(self.current_block.next()),
                kind: if kind == EdgeKind::Jump { EdgeKind::Next } else { kind },
            }),
            _ => self.edges.extend(
                self.values
                    .resolve_target(self.model, target)
                    .into_iter()
                    .map(|to| Edge { to, kind }),
            ),
        }
    }

    fn add_block_edges(&mut self, statement: &BlockStatement) {
        self.add_action_edges(&statement.action);
        if let Some(timeout) = statement.timeout {
            self.add_edges(timeout.exit, EdgeKind::Timeout);
        }
    }

    fn add_action_edges(&mut self, action: &Action) {
        use Action::*;
        if self.budget.is_exhausted() {
            return;
        }
        match *action {
            Terminate(_) => {}
            Jump { destination, .. } => self.add_edges(destination, EdgeKind::Jump),
            Branch { if_true, if_false, .. } => [if_true, if_false]
                .into_iter()
                .for_each(|target| self.add_edges(target, EdgeKind::Jump)),
            Both(first, second) => [first, second]
                .into_iter()
                .for_each(|target| self.add_edges(target, EdgeKind::Attempt)),
            All { first: Target::Block(first), last: Target::Block(last), step } => {
                let step = self.model.get_constant(step).map_or(1, |step| step.max(1.0) as usize);
                (first.0..=last.0).step_by(step).for_each(|block| {
                    self.add_edges(Target::Block(Block(block)), EdgeKind::Attempt)
                });
            }
            All { .. } => self.edges.push(Edge { to: None, kind: EdgeKind::Attempt }),
            Link { chain, exit, .. } => {
                exit.into_iter().for_each(|exit| self.add_edges(exit, EdgeKind::Jump));
                self.budget.try_consume(self.unlinks.len());
                for (unlink, other, destination) in self.unlinks.clone() {
                    if self.values.may_alias(self.model, chain, other) {
                        self.add_edges(destination, EdgeKind::Unlinked(unlink));
                    }
                }
            }
            Execute(target) => {
                for block in self.values.resolve_executed_blocks(self.model, target) {
                    self.add_block_edges(&self.model[block]);
                }
            }
            Split { destination, .. } => self.add_with_next([(destination, EdgeKind::Copy)]),
            Displace { destination, exit, .. } => {
                self.add_with_next([(destination, EdgeKind::Redirect), (exit, EdgeKind::Jump)])
            }
            Preempt { .. } | Funavail { .. } => self.add_with_next(
                action.list_targets().into_iter().map(|exit| (exit, EdgeKind::Redirect)),
            ),
            Loop { destination: exit, .. }
            | Unlink { exit, .. }
            | RemoveOne { exit, .. }
            | Remove { exit, .. }
            | Alter { exit, .. }
            | Scan { exit, .. }
            | Read { exit, .. }
            | Close { exit, .. } => self.add_with_next([(exit, EdgeKind::Jump)]),
            Select { exit, .. } => self.add_with_next(exit.map(|exit| (exit, EdgeKind::Jump))),
            Generate { .. }
            | Advance(_)
            | Priority { .. }
            | Buffer
            | Assign(_)
            | Evaluate(_)
            | Mark
            | Logic(..)
            | Adopt(_)
            | Integration { .. }
            | Trace(_)
            | Seize(_)
            | Release(_)
            | Favail(_)
            | Enter { .. }
            | Leave { .. }
            | Savail { .. }
            | SetCapacity { .. }
            | Queue { .. }
            | Depart { .. }
            | Tabulate { .. }
            | Wait(_)
            | Count { .. }
            | Assemble(_)
            | Gather(_)
            | Match(_)
            | Join { .. }
            | Invalid => self.add_edges(Target::Next, EdgeKind::Next),
        }
    }

    /// Adds the edge to the next sequential block, then an edge for each of `exits`.
    fn add_with_next(&mut self, exits: impl IntoIterator<Item = (Target, EdgeKind)>) {
        self.add_edges(Target::Next, EdgeKind::Next);
        exits.into_iter().for_each(|(target, kind)| self.add_edges(target, kind));
    }
}

impl FlowGraph {
    pub(super) fn build(model: &Model, values: &ValueSets, budget: &AnalysisBudget) -> Self {
        let unlinks = model.iter_blocks().filter_map(|(block, statement)| match statement.action {
            Action::Unlink { chain, destination, .. } => Some((block, chain, destination)),
            _ => None,
        });
        let mut builder = FlowBuilder {
            model,
            values,
            unlinks: unlinks.collect(),
            current_block: Default::default(),
            edges: Vec::new(),
            budget,
        };
        let mut flow = Self::default();
        for (block, statement) in model.iter_blocks() {
            builder.current_block = block;
            builder.add_block_edges(statement);
            budget.try_consume(EDGE_STEPS * builder.edges.len());
            builder.edges.dedup();
            flow.redirects.extend(
                builder
                    .edges
                    .iter()
                    .filter(|edge| edge.kind == EdgeKind::Redirect)
                    .map(|edge| edge.to),
            );
            flow.edges.push(std::mem::take(&mut builder.edges));
            flow.sources.extend((statement.verb == Verb::Generate).then_some(block));
        }
        for statement in &model.commands {
            if let Command::Integrate { thresholds, .. } = statement.command {
                flow.sources.extend(thresholds.into_iter().flatten().map(|(_, block)| block));
            }
        }
        flow.sources.extend(model.iter_entries().map(|(block, _)| block));
        flow.reachable =
            flow.find_reachable(flow.sources.iter().copied().map(Some), |_| true, |_| false);
        // The shared budget applies only from here, since later stages require `reachable` to be
        // complete.
        Self { budget: budget.clone(), ..flow }
    }

    /// Returns the outgoing edges of `block`.
    pub fn get_edges(&self, block: Block) -> &[Edge] {
        self.edges.get(block.index() - 1).map_or(&[], Vec::as_slice)
    }

    /// Returns the blocks that are reachable from `starts` along edges that satisfy
    /// `should_follow`. A block that satisfies `is_boundary` is included, but its edges are not
    /// followed.
    pub(crate) fn find_reachable(
        &self,
        starts: impl IntoIterator<Item = Option<Block>>,
        should_follow: impl Fn(EdgeKind) -> bool,
        is_boundary: impl Fn(Block) -> bool,
    ) -> BTreeSet<Block> {
        let (mut found, mut pending, mut has_added_all_blocks) =
            (Vec::new(), Vec::from_iter(starts), false);
        let mut is_found = vec![false; self.edges.len() + 1];
        while let Some(next) = pending.pop().filter(|_| self.budget.try_consume(1)) {
            match next {
                None if !std::mem::replace(&mut has_added_all_blocks, true) => {
                    pending.extend((1..=self.edges.len() as u16).map(|block| Some(Block(block))))
                }
                Some(block) if is_found.get(block.index()) == Some(&false) => {
                    is_found[block.index()] = true;
                    found.push(block);
                    if is_boundary(block) {
                        continue;
                    }
                    pending.extend(
                        self.get_edges(block)
                            .iter()
                            .filter(|edge| should_follow(edge.kind))
                            .map(|edge| edge.to),
                    );
                }
                _ => {}
            }
        }
        BTreeSet::from_iter(found)
    }

    /// Returns the blocks that one transaction can enter after `start`, through the first that
    /// satisfies `is_boundary`.
    pub(crate) fn find_reachable_after(
        &self,
        start: Block,
        is_boundary: impl Fn(Block) -> bool,
    ) -> BTreeSet<Block> {
        if !self.budget.try_consume(self.redirects.len()) {
            return BTreeSet::new();
        }
        let first = self
            .get_edges(start)
            .iter()
            .filter(|edge| edge.kind.is_same_transaction())
            .map(|edge| edge.to);
        self.find_reachable(
            first.chain(self.redirects.iter().copied()),
            EdgeKind::is_same_transaction,
            is_boundary,
        )
    }
}
