//! Unusual but valid models give the right values, and invalid ones an error that names the cause.

use crate::inline_models::{assert_csv_fields, assert_error, run_lines};
use crate::{TestDirectory, split_arguments};

#[test]
fn storage_that_is_entered_twice_at_one_instant_counts_both_entries() {
    let lines = "Pool STORAGE 9|GENERATE 10,5,,2000|ENTER Pool|LEAVE Pool|ENTER Pool|LEAVE Pool|SEIZE Cpu|ADVANCE 3,1|RELEASE Cpu|TERMINATE 1|START 2000";
    assert_csv_fields(lines, &[], &["POOL,,entries,4000,"]);
}

#[test]
fn displace_does_not_take_the_next_arrival_of_a_generate() {
    let lines = "GENERATE 10|Out TERMINATE 1|GENERATE ,,5,1|DISPLACE 1,Out|TERMINATE|START 3";
    assert_csv_fields(lines, &[], &["end_time,30.0,"]);
}

#[test]
fn statistics_with_too_few_observations_are_missing() {
    let lines = "Stay TABLE M1,0,1,3|GENERATE 10,5|QUEUE Line|DEPART Line|TABULATE Stay|TERMINATE 1|START 1";
    let output = run_lines(lines, &["--replications", "4", "--format", "csv"]);
    for statistic in ["average_nonzero_time", "standard_deviation"] {
        let row = output.stdout.lines().find(|row| row.contains(statistic));
        assert!(row.is_some_and(|row| row.contains(",0,4,")), "{statistic} in {output:?}");
    }
}

#[test]
fn overflow_inside_a_formula_gives_no_false_zero() {
    let output = run_lines("GENERATE 1|TERMINATE 1|SHOW (Beta(1,0,1,1e308,1e308))|START 1", &[]);
    assert!(output.stdout.starts_with("0.5"), "{output:?}");
    let lines = "Big TABLE (AC1#1e200),0,1,3|GENERATE 1|TABULATE Big|TERMINATE 1|START 3";
    assert!(run_lines(lines, &[]).stdout.contains("inf"));
}

#[test]
fn consecutive_tests_with_undefined_exits_do_not_panic_the_checks() {
    let lines = "Pool STORAGE 3|GENERATE 1|GATE SNF Pool,Typo|TEST GE R$Pool,2,Typo|ENTER Pool,2|LEAVE Pool,2|TERMINATE 1|START 1";
    assert_csv_fields(lines, &[], &["end_time,1.0,"]);
}

#[test]
fn full_pool_is_a_deadlock_only_if_no_transaction_is_in_service() {
    let overloaded = "GENERATE 5,3|SEIZE Saw|ADVANCE 11,5|RELEASE Saw|TERMINATE|GENERATE 1e7|TERMINATE 1|START 1";
    let deadlocked = "GENERATE 5,3|SEIZE Saw|SEIZE Vice|TERMINATE 1|GENERATE ,,,1|SEIZE Vice|ADVANCE 20|SEIZE Saw|TERMINATE|START 1";
    for capacity in (40..50).map(|capacity| capacity.to_string()) {
        for (lines, is_deadlock) in [(overloaded, false), (deadlocked, true)] {
            let output = run_lines(lines, &["--capacity", &capacity]);
            assert_eq!(output.status, Some(3));
            assert_eq!(output.stderr.contains("none is in service"), is_deadlock, "{output:?}");
        }
    }
}

#[test]
fn name_that_changes_during_a_run_labels_no_entity() {
    let lines = "Line EQU 1|PROCEDURE Next() BEGIN Line=2; END;|GENERATE 1|QUEUE Line|PLUS (Next())|TERMINATE 1|START 5";
    assert_csv_fields(lines, &[], &["queues,1,,entries,1,", "queues,2,,entries,4,"]);
    assert_csv_fields(
        lines,
        &["--replications", "2"],
        &["queues,1,,entries,1,", "queues,2,,entries,4,"],
    );
}

#[test]
fn diff_ignores_the_journal_between_reports() {
    let model = "GENERATE 1\nTERMINATE 1\nSTART 1\nSHOW AC1\nSTART 1\nSHOW 1/64";
    let output = TestDirectory::with_files(&[("m.gps", model)]).run_gpss(&["run", "m.gps"]).stdout;
    assert!(output.lines().any(|line| line == "0.015625"), "{output}");
    let directory = TestDirectory::with_files(&[("m.gps", model), ("saved.txt", &output)]);
    let output = directory.run_gpss(&["diff", "m.gps", "saved.txt", "--seed", "0"]);
    assert_eq!(output.status, Some(0), "{output:?}");
}

