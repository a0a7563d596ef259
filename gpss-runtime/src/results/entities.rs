//! The view of each kind of entity.

use core::fmt;

use super::statistics::ToStatistic;
use super::{Key, Report};
use crate::collections::EntityIndexEntry;
use crate::language::{ArrayId, Kind, Label, Name, Text, Value, check_quantile_fraction};
use crate::results::StateView;
use crate::state::{self, divide_or_zero};

/// Defines the view of one kind of entity. Each statistic is computed from `$entity`, the entity's
/// state, and `$state`, the model's.
macro_rules! view {
    (
        $(#[$doc:meta])* $view:ident, $find_method:ident, $iter_method:ident, |$entity:ident, $state:ident| {
            $($(#[$statistic_doc:meta])* $statistic:ident: $type:ty = $value:expr;)*
        }
        $(serialized with $serialized_field:ident)?
        $(debug_field with $debug_field:ident)?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $view<'a> {
            report: Report<'a>,
            key: Key,
        }

        impl<'a> Report<'a> {
            #[doc = concat!("Iterates over every [`", stringify!($view), "`] that exists, in order of number.")]
            pub fn $iter_method(self) -> impl Iterator<Item = $view<'a>> {
                self.get_state().entity_index.iter_kind(Kind::$view).map(move |entry| $view { report: self, key: Key::Number(entry.number) })
            }

            #[doc = concat!("Returns the [`", stringify!($view), "`] whose name or number is `label`, if it exists.")]
            pub fn $find_method<'l>(self, label: impl Into<Label<'l>>) -> Option<$view<'a>> {
                let view = $view { report: self, key: self.resolve_entity_key(Kind::$view, label.into())? };
                view.find_entry().map(|_| view)
            }
        }

        impl<'a> $view<'a> {
            #[doc(hidden)]
            pub fn named(report: Report<'a>, name: Name) -> Self {
                Self { report, key: Key::Name(name) }
            }

            #[doc(hidden)]
            pub fn from_array(report: Report<'a>, array: ArrayId) -> super::Array<'a, Self> {
                super::Array { report, array, create_view: |report, key| Self { report, key } }
            }

            fn find_entry(self) -> Option<EntityIndexEntry> {
                self.report.get_state().entity_index.find_by_number(Kind::$view, self.report.get_entity_number(Kind::$view, self.key)?).cloned()
            }

            pub(super) fn read_state(self) -> (state::$view, StateView<'a>) {
                let state = self.report.get_state();
                (self.find_entry().map(|entry| state.$iter_method[entry.slot.index()]).unwrap_or_default(), state)
            }

            /// Returns the entity's name, or its number if it has no name.
            pub fn label(self) -> Label<'a> {
                match (self.key, self.report.get_state()) {
                    (Key::Name(name), state) => Label::Name(state.metadata.get_name(name)),
                    (Key::Number(number), state) => state.get_label(Kind::$view, number),
                }
            }

            /// Returns the entity number, or `None` if the entity's name has not been evaluated
            /// yet.
            pub fn number(self) -> Option<u32> {
                match self.report.get_state().metadata.get_rules().has_typed_data {
                    true => self.report.get_key_number(self.key).map(|number| number & crate::language::Width::MAX_NUMBER),
                    false => self.report.get_key_number(self.key),
                }
            }

            /// Calls `visit` with the method name and value of each numeric statistic.
            #[allow(unused_variables, dead_code)]
            pub(super) fn visit_statistics(self, visit: &mut dyn FnMut(&'static str, f64)) {
                let ($entity, $state) = self.read_state();
                $(
                    let statistic: $type = $value;
                    statistic.to_statistic().inspect(|&value| visit(stringify!($statistic), value));
                )*
                visit("retry", self.retry().into());
            }

            /// Returns the number of transactions that wait for the entity to change.
            pub fn retry(self) -> u32 {
                self.find_entry().map_or(0, |entry| self.report.get_state().count_retries(&entry))
            }

            $(
                $(#[$statistic_doc])*
                #[allow(unused_variables)]
                pub fn $statistic(self) -> $type {
                    let ($entity, $state) = self.read_state();
                    $value
                }
            )*
        }

        impl fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($view)).field("label", &self.label())$(.field(stringify!($statistic), &self.$statistic()))*
                    $(.field(stringify!($debug_field), &self.$debug_field()))?.finish()
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $view<'_> {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                super::serialize::record!(serializer, $view,
                    name: self.label(), $($statistic: self.$statistic(),)*
                    $($serialized_field: super::serialize::$serialized_field(*self),)? retry: self.retry(),)
            }
        }
    };
}

