//! The state of a running model, as a set of components. The other modules of this layer add the
//! methods that implement blocks, operands and commands.

use crate::collections::{Arena, CapacityError, Store};
use crate::execution::{BlockExit, ExecResult, Integration, Program, ReportedWarnings};
use crate::interface::{DataStreams, EventSubject, Input, Layout, ModelMetadata, StoreId};
use crate::language::{Block, ErrorKind, Fault, Rules, Verb};
use crate::state::{
    Batch, Blocks, Clock, CurrentEventsChain, Cursor, Entities, FutureEventsChain, Holdings,
    MatchChains, MembershipLists, NameTable, Numbers, Run, Scan, Sketches, Streams,
    SystemRetryChains, Timers, Transaction, Transactions, Watchdog,
};

/// The state of a model with the layout `S`.
///
/// A method that returns an [`ExecResult`] returns `Err` when control leaves the block sequence: the
/// active transaction is suspended, redirected or destroyed, or the run fails. The [`BlockExit`]
/// identifies the case.
#[derive(Clone)]
pub struct Simulation<S: Layout> {
    pub(crate) clock: Clock,
    pub(crate) run: Run,
    pub(crate) cursor: Cursor,
    pub(crate) scan: Scan,
    pub(crate) rules: Rules,
    pub(crate) watchdog: Watchdog,
    /// The cause of the latest [`BlockExit::Fault`].
    pub(crate) fault: Fault,
    /// A restart keeps these, so that a loop of runs does not repeat them.
    pub(crate) warnings: ReportedWarnings,

    pub(crate) transactions: Transactions<S>,
    pub(crate) numbers: Numbers<S>,
    pub(crate) current_events: CurrentEventsChain,
    pub(crate) future_events: FutureEventsChain<S>,
    pub(crate) membership_lists: MembershipLists<S>,
    pub(crate) retry_chains: SystemRetryChains,
    pub(crate) match_chains: MatchChains<S>,
    pub(crate) holdings: Holdings<S>,
    pub(crate) timers: Timers<S>,

    pub(crate) blocks: Blocks<S>,
    pub(crate) names: NameTable<S>,
    pub(crate) entities: Entities<S>,
    pub(crate) sketches: Sketches<S>,
    pub(crate) random: Streams<S>,
    pub(crate) integration: Integration<S>,
    pub(crate) batch: Batch<S>,
    pub(crate) inputs: S::Inputs<Input>,
    pub(crate) input_elements: S::InputElements<f64>,

    /// The model's static metadata.
    pub metadata: S::Metadata,
    /// The model's open data streams.
    pub data_streams: S::DataStreams,
    /// The application that embeds the model.
    pub host: S::Host,
    /// The variables of the program's own code.
    pub frames: S::Frames,
}

impl<S: Layout> core::fmt::Debug for Simulation<S> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Simulation").field("clock", &self.clock.now).finish_non_exhaustive()
    }
}

impl<S: Layout> Simulation<S> {
    /// Creates a simulation, which must be restarted before use.
    pub(crate) fn new(metadata: S::Metadata, generator: S::Generator, host: S::Host) -> Self {
        let capacities = metadata.get_capacities();
        Self {
            clock: Clock::default(),
            run: Run::default(),
            cursor: Cursor::default(),
            scan: Scan::default(),
            rules: metadata.get_rules(),
            watchdog: Watchdog::new(0),
            fault: ErrorKind::OutOfMemory.into(),
            warnings: ReportedWarnings::default(),
            transactions: Arena::with_capacity(capacities[StoreId::Transactions]),
            numbers: Numbers::new(capacities),
            current_events: CurrentEventsChain::default(),
            future_events: FutureEventsChain::new(capacities),
            membership_lists: MembershipLists::new(capacities),
            retry_chains: SystemRetryChains::default(),
            match_chains: MatchChains::new(capacities),
            holdings: Holdings::new(capacities),
            timers: Timers::new(capacities),
            blocks: Blocks::new(capacities),
            names: NameTable::new(capacities),
            entities: Entities::new(capacities),
            sketches: Sketches::new(capacities),
            random: Streams::new(generator, capacities),
            integration: Integration::new(capacities),
            batch: Batch::new(
                metadata.get_network().filter(|_| Self::MAY_BATCH),
                capacities[StoreId::Transactions],
            ),
            inputs: Store::with_capacity(capacities[StoreId::Inputs]),
            input_elements: Store::with_capacity(capacities[StoreId::InputElements]),
            metadata,
            data_streams: Default::default(),
            host,
            frames: Default::default(),
        }
    }

