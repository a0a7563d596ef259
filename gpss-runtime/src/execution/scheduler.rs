//! The main loop, which selects the next transaction to move and advances the clock.

use core::hint::black_box;

use crate::execution::{
    BlockExit, ExecResult, Lookahead, PROGRESS_CHECK_INTERVAL, Program, Simulation,
};
use crate::interface::{FeatureFlags, Layout, Network};
use crate::language::{Block, ErrorKind, Id};
use crate::state::{
    Instant, Location, NextEvent, ReadyTransaction, SlotEvent, Transaction, shuffle_in_place,
    shuffle_ties,
};

/// The records of about this many simultaneous events stay in the cache.
const MAX_CACHED_TIES: usize = 4096;

/// The number of records that are read in one tight loop, so that their cache misses overlap.
const PREFETCH_LEN: usize = 64;

/// The reason why the main loop returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pause {
    /// The termination count has reached 0.
    Finished,
    /// No event is due at or before the horizon.
    Horizon,
    /// The limit on moves has been reached.
    MoveLimit,
    /// The program has asked for a pause.
    Requested,
}

/// The main loop: makes up to `move_limit` moves, and adds their number to `move_count`. As a method
/// it would be optimised in one unit with all the others, not beside them.
#[inline(never)]
fn run_main_loop<P: Program>(
    sim: &mut Simulation<P::Layout>,
    program: &P,
    horizon: f64,
    move_limit: u32,
    move_count: &mut i64,
) -> ExecResult<Pause> {
    let mut remaining_moves = move_limit;
    let pause = loop {
        let block = if P::MAY_PAUSE
            && let Some(block) = sim.cursor.paused_before.take()
        {
            block
        } else if P::MAY_PAUSE && program.is_pause_due(sim) {
            break Ok(Pause::Requested);
        } else {
            let ready = match sim.pop_current() {
                Some(ready) => ready,
                None => match sim.advance_clock(program, horizon) {
                    Ok(Some(due)) => due,
                    Ok(None) => break Ok(Pause::Horizon),
                    Err(exit) => break Err(exit),
                },
            };
            sim.activate_transaction(ready)
        };
        remaining_moves -= 1;
        let exit = sim.move_transaction(program, block);
        if P::MAY_PAUSE && sim.cursor.paused_before.is_some() {
            break Ok(Pause::Requested);
        }
        if <P::Layout as FeatureFlags>::CLASSIC {
            sim.renew_offer();
        }
        if let Err(exit) = sim.start_pending_timer() {
            break Err(exit);
        }
        match exit {
            BlockExit::Finished => break Ok(Pause::Finished),
            BlockExit::Fault => break Err(BlockExit::Fault),
            BlockExit::Retried if <P::Layout as FeatureFlags>::HAS_SCHEDULING_STATE => {
                remaining_moves += 1
            }
            _ if remaining_moves == 0 => break Ok(Pause::MoveLimit),
            BlockExit::Descheduled
            | BlockExit::Retried
            | BlockExit::Goto(_)
            | BlockExit::Try(_) => {}
        }
    };
    *move_count += i64::from(move_limit - remaining_moves);
    pause
}

