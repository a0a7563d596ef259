//! `check`, `diff`, `text`, `graph` and `plan`.

use serde_json::json;

use crate::{SHOP_MODEL, TestDirectory};

/// Returns `text` in GPSS World's binary format: `header`, then RTF.
fn encode_binary_file(header: [u8; 4], text: &str) -> Vec<u8> {
    [&header, &b"\0\0{\\rtf1 "[..], text.replace('\n', "\\par ").as_bytes(), b"}\0"].concat()
}

#[test]
fn check_is_strict_by_default() {
    let model = "GENERATE 1\nTEST E 1,1,Nowhere\nTERMINATE 1\nSTART 1";
    let directory = TestDirectory::with_files(&[("m.gps", model)]);
    let run_check = |flags: &[&str]| directory.run_gpss(&[&["check", "m.gps"], flags].concat());
    run_check(&[]).assert_status(1).assert_stdout_contains("error[undefined_label]");
    run_check(&["--lenient"]).assert_status(0).assert_stdout_contains("warning[undefined_label]");
    run_check(&["--lenient", "--deny", "undefined_label"]).assert_status(1);
    assert_eq!(run_check(&["--allow", "undefined_label"]).assert_status(0).stdout, "");
    let diagnostic = run_check(&["--format", "json"]).assert_status(1).parse_json();
    assert_eq!(diagnostic["start"], json!({ "line": 2, "column": 12 }));
    assert_eq!(diagnostic["end"], json!({ "line": 2, "column": 19 }));
    directory
        .run_gpss(&["run", "m.gps"])
        .assert_status(0)
        .assert_stderr_contains("warning[undefined_label]");
}

#[test]
fn invalid_utf8_error_suggests_encoding_flag() {
    let directory = TestDirectory::with_files(&[]);
    directory.write_file("m.gps", b"GENERATE 1\nQUEUE \xC7\xC0\xCB\nTERMINATE 1\nSTART 1");
    directory
        .run_gpss(&["run", "m.gps"])
        .assert_status(1)
        .assert_stderr_contains("--encoding windows-1251");
    directory
        .run_gpss(&["run", "m.gps", "--encoding", "windows-1251"])
        .assert_status(0)
        .assert_stdout_contains("ЗАЛ");
}

#[test]
fn diff_distinguishes_matching_and_differing_reports() {
    let directory = TestDirectory::with_files(&[("m.gps", SHOP_MODEL)]);
    let report = directory.run_gpss(&["run", "m.gps", "--start", "3"]).stdout;
    let dated = report.replace("Report - m\n", "Report - Untitled 1.1\n\n  Monday, May 4, 2020\n");
    directory.write_file("r.gpr", encode_binary_file([0x43, 0x1F, 0, 0], &dated));
    directory.write_file("pasted.txt", report.replace("  ", " "));
    let run_diff =
        |report, flags: &[&str]| directory.run_gpss(&[&["diff", "m.gps", report], flags].concat());
    run_diff("r.gpr", &["--start", "3"])
        .assert_status(0)
        .assert_stdout_contains("r.gpr is a report of m.gps");
    run_diff("r.gpr", &["--then", "START 3\nSTART 1"]).assert_status(0);
    run_diff("r.gpr", &["--start", "4"])
        .assert_status(4)
        .assert_stdout_contains("34.000")
        .assert_stdout_contains("44.000");
    run_diff("r.gpr", &[]).assert_status(1).assert_stderr_contains("--start N");
    run_diff("pasted.txt", &["--start", "3"]).assert_status(4).assert_stdout_contains("--loose");
    run_diff("pasted.txt", &["--start", "3", "--loose"]).assert_status(0);
    run_diff("m.gps", &["--start", "3"])
        .assert_status(2)
        .assert_stderr_contains("contains no report");
}

#[test]
fn text_decodes_a_binary_model() {
    let (directory, bytes) =
        (TestDirectory::with_files(&[]), encode_binary_file([0xD2, 7, 0, 0], SHOP_MODEL));
    directory.write_file("m.gps", &bytes);
    directory.write_file("truncated.gps", &bytes[..30]);
    assert_eq!(directory.run_gpss(&["text", "m.gps"]).assert_status(0).stdout, SHOP_MODEL);
    directory
        .run_gpss(&["text", "truncated.gps"])
        .assert_status(1)
        .assert_stderr_contains("corrupt or truncated");
}

#[test]
fn graph_labels_edges_and_escapes_strings() {
    let model = "GENERATE 1\nBack SAVEVALUE 1,\"<b>\\\"\nTRANSFER .5,,Back\nTERMINATE 1";
    let directory = TestDirectory::with_files(&[("m.gps", model)]);
    let dot = directory.run_gpss(&["graph", "m.gps"]).assert_status(0);
    dot.assert_stdout_contains(r#"SAVEVALUE 1,\"<b>\\\"""#)
        .assert_stdout_contains(r#"2 -> 1 [ label = "jump""#);
    let mermaid = directory.run_gpss(&["graph", "m.gps", "--format", "mermaid"]).assert_status(0);
    mermaid
        .assert_stdout_contains("1,#34;#60;b#62;#92;#34;\"]")
        .assert_stdout_contains("b3 -->|jump| b2")
        .assert_stdout_contains("b3 --> b4");
}

#[test]
fn plan_prints_the_layout_that_the_macro_uses() {
    let plan = TestDirectory::with_files(&[("m.gps", SHOP_MODEL)]).run_gpss(&["plan", "m.gps"]);
    plan.assert_status(0)
        .assert_stdout_contains("mechanisms: a pool of event slots, linked ties\n");
}
