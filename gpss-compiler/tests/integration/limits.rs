//! A model just within each limit is accepted, and one that exceeds it is rejected as `too_large`.

use gpss_compiler::{Code, File, Options, Severity, compile};

fn generate_lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

/// Compiles a model around `lines`, and returns the message of its first error, which must be
/// `too_large`.
fn find_limit_error(lines: &str) -> Option<String> {
    let text = format!("GENERATE 1\n{lines}\nTERMINATE 1\n");
    let options = Options { lenient: true, ..Options::default() };
    let compilation = compile(File::from_text("model", &text, ""), &options);
    let error =
        compilation.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    assert_eq!(error.is_some(), compilation.plan.is_err());
    error
        .inspect(|diagnostic| assert_eq!(diagnostic.code, Code::TooLarge, "{diagnostic:?}"))
        .map(|diagnostic| diagnostic.message.clone())
}

#[track_caller]
fn assert_limit(
    [within, exceeding]: [usize; 2],
    expected_text: &str,
    lines: impl Fn(usize) -> String,
) {
    assert_eq!(find_limit_error(&lines(within)), None);
    let message = find_limit_error(&lines(exceeding)).expect("the model exceeds the limit");
    assert!(message.contains(expected_text), "{message}");
}

#[test]
fn source_size_and_block_count_are_limited() {
    assert_limit([4_194_000, 4_194_304], "4 MiB", |bytes| ";".repeat(bytes));
    assert_limit([59_998, 59_999], "60000 blocks", |blocks| "MARK\n".repeat(blocks));
}

#[test]
fn nesting_depth_is_limited() {
    let forms: [fn(usize) -> String; 4] = [
        |depth| format!("ADVANCE {}AC1{}", "(".repeat(depth), ")".repeat(depth)),
        |depth| format!("ADVANCE ({}1)", "AC1+".repeat(depth)),
        |depth| format!("ADVANCE ({}AC1{})", "ABS(".repeat(depth), ")".repeat(depth)),
        |depth| format!("PROCEDURE Deep() {}{}", "BEGIN ".repeat(depth), "END; ".repeat(depth)),
    ];
    forms.into_iter().for_each(|form| assert_limit([195, 100_000], "200 deep", form));
}

#[test]
fn parameter_and_cell_counts_are_limited() {
    assert_limit([1024, 1025], "1024 param", |count| {
        generate_lines(count, |index| format!("MARK {index}"))
    });
    assert_limit([4096, 4097], "16777216", |rows| format!("Grid MATRIX ,{rows},4096"));
    assert_limit([1 << 24, 1 << 31], "16777216", |classes| format!("Stay TABLE M1,1,1,{classes}"));
}

#[test]
fn flow_edge_count_is_limited() {
    assert_limit([100, 2_000], "paths", |count| {
        generate_lines(count, |index| format!("Try_{index} TRANSFER ALL,Try_1,Try_{count}"))
    });
    assert_limit([100, 2_000], "paths", |count| {
        generate_lines(count, |index| format!("Out_{index} UNLINK 1,Out_{index},1 \n LINK 1,FIFO"))
    });
}

#[test]
fn computed_variable_call_count_is_limited() {
    assert_limit([100, 7_000], "paths", |count| {
        generate_lines(count, |index| format!("Rate_{index} VARIABLE 1 \n MARK 1 \n ADVANCE V*1"))
    });
}

#[test]
fn many_undefined_labels_stay_within_limits() {
    let lines = generate_lines(20_000, |index| format!("Here_{index} TRANSFER .5,,Hear_{index}"));
    assert_eq!(find_limit_error(&lines), None);
}

#[test]
fn long_undefined_label_stays_within_limits() {
    let name = "A".repeat(500_000);
    assert_eq!(find_limit_error(&format!("{name}B MARK \n TRANSFER ,{name}C")), None);
}

#[test]
fn long_line_is_omitted_and_distant_lines_render_separately() {
    let render_error = |text: String| {
        let compilation = compile(File::from_text("model", &text, ""), &Options::default());
        let error = compilation
            .diagnostics
            .iter()
            .find(|diagnostic| diagnostic.code == Code::DuplicateLabel);
        error.unwrap().render(&compilation.sources, true, false)
    };
    let (blanks, comments) = (" ".repeat(20_000), "; filler\n".repeat(20_000));
    let long_line = render_error(format!("Here MARK{blanks}\n{blanks}Here MARK"));
    let distant_lines = render_error(format!("Here MARK\n{comments}Here PRIORITY 1"));
    insta::assert_snapshot!(format!("{long_line}\n\n{distant_lines}"));
}

#[test]
fn constant_index_into_an_oversized_array_reports_the_size() {
    let text = "Desk ARRAY 4294967296\nGENERATE 1\nQUEUE Desk[4294967296]\nDEPART Desk[4294967296]\nTERMINATE 1\n";
    let compilation = compile(File::from_text("model", text, ""), &Options::default());
    assert_eq!(compilation.diagnostics[0].message, "the array's size is 4294967296");
}
