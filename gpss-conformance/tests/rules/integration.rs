//! INTEGRATE and INTEGRATION.

use std::f64::consts::PI;

use gpss::{ErrorKind, Stop};

use super::harness::Case;

/// Asserts that each variable is within a relative error of 1e-7 of its expected value.
#[track_caller]
fn assert_variables(case: &Case, expected_values: &[(&str, f64)]) {
    for &(name, expected) in expected_values {
        let actual = case.get_report().value(name).unwrap().number().unwrap();
        assert!(
            (actual - expected).abs() <= 1e-7 * expected.abs(),
            "{name}: {actual} vs {expected}"
        );
    }
}

#[test]
fn integrate_creates_transaction_at_each_threshold_crossing() {
    let case = run_case!(
        r#"
Level   EQU 0
Flow    EQU 2
Level   INTEGRATE Flow,5,Low,12,High
        PROCEDURE Drain() Flow = -1;
Low     SAVEVALUE N$Low,AC1
        TERMINATE
High    SAVEVALUE HighAt+,AC1
        SAVEVALUE Rank,PR
        TERMINATE
        GENERATE 10,,,1
        PLUS (Drain())
        ADVANCE 20
        SAVEVALUE Final,Level
        TERMINATE 1
        START 1
    "#
    );
    // It rises to 20 by time 10, and then falls by 1 in each unit of time.
    assert_savevalues!(case, 1 = 2.5, 2 = 25, HighAt = 6 + 18, Rank = 0, Final = 0);
}

#[test]
fn variables_integrate_together_and_integration_can_be_suspended() {
    let case = run_case!(
        r#"
Across  EQU 1
Upward  EQU 0
Meter   EQU 0
Across  INTEGRATE (-Upward)
Upward  INTEGRATE Across
Meter   INTEGRATE 1
        GENERATE 1,,,1
        INTEGRATION Meter,OFF
        ADVANCE 1
        INTEGRATION Meter
        ADVANCE 0.5
        INTEGRATION Meter,OFF
        ADVANCE 0.25
        INTEGRATION Meter,ON
        ADVANCE 0.25
        TERMINATE 1
        START 1
    "#
    );
    assert_variables(&case, &[("Across", 3f64.cos()), ("Upward", 3f64.sin()), ("Meter", 1.75)]);
}

#[test]
fn nonlinear_crossing_is_timed_accurately_and_preserves_variable() {
    let case = run_case!(
        r#"
Height  EQU 0
Height  INTEGRATE AC1,50,Crossed
Crossed SAVEVALUE CrossedAt,AC1
        TERMINATE
        GENERATE 20
        SAVEVALUE Final,Height
        TERMINATE 1
        START 1
    "#
    );
    // The height is t² / 2.
    assert_savevalues!(case, CrossedAt = 10, Final = 200);
}

#[test]
fn simultaneous_crossings_each_create_a_transaction() {
    let case = run_case!(
        r#"
One     EQU 0
Two     EQU 0
One     INTEGRATE 1,4,First,4,Second
Two     INTEGRATE 2,8,Third
First   TERMINATE
Second  TERMINATE
Third   TERMINATE
        GENERATE 20
        TERMINATE 1
        START 1
    "#
    );
    assert_block_counts!(case, First = (1, 0), Second = (1, 0), Third = (1, 0));
}

#[test]
fn reversal_at_threshold_is_not_a_second_crossing() {
    let case = run_case!(
        r#"
Heat    EQU 0.1
Flow    EQU 0.3
Heat    INTEGRATE Flow,0.7,Turn,-0.2,Turn
        PROCEDURE Reverse() Flow = -Flow;
Turn    PLUS (Reverse())
        SAVEVALUE Latest,AC1
        TERMINATE
        GENERATE 30
        TERMINATE 1
        START 1
    "#
    );
    // It turns at 2, and every 3 after that.
    assert_block_counts!(case, Turn = (10, 0));
    assert_savevalues!(case, Latest = 29);
}

