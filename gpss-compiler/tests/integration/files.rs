//! Source encodings, file formats, line breaks and INCLUDE.

use gpss_compiler::model::Expr;
use gpss_compiler::{Encoding, File, Options, compile, decode};

use crate::{render_diagnostics, summarize_diagnostics};

const MODEL: &str = "GENERATE 10 ; клиенты\nSAVEVALUE Title,\"Цех {1}\"\nTERMINATE 1\n";

/// Compiles `bytes`, and returns the model's string literal and the line of its last block.
fn compile_bytes(bytes: &[u8], encoding: Encoding) -> Result<(String, u32), String> {
    let file =
        File::from_reader("model.gps", bytes, "", encoding).map_err(|error| error.to_string())?;
    let compilation = compile(file, &Options::default());
    let model = &compilation
        .plan
        .as_ref()
        .map_err(|_| summarize_diagnostics(&compilation).join(", "))?
        .model;
    let text = model
        .exprs
        .iter()
        .find_map(|expr| if let Expr::Text(text) = expr { Some(text.clone()) } else { None });
    Ok((
        text.unwrap_or_default(),
        compilation.sources.get_line(model.blocks[model.blocks.len() - 1].span).number,
    ))
}

fn build_expected_result() -> Result<(String, u32), String> {
    Ok(("Цех {1}".to_owned(), 3))
}

#[test]
fn plain_text_decodes_with_any_bom_and_line_ending() {
    let encode_utf16 =
        |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let forms = [
        MODEL.trim_end().into(),
        MODEL.replace('\n', "\r\n").into_bytes(),
        MODEL.replace('\n', "\r").into_bytes(),
        format!("\u{FEFF}{MODEL}\u{1A}").into_bytes(),
        MODEL.replace("E ", "E\u{A0}").into_bytes(),
        encode_utf16(&format!("\u{FEFF}{MODEL}")),
    ];
    for form in forms {
        assert_eq!(compile_bytes(&form, Encoding::default()), build_expected_result(), "{form:?}");
    }
    assert!(
        compile_bytes(&encode_utf16("GENERATE 1\n"), Encoding::default())
            .unwrap_err()
            .contains("bad_encoding")
    );
}

#[test]
fn invalid_encoding_is_an_error_only_outside_comments() {
    let encode = |text| encoding_rs::WINDOWS_1251.encode(text).0;
    assert_eq!(
        compile_bytes(&encode("GENERATE 10 ; клиенты\nTERMINATE 1"), Encoding::default()),
        Ok((String::new(), 2))
    );
    assert_eq!(
        compile_bytes(&encode(MODEL), Encoding::default()),
        Err("error bad_encoding 2".to_owned())
    );
    assert_eq!(
        compile_bytes(&encode("GENERATE 10\nSEIZE Цех\nTERMINATE"), Encoding::default()),
        Err("error bad_encoding 2".to_owned())
    );
    assert_eq!(
        compile_bytes(&encode(MODEL), "windows-1251".parse().unwrap()),
        build_expected_result()
    );
}

#[test]
fn gpss_world_binary_files_decode() {
    let rtf = br#"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Courier;}{\f1\fcharset204 Courier;}}{\*\generator x;}
\f0\fs20 GENERATE\tab 10\par
SAVEVALUE Title,"{\f1\'d6\'e5}\u1093? \{1\}"\par TERMINATE 1\par }"#;
    for (magic, header) in [(2003u32, 0x2594), (2002, 0xCBA)] {
        let mut bytes = magic.to_le_bytes().to_vec();
        bytes.resize(header, 0);
        bytes.extend(rtf.iter().chain(b"\r\n\0"));
        assert_eq!(compile_bytes(&bytes, Encoding::default()), build_expected_result());
        assert!(
            compile_bytes(&bytes[..bytes.len() - 20], Encoding::default())
                .unwrap_err()
                .contains("truncated")
        );
    }
    assert!(
        compile_bytes(&7014u32.to_le_bytes(), Encoding::default())
            .unwrap_err()
            .contains("saved simulation")
    );
}

