//! Operands that are times, counts or probabilities, and can evaluate to a name's system number.

use std::collections::{BTreeSet, HashSet};

use gpss_runtime::{Binary, Distribution, FIRST_SYSTEM_NUMBER, Name, SystemSna};

use super::Analysis;
use crate::model::{
    Action, Assignment, Binding, BodyKind, Command, Expr, ExprId, Lvalue, Model, TableSource,
};

/// An operand that must be a quantity, and can evaluate to a system number.
#[derive(Debug)]
pub(crate) struct SuspectQuantity {
    pub(crate) operand: ExprId,
    /// The names whose system numbers the operand can have. It has no other value in that range.
    pub(crate) names: Vec<Name>,
    /// True if `names` are never assigned, and the operand has no other value except 0.
    pub(crate) is_certain: bool,
}

/// Returns the innermost operands that must be quantities.
pub(super) fn find_quantities(model: &Model, analysis: &Analysis) -> BTreeSet<ExprId> {
    let mut pending: Vec<ExprId> = Vec::new();
    model.blocks.iter().for_each(|block| add_block_operands(&block.action, model, &mut pending));
    pending.extend(model.blocks.iter().filter_map(|block| Some(block.timeout?.delay)));
    for statement in &model.commands {
        add_command_operands(&statement.command, model, &mut pending);
    }
    for id in analysis.iter_live_exprs(model) {
        add_expression_operands(&model[id], model, &mut pending);
    }
    let mut operands = BTreeSet::new();
    while let Some(id) = pending.pop() {
        match model[id] {
            Expr::Binary(Binary::Compare(_) | Binary::And | Binary::Or, ..) => {}
            Expr::Binary(_, first, second)
            | Expr::UnlessZero(first, second)
            | Expr::Spread(_, first, second) => pending.extend([first, second]),
            Expr::Unary(_, inner) => pending.push(inner),
            Expr::Sample(_, _, ref arguments) => pending.extend(arguments),
            _ => _ = operands.insert(id),
        }
    }
    operands
}

pub(super) fn find_suspect_quantities(model: &Model, analysis: &Analysis) -> Vec<SuspectQuantity> {
    let initialized = find_initialized_names(model);
    let suspects = analysis.quantities.iter().filter_map(|&operand| {
        let values = &analysis.values[operand];
        let is_unambiguous =
            values.iter_numbers().all(|number| number < FIRST_SYSTEM_NUMBER.into());
        let mut names = if is_unambiguous { values.names.clone() } else { BTreeSet::new() };
        if let Expr::Name(name) = model[operand] {
            names.insert(name);
        }
        names.retain(|name| !initialized.contains(name));
        let is_certain = !values.any
            && values.iter_numbers().all(|number| number == 0.0)
            && values.names.iter().all(|&name| model[name].binding == Binding::System);
        (!names.is_empty()).then(|| SuspectQuantity {
            operand,
            names: Vec::from_iter(names),
            is_certain,
        })
    });
    let mut suspects = Vec::from_iter(suspects);
    // A name that gets a value later is not meant to stand for its system number until then.
    for statement in &model.commands[..model.count_setup_commands()] {
        if let Command::Assign(Assignment { value, .. }) = statement.command
            && let Expr::Name(name) = model[value]
            && model[name].binding == Binding::Variable
            && !initialized.contains(&name)
            && !analysis.values[value].text
        {
            suspects.push(SuspectQuantity { operand: value, names: vec![name], is_certain: false });
        }
    }
    suspects
}

/// Returns the names that a setup command assigns before any command has evaluated them.
fn find_initialized_names(model: &Model) -> HashSet<Name> {
    let (mut initialized, mut evaluated) = (HashSet::new(), HashSet::new());
    for statement in
        &model.commands[..model.count_setup_commands().min(model.count_commands_before_goto())]
    {
        for id in statement.ranges.iter_exprs() {
            if let Expr::Name(name) = model[id] {
                evaluated.insert(name);
            }
        }
        if let Command::Assign(Assignment { lvalue: Lvalue::Name(name), .. }) = statement.command
            && !evaluated.contains(&name)
        {
            initialized.insert(name);
        }
    }
    initialized
}

