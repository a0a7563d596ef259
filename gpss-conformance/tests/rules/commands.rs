//! Definitions and control commands.

use gpss::Value;

#[test]
fn equ_initial_matrix_and_variable_define_values() {
    run_case!(
        r#"
Rate    EQU 2+3
Rate    EQU Rate#2
Motto   EQU "slow"
Grid    MATRIX ,2,2
Cube    MATRIX ,2,2,3
Halved  VARIABLE X$Pot/2
Part    FVARIABLE X$Pot/4
Truth   BVARIABLE X$Pot-1
        INITIAL X$Pot
        SHOW X$Pot                ; 1
        SHOW BV$Truth             ; 0
        INITIAL X$Pot,7
        SHOW V$Halved             ; 3.5
        SHOW V$Part               ; 1.75
        SHOW BV$Truth             ; 1
        SHOW Rate                 ; 10
        SHOW Motto                ; "slow"
        INITIAL X$Note,"hello"
        SHOW X$Note               ; "hello"
        INITIAL X2,Rate
        SHOW X2                   ; 10
        INITIAL LS1,-4
        INITIAL LS2
        INITIAL LS2,0
        SHOW LS1#10+LS2           ; 10
        SHOW MX$Grid(2,2)         ; 0
        INITIAL Grid,4
        INITIAL MX$Grid(1,2),-6
        SHOW Grid[1,2]+Grid[2,1]  ; -2
        INITIAL MX$Cube(2,1),9
        SHOW Cube[2,1,1]          ; 9
        SHOW Cube[2,1,3]          ; 0
        INITIAL Cube,UNSPECIFIED
        SHOW DataType(Cube[1,1,2]) ; "UNSPECIFIED"
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    )
    .assert_show_results();
}

