//! Tests of the compiler, from text to diagnostics and plans.

mod classic;
mod files;
mod flow;
mod limits;
mod manual;
mod plans;
mod statements;
mod submodels;

use gpss_compiler::{Compilation, File, Options, compile};

fn compile_text(text: &str, options: &Options) -> Compilation {
    compile(File::from_text("model.gps", text, ""), options)
}

/// Compiles `text`, in which `|` denotes a line break, with the default options.
fn compile_inline_text(text: &str) -> Compilation {
    compile_text(&text.replace('|', "\n"), &Options::default())
}

/// Formats each diagnostic as `severity name line`.
fn summarize_diagnostics(compilation: &Compilation) -> Vec<String> {
    let get_line_number = |span| compilation.sources.get_line(span).number;
    compilation
        .diagnostics
        .iter()
        .map(|diagnostic| {
            format!(
                "{} {} {}",
                diagnostic.severity,
                diagnostic.code.name(),
                get_line_number(diagnostic.span)
            )
        })
        .collect()
}

fn render_diagnostics(compilation: &Compilation) -> String {
    compilation
        .diagnostics
        .iter()
        .map(|diagnostic| diagnostic.render(&compilation.sources, true, false) + "\n")
        .collect()
}

#[track_caller]
fn assert_diagnostics_with(options: &Options, text: &str, expected: &[&str]) {
    let compilation = compile_text(&text.replace('|', "\n"), options);
    assert_eq!(
        summarize_diagnostics(&compilation),
        expected,
        "{}",
        render_diagnostics(&compilation)
    );
}

#[track_caller]
fn assert_diagnostics(text: &str, expected: &[&str]) {
    assert_diagnostics_with(&Options::default(), text, expected);
}
