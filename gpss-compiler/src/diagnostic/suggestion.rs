//! Spelling suggestions.

use super::Diagnostic;

/// Returns the candidate with the smallest edit distance from `word`, if that is small enough for a
/// misspelling.
pub(crate) fn find_nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // The edit distance takes time quadratic in the length.
    const MAX_WORD_LENGTH: usize = 64;
    let length = Some(word.chars().count()).filter(|&length| length <= MAX_WORD_LENGTH)?;
    let tolerance = length.div_ceil(3).min(3);
    let similar = candidates.into_iter().filter(|candidate| {
        *candidate != word && candidate.chars().count().abs_diff(length) <= tolerance
    });
    let distances = similar.map(|candidate| (strsim::osa_distance(word, candidate), candidate));
    distances
        .filter(|&(distance, _)| distance <= tolerance && distance < length)
        .min()
        .map(|(_, candidate)| candidate)
}

impl Diagnostic {
    /// Replaces the help with the nearest of `candidates` to `word`, if there is one.
    pub(crate) fn with_suggestion<'a>(
        self,
        word: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let Some(nearest) = find_nearest(word, candidates) else { return self };
        let homoglyph = word
            .chars()
            .zip(nearest.chars())
            .find(|(actual, expected)| actual.is_ascii() != expected.is_ascii());
        let span = self.span;
        // A longer span, such as that of an SNA, has more than the word in it.
        let diagnostic = if span.end - span.start == word.len() {
            self.with_fix(span, nearest, false)
        } else {
            self
        };
        match homoglyph {
            Some((actual, _)) if !actual.is_ascii() => diagnostic.with_help(format!(
                "did you mean `{nearest}`? The `{actual}` here is U+{:04X}, not a Latin letter",
                actual as u32
            )),
            Some((_, expected)) => diagnostic.with_help(format!(
                "did you mean `{nearest}`? The `{expected}` there is U+{:04X}, not a Latin letter",
                expected as u32
            )),
            None => diagnostic.with_help(format!("did you mean `{nearest}`?")),
        }
    }
}
