//! The populations from which random models are drawn.

use gpss::Verb;

use super::grammar::{CLASSIC, Grammar, WORLD};

/// The grammar features that often need a runtime feature outside the interpreter's common set.
const UNCOMMON_FEATURES: [&str; 11] = [
    "attempts",
    "displacement",
    "integration",
    "outages",
    "preemption",
    "queries",
    "snas",
    "strings",
    "timeouts",
    "trace",
    "waits",
];

/// The blocks that the classic scan orders, or that make a transaction ready.
const SCAN_VERBS: [Verb; 20] = {
    use Verb::*;
    [
        Assemble, Buffer, Enter, Favail, Funavail, Gate, Leave, Link, Logic, Match, Preempt,
        Priority, Release, Return, Savail, Seize, Split, Test, Transfer, Unlink,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Profile {
    /// The entire GPSS World grammar.
    World,
    /// The GPSS World grammar without `UNCOMMON_FEATURES` and TRACE.
    CommonFeatures,
    GpssV,
    GpssH,
}

impl Profile {
    pub(crate) const ALL: [Self; 4] = [Self::World, Self::CommonFeatures, Self::GpssV, Self::GpssH];

    /// Returns the value of the `dialect` option, which is also a feature of every model.
    pub(crate) fn get_dialect(self) -> &'static str {
        match self {
            Self::World | Self::CommonFeatures => "world",
            Self::GpssV => "v",
            Self::GpssH => "h",
        }
    }

    pub(crate) fn is_classic(self) -> bool {
        matches!(self, Self::GpssV | Self::GpssH)
    }

    pub(crate) fn get_grammar(self) -> &'static Grammar {
        if self.is_classic() { &CLASSIC } else { &WORLD }
    }

    /// Returns the grammar features that a model can have, besides its dialect.
    pub(crate) fn list_features(self) -> Vec<&'static str> {
        let is_excluded = |feature: &&str| {
            Self::ALL.iter().any(|profile| profile.get_dialect() == *feature)
                || self == Self::CommonFeatures && UNCOMMON_FEATURES.contains(feature)
        };
        let features = self.get_grammar().list_features();
        features.into_iter().filter(|feature| !is_excluded(feature)).collect()
    }

    /// Returns true if `line` is dropped from the text that the grammar generates.
    pub(crate) fn omits_line(self, line: &str) -> bool {
        self == Self::CommonFeatures && line == "TRACE"
    }

    /// Returns the verbs that must each be executed by some model.
    pub(crate) fn list_required_verbs(self) -> Vec<Verb> {
        use Verb::*;
        let uncommon = [Displace, Favail, Funavail, Integration, Preempt, Return, Trace, Untrace];
        match self {
            Self::World => Verb::ALL.to_vec(),
            Self::CommonFeatures => {
                Verb::ALL.iter().copied().filter(|verb| !uncommon.contains(verb)).collect()
            }
            Self::GpssV | Self::GpssH => SCAN_VERBS.to_vec(),
        }
    }

    /// Returns the minimum percentage of models that must need only the common runtime features.
    pub(crate) fn get_min_common_percentage(self) -> usize {
        match self {
            Self::World => 25,
            Self::CommonFeatures => 90,
            Self::GpssV | Self::GpssH => 0,
        }
    }
}
