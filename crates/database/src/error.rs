//! What can go wrong in reading or writing a database.

use std::io;
use std::path::{Path, PathBuf};

use crate::Model;

/// The result of reading from a database.
pub type Result<T> = std::result::Result<T, Error>;

/// A database that cannot be used, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The database, as the caller named it.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// Why a database cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// The system could not open, map or write the file.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file does not start with [`embedsim_structure::DATABASE_MAGIC`].
    #[error("not an embedsim database")]
    NotADatabase,
    /// The format version, or a feature flag, is unknown to this program.
    #[error("the database was made by a newer version of embedsim; upgrade to read it")]
    NewerVersion,
    /// The file ends before the length that its header promises.
    #[error("the database is truncated: it has {found} of at least {expected} bytes")]
    Truncated {
        /// The length of the file.
        found: u64,
        /// The length it needs.
        expected: u64,
    },
    /// The writer stopped before it committed.
    #[error("the database is incomplete: its writing was interrupted")]
    Incomplete,
    /// The named piece of the file fails its checksum or contradicts the rest.
    #[error("the database is damaged, in {0}")]
    Damaged(String),
    /// The vectors cannot be compared with those of the model in use.
    #[error(
        "the database was made by another model, {found}, not by {wanted}; `embedsim index OLD -o NEW` embeds it again"
    )]
    OtherModel {
        /// The model that made the database.
        found: Box<Model>,
        /// The model in use.
        wanted: Box<Model>,
    },
}

impl Cause {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), cause: self }
    }
}
