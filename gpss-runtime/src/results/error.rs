//! The public error type of a run, and its formatting.

use core::fmt::{self, Display, Write};

use arrayvec::ArrayString;

use crate::interface::InputMetadata;
use crate::language::{Block, ErrorKind, Fault, Kind, NumberDisplay, Subject, Verb, write_message};
use crate::results::StateView;

/// An inline string that is truncated to `N` bytes, so that an error can be `Copy` and outlive its
/// model.
#[derive(Clone, Copy, PartialEq, Default)]
struct TruncatedString<const N: usize>(ArrayString<N>);

impl<const N: usize> TruncatedString<N> {
    fn new(text: impl Display) -> Self {
        let mut truncated = Self::default();
        if write!(truncated, "{text}").is_err() {
            while truncated.0.try_push('…').is_err() {
                truncated.0.pop();
            }
        }
        truncated
    }
}

impl<const N: usize> Write for TruncatedString<N> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|character| self.0.try_push(character)).map_err(|_| fmt::Error)
    }
}

/// The capacity for a complete message that contains a path of 200 bytes twice.
const MESSAGE_BYTES: usize = 768;

/// The name of an included file, the name of an input, and a subject, in one buffer.
#[derive(Clone, Copy, PartialEq)]
struct PackedStrings<const N: usize> {
    text: ArrayString<N>,
    file_len: u8,
    input_len: u8,
}

impl<const N: usize> PackedStrings<N> {
    /// Elides the middle of a `subject` that does not fit, since a path and a cause are at its end.
    fn new(file: &str, input: &str, subject: &str) -> Self {
        const HEAD_BYTES: usize = 14;
        let file = TruncatedString::<24>::new(file).0;
        let mut text =
            TruncatedString::<N>::new(TruncatedString::<36>::new(format_args!("{file}{input}")).0);
        let (file_len, input_len) = (file.len() as u8, (text.0.len() - file.len()) as u8);
        _ = match subject.len().checked_sub(text.0.remaining_capacity()) {
            None | Some(0) => text.write_str(subject),
            Some(excess) => {
                let head = subject.floor_char_boundary(HEAD_BYTES);
                let tail = subject.ceil_char_boundary(head + excess + '…'.len_utf8());
                write!(text, "{}…{}", &subject[..head], &subject[tail..])
            }
        };
        Self { text: text.0, file_len, input_len }
    }

    fn split(&self) -> [&str; 3] {
        let (file, rest) = self.text.split_at_checked(self.file_len.into()).unwrap_or_default();
        let (input, subject) = rest.split_at_checked(self.input_len.into()).unwrap_or_default();
        [file, input, subject]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ErrorSubject {
    Literal(&'static str, PackedStrings<36>),
    Named(Option<Kind>, PackedStrings<68>),
}

impl ErrorSubject {
    fn split(&self) -> [&str; 3] {
        match self {
            Self::Literal(text, parts) => {
                let [file, input, _] = parts.split();
                [file, input, text]
            }
            Self::Named(_, parts) => parts.split(),
        }
    }
}

/// Formats a subject without truncation, and without the noun for its kind.
struct SubjectText<'a>(Subject, &'a StateView<'a>);

impl Display for SubjectText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(subject, state) = *self;
        match subject {
            Subject::Block(block) => BlockName(block, state).fmt(f),
            Subject::Text(excerpt) => {
                let text = excerpt.as_str();
                write!(f, "the string `{text}{}`", if excerpt.is_truncated { "…" } else { "" })?;
                let origin = state.stream_messages.locate_text(text);
                origin.map_or(Ok(()), |(file, line)| write!(f, " from line {line} of {file}"))
            }
            _ => write!(f, "{}", state.describe_subject(subject).1),
        }
    }
}

/// The cause and location of a failed run.
///
/// `Display` formats a one-line message. The model's report remains readable, and
/// [`Model::explain`](crate::control::Model::explain) returns a longer description.
///
/// # Examples
///
/// ```
/// use gpss::{ErrorKind, gpss};
///
/// gpss! {
///     model Countdown {
///         GENERATE 10
///         ADVANCE (25-AC1)
///         TERMINATE 1
///     }
/// }
///
/// let error = Countdown::seeded(0).start(5).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::BadDelay);
/// assert_eq!((error.block(), error.transaction(), error.clock()), (Some(2), Some(3), 30.0));
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Error {
    kind: ErrorKind,
    subject: ErrorSubject,
    pub(crate) number: f64,
    limit: u32,
    clock: f64,
    /// The transaction number, or 0 if there is none.
    transaction: u64,
    block: Option<(Block, Verb)>,
    /// The line number, or 0 if there is none.
    line: u32,
}

/// The location at which a fault occurred.
#[derive(Clone, Copy, Default)]
pub(crate) struct FaultContext {
    pub(crate) block: Block,
    /// The index of the command in progress.
    pub(crate) command: Option<usize>,
    pub(crate) transaction: u64,
    /// The index of the input or action argument that the host is setting.
    pub(crate) input: Option<usize>,
}

impl FaultContext {
    /// Returns the input that the statement depends on. Of several, returns the most likely cause
    /// of `fault`.
    fn find_input<'a>(self, fault: Fault, state: &StateView<'a>) -> Option<InputMetadata<'a>> {
        if let Some(index) = self.input {
            return state.metadata.get_input(index);
        }
        let is_dependency = |declaration: &InputMetadata<'_>| match self.command {
            Some(command) if self.block == Block::NONE => {
                declaration.commands.contains(&(command as u32))
            }
            _ => declaration.blocks.binary_search(&self.block).is_ok(),
        };
        let inputs = (0..).map_while(|index| state.metadata.get_input(index)).zip(state.inputs);
        let candidates = inputs.filter(|(declaration, _)| {
            fault.kind.is_caused_by_value() && is_dependency(declaration)
        });
        let most_likely =
            candidates.min_by_key(|(_, input)| (input.value != fault.value, input.value > 0.0));
        most_likely.map(|(declaration, _)| declaration)
    }
}

