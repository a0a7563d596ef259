//! Violations of the size limits in [`crate::limits`].

use std::collections::HashSet;

use gpss_runtime::{Kind, Value};

use super::Checker;
use crate::Code;
use crate::analysis::Cell;
use crate::limits::{MAX_CELLS, MAX_FRAME_BYTES, MAX_PARAMETERS};
use crate::model::BodyKind;

impl Checker<'_, '_> {
    pub(super) fn check_limits(&mut self) {
        let model = self.model;
        let mut total_cells = 0.0;
        for statement in &model.commands {
            let cell_count = statement.command.count_cells(model).flatten().unwrap_or(0.0);
            total_cells += cell_count;
            if total_cells > MAX_CELLS as f64 {
                let message = format!(
                    "the model exceeds the limit of {MAX_CELLS} table classes and matrix elements; this definition has {cell_count}"
                );
                return self.diagnostics.push(
                    Code::TooLarge
                        .to_diagnostic(statement.span, message)
                        .with_help("reduce the number of classes or elements"),
                );
            }
        }
        let mut parameters = HashSet::new();
        for id in self
            .analysis
            .iter_live_references(model)
            .filter(|&id| model[id].kind == Kind::Parameter)
        {
            if parameters.insert(model.get_identity(id)) && parameters.len() == MAX_PARAMETERS + 1 {
                self.diagnostics.push(
                    Code::TooLarge
                        .to_diagnostic(
                            model[id].span,
                            format!("the model exceeds the limit of {MAX_PARAMETERS} parameters"),
                        )
                        .with_help("use a matrix"),
                );
            }
        }
        for (body, definition) in model.iter_bodies() {
            let BodyKind::Procedure(procedure) = &definition.kind else { continue };
            let bytes = |local| {
                if self.analysis.values.may_hold_text(Cell::Local(body, local)) {
                    size_of::<Value>()
                } else {
                    size_of::<f64>()
                }
            };
            let frame = procedure.locals.iter().enumerate().fold(0usize, |sum, (index, local)| {
                sum.saturating_add(local.count_cells().saturating_mul(bytes(index)))
            });
            if frame > MAX_FRAME_BYTES {
                let message = format!(
                    "this procedure's temporaries take more than {} KiB",
                    MAX_FRAME_BYTES >> 10
                );
                self.diagnostics.push(
                    Code::TooLarge
                        .to_diagnostic(definition.span, message)
                        .with_help("use a MATRIX instead of a TEMPORARY MATRIX"),
                );
            }
        }
    }
}
