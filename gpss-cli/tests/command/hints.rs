//! Flag hints and exit statuses depend on the kind of an error, and not on any text in it.

use crate::{TestDirectory, run_model, split_arguments};

const HINT_PREFIX: &str = "on the command line, use";

#[test]
fn error_in_included_file_named_like_a_flag_is_a_model_error() {
    let directory =
        TestDirectory::with_files(&[("m.gps", "INCLUDE \"--a.gps\""), ("--a.gps", "GENERAT 1")]);
    directory.run_gpss(&["run", "m.gps"]).assert_status(1).assert_stderr_contains("--a.gps:1");
}

#[test]
fn error_is_a_usage_error_only_if_the_model_has_none() {
    let flags = ["--then", "STRAT 1"];
    run_model("GENERATE 1\nTERMINATE 1", &flags)
        .assert_status(2)
        .assert_stderr_contains("at --then:1");
    run_model("GENERATE 1\nTERMINAT 1", &flags)
        .assert_status(1)
        .assert_stderr_contains("at m.gps:2");
}

#[test]
fn run_limit_errors_suggest_their_flags() {
    for (blocks, flags, expected) in [
        ("ADVANCE 100", "--capacity 5", "--capacity N"),
        ("SAVEVALUE XN1,1", "--entities 5", "--entities N"),
        ("Top TEST E X1,1,Top", "--instant-steps 100", "--instant-steps N"),
    ] {
        let model = format!("GENERATE 1\n{blocks}\nTERMINATE 1\nSTART 1000");
        let output = run_model(&model, &split_arguments(flags)).assert_status(3);
        output.assert_stderr_contains(&format!("{HINT_PREFIX} `{expected}`"));
    }
}

#[test]
fn utf16_without_byte_order_mark_suggests_encoding_flag() {
    let directory = TestDirectory::with_files(&[]);
    let code_units = "GENERATE 1\nTERMINATE 1\nSTART 1".encode_utf16();
    directory.write_file("m.gps", Vec::from_iter(code_units.flat_map(u16::to_le_bytes)));
    let output = directory.run_gpss(&["check", "m.gps"]).assert_status(1);
    output.assert_stdout_contains(&format!("{HINT_PREFIX} `--encoding utf-16le`"));
    directory.run_gpss(&["check", "m.gps", "--encoding", "utf-16le"]).assert_status(0);
}

#[test]
fn option_name_in_a_message_does_not_cause_a_hint() {
    for (model, expected_status) in [
        ("INCLUDE \"capacity\"", 1),
        ("GENERATE 1\nOPEN (\"capacity\")\nREAD 1\nTERMINATE 1\nSTART 1", 3),
    ] {
        let output = run_model(model, &[])
            .assert_status(expected_status)
            .assert_stderr_contains("`capacity`");
        assert!(!output.stderr.contains(HINT_PREFIX), "{}", output.stderr);
    }
}
