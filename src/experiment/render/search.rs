//! The sentences that report a search.

use std::fmt;
use std::ops::Bound;

use super::summary::Summary;
use crate::experiment::results::{Scenario, Search, Target};

/// Returns the values of each swept input. The elements of an array are one entry, under its name,
/// if they are swept in order from the first.
pub(super) fn group_values(scenario: &Scenario) -> Vec<(&str, Vec<f64>)> {
    let mut groups: Vec<(&str, Vec<f64>)> = Vec::new();
    for (input, value) in scenario.setting() {
        match groups.last_mut() {
            Some((array, values)) if input == format!("{array}[{}]", values.len() + 1) => {
                values.push(value)
            }
            _ => groups.push((input.strip_suffix("[1]").unwrap_or(input), vec![value])),
        }
    }
    groups
}

/// Formats as `wait<15`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds =
            [('>', self.range.0), ('<', self.range.1)].map(|(relation, bound)| match bound {
                Bound::Included(limit) => Some(format!("{}{relation}={limit}", self.statistic)),
                Bound::Excluded(limit) => Some(format!("{}{relation}{limit}", self.statistic)),
                Bound::Unbounded => None,
            });
        f.write_str(&Vec::from_iter(bounds.into_iter().flatten()).join(" and "))
    }
}

impl Search {
    /// Returns the outcome formatted for reading, as text or as an HTML page.
    pub fn summary(&self) -> Summary<'_> {
        self.results.summary().with_search(self)
    }

    pub(super) fn describe_outcome(&self) -> String {
        let Self { cost, setting_count, replication_count, rejected_count, .. } = self;
        let targets = Vec::from_iter(self.targets.iter().map(Target::to_string)).join(" and ");
        let groups =
            self.results.scenarios().iter().flat_map(group_values).map(|(input, values)| {
                format!("{input} = {}", Vec::from_iter(values.iter().map(f64::to_string)).join(","))
            });
        let (setting, cost) = (Vec::from_iter(groups).join("; "), crate::Value::Number(*cost));
        let conclusion = match self.is_confirmed {
            true => format!("The cheapest setting found with {targets} costs {cost}:"),
            false => format!(
                "No setting was found that is sure to have {targets}. The statistics are those of:"
            ),
        };
        let rejections = match rejected_count {
            0 => String::new(),
            1 => ", which rejected 1 earlier candidate".to_owned(),
            _ => format!(", which rejected {rejected_count} earlier candidates"),
        };
        format!(
            "{conclusion}\n{setting}\nThe search ran {setting_count} settings on the same {replication_count} seeds. These results are from fresh seeds{rejections}."
        )
    }
}

impl fmt::Display for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}
