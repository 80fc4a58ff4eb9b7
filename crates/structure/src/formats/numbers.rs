//! Numbers as structure files write them.

use super::Thousandths;
use crate::chain::Point;
use crate::error::{Cause, printable_bytes};
use crate::limits::MAX_COORDINATE;

/// Any number that Rust reads, with or without padding.
pub fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text.trim_ascii()).ok()?.parse().ok()
}

/// Thousandths of a number such as `-12.34`, for the usual case of few digits and no exponent.
#[inline]
fn short_decimal(text: &[u8]) -> Option<i32> {
    let (sign, text) = match text.trim_ascii_start() {
        [b'-', rest @ ..] => (-1, rest),
        rest => (1, rest),
    };
    let (whole, fraction, scale) = match text {
        [whole @ .., b'.', _, _, _] => (whole, &text[whole.len() + 1..], 1),
        [whole @ .., b'.', _, _] => (whole, &text[whole.len() + 1..], 10),
        _ => return None,
    };
    if whole.len() > 4 {
        return None;
    }
    let digits = whole.iter().chain(fraction).try_fold(0, |value, &digit| {
        digit.is_ascii_digit().then(|| value * 10 + i32::from(digit - b'0'))
    })?;
    Some(sign * digits * scale)
}

/// A coordinate in thousandths.
pub fn coordinate(value: f64) -> Result<i32, Cause> {
    if !value.is_finite() {
        Err(Cause::NonFiniteCoordinate(value.to_string()))
    } else if value.abs() > MAX_COORDINATE {
        Err(Cause::AbsurdCoordinate(format!("{value:e}")))
    } else {
        Ok((value * 1000.0).round() as i32)
    }
}

/// A coordinate in thousandths, from text.
#[inline]
pub fn parse_coordinate(text: &[u8]) -> Result<i32, Cause> {
    short_decimal(text).map_or_else(|| parse_any_coordinate(text), Ok)
}

fn parse_any_coordinate(text: &[u8]) -> Result<i32, Cause> {
    // CIF may add an uncertainty, as in `1.234(5)`.
    let number = text.split(|&byte| byte == b'(').next().and_then(parse);
    coordinate(number.ok_or_else(|| Cause::NonFiniteCoordinate(excerpt(text)))?)
}

/// An occupancy or a B-factor, rounded like a coordinate. An unreadable one counts as absent.
#[inline]
pub fn parse_measure(text: &[u8]) -> Option<f32> {
    parse_coordinate(text).ok().map(from_thousandths)
}

#[inline]
pub fn from_thousandths(value: i32) -> f32 {
    (f64::from(value) / 1000.0) as f32
}

#[inline]
pub fn point(position: Thousandths) -> Point {
    position.map(from_thousandths)
}

/// The error for a residue number that is none.
pub fn bad_residue_number(text: &[u8]) -> Cause {
    Cause::Malformed(format!("residue number '{}' is not a whole number", excerpt(text)))
}

/// Enough of a value to recognise it in a message.
fn excerpt(text: &[u8]) -> String {
    let text = text.trim_ascii();
    printable_bytes(&text[..text.len().min(40)])
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn the_short_way_agrees_with_the_general_one() {
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..20_000 {
            let value: f64 =
                rng.random_range(-9999.0..9999.0) / 10_f64.powi(rng.random_range(0..6));
            let text = format!("{value:8.*}", rng.random_range(2..=3));
            assert_eq!(short_decimal(text.as_bytes()), parse_any_coordinate(text.as_bytes()).ok());
        }
    }

    #[test]
    fn other_spellings_are_rounded_to_thousandths() {
        for (text, expected) in [
            ("1", 1000),
            ("+1.5", 1500),
            ("-0.00049", 0),
            ("1.2346", 1235),
            ("1e-2", 10),
            ("2.5(3)", 2500),
        ] {
            assert_eq!(parse_coordinate(text.as_bytes()), Ok(expected), "{text}");
        }
    }
}
