//! Measures what the models executed, so that their agreement is not vacuous.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use gpss::{ErrorKind, Report, Verb};

use super::profile::Profile;

/// The minimum number of block entries in a long run.
const LONG_RUN_ENTRIES: u64 = 200;

#[derive(Default)]
pub(crate) struct Coverage {
    entered_verbs: HashSet<Verb>,
    model_count: usize,
    /// The models that ran in the interpreter with only the common features.
    common_model_count: usize,
    run_count: usize,
    /// The long runs that ended without an error.
    long_run_count: usize,
    error_counts: BTreeMap<String, usize>,
}

impl Coverage {
    pub(crate) fn record_model(&mut self, needs_only_common_features: bool) {
        self.model_count += 1;
        self.common_model_count += usize::from(needs_only_common_features);
    }

    /// Records the verbs that `report` shows were executed. Returns its number of block entries.
    pub(crate) fn record_report(&mut self, report: Report<'_>) -> u64 {
        let entered_blocks = report.blocks().filter(|block| block.entries() > 0);
        self.entered_verbs.extend(entered_blocks.map(|block| block.verb()));
        report.blocks().map(|block| block.entries()).sum()
    }

    pub(crate) fn record_run(&mut self, error: Option<ErrorKind>, entry_count: u64) {
        self.run_count += 1;
        match error {
            Some(kind) => *self.error_counts.entry(format!("{kind:?}")).or_default() += 1,
            None => self.long_run_count += usize::from(entry_count >= LONG_RUN_ENTRIES),
        }
    }

    pub(crate) fn assert_sufficient(&self, profile: Profile) {
        let mut missed = profile.list_required_verbs();
        missed.retain(|verb| !self.entered_verbs.contains(verb));
        assert!(missed.is_empty(), "no run entered {missed:?}");
        assert!(self.long_run_count * 10 >= self.run_count * 6, "too few long runs: {self}");
        let min_error_kinds = if profile == Profile::World { 3 } else { 1 };
        assert!(self.error_counts.len() >= min_error_kinds, "too few error kinds: {self}");
        let percentage = profile.get_min_common_percentage();
        assert!(
            self.common_model_count * 100 >= self.model_count * percentage,
            "fewer than {percentage}% of the models need only the common features: {self}"
        );
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { model_count, common_model_count, run_count, long_run_count, .. } = self;
        write!(f, "{model_count} models, {common_model_count} with only common features; ")?;
        write!(f, "{run_count} runs, {long_run_count} long and without error; ")?;
        write!(f, "errors: {:?}", self.error_counts)
    }
}
