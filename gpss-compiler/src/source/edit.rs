//! Applies fixes to the bytes of a file, so that its encoding and line endings are preserved.

use super::decode::is_rich_text;
use super::{Encoding, File, is_line_break};
use crate::Fix;

/// The forms of an ASCII character: in UTF-16LE, in UTF-16BE, and in every other encoding.
const ASCII_FORMS: [fn(u8) -> Vec<u8>; 3] =
    [|code| vec![code, 0], |code| vec![0, code], |code| vec![code]];

/// Returns the offset in `bytes` of each position in `text`, which was decoded from them. Line breaks
/// are normalized in `text`, so only the other characters correspond one to one.
fn map_offsets(bytes: &[u8], encoding: Encoding, text: &str) -> Vec<usize> {
    let is_retained = |character: char| character != '\r' && !is_line_break(character);
    let characters = encoding.locate_characters(bytes);
    let bom_len = encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, len)| len);
    let starts = [bom_len].into_iter().chain(characters.iter().map(|&(_, end)| end));
    let located = starts.zip(&characters).filter(|&(_, &(character, _))| is_retained(character));
    let mut offsets = vec![0; text.len() + 1];
    for ((index, character), (start, &(_, end))) in
        text.char_indices().filter(|&(_, character)| is_retained(character)).zip(located)
    {
        (offsets[index], offsets[index + character.len_utf8()]) = (start, end);
    }
    offsets
}

/// Returns `bytes`, from which `file` was decoded with `encoding`, with `fixes` applied. The fixes
/// must be in source order, and must not overlap.
///
/// # Errors
///
/// Returns the reason if the result would not decode to exactly the fixed text.
pub fn apply_fixes(
    bytes: &[u8],
    encoding: Encoding,
    file: &File,
    fixes: &[&Fix],
) -> Result<Vec<u8>, &'static str> {
    if is_rich_text(bytes) {
        return Err("it is not plain text; convert it with `gpss text`");
    }
    let decode = |bytes: &[u8]| {
        File::from_reader("", bytes, "", encoding).map(|file| file.text).unwrap_or_default()
    };
    let offsets = map_offsets(bytes, encoding, &file.text);
    let find_offset = |position: usize| offsets[position - file.start];
    let (mut expected, mut copied_len, mut edits) = (String::new(), 0, Vec::new());
    for Fix { span, replacement, .. } in fixes {
        let range = span.start - file.start..span.end - file.start;
        // Only ASCII is written, so the characters that a fix keeps are copied as bytes.
        let (mut start, old) = (span.start, &file.text[range.clone()]);
        let mut pieces = Vec::new();
        for run in replacement.split_inclusive(|character: char| character.is_ascii()) {
            let kept = run.trim_end_matches(|character: char| character.is_ascii());
            start +=
                old[start - span.start..].find(kept).ok_or("a fix has text that is not ASCII")?;
            let kept_range = if kept.is_empty() {
                0..0
            } else {
                find_offset(start)..find_offset(start + kept.len())
            };
            pieces.push((kept_range, run[kept.len()..].bytes().next()));
        }
        edits.push((find_offset(span.start)..find_offset(span.end), pieces));
        expected.extend([&file.text[copied_len..range.start], replacement]);
        copied_len = range.end;
    }
    expected += &file.text[copied_len..];
    let mut results = ASCII_FORMS.iter().rev().map(|encode| {
        let (mut result, mut copied_len) = (Vec::new(), 0);
        for (range, pieces) in &edits {
            result.extend(bytes.get(copied_len..range.start).unwrap_or_default());
            for (kept, code) in pieces {
                result.extend(
                    bytes[kept.clone()].iter().copied().chain(code.map(encode).unwrap_or_default()),
                );
            }
            copied_len = range.end;
        }
        [&result, &bytes[copied_len..]].concat()
    });
    results
        .find(|result| decode(result) == expected)
        .ok_or("the edit cannot be written in its encoding")
}
