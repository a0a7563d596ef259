//! The TIMEOUT clause of a block.

use super::{Lowered, Lowerer};
use crate::Code;
use crate::model::{Action, Timeout};
use crate::syntax::Statement;

impl Lowerer<'_, '_> {
    /// Lowers the clause of `statement`, if it has one. `action` is that of its block.
    pub(super) fn lower_timeout(
        &mut self,
        statement: &Statement,
        action: &Action,
    ) -> Lowered<Option<Timeout>> {
        let Some((delay, exit)) = statement.timeout.as_deref() else { return Ok(None) };
        match action {
            Action::Seize(_)
            | Action::Preempt { .. }
            | Action::Enter { .. }
            | Action::Link { .. }
            | Action::Wait(_) => {
                let delay = self.lower_value(delay);
                let (delay, exit) = (self.lower_duration(delay)?, self.lower_value(exit));
                Ok(Some(Timeout { delay, exit: self.resolve_target(exit) }))
            }
            Action::Invalid => Ok(None),
            _ => Err(Code::BadOperand
                .to_diagnostic(delay.span.extend_to(exit.span), "this block cannot have a TIMEOUT")
                .with_help("only SEIZE, PREEMPT, ENTER, LINK, and a TEST or GATE with no exit can")
                .into()),
        }
    }
}
