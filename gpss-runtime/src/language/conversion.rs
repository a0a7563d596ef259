//! Conversion of strings to numbers.

use crate::language::{ErrorKind, Excerpt, Fault, Subject, check_finite};

/// The text that a conversion accepts after the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Suffix {
    /// Only white space.
    None,
    /// A unit, as in `Value("12kg")`.
    Unit,
}

/// Splits `text` into the number that it starts with and the rest.
fn split_number(text: &str) -> Option<(f64, &str)> {
    let text = text.trim();
    let numeric_len = text.bytes().take_while(|byte| b"+-.0123456789eE".contains(byte)).count();
    (1..=numeric_len).rev().find_map(|end| Some((text[..end].parse().ok()?, &text[end..])))
}

/// Returns true if `suffix` has a digit before any letter, as after the 1 of `1,5` or `1 000`.
fn continues_number(suffix: &str) -> bool {
    suffix.chars().take_while(|character| !character.is_alphabetic()).any(char::is_numeric)
}

pub(crate) fn parse_number(text: &str, allowed: Suffix) -> Result<f64, Fault> {
    match split_number(text) {
        Some((number, "")) => check_finite(number),
        Some((number, suffix)) if allowed == Suffix::Unit && !continues_number(suffix) => {
            check_finite(number)
        }
        leading => Err(ErrorKind::NotANumber
            .with_subject(Subject::Text(Excerpt::new(text)))
            .with_value(leading.map_or(0.0, |(number, _)| number))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_or_prefix(text: &str, allowed: Suffix) -> Result<f64, f64> {
        parse_number(text, allowed).map_err(|fault| fault.value)
    }

    #[test]
    fn entire_text_must_be_a_number() {
        for (text, expected) in
            [(" 12.5\t", 12.5), ("-3e2", -300.0), ("+.5", 0.5), ("7.\u{a0}", 7.0)]
        {
            assert_eq!(parse_or_prefix(text, Suffix::None), Ok(expected), "{text}");
        }
        for (text, leading) in [("12.5kg", 12.5), ("7e", 7.0), ("inf", 0.0), ("NaN", 0.0)] {
            assert_eq!(parse_or_prefix(text, Suffix::None), Err(leading), "{text}");
        }
    }

    #[test]
    fn unit_suffix_must_not_continue_the_number() {
        for (text, expected) in [("12kg", 12.0), ("3 m2", 3.0), ("40%", 40.0), ("7e", 7.0)] {
            assert_eq!(parse_or_prefix(text, Suffix::Unit), Ok(expected), "{text}");
        }
        for text in ["1,5", "1 000", "1\u{202f}000", "1.000.000", "1:30", "1-2", "1/2", "1½"] {
            assert_eq!(parse_or_prefix(text, Suffix::Unit), Err(1.0), "{text}");
        }
        for text in ["\"7\"", "x1", "N/A", ""] {
            assert_eq!(parse_or_prefix(text, Suffix::Unit), Err(0.0), "{text}");
        }
    }
}
