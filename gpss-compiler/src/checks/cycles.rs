//! Zero-time cycles of blocks, and circular waits for facilities and storages.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gpss_runtime::{Block, ClaimDisposition, Verb};

use super::Checker;
use super::resources::BalancedResource;
use crate::Code;
use crate::analysis::EdgeKind;
use crate::model::{Action, Assignment, BlockStatement, Command, Expr, Model};

const MAX_GUARDED_REQUESTS: usize = 8;
/// A storage that admits more transactions than this is taken to stand for an unlimited one.
const MAX_CONTENDED_HOLDERS: f64 = 100.0;

/// Returns a maximal set of node-disjoint cycles of `graph`.
fn find_disjoint_cycles<T: Copy + Ord>(graph: &BTreeMap<T, Vec<T>>) -> Vec<Vec<T>> {
    let (mut found, mut finished) = (Vec::new(), BTreeSet::new());
    for &root in graph.keys() {
        let (mut path, mut depths) = (vec![(root, 0)], BTreeMap::from([(root, 0)]));
        while let Some(&(node, tried)) = path.last().filter(|_| !finished.contains(&root)) {
            let Some(&next) = graph.get(&node).and_then(|successors| successors.get(tried)) else {
                finished.insert(node);
                path.pop();
                continue;
            };
            path.last_mut().into_iter().for_each(|(_, tried)| *tried += 1);
            match depths.get(&next) {
                _ if finished.contains(&next) => {}
                Some(&depth) => {
                    let cycle: Vec<T> = path.drain(depth..).map(|(node, _)| node).collect();
                    finished.extend(cycle.iter().copied());
                    found.push(cycle);
                }
                None => {
                    depths.insert(next, path.len());
                    path.push((next, 0));
                }
            }
        }
    }
    found
}

/// Returns true if `request` comes directly after a GATE or TEST, or is among the requests after a TRANSFER SIM.
fn is_guarded(model: &Model, request: Block) -> bool {
    let mut earlier =
        model.blocks[..request.index() - 1].iter().rev().take(MAX_GUARDED_REQUESTS).peekable();
    let is_request =
        |block: &&BlockStatement| matches!(block.verb, Verb::Seize | Verb::Enter | Verb::Depart);
    let is_simultaneous_test = |block: &BlockStatement| match block.action {
        Action::Branch { condition, .. } => matches!(model[condition], Expr::DelayIndicator),
        _ => false,
    };
    earlier.peek().is_some_and(|block| matches!(block.verb, Verb::Gate | Verb::Test))
        || earlier.find(|block| !is_request(block)).is_some_and(is_simultaneous_test)
}

/// Returns true if a transaction always passes through `action` without being suspended.
fn is_instant(model: &Model, action: &Action) -> bool {
    if let Action::Advance(delay) = *action {
        model.get_constant(delay) == Some(0.0)
    } else {
        !action.may_suspend()
    }
}

impl Checker<'_, '_> {
    /// Returns true if `block` has the same effect and successor in every iteration of a loop.
    fn is_invariant(&self, block: Block) -> bool {
        let (model, statement) = (self.model, &self.model[block]);
        let is_nondeterministic = |id| {
            matches!(
                model[id],
                Expr::Random(_)
                    | Expr::Sample(..)
                    | Expr::Bernoulli(..)
                    | Expr::Call(..)
                    | Expr::Host(..)
                    | Expr::Stream(..)
                    | Expr::DelayIndicator
                    | Expr::BlockSna(..)
            )
        };
        let has_nondeterminism = |ranges: &&crate::model::ArenaRanges| {
            ranges.iter_exprs().any(is_nondeterministic)
                || ranges.iter_references().any(|id| model[id].kind == gpss_runtime::Kind::Stream)
        };
        let is_idempotent = match statement.action {
            Action::Assign(Assignment { update: None, value, .. }) => {
                model.get_constant(value).is_some()
            }
            Action::Branch { .. }
            | Action::Jump { .. }
            | Action::Mark
            | Action::Advance(_)
            | Action::Select { .. }
            | Action::Count { .. } => true,
            _ => false,
        };
        is_idempotent
            && !self.analysis.collect_block_ranges(model, statement).iter().any(has_nondeterminism)
    }

