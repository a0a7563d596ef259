//! The errors that the flow checks report, and the idioms that they must accept. In a model, `|`
//! denotes a line break.

use crate::{assert_diagnostics, compile_inline_text};

#[test]
fn one_segment_may_release_what_another_acquired() {
    assert_diagnostics(
        "Stock STORAGE 50|GENERATE 9|ENTER Stock|TERMINATE|GENERATE 10|GATE SNE Stock|LEAVE Stock|TERMINATE 1",
        &[],
    );
    assert_diagnostics(
        "Stock STORAGE 50|GENERATE 90|ENTER Stock,10|TERMINATE|GENERATE 10|GATE SNE Stock|LEAVE Stock|TERMINATE 1",
        &[],
    );
    assert_diagnostics(
        "GENERATE 9|QUEUE Bus|TERMINATE|GENERATE 30|DEPART Bus,Q$Bus|TERMINATE 1",
        &[],
    );
    assert_diagnostics(
        "GENERATE 9|QUEUE Bus|TERMINATE|GENERATE 10|TEST G Q$Bus,0|DEPART Bus|TERMINATE 1",
        &[],
    );
}

#[test]
fn destinations_of_other_transactions_do_not_inherit_held_resources() {
    assert_diagnostics(
        "GENERATE 9|LINK Line,FIFO|Out TERMINATE|GENERATE 9|SEIZE Door|UNLINK Line,Out,1|RELEASE Door|TERMINATE 1",
        &[],
    );
    let work = "GENERATE 9|SEIZE Cpu|ADVANCE 5|RELEASE Cpu|Out TERMINATE 1|GENERATE 50,,,,1";
    assert_diagnostics(
        &format!("{work}|PREEMPT Cpu,PR,Out,,RE|ADVANCE 1|RETURN Cpu|TERMINATE"),
        &[],
    );
    assert_diagnostics(&format!("{work}|FUNAVAIL Cpu,RE,Out|ADVANCE 1|FAVAIL Cpu|TERMINATE"), &[]);
    assert_diagnostics(
        "GENERATE 9|ADVANCE 5|Out TERMINATE 1|GENERATE 50|SEIZE Desk|DISPLACE 1,Out|RELEASE Desk|TERMINATE",
        &[],
    );
}

#[test]
fn preempted_transaction_loses_only_the_facility() {
    let build_model = |exit| {
        format!(
            "Bays STORAGE 5|GENERATE 9|ENTER Bays|SEIZE Cpu|ADVANCE 5|RELEASE Cpu|LEAVE Bays|TERMINATE 1|{exit}|GENERATE 50,,,,1|PREEMPT Cpu,PR,Lost,,RE|RETURN Cpu|TERMINATE"
        )
    };
    assert_diagnostics(&build_model("Lost LEAVE Bays|TERMINATE"), &[]);
    assert_diagnostics(&build_model("Lost TERMINATE"), &["warning leak 9"]);
    assert_diagnostics(
        &build_model("Lost RELEASE Cpu|LEAVE Bays|TERMINATE"),
        &["error not_held 9"],
    );
}

#[test]
fn split_copy_inherits_parameters_but_not_resources() {
    assert_diagnostics(
        "GENERATE 9|ASSIGN 1,2|SEIZE Jig|SPLIT 1,Part|Meet ASSEMBLE 2|RELEASE Jig|TERMINATE 1|Part ADVANCE P1|TRANSFER ,Meet",
        &[],
    );
    assert_diagnostics("GENERATE 9|SEIZE Jig|SPLIT 1,Part|RELEASE Jig|Part TERMINATE 1", &[]);
    assert_diagnostics(
        "GENERATE 9|SEIZE Jig|SPLIT 1|RELEASE Jig|TERMINATE 1",
        &["warning not_held 4"],
    );
    assert_diagnostics("GENERATE 9|SPLIT 2,,Serial|ADVANCE P$Serial|TERMINATE 1", &[]);
}

#[test]
fn timeout_exit_is_followed_without_the_resource() {
    let model = "GENERATE 9|QUEUE Line|SEIZE Desk TIMEOUT 5,Quit|DEPART Line|ADVANCE 20|RELEASE Desk|TERMINATE 1|Quit ";
    assert_diagnostics(&format!("{model}DEPART Line|TERMINATE"), &[]);
    assert_diagnostics(&format!("{model}TERMINATE"), &["warning leak 8"]);
    assert_diagnostics(
        &format!("{model}DEPART Line|RELEASE Desk|TERMINATE"),
        &["error not_held 9"],
    );
}

