//! The host of a stepped model: counts and records the block entries, and holds a due pause.

use std::fmt;
use std::rc::Rc;

use gpss::{Event, Host};
use gpss_compiler::Reads;
use gpss_runtime::{Block, KindSet};

/// A move that reaches no block for this many polls after an interrupt is aborted.
const MAX_POLLS_AFTER_INTERRUPT: u32 = 1000;

/// Receives what a stepped model prints, and can interrupt it.
pub trait Monitor {
    /// Receives a `line` of the journal.
    fn write_journal(&self, line: fmt::Arguments<'_>);

    /// Receives a warning `message` of the run.
    fn write_warning(&self, message: fmt::Arguments<'_>);

    /// Returns true if the run must pause as soon as it can.
    fn is_interrupted(&self) -> bool;
}

/// The reason for a pause, other than the entry limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PauseCause {
    /// This transaction is about to attempt this block, and a breakpoint matches.
    Breakpoint(u64, Block),
    /// The condition with this index has become true.
    Condition(usize),
    /// The monitor has interrupted the run.
    Interrupt,
}

/// One line of the trace.
#[derive(Clone, Debug)]
pub struct TraceLine {
    /// The number of the latest block entry, from 1.
    pub entry_number: u64,
    /// The transaction, if the line is that entry itself.
    pub entering_transaction: Option<u64>,
    /// The description of the event.
    pub text: String,
}

/// Returns the line of the trace for an event, if it has one.
pub type EventFormatter = Rc<dyn Fn(Event<'_>) -> Option<String>>;

#[derive(Clone)]
pub(super) struct Probe {
    pub(super) monitor: Rc<dyn Monitor>,
    pub(super) format_event: EventFormatter,
    /// True while part of the run is repeated, and so prints nothing.
    pub(super) is_muted: bool,
    pub(super) entry_count: u64,
    /// The run pauses once `entry_count` has reached this.
    pub(super) entry_limit: u64,
    /// The transaction number and the block of the latest entry.
    pub(super) last_entry: (u64, Block),
    /// The number of the first entry that is recorded, with the events that follow it.
    pub(super) first_traced_entry: u64,
    pub(super) trace: Vec<TraceLine>,
    pub(super) pause_cause: Option<PauseCause>,
    /// The transaction, the block and the entry count of the last pause inside a move, at which a
    /// breakpoint does not pause again.
    pub(super) last_pause: (u64, Block, u64),
    /// The kinds of entity that have changed since the conditions were evaluated.
    pub(super) changed_kinds: KindSet,
    /// The blocks that have been entered since then, as in [`Reads::block_bits`].
    pub(super) entered_block_bits: u64,
    /// The clock at that evaluation, or NaN if the statistics have been reset since.
    pub(super) evaluation_time: f64,
    pub(super) condition_values: Vec<bool>,
    polls_after_interrupt: u32,
}

impl Probe {
    pub(super) fn new(monitor: Rc<dyn Monitor>, format_event: EventFormatter) -> Self {
        Self {
            monitor,
            format_event,
            is_muted: false,
            entry_count: 0,
            entry_limit: 0,
            last_entry: (0, Block::NONE),
            first_traced_entry: u64::MAX,
            trace: Vec::new(),
            pause_cause: None,
            last_pause: (0, Block::NONE, 0),
            changed_kinds: KindSet::default(),
            entered_block_bits: 0,
            evaluation_time: 0.0,
            condition_values: Vec::new(),
            polls_after_interrupt: 0,
        }
    }

    /// Makes the run pause at the next opportunity. The first `cause` is kept.
    pub(super) fn request_pause(&mut self, cause: PauseCause) {
        self.pause_cause.get_or_insert(cause);
        self.entry_limit = 0;
    }

    #[cold]
    #[inline(never)]
    fn record_event(&mut self, event: Event<'_>) {
        /// A block that loops in PLUS can have any number of events.
        const MAX_TRACE_LINES: usize = 10_000;
        if self.trace.len() == MAX_TRACE_LINES {
            self.trace.drain(..MAX_TRACE_LINES / 2);
        }
        if let Some(text) = (self.format_event)(event) {
            let entering_transaction = event.block().and(event.transaction());
            self.trace.push(TraceLine {
                entry_number: self.entry_count,
                entering_transaction,
                text,
            });
        }
    }
}

impl Host for Probe {
    #[inline(always)]
    fn observe(&mut self, event: Event<'_>) {
        if let Some(block) = event.block() {
            self.entry_count += 1;
            self.last_entry = (event.transaction().unwrap_or(0), Block(block as u16));
            self.entered_block_bits |= Reads::get_block_bit(self.last_entry.1);
        } else if event.is_reset() {
            self.evaluation_time = f64::NAN;
        }
        if let Some(kind) = event.get_changed_kind() {
            self.changed_kinds.insert(kind);
        } else if self.entry_count >= self.first_traced_entry {
            self.record_event(event);
        }
    }

    fn journal(&mut self, line: fmt::Arguments<'_>) {
        if !self.is_muted {
            self.monitor.write_journal(line);
        }
    }

    fn warn(&mut self, message: fmt::Arguments<'_>) {
        if !self.is_muted {
            self.monitor.write_warning(message);
        }
    }

    fn proceed(&mut self, _: f64, _: i64) -> bool {
        if self.pause_cause == Some(PauseCause::Interrupt) {
            self.polls_after_interrupt += 1;
        } else if self.monitor.is_interrupted() {
            self.request_pause(PauseCause::Interrupt);
            self.polls_after_interrupt = 0;
        }
        self.pause_cause.is_none() || self.polls_after_interrupt < MAX_POLLS_AFTER_INTERRUPT
    }
}
