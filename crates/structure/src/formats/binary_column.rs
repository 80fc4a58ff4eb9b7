//! Decodes one column of a BinaryCIF table, by undoing its encodings from last to first.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

use rmpv::ValueRef;

use super::dictionary::Value;
use crate::error::{Cause, printable_bytes};

pub fn damaged(reason: impl Display) -> Cause {
    Cause::Malformed(format!("damaged BinaryCIF: {reason}"))
}

/// A MessagePack map, with fields that must be there.
#[derive(Clone, Copy)]
pub struct Node<'a>(pub &'a ValueRef<'a>);

impl<'a> Node<'a> {
    fn get(self, key: &str) -> Option<&'a ValueRef<'a>> {
        let ValueRef::Map(fields) = self.0 else { return None };
        let is_key =
            |name: &ValueRef| matches!(name, ValueRef::String(s) if s.as_str() == Some(key));
        fields.iter().find(|(name, value)| is_key(name) && *value != ValueRef::Nil).map(|f| &f.1)
    }

    fn field<T>(
        self,
        key: &str,
        convert: impl FnOnce(&'a ValueRef<'a>) -> Option<T>,
    ) -> Result<T, Cause> {
        self.get(key).and_then(convert).ok_or_else(|| damaged(format!("no valid '{key}'")))
    }

    pub fn list(self, key: &str) -> Result<impl DoubleEndedIterator<Item = Self> + use<'a>, Cause> {
        Ok(self.field(key, ValueRef::as_array)?.iter().map(Node))
    }

    pub fn bytes(self, key: &str) -> Result<&'a [u8], Cause> {
        self.field(key, |value| match value {
            ValueRef::String(text) => Some(text.as_bytes()),
            ValueRef::Binary(bytes) => Some(*bytes),
            _ => None,
        })
    }

    pub fn number(self, key: &str) -> Result<f64, Cause> {
        self.field(key, |value| match *value {
            ValueRef::Integer(integer) => integer.as_f64(),
            ValueRef::F32(float) => Some(float.into()),
            ValueRef::F64(float) => Some(float),
            _ => None,
        })
    }
}

enum Array {
    Integers(Vec<i32>),
    Floats(Vec<f64>),
}

impl Array {
    fn len(&self) -> usize {
        match self {
            Self::Integers(values) => values.len(),
            Self::Floats(values) => values.len(),
        }
    }

    fn number(&self, index: usize) -> f64 {
        match self {
            Self::Integers(values) => values[index].into(),
            Self::Floats(values) => values[index],
        }
    }

    fn integers(self) -> Result<Vec<i32>, Cause> {
        match self {
            Self::Integers(values) => Ok(values),
            Self::Floats(_) => Err(damaged("fractions where integers belong")),
        }
    }
}

/// The numbers in `node[data]`, as encoded by `node[encoding]`: at most `limit` from run lengths.
fn decode(data: &[u8], node: Node, encoding: &str, limit: usize) -> Result<Array, Cause> {
    const MAX_STEPS: usize = 16;
    if node.list(encoding)?.count() > MAX_STEPS {
        return Err(damaged("a column has too many encodings"));
    }
    let mut steps = node.list(encoding)?.rev();
    let last = steps.next().ok_or_else(|| damaged("a column has no encoding"))?;
    let (mut array, width) = byte_array(data, last.number("type")? as i32)?;
    for step in steps {
        let values = array.integers()?;
        let scaled = |scale: &dyn Fn(f64) -> f64| {
            Array::Floats(values.iter().map(|&value| scale(value.into())).collect())
        };
        array = match step.bytes("kind")? {
            b"FixedPoint" => {
                let factor = step.number("factor")?;
                scaled(&|value| value / factor)
            }
            b"IntervalQuantization" => {
                let (min, max) = (step.number("min")?, step.number("max")?);
                let interval = (max - min) / (step.number("numSteps")? - 1.0);
                scaled(&|value| min + interval * value)
            }
            b"Delta" => Array::Integers(running_sums(values, step.number("origin")? as i32)),
            b"RunLength" => Array::Integers(expand_runs(&values, limit)?),
            b"IntegerPacking" => {
                let unsigned = step.get("isUnsigned") == Some(&ValueRef::Boolean(true));
                Array::Integers(unpack(&values, width, unsigned))
            }
            kind => return Err(damaged(format!("unknown encoding '{}'", printable_bytes(kind)))),
        };
    }
    Ok(array)
}

/// Little-endian numbers of the given type, and the bits in each.
fn byte_array(data: &[u8], kind: i32) -> Result<(Array, u32), Cause> {
    fn each<const N: usize, T>(data: &[u8], convert: impl Fn([u8; N]) -> T) -> Vec<T> {
        data.as_chunks().0.iter().map(|&bytes| convert(bytes)).collect()
    }
    Ok(match kind {
        1 => (Array::Integers(each(data, |bytes| i8::from_le_bytes(bytes).into())), 8),
        2 => (Array::Integers(each(data, |bytes| i16::from_le_bytes(bytes).into())), 16),
        3 | 6 => (Array::Integers(each(data, i32::from_le_bytes)), 32),
        4 => (Array::Integers(each(data, |bytes| u8::from_le_bytes(bytes).into())), 8),
        5 => (Array::Integers(each(data, |bytes| u16::from_le_bytes(bytes).into())), 16),
        32 => (Array::Floats(each(data, |bytes| f32::from_le_bytes(bytes).into())), 32),
        33 => (Array::Floats(each(data, f64::from_le_bytes)), 64),
        _ => return Err(damaged(format!("unknown number type {kind}"))),
    })
}

