//! `gpss debug`, with a script on standard input.

use crate::{ENDLESS_MODEL, SHOP_MODEL, TestDirectory, run_model, run_model_as_json};

/// Transaction 1 holds the crane until time 100. Then 2 and 3 wait for docks, and 4 at the TEST.
const PORT_MODEL: &str = "\
Docks   STORAGE   3
        GENERATE  10,,,4
        ASSIGN    Size,XN1
        TEST LE   P$Size,(X$Limit+3)
        ENTER     Docks,2
Lift    SEIZE     Crane
        ADVANCE   90
        RELEASE   Crane
        LEAVE     Docks,2
        TERMINATE 1
";

fn debug_model(model: &str, flags: &[&str], script: &str) -> String {
    TestDirectory::with_files(&[("m.gps", model)])
        .run_script(&[&["debug", "m.gps", "--allow", "never_changed"], flags].concat(), script)
}

#[track_caller]
fn assert_last_line(model: &str, script: &str, expected: &str) {
    let output = debug_model(model, &[], script);
    assert_eq!(output.lines().last(), Some(expected), "{output}");
}

#[test]
fn explanations_and_lists_match_snapshot() {
    let script = "STOP AT 50\nCONTINUE\nLIST\nWHY 1\nWHY 2\nWHY 4\nWHY 9\nLIST BLOCKED\nLIST FEC\nLIST CEC\nLIST Crane\nLIST Lift\nLIST 2\nLIST BLOCKS";
    insta::assert_snapshot!(debug_model(PORT_MODEL, &[], script));
}

#[test]
fn other_waits_match_snapshot() {
    let model = "GENERATE ,,,1\nSPLIT 1,Copy\nSEIZE Cpu\nADVANCE 50\nRELEASE Cpu\nTERMINATE\nCopy ASSEMBLE 2\nTERMINATE\n\
                 GENERATE ,,5,1\nPREEMPT Cpu\nLINK Idle,FIFO TIMEOUT 20,Out\nOut RETURN Cpu\nTERMINATE\nGENERATE ,,6,1\nSEIZE Cpu\nRELEASE Cpu\nTERMINATE";
    insta::assert_snapshot!(debug_model(
        model,
        &["--allow", "deadlock"],
        "STOP AT 10\nCONTINUE\nWHY 1\nWHY 2\nWHY 3\nWHY 4"
    ));
}

#[test]
fn each_kind_of_stop_matches_snapshot() {
    let script = "STOP ,Lift\nSTART 4\nSHOW N$Lift\nSTOP ,Lift,OFF\nSTOP 3\nCONTINUE\nSTOP ,,OFF\nWATCH S$Docks = 0\nSTOP AT 35\nLIST STOPS\n\
                  CONTINUE\nCONTINUE\nWATCH OFF\nBACK 2\nSTEP 4\nSHOW XN1";
    insta::assert_snapshot!(debug_model(PORT_MODEL, &[], script));
}

#[test]
fn mistyped_commands_change_nothing() {
    let invalid_commands = "STPE\nSTEP -1\nBACK x\nSTOP Lift\nSTOP ,Nowhere\nSHOW Q$Nothing\nSHOW 1/0\nWATCH RN1>5\nINITIAL X$Limit,(1/0)\nSTART 0\n\
                    SEIZE Crane\nCrane EQU 5\nLIST Nothing\nCONDUCT Nothing()\n\u{1b}[31m\n";
    let inspection = "LIST\nREPORT\nSTEP 3\nBACK 5";
    let (output, expected) = (
        debug_model(
            PORT_MODEL,
            &[],
            &format!("STEP 8\n{invalid_commands}SHOW 12345\n{inspection}"),
        ),
        debug_model(PORT_MODEL, &[], &format!("STEP 8\nSHOW 12345\n{inspection}")),
    );
    assert_eq!(
        output.lines().filter(|line| line.starts_with("error")).count(),
        invalid_commands.lines().count(),
        "{output}"
    );
    assert!(!output.contains('\u{1b}'));
    assert_eq!(
        output.split_once("\n12345\n").unwrap().1,
        expected.split_once("\n12345\n").unwrap().1
    );
}

#[test]
fn inspection_changes_no_report() {
    let model = "Stream EQU 2\nGENERATE (Exponential(Stream,0,5))\nQUEUE Line\nSEIZE Clerk\nDEPART Line\nADVANCE 4,3\nRELEASE Clerk\nSAVEVALUE Late,M1\nTERMINATE 1\nSTART 200";
    for flags in [&["--seed", "7"][..], &["--gpss-world"]] {
        let script = "WATCH X$Late<0 | Q$Line<0\nSHOW X$Late\nSHOW RN1+RN2\nSTEP 100\nBACK 33\nSHOW (Exponential(2,0,1))\nCONTINUE";
        let expected = run_model(model, flags).assert_status(0).stdout;
        assert!(debug_model(model, flags, script).contains(&expected));
    }
}

