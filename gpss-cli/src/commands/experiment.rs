//! `gpss run` with experiment flags: runs replications of each model.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gpss::experiment::Error;

use gpss::{Experiment, Host, Seeded};
use gpss_compiler::model::{Command, Expr, Model};
use gpss_compiler::{HostValue, Options, Role, StartOverride};
use gpss_interpreter::{Interpreter, Profile, with_profile};

use indicatif::{ProgressBar, ProgressStyle};

use crate::args::experiment::{ExperimentArgs, Sweep};
use crate::args::formats::ResultFormat;
use crate::args::run::RunArgs;
use crate::args::values::is_same_name;
use crate::commands::run::NO_START_MESSAGE;
use crate::failure::{CommandResult, ExitStatus, Failure};
use crate::interrupt::{Deadline, install_ctrl_c_handler, is_interrupted};
use crate::load::{LoadedModel, load_model};
use crate::metric::Metric;
use crate::output::experiment::{ExperimentOutcome, Measurements, ResultWriter};
use crate::paths::get_display_name;

const DEFAULT_MAX_REPLICATIONS: u32 = 10_000;

/// Global and not a field of the host, because only a model with a stateless host can be reused for
/// the next replication.
static DEADLINE: Mutex<Deadline> = Mutex::new(Deadline::NEVER);

fn should_continue() -> bool {
    !DEADLINE.lock().is_ok_and(|deadline| deadline.is_expired()) && !is_interrupted()
}

/// The host of a replication. It discards the journal.
#[derive(Clone)]
struct ReplicationHost;

impl Host for ReplicationHost {
    const OBSERVES: bool = false;