#[test]
fn link_with_timeout_needs_no_unlink() {
    assert_diagnostics("GENERATE 9|LINK Shelf,FIFO TIMEOUT 4,Out|Out TERMINATE 1", &[]);
}

#[test]
fn linked_transaction_keeps_its_resources() {
    let build_model = |exit| {
        format!(
            "GENERATE 9|QUEUE Line|LINK Yard,FIFO|{exit}|GENERATE 9|UNLINK Yard,Out,1|TERMINATE|GENERATE 9|QUEUE Line|DEPART Line|TERMINATE"
        )
    };
    assert_diagnostics(&build_model("Out DEPART Line|TERMINATE 1"), &[]);
    assert_diagnostics(&build_model("Out TERMINATE 1"), &["warning leak 4"]);
}

#[test]
fn tests_of_the_same_parameter_are_correlated() {
    let build_model = |second| {
        format!(
            "GENERATE 9|ASSIGN 1,RN1|TEST L P1,500,Work|SEIZE Aid|Work ADVANCE 5|TEST {second},Out|RELEASE Aid|Out TERMINATE 1"
        )
    };
    assert_diagnostics(&build_model("L P1,500"), &[]);
    assert_diagnostics(&build_model("L P1,400"), &["warning terminates_owner 8"]);
    assert_diagnostics(&build_model("L P1,600"), &["warning not_held 7"]);
    assert_diagnostics(
        "GENERATE 9,,,,1|SEIZE Aid|Work ADVANCE 2|TEST E PR,1,Out|RELEASE Aid|Out TERMINATE 1|GENERATE 9|TRANSFER ,Work",
        &[],
    );
}

#[test]
fn subroutine_returns_to_its_caller() {
    let build_model = |release| {
        format!(
            "GENERATE 9|SEIZE Desk|TRANSFER SBR,Call,Back|{release}|TRANSFER SBR,Call,Back|TERMINATE 1|Call ADVANCE 1|TRANSFER P,Back,1"
        )
    };
    assert_diagnostics(&build_model("RELEASE Desk"), &[]);
    assert_diagnostics(&build_model("ADVANCE 1"), &["error terminates_owner 6"]);
}

#[test]
fn computed_destinations_are_followed() {
    let build_model = |last| {
        format!(
            "Way FUNCTION RN1,D2|.5,Left/1,Right|GENERATE 9|SEIZE Desk|TRANSFER FN,Way|Left RELEASE Desk|TERMINATE|Right {last}|TERMINATE 1"
        )
    };
    assert_diagnostics(&build_model("RELEASE Desk"), &[]);
    assert_diagnostics(&build_model("ADVANCE 1"), &["error terminates_owner 9"]);
}

#[test]
fn aliased_entity_references_are_accepted() {
    assert_diagnostics("GENERATE 9|SEIZE Cpu|ASSIGN 1,Cpu|ADVANCE 5|RELEASE P1|TERMINATE 1", &[]);
    assert_diagnostics("Size EQU 3|GENERATE 9|ASSIGN 3,5|ADVANCE P$Size|TERMINATE 1", &[]);
}

#[test]
fn loop_that_counts_reads_or_waits_is_not_a_zero_time_cycle() {
    assert_diagnostics("GENERATE 9|ASSIGN 1,3|Back LOOP 1,Back|TERMINATE 1", &[]);
    assert_diagnostics("GENERATE 9|Back SAVEVALUE Sum+,1|TEST G X$Sum,10,Back|TERMINATE 1", &[]);
    assert_diagnostics("GENERATE 9|OPEN \"\"|Back READ 1,,Out|TRANSFER ,Back|Out TERMINATE 1", &[]);
    assert_diagnostics(
        "GENERATE ,,,1|Back GATE LS Bell|LOGIC R Bell|TRANSFER ,Back|GENERATE 9|LOGIC S Bell|TERMINATE 1",
        &[],
    );
    assert_diagnostics(
        "GENERATE 9|Back SAVEVALUE Sum+,1|TRANSFER ,Back",
        &["warning zero_time_cycle 3"],
    );
}

#[test]
fn offered_load_accounts_for_rework_copies_and_upstream_throughput() {
    let list_offered_loads = |text: &str| {
        compile_inline_text(text)
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.message.split([' ', ',']).nth(7).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        list_offered_loads(
            "GENERATE 10|Back SEIZE A|ADVANCE 6,2|RELEASE A|TRANSFER .5,,Back|TERMINATE 1"
        ),
        ["1.20"]
    );
    assert_eq!(
        list_offered_loads("GENERATE 10|SPLIT 2|SEIZE A|ADVANCE 5|RELEASE A|TERMINATE 1"),
        ["1.50"]
    );
    assert_eq!(
        list_offered_loads(
            "GENERATE 10|SEIZE A|ADVANCE 20|RELEASE A|SEIZE B|ADVANCE 15|RELEASE B|TERMINATE 1"
        ),
        ["2.00"]
    );
    assert!(
        list_offered_loads(
            "GENERATE 10|GATE NU A,Out|SEIZE A|ADVANCE 20|RELEASE A|Out TERMINATE 1"
        )
        .is_empty()
    );
}

