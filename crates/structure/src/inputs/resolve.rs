//! Finds the files that specs stand for, reading no more than their first bytes.

mod containers;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::file_names::{Expectation, expectation};
use super::locate::{Location, locate};
use super::naming::file_name;
use super::remote::Remote;
use super::{DatabaseInput, Notice, Selection, SequenceInput, archive, lists};
use crate::error::{Cause, Error};
use crate::formats::lines::of_usual_length_and_number;
use crate::mmseqs::{self, Store};
use crate::{compression, formats};

/// The first bytes of every embedsim database.
pub const DATABASE_MAGIC: [u8; 8] = *b"EMBEDSDB";

/// A structure file, an archive or another tool's database, and what is wanted of it.
#[derive(Debug, Default)]
pub struct Source {
    pub path: PathBuf,
    /// `None` is the whole file.
    pub selections: Vec<Option<Selection>>,
    /// For an archive, the index and the path of each structure in it.
    pub members: Option<Vec<(usize, PathBuf)>>,
    /// For a database of Foldseek or Foldcomp.
    pub store: Option<Store>,
    /// What to download if there is no file at `path`.
    pub remote: Option<Remote>,
}

/// All that a set of specs stands for.
#[derive(Debug, Default)]
pub struct Found {
    pub sources: Vec<Source>,
    pub databases: Vec<DatabaseInput>,
    pub sequences: Vec<SequenceInput>,
    pub notices: Vec<Notice>,
    pub failures: Vec<Error>,
}

#[derive(Default)]
pub struct Resolver {
    found: Found,
    /// Each folder as it was spelled, and the number of the folder that it really is.
    spelled_folders: HashMap<PathBuf, usize>,
    real_folders: HashMap<PathBuf, usize>,
    /// The index of the source with each real folder and file name.
    sources: HashMap<(usize, OsString), usize>,
    /// The selections that each source has, by its index.
    selected: HashSet<(usize, Option<Selection>)>,
    notified: HashSet<Notice>,
    /// The databases and FASTA files that have been added, each with its selector.
    left_to_caller: HashSet<((usize, OsString), Option<String>)>,
}

impl Found {
    /// The path of each structure file, in order. A member's starts with its archive's.
    pub fn structure_paths(&self) -> Vec<Cow<'_, Path>> {
        let mut paths = Vec::new();
        for Source { path, members, .. } in self.sources.iter().filter(|s| s.store.is_none()) {
            match members {
                Some(members) => {
                    paths.extend(members.iter().map(|(_, member)| path.join(member).into()))
                }
                None => paths.push(path.as_path().into()),
            }
        }
        paths
    }
}

impl Resolver {
    pub fn find(specs: &[impl AsRef<Path>]) -> Found {
        let mut resolver = Self::default();
        specs.iter().for_each(|spec| resolver.add_spec(spec.as_ref()));
        resolver.found
    }

    fn add_spec(&mut self, spec: &Path) {
        match locate(spec) {
            Ok((location, selection)) => self.add(location, &selection, true),
            Err(cause) => self.fail(spec, cause),
        }
    }

    fn add(&mut self, location: Location, selection: &Option<Selection>, may_be_list: bool) {
        match location {
            Location::Path(path) => {
                if let Err(cause) = self.add_path(&path, selection, may_be_list) {
                    self.fail(&path, cause);
                }
            }
            Location::Remote(remote) => {
                if let Some(source) = self.source(&remote.path(), selection) {
                    source.remote = Some(remote);
                }
            }
        }
    }

    fn notify(&mut self, notice: Notice) {
        if self.notified.insert(notice.clone()) {
            self.found.notices.push(notice);
        }
    }

    fn fail(&mut self, path: &Path, cause: Cause) {
        self.found.failures.push(cause.in_file(path.to_string_lossy()));
    }

