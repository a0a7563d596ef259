//! Replications, sweeps and `gpss merge`.

use serde_json::json;

use crate::{SHOP_MODEL, TestDirectory, run_model, run_model_as_json, split_arguments};

const CLINIC_MODEL: &str = include_str!("../../../examples/clinic.gps");

#[test]
fn tutorial_command_finds_the_cheapest_clinic_staffing() {
    let manual = include_str!("../../../docs/tutorial.md");
    let (_, flags) = manual.rsplit_once("gpss run examples/clinic.gps").unwrap();
    let flags = flags.split_once("\n...").unwrap().0.replace(['\\', '\''], "");
    let results = run_model_as_json(CLINIC_MODEL, &split_arguments(&flags));
    let to_inputs = |[clerks, nurses, doctors]: [f64; 3]| json!({ "Clerks": clerks, "Nurses": nurses, "Doctors": doctors });
    let get_wait = |staff| {
        let mut scenarios = results["scenarios"].as_array().unwrap().iter();
        &scenarios.find(|scenario| scenario["setting"] == to_inputs(staff)).unwrap()["estimates"]["wait"]
    };
    assert_eq!(results["cheapest"], to_inputs([2., 3., 5.]));
    assert_eq!(get_wait([2., 3., 3.])["is_steady"], false);
    assert_eq!(get_wait([1., 2., 4.])["is_steady"], true);
}

#[test]
fn clinic_waits_agree_with_erlangs_formula() {
    for ([clerks, nurses, doctors], expected) in
        [([1, 2, 4], 49.8), ([2, 2, 5], 18.7), ([1, 3, 6], 18.6), ([2, 3, 5], 6.0)]
    {
        let flags = format!(
            "--warmup 1000 --until 4000 --replications 200 --confidence 0.999 \
             --set Clerks={clerks} --set Nurses={nurses} --set Doctors={doctors} \
             --metric wait=Mean(Desk)+Mean(Triage)+Mean(Surgery)"
        );
        let wait = &run_model_as_json(CLINIC_MODEL, &split_arguments(&flags))["scenarios"][0]["estimates"]
            ["wait"];
        let [mean, half_width] = ["mean", "half_width"].map(|key| wait[key].as_f64().unwrap());
        assert!((mean - expected).abs() < half_width && half_width < 0.13 * expected, "{wait}");
        assert_eq!(wait["is_steady"], true);
    }
}

#[test]
fn merged_parts_equal_a_single_experiment() {
    let directory = TestDirectory::with_files(&[("m.gps", CLINIC_MODEL)]);
    let run_line = |line: &str| directory.run_gpss(&split_arguments(line));
    let run_command =
        "run m.gps --warmup-count 20 --start 100 --sweep Doctors=4,5 --metric w=QT$Surgery";
    for (name, range) in [("a", "1..3"), ("b", "4..4"), ("c", "5..9")] {
        directory.write_file(
            name,
            run_line(&format!("{run_command} --replications {range} --format part"))
                .assert_status(0)
                .stdout,
        );
    }
    for query_flags in ["--format part", "--format html", "--versus 4 --target w<9"] {
        let expected =
            run_line(&format!("{run_command} --replications 9 --threads 1 {query_flags}"))
                .assert_status(0);
        assert_eq!(
            run_line(&format!("merge c a b {query_flags}")).assert_status(0).stdout,
            expected.stdout
        );
    }
    run_line("merge a c")
        .assert_status(0)
        .assert_stdout_contains("Replications 1 to 3 and 5 to 9.");
    run_line("merge a c a").assert_status(2).assert_stderr_contains("both have replication 1");
    run_line("merge a m.gps").assert_status(2).assert_stderr_contains("cannot read m.gps");
    directory.write_file(
        "d",
        run_line(&format!("{run_command} --replications 10..12 --seed 1 --format part")).stdout,
    );
    run_line("merge a d").assert_status(2).assert_stderr_contains("the seed");
}

