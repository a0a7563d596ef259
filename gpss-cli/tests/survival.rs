//! Pathological models end with a report and an error, through both the macro and the command. They
//! run with the default limits, and on Linux in 2 GiB of address space.

// The macro emits its warnings as deprecations, and these models trigger many.
#![allow(deprecated)]

use std::io::Write;
use std::process::Command;

use gpss::{Experiment, Model, Replicable};

const GPSS_PATH: &str = env!("CARGO_BIN_EXE_gpss");

fn run_gpss(text: &str, flags: &[&str], expected_status: i32) -> [String; 2] {
    run_command(&mut Command::new(GPSS_PATH), text, flags, expected_status)
}

/// Runs the model `text` with `command`, asserts `expected_status`, and returns stdout and stderr.
fn run_command(
    command: &mut Command,
    text: &str,
    flags: &[&str],
    expected_status: i32,
) -> [String; 2] {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    let output = command.arg("run").arg(file.path()).args(flags).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(expected_status), "{text}\n{stderr}");
    [stdout, stderr]
}

/// Asserts that the compiled `model` and the interpreted `text` both end with `expected_status`, a
/// report, and output that matches each of `patterns`.
fn assert_run_output(mut model: impl Model, text: &str, expected_status: i32, patterns: &[&str]) {
    assert_eq!(model.run().is_ok(), expected_status == 0, "{text}");
    let explanation =
        model.explain().map(|explanation| explanation.to_string()).unwrap_or_default();
    let compiled = format!("{}{explanation}", model.report());
    drop(model);
    let interpreted = run_gpss(text, &["--seed", "0"], expected_status).concat();
    for pattern in patterns.iter().chain(&["END TIME"]) {
        let regex = regex_lite::Regex::new(pattern).unwrap();
        assert!(regex.is_match(&compiled), "no match for {pattern:?} in\n{compiled}");
        assert!(regex.is_match(&interpreted), "no match for {pattern:?} in\n{interpreted}");
    }
}

