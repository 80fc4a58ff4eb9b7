//! Finds the structure files in folders and archives, and counts what is left out.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use walkdir::WalkDir;

use super::{DATABASE_MAGIC, Resolver};
use crate::error::Cause;
use crate::inputs::file_names::{Expectation, expectation, is_hidden, preferred_copies};
use crate::inputs::naming::file_name;
use crate::inputs::{Notice, Selection, archive};
use crate::{compression, formats, mmseqs};

/// The files of a folder or an archive that are not read.
#[derive(Default)]
struct PassedOver {
    /// Of those that are not structures.
    count: usize,
    first: String,
    /// AlphaFold DB's models that are read in another format.
    copies: usize,
}

impl PassedOver {
    fn add(&mut self, path: &Path) {
        if self.count == 0 {
            self.first = file_name(path);
        }
        self.count += 1;
    }
}

fn is_copy(path: &Path, exists: impl Fn(&Path) -> bool) -> bool {
    preferred_copies(&file_name(path)).iter().any(|name| exists(&path.with_file_name(name)))
}

impl Resolver {
    pub(super) fn add_folder(
        &mut self,
        folder: &Path,
        selection: &Option<Selection>,
    ) -> Result<(), Cause> {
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
            if is_copy(path, Path::is_file) {
                passed_over.copies += 1;
            } else if !entry.file_type().is_dir() {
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
            Expectation::Unknown if mmseqs::is_database(path) => return false,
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
    pub(super) fn add_archive(
        &mut self,
        path: &Path,
        selection: &Option<Selection>,
    ) -> Result<(), Cause> {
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
        let paths: HashSet<_> = members.iter().map(|(_, path)| path.clone()).collect();
        let listed_count = members.len();
        members.retain(|(_, path)| !is_copy(path, |other| paths.contains(other)));
        passed_over.copies = listed_count - members.len();
        let any = !members.is_empty();
        // The members before a damaged place are still read.
        listed.and(self.conclude(path, any, passed_over))
    }

    fn conclude(&mut self, place: &Path, any: bool, passed_over: PassedOver) -> Result<(), Cause> {
        if !any {
            return Err(Cause::NoStructures);
        }
        let PassedOver { count, first, copies } = passed_over;
        let place = place.to_string_lossy().into_owned();
        if copies > 0 {
            self.notify(Notice::Copies { place: place.clone(), count: copies });
        }
        if count > 0 {
            self.notify(Notice::PassedOver { place, count, first });
        }
        Ok(())
    }
}

/// Whether content starts as a structure does. What cannot be read may be one, and is reported later.
fn may_be_structure(content: impl std::io::Read) -> bool {
    compression::head(content).map_or(true, |head| {
        !head.starts_with(&DATABASE_MAGIC)
            && !archive::is_archive(&head)
            && formats::is_structure(&head)
    })
}
