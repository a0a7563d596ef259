//! The encodings of plain text files.

/// The encoding of a plain text file that has no byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    /// Returns each character that `bytes` decode to, with the offset after its last byte.
    pub(super) fn locate_characters(self, bytes: &[u8]) -> Vec<(char, usize)> {
        let (mut decoder, mut text, mut characters) =
            (self.0.new_decoder(), String::with_capacity(64), Vec::new());
        for (end, &byte) in (1..).zip(bytes) {
            text.clear();
            let _ = decoder.decode_to_string(&[byte], &mut text, end == bytes.len());
            characters.extend(text.chars().map(|character| (character, end)));
        }
        characters
    }

    /// Returns UTF-8 for UTF-16, and otherwise this encoding.
    pub fn to_ascii_compatible(self) -> Self {
        Self(self.0.output_encoding())
    }

    pub(super) fn decode_text(self, bytes: &[u8]) -> Result<String, &'static str> {
        Ok(self.0.decode(bytes).0.into_owned())
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl std::str::FromStr for Encoding {
    type Err = String;

    fn from_str(label: &str) -> Result<Self, String> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        encoding.map(Self).ok_or_else(|| {
            format!(
                "`{label}` is not an encoding; try `windows-1251`, `windows-1252` or `utf-16le`"
            )
        })
    }
}
