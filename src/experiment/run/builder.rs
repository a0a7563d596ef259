//! The [`Experiment`] builder.

use std::fmt;
use std::ops::RangeInclusive;

use crate::experiment::results::{Design, MAX_SCENARIOS, RunLength};
use crate::experiment::statistics::Precision;
use crate::{Replicable, Scalar};

/// The stopping rule of [`Experiment::until_precise`].
pub(super) struct PrecisionTarget {
    pub(super) statistic: String,
    pub(super) precision: Precision,
    pub(super) max_replications: u32,
}

pub(super) type Metric<'a, M> = Box<dyn Fn(&mut M) -> f64 + Sync + 'a>;
type Driver<'a, M> = Box<dyn Fn(&mut M) -> Result<(), crate::Error> + Sync + 'a>;

/// A builder for independent replications of a model, at each setting of its inputs. Requires the
/// `experiments` feature.
///
/// The [`Results`](crate::experiment::Results) depend only on the model and this configuration,
/// never on the number of threads.
///
/// # Examples
///
/// The exact mean wait of this M/M/1 queue is 5.
///
/// ```
/// gpss::gpss! {
///     model Desk {
///         GENERATE  (Exponential(1,0,10))
///         QUEUE     Line
///         SEIZE     Clerk
///         DEPART    Line
///         ADVANCE   (Exponential(1,0,5))
///         RELEASE   Clerk
///         TERMINATE
///     }
/// }
///
/// let results = gpss::Experiment::new(|| Desk::seeded(0))
///     .replications(30)
///     .warmup(100.0)
///     .until(10_000.0)
///     .metric("idle", |desk| 1.0 - desk.facilities().clerk.utilization())
///     .run()?;
/// assert!(results.estimate("queues.line.mean_wait")?.contains(5.0));
/// println!("The idle fraction is {}", results.estimate("idle")?);
/// # Ok::<(), gpss::experiment::Error>(())
/// ```
#[must_use]
pub struct Experiment<'a, M> {
    pub(super) create_model: Box<dyn Fn() -> M + Sync + 'a>,
    pub(super) design: Design,
    pub(super) replications: RangeInclusive<u32>,
    pub(super) metrics: Vec<Metric<'a, M>>,
    pub(super) series: Vec<Metric<'a, M>>,
    pub(super) driver: Option<Driver<'a, M>>,
    pub(super) precision_target: Option<PrecisionTarget>,
    pub(super) required_statistics: Vec<String>,
    /// 0 selects rayon's current pool.
    pub(super) thread_count: usize,
    pub(super) on_progress: Box<dyn Fn(u64, u64) -> bool + Sync + 'a>,
}

impl<'a, M: Replicable> Experiment<'a, M> {
    /// Creates an experiment of 30 replications of the model's own run, with seed 0 and 95%
    /// intervals.
    ///
    /// The seed that `create_model` uses is ignored. If it returns a model that has already run, or
    /// that the host has changed, each replication continues from that state.
    pub fn new(create_model: impl Fn() -> M + Sync + 'a) -> Self {
        Self {
            create_model: Box::new(create_model),
            design: Design::default(),
            replications: 1..=30,
            metrics: Vec::new(),
            series: Vec::new(),
            driver: None,
            precision_target: None,
            required_statistics: Vec::new(),
            thread_count: 0,
            on_progress: Box::new(|_, _| true),
        }
    }

    /// Runs `count` replications of each scenario.
    pub fn replications(self, count: u32) -> Self {
        self.part(1..=count)
    }

    /// Runs only the `replications` with these 1-based numbers. The results of several parts can be
    /// [merged](crate::experiment::Results::merge).
    pub fn part(self, replications: RangeInclusive<u32>) -> Self {
        Self { replications, ..self }
    }

    /// Sets the base seed. Experiments with different seeds are independent.
    ///
    /// Replication `n` has the seed `seed * 1_000_000_000 + n`, in every scenario. Where that could
    /// overflow, a hash of `seed` replaces the product.
    pub fn seed(mut self, seed: u64) -> Self {
        self.design.seed = seed;
        self
    }

    /// Resets the statistics at clock time `time`.
    pub fn warmup(mut self, time: f64) -> Self {
        self.design.warmup = Some(RunLength::Time(time));
        self
    }

    /// Resets the statistics after a START with termination count `count`.
    pub fn warmup_count(mut self, count: u64) -> Self {
        self.design.warmup = Some(RunLength::Count(count));
        self
    }

    /// Ends each replication at `time` on the absolute clock.
    pub fn until(mut self, time: f64) -> Self {
        self.design.length = Some(RunLength::Time(time));
        self
    }

