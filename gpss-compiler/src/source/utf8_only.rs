//! The encoding of plain text files without the feature `encodings`.

/// UTF-8, which is the only encoding in this build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding(());

impl Encoding {
    pub(super) fn decode_text(self, bytes: &[u8]) -> Result<String, &'static str> {
        match bytes {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Err(
                "it is in UTF-16; enable the feature `encodings` of `gpss`, or save it as UTF-8",
            ),
            [0xEF, 0xBB, 0xBF, text @ ..] | text => Ok(String::from_utf8_lossy(text).into_owned()),
        }
    }
}

impl std::str::FromStr for Encoding {
    type Err = String;

    fn from_str(label: &str) -> Result<Self, String> {
        match label.eq_ignore_ascii_case("utf-8") {
            true => Ok(Self(())),
            false => Err(format!("`{label}` needs the feature `encodings` of `gpss`")),
        }
    }
}