#[test]
fn commands_change_running_model() {
    assert_last_line(SHOP_MODEL, "START 1,NP\nService EQU 7\nSTART 1,NP\nSHOW AC1", "27");
    assert_last_line(
        SHOP_MODEL,
        "START 1,NP\nService EQU 7\nSTART 1,NP\nBACK 6\nCONTINUE\nSTART 1,NP\nSHOW AC1",
        "24",
    );
    assert_last_line(SHOP_MODEL, "START 3,NP\nTwice VARIABLE 2#SC$Chairs\nSHOW V$Twice", "6");
    assert_last_line(SHOP_MODEL, "START 3,NP\nCLEAR\nSTART 1,NP\nSHOW AC1", "14");
    assert_last_line(SHOP_MODEL, "STEP 2\nRESET\nSHOW N2", "1");
    assert_last_line(
        SHOP_MODEL,
        "SUNAVAIL Chairs\nSTOP AT 35\nCONTINUE\nSAVAIL Chairs\nSHOW S$Chairs",
        "2",
    );
    assert_last_line(
        PORT_MODEL,
        "STOP AT 50\nCONTINUE\nFUNAVAIL Crane\nSTOP AT 60\nCONTINUE\nFAVAIL Crane\nSTART 1,NP\nSHOW AC1",
        "110",
    );
    assert_last_line(PORT_MODEL, "STOP AT 50\nCONTINUE\nINITIAL X$Limit,1\nSTEP\nSHOW N3", "4");
    assert_last_line(
        PORT_MODEL,
        "STEP 2\nASSIGN Size,9\nSTEP 2\nWHY 1",
        "  its parameter SIZE is 9",
    );
}

#[test]
fn redefined_condition_separates_waiters() {
    let model = "Ajar BVARIABLE X$Door>0\nGENERATE 1,,,5\nTEST E BV$Ajar,1\nDone TERMINATE\nGENERATE 100\nSAVEVALUE Door,0\nTERMINATE 1";
    assert_last_line(
        model,
        "STOP AT 50\nCONTINUE\nAjar BVARIABLE X$Door>0 | XN1>3\nSTART 1,NP\nSHOW N$Done",
        "3",
    );
}

#[test]
fn session_continues_after_run_error() {
    let model = "GENERATE 10\nASSIGN Delay,(25-AC1)\nADVANCE P$Delay\nTERMINATE 1\nSTART 9";
    let output =
        debug_model(model, &[], "CONTINUE\nRESET\nBACK 1\nSHOW P$Delay\nASSIGN Delay,1\nSTEP 2");
    assert!(
        output.starts_with("error: line 3 (block 3, ADVANCE), transaction 3, at time 30")
            && output.contains("use BACK first"),
        "{output}"
    );
    assert!(
        output.contains("\n-5\n")
            && output.ends_with("time 31: transaction 3 enters block 4: TERMINATE 1\n"),
        "{output}"
    );
}

#[test]
fn back_crosses_checkpoints() {
    let (model, inspection) = (format!("{SHOP_MODEL}START 1000000"), "SHOW 12345\nLIST\nREPORT");
    let [replayed, direct] = ["STEP 450000\nBACK 1\nBACK 249999\nBACK 1", "STEP 199999"]
        .map(|script| debug_model(&model, &[], &format!("{script}\n{inspection}")));
    assert_eq!(
        replayed.split_once("\n12345\n").unwrap().1,
        direct.split_once("\n12345\n").unwrap().1
    );
}

#[test]
fn replay_writes_no_line_twice() {
    let appends =
        "GENERATE 1\nOPEN \"log.txt\"\nSEEK 1000\nWRITE XN1\nCLOSE 1\nTERMINATE 1\nSTART 4";
    let prints =
        " GENERATE 1\n BPUTPIC FILE=F,(XID1)\n*\n TERMINATE 1\nF FILEDEF 'log.txt'\n START 4";
    for (model, dialect, expected) in [(appends, "world", "0 1 2 3 4"), (prints, "h", "1 2 3 4")] {
        for script in ["STEP 8\nBACK 7\nSTEP 3\nCONTINUE\nBACK 9\nCONTINUE", "CONTINUE\nBACK 9"] {
            let directory = TestDirectory::with_files(&[("m.gps", model), ("log.txt", "0\n")]);
            let output = directory.run_script(&["debug", "m.gps", "--dialect", dialect], script);
            let content = std::fs::read_to_string(directory.get_path("log.txt")).unwrap();
            assert_eq!(Vec::from_iter(content.split_whitespace()).join(" "), expected, "{output}");
        }
    }
}