#[test]
fn csv_has_rows_for_estimates_differences_and_selected_scenario() {
    let flags = "--start 5 --replications 2 --sweep Service=3..4:0.5 --metric @held=ST$Chairs \
                 --versus 3 --target @held>3.2 --format csv";
    run_model(SHOP_MODEL, &split_arguments(flags))
        .assert_status(0)
        .assert_stdout_contains(
            "file,Service,kind,section,name,index,figure,mean,half_width,count,missing,",
        )
        .assert_stdout_contains("m.gps,3.5,estimate,storages,CHAIRS,,entries,5,0,2,0,1,\n")
        .assert_stdout_contains("m.gps,4,difference,metrics,,,'@held,1,0,2,0,1,\n")
        .assert_stdout_contains("m.gps,3.5,cheapest,,,,,,,,,,Service = 3.5\n");
}

#[test]
fn cost_flag_changes_the_cheapest_scenario() {
    let find_cheapest = |cost: &str| {
        let flags = format!(
            "--until 2000 --replications 2 --sweep Chairs=1,2 --sweep Service=8,16 \
             --metric busy=SR$Chairs --target busy<850 --cost {cost}"
        );
        run_model_as_json(SHOP_MODEL, &split_arguments(&flags))["cheapest"].clone()
    };
    assert_eq!(find_cheapest("chairs=5"), json!({ "Chairs": 1.0, "Service": 8.0 }));
    assert_eq!(find_cheapest("service=-1"), json!({ "Chairs": 2.0, "Service": 16.0 }));
}

#[test]
fn seed_of_failed_replication_reproduces_the_failure() {
    const SOMETIMES_FAILING_MODEL: &str =
        "GENERATE 1\nADVANCE (Uniform(1,-1,20))\nTERMINATE 1\nSTART 5";
    let results = run_model(
        SOMETIMES_FAILING_MODEL,
        &split_arguments("--seed 2 --replications 30 --format json"),
    )
    .assert_status(3)
    .parse_json();
    let scenario = &results["scenarios"][0];
    let failures = scenario["failures"].as_array().unwrap();
    assert_eq!(scenario["estimates"]["clock.end_time"]["missing"], failures.len());
    run_model(SOMETIMES_FAILING_MODEL, &["--seed", &failures[0]["seed"].to_string()])
        .assert_status(3)
        .assert_stderr_contains(failures[0]["message"].as_str().unwrap());
    run_model(
        SOMETIMES_FAILING_MODEL,
        &split_arguments("--seed 2 --format html --replications 30"),
    )
    .assert_status(3)
    .assert_stdout_contains("replications failed");
}

#[test]
fn precision_flag_adds_replications() {
    let results = run_model_as_json(
        CLINIC_MODEL,
        &split_arguments("--until 500 --metric w=QT$Desk --precision w=5%"),
    );
    let get_wait = |field: &str| results["scenarios"][0]["estimates"]["w"][field].as_f64().unwrap();
    assert!(
        get_wait("count") > 30.0 && get_wait("half_width") <= 0.05 * get_wait("mean"),
        "{results}"
    );
}

#[test]
fn invalid_experiment_flags_are_rejected() {
    for (flags, status, message) in [
        ("--replications 3", 1, "no START"),
        ("--replications 0 --start 1", 2, "there must be a replication"),
        ("--warmup 9 --until 5", 2, "must end after time 9"),
        ("--start 1 --sweep Tables=1..2", 2, "`TABLES`"),
        ("--start 1 --sweep Chairs=1..1e9", 2, "fewer than 100000"),
        ("--start 1 --metric w=1+", 2, "--metric w"),
        ("--start 1 --replications 2 --trace", 2, "an experiment does not support"),
        ("--start 1 --target w<1", 2, "unknown statistic `w`"),
        ("--start 1 --sweep Chairs=1,2 --versus 3", 2, "no scenario has the values [3.0]"),
    ] {
        run_model(SHOP_MODEL, &split_arguments(flags))
            .assert_status(status)
            .assert_stderr_contains(message);
    }
}

