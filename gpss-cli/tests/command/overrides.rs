//! `--set` and `--sweep` of values that cannot change the model, or that it overrides.

use crate::{SHOP_MODEL, run_model, run_model_as_json, split_arguments};

const NO_EFFECT_MESSAGE: &str = "cannot change the model";
const OVERRIDDEN_MESSAGE: &str = "a later statement overrides";

/// Runs `model` with `--set` and then with `--sweep` of `name`.
fn run_with_set_and_sweep(model: &str, name: &str, flags: &str) -> [crate::CommandOutput; 2] {
    [format!("--set {name}=2"), format!("--sweep {name}=1,2 --replications 2")]
        .map(|flag| run_model(model, &split_arguments(&format!("{flag} {flags}"))))
}

fn append_to_shop(statements: &str) -> String {
    format!("{SHOP_MODEL}{}", statements.replace('|', "\n"))
}

fn create_classic_model(commands: &str) -> String {
    let blocks = " GENERATE 10\n ADVANCE &N\n TERMINATE 1\n";
    format!(
        " SIMULATE\n INTEGER &N,&I\n LET &N=1\n{blocks} {}\n END\n",
        commands.replace('|', "\n ")
    )
}

#[test]
fn ineffective_or_overridden_value_is_rejected() {
    for (statements, name, expected) in [
        ("Spare EQU 1|START 2", "Spare", NO_EFFECT_MESSAGE),
        ("Spare STORAGE 1|START 2", "Spare", NO_EFFECT_MESSAGE),
        (
            "Spare EQU 1|Twice EQU (2#Spare)|Unused VARIABLE Twice|START 2",
            "Spare",
            NO_EFFECT_MESSAGE,
        ),
        (
            "Clerk EQU 1|GENERATE 9|SEIZE Clerk|RELEASE Clerk|TERMINATE|START 2",
            "Clerk",
            NO_EFFECT_MESSAGE,
        ),
        ("START 2|Late EQU 1", "Late", NO_EFFECT_MESSAGE),
        ("Service EQU 5|START 2", "Service", OVERRIDDEN_MESSAGE),
        ("START 2|Service EQU 5|START 2", "Service", OVERRIDDEN_MESSAGE),
        ("START 2|CLEAR|Chairs STORAGE 3|START 2", "Chairs", OVERRIDDEN_MESSAGE),
        (
            "Size EQU 1|Chairs STORAGE Size|START 2|Chairs STORAGE 3|START 2",
            "Size",
            OVERRIDDEN_MESSAGE,
        ),
        (
            "PROCEDURE Setup() Service = 3;|Done EQU (Setup())|START 2",
            "Service",
            OVERRIDDEN_MESSAGE,
        ),
        (
            "PROCEDURE Setup() Service = 3;|GENERATE ,,,1|PLUS (Setup())|TERMINATE|START 2",
            "Service",
            OVERRIDDEN_MESSAGE,
        ),
        (
            "Span EQU 1|PROCEDURE Draw() Span = RN1;|GENERATE 9|PLUS (Draw())|ADVANCE Span|TERMINATE|START 2",
            "Span",
            OVERRIDDEN_MESSAGE,
        ),
    ] {
        for output in run_with_set_and_sweep(&append_to_shop(statements), name, "") {
            assert!(output.stderr.contains(expected), "{statements}\n{output:#?}");
            output.assert_status(2);
        }
    }
    for commands in
        ["LET &N=5|START 1", "DO &N=1,3|START 1|ENDDO", "DO &I=1,3|START 1|LET &N=5|ENDDO"]
    {
        for output in run_with_set_and_sweep(&create_classic_model(commands), "N", "--dialect h") {
            output.assert_status(2).assert_stderr_contains(OVERRIDDEN_MESSAGE);
        }
    }
}

