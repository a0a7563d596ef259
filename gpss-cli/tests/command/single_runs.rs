//! `gpss run` and its flags.

use serde_json::json;

use crate::{
    CommandOutput, ENDLESS_MODEL, SHOP_MODEL, TestDirectory, run_model, run_model_as_json,
};

#[test]
fn reports_and_show_values_go_to_stdout() {
    let output = run_model(&format!("{SHOP_MODEL}START 1\nSHOW AC1#100\nSTART 1,NP\nSTART 1"), &[])
        .assert_status(0);
    assert_eq!(output.stdout.matches("GPSS Simulation Report - m").count(), 2);
    assert_eq!(output.assert_stdout_contains("\n1400\n").stderr, "");
}

#[test]
fn missing_start_error_suggests_start_and_until() {
    assert_eq!(
        run_model(SHOP_MODEL, &[])
            .assert_status(1)
            .assert_stderr_contains("--start N")
            .assert_stderr_contains("--until T")
            .stdout,
        ""
    );
}

#[test]
fn then_follows_the_report_of_until() {
    let model = format!("{SHOP_MODEL}START 1000");
    let results = run_model_as_json(&model, &["--until", "75", "--then", "RESET\nSTART 2"]);
    assert_eq!(
        [&results["reports"][0]["end_time"], &results["reports"][1]["end_time"]],
        [75.0, 94.0]
    );
    let output =
        run_model(&model, &["--until", "75", "--then", "SHOW AC1+SC$Chairs"]).assert_status(0);
    assert_eq!(output.stdout.lines().last(), Some("82"));
    let results = run_model_as_json(&model, &["--until", "75", "--then", "; nothing"]);
    assert_eq!(results["reports"].as_array().unwrap().len(), 1);
}

#[test]
fn start_and_until_replace_the_models_starts() {
    let model = format!("{SHOP_MODEL}START 1\nCLEAR\nSTART 2\nSHOW AC1");
    let with_start = run_model_as_json(&model, &["--start", "5"]);
    assert_eq!(with_start["reports"].as_array().unwrap().len(), 1);
    assert_eq!(with_start["journal"], json!(["54"]));
    let with_until = run_model_as_json(&model, &["--until", "75"]);
    assert_eq!(with_until["reports"][0]["end_time"], 75.0);
    assert_eq!(with_until["reports"][0]["blocks"][4]["entries"], 7);
}

#[test]
fn blocks_between_starts_stay_in_the_model() {
    let model = "GENERATE 10\nTERMINATE\nSTART 1\nGENERATE 25\nTERMINATE 1\nSTART 1";
    assert_eq!(run_model_as_json(model, &["--start", "2"])["reports"][0]["end_time"], 50.0);
}

#[test]
fn set_overrides_equ_and_storage() {
    let model = format!("Chairs EQU 7\n{SHOP_MODEL}START 1");
    let report =
        &run_model_as_json(&model, &["--set", "service=2#3", "--set", "Chairs=9"])["reports"][0];
    assert_eq!(report["end_time"], 16.0);
    assert_eq!(report["storages"][0]["capacity"], 9);
    run_model(&model, &["--set", "Servise=1"])
        .assert_status(2)
        .assert_stderr_contains("did you mean `SERVICE`?");
    run_model(&model, &["--set", "Service=1+"])
        .assert_status(2)
        .assert_stderr_contains("--> --set:1:");
}

#[test]
fn then_appends_commands_and_needs_no_start() {
    let output = run_model_as_json(SHOP_MODEL, &["--then", "START 2,NP", "--then", "SHOW AC1"]);
    assert_eq!((&output["reports"], &output["journal"]), (&json!([]), &json!(["24"])));
    assert_eq!(run_model(SHOP_MODEL, &["--then", "SHOW Service"]).assert_status(0).stdout, "4\n");
    run_model(SHOP_MODEL, &["--then", "STRAT 1"])
        .assert_status(2)
        .assert_stderr_contains("--> --then:1:1");
    run_model(SHOP_MODEL, &["--conduct", "Missing("])
        .assert_status(2)
        .assert_stderr_contains("CONDUCT Missing(");
}

#[test]
fn seed_determines_the_results() {
    let get_end_time = |flags: &[&str]| {
        run_model_as_json("GENERATE 10,5\nTERMINATE 1\nSTART 9", flags)["reports"][0]["end_time"]
            .clone()
    };
    assert_eq!(get_end_time(&["--seed", "1"]), get_end_time(&["--seed", "1"]));
    assert_ne!(get_end_time(&["--seed", "1"]), get_end_time(&["--seed", "2"]));
    assert_ne!(get_end_time(&["--seed", "1"]), get_end_time(&[]));
}

#[test]
fn dash_reads_standard_input() {
    let directory = TestDirectory::with_files(&[("m.gps", SHOP_MODEL)]);
    let input = std::fs::File::open(directory.get_path("m.gps")).unwrap();
    let output =
        directory.build_command(&["run", "-", "--start", "3"]).stdin(input).output().unwrap();
    CommandOutput::from(output).assert_status(0).assert_stdout_contains("34.000");
}

#[test]
fn failed_run_prints_partial_report_and_flag_hint() {
    let output = run_model("GENERATE 1\nADVANCE 100\nTERMINATE 1\nSTART 1", &["--capacity", "5"]);
    output
        .assert_status(3)
        .assert_stdout_contains("END TIME")
        .assert_stderr_contains("in the ADVANCE on line 2")
        .assert_stderr_contains("--capacity N");
}

