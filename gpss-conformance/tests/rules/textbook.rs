//! The basic behaviour that GPSS textbooks describe.

use gpss::Stop;

#[test]
fn test_without_exit_holds_transaction_in_previous_block() {
    let mut case = build_case!(
        r#"
        GENERATE 1,,,1
Wait1   MARK
        TEST NE X$Level,0
Wait2   SAVEVALUE 1,AC1
        TEST GE X$Level,2
Wait3   SAVEVALUE 2,AC1
        TEST G X$Level,2
Wait4   SAVEVALUE 3,AC1
        TEST E X$Level,4
Wait5   SAVEVALUE 4,AC1
        TEST LE 5,X$Level
Wait6   SAVEVALUE 5,AC1
        TEST L 5,X$Level
        SAVEVALUE 6,AC1
        TERMINATE
        GENERATE 10
        SAVEVALUE Level+,1
        TERMINATE
    "#
    );
    for stage in 1..=6 {
        let report = case.run_until(stage * 10 - 1);
        let before = report.block(&*format!("Wait{stage}")).unwrap();
        let test = report.block(before.number() + 1).unwrap();
        assert_eq!((before.current(), test.entries()), (1, 0), "stage {stage}");
    }
    case.run_until(60);
    assert_savevalues!(case, 1 = 10, 2 = 20, 3 = 30, 4 = 40, 5 = 50, 6 = 60);
}

#[test]
fn test_with_an_exit_branches() {
    let case = run_case!(
        r#"
        GENERATE 1,,,3
        TEST L AC1,2,Skip1
        SAVEVALUE Below,(X$Below#10+AC1)
Skip1   TEST LE AC1,2,Skip2
        SAVEVALUE AtMost,(X$AtMost#10+AC1)
Skip2   TEST E AC1,2,Skip3
        SAVEVALUE Same,(X$Same#10+AC1)
Skip3   TEST NE AC1,2,Skip4
        SAVEVALUE Other,(X$Other#10+AC1)
Skip4   TEST GE AC1,2,Skip5
        SAVEVALUE AtLeast,(X$AtLeast#10+AC1)
Skip5   TEST G AC1,2,Skip6
        SAVEVALUE Above,(X$Above#10+AC1)
Skip6   TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Below = 1, AtMost = 12, Same = 2, Other = 13, AtLeast = 23, Above = 3);
    assert_block_counts!(case, Skip1 = (3, 0), Skip6 = (3, 0));
}

#[test]
fn loop_with_count_three_iterates_three_times() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        ASSIGN 1,3
Back    SAVEVALUE Seen,(X$Seen#10+P1)
        LOOP 1,Back
        SAVEVALUE Final,P1
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Seen = 321, Final = 0);
    assert_block_counts!(case, Back = (3, 0));
}

#[test]
fn split_of_zero_creates_no_copy() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 0,Twin
        SPLIT X$Nothing,Twin
Parent  TERMINATE
Twin    TERMINATE
        START 1
    "#
    );
    assert_block_counts!(case, Parent = (1, 0), Twin = (0, 0));
}

#[test]
fn split_evaluates_its_destination_for_each_copy() {
    let case = run_case!(
        r#"
Route   FUNCTION P1,D3
2,First/4,Second/5,Third
        GENERATE 1,,,1
        SPLIT 4,FN$Route,1
Parent  TERMINATE
First   TERMINATE
Second  TERMINATE
Third   TERMINATE
        START 1
    "#
    );
    assert_block_counts!(case, Parent = (1, 0), First = (1, 0), Second = (2, 0), Third = (1, 0));
}

#[test]
fn split_numbers_the_parent_and_then_the_copies() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        ASSIGN Serial,10
        SPLIT 3,,Serial
        SAVEVALUE XN1,P$Serial
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, 1 = 11, 2 = 12, 3 = 13, 4 = 14);
}

#[test]
fn family_includes_copies_of_copies_and_outlives_original_transaction() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 1,Child
        TERMINATE
Child   ADVANCE 2
        SPLIT 2,Grand,1
        TERMINATE
Grand   ADVANCE (P1#10)
Heap    ASSEMBLE 2
        SAVEVALUE Family,A1
        SAVEVALUE Assembled,AC1
        TERMINATE 1
        GENERATE 25,,,1
        TRANSFER ,Heap
        START 1
    "#
    );
    // The copies of copies arrive at 23 and 33. The arrival between them is of another family.
    assert_savevalues!(case, Family = 1, Assembled = 33);
    assert_block_counts!(case, Heap = (3, 1));
}

#[test]
fn facility_is_granted_by_priority_then_fifo() {
    let case = run_case!(
        r#"
Rank    FUNCTION AC1,L5
1,0/2,1/3,4/4,1/5,4
        GENERATE 1,,,5
        PRIORITY FN$Rank
        SEIZE Desk
        SAVEVALUE Order,(X$Order#10+XN1)
        ADVANCE 10
        RELEASE Desk
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Order = 13524);
}

#[test]
fn reset_restarts_c1_but_not_ac1() {
    let case = run_case!(
        r#"
        GENERATE 10
        SAVEVALUE Absolute,AC1
        SAVEVALUE Relative,C1
        TERMINATE 1
        START 3
        RESET
        START 2
    "#
    );
    assert_savevalues!(case, Absolute = 50, Relative = 20);
    assert_eq!(case.get_report().start_time(), 30.0);
}

#[test]
fn m1_and_mp_measure_time_since_mark() {
    let case = run_case!(
        r#"
        GENERATE 5,,,1
        ADVANCE 3
        MARK Stamp
        SAVEVALUE SinceBirth,M1
        ADVANCE 4
        MARK
        ADVANCE 2
        SAVEVALUE SinceMark,M1
        SAVEVALUE SinceStamp,MP$Stamp
        SAVEVALUE Stamped,P$Stamp
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, SinceBirth = 3, SinceMark = 2, SinceStamp = 6, Stamped = 8);
}

#[test]
fn run_ends_when_no_future_event_remains() {
    let mut case = build_case!(
        r#"
        GENERATE 4,,,3
        ADVANCE 5
        TERMINATE 1
        START 10
    "#
    );
    assert_eq!(case.run(), Ok(Stop::NoEvents));
    assert_eq!((case.get_report().end_time(), case.get_report().termination_count()), (17.0, 7));
}
