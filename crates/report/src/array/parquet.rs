//! Named vectors as Parquet, a row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use embedsim_structure::ResidueId;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, FloatType};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use super::vectors::{Sink, VectorShape};
use crate::require;

/// A row group closes at this many floats, which bounds the memory used.
const GROUP_VALUES: usize = 1 << 21;

pub struct ParquetSink<W: Write + Send> {
    file: SerializedFileWriter<W>,
    shape: VectorShape,
    names: Vec<ByteArray>,
    residues: Vec<ByteArray>,
    values: Vec<f32>,
}

impl<W: Write + Send> ParquetSink<W> {
    pub fn new(out: W, shape: VectorShape) -> io::Result<Self> {
        require(shape.dimensions > 0, || "a vector needs at least one dimension".into())?;
        let residue = if shape.per_residue { "required binary residue (STRING);" } else { "" };
        let schema = parse_message_type(&format!(
            "message embeddings {{
                required binary name (STRING);
                {residue}
                required group embedding (LIST) {{ repeated group list {{ required float element; }} }}
            }}"
        ))?;
        // Embedding values hardly repeat and nobody filters by them.
        let elements = || ["embedding", "list", "element"].map(String::from).to_vec().into();
        let properties = WriterProperties::builder()
            .set_column_dictionary_enabled(elements(), false)
            .set_column_statistics_enabled(elements(), EnabledStatistics::None)
            .build();
        let file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
            .map_err(to_io_error)?;
        Ok(Self { file, shape, names: Vec::new(), residues: Vec::new(), values: Vec::new() })
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        write_column::<ByteArrayType, W>(&mut group, &self.names, None, None)?;
        if self.shape.per_residue {
            write_column::<ByteArrayType, W>(&mut group, &self.residues, None, None)?;
        }
        // Every element is present, and repetition level 0 opens a row's list.
        let definitions = vec![1; self.values.len()];
        let mut repetitions = definitions.clone();
        repetitions.iter_mut().step_by(self.shape.dimensions).for_each(|level| *level = 0);
        write_column::<FloatType, W>(
            &mut group,
            &self.values,
            Some(&definitions),
            Some(&repetitions),
        )?;
        group.close()?;
        self.names.clear();
        self.residues.clear();
        self.values.clear();
        Ok(())
    }
}

impl<W: Write + Send> Sink for ParquetSink<W> {
    fn write(&mut self, name: &str, residue: Option<ResidueId>, vector: &[f32]) -> io::Result<()> {
        self.names.push(name.into());
        self.residues.extend(residue.map(|id| id.to_string().into_bytes().into()));
        self.values.extend_from_slice(vector);
        if self.values.len() >= GROUP_VALUES {
            self.write_group().map_err(to_io_error)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        if !self.names.is_empty() {
            self.write_group().map_err(to_io_error)?;
        }
        self.file.finish().map_err(to_io_error)?;
        self.file.flush()
    }
}

fn write_column<T: DataType, W: Write + Send>(
    group: &mut SerializedRowGroupWriter<'_, W>,
    values: &[T::T],
    definitions: Option<&[i16]>,
    repetitions: Option<&[i16]>,
) -> Result<()> {
    let mut column = group.next_column()?.expect("the schema lists the column");
    column.typed::<T>().write_batch(values, definitions, repetitions)?;
    column.close()
}

/// Unwraps the writer's own error, so that callers can tell a closed pipe or a full disk.
fn to_io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => other.into(),
    }
}
