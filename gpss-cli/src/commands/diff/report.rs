//! Parses the text of a report into sections, and compares two reports.

use regex_lite::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

const TIMES_SECTION: &str = "START TIME";
const HEADING_PATTERN: &str = concat!(
    r"^\s*(START\sTIME|NAME|LABEL|FACILITY|QUEUE|STORAGE|TABLE|USER\sCHAIN|XACT\sGROUP",
    r"|NUMERIC\sGROUP|LOGICSWITCH|SAVEVALUE|MATRIX|CEC|FEC)",
    r"\s+(?:END\sTIME|VALUE|LOC|ENTRIES|MAX|CAP\.|MEAN|SIZE|GROUP\sSIZE|RETRY|XN)(?:\s|$)",
);
/// The fields of a transaction on an event chain, up to its parameters.
const TRANSACTION_PATTERN: &str = r"^(\s*\d+(?:\s+-?[\d.]+){5})(?:\s|$)";
/// After this timeout the diff is still complete, but no longer minimal.
const ALIGNMENT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(1);

/// The sections of a report, as pairs of a name and lines. The first line is the heading.
#[derive(Debug, Default)]
pub(super) struct ParsedReport(Vec<(String, Vec<String>)>);

/// A pair of differing lines. A side is `None` if that report has no counterpart.
#[derive(Debug)]
pub(super) struct Difference {
    pub(super) section: String,
    pub(super) saved: Option<String>,
    pub(super) computed: Option<String>,
}

pub(super) struct ReportParser {
    heading: Regex,
    transaction: Regex,
    /// True to compare whitespace-separated fields, and ignore column positions.
    is_loose: bool,
}

/// Returns the fields of `line`, joined by single spaces.
fn normalize_whitespace(line: &str) -> String {
    // GPSS Studio omits the `_` of an open-ended table class.
    line.split_whitespace().filter(|&field| field != "_").collect::<Vec<_>>().join(" ")
}

/// GPSS Studio prints the parameter values 3.000 and 1.250 as 3 and 1,25.
fn trim_trailing_zeros(line: &str) -> String {
    match line.rsplit_once(['.', ',']) {
        Some((integer, fraction)) if fraction.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("{integer}.{fraction}").trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        _ => line.to_owned(),
    }
}

/// Returns the number of decimals that the reports in `text` were saved with: 3 or 6.
pub(super) fn count_decimals(text: &str) -> usize {
    let has_six = |field: &str| {
        field.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 6)
            && field.parse::<f64>().is_ok()
    };
    // A line with one field is the value of a SHOW, and no row of a report.
    let mut rows =
        text.lines().map(str::split_whitespace).filter(|fields| fields.clone().nth(1).is_some());
    if rows.any(|mut fields| fields.any(has_six)) { 6 } else { 3 }
}

/// Returns true if `saved` differs from `computed` only in last digits for which the value in
/// `precise` is halfway between the two. Rounding error decides such a digit.
fn is_rounding_tie(saved: &str, computed: &str, precise: &str) -> bool {
    let [saved_fields, computed_fields, precise_fields] =
        [saved, computed, precise].map(|line| Vec::from_iter(line.split_whitespace()));
    let is_tie = |index: usize| {
        let [saved, computed, precise] = [&saved_fields, &computed_fields, &precise_fields]
            .map(|fields| fields.get(index)?.parse::<f64>().ok());
        let unit = 0.1f64.powi(computed_fields[index].split_once('.')?.1.len() as i32);
        Some(
            (saved? - computed?).abs() < 1.5 * unit
                && (f64::midpoint(saved?, computed?) - precise?).abs() < 1e-9,
        )
    };
    let mut differing = (0..saved_fields.len())
        .filter(|&index| saved_fields[index] != computed_fields[index])
        .peekable();
    saved.len() == computed.len()
        && saved_fields.len() == computed_fields.len()
        && differing.peek().is_some()
        && differing.all(|index| is_tie(index) == Some(true))
}

impl ReportParser {
    pub(super) fn new(is_loose: bool) -> Self {
        let compile_pattern = |pattern| Regex::new(pattern).expect("the patterns are constants");
        Self {
            heading: compile_pattern(HEADING_PATTERN),
            transaction: compile_pattern(TRANSACTION_PATTERN),
            is_loose,
        }
    }

