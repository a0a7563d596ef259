//! Rules of GPSS World that its reports show, and the comparison with those reports.

use crate::{TestDirectory, run_model};

/// Returns the standard output of `gpss run` with single spaces between its fields.
fn run_for_fields(model: &str, flags: &[&str]) -> String {
    Vec::from_iter(run_model(model, flags).assert_status(0).stdout.split_whitespace()).join(" ")
}

#[test]
fn blank_is_a_delimiter_only_in_the_reproduction_mode() {
    let model = "GENERATE 20, 7\nTERMINATE 1\nSTART 2\n";
    assert!(run_for_fields(model, &["--gpss-world"]).contains("STORAGES 0.000 27.000 "));
    assert_eq!(run_for_fields(model, &[]), run_for_fields(&model.replace(", ", ","), &[]));
    run_model(model, &[])
        .assert_stderr_contains("read as `20,7`, but GPSS World reads it as `20,,7`");
    let model = "GENERATE 4\nSPLIT 3 Twin\nTERMINATE\nTwin TERMINATE 1\nSTART 3\n";
    assert!(run_for_fields(model, &["--gpss-world"]).contains("TWIN 4 TERMINATE 3 "));
    run_model(model, &[]).assert_status(1).assert_stderr_contains("use `--gpss-world`");
}

#[test]
fn procedures_are_numbered_first_and_listed_with_their_locals() {
    let model = "Bay STORAGE 1\nGENERATE (Halve(8))\nTERMINATE 1\nSTART 1\nPROCEDURE Halve(Whole) BEGIN TEMPORARY Part; Part = Whole/2; RETURN Part; END;";
    assert!(
        run_for_fields(model, &[]).contains(
            "VALUE BAY 10001.000 HALVE 10000.000 PART UNSPECIFIED WHOLE UNSPECIFIED LABEL"
        )
    );
}

#[test]
fn reproduction_mode_omits_matrices_but_diff_compares_them() {
    let model = "Cells MATRIX ,1,2\nGENERATE 1\nMSAVEVALUE Cells,1,2,7\nTERMINATE 1\nSTART 1\n";
    assert!(!run_for_fields(model, &["--gpss-world"]).contains("MATRIX"));
    let report = run_model(model, &[]).assert_stdout_contains("MATRIX").stdout;
    let directory = TestDirectory::with_files(&[("m.gps", model), ("r.txt", &report)]);
    directory
        .run_gpss(&["diff", "m.gps", "r.txt"])
        .assert_status(0)
        .assert_stdout_contains("MATRIX");
}

#[test]
fn entity_with_only_a_number_does_not_take_the_name_of_another_kind() {
    let model = "Bay STORAGE 1\nGENERATE 1\nQUEUE 10000\nDEPART 10000\nTERMINATE 1\nSTART 1\n";
    assert!(run_for_fields(model, &["--gpss-world"]).contains("AVE.(-0) RETRY 10000 "));
}

#[test]
fn extra_function_points_are_ignored_with_a_warning() {
    let model = "Stair FUNCTION C1,D2\n1,10/2,20/3,30\nGENERATE 3\nSAVEVALUE Last,FN$Stair\nTERMINATE 1\nSTART 1\n";
    assert!(run_for_fields(model, &[]).contains("LAST 0 20.000"));
    run_model(model, &[]).assert_stderr_contains("extra_points");
}

#[test]
fn derivative_needs_no_parentheses() {
    let model = "Mass EQU 2\nMass INTEGRATE (3 # Mass) - (2 # Mass)\nGENERATE 1\nSAVEVALUE Last,Mass\nTERMINATE 1\nSTART 1\n";
    assert!(run_for_fields(model, &[]).contains("LAST 0 5.437"));
}

#[test]
fn diff_accepts_six_decimals_and_either_side_of_a_tie() {
    for (interval, end_time, status) in [
        ("1.23456", "1.234560", 0),
        ("1.23456", "1.234561", 4),
        ("1.0625", "1.062", 0),
        ("1.0625", "1.061", 4),
        ("1.0626", "1.062", 4),
    ] {
        let start_time = &"0.000000"[..end_time.len()];
        let report = format!(
            "START TIME END TIME BLOCKS FACILITIES STORAGES\n{start_time} {end_time} 2 0 0\n"
        );
        let model = format!("GENERATE {interval}\nTERMINATE 1\nSTART 1\n");
        let directory = TestDirectory::with_files(&[("m.gps", &model), ("r.txt", &report)]);
        directory.run_gpss(&["diff", "m.gps", "r.txt", "--loose"]).assert_status(status);
    }
}

#[test]
fn diff_accepts_a_report_in_another_encoding() {
    let model = "GENERATE 1\nCaf\u{C9} TERMINATE 1\nSTART 1\n";
    let directory = TestDirectory::with_files(&[("m.gps", model)]);
    directory.write_file(
        "r.txt",
        Vec::from_iter(run_model(model, &[]).stdout.chars().map(|character| character as u8)),
    );
    directory
        .run_gpss(&["diff", "m.gps", "r.txt"])
        .assert_status(4)
        .assert_stdout_contains("--report-encoding");
    directory
        .run_gpss(&["diff", "m.gps", "r.txt", "--report-encoding", "windows-1252"])
        .assert_status(0);
}