impl Error {
    pub(crate) fn new(fault: Fault, context: FaultContext, state: &StateView<'_>) -> Self {
        let block = context
            .block
            .index()
            .checked_sub(1)
            .and_then(|index| state.metadata.get_blocks().get(index));
        let line = block
            .map(|block| block.line)
            .or_else(|| Some(state.metadata.get_commands().get(context.command?)?.line));
        let file = line
            .filter(|line| line.file > 0)
            .map_or("", |line| state.metadata.get_file_name(line.file));
        let input = context.find_input(fault, state).map_or("", |input| input.name);
        let subject_text = SubjectText(fault.subject, state);
        let subject = match (fault.subject, state.describe_subject(fault.subject).0) {
            (Subject::Literal(text), _) => {
                ErrorSubject::Literal(text, PackedStrings::new(file, input, ""))
            }
            (_, None) => ErrorSubject::Named(
                None,
                PackedStrings::new(
                    file,
                    input,
                    &TruncatedString::<MESSAGE_BYTES>::new(subject_text).0,
                ),
            ),
            (_, kind) => ErrorSubject::Named(
                kind,
                PackedStrings::new(file, input, &TruncatedString::<32>::new(subject_text).0),
            ),
        };
        Self {
            kind: fault.kind,
            subject,
            number: fault.value,
            limit: fault.subject.get_limit(),
            clock: state.period.now,
            transaction: context.transaction,
            block: block.map(|block| (context.block, block.verb)),
            line: line.map_or(0, |line| line.number),
        }
    }

    pub(crate) fn from_unknown_input(name: &str, state: &StateView<'_>) -> Self {
        let error = Self::new(ErrorKind::NoInput.into(), FaultContext::default(), state);
        Self { subject: ErrorSubject::Named(None, PackedStrings::new("", "", name)), ..error }
    }

    /// Returns the name of the input or action argument whose value was rejected, or on which the
    /// failing operand depends.
    pub fn input(&self) -> Option<&str> {
        Some(self.subject.split()[1]).filter(|input| !input.is_empty())
    }

    /// Returns the kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns the number of the block that failed, or `None` if the error did not occur in a
    /// block.
    pub fn block(&self) -> Option<u32> {
        self.block.map(|(block, _)| block.0.into())
    }

    /// Returns the line number of the failing block or command, in the file that contains it.
    pub fn line(&self) -> Option<u32> {
        (self.line > 0).then_some(self.line)
    }

    /// Returns the number of the transaction involved, if there is one.
    pub fn transaction(&self) -> Option<u64> {
        (self.transaction > 0).then_some(self.transaction)
    }

    /// Returns the absolute clock at the time of the error.
    pub fn clock(&self) -> f64 {
        self.clock
    }

    /// Returns the kind and the name or number of the entity involved, if there is one. A name is
    /// truncated to 32 bytes.
    pub fn entity(&self) -> Option<(Kind, &str)> {
        match &self.subject {
            ErrorSubject::Named(Some(kind), parts) => Some((*kind, parts.split()[2])),
            _ => None,
        }
    }
}

impl Display for ErrorSubject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Named(Some(kind), _) = self {
            write!(f, "{} ", kind.get_noun())?;
        }
        f.write_str(self.split()[2])
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_with_location(f, self.kind.get_message_template(), &self.subject)
    }
}

