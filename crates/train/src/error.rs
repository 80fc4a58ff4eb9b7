//! Why training cannot start or go on.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// The result of a training step or check.
pub type Result<T> = std::result::Result<T, Error>;

/// Why training cannot start or go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A recipe, table, checkpoint or input is unusable.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, with the line or key where there is one.
        cause: String,
    },
    /// A loss or gradient is infinite or not a number.
    #[error(
        "the {what} is not finite at step {step}; the last checkpoint is unchanged. Try a lower `optimiser.learning_rate`"
    )]
    NotFinite {
        /// Which.
        what: String,
        /// Counted from 1.
        step: u64,
    },
    /// Reading or embedding structures failed.
    #[error(transparent)]
    Core(#[from] embedsim_core::Error),
    /// The language loss has nothing to learn from.
    #[error("[losses.language] needs sequences, and no training chain has one")]
    NoSequences,
    /// The language model cannot be had or run.
    #[error(transparent)]
    Language(#[from] embedsim_esm::Error),
    /// The tensor library failed.
    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
    /// The trained weights do not make a model.
    #[error(transparent)]
    Weights(#[from] embedsim_encoder::WeightsError),
    /// An output could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}
