//! The application that embeds a model, and the events that it can observe.

use core::fmt;

use crate::interface::LabelResolver;
use crate::language::{Block, Kind, Label, Slot, Verb};

/// The application that embeds a model. It receives the model's events, journal and warnings, and
/// can cancel a run. Every method has a default, so `impl Host for MyHost {}` is sufficient.
///
/// # Examples
///
/// ```
/// use gpss::{Event, Host, gpss};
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
/// struct EntryCounter(u32);
///
/// impl Host for EntryCounter {
///     fn observe(&mut self, event: Event<'_>) {
///         self.0 += u32::from(event.block().is_some());
///     }
/// }
///
/// let mut shop = Shop::new(gpss::Seeded::new(0), EntryCounter(0));
/// shop.start(2)?;
/// assert_eq!(shop.host().0, 10);
/// # Ok::<(), gpss::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    note = "every method has a default, so `impl gpss::Host for {Self} {{}}` will do"
)]
pub trait Host {
    /// Whether the model calls [`observe`](Self::observe). An empty `observe` has no run-time cost,
    /// but only a model whose host does not observe is executed in batches. `false` also reduces
    /// compile time.
    const OBSERVES: bool = true;

    /// Returns false if the host does not need the calls of [`observe`](Self::observe) for now, so
    /// that the model may be executed in batches. The default is [`OBSERVES`](Self::OBSERVES).
    #[inline(always)]
    fn is_observing(&self) -> bool {
        Self::OBSERVES
    }

    /// Receives an event for every block entry, refusal and end of a transaction, every assignment,
    /// every change to an entity, and every RESET and CLEAR.
    #[inline(always)]
    fn observe(&mut self, _event: Event<'_>) {}

    /// Receives one `line` of the journal: the value of a SHOW, or a block entry of a traced
    /// transaction. The default writes it to standard error, or discards it without the `std`
    /// feature.
    fn journal(&mut self, line: fmt::Arguments<'_>) {
        write_stderr(line);
    }

    /// Receives a warning `message`: the run has reproduced a defect of GPSS World, or has
    /// continued after a data stream error. A model reports each kind of warning once. The default
    /// writes it to standard error, or discards it without the `std` feature.
    fn warn(&mut self, message: fmt::Arguments<'_>) {
        write_stderr(format_args!("warning: {message}"));
    }

    /// Receives the `line` for a block entry of a transaction that has passed a TRACE block. The
    /// default forwards it to [`journal`](Self::journal).
    fn trace(&mut self, line: fmt::Arguments<'_>) {
        self.journal(line);
    }

    /// Returns true if the run may continue. The model calls it about every 16,000 steps, with the
    /// absolute clock and the remaining termination count. On `false` the run fails with
    /// [`ErrorKind::Interrupted`](crate::language::ErrorKind::Interrupted).
    fn proceed(&mut self, _clock: f64, _termination_count: i64) -> bool {
        true
    }
}

/// Writes `line` to standard error. A write error is ignored, so that it does not stop the run.
fn write_stderr(line: fmt::Arguments<'_>) {
    #[cfg(feature = "std")]
    std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{line}\n")).ok();
    #[cfg(not(feature = "std"))]
    let _ = line;
}

/// An occurrence in a run, as passed to [`Host::observe`]. `Display` formats it as one
/// line of a trace, with a default precision of three decimals.
///
/// # Examples
///
/// ```
/// use gpss::{Detail, Event, Host, Kind, gpss};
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
/// struct SeizeTimes(Vec<f64>);
///
/// impl Host for SeizeTimes {
///     fn observe(&mut self, event: Event<'_>) {
///         if let Detail::Changed { kind: Kind::Facility, value: 1.0, .. } = event.detail() {
///             self.0.push(event.clock());
///         }
///     }
/// }
///
/// let mut shop = Shop::new(gpss::Seeded::new(0), SeizeTimes(Vec::new()));
/// shop.start(2)?;
/// assert_eq!(shop.host().0, [10.0, 20.0]);
/// # Ok::<(), gpss::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub(crate) clock: f64,
    /// The transaction number, or 0 if there is no active transaction.
    pub(crate) transaction: u64,
    pub(crate) subject: EventSubject,
    /// The indices of an assignment to a matrix.
    pub(crate) indices: &'a [f64],
    /// The string of an assignment, if that is what it stores.
    pub(crate) text: Option<&'a str>,
    pub(crate) names: LabelResolver<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum EventSubject {
    Block(Block),
    Entity(Kind, Slot, f64),
    Assignment(Kind, Slot, f64),
    Refusal(Block),
    End(EndCause),
    Reset,
    Clear,
}

/// The reason why a transaction has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EndCause {
    /// It has entered a TERMINATE.
    Terminated,
    /// It has entered an ASSEMBLE in which another member of its assembly set waits.
    Assembled,
    /// The host has called `cancel_transaction`.
    Cancelled,
}

