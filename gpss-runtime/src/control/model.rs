//! The trait that every model implements.

use crate::control::{
    DynEngine, Engine, HostValues, RunTarget, SampleEvent, SampleTimes, Until, run_with_pauses,
};
#[cfg(snapshots)]
use crate::control::{Snapshot, SnapshotError};
use crate::execution::Program;
use crate::results::{Error, Explanation, Report};

/// The reason why a run returned without an error.
///
/// # Examples
///
/// ```
/// use gpss::{Stop, gpss};
///
/// gpss! {
///     model Shop {
///         GENERATE 10
///         SEIZE Clerk
///         ADVANCE 4
///         RELEASE Clerk
///         TERMINATE 1
///     }
/// }
///
/// let mut shop = Shop::seeded(0);
/// assert_eq!(shop.start(1)?, Stop::TerminationCount);
/// assert_eq!(shop.run_until(50.0)?, Stop::Time);
/// assert_eq!(shop.step_until(|shop| shop.clock() > 70.0)?, Stop::Condition);
/// # Ok::<(), gpss::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stop {
    /// The termination count reached 0.
    TerminationCount,
    /// The clock reached the requested time.
    Time,
    /// No event is pending.
    NoEvents,
    /// The condition of [`step_until`](Model::step_until) holds.
    Condition,
}

/// The operations common to all models, for generic code.
///
/// A model that `gpss!` generates also has these as inherent methods, so the trait need not be in
/// scope. The trait is sealed: it cannot be implemented by hand.
///
/// After a run-time error in the model, the report shows the state at the time of the error, and
/// every run returns the same error until [`clear`](Self::clear), [`restart`](Self::restart) or
/// [`reseed`](Self::reseed).
///
/// # Examples
///
/// ```
/// use gpss::{Error, Model, gpss};
///
/// gpss! {
///     model Shop {
///         GENERATE 10
///         SEIZE Clerk
///         ADVANCE 4
///         RELEASE Clerk
///         TERMINATE 1
///     }
/// }
///
/// fn measure_end_time(model: &mut impl Model, count: u64) -> Result<f64, Error> {
///     model.restart();
///     model.start(count)?;
///     Ok(model.clock())
/// }
///
/// assert_eq!(measure_end_time(&mut Shop::seeded(0), 3)?, 34.0);
/// # Ok::<(), Error>(())
/// ```
pub trait Model: SealedModel {
    #[doc(hidden)]
    fn get_engine(&self) -> &dyn DynEngine;

    #[doc(hidden)]
    fn get_engine_mut(&mut self) -> &mut dyn DynEngine;

    /// A method that uses this, and not [`DynEngine`], is compiled only for a model that calls it.
    #[doc(hidden)]
    fn get_typed_engine(&self) -> &Engine<impl Program>
    where
        Self: Sized;

    #[doc(hidden)]
    fn get_typed_engine_mut(&mut self) -> &mut Engine<impl Program>
    where
        Self: Sized;

    /// Executes the model's commands through its last START, so that a later CLEAR does not erase
    /// the results. A further call repeats that START.
    ///
    /// # Errors
    ///
    /// Fails on a run-time error in the model, on a deadlock, or if the model has no START.
    fn run(&mut self) -> Result<Stop, Error> {
        self.get_engine_mut().run_target(RunTarget::LastStart, &mut |_| {})
    }

