//! `gpss diff`: compares a saved report with the reports that a model produces.

mod report;

use std::cell::RefCell;
use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{Sender, channel};

use gpss::Report;
use gpss_compiler::Encoding;

use crate::args::run::RunArgs;
use crate::commands::diff::report::{Difference, ParsedReport, ReportParser, count_decimals};
use crate::commands::run::run_model;
use crate::failure::{CommandResult, ExitStatus};
use crate::load::read_source;
use crate::output::run::RunOutput;
use crate::output::sink::ResultSink;
use crate::output::terminal::{print_text, report_failure};
use crate::paths::{get_display_name, is_stdin};

const MAX_SHOWN_DIFFERENCES: usize = 10;
/// Enough decimals to tell whether a printed value is on a rounding tie.
const PRECISE_DECIMALS: usize = 9;

/// Sends the text of each report to a channel.
struct ReportCollector {
    /// The lines of the saved text, without those that the model has written to its journal.
    saved_lines: Rc<RefCell<HashSet<String>>>,
    /// Receives each report with `decimals`, and with [`PRECISE_DECIMALS`].
    sender: Sender<[String; 2]>,
    decimals: usize,
}

impl ResultSink for ReportCollector {
    fn write_report(&mut self, report: Report<'_>) -> io::Result<()> {
        self.sender
            .send([self.decimals, PRECISE_DECIMALS].map(|decimals| format!("{report:#.decimals$}")))
            .map_err(io::Error::other)
    }

    fn write_journal_line(&mut self, line: &str) -> io::Result<()> {
        self.saved_lines.borrow_mut().remove(line);
        Ok(())
    }
}

/// Runs the model at `model_path`, and compares its reports with those at `report_path`.
pub(super) fn diff_report(
    model_path: &Path,
    report_path: &Path,
    is_loose: bool,
    report_encoding: Option<Encoding>,
    mut run_args: RunArgs,
) -> CommandResult {
    if is_stdin(model_path) && is_stdin(report_path) {
        return Err(ExitStatus::InvalidUsage.with_message("only one of the two files can be `-`"));
    }
    // With `--seed`, the saved report is one that `gpss run --seed` printed.
    run_args.mode_args.gpss_world = run_args.mode_args.seed.is_none();
    let [model_name, report_name] = [model_path, report_path].map(get_display_name);
    let encoding = report_encoding.or(run_args.source_args.encoding).unwrap_or_default();
    let saved_text = read_source(report_path, encoding)?.text;
    let decimals = count_decimals(&saved_text);
    // The column widths of GPSS World's six-decimal setting are not known.
    let parser = ReportParser::new(is_loose || decimals != 3);
    if parser.parse_reports(&saved_text).is_empty() {
        let message =
            format!("{report_name} contains no report; the argument order is MODEL REPORT");
        return Err(ExitStatus::InvalidUsage.with_message(message));
    }
    let (sender, receiver) = channel();
    let saved_lines = Rc::new(RefCell::new(saved_text.lines().map(str::to_owned).collect()));
    let output = RunOutput::new_shared(Box::new(ReportCollector {
        saved_lines: Rc::clone(&saved_lines),
        sender,
        decimals,
    }));
    let failure_status =
        run_model(model_path, &run_args, &output).err().as_ref().map(report_failure);
    let computed_reports: Vec<_> = receiver
        .try_iter()
        .flat_map(|[text, precise]| {
            std::iter::zip(parser.parse_reports(&text), parser.parse_reports(&precise))
        })
        .collect();
    if computed_reports.is_empty() || failure_status == Some(ExitStatus::Interrupted) {
        let message = format!("{model_name} prints no report");
        return failure_status.ok_or(ExitStatus::InvalidModel.with_message(message));
    }
    // The saved output of `gpss run` has the journal between its reports.
    let report_lines = saved_text.lines().filter(|&line| saved_lines.borrow().contains(line));
    let saved_reports = parser.parse_reports(&Vec::from_iter(report_lines).join("\n"));
    let differences: Vec<_> = saved_reports
        .iter()
        .flat_map(|saved| diff_closest_report(saved, &computed_reports))
        .collect();
    // GPSS World also reports after an error stop, so the report of a failed run can be a match.
    let (status, text) = if differences.is_empty() {
        let sections: String = saved_reports
            .iter()
            .map(|saved| format!("compared: {}\n", saved.get_section_names().join(", ")))
            .collect();
        (ExitStatus::Success, format!("{report_name} is a report of {model_name}\n{sections}"))
    } else {
        let details = format_differences(&differences);
        let text = format!("{report_name} differs from the report of {model_name}\n{details}");
        (failure_status.unwrap_or(ExitStatus::ReportsDiffer), text)
    };
    Ok(print_text(&text)
        .map_or_else(|error| status.max(report_failure(&error.into())), |()| status))
}

/// Returns the differences between `saved` and the candidate whose START TIME row is closest to its
/// own. A tie goes to a candidate with no differences, or else to the last.
fn diff_closest_report(
    saved: &ParsedReport,
    candidates: &[(ParsedReport, ParsedReport)],
) -> Vec<Difference> {
    let get_score = |(candidate, _): &(ParsedReport, _)| saved.count_equal_time_fields(candidate);
    let max_score = candidates.iter().map(get_score).max();
    let closest = candidates.iter().filter(|candidate| Some(get_score(candidate)) == max_score);
    closest
        .map(|(candidate, precise)| saved.find_differences(candidate, precise))
        .max_by_key(Vec::is_empty)
        .unwrap_or_default()
}

fn format_differences(differences: &[Difference]) -> String {
    let (mut text, mut section) = (String::new(), "");
    for difference in differences.iter().take(MAX_SHOWN_DIFFERENCES) {
        if std::mem::replace(&mut section, &difference.section) != difference.section {
            text += &format!("{section}\n");
        }
        for (side, line) in [("saved", &difference.saved), ("model", &difference.computed)] {
            text.extend(line.iter().map(|line| format!("  {side} |{line}\n")));
        }
    }
    if differences.len() > MAX_SHOWN_DIFFERENCES {
        text += &format!("and {} more\n", differences.len() - MAX_SHOWN_DIFFERENCES);
    }
    if differences
        .iter()
        .filter_map(|difference| difference.saved.as_ref())
        .any(|line| line.contains(char::REPLACEMENT_CHARACTER))
    {
        text += "the saved report is not in the encoding that it was read in; specify `--report-encoding`\n";
    }
    if differences.iter().any(is_whitespace_only) {
        text += "some lines differ only in whitespace, which `--loose` ignores\n";
    }
    text
}

fn is_whitespace_only(difference: &Difference) -> bool {
    let lines = difference.saved.as_ref().zip(difference.computed.as_ref());
    lines.is_some_and(|(saved, computed)| saved.split_whitespace().eq(computed.split_whitespace()))
}
