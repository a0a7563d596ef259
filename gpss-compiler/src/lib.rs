//! Compiles GPSS text to a checked plan.
//!
//! The `gpss!` macro and the `gpss` command are thin layers over this crate. Applications use
//! those; this crate's interface may change in any release.

#![forbid(unsafe_code)]

pub mod analysis;
mod checks;
mod diagnostic;
mod dialect;
mod dialect_detection;
pub mod ir;
mod limits;
mod lower;
pub mod model;
mod options;
pub mod plan;
mod reachability;
mod session;
mod source;
mod syntax;

pub use diagnostic::{Category, Code, Diagnostic, Fix, OptionHint, SUPPRESSION_PREFIX, Severity};
pub use dialect::{Arithmetic, Dialect, DialectPolicy};
pub use options::{
    Backend, DataRow, FunctionData, HostFunction, HostValue, Interface, Options, Overrides, Role,
    StartOverride,
};
pub use plan::Plan;
pub use session::{CommandError, Query, Reads};
#[cfg(feature = "encodings")]
pub use source::apply_fixes;
pub use source::{Encoding, File, FileOrigin, Instance, Sources, Span, decode, read_limited};
#[cfg(feature = "editor")]
pub use syntax::editor;
pub use syntax::is_verb;

/// The result of [`compile`].
#[derive(Debug)]
pub struct Compilation {
    /// The model's text and the text of its included files.
    pub sources: Sources,
    /// The errors and warnings, in source order.
    pub diagnostics: Vec<Diagnostic>,
    /// The plan, or after an error the part of the model that could be lowered.
    pub plan: Result<Plan, Box<model::Model>>,
}

/// Compiles `file` with `options`, by running each stage on the result of the previous one.
pub fn compile(file: File, options: &Options) -> Compilation {
    let mut sources = Sources::new(file);
    let mut diagnostics = diagnostic::Diagnostics::new(options);
    let syntax = syntax::parse(&mut sources, options, &mut diagnostics);
    let syntax_error_count = diagnostics.get_error_count();
    let model = lower::lower_model(
        &syntax,
        Default::default(),
        options,
        resolve_identities,
        &mut diagnostics,
    );
    let analysis = analysis::Analysis::analyze(&model);
    checks::check_model(&model, &analysis, &syntax.overrides, &mut diagnostics);
    let detector = dialect_detection::DialectDetector {
        syntax: &syntax,
        syntax_error_count,
        model: &model,
        diagnostics: &diagnostics,
    };
    if let Some(error) = detector.detect_wrong_dialect(&sources, options) {
        return Compilation { sources, diagnostics: vec![error], plan: Err(Box::new(model)) };
    }
    if !diagnostics.has_errors() {
        checks::check_overrides(&model, &analysis, &syntax.overrides, &mut diagnostics);
        checks::check_metrics(&model, &analysis, &mut diagnostics);
    }
    let first_span = model.blocks.first().map(|block| block.span).unwrap_or_default();
    let plan = if diagnostics.has_errors() || analysis.budget.is_exhausted() {
        Err(Box::new(model))
    } else {
        Ok(Plan::new(model, &analysis, (&syntax, &sources), options, None)
            .with_retained_source(syntax, &sources, options))
    };
    if let Some(error) = analysis.budget.to_limit_diagnostic(first_span) {
        let plan = plan.and_then(|plan| Err(Box::new(plan.model)));
        return Compilation { sources, diagnostics: vec![error], plan };
    }
    let diagnostics = diagnostics.into_sorted(&sources);
    Compilation { sources, diagnostics, plan }
}

/// Returns the name of each FUNCTION in `file`, in upper case.
pub fn list_function_names(file: File, options: &Options) -> Vec<String> {
    let syntax =
        syntax::parse(&mut Sources::new(file), options, &mut diagnostic::Diagnostics::new(options));
    let functions = syntax
        .statements
        .into_iter()
        .filter(|statement| statement.is_command(syntax::Command::Function));
    functions.filter_map(|statement| Some(statement.label?.text)).collect()
}

/// Implements [`lower::IdentityResolver`] with the value analysis.
fn resolve_identities(
    model: &model::Model,
    references: &[model::RefId],
) -> Vec<Option<Vec<model::Identity>>> {
    let values = analysis::Analysis::analyze(model).values;
    references.iter().map(|&reference| values.get_identities(model, reference)).collect()
}

/// Returns the control flow graph of `model`.
pub fn analyze_flow(model: &model::Model) -> analysis::FlowGraph {
    analysis::Analysis::analyze(model).flow
}
