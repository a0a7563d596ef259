//! JOIN, EXAMINE, REMOVE, ALTER and SCAN.

#[test]
fn numeric_and_transaction_groups_are_separate_sets() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        JOIN 1,7
        JOIN 1,7
        JOIN 1,2.5
        EXAMINE 1,7,Wrong
        EXAMINE 1,,Outside
Wrong   TERMINATE
Outside JOIN 1
        JOIN 1
        EXAMINE 1,,Wrong
        SAVEVALUE Before,(GN1#10+GT1)
        REMOVE 1,,7,,,Wrong
        REMOVE 1,,7,,,Absent
        TRANSFER ,Wrong
Absent  EXAMINE 1,7,Gone
        TRANSFER ,Wrong
Gone    REMOVE 1,,,,,Wrong
        SAVEVALUE After,(GN1#10+GT1)
        REMOVE 1,,,,,Done
        TRANSFER ,Wrong
Done    TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Before = 21, After = 10);
    assert_block_counts!(case, Wrong = (0, 0), Done = (1, 0));
}

#[test]
fn remove_deletes_matching_members() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 8,,1
        JOIN Club
        PRIORITY (P1=4)
        ADVANCE 10
        EXAMINE Club,,Out
        SAVEVALUE Stayed+,P1
Out     TERMINATE
        GENERATE 2,,,1
        REMOVE Club,1
        REMOVE Club,ALL,,1,3
        REMOVE Club,,,PR,1
        REMOVE MAX Club,1,,1
        REMOVE MIN Club,1,,1
        SAVEVALUE Size,GT$Club
        REMOVE GE Club,3,,1,7,Short
Wrong   TERMINATE
Short   REMOVE L Club,ALL,,1,5,Nobody
        TRANSFER ,Wrong
Nobody  REMOVE NE Club,1,,1,5,Wrong
        TERMINATE
        START 1
    "#
    );
    // The members removed are 1, 3, 4, 9 and 2; then 7 and 8; then 6.
    assert_savevalues!(case, Size = 4, Stayed = 5);
    assert_block_counts!(case, Wrong = (0, 0), Nobody = (1, 0));
}

#[test]
fn alter_sets_and_scan_reads_matching_members() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        SPLIT 3,,1
        JOIN Club
        ADVANCE 10
        SAVEVALUE P1,(PR#100+P2)
        TERMINATE
        GENERATE 2,,,1
        ASSIGN 1,3
        ALTER Club,ALL,2,10
        ALTER Club,1,2,11
        ALTER Club,,2,13,1,P1
        ALTER MAX Club,1,2,14,1
        ALTER LE Club,3,PR,7,1,2,Short
Wrong   TERMINATE
Short   ALTER G Club,ALL,2,0,1,4,Nobody
        TRANSFER ,Wrong
Nobody  SCAN Club,1,P1,2,5,Wrong
        SAVEVALUE Equal,P5
        SCAN G Club,1,1,PR,5
        SAVEVALUE Greater,P5
        SCAN MIN Club,2,,1,5
        SAVEVALUE Lowest,P5
        SCAN MAX Club,2,,1,5
        SAVEVALUE Highest,P5
        SCAN Club,PR,,1,5
        SAVEVALUE Unranked,P5
        SCAN Club,,,1,5
        SAVEVALUE Anyone,P5
        SCAN Club,1,99,1,5,Done
        TRANSFER ,Wrong
Done    TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, 1 = 711, 2 = 710, 3 = 13, 4 = 14);
    assert_savevalues!(
        case,
        Equal = 13,
        Greater = 7,
        Lowest = 2,
        Highest = 4,
        Unranked = 3,
        Anyone = 1
    );
    assert_block_counts!(case, Wrong = (0, 0), Done = (1, 0));
}

#[test]
fn tested_and_retrieved_attributes_are_selected_by_each_member() {
    let case = run_case!(
        "
        GENERATE 1,,,3
        ASSIGN Column,AC1
        ASSIGN 1,7
        ASSIGN 2,8
        ASSIGN 3,9
        JOIN Crew
        ADVANCE 10
        SAVEVALUE Altered,(10#X$Altered+P1)
        TERMINATE 1
        GENERATE ,,5,1
        ASSIGN Target,1
        SCAN MIN Crew,P$Column,,(P$Column+1),Found
        SAVEVALUE Lowest,P$Found
        SCAN G Crew,P$Column,7,P$Column,Found
        SAVEVALUE Above,P$Found
        ALTER E Crew,ALL,P$Target,0,P$Column,8
        REMOVE GE Crew,ALL,,P$Column,8
        SAVEVALUE Left,GT$Crew
        TERMINATE
        START 3
    "
    );
    // The members select 7, 8 and 9. ALTER's operand C is the active transaction's.
    assert_savevalues!(case, Lowest = 8, Above = 8, Altered = 707, Left = 1);
}