#[test]
fn full_pool_is_reported_as_a_deadlock_only_if_nothing_is_in_service() {
    let deadlocked = "Tongs STORAGE 1\nGENERATE 5\nENTER Tongs\nADVANCE 3\nSEIZE Anvil\nLEAVE Tongs\nRELEASE Anvil\nTERMINATE\nGENERATE 6\nSEIZE Anvil\nENTER Tongs\nLEAVE Tongs\nRELEASE Anvil\nTERMINATE\nSTART 1\n";
    let output = run_model(deadlocked, &["--capacity", "50"])
        .assert_stderr_contains("deadlock: every transaction waits");
    assert!(!output.stderr.contains("capacity"), "{}", output.stderr);
    let overloaded = "GENERATE 1\nSEIZE Anvil\nADVANCE 9\nRELEASE Anvil\nTERMINATE\nSTART 1\n";
    run_model(overloaded, &["--capacity", "50"]).assert_stderr_contains("use `--capacity N`");
}

#[test]
fn do_command_executes_block_statements() {
    let statements = [
        "START 1,NP",
        "SAVEVALUE Sum+,3",
        "SAVEVALUE Sum+,4",
        "LOGIC I Flag",
        r#"OPEN ""out.txt"""#,
        "FUNAVAIL Desk",
        "JOIN Sizes,4",
        "JOIN Sizes,5",
        "REMOVE Sizes,,4",
        "WRITE (X$Sum+LS$Flag+10#FV$Desk+100#GN$Sizes)",
        "CLOSE",
        "SEIZE Desk",
    ];
    let calls = statements.map(|statement| format!("DoCommand(\"{statement}\");")).concat();
    let model = format!(
        "EXPERIMENT Go() BEGIN {calls} END;\nEXPERIMENT Early() BEGIN DoCommand(\"ASSIGN 1,2\"); END;\nGENERATE 1\nTERMINATE 1\n"
    );
    let directory = TestDirectory::with_files(&[("m.gps", &model)]);
    directory
        .run_gpss(&["run", "m.gps", "--conduct", "Go()"])
        .assert_status(3)
        .assert_stdout_contains("this SEIZE cannot be executed as a command");
    assert_eq!(std::fs::read_to_string(directory.get_path("out.txt")).unwrap().trim(), "108");
    directory
        .run_gpss(&["run", "m.gps", "--conduct", "Early()"])
        .assert_status(3)
        .assert_stderr_contains("active transaction");
}

#[test]
fn table_snas_ignore_weights_also_after_a_snapshot() {
    let model = "Sizes TABLE AC1,1,1,9\nGENERATE 1\nTABULATE Sizes,AC1\nSAVEVALUE Plain,(100#TC$Sizes+10#TB$Sizes+TD$Sizes)\nSAVEVALUE Weighted,(Mean(Sizes))\nTERMINATE 1\nSTART 3\n";
    let directory = TestDirectory::with_files(&[("m.gps", model)]);
    directory
        .run_gpss(&["run", "m.gps", "--until", "2.5", "--save-snapshot", "s"])
        .assert_status(0);
    for flags in [&[][..], &["--resume", "s"]] {
        directory
            .run_gpss(&[&["run", "m.gps"], flags].concat())
            .assert_stdout_contains(" 321.000")
            .assert_stdout_contains(" 2.333 ");
    }
}

#[test]
fn getlist_reads_each_statement_from_a_new_line() {
    let model = " INPUT FILEDEF 'in.txt'\n INTEGER &I\n REAL &A(2),&B(2),&X,&SUM\n GETLIST FILE=INPUT,((&A(&I),&B(&I),&I=1,2))\n MORE GETLIST FILE=INPUT,END=DONE,(&X)\n LET &SUM=&SUM+&X\n GOTO MORE\n DONE PUTPIC (&A(1),&B(1),&A(2),&B(2),&SUM)\n* * * * *.*\n GENERATE 1\n TERMINATE 1\n START 1,NP\n";
    let run_with_data = |data| {
        TestDirectory::with_files(&[("m.gps", model), ("in.txt", data)]).run_gpss(&[
            "run",
            "m.gps",
            "--dialect",
            "h",
        ])
    };
    run_with_data("1, 2 3\r\n4 ends the table\r\n\r\n1.5 99\r\n-0.25e1\r\n8")
        .assert_status(0)
        .assert_stdout_contains("1 2 3 4 7.0");
    run_with_data("1 2 three 4").assert_status(3).assert_stderr_contains("three");
    run_with_data("1 2").assert_status(3).assert_stderr_contains(
        "index 3 is out of range for a list function, or for the numbers in a GETLIST's file",
    );
    run_with_data("1,5 2 3 4").assert_status(3).assert_stderr_contains("`1,5` is not a number");
    run_with_data("\n").assert_status(1).assert_stderr_contains("it is empty");
}
