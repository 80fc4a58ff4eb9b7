//! One memory-mapped file of chains and their embeddings. `docs/database.md` gives its layout.
//!
//! [`pack`] encodes an entry, on any thread; a [`Writer`] appends packed entries to a file or a
//! buffer; a [`Database`] reads either without copying. Each byte is checked against a checksum
//! when it is first used, which is why reading returns a [`Result`].
//!
//! A database on disk is written under a [`WriteLock`], as a [`Draft`] that then replaces it or is
//! added to it by an [`Addition`].
//!
//! ```
//! use embedsim_database::{Database, Embedding, Model, Writer, pack};
//! use embedsim_structure::{Chain, ResidueId};
//!
//! let chain = Chain {
//!     name: "glycine".into(),
//!     sequence: b"G".to_vec(),
//!     coordinates: vec![[1.5, 2.0, -3.25]],
//!     residue_ids: vec![ResidueId { number: 1, insertion: None }],
//!     b_factors: vec![20.5],
//!     functional_groups: vec![None],
//!     ..Chain::default()
//! };
//! let embedding = Embedding { whole: &[7; 128], parts: &[], residues: &[[1; 32]] };
//! let model = Model { id: [0; 16], name: "default".into() };
//!
//! let mut writer = Writer::new(std::io::Cursor::new(Vec::new()), &model)?;
//! writer.append(&pack(&chain, &embedding))?;
//! let database = Database::from_bytes(writer.finish()?.into_inner(), "memory")?;
//!
//! assert_eq!(database.segment(0).vectors()?, [[7; 128]]);
//! assert_eq!(database.entry(0)?.chain()?, chain);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(target_endian = "big")]
compile_error!("databases are little-endian and are read in place");

mod addition;
mod atomic_file;
mod coarse;
mod codec;
mod contents;
mod database;
mod draft;
mod entry;
mod error;
mod files;
mod hash_index;
mod layout;
mod lock;
mod names;
mod packed;
mod parts;
mod quantise;
mod record;
mod segment;
mod storage;
mod writer;

#[cfg(test)]
mod tests;

pub use addition::Addition;
pub use atomic_file::AtomicFile;
pub use database::Database;
pub use draft::{Draft, Drafted, Saved};
pub use entry::Entry;
pub use error::{Cause, Error, Result};
pub use files::FileIndex;
pub use layout::{Form, Model, Part, PartVector, ResidueVector, WholeVector};
pub use lock::WriteLock;
pub use names::NameIndex;
pub use packed::{Embedding, PackedEntry, pack};
pub use parts::{PartVectors, Parts};
pub use segment::Segment;
pub use writer::Writer;
