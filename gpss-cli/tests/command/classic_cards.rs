//! Unusual cards of GPSS V and GPSS/H give the right values, or an error that names the cause.

use crate::inline_models::{assert_csv_fields, assert_error, run_lines};
use crate::{TestDirectory, split_arguments};

#[test]
fn snas_of_a_rate_table_count_each_period_once() {
    let lines = "RATE TABLE RT,0,1,9,10| GENERATE 20,,1| TABULATE RATE| SAVEVALUE COUNT,TC$RATE| TERMINATE 1| START 8";
    assert_csv_fields(lines, &["--dialect", "v"], &["COUNT,,value,14.0,"]);
}

#[test]
fn redefined_transfer_keeps_a_probability_of_one_in_a_thousand() {
    let lines = " GENERATE 1|TRA TRANSFER 1,,RARE| TERMINATE 1|RARE SAVEVALUE HITS+,1| TERMINATE| START 1000| CLEAR|TRA TRANSFER 0,,RARE| START 7";
    assert_csv_fields(
        lines,
        &["--dialect", "v", "--timeout", "20"],
        &["end_time,100", "end_time,7.0,"],
    );
}

#[test]
fn set_keeps_the_label_of_the_let_that_it_replaces() {
    let lines = " INTEGER &I,&J|TOP LET &I=1| LET &J=&J+&I| IF &J<5| GOTO TOP| ENDIF| GENERATE &J| TERMINATE 1| START 1";
    assert_csv_fields(lines, &["--dialect", "h", "--set", "I=2"], &["end_time,6.0,"]);
}

#[test]
fn macro_calls_do_not_count_as_included_files() {
    let lines = format!(
        "IDLE STARTMACRO| ADVANCE 1| ENDMACRO| GENERATE 1,,,1|{} TERMINATE 1| INCLUDE 'tail.gps'",
        "IDLE MACRO|".repeat(1100)
    );
    assert_csv_fields(&lines, &["--dialect", "h"], &["end_time,1101.0,"]);
}

#[test]
fn invalid_models_and_flags_are_errors() {
    let (classic, run) = (["--dialect", "h"], " GENERATE 1| TERMINATE 1| START 1");
    assert_error(&format!("FUN FUNCTION FRN(),C2|0,0/1,1|{run}"), &classic, "FRN");
    assert_error(&" INITIAL X1-X9999,1|".repeat(400), &classic, "200000 entities");
    assert_error(
        " GENERATE 1| IF 1=2| ADVANCE 5| ENDIF| TERMINATE 1| START 1",
        &classic,
        "cannot contain a block",
    );
    assert_error(
        "PROCEDURE Fill() BEGIN TEMPORARY MATRIX Grid[2,2]; Grid = 5; END;|SHOW Fill()",
        &[],
        "is a matrix",
    );
    assert_error(run, &["--confidence", "0.9999999999999999"], "confidence level");
    assert_error(
        " GENERATE 1| TERMINATE",
        &["--then", "REPORT", "--then", "INITIAL X1,2"],
        "only SHOW",
    );
    let sweep = ["--data", "Rate=1,2", "--sweep", "Rate[3]=1,2"];
    assert_error("GENERATE (Rate[1])|TERMINATE 1|START 1", &sweep, "only 2 elements");
}

#[test]
fn opercol_applies_in_the_order_of_inclusion() {
    let advance = format!(" GENERATE 10\n ADVANCE{:20}DELAY\n TERMINATE 1\nDELAY EQU 7\n", "");
    for (model, end_time) in [
        (format!(" INCLUDE \"wide.gps\"\n{advance} START 1"), 17),
        (format!("WIDE STARTMACRO\n OPERCOL 40\n ENDMACRO\nWIDE MACRO\n{advance} START 1"), 17),
        (" INCLUDE \"blocks.gps\"\n OPERCOL 40\n START 1".to_owned(), 10),
    ] {
        TestDirectory::with_files(&[
            ("m.gps", &model),
            ("wide.gps", " OPERCOL 40"),
            ("blocks.gps", &advance),
        ])
        .run_gpss(&split_arguments("run m.gps --dialect h --format csv"))
        .assert_stdout_contains(&format!("end_time,{end_time}.0,"));
    }
}

