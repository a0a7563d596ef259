//! The blocks that store values, and TRACE.

#[test]
fn assign_savevalue_and_msavevalue_set_increment_and_decrement() {
    let case = run_case!(
        r#"
Grid    MATRIX ,2,3
Twice   FUNCTION P1,C2
0,0/100,200
        GENERATE 1,,,1
        ASSIGN 1,10
        ASSIGN 1+,5
        ASSIGN 1-,2.5
        SAVEVALUE Sum,P1
        ASSIGN Fresh-,4
        SAVEVALUE FromZero,P$Fresh
        ASSIGN 2,3,Twice
        SAVEVALUE Scaled,P2
        ASSIGN 3,7.9
        ASSIGN P3,44
        SAVEVALUE Indirect,P7
        ASSIGN 4,"pear"
        SAVEVALUE Fruit,P4
        SAVEVALUE Pot,8
        SAVEVALUE Pot+,3
        SAVEVALUE Pot-,20
        MSAVEVALUE Grid,2,3,6
        MSAVEVALUE Grid+,2,3,1
        MSAVEVALUE Grid-,1,2,4
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(case, Sum = 12.5, FromZero = -4, Scaled = 3 * 25, Indirect = 44, Pot = -9);
    assert_eq!(case.get_savevalue_text("Fruit"), Some("pear"));
    let grid: Vec<_> = case.get_report().matrix("Grid").unwrap().elements().collect();
    assert_eq!(grid, [0.0, -4.0, 0.0, 0.0, 0.0, 7.0].map(gpss::Value::Number));
}

#[test]
fn index_logic_plus_and_adopt_store_values() {
    let case = run_case!(
        r#"
        PROCEDURE Bump(By) BEGIN Total = Total + By; RETURN Total # 2; END;
Total   EQU 1
        GENERATE 1,,,1
        ASSIGN 5,30
        INDEX 5,12
        SAVEVALUE Indexed,P1
        SAVEVALUE Source,P5
        LOGIC S Lamp
        SAVEVALUE AfterSet,LS$Lamp
        LOGIC R Lamp
        SAVEVALUE AfterReset,LS$Lamp
        LOGIC I Lamp
        SAVEVALUE Once,LS$Lamp
        LOGIC I Lamp
        SAVEVALUE Again,LS$Lamp
        PLUS (Bump(2))
        PLUS (Bump(4)),Answer
        SAVEVALUE Returned,P$Answer
        SAVEVALUE OwnSet,A1
        ADOPT 77
        SAVEVALUE NewSet,A1
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(case, Indexed = 42, Source = 30, Returned = (1 + 2 + 4) * 2);
    assert_savevalues!(
        case,
        AfterSet = 1,
        AfterReset = 0,
        Once = 1,
        Again = 0,
        OwnSet = 1,
        NewSet = 77
    );
}

#[test]
fn trace_logs_block_entries_until_untrace_and_copies_inherit_it() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        ASSIGN 1,1
        TRACE
        SPLIT 1,Twin
        ADVANCE 2
        UNTRACE
        SAVEVALUE 1,1
        TERMINATE
Twin    MARK
        TERMINATE
        START 1
    "#
    );
    // SPLIT, ADVANCE and UNTRACE for the parent, and both blocks of the copy.
    let entries = [(1, 1, 4), (1, 1, 5), (1, 2, 9), (1, 2, 10), (3, 1, 6)];
    let line = |(time, transaction, block)| {
        format!("time {time}: transaction {transaction} enters block {block}")
    };
    assert_eq!(case.get_journal(), entries.map(line));
}
