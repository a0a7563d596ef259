//! `gpss run` without experiment flags: runs each model once.

mod host;
mod series;
mod snapshot;

use std::path::{Path, PathBuf};
use std::sync::Once;

use gpss::{ErrorKind, Generator, GpssWorld, Model, Report, Seeded};
use gpss_compiler::model::Command;
use gpss_interpreter::{Basic, Full, Interpreter, Profile, Standard};
use gpss_runtime::RunTarget;

use crate::args::formats::ResultFormat;
use crate::args::run::RunArgs;
use crate::commands::run::host::CliHost;
use crate::commands::run::series::SeriesRecorder;
use crate::failure::{CommandResult, ExitStatus, Failure};
use crate::hint::FlagHint;
use crate::interrupt::is_interrupted;
use crate::load::{LoadedModel, load_model};
use crate::output::create_sink;
use crate::output::run::{RunOutput, SharedRunOutput};
use crate::output::terminal::{print_note, report_failure, truncate_explanation};
use crate::paths::get_display_name;

pub(super) const NO_START_MESSAGE: &str = "the model has no START: specify a termination count with `--start N`, or an end time with `--until T`";

/// Runs each model in `paths`, and writes the results in `format`. Continues after a model fails,
/// but not after a write error or Ctrl-C.
pub(super) fn run_models(paths: &[PathBuf], format: ResultFormat, args: &RunArgs) -> CommandResult {
    if args.uses_snapshots() && paths.len() > 1 {
        return Err(ExitStatus::InvalidUsage
            .with_message("`--save-snapshot` and `--resume` take one model"));
    }
    series::check_sample_count(args)?;
    if let Some(path) = &args.save_snapshot {
        snapshot::check_destination(path)?;
    }
    let output = RunOutput::new_shared(create_sink(format, paths.len() > 1)?);
    let mut max_status = ExitStatus::Success;
    for path in paths {
        output.borrow_mut().write_to_sink(|sink| sink.begin_model(&get_display_name(path)));
        let failure = run_model(path, args, &output).err();
        max_status = max_status.max(failure.as_ref().map_or(ExitStatus::Success, report_failure));
        let mut output = output.borrow_mut();
        output.write_to_sink(|sink| sink.end_model(failure.as_ref()));
        if let Some(error) = output.write_error.take() {
            return Ok(max_status.max(report_failure(&error.into())));
        }
        if is_interrupted() {
            return Ok(ExitStatus::Interrupted);
        }
    }
    Ok(max_status)
}

/// Runs the model at `path`. A failed run still writes its partial report to `output`.
pub(super) fn run_model(
    path: &Path,
    args: &RunArgs,
    output: &SharedRunOutput,
) -> Result<(), Failure> {
    let model = load_model(path, &args.source_args, args.to_options())?;
    if (args.uses_snapshots() || args.every.is_some() || args.until.is_some())
        && model.plan.model.has_experiment()
    {
        let failure = ExitStatus::InvalidUsage
            .with_message("a model with a CONDUCT has no snapshots, no series and no `--until`");
        return Err(failure.with_file_name(&model.file_name));
    }
    if model.has_gpss_world_file && !args.mode_args.gpss_world {
        static PRINT_NOTE: Once = Once::new();
        PRINT_NOTE.call_once(|| {
            print_note(&format!(
                "{} was saved by GPSS World; add `--gpss-world` to reproduce its results exactly",
                model.file_name
            ))
        });
    }
    let runner = ModelRunner {
        model: &model,
        args,
        output,
        recorder: SeriesRecorder::new(&model.plan, args),
    };
    let result = match args.mode_args.gpss_world {
        true => runner.run_with_generator(GpssWorld::default()),
        false => runner.run_with_generator(Seeded::new(args.mode_args.seed.unwrap_or(0))),
    };
    runner.write_series();
    output.borrow_mut().prepare_to_write();
    runner.recorder.warn_of_faults(&model.file_name);
    result.map_err(|failure| failure.with_file_name(&model.file_name))
}

struct ModelRunner<'a> {
    model: &'a LoadedModel,
    args: &'a RunArgs,
    output: &'a SharedRunOutput,
    recorder: SeriesRecorder<'a>,
}