    fn journal(&mut self, _: fmt::Arguments<'_>) {}

    fn proceed(&mut self, _: f64, _: i64) -> bool {
        should_continue()
    }
}

/// Runs the experiment on each model in `paths`, and writes the results in `format`.
pub(super) fn run_experiments(
    paths: &[PathBuf],
    format: ResultFormat,
    run_args: &RunArgs,
    experiment_args: &ExperimentArgs,
) -> CommandResult {
    check_flag_conflicts(run_args)?;
    let sweeps = experiment_args.list_swept_inputs();
    experiment_args.query_args.check_against_sweeps(&sweeps)?;
    if experiment_args.search && format == ResultFormat::Part {
        return Err(
            ExitStatus::InvalidUsage.with_message("a `--search` cannot be split into parts")
        );
    }
    install_ctrl_c_handler();
    let mut writer = ResultWriter::new(format, &experiment_args.query_args, &sweeps);
    writer.is_batch = paths.len() > 1;
    let mut max_status = ExitStatus::Success;
    for path in paths.iter().take_while(|_| !is_interrupted()) {
        let outcome = run_experiment(path, run_args, experiment_args);
        max_status = max_status.max(writer.write_outcome(&get_display_name(path), outcome)?);
    }
    Ok(max_status)
}

/// Rejects the flags of `gpss run` that an experiment does not support.
fn check_flag_conflicts(run_args: &RunArgs) -> Result<(), Failure> {
    let message = if run_args.mode_args.gpss_world {
        "an experiment cannot use `--gpss-world`: GPSS World's random streams are too short and \
         too correlated for confidence intervals"
    } else if run_args.has_appended_commands() || run_args.trace_args.is_enabled() {
        "an experiment does not support `--then`, `--conduct` or tracing: use them on a single run, with the replication's `--seed`"
    } else {
        return Ok(());
    };
    Err(ExitStatus::InvalidUsage.with_message(message))
}

fn build_options(run_args: &RunArgs, experiment_args: &ExperimentArgs) -> Options {
    let mut options = run_args.to_options();
    if run_args.start.is_some() {
        options.overrides.starts = StartOverride::Removed("--start");
    }
    options.overrides.metrics.clone_from(&experiment_args.metric);
    for Sweep { name, elements, values } in &experiment_args.sweep {
        "--sweep".clone_into(&mut options.interface.source);
        let Some(indices) = elements else {
            options.interface.values.push(HostValue { name: name.clone(), role: Role::Input });
            continue;
        };
        let arrays = &mut options.overrides.arrays;
        let position = arrays.iter().position(|(array, _)| is_same_name(array, name));
        let (_, array) = match position {
            Some(position) => &mut arrays[position],
            None => arrays.push_mut((name.clone(), Vec::new())),
        };
        array.resize(array.len().max(*indices.end()), f64::NAN);
        array[indices.start() - 1..*indices.end()].fill(values[0]);
    }
    options
}

/// Rejects a fraction for a capacity: it is truncated, so its scenario would have a false label.
fn check_swept_capacities(model: &Model, sweeps: &[Sweep]) -> Result<(), Failure> {
    for statement in &model.commands {
        if let Command::Storage { capacity, .. } = statement.command
            && let Some(input_name) = match model[capacity] {
                Expr::Input(index) => Some(&model.interface.values[index].name),
                Expr::Name(name) | Expr::UserVariable(name) => Some(&model[name].text),
                _ => None,
            }
            && let Some(Sweep { name, values, .. }) =
                sweeps.iter().find(|sweep| is_same_name(&sweep.name, input_name))
            && let Some(value) = values.iter().find(|value| value.fract() != 0.0)
        {
            let message =
                format!("`--sweep {name}` has the value {value}, but a capacity is an integer");
            return Err(ExitStatus::InvalidUsage.with_message(message));
        }
    }
    Ok(())
}

fn run_experiment(
    path: &Path,
    run_args: &RunArgs,
    experiment_args: &ExperimentArgs,
) -> Result<ExperimentOutcome, Failure> {
    let model = load_model(path, &run_args.source_args, build_options(run_args, experiment_args))?;
    let add_file_name = |failure: Failure| failure.with_file_name(&model.file_name);
    let commands = &model.plan.model.commands;
    let has_start = commands.iter().any(|statement| statement.command.is_run_command());
    if !has_start && run_args.until.is_none() && run_args.start.is_none() {
        return Err(add_file_name(ExitStatus::InvalidModel.with_message(NO_START_MESSAGE)));
    }
    if commands.iter().any(|statement| matches!(statement.command, Command::Conduct(_))) {
        let message =
            "a model with CONDUCT runs its own replications: run it without experiment flags";
        return Err(add_file_name(ExitStatus::InvalidUsage.with_message(message)));
    }
    check_swept_capacities(&model.plan.model, &experiment_args.sweep).map_err(add_file_name)?;
    if let Ok(mut deadline) = DEADLINE.lock() {
        *deadline = Deadline::from_timeout(run_args.timeout);
    }
    let outcome =
        with_profile!(&model.plan, P => run_replications::<P>(&model, run_args, experiment_args));
    let outcome = outcome.map_err(|error| {
        add_file_name(match error {
            Error::Stopped if experiment_args.search => {
                Failure::from_early_stop("before the search had completed")
            }
            error => error.into(),
        })
    })?;
    Ok(ExperimentOutcome { early_stop: outcome.early_stop.map(add_file_name), ..outcome })
}

fn run_replications<P: Profile>(
    model: &LoadedModel,
    run_args: &RunArgs,
    experiment_args: &ExperimentArgs,
) -> Result<ExperimentOutcome, Error> {
    let LoadedModel { plan, files, .. } = model;
    let style = ProgressStyle::with_template(match experiment_args.search {
        true => "{spinner} searching: {pos} replications",
        false => "{wide_bar} {pos} of {len} replications, {eta} remaining",
    });
    let progress_bar =
        ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let create_model = || {
        Interpreter::<_, _, P>::without_setup_writes(
            plan.clone(),
            Seeded::new(0),
            ReplicationHost,
            files.clone(),
        )
    };
    let (is_stopped, all_metrics) = (AtomicBool::new(false), Metric::list_all(plan));
    let mut experiment = Experiment::new(create_model)
        .seed(run_args.mode_args.seed.unwrap_or(0))
        .on_progress(|_, planned_count| {
            if progress_bar.length() != Some(planned_count) {
                progress_bar.set_length(planned_count);
            }
            progress_bar.inc(1);
            is_stopped.fetch_or(!should_continue(), Relaxed);
            !is_stopped.load(Relaxed)
        });
    macro_rules! apply_optional_flags {
        ($($method:ident $flag:expr,)*) => {$(
            if let Some(value) = $flag {
                experiment = experiment.$method(value);
            }
        )*};
    }
    apply_optional_flags! {
        part experiment_args.replications.clone(),
        warmup experiment_args.warmup,
        warmup_count experiment_args.warmup_count,
        until run_args.until,
        count run_args.start,
        every run_args.every,
        confidence experiment_args.confidence,
        threads experiment_args.threads.map(usize::from),
    }
    let mut metrics = all_metrics.iter();
    for ((name, _), metric) in experiment_args.metric.iter().zip(&mut metrics) {
        let evaluate = move |model: &mut _| metric.evaluate(model);
        experiment = match metric.is_count {
            true => experiment.count_metric(name, evaluate),
            false => experiment.metric(name, evaluate),
        };
    }
    for ((name, _), metric) in run_args.series.iter().zip(metrics) {
        experiment = experiment.series(name, move |model| metric.sample(model));
    }
    for target in &experiment_args.query_args.target {
        experiment = experiment.require_statistic(&target.statistic);
    }
    let sweeps = experiment_args.list_swept_inputs();
    for (name, values) in &sweeps {
        experiment = experiment.sweep(name, values.iter().copied());
    }
    if let Some((statistic, precision)) = &experiment_args.precision {
        let last_number = experiment_args.replications.as_ref().map_or(0, |range| *range.end());
        let max_replications =
            experiment_args.max_replications.unwrap_or(DEFAULT_MAX_REPLICATIONS.max(last_number));
        experiment = experiment.until_precise(statistic, *precision, max_replications);
    }
    let results = if experiment_args.search {
        let query_args = &experiment_args.query_args;
        let unit_costs =
            Vec::from_iter(sweeps.iter().map(|(input, _)| query_args.get_unit_cost(input)));
        let compute_cost = |values: &[f64]| {
            values.iter().zip(&unit_costs).map(|(value, unit_cost)| value * unit_cost).sum()
        };
        experiment.search(&query_args.list_targets(), compute_cost).map(Measurements::Search)
    } else {
        experiment.run().map(Measurements::Grid)
    };
    progress_bar.finish_and_clear();
    for ((name, _), metric) in
        experiment_args.metric.iter().chain(&run_args.series).zip(&all_metrics)
    {
        metric.warn_of_fault(&model.file_name, name);
    }
    let early_stop = is_stopped
        .load(Relaxed)
        .then(|| Failure::from_early_stop("before all replications had completed"));
    Ok(ExperimentOutcome { measurements: results?, early_stop })
}