view! {
    /// The statistics and state of a facility.
    Facility, facility, facilities, |facility, state| {
        /// Returns the number of times that the facility was seized or preempted (SNA `FC`).
        entries: u64 = facility.entry_count;
        /// Returns the fraction of time that the facility was owned, from 0 to 1. SNA `FR` is 1000
        /// times this.
        utilization: f64 = facility.get_utilization(state.period);
        /// Returns the average time that the facility was owned per entry (SNA `FT`).
        average_time: f64 = facility.get_average_time(state.period);
        /// Returns the number of entries per unit of time.
        throughput: f64 = divide_or_zero(facility.entry_count as f64, state.period.get_duration());
        /// Returns true if the facility is available (SNA `FV`).
        is_available: bool = !facility.is_unavailable;
        /// Returns the number of the transaction that owns the facility, or `None` if it is idle.
        owner: Option<u64> = facility.owner.to_option().map(|id| state.transactions.get_transaction(id).number);
        /// Returns the number of transactions that wait to preempt the facility in interrupt mode.
        pending: u32 = facility.pending_chain.len();
        /// Returns the number of preempted transactions that still claim the facility.
        interrupted: u32 = state.membership_lists.len(facility.interrupt_chain);
        /// Returns the number of transactions on the facility's delay chain.
        delayed: u32 = facility.delay_chain.len();
    }
}

view! {
    /// The statistics and state of a queue. The time averages include incomplete waits.
    Queue, queue, queues, |queue, state| {
        /// Returns the current content of the queue, in units (SNA `Q`).
        content: u64 = queue.counter.content as u64;
        /// Returns the maximum content of the queue (SNA `QM`).
        max_content: u64 = queue.counter.max as u64;
        /// Returns the number of units that have entered the queue (SNA `QC`).
        entries: u64 = queue.counter.entry_count as u64;
        /// Returns the number of entries with a waiting time of zero (SNA `QZ`).
        zero_entries: u64 = queue.zero_entries as u64;
        /// Returns the time-weighted average content (SNA `QA`).
        average_content: f64 = queue.counter.get_average_content(state.period);
        /// Returns the average time in the queue per entry (SNA `QT`). It excludes the part of a
        /// wait before a RESET, so it is biased low after one.
        average_time: f64 = queue.counter.get_average_time(state.period);
        /// Returns the average time in the queue, excluding zero entries (SNA `QX`).
        average_nonzero_time: f64 = queue.get_average_nonzero_time(state.period);
        /// Returns the number of waits that DEPART has completed, in units.
        completed_waits: u64 = queue.count_completed_waits() as u64;
        /// Returns the mean full length of the waits that DEPART has completed (`Mean(Name)`), or 0
        /// if there is none.
        mean_wait: f64 = queue.get_mean_wait();
        /// Returns the number of departures per unit of time.
        throughput: f64 = divide_or_zero((queue.counter.entry_count - queue.counter.content) as f64, state.period.get_duration());
    }
}

view! {
    /// The statistics and state of a storage.
    Storage, storage, storages, |storage, state| {
        /// Returns the capacity of the storage, in units.
        capacity: u32 = storage.capacity as u32;
        /// Returns the number of units in use (SNA `S`).
        content: u32 = storage.counter.content as u32;
        /// Returns the number of free units (SNA `R`).
        remaining: u32 = storage.count_free_units();
        /// Returns the minimum number of units in use.
        min_content: u32 = storage.min as u32;
        /// Returns the maximum number of units in use (SNA `SM`).
        max_content: u32 = storage.counter.max as u32;
        /// Returns the total number of units acquired (SNA `SC`).
        entries: u64 = storage.counter.entry_count as u64;
        /// Returns true if the storage is available (SNA `SV`).
        is_available: bool = !storage.is_unavailable;
        /// Returns the time-weighted average number of units in use (SNA `SA`).
        average_content: f64 = storage.counter.get_average_content(state.period);
        /// Returns the average fraction of the capacity in use, from 0 to 1. SNA `SR` is 1000 times
        /// this.
        utilization: f64 = storage.get_utilization(state.period);
        /// Returns the average holding time per unit (SNA `ST`).
        average_time: f64 = storage.counter.get_average_time(state.period);
        /// Returns the number of units released per unit of time.
        throughput: f64 = divide_or_zero((storage.counter.entry_count - storage.counter.content) as f64, state.period.get_duration());
        /// Returns the number of transactions on the storage's delay chain.
        delayed: u32 = storage.delay_chain.len();
    }
}

