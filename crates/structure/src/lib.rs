//! Reads protein chains from structure files.
//!
//! [`read_chains`] reads one file, folder or archive into memory. [`Inputs`] streams any number of
//! them, in parallel, past the caller's own work. [`Structure`] writes out the whole model
//! that a chain belongs to.
//!
//! ```no_run
//! use embedsim_structure::{Models, read_chains};
//!
//! for chain in read_chains("1tim.pdb.gz:A", Models::First)? {
//!     println!("{} has {} residues", chain.name, chain.len());
//! }
//! # Ok::<(), embedsim_structure::Error>(())
//! ```

mod chain;
mod compression;
mod error;
mod formats;
mod full_atom;
mod inputs;
pub mod limits;
mod mmseqs;
mod protein;
pub mod substitution;

pub use chain::{Chain, Point, ResidueId, squared_distance};
pub use error::{Cause, Error, printable};
pub use full_atom::{Group, OutputFormat, Structure, WriteError};
pub use inputs::file_names::{suffixed, without_format};
pub use inputs::{
    Content, DATABASE_MAGIC, DatabaseInput, Event, Inputs, NameList, Notice, Pairs, Selection,
    SequenceInput, range_positions, read_chains, read_names, read_pairs, read_rows,
    selecting_ranges,
};
pub use protein::amino_acids::name as amino_acid_name;
pub use protein::{Models, are_copies};