/// Formats `fault` as a warning: the location, as for an error, and then `template`.
pub(crate) fn format_warning(
    template: &str,
    fault: Fault,
    context: FaultContext,
    state: &StateView<'_>,
) -> ArrayString<MESSAGE_BYTES> {
    let error = Error::new(fault, context, state);
    TruncatedString::new(fmt::from_fn(|f| error.write_untruncated(f, template, fault, state))).0
}

impl Error {
    /// Like `write_with_location`, but does not truncate a path. `self` must have been created from
    /// `fault`.
    fn write_untruncated(
        &self,
        f: &mut fmt::Formatter<'_>,
        template: &str,
        fault: Fault,
        state: &StateView<'_>,
    ) -> fmt::Result {
        match self.kind {
            ErrorKind::Io | ErrorKind::OutsideSandbox | ErrorKind::NotANumber => {
                self.write_with_location(f, template, &SubjectText(fault.subject, state))
            }
            _ => self.write_with_location(f, template, &self.subject),
        }
    }

    /// Writes the location, and then the message from `template`.
    fn write_with_location(
        &self,
        f: &mut fmt::Formatter<'_>,
        template: &str,
        subject: &dyn Display,
    ) -> fmt::Result {
        let [file, input, _] = self.subject.split();
        if let Some(line) = self.line() {
            write!(f, "line {line}")?;
            if !file.is_empty() {
                write!(f, " of {file}")?;
            }
            if let Some((block, verb)) = self.block {
                write!(f, " (block {}, {verb})", block.0)?;
            }
            if let Some(transaction) = self.transaction() {
                write!(f, ", transaction {transaction}")?;
            }
            write!(f, ", at time {}: ", NumberDisplay(self.clock))?;
        } else if !input.is_empty() {
            write!(f, "`{input}`: ")?;
        }
        write_message(f, template, self.kind, subject, (self.number, self.limit))?;
        if self.line().is_some() && !input.is_empty() {
            write!(f, "; this depends on the input `{input}`")?;
        }
        Ok(())
    }
}

/// Delegates to `Display`, because an error returned from `main` is printed with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for Error {}

struct BlockName<'a>(Block, &'a StateView<'a>);

impl Display for BlockName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self
            .0
            .index()
            .checked_sub(1)
            .and_then(|index| self.1.metadata.get_blocks().get(index))
        {
            Some(block) => write!(f, "the {} on line {}", block.verb, block.line.number),
            None => f.write_str("none"),
        }
    }
}

/// A multi-line description of an [`Error`], for `Display`. It lists every waiting transaction
/// after a deadlock, the occupied blocks after the transaction capacity is exceeded, and the blocks
/// of a zero-time loop. Paths are not truncated.
#[derive(Clone, Copy)]
pub struct Explanation<'a> {
    pub(crate) error: Error,
    pub(crate) report: crate::results::Report<'a>,
}

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.report.get_state();
        self.error.write_untruncated(
            f,
            self.error.kind.get_message_template(),
            *state.fault,
            &state,
        )?;
        match self.error.kind {
            ErrorKind::Deadlock => state.iter_waiters().try_for_each(|(id, subject)| {
                let (waiter, (kind, label)) =
                    (state.transactions.get_transaction(id), state.describe_subject(subject));
                write!(
                    f,
                    "\n  transaction {} in {} waits for ",
                    waiter.number,
                    BlockName(waiter.current, &state)
                )?;
                kind.map_or(Ok(()), |kind| write!(f, "{} ", kind.get_noun()))?;
                write!(f, "{label}")?;
                match subject {
                    Subject::Entity(Kind::Facility, slot)
                        if state.facilities[slot.index()].is_owned() =>
                    {
                        write!(
                            f,
                            ", which transaction {} owns",
                            state
                                .transactions
                                .get_transaction(state.facilities[slot.index()].owner)
                                .number
                        )
                    }
                    _ => Ok(()),
                }
            }),
            ErrorKind::TooManyTransactions | ErrorKind::DeadlockAtCapacity => {
                state.iter_occupied_blocks().try_for_each(|(block, count)| {
                    write!(f, "\n  {count} in {}", BlockName(block, &state))
                })
            }
            ErrorKind::ZeroTimeLoop | ErrorKind::ClockTooLarge => {
                state.iter_loop_blocks().try_for_each(|block| {
                    write!(f, "\n  the loop contains {}", BlockName(block, &state))
                })
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

#[test]
fn error_size_is_below_128_bytes() {
    assert!(size_of::<Error>() < 128, "{}", size_of::<Error>());
}
