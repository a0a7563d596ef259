//! A report as a flat list of numbers, for experiments.

use super::Report;
use crate::language::{Kind, Label, Slot, Symbol, Value, bool_to_f64};

/// If a model has more table classes than this, or more matrix elements, they are omitted: storing
/// them for every replication would take too much memory.
const MAX_CELL_COUNT: usize = 100_000;

pub(super) trait ToStatistic: Copy {
    /// Returns the value as a number, or `None` if its mean has no meaning.
    fn to_statistic(self) -> Option<f64>;
}

macro_rules! impl_to_statistic {
    ($($type:ty: |$input:pat_param| $statistic:expr;)*) => {$(
        impl ToStatistic for $type {
            fn to_statistic(self) -> Option<f64> {
                let $input = self;
                $statistic
            }
        }
    )*};
}

impl_to_statistic! {
    f64: |value| Some(value);
    u64: |value| Some(value as f64);
    u32: |value| Some(value.into());
    bool: |value| Some(bool_to_f64(value));
    Option<u64>: |_| None;
}

/// Identifies one statistic in a report.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct StatisticPosition<'a> {
    /// The name of the [`Report`] method that iterates over entities of this kind.
    pub section: &'static str,
    pub entity: Label<'a>,
    /// The name of the entity's method that returns the statistic.
    pub statistic: &'static str,
    /// The one-based index of a table class or matrix element, or 0 for a scalar.
    pub index: u32,
}

impl<'a> Report<'a> {
    /// Calls `visit` with every numeric statistic. An average over no entries is NaN, as is a
    /// non-numeric value.
    #[doc(hidden)]
    pub fn visit_statistics(self, visit: &mut dyn FnMut(StatisticPosition<'a>, f64)) {
        let mut emit = |section, entity, statistic, index, value| {
            visit(StatisticPosition { section, entity, statistic, index }, value)
        };
        emit("clock", Label::Name(""), "start_time", 0, self.start_time());
        emit("clock", Label::Name(""), "end_time", 0, self.end_time());
        for block in self.blocks() {
            let number = Label::Number(block.number());
            emit("blocks", number, "entries", 0, block.entries() as f64);
            emit("blocks", number, "current", 0, block.current().into());
            emit("blocks", number, "retry", 0, block.retry().into());
        }
        macro_rules! sections {
            ($($section:ident)*) => {$(
                for entity in self.$section() {
                    let (label, mut entries, mut zero_entries) = (entity.label(), 1.0, 0.0);
                    entity.visit_statistics(&mut |statistic, value| {
                        // Each average comes after the count that it is taken over.
                        if matches!(statistic, "entries" | "completed_waits" | "count") {
                            entries = value;
                        }
                        let is_undefined = match statistic {
                            "zero_entries" => {
                                zero_entries = value;
                                false
                            }
                            "average_nonzero_time" => entries == zero_entries,
                            "standard_deviation" => entries < 2.0,
                            _ => entries == 0.0 && is_per_entry_statistic(statistic),
                        };
                        emit(stringify!($section), label, statistic, 0, if is_undefined { f64::NAN } else { value });
                    });
                }
            )*};
        }
        sections!(facilities queues storages tables user_chains groups numeric_groups switches);
        let classes: usize = self.tables().map(|table| table.classes().len()).sum();
        for table in self.tables().filter(|_| classes <= MAX_CELL_COUNT) {
            let (table_state, _) = table.read_state();
            emit("tables", table.label(), "first_limit", 0, table_state.first_limit);
            emit("tables", table.label(), "class_width", 0, table_state.class_width);
            (1..).zip(table.classes()).for_each(|(index, class)| {
                emit("tables", table.label(), "frequency", index, class.frequency as f64)
            });
        }
        self.savevalues().for_each(|savevalue| {
            emit("savevalues", savevalue.label(), "value", 0, savevalue.value())
        });
        let elements: usize =
            self.matrices().map(|matrix| matrix.read_state().0.elements.to_range().len()).sum();
        for matrix in self.matrices().filter(|_| elements <= MAX_CELL_COUNT) {
            let number = |value| if let Value::Number(number) = value { number } else { f64::NAN };
            (1..).zip(matrix.elements()).for_each(|(index, element)| {
                emit("matrices", matrix.label(), "value", index, number(element))
            });
        }
    }

    /// Calls `visit` with the kind, section and name of every statistic that
    /// [`visit_statistics`](Self::visit_statistics) can report for an entity, and whether it takes an
    /// index.
    #[doc(hidden)]
    pub fn visit_statistic_names(
        self,
        visit: &mut dyn FnMut(Kind, &'static str, &'static str, bool),
    ) {
        macro_rules! sections {
            ($($section:ident $view:ident)*) => {$(
                super::$view::named(self, crate::language::Name(0)).visit_statistics(&mut |statistic, _| {
                    visit(Kind::$view, stringify!($section), statistic, false)
                });
            )*};
        }
        sections!(facilities Facility queues Queue storages Storage tables Table user_chains UserChain
            groups Group numeric_groups NumericGroup switches Switch);
        visit(Kind::Table, "tables", "first_limit", false);
        visit(Kind::Table, "tables", "class_width", false);
        visit(Kind::Table, "tables", "frequency", true);
        visit(Kind::Savevalue, "savevalues", "value", false);
        visit(Kind::Matrix, "matrices", "value", true);
    }

    /// Calls `visit` with the section, the label and each synonym of every entity that a name with a
    /// computed value selects, possibly several times. With other inputs, a synonym may be the label.
    #[doc(hidden)]
    pub fn visit_synonyms(self, visit: &mut dyn FnMut(&'static str, Label<'a>, Label<'a>)) {
        let resolver = self.get_state().get_label_resolver();
        let symbols = resolver.metadata.get_symbols().iter();
        for &Symbol { kind, name, has_unnamed_peer, .. } in
            symbols.filter(|symbol| symbol.number.is_none())
        {
            let number = resolver.states[name.index()].value as u32;
            let label = resolver.resolve_number(kind, number);
            let names = resolver
                .iter_symbols(kind, number)
                .map(|name| Label::Name(resolver.metadata.get_name(name)));
            let synonyms = names.chain(has_unnamed_peer.then_some(Label::Number(number)));
            for synonym in synonyms.filter(|&synonym| synonym != label) {
                self.visit_statistic_names(&mut |known_kind, section, _, _| {
                    if known_kind == kind {
                        visit(section, label, synonym);
                    }
                });
            }
        }
    }

    /// Returns a view that is cheap enough to sample many times during a run.
    #[doc(hidden)]
    pub fn get_sampling_view(self) -> SamplingView<'a> {
        let state = self.get_state();
        SamplingView { state, population: state.transactions.count_transactions() }
    }

    /// Returns the label of the entity of `kind` in `slot`.
    #[doc(hidden)]
    pub fn get_slot_label(self, kind: Kind, slot: Slot) -> Label<'a> {
        self.get_state().describe_subject(crate::language::Subject::Entity(kind, slot)).1
    }

