//! Parses and compares the values that several flags take.

/// Returns true if `left` and `right` are the same GPSS name, which is case-insensitive.
pub(crate) fn is_same_name(left: &str, right: &str) -> bool {
    left.to_uppercase() == right.to_uppercase()
}

/// Parses a finite, non-negative simulation time.
pub(super) fn parse_time(text: &str) -> Result<f64, &'static str> {
    let time = text.trim().parse().ok().filter(|time| (0.0..f64::INFINITY).contains(time));
    time.ok_or("expected a non-negative number, such as 480 or 0.5")
}

/// Parses `NAME=VALUE` into its trimmed, non-empty sides.
pub(super) fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    let sides = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
    let (name, value) = sides
        .filter(|(name, value)| !name.is_empty() && !value.is_empty())
        .filter(|_| !text.contains(['\n', '\r']))
        .ok_or("expected a name and a value on one line, such as Tellers=3")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// Parses a finite number.
pub(super) fn parse_number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or(format!("`{text}` is not a number"))
}