    /// Returns the reports in `text`, without their titles, dates and empty lines.
    pub(super) fn parse_reports(&self, text: &str) -> Vec<ParsedReport> {
        let (mut reports, mut is_in_section) = (Vec::<ParsedReport>::new(), false);
        // A report that has been through a word processor has no-break spaces.
        for line in text.replace('\u{A0}', " ").lines().map(str::trim_end) {
            if line.contains("Simulation Report") {
                is_in_section = false;
            } else if let Some(heading) = self.heading.captures(line) {
                let name = normalize_whitespace(&heading[1]);
                if reports.is_empty() || name == TIMES_SECTION {
                    reports.push(ParsedReport::default());
                }
                if let Some(report) = reports.last_mut()
                    && report.0.last().is_none_or(|(last, _)| *last != name)
                {
                    report.0.push((name, Vec::new()));
                }
                is_in_section = true;
            }
            if let Some((_, lines)) = reports.last_mut().and_then(|report| report.0.last_mut())
                && is_in_section
                && !line.is_empty()
            {
                lines.push(line.to_owned());
            }
        }
        for (name, lines) in reports.iter_mut().flat_map(|report| &mut report.0) {
            if matches!(name.as_str(), "CEC" | "FEC") {
                *lines = self.sort_parameters(lines);
            }
            if self.is_loose {
                lines.iter_mut().for_each(|line| *line = normalize_whitespace(line));
            }
        }
        reports
    }

    /// Returns the `lines` of an event chain as each transaction followed by its sorted parameters,
    /// since their order is not significant.
    fn sort_parameters(&self, lines: &[String]) -> Vec<String> {
        let mut chain: Vec<(&str, Vec<String>)> = Vec::new();
        for line in lines {
            let row = self.transaction.captures(line).and_then(|row| row.get(1));
            let row =
                row.map_or(if chain.is_empty() { line.as_str() } else { "" }, |row| row.as_str());
            // GPSS Studio repeats the transaction for every parameter.
            let is_repeat = chain.last().is_some_and(|(last, parameters)| {
                self.is_loose
                    && !parameters.is_empty()
                    && normalize_whitespace(last) == normalize_whitespace(row)
            });
            if !row.is_empty() && !is_repeat {
                chain.push((row, Vec::new()));
            }
            let rest = " ".repeat(row.len()) + &line[row.len()..];
            if let Some((_, parameters)) = chain.last_mut().filter(|_| !rest.trim().is_empty()) {
                parameters.push(if self.is_loose {
                    normalize_whitespace(&trim_trailing_zeros(&rest))
                } else {
                    rest
                });
            }
        }
        let rows = chain.into_iter().flat_map(|(row, mut parameters)| {
            parameters.sort();
            [row.to_owned()].into_iter().chain(parameters)
        });
        rows.collect()
    }
}

impl ParsedReport {
    pub(super) fn get_section_names(&self) -> Vec<&str> {
        self.0.iter().map(|(name, _)| name.as_str()).collect()
    }

    fn get_section_lines(&self, section: &str) -> &[String] {
        self.0.iter().find(|(name, _)| name == section).map_or(&[], |(_, lines)| lines)
    }

    /// Returns the number of fields in the START TIME row that are equal in `self` and `other`.
    pub(super) fn count_equal_time_fields(&self, other: &Self) -> usize {
        let [own, other] = [self, other].map(|report| {
            report
                .get_section_lines(TIMES_SECTION)
                .iter()
                .skip(1)
                .flat_map(|line| line.split_whitespace())
        });
        own.zip(other).filter(|(own, other)| own == other).count()
    }

    /// Returns the lines that differ from `computed`. Only the sections of `self` are compared, since
    /// GPSS World's settings can omit any section. `precise` is `computed` with more decimals.
    pub(super) fn find_differences(&self, computed: &Self, precise: &Self) -> Vec<Difference> {
        let (mut differences, deadline) =
            (Vec::new(), std::time::Instant::now() + ALIGNMENT_TIMEOUT);
        for (section, old) in &self.0 {
            let new = computed.get_section_lines(section);
            let changes = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline));
            for change in changes.iter().filter(|change| change.tag() != DiffTag::Equal) {
                let (old, new) = (&old[change.old_range()], &new[change.new_range()]);
                let precise =
                    precise.get_section_lines(section).get(change.new_range()).unwrap_or_default();
                let is_different =
                    |&index: &usize| match (old.get(index), new.get(index), precise.get(index)) {
                        (Some(old), Some(new), Some(precise)) => {
                            !is_rounding_tie(old, new, precise)
                        }
                        _ => true,
                    };
                differences.extend((0..old.len().max(new.len())).filter(is_different).map(
                    |index| Difference {
                        section: section.clone(),
                        saved: old.get(index).cloned(),
                        computed: new.get(index).cloned(),
                    },
                ));
            }
        }
        differences
    }
}