#[test]
fn sweep_of_entity_name_is_rejected() {
    let model = append_to_shop(
        "INITIAL X$Delay,4|Gap VARIABLE 5|GENERATE V$Gap|SEIZE Clerk|ADVANCE X$Delay|RELEASE Clerk|\
         SAVEVALUE 1,1|TERMINATE|START 2",
    );
    for (name, noun) in [("Delay", "savevalue"), ("Gap", "variable"), ("Clerk", "facility")] {
        run_model(&model, &["--sweep", &format!("{name}=1,2")])
            .assert_status(2)
            .assert_stderr_contains(NO_EFFECT_MESSAGE)
            .assert_stderr_contains(noun);
    }
}

#[test]
fn duplicate_override_is_rejected() {
    for flags in ["--set Service=1 --set service=2", "--set Service=1 --sweep Service=1,2"] {
        run_model(SHOP_MODEL, &split_arguments(&format!("--start 1 {flags}")))
            .assert_status(2)
            .assert_stderr_contains("given a value twice");
    }
}

#[test]
fn effective_value_is_accepted() {
    for (statements, name, flags) in [
        ("START 2|Service EQU 5|Chairs STORAGE 1", "Service", ""),
        ("START 2|Service EQU 5|START 2", "Service", "--until 99"),
        ("START 2|Service EQU (Service#2)|START 2", "Service", ""),
        ("Runs EQU 1|START Runs", "Runs", ""),
        ("Size EQU 1|Chairs STORAGE Size|Size EQU 0|START 2", "Size", ""),
        ("Base EQU 1|INITIAL X$Stock,Base|START 2", "Base", ""),
        ("Width EQU 1|Stay TABLE M1,1,Width,5|START 2", "Width", ""),
        ("Gap EQU 1|Pause VARIABLE Gap#3|GENERATE V$Pause|TERMINATE|START 2", "Gap", ""),
        (
            "Top EQU 1|Curve FUNCTION RN1,C2|0,1/1,Top|GENERATE FN$Curve|TERMINATE|START 2",
            "Top",
            "",
        ),
        (
            "Desk EQU 1|GENERATE 9|SEIZE Desk|RELEASE Desk|SEIZE 2|RELEASE 2|TERMINATE|START 2",
            "Desk",
            "",
        ),
        (
            "PROCEDURE Wear() Service = Service + 1;|GENERATE ,,,1|PLUS (Wear())|TERMINATE|START 2",
            "Service",
            "",
        ),
        (
            "PROCEDURE Shift() Service = 3;|GENERATE 15|PLUS (Shift())|TERMINATE|START 2",
            "Service",
            "",
        ),
    ] {
        let [set, sweep] = run_with_set_and_sweep(&append_to_shop(statements), name, flags);
        assert_eq!([set.status, sweep.status], [Some(0); 2], "{statements}\n{}", set.stderr);
        assert!(!sweep.stdout.contains("changed no statistic"), "{statements}");
    }
    for commands in ["DO &I=1,2|START 1|LET &N=&N+1|ENDDO", "IF &N>5|LET &N=5|ENDIF|START 1"] {
        for output in run_with_set_and_sweep(&create_classic_model(commands), "N", "--dialect h") {
            output.assert_status(0);
        }
    }
    let flags = split_arguments(
        "--start 2 --replications 2 --sweep Price=3,4 --metric income=Price#SC$Chairs",
    );
    assert_eq!(
        run_model_as_json(SHOP_MODEL, &flags)["scenarios"][1]["estimates"]["income"]["mean"],
        8.0
    );
}

#[test]
fn ineffective_sweep_is_reported() {
    let model = append_to_shop("Limit EQU 9|GENERATE 9|TEST L S$Chairs,Limit|TERMINATE|START 2");
    let results = run_model_as_json(
        &model,
        &split_arguments("--replications 2 --sweep Limit=5,6 --sweep Service=1,2"),
    );
    assert_eq!(results["ineffective_inputs"], serde_json::json!(["Limit"]));
}

#[test]
fn capacity_of_zero_from_the_command_line_gets_no_warning() {
    let output = crate::run_model(crate::SHOP_MODEL, &["--set", "Chairs=0", "--until", "25"])
        .assert_status(0);
    assert_eq!(output.stderr, "");
}
