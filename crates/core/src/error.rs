//! Why a job stops. An input that cannot be read does not stop it: that goes to the observer.

use std::path::PathBuf;

/// The result of a job.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job stops.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A model file is missing or unusable.
    #[error("{}: {cause}", path.display())]
    Model {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The model lacks something that `train` fits on a validation set.
    #[error("model `{model}` has no {what}; train it with a [validation] section")]
    NotCalibrated {
        /// Its name.
        model: String,
        /// What it lacks.
        what: &'static str,
    },
    /// What `train` fitted is not as this version writes it.
    #[error(
        "model `{model}` has its {what} in an unknown form; repeating its `embedsim train` fits it again"
    )]
    UnreadableFit {
        /// Its name.
        model: String,
        /// What cannot be read.
        what: &'static str,
    },
    /// The model has no references to classify by.
    #[error("model `{model}` has no table of folds; train it with a [classify] section")]
    NoTable {
        /// Its name.
        model: String,
    },
    /// FASTA was given to a model that has nothing fitted for it. Holds the model's name.
    #[error("model `{0}` cannot embed sequences; train it with a [sequences] section")]
    NoProjection(String),
    /// The language model that the model was fitted to cannot be had.
    #[error(
        "sequences need the language model {name}, but {reason}. Put its config.json and \
         model.safetensors in a folder, and give that with --language-model FOLDER"
    )]
    NoLanguageModel {
        /// Its Hugging Face name, or its folder.
        name: String,
        /// Why not.
        reason: String,
    },
    /// FASTA was given where only structures will do.
    #[error("{}: FASTA has no coordinates, and {what} needs them", path.display())]
    NoCoordinates {
        /// The file.
        path: PathBuf,
        /// The job, option or column.
        what: String,
    },
    /// Statistics were asked for, of two sequences.
    #[error(
        "score, bits, evalue and prob need a structure on one side; they are not fitted for two sequences"
    )]
    TwoSequences,
    /// The language model failed.
    #[error(transparent)]
    LanguageModel(#[from] embedsim_esm::Error),
    /// None of the inputs gave a chain. The observer has been told why.
    #[error("no protein chain could be read")]
    NoChains,
    /// `DB:NAME` names an entry that is not there.
    #[error("{}: no entry is named {name}; `embedsim inspect` lists them", path.display())]
    NoSuchEntry {
        /// The database.
        path: PathBuf,
        /// The name asked for.
        name: String,
    },
    /// A database was to be replaced by some of its own entries.
    #[error("{} is an input too, and its other entries would be lost; choose another output", .0.display())]
    WouldLoseEntries(PathBuf),
    /// A subset of this database would have no entries.
    #[error("{}: the subset is empty, so nothing was written", .0.display())]
    EmptySubset(PathBuf),
    /// The size given for a whole collection is less than that of the targets in it.
    #[error(
        "the search space of {given} is less than the targets' own, {own}; `embedsim db info` gives that of all shards"
    )]
    SearchSpaceTooSmall {
        /// The size given.
        given: u64,
        /// That of the targets.
        own: u64,
    },
    /// A search could pass its limit on memory, however it was divided.
    #[error(
        "a memory limit of {} MB is too low: this search may need {} MB. It needs less with fewer \
         hits or threads, and with inputs that are databases",
        limit / 1_000_000,
        needed.div_ceil(1_000_000)
    )]
    TooLittleMemory {
        /// The limit, in bytes.
        limit: usize,
        /// The lowest that would do.
        needed: usize,
    },
    /// A database is damaged, or belongs to another model.
    #[error(transparent)]
    Database(#[from] embedsim_database::Error),
    /// A structure file that the job cannot do without is unreadable.
    #[error(transparent)]
    Structure(#[from] embedsim_structure::Error),
    /// The tensor library failed.
    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
    /// An output could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
