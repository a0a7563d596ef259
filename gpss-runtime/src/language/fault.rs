//! The kinds of run-time error, and the compact form in which the runtime propagates them.

use crate::language::{Kind, Name, Slot};

macro_rules! error_kinds {
    ($($kind:ident $message:literal,)*) => {
        /// The cause of an [`Error`](crate::results::Error).
        ///
        /// Each variant is documented by its message template. `{subject}` is the entity, name or
        /// rule involved, `{value}` is the offending number, and `{limit}` is the bound that it
        /// exceeds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $(#[doc = concat!("`", $message, "`")] $kind,)*
        }

        impl ErrorKind {
            /// Returns the message template, with its placeholders unexpanded.
            pub const fn get_message_template(self) -> &'static str {
                match self {
                    $(Self::$kind => $message,)*
                }
            }
        }
    };
}

error_kinds! {
    NoStart "the model has no START: add one such as `START 100`, or call `start(100)` or `run_until(time)`",
    Deadlock "deadlock: the transaction waits for {subject}, and no event is pending (waiting transactions: {value})",
    EndlessWait "the blocking condition reads no entity, block count or clock, so the transaction would wait indefinitely",
    ZeroTimeLoop "zero-time loop: the clock did not advance within `instant_steps` ({value})",
    ClockTooLarge "a delay of {value} is below the floating-point resolution of the clock, so time cannot advance",
    TooManyTransactions "the number of live transactions exceeds `capacity` ({value}), and the block with the highest count is {subject}: if that many are expected, increase `capacity`",
    TooManyEntities "cannot create {subject}: the capacity for entities of its kind is {value}; increase `entities`",
    TooManyMemberships "the capacity for members of groups, retry chains and interrupt chains is exhausted: increase `capacity`",
    TooManyQueues "cannot join {subject}: the transaction is already in the maximum number of queues ({value})",
    TooLarge "{subject} needs {value} cells, which exceeds the available capacity",
    RecursionLimit "the recursion limit is reached at call depth {value}: a variable, function or procedure may recurse indefinitely",
    OutOfMemory "memory allocation failed: reduce `capacity`",
    BadTime "time {value} is before the clock, or is not finite",
    BadInput "the value must be {subject}, but is {value}",
    BadLength "the slice has {value} elements, but its `max_len` is {limit}",
    NoInput "the model has no input named `{subject}`",
    InvalidHostResult "host function `{subject}` did not return a finite number",
    BadDelay "a delay of {value} is negative, or overflows the clock",
    BadNumber "a {subject} number must be from 1 to 2147483647, but is {value}",
    ValueOutOfRange "{subject}, but is {value}",
    BadDestination "destination {value} is not a block number",
    UndefinedLabel "destination {subject} is not a block label",
    EnteredGenerate "a transaction cannot enter a GENERATE from another block",
    PastLastBlock "the transaction moved past the last block",
    BadTarget "block {value} is not {subject}",
    Undefined "{subject} is not defined",
    WrongVariable "{subject} is read with the wrong SNA: use V$ for a VARIABLE, and BV$ for a BVARIABLE",
    Unassigned "{subject} has no assigned value",
    NameAsValue "{subject} has no value, and its system number is not a time, count or probability: assign a value with EQU, or declare it as an input",
    NotANumber "{subject} is not a number",
    NoTransaction "the operand requires an active transaction, but there is none",
    NoSuchTransaction "transaction {value} does not exist",
    NotCancellable "cannot cancel transaction {value}: {subject}",
    AlreadyOwner "the transaction already owns {subject}, or is preempted from it",
    NotOwner "the transaction does not own {subject}",
    TerminatedOwner "the transaction terminates while it owns {subject}",
    BeyondCapacity "ENTER of {value} {units} exceeds the capacity of {subject} ({limit})",
    StorageUnderflow "LEAVE of {value} {units} exceeds the content of {subject} ({limit})",
    QueueUnderflow "DEPART of {value} {units} exceeds the content of {subject} ({limit})",
    NoSketch "{subject} has no sketch of all its observations: a model keeps at most 4096 sketches of queues or 2048 of tables, and none for a DoCommand",
    BadIndex "index {value} is out of range for {subject}",
    BadFunction "{subject} (point {value})",
    BadArgument "{subject}",
    DivisionByZero "division by zero",
    Overflow "the result overflows, or is not a real number",
    StringTooLong "a string exceeds the maximum length of {value} bytes",
    Integration "cannot integrate {subject}: its equation is stiff, singular or chattering",
    NoCrossing "no event is pending, and {subject} keeps changing without crossing a threshold: add a GENERATE that ends the run",
    Interrupted "the run was interrupted before completion",
    OutOfBudget "the run reached its budget of {value} steps: call `resume` to continue",
    Overdrawn "the run exceeded its budget by {value} steps without reaching a point at which it can pause",
    Io "{subject}",
    OutsideSandbox "{subject}",
    Unsupported "{subject}",
    DeadlockAtCapacity "deadlock: every transaction waits for a facility or storage and none is in service, so arrivals have piled up to the limit of {value}; the block with the highest count is {subject}",
}