#[test]
fn trace_is_filtered_and_goes_to_stderr() {
    let flags = ["--start", "3", "--trace-transactions", "2,3", "--trace-times", "21..30"];
    let expected = "time 24: transaction 2 enters block 4: LEAVE Chairs\n\
                    time 24: transaction 2 enters block 5: TERMINATE 1\n\
                    time 30: transaction 3 enters block 1: GENERATE 10\n\
                    time 30: transaction 3 enters block 2: ENTER Chairs\n\
                    time 30: transaction 3 enters block 3: ADVANCE Service\n";
    assert_eq!(run_model(SHOP_MODEL, &flags).assert_status(0).stderr, expected);
    assert_eq!(run_model(SHOP_MODEL, &["--start", "3", "--trace"]).stderr.lines().count(), 15);
    let output = run_model("GENERATE 1\nTRACE\nTERMINATE 1\nSTART 1,NP", &[]);
    assert_eq!(output.assert_status(0).assert_stderr_contains("enters block 3").stdout, "");
}

#[test]
fn batch_continues_after_failures() {
    let valid_model = format!("{SHOP_MODEL}START 1");
    let directory = TestDirectory::with_files(&[
        ("a.gps", "GENERAT 1"),
        ("b.gps", ENDLESS_MODEL),
        ("c.gps", &valid_model),
    ]);
    let files = ["run", "a.gps", "b.gps", "none.gps", "c.gps"];
    let output =
        directory.run_gpss(&[&files[..], &["--timeout", "0.2", "--format", "csv"]].concat());
    output
        .assert_status(3)
        .assert_stderr_contains("--timeout 0.2")
        .assert_stdout_contains("a.gps,,run,,,status,,wrong_model\n")
        .assert_stdout_contains("b.gps,,run,,,status,,failed_run\n")
        .assert_stdout_contains("none.gps,,run,,,status,,wrong_usage\n")
        .assert_stdout_contains("c.gps,,run,,,status,,ok\n");
}

#[test]
fn invalid_flag_values_are_usage_errors() {
    for flag in [
        "--start=0",
        "--until=nan",
        "--timeout=-1",
        "--set=Chairs",
        "--dialect=pc",
        "--allow=syntax",
        "--trace-times=5..1",
        "--capacity=0",
    ] {
        run_model(SHOP_MODEL, &[flag]).assert_status(2).assert_stderr_contains("invalid value");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_partial_report() {
    use std::io::Read;
    let directory = TestDirectory::with_files(&[("m.gps", &format!("SHOW 1\n{ENDLESS_MODEL}"))]);
    let mut child = directory.build_command(&["run", "m.gps", "--timeout", "60"]).spawn().unwrap();
    // The Ctrl-C handler is installed before the SHOW is printed.
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 2]).unwrap();
    let kill = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    CommandOutput::from(child.wait_with_output().unwrap())
        .assert_status(130)
        .assert_stdout_contains("END TIME")
        .assert_stderr_contains("Ctrl-C");
}

#[test]
fn conduct_runs_an_experiment() {
    let model = format!(
        "{SHOP_MODEL}\nEXPERIMENT Serve(Many) BEGIN\nDoCommand(Catenate(\"START \",Many));\nEND;"
    );
    let output = run_model_as_json(&model, &["--conduct", "Serve(2)", "--set", "Service=5"]);
    assert_eq!(output["reports"][0]["end_time"], 25.0);
}

/// Unlike the reference, the command uses event slots, and a reduced feature set for some models.
#[test]
fn reports_match_the_reference_interpreter() {
    use gpss::Model;
    let extract_body = |report: &str| {
        let lines = report.lines().filter(|line| !line.is_empty() && !line.contains("Report"));
        lines.collect::<Vec<_>>().join("\n")
    };
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/models/working");
    let paths: Vec<_> =
        std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() >= 8);
    for path in paths {
        let (text, mut expected) = (std::fs::read_to_string(&path).unwrap(), String::new());
        let mut reference =
            gpss_interpreter::Interpreter::from_text("m", &text, gpss::Seeded::new(0)).unwrap();
        reference.run_with(|report| expected += &format!("{report}\n")).unwrap();
        assert!(expected.contains("GENERATE"));
        assert_eq!(
            extract_body(&run_model(&text, &[]).assert_status(0).stdout),
            extract_body(&expected),
            "{path:?}"
        );
    }
}

#[test]
fn instant_steps_stops_a_long_loop_but_not_many_simultaneous_transactions() {
    let (marks, flags) = ("MARK\n".repeat(40), ["--instant-steps", "500000", "--format", "json"]);
    let endless = format!("GENERATE 1\nTop MARK\n{marks}TRANSFER ,Top\nSTART 1");
    let iteration_count = &run_model(&endless, &flags).assert_status(3).parse_json()["reports"][0]
        ["blocks"][1]["entries"];
    assert!(iteration_count.as_u64().unwrap() < 150_000, "{iteration_count}");
    let simultaneous_model =
        format!("GENERATE ,,,70000\nADVANCE 1\n{marks}TERMINATE\nGENERATE 2\nTERMINATE 1\nSTART 1");
    run_model(&simultaneous_model, &["--instant-steps", "1"]).assert_status(0);
}

#[test]
fn empty_model_is_an_error_with_no_report() {
    for flags in [["--until", "5"], ["--start", "5"]] {
        assert_eq!(
            run_model("; a failed export\n", &flags)
                .assert_status(1)
                .assert_stderr_contains("no blocks")
                .stdout,
            ""
        );
    }
}