    /// Restores the state before the first command, with `seed` if it is given.
    pub(crate) fn restart(
        &mut self,
        metadata: &dyn ModelMetadata,
        seed: Option<u64>,
    ) -> ExecResult {
        let is_allocated = self.entities.restart(metadata.get_static_entities())
            & self.transactions.restart(metadata.get_capacities())
            & self.blocks.restart()
            & self.match_chains.clear()
            & self.names.restart(metadata)
            & self.integration.restart()
            & (self.inputs.len() == self.inputs.capacity())
            & (self.input_elements.len() == self.input_elements.capacity())
            & self.random.restart(seed, metadata.get_sites());
        self.data_streams.restart();
        self.watchdog = Watchdog::new(metadata.get_instant_steps());
        self.require(is_allocated, || ErrorKind::OutOfMemory.into())?;
        self.init_static_entities(metadata.get_static_entities())?;
        self.clear_state(false);
        Ok(())
    }

    /// Returns the fault of the last operation that failed.
    pub fn get_fault(&self) -> Fault {
        self.fault
    }

    /// Executes CLEAR. If `zeroes_data` is false, as in `CLEAR OFF`, savevalues, logic switches and
    /// matrices keep their values.
    pub fn clear(&mut self, zeroes_data: bool) {
        self.clear_state(zeroes_data);
        self.notify_host(0, EventSubject::Clear);
    }

    #[inline(never)]
    fn clear_state(&mut self, zeroes_data: bool) {
        self.clock.clear();
        self.run.clear();
        self.cursor.clear();
        self.watchdog.restart();
        self.transactions.free_all();
        self.numbers.clear();
        self.future_events.clear();
        self.membership_lists.clear();
        self.match_chains.clear();
        self.holdings.clear();
        self.timers.clear();
        (self.scan, self.current_events, self.retry_chains) = Default::default();
        self.blocks.clear();
        self.entities.clear();
        self.integration.clear();
        self.random.clear();
        self.batch.clear();
        if zeroes_data {
            self.entities.clear_data();
        }
        self.reset_statistics();
    }

    /// Executes RESET: starts a measurement period, and does not move any transaction.
    pub fn reset(&mut self) {
        self.reset_statistics();
        self.notify_host(0, EventSubject::Reset);
    }

    #[inline(never)]
    pub(crate) fn reset_statistics(&mut self) {
        self.discard_paused_step();
        self.recount_block_occupancy();
        self.clock.reset();
        self.blocks.reset();
        self.entities.reset(self.clock.now);
        if self.sketches.is_enabled() {
            self.sketches.clear();
        }
        self.wake_all();
    }

    /// Completes a CLEAR: primes the GENERATEs, unless the dialect defers that to the next START.
    pub fn prime_after_clear<P: Program<Layout = S>>(&mut self, program: &P) -> ExecResult {
        if self.rules.defers_priming { Ok(()) } else { self.prime_all(program) }
    }

    /// Returns the absolute clock.
    #[inline(always)]
    pub fn get_clock(&self) -> f64 {
        self.clock.now
    }

    /// Schedules the first arrival of each GENERATE, unless they are already primed.
    #[inline(never)]
    pub fn prime_all<P: Program<Layout = S>>(&mut self, program: &P) -> ExecResult {
        if core::mem::replace(&mut self.run.is_primed, true) {
            Ok(())
        } else {
            program.prime_generators(self)
        }
    }

    #[inline(always)]
    pub(crate) fn get_active(&self) -> &Transaction<S> {
        &self.transactions[self.cursor.active]
    }

    #[inline(always)]
    pub(crate) fn get_active_mut(&mut self) -> &mut Transaction<S> {
        &mut self.transactions[self.cursor.active]
    }

    /// Returns true if `block` exists and is a `verb` block.
    #[inline(always)]
    pub(super) fn has_verb(&self, block: Block, verb: Verb) -> bool {
        let statement = self.metadata.get_blocks().get(block.index().wrapping_sub(1));
        statement.is_some_and(|statement| statement.verb == verb)
    }

    /// Records `fault`, and returns the exit that stops the run.
    #[inline(always)]
    pub fn fail(&mut self, fault: Fault) -> BlockExit {
        // Not a call: the optimiser must see that this path never returns to the main loop.
        core::hint::cold_path();
        self.fault = fault;
        BlockExit::Fault
    }

    /// Returns `result`, from a non-inlined call whose only exit is a fault, in a form that shows
    /// this to the optimiser.
    #[inline(always)]
    pub(crate) fn narrow_to_fault<T>(result: ExecResult<T>) -> ExecResult<T> {
        result.map_err(|_| {
            core::hint::cold_path();
            BlockExit::Fault
        })
    }

    /// Returns the value of `result`, or records its fault and stops the run.
    #[inline(always)]
    pub fn check<T>(&mut self, result: Result<T, Fault>) -> ExecResult<T> {
        result.map_err(|fault| self.fail(fault))
    }

    #[inline(always)]
    pub(crate) fn check_memory<T>(&mut self, result: Result<T, CapacityError>) -> ExecResult<T> {
        result.map_err(|CapacityError| self.fail(ErrorKind::OutOfMemory.into()))
    }

    #[inline(always)]
    pub(crate) fn require(&mut self, condition: bool, fault: impl FnOnce() -> Fault) -> ExecResult {
        if condition { Ok(()) } else { Err(self.fail(fault())) }
    }
}
