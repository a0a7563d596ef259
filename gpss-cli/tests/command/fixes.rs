//! `gpss check --fix`, and the fixes in JSON.

use std::fs;

use crate::TestDirectory;

const UNFIXED_MODEL: &str = "; caf\u{E9}\r\nGENERATE\t10 3  \r\nAgain TEST Q$Caf\u{E9} + 1 < 5,Away ; a < b\r\nQUEUE Caf\u{E9}\r\nADVANCE (2*3*4), 1\r\nDEPART Caf\u{E9}\r\nTRANSFER SIM, Again\r\nTRANSFER Away\r\nAway TERMINATE 1";
const FIXED_MODEL: &str = "; caf\u{E9}\r\nGENERATE\t10,3  \r\nAgain TEST L (Q$Caf\u{E9} + 1),5,Away ; a < b\r\nQUEUE Caf\u{E9}\r\nADVANCE (2#3#4),1\r\nDEPART Caf\u{E9}\r\nTRANSFER SIM,,Again\r\nTRANSFER ,Away\r\nAway TERMINATE 1";

#[test]
fn fix_preserves_the_encoding_and_every_other_byte() {
    type Encoder = fn(&str) -> Vec<u8>;
    let encodings: [(&str, Encoder); 4] = [
        ("utf-8", |text| text.into()),
        ("utf-8", |text| format!("\u{FEFF}{text}").into()),
        ("utf-8", |text| {
            format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        }),
        ("windows-1252", |text| text.chars().map(|character| character as u8).collect()),
    ];
    for (label, encode) in encodings {
        let directory = TestDirectory::with_files(&[]);
        directory.write_file("m.gps", encode(UNFIXED_MODEL));
        directory
            .run_gpss(&["check", "m.gps", "--fix", "--encoding", label])
            .assert_status(0)
            .assert_stderr_contains("fixed m.gps:3");
        assert_eq!(fs::read(directory.get_path("m.gps")).unwrap(), encode(FIXED_MODEL));
    }
}

#[test]
fn uncertain_fix_is_suggested_but_not_applied() {
    let model = "GENERATE 10, 3\nADVANCE 5 minutes\nTERMINAT 1\n";
    let directory = TestDirectory::with_files(&[("m.gps", model)]);
    let output =
        directory.run_gpss(&["check", "m.gps", "--fix", "--format", "json"]).assert_status(1);
    let fixes = output
        .stdout
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["fix"].take());
    let summaries =
        Vec::from_iter(fixes.map(|fix| format!("{} {}", fix["replacement"], fix["certain"])));
    assert_eq!(summaries, ["\"10,3\" false", "\",\" false", "\"TERMINATE\" false"]);
    assert_eq!(fs::read_to_string(directory.get_path("m.gps")).unwrap(), model);
}

#[test]
fn fix_does_not_delete_a_comment() {
    let model = "GENERATE 10\nADVANCE 8, /* spread */ 2\nTERMINATE 1\n";
    let directory = TestDirectory::with_files(&[("m.gps", model)]);
    directory.run_gpss(&["check", "m.gps", "--fix"]).assert_stdout_contains("ambiguous_delimiter");
    assert_eq!(fs::read_to_string(directory.get_path("m.gps")).unwrap(), model);
}

#[test]
fn fix_edits_included_files_but_not_rich_text_or_read_only_ones() {
    let (rich_text, plain_text) =
        ("{\\rtf1 GENERATE (2*3)\\par TERMINATE 1}", "GENERATE (2*3)\nTERMINATE 1\n");
    let directory = TestDirectory::with_files(&[
        ("m.gps", "INCLUDE \"part.gps\"\n"),
        ("part.gps", plain_text),
        ("rich.gps", rich_text),
        ("locked.gps", plain_text),
    ]);
    let read_text = |name| fs::read_to_string(directory.get_path(name)).unwrap();
    directory.run_gpss(&["check", "m.gps", "--fix"]).assert_status(0);
    assert_eq!(read_text("part.gps"), "GENERATE (2#3)\nTERMINATE 1\n");
    let mut permissions = fs::metadata(directory.get_path("locked.gps")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(directory.get_path("locked.gps"), permissions).unwrap();
    for (name, reason, text) in
        [("rich.gps", "not plain text", rich_text), ("locked.gps", "read-only", plain_text)]
    {
        directory
            .run_gpss(&["check", name, "--fix"])
            .assert_status(2)
            .assert_stderr_contains(reason);
        assert_eq!(read_text(name), text);
    }
}

#[test]
fn multiplication_sign_becomes_the_operator_of_the_dialect() {
    for (dialect, operator) in [("world", "#"), ("h", "*")] {
        let model = " GENERATE 5\n ADVANCE (2×3)\n TERMINATE 1\n";
        let directory = TestDirectory::with_files(&[("m.gps", model)]);
        directory.run_gpss(&["check", "m.gps", "--fix", "--dialect", dialect]).assert_status(0);
        assert_eq!(
            fs::read_to_string(directory.get_path("m.gps")).unwrap(),
            model.replace('×', operator)
        );
    }
}

#[test]
fn fix_that_could_change_the_meaning_is_not_applied() {
    for statement in [
        "ADVANCE 10            Service",
        "ADVANCE 50            00000020",
        "Delay VARIABLE 10      * minutes",
        "SAVEVALUE 1,(7@4*2)",
        "TEST 0 < AC1 < 5,Service",
    ] {
        let model = format!("GENERATE 10\n{statement}\nService TERMINATE 1\n");
        let directory = TestDirectory::with_files(&[("m.gps", &model)]);
        directory.run_gpss(&["check", "m.gps", "--fix"]).assert_status(1);
        assert_eq!(fs::read_to_string(directory.get_path("m.gps")).unwrap(), model);
    }
}

#[test]
fn formatter_does_not_move_a_bare_comment_towards_the_operands() {
    let comment = format!("{:48}DELAY", "        ADVANCE");
    let directory = TestDirectory::with_files(&[("m.gps", &format!(" GENERATE 5\n{comment}\n"))]);
    directory.run_gpss(&["fmt", "--dialect", "h", "m.gps"]).assert_status(0);
    assert_eq!(
        fs::read_to_string(directory.get_path("m.gps")).unwrap(),
        format!("        GENERATE  5\n{comment}\n")
    );
}