view! {
    /// The statistics and frequency classes of a TABLE or QTABLE.
    Table, table, tables, |table, state| {
        /// Returns the sum of the weights of the observations (SNA `TC`).
        count: u64 = table.moments.count as u64;
        /// Returns the weighted mean of the observations (SNA `TB`).
        mean: f64 = table.moments.get_mean();
        /// Returns the sample standard deviation of the observations (SNA `TD`).
        standard_deviation: f64 = table.moments.get_standard_deviation();
    }
    serialized with classes
}

view! {
    /// The statistics and state of a user chain.
    UserChain, user_chain, user_chains, |chain, state| {
        /// Returns the number of transactions on the chain (SNA `CH`).
        content: u64 = chain.counter.content as u64;
        /// Returns the maximum number of transactions on the chain (SNA `CM`).
        max_content: u64 = chain.counter.max as u64;
        /// Returns the number of transactions that have been linked to the chain (SNA `CC`).
        entries: u64 = chain.counter.entry_count as u64;
        /// Returns the time-weighted average number of transactions on the chain (SNA `CA`).
        average_content: f64 = chain.counter.get_average_content(state.period);
        /// Returns the average time on the chain per entry (SNA `CT`).
        average_time: f64 = chain.counter.get_average_time(state.period);
        /// Returns the number of transactions unlinked per unit of time.
        throughput: f64 = divide_or_zero((chain.counter.entry_count - chain.counter.content) as f64, state.period.get_duration());
    }
}

view! {
    /// The state of a transaction group.
    Group, group, groups, |group, state| {
        /// Returns the number of transactions in the group (SNA `GT`).
        size: u32 = state.membership_lists.len(group.members);
    }
}

view! {
    /// The state of a numeric group.
    NumericGroup, numeric_group, numeric_groups, |group, state| {
        /// Returns the number of values in the group (SNA `GN`).
        size: u32 = group.members.len();
    }
}

view! {
    /// The state of a logic switch.
    Switch, switch, switches, |switch, state| {
        /// Returns true if the switch is set (SNA `LS`).
        is_set: bool = switch.is_set;
    }
}

view! {
    /// The state of a savevalue.
    Savevalue, savevalue, savevalues, |savevalue, state| {}
    serialized with value
    debug_field with value
}

view! {
    /// The dimensions and elements of a matrix.
    Matrix, matrix, matrices, |matrix, state| {
        /// Returns the size of the first dimension.
        rows: u32 = matrix.sizes[0];
        /// Returns the size of the second dimension.
        columns: u32 = matrix.sizes[1];
    }
    serialized with elements
}

/// One class of a [`Table`]: the values above `low`, up to and including `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Class {
    /// The exclusive lower limit, which is negative infinity for the first class.
    pub low: f64,
    /// The inclusive upper limit, which is infinity for the last class.
    pub high: f64,
    /// The sum of the weights of the observations in the class.
    pub frequency: u64,
}

/// Returns the sketch of the entity in `entry` and the cells, if it has all `count` observations.
fn find_sketch<'a>(
    state: StateView<'a>,
    entry: Option<EntityIndexEntry>,
    count: u64,
) -> Option<(state::Sketch, &'a [u64])> {
    let entry = entry?;
    let sketch = *state.sketches.get(state::get_sketch_index(entry.kind, entry.slot))?;
    (count > 0 && sketch.totals.count == count).then_some((sketch, state.sketch_cells))
}

