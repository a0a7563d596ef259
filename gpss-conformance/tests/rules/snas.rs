//! System numerical attributes.

#[test]
fn each_entity_sna_reads_the_same_by_name_and_through_a_parameter() {
    let case = run_case!(
        r#"
Pool    STORAGE 5
Times   TABLE AC1,0,5,4
Half    FUNCTION AC1,C2
0,0/100,50
Sum     VARIABLE X$Pot+1
Rich    BVARIABLE X$Pot
        GENERATE 2,,,1
        SEIZE Desk
        QUEUE Line,2
        ENTER Pool,3
        TABULATE Times
        ADVANCE 4
        TABULATE Times
        LEAVE Pool,3
        DEPART Line,2
        RELEASE Desk
        UNLINK Shelf,Freed,1
        ADVANCE 4
        TABULATE Times
        SEIZE Desk
        QUEUE Line
        DEPART Line
        QUEUE Line
        ENTER Pool,2
        LOGIC S Lamp
        SAVEVALUE Pot,12
        JOIN Club
        JOIN Club,4
        JOIN Club,5
        ADVANCE 100

        GENERATE 3,,1,2
Rest    LINK Shelf,FIFO
Freed   TERMINATE

        GENERATE 20
        ASSIGN 1,Rest
        ASSIGN 2,Desk
        ASSIGN 3,Line
        ASSIGN 4,Pool
        ASSIGN 5,Shelf
        ASSIGN 6,Times
        ASSIGN 7,Lamp
        ASSIGN 8,Pot
        ASSIGN 9,Club
        ASSIGN 10,Half
        ASSIGN 11,Sum
        ASSIGN 12,Rich
        SAVEVALUE 1,N*1
        SAVEVALUE 2,W*1
        SAVEVALUE 3,F*2
        SAVEVALUE 4,FC*2
        SAVEVALUE 5,FI*2
        SAVEVALUE 6,FV*2
        SAVEVALUE 7,FR*2
        SAVEVALUE 8,FT*2
        SAVEVALUE 9,Q*3
        SAVEVALUE 10,QA*3
        SAVEVALUE 11,QC*3
        SAVEVALUE 12,QM*3
        SAVEVALUE 13,QZ*3
        SAVEVALUE 14,QT*3
        SAVEVALUE 15,QX*3
        SAVEVALUE 16,S*4
        SAVEVALUE 17,R*4
        SAVEVALUE 18,SA*4
        SAVEVALUE 19,SC*4
        SAVEVALUE 20,SM*4
        SAVEVALUE 21,SR*4
        SAVEVALUE 22,ST*4
        SAVEVALUE 23,SE*4
        SAVEVALUE 24,SF*4
        SAVEVALUE 25,SV*4
        SAVEVALUE 26,CH*5
        SAVEVALUE 27,CA*5
        SAVEVALUE 28,CC*5
        SAVEVALUE 29,CM*5
        SAVEVALUE 30,CT*5
        SAVEVALUE 31,TB*6
        SAVEVALUE 32,TC*6
        SAVEVALUE 33,TD*6
        SAVEVALUE 34,LS*7
        SAVEVALUE 35,X*8
        SAVEVALUE 36,GN*9
        SAVEVALUE 37,GT*9
        SAVEVALUE 38,FN*10
        SAVEVALUE 39,V*11
        SAVEVALUE 40,BV*12
        TERMINATE 1
        START 1
        SHOW N$Rest     ; 2
        SHOW W$Rest     ; 1
        SHOW F$Desk     ; 1
        SHOW FC$Desk    ; 2
        SHOW FI$Desk    ; 0
        SHOW FV$Desk    ; 1
        SHOW FR$Desk    ; 700 ; busy for 4 + 10 of 20
        SHOW FT$Desk    ; 7
        SHOW Q$Line     ; 1
        SHOW QA$Line    ; 0.9 ; the area is 2 × 4 + 10
        SHOW QC$Line    ; 4
        SHOW QM$Line    ; 2
        SHOW QZ$Line    ; 1
        SHOW QT$Line    ; 4.5
        SHOW QX$Line    ; 6
        SHOW S$Pool     ; 2
        SHOW R$Pool     ; 3
        SHOW SA$Pool    ; 1.6 ; the area is 3 × 4 + 2 × 10
        SHOW SC$Pool    ; 5
        SHOW SM$Pool    ; 3
        SHOW SR$Pool    ; 320
        SHOW ST$Pool    ; 6.4
        SHOW SE$Pool    ; 0
        SHOW SF$Pool    ; 0
        SHOW SV$Pool    ; 1
        SHOW CH$Shelf   ; 1
        SHOW CA$Shelf   ; 1.05 ; the area is 5 + 16
        SHOW CC$Shelf   ; 2
        SHOW CM$Shelf   ; 2
        SHOW CT$Shelf   ; 10.5
        SHOW TB$Times   ; 6
        SHOW TC$Times   ; 3
        SHOW TD$Times   ; 4
        SHOW LS$Lamp    ; 1
        SHOW X$Pot      ; 12
        SHOW GN$Club    ; 2
        SHOW GT$Club    ; 1
        SHOW FN$Half    ; 10
        SHOW V$Sum      ; 13
        SHOW BV$Rich    ; 1
    "#
    );
    case.assert_show_results();
    for (number, shown) in (1..).zip(case.get_journal()) {
        case.assert_savevalue(&number.to_string(), shown.parse().unwrap());
    }
}