#[test]
fn priority_inversion_needs_a_gated_waiter_that_outranks_a_direct_one() {
    let work = "SEIZE Desk|ADVANCE 2|RELEASE Desk|TERMINATE 1";
    let build_model = |gated: i32, direct: i32| {
        format!("GENERATE 9,,,,{gated}|GATE NU Desk|{work}|GENERATE 9|PRIORITY {direct}|{work}")
    };
    assert_diagnostics(&build_model(2, 1), &["warning priority_inversion 2"]);
    assert_diagnostics(&build_model(1, 1), &[]);
    assert_diagnostics(&build_model(1, 2), &[]);
    assert_diagnostics(
        &format!("GENERATE 9,,,,2|TRANSFER ,Gate_|GENERATE 9|Gate_ GATE NU Desk|{work}"),
        &[],
    );
    assert_diagnostics(
        &format!(
            "GENERATE 9,,,,2|TRANSFER BOTH,One,Two|GENERATE 9|One {work}|Two {}",
            work.replace("Desk", "Spare")
        ),
        &["warning priority_inversion 2"],
    );
}

#[test]
fn priority_inversion_needs_a_preemptor_that_can_wait() {
    let work = "GENERATE 9|SEIZE Cpu|ADVANCE 2|RELEASE Cpu|TERMINATE 1";
    let build_preemptor = |generate: &str| {
        format!("GENERATE {generate}|PREEMPT Cpu,PR|ADVANCE 3,1|RETURN Cpu|TERMINATE")
    };
    assert_diagnostics(
        &format!("{}|{work}", build_preemptor("20,18,,,1")),
        &["warning priority_inversion 2"],
    );
    assert_diagnostics(&format!("{}|{work}", build_preemptor("20,15,,,1")), &[]);
    assert_diagnostics(&format!("{}|{work}", build_preemptor("20,18,,1,1")), &[]);
    assert_diagnostics(&format!("{}|{work}", build_preemptor("20,18")), &[]);
    let (middle, high) = (build_preemptor("20,15,,,1"), build_preemptor("20,15,,,2"));
    assert_diagnostics(&format!("{middle}|{high}|{work}"), &["warning priority_inversion 2"]);
}

#[test]
fn deadlock_is_found_through_storages() {
    let build_model = |capacity: u32, limit: &str| {
        format!(
            "Saws STORAGE {capacity}|GENERATE 10,,,{limit}|ENTER Saws|ADVANCE 1|SEIZE Vice|LEAVE Saws|RELEASE Vice|TERMINATE|GENERATE 7,,,{limit}|SEIZE Vice|ADVANCE 1|ENTER Saws|LEAVE Saws|RELEASE Vice|TERMINATE 1"
        )
    };
    assert_diagnostics(&build_model(2, ""), &["warning deadlock 12"]);
    assert_diagnostics(&build_model(2, "1"), &[]);
    assert_diagnostics(&build_model(100_000, ""), &[]);
    assert_diagnostics(
        "Pool STORAGE 2|GENERATE 10,9|ENTER Pool|ADVANCE 3|ENTER Pool|LEAVE Pool|LEAVE Pool|TERMINATE 1",
        &["warning deadlock 5"],
    );
}

#[test]
fn displaced_transaction_keeps_what_it_holds() {
    let build_model = |guard: &str, exit: &str| {
        format!(
            "Beds STORAGE 3|GENERATE 10,9|ASSIGN Owner,XN1|SPLIT 1,Alarm|QUEUE Lobby|ENTER Beds|DEPART Lobby|ADVANCE 20|LEAVE Beds|TERMINATE 1|Alarm ADVANCE 30|{guard}|DISPLACE P$Owner,Quit,,Done|Done TERMINATE|Quit {exit}|TERMINATE"
        )
    };
    let get_messages = |guard, exit| {
        let compilation = compile_inline_text(&build_model(guard, exit));
        Vec::from_iter(compilation.diagnostics.into_iter().map(|diagnostic| diagnostic.message))
    };
    assert_eq!(get_messages("", "ADVANCE 1").len(), 2);
    assert!(
        get_messages("", "DEPART Lobby")
            .iter()
            .any(|message| message.contains("still in storage `BEDS`"))
    );
    assert_diagnostics(&build_model("TEST G Q$Lobby,0,Done", "DEPART Lobby"), &[]);
}

