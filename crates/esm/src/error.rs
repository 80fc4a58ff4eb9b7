//! What can go wrong.

use std::path::{Path, PathBuf};

use crate::{CONFIG_FILE, WEIGHTS_FILE};

/// The result of this crate's calls.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure to get, load or run a language model. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A model's file is damaged, or belongs to another kind of model.
    #[error("{}: not a usable ESM-2 model: {reason}", path.display())]
    Model {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A model was asked for by something that is neither a folder nor a name.
    #[error("{0:?} is neither a folder nor a Hugging Face name such as facebook/esm2_t6_8M_UR50D")]
    Name(String),
    /// A model is not on this computer, and could not be brought here.
    #[error(
        "cannot download {name}: {reason}. To work offline, put {CONFIG_FILE} and {WEIGHTS_FILE} \
         from {page} in a folder, and give that folder in place of the model's name"
    )]
    Download {
        /// The model's name.
        name: String,
        /// The model's web page.
        page: String,
        /// Why not.
        reason: String,
    },
    /// The path given for a feature cache holds something else, which is left as it is.
    #[error("{}: not a feature cache of this version; remove it or choose another path", .0.display())]
    NotACache(PathBuf),
    /// A mean was asked for, of no residues.
    #[error("an empty sequence has no mean features")]
    EmptySequence,
    /// The device failed.
    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::File { path: path.into(), cause }
    }

    pub(crate) fn model(path: &Path, reason: impl ToString) -> Self {
        Self::Model { path: path.into(), reason: reason.to_string() }
    }
}