impl Queue<'_> {
    /// Returns the wait that `fraction` of the completed waits do not exceed, within 1%
    /// (`Quantile(Name,fraction)`).
    ///
    /// Returns `None` if no wait is complete, if `fraction` is not from 0 to 1, or if the queue keeps
    /// no sketch: that needs a `Quantile` in the model, or the option `#[gpss(quantiles)]`.
    pub fn quantile(self, fraction: f64) -> Option<f64> {
        let (sketch, cells) =
            find_sketch(self.report.get_state(), self.find_entry(), self.completed_waits())?;
        check_quantile_fraction(fraction).ok().and_then(|()| sketch.find_quantile(cells, fraction))
    }

    /// Returns the fraction of the completed waits that do not exceed `limit`
    /// (`ShareAtMost(Name,limit)`). It is exact if the model has that call with a constant `limit`, and
    /// otherwise needs the same sketch as [`quantile`](Self::quantile).
    pub fn share_at_most(self, limit: f64) -> Option<f64> {
        let (sketch, cells) =
            find_sketch(self.report.get_state(), self.find_entry(), self.completed_waits())?;
        sketch.compute_share(cells, limit)
    }
}

impl<'a> Table<'a> {
    /// Iterates over the frequency classes in ascending order.
    pub fn classes(
        self,
    ) -> impl DoubleEndedIterator<Item = Class> + ExactSizeIterator + Clone + 'a {
        let (table, state) = self.read_state();
        (0..table.classes.len).zip(&state.classes[table.classes.to_range()]).map(
            move |(class, &frequency)| Class {
                low: class
                    .checked_sub(1)
                    .map_or(f64::NEG_INFINITY, |below| table.get_upper_limit(below)),
                high: if class + 1 == table.classes.len {
                    f64::INFINITY
                } else {
                    table.get_upper_limit(class)
                },
                frequency,
            },
        )
    }

    /// Returns the upper limit of the first class at which the cumulative frequency reaches
    /// `fraction` of the total. Returns `None` if that is the overflow class, if the table is
    /// empty, or if `fraction` is not from 0 to 1.
    ///
    /// A table that keeps a sketch returns the quantile within 1%, as [`Queue::quantile`] does.
    pub fn quantile(self, fraction: f64) -> Option<f64> {
        check_quantile_fraction(fraction).ok()?;
        let sketch = find_sketch(self.report.get_state(), self.find_entry(), self.count());
        if let Some(value) =
            sketch.and_then(|(sketch, cells)| sketch.find_quantile(cells, fraction))
        {
            return Some(value);
        }
        let total = self.classes().map(|class| class.frequency as f64).sum::<f64>();
        let mut cumulative = 0.0;
        let class = self.classes().find(|class| {
            cumulative += class.frequency as f64;
            cumulative > 0.0 && cumulative / total >= fraction
        });
        class.map(|class| class.high).filter(|high| high.is_finite())
    }

    /// Returns the fraction of the observations that do not exceed `limit`, as [`Queue::share_at_most`] does.
    pub fn share_at_most(self, limit: f64) -> Option<f64> {
        let (sketch, cells) =
            find_sketch(self.report.get_state(), self.find_entry(), self.count())?;
        sketch.compute_share(cells, limit)
    }
}

impl<'a> Savevalue<'a> {
    /// Returns the numeric value (SNA `X`), or NaN if the savevalue holds a string or is
    /// UNSPECIFIED.
    pub fn value(self) -> f64 {
        self.read_state().0.value
    }

    /// Returns the string value, or `None` if the savevalue does not hold a string.
    pub fn text(self) -> Option<&'a str> {
        let text: &Option<Text> =
            self.report.get_state().savevalue_texts.get(self.find_entry()?.slot.index())?;
        text.as_deref().filter(|_| self.value().is_nan())
    }

    pub(super) fn to_value(self) -> Value {
        self.text().and_then(|text| Value::string(text).ok()).unwrap_or(self.value().into())
    }
}

impl<'a> Matrix<'a> {
    /// Iterates over the size of each dimension.
    pub fn dimensions(self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        self.read_state().0.sizes.into_iter().filter(|&size| size > 0)
    }

    /// Returns the element at the one-based `indices`, or `None` if they are out of range.
    pub fn get<const N: usize>(self, indices: [u32; N]) -> Option<Value> {
        let (matrix, state) = self.read_state();
        let offset =
            crate::state::compute_element_offset(&matrix.sizes, &indices.map(f64::from)).ok()?;
        let position = matrix.elements.to_range().nth(offset)?;
        Some(Value::from_cell(state.elements[position], state.element_texts, position))
    }

    /// Iterates over the elements in row-major order: the last index changes fastest.
    pub fn elements(self) -> impl Iterator<Item = Value> + 'a {
        let (matrix, state) = self.read_state();
        matrix.elements.to_range().map(move |position| {
            Value::from_cell(state.elements[position], state.element_texts, position)
        })
    }
}
