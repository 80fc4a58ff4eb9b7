//! Named vectors, streamed as TSV, Parquet or `.npy`.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::iter::once;

use embedsim_structure::ResidueId;

use super::npy;
use super::parquet::ParquetSink;
use crate::{Cell, TableFormat, TableWriter, require};

/// What each row of a vector file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorShape {
    /// The number of values in a vector.
    pub dimensions: usize,
    /// Whether a row is a residue, labelled with its author number, or a whole entry.
    pub per_residue: bool,
}

/// One file format. It is given only rows of the right shape.
pub(super) trait Sink {
    fn write(&mut self, name: &str, residue: Option<ResidueId>, vector: &[f32]) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// Streams named vectors. The file is whole only after [`finish`](Self::finish); to keep the
/// writer beyond that, pass it as `&mut`.
pub struct VectorWriter<'a> {
    sink: Box<dyn Sink + Send + 'a>,
    shape: VectorShape,
}

impl<'a> VectorWriter<'a> {
    /// Columns `name`, perhaps `residue`, and `e0`, `e1`, ..., whose digits read back exactly.
    pub fn tsv(out: impl Write + Send + 'a, shape: VectorShape) -> Self {
        let columns: Vec<_> = once("name".to_owned())
            .chain(shape.per_residue.then(|| "residue".to_owned()))
            .chain((0..shape.dimensions).map(|index| format!("e{index}")))
            .collect();
        Self { sink: Box::new(TableWriter::new(out, TableFormat::Tsv, &columns)), shape }
    }

    /// String columns `name` and perhaps `residue`, and `embedding`, a list of floats.
    pub fn parquet(out: impl Write + Send + 'a, shape: VectorShape) -> io::Result<Self> {
        Ok(Self { sink: Box::new(ParquetSink::new(out, shape)?), shape })
    }

    /// A `float32` array with a row for each vector. `names` gets a line for each row: the name
    /// and, after a tab, the residue if there is one.
    pub fn npy(
        out: impl Write + Seek + Send + 'a,
        names: impl Write + Send + 'a,
        shape: VectorShape,
    ) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 18, out);
        let header_position = out.stream_position()?;
        npy::write_header(&mut out, 0, shape.dimensions)?;
        let names = TableWriter::new(names, TableFormat::TsvWithoutHeader, &["name"]);
        let sink = NpySink { out, names, header_position, rows: 0, columns: shape.dimensions };
        Ok(Self { sink: Box::new(sink), shape })
    }

    /// Adds an entry's vector, to a file that is not per residue.
    pub fn write(&mut self, name: &str, vector: &[f32]) -> io::Result<()> {
        self.check(name, false, 1, vector)?;
        self.sink.write(name, None, vector)
    }

    /// Adds a row for each of an entry's `residues`, whose `vectors` lie one after another.
    pub fn write_residues(
        &mut self,
        name: &str,
        residues: &[ResidueId],
        vectors: &[f32],
    ) -> io::Result<()> {
        self.check(name, true, residues.len(), vectors)?;
        let dimensions = self.shape.dimensions;
        residues.iter().enumerate().try_for_each(|(row, residue)| {
            self.sink.write(name, Some(*residue), &vectors[row * dimensions..][..dimensions])
        })
    }

    /// Completes the file and flushes it.
    pub fn finish(self) -> io::Result<()> {
        self.sink.finish()
    }

    fn check(&self, name: &str, per_residue: bool, rows: usize, values: &[f32]) -> io::Result<()> {
        let shape = self.shape;
        require(per_residue == shape.per_residue, || {
            format!("{name}: one file cannot hold vectors of both entries and residues")
        })?;
        require(values.len() == rows * shape.dimensions, || {
            format!("{name}: {} values are not {rows} x {}", values.len(), shape.dimensions)
        })
    }
}

fn labels(name: &str, residue: Option<ResidueId>) -> impl Iterator<Item = Cell<'_>> {
    once(name.into()).chain(residue.map(Cell::Residue))
}

impl<W: Write> Sink for TableWriter<W> {
    fn write(&mut self, name: &str, residue: Option<ResidueId>, vector: &[f32]) -> io::Result<()> {
        self.write_exact_row(labels(name, residue), vector)
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        TableWriter::finish(*self).map(drop)
    }
}

struct NpySink<W: Write, N: Write> {
    out: BufWriter<W>,
    names: TableWriter<N>,
    header_position: u64,
    rows: usize,
    columns: usize,
}

impl<W: Write + Seek, N: Write> Sink for NpySink<W, N> {
    fn write(&mut self, name: &str, residue: Option<ResidueId>, vector: &[f32]) -> io::Result<()> {
        self.rows += 1;
        self.names.write_row(labels(name, residue))?;
        npy::write_values(&mut self.out, vector)
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        let end = self.out.stream_position()?;
        self.out.seek(SeekFrom::Start(self.header_position))?;
        npy::write_header(&mut self.out, self.rows, self.columns)?;
        self.out.seek(SeekFrom::Start(end))?;
        self.out.flush()?;
        self.names.finish().map(drop)
    }
}