macro_rules! assert_run_output {
    ($text:tt, $status:literal, $($pattern:literal),+) => {{
        gpss::gpss! { #[gpss(lenient)] model Case = $text; }
        assert_run_output(Case::seeded(0), $text, $status, &[$($pattern),+]);
    }};
}

fn assert_experiment_output<M: Replicable>(
    create_model: fn() -> M,
    text: &str,
    expected_status: i32,
    expected: &str,
) {
    let compiled = Experiment::new(create_model).until(1e3).threads(2).run().unwrap().to_string();
    let [interpreted, _] = run_gpss(text, &["--until", "1000", "--threads", "2"], expected_status);
    assert!(
        compiled.contains(expected) && interpreted.contains(expected),
        "{compiled}\n{interpreted}"
    );
}

macro_rules! assert_experiment_output {
    ($text:tt, $status:literal, $expected:literal) => {{
        gpss::gpss! { model Case = $text; }
        assert_experiment_output(|| Case::seeded(0), $text, $status, $expected);
    }};
}

/// A single test, since the address space limit applies to the entire process.
#[test]
fn pathological_models_end_with_expected_output() {
    #[cfg(target_os = "linux")]
    rlimit::Resource::AS.set(2 << 30, 2 << 30).unwrap();
    check_unbounded_queue();
    check_zero_time_loops();
    check_deadlock();
    check_invalid_delays();
    check_large_numbers();
    check_run_until();
    check_failed_replication();
    if cfg!(target_os = "linux") {
        check_memory_exhaustion();
    }
}

fn check_unbounded_queue() {
    assert_run_output!(
        "GENERATE 1 \n QUEUE Line \n SEIZE Desk \n ADVANCE 1E9 \n TERMINATE 1 \n START 1",
        3,
        "transactions exceeds `capacity` .1048576.",
        "highest count is the QUEUE",
        "LINE +1048575 "
    );
    assert_experiment_output!(
        "GENERATE 2,1 \n QUEUE Line \n SEIZE Desk \n DEPART Line \n ADVANCE 3,1 \n RELEASE Desk \n TERMINATE",
        0,
        "queues.LINE, transactions keep growing"
    );
}

fn check_zero_time_loops() {
    assert_run_output!(
        "GENERATE 1 \n MARK \n Top SAVEVALUE Laps+,1 \n TEST L X$Laps,0,Top \n TERMINATE 1 \n START 1",
        3,
        "zero-time loop: .+\n  the loop contains the SAVEVALUE on line .+\n  the loop contains the TEST on line .+($|\n  = help)"
    );
    assert_run_output!(
        "PROCEDURE Spin() WHILE (1) DO Laps = 1; \n GENERATE 1 \n PLUS (Spin()) \n TERMINATE 1 \n START 1",
        3,
        "PLUS.*zero-time loop"
    );
    assert_run_output!(
        "GENERATE 0 \n TERMINATE \n GENERATE 1 \n TERMINATE 1 \n START 1",
        3,
        "zero-time loop: .+\n  the loop contains the GENERATE on line .+\n  the loop contains the TERMINATE"
    );
    assert_run_output!(
        "GENERATE ,,,1000000 \n ADVANCE 1 \n TERMINATE 1 \n START 1000000",
        0,
        "TERMINATE +1000000 "
    );
}

fn check_deadlock() {
    assert_run_output!(
        "GENERATE ,,,1 \n SEIZE Fork \n ADVANCE 1 \n SEIZE Knife \n TERMINATE 1
         GENERATE ,,,1 \n SEIZE Knife \n ADVANCE 1 \n SEIZE Fork \n TERMINATE 1 \n START 2",
        3,
        "transaction 1 .* waits for facility KNIFE, which transaction 2 owns",
        "transaction 2 .* waits for facility FORK, which transaction 1 owns"
    );
}

fn check_invalid_delays() {
    assert_run_output!(
        "GENERATE 1 \n ADVANCE (AC1-2) \n TERMINATE 1 \n START 1",
        3,
        "ADVANCE.*a delay of -1 "
    );
    assert_run_output!(
        "GENERATE 1 \n ADVANCE (SQR(AC1-2)) \n TERMINATE 1 \n START 1",
        3,
        "ADVANCE.*time 1:"
    );
    assert_run_output!(
        "GENERATE 10 \n ADVANCE (1E308#AC1) \n TERMINATE 1 \n START 1",
        3,
        "ADVANCE.*result overflows"
    );
    assert_run_output!(
        "GENERATE 1E308 \n ADVANCE 1E308 \n TERMINATE 1 \n START 1",
        3,
        "overflows the clock"
    );
    assert_run_output!(
        "GENERATE 1E17,,,1 \n Top ADVANCE 1 \n TRANSFER ,Top \n START 1",
        3,
        "a delay of 1 is below the floating-point resolution"
    );
}

fn check_large_numbers() {
    assert_run_output!(
        "GENERATE 1 \n SPLIT (2000000000#AC1) \n TERMINATE 1 \n START 1",
        3,
        "SPLIT.*exceeds `capacity`",
        "SPLIT +1 +1 "
    );
    assert_run_output!(
        "GENERATE 1 \n SEIZE 2000000000 \n RELEASE 2000000000 \n TERMINATE 1 \n START 7",
        0,
        "2000000000 +7 "
    );
    assert_run_output!(
        "GENERATE 1 \n SAVEVALUE (XN1#1000),1 \n TERMINATE \n START 1",
        3,
        "increase `entities`"
    );
    assert_run_output!(
        "GENERATE 1 \n SAVEVALUE (AC1#1E12),1 \n TERMINATE \n START 1",
        3,
        "to 2147483647"
    );
}

fn check_run_until() {
    gpss::gpss! { model Ticks = "GENERATE 10 \n QUEUE Line \n ADVANCE 99 \n DEPART Line \n TERMINATE"; }
    let mut ticks = Ticks::seeded(0);
    ticks.run_until(25.0).unwrap();
    assert_eq!((ticks.clock(), ticks.queues().line.average_content()), (25.0, 0.8));
    let text = "GENERATE 10 \n QUEUE Line \n ADVANCE 99 \n DEPART Line \n TERMINATE";
    let [csv, _] = run_gpss(text, &["--until", "25", "--format", "csv"], 0);
    assert!(csv.contains("end_time,25.0,") && csv.contains("average_content,0.8,"), "{csv}");
}

fn check_failed_replication() {
    assert_experiment_output!(
        "GENERATE 900 \n ADVANCE (RN1-100) \n TERMINATE",
        3,
        "of 30 replications failed, and are in no mean\nreplication"
    );
}

fn check_memory_exhaustion() {
    assert_run_output!(
        "GENERATE ,,,200000000 \n ASSIGN (XN1@50+1),1 \n LINK 1,FIFO \n START 1",
        3,
        "increase `capacity`"
    );
    // The first case exhausts memory for transactions, and the second for parameters.
    for (block, capacity) in [("MARK", "200000000"), ("ASSIGN (XN1@50+1),1", "600000")] {
        let model = format!("GENERATE ,,,200000000 \n {block} \n LINK 1,FIFO \n START 1");
        let mut limited_shell = Command::new("sh");
        limited_shell.args(["-c", r#"ulimit -v 400000 && exec "$0" "$@""#, GPSS_PATH]);
        let [_, stderr] = run_command(&mut limited_shell, &model, &["--capacity", capacity], 3);
        assert!(stderr.contains("memory allocation failed"), "{stderr}");
    }
}
