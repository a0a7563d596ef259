//! The sentences that accompany the tables: method, warnings and warm-up advice.

use crate::experiment::results::{Design, EARLY_END, Figure, RunLength, Scenario, Section};
use crate::experiment::statistics::compute_moments;

/// The maximum number of failures that are listed for each scenario.
const MAX_LISTED_FAILURES: usize = 5;

/// Describes the run length, warm-up, seed and confidence level. `start_times` holds the start of
/// the measured period in each successful replication, since the model's own RESET can move it.
pub(super) fn describe_design(design: &Design, start_times: &[f64]) -> String {
    let length = match design.length {
        Some(RunLength::Time(time)) => format!("Each runs to time {time}"),
        Some(RunLength::Count(count)) => format!("Each runs for a count of {count}"),
        None if design.is_driven => "Each is run by a closure".to_owned(),
        None => "Each is the model's own run".to_owned(),
    };
    let (mean_start, variance) = compute_moments(start_times.iter().copied());
    let start = match variance > 0.0 {
        true => format!("{} on average", mean_start as f32),
        false => mean_start.to_string(),
    };
    let warmup = match design.warmup {
        Some(RunLength::Count(count)) if design.length.is_some() || start_times.is_empty() => {
            format!("after a warm-up for a count of {count}")
        }
        _ if mean_start > 0.0 => format!("and is measured from time {start}"),
        Some(RunLength::Time(time)) if start_times.is_empty() => {
            format!("and is measured from time {time}")
        }
        _ => "with no warm-up".to_owned(),
    };
    // Rounded, since 100 × 0.999 is not 99.9 in binary.
    let confidence = (1e12 * design.confidence).round() / 1e10;
    format!("{length}, {warmup}. The seed is {}, and intervals are for {confidence}%.", design.seed)
}

impl Scenario {
    /// Returns the warnings that the summary prints for this scenario: growing series, early ends,
    /// unmet precision and failed replications.
    pub fn warnings(&self) -> Vec<String> {
        let (growing, failure_count) = (Vec::from_iter(self.growing()), self.failures().count());
        let mut warnings = Vec::new();
        if !growing.is_empty() {
            // The name of the population series, `transactions`, is a plural.
            let is_singular = growing.len() == 1
                && !self.iter_growing_keys().any(|key| key.is_in(Section::Population));
            let verb = if is_singular { "keeps" } else { "keep" };
            let growth = format!("{} {verb} growing", growing.join(", "));
            warnings.push(match self.is_steady() {
                true => format!("{growth}, so the results hold only for this length of run"),
                false => format!("no steady state: {growth}"),
            });
        }
        for wait in self.get_understated_waits() {
            let cause = "omits much longer waits that never ended, as in a deadlock";
            warnings.push(format!("{wait} {cause}, so it meets no target"));
        }
        let early_end = Figure::from_position(EARLY_END);
        let early_count = self.iter_values(&early_end).filter(|&value| value == 1.0).count();
        if early_count > 0 {
            warnings.push(format!(
                "{early_count} of {} replications ran out of events before their termination count",
                self.replications()
            ));
        }
        if self.is_imprecise() {
            warnings.push(format!(
                "not as precise as was asked after {} replications",
                self.replications()
            ));
        }
        if failure_count > 0 {
            warnings.push(format!(
                "{failure_count} of {} replications failed, and are in no mean",
                self.replications()
            ));
        }
        warnings
    }
}

/// Returns the warnings of `scenario`, followed by its first failures.
pub(super) fn list_notes(scenario: &Scenario) -> Vec<String> {
    let failures = scenario.failures().take(MAX_LISTED_FAILURES).map(|failure| failure.to_string());
    scenario.warnings().into_iter().chain(failures).collect()
}

/// Returns the MSER advice, or `None` if a series keeps growing or no replication succeeded.
pub(super) fn describe_warmup(scenario: &Scenario) -> Option<String> {
    let [start, _] = scenario.get_period().filter(|_| scenario.growing().next().is_none())?;
    Some(match scenario.suggested_warmup() {
        Some(time) if time <= start => "MSER suggests no longer warm-up.".to_owned(),
        Some(time) => format!("MSER suggests a warm-up to time {}.", time as f32),
        None => "The runs are too short for MSER to suggest a warm-up.".to_owned(),
    })
}
