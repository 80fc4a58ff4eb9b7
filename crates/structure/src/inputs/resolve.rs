//! Finds the files that specs stand for, reading no more than their first bytes.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::file_names::{Expectation, expectation, is_hidden};
use super::naming::file_name;
use super::selection::{Selection, locate};
use super::{DatabaseInput, Notice, SequenceInput, archive, lists};
use crate::error::{Cause, Error};
use crate::{compression, formats};

/// The bytes that every embedsim database starts with.
const DATABASE_MAGIC: &[u8] = b"EMBEDSDB";

/// A structure file or an archive, and what is wanted of it.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    /// `None` is the whole file.
    pub selections: Vec<Option<Selection>>,
    /// For an archive, the index and the path of each structure in it.
    pub members: Option<Vec<(usize, PathBuf)>>,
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
    /// The databases and FASTA files that have been added, each with its selector.
    left_to_caller: HashSet<((usize, OsString), Option<String>)>,
}

/// The files of a folder or an archive that are not structures.
#[derive(Default)]
struct PassedOver {
    count: usize,
    first: String,
}

impl PassedOver {
    fn add(&mut self, path: &Path) {
        if self.count == 0 {
            self.first = file_name(path);
        }
        self.count += 1;
    }
}

impl Found {
    /// The path of each structure file, in order. A member's starts with its archive's.
    pub fn structure_paths(&self) -> Vec<Cow<'_, Path>> {
        let mut paths = Vec::new();
        for Source { path, members, .. } in &self.sources {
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
        resolver.finish()
    }

    fn finish(self) -> Found {
        self.found
    }

    fn add_spec(&mut self, spec: &Path) {
        let added =
            locate(spec).and_then(|(path, selection)| self.add_path(&path, &selection, true));
        if let Err(cause) = added {
            self.fail(spec, cause);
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
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            return self.add_folder(path, selection);
        }
        // A pipe can be read only once.
        if metadata.is_file() {
            let head = compression::head(File::open(path)?)?;
            if head.starts_with(DATABASE_MAGIC) {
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
        let Some(source) = sources.get_mut(index) else {
            let selections = vec![selection.clone()];
            sources.push(Source { path: path.to_owned(), selections, members: None });
            return sources.last_mut();
        };
        // Of several spellings, keep one that does not depend on their order.
        if path.as_os_str() < source.path.as_os_str() {
            path.clone_into(&mut source.path);
        }
        if !source.selections.contains(selection) {
            source.selections.push(selection.clone());
        }
        None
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
        for (number, line) in lists::lines(content) {
            match lists::locate_line(list, &line) {
                Ok((path, own)) => {
                    if let Err(cause) = self.add_path(&path, &own.or(selection.clone()), false) {
                        self.fail(&path, cause);
                    }
                }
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

    fn add_folder(&mut self, folder: &Path, selection: &Option<Selection>) -> Result<(), Cause> {
        let mut passed_over = PassedOver::default();
        let mut any = false;
        let mut visited = HashSet::from([folder.canonicalize()?]);
        let by_name =
            |a: &walkdir::DirEntry, b: &walkdir::DirEntry| a.file_name().cmp(b.file_name());
        let mut walk =
            WalkDir::new(folder).follow_links(true).min_depth(1).sort_by(by_name).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    // A link back to a folder above has no error of the system's, and hides nothing.
                    match error.into_io_error() {
                        Some(_) if is_hidden(&file_name(&path)) => passed_over.add(&path),
                        Some(error) => self.fail(&path, error.into()),
                        None => {}
                    }
                    continue;
                }
            };
            let path = entry.path();
            if !entry.file_type().is_dir() {
                let counted = entry.file_type().is_file() && self.add_folder_file(path, selection);
                any |= counted;
                if !counted {
                    passed_over.add(path);
                }
            } else if is_hidden(&file_name(path)) {
                passed_over.add(path);
                walk.skip_current_dir();
            } else if path.canonicalize().is_ok_and(|real| !visited.insert(real)) {
                walk.skip_current_dir();
            }
        }
        self.conclude(folder, any, passed_over)
    }

    /// Adds a file of a folder, unless it is to be passed over.
    fn add_folder_file(&mut self, path: &Path, selection: &Option<Selection>) -> bool {
        let added = match expectation(&path.file_name().unwrap_or_default().to_string_lossy()) {
            Expectation::Companion | Expectation::Sequences => return false,
            Expectation::Archive => self.add_archive(path, selection),
            // The system's own files claim to be empty, and reading one may never return.
            Expectation::Unknown if path.metadata().is_ok_and(|file| file.len() == 0) => {
                return false;
            }
            Expectation::Unknown if !File::open(path).map_or(true, may_be_structure) => {
                return false;
            }
            Expectation::Unknown | Expectation::Structure => {
                self.source(path, selection);
                Ok(())
            }
        };
        match added {
            Err(Cause::NoStructures) => return false,
            Err(cause) => self.fail(path, cause),
            Ok(()) => {}
        }
        true
    }

    /// Lists an archive's members, since every name must be known before the first is given out.
    fn add_archive(&mut self, path: &Path, selection: &Option<Selection>) -> Result<(), Cause> {
        let Some(source) = self.source(path, selection) else { return Ok(()) };
        let members = source.members.insert(Vec::new());
        let mut passed_over = PassedOver::default();
        let listed = archive::for_each_member(path, |member| {
            let hidden = member.path.iter().any(|part| is_hidden(&part.to_string_lossy()));
            let counted = !hidden
                && !member.is_special
                && match expectation(&file_name(&member.path)) {
                    Expectation::Structure => true,
                    Expectation::Unknown => may_be_structure(member.reader),
                    Expectation::Archive | Expectation::Companion | Expectation::Sequences => false,
                };
            if counted {
                members.push((member.index, member.path));
            } else {
                passed_over.add(&member.path);
            }
            true
        });
        let any = !members.is_empty();
        // The members before a damaged place are still read.
        listed.and(self.conclude(path, any, passed_over))
    }

    fn conclude(&mut self, place: &Path, any: bool, passed_over: PassedOver) -> Result<(), Cause> {
        if !any {
            return Err(Cause::NoStructures);
        }
        let PassedOver { count, first } = passed_over;
        let notice =
            Notice::PassedOver { place: place.to_string_lossy().into_owned(), count, first };
        if count > 0 && !self.found.notices.contains(&notice) {
            self.found.notices.push(notice);
        }
        Ok(())
    }
}

/// Whether content starts as a structure does. What cannot be read may be one, and is reported later.
fn may_be_structure(content: impl std::io::Read) -> bool {
    compression::head(content).map_or(true, |head| {
        !head.starts_with(DATABASE_MAGIC)
            && !archive::is_archive(&head)
            && formats::is_structure(&head)
    })
}
