//! OPEN, READ, WRITE, SEEK and CLOSE.

use gpss_runtime::Kind;

use super::operands::Letter::{A, B, C, D};
use super::operands::Operands;
use super::{Lowered, Lowerer};
use crate::model::{Action, Expr, ExprId, StreamCall, Target};

impl Lowerer<'_, '_> {
    pub(super) fn lower_open(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let (stream, exit) = self.lower_stream_and_exit(operands);
        let condition = self.lower_stream_call(StreamCall::Open, stream, operands)?;
        Ok(Action::Branch { condition, if_true: exit, if_false: Target::Next })
    }

    pub(super) fn lower_read(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let (stream, exit) = self.lower_stream_and_exit(operands);
        Ok(Action::Read {
            parameter: self.lower_required_entity(Kind::Parameter, operands, A)?,
            stream,
            exit,
        })
    }

    pub(super) fn lower_write(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let (stream, exit) = self.lower_stream_and_exit(operands);
        let insert = operands.get_keyword(D, &["ON", "OFF"])? != Some("OFF");
        let condition = self.lower_stream_call(StreamCall::Write { insert }, stream, operands)?;
        Ok(Action::Branch { condition, if_true: exit, if_false: Target::Next })
    }

    pub(super) fn lower_seek(&mut self, operands: Operands<'_>) -> Lowered<Action> {
        let stream = self.lower_or_default(operands, B, 1.0);
        self.lower_stream_call(StreamCall::Seek, stream, operands).map(Action::Evaluate)
    }

    pub(super) fn lower_close(&mut self, operands: Operands<'_>) -> Action {
        let (stream, exit) = self.lower_stream_and_exit(operands);
        Action::Close { parameter: self.lower_parameter(operands, A), stream, exit }
    }

    fn lower_stream_and_exit(&mut self, operands: Operands<'_>) -> (ExprId, Target) {
        (self.lower_or_default(operands, B, 1.0), self.lower_exit_or_next(operands, C))
    }

    /// Lowers `call` with operand A as its argument. The expression's value is the error code.
    fn lower_stream_call(
        &mut self,
        call: StreamCall,
        stream: ExprId,
        operands: Operands<'_>,
    ) -> Lowered<ExprId> {
        let argument = self.lower_required(operands, A)?;
        Ok(self.push_expr(Expr::Stream(call, stream, Some(argument)), operands.get_verb_span()))
    }
}