#[test]
fn error_in_included_file_points_at_that_file() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir(directory.path().join("parts")).unwrap();
    std::fs::write(directory.path().join("parts/outer.gps"), "INCLUDE \"inner.gps\"").unwrap();
    std::fs::write(directory.path().join("parts/inner.gps"), "\nADVANSE 5").unwrap();
    std::fs::write(directory.path().join("self.gps"), "INCLUDE \"self.gps\"").unwrap();
    let render_messages = |text| {
        render_diagnostics(&compile(
            File::from_text("model.gps", text, directory.path()),
            &Options::default(),
        ))
    };
    assert!(
        render_messages("GENERATE 1\nINCLUDE \"parts\\outer.gps\"\nTERMINATE 1")
            .contains("--> inner.gps:2:1")
    );
    assert!(render_messages("INCLUDE \"self.gps\"").contains("nested only 5 deep"));
}

fn extract_rtf_text(body: &str) -> String {
    let header =
        r"{\rtf1\ansi\deff1{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}{\f2\fcharset177 C;}}";
    decode(format!("{header}{body}}}").as_bytes(), Encoding::default()).unwrap()
}

#[test]
fn rtf_text_is_the_visible_body_text() {
    let cases = [
        (r"1{\deleted 2}3\deleted 4\par\deleted0 5{\mvf 6}", "135"),
        (r"1{\v 2\tab\u1050?{\v0 3}}4\v 5\plain 6", "1346"),
        (r"{\header 1\par}{\footerf\plain 2}3{\footnote\v0 4}{\listtext 5.}", "3"),
        (r"{\field{\*\fldinst HYPERLINK x}{\fldrslt 7}}", "7"),
        (r"a\page b\sect c\column d\line e\row f", "a\nb\nc\nd\ne\nf"),
        (r"a\cell b\emspace c", "a b c"),
        (r"a\nestcell{\*\nesttableprops\trowd\nestrow}{\nonesttables\par}b", "a \nb"),
        (r"\'ca{\f0\'ca\plain\'ca}{\f2\'e0}", "КÊКא"),
        (r"{\u1050}X\u8211\endash Y\uc2\u1050\'3f?Z", "КX–YКZ"),
        (r"; \u1050\par X", "; К\nX"),
    ];
    for (body, expected) in cases {
        assert_eq!(extract_rtf_text(body), expected, "{body}");
    }
}

const RARE_LINE_BREAKS: [&str; 5] = ["\u{B}", "\u{C}", "\u{85}", "\u{2028}", "\u{2029}"];

/// Returns the line number of each block.
fn find_block_lines(text: &str, dialect: &str) -> Vec<u32> {
    let file = File::from_reader("model.gps", text.as_bytes(), "", Encoding::default()).unwrap();
    let options = Options { dialect: Some(dialect.parse().unwrap()), ..Options::default() };
    let compilation = compile(file, &options);
    let plan = compilation
        .plan
        .as_ref()
        .unwrap_or_else(|_| panic!("{}", render_diagnostics(&compilation)));
    plan.model.blocks.iter().map(|block| compilation.sources.get_line(block.span).number).collect()
}

#[test]
fn every_line_break_ends_a_comment_and_keeps_line_numbers() {
    let models = [
        ("world", "GENERATE 1 ; a~ADVANCE 1\n* \"b~ADVANCE 2 // \"c~\n~TERMINATE 1"),
        ("v", " GENERATE 1 'a~ ADVANCE 1 b'\n* c~TWO ADVANCE 2~\n~ TERMINATE 1"),
        ("h", " GENERATE 1 'a~ ADVANCE 1 b'\n* c~TWO ADVANCE 2~\n~ TERMINATE 1"),
    ];
    for (dialect, model) in models {
        for line_break in RARE_LINE_BREAKS {
            let text = model.replace('~', line_break);
            assert_eq!(find_block_lines(&text, dialect), [1, 1, 2, 3], "{text:?}");
            let text = text.replace('\n', line_break);
            assert_eq!(find_block_lines(&text, dialect), [1, 2, 4, 7], "{text:?}");
        }
    }
}

#[test]
fn rare_line_break_in_a_string_is_text() {
    for line_break in RARE_LINE_BREAKS {
        let text = format!("GENERATE 1\nSAVEVALUE 1,\"a{line_break}b\"\nTERMINATE 1");
        assert_eq!(
            compile_bytes(text.as_bytes(), Encoding::default()),
            Ok((format!("a{line_break}b"), 3))
        );
    }
}