#[test]
fn entity_has_one_label_whichever_operand_uses_it_first() {
    let segments = "GENERATE 10,5,,3|SAVEVALUE 1+,1|TERMINATE 1|GENERATE 10,5,,3|SAVEVALUE Desk+,1|TERMINATE 1|START 6";
    for flags in [["--replications", "20"], ["--sweep", "Desk=1"]] {
        assert_csv_fields(
            &format!("Desk EQU 1|{segments}"),
            &flags,
            &["savevalues,DESK,,value,6,"],
        );
    }
}

#[test]
fn reassigned_name_labels_only_the_entity_that_it_now_selects() {
    let lines = "Desk EQU 5|GENERATE 1|SAVEVALUE Desk+,1|TERMINATE 1|START 1,NP|Desk EQU 6|START 2";
    for flags in [&[][..], &["--gpss-world"]] {
        assert_csv_fields(
            lines,
            flags,
            &["savevalues,5,,value,1.0,", "savevalues,DESK,,value,2.0,"],
        );
    }
}

#[test]
fn waiter_retries_after_its_variable_is_redefined() {
    let lines = "Ready BVARIABLE (X$Old>5)|GENERATE ,,,2|TEST E BV$Ready,1|SAVEVALUE Passed+,1|TERMINATE|GENERATE 1|TERMINATE 1|START 1,NP|Ready BVARIABLE (X$New=0)|START 1";
    assert_csv_fields(lines, &[], &["PASSED,,value,2.0,"]);
}

#[test]
fn double_star_is_not_fixed_as_a_product() {
    let model = "GENERATE 1\nADVANCE (3**2)\nTERMINATE 1\nSTART 1";
    let output =
        TestDirectory::with_files(&[("m.gps", model)]).run_gpss(&["check", "--fix", "m.gps"]);
    assert!(output.status == Some(1) && output.stdout.contains("write `^`"), "{output:?}");
}

#[test]
fn data_that_would_have_no_effect_is_rejected() {
    let function = "Size FUNCTION RN1,D2|.5,1/1,2|";
    let lines = format!("{function}{function}GENERATE FN$Size|TERMINATE 1|START 1");
    assert_error(&lines, &["--data", "Size=70,80"], "overrides the points");

    let directory = TestDirectory::with_files(&[("m.gps", "GENERATE (Gaps[1])\nTERMINATE")]);
    let run_with =
        |flags: &str| directory.run_gpss(&split_arguments(&format!("run m.gps {flags}")));
    run_with("--data Gaps=1,2 --until 5 --save-snapshot s").assert_status(0);
    run_with("--data Gaps=1,2 --until 9 --resume s").assert_status(0);
    for (flags, cause) in [
        ("--data Gaps=3,2 --until 9 --resume s", "other values"),
        ("--data Gaps=1,2,3 --until 9 --resume s", "model"),
    ] {
        let output = run_with(flags);
        assert!(output.status == Some(2) && output.stderr.contains(cause), "{output:?}");
    }
}

#[test]
fn setting_can_change_which_storage_has_a_number() {
    let lines = "Pick EQU 3|Small EQU Pick|Small STORAGE 1|Big EQU 5-Pick|Big STORAGE 7|GENERATE 1|ENTER 3|ADVANCE 5|LEAVE 3|TERMINATE";
    assert_csv_fields(lines, &["--until", "100", "--set", "Pick=2"], &["BIG,,entries,100,"]);
}

#[test]
fn mean_of_unfinished_waits_is_missing_also_through_a_variable() {
    let lines = "Wait VARIABLE Mean(Line)|GENERATE 10|QUEUE Line|ADVANCE 500|DEPART Line|TERMINATE";
    assert_csv_fields(
        lines,
        &["--until", "100", "--metric", "w=V$Wait", "--replications", "2"],
        &["metrics,,,w,,,0,2,"],
    );
}

#[test]
fn deadlock_check_skips_a_facility_that_only_a_computed_seize_can_acquire() {
    let lines =
        "Pool STORAGE 1|GENERATE 12|SEIZE P$Till|RELEASE 10000|ENTER Pool|ENTER Pool|TRANSFER ,Run";
    assert_error(lines, &[], "`RUN`");
}

