//! FUNAVAIL and FAVAIL.

#[test]
fn owner_waits_continues_or_is_removed() {
    let mut case = build_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 4,,1
        SEIZE P1
        ADVANCE 10
Finish  RELEASE P1
        SAVEVALUE P1,AC1
        TERMINATE
Ousted  SAVEVALUE P1,AC1
        SAVEVALUE Rest,P2
        TERMINATE
Detour  ADVANCE 1
        TRANSFER ,Finish

        GENERATE 4,,,1
        FUNAVAIL 1
        FUNAVAIL 1,RE,Ousted
        FUNAVAIL 2,CO
        FUNAVAIL 3,RE,Ousted,2
        FUNAVAIL 4,,Detour
        FUNAVAIL 5,CO,Detour
        ADVANCE 16
        FAVAIL 1
        FAVAIL 1
        FAVAIL 2
        FAVAIL 3
        FAVAIL 4
        TERMINATE

        GENERATE 12,,,1
        SEIZE 2
        SAVEVALUE Latecomer,AC1
        RELEASE 2
        TERMINATE
    "#
    );
    let report = case.run_until(40);
    let busy =
        [1, 2, 3].map(|number| (report.facility(number).unwrap().utilization() * 40.0).round());
    assert_eq!(busy, [10.0, 10.0, 3.0]);
    assert!(report.facility(1).unwrap().is_available());
    assert!(!report.facility(5).unwrap().is_available());
    // The outage lasts from 4 to 20, and finds each owner with 7 left.
    assert_savevalues!(case, 1 = 27, 2 = 11, 3 = 4, Rest = 7, 4 = 21, 5 = 5, Latecomer = 20);
}

#[test]
fn preempted_transactions_wait_continue_or_are_removed() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 4,,1
        SEIZE P1
        ADVANCE 10
        TEST NE P1,5,Ousted
Finish  RELEASE P1
Ousted  SAVEVALUE P1,AC1
        TERMINATE
Detour  ADVANCE 1
        TRANSFER ,Finish

        GENERATE 3,,,1
        SPLIT 4,,1
        PREEMPT P1
        ADVANCE 3
        RETURN P1
        TERMINATE

        GENERATE 4,,,1
        FUNAVAIL 1,CO
        FUNAVAIL 2,CO,,,CO
        FUNAVAIL 3,CO,,,RE,Ousted
        FUNAVAIL 4,CO,,,,Detour
        FUNAVAIL 5,CO,,,RE
        ADVANCE 16
        FAVAIL 1
        FAVAIL 4
        TERMINATE
        START 1
    "#
    );
    // Each has 8 left. The preemptors leave at 6, and the outage lasts from 4 to 20.
    assert_savevalues!(case, 1 = 28, 2 = 14, 3 = 4, 4 = 21, 5 = 12);
}

#[test]
fn pending_and_delayed_transactions_wait_continue_or_are_removed() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 2,,1
        SEIZE P1
        ADVANCE 50
Dropped TERMINATE

        GENERATE 2,,,1
        SPLIT 2,,1
        PREEMPT P1
        ADVANCE 6
        RETURN P1
        TERMINATE

        GENERATE 3,,,1
        SPLIT 2,,1
        ASSIGN 2,(10+P1)
        SEIZE P1
        TRANSFER ,Served
        GENERATE 4,,,1
        SPLIT 2,,1
        ASSIGN 2,(20+P1)
        PREEMPT P1
Served  ADVANCE 1
        RELEASE P1
Ousted  SAVEVALUE P2,AC1
        TERMINATE

        GENERATE 5,,,1
        FUNAVAIL 1,CO,,,RE,Dropped
        FUNAVAIL 2,CO,,,RE,Dropped,CO
        FUNAVAIL 3,CO,,,RE,Dropped,RE,Ousted
        ADVANCE 15
        FAVAIL 1
        TERMINATE
        START 1
    "#
    );
    // 2x is the pending and 1x the delayed transaction of facility x, whose owner leaves at 8.
    assert_savevalues!(case, 21 = 21, 11 = 22, 22 = 9, 12 = 10, 23 = 5, 13 = 5);
}

#[test]
fn removed_owner_that_seizes_again_acquires_facility_and_blocks() {
    let mut case = build_case!(
        r#"
        GENERATE 1,,,1
Grab    SEIZE Desk
Work    ADVANCE 10
Done    RELEASE Desk
        TERMINATE
        GENERATE 4,,,1
        FUNAVAIL Desk,RE,Grab
        ADVANCE 2
        FAVAIL Desk
        TERMINATE
    "#
    );
    assert_eq!(case.run_until(5).facility("Desk").unwrap().owner(), None);
    let desk = case.run_until(100).facility("Desk").unwrap();
    assert_eq!((desk.owner(), desk.delayed(), desk.entries()), (Some(1), 1, 1));
    assert_block_counts!(case, Grab = (1, 0), Work = (1, 1), Done = (0, 0));
}

#[test]
fn preempt_is_delayed_by_an_unavailable_facility_in_either_mode() {
    let mut case = build_case!(
        r#"
        GENERATE 1,,,1
        FUNAVAIL Desk
        ADVANCE 9
        FAVAIL Desk
        TERMINATE
        GENERATE 2,,,1
        PREEMPT Desk
        TRANSFER ,Work
        GENERATE 3,,,1,5
        PREEMPT Desk,PR
Work    SAVEVALUE XN1,AC1
        ADVANCE 4
        RETURN Desk
        TERMINATE
    "#
    );
    let desk = case.run_until(5).facility("Desk").unwrap();
    assert_eq!((desk.pending(), desk.delayed()), (0, 2));
    case.run_until(20);
    assert_savevalues!(case, 3 = 10, 2 = 14);
}
