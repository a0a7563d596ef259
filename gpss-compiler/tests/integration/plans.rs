//! Snapshots of the plans of sample models.

use gpss_compiler::Options;

use crate::compile_text;

fn describe_plan(path: &str) -> String {
    let text = std::fs::read_to_string(format!("../tests/models/working/{path}")).unwrap();
    compile_text(&text, &Options::default()).plan.unwrap().to_string()
}

#[test]
fn simple_model_needs_only_the_event_pool() {
    insta::assert_snapshot!(describe_plan("clinic.gps"));
}

#[test]
fn computed_entities_are_bounded_by_their_values() {
    insta::assert_snapshot!(describe_plan("job_shop.gps"));
}

/// Returns the strategy line of the plan of `blocks`, which follow a GENERATE and are separated by
/// `|`.
fn describe_strategy(blocks: &str) -> String {
    let definitions = "Pool STORAGE 2\nGap FUNCTION RN1,C2\n0,0/1,2";
    let text = format!("GENERATE 10,5\n{}\nTERMINATE 1\n{definitions}", blocks.replace('|', "\n"));
    let plan = compile_text(&text, &Options { lenient: true, ..Options::default() }).plan.unwrap();
    plan.to_string().lines().next().unwrap().to_owned()
}

#[test]
fn plan_names_the_block_that_prevents_batches() {
    for (blocks, expected) in [
        (
            "SEIZE F|A ADVANCE 3|TRANSFER .1,,A|RELEASE F",
            "4 (TRANSFER, line 4) closes a loop inside which a facility or storage stays held",
        ),
        (
            "A SEIZE F|ADVANCE 3|RELEASE F|TRANSFER .1,,A",
            "5 (TRANSFER, line 5) closes a loop with a station that is not one plain waiting line and one ADVANCE",
        ),
        (
            "A MARK|SEIZE F|ADVANCE 3|RELEASE F|TEST L M1,9,A",
            "6 (TEST, line 6) closes a loop that changes an attribute on which its delays, routes or merged statistics depend",
        ),
        (
            "SEIZE F|ADVANCE 3|RELEASE F|SEIZE F|ADVANCE 1|RELEASE F",
            "2 (SEIZE, line 2) requests a resource that the transaction may have requested at an earlier block",
        ),
        ("PREEMPT F|ADVANCE 3|RETURN F", "2 (PREEMPT, line 2) has no batch form"),
        (
            "SEIZE (RN1@2+1)|ADVANCE 3",
            "2 (SEIZE, line 2) refers to a kind of entity whose number is computed",
        ),
        ("ENTER Pool,2|ADVANCE 3|LEAVE Pool,2", "2 (ENTER, line 2) has a unit count other than 1"),
        (
            "ADVANCE 3,FN$Gap|ADVANCE 4,FN$Gap",
            "3 (ADVANCE, line 3) draws from a FUNCTION or VARIABLE that is also drawn from elsewhere",
        ),
        (
            "ENTER Pool|SEIZE F|ADVANCE 3|RELEASE F|LEAVE Pool",
            "3 (SEIZE, line 3) requests a resource while the transaction holds another",
        ),
        (
            "ENTER Pool|ADVANCE 3|ADVANCE 2,1|LEAVE Pool",
            "3 (ADVANCE, line 3) is one of several ADVANCEs during which a storage is held",
        ),
        (
            "QUEUE Q|ADVANCE Q$Q|DEPART Q",
            "3 (ADVANCE, line 3) reads a state that other transactions change",
        ),
        (
            "SEIZE F|ASSIGN 1,3|ADVANCE P1|RELEASE F",
            "4 (ADVANCE, line 4) reads a value that is assigned after the transaction reaches the station",
        ),
        (
            "SEIZE F|ADVANCE 3|RELEASE F|GATE U F,Out|Out ADVANCE 1",
            "5 (GATE, line 5) tests a state that is not that of the station directly after it",
        ),
    ] {
        assert_eq!(
            describe_strategy(blocks),
            format!("strategy: event loop, because block {expected}")
        );
    }
}

#[test]
fn networks_with_local_choices_loops_and_timers_are_batched() {
    for blocks in [
        "A QUEUE Q|SEIZE F|DEPART Q|ADVANCE 3|RELEASE F|TRANSFER .1,,A",
        "A ADVANCE 1|ENTER Pool|ADVANCE 3|LEAVE Pool|B QUEUE Q|SEIZE F|DEPART Q|ADVANCE 2|RELEASE F|TRANSFER .1,,A|TRANSFER .1,,B",
        "ADVANCE 3,FN$Gap",
        "QUEUE Q|SEIZE F|DEPART Q|ADVANCE 3|RELEASE F|SAVEVALUE A,(QM$Q+QZ$Q+QX$Q+Mean(Q)+TB$W)|W QTABLE Q,0,1,5",
        "ENTER Pool|ADVANCE 3|LEAVE Pool|TABULATE T|SAVEVALUE A+,(M1-TB$T+TD$T#SM$Pool)|T TABLE M1,0,1,5",
        "A MARK|QUEUE All|QUEUE Q|ENTER Pool|DEPART Q|ADVANCE 3|LEAVE Pool|DEPART All|TABULATE T|ASSIGN 1+,1|TRANSFER .1,,A|T TABLE M1,0,1,5|W QTABLE Q,0,1,5",
        "TABULATE T|QUEUE Q|ENTER Pool|DEPART Q|SAVEVALUE Busy+,S$Pool|ADVANCE 3|LEAVE Pool|T TABLE Q$Q,0,1,5",
        "ADVANCE 3|MSAVEVALUE Counts+,(RN1@2+1),1,1|MSAVEVALUE Counts-,1,2,1|Counts MATRIX ,2,2",
        "TEST L Q$Q,3,Out|QUEUE Q|ENTER Pool|DEPART Q|ADVANCE 3|LEAVE Pool|Out ADVANCE 0",
        "TRANSFER BOTH,,Out|ENTER Pool|SEIZE F|LEAVE Pool|ADVANCE 3|RELEASE F|Out ADVANCE 0",
        "QUEUE Q|SEIZE F|DEPART Q|ADVANCE X$Time|RELEASE F|TERMINATE|GENERATE 60|SAVEVALUE Time,(QA$Q+1)",
    ] {
        assert_eq!(describe_strategy(blocks), "strategy: batch", "{blocks}");
    }
}
