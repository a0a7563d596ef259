//! The restrictions on an untrusted model: terminal output and file access.

use crate::{CommandOutput, ENDLESS_MODEL, SHOP_MODEL, TestDirectory, run_model_as_json};

#[test]
fn control_characters_are_escaped_in_every_format() {
    let text = "a\u{1b}[2J\u{9b}\u{7}";
    let model = format!("GENERATE 1\nSAVEVALUE 1,\"{text}\"\nTERMINATE 1\nSTART 1\nSHOW X1");
    let invalid_model = format!("INCLUDE \"{text}\"");
    let directory = TestDirectory::with_files(&[("m.gps", &model), ("b.gps", &invalid_model)]);
    for line in [
        "run m.gps b.gps --trace",
        "run m.gps b.gps --format csv",
        "run m.gps b.gps --format json",
        "check b.gps",
        "check b.gps --format json",
        "graph m.gps",
        "graph m.gps --format mermaid",
    ] {
        let CommandOutput { stdout, stderr, .. } =
            directory.run_gpss(&line.split(' ').collect::<Vec<_>>());
        assert!(stdout.contains("2J"), "{line}: {stdout}");
        assert!(!(stdout + &stderr).contains(['\u{1b}', '\u{9b}', '\u{7}']), "{line}");
    }
    assert_eq!(run_model_as_json(&model, &[])["journal"][0], text);
}

#[test]
fn include_is_restricted_to_the_sandbox() {
    let directory = TestDirectory::with_files(&[
        ("shop.txt", SHOP_MODEL),
        ("in/m.gps", "INCLUDE \"../shop.txt\"\nSTART 1"),
    ]);
    directory
        .run_gpss(&["run", "in/m.gps"])
        .assert_status(1)
        .assert_stderr_contains("--reach DIRECTORY");
    directory
        .run_gpss(&["check", "in/m.gps"])
        .assert_status(1)
        .assert_stdout_contains("outside the model's directory");
    directory
        .run_gpss(&["run", "in/m.gps", "--reach", "."])
        .assert_status(0)
        .assert_stdout_contains("14.000");
}

#[test]
fn data_streams_are_restricted_to_the_sandbox() {
    let create_model =
        |name| format!("GENERATE 1\nOPEN (\"{name}\")\nWRITE \"x\"\nCLOSE\nTERMINATE 1\nSTART 1");
    let directory = TestDirectory::with_files(&[
        ("in/inside.gps", &create_model("inside.txt")),
        ("in/outside.gps", &create_model("../outside.txt")),
        ("in/setup.gps", "SHOW Open(1,\"../outside.txt\")\nGENERATE 1\nTERMINATE 1\nSTART 1"),
    ]);
    let exists = |name| directory.get_path(name).exists();
    directory.run_gpss(&["run", "in/inside.gps"]).assert_status(0);
    directory
        .run_gpss(&["run", "in/outside.gps"])
        .assert_status(3)
        .assert_stderr_contains("--reach DIRECTORY");
    directory
        .run_gpss(&["run", "in/setup.gps"])
        .assert_status(3)
        .assert_stderr_contains("outside the model's directory");
    assert!(exists("in/inside.txt") && !exists("outside.txt"));
    directory.run_gpss(&["run", "in/outside.gps", "--reach", "."]).assert_status(0);
    assert!(exists("outside.txt"));
}

#[test]
fn putpic_truncates_its_file_and_is_restricted_to_the_sandbox() {
    let create_model = |name| {
        let cards = " INTEGER &I\n GENERATE 1.5\n TERMINATE 1\n DO &I=1,2\n START 1,NP";
        format!("OUT FILEDEF '{name}'\n{cards}\n PUTPIC FILE=OUT,(AC1)\nat *.*\n ENDDO")
    };
    let directory = TestDirectory::with_files(&[
        ("in/inside.gps", &create_model("inside.txt")),
        ("in/inside.txt", "from an earlier run, and longer"),
        ("in/outside.gps", &create_model("../outside.txt")),
    ]);
    let read_file = |name| std::fs::read_to_string(directory.get_path(name)).ok();
    directory.run_gpss(&["run", "in/inside.gps", "--dialect", "h"]).assert_status(0);
    directory
        .run_gpss(&["run", "in/outside.gps", "--dialect", "h"])
        .assert_status(3)
        .assert_stderr_contains("--reach DIRECTORY");
    assert_eq!(
        (read_file("in/inside.txt").unwrap().as_str(), read_file("outside.txt")),
        ("at 1.5\nat 3.0\n", None)
    );
    directory
        .run_gpss(&["run", "in/outside.gps", "--dialect", "h", "--start", "7"])
        .assert_status(0)
        .assert_stdout_contains("10.500");
}

#[test]
fn closed_pipe_ends_the_run_with_success_and_no_message() {
    let model = format!("SHOW 1\n{ENDLESS_MODEL}");
    let directory = TestDirectory::with_files(&[("m.gps", &model)]);
    for format in ["text", "csv"] {
        let (_, writer) = std::io::pipe().unwrap();
        let flags = ["--format", format, "--allow", "endless_run", "--timeout", "60"];
        let output = directory.build_command(&["run", "m.gps"]).args(flags).stdout(writer).output();
        assert_eq!(CommandOutput::from(output.unwrap()).assert_status(0).stderr, "");
    }
}