#[test]
fn classic_model_accepts_commands() {
    let model = " GENERATE 10\n SEIZE CPU\n ADVANCE 15\n RELEASE CPU\n SAVEVALUE DONE+,1,XH\n TERMINATE 1\n START 9";
    let output = debug_model(
        model,
        &["--dialect", "v"],
        "WATCH XH$DONE > 1\nCONTINUE\nINITIAL XH$DONE,7\nREPORT\nSHOW XH$DONE*2",
    );
    assert!(
        output.starts_with("stopped at time 40,")
            && output.contains("Simulation Report")
            && output.ends_with("\n14\n"),
        "{output}"
    );
}

#[test]
fn timeout_and_step_limit_stop_endless_runs() {
    let output = debug_model(ENDLESS_MODEL, &["--timeout", "0.2"], "CONTINUE\nSHOW AC1>0");
    assert!(output.contains("interrupted at time") && output.ends_with("\n1\n"), "{output}");
    let model = format!("GENERATE 1\nAgain MARK\n{}TRANSFER ,Again\nSTART 1", "MARK\n".repeat(200));
    assert!(
        debug_model(&model, &["--instant-steps", "1000"], "CONTINUE").contains("zero-time loop")
    );
}

#[test]
fn scripts_can_have_any_line_ending_and_comments() {
    assert_last_line(
        SHOP_MODEL,
        "\u{FEFF}step 2 ; two\r\n* a comment\r\n\r\nshow ac1\rexit\nshow 5\n",
        "10",
    );
}

#[test]
fn trace_shows_refusals_and_assigned_values() {
    let model = "Grid MATRIX ,2,2\nGENERATE 1,,,2\nASSIGN Tag,\"a\"\nMSAVEVALUE Grid,1,2,XN1\nSAVEVALUE Sum+,2.5\nSEIZE Cpu\nADVANCE 5\nRELEASE Cpu\nTERMINATE 1";
    let mut output =
        run_model(model, &["--start", "1", "--trace-transactions", "2"]).assert_status(0);
    for expected in [
        "sets parameter TAG to \"a\"",
        "sets matrix GRID[1,2] to 2",
        "sets savevalue SUM to 5",
        "is refused by block 5: SEIZE Cpu",
    ] {
        output = output.assert_stderr_contains(&format!("time 2: transaction 2 {expected}\n"));
    }
}

#[test]
fn json_and_csv_have_events_chains() {
    let model = "GENERATE 10\nASSIGN Size,4\nSPLIT 1,Copy\nTERMINATE 1\nCopy TERMINATE";
    let report = &run_model_as_json(model, &["--start", "1"])["reports"][0];
    let expected = serde_json::json!([{
        "name": "3", "priority": 0, "mark_time": 10.0, "due_time": 10.0, "assembly_set": 1, "block": 3, "next_block": 5,
        "parameters": [{ "index": "SIZE", "value": 4.0 }],
    }]);
    assert_eq!(
        (&report["current_events"], &report["future_events"][0]["due_time"]),
        (&expected, &20.0.into())
    );
    run_model(model, &["--start", "1", "--format", "csv"])
        .assert_stdout_contains("m.gps,1,current_events,3,SIZE,value,4.0,")
        .assert_stdout_contains("m.gps,1,future_events,2,,due_time,20.0,");
}

#[test]
fn watched_entry_count_stops_at_the_entry_and_at_a_reset() {
    let model = "GENERATE 10\nFirst MARK\nSecond MARK\nTERMINATE 1\nSTART 3,NP\nRESET\nSTART 3,NP";
    assert_last_line(model, "WATCH N$First = 2\nCONTINUE\nSHOW N$Second", "1");
    assert_last_line(model, "STEP 2\nWATCH N$First = 0\nCONTINUE\nSHOW AC1", "30");
}

#[test]
fn watch_of_an_undone_name_is_named_as_the_cause() {
    let script = "STEP 2\nLimit EQU 30\nWATCH AC1>Limit\nBACK 2\nSTEP 1";
    let output = debug_model("GENERATE 10\nADVANCE 1\nTERMINATE 1\nSTART 9", &[], script);
    assert!(output.contains("`AC1>Limit` is no longer valid"), "{output}");
}

#[test]
fn number_of_stops_is_limited() {
    let script = String::from_iter((1..=1001).map(|number| format!("STOP {number}\n")));
    assert_eq!(debug_model(SHOP_MODEL, &[], &script).matches("at most 1000 stops").count(), 1);
}

#[test]
fn command_can_raise_the_number_of_live_transactions() {
    let model = "GENERATE 10\nTRANSFER ,X$Exit\nFast TERMINATE 1\nSlow ADVANCE 25\nTERMINATE 1\nINITIAL X$Exit,Fast";
    assert_last_line(model, "INITIAL X$Exit,Slow\nSTART 3,NP\nSHOW AC1", "55");
}

#[test]
fn step_that_ends_early_prints_its_last_entries() {
    let output = debug_model("GENERATE 10\nTERMINATE 1\nSTART 15,NP", &[], "STEP 100\nSTOP AT 5");
    assert_eq!(output.matches("enters block").count(), 20, "{output}");
    assert!(output.contains("the clock has reached that time"), "{output}");
}
