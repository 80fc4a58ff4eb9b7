//! Where results go: a file that appears only once it is complete, standard output, or in its
//! place the memory of a calling program.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use embedsim_database::AtomicFile;
use embedsim_report::{Cell, Frame, Rows, TableFormat, TableWriter};

/// What a [`Call`](crate::Call) would have sent to standard output.
#[derive(Debug, Default)]
pub struct Printed {
    /// The tables, in the order they were finished. A matrix or a set of vectors has each row's
    /// numbers as a list in its last column.
    pub tables: Vec<Frame>,
    /// All that is not a table.
    pub text: Vec<u8>,
}

/// Gathers what a call prints.
#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Printed>>);

impl Memory {
    fn lock(&self) -> MutexGuard<'_, Printed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take(&self) -> Printed {
        std::mem::take(&mut self.lock())
    }
}

impl Write for Memory {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock().text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Made by `Context::output`.
pub enum Output {
    Standard(io::Stdout),
    File(AtomicFile),
    Memory(Memory),
}

impl Output {
    pub fn is_memory(&self) -> bool {
        matches!(self, Self::Memory(_))
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Standard(stdout) if stdout.is_terminal())
    }

    pub fn table_format(&self) -> TableFormat {
        if self.is_terminal() { TableFormat::Aligned } else { TableFormat::Tsv }
    }

    /// Starts a table in the format that suits this output.
    pub fn into_table(self, columns: &[&str]) -> Table {
        let format = self.table_format();
        self.into_table_as(format, columns)
    }

    /// Starts a table that, if it is text, has this format.
    pub fn into_table_as(self, format: TableFormat, columns: &[&str]) -> Table {
        match self {
            Self::Memory(memory) => Table::Typed(Frame::new(columns), memory),
            output => Table::Text(TableWriter::new(output, format, columns)),
        }
    }

    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Standard(mut stdout) => stdout.flush(),
            Self::File(file) => file.commit(),
            Self::Memory(_) => Ok(()),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Standard(stdout) => stdout,
            Self::File(file) => file,
            Self::Memory(memory) => memory,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// A table on its way to an [`Output`].
pub enum Table {
    Text(TableWriter<Output>),
    Typed(Frame, Memory),
}

impl Table {
    pub fn write_row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        match self {
            Self::Text(writer) => writer.write_row(cells),
            Self::Typed(frame, _) => frame.write_row(cells),
        }
    }

    /// Adds rows that `Context::rows` started.
    pub fn write_rows(&mut self, rows: &Rows) -> io::Result<()> {
        match self {
            Self::Text(writer) => writer.write_rows(rows),
            Self::Typed(frame, _) => frame.write_rows(rows),
        }
    }

    /// Returns the output, which is then to be committed.
    pub fn finish(self) -> io::Result<Output> {
        match self {
            Self::Text(writer) => writer.finish(),
            Self::Typed(frame, memory) => {
                memory.lock().tables.push(frame);
                Ok(Output::Memory(memory))
            }
        }
    }
}

/// Starts the file of an option that may be absent.
pub fn optional_file(path: Option<&PathBuf>) -> io::Result<Option<AtomicFile>> {
    path.map(AtomicFile::create).transpose()
}

/// A path's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Where the names of the rows of `x.npy` go: `x.names.txt`. Other outputs have no such file.
pub fn names_path(output: &Path) -> Option<PathBuf> {
    (extension(output) == "npy").then(|| output.with_extension("names.txt"))
}
