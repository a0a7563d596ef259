//! Finds the LINKs and UNLINKs that need not search their chain from its front.

use gpss_runtime::{Attribute, Body, SystemSna, Unary};

use super::pure_expressions::{Flattener, Node};
use super::{BlockPlan, SortKey};
use crate::analysis::Analysis;
use crate::model::{Action, Expr, ExprId, Model, Order, RefId, Selection};

fn classify_key(key: ExprId, model: &Model) -> SortKey {
    match model[key] {
        Expr::Parameter(parameter) if model.get_identity(parameter).is_some() => {
            SortKey::Parameter(parameter)
        }
        Expr::Unary(Unary::Negate, inner)
            if matches!(model[inner], Expr::System(SystemSna::Pr)) =>
        {
            SortKey::Priority
        }
        _ => SortKey::Expression,
    }
}

/// Sets [`BlockPlan::sort_key`] for each LINK whose chain stays sorted: every LINK to it must use
/// the same key, which depends only on attributes that do not change in a member.
pub(super) fn assign_sort_keys(
    blocks: &mut [BlockPlan],
    model: &Model,
    analysis: &Analysis,
    known_bodies: &[Option<Body>],
) {
    let (alters_priority, alters_parameter) = find_alterations(model);
    let is_stable = |node: &Node| match node {
        Node::System(SystemSna::Pr) => !alters_priority,
        Node::Cell(..) if alters_parameter => false,
        _ => !node.reads_shared_state(),
    };
    let flatten_key = |order| {
        let (Order::Ascending(key), mut flattener) = (order, Flattener::new(model, known_bodies))
        else {
            return None;
        };
        flattener.add_expression(key).filter(|()| !analysis.values[key].text)?;
        flattener.nodes.iter().all(is_stable).then_some((key, flattener.nodes))
    };
    let links = model.iter_blocks().filter_map(|(block, statement)| match statement.action {
        Action::Link { chain, order, .. } => Some((block, chain, flatten_key(order))),
        _ => None,
    });
    let links: Vec<(_, RefId, _)> = links.collect();
    for (block, chain, key) in &links {
        let Some((key, nodes)) = key else { continue };
        let keeps_order = |(_, other, key): &(_, RefId, Option<(_, Vec<Node>)>)| {
            key.as_ref().is_some_and(|(_, other_nodes)| other_nodes == nodes)
                || !analysis.values.may_alias(model, *chain, *other)
        };
        if analysis.budget.try_consume(links.len() / 4) && links.iter().all(keeps_order) {
            blocks[block.index() - 1].sort_key = Some(classify_key(*key, model));
        }
    }
}

/// Sets [`BlockPlan::uses_index`] for each UNLINK that compares a constant parameter, unless that
/// may change in a member.
pub(super) fn assign_indexes(blocks: &mut [BlockPlan], model: &Model) {
    let (_, alters_parameter) = find_alterations(model);
    for (statement, plan) in model.blocks.iter().zip(blocks) {
        if let Action::Unlink { selection: Selection::Compare(parameter, ..), .. } =
            statement.action
        {
            plan.uses_index = !alters_parameter && model.get_identity(parameter).is_some();
        }
    }
}

/// Returns true if an ALTER can change a priority, and true if one can change a parameter.
pub(super) fn find_alterations(model: &Model) -> (bool, bool) {
    let has_alter = |of_priority: bool| {
        model.blocks.iter().any(|statement| {
            matches!(statement.action, Action::Alter { attribute, .. } if (attribute == Attribute::Priority) == of_priority)
        })
    };
    (has_alter(true), has_alter(false))
}
