//! Reads and compiles the model at a path from the command line.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpss::__private::Files;
use gpss_compiler::model::Command;
use gpss_compiler::{
    Compilation, Diagnostic, Encoding, File, FileOrigin, Options, Plan, Severity, Sources, compile,
};
use gpss_runtime::ModelMetadata;

use crate::args::source::SourceArgs;
use crate::data::bind_data;
use crate::failure::{ExitStatus, Failure};
use crate::output::diagnostics::render_diagnostic;
use crate::output::terminal;
use crate::paths::{get_display_name, is_stdin};

/// A model that compiled without errors.
pub(crate) struct LoadedModel {
    pub(crate) plan: Arc<Plan>,
    /// The data streams, restricted to the sandbox root.
    pub(crate) files: Files,
    pub(crate) file_name: String,
    /// True if the model or an included file is in GPSS World's binary format.
    pub(crate) has_gpss_world_file: bool,
}

impl LoadedModel {
    /// Iterates over the source text of each block, in block order.
    pub(crate) fn iter_block_texts(&self) -> impl Iterator<Item = &str> {
        (0..).map_while(|index| Some(self.plan.get_diagram_node(index)?.text))
    }
}

/// Reads and decodes the file at `path`, or standard input for `-`.
pub(crate) fn read_source(path: &Path, encoding: Encoding) -> Result<File, Failure> {
    let name = get_display_name(path);
    let file = match is_stdin(path) {
        true => File::from_reader(&name, io::stdin(), "", encoding),
        false => File::read(&name, path, encoding),
    };
    file.map_err(|error| {
        let is_content_error = error.raw_os_error().is_none();
        let status =
            if is_content_error { ExitStatus::InvalidModel } else { ExitStatus::InvalidUsage };
        status.with_message(format!("cannot read {name}: {error}"))
    })
}

pub(crate) fn canonicalize_directory(directory: &Path) -> Result<PathBuf, Failure> {
    // The parent of a bare file name is the empty path.
    Path::new(".").join(directory).canonicalize().map_err(|error| {
        let message = format!("cannot find {}: {error}", directory.display());
        ExitStatus::InvalidUsage.with_message(message)
    })
}

/// Returns data streams that resolve names against `directory` and cannot leave `sandbox_root`,
/// which defaults to `directory`.
fn create_sandbox(directory: &Path, sandbox_root: Option<&Path>) -> Result<Files, Failure> {
    let base_directory = canonicalize_directory(directory)?;
    let sandbox_root = canonicalize_directory(sandbox_root.unwrap_or(directory))?;
    if !base_directory.starts_with(&sandbox_root) {
        let message = format!(
            "the `--reach` directory {} must contain the model's directory {}",
            sandbox_root.display(),
            base_directory.display()
        );
        return Err(ExitStatus::InvalidUsage.with_message(message));
    }
    let mut files = Files::default();
    (files.base_directory, files.sandbox_root) = (base_directory, Some(sandbox_root));
    Ok(files)
}

/// Compiles the model at `path` with `options` and `source_args`, and prints nothing.
pub(crate) fn compile_file(
    path: &Path,
    source_args: &SourceArgs,
    options: Options,
) -> Result<(Compilation, Files), Failure> {
    let mut options = source_args.apply_to_options(options);
    let file = read_source(path, options.encoding)?;
    bind_data(&source_args.data, &file, &mut options)?;
    let files = create_sandbox(&file.base_directory, source_args.sandbox_root.as_deref())?;
    let stem = path.file_stem().filter(|_| !is_stdin(path));
    let title = stem.map_or("Untitled".into(), |stem| stem.to_string_lossy().into_owned());
    Ok((
        compile(file, &Options { title, sandbox_root: files.sandbox_root.clone(), ..options }),
        files,
    ))
}

/// Compiles the model at `path`, and prints its diagnostics to standard error.
pub(crate) fn load_model(
    path: &Path,
    source_args: &SourceArgs,
    options: Options,
) -> Result<LoadedModel, Failure> {
    let (Compilation { sources, diagnostics, plan }, files) =
        compile_file(path, source_args, options)?;
    for diagnostic in &diagnostics {
        terminal::write_stderr(&render_diagnostic(diagnostic, &sources));
    }
    let file_name = get_display_name(path);
    let Ok(plan) = plan else {
        return Err(summarize_errors(&diagnostics, &sources).with_file_name(&file_name));
    };
    let mut commands = plan.model.commands.iter();
    if plan.model.blocks.is_empty()
        && commands.all(|statement| matches!(statement.command, Command::Start { .. }))
    {
        let message = "the model has no blocks";
        return Err(ExitStatus::InvalidModel.with_message(message).with_file_name(&file_name));
    }
    let has_gpss_world_file = sources.get_files().iter().any(|file| file.is_gpss_world_file);
    Ok(LoadedModel { plan: Arc::new(plan), files, file_name, has_gpss_world_file })
}

/// Returns the failure for a compilation with errors. It is a usage error if every error is in text
/// that came from a flag.
fn summarize_errors(diagnostics: &[Diagnostic], sources: &Sources) -> Failure {
    let get_file = |error: &Diagnostic| &sources.get_files()[sources.find_file_index(error.span)];
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let model_error = errors.clone().find(|error| get_file(error).origin != FileOrigin::Options);
    let status =
        if model_error.is_some() { ExitStatus::InvalidModel } else { ExitStatus::InvalidUsage };
    let first_error = model_error.or(errors.clone().next());
    let description = first_error.map(|error| {
        format!(
            "{}:{}: {}",
            get_file(error).name,
            sources.get_line(error.span).number,
            error.message
        )
    });
    let prefix = match errors.count() {
        1 => "1 error,".to_owned(),
        error_count => format!("{error_count} errors, the first"),
    };
    status.with_message(format!("{prefix} at {}", description.unwrap_or_default()))
}
