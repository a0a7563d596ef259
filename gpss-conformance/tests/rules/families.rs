//! SPLIT, ASSEMBLE, GATHER and MATCH.

#[test]
fn split_copies_inherit_attributes_and_move_after_parent() {
    let case = run_case!(
        r#"
        GENERATE 2,,,1,6
        ASSIGN Cargo,11
        ADVANCE 3
Fork    SPLIT 2
        SAVEVALUE Order,(X$Order#10+XN1)
        SAVEVALUE XN1,(PR#1000+P$Cargo#10+M1)
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Order = 123, 1 = 6113, 2 = 6113, 3 = 6113);
    assert_block_counts!(case, Fork = (1, 0));
}

#[test]
fn assemble_keeps_the_first_of_each_family() {
    let case = run_case!(
        r#"
        GENERATE 1,,,2
        SPLIT 2,,1
        ADVANCE (40-10#P1)
Heap    ASSEMBLE P1
        ASSEMBLE 1
        SAVEVALUE A1,(AC1#10+P1)
        TERMINATE
        START 1
    "#
    );
    // Member 3 comes first, so 3 is the count; member 1 comes last, 30 after the family is created.
    assert_savevalues!(case, 1 = 313, 2 = 323);
    assert_block_counts!(case, Heap = (6, 0));
}

#[test]
fn gather_releases_each_batch_in_arrival_order() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 4,,1
        ADVANCE (6-P1)
Batch   GATHER 2
        SAVEVALUE P1,AC1
        SAVEVALUE Order,(X$Order#10+P1)
        TERMINATE
        GENERATE 20
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(case, 5 = 3, 4 = 3, 3 = 5, 2 = 5, Order = 5432);
    assert_block_counts!(case, Batch = (5, 1));
}

#[test]
fn match_waits_for_family_member_visible_to_gate_and_mb() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 1,Slow
Here    MATCH There
        SAVEVALUE Order,(X$Order#10+1)
        SAVEVALUE Met,AC1
        TERMINATE
Slow    ADVANCE 7
        SAVEVALUE Seen,MB$Here
        GATE M Here,Wrong
        GATE NM There,Wrong
        GATE NM Here,There
Wrong   TERMINATE
There   MATCH Here
        SAVEVALUE Order,(X$Order#10+2)
        TERMINATE

        GENERATE 3,,,1
        SAVEVALUE Stranger,MB$Here
        GATE M Here,There
        TERMINATE
        GENERATE 20
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(case, Met = 8, Order = 21, Seen = 1, Stranger = 0);
    assert_block_counts!(case, Wrong = (0, 0), There = (2, 1));
}

#[test]
fn adopt_assigns_assembly_set_used_by_assemble() {
    let case = run_case!(
        r#"
        GENERATE 2,,,3
        ADOPT 50
        ASSEMBLE 3
        SAVEVALUE XN1,AC1
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, 1 = 6);
}

#[test]
fn preempted_transaction_cannot_leave_assemble() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SEIZE Desk
        SPLIT 1,Slow
Heap    ASSEMBLE 2
        SAVEVALUE Freed,AC1
        RELEASE Desk
        TERMINATE
Slow    ADVANCE 4
        TRANSFER ,Heap
        GENERATE 2,,,1
        PREEMPT Desk
        ADVANCE 7
        RETURN Desk
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Freed = 9);
}
