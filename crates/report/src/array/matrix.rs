//! A matrix of scores, streamed in blocks of rows.

use std::io::{self, Write};
use std::iter::once;

use super::npy;
use crate::{Cell, TableFormat, TableWriter, require};

/// Streams a matrix of known size, from the top row down.
#[derive(Debug)]
pub struct MatrixWriter<W: Write> {
    format: Format<W>,
    rows: usize,
    columns: usize,
    rows_written: usize,
}

#[derive(Debug)]
enum Format<W: Write> {
    Table { table: TableWriter<W>, row_names: Vec<String>, decimals: u8 },
    Npy(W),
}

impl<W: Write> MatrixWriter<W> {
    /// A table headed `name` and the column names, each row led by its name. NaN is written `NA`.
    pub fn table(
        out: W,
        format: TableFormat,
        row_names: &[impl AsRef<str>],
        column_names: &[impl AsRef<str>],
        decimals: u8,
    ) -> Self {
        let header: Vec<_> = once("name").chain(column_names.iter().map(AsRef::as_ref)).collect();
        let (rows, columns) = (row_names.len(), column_names.len());
        let format = Format::Table {
            table: TableWriter::new(out, format, &header),
            row_names: row_names.iter().map(|name| name.as_ref().to_owned()).collect(),
            decimals,
        };
        Self { format, rows, columns, rows_written: 0 }
    }

    /// A `.npy` array of `float32`. It holds no names: list them with a [`TableWriter`].
    pub fn npy(mut out: W, rows: usize, columns: usize) -> io::Result<Self> {
        npy::write_header(&mut out, rows, columns)?;
        Ok(Self { format: Format::Npy(out), rows, columns, rows_written: 0 })
    }

    /// Adds the next whole rows, one after another in `block`.
    pub fn write_rows(&mut self, block: &[f32]) -> io::Result<()> {
        let Self { rows, columns, rows_written: first, .. } = *self;
        let count = block.len().checked_div(columns).unwrap_or(0);
        require(count * columns == block.len() && first + count <= rows, || {
            format!("{} values do not fit a {rows} x {columns} matrix at row {first}", block.len())
        })?;
        self.rows_written += count;
        match &mut self.format {
            Format::Npy(out) => npy::write_values(out, block),
            Format::Table { table, row_names, decimals } => {
                for (name, row) in row_names[first..].iter().zip(block.chunks(columns.max(1))) {
                    let scores = row.iter().map(|score| Cell::float(*score, *decimals));
                    table.write_row(once(name.into()).chain(scores))?;
                }
                Ok(())
            }
        }
    }

    /// Checks that every row came, flushes, and returns the writer.
    pub fn finish(self) -> io::Result<W> {
        require(self.rows_written == self.rows || self.columns == 0, || {
            format!("the matrix ends after {} of its {} rows", self.rows_written, self.rows)
        })?;
        match self.format {
            Format::Table { table, .. } => table.finish(),
            Format::Npy(mut out) => out.flush().map(|()| out),
        }
    }
}