/// Returns `operand` if it is a bare name or member. Where a stored system number is legitimate, as in a
/// table of destinations, only a bare name is an error.
fn filter_bare_name(operand: ExprId, model: &Model) -> Option<ExprId> {
    (matches!(model[operand], Expr::Name(_)) || model.find_member_array(operand).is_some())
        .then_some(operand)
}

fn add_block_operands(action: &Action, model: &Model, operands: &mut Vec<ExprId>) {
    use Action::*;
    match *action {
        Generate { first, interval, limit, priority, .. } => {
            operands.extend([first, interval, priority].into_iter().chain(limit))
        }
        SetCapacity { capacity: operand, .. }
        | Advance(operand)
        | Terminate(operand)
        | Assemble(operand)
        | Gather(operand)
        | Split { copies: operand, .. }
        | Priority { priority: operand, .. }
        | Enter { units: operand, .. }
        | Leave { units: operand, .. }
        | Queue { units: operand, .. }
        | Depart { units: operand, .. }
        | Tabulate { weight: operand, .. }
        | All { step: operand, .. } => operands.push(operand),
        Unlink { limit, .. } | Remove { limit, .. } | Alter { limit, .. } => operands.extend(limit),
        Assign(Assignment {
            lvalue: Lvalue::Savevalue(_) | Lvalue::Element(..),
            update: Some(_),
            value,
        }) => operands.extend(filter_bare_name(value, model)),
        Buffer
        | Assign(_)
        | Evaluate(_)
        | Mark
        | Logic(..)
        | Adopt(_)
        | Integration { .. }
        | Trace(_)
        | Seize(_)
        | Preempt { .. }
        | Release(_)
        | Favail(_)
        | Funavail { .. }
        | Savail { .. }
        | Wait(_)
        | Branch { .. }
        | Jump { .. }
        | Both(..)
        | Loop { .. }
        | Execute(_)
        | Displace { .. }
        | Count { .. }
        | Select { .. }
        | Match(_)
        | Link { .. }
        | Join { .. }
        | RemoveOne { .. }
        | Scan { .. }
        | Read { .. }
        | Close { .. }
        | Invalid => {}
    }
}

fn add_command_operands(command: &Command, model: &Model, operands: &mut Vec<ExprId>) {
    match *command {
        Command::Array { len: operand, .. }
        | Command::Storage { capacity: operand, .. }
        | Command::Start { count: operand, .. } => operands.push(operand),
        Command::Table { source, shape, .. } => {
            operands.extend(shape);
            if let TableSource::Argument(body) = source
                && let BodyKind::Expression(argument) = model[body].kind
            {
                operands.extend(filter_bare_name(argument, model));
            }
        }
        Command::TableMode { period, .. } => operands.extend(period),
        Command::Matrix { ref sizes, .. } => operands.extend(sizes),
        Command::Assign(_)
        | Command::Function { .. }
        | Command::Variable { .. }
        | Command::Integrate { .. }
        | Command::Rmult(..)
        | Command::Show(_)
        | Command::Conduct(_)
        | Command::Execute(_)
        | Command::Evaluate(_)
        | Command::Goto { .. }
        | Command::Report
        | Command::Reset
        | Command::Clear { .. }
        | Command::Inject { .. } => {}
    }
}

fn add_expression_operands(expr: &Expr, model: &Model, operands: &mut Vec<ExprId>) {
    let is_quantity = |id: ExprId| match model[id] {
        Expr::Quantile(..)
        | Expr::ShareAtMost(..)
        | Expr::Sna(..)
        | Expr::BlockSna(..)
        | Expr::Random(_) => true,
        Expr::System(sna) => !matches!(sna, SystemSna::A1 | SystemSna::Xn1),
        Expr::Number(number) => number < FIRST_SYSTEM_NUMBER.into(),
        _ => false,
    };
    match *expr {
        Expr::Bernoulli(_, probability, _) => operands.push(probability),
        // DUniform can select one of a range of named entities.
        Expr::Sample(Distribution::DUniform, ..) => {}
        Expr::Sample(_, _, ref arguments) => operands.extend(arguments),
        Expr::Binary(Binary::Compare(_), left, right) => {
            for (operand, other) in [(left, right), (right, left)] {
                operands.extend(filter_bare_name(operand, model).filter(|_| is_quantity(other)));
            }
        }
        _ => {}
    }
}