impl<S: Layout> Simulation<S> {
    /// Moves the transactions that are due at or before `horizon`, up to the step limit. A batch may
    /// continue through later times of `lookahead`, whose first must be `horizon`.
    pub(crate) fn simulate<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        horizon: f64,
        lookahead: &mut Lookahead<'_>,
    ) -> ExecResult<Pause> {
        self.run.is_in_progress = true;
        let pause = self.run_strides(program, horizon.min(f64::MAX), lookahead);
        self.run.is_in_progress = false;
        self.list_ready_followers().and(pause)
    }

    /// Runs the main loop in strides, with a check of progress after each.
    fn run_strides<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        horizon: f64,
        lookahead: &mut Lookahead<'_>,
    ) -> ExecResult<Pause> {
        self.future_events.set_horizon(Instant::from_time(horizon));
        self.blocks.invalidate_counts();
        self.random.begin_run();
        let network = if Self::MAY_BATCH { program.get_metadata().get_network() } else { None };
        while !self.watchdog.is_step_limit_reached() {
            let stride = self.watchdog.remaining_steps.min(PROGRESS_CHECK_INTERVAL.into()) as u32;
            let mut move_count = 0;
            let pause = if Self::MAY_BATCH
                && let Some(network) = &network
            {
                self.run_with_batches(program, network, horizon, lookahead, stride, &mut move_count)
            } else {
                run_main_loop(self, program, horizon, stride, &mut move_count)
            };
            let is_over_limit = self.watchdog.is_step_limit_reached();
            self.watchdog.remaining_steps -= move_count;
            match pause {
                Ok(Pause::Horizon) if is_over_limit => break,
                Ok(Pause::MoveLimit) => {}
                // Frequent pauses must not hide a zero-time loop.
                Ok(Pause::Requested) if P::MAY_PAUSE => {
                    let progress = self.check_progress(move_count.max(1) as u32);
                    return progress.inspect_err(|_| self.end_paused_move()).and(pause);
                }
                Ok(Pause::Horizon | Pause::Finished | Pause::Requested) | Err(_) => return pause,
            }
            let rebuilt = self.future_events.rebuild_ladder_if_needed(&self.transactions.items);
            self.check_memory(rebuilt)?;
            if let Err(exit) = self.check_progress(stride) {
                // The next transaction to move is the most likely to be in the loop.
                if let Some(ready) = self.pop_current() {
                    self.activate_transaction(ready);
                }
                return Err(exit);
            }
        }
        Ok(Pause::MoveLimit)
    }

    /// Like the main loop, but alternates it with batches. A batch may exceed `move_limit`.
    fn run_with_batches<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        network: &Network<'_>,
        horizon: f64,
        lookahead: &mut Lookahead<'_>,
        move_limit: u32,
        move_count: &mut i64,
    ) -> ExecResult<Pause> {
        let mut pause = Pause::MoveLimit;
        while pause == Pause::MoveLimit && *move_count < move_limit.into() {
            let step_limit = self.watchdog.remaining_steps - *move_count;
            let sample_count = lookahead.times.len();
            let attempt = self.attempt_batch(network, horizon, step_limit, lookahead)?;
            *move_count += attempt.move_count;
            if lookahead.times.len() < sample_count {
                return Ok(Pause::Horizon);
            }
            if let limit @ 1.. = attempt.retry_after.min(i64::from(move_limit) - *move_count) {
                let count_before = *move_count;
                pause = run_main_loop(self, program, horizon, limit as u32, move_count)?;
                self.record_event_moves(*move_count - count_before);
            }
        }
        Ok(pause)
    }

    /// Moves the active transaction from `block` on, until it is suspended or terminates.
    #[inline(always)]
    fn move_transaction<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        mut block: Block,
    ) -> BlockExit {
        loop {
            block = match program.execute_blocks(self, block) {
                BlockExit::Try(next) if S::ATTEMPTS => next,
                BlockExit::Goto(next) => {
                    match self.count_jump(next).and_then(|()| self.yield_to_higher_priority(next)) {
                        Ok(()) => next,
                        Err(exit) => return exit,
                    }
                }
                exit @ (BlockExit::Descheduled
                | BlockExit::Retried
                | BlockExit::Try(_)
                | BlockExit::Finished
                | BlockExit::Fault) => return exit,
            }
        }
    }

    #[inline(always)]
    fn pop_current(&mut self) -> Option<ReadyTransaction> {
        self.current_events.pop(&mut self.transactions.items)
    }

    #[inline(always)]
    fn activate_transaction(&mut self, ready: ReadyTransaction) -> Block {
        let (id, current, next) =
            (ready.get_id(), ready.get_current_block(), ready.get_next_block());
        if S::HAS_SCHEDULING_STATE {
            self.transactions[id].set_location(Location::Active);
        }
        (self.cursor.active, self.cursor.current_block, self.cursor.evaluating_block) =
            (id, current, next);
        self.adjust_current_count(current, -1);
        self.stop_timer_unless_retrying(id, next);
        if S::CLASSIC {
            self.accept_offer();
        }
        next
    }

    /// Returns the time of the next future event or timeout.
    pub(crate) fn get_next_due_time(&mut self) -> ExecResult<f64> {
        let due = self.future_events.find_earliest_due(&mut self.transactions.items);
        self.check_memory(due).map(|due| due.to_time().min(self.timers.get_earliest_due()))
    }

    /// Returns the time of the next event or threshold crossing. Integration runs up to that time,
    /// since nothing else can find a crossing.
    pub(crate) fn find_next_move<P: Program<Layout = S>>(
        &mut self,
        program: &P,
    ) -> ExecResult<f64> {
        let due = self.get_next_due_time()?;
        if !S::INTEGRATION {
            return Ok(due);
        }
        let has_crossed = self.integrate_until_ready(program, due, f64::MAX)?;
        if has_crossed && S::WATCHED_CLOCK {
            self.wake_retry_chain(self.retry_chains.clock);
        }
        Ok(if has_crossed || self.watchdog.is_step_limit_reached() { self.clock.now } else { due })
    }

    /// Integrates towards the event at `due`. Returns true if a transaction has become ready before it: at a
    /// threshold, or by waiting for the time of a timeout.
    fn integrate_until_ready<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        due: f64,
        horizon: f64,
    ) -> ExecResult<bool> {
        let start = self.clock.now;
        if self.integrate(program, due, horizon)? {
            return Ok(true);
        }
        let now = self.clock.now;
        // `expire_timer` would take the clock for unchanged.
        let has_reached_timer = S::TIMEOUTS
            && S::WATCHED_CLOCK
            && start < now
            && now == self.timers.get_earliest_due()
            && self.future_events.is_all_after(Instant::from_time(now));
        if has_reached_timer {
            self.wake_retry_chain(self.retry_chains.clock);
        }
        Ok(has_reached_timer && self.current_events.first().is_some())
    }

    /// Advances the clock to the next event, and returns the transaction that moves first.
    #[inline(always)]
    fn advance_clock<P: Program<Layout = S>>(
        &mut self,
        program: &P,
        horizon: f64,
    ) -> ExecResult<Option<ReadyTransaction>> {
        let has_crossed = S::INTEGRATION && !self.integration.integrals.is_empty() && {
            let due = self.get_next_due_time()?;
            self.integrate_until_ready(program, due, horizon)?
        };
        if !has_crossed {
            if self.timers.is_enabled() {
                // The horizon below would replace the one with which the step limit holds the clock.
                if self.watchdog.is_step_limit_reached() {
                    return Ok(None);
                }
                self.future_events
                    .set_horizon(Instant::from_time(horizon.min(self.timers.get_earliest_due())));
            }
            match self.future_events.take_next() {
                NextEvent::Single(first)
                    if S::SIMULTANEOUS_EVENTS
                        && self.transactions[first.ready.get_id()].get_follower().is_some() =>
                {
                    Self::narrow_to_fault(self.activate_next_instant(NextEvent::Single(first)))?;
                }
                NextEvent::Single(SlotEvent { due, ready }) => {
                    self.clock.now = due.to_time();
                    self.assign_scan_position(ready.get_id());
                    if !S::WATCHED_CLOCK
                        || self.membership_lists.as_view().len(self.retry_chains.clock) == 0
                    {
                        return Ok(Some(ready));
                    }
                    self.make_ready(ready.get_id());
                }
                NextEvent::Ambiguous(None)
                    if S::TIMEOUTS
                        && self.timers.get_first().is_some_and(|timer| {
                            self.future_events.is_all_after(Instant::from_time(timer.due))
                        }) =>
                {
                    return self.advance_to_timer(horizon);
                }
                NextEvent::Ambiguous(first) => {
                    if !Self::narrow_to_fault(
                        self.activate_next_instant(NextEvent::Ambiguous(first)),
                    )? {
                        return if S::TIMEOUTS { self.advance_to_timer(horizon) } else { Ok(None) };
                    }
                }
            }
        }
        if S::WATCHED_CLOCK {
            self.wake_retry_chain(self.retry_chains.clock);
        }
        Ok(self.pop_current())
    }

    /// Like [`Self::advance_clock`], if no future event is due until after the first timer.
    #[inline(never)]
    fn advance_to_timer(&mut self, horizon: f64) -> ExecResult<Option<ReadyTransaction>> {
        let Some(timer) = self.timers.get_first().filter(|timer| timer.due <= horizon) else {
            return Ok(None);
        };
        self.expire_timer(timer)?;
        let ready = self.pop_current();
        // Only an edited snapshot can have a timer with no waiter.
        self.require(ready.is_some(), || ErrorKind::NoSuchTransaction.into()).map(|()| ready)
    }

    /// Advances the clock to the next instant, and makes its transactions ready in random order, or
    /// in scheduling order in a classic model. Returns false if that instant is after the horizon.
    #[inline(never)]
    fn activate_next_instant(&mut self, next: NextEvent) -> ExecResult<bool> {
        let (uses_scan, transactions) = (self.uses_scan(), &mut *self.transactions.items);
        let is_fifo = S::CLASSIC && self.rules.has_fifo_ties;
        let instant = match next {
            NextEvent::Single(SlotEvent { due, ready }) => self
                .future_events
                .collect_with_followers(ready.get_id(), transactions)
                .map(|ties| Some((due, ties))),
            NextEvent::Ambiguous(first) => self.future_events.take_instant(first, transactions),
        };
        let (due, ties) = match instant {
            Ok(Some(instant)) => instant,
            Ok(None) => return Ok(false),
            Err(full) => return self.check_memory(Err(full)),
        };
        let (mut sample_below, mut current) =
            (self.random.get_tie_sampler(due.to_time()), self.current_events);
        let mut position = |bound| if is_fifo { 0 } else { sample_below(bound) };
        let mut assign_position = |transactions: &mut [Transaction<S>], id: Id| {
            if S::CLASSIC && uses_scan {
                self.scan.assign_last_position(&mut transactions[id.index()]);
            }
        };
        if ties.len() > MAX_CACHED_TIES && S::EVENT_POOL && !S::POLICY.shuffles_by_removal {
            if !is_fifo {
                shuffle_in_place(ties, &mut position);
            }
            for chunk in ties.chunks(PREFETCH_LEN) {
                let records =
                    chunk.iter().map(|tie| transactions[tie.id.index()].prefetch_record());
                black_box(records.fold(0, |checksum, word| checksum ^ word));
                for tie in chunk {
                    assign_position(transactions, tie.id);
                    current.push(transactions, tie.id);
                }
            }
        } else {
            shuffle_ties(ties, position, |id| {
                assign_position(transactions, id);
                current.push_inline(transactions, id);
            });
        }
        (self.clock.now, self.current_events) = (due.to_time(), current);
        Ok(true)
    }
}
