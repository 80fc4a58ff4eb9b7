//! New databases of the entries of others. Nothing is embedded, so no model is needed.

use std::collections::HashSet;
use std::path::Path;

use embedsim_database::{Database, Draft, Drafted, NameIndex, WriteLock};
use embedsim_structure::NameList;

use super::{lock, open_union};
use crate::{Error, Observer, Result, is_same_file};

/// Writes the union of some databases, as a search would see it, and returns how many entries it
/// has. `output` may be one of them. It is compact only if all are.
pub fn merge(paths: &[impl AsRef<Path>], output: &Path, observer: &dyn Observer) -> Result<usize> {
    // Locked before it is read, so that no addition to it comes in between and is lost.
    let lock = lock(output, observer)?;
    let union = open_union(paths, observer)?;
    copy(&union, 0..union.len(), lock, observer)
}

/// Which entries [`subset`] takes.
#[derive(Clone, Copy, Debug)]
pub enum Subset<'a> {
    /// Those of these names.
    Only(&'a NameList),
    /// All others.
    Without(&'a NameList),
}

/// Writes some entries of a database, in its order, and returns how many. A name that it does not
/// have is a failure for the observer.
pub fn subset(
    path: &Path,
    choice: Subset,
    output: &Path,
    observer: &dyn Observer,
) -> Result<usize> {
    if is_same_file(path, output) {
        return Err(Error::WouldLoseEntries(output.to_owned()));
    }
    let lock = lock(output, observer)?;
    let database = open_union(&[path], observer)?;
    let (Subset::Only(names) | Subset::Without(names)) = choice;
    let known = NameIndex::new(&database)?;
    let mut is_named = vec![false; database.len()];
    // If no entry has the doubtful name, it was a heading.
    let mut reported: HashSet<_> = names.doubtful.iter().collect();
    for name in names.listed.iter().chain(&names.doubtful) {
        // Our tables put a quote before a name that looks like a formula or a comment.
        let unguarded = name.strip_prefix('\'').unwrap_or(name);
        match known.find(&database, name)?.or(known.find(&database, unguarded)?) {
            Some(index) => is_named[index] = true,
            None if !reported.insert(name) => {}
            None => {
                observer.failure(&Error::NoSuchEntry { path: path.to_owned(), name: name.clone() })
            }
        }
    }
    let wants_named = matches!(choice, Subset::Only(_));
    let chosen: Vec<_> =
        (0..database.len()).filter(|&index| is_named[index] == wants_named).collect();
    if chosen.is_empty() {
        return Err(Error::EmptySubset(path.to_owned()));
    }
    copy(&database, chosen.into_iter(), lock, observer)
}

fn copy(
    database: &Database,
    entries: impl ExactSizeIterator<Item = usize>,
    lock: WriteLock,
    observer: &dyn Observer,
) -> Result<usize> {
    let mut draft = Draft::new(lock, database.model(), database.form())?;
    observer.begin("copying", entries.len());
    for index in entries {
        let entry = database.entry(index)?.repack()?.into_form(database.form())?;
        draft.push(Drafted::New(Box::new(entry)))?;
        observer.advance(1);
    }
    Ok(draft.replace_destination()?)
}
