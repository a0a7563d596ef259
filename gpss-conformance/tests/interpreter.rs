//! Builds interpreted models.

use std::sync::Arc;

use gpss_compiler::{File, Options, Plan, Severity, compile};

/// Compiles `text` with `options`. Returns the plan, or the rendered errors.
pub(crate) fn compile_plan(text: &str, options: &Options) -> Result<Arc<Plan>, String> {
    let compilation = compile(File::from_text(&*options.title, text, ""), options);
    let errors = (compilation.diagnostics.iter())
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .map(|error| error.render(&compilation.sources, true, false) + "\n");
    compilation.plan.map(Arc::new).map_err(|_| errors.collect())
}