    /// Ends each replication after a START with termination count `count`, which follows any
    /// warm-up.
    pub fn count(mut self, count: u64) -> Self {
        self.design.length = Some(RunLength::Count(count));
        self
    }

    /// Sets the confidence `level` of the intervals, strictly between 0 and 1.
    pub fn confidence(mut self, level: f64) -> Self {
        self.design.confidence = level;
        self
    }

    /// Adds a statistic called `name`, which `metric` computes at the end of each replication. A
    /// result that is not finite counts as missing.
    pub fn metric(mut self, name: &str, metric: impl Fn(&mut M) -> f64 + Sync + 'a) -> Self {
        self.design.metrics.push(name.to_owned());
        self.metrics.push(Box::new(metric));
        self
    }

    /// Like [`metric`](Self::metric), for a number of events, or for 1 or 0 as an event did or did not
    /// occur. If every replication has the same value, the interval then allows for one more event in a
    /// replication, and not for one more transaction's share.
    pub fn count_metric(mut self, name: &str, metric: impl Fn(&mut M) -> f64 + Sync + 'a) -> Self {
        self.design.count_metrics.push(name.to_owned());
        self.metric(name, metric)
    }

    /// Adds a time series called `name`. `sample` computes it after the events of each multiple of the
    /// [interval](Self::every) in the measured period. A result that is not finite counts as missing.
    pub fn series(mut self, name: &str, sample: impl Fn(&mut M) -> f64 + Sync + 'a) -> Self {
        self.design.series.push(name.to_owned());
        self.series.push(Box::new(sample));
        self
    }

    /// Sets the clock time between the samples of each [`series`](Self::series).
    pub fn every(mut self, interval: f64) -> Self {
        self.design.sample_interval = Some(interval);
        self
    }

    /// Sets the model input `input` to each value of `changes` at its time on the absolute clock, after
    /// the events of that time. A change at time 0 precedes every event.
    pub fn schedule<T: Scalar>(
        mut self,
        input: &str,
        changes: impl IntoIterator<Item = (f64, T)>,
    ) -> Self {
        let schedule = &mut self.design.schedule;
        schedule.extend(
            changes
                .into_iter()
                .map(|(time, value)| (time + 0.0, input.to_owned(), value.to_number())),
        );
        schedule.sort_by(|a, b| a.0.total_cmp(&b.0));
        self
    }

    /// Runs each replication with `drive`, after any warm-up, and measures the model when it returns. An
    /// error fails the replication. The test for a steady state does not apply.
    pub fn drive(mut self, drive: impl Fn(&mut M) -> Result<(), crate::Error> + Sync + 'a) -> Self {
        self.design.is_driven = true;
        Self { driver: Some(Box::new(drive)), ..self }
    }

    /// Runs each of `values` for the model input `input`, combined with every setting of the other
    /// sweeps. A name such as `roster[3]` denotes an element of an array input.
    pub fn sweep(mut self, input: &str, values: impl IntoIterator<Item: Scalar>) -> Self {
        // Adding 0 turns -0 into 0.
        let values =
            values.into_iter().take(MAX_SCENARIOS + 1).map(|value| value.to_number() + 0.0);
        self.design.sweeps.push((input.to_owned(), values.collect()));
        self
    }

    /// Adds replications to each scenario until the interval of `statistic` meets `precision`, or
    /// the setting has `max_replications`.
    pub fn until_precise(
        self,
        statistic: &str,
        precision: Precision,
        max_replications: u32,
    ) -> Self {
        let target =
            PrecisionTarget { statistic: statistic.to_owned(), precision, max_replications };
        Self { precision_target: Some(target), ..self }
    }

    /// Makes [`run`](Self::run) fail before any replication if the model cannot have `statistic`.
    /// The statistic is then in the results even if no transaction reaches its entity.
    pub fn require_statistic(mut self, statistic: &str) -> Self {
        self.required_statistics.push(statistic.to_owned());
        self
    }

    /// Uses a dedicated pool of `thread_count` threads. With 0, the default, it uses rayon's
    /// current pool.
    pub fn threads(self, thread_count: usize) -> Self {
        Self { thread_count, ..self }
    }

    /// Calls `on_progress` after each replication, with the number completed and the number planned
    /// so far. If it returns `false`, the experiment ends early, with the replications that every
    /// setting had completed before that one.
    pub fn on_progress(self, on_progress: impl Fn(u64, u64) -> bool + Sync + 'a) -> Self {
        Self { on_progress: Box::new(on_progress), ..self }
    }
}

impl<M> fmt::Debug for Experiment<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut experiment = f.debug_struct("Experiment");
        experiment.field("design", &self.design).field("replications", &self.replications);
        experiment.finish_non_exhaustive()
    }
}