#[test]
fn waiter_that_funavail_redirects_is_still_in_its_queue() {
    let build_model = |exit: &str| {
        format!(
            "GENERATE 10,5|QUEUE Line|SEIZE Lathe|DEPART Line|ADVANCE 8|RELEASE Lathe|TERMINATE 1|GENERATE 99|FUNAVAIL Lathe,CO,,,,,RE,Quit|FAVAIL Lathe|TERMINATE|Quit {exit}|TERMINATE"
        )
    };
    assert_diagnostics(&build_model("ADVANCE 1"), &["warning leak 13"]);
    assert_diagnostics(&build_model("DEPART Line"), &[]);
}

#[test]
fn transaction_that_loses_its_claim_need_not_release() {
    assert_diagnostics(
        "GENERATE ,,,1|SEIZE Oven|ADVANCE 9|TERMINATE 1|GENERATE ,,2,1|PREEMPT Oven|ADVANCE 5|RETURN Oven|TERMINATE|GENERATE ,,4,1|FUNAVAIL Oven,CO,,,RE|TERMINATE",
        &[],
    );
}

#[test]
fn serial_number_distinguishes_a_parent_from_its_copies() {
    let build_model = |serial: u32| {
        format!(
            "GENERATE 9|SEIZE Dock|SPLIT 2,Meet,Rank|Meet GATHER 3|TEST E P$Rank,{serial},Done|RELEASE Dock|Done TERMINATE 1"
        )
    };
    assert_diagnostics(&build_model(1), &[]);
    assert_diagnostics(&build_model(2), &["error not_held 6"]);
}

#[test]
fn load_of_one_is_stable_only_without_randomness() {
    let build_model = |interval: &str, delay: &str| {
        format!("GENERATE {interval}|SEIZE Desk|ADVANCE {delay}|RELEASE Desk|TERMINATE 1")
    };
    assert_diagnostics(&build_model("4", "4"), &[]);
    for (interval, delay) in [("4,1", "4"), ("4", "4,1"), ("4", "5")] {
        assert_diagnostics(&build_model(interval, delay), &["warning overload 2"]);
    }
}

#[test]
fn timer_may_end_only_the_first_of_two_runs() {
    let model = "GENERATE 9|ADVANCE 5|TERMINATE 1|GENERATE ,,4,1|TERMINATE 1|START 1,NP";
    assert_diagnostics(&format!("{model}|START 7"), &[]);
    assert_diagnostics(&format!("{model}|START 1"), &["warning early_end 3"]);
}

#[test]
fn requests_after_a_simultaneous_test_cannot_deadlock() {
    let build_model = |guard: &str| {
        format!(
            "Slips STORAGE 2|GENERATE 30,9|Retry GATE SNF Slips|GATE NU Pilot|{guard}|SEIZE Pilot|ENTER Slips|RELEASE Pilot|ADVANCE 20|SEIZE Pilot|LEAVE Slips|RELEASE Pilot|TERMINATE 1"
        )
    };
    assert_diagnostics(&build_model("TRANSFER SIM,,Retry"), &[]);
    assert_diagnostics(&build_model("ADVANCE 1"), &["warning deadlock 7"]);
}

#[test]
fn routing_table_and_execute_make_the_held_resources_unknown() {
    let route = "Route FUNCTION P$Stage,L3|1,Take/2,Give/3,Done|GENERATE 10|Next ASSIGN Stage+,1|TRANSFER FN,Route|Take SEIZE Saw|TRANSFER ,Next|Give RELEASE Saw|TRANSFER ,Next|Done TERMINATE 1";
    assert_diagnostics(route, &[]);
    assert_diagnostics(
        "GENERATE 10|SEIZE Saw|TRANSFER .5,,Give|EXECUTE Give|TERMINATE 1|Give RELEASE Saw|TERMINATE 1",
        &[],
    );
}

#[test]
fn range_of_names_needs_numbers() {
    let select = "GENERATE 10|SELECT MIN Best,Line_1,Line_3,,Q|TERMINATE 1";
    assert_diagnostics(select, &["warning name_as_value 2"]);
    assert_diagnostics(&format!("Line_1 EQU 1|Line_3 EQU 3|{select}"), &[]);
    assert_diagnostics(
        &format!("Line_1 STORAGE 1|Line_2 STORAGE 1|Line_3 STORAGE 1|{select}"),
        &[],
    );
}
