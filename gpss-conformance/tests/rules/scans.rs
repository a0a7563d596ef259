//! COUNT and SELECT.

#[test]
fn count_and_select_scan_a_range_of_entities() {
    let case = run_case!(
        r#"
        INITIAL X1,5
        INITIAL X2,2
        INITIAL X3,9
        INITIAL X4,2
        INITIAL LS3
        GENERATE 1,,,1
        COUNT E 1,1,4,2,X
        COUNT NE 2,1,4,9,X
        COUNT L 3,1,4,5,X
        COUNT LE 4,1,4,5,X
        COUNT G 5,1,4,5,X
        COUNT GE 6,1,4,2,X
        COUNT LR 7,1,5
        SAVEVALUE Counted,(P1#1000000+P2#100000+P3#10000+P4#1000+P5#100+P6#10+P7)
        SEIZE 1
        SELECT NU 1,1,3
        SELECT LS 2,1,4
        SELECT MIN 3,1,4,,X
        SELECT MAX 4,1,4,,X
        SELECT G 5,1,4,9,X
        SELECT E 6,3,4,2,X
        SELECT E 7,1,4,3,P
        SAVEVALUE Chosen,(P1#1000000+P2#100000+P3#10000+P4#1000+P5#100+P6#10+P7)
        SELECT L 1,1,4,0,X,Nobody
        TERMINATE
Nobody  SAVEVALUE Kept,P1
        RELEASE 1
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Counted = 2_323_144, Chosen = 2_323_042, Kept = 2);
}

#[test]
fn count_min_and_max_count_the_entities_that_share_the_extreme() {
    let case = run_case!(
        r#"
        INITIAL X1,5
        INITIAL X2,2
        INITIAL X3,9
        INITIAL X4,2
        GENERATE 1,,,1
        COUNT MIN 1,1,4,,X
        COUNT MAX 2,1,4,,X
        SAVEVALUE Extremes,(P1#10+P2)
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(case, Extremes = 21);
}
