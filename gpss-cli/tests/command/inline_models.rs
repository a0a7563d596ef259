//! Runs a model that a test writes on one line.

use crate::{CommandOutput, TestDirectory};

/// Runs the model whose `lines` are separated by `|`.
pub(crate) fn run_lines(lines: &str, flags: &[&str]) -> CommandOutput {
    let directory = TestDirectory::with_files(&[
        ("m.gps", &lines.replace('|', "\n")),
        ("tail.gps", " START 1"),
    ]);
    directory.run_gpss(&[&["run", "m.gps"], flags].concat())
}

/// Asserts that the run succeeds, and that its CSV has each of `expected_fields`.
#[track_caller]
pub(crate) fn assert_csv_fields(lines: &str, flags: &[&str], expected_fields: &[&str]) {
    let output = run_lines(lines, &[flags, &["--format", "csv"]].concat());
    assert_eq!(output.status, Some(0), "{output:?}");
    for fields in expected_fields {
        assert!(output.stdout.contains(fields), "no {fields} in\n{}", output.stdout);
    }
}

#[track_caller]
pub(crate) fn assert_error(lines: &str, flags: &[&str], expected_message: &str) {
    let output = run_lines(lines, flags);
    assert!(
        matches!(output.status, Some(1 | 2)) && output.stderr.contains(expected_message),
        "{output:?}"
    );
}
