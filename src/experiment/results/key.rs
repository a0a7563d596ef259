//! The keys that identify a replication's values.
//!
//! Keys are public and stored as strings. They are decoded here, into [`Section`] and
//! [`Statistic`], and other modules branch only on those.

use std::fmt;

use gpss_runtime::results::{Label, StatisticPosition, is_per_entry_statistic};

/// The statistic name of one window of a time series.
pub(crate) const WINDOW: &str = "window";
/// The statistic name of one sample of a requested series. Its index is 1 more than its multiple of
/// the interval.
pub(crate) const SAMPLE: &str = "sample";
/// The statistic that is 1 if a replication ran out of events before its termination count.
pub(crate) const EARLY_END: StatisticPosition<'static> = StatisticPosition {
    section: Section::Clock.as_str(),
    entity: Label::Name(""),
    statistic: "ended_early",
    index: 0,
};

/// Defines an enum with a stored name for each variant.
macro_rules! define_names {
    ($(#[$attribute:meta])* $type:ident { $($variant:ident = $name:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum $type { $($variant,)* }

        impl $type {
            pub(crate) const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

define_names! {
    /// The sections of the results, in output order. `Population` counts the live transactions.
    Section {
        Metrics = "metrics",
        Clock = "clock",
        Facilities = "facilities",
        Queues = "queues",
        Storages = "storages",
        Tables = "tables",
        UserChains = "user_chains",
        Groups = "groups",
        NumericGroups = "numeric_groups",
        Switches = "switches",
        Savevalues = "savevalues",
        Matrices = "matrices",
        Blocks = "blocks",
        Population = "transactions",
        Series = "series",
    }
}

define_names! {
    /// The built-in statistics that an estimator or a chart treats specially.
    Statistic {
        AverageContent = "average_content",
        AverageNonzeroTime = "average_nonzero_time",
        AverageTime = "average_time",
        ClassWidth = "class_width",
        Columns = "columns",
        CompletedWaits = "completed_waits",
        Content = "content",
        Current = "current",
        Delayed = "delayed",
        EndTime = "end_time",
        Entries = "entries",
        FirstLimit = "first_limit",
        Frequency = "frequency",
        Interrupted = "interrupted",
        IsAvailable = "is_available",
        Mean = "mean",
        MeanWait = "mean_wait",
        Pending = "pending",
        Retry = "retry",
        StandardDeviation = "standard_deviation",
        StartTime = "start_time",
        Throughput = "throughput",
        Utilization = "utilization",
    }
}

/// The key of one output statistic: a value of the report, or a metric.
///
/// `Display` writes the name that queries accept, in any case: `queues.LINE.mean_wait`,
/// `blocks.3.entries`, `tables.STAY.frequency[2]`, or a metric's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Figure {
    /// The report method that lists the entity, such as `queues`; or `metrics` or `clock`.
    pub section: String,
    /// The entity's name or number. Empty for a metric or the clock.
    pub name: String,
    /// The entity method that returns the statistic, such as `mean_wait`; or the metric's name.
    pub figure: String,
    /// The 1-based index of a table class, or of a matrix element in the order of `elements()`. 0
    /// for any other statistic.
    pub index: u32,
}

impl Figure {
    pub(crate) fn new(section: &str, name: impl fmt::Display, statistic: &str, index: u32) -> Self {
        Self {
            section: section.to_owned(),
            name: name.to_string(),
            figure: statistic.to_owned(),
            index,
        }
    }

    pub(crate) fn from_position(position: StatisticPosition<'_>) -> Self {
        Self::new(position.section, position.entity, position.statistic, position.index)
    }

    pub(crate) fn matches_position(&self, position: StatisticPosition<'_>) -> bool {
        (self.index, self.figure.as_str(), self.section.as_str())
            == (position.index, position.statistic, position.section)
            && match position.entity {
                Label::Name(name) => self.name == name,
                Label::Number(number) => self.name.parse() == Ok(number),
                label => self.name == label.to_string(),
            }
    }

    /// Returns `None` for a section that this version does not know.
    pub(crate) fn get_section(&self) -> Option<Section> {
        Section::from_name(&self.section)
    }

    /// Returns `None` for a metric, whatever its name, and for a statistic with no special treatment.
    pub(crate) fn get_statistic(&self) -> Option<Statistic> {
        Statistic::from_name(&self.figure).filter(|_| !self.is_metric())
    }

    pub(crate) fn is_in(&self, section: Section) -> bool {
        self.section == section.as_str()
    }

    pub(crate) fn is_statistic(&self, section: Section, statistic: Statistic) -> bool {
        self.is_in(section) && self.figure == statistic.as_str()
    }

    pub(crate) fn is_metric(&self) -> bool {
        self.is_in(Section::Metrics)
    }

    /// Returns true if the user's code computes it, so that it can be any function of an event count.
    pub(crate) fn is_user_defined(&self) -> bool {
        self.is_metric() || self.is_in(Section::Savevalues)
    }

    pub(crate) fn is_window(&self) -> bool {
        self.figure == WINDOW && self.index > 0
    }

    /// Returns the value for a replication in which no transaction reached the entity.
    pub(crate) fn get_default_value(&self) -> f64 {
        match self.get_statistic() {
            Some(Statistic::IsAvailable) => 1.0,
            _ if self.is_in(Section::Series) => f64::NAN,
            _ if is_per_entry_statistic(&self.figure) => f64::NAN,
            _ => 0.0,
        }
    }

    /// Returns a sort key that does not depend on which replication reached an entity first.
    pub(crate) fn get_sort_key(&self) -> impl Ord + use<> {
        let (array, member) = self.name.split_once('[').unwrap_or((&self.name, ""));
        (
            self.get_section(),
            self.name.parse::<u64>().unwrap_or(u64::MAX),
            array.to_owned(),
            (member.len(), member.to_owned()),
            self.is_window(),
            self.index,
        )
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let section = if self.is_metric() { "" } else { &self.section };
        [section, &self.name]
            .iter()
            .filter(|part| !part.is_empty())
            .try_for_each(|part| write!(f, "{part}."))?;
        f.write_str(&self.figure)?;
        if self.index > 0 { write!(f, "[{}]", self.index) } else { Ok(()) }
    }
}
