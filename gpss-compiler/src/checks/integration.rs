//! Random draws in the operands of INTEGRATE.

use std::collections::HashSet;

use super::Checker;
use crate::Code;
use crate::model::{BodyKind, Command, Expr, FunctionArgument};

impl Checker<'_, '_> {
    /// Reports random draws in derivatives and thresholds. The integrator chooses when to evaluate
    /// them, so the effect of a draw would depend on its step size.
    pub(super) fn check_integration_draws(&mut self) {
        let (model, mut visited) = (self.model, HashSet::new());
        for statement in &model.commands {
            let Command::Integrate { derivative, thresholds, .. } = statement.command else {
                continue;
            };
            let levels = thresholds.into_iter().flatten().map(|(level, _)| level);
            let mut pending: Vec<_> = levels.chain([derivative]).collect();
            while let Some(body) = pending.pop() {
                if !visited.insert(body) {
                    continue;
                }
                let definition = &model[body];
                pending.extend(self.analysis.definitions.find_callees(model, &definition.ranges));
                let is_draw = |&id: &_| matches!(model[id], Expr::Random(_) | Expr::Sample(..));
                let draw_span = match &definition.kind {
                    BodyKind::Function(function)
                        if matches!(function.argument, FunctionArgument::Random(_)) =>
                    {
                        Some(definition.span)
                    }
                    _ => definition.ranges.iter_exprs().find(is_draw).map(|id| model.get_span(id)),
                };
                let Some(span) = draw_span else { continue };
                let message = "a derivative or threshold of INTEGRATE cannot draw random numbers";
                let help = "it is evaluated many times in each step: draw the value with EQU or SAVEVALUE, and read that";
                let error = Code::BadOperand.to_diagnostic(span, message).with_help(help);
                self.diagnostics.push(error.with_note(statement.span, "the INTEGRATE"));
            }
        }
    }
}
