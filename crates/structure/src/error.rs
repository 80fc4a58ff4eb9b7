//! What can go wrong with an input.

use std::borrow::Cow;
use std::{fmt, io};

use crate::limits;

/// An input that could not be read: where, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The file, as the user named it.
    pub file: String,
    /// The line, counted from 1, where the fault has one.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: Cause,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = printable(&self.file);
        let cause = printable(&self.cause.to_string()).into_owned();
        match self.line {
            Some(line) => write!(f, "{file}, line {line}: {cause}"),
            None => write!(f, "{file}: {cause}"),
        }
    }
}

/// Why an input could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The path names nothing.
    #[error("no such file or folder")]
    NotFound,
    /// A list names a path that does not exist.
    #[error("no such file or folder: {0}")]
    ListedNotFound(String),
    /// The operating system refused.
    #[error("{0}")]
    Io(String),
    /// The file holds nothing, or only white space.
    #[error("the file is empty")]
    Empty,
    /// The file stops in the middle of the thing named.
    #[error("the file is truncated: it ends in the middle of {0}")]
    Truncated(&'static str),
    /// The content breaks the rules of its format.
    #[error("{0}")]
    Malformed(String),
    /// The content is in none of the formats.
    #[error("not a structure file (PDB, mmCIF, BinaryCIF or Foldcomp)")]
    NotAStructure,
    /// A text that is no structure, and none of whose lines is a path that exists.
    #[error(
        "not a structure file (PDB, mmCIF, BinaryCIF or Foldcomp), nor a list of paths that exist"
    )]
    NotAStructureOrList,
    /// A database, where only structure files will do.
    #[error("this is a database, not a structure file")]
    Database,
    /// A table of sequences, without Foldseek's table of C-alphas beside it.
    #[error("a database of sequences, but it has no C-alphas: its _ca files are missing")]
    NoAlphas,
    /// A table of MMseqs2's kind that is no database of structures.
    #[error("not the main file of a Foldseek or Foldcomp database")]
    OtherTable,
    /// All atoms were asked of a Foldseek database.
    #[error("a Foldseek database keeps no other atoms than C-alphas")]
    OnlyAlphas,
    /// A selector names an entry that a Foldseek or Foldcomp database lacks.
    #[error("no entry is named {0}; `embedsim inspect` lists them")]
    UnknownEntry(String),
    /// What follows `pdb:` or `afdb:` is no id. Holds examples.
    #[error("not an id such as {0}")]
    BadId(&'static str),
    /// The service does not have the id. Holds the address that was tried.
    #[error("there is no such entry at {0}")]
    NoSuchId(String),
    /// A download failed for another reason.
    #[error("cannot be downloaded: {0}")]
    Download(String),
    /// FASTA, where only structure files will do.
    #[error(
        "this is FASTA, not a structure file; sequences cannot come from a pipe, folder or archive"
    )]
    Sequences,
    /// A selector names a FASTA record that is not there.
    #[error("no sequence is named {0}; `embedsim inspect` lists them")]
    UnknownSequence(String),
    /// A folder or an archive with no structure in it.
    #[error("holds no structure files")]
    NoStructures,
    /// A structure file with no coordinates.
    #[error("no protein: the file has no atom coordinates")]
    NoAtoms,
    /// There are atoms, but no protein chain.
    #[error("no protein chain of at least {} residues", limits::MIN_RESIDUES)]
    NoProtein,
    /// A coordinate that is missing, not a number, or not finite.
    #[error("coordinate '{0}' is not a finite number")]
    NonFiniteCoordinate(String),
    /// A coordinate too far from the origin to be real.
    #[error("coordinate {0} is beyond the limit of {max} Å", max = limits::MAX_COORDINATE)]
    AbsurdCoordinate(String),
    /// More bytes than [`limits::MAX_FILE_BYTES`].
    #[error("larger than the limit of {} MiB, decompressed", limits::MAX_FILE_BYTES >> 20)]
    FileTooLarge,
    /// One of the other [`limits`], and what it counts.
    #[error("beyond the limit of {0} {1}")]
    TooMany(usize, &'static str),
    /// More residues than [`limits::MAX_RESIDUES`].
    #[error("chain {0} is longer than the limit of {max} residues", max = limits::MAX_RESIDUES)]
    ChainTooLong(String),
    /// A selector that cannot be understood.
    #[error("cannot read the selector '{0}'; write FILE:A or FILE:A:10-120, lower number first")]
    BadSelector(String),
    /// A selector names a chain that is not there.
    #[error("no protein chain {wanted}; the protein chains are {}", present.join(", "))]
    UnknownChain {
        /// The id asked for.
        wanted: String,
        /// The ids there are.
        present: Vec<String>,
    },
    /// A range with too few residues in it.
    #[error(
        "{wanted} holds fewer than {} residues; the chain is numbered {span}",
        limits::MIN_RESIDUES
    )]
    EmptyRange {
        /// The selector.
        wanted: String,
        /// The chain's lowest and highest residue.
        span: String,
    },
    /// A file that was read again no longer holds the chain.
    #[error("no longer holds the chain that was read from it")]
    Changed,
    /// A pipe's atoms are needed a second time.
    #[error("a pipe cannot be read again for its other atoms; give a file")]
    ReadOnce,
}

impl Cause {
    /// This cause as a fault of the whole of `file`.
    pub fn in_file(self, file: impl Into<String>) -> Error {
        Fault::from(self).in_file(file)
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            io::ErrorKind::UnexpectedEof => Self::Truncated("its compressed or archived data"),
            _ => Self::Io(format!("cannot be read: {error}")),
        }
    }
}

/// An error from code that sees bytes but no file name.
#[derive(Debug)]
pub(crate) struct Fault {
    line: Option<usize>,
    cause: Cause,
}

impl Fault {
    /// A fault at byte `offset` of `text`. Lines are counted here so that parsers need not.
    pub fn at(text: &[u8], offset: usize, cause: Cause) -> Self {
        let line = memchr::memchr_iter(b'\n', &text[..offset]).count() + 1;
        Self { line: Some(line), cause }
    }

    pub fn in_file(self, file: impl Into<String>) -> Error {
        Error { file: file.into(), line: self.line, cause: self.cause }
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

/// `text` with control characters as escapes, so that it breaks no line and steers no terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    // XML cannot hold the two non-characters.
    let unprintable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    if !text.contains(unprintable) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if unprintable(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

/// Bytes from a file as printable text.
pub(crate) fn printable_bytes(bytes: &[u8]) -> String {
    printable(&String::from_utf8_lossy(bytes)).into_owned()
}
