//! Decodes plain text files, and GPSS World's files, which are RTF after a binary header.

use super::Encoding;

const RTF: &[u8] = b"{\\rtf";

/// Returns true if `bytes` are a model or report in GPSS World's binary format.
pub(super) fn is_gpss_world_file(bytes: &[u8]) -> bool {
    // A text-mode copy turns the bytes above 0x7F into question marks.
    matches!(bytes, [0xD2 | 0xD3 | b'?', 0x07, 0, 0, ..] | [0x43, 0x1F, 0, 0, ..])
}

/// Returns true if `bytes` are RTF, with or without GPSS World's header.
pub(super) fn is_rich_text(bytes: &[u8]) -> bool {
    bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).starts_with(RTF)
        || is_gpss_world_file(bytes)
}

/// Decodes `bytes` as the text of a model or report. An invalid sequence becomes U+FFFD, which is
/// harmless in a comment.
pub fn decode(bytes: &[u8], encoding: Encoding) -> Result<String, &'static str> {
    match bytes {
        _ if is_rich_text(bytes) => decode_rtf(bytes),
        [0x66, 0x1B, 0, 0, ..] => {
            Err("it is a saved simulation, which holds no model text; use the .gps file")
        }
        _ => encoding.decode_text(bytes),
    }
}

#[cfg(feature = "binary-files")]
fn decode_rtf(bytes: &[u8]) -> Result<String, &'static str> {
    let start = bytes.windows(RTF.len()).position(|window| window == RTF);
    start
        .and_then(|start| super::rtf::extract_text(&bytes[start..]))
        .ok_or("the GPSS World file is corrupt or truncated")
}

#[cfg(not(feature = "binary-files"))]
fn decode_rtf(_: &[u8]) -> Result<String, &'static str> {
    Err(
        "it is in GPSS World's format; enable the feature `binary-files` of `gpss`, or convert it with `gpss text`",
    )
}
