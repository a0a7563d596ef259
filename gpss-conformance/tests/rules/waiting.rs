//! GATE, and waiting on retry chains.

#[test]
fn gate_branches_on_each_logical_operator() {
    let case = run_case!(
        r#"
Pool    STORAGE 2
        GENERATE 1,,,1
        SEIZE Desk
        ADVANCE 100
        GENERATE 2,,,1
        PREEMPT Desk
        FUNAVAIL Desk,CO
        ENTER Pool,2
        SUNAVAIL Pool
        LOGIC S Lamp
        ADVANCE 100

        GENERATE 2.5,,0.5,2
        GATE U Desk,Skip1
        SAVEVALUE 1+,AC1
Skip1   GATE NU Desk,Skip2
        SAVEVALUE 2+,AC1
Skip2   GATE I Desk,Skip3
        SAVEVALUE 3+,AC1
Skip3   GATE NI Desk,Skip4
        SAVEVALUE 4+,AC1
Skip4   GATE FNV Desk,Skip5
        SAVEVALUE 5+,AC1
Skip5   GATE FV Desk,Skip6
        SAVEVALUE 6+,AC1
Skip6   GATE SNE Pool,Skip7
        SAVEVALUE 7+,AC1
Skip7   GATE SE Pool,Skip8
        SAVEVALUE 8+,AC1
Skip8   GATE SF Pool,Skip9
        SAVEVALUE 9+,AC1
Skip9   GATE SNF Pool,Skip10
        SAVEVALUE 10+,AC1
Skip10  GATE SNV Pool,Skip11
        SAVEVALUE 11+,AC1
Skip11  GATE SV Pool,Skip12
        SAVEVALUE 12+,AC1
Skip12  GATE LS Lamp,Skip13
        SAVEVALUE 13+,AC1
Skip13  GATE LR Lamp,Skip14
        SAVEVALUE 14+,AC1
Skip14  TERMINATE 1
        START 2
    "#
    );
    // The odd conditions hold only at time 3, and the even only at 0.5.
    for number in 1..=14 {
        case.assert_savevalue(&number.to_string(), if number % 2 == 1 { 3.0 } else { 0.5 });
    }
}

#[test]
fn refused_transaction_wakes_when_any_dependency_changes() {
    let case = run_case!(
        r#"
Pool    STORAGE 1
Grid    MATRIX ,1,1
Sizes   TABLE 1,1,1,2
Ready   BVARIABLE X$Level>0
        GENERATE 1,,,1
        GATE U Desk
        SAVEVALUE 1,AC1
        GATE SF Pool
        SAVEVALUE 2,AC1
        TEST E BV$Ready,1
        SAVEVALUE 3,AC1
        TEST E Q$Line,1
        SAVEVALUE 4,AC1
        TEST E MX$Grid(1,1),1
        SAVEVALUE 5,AC1
        TEST E TC$Sizes,1
        SAVEVALUE 6,AC1
        TEST E (GT$Club+GN$Club),2
        SAVEVALUE 7,AC1
        TEST E N$Landmark,1
        SAVEVALUE 8,AC1
        TEST E CH$Shelf,1
        SAVEVALUE 9,AC1
        TEST GE AC1,95
        SAVEVALUE 10,AC1
        TERMINATE 1

        GENERATE 10,,,1
        SEIZE Desk
        ADVANCE 10
        ENTER Pool
        ADVANCE 10
        SAVEVALUE Level,1
        ADVANCE 10
        QUEUE Line
        ADVANCE 10
        MSAVEVALUE Grid,1,1,1
        ADVANCE 10
        TABULATE Sizes
        ADVANCE 5
        JOIN Club
        ADVANCE 5
        JOIN Club,3
        ADVANCE 10
Landmark ADVANCE 10
        LINK Shelf,FIFO
        GENERATE 100
        TERMINATE
        START 1
    "#
    );
    for number in 1..=10 {
        case.assert_savevalue(&number.to_string(), f64::from(number * 10));
    }
}

#[test]
fn transient_state_within_one_move_is_not_observed() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
        GATE LS Door
        SAVEVALUE Equal,AC1
        TERMINATE
        GENERATE 2,,,1,5
        GATE LS Door
        SAVEVALUE Higher,AC1
        TERMINATE
        GENERATE 3,,,1
        LOGIC S Door
        LOGIC R Door
        ADVANCE 4
        LOGIC S Door
        TERMINATE
        START 1
    "#
    );
    assert_savevalues!(case, Higher = 3, Equal = 7);
}

#[test]
fn reset_wakes_transactions_waiting_on_a_statistic() {
    let case = run_case!(
        r#"
        GENERATE 1,,,1
Passed  TERMINATE
        GENERATE 2,,,1
        TEST E N$Passed,0
        SAVEVALUE Woken,AC1
        TERMINATE
        GENERATE 5
        TERMINATE 1
        START 1
        RESET
        START 1
    "#
    );
    assert_savevalues!(case, Woken = 5);
}

#[test]
fn second_wakeup_moves_ready_transaction_behind_its_priority_class() {
    let case = run_case!(
        r#"
Board   MATRIX ,2,1
        GENERATE ,,1,1
        TEST G MX$Board(1,1),0
        SAVEVALUE Order,(X$Order#10+1)
        TERMINATE 1
        GENERATE ,,5,1
        MSAVEVALUE Board,1,1,7
        SPLIT 1,Second
        MSAVEVALUE Board,2,1,7
        TERMINATE
Second  SAVEVALUE Order,(X$Order#10+2)
        TERMINATE 1
        START 2
    "#
    );
    assert_savevalues!(case, Order = 21);
}

#[test]
fn run_that_ends_in_a_wakeup_lists_every_waiter_as_ready() {
    let case = run_case!(
        r#"
        GENERATE 1,,,5
        GATE NU Desk
        SEIZE Desk
        ADVANCE 10
        RELEASE Desk
        TERMINATE 1
        START 1
    "#
    );
    let report = case.get_report().to_string();
    let ready = report.split("CEC XN").nth(1).unwrap().lines().skip(1);
    let numbers = Vec::from_iter(ready.map_while(|line| line.split_whitespace().next()));
    assert_eq!(numbers, ["2", "3", "4", "5"]);
    assert_eq!(case.get_report().facilities().next().unwrap().retry(), 4);
}
