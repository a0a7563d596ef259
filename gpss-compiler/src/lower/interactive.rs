//! The block statements that DoCommand or the debugger executes once, without adding them to the model.

use gpss_runtime::{Block, Logic, Sna, SystemSna, Unary};

use super::{Lowered, Lowerer};
use crate::Code;
use crate::model::{
    Action, Assignment, Command, CommandStatement, Expr, Lvalue, StreamCall, Target,
};
use crate::syntax::{BlockKeyword, Statement};

impl Lowerer<'_, '_> {
    /// Lowers a block that moves no transaction to the command with the same effect.
    pub(super) fn lower_block_as_command(
        &mut self,
        verb: BlockKeyword,
        statement: &Statement,
    ) -> Lowered<Command> {
        let span = statement.span;
        let assign = |lvalue, value| Command::Assign(Assignment { lvalue, update: None, value });
        let action = self.lower_block(Block::NONE, verb, statement)?;
        if !action.list_assigned_parameters().is_empty() {
            // Reading XN1 fails if there is no active transaction, which an assignment does not check.
            let (number, ranges) =
                self.track_ranges(|lowerer| lowerer.push_expr(Expr::System(SystemSna::Xn1), span));
            self.model.commands.push(CommandStatement {
                command: Command::Evaluate(number),
                ranges,
                span,
            });
        }
        Ok(match action {
            Action::Assign(assignment) => Command::Assign(assignment),
            Action::Evaluate(value) => Command::Evaluate(value),
            Action::Branch { condition, if_true: Target::Next, if_false: Target::Next }
                if matches!(verb, BlockKeyword::Open | BlockKeyword::Write) =>
            {
                Command::Evaluate(condition)
            }
            Action::Close { parameter, stream, exit: Target::Next } => {
                let code = self.push_expr(Expr::Stream(StreamCall::Close, stream, None), span);
                parameter.map_or(Command::Evaluate(code), |parameter| {
                    assign(Lvalue::Parameter(parameter), code)
                })
            }
            Action::Read { parameter, stream, exit: Target::Next } => assign(
                Lvalue::Parameter(parameter),
                self.push_expr(Expr::Stream(StreamCall::Read, stream, None), span),
            ),
            Action::Logic(switch, Logic::Invert) => {
                let state = self.push_expr(Expr::Sna(Sna::Ls, switch), span);
                assign(Lvalue::Switch(switch), self.push_expr(Expr::Unary(Unary::Not, state), span))
            }
            Action::Logic(switch, operator) => assign(
                Lvalue::Switch(switch),
                self.push_number(f64::from(operator == Logic::Set), span),
            ),
            Action::Favail(_)
            | Action::Funavail { .. }
            | Action::Savail { .. }
            | Action::SetCapacity { .. }
            | Action::Tabulate { .. }
            | Action::Integration { .. }
            | Action::Join { number: Some(_), .. }
            | Action::RemoveOne { number: Some(_), .. }
                if action.list_targets().iter().all(|&target| target == Target::Next)
                    && action.list_assigned_parameters().is_empty() =>
            {
                Command::Execute(action)
            }
            _ => {
                let message = format!("this {} cannot be executed as a command", verb.to_verb());
                let help = "a command can be a block that changes data or an entity, and that moves no transaction and has no exit";
                return Err(Code::NotCompilable
                    .to_diagnostic(span, message)
                    .with_help(help)
                    .into());
            }
        })
    }
}