#[test]
fn timeout_retains_replications_before_the_first_interrupted_one() {
    let model = "GENERATE ,,,1 \n TRANSFER .1,,Stuck \n TERMINATE 1
        Stuck ADVANCE 1 \n TRANSFER ,Stuck \n START 1";
    let stopped = run_model(model, &split_arguments("--replications 99 --threads 3 --timeout 2"));
    stopped
        .assert_status(3)
        .assert_stderr_contains("m.gps: stopped by `--timeout` before all")
        .assert_stdout_contains("Replications 1 to 3.");
    run_model(model, &split_arguments("--replications 4..4 --timeout 0.1"))
        .assert_status(3)
        .assert_stderr_contains("before every scenario");
}

#[test]
fn large_matrix_or_table_has_no_per_cell_statistics() {
    let model = format!(
        "Miles MATRIX ,3000,3000 \n INITIAL MX$Miles(9,9),4 \n Stay TABLE M1,1,1,200000 \n {SHOP_MODEL}"
    );
    let flags = "--start 5 --replications 2 --metric far=MX$Miles(9,9)";
    let estimates =
        &run_model_as_json(&model, &split_arguments(flags))["scenarios"][0]["estimates"];
    assert_eq!([&estimates["far"]["mean"], &estimates["tables.STAY.count"]["mean"]], [4.0, 0.0]);
    assert!(estimates.as_object().unwrap().len() < 100);
    run_model(&model, &split_arguments("--start 5 --format html --replications 30"))
        .assert_status(0)
        .assert_stdout_contains("CHAIRS");
}

#[test]
fn seeds_beyond_f64_precision_are_json_strings() {
    const FAILING_MODEL: &str = "GENERATE 1\nADVANCE (Uniform(1,-2,-1))\nTERMINATE 1\nSTART 1";
    let get_seed = |seed: &str| {
        let results =
            run_model(FAILING_MODEL, &["--seed", seed, "--replications", "1", "--format", "json"]);
        results.assert_status(3).parse_json()["scenarios"][0]["failures"][0]["seed"].clone()
    };
    assert_eq!(get_seed("2"), json!(2_000_000_001));
    assert_eq!(get_seed("30000000"), json!("30000000000000001"));

    let flags = "--start 2 --replications 2 --seed 18446744073709551615 --format part";
    let part = run_model(SHOP_MODEL, &split_arguments(flags)).assert_status(0);
    assert_eq!(part.parse_json()["design"]["seed"], "18446744073709551615");
    let merged = TestDirectory::with_files(&[("part", &part.stdout)]).run_gpss(&["merge", "part"]);
    merged.assert_status(0).assert_stdout_contains("The seed is 18446744073709551615,");
}

#[test]
fn sweep_ranges_produce_exact_decimal_values() {
    let model = "Shift EQU 0\nGENERATE 1\nSAVEVALUE Result,Shift\nTERMINATE 1\nSTART 1";
    for (range, expected) in [
        ("-0.3..0.1:0.1", "-0.3 -0.2 -0.1 0 0.1"),
        ("0.6..-0.2:-0.2", "0.6 0.4 0.2 0 -0.2"),
        ("0..1:0.35", "0 0.35 0.7"),
        ("-0,1e-3", "0 0.001"),
        ("1000000..1000000.3:0.1", "1000000 1000000.1 1000000.2 1000000.3"),
        ("100000000000001..100000000000002", "100000000000001 100000000000002"),
    ] {
        let results = run_model_as_json(
            model,
            &["--replications", "1", "--sweep", &format!("Shift={range}")],
        );
        let scenarios = results["scenarios"].as_array().unwrap().iter();
        let values =
            scenarios.map(|scenario| scenario["setting"]["Shift"].as_f64().unwrap().to_string());
        assert_eq!(Vec::from_iter(values).join(" "), expected);
    }
    for range in ["1..2:0", "1..1:0", "1..2:-1", "2..1.9"] {
        run_model(model, &["--sweep", &format!("Shift={range}")])
            .assert_status(2)
            .assert_stderr_contains("in fewer than 100000 steps");
    }
}
