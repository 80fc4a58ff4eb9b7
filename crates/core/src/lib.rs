//! The jobs of embedsim, for the command line and for other programs.
//!
//! [`Inputs`] finds chains, a [`Collection`] holds them with their embeddings, and a [`Comparison`]
//! answers questions about two of them. [`search`] and the matrix functions choose the pairs.
//!
//! # Comparing two structures
//!
//! ```
//! use embedsim_core::{Collected, Collection, Comparer, Inputs, Method, Models, default_model};
//!
//! # std::env::set_current_dir("../..")?;
//! let (model, messages) = (default_model(), Collected::default());
//! let files = ["examples/proteases/1A0J_A.pdb.gz", "examples/proteases/1HNE_E.pdb.gz"];
//! let chains = Collection::new(&Inputs::new(&files, Models::First), &model, &messages)?;
//! assert!(messages.failures().is_empty());
//!
//! let comparer = Comparer::new(&model, Method::Tm);
//! let pair = comparer.pair(chains.protein(0), chains.protein(1));
//! let aligned = pair.aligned()?.as_ref().map_err(Clone::clone)?;
//! println!("similarity {:.2}, alignment {}", pair.similarity()?, aligned.alignment.cigar());
//! assert!(aligned.tm_by_query().score > 0.8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Embedding a chain
//!
//! ```
//! use embedsim_core::{Models, default_model, embed};
//!
//! # std::env::set_current_dir("../..")?;
//! let chains = embedsim_structure::read_chains("examples/cytochromes", Models::First)?;
//! let vectors = embed(&default_model(), &chains[0])?;
//! assert_eq!((vectors.pooled[0].len(), vectors.residues.len()), (128, chains[0].len()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Searching
//!
//! ```
//! use std::num::NonZeroUsize;
//!
//! use embedsim_core::*;
//!
//! # std::env::set_current_dir("../..")?;
//! let (model, messages) = (default_model(), Collected::default());
//! // A database that `maintenance::index` wrote is opened in the same way, and is not embedded again.
//! let open = |spec| Collection::new(&Inputs::new(&[spec], Models::First), &model, &messages);
//! let (queries, targets) = (open("examples/proteases/1A0J_A.pdb.gz")?, open("examples")?);
//!
//! let options = SearchOptions {
//!     mode: Mode::Aligned,
//!     max_hits: NonZeroUsize::MAX,
//!     max_evalue: 0.001,
//!     max_copies: NonZeroUsize::MIN,
//!     memory: None,
//! };
//! let (comparer, mut found) = (Comparer::new(&model, Method::Embedding), Vec::new());
//! search([&queries, &targets], &comparer, &options, &messages, Ok, |hits| {
//!     for hit in hits {
//!         found.push((hit.target.name()?, hit.evalue()?));
//!     }
//!     Ok(())
//! })?;
//! assert_eq!((found.len(), found[0].0), (4, "1A0J_A"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aligned;
pub mod calibration;
pub mod classify;
mod collection;
mod comparison;
mod complex;
mod cosines;
mod embedding;
mod error;
mod evidence;
mod filter;
mod inputs;
pub mod maintenance;
mod matrix;
mod models;
mod monotony;
mod observer;
mod pair_list;
mod regions;
mod search;
pub mod sequences;

pub use aligned::{Aligned, Method, Side, Unaligned, residue_aligner};
pub use candle_core::Device;
pub use collection::{Collection, Protein, is_same_file, search_space};
pub use comparison::{Comparer, Comparison};
pub use complex::{Complex, ComplexAligned, ComplexComparison, search_complexes};
pub use cosines::{Direction, Probes};
pub use embedding::{embed, residue_cosine, round_residue};
pub use embedsim_structure::Models;
pub use error::{Error, Result};
pub use evidence::Evidence;
pub use filter::Filter;
pub use inputs::{Inputs, Shard};
pub use matrix::{Contrast, Member, SAME_FOLD_TM_SCORE, similarity_rows, tm_score_matrix};
pub use models::{BUILT_IN, MODEL_FILE, built_in, choose_model, default_model};
pub use observer::{Collected, Observer};
pub use pair_list::PairList;
pub use regions::{Region, Relation};
pub use search::{
    Match, Matches, Mode, Near, SearchOptions, align_candidates, best_cosine, candidates, search,
    similarities,
};
