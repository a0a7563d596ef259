//! Procedures and the library.

#[test]
fn control_flow_statements_branch_and_loop() {
    run_case!(
        r#"
        PROCEDURE Sign(Num) BEGIN
            IF (Num < 0) THEN RETURN -1; ELSE IF (Num) THEN RETURN 1;
        END;
        PROCEDURE Dangle(One, Two) BEGIN
            IF (One) THEN IF (Two) THEN RETURN 1; ELSE RETURN 2;
            RETURN 3;
        END;
        PROCEDURE SumTo(Top) BEGIN
            TEMPORARY Sum;
            Sum = 0;
            WHILE (Top > 0) DO BEGIN Sum = Sum + Top; Top = Top - 1; END;
            RETURN Sum;
        END;
        PROCEDURE Halvings(Num) BEGIN
            TEMPORARY Done;
            Done = 0;
            Again: IF (Num < 2) THEN GOTO Out; /* forwards */
            Num = Num / 2;
            Done = Done + 1;
            GOTO Again;
            Out: RETURN Done;
        END;
        PROCEDURE Root(Num) BEGIN
            TEMPORARY Try;
            Try = 0;
            WHILE (1) DO BEGIN
                IF (Try # Try >= Num) THEN GOTO Out;
                Try = Try + 1;
            END;
            Out: RETURN Try;
        END;
        PROCEDURE Midway(Num) BEGIN
            GOTO Inside;
            WHILE (Num < 50) DO BEGIN Num = Num # 2; Inside: Num = Num + 1; END;
            RETURN Num;
        END;
        SHOW Sign(-4)      ; -1
        SHOW Sign(0.5)     ; 1
        SHOW Sign(0)       ; 0 ; no RETURN
        SHOW Dangle(1,0)   ; 2
        SHOW Dangle(0,0)   ; 3
        SHOW SumTo(10)     ; 55
        SHOW SumTo(0)      ; 0
        SHOW Halvings(40)  ; 5
        SHOW Root(50)      ; 8
        SHOW Midway(5)     ; 55 ; 6, 13, 27, 55
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    )
    .assert_show_results();
}

#[test]
fn procedures_support_temporaries_matrices_and_recursion() {
    run_case!(
        r#"
Shared  EQU 1
Cube    MATRIX ,2,2,2
        PROCEDURE Peek() RETURN Shared;
        PROCEDURE Hide() BEGIN TEMPORARY Shared; Shared = 50; RETURN Shared + Peek(); END;
        PROCEDURE Spoil(Shared) BEGIN Shared = 9; Made = Shared; END;
        PROCEDURE Fill(Num) BEGIN
            TEMPORARY MATRIX Local[2,3];
            Local[2,3] = Num;
            Local[1,1] = "4 cm";
            IF (Num > 1) THEN Fill(Num - 1);
            Cube[2,1,2] = Local[2,3] # Local[1,1];
            RETURN Local[2,3];
        END;
        PROCEDURE Fib(Num) BEGIN
            IF (Num < 2) THEN RETURN Num;
            RETURN Fib(Num - 1) + Fib(Num - 2);
        END;
        PROCEDURE IsEven(Num) BEGIN IF (Num = 0) THEN RETURN 1; RETURN IsOdd(Num - 1); END;
        PROCEDURE IsOdd(Num) BEGIN IF (Num = 0) THEN RETURN 0; RETURN IsEven(Num - 1); END;
        PROCEDURE Same(Thing) RETURN Thing;
        PROCEDURE Edition() RETURN 1;
        SHOW Hide()         ; 51
        SHOW Spoil(Shared)  ; 0
        SHOW Shared#10+Made ; 19
        SHOW Fill(3)        ; 3
        SHOW Cube[2,1,2]    ; 12
        SHOW Fib(12)        ; 144
        SHOW IsEven(21)     ; 0
        SHOW Same("text")   ; "text"
        SHOW Edition()      ; 2
        PROCEDURE Edition() RETURN 2;
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    )
    .assert_show_results();
}

#[test]
fn math_procedures_return_expected_values() {
    run_case!(
        r#"
        SHOW ABS(-2.5)   ; 2.5
        SHOW ATN(1)#4    ; 3.1415927
        SHOW COS(1)      ; 0.5403023
        SHOW SIN(1)      ; 0.8414710
        SHOW TAN(1)      ; 1.5574077
        SHOW EXP(1)      ; 2.7182818
        SHOW LOG(10)     ; 2.3025851
        SHOW INT(-2.7)   ; -2
        SHOW INT(2.7)    ; 2
        SHOW SQR("81")   ; 9
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    )
    .assert_show_results();
}

#[test]
fn string_procedures_return_expected_values() {
    run_case!(
        r#"
        SHOW Align("ab","123456",4)        ; "12ab56"
        SHOW Align("ab","1",5)             ; "1  ab"
        SHOW Align("abcd","123",2)         ; "cd3"
        SHOW Place("ab","123456",4)        ; "123ab6"
        SHOW Place("ab","1",4)             ; "1  ab"
        SHOW Place("abcd","123",3)         ; "12abcd"
        SHOW Catenate("ab",7)              ; "ab7"
        SHOW PolyCatenate("a","b","c","d") ; "abcd"
        SHOW Copies("ab",3)                ; "ababab"
        SHOW Copies("ab",-1)               ; ""
        SHOW DataType(3)                   ; "INTEGER"
        SHOW DataType(3.5)                 ; "REAL"
        SHOW DataType(2147483647+1)        ; "REAL"
        SHOW DataType("3")                 ; "STRING"
        SHOW Find("na","banana")           ; 3
        SHOW Find("x","banana")            ; 0
        SHOW Left("banana",2)              ; "ba"
        SHOW Left("banana",20)             ; "banana"
        SHOW Right("banana",3)             ; "ana"
        SHOW Right("banana",0)             ; ""
        SHOW Substring("banana",2,3)       ; "ana"
        SHOW Substring("banana",5,9)       ; "na"
        SHOW Substring("banana",9,2)       ; ""
        SHOW Length("banana")              ; 6
        SHOW Length("ёжик")                ; 4
        SHOW Find("и","ёжик")              ; 3
        SHOW Right("ёжик",3)               ; "жик"
        SHOW Lowercase("MiX 1")            ; "mix 1"
        SHOW Uppercase("MiX 1")            ; "MIX 1"
        SHOW Trim("  a b ")                ; "a b"
        SHOW Word("  one   two six",2)     ; "two"
        SHOW Word("one",2)                 ; ""
        SHOW StringCompare("ab","abc")     ; -1
        SHOW StringCompare("ab","ab")      ; 0
        SHOW StringCompare("a","B")        ; 1
        SHOW String(0)                     ; "0"
        SHOW Value("-2.5 kg")              ; -2.5
        SHOW Length(Copies("x",255))       ; 255
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    )
    .assert_show_results();
}

#[test]
fn queries_read_another_transaction_and_snas_the_active_one() {
    let case = run_case!(
        r#"
        PROCEDURE Mine() RETURN P$Cargo + XN1;
        GENERATE 3,,,1,6
        ASSIGN Cargo,40
        ASSIGN 2,"tea"
        ADOPT 9
        ADVANCE 100
        GENERATE 1,,,1
        TERMINATE
        GENERATE 10,,,1
        ASSIGN Cargo,70
        SAVEVALUE Own,(Mine())
        SAVEVALUE Live,(QueryXNExist(1))
        SAVEVALUE Ended,(QueryXNExist(2))
        SAVEVALUE Load,(QueryXNParameter(1,Cargo))
        SAVEVALUE Drink,(QueryXNParameter(1,2))
        SAVEVALUE Family,(QueryXNAssemblySet(1))
        SAVEVALUE Rank,(QueryXNPriority(1))
        SAVEVALUE Marked,(QueryXNM1(1))
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(
        case,
        Own = 73,
        Live = 1,
        Ended = 0,
        Load = 40,
        Family = 9,
        Rank = 6,
        Marked = 3
    );
    assert_eq!(case.get_savevalue_text("Drink"), Some("tea"));
}
