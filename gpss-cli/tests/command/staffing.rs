//! `--data`, `--series`, `--search` and the page of a single run.

use serde_json::json;

use crate::{CommandOutput, TestDirectory, run_model, run_model_as_json, split_arguments};

/// Customer n arrives at time 10n and waits 15.
const LINE_MODEL: &str = "
        GENERATE 10
        QUEUE Line
        ADVANCE 15
        DEPART Line
        SAVEVALUE Last,RN2
        TERMINATE 1
        START 4
";

fn run_with_data(model: &str, data: &str, flags: &str) -> CommandOutput {
    let directory = TestDirectory::with_files(&[("m.gps", model), ("d.csv", data)]);
    directory.run_gpss(&[&["run", "m.gps"], &*split_arguments(flags)].concat())
}

#[test]
fn data_fills_an_array_or_a_function() {
    let data = "\u{feff}Calls;\r\nHour;Rate\r\n2;1,5\r\n\r\n6;4\r\n";
    for (definition, flag, expression, expected) in [
        ("", "Rate=d.csv", "Rate[1]+Length(Rate)", "3.5"),
        ("", "Rate=7,8", "Rate[2]", "8"),
        ("Rate FUNCTION 2,L", "Rate=d.csv:rate", "FN$Rate", "4"),
        ("Rate FUNCTION 5,C2\n0,0/10,0", "Rate=d.csv", "FN$Rate", "2.75"),
        ("Rate FUNCTION 5,C1\n0,0", "Rate=d.csv:hour:rate", "FN$Rate", "3.375"),
    ] {
        let model = format!("{definition}\nGENERATE 1\nTERMINATE 1\nSTART 1,NP\nSHOW {expression}");
        assert_eq!(
            run_with_data(&model, data, &format!("--data {flag}")).assert_status(0).stdout.trim(),
            expected
        );
    }
}

#[test]
fn invalid_data_is_an_error_with_its_location() {
    let arrivals = "GENERATE (NextArrival(1,Rate,60,3))\nTERMINATE 1\nSTART 5";
    let with_function = format!("Rate FUNCTION AC1,D3\n1,1/2,1/3,1\n{arrivals}");
    for (model, data, flag, expected) in [
        (arrivals, "rate\n1\n\nmany\n", "Rate=d.csv", "d.csv:4: `many` is not a number"),
        (arrivals, "a,b\n1,2\n", "Rate=d.csv:c", "the columns are `a`, `b`"),
        (arrivals, "rate\n1\n2\n", "Rate=d.csv", "must equal the period of NextArrival, but is 2"),
        (arrivals, "", "Rate=1,1,1 --data Other=1", "does not use the input `OTHER`"),
        (&with_function, "rate\n1\n2\n", "Rate=d.csv", "d.csv has 2 values for the 3 points"),
        (&with_function, "hour,rate\n1,0\n\n2,-2\n3,1\n", "Rate=d.csv", "d.csv:4:1"),
    ] {
        let output =
            run_with_data(model, data, &format!("--data {flag}")).assert_stderr_contains(expected);
        assert_ne!(output.status, Some(0));
    }
}

#[test]
fn series_of_a_single_run_is_in_every_format() {
    let flags = ["--series", "Q$Line", "--series", "p=Quantile(Line,0.5)", "--every", "20"];
    let run_in_format = |format| {
        run_model(LINE_MODEL, &[&flags[..], &["--format", format]].concat()).assert_status(0)
    };
    run_in_format("text").assert_stdout_contains(
        "Time  Q$Line  p\n0     0       no value\n20    2       no value\n40    2       15\n",
    );
    run_in_format("csv").assert_stdout_contains("m.gps,1,series,Q$Line,20,value,2.0,\n");
    run_in_format("html")
        .assert_stdout_contains("<h3>Time series</h3>")
        .assert_stdout_contains("From time 0 to 55");
    let expected =
        json!({"report": 1, "name": "p", "times": [0.0, 20.0, 40.0], "values": [null, null, 15.0]});
    assert_eq!(run_in_format("json").parse_json()["series"][1], expected);
}

#[test]
fn series_changes_no_report() {
    let series = split_arguments("--series X$Last+Q$Line --series RN2 --every 3 --gpss-world");
    for length in [&[][..], &["--until", "70"]] {
        let [plain, sampled] = [&series[6..], &series]
            .map(|flags| run_model_as_json(LINE_MODEL, &[flags, length].concat()));
        assert_eq!(plain["reports"], sampled["reports"]);
    }
}

#[test]
fn series_of_an_experiment_has_intervals() {
    let flags = split_arguments("--series last=X$Last --every 20 --replications 5");
    let series = &run_model_as_json(LINE_MODEL, &flags)["scenarios"][0]["series"][0];
    assert_eq!(series["times"], json!([0.0, 20.0, 40.0]));
    assert!(series["values"][2]["half_width"].as_f64().unwrap() > 0.0);
    run_model(LINE_MODEL, &[&flags[..], &["--format", "csv"]].concat())
        .assert_stdout_contains("m.gps,series,series,last,20,value,0,0,5,0,1,");
}

#[test]
fn invalid_series_is_rejected() {
    for (flags, status, expected) in [
        ("--series Q$Lime --every 1", 2, "has no queue `LIME`"),
        ("--series Q$Line", 2, "--every"),
        ("--series Q$Line --every 1e-9 --until 5", 2, "1000000 samples"),
        ("--series Q$Line --series AC1 --every 1 --until 600000", 2, "1000000 samples"),
    ] {
        run_model(LINE_MODEL, &split_arguments(flags))
            .assert_status(status)
            .assert_stderr_contains(expected);
    }
}

#[test]
fn page_of_a_single_run_escapes_the_models_text() {
    let model = "GENERATE 1\nSAVEVALUE A,\"<script>\"\nTERMINATE 1\nSTART 1\nSHOW X$A";
    let page = run_model(model, &["--format", "html"])
        .assert_status(0)
        .assert_stdout_contains("&lt;script&gt;");
    assert!(!page.stdout.contains("<script"));
}

#[test]
fn search_applies_the_unit_cost_of_each_element() {
    let model = "GENERATE ,,,1\nSAVEVALUE Output,(SQR(Crew[1])+SQR(Crew[2]))\nTERMINATE 1\nSTART 1";
    let flags = "--sweep Crew[1..2]=0..900 --target savevalues.Output.value>=15 --cost Crew[2]=4 --replications 2";
    run_model(model, &split_arguments(flags)).assert_status(2).assert_stderr_contains("a search");
    let results = run_model_as_json(model, &[&split_arguments(flags)[..], &["--search"]].concat());
    assert_eq!(results["cheapest"], json!({"Crew[1]": 144.0, "Crew[2]": 9.0}));
    run_model(model, &split_arguments("--sweep Crew[2]=1,2"))
        .assert_stderr_contains("`Crew[1]` has no value");
}
