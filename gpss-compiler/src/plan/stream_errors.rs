//! Finds the data stream operations whose errors the model does not handle.

use std::cell::LazyCell;
use std::collections::HashSet;

use gpss_runtime::{Body, Name};

use crate::analysis::Analysis;
use crate::model::{
    Action, Assignment, BodyKind, Command, Expr, ExprId, Instruction, Lvalue, Model, RefId, Target,
};

/// The cells that some expression reads.
#[derive(Default)]
struct Reads {
    names: HashSet<Name>,
    locals: HashSet<(Body, usize)>,
    parameters: Vec<RefId>,
}

impl Reads {
    fn collect(model: &Model) -> Self {
        let mut reads = Self::default();
        for expr in &model.exprs {
            match *expr {
                Expr::Name(name) | Expr::UserVariable(name) => _ = reads.names.insert(name),
                Expr::Parameter(parameter) | Expr::QueryParameter(_, parameter) => {
                    reads.parameters.push(parameter)
                }
                _ => {}
            }
        }
        for (body, definition) in model.iter_bodies() {
            for id in definition.ranges.iter_exprs() {
                if let Expr::Local(local, _) = model[id] {
                    reads.locals.insert((body, local));
                }
            }
        }
        reads
    }
}

/// Returns the stream operand of each operation that has no exit, and whose error code is dropped
/// or stored where nothing reads it. A code in a savevalue or matrix appears in the report.
pub(super) fn find_unhandled(model: &Model, analysis: &Analysis) -> HashSet<ExprId> {
    let reads = LazyCell::new(|| Reads::collect(model));
    let is_parameter_read = |parameter: RefId| {
        analysis.budget.try_consume(reads.parameters.len())
            && reads
                .parameters
                .iter()
                .any(|&read| analysis.values.may_alias(model, parameter, read))
    };
    let get_stream = |id: ExprId| match model[id] {
        Expr::Stream(_, stream, _) => Some(stream),
        _ => None,
    };
    let get_unread = |assignment: &Assignment, body: Option<Body>| {
        get_stream(assignment.value).filter(|_| match assignment.lvalue {
            Lvalue::Parameter(parameter) => !is_parameter_read(parameter),
            Lvalue::Name(name) => !reads.names.contains(&name),
            Lvalue::Local(local, _) => {
                body.is_some_and(|body| !reads.locals.contains(&(body, local)))
            }
            Lvalue::Savevalue(_) | Lvalue::Element(..) | Lvalue::Matrix(_) | Lvalue::Switch(_) => {
                false
            }
        })
    };
    let in_blocks = model.blocks.iter().filter_map(|block| match block.action {
        Action::Evaluate(code) | Action::Branch { condition: code, if_true: Target::Next, .. } => {
            get_stream(code)
        }
        Action::Assign(ref assignment) => get_unread(assignment, None),
        Action::Read { stream, exit: Target::Next, .. } => Some(stream),
        Action::Close { parameter, stream, exit: Target::Next } => {
            (!parameter.is_some_and(is_parameter_read)).then_some(stream)
        }
        _ => None,
    });
    let in_commands = model.commands.iter().filter_map(|statement| match &statement.command {
        Command::Assign(assignment) => get_unread(assignment, None),
        Command::Evaluate(code) => get_stream(*code),
        _ => None,
    });
    let mut unhandled: HashSet<ExprId> = in_blocks.chain(in_commands).collect();
    for (body, definition) in model.iter_bodies() {
        let BodyKind::Procedure(procedure) = &definition.kind else { continue };
        unhandled.extend(procedure.instructions.iter().filter_map(
            |instruction| match instruction {
                Instruction::Evaluate(code) => get_stream(*code),
                Instruction::Assign(assignment) => get_unread(assignment, Some(body)),
                Instruction::Jump { .. } | Instruction::Return(_) => None,
            },
        ));
    }
    unhandled
}