    /// Returns the label that `entity` has once it exists.
    #[doc(hidden)]
    pub fn get_static_label(self, entity: &crate::collections::StaticEntity) -> Label<'a> {
        match (entity.number, entity.name) {
            (0, Some(name)) => Label::Name(self.get_metadata().get_name(name)),
            (number, _) => self.get_state().get_label(entity.kind, number),
        }
    }

    #[doc(hidden)]
    pub fn get_metadata(self) -> &'a dyn crate::interface::ModelMetadata {
        self.get_state().metadata
    }
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct SamplingView<'a> {
    pub(crate) state: crate::results::StateView<'a>,
    pub(crate) population: u64,
}

impl SamplingView<'_> {
    /// Returns the number of times that the statistics have been reset.
    pub fn get_reset_count(&self) -> u32 {
        self.state.reset_count
    }

    /// Returns the time since the last reset.
    pub fn get_elapsed_time(&self) -> f64 {
        self.state.period.get_duration()
    }

    /// Returns the number of transactions in the model's blocks.
    pub fn count_transactions(&self) -> u64 {
        self.population
    }

    /// Calls `visit` with the numerator and denominator of each average that can grow without
    /// bound: the area and elapsed time of each queue and user chain, and the sum and count of each
    /// table.
    #[inline]
    pub fn visit_sums(&self, mut visit: impl FnMut(Kind, Slot, [f64; 2])) {
        let (state, slots, now, time) =
            (&self.state, || (0..).map(Slot), self.state.period.now, self.get_elapsed_time());
        slots().zip(state.queues).for_each(|(slot, queue)| {
            visit(Kind::Queue, slot, [queue.counter.get_area(now), time])
        });
        slots().zip(state.user_chains).for_each(|(slot, chain)| {
            visit(Kind::UserChain, slot, [chain.counter.get_area(now), time])
        });
        slots().zip(state.tables).for_each(|(slot, table)| {
            visit(Kind::Table, slot, [table.moments.sum, table.moments.count as f64])
        });
    }
}

/// Returns true if `statistic` is undefined until its entity has had an entry.
#[doc(hidden)]
pub fn is_per_entry_statistic(statistic: &str) -> bool {
    matches!(
        statistic,
        "average_time" | "average_nonzero_time" | "mean_wait" | "mean" | "standard_deviation"
    )
}