#[test]
fn each_function_type_returns_expected_values() {
    run_case!(
        r#"
Edge    EQU 5
Slope   FUNCTION X1,C3
1,10/3,30/7,10
Stairs  FUNCTION X1,D3
1,10/3,30/Edge,Edge
Lazy    FUNCTION X1,E2
2,X2/4,(X2#X1)
Listed  FUNCTION X1,L3
1,7/2,8/3,9
Mixed   FUNCTION X1,M3
1,X2/2,(X2+1)/3,FN$Listed
        INITIAL X2,100
        SHOW FN$Slope   ; 10 ; below the first point
        SHOW FN$Stairs  ; 10
        INITIAL X1,2
        SHOW FN$Slope   ; 20
        SHOW FN$Stairs  ; 30
        SHOW FN$Lazy    ; 100
        SHOW FN$Listed  ; 8
        SHOW FN$Mixed   ; 101
        INITIAL X1,3
        SHOW FN$Stairs  ; 30
        SHOW FN$Lazy    ; 300
        SHOW FN$Mixed   ; 9
        INITIAL X1,6
        SHOW FN$Slope   ; 15
        INITIAL X1,9
        SHOW FN$Slope   ; 10
        SHOW FN$Stairs  ; 5
        SHOW FN$Lazy    ; 900
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    )
    .assert_show_results();
}

#[test]
fn rmult_seeds_streams_and_random_functions_use_aliases() {
    run_case!(
        r#"
Chance  FUNCTION RN3,D3
.5,0/.8,1/1,2
Ramp    FUNCTION RN4,C3
0,0/.8,1/1,5
        SHOW RN1        ; 638 ; seed 1 yields 638, 428, 989
        RMULT 1,1,1,1
        SHOW RN1        ; 638
        SHOW RN2        ; 638
        SHOW RN1        ; 428
        SHOW FN$Chance  ; 1 ; the generator's reference values for these two functions
        SHOW FN$Chance  ; 0
        SHOW FN$Chance  ; 1
        SHOW FN$Ramp    ; 0.994269
        SHOW FN$Ramp    ; 0.180531
        GENERATE 1
        TERMINATE 1
        START 1
        CLEAR
        SHOW RN1        ; 989
    "#
    )
    .assert_show_results();
}

#[test]
fn system_numbers_are_assigned_by_commands_then_in_evaluation_order() {
    let case = run_case!(
        r#"
Rate    EQU 3
Pool    STORAGE 1
Waits   QTABLE Line,1,1,2
        GENERATE 2,,,1
        SEIZE Later
Pause   ADVANCE 10
        SEIZE Unseen
        GENERATE 1,,,1
        ASSIGN Sooner,1
        ADVANCE 2
        TERMINATE 1
        START 1
    "#
    );
    let names = ["Rate", "Pause", "Pool", "Waits", "Line", "Sooner", "Later"];
    assert_eq!(
        names.map(|name| case.get_report().value(name).unwrap()),
        [3, 3, 10001, 10002, 10003, 10004, 10005].map(|number| Value::Number(number.into()))
    );
    assert_eq!(case.get_report().value("Unseen"), Some(Value::Unspecified));
}

#[test]
fn each_empty_or_omitted_rmult_operand_takes_a_system_number() {
    let case = run_case!(
        r#"
        RMULT 11
First   STORAGE 1
        RMULT 11,12,,14
Second  STORAGE 1
        RMULT 21,22,,24
Third   STORAGE 1
        RMULT 1,2,3,4,5,6,7
Fourth  STORAGE 1
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    );
    let number = |name| case.get_report().storage(name).unwrap().number().unwrap();
    // Six operands are missing from the first, four each from the next two, and none from the last.
    assert_eq!(["First", "Second", "Third", "Fourth"].map(number), [10006, 10011, 10016, 10017]);
}

#[test]
fn start_resumes_run_and_reports_unless_np() {
    let case = run_case!(
        r#"
        START 2
        START 1,NP
        START 3,,,1
        START 1,NP
        REPORT
        REPORT ,NOW
        GENERATE 10
Done    TERMINATE 1
    "#
    );
    assert_eq!(case.report_times, [20.0, 60.0, 70.0, 70.0]);
    assert_block_counts!(case, Done = (7, 0));
}

#[test]
fn reset_restarts_statistics_from_current_contents() {
    run_case!(
        r#"
Pool    STORAGE 9
Waits   QTABLE Line,0,10,3
Limited GENERATE 2,,,3
        QUEUE Line
        ENTER Pool
        SEIZE Desk
        DEPART Line
Work    ADVANCE 7
        RELEASE Desk
        LEAVE Pool
        SAVEVALUE Served+,1
        JOIN Club,XN1
        TERMINATE
        GENERATE 10
        TERMINATE 1
        START 1
        RESET
        SHOW N$Work    ; 1 ; at 10 the second is at work and the third waits
        SHOW FC$Desk   ; 1
        SHOW QC$Line#100+QM$Line#10+QZ$Line ; 110
        SHOW SC$Pool#10+SM$Pool ; 22
        SHOW TC$Waits  ; 0
        SHOW X$Served#10+GN$Club ; 11
        START 1
        SHOW N$Limited ; 0
        SHOW QA$Line   ; 0.6 ; the third waits until 16
        SHOW TB$Waits  ; 10 ; its entire wait, from 6
        SHOW SA$Pool   ; 1.6
        SHOW FR$Desk   ; 1000
    "#
    )
    .assert_show_results();
}

#[test]
fn clear_restarts_run_and_keeps_data_only_with_off() {
    run_case!(
        r#"
Pool    STORAGE 2
Grid    MATRIX ,1,1
Rate    EQU 4
        INITIAL X$Pot,100
        GENERATE 3,,,1
        SAVEVALUE Pot+,XN1
        MSAVEVALUE Grid+,1,1,2
        LOGIC S Lamp
        SEIZE Desk
        ENTER Pool
        QUEUE Line
        JOIN Club,5
        FUNAVAIL Desk,CO
        SUNAVAIL Pool
        LINK Shelf,FIFO,Through
Through ADVANCE 50
        GENERATE 10
        TERMINATE 1
        START 1
        CLEAR OFF
        SHOW AC1+F$Desk+FC$Desk+S$Pool+Q$Line+QC$Line+GN$Club+N$Through ; 0
        SHOW FV$Desk+SV$Pool   ; 2
        SHOW X$Pot             ; 101
        SHOW MX$Grid(1,1)#10+LS$Lamp ; 21
        START 1
        SHOW X$Pot             ; 102 ; numbers restart, and so does the GENERATE's limit
        SHOW N$Through         ; 1 ; the link indicator was turned off
        CLEAR ON
        SHOW X$Pot+MX$Grid(1,1)+LS$Lamp ; 0
        START 1
        SHOW X$Pot             ; 1
        CLEAR
        SHOW X$Pot             ; 0
        SHOW Rate#10+R$Pool    ; 42
    "#
    )
    .assert_show_results();
}

#[test]
fn definitions_can_change_between_starts() {
    run_case!(
        r#"
Gap     EQU 10
Pool    STORAGE 1
Worth   VARIABLE 1
Bonus   FUNCTION AC1,D1
0,0
Sizes   TABLE 5,0,1,2
Grid    MATRIX ,1,1
        GENERATE Gap
        SAVEVALUE Pot+,(V$Worth+FN$Bonus)
        TABULATE Sizes
        MSAVEVALUE Grid+,1,1,1
        SPLIT 1,Guest
        BUFFER
        TERMINATE 1
Guest   ENTER Pool
        ADVANCE 1000
        START 3
        SHOW S$Pool   ; 1
Gap     EQU 1
Pool    STORAGE 2
Worth   VARIABLE 10
Bonus   FUNCTION AC1,C2
0,100/1,100
Sizes   TABLE 8,0,1,20
Grid    MATRIX ,3,3
        SHOW S$Pool   ; 2 ; a waiter is served at once
        START 2
        SHOW AC1      ; 41 ; the arrival at 40 was already scheduled
        SHOW X$Pot    ; 223
        SHOW TC$Sizes#10+TB$Sizes ; 28
        SHOW Grid[1,1]+Grid[3,3]  ; 2
    "#
    )
    .assert_show_results();
}

#[test]
fn clear_schedules_the_first_arrivals_before_the_next_command() {
    run_case!(
        r#"
Gap     EQU 3
        GENERATE (Gap)
        TERMINATE 1
        START 1
        CLEAR
Gap     EQU 10
        START 2
        SHOW AC1        ; 13 ; the first gap is the old one
    "#
    )
    .assert_show_results();
}