    pub(super) fn check_zero_time_cycles(&mut self) {
        let (model, flow) = (self.model, &self.analysis.flow);
        let successors = |block| {
            flow.get_edges(block)
                .iter()
                .filter(|edge| edge.kind.is_same_transaction())
                .filter_map(|edge| edge.to)
                .collect::<Vec<_>>()
        };
        let instant = || {
            self.reachable.iter().copied().filter(|&block| is_instant(model, &model[block].action))
        };
        let exitless_cycles = find_disjoint_cycles(
            &instant()
                .map(|block| (block, successors(block)))
                .filter(|(_, successors)| successors.len() == 1)
                .collect(),
        );
        let reported: BTreeSet<_> = exitless_cycles.iter().flatten().collect();
        let is_reportable = |cycle: &Vec<Block>| {
            !cycle.iter().any(|&block| {
                matches!(model[block].action, Action::Assign(_)) || reported.contains(&block)
            })
        };
        let invariant_cycles = find_disjoint_cycles(
            &instant()
                .filter(|&block| self.is_invariant(block))
                .map(|block| (block, successors(block)))
                .collect(),
        );
        for cycle in exitless_cycles
            .iter()
            .chain(invariant_cycles.iter().filter(|cycle| is_reportable(cycle)))
        {
            let (first, last) = cycle.iter().fold((cycle[0], cycle[0]), |(first, last), &block| {
                (first.min(block), last.max(block))
            });
            let mut warning = Code::ZeroTimeCycle.to_diagnostic(
                model[last].span,
                "zero-time loop: a transaction never leaves this loop, and the clock does not advance",
            );
            if first != last {
                warning = warning.with_note(model[first].span, "the loop starts here");
            }
            self.diagnostics.push(warning.with_help("put an ADVANCE in the loop; to wait for a condition, use a TEST or GATE with no exit"));
        }
        for (_, statement) in self.list_reachable_blocks() {
            if let Action::Generate { interval, limit: None, defers_next_arrival: false, .. } =
                statement.action
                && model.get_constant(interval) == Some(0.0)
            {
                self.diagnostics.push(
                    Code::ZeroTimeCycle
                        .to_diagnostic(
                            statement.span,
                            "this GENERATE creates unlimited transactions, and the clock does not advance",
                        )
                        .with_help("specify an interval in operand A, or a limit in operand D"),
                );
            }
        }
    }

    /// Returns the number of transactions that fill the storage, if `block` is an ENTER of a constant one.
    fn count_admitted(&self, block: Block) -> Option<f64> {
        let Action::Enter { storage, units } = self.model[block].action else { return None };
        let capacity = self.get_capacities(storage)?.into_iter().reduce(f64::min)?;
        Some((capacity / self.model.get_constant(units).filter(|&units| units >= 1.0)?).floor())
    }

    /// Returns true if `block` is an ENTER of a storage whose capacity the host sets, so that it may be small.
    fn has_input_capacity(&self, block: Block) -> bool {
        let Action::Enter { storage, .. } = self.model[block].action else { return false };
        let model = self.model;
        self.analysis.definitions.iter_candidates(model, storage).any(|index| {
            match model.commands[index].command {
                Command::Storage { capacity, .. } => matches!(model[capacity], Expr::Input(_)),
                _ => false,
            }
        })
    }

    /// Returns an upper bound on the number of transactions in a run.
    fn count_population(&self) -> f64 {
        let model = self.model;
        let counts = self.analysis.flow.sources.iter().map(|&block| match model[block].action {
            Action::Generate { limit, .. } => {
                model.get_constant(limit?).filter(|&limit| limit >= 1.0)
            }
            _ => None,
        });
        let has_split = model.blocks.iter().any(|block| block.verb == Verb::Split);
        counts.sum::<Option<f64>>().filter(|_| !has_split).unwrap_or(f64::INFINITY)
    }

