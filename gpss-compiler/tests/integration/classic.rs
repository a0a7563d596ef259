//! Errors in classic models, and the detection of classic models that specify no dialect.

use gpss_compiler::{Code, Dialect, Options};

use crate::{compile_text, render_diagnostics};

fn list_codes(text: &str, dialect: Option<Dialect>) -> Vec<Code> {
    let compilation = compile_text(text, &Options { dialect, ..Options::default() });
    compilation.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

/// Returns a complete model that contains `cards`, which ` | ` separates.
fn build_model(cards: &str) -> String {
    format!(" GENERATE 5\n {}\n TERMINATE 1\n START 1\n", cards.replace(" | ", "\n "))
}

#[test]
fn classic_model_without_dialect_reports_one_wrong_dialect_error() {
    let v_or_h = [
        "SIMULATE | END",
        "SIMULATE | ADVANCE 3 a comment",
        "ASSIGN 1,2,PH",
        "STORAGE S1,2",
        "ADVANCE K10",
        "TEST E PH1,0",
        "SAVEVALUE 1,XH$A",
        "TERMINATE | GENERATE 1,,,,,2PF",
        "1 VARIABLE 2*3",
    ];
    let only_h = ["INTEGER &I", "ADVANCE RVEXPO(1,2)"];
    for (cards, dialects) in v_or_h
        .map(|cards| (cards, "GPSS V or GPSS/H,"))
        .into_iter()
        .chain(only_h.map(|cards| (cards, "to GPSS/H,")))
    {
        let compilation =
            compile_text(&build_model(cards), &Options { lenient: true, ..Options::default() });
        let [error] = compilation.diagnostics.as_slice() else {
            panic!("{cards}: {}", render_diagnostics(&compilation))
        };
        assert!(
            error.code == Code::WrongDialect && error.message.contains(dialects),
            "{cards}: {error:?}"
        );
    }
    assert_eq!(list_codes(&build_model("SIMULATE | END"), Some(Dialect::World)), []);
}

#[test]
fn gpss_world_error_is_not_reported_as_wrong_dialect() {
    let cases = [
        ("SIMULATE | TRANSFER ,Nowhere | Here ADVANCE 1", Code::UndefinedLabel),
        ("ADVANCE 3 a comment", Code::TextAfterOperands),
        ("ADVANCE (2*3)", Code::StarForMultiply),
        ("SEIZE PH1 | RELEASE PH1 | ENTER K2", Code::UndefinedEntity),
    ];
    for (cards, code) in cases {
        assert_eq!(list_codes(&build_model(cards), None), [code], "{cards}");
    }
}

#[test]
fn each_invalid_card_reports_one_diagnostic() {
    use Dialect::{H, V};
    let cases = [
        (V, "ASSIGN 1,40000"),
        (V, "SAVEVALUE 1,128,XB"),
        (V, "INITIAL XH1,-32768"),
        (V, "PRIORITY 128"),
        (V, "ADVANCE P13"),
        (V, "ADVANCE PL1"),
        (V, "TERMINATE | GENERATE 1,,,,,2PF,2PB | ADVANCE P1"),
        (V, "TERMINATE | GENERATE 1,,,,,256PF"),
        (V, "ADVANCE 2.5"),
        (V, "ADVANCE 2,3"),
        (V, "ADVANCE 3, 2"),
        (V, "ADVANCE 3 + 2"),
        (V, "ADVANCE 3#2"),
        (V, "ADVANCE                          3"),
        (V, "ADVANCE 1PH"),
        (V, "SAVEVALUE 1-5,0"),
        (V, "INITIAL X5-X2,1"),
        (V, "BAYS STORAGE 2 | ENTER BAY | LEAVE BAY"),
        (V, "5 ADVANCE 1"),
        (V, "SIEZE 1"),
        (V, "INTEGER &I"),
        (V, "HELP SUB"),
        (H, "ADVANCE &GAP"),
        (H, "REAL &A(2) | ADVANCE &A"),
        (H, "INTEGER &I | DO &I=1,2"),
        (H, "ENDIF"),
        (H, "GOTO THERE"),
        (H, "PUTPIC (1,2)\nonly *"),
        (H, "ADVANCE RVTRI(1,2,3)"),
        (H, "STEP STARTMACRO | ADVANCE #A | ENDMACRO | STEP MACRO Q(1,2)"),
        (H, "SELF STARTMACRO | SELF MACRO | ENDMACRO | SELF MACRO"),
    ];
    let messages = cases.map(|(dialect, cards)| {
        let compilation = compile_text(
            &build_model(cards),
            &Options { dialect: Some(dialect), ..Options::default() },
        );
        let [diagnostic] = compilation.diagnostics.as_slice() else {
            panic!("{cards}: {}", render_diagnostics(&compilation))
        };
        let (source_text, help) =
            (compilation.sources.get_text(diagnostic.span), diagnostic.help.as_deref().unwrap());
        format!(
            "{cards}\n    {} at `{source_text}`: {}\n    {help}\n",
            diagnostic.severity, diagnostic.message
        )
    });
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn names_skip_the_ranges_that_equ_reserves() {
    let text = " SPARE EQU 1(3),F\n OTHER EQU 3(3),F\n LAST EQU 7,F\n GENERATE 1\n SEIZE CPU\n SEIZE DISK\n RELEASE DISK\n RELEASE CPU\n TERMINATE 1\n";
    let options = Options { dialect: "v".parse().ok(), ..Options::default() };
    let plan = compile_text(text, &options).plan.ok().unwrap();
    let facilities = gpss_runtime::ModelMetadata::get_static_entities(&plan).iter();
    let facilities = facilities.filter(|entity| entity.kind == gpss_runtime::Kind::Facility);
    assert_eq!(Vec::from_iter(facilities.map(|entity| entity.number)), [6, 8]);
    let too_large = text.replace("3(3)", "3(9007199254740993)");
    assert_eq!(list_codes(&too_large, options.dialect), [Code::TooLarge]);
}
