//! Appends expressions, references and draw sites to the model's arenas.

use gpss_runtime::{Kind, Name};

use super::Lowerer;
use crate::Span;
use crate::model::{ArenaRanges, DrawId, Expr, ExprId, RefId, Reference};

impl Lowerer<'_, '_> {
    /// Runs `lower`, and returns its result with the arena ranges that it appended.
    pub(super) fn track_ranges<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (T, ArenaRanges) {
        let (exprs, references) = (self.model.exprs.len(), self.model.references.len());
        let lowered = lower(self);
        (
            lowered,
            ArenaRanges {
                exprs: exprs..self.model.exprs.len(),
                references: references..self.model.references.len(),
            },
        )
    }

    /// Appends `expr`, folded to a constant if it is an operator with constant operands.
    pub(super) fn push_expr(&mut self, expr: Expr, span: Span) -> ExprId {
        let constant = |id| self.model.get_constant(id);
        let folded = match expr {
            Expr::Unary(operator, inner) => {
                constant(inner).and_then(|inner| operator.apply(inner).ok())
            }
            Expr::Binary(operator, left, right) => constant(left)
                .zip(constant(right))
                .and_then(|(left, right)| operator.apply(left, right).ok()),
            _ => None,
        };
        self.model.exprs.push(folded.map_or(expr, Expr::Number));
        self.model.spans.push(span);
        ExprId(self.model.exprs.len() - 1)
    }

    pub(super) fn push_number(&mut self, number: f64, span: Span) -> ExprId {
        self.push_expr(Expr::Number(number), span)
    }

    pub(super) fn push_reference(
        &mut self,
        kind: Kind,
        number: ExprId,
        name: Option<Name>,
    ) -> RefId {
        self.record_member_use(kind, number, name);
        self.model.references.push(Reference {
            kind,
            number,
            name,
            is_definition: false,
            span: self.model.get_span(number),
        });
        RefId(self.model.references.len() - 1)
    }

    pub(super) fn push_draw(&mut self, stream: ExprId) -> DrawId {
        let stream = self.push_reference(Kind::Stream, stream, None);
        self.model.draws.push(stream);
        DrawId(self.model.draws.len() - 1)
    }

    /// Appends a draw site on stream 1, which GENERATE, ADVANCE and TRANSFER use.
    pub(super) fn push_default_draw(&mut self, span: Span) -> DrawId {
        let stream = self.push_number(1.0, span);
        self.push_draw(stream)
    }
}