    pub(super) fn check_deadlocks(&mut self, resources: &[BalancedResource<'_>]) {
        let (model, flow) = (self.model, &self.analysis.flow);
        let tried: BTreeSet<Block> = self
            .reachable
            .iter()
            .flat_map(|&block| flow.get_edges(block))
            .filter(|edge| edge.kind == EdgeKind::Attempt)
            .filter_map(|edge| edge.to)
            .collect();
        // After a GATE or TEST, a SEIZE may be guaranteed to succeed.
        let may_wait = |block: Block| {
            (model[block].verb == Verb::Seize
                || self.has_input_capacity(block)
                || self.count_admitted(block).is_some_and(|count| count <= MAX_CONTENDED_HOLDERS))
                && model[block].timeout.is_none()
                && !tried.contains(&block)
                && !is_guarded(model, block)
        };
        let acquire_sites = resources.iter().enumerate().flat_map(|(index, resource)| {
            resource.acquire_sites.iter().map(move |site| (site.block, index))
        });
        let requested: HashMap<Block, usize> =
            acquire_sites.filter(|&(block, _)| may_wait(block)).collect();
        let iter_waits = |holder: usize| {
            resources[holder]
                .hold_region
                .iter()
                .filter_map(|block| Some((*block, *requested.get(block)?)))
                .filter(move |&(block, next)| next != holder || model[block].verb == Verb::Enter)
        };
        let graph = (0..resources.len())
            .map(|holder| (holder, iter_waits(holder).map(|(_, next)| next).collect()))
            .collect();
        for cycle in find_disjoint_cycles(&graph) {
            let steps =
                cycle.iter().zip(cycle.iter().cycle().skip(1)).filter_map(|(&holder, &next)| {
                    Some((iter_waits(holder).find(|&(_, other)| other == next)?.0, holder, next))
                });
            let steps: Vec<(Block, usize, usize)> = steps.collect();
            let name = |resource: usize| {
                model.describe_reference(resources[resource].acquire_sites[0].entity)
            };
            let is_enclosing_lock = |lock: &BalancedResource<'_>| {
                (model[lock.acquire_sites[0].block].verb == Verb::Seize
                    || self.count_admitted(lock.acquire_sites[0].block) == Some(1.0))
                    && steps.iter().all(|(block, ..)| lock.hold_region.contains(block))
            };
            if let [(block, holder, next), others @ ..] = steps.as_slice()
                && !resources.iter().any(is_enclosing_lock)
                && self.count_population()
                    >= steps
                        .iter()
                        .map(|&(_, holder, _)| {
                            self.count_admitted(resources[holder].acquire_sites[0].block)
                                .unwrap_or(1.0)
                        })
                        .sum()
            {
                let warning = Code::Deadlock.to_diagnostic(
                    model[*block].span,
                    format!(
                        "possible deadlock: here the owner of {} waits for {}",
                        name(*holder),
                        name(*next)
                    ),
                );
                let note =
                    |warning: crate::Diagnostic, &(block, holder, next): &(Block, usize, usize)| {
                        warning.with_note(
                            model[block].span,
                            format!("here the owner of {} waits for {}", name(holder), name(next)),
                        )
                    };
                self.diagnostics.push(others.iter().take(5).fold(warning, note).with_help(
                    "seize them in one order everywhere, or release one before seizing the next",
                ));
            }
        }
    }

    pub(super) fn check_returns_after_funavail(&mut self) {
        let (model, values) = (self.model, &self.analysis.values);
        for (_, statement) in self.list_reachable_blocks() {
            let Action::Funavail { facility, victims: [owner, ..] } = statement.action else {
                continue;
            };
            let exits = owner
                .exit
                .filter(|_| {
                    owner.disposition == ClaimDisposition::Remove
                        && model.get_identity(facility).is_some()
                })
                .map(|exit| values.resolve_target(model, exit));
            let immediately_reachable = self.analysis.flow.find_reachable(
                exits.into_iter().flatten(),
                EdgeKind::is_same_transaction,
                |block| !is_instant(model, &model[block].action),
            );
            let is_request = |&&block: &&Block| match model[block].action {
                Action::Seize(other) => model.get_identity(other) == model.get_identity(facility),
                _ => false,
            };
            if let Some(&seize) = immediately_reachable.iter().find(is_request) {
                let message = format!(
                    "the owner that this FUNAVAIL removes can request {} again before FAVAIL; in GPSS World it then waits for a facility that it owns",
                    model.describe_reference(facility)
                );
                self.diagnostics.push(
                    Code::StuckAfterFunavail
                        .to_diagnostic(statement.span, message)
                        .with_note(model[seize].span, "it is requested again here")
                        .with_help("add `GATE FV` before that SEIZE"),
                );
            }
        }
    }
}
