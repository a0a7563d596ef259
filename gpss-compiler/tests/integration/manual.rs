//! The manual has an invalid and a valid example of every diagnostic, and each behaves as shown.

use gpss_compiler::{Code, Options};

use crate::{compile_text, render_diagnostics};

#[test]
fn each_invalid_example_reports_only_its_diagnostic() {
    let manual = std::fs::read_to_string("../docs/diagnostics.md").unwrap();
    let (mut documented, mut messages) = (Vec::new(), String::new());
    for entry in manual.split("\n### ").skip(1) {
        let code: Code = entry.lines().next().unwrap().parse().unwrap();
        let deny = Vec::from_iter(code.is_allowed_by_default().then_some(code));
        let options = Options { deny, ..Options::default() };
        let examples = entry
            .split("```gpss\n")
            .skip(1)
            .map(|example| compile_text(example.split("```").next().unwrap(), &options));
        let [invalid, valid] = <[_; 2]>::try_from(examples.collect::<Vec<_>>()).unwrap();
        assert_eq!(
            invalid.diagnostics.iter().map(|diagnostic| diagnostic.code).collect::<Vec<_>>(),
            [code],
            "{}",
            render_diagnostics(&invalid)
        );
        assert!(invalid.diagnostics[0].help.is_some(), "{code:?} has no help");
        assert_eq!(render_diagnostics(&valid), "");
        documented.push(code);
        // The operating system's message for a missing file differs between platforms.
        messages += &if code == Code::UnreadableFile {
            String::new()
        } else {
            render_diagnostics(&invalid)
        };
    }
    assert_eq!(documented, Code::ALL);
    insta::assert_snapshot!(messages);
}
