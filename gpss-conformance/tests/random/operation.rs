//! Random operations on a model, and the observable state after each.

use gpss::{Error, ErrorKind, Model, Stop};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

/// What a program can do with a model between reports.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Start(u64),
    RunFor(f64),
    /// Runs as an experiment does, with a sample after each of 40 intervals of this length.
    Sample(f64),
    Step,
    /// Runs through this many clock instants.
    Steps(u32),
    Reset,
    Clear,
    Clone,
    Fork(u64),
    SetBudget(u64),
    Resume,
}

impl Operation {
    pub(crate) fn choose(random: &mut Xoshiro256PlusPlus, max_count: u64) -> Self {
        match random.random_range(0..20) {
            0..6 => Self::Start(random.random_range(1..=max_count)),
            10..12 => Self::Sample(random.random_range(0.0..2000.0)),
            6..10 => Self::RunFor(random.random_range(0.0..40_000.0)),
            12 => Self::Step,
            13..15 => Self::Reset,
            15 => Self::Clear,
            16 => Self::Clone,
            17 => Self::Fork(random.random()),
            18 => Self::SetBudget(random.random_range(1..3000)),
            _ => Self::Resume,
        }
    }

    /// Applies the operation to `model`, and appends any samples to `samples`.
    fn apply<M: Model + Clone>(
        self,
        model: &mut M,
        samples: &mut String,
    ) -> Result<Option<Stop>, Error> {
        match self {
            Self::Start(count) => return model.start(count).map(Some),
            Self::RunFor(time) => return model.run_until(model.clock() + time).map(Some),
            Self::Step => return model.step().map(Some),
            Self::Steps(count) => (0..count).try_for_each(|_| model.step().map(drop))?,
            Self::Resume => return model.resume().map(Some),
            Self::Sample(interval) => {
                let times = Vec::from_iter(
                    (1..=40).map(|index| model.clock() + f64::from(index) * interval),
                );
                model.get_engine_mut().run_with_samples(&times, &mut |view| {
                    *samples +=
                        &format!("\n{} {}", view.get_elapsed_time(), view.count_transactions());
                    view.visit_sums(|_, _, sums| *samples += &format!(" {sums:?}"));
                })?;
            }
            Self::Reset => model.reset(),
            Self::Clear => model.clear(),
            Self::Clone => *model = model.clone(),
            Self::Fork(seed) => *model = model.fork(seed),
            Self::SetBudget(steps) => model.set_budget(steps),
        }
        Ok(None)
    }
}

/// Applies `operation` to `model`. Returns the kind of any error, and a text with the outcome, the
/// standard report with its chains, and every statistic with all its digits.
pub(crate) fn record_operation(
    operation: Operation,
    model: &mut (impl Model + Clone),
) -> (Option<ErrorKind>, String) {
    let mut samples = String::new();
    let outcome = operation.apply(model, &mut samples);
    let (report, message) = (model.report(), outcome.map_err(|error| error.to_string()));
    let statistics = serde_json::to_string_pretty(&report).unwrap();
    (
        outcome.err().map(|error| error.kind()),
        format!("{message:?}{samples}\n{report}\n{statistics}"),
    )
}
