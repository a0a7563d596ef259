//! Priority inversions that GPSS World's immediate grant of facilities and storages causes.

use std::collections::BTreeMap;

use gpss_runtime::{Block, ClaimDisposition, Kind, Sna};

use super::Checker;
use crate::Code;
use crate::analysis::EdgeKind;
use crate::model::{Action, Expr, ExprId, Identity, Model, RefId};

/// The maximum number of blocks between a test of an entity and the request for it.
const MAX_GUARD_DISTANCE: usize = 4;

/// The minimum and maximum priority at each block, indexed by block number.
struct PriorityRanges {
    min: Vec<Option<f64>>,
    max: Vec<Option<f64>>,
}

impl PriorityRanges {
    fn can_outrank(&self, first: Block, second: Block) -> bool {
        self.max[first.index()].zip(self.min[second.index()]).is_some_and(|(max, min)| max > min)
    }
}

/// The blocks that let a transaction request an entity only when it is free.
struct Guards {
    /// Each such block at which transactions wait, with the request.
    pairs: Vec<(Block, Block)>,
    /// Indexed by block number: how many edges lead there other than from such a block.
    unguarded_edges: Vec<usize>,
}

/// Returns the entity that `action` requests, if it is a SEIZE, PREEMPT or ENTER.
fn get_requested_entity(action: &Action) -> Option<RefId> {
    if let Action::Enter { storage, .. } = *action {
        Some(storage)
    } else {
        action.get_seized_facility()
    }
}

/// Returns the minimum and maximum of `delay`, if both are constants.
fn get_delay_bounds(delay: ExprId, model: &Model) -> Option<(f64, f64)> {
    let Expr::Spread(_, mean, half) = model[delay] else {
        return model.get_constant(delay).map(|delay| (delay, delay));
    };
    let (mean, half) = model.get_constant(mean).zip(model.get_constant(half))?;
    Some((mean - half, mean + half))
}

impl Checker<'_, '_> {
    pub(super) fn check_priority_inversions(&mut self) {
        let model = self.model;
        let mut requests: BTreeMap<(Kind, Identity), Vec<Block>> = BTreeMap::new();
        for (block, statement) in self.list_reachable_blocks() {
            if let Some(entity) = get_requested_entity(&statement.action)
                && let Some(identity) = model.get_identity(entity)
            {
                requests.entry((model[entity].kind, identity)).or_default().push(block);
            }
        }
        let (ranges, guards) = (self.compute_priority_ranges(), self.find_guards());
        let get_min = |block: &Block| ranges.min[block.index()].unwrap_or(f64::INFINITY);
        let find_lowest = |blocks: &mut dyn Iterator<Item = Block>| {
            blocks.min_by(|first, second| get_min(first).total_cmp(&get_min(second)))
        };
        let mut lowest_waiters = BTreeMap::new();
        for blocks in requests.values() {
            let waiter = find_lowest(
                &mut blocks
                    .iter()
                    .copied()
                    .filter(|block| guards.unguarded_edges[block.index()] > 0),
            );
            lowest_waiters.extend(blocks.iter().filter_map(|&block| Some((block, waiter?))));
            if let Some(owner) = find_lowest(&mut blocks.iter().copied()) {
                self.check_preemptors(blocks, owner, &ranges);
            }
        }
        for (guard, request) in guards.pairs {
            if let Some(&waiter) = lowest_waiters.get(&request)
                && let Some(entity) = get_requested_entity(&model[request].action)
                && ranges.can_outrank(guard, waiter)
            {
                let message = format!(
                    "a transaction that waits here acquires {} only after those of lower priority that wait at the {}",
                    model.describe_reference(entity),
                    model[waiter].verb
                );
                let warning = Code::PriorityInversion
                    .to_diagnostic(model[guard].span, message)
                    .with_note(
                        model[waiter].span,
                        "the entity is granted to these waiters as soon as it is free",
                    )
                    .with_help("let all priorities wait in the same kind of block");
                self.diagnostics.push(warning);
            }
        }
    }

