//! Numbers as structure files write them.

use super::Thousandths;
use crate::chain::Point;
use crate::error::{Cause, printable_bytes};
use crate::limits::MAX_COORDINATE;

/// Any number that Rust reads, with or without padding.
pub fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text.trim_ascii()).ok()?.parse().ok()
}

/// A whole number, with a quick way for a few plain digits.
#[inline]
pub fn parse_integer(text: &[u8]) -> Option<i32> {
    if !(1..=9).contains(&text.len()) || !text.iter().all(u8::is_ascii_digit) {
        return parse(text);
    }
    Some(text.iter().fold(0, |value, digit| value * 10 + i32::from(digit - b'0')))
}

/// Thousandths of a number laid out as PDB does, such as `" -12.345"`.
///
/// All eight bytes are handled as one word, since branching on signs and widths is mispredicted.
#[inline]
fn fixed_decimal(field: [u8; 8]) -> Option<i32> {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    const WHOLE: u64 = 0xffff_ffff;
    let word = u64::from_le_bytes(field);
    // Digits have bit 4 set, which the space and the minus sign do not.
    let lead_bits = (word as u32 & 0x1010_1010).trailing_zeros() & !7;
    let lead_mask = (1 << lead_bits) - 1;
    let lead = (word ^ (EACH_BYTE * u64::from(b' '))) & lead_mask;
    let is_negative = (lead != 0) & (lead == (u64::from(b'-' ^ b' ') << lead_bits) >> 8);
    // The whole part moves up over the point, which leaves eight digits with leading zeros.
    let digits = (word ^ (EACH_BYTE * u64::from(b'0'))) & !lead_mask;
    let digits = (digits & WHOLE) << 8 | digits >> 40 << 40;
    let all_digits = (digits | digits.wrapping_add(EACH_BYTE * 0x76)) & (EACH_BYTE * 0x80) == 0;
    if !(all_digits & (field[4] == b'.') & ((lead == 0) | is_negative)) {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let value = ((fours & WHOLE) * 10_000 + (fours >> 32)) as i32;
    Some(if is_negative { -value } else { value })
}

/// Thousandths of a number with two or three decimals and at most four places before them.
#[inline]
fn short_decimal(text: &[u8]) -> Option<i32> {
    if let Ok(field) = text.try_into() {
        return fixed_decimal(field);
    }
    let padding: &[u8] = if matches!(text, [.., b'.', _, _]) { b"0" } else { b"" };
    let spaces = u64::from_le_bytes([b' '; 8]);
    let shift_in = |word: u64, &byte: &u8| word >> 8 | u64::from(byte) << 56;
    (text.len() < 8)
        .then(|| fixed_decimal(text.iter().chain(padding).fold(spaces, shift_in).to_le_bytes()))?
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
#[inline(always)]
pub fn parse_coordinate(text: &[u8]) -> Result<i32, Cause> {
    short_decimal(text).map_or_else(|| parse_any_coordinate(text), Ok)
}

#[inline(never)]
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
    fn usual_numbers_take_the_short_way() {
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..20_000 {
            let value = rng.random_range(-999.0..9999.0) / 10_f64.powi(rng.random_range(0..6));
            for text in [format!("{value:8.3}"), format!("{value:.3}"), format!("{value:6.2}")] {
                let expected = parse_any_coordinate(text.as_bytes()).unwrap();
                assert_eq!(short_decimal(text.as_bytes()), Some(expected), "{text}");
            }
        }
    }

    #[test]
    fn the_short_way_accepts_only_what_the_general_one_does() {
        let mut rng = StdRng::seed_from_u64(2);
        let mut accepted = 0;
        for _ in 0..200_000 {
            let mut text = b"  -1.250"[rng.random_range(0..=8)..].to_vec();
            for byte in &mut text {
                if rng.random_bool(0.3) {
                    *byte = *b"    --+.0599/:e=\0\xb5\xff".choose(&mut rng).unwrap();
                }
            }
            if let Some(value) = short_decimal(&text) {
                assert_eq!(parse_any_coordinate(&text), Ok(value), "{}", text.escape_ascii());
                accepted += 1;
            }
            assert_eq!(parse_integer(&text), parse(&text));
        }
        assert!(accepted > 10_000);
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
