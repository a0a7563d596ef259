//! Where the transaction that a DISPLACE moves can be.

use gpss_runtime::{Block, SystemSna};

use super::{Analysis, EdgeKind};
use crate::model::{Action, Assignment, Expr, ExprId, Lvalue, Model};

#[derive(Default)]
pub(super) struct Victims {
    /// The blocks in which, or before which, the transaction can wait. Empty if they are unknown.
    pub(super) blocks: Vec<Block>,
    /// True if the DISPLACE happens wherever the transaction is.
    pub(super) is_unguarded: bool,
}

/// Traces operand A of the DISPLACE in `displace`, `transaction`, to the blocks that store `XN1`.
pub(super) fn find_victims(
    model: &Model,
    analysis: &Analysis,
    displace: Block,
    transaction: ExprId,
) -> Victims {
    if !analysis.budget.try_consume(model.blocks.len()) {
        return Victims::default();
    }
    let (mut origins, mut is_overwritten) = (Vec::new(), false);
    for (block, statement) in model.iter_blocks() {
        if let Action::Assign(Assignment {
            lvalue: Lvalue::Parameter(target) | Lvalue::Savevalue(target),
            value,
            ..
        }) = statement.action
            && let Expr::Parameter(source) | Expr::Savevalue(source) = model[transaction]
            && model[source].kind == model[target].kind
            && analysis.values.may_alias(model, source, target)
        {
            match model[value] {
                Expr::System(SystemSna::Xn1) => origins.push(Some(block)),
                _ if model.get_constant(value).is_some() => is_overwritten = true,
                _ => return Victims::default(),
            }
        }
    }
    let visited = analysis.flow.find_reachable(origins, EdgeKind::is_same_transaction, |_| false);
    // Another DISPLACE may cancel the transaction that is on its way to this one.
    let has_other_displace = model.iter_blocks().any(|(block, statement)| {
        block != displace && matches!(statement.action, Action::Displace { .. })
    });
    Victims {
        blocks: visited.into_iter().filter(|&block| model[block].action.may_suspend()).collect(),
        is_unguarded: !is_overwritten
            && !has_other_displace
            && is_unconditional(model, analysis, displace),
    }
}

/// Returns true if no test lies between the creation of a transaction and `displace`.
fn is_unconditional(model: &Model, analysis: &Analysis, displace: Block) -> bool {
    let flow = &analysis.flow;
    let decisions = flow.reachable.iter().filter(|&&block| {
        let exits = flow.get_edges(block).iter().filter(|edge| edge.kind.is_same_transaction());
        let action = &model[block].action;
        exits.count() > 1
            || action.may_suspend()
                && !matches!(action, Action::Advance(_) | Action::Generate { .. })
    });
    let exits = decisions
        .flat_map(|&block| flow.get_edges(block))
        .filter(|edge| edge.kind.is_same_transaction());
    !flow
        .find_reachable(exits.map(|edge| edge.to), EdgeKind::is_same_transaction, |_| false)
        .contains(&displace)
}