#[test]
fn setup_commands_write_a_file_once_for_each_replication() {
    let model = r#"Gap EQU 1
        PROCEDURE Record() BEGIN Open(1,"log.txt"); Seek(1,1000); Write(1,Gap); Close(1); RETURN 1; END;
        Unused EQU (Record())
        GENERATE Gap
        TERMINATE 1
        START 1"#;
    let directory = TestDirectory::with_files(&[("m.gps", model)]);
    directory
        .run_gpss(&["run", "m.gps", "--sweep", "Gap=1,2", "--replications", "2"])
        .assert_status(0);
    let log = std::fs::read_to_string(directory.get_path("log.txt")).unwrap();
    let mut lines = Vec::from_iter(log.lines());
    lines.sort();
    assert_eq!(lines, ["1", "1", "2", "2"]);
}

#[test]
fn flags_do_not_change_the_label_of_an_entity_with_two_names() {
    let lines =
        "Early EQU 1|Desk EQU 1|Late EQU 1|GENERATE 1|QUEUE Desk|QUEUE Late|TERMINATE 1|START 2";
    for flags in [["--sweep", "Desk=1"], ["--metric", "length=Q$Early"]] {
        assert_csv_fields(lines, &flags, &["queues,DESK,,entries,4,"]);
    }
}

#[test]
fn integrated_variable_labels_no_entity() {
    let lines = "Level EQU 1|Level INTEGRATE (0.1)|GENERATE 4|QUEUE Level|TERMINATE 1|START 3";
    assert_csv_fields(lines, &[], &["queues,1,,entries,2,", "queues,2,,entries,1,"]);
}

#[test]
fn swept_entity_number_keeps_the_statistics_under_each_label() {
    let lines = "Choice EQU 1|Broken EQU (3-Choice)|Spare EQU 2|GENERATE 10|ASSIGN 1,1|SEIZE P1|ADVANCE 4|RELEASE P1|SEIZE Spare|ADVANCE 1|RELEASE Spare|FAVAIL Broken|TERMINATE 1|START 3";
    for facility in ["1", "Spare", "Broken"] {
        let target = format!("facilities.{facility}.entries<2");
        let output = run_lines(lines, &["--sweep", "Choice=1,2", "--target", &target]);
        let rows = output
            .stdout
            .lines()
            .filter_map(|line| line.strip_suffix(" ± 0")?.rsplit(' ').next()?.parse::<u32>().ok());
        assert_eq!(Vec::from_iter(rows), [3, 3], "{}", output.stdout);
    }
}

#[test]
fn savevalue_that_stays_zero_is_bounded_as_a_count() {
    let lines = "Chance EQU 0|GENERATE 10,5|TRANSFER Chance,,Hit|TERMINATE 1|Hit SAVEVALUE Rare+,1|TERMINATE 1|START 1000";
    run_lines(lines, &["--sweep", "Chance=0.0000001", "--target", "savevalues.Rare.value<0.001"])
        .assert_stdout_contains("0 ± 0.1");
}

#[test]
fn target_names_a_member_of_an_array_of_swept_size() {
    let lines =
        "Till ARRAY 2|GENERATE 5|QUEUE Till[1]|ADVANCE 2|DEPART Till[1]|TERMINATE 1|START 3";
    run_lines(lines, &["--sweep", "Till=2,3", "--target", "queues.Till[1].mean_wait<3"])
        .assert_stdout_contains("is Till = 2");
}

#[test]
fn sna_cannot_name_a_local_or_a_label_in_a_submodel() {
    for lines in [
        "PROCEDURE Add(N1,Other) RETURN N1+Other;|SHOW Add(1,2)",
        "PROCEDURE Get() BEGIN TEMPORARY N1; RETURN N1; END;|SHOW Get()",
        "Stage SUBMODEL|N1 EQU 5|ADVANCE N1|ENDSUBMODEL|GENERATE 3|Cut INSTANCE Stage|TERMINATE 1",
    ] {
        assert_error(lines, &[], "`N1` is an SNA, so it cannot be a name");
    }
}

#[test]
fn member_of_an_array_is_not_a_value() {
    for block in [
        "ADVANCE Load[2]",
        "ASSIGN 1,((Load[2])+1)",
        "TEST G Load[XN1],5",
        "SAVEVALUE Sum+,Load[2]",
    ] {
        let lines =
            format!("Load ARRAY 3|GENERATE 1|SAVEVALUE Load[2],7|{block}|TERMINATE 1|START 1");
        assert_error(&lines, &[], "a member of the array `LOAD` is an entity");
    }
}

