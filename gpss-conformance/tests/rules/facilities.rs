//! SEIZE, RELEASE, PREEMPT and RETURN.

#[test]
fn release_grants_facility_before_releaser_proceeds() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SEIZE Desk
        ADVANCE 5
        RETURN Desk
        SAVEVALUE Busy,F$Desk
        TERMINATE 1
        GENERATE 2,,,1
        QUEUE Line
Grab    SEIZE Desk
        DEPART Line
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Busy = 1);
    assert_block_counts!(case, Grab = (1, 1));
    let desk = case.get_report().facility("Desk").unwrap();
    assert_eq!((desk.owner(), desk.entries()), (Some(2), 2));
    assert_eq!(case.get_report().queue("Line").unwrap().content(), 1);
}

#[test]
fn facility_is_granted_to_pending_then_preempted_then_delayed() {
    let mut case = build_case!(
        r#"
        GENERATE 1,,,1,9
        SEIZE Desk
        ADVANCE 10
        RELEASE Desk
        SAVEVALUE Victim,AC1
        TERMINATE
        GENERATE 3,,,1
        PREEMPT Desk
        ADVANCE 4
        RETURN Desk
        TERMINATE
        GENERATE 4,,,1,20
        SEIZE Desk
        SAVEVALUE Delayed,AC1
        RELEASE Desk
        TERMINATE
        GENERATE 5,,,1
        PREEMPT Desk
        SAVEVALUE Pended,AC1
        ADVANCE 2
        RELEASE Desk
        TERMINATE
    "#
    );
    let desk = case.run_until(6).facility("Desk").unwrap();
    assert_eq!(desk.owner(), Some(2));
    assert_eq!((desk.pending(), desk.interrupted(), desk.delayed()), (1, 1, 1));
    assert_eq!(case.run_until(20).facility("Desk").unwrap().entries(), 4);
    // The preempted owner resumes at 9 with 8 left.
    assert_savevalues!(case, Pended = 7, Victim = 17, Delayed = 17);
}

#[test]
fn priority_mode_requires_higher_priority_and_unwinds_lifo() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1,1
        TRANSFER ,Work
        GENERATE 2,,,1,2
        TRANSFER ,Work
        GENERATE 3,,,1,2
        TRANSFER ,Work
        GENERATE 4,,,1,3
Work    PREEMPT Desk,PR
        ADVANCE 10
        RETURN Desk
        SAVEVALUE XN1,AC1
        TERMINATE
        START 1
    "#
    );
    // 4 works from 4 to 14; 2 has 8 left; 1 has 9 left; 3, an equal of 2, was only delayed.
    assert_savevalues!(case, 4 = 14, 2 = 22, 1 = 31, 3 = 41);
}

#[test]
fn preempt_redirects_owner_stores_residual_and_removes_claim() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SEIZE Lathe
        ADVANCE 10
Never   TERMINATE
Moved   SAVEVALUE MovedAt,AC1
        SAVEVALUE Rest,P$Unspent
        ADVANCE 1
        SAVEVALUE Resumed,AC1
        RELEASE Lathe
        TERMINATE
        GENERATE 4,,,1
        PREEMPT Lathe,,Moved,Unspent
        ADVANCE 5
        RETURN Lathe
        TERMINATE

        GENERATE 21,,,1
        SEIZE Drill
        ADVANCE 10
        TERMINATE
Ousted  ADVANCE 1
        SAVEVALUE Free,AC1
        SAVEVALUE Claims,FI$Drill
        TERMINATE
        GENERATE 24,,,1,1
        PREEMPT Drill,PR,Ousted,,RE
        ADVANCE 5
        RETURN Drill
        SAVEVALUE Owned,F$Drill
        TERMINATE
        START 1
    "#
    );
    // ADVANCE refuses the first preempted owner until it regains the lathe at 9.
    assert_savevalues!(case, MovedAt = 4, Rest = 7, Resumed = 10, Free = 25, Claims = 0, Owned = 0);
    assert_block_counts!(case, Never = (0, 0));
}

#[test]
fn preempted_transaction_drops_claim_at_release_or_terminate() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SEIZE Desk
        ADVANCE 50
GiveUp  RELEASE Desk
        SAVEVALUE StillOwned,F$Desk
        SAVEVALUE Claims,FI$Desk
Vanish  TERMINATE
        GENERATE 2,,,1
        PREEMPT Desk,,GiveUp
        ADVANCE 50
        GENERATE 3,,,1
        PREEMPT Desk,,Vanish
        ADVANCE 50
        GENERATE 4,,,1
        PREEMPT Desk
        SAVEVALUE Last,AC1
        ADVANCE 50
        GENERATE 10
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(case, StillOwned = 1, Claims = 0, Last = 4);
    assert_block_counts!(case, Vanish = (2, 0));
}

#[test]
fn twice_preempted_transaction_resumes_after_both_returns() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SEIZE 1
        SEIZE 2
        ADVANCE 10
        SAVEVALUE Done,AC1
        RELEASE 1
        RELEASE 2
        TERMINATE
        GENERATE 3,,,1
        PREEMPT 1
        ADVANCE 4
        RETURN 1
        TERMINATE
        GENERATE 5,,,1
        PREEMPT 2
        ADVANCE 7
        RETURN 2
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Done = 12 + 8);
}
