//! Finds the refusing blocks whose outcome does not depend on the transaction. If one waiter fails
//! such a condition, so does the next, and the runtime retries them as a group.

use std::collections::HashMap;

use gpss_runtime::{Block, Body, Kind};

use super::BlockPlan;
use super::pure_expressions::{Flattener, Node};
use super::user_chains::find_alterations;
use crate::model::{Action, Model, Target};

/// A TRANSFER ALL with more destinations than this is not examined.
const MAX_DESTINATION_COUNT: usize = 256;

/// What determines whether a block admits a transaction.
#[derive(PartialEq, Eq, Hash)]
enum Condition {
    Test(Vec<Node>),
    /// The destinations of a TRANSFER BOTH or ALL.
    Attempts(Vec<Block>),
}

struct Analyzer<'a> {
    model: &'a Model,
    known_bodies: &'a [Option<Body>],
    /// True if no transaction's parameter can change while it waits.
    has_stable_parameters: bool,
}

impl Analyzer<'_> {
    /// Returns the nodes of what decides the entry to `block`, if all waiters on the same retry
    /// chains get the same result.
    fn flatten_entry(&self, block: Block) -> Option<Vec<Node>> {
        let mut flattener = Flattener::new(self.model, self.known_bodies);
        match self.model.blocks.get(block.index().checked_sub(1)?)?.action {
            Action::Wait(condition) => flattener.add_expression(condition)?,
            Action::Seize(facility) => flattener.add_reference(facility)?,
            Action::Enter { storage, units } => {
                flattener.add_reference(storage)?;
                flattener.add_expression(units)?;
            }
            _ => return None,
        }
        let reads_transaction = flattener.nodes.iter().any(|node| node.reads_transaction());
        (!reads_transaction).then_some(flattener.nodes)
    }

    /// Returns the nodes of a condition such as `GATE NU P1`. A parameter only selects the one entity
    /// that it reads, so it has one result for all the waiters on that entity's retry chain.
    fn flatten_indirect_test(&self, block: Block) -> Option<Vec<Node>> {
        let (Action::Wait(condition), true) =
            (&self.model[block].action, self.has_stable_parameters)
        else {
            return None;
        };
        let mut flattener = Flattener::new(self.model, self.known_bodies);
        flattener.add_expression(*condition)?;
        let mut reads = (flattener.nodes.iter().enumerate())
            .filter(|(_, node)| node.reads_transaction() || node.reads_shared_state());
        match (reads.next()?, reads.next()?, reads.next()) {
            ((entity, Node::Sna(_)), (number, Node::Cell(Kind::Parameter, _)), None)
                if number == entity + 1 =>
            {
                Some(flattener.nodes)
            }
            _ => None,
        }
    }

    fn find_condition(&self, block: Block) -> Option<Condition> {
        let resolve = |target| match target {
            Target::Next => Some(block.next()),
            Target::Block(block) => Some(block),
            Target::Computed(_) => None,
        };
        let destinations = match self.model[block].action {
            Action::Wait(_) => {
                let nodes = self.flatten_entry(block).or_else(|| self.flatten_indirect_test(block));
                return nodes.map(Condition::Test);
            }
            Action::Both(first, second) => vec![resolve(first)?, resolve(second)?],
            Action::All { first, last, step } => {
                let step = self.model.get_constant(step).filter(|&step| step >= 1.0)?;
                let numbers = (resolve(first)?.0..=resolve(last)?.0).step_by(step as usize);
                (numbers.len() <= MAX_DESTINATION_COUNT).then(|| numbers.map(Block).collect())?
            }
            _ => return None,
        };
        // An attempt to jump backwards counts as a step, for each waiter.
        let is_shared = |&other: &Block| other > block && self.flatten_entry(other).is_some();
        destinations.iter().all(is_shared).then_some(Condition::Attempts(destinations))
    }
}

/// Sets [`BlockPlan::shared_condition`]. If `forms_groups` is false, that is never a block.
pub(super) fn assign_shared_conditions(
    blocks: &mut [BlockPlan],
    model: &Model,
    known_bodies: &[Option<Body>],
    forms_groups: bool,
) {
    let (alters_priority, alters_parameter) = find_alterations(model);
    // A waiter whose priority changes would need its position among those of the other classes.
    if alters_priority {
        return;
    }
    let has_stable_parameters = !alters_parameter;
    let (analyzer, mut first_blocks) =
        (Analyzer { model, known_bodies, has_stable_parameters }, HashMap::new());
    for ((block, _), plan) in model.iter_blocks().zip(blocks).filter(|(_, plan)| plan.reachable) {
        let first = (analyzer.find_condition(block))
            .map(|condition| *first_blocks.entry(condition).or_insert(block));
        plan.shared_condition = first.map(|first| if forms_groups { first } else { Block::NONE });
    }
}
