//! Operators, their precedence, and values.

#[test]
fn operators_return_expected_values() {
    run_case!(
        r#"
        SHOW 7/2            ; 3.5
        SHOW 7\2            ; 3
        SHOW -7\2           ; -3
        SHOW 7.9\2.9        ; 3 ; 7\2
        SHOW 7.9@2.9        ; 1
        SHOW -7@4           ; -3
        SHOW 2^0.5          ; 1.4142136
        SHOW 2^-1           ; 0.5
        SHOW 2147483647+1   ; 2147483648
        SHOW 1.5E3+.5       ; 1500.5
        SHOW (1<2)#100+(2<2)#10+(3<2)            ; 100
        SHOW (1<=2)#100+(2<=2)#10+(3<=2)         ; 110
        SHOW (1>2)#100+(2>2)#10+(3>2)            ; 1
        SHOW (1>=2)#100+(2>=2)#10+(3>=2)         ; 11
        SHOW (1=2)#100+(2=2)#10+(3=2)            ; 10
        SHOW (1!=2)#100+(2/=2)#10+(3/=2)         ; 101
        SHOW (1'L'2)#100+(2'L'2)#10+(3'L'2)      ; 100
        SHOW (1'LE'2)#100+(2'LE'2)#10+(3'LE'2)   ; 110
        SHOW (1'G'2)#100+(2'G'2)#10+(3'G'2)      ; 1
        SHOW (1'GE'2)#100+(2'GE'2)#10+(3'GE'2)   ; 11
        SHOW (1'E'2)#100+(2'E'2)#10+(3'E'2)      ; 10
        SHOW (1'NE'2)#100+(2'NE'2)#10+(3'NE'2)   ; 101
        SHOW (2&4)#100+(2'AND'0)#10+(0.5'AND'1)  ; 101
        SHOW (2|4)#100+(0'OR'0)#10+(0'OR'-1)     ; 101
        SHOW (~0)#100+(~5)#10+('NOT'0)           ; 101
        SHOW "12 eggs"+1    ; 13
        SHOW "eggs"+1       ; 1
        SHOW "ab"="cd"      ; 1 ; both are 0 as numbers
        SHOW "a ""b"" c"    ; "a "b" c"
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    )
    .assert_show_results();
}

#[test]
fn operators_follow_precedence_and_associativity() {
    run_case!(
        r#"
        SHOW -2^2           ; 4
        SHOW 2^3^2          ; 512
        SHOW ~0^0           ; 0 ; ~(0^0)
        SHOW ~0#5           ; 5
        SHOW 2#3^2          ; 18
        SHOW 24/4#2         ; 12
        SHOW 24/4/2         ; 3
        SHOW 17@3#2         ; 5 ; 17@6
        SHOW 1+7@4          ; 4
        SHOW 2+3#4          ; 14
        SHOW 10-3-2         ; 5
        SHOW 5>1+2          ; 1
        SHOW 5'G'1+2        ; 3 ; a quoted comparison binds tighter than arithmetic
        SHOW 3>2>1          ; 0
        SHOW 0=1>2          ; 1 ; 0=(1>2)
        SHOW 2&3=3          ; 1
        SHOW 1|1&0          ; 1
        SHOW (1|1)&0        ; 0
        GENERATE 1
        TERMINATE 1
        START 1
    "#
    )
    .assert_show_results();
}

#[test]
fn operators_evaluate_at_run_time_without_short_circuit() {
    let case = run_case!(
        r#"
        GENERATE 7,,,1
        SAVEVALUE 1,(AC1/2)
        SAVEVALUE 2,(-AC1\2)
        SAVEVALUE 3,(-AC1@4)
        SAVEVALUE 4,(-AC1^2)
        SAVEVALUE 5,(~AC1)
        SAVEVALUE 6,(0&RN1)
        SAVEVALUE 7,(1|RN1)
        SAVEVALUE 8,RN1
        TERMINATE 1
        START 1
    "#
    );
    assert_savevalues!(case, 1 = 3.5, 2 = -3, 3 = -3, 4 = 49, 5 = 0, 6 = 0, 7 = 1);
    // The third draw of stream 1.
    assert_savevalues!(case, 8 = 989);
}
