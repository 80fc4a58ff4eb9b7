//! The files that hold a matrix's numbers and its heatmaps.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use embedsim_database::AtomicFile;
use embedsim_report::{Heatmap, MatrixWriter, TableFormat, TableWriter};

use crate::context::Context;
use crate::output::{Output, extension, names_path, optional_file};
use crate::present::MatrixSink;

/// The numbers' file, and for an array that of its names.
pub struct MatrixOutput {
    output: Output,
    names_file: Option<AtomicFile>,
}

impl MatrixOutput {
    pub fn open(path: Option<&Path>, context: &Context) -> Result<Self> {
        ensure!(
            path.is_none_or(|path| extension(path) != "parquet"),
            "a matrix is written as a table or as .npy"
        );
        let names_path = path.and_then(names_path);
        Ok(Self { output: context.output(path)?, names_file: optional_file(names_path.as_ref())? })
    }

    pub fn start<'a>(self, names: &'a [&'a str]) -> Result<(MatrixSink<'a>, Option<AtomicFile>)> {
        if self.output.is_memory() {
            return Ok((MatrixSink::kept(self.output, names)?, None));
        }
        let Some(file) = self.names_file else {
            let format = self.output.table_format();
            return Ok((
                MatrixSink::Bytes(MatrixWriter::table(self.output, format, names, names, 4)),
                None,
            ));
        };
        let mut list = TableWriter::new(file, TableFormat::TsvWithoutHeader, &["name"]);
        names.iter().try_for_each(|&name| list.write_row([name.into()]))?;
        Ok((
            MatrixSink::Bytes(MatrixWriter::npy(self.output, names.len(), names.len())?),
            Some(list.finish()?),
        ))
    }
}

pub struct Picture {
    file: AtomicFile,
    is_svg: bool,
}

impl Picture {
    pub fn is_named_by(path: &Path) -> bool {
        matches!(extension(path).as_str(), "svg" | "png")
    }

    pub fn open(path: &Path) -> Result<Self> {
        if !Self::is_named_by(path) {
            bail!("{}: a heatmap's name must end in .svg or .png", path.display());
        }
        Ok(Self { file: AtomicFile::create(path)?, is_svg: extension(path) == "svg" })
    }

    pub fn write(mut self, heatmap: &Heatmap) -> std::io::Result<()> {
        if self.is_svg {
            heatmap.write_svg(&mut self.file)
        } else {
            heatmap.write_png(&mut self.file)
        }?;
        self.file.commit()
    }
}