/// The kind and payload of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Detail<'a> {
    /// A transaction has entered a block, which has not executed yet.
    #[non_exhaustive]
    Entered {
        /// The block number, starting at 1.
        block: u32,
        /// The block type.
        verb: Verb,
        /// The block's label, in upper case.
        label: Option<&'a str>,
        /// The block's line number in the file that contains it.
        line: u32,
    },
    /// The state of an entity has changed.
    #[non_exhaustive]
    Changed {
        /// The entity's kind.
        kind: Kind,
        /// The entity's name or number.
        entity: Label<'a>,
        /// The new value of the entity's main SNA: `F`, `Q`, `S`, `TC`, `CH`, `GT`, `GN`, `LS` or
        /// `X`. It is NaN for a matrix, and for a savevalue that holds no number.
        value: f64,
    },
    /// A value has been stored in a parameter of the event's transaction, or in a savevalue or a
    /// matrix element. For those two, [`Changed`](Self::Changed) follows.
    #[non_exhaustive]
    Assigned {
        /// [`Kind::Parameter`], [`Kind::Savevalue`] or [`Kind::Matrix`].
        kind: Kind,
        /// The name or number of the parameter, savevalue or matrix.
        entity: Label<'a>,
        /// The indices of the matrix element, or else none.
        indices: &'a [f64],
        /// The number, or NaN if the value is not a number.
        value: f64,
        /// The string, if the value is one.
        text: Option<&'a str>,
    },
    /// A block has refused a transaction, which now waits. A failed retry gives no further event,
    /// except at a facility or storage of a classic model.
    #[non_exhaustive]
    Refused {
        /// The block number, starting at 1. A TRANSFER BOTH or ALL stands for its destinations.
        block: u32,
        /// The block type.
        verb: Verb,
        /// The block's label, in upper case.
        label: Option<&'a str>,
        /// The block's line number in the file that contains it.
        line: u32,
    },
    /// A transaction has left the model.
    #[non_exhaustive]
    Ended {
        /// The reason.
        cause: EndCause,
    },
    /// RESET has restarted the statistics.
    Reset,
    /// CLEAR, a restart or the loading of a snapshot has removed every transaction, with no event
    /// for each. Transaction numbers may then repeat.
    Cleared,
}

impl<'a> Event<'a> {
    /// Returns the absolute clock at the time of the event.
    pub fn clock(&self) -> f64 {
        self.clock
    }

    /// Returns the number of the transaction that the event concerns or that changed the entity, or
    /// `None` if a command or the host caused the event.
    pub fn transaction(&self) -> Option<u64> {
        (self.transaction > 0).then_some(self.transaction)
    }

    /// Returns the number of the block entered, or `None` if the event is not a block entry.
    #[inline]
    pub fn block(&self) -> Option<u32> {
        if let EventSubject::Block(block) = self.subject { Some(block.0.into()) } else { None }
    }

    /// Returns the kind of the entity that has changed, if any. Unlike `detail`, it resolves no label.
    #[doc(hidden)]
    #[inline(always)]
    pub fn get_changed_kind(&self) -> Option<Kind> {
        if let EventSubject::Entity(kind, ..) = self.subject { Some(kind) } else { None }
    }

