//! A report as data, at full precision.

use serde::{Serialize, Serializer};

use super::{Block, Class, Matrix, Report, Savevalue, Table};
use crate::language::{Id, Label, Value};
use crate::state::MAX_DIMENSIONS;

/// Serializes a struct named `$name` with the given fields.
macro_rules! record {
    ($serializer:ident, $name:ident, $($field:ident: $value:expr,)*) => {{
        use serde::ser::SerializeStruct;
        let len = [$(stringify!($field)),*].len();
        let mut record = $serializer.serialize_struct(stringify!($name), len)?;
        $(record.serialize_field(stringify!($field), &$value)?;)*
        record.end()
    }};
}
pub(super) use record;

/// Serializes the iterator that a closure returns. Binary formats need the length first, so it
/// iterates twice.
struct Sequence<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Sequence<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut sequence = serializer.serialize_seq(Some(self.0().count()))?;
        self.0().try_for_each(|item| sequence.serialize_element(&item))?;
        sequence.end()
    }
}

impl Serialize for Report<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        record!(serializer, Report,
            start_time: self.start_time(),
            end_time: self.end_time(),
            termination_count: self.termination_count(),
            names: Sequence(|| self.names().map(|(name, value)| Named(name, value))),
            blocks: Sequence(|| self.blocks()),
            facilities: Sequence(|| self.facilities()),
            queues: Sequence(|| self.queues()),
            storages: Sequence(|| self.storages()),
            tables: Sequence(|| self.tables()),
            user_chains: Sequence(|| self.user_chains()),
            groups: Sequence(|| self.groups()),
            numeric_groups: Sequence(|| self.numeric_groups()),
            switches: Sequence(|| self.switches()),
            savevalues: Sequence(|| self.savevalues()),
            matrices: Sequence(|| self.matrices()),
            current_events: Sequence(|| self.get_state().iter_current_events().map(|id| ChainMember(*self, id, self.end_time()))),
            future_events: FutureEvents(*self),
        )
    }
}

struct FutureEvents<'a>(Report<'a>);

impl Serialize for FutureEvents<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let (transactions, mut count, mut result) = (self.0.get_state().transactions, 0, Ok(()));
        _ = transactions.visit_future(&mut |_, _| {
            count += 1;
            Ok(())
        });
        let mut sequence = serializer.serialize_seq(Some(count))?;
        _ = transactions.visit_future(&mut |id, due| {
            result = sequence.serialize_element(&ChainMember(self.0, id, due));
            result.as_ref().map_err(|_| core::fmt::Error).copied()
        });
        result.and_then(|()| sequence.end())
    }
}

/// A transaction on an events chain, with the time at which it is due.
struct ChainMember<'a>(Report<'a>, Id, f64);

impl Serialize for ChainMember<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (state, &Self(_, id, due_time)) = (self.0.get_state(), self);
        let transaction = state.transactions.get_transaction(id);
        record!(serializer, Transaction,
            name: itoa::Buffer::new().format(transaction.number),
            priority: transaction.priority,
            mark_time: transaction.mark,
            due_time: due_time,
            assembly_set: transaction.assembly_set,
            block: transaction.current.0,
            next_block: transaction.next.0,
            parameters: Sequence(|| state.iter_parameters(id).map(|(label, value)| Parameter(label, value))),
        )
    }
}

struct Parameter<'a>(Label<'a>, Value);

impl Serialize for Parameter<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        record!(serializer, Parameter, index: self.0, value: self.1,)
    }
}

impl Serialize for Block<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        record!(serializer, Block,
            name: Label::Number(self.number()),
            label: self.label(),
            verb: self.verb().as_keyword(),
            line: self.line(),
            entries: self.entries(),
            current: self.current(),
            retry: self.retry(),
        )
    }
}

/// Serializes as a string, even for a number.
impl Serialize for Label<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Serializes as a number, a string or none.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unspecified => serializer.serialize_none(),
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}

struct Named<'a>(&'a str, Value);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        record!(serializer, Name, name: self.0, value: self.1,)
    }
}

struct NumberedClass(u32, Class);

impl Serialize for NumberedClass {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(index, Class { low, high, frequency }) = self;
        record!(serializer, Class, index: index, low: low, high: high, frequency: frequency,)
    }
}

struct Element(arrayvec::ArrayVec<u32, MAX_DIMENSIONS>, Value);

impl Serialize for Element {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        record!(serializer, Element, index: self.0.as_slice(), value: self.1,)
    }
}

pub(super) fn classes(table: Table<'_>) -> impl Serialize {
    Sequence(move || (1..).zip(table.classes()).map(|(index, class)| NumberedClass(index, class)))
}

pub(super) fn value(savevalue: Savevalue<'_>) -> Value {
    savevalue.to_value()
}

pub(super) fn elements(matrix: Matrix<'_>) -> impl Serialize {
    Sequence(move || {
        let sizes: arrayvec::ArrayVec<u32, MAX_DIMENSIONS> = matrix.dimensions().collect();
        (0..).zip(matrix.elements()).map(move |(mut offset, value): (u32, _)| {
            let mut index = sizes.clone();
            for size in index.iter_mut().rev() {
                (offset, *size) = (offset / *size, offset % *size + 1);
            }
            Element(index, value)
        })
    })
}