impl ErrorKind {
    /// Returns true if an error of this kind leaves the model able to continue.
    #[doc(hidden)]
    pub fn is_recoverable(self) -> bool {
        matches!(self, Self::NoStart | Self::BadTime | Self::Deadlock | Self::OutOfBudget)
    }

    /// Returns true if an operand's value can cause an error of this kind.
    pub(crate) fn is_caused_by_value(self) -> bool {
        use ErrorKind::*;
        matches!(
            self,
            BadDelay
                | BadNumber
                | ValueOutOfRange
                | BadDestination
                | BadIndex
                | BadFunction
                | BadArgument
                | BeyondCapacity
                | TooLarge
                | DivisionByZero
                | Overflow
                | ZeroTimeLoop
        )
    }
}

/// The entity, name or text that a fault's message refers to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    Absent,
    Entity(Kind, Slot),
    /// An entity, and its content or capacity that the fault's value exceeds. As a field of
    /// [`Fault`], the limit would cost a store at every site that can fail.
    Exceeded(Kind, Slot, u32),
    /// A bound that the fault's value exceeds.
    Limit(u32),
    /// An entity identified by its number, which need not exist.
    Numbered(Kind, u32),
    Name(Name),
    /// The host's input with this index.
    Input(u32),
    Block(crate::language::Block),
    Literal(&'static str),
    /// A string value of the model.
    Text(Excerpt),
    /// The data streams' description of their latest failure.
    Stream(StreamFailure),
}

impl Subject {
    /// Returns the number that `{limit}` stands for, or 0 if there is none.
    pub(crate) fn get_limit(self) -> u32 {
        if let Self::Exceeded(.., limit) | Self::Limit(limit) = self { limit } else { 0 }
    }
}

/// A prefix of a string, no larger than the other variants of [`Subject`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Excerpt {
    bytes: [u8; Self::MAX_LEN],
    len: u8,
    pub(crate) is_truncated: bool,
}

impl Excerpt {
    const MAX_LEN: usize = 21;

    pub(crate) fn new(text: &str) -> Self {
        let (len, mut bytes) = (text.floor_char_boundary(Self::MAX_LEN), [0; Self::MAX_LEN]);
        bytes[..len].copy_from_slice(&text.as_bytes()[..len]);
        Self { bytes, len: len as u8, is_truncated: len < text.len() }
    }

    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.len.into()]).unwrap_or_default()
    }
}

/// A run-time error without its location, clock and transaction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    pub(crate) kind: ErrorKind,
    pub(crate) subject: Subject,
    pub(crate) value: f64,
}

impl From<ErrorKind> for Fault {
    #[inline]
    fn from(kind: ErrorKind) -> Self {
        Self { kind, subject: Subject::Absent, value: 0.0 }
    }
}

impl ErrorKind {
    #[inline]
    pub(crate) fn with_subject(self, subject: Subject) -> Fault {
        Fault { subject, ..self.into() }
    }

    #[inline]
    pub(crate) fn with_entity(self, kind: Kind, slot: Slot) -> Fault {
        self.with_subject(Subject::Entity(kind, slot))
    }

    /// Returns a fault of this kind whose subject is the fixed string `text`.
    #[inline]
    pub fn with_message(self, text: &'static str) -> Fault {
        self.with_subject(Subject::Literal(text))
    }

    #[inline]
    pub(crate) fn with_value(self, number: f64) -> Fault {
        Fault::from(self).with_value(number)
    }
}

impl Fault {
    #[inline]
    pub(crate) fn with_value(self, number: f64) -> Self {
        Self { value: number, ..self }
    }

    /// Returns the value that the fault's message reports.
    pub fn get_value(&self) -> f64 {
        self.value
    }
}

impl core::fmt::Display for Fault {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let subject = match &self.subject {
            Subject::Literal(text) => text,
            Subject::Text(excerpt) => excerpt.as_str(),
            _ => "the operand",
        };
        write_message(
            f,
            self.kind.get_message_template(),
            self.kind,
            &subject,
            (self.value, self.subject.get_limit()),
        )
    }
}

impl core::error::Error for Fault {}

/// Writes `template` with its placeholders expanded. `{fault}` stands for the message of `kind`, and
/// `{units}` for "unit" or "units", according to `value`.
pub(crate) fn write_message(
    f: &mut core::fmt::Formatter<'_>,
    template: &str,
    kind: ErrorKind,
    subject: &dyn core::fmt::Display,
    (value, limit): (f64, u32),
) -> core::fmt::Result {
    template.split(['{', '}']).try_for_each(|segment| match segment {
        "fault" => write_message(f, kind.get_message_template(), kind, subject, (value, limit)),
        "subject" => subject.fmt(f),
        "value" => write!(f, "{}", crate::language::NumberDisplay(value)),
        "limit" => write!(f, "{limit}"),
        "units" => f.write_str(if value == 1.0 { "unit" } else { "units" }),
        text => f.write_str(text),
    })
}

/// The data stream calls that can fail. Each has a separate message, because the flush that follows
/// a failed operation can also fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamFailure {
    /// A block or procedure of the model.
    Operation,
    /// A call of [`DataStreams::flush`](crate::interface::DataStreams::flush).
    Flush,
}

impl From<StreamFailure> for Fault {
    fn from(failure: StreamFailure) -> Self {
        ErrorKind::Io.with_subject(Subject::Stream(failure))
    }
}
