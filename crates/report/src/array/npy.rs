//! Version 1.0 of numpy's `.npy` format, for two-dimensional `float32` arrays.

use std::io::{self, Write};

const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// Room for any shape, so that a header can be rewritten in place; a multiple of 64, as numpy asks.
const HEADER_BYTES: usize = 128;
const ELEMENT_TYPE: &str = if cfg!(target_endian = "little") { "<f4" } else { ">f4" };

pub fn write_header(out: &mut impl Write, rows: usize, columns: usize) -> io::Result<()> {
    let length = HEADER_BYTES - MAGIC.len() - size_of::<u16>();
    let fields = format!(
        "{{'descr': '{ELEMENT_TYPE}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}"
    );
    let padded = format!("{fields:0$}\n", length - 1);
    out.write_all(&[MAGIC, &(length as u16).to_le_bytes(), padded.as_bytes()].concat())
}

pub fn write_values(out: &mut impl Write, values: &[f32]) -> io::Result<()> {
    out.write_all(bytemuck::cast_slice(values))
}