#[test]
fn card_that_would_be_misread_is_an_error() {
    for (cards, expected) in [
        (" ADVANCE 3 * RVEXPO(1,2)", "a blank ends the operands"),
        (" ADVANCE 3 + X$DELAY", "a blank ends the operands"),
        (" IF (X1=1) AND (X1=2)| ENDIF", "a blank ends the operands"),
        (" IF X1 'E' 2| ENDIF", "a blank ends the operands"),
        (" ADVANCE\t\t\t5\tcut", "beyond the last operand column"),
        ("B BVARIABLE X1-X2'G'5", "comparison as a number"),
        ("B BVARIABLE X1=3+X2=9", "comparison as a number"),
        ("B BVARIABLE X1'G'X2+1", "comparison as a number"),
        ("OUT FILEDEF 'a.txt'|OUT FILEDEF 'b.txt'", "an earlier FILEDEF binds `OUT` to 'a.txt'"),
        ("T EQU 3| START 1|T EQU 6", "the same in every run"),
    ] {
        assert_error(
            &format!(" GENERATE 1|{cards}| TERMINATE 1| START 1"),
            &["--dialect", "h"],
            expected,
        );
    }
}

#[test]
fn cards_take_sequence_numbers_comments_and_metrics_with_blanks() {
    let lines = format!(
        " generate 10   AND (AT ONCE) WAIT| advance 4   - Q(LINE) DROPS| advance                    1.  NO DELAY|{:72}00000080| terminate 1| start 1",
        " advance"
    );
    assert_csv_fields(&lines, &["--dialect", "h", "--metric", "end=2 * AC1"], &[",end,28,"]);
}

#[test]
fn savevalues_of_two_types_with_one_name_have_different_labels() {
    let lines = " GENERATE 10| SAVEVALUE SUM+,1| SAVEVALUE SUM+,100,XH| TERMINATE 1| START 3";
    assert_csv_fields(lines, &["--dialect", "v"], &["SUM,,value,3.0,", "XH1,,value,300.0,"]);
}

#[test]
fn picture_has_fraction_fields_and_rounds_ties_away_from_zero() {
    let lines = " PUTPIC (0.857,2.5,-0.125,7,-0.25,12)| .*** * **.** No.** (.**) . . .**| GENERATE 1| TERMINATE 1| START 1";
    let output = run_lines(lines, &["--dialect", "h"]);
    assert!(output.stdout.contains(".857 3 -0.13 No. 7 (-.25) . . .12"), "{output:?}");
}

#[test]
fn loop_with_a_real_step_reaches_its_last_value() {
    for (range, count) in
        [("0.1,0.3,0.1", 3), ("0.3,0.0,-0.1", 4), ("0.1,0.39,0.1", 3), ("1,3000000,1000000", 3)]
    {
        let lines = format!(
            " REAL &X| INTEGER &N| GENERATE 1| TERMINATE 1| DO &X={range}| LET &N=&N+1| ENDDO| START &N"
        );
        assert_csv_fields(&lines, &["--dialect", "h"], &[&format!("end_time,{count}.0,")]);
    }
}

#[test]
fn equ_may_repeat_its_value_and_macro_arguments_may_be_lower_case() {
    let lines = "DESK EQU 3,F|wait startmacro| advance #a| endmacro| generate 10|wait macro 4| terminate 1| start 1,np|DESK EQU 3,F| start 1";
    assert_csv_fields(lines, &["--dialect", "h"], &["end_time,24.0,"]);
    let lines = "tell startmacro| putpic (#A)| #calls *| endmacro|tell macro 4| generate 1| terminate 1| start 1";
    assert!(run_lines(lines, &["--dialect", "h"]).stdout.contains("#calls 4"));
}