#[test]
fn crossings_that_cancel_within_one_step_are_both_found() {
    let case = run_case!(
        r#"
Height  EQU 0
Height  INTEGRATE (20-10#AC1),19.9999,Graze,20.0001,Miss
Brief   EQU 0
Brief   INTEGRATE (0.001-AC1),0,Back
Graze   SAVEVALUE N$Graze,AC1
        TERMINATE
Miss    TERMINATE
Back    SAVEVALUE ReturnTime,AC1
        TERMINATE
        GENERATE 100000
        TERMINATE 1
        START 1
    "#
    );
    // Height is 20 - 5(t - 2)². Brief starts on its threshold, and is back on it at 0.002.
    let half_width = (0.0001f64 / 5.0).sqrt();
    assert_savevalues!(case, 1 = 2.0 - half_width, 2 = 2.0 + half_width, ReturnTime = 0.002);
    assert_block_counts!(case, Graze = (2, 0), Miss = (0, 0), Back = (1, 0));
}

#[test]
fn oscillation_crosses_twice_per_period_at_any_magnitude() {
    let case = run_case!(
        r#"
Plain   EQU 0
Tiny    EQU 0
Offset  EQU 1e9
Plain   INTEGRATE (COS(AC1)),0.97,High,0,Zero
Tiny    INTEGRATE (1e-200#COS(AC1)),0.97e-200,Small
Offset  INTEGRATE (COS(AC1)),(1e9+0.97),Large
High    TERMINATE
Zero    TERMINATE
Small   TERMINATE
Large   TERMINATE
        GENERATE 100
        TERMINATE 1
        START 1
    "#
    );
    assert_block_counts!(case, High = (32, 0), Zero = (31, 0), Small = (32, 0), Large = (32, 0));
    // Each of about 2,000 steps may add an error of 1e-9.
    let tiny = case.get_report().value("Tiny").unwrap().number().unwrap();
    assert!((tiny * 1e200 - 100f64.sin()).abs() < 2e-6, "{tiny:e}");
}

#[test]
fn thresholds_are_evaluated_during_the_run() {
    let case = run_case!(
        r#"
Rising  INTEGRATE 1,Limit,Raise,Falling,Meet
Falling INTEGRATE (-1.5)
Still   INTEGRATE 0,(SIN(AC1)),Wave,FN$Dip,Jump
Rising  EQU 0
Falling EQU 10
Still   EQU 0.99
Limit   EQU 5
Dip     FUNCTION AC1,D3
        40,9/40.01,0/50,9
        PROCEDURE RaiseLimit() Limit = Limit + 5;
Raise   PLUS (RaiseLimit())
        SAVEVALUE RaiseTime,AC1
        TERMINATE
Meet    SAVEVALUE MeetTime,AC1
        TERMINATE
Wave    TERMINATE
Jump    SAVEVALUE JumpTimes+,AC1
        TERMINATE
        GENERATE 52
        TERMINATE 1
        START 1
    "#
    );
    assert_block_counts!(case, Raise = (10, 0), Meet = (1, 0), Wave = (18, 0), Jump = (2, 0));
    assert_savevalues!(case, RaiseTime = 50, MeetTime = 4, JumpTimes = 80.01);
    assert_variables(&case, &[("Still", 0.99)]);
}

#[test]
fn assignment_across_a_threshold_is_not_a_crossing() {
    let case = run_case!(
        r#"
Level   EQU 0
Level   INTEGRATE 1,5,Fixed,X$Limit,Moved
        INITIAL X$Limit,100
        PROCEDURE Fill() Level = 10;
Fixed   TERMINATE
Moved   TERMINATE
        GENERATE 1,,,1
        PLUS (Fill())
        ADVANCE 1
        SAVEVALUE Limit,3
        TERMINATE
        GENERATE 20
        TERMINATE 1
        START 1
    "#
    );
    assert_block_counts!(case, Fixed = (0, 0), Moved = (0, 0));
    assert_variables(&case, &[("Level", 29.0)]);
}

#[test]
fn short_pulses_are_integrated_in_a_long_run() {
    let case = run_case!(
        r#"
Steps   FUNCTION AC1,D3
        400,0/410,5/1000,0
Spike   FUNCTION (C1/2),C3
        200,0/201,5/202,0
Rates   MATRIX ,1,3
        INITIAL MX$Rates(1,2),3
Inflow  VARIABLE FN$Steps
        PROCEDURE GetRate(Time) BEGIN
        IF (Time >= 70) THEN IF (Time < 70.5) THEN RETURN 2;
        RETURN 0;
        END;
Stepped EQU 0
Stepped INTEGRATE V$Inflow
Spiked  EQU 0
Spiked  INTEGRATE FN$Spike
Gated   EQU 0
Gated   INTEGRATE (5#((AC1>500)&(AC1<500.01)))
Called  EQU 0
Called  INTEGRATE (GetRate(AC1/10))
Indexed EQU 0
Indexed INTEGRATE (Rates[1,1+2.5#AC1/(AC1+300)])
Squared EQU 0
Squared INTEGRATE (AC1#(1810-AC1)>819000)
Bell    EQU 0
Bell    INTEGRATE (EXP(-((AC1-605)^2)))
Travel  EQU 0
Travel  INTEGRATE AC1
Passed  EQU 0
Passed  INTEGRATE ((Travel>50)&(Travel<60.5))
        GENERATE 1e6
        TERMINATE 1
        START 1
    "#
    );
    // The index is 2 from time 200 to 1200, and Travel is t² / 2.
    let expected_values = [
        ("Stepped", 50.0),
        ("Spiked", 10.0),
        ("Gated", 0.05),
        ("Called", 10.0),
        ("Indexed", 3000.0),
        ("Squared", 10.0),
        ("Bell", PI.sqrt()),
        ("Passed", 1.0),
    ];
    assert_variables(&case, &expected_values);
}

#[test]
fn periodic_pulses_are_integrated_in_every_period() {
    let case = run_case!(
        r#"
Shift   FUNCTION (AC1@24),D3
        8,0/9,5/24,0
Daily   EQU 0
Daily   INTEGRATE FN$Shift
Crest   EQU 0
Crest   INTEGRATE (SIN(AC1)>0.9999)
        GENERATE 240
        TERMINATE 1
        START 1
    "#
    );
    assert_variables(&case, &[("Daily", 50.0), ("Crest", 38.0 * 2.0 * 0.9999f64.acos())]);
}

#[test]
fn relative_error_is_controlled_at_any_magnitude() {
    let case = run_case!(
        r#"
Tiny    EQU 1e-7
Tiny    INTEGRATE (-Tiny)
Huge    EQU 1e200
Huge    INTEGRATE Huge
Late    EQU 0
Late    INTEGRATE ((AC1>40)#(AC1-40)^6)
Root    EQU 0
Root    INTEGRATE (SQR(50-AC1))
        GENERATE 50
        TERMINATE 1
        START 1
    "#
    );
    let expected_values = [
        ("Tiny", 1e-7 * (-50f64).exp()),
        ("Huge", 1e200 * 50f64.exp()),
        ("Late", 1e7 / 7.0),
        ("Root", 50f64.powf(1.5) / 1.5),
    ];
    assert_variables(&case, &expected_values);
}

#[test]
fn asymptotes_are_not_crossed_but_a_finite_time_approach_is() {
    let case = run_case!(
        r#"
Decay   EQU 1
Decay   INTEGRATE (-Decay),0,Never
Cooling EQU 90
Cooling INTEGRATE (7-0.3#Cooling),(7/0.3),Never
Head    EQU 4
Head    INTEGRATE (-SQR(Head)),0,Empty
Never   TERMINATE
Empty   SAVEVALUE EmptyTime,AC1
        TERMINATE
        GENERATE 2000
        TERMINATE 1
        START 1
    "#
    );
    assert_block_counts!(case, Never = (0, 0), Empty = (1, 0));
    assert_savevalues!(case, EmptyTime = 4);
    assert_variables(&case, &[("Decay", 0.0), ("Cooling", 7.0 / 0.3), ("Head", 0.0)]);
}

#[test]
fn variable_slides_on_a_bound_and_leaves_it() {
    let case = run_case!(
        r#"
Level   EQU 10
Level   INTEGRATE (1+4#(AC1>900)-3#(Level>0)),0,Empty
Drained EQU 0
Drained INTEGRATE (3#(Level>0))
Empty   SAVEVALUE EmptyTimes+,AC1
        TERMINATE
        GENERATE 1000
        TERMINATE 1
        START 1
    "#
    );
    // From time 5 to 900 the outflow equals the inflow of 1.
    assert_savevalues!(case, EmptyTimes = 5);
    assert_variables(&case, &[("Level", 200.0), ("Drained", 15.0 + 895.0 + 300.0)]);
}

#[test]
fn stiff_singular_and_chattering_equations_are_errors() {
    let mut case = build_case!(
        r#"
        PROCEDURE GetRate() BEGIN
        IF (TG1 = 1) THEN RETURN 1e9#(COS(AC1)-Level);
        IF (TG1 = 2) THEN RETURN 1/(AC1#AC1-2);
        RETURN 2#(Level<AC1);
        END;
Level   EQU 0
Level   INTEGRATE (GetRate())
        GENERATE 100
        TERMINATE 1
    "#
    );
    for termination_count in 1..=3 {
        let outcome = case.apply_to_both(|model| {
            model.restart();
            model.start(termination_count)
        });
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Integration, "{termination_count}");
    }
}

#[test]
fn accumulating_crossings_are_an_error() {
    let mut case = build_case!(
        r#"
Height  EQU 5
Speed   EQU 0
Height  INTEGRATE Speed,0,Bounce
Speed   INTEGRATE (-10)
        PROCEDURE Reverse() Speed = -0.8#Speed;
Bounce  PLUS (Reverse())
        TERMINATE
        GENERATE 20
        TERMINATE 1
        START 1
    "#
    );
    // The first fall takes 1, and the bounces take 2(0.8 + 0.8² + ...) = 8.
    let error = case.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Integration);
    assert!((error.clock() - 9.0).abs() < 1e-6, "{error}");
}

#[test]
fn crossings_are_found_with_no_pending_event() {
    let mut case = build_case!(
        r#"
Level   EQU 0
Level   INTEGRATE 1,5,Cross,1e12,Cross
Cross   TERMINATE 1
        START 3
    "#
    );
    assert_eq!(case.apply_to_both(|model| model.step()), Ok(Stop::Time));
    assert_eq!(case.get_report().end_time(), 5.0);
    assert_eq!(case.run(), Ok(Stop::NoEvents));
    assert_block_counts!(case, Cross = (2, 0));
    assert_eq!(case.get_report().end_time(), 1e12);
    assert_variables(&case, &[("Level", 1e12)]);
}

#[test]
fn pauses_change_no_result() {
    let mut case = build_case!(
        r#"
Calls   EQU 0
        PROCEDURE GetRate() BEGIN
        Calls = Calls + 1;
        RETURN COS(AC1) - 0.1#Level + (AC1>7.3);
        END;
Level   EQU 0
Level   INTEGRATE (GetRate()),(0.5+AC1/10),Cross
Cross   SAVEVALUE Times+,AC1
        TERMINATE
        GENERATE 6
        TERMINATE 1
        START 3
    "#
    );
    let get_results = |case: &Case| {
        let report = case.get_report();
        (report.value("Level"), report.value("Calls"), report.savevalue("Times").unwrap().value())
    };
    case.run().unwrap();
    let expected = get_results(&case);
    case.apply_to_both(|model| {
        model.restart();
        (1..900).for_each(|pause| assert!(model.run_until(f64::from(pause) / 137.0).is_ok()));
        model.step().unwrap();
        model.run_until(17.0).unwrap();
    });
    case.run().unwrap();
    assert_eq!(get_results(&case), expected);
}
