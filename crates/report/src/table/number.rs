//! Floats as text. The digits are those of `format!`, found in integer arithmetic where that is safe.

use std::fmt::Write;

const POWERS_OF_TEN: [u64; 10] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000];

/// Appends `value` with `decimals` places. What rounds to zero has no sign.
pub fn push_fixed(text: &mut String, value: f64, decimals: u8) {
    match scaled_digits(value.abs(), decimals) {
        Some(digits) => push_decimal(text, value < 0.0 && digits > 0, digits, decimals),
        None => push_fixed_plain(text, value, decimals),
    }
}

fn push_fixed_plain(text: &mut String, value: f64, decimals: u8) {
    let start = text.len();
    write!(text, "{value:.0$}", usize::from(decimals)).expect("a String takes any text");
    if text[start..].strip_prefix('-').is_some_and(|rest| rest.trim_matches(['0', '.']).is_empty())
    {
        text.remove(start);
    }
}

/// Appends `value` as C's `%.*E` does: `1.234E-05`.
pub fn push_scientific(text: &mut String, value: f64, decimals: u8) {
    let exponent = value.abs().log10().floor() as i32;
    let digits = (-290..290)
        .contains(&exponent)
        .then(|| scaled_digits(value.abs() * 10f64.powi(-exponent), decimals))
        .flatten()
        .filter(|digits| (1..10).contains(&(digits / POWERS_OF_TEN[usize::from(decimals)])));
    match digits {
        Some(digits) => {
            push_decimal(text, value < 0.0, digits, decimals);
            push_exponent(text, exponent);
        }
        None => push_scientific_plain(text, value, decimals),
    }
}

fn push_scientific_plain(text: &mut String, value: f64, decimals: u8) {
    let formatted = format!("{value:.0$E}", usize::from(decimals));
    match formatted.split_once('E') {
        Some((mantissa, exponent)) => {
            text.push_str(mantissa);
            push_exponent(text, exponent.parse().expect("an exponent is an integer"));
        }
        None => text.push_str(&formatted),
    }
}

/// `magnitude` times ten to the `decimals`, rounded; `None` where the error of the multiplication
/// could change the result.
fn scaled_digits(magnitude: f64, decimals: u8) -> Option<u64> {
    let scaled = magnitude * *POWERS_OF_TEN.get(usize::from(decimals))? as f64;
    let rounded = (scaled + 0.5) as u32;
    (scaled < 1e9 && (scaled - f64::from(rounded)).abs() < 0.4999).then_some(rounded.into())
}

fn push_decimal(text: &mut String, negative: bool, mut digits: u64, decimals: u8) {
    let mut reversed = [0; 10];
    let mut count = 0;
    while digits > 0 || count <= usize::from(decimals) {
        reversed[count] = (digits % 10) as u8;
        digits /= 10;
        count += 1;
    }
    if negative {
        text.push('-');
    }
    for place in (0..count).rev() {
        if place + 1 == usize::from(decimals) {
            text.push('.');
        }
        text.push(char::from(b'0' | (reversed[place] & 15)));
    }
}

fn push_exponent(text: &mut String, exponent: i32) {
    text.push_str(if exponent < 0 { "E-" } else { "E+" });
    if exponent.abs() < 10 {
        text.push('0');
    }
    text.push_str(itoa::Buffer::new().format(exponent.abs()));
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng, rngs::StdRng};

    use super::*;

    fn text(push: fn(&mut String, f64, u8), value: f64, decimals: u8) -> String {
        let mut text = String::new();
        push(&mut text, value, decimals);
        text
    }

    #[test]
    fn the_fast_digits_are_those_of_the_standard_library() {
        let mut rng = StdRng::seed_from_u64(1);
        let mut values = vec![0.0, -0.0, 9.9996, 999_999_999.9, 5e-324, f64::MAX, f64::INFINITY];
        values.extend((-30..30).map(|exponent| 10f64.powi(exponent)));
        for _ in 0..5_000 {
            values.push(rng.random_range(-2.0..2.0));
            values.push(f64::from(rng.random_range(-20_000..20_000)) / 2_000.0);
            values.push(10f64.powf(rng.random_range(-310.0..20.0)));
        }
        for value in values {
            for decimals in [0, 1, 3, 4, 8, 9, 12] {
                let both =
                    |fast, plain| (text(fast, value, decimals), text(plain, value, decimals));
                let (fast, plain) = both(push_fixed, push_fixed_plain);
                assert_eq!(fast, plain);
                let (fast, plain) = both(push_scientific, push_scientific_plain);
                assert_eq!(fast, plain);
            }
        }
    }

    #[test]
    fn numbers_read_as_in_c() {
        assert_eq!(text(push_fixed, -0.0126, 3), "-0.013");
        assert_eq!(text(push_fixed, -0.0001, 3), "0.000");
        assert_eq!(text(push_fixed, 12.7, 0), "13");
        assert_eq!(text(push_scientific, 1.2344e-5, 3), "1.234E-05");
        assert_eq!(text(push_scientific, 9.9996, 3), "1.000E+01");
        assert_eq!(text(push_scientific, 0.0, 3), "0.000E+00");
    }
}