    /// Executes all the model's commands, and calls `on_report` wherever GPSS World would print a
    /// report.
    ///
    /// # Errors
    ///
    /// Fails as [`run`](Self::run) does.
    fn run_with(&mut self, mut on_report: impl FnMut(Report<'_>)) -> Result<Stop, Error>
    where
        Self: Sized,
    {
        self.get_engine_mut().run_target(RunTarget::AllCommands, &mut on_report)
    }

    /// Executes `START count`: runs until TERMINATE blocks have reduced `count` to 0.
    ///
    /// # Errors
    ///
    /// Fails on a run-time error in the model, on a deadlock, or if `count` is 0.
    fn start(&mut self, count: u64) -> Result<Stop, Error> {
        self.get_engine_mut().run_target(RunTarget::Count(count as f64), &mut |_| {})
    }

    /// Runs through every event up to and including `time`, and sets the clock to `time`. The
    /// termination count does not stop the run, and transactions may be left waiting.
    ///
    /// # Errors
    ///
    /// Fails on a run-time error in the model, or if `time` is before the clock or not finite.
    fn run_until(&mut self, time: f64) -> Result<Stop, Error> {
        self.get_engine_mut().run_target(RunTarget::Time(time), &mut |_| {})
    }

    /// Runs through the next clock instant that has an event.
    ///
    /// # Errors
    ///
    /// Fails on a run-time error in the model.
    fn step(&mut self) -> Result<Stop, Error> {
        self.get_engine_mut().run_target(RunTarget::Instant, &mut |_| {})
    }

    /// Calls [`step`](Self::step) until `condition` returns true or no event is pending. The
    /// condition is also tested before the first step.
    ///
    /// # Errors
    ///
    /// Fails on a run-time error in the model.
    fn step_until(&mut self, mut condition: impl FnMut(&Self) -> bool) -> Result<Stop, Error>
    where
        Self: Sized,
    {
        let mut target = RunTarget::Instant;
        while !condition(self) {
            if self.get_engine_mut().run_target(target, &mut |_| {})? == Stop::NoEvents {
                return Ok(Stop::NoEvents);
            }
            target = RunTarget::FollowingInstant;
        }
        Ok(Stop::Condition)
    }

    /// Runs to `until`, and calls `on_sample` after the events of each multiple of `interval` on the
    /// clock. Sampling changes no result. The [budget](Self::set_budget) applies to each interval.
    ///
    /// # Errors
    ///
    /// Fails as the run can, if `interval` is not positive, or after a million samples.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpss::{Model, Until};
    ///
    /// gpss::gpss! { model Line = "GENERATE 4 \n QUEUE Line \n ADVANCE 99 \n DEPART Line \n TERMINATE 1"; }
    ///
    /// let mut lengths = Vec::new();
    /// Line::seeded(0).run_sampled(Until::Time(30.0), 10.0, |model| {
    ///     lengths.push(model.queues().line.content())
    /// })?;
    /// assert_eq!(lengths, [0, 2, 5, 7]);
    /// # Ok::<(), gpss::Error>(())
    /// ```
    fn run_sampled(
        &mut self,
        until: Until,
        interval: f64,
        mut on_sample: impl FnMut(&Self),
    ) -> Result<Stop, Error>
    where
        Self: Sized,
    {
        let mut times = SampleTimes::new(interval, 1);
        run_with_pauses(self, until.into(), &mut |_| {}, &mut |model, is_pause| {
            if let Some(SampleEvent::Sample(_)) = times.take_event(model.report(), is_pause)? {
                on_sample(model);
            }
            Ok(times.get_next_time())
        })
    }

    /// Limits each later call that runs the model to about `steps` steps. A step is a transaction's
    /// move, a backward jump or a call. A run that needs more fails with
    /// [`ErrorKind::OutOfBudget`](crate::language::ErrorKind::OutOfBudget), and can be
    /// [resumed](Self::resume).
    fn set_budget(&mut self, steps: u64) {
        self.get_engine_mut().set_budget(steps);
    }

    /// Continues a run that exhausted its budget, with a new budget. Does nothing if there is no
    /// such run.
    ///
    /// # Errors
    ///
    /// Fails as the original run can, including by exhausting the budget again.
    fn resume(&mut self) -> Result<Stop, Error> {
        self.get_engine_mut().run_target(RunTarget::Resume, &mut |_| {})
    }

    /// Returns a copy that continues from the same state with random streams derived from `seed`.
    /// Copies made at the same time with the same `seed` draw the same numbers. In contrast,
    /// `clone` keeps the original's streams.
    #[must_use]
    fn fork(&self, seed: u64) -> Self
    where
        Self: Clone,
    {
        let mut fork = self.clone();
        fork.get_engine_mut().reseed_in_place(seed);
        fork
    }

    /// Returns the value of the input `name`, which is case-insensitive, or `None` if there is no
    /// such input. Here and below, a name such as `rates[3]` denotes an element of an array input.
    fn input(&self, name: &str) -> Option<f64> {
        let state = self.get_engine().get_state();
        let (index, element) = state.find_input(name).ok()?;
        let input = state.inputs[index];
        Some(
            element
                .map_or(input.value, |element| input.get_elements(state.input_elements)[element]),
        )
    }

    /// Sets the input `name` to `value`, effective from the current time.
    ///
    /// # Errors
    ///
    /// Fails if there is no such input, or if `value` is invalid for it. The model is then
    /// unchanged.
    fn set_input(&mut self, name: &str, value: f64) -> Result<(), Error> {
        let (index, element) = self.get_engine().get_state().find_input(name)?;
        self.get_engine_mut()
            .apply_host_action(index, HostValues::from_value(element, &value))
            .map(drop)
    }

    /// Sets the input `name` to `value`, and [restarts](Self::restart).
    ///
    /// # Errors
    ///
    /// Fails if there is no such input, or if a command before the first START fails with `value`.
    fn restart_with(&mut self, name: &str, value: f64) -> Result<(), Error> {
        let (index, element) = self.get_engine().get_state().find_input(name)?;
        self.get_engine_mut().restart_with(index, HostValues::from_value(element, &value));
        self.get_engine().get_error().map_or(Ok(()), Err)
    }

    /// Ends the transaction `number`, wherever it is. It departs its queues, leaves its storages and
    /// releases its facilities, and the termination count is unchanged. A GENERATE whose next
    /// arrival is cancelled schedules the one after it.
    ///
    /// This takes logarithmic time in a `cancellable` model. In any other it searches and rebuilds
    /// the chains.
    ///
    /// # Errors
    ///
    /// Fails if there is no such transaction, if its storage or queue units are unknown, or if the
    /// model has already failed. The model is then unchanged.
    fn cancel_transaction(&mut self, number: u64) -> Result<(), Error>
    where
        Self: Sized,
    {
        self.get_typed_engine_mut().cancel_transaction(number)
    }

    /// Returns the model's state, apart from its host and its budget. It needs the features `std`
    /// and `serde`.
    ///
    /// # Errors
    ///
    /// Fails if the model has failed, has an open data stream, or has a custom random engine.
    #[cfg(snapshots)]
    fn save_snapshot(&self) -> Result<Snapshot, SnapshotError>
    where
        Self: Sized,
    {
        self.get_typed_engine().save_snapshot()
    }

    /// Replaces the model's state with `snapshot`. The model then has the same future as the one
    /// that was saved.
    ///
    /// # Errors
    ///
    /// Fails if `snapshot` is of another model or mode, is corrupt, or exceeds a capacity. The model
    /// is then unchanged.
    #[cfg(snapshots)]
    fn load_snapshot(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError>
    where
        Self: Sized,
    {
        self.get_typed_engine_mut().load_snapshot(snapshot)
    }

    /// Executes RESET: restarts the statistics, and does not move any transaction.
    fn reset(&mut self) {
        self.get_engine_mut().reset();
    }

    /// Executes CLEAR: removes the transactions, and zeroes the clock, statistics, savevalues,
    /// switches and matrices. The random streams keep their positions.
    fn clear(&mut self) {
        self.get_engine_mut().clear();
    }

    /// Restores the state just after construction, reusing the model's memory. The inputs, the
    /// budget and the host are unchanged.
    fn restart(&mut self) {
        self.get_engine_mut().restart(None);
    }

    /// [Restarts](Self::restart) with random streams derived from `seed`. A `seeded` model is then
    /// identical to a new one with that seed.
    fn reseed(&mut self, seed: u64) {
        self.get_engine_mut().restart(Some(seed));
    }

    /// Returns the absolute clock (SNA `AC1`).
    fn clock(&self) -> f64 {
        self.report().end_time()
    }

    /// Returns a view of the current results, whose `Display` formats the standard report.
    fn report(&self) -> Report<'_> {
        Report::new(self.get_engine())
    }

    /// Returns a detailed description of the last run's error, or `None` if it did not fail.
    fn explain(&self) -> Option<Explanation<'_>> {
        self.get_engine().get_error().map(|error| Explanation { error, report: self.report() })
    }

    /// Returns a description of what the transaction `number` waits for: the block that refuses it,
    /// the state of each entity that it depends on, the transactions that hold those, and its own
    /// parameters. Returns `None` if there is no such transaction.
    ///
    /// # Examples
    ///
    /// ```
    /// gpss::gpss! { model Shop = "GENERATE 10 \n SEIZE Clerk \n ADVANCE 25 \n RELEASE Clerk \n TERMINATE 1"; }
    ///
    /// let mut shop = Shop::seeded(0);
    /// shop.run_until(20.0)?;
    /// let explanation = shop.explain_wait(2).unwrap().to_string();
    /// assert!(explanation.contains("facility CLERK is owned by transaction 1"));
    /// # Ok::<(), gpss::Error>(())
    /// ```
    fn explain_wait(&self, number: u64) -> Option<impl core::fmt::Display>
    where
        Self: Sized,
    {
        self.get_typed_engine().sim.explain_wait(number)
    }
}

/// A model that uses the `Seeded` generator, as an experiment requires.
///
/// The trait is sealed: `gpss!` implements it, and it cannot be implemented by hand.
#[diagnostic::on_unimplemented(
    message = "an experiment needs a model with the modern generator",
    note = "create the model with `seeded(0)`: GPSS World's streams are too short and coarse for inference"
)]
pub trait Replicable: Model + SealedReplicable {
    /// True if the host may carry state from one run to the next.
    #[doc(hidden)]
    const HOST_HAS_STATE: bool;
}

/// Seals [`Model`]. The `gpss` crate exports it only in its hidden module, for generated code.
#[doc(hidden)]
#[diagnostic::on_unimplemented(message = "`Model` is sealed: define the model with `gpss!`")]
pub trait SealedModel {}

/// Seals [`Replicable`], which could otherwise be implemented for a generated model with any
/// generator.
#[doc(hidden)]
#[diagnostic::on_unimplemented(message = "`Replicable` is sealed: `gpss!` implements it")]
pub trait SealedReplicable {}
