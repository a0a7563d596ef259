//! Compile-time errors and warnings.

mod code;
mod collector;
mod render;
mod suggestion;

use std::fmt;

pub use code::{Category, Code};
pub(crate) use collector::Diagnostics;
pub use collector::SUPPRESSION_PREFIX;
pub(crate) use suggestion::find_nearest;

use crate::Span;

/// Whether a diagnostic stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The compilation fails.
    Error,
    /// The compilation continues.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// An option that can resolve a [`Diagnostic`]. Messages use the macro's syntax for options, so
/// another front end can use this to add its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionHint {
    /// Set the source encoding, for example to this label.
    Encoding(&'static str),
    /// Widen the directory that INCLUDE can read.
    SandboxRoot,
    /// Read a blank as a delimiter of operands.
    WorldDelimiters,
}

/// An edit of the source that resolves a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// The text to replace, which is empty for an insertion.
    pub span: Span,
    /// The new text.
    pub replacement: String,
    /// True if the author can have meant nothing else, so that no review is needed.
    pub is_certain: bool,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The diagnostic's stable identifier.
    pub code: Code,
    /// The severity, after the options are applied.
    pub severity: Severity,
    /// The description of the problem.
    pub message: String,
    /// The primary source location.
    pub span: Span,
    /// Related source locations, each with a label.
    pub notes: Vec<(Span, String)>,
    /// The suggested fix.
    pub help: Option<String>,
    /// The option that can resolve the diagnostic.
    pub option_hint: Option<OptionHint>,
    /// The edit that the help describes.
    pub fix: Option<Fix>,
}

impl Code {
    pub(crate) fn to_diagnostic(self, span: Span, message: impl Into<String>) -> Diagnostic {
        let severity =
            if self.get_category() == Category::Lint { Severity::Warning } else { Severity::Error };
        Diagnostic {
            code: self,
            severity,
            message: message.into(),
            span,
            notes: Vec::new(),
            help: None,
            option_hint: None,
            fix: None,
        }
    }
}

impl Diagnostic {
    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn with_option_hint(self, hint: OptionHint) -> Self {
        Self { option_hint: Some(hint), ..self }
    }

    pub(crate) fn with_fix(
        self,
        span: Span,
        replacement: impl Into<String>,
        is_certain: bool,
    ) -> Self {
        Self { fix: Some(Fix { span, replacement: replacement.into(), is_certain }), ..self }
    }

    /// Downgrades the diagnostic to a warning unless `is_certain`, which means that the error
    /// occurs on every path to the statement.
    pub(crate) fn downgrade_unless_certain(self, is_certain: bool) -> Self {
        Self { severity: if is_certain { self.severity } else { Severity::Warning }, ..self }
    }

    pub(crate) fn with_note(mut self, span: Span, note: impl Into<String>) -> Self {
        self.notes.push((span, note.into()));
        self
    }
}