    /// RETURN restores a preempted owner ahead of any PREEMPT in priority mode that waits. The
    /// `requests` are for one facility, and `owner` is the one with the lowest priority.
    fn check_preemptors(&mut self, requests: &[Block], owner: Block, ranges: &PriorityRanges) {
        let model = self.model;
        let mut preemptors: Vec<(Block, RefId)> = (requests.iter())
            .filter_map(|&block| match model[block].action {
                Action::Preempt { facility, by_priority: true, victim }
                    if victim.disposition == ClaimDisposition::Wait
                        && ranges.can_outrank(block, owner) =>
                {
                    Some((block, facility))
                }
                _ => None,
            })
            .collect();
        let get_max = |block: Block| ranges.max[block.index()].unwrap_or(f64::MIN);
        preemptors.sort_by(|first, second| get_max(second.0).total_cmp(&get_max(first.0)));
        for &(block, facility) in &preemptors {
            let highest_contender = preemptors.iter().find(|&&(contender, _)| contender != block);
            let can_wait_for_contender = highest_contender.is_some_and(|&(contender, _)| {
                ranges.max[contender.index()] >= ranges.min[block.index()]
            });
            if self.diagnostics.is_code_limit_reached(Code::PriorityInversion, model[block].span)
                || !can_wait_for_contender && self.is_uncontended(block)
            {
                continue;
            }
            let message = format!(
                "a transaction that has to wait here acquires {} only after a preempted one of lower priority has finished",
                model.describe_reference(facility)
            );
            let mut warning = Code::PriorityInversion.to_diagnostic(model[block].span, message).with_help(
                "specify `RE` in every PREEMPT of this facility, with an exit that requests it again",
            );
            if owner != block {
                warning = warning.with_note(
                    model[owner].span,
                    "the preempted transaction acquires the facility here",
                );
            }
            self.diagnostics.push(warning);
        }
    }

    /// Returns true if the straight run of blocks from a GENERATE through `preempt` to the next
    /// RETURN can hold only one transaction at a time from the PREEMPT on.
    fn is_uncontended(&self, preempt: Block) -> bool {
        let model = self.model;
        let (before, after) = model.blocks.split_at(preempt.index() - 1);
        let mut segment =
            before.iter().rev().take_while(|block| block.action.list_targets().is_empty());
        let (mut is_entered_by_label, mut max_delay) = (after[0].label.is_some(), Some(0.0));
        let mut add_delay = |action: &Action| {
            let delay = match *action {
                Action::Advance(delay) => get_delay_bounds(delay, model).map(|(_, max)| max),
                _ => (!action.may_suspend()).then_some(0.0),
            };
            max_delay = max_delay.zip(delay).map(|(sum, delay)| sum + delay);
        };
        let source = segment.find_map(|block| match block.action {
            Action::Generate { interval, limit, .. } => Some(Some((interval, limit))),
            // Another facility around the PREEMPT admits one at a time.
            Action::Seize(_) if !is_entered_by_label => Some(None),
            _ => {
                is_entered_by_label |= block.label.is_some();
                add_delay(&block.action);
                None
            }
        });
        let Some(source) = source else { return false };
        let Some((interval, limit)) = source else { return true };
        let held =
            after[1..].iter().take_while(|block| block.action.get_released_facility().is_none());
        held.for_each(|block| add_delay(&block.action));
        let min_interval = get_delay_bounds(interval, model).map(|(min, _)| min);
        limit.and_then(|limit| model.get_constant(limit)) == Some(1.0)
            || !is_entered_by_label
                && max_delay.zip(min_interval).is_some_and(|(max, min)| max < min)
    }

