//! Where results go: standard output, or a file that appears only once it is complete.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use embedsim_database::AtomicFile;
use embedsim_report::{TableFormat, TableWriter};

pub enum Output {
    Standard(io::Stdout),
    File(AtomicFile),
}

impl Output {
    /// No path, or `-`, is standard output. Open it before long work, so that a bad path fails early.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        match path.filter(|path| *path != "-") {
            Some(path) => AtomicFile::create(path).map(Self::File),
            None => Ok(Self::Standard(io::stdout())),
        }
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Standard(stdout) if stdout.is_terminal())
    }

    pub fn table_format(&self) -> TableFormat {
        if self.is_terminal() { TableFormat::Aligned } else { TableFormat::Tsv }
    }

    /// Starts a table in the format that suits this output.
    pub fn into_table(self, columns: &[&str]) -> TableWriter<Self> {
        let format = self.table_format();
        TableWriter::new(self, format, columns)
    }

    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Standard(mut stdout) => stdout.flush(),
            Self::File(file) => file.commit(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Standard(stdout) => stdout,
            Self::File(file) => file,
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

/// Starts the file of an option that may be absent.
pub fn optional_file(path: Option<&PathBuf>) -> io::Result<Option<AtomicFile>> {
    path.map(AtomicFile::create).transpose()
}

/// A path's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Where the names of the rows of `x.npy` go: `x.names.txt`.
pub fn names_path(array: &Path) -> PathBuf {
    array.with_extension("names.txt")
}
