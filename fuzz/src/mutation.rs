//! Word-level and line-level mutations, which produce a model that compiles more often than
//! byte-level mutations do.

use std::ops::Range;

use fastrand::Rng;

const BOUNDARY_VALUES: &str = "0 1 2 3 -1 0.5 255 256 10000 10001 32767 65535 65536 2147483647 2147483648 \
    4294967296 9007199254740993 1E19 1E308 -1E308 1E-320 (AC1-9) (XN1@3) (AC1#1E9) (1E300#AC1) \
    (AC1#1E-300) P1 RN1 N1 W2 PR \"\" \"é\"";

#[derive(Clone, Copy, PartialEq)]
enum Fragment {
    /// With its line break.
    Line,
    Word,
    Number,
}

impl Fragment {
    fn contains_byte(self, byte: u8) -> bool {
        match self {
            Self::Line => byte != b'\n',
            Self::Word => byte.is_ascii_alphanumeric() || b"_$.".contains(&byte),
            Self::Number => byte.is_ascii_digit() || byte == b'.',
        }
    }

    /// Returns the range of a random fragment of this kind in `text`.
    fn choose_range(self, text: &[u8], rng: &mut Rng) -> Option<Range<usize>> {
        let (mut ranges, mut start) = (Vec::new(), 0);
        for fragment in text.split(|&byte| !self.contains_byte(byte)) {
            let end = start + fragment.len();
            if end > start {
                ranges.push(start..text.len().min(end + usize::from(self == Self::Line)));
            }
            start = end + 1;
        }
        rng.choice(ranges)
    }

    fn choose_text<'a>(self, text: &'a [u8], rng: &mut Rng) -> &'a [u8] {
        &text[self.choose_range(text, rng).unwrap_or_default()]
    }

    /// Replaces a random fragment of `text` with `replacement`, or inserts it before the fragment if it
    /// is a line. Returns the length written to `output`, or `None` if there is no fragment or the
    /// result does not fit.
    fn splice_text(
        self,
        text: &[u8],
        replacement: &[u8],
        rng: &mut Rng,
        output: &mut [u8],
    ) -> Option<usize> {
        let Range { start, end } = self.choose_range(text, rng)?;
        let end = if replacement.ends_with(b"\n") && rng.bool() { start } else { end };
        let text = [&text[..start], replacement, &text[end..]].concat();
        output.get_mut(..text.len())?.copy_from_slice(&text);
        Some(text.len())
    }
}

/// Mutates `bytes[..size]` in place for `fuzz_mutator!`. Returns the new size, at most `max_size`.
pub fn mutate_input(bytes: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let (text, rng) = (bytes[..size].to_vec(), &mut Rng::with_seed(seed.into()));
    let (fragment, replacement) = match rng.u8(..6) {
        0 | 1 => (
            Fragment::Number,
            rng.choice(Vec::from_iter(BOUNDARY_VALUES.split(' '))).unwrap().as_bytes(),
        ),
        2 => (Fragment::Word, Fragment::Word.choose_text(&text, rng)),
        3 => (Fragment::Line, Fragment::Line.choose_text(&text, rng)),
        4 => (Fragment::Line, &b""[..]),
        _ => return libfuzzer_sys::fuzzer_mutate(bytes, size, max_size),
    };
    fragment
        .splice_text(&text, replacement, rng, &mut bytes[..max_size])
        .unwrap_or(size.min(max_size))
}

/// Splices a line or word of `second` into `first` for `fuzz_crossover!`. Returns the length written
/// to `output`.
pub fn cross_inputs(first: &[u8], second: &[u8], output: &mut [u8], seed: u32) -> usize {
    let rng = &mut Rng::with_seed(seed.into());
    let fragment = if rng.bool() { Fragment::Line } else { Fragment::Word };
    fragment.splice_text(first, fragment.choose_text(second, rng), rng, output).unwrap_or(0)
}