fn running_sums(mut values: Vec<i32>, mut sum: i32) -> Vec<i32> {
    for value in &mut values {
        sum = sum.wrapping_add(*value);
        *value = sum;
    }
    values
}

fn expand_runs(pairs: &[i32], limit: usize) -> Result<Vec<i32>, Cause> {
    let mut values = Vec::new();
    for &[value, count] in pairs.as_chunks().0 {
        let count = usize::try_from(count).ok().filter(|&count| count <= limit - values.len());
        let count = count.ok_or_else(|| damaged("a run is longer than its column"))?;
        values.resize(values.len() + count, value);
    }
    Ok(values)
}

/// A packed number at either end of its type's range is added to the next one.
fn unpack(packed: &[i32], width: u32, unsigned: bool) -> Vec<i32> {
    let upper = ((1_i64 << (width.min(32) - u32::from(!unsigned))) - 1) as i32;
    let mut values = Vec::with_capacity(packed.len());
    let mut sum = 0_i32;
    for &part in packed {
        sum = sum.wrapping_add(part);
        if part != upper && part != !upper {
            values.push(std::mem::take(&mut sum));
        }
    }
    values
}

enum Cells<'a> {
    Numbers(Array),
    /// A negative index is a missing value.
    Texts {
        strings: Vec<Cow<'a, [u8]>>,
        indices: Vec<i32>,
    },
}

pub struct Column<'a> {
    cells: Cells<'a>,
    /// Not zero where the value is `.` or `?`. Empty if none is.
    mask: Vec<i32>,
}

impl<'a> Column<'a> {
    /// Decodes `rows` cells. Unless the item is `numeric`, numbers become their text.
    pub fn decode(column: Node<'a>, rows: usize, numeric: bool) -> Result<Self, Cause> {
        let complete = |data: &[u8], node, encoding| {
            let array = decode(data, node, encoding, rows)?;
            if array.len() != rows {
                return Err(damaged(format!("a column has {} of {rows} rows", array.len())));
            }
            Ok(array)
        };
        let encoded = column.field("data", |value| Some(Node(value)))?;
        let data = encoded.bytes("data")?;
        let cells = match encoded.list("encoding")?.next() {
            Some(step) if step.bytes("kind")? == b"StringArray" => Cells::Texts {
                strings: strings(step, rows)?,
                indices: complete(data, step, "dataEncoding")?.integers()?,
            },
            _ if numeric => Cells::Numbers(complete(data, encoded, "encoding")?),
            _ => as_texts(&complete(data, encoded, "encoding")?),
        };
        if let Cells::Texts { strings, indices } = &cells
            && indices.iter().any(|&index| usize::try_from(index).is_ok_and(|i| i >= strings.len()))
        {
            return Err(damaged("a cell points past its column's strings"));
        }
        let mask = match column.get("mask").map(Node) {
            Some(mask) => complete(mask.bytes("data")?, mask, "encoding")?.integers()?,
            None => Vec::new(),
        };
        Ok(Self { cells, mask })
    }

    #[inline]
    pub fn value(&self, row: usize) -> Value<'_> {
        if self.mask.get(row).is_some_and(|&masked| masked != 0) {
            return Value::MISSING;
        }
        match &self.cells {
            Cells::Numbers(array) => Value::Number(array.number(row)),
            Cells::Texts { strings, indices } => {
                strings.get(indices[row] as usize).map_or(Value::MISSING, |text| Value::Text(text))
            }
        }
    }
}

/// The distinct strings of a column. Their offsets count characters.
fn strings(step: Node<'_>, rows: usize) -> Result<Vec<Cow<'_, [u8]>>, Cause> {
    let text = step.bytes("stringData")?;
    let starts_character = |&offset: &usize| text[offset] & 0xc0 != 0x80;
    let starts: Vec<_> = (0..text.len()).filter(starts_character).chain([text.len()]).collect();
    let offsets = decode(step.bytes("offsets")?, step, "offsetEncoding", rows + starts.len())?;
    let byte = |offset: i32| starts.get(offset as usize).copied().unwrap_or(text.len());
    let string = |ends: &[i32]| match text.get(byte(ends[0])..byte(ends[1])) {
        Some(b"." | b"?") => Ok(Cow::default()),
        Some(string) => Ok(Cow::Borrowed(string)),
        None => Err(damaged("string offsets run backwards")),
    };
    offsets.integers()?.windows(2).map(string).collect()
}

fn as_texts(array: &Array) -> Cells<'static> {
    let mut strings = Vec::new();
    let mut seen = HashMap::new();
    let index_of = |row| {
        let number = array.number(row);
        *seen.entry(number.to_bits()).or_insert_with(|| {
            strings.push(Cow::Owned(number.to_string().into_bytes()));
            strings.len() as i32 - 1
        })
    };
    let indices = (0..array.len()).map(index_of).collect();
    Cells::Texts { strings, indices }
}