#[test]
fn submodel_shares_a_name_that_an_outer_procedure_assigns() {
    let lines = "Stage SUBMODEL|SAVEVALUE Sum,(P$Due+Count)|End ENDSUBMODEL|PROCEDURE Fill() Count = 7;|GENERATE 3|ASSIGN Due,70|PLUS (Fill())|Cut INSTANCE Stage|TERMINATE 1|START 1";
    assert_csv_fields(lines, &[], &["CUT.SUM,,value,77.0,"]);
}

#[test]
fn parenthesized_random_argument_of_a_distribution_is_an_error() {
    assert_error("Size FUNCTION (RN1),D2|.2,1/1,3|SHOW FN$Size", &[], "from 0 to 999");
}

#[test]
fn wait_that_equals_the_limit_is_within_it() {
    let lines = "GENERATE 0.1|QUEUE Line|ADVANCE 20|DEPART Line|SAVEVALUE Share,(ShareAtMost(Line,20))|TERMINATE 1|START 1000";
    assert_csv_fields(lines, &[], &["SHARE,,value,1.0,"]);
}

#[test]
fn clear_resumes_integration() {
    let lines = "Level EQU 0|Level INTEGRATE (1)|GENERATE 5|INTEGRATION Level,OFF|SAVEVALUE Final,(Int(Level+0.5))|TERMINATE 1|START 1,NP|CLEAR|START 1";
    assert_csv_fields(lines, &[], &["FINAL,,value,10.0,"]);
}

#[test]
fn series_of_a_start_with_no_report_has_no_report_number() {
    let flags = ["--series", "AC1", "--every", "5", "--format", "json"];
    let output = run_lines("GENERATE 10|TERMINATE 1|START 1|CLEAR|START 1,NP", &flags).parse_json();
    let reports = Vec::from_iter(
        output["series"].as_array().unwrap().iter().map(|series| series["report"].as_u64()),
    );
    assert_eq!(reports, [Some(1), None]);
}

#[test]
fn plausible_mistakes_are_diagnosed() {
    for (blocks, expected) in [
        ("TRANSFER 0,3,,Out", "ignores this operand"),
        ("TRANSFER ,,Out", "ignores this operand"),
        ("ASSIGN Due,5|LINK Line,Due,Out", "so the order is FIFO"),
        ("SAVEVALUE Total,Cost|Cost VARIABLE 10", "write `V$COST`"),
        ("TEST E Ready,1,Out|Ready BVARIABLE 1", "write `BV$READY`"),
        ("TEST L RN1,0.3,Out", "an integer from 0 to 999"),
        ("SAVEVALUE Stay,М1", "not a Latin letter"),
        ("SAVEVALUE Итог,1|SAVEVALUE Итoг,1", "looks like another name"),
        ("ASSIGN PR,5", "chosen by the priority"),
        ("ASSIGN 1,(-AC1^2)", "applies before the power"),
        ("Half VARIABLE 7//2", "error[syntax]"),
    ] {
        let output = run_lines(
            &format!("GENERATE 1|{blocks}|Out TERMINATE 1|START 1,NP"),
            &["--timeout", "20"],
        );
        assert!(output.stderr.contains(expected), "{blocks}: {output:?}");
    }
}

#[test]
fn parameter_that_selects_a_held_facility_gets_no_diagnostic() {
    for blocks in [
        "ASSIGN Last,1|SEIZE P$Last|ASSIGN Next,2|SEIZE P$Next|RELEASE P$Last|ASSIGN Last,P$Next|RELEASE P$Last",
        "ASSIGN 1,3|Take SEIZE P1|LOOP 1,Take|ASSIGN 1,3|Free RELEASE P1|LOOP 1,Free",
    ] {
        let output = run_lines(&format!("GENERATE 1|{blocks}|TERMINATE 1|START 2,NP"), &[]);
        assert_eq!((output.status, &*output.stderr), (Some(0), ""));
    }
}

#[test]
fn running_statistic_sees_a_simultaneous_arrival_that_does_not_wait() {
    let lines = "GENERATE 10|QUEUE Line|SEIZE Desk|DEPART Line|ADVANCE 3|RELEASE Desk|ADVANCE 7|SAVEVALUE Sum+,QZ$Line|TERMINATE 1|START 4000";
    let [batched, stepped] = [&[][..], &["--trace"]].map(|flags| {
        let output = run_lines(lines, flags).stdout;
        output.lines().find(|line| line.starts_with(" SUM ")).unwrap().to_owned()
    });
    assert_eq!(batched, stepped);
}