    /// Adds a path that the user named. Lists do not nest, so that none can name itself.
    fn add_path(
        &mut self,
        path: &Path,
        selection: &Option<Selection>,
        may_be_list: bool,
    ) -> Result<(), Cause> {
        if !path.is_dir() && mmseqs::is_database(path) {
            return self.add_store(path, selection);
        }
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            return self.add_folder(path, selection);
        }
        // A pipe can be read only once.
        if metadata.is_file() {
            let head = compression::head(File::open(path)?)?;
            if head.starts_with(&DATABASE_MAGIC) {
                self.add_database(path, selection);
                return Ok(());
            }
            if archive::is_archive(&head) {
                return self.add_archive(path, selection);
            }
            let expected = expectation(&file_name(path));
            if formats::fasta::is_fasta(&head)
                || expected == Expectation::Sequences && !formats::is_structure(&head)
            {
                self.add_sequences(path, selection);
                return Ok(());
            }
            let named_as_structure = expected == Expectation::Structure;
            if may_be_list && !named_as_structure && !formats::is_structure(&head) {
                let content = compression::read_file(path)?;
                if !formats::is_structure(&content) {
                    return self.add_list(path, &content, selection);
                }
            }
        }
        self.source(path, selection);
        Ok(())
    }

    /// What two spellings of one path have in common. A link to a file is a file of its own.
    fn identity(&mut self, path: &Path) -> (usize, OsString) {
        let folder = path.parent().unwrap_or(path);
        let number = self.spelled_folders.get(folder).copied().unwrap_or_else(|| {
            let real = Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.into());
            let next = self.real_folders.len();
            let number = *self.real_folders.entry(real).or_insert(next);
            self.spelled_folders.insert(folder.to_owned(), number);
            number
        });
        (number, path.file_name().unwrap_or_default().to_owned())
    }

    /// Adds `selection` to the source at `path`, and returns the source if it is new.
    fn source(&mut self, path: &Path, selection: &Option<Selection>) -> Option<&mut Source> {
        let identity = self.identity(path);
        let sources = &mut self.found.sources;
        let index = *self.sources.entry(identity).or_insert(sources.len());
        let is_new_selection = self.selected.insert((index, selection.clone()));
        let Some(source) = sources.get_mut(index) else {
            let selections = vec![selection.clone()];
            sources.push(Source { path: path.to_owned(), selections, ..Source::default() });
            return sources.last_mut();
        };
        // Of several spellings, keep one that does not depend on their order.
        if path.as_os_str() < source.path.as_os_str() {
            path.clone_into(&mut source.path);
        }
        if is_new_selection {
            source.selections.push(selection.clone());
        }
        None
    }

    fn add_store(&mut self, path: &Path, selection: &Option<Selection>) -> Result<(), Cause> {
        let Some(source) = self.source(path, selection) else { return Ok(()) };
        // One that cannot be opened stays as an empty archive, and so is reported only once.
        let opened = Store::open(path).inspect_err(|_| source.members = Some(Vec::new()))?;
        if let Some(members) = source.store.insert(opened).with_members() {
            let [place, members] = [path, &members].map(|path| path.to_string_lossy().into_owned());
            self.notify(Notice::Representatives { place, members });
        }
        Ok(())
    }

    fn is_new_to_caller(&mut self, path: &Path, selection: &Option<Selection>) -> bool {
        let key = (self.identity(path), selection.as_ref().map(Selection::to_string));
        self.left_to_caller.insert(key)
    }

    fn add_sequences(&mut self, path: &Path, selection: &Option<Selection>) {
        if self.is_new_to_caller(path, selection) {
            let sequences = SequenceInput { path: path.to_owned(), selection: selection.clone() };
            self.found.sequences.push(sequences);
        }
    }

    fn add_database(&mut self, path: &Path, selection: &Option<Selection>) {
        if self.is_new_to_caller(path, selection) {
            let database = DatabaseInput { path: path.to_owned(), selection: selection.clone() };
            self.found.databases.push(database);
        }
    }

    fn add_list(
        &mut self,
        list: &Path,
        content: &[u8],
        selection: &Option<Selection>,
    ) -> Result<(), Cause> {
        if content.trim_ascii().is_empty() {
            return Err(Cause::Empty);
        }
        if !lists::is_list(list, content) {
            return Err(Cause::NotAStructureOrList);
        }
        if let Err(fault) = of_usual_length_and_number(content) {
            self.found.failures.push(fault.in_file(list.to_string_lossy()));
            return Ok(());
        }
        for (number, line) in lists::input_lines(list, content) {
            match lists::locate_line(list, &line) {
                Ok((location, own)) => self.add(location, &own.or(selection.clone()), false),
                Err(cause) => self.found.failures.push(Error {
                    file: list.to_string_lossy().into_owned(),
                    line: Some(number),
                    cause: if cause == Cause::NotFound {
                        Cause::ListedNotFound(line)
                    } else {
                        cause
                    },
                }),
            }
        }
        Ok(())
    }
}