    fn find_guards(&self) -> Guards {
        let (model, flow) = (self.model, &self.analysis.flow);
        let mut unguarded_edges = vec![0usize; model.blocks.len() + 2];
        let edges = self.reachable.iter().flat_map(|&block| flow.get_edges(block));
        edges.filter_map(|edge| edge.to).for_each(|to| unguarded_edges[to.index()] += 1);
        let mut pairs = Vec::new();
        let mut guarded_edges = Vec::new();
        for (block, statement) in self.list_reachable_blocks() {
            let attempts =
                flow.get_edges(block).iter().filter(|edge| edge.kind == EdgeKind::Attempt);
            for request in attempts.filter_map(|edge| edge.to) {
                pairs.push((block, request));
                guarded_edges.push(request);
            }
            if let Action::Wait(_) | Action::Branch { .. } = statement.action
                && let Some(path) = self.find_path_to_tested_request(block)
                && let Some((&request, between)) = path.split_last()
            {
                pairs.extend(
                    matches!(statement.action, Action::Wait(_)).then_some((block, request)),
                );
                if between.iter().all(|block| unguarded_edges[block.index()] == 1) {
                    guarded_edges.push(request);
                }
            }
        }
        for request in guarded_edges {
            // Consecutive tests can guard the same edge.
            unguarded_edges[request.index()] = unguarded_edges[request.index()].saturating_sub(1);
        }
        Guards { pairs, unguarded_edges }
    }

    /// Returns the blocks that lead straight from `test` to a request for an entity that it reads.
    fn find_path_to_tested_request(&self, test: Block) -> Option<Vec<Block>> {
        let (model, flow) = (self.model, &self.analysis.flow);
        let mut next = flow.get_edges(test).iter().find(|edge| edge.kind == EdgeKind::Next)?.to?;
        let mut path = vec![next];
        while !model.blocks.get(next.index() - 1)?.action.may_suspend() {
            let [edge] = flow.get_edges(next) else { return None };
            next = edge.to.filter(|_| path.len() < MAX_GUARD_DISTANCE)?;
            path.push(next);
        }
        let requested = get_requested_entity(&model[next].action)?;
        let is_tested = model[test].ranges.iter_exprs().any(|id| {
            matches!(model[id], Expr::Sna(Sna::F | Sna::R | Sna::S | Sna::Se | Sna::Sf, tested)
                if model[tested].kind == model[requested].kind
                    && model.get_identity(tested) == model.get_identity(requested))
        });
        is_tested.then_some(path)
    }

    fn compute_priority_ranges(&self) -> PriorityRanges {
        let origins = self.list_reachable_blocks().into_iter().filter_map(|(block, statement)| {
            let (Action::Generate { priority, .. } | Action::Priority { priority, .. }) =
                statement.action
            else {
                return None;
            };
            let bounds = self.analysis.values[priority].get_bounds();
            Some((block, bounds.unwrap_or((f64::MIN, f64::MAX))))
        });
        let (minima, negated_maxima): (Vec<_>, Vec<_>) =
            origins.map(|(block, (min, max))| ((block, min), (block, -max))).unzip();
        let max = self.propagate_minimum(negated_maxima);
        PriorityRanges {
            min: self.propagate_minimum(minima),
            max: max.into_iter().map(|negated| negated.map(|priority| -priority)).collect(),
        }
    }

    /// Returns for each block the minimum over the `origins` that reach it with no PRIORITY between.
    fn propagate_minimum(&self, mut origins: Vec<(Block, f64)>) -> Vec<Option<f64>> {
        let model = self.model;
        let mut minima = vec![None; model.blocks.len() + 1];
        origins.sort_by(|(_, first), (_, second)| first.total_cmp(second));
        for (origin, priority) in origins {
            let mut pending = vec![origin];
            while let Some(block) = pending.pop() {
                let edges = self.analysis.flow.get_edges(block).iter();
                for next in
                    edges.filter(|edge| edge.kind != EdgeKind::Redirect).filter_map(|edge| edge.to)
                {
                    if let Some(minimum @ None) = minima.get_mut(next.index()) {
                        *minimum = Some(priority);
                        pending.extend(
                            (!matches!(model[next].action, Action::Priority { .. }))
                                .then_some(next),
                        );
                    }
                }
            }
        }
        minima
    }
}
