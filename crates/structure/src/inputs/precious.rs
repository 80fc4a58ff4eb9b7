//! Tells what a file holds that is about to be overwritten.

use std::fs::File;
use std::path::Path;

use super::DATABASE_MAGIC;
use super::file_names::{Expectation, expectation};
use super::naming::file_name;
use crate::{Models, compression, formats, mmseqs, protein};

/// The kinds of input that cannot be made again from a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// An embedsim database.
    Database,
    /// A structure file, an archive, or a database of Foldseek or Foldcomp.
    Structures,
    /// A FASTA file.
    Sequences,
}

impl Content {
    /// `None` if there is no such file, or it is of another kind.
    pub fn of(path: &Path) -> Option<Self> {
        let head = path.is_file().then(|| File::open(path).and_then(compression::head))?;
        let head = head.unwrap_or_default();
        // ASTRAL's files have no extension. A table can start as a structure does, so all is read.
        let reads_as_structure = || {
            formats::is_structure(&head)
                && compression::read_file(path)
                    .is_ok_and(|bytes| protein::parse(&bytes, Models::First).is_ok())
        };
        match expectation(&file_name(path)) {
            _ if head.starts_with(&DATABASE_MAGIC) => Some(Self::Database),
            _ if mmseqs::is_database(path) => Some(Self::Structures),
            _ if path.metadata().is_ok_and(|metadata| metadata.len() == 0) => None,
            Expectation::Structure | Expectation::Archive => Some(Self::Structures),
            Expectation::Sequences => Some(Self::Sequences),
            Expectation::Unknown => reads_as_structure().then_some(Self::Structures),
            Expectation::Companion => None,
        }
    }
}
