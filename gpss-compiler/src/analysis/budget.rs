//! The step limit that bounds the analysis time of a very large model.

use std::cell::Cell;
use std::rc::Rc;

use crate::limits::MAX_ANALYSIS_STEPS;
use crate::{Code, Diagnostic, Span};

/// A count of the analysis steps that can be quadratic in a model's size. Once it exceeds
/// [`MAX_ANALYSIS_STEPS`], searches return immediately, and their results must not be used. Clones
/// share the count.
#[derive(Clone, Debug, Default)]
pub(crate) struct AnalysisBudget(Rc<Cell<usize>>);

impl AnalysisBudget {
    /// Adds `steps` to the count. Returns `false` once the count exceeds [`MAX_ANALYSIS_STEPS`].
    pub(crate) fn try_consume(&self, steps: usize) -> bool {
        self.0.update(|step_count| step_count.saturating_add(steps));
        !self.is_exhausted()
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.0.get() > MAX_ANALYSIS_STEPS
    }

    pub(crate) fn to_limit_diagnostic(&self, span: Span) -> Option<Diagnostic> {
        let message = format!(
            "analysis of this model's paths exceeds the limit of {MAX_ANALYSIS_STEPS} steps"
        );
        let help = "blocks that differ only in their operands can be shared, with parameters";
        self.is_exhausted().then(|| Code::TooLarge.to_diagnostic(span, message).with_help(help))
    }
}
