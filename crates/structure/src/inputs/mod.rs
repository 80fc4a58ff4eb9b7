//! From what the user names on a command line to a stream of named chains.

pub(crate) mod archive;
mod file_key;
pub(crate) mod file_names;
mod lists;
mod locate;
mod naming;
mod notice;
mod pairs;
mod precious;
mod read;
mod remote;
mod resolve;
mod selection;
mod sequences;
mod stores;
mod table;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use self::naming::Names;
pub use self::notice::Notice;
pub use self::pairs::{Pairs, read_pairs};
pub use self::precious::Content;
use self::remote::Downloader;
pub use self::resolve::DATABASE_MAGIC;
use self::resolve::{Found, Resolver};
pub use self::selection::{Selection, range_positions, selecting_ranges};
pub use self::sequences::SequenceInput;
pub use self::table::{NameList, read_names, read_rows};
use crate::chain::Chain;
use crate::error::{Cause, Error};
use crate::mmseqs::Store;
use crate::protein::Models;

/// An embedsim database among the inputs. It is for the caller to open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DatabaseInput {
    /// Where it is.
    pub path: PathBuf,
    /// What followed its path.
    pub selection: Option<Selection>,
}

/// What [`Inputs::read`] reports.
#[derive(Clone, Debug, PartialEq)]
pub enum Event<T> {
    /// What the caller made of one chain.
    Item(T),
    /// Something to tell the user; not an error.
    Notice(Notice),
    /// An input that could not be read. The others still are.
    Failure(Error),
    /// One of the [`Inputs::file_count`] files is finished, well or badly.
    FileDone,
}

/// Tells by its name whether a file, or an entry of another tool's database, is read.
struct Keep(Box<dyn Fn(&str) -> bool + Send + Sync>);

impl std::fmt::Debug for Keep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Keep").finish_non_exhaustive()
    }
}

/// The structure files and databases that a set of specs stands for.
///
/// A spec is a structure file, a folder, a tar archive, a list of paths, a database, or an id such
/// as `pdb:1tim`, and may end in a selector: `FILE:A` or `FILE:A:10-120`.
#[derive(Debug)]
pub struct Inputs {
    found: Found,
    names: Arc<Names>,
    /// Where each structure file is among the names.
    places: Vec<usize>,
    keep: Option<Keep>,
    models: Models,
    downloader: Arc<Mutex<Downloader>>,
}

impl Inputs {
    /// Finds and names the files, without parsing any. Archives are read through once for that.
    ///
    /// Specs that cannot be resolved come out of [`read`](Self::read) as failures.
    pub fn resolve(specs: &[impl AsRef<Path>], models: Models) -> Self {
        let found = Resolver::find(specs);
        let paths = found.structure_paths();
        let names = Names::new(&paths.iter().map(AsRef::as_ref).collect::<Vec<_>>()).into();
        Self {
            places: (0..paths.len()).collect(),
            keep: None,
            found,
            names,
            models,
            downloader: Arc::default(),
        }
    }

    /// Inputs for each spec alone, but named together, so that different files get different names.
    pub fn resolve_each(specs: &[impl AsRef<Path>], models: Models) -> Vec<Self> {
        let each: Vec<_> = specs.iter().map(|spec| Resolver::find(&[spec])).collect();
        let all: BTreeSet<_> =
            each.iter().flat_map(Found::structure_paths).map(Cow::into_owned).collect();
        let all: Vec<_> = all.iter().map(PathBuf::as_path).collect();
        let names = Arc::new(Names::new(&all));
        let downloader = Arc::default();
        let named = |found: Found| {
            let place = |path: Cow<Path>| all.partition_point(|other| **other < *path);
            Self {
                places: found.structure_paths().into_iter().map(place).collect(),
                keep: None,
                found,
                names: names.clone(),
                models,
                downloader: Arc::clone(&downloader),
            }
        };
        each.into_iter().map(named).collect()
    }

    /// The files that will be read, but for embedsim's own databases.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let sequences = self.found.sequences.iter().map(|input| input.path.as_path());
        let stored = self.stores().flat_map(|store| &store.files).map(PathBuf::as_path);
        self.found.sources.iter().map(|source| source.path.as_path()).chain(stored).chain(sequences)
    }

    fn stores(&self) -> impl Iterator<Item = &Store> {
        self.found.sources.iter().filter_map(|source| source.store.as_ref())
    }

    /// The databases among the inputs, which [`read`](Self::read) leaves alone.
    pub fn databases(&self) -> &[DatabaseInput] {
        &self.found.databases
    }

    /// The FASTA files among the inputs, which [`read`](Self::read) leaves alone.
    pub fn sequences(&self) -> &[SequenceInput] {
        &self.found.sequences
    }

    /// How many structure files there are, with archives' members and other tools' entries.
    pub fn file_count(&self) -> usize {
        let files = (0..self.places.len()).filter(|&index| self.keeps_file(index)).count();
        files + self.stores().map(|store| store.len).sum::<usize>()
    }

    /// Leaves unread the structure files whose names `keep` refuses, and the entries of other
    /// tools' databases that came from such files. The others keep their names.
    pub fn retain_files(&mut self, keep: impl Fn(&str) -> bool + Send + Sync + 'static) {
        self.keep = Some(Keep(Box::new(keep)));
    }

    fn keeps(&self, name: &str) -> bool {
        self.keep.as_ref().is_none_or(|keep| keep.0(name))
    }

    fn keeps_file(&self, index: usize) -> bool {
        self.keep.is_none() || self.keeps(&self.names.entry(self.places[index], ""))
    }

    /// Reads every file on the current rayon pool, and runs `map` on each chain there.
    ///
    /// `sink` runs on the calling thread, and sees events in the order of the specs whatever the
    /// number of threads. Results wait for one batch of files at most. Only an error of `sink`
    /// stops the reading.
    pub fn read<T: Send, E>(
        &self,
        map: impl Fn(Chain) -> T + Sync,
        sink: impl FnMut(Event<T>) -> Result<(), E>,
    ) -> Result<(), E> {
        read::Reader::new(self, map, sink).run()
    }
}

/// All the chains of one spec, or its first failure. A database or FASTA is one; notices are dropped.
pub fn read_chains(spec: impl AsRef<Path>, models: Models) -> Result<Vec<Chain>, Error> {
    let inputs = Inputs::resolve(&[spec], models);
    if let Some(database) = inputs.databases().first() {
        return Err(Cause::Database.in_file(database.path.to_string_lossy()));
    }
    if let Some(sequences) = inputs.sequences().first() {
        return Err(Cause::Sequences.in_file(sequences.path.to_string_lossy()));
    }
    let mut chains = Vec::new();
    inputs.read(std::convert::identity, |event| {
        match event {
            Event::Item(chain) => chains.push(chain),
            Event::Failure(error) => return Err(error),
            Event::Notice(_) | Event::FileDone => {}
        }
        Ok(())
    })?;
    Ok(chains)
}
