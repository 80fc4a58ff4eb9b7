//! One value of a table, and its text.

use std::borrow::Cow;
use std::fmt;

use embedsim_structure::{ResidueId, printable};

use super::number::{push_fixed, push_scientific};

/// How a missing value is spelled; pandas and R read it as one.
pub(crate) const MISSING: &str = "NA";

/// One value of a table. A NaN is written as missing.
///
/// Strings, integers, residue ids and options of them convert with `into()`.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Any text. Control characters are written as escapes (`\t`), and what a spreadsheet would
    /// take for a formula, or a reader for a comment, gets a leading `'`.
    Text(Cow<'a, str>),
    /// A whole number.
    Integer(i64),
    /// A number and its decimal places: `0.873`.
    Float(f64, u8),
    /// A number and the decimal places of its mantissa: `1.234E-05`.
    Scientific(f64, u8),
    /// Numbers joined by commas, and their decimal places.
    Floats(Cow<'a, [f32]>, u8),
    /// An author residue number with its insertion code.
    Residue(ResidueId),
    /// No value: `NA`.
    Missing,
}

impl Cell<'_> {
    /// [`Cell::Float`] from an `f32` or `f64`.
    pub fn float(value: impl Into<f64>, decimals: u8) -> Self {
        Self::Float(value.into(), decimals)
    }

    /// The same value, borrowing nothing.
    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Text(text) => Cell::Text(text.into_owned().into()),
            Self::Integer(value) => Cell::Integer(value),
            Self::Float(value, decimals) => Cell::Float(value, decimals),
            Self::Scientific(value, decimals) => Cell::Scientific(value, decimals),
            Self::Floats(values, decimals) => Cell::Floats(values.into_owned().into(), decimals),
            Self::Residue(id) => Cell::Residue(id),
            Self::Missing => Cell::Missing,
        }
    }

    pub(crate) fn is_missing(&self) -> bool {
        match self {
            Self::Float(value, _) | Self::Scientific(value, _) => value.is_nan(),
            other => *other == Self::Missing,
        }
    }

    /// Appends the cell as a field of a tab-separated table.
    pub(crate) fn push_field(&self, line: &mut String) {
        if matches!(self, Self::Text(text) if needs_guard(text)) {
            line.push('\'');
        }
        self.push_text(line);
    }

    fn push_text(&self, line: &mut String) {
        match self {
            Self::Text(text) => line.push_str(&printable(text)),
            Self::Integer(value) => line.push_str(itoa::Buffer::new().format(*value)),
            Self::Float(value, decimals) if !value.is_nan() => push_fixed(line, *value, *decimals),
            Self::Scientific(value, decimals) if !value.is_nan() => {
                push_scientific(line, *value, *decimals);
            }
            Self::Floats(values, decimals) => {
                for (index, value) in values.iter().enumerate() {
                    if index > 0 {
                        line.push(',');
                    }
                    Cell::float(*value, *decimals).push_text(line);
                }
            }
            Self::Residue(id) => line.push_str(&printable(&id.to_string())),
            Self::Float(..) | Self::Scientific(..) | Self::Missing => line.push_str(MISSING),
        }
    }
}

/// The cell as people read it: on one line, with no guard against spreadsheets.
impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.push_text(&mut text);
        formatter.pad(&text)
    }
}

/// Whether a spreadsheet would take it for a formula, or a list for a comment. A leading double
/// quote counts too: readers strip it, and let it swallow tabs and lines.
fn needs_guard(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
    start.starts_with(['=', '+', '-', '@', '"', '#'])
        && text != "-"
        && !text.parse().is_ok_and(f64::is_finite)
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for Cell<'_> {
    fn from(value: i64) -> Self {
        Self::Integer(value)
    }
}

impl From<u32> for Cell<'_> {
    fn from(value: u32) -> Self {
        Self::Integer(value.into())
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Integer(count as i64)
    }
}

impl From<ResidueId> for Cell<'_> {
    fn from(id: ResidueId) -> Self {
        Self::Residue(id)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}
