//! WHY: the runtime's explanation of a wait, with the values of the refusing condition.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use gpss::Model;
use gpss::results::TransactionState;
use gpss_compiler::Plan;
use gpss_compiler::model::{Action, Expr, ExprId};
use gpss_interpreter::stepping::{Configuration, SteppedModel};
use gpss_runtime::{Block, Verb};

/// Returns the operands of the TEST `block` that are not literals, and the SNAs inside them.
fn list_tested_values(plan: &Plan, block: Block) -> Vec<(ExprId, &str)> {
    let (model, statement, mut texts) = (&plan.model, &plan.model[block], HashSet::new());
    let (Action::Wait(condition), Verb::Test, Some(sources)) =
        (&statement.action, statement.verb, plan.get_sources())
    else {
        return Vec::new();
    };
    let operands = if let Expr::Binary(_, left, right) = model[*condition] {
        vec![left, right]
    } else {
        Vec::new()
    };
    let reads = statement.ranges.iter_exprs().filter(|&id| {
        matches!(
            model[id],
            Expr::UserVariable(_)
                | Expr::System(_)
                | Expr::Sna(..)
                | Expr::BlockSna(..)
                | Expr::Parameter(_)
                | Expr::Savevalue(_)
                | Expr::Element(..)
                | Expr::Formula(..)
        )
    });
    let values =
        operands.into_iter().chain(reads).map(|id| (id, sources.get_text(model.get_span(id))));
    values
        .filter(|&(_, text)| text.parse::<f64>().is_err() && texts.insert(text.to_uppercase()))
        .collect()
}

/// Explains the transaction `number` of `model`, which is a clone for inspection.
pub(crate) fn explain_transaction<C: Configuration>(
    mut model: SteppedModel<C>,
    number: u64,
) -> Option<String> {
    let explanation = model.explain_wait(number)?.to_string();
    let (heading, details) =
        explanation.split_at(explanation.find('\n').unwrap_or(explanation.len()));
    let (transaction, plan) = (
        model.iter_transactions(|_| ()).find(|other| other.number == number)?,
        Arc::clone(model.get_plan()),
    );
    let mut text = heading.to_owned();
    if transaction.state == TransactionState::WaitingForCondition {
        let (ids, operands): (Vec<_>, Vec<_>) =
            list_tested_values(&plan, Block(transaction.next_block as u16)).into_iter().unzip();
        for (operand, value) in operands.iter().zip(model.evaluate_expressions(&plan, &ids, number))
        {
            _ = match value {
                Ok(value) => write!(text, "\n  {operand} is {value}"),
                Err(error) => write!(text, "\n  {operand} has no value: {error}"),
            };
        }
    }
    Some(text + details)
}