impl ModelRunner<'_> {
    fn write_report(&self, report: Report<'_>) {
        self.output.borrow_mut().write_to_sink(|sink| sink.write_report(report));
        self.write_series();
    }

    fn write_series(&self) {
        if let Some(series) = self.recorder.take_series() {
            self.output.borrow_mut().write_to_sink(|sink| sink.write_series(&series));
        }
    }

    fn run_with_generator<G: Generator>(&self, generator: G) -> Result<(), Failure> {
        // Only one profile is compiled with an observer, which costs the others nothing.
        let (plan, is_traced) = (&self.model.plan, self.args.trace_args.is_enabled());
        match () {
            () if !is_traced && Basic::supports(plan) => {
                self.run_interpreter::<G, Basic, false>(generator)
            }
            () if !is_traced && Standard::supports(plan) => {
                self.run_interpreter::<G, Standard, false>(generator)
            }
            () => self.run_interpreter::<G, Full, true>(generator),
        }
    }

    fn run_interpreter<G: Generator, P: Profile, const MAY_TRACE: bool>(
        &self,
        generator: G,
    ) -> Result<(), Failure> {
        let LoadedModel { plan, files, .. } = self.model;
        let host = CliHost::<MAY_TRACE>::new(self.output, self.model, self.args);
        let create_model = match self.args.resume {
            Some(_) => Interpreter::<G, _, P>::without_setup_writes,
            None => Interpreter::with_files,
        };
        let mut model = create_model(plan.clone(), generator, host, files.clone());
        if let Some(path) = &self.args.resume {
            snapshot::load_file(&mut model, path)?;
        }
        let run_target = |model: &mut _, target| {
            self.recorder.run_target(model, target, &mut |report| self.write_report(report))
        };
        let result = match (self.args.until, self.args.start.filter(|_| self.args.uses_snapshots()))
        {
            (Some(time), _) => run_target(&mut model, RunTarget::Time(time)).and_then(|stop| {
                self.write_report(model.report());
                if self.args.has_appended_commands() {
                    run_target(&mut model, RunTarget::CommandsAfterStart)
                } else {
                    Ok(stop)
                }
            }),
            (_, Some(count)) => model.start(count).inspect(|_| self.write_report(model.report())),
            _ => run_target(&mut model, RunTarget::AllCommands),
        };
        let Err(error) = result else {
            return self
                .args
                .save_snapshot
                .as_ref()
                .map_or(Ok(()), |path| snapshot::save_file(&model, path));
        };
        let hint = FlagHint::from_error_kind(error.kind());
        match error.kind() {
            ErrorKind::NoStart if self.args.has_appended_commands() => {
                // With no START every command is a setup command, and those write no report.
                let mut commands = plan.model.commands.iter();
                if commands.any(|statement| matches!(statement.command, Command::Report)) {
                    if !commands.all(|statement| matches!(statement.command, Command::Show(_))) {
                        let message = "in a model with no START, only SHOW can follow REPORT";
                        return Err(ExitStatus::InvalidUsage.with_message(message));
                    }
                    self.write_report(model.report());
                }
                Ok(())
            }
            ErrorKind::NoStart => Err(ExitStatus::InvalidModel.with_message(NO_START_MESSAGE)),
            ErrorKind::Interrupted if self.output.borrow().write_error.is_some() => Ok(()),
            ErrorKind::OutOfMemory => {
                // Formatting the message allocates, so the model's memory is freed first.
                drop(model);
                Err(ExitStatus::RunFailed.with_message(error.to_string()).with_hint(hint))
            }
            _ => {
                self.write_report(model.report());
                Err(self.explain_error(error, &model).with_hint(hint))
            }
        }
    }

    /// Returns the failure for a run of `model` that ended with `error`.
    fn explain_error(&self, error: gpss::Error, model: &impl Model) -> Failure {
        let clock = gpss::Value::Number(model.clock());
        match (error.kind(), self.args.timeout) {
            (ErrorKind::Interrupted, _) if is_interrupted() => {
                ExitStatus::Interrupted.with_message(format!("stopped by Ctrl-C at time {clock}"))
            }
            (ErrorKind::Interrupted, Some(timeout)) => ExitStatus::RunFailed.with_message(format!(
                "stopped by `--timeout {}` at time {clock}",
                timeout.as_secs_f64()
            )),
            _ => {
                let explanation = model
                    .explain()
                    .filter(|_| model.get_engine().get_error() == Some(error))
                    .map_or_else(|| error.to_string(), |explanation| explanation.to_string());
                ExitStatus::RunFailed.with_message(truncate_explanation(&explanation))
            }
        }
    }
}
