//! The measured period of a replication, and the commands that flags drop.

use crate::{SHOP_MODEL, run_model, run_model_as_json, split_arguments};

const CLASSIC_CLOCK_MODEL: &str = " SIMULATE\n INTEGER &I\n GENERATE 10\n TERMINATE 1\n";

fn get_period(model: &str, flags: &str) -> [f64; 2] {
    let results = run_model_as_json(model, &split_arguments(&format!("--replications 2 {flags}")));
    let estimates = &results["scenarios"][0]["estimates"];
    ["clock.start_time", "clock.end_time"].map(|name| estimates[name]["mean"].as_f64().unwrap())
}

#[test]
fn replication_is_measured_at_the_last_report() {
    for (commands, expected) in [
        ("START 3\nCLEAR", [0.0, 34.0]),
        ("START 3,NP\nRESET\nSTART 2\nRESET", [34.0, 54.0]),
        ("START 3\nCLEAR\nSTART 2", [0.0, 24.0]),
        ("START 3,NP\nRESET\nSTART 2,NP", [34.0, 54.0]),
        ("START 3\nCLEAR\nSTART 2,NP", [0.0, 34.0]),
        ("START 3,NP\nREPORT\nSTART 2,NP", [0.0, 34.0]),
        ("START 3\nRESET\nSTART 2,NP\nSHOW AC1", [34.0, 54.0]),
    ] {
        assert_eq!(get_period(&format!("{SHOP_MODEL}{commands}"), ""), expected, "{commands}");
    }
}

#[test]
fn loop_is_measured_at_its_last_start() {
    for (body, expected) in [
        (" START &I,NP\n CLEAR\n", [0.0, 30.0]),
        (" CLEAR\n START &I\n", [0.0, 30.0]),
        (" START &I\n RESET\n", [30.0, 60.0]),
        (" START 1,NP\n RESET\n START &I\n CLEAR\n", [10.0, 40.0]),
        (" START &I\n CLEAR\n START 9,NP\n CLEAR\n", [0.0, 30.0]),
    ] {
        let model = format!("{CLASSIC_CLOCK_MODEL} DO &I=1,3\n{body} ENDDO\n END\n");
        assert_eq!(get_period(&model, "--dialect h"), expected, "{body}");
    }
}

#[test]
fn heading_states_the_measured_period() {
    let model = format!("{SHOP_MODEL}START 3,NP\nRESET\nSTART 2");
    for (flags, expected) in [
        ("--replications 2", "own run, and is measured from time 34."),
        ("--warmup 15", "own run, and is measured from time 34."),
        ("--warmup-count 1", "own run, and is measured from time 44."),
        ("--replications 2 --until 99", "time 99, with no warm-up."),
    ] {
        run_model(&model, &split_arguments(flags))
            .assert_status(0)
            .assert_stdout_contains(expected);
    }
    let random = "GENERATE 10,5\nTERMINATE 1\nSTART 3,NP\nRESET\nSTART 2";
    run_model(random, &["--format", "html", "--replications", "30"])
        .assert_status(0)
        .assert_stdout_contains(" on average.");
}

#[test]
fn warmup_discarded_by_clear_is_rejected() {
    let model = format!("{SHOP_MODEL}START 3\nCLEAR\nSTART 5\nCLEAR");
    run_model(&model, &split_arguments("--warmup 15"))
        .assert_status(2)
        .assert_stderr_contains("the CLEAR on line 9 would discard");
    assert_eq!(get_period(&model, "--warmup 15 --until 50"), [15.0, 50.0]);
    assert_eq!(
        get_period(&format!("{SHOP_MODEL}CLEAR\nSTART 3\nCLEAR"), "--warmup 15"),
        [15.0, 34.0]
    );
}

#[test]
fn warning_lists_dropped_commands() {
    let model = format!("{SHOP_MODEL}START 3,NP\nRESET\nSTART 2\nSHOW AC1");
    let dropped = "drops these commands: START (line 8), RESET (line 9), START (line 10)";
    for (flags, expected) in [
        ("--start 4", format!("`--start` {dropped}\n")),
        ("--until 50", format!("`--until` {dropped}, SHOW (line 11)\n")),
        ("--start 4 --replications 2", format!("`--start` {dropped}, SHOW (line 11)\n")),
    ] {
        run_model(&model, &split_arguments(flags))
            .assert_status(0)
            .assert_stderr_contains(&expected);
    }
    assert_eq!(
        run_model(&format!("{SHOP_MODEL}START 3"), &["--until", "50"]).assert_status(0).stderr,
        ""
    );
}

#[test]
fn replications_that_exhaust_their_events_are_reported() {
    let model = "GENERATE 10,5,,4\nTERMINATE 1";
    let early = run_model(model, &split_arguments("--start 9 --replications 3")).assert_status(0);
    early.assert_stdout_contains(
        "3 of 3 replications ran out of events before their termination count",
    );
    let empty = run_model(model, &split_arguments("--warmup-count 4 --start 9 --replications 3"))
        .assert_status(3);
    empty.assert_stdout_contains("no event is left after the warm-up");
}

#[test]
fn model_with_conduct_is_rejected() {
    let model = format!("{SHOP_MODEL}EXPERIMENT Trial() DoCommand(\"START 2\");\nCONDUCT Trial()");
    run_model(&model, &split_arguments("--replications 2"))
        .assert_status(2)
        .assert_stderr_contains("CONDUCT runs its own replications");
}