#[test]
fn system_and_transaction_snas_return_expected_values() {
    let case = run_case!(
        r#"
        GENERATE 100
        TERMINATE
        GENERATE 3,,,1,8
        MARK 4
        ADVANCE 2
        ASSIGN 1,4
        SAVEVALUE Number,XN1
        SAVEVALUE Family,A1
        SAVEVALUE Rank,PR
        SAVEVALUE Age,M1
        SAVEVALUE Since,MP4
        SAVEVALUE SinceVia,MP*1
        SAVEVALUE ToGo,TG1
        SAVEVALUE HasMemory,(Z1>0)
        SAVEVALUE Draw1,RN1
        SAVEVALUE Draw2,RN1
        ASSIGN 2,1
        SAVEVALUE Draw3,RN*2
        TERMINATE 6
        START 6
    "#
    );
    assert_savevalues!(case, Number = 2, Family = 2, Rank = 8, Age = 2, Since = 2, SinceVia = 2);
    assert_savevalues!(case, ToGo = 6, HasMemory = 1, Draw1 = 638, Draw2 = 428, Draw3 = 989);
}

#[test]
fn every_specifier_form_resolves_its_entity() {
    let case = run_case!(
        r#"
Grid    EQU 2
Row     EQU 2
Third   EQU 3
Grid    MATRIX ,2,3
        INITIAL X3,30
        INITIAL MX$Grid(2,3),23
        GENERATE 1,,,1
        ASSIGN 1,3
        ASSIGN 2,2
        ASSIGN 3,17
        ASSIGN Which,3
        SAVEVALUE ByNumber,X3
        SAVEVALUE ByName,X$Third
        SAVEVALUE ViaNumber,X*1
        SAVEVALUE ViaName,X*Which
        SAVEVALUE ViaDollar,X*$Which
        SAVEVALUE Bare,*3
        SAVEVALUE BareName,*Which
        SAVEVALUE Twice,P*1
        SAVEVALUE Cell1,MX2(2,3)
        SAVEVALUE Cell2,MX$Grid(Row,P1)
        SAVEVALUE Cell3,MX*2(*2,*Which)
        SAVEVALUE Cell4,(Grid[1+1,P1])
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(
        case,
        ByNumber = 30,
        ByName = 30,
        ViaNumber = 30,
        ViaName = 30,
        ViaDollar = 30
    );
    assert_savevalues!(case, Bare = 17, BareName = 3, Twice = 17);
    assert_savevalues!(case, Cell1 = 23, Cell2 = 23, Cell3 = 23, Cell4 = 23);
}

#[test]
fn reading_creates_an_entity_and_an_empty_average_is_zero() {
    let case = run_case!(
        r#"
Pool    STORAGE 1
Times   TABLE M1,0,1,2
        GENERATE ,,,1
        SAVEVALUE Sum,(FR7+FT7+QA7+QT7+QX7+SA$Pool+SR$Pool+ST$Pool+CA7+CT7+TB$Times+TD$Times+X7)
        SAVEVALUE Empty,SE$Pool
        ENTER Pool
        SAVEVALUE Full,SF$Pool
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(case, Sum = 0, Empty = 1, Full = 1);
    let report = case.get_report();
    assert!(report.facility(7).is_some() && report.queue(7).is_some());
    assert!(report.facility(8).is_none());
}

#[test]
fn mean_includes_entire_completed_waits_across_reset() {
    let case = run_case!(
        r#"
Ages    TABLE M1,0,5,4
Line    TABLE AC1,0,5,4
        GENERATE 2,,,1
        QUEUE Line,3
        ADVANCE 10
        DEPART Line,3
        TABULATE Ages
        TABULATE Line
        TERMINATE
        GENERATE 11,,,1
        QUEUE Line
        ADVANCE 2
        DEPART Line
        QUEUE Line,2
        ADVANCE 100
        TERMINATE
        GENERATE 10
        TERMINATE 1
        GENERATE 15,,,1
        DEPART Line
        TERMINATE
        START 1
        SHOW Mean(Line) ; 0 ; no wait is complete
        RESET
        START 1
        SHOW Mean(Line) ; 8 ; (3 x 10 + 2) / 4; the DEPART at 15 completes no wait
        SHOW Mean(Ages) ; 10
        SHOW TB$Line    ; 12
    "#
    );
    case.assert_show_results();
    let line = case.get_report().queue("Line").unwrap();
    assert_eq!((line.completed_waits(), line.mean_wait()), (4, 8.0));
}