    /// Returns true for a RESET or CLEAR.
    #[doc(hidden)]
    #[inline(always)]
    pub fn is_reset(&self) -> bool {
        matches!(self.subject, EventSubject::Reset | EventSubject::Clear)
    }

    /// Returns the kind and payload of the event.
    pub fn detail(&self) -> Detail<'a> {
        let metadata = self.names.metadata;
        match self.subject {
            EventSubject::Block(block) | EventSubject::Refusal(block) => {
                let statement = metadata.get_blocks()[block.index() - 1];
                let (block, verb, line) = (block.0.into(), statement.verb, statement.line.number);
                let label = statement.label.map(|name| metadata.get_name(name));
                match self.subject {
                    EventSubject::Block(_) => Detail::Entered { block, verb, label, line },
                    _ => Detail::Refused { block, verb, label, line },
                }
            }
            EventSubject::Assignment(kind, slot, value) => Detail::Assigned {
                kind,
                entity: self.names.resolve_slot(kind, slot),
                indices: self.indices,
                value,
                text: self.text,
            },
            EventSubject::End(cause) => Detail::Ended { cause },
            EventSubject::Reset => Detail::Reset,
            EventSubject::Clear => Detail::Cleared,
            EventSubject::Entity(kind, slot, value) => {
                Detail::Changed { kind, entity: self.names.resolve_slot(kind, slot), value }
            }
        }
    }
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let precision = f.precision().unwrap_or(3);
        write!(f, "time {:.precision$}: ", self.clock)?;
        match self.detail() {
            Detail::Reset => f.write_str("RESET"),
            Detail::Cleared => f.write_str("CLEAR"),
            Detail::Ended { cause } => {
                let participle = match cause {
                    EndCause::Terminated => "terminated",
                    EndCause::Assembled => "assembled",
                    EndCause::Cancelled => "cancelled",
                };
                write!(f, "transaction {} is {participle}", self.transaction)
            }
            Detail::Entered { verb, label, line, .. }
            | Detail::Refused { verb, label, line, .. } => {
                let action = if self.block().is_some() { "enters" } else { "waits for" };
                write!(f, "transaction {} {action} {verb}", self.transaction)?;
                label.map_or(Ok(()), |label| write!(f, " at {label}"))?;
                write!(f, " on line {line}")
            }
            Detail::Assigned { kind, entity, indices, value, text } => {
                if self.transaction > 0 {
                    write!(f, "transaction {} ", self.transaction)?;
                }
                write!(f, "sets {} {entity}", kind.get_noun())?;
                for (position, index) in indices.iter().enumerate() {
                    write!(f, "{}{index}", if position == 0 { "[" } else { "," })?;
                }
                f.write_str(if indices.is_empty() { " to " } else { "] to " })?;
                match text {
                    Some(text) => write!(f, "\"{text}\""),
                    None if value.is_nan() => f.write_str("UNSPECIFIED"),
                    None => write!(f, "{value:.precision$}"),
                }
            }
            Detail::Changed { kind, entity, value } => {
                write!(f, "{} {entity} ", kind.get_noun())?;
                match kind {
                    _ if value.is_nan() => f.write_str("changes"),
                    Kind::Facility => {
                        f.write_str(if value == 0.0 { "is free" } else { "is owned" })
                    }
                    Kind::Switch => f.write_str(if value == 0.0 { "is reset" } else { "is set" }),
                    Kind::Savevalue => write!(f, "is {value:.precision$}"),
                    Kind::Queue
                    | Kind::Storage
                    | Kind::Table
                    | Kind::UserChain
                    | Kind::Group
                    | Kind::NumericGroup
                    | Kind::Matrix
                    | Kind::Function
                    | Kind::Variable
                    | Kind::Parameter
                    | Kind::Stream => write!(f, "holds {value}"),
                }
            }
        }
    }
}

impl fmt::Debug for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut event = f.debug_struct("Event");
        event.field("clock", &self.clock).field("transaction", &self.transaction());
        event.field("detail", &self.detail()).finish()
    }
}
