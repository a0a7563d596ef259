//! The decimal digits of numbers.

use core::fmt::{self, Display, Write};

use arrayvec::ArrayString;

/// Formats a number with the fewest significant digits that identify it, but at most 16.
pub(crate) struct NumberDisplay(pub(crate) f64);

impl Display for NumberDisplay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut scientific = ArrayString::<32>::new();
        write!(scientific, "{:e}", self.0.abs())?;
        let Some(mantissa_len) = scientific.find('e') else { return self.0.fmt(f) };
        if mantissa_len > ".".len() + 16 {
            scientific.clear();
            write!(scientific, "{:.15e}", self.0.abs())?;
        }
        let (mantissa, exponent) = scientific.split_once('e').ok_or(fmt::Error)?;
        let exponent: isize = exponent.parse().map_err(|_| fmt::Error)?;
        let (first, rest) = mantissa.split_at(1);
        let rest = rest.trim_start_matches('.').trim_end_matches('0');
        let (width, mut text) = (exponent.unsigned_abs(), ArrayString::<40>::new());
        text.push_str(if self.0 < 0.0 { "-" } else { "" });
        match exponent {
            -5..0 => write!(text, "0.{first:0>width$}{rest}"),
            0..=15 if rest.len() <= width => write!(text, "{first}{rest:0<width$}"),
            0..=15 => write!(text, "{first}{}.{}", &rest[..width], &rest[width..]),
            _ if rest.is_empty() => write!(text, "{first}e{exponent}"),
            _ => write!(text, "{first}.{rest}e{exponent}"),
        }?;
        f.pad(&text)
    }
}

/// Returns `number * scale`, rounded as GPSS World's C library does: to 17 significant digits, then
/// half away from zero. So 0.0625 prints as 0.063, where Rust prints 0.062. Returns `None` if
/// `number` is too large to need rounding.
#[inline]
pub(crate) fn round_scaled(number: f64, precision: u32, scale: u32) -> Option<u64> {
    let scaled = number * f64::from(scale);
    let nearest = (scaled + 0.5) as i64;
    if scaled < 1e12 && (scaled - nearest as f64).abs() < 0.499 {
        Some(nearest as u64)
    } else if scaled < 1e17 {
        round_from_17_digits(number, precision).ok()
    } else {
        None
    }
}

fn round_from_17_digits(number: f64, precision: u32) -> Result<u64, fmt::Error> {
    let mut text = ArrayString::<32>::new();
    write!(text, "{number:.16e}")?;
    let (mantissa, exponent) = text.split_once('e').ok_or(fmt::Error)?;
    let digits = mantissa
        .bytes()
        .filter(u8::is_ascii_digit)
        .fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
    let dropped = 16 - exponent.parse::<i32>().map_err(|_| fmt::Error)? - precision as i32;
    let unit = 10u64.pow(dropped.clamp(0, 18) as u32);
    Ok((digits + unit / 2) / unit)
}

#[test]
fn number_display_rounds_to_16_significant_digits() {
    let cases = [
        (0.0, "0"),
        (-0.0, "0"),
        (1200.0, "1200"),
        (0.1 + 0.2, "0.3"),
        (-2.5, "-2.5"),
        (8.2, "8.2"),
        (0.07, "0.07"),
        (1e15 + 10.0, "1000000000000010"),
        (1e20, "1e20"),
        (-1.25e-5, "-0.0000125"),
        (123.456, "123.456"),
        (f64::INFINITY, "inf"),
        (1.5e-7, "1.5e-7"),
        (1.0 / 3.0, "0.3333333333333333"),
    ];
    for (number, expected) in cases {
        assert_eq!(std::format!("{}", NumberDisplay(number)), expected);
    }
}
