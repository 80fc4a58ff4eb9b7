//! Embedding inputs into a new database, or into one that exists.

use std::path::Path;

use embedsim_database::{Addition, Database, Draft, Drafted, Form, WriteLock};
use embedsim_encoder::Model;
use embedsim_structure::Chain;

use super::lock;
use crate::collection::{pack_found, stamp};
use crate::inputs::Found;
use crate::{Error, Inputs, Observer, Result, is_same_file};

/// Writes a database of the inputs, and returns how many entries it has. An existing file is
/// replaced only by a complete one. Entries of another model's database are embedded again, and
/// so are compact ones that are to be kept in full.
///
/// After an interruption it reads the inputs again, but embeds only what it had not saved.
pub fn index(
    inputs: &Inputs,
    model: &Model,
    form: Form,
    path: &Path,
    observer: &dyn Observer,
) -> Result<usize> {
    inputs.require_structures("a database")?;
    let lock = lock(path, observer)?;
    refuse_losing(inputs, path)?;
    // A shard whose few inputs are all unreadable is still written, so that its set is complete,
    // but never over a database that has entries.
    let may_be_empty = inputs.is_shard() && Database::open(path).map_or(true, |old| old.is_empty());
    let (draft, _) = draft(inputs, model, form, lock, observer, may_be_empty, |_| Ok(false))?;
    Ok(draft.replace_destination()?)
}

/// A database may be rebuilt from itself only if all of it is taken, and can be read.
fn refuse_losing(inputs: &Inputs, path: &Path) -> Result<()> {
    let own: Vec<_> =
        inputs.databases().iter().filter(|input| is_same_file(&input.path, path)).collect();
    if own.is_empty() {
        return Ok(());
    }
    if inputs.is_shard() || own.iter().all(|input| input.selection.is_some()) {
        return Err(Error::WouldLoseEntries(path.to_owned()));
    }
    let database = Database::open(path)?;
    database.stream();
    Ok(database.verify()?)
}

/// What [`add`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Added {
    /// The chains that were added.
    pub new: usize,
    /// Those that were not, since it had their names, sequences and coordinates already.
    pub present: usize,
    /// The entries that it has now.
    pub total: usize,
}

/// Adds the inputs to a database in place: all of them, or if it is stopped, none. It resumes as
/// [`index`] does. A new chain whose name is taken becomes `name~2`.
pub fn add(inputs: &Inputs, model: &Model, path: &Path, observer: &dyn Observer) -> Result<Added> {
    inputs.require_structures("a database")?;
    let lock = lock(path, observer)?;
    let addition = Addition::open(&lock)?;
    addition.database().require_model(&stamp(model))?;
    let (before, form) = (addition.database().len(), addition.database().form());
    let (draft, present) =
        draft(inputs, model, form, lock, observer, false, |chain| Ok(addition.has(chain)?))?;
    let new = addition.commit(draft, |wanted, given| {
        let path = path.display();
        observer.notice(&format_args!("{path} has another {wanted}; the new one is named {given}"));
    })?;
    Ok(Added { new, present, total: before + new })
}

/// A draft of the inputs, and the number that it lacks because they are `is_present`.
fn draft(
    inputs: &Inputs,
    model: &Model,
    form: Form,
    lock: WriteLock,
    observer: &dyn Observer,
    may_be_empty: bool,
    is_present: impl Fn(&Chain) -> Result<bool> + Sync,
) -> Result<(Draft, usize)> {
    let ((mut draft, saved), mut present) = (Draft::resume(lock, &stamp(model), form)?, 0);
    if saved.count() > 0 {
        observer.notice(&format_args!("resuming, with {} chains embedded", saved.count()));
    }
    if saved.dropped > 0 {
        observer.notice(&format_args!(
            "starting again: an interrupted run embedded {} chains, but for another model or form",
            saved.dropped
        ));
    }
    let prepare = |mut found: Found| {
        if is_present(&found.chain)? {
            return Ok(None);
        }
        found.stored.take_if(|(_, entry)| (entry.form(), form) == (Form::Compact, Form::Full));
        match saved.find(&found.chain) {
            None => Ok(Some(Drafted::New(Box::new(pack_found(found, model, form)?)))),
            saved => Ok(saved),
        }
    };
    let outcome = inputs.for_each_in_shard(observer, prepare, |entry| {
        match entry {
            Some(entry) => draft.push(entry)?,
            None => present += 1,
        }
        Ok(())
    });
    match outcome {
        Err(Error::NoChains) if may_be_empty => Ok((draft, present)),
        outcome => outcome.map(|()| (draft, present)),
    }
}
