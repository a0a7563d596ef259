//! LINK and UNLINK.

#[test]
fn link_orders_a_chain_by_its_operand() {
    let case = run_case!(
        r#"
Weight  FUNCTION P1,L4
1,5/2,9/3,5/4,1
        GENERATE 10,,,5
        ASSIGN Shelf,(AC1/10)
        SPLIT 3,,1
        ASSIGN 2,FN$Weight
        TRANSFER ,(Base+P$Shelf)
Base    TERMINATE
        LINK 1,FIFO
        LINK 2,LIFO
        LINK 3,P2
        LINK 4,(P2+0)
        PRIORITY (-P2)
        LINK 5,PR
Out     SAVEVALUE P$Shelf,(X*Shelf#10+P1)
        TERMINATE
        GENERATE 10,,15,5
        UNLINK ((AC1-5)/10),Out
        TERMINATE
        START 1
    "#
    );
    // Members 1 to 4 weigh 5, 9, 5 and 1.
    assert_savevalues!(case, 1 = 1234, 2 = 4321, 3 = 4132, 4 = 2134);
    // Members 1 and 3 tie, and 3 lowered its priority last, so it links first.
    assert_savevalues!(case, 5 = 4312);
}

#[test]
fn link_indicator_admits_one_transaction_until_unlink_finds_chain_empty() {
    let mut case = build_case!(
        r#"
        GENERATE 1,,,2
        TRANSFER ,Park
        GENERATE 50,,,1
Park    LINK Shelf,FIFO,Work
Work    SAVEVALUE XN1,AC1
        ADVANCE 10
        UNLINK Shelf,Work,1
        TERMINATE
    "#
    );
    case.run_until(5);
    assert_block_counts!(case, Park = (2, 1));
    assert_eq!(case.run_until(70).user_chain("Shelf").unwrap().entries(), 1);
    assert_savevalues!(case, 1 = 1, 3 = 11, 2 = 50);
}

#[test]
fn unlink_selects_by_end_condition_or_parameter() {
    let case = run_case!(
        r#"
IsFive  BVARIABLE P1=5
        GENERATE 1,,,1
        SPLIT 8,,1
        LINK Shelf,FIFO
Out     SAVEVALUE AC1,(X*Turn#10+P1)
        TERMINATE
Freed   ASSIGN Turn,AC1
        TRANSFER ,Out

        GENERATE 2,,,1
        UNLINK Shelf,Freed,1,,,Wrong
        ADVANCE 1
        UNLINK Shelf,Freed,2,BACK
        ADVANCE 1
        UNLINK Shelf,Freed,ALL,BV$IsFive
        ADVANCE 1
        ASSIGN 1,3
        UNLINK Shelf,Freed,ALL,1
        ADVANCE 1
        UNLINK Shelf,Freed,ALL,1,(P1+1)
        ADVANCE 1
        UNLINK G Shelf,Freed,3,1,P1,Short
Wrong   TERMINATE
Short   ADVANCE 1
        UNLINK L Shelf,Freed,ALL,1,2,Nobody
        TRANSFER ,Wrong
Nobody  UNLINK LE Shelf,Freed,ALL,1,2,Wrong
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, 2 = 1, 3 = 98, 4 = 5, 5 = 3, 6 = 4, 7 = 67, 8 = 2);
    assert_block_counts!(case, Wrong = (0, 0), Nobody = (1, 0));
}

#[test]
fn unlink_parameter_is_selected_by_each_member() {
    let case = run_case!(
        "
        GENERATE 1,,,3
        ASSIGN Column,AC1
        ASSIGN 1,7
        ASSIGN 2,8
        ASSIGN 3,9
        LINK Shelf,FIFO
Taken   SAVEVALUE Order,(10#X$Order+P$Column)
        TERMINATE 1
        GENERATE ,,5,1
        ASSIGN 1,0
        ASSIGN 3,9
        UNLINK E Shelf,Taken,ALL,P$Column,8
        UNLINK Shelf,Taken,ALL,P$Column
        SAVEVALUE Left,CH$Shelf
        TERMINATE
        START 2
    "
    );
    // With no operand E, members 1 and 3 are compared with the unlinker's parameters 1 and 3.
    assert_savevalues!(case, Order = 23, Left = 1);
}
