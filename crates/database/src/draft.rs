//! A database that is being written beside its destination, and that outlives an interruption.

use std::fs::{self, Permissions};
use std::io;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use embedsim_structure::Chain;

use crate::atomic_file::sync_folder_of;
use crate::contents::Contents;
use crate::layout::Header;
use crate::writer::FileWriter;
use crate::{
    AtomicFile, Cause, Database, Form, Model, NameIndex, PackedEntry, Result, WriteLock, Writer,
};

/// Saving waits for the disk, so it is done no more often than this.
const SAVE_INTERVAL: Duration = Duration::from_secs(5);

/// The entries on their way into a database. The destination is untouched until they are all there.
///
/// A draft only grows. Entries that an earlier run saved in it are either kept, by their places, or
/// passed over; when all are kept in order, the finished draft is the database.
pub struct Draft {
    // Dropped first, so that nothing is flushed once the lock is gone.
    writer: FileWriter,
    pub(crate) lock: WriteLock,
    model: Model,
    /// The entries in the file.
    written: usize,
    /// Those that are wanted, in order.
    wanted: Vec<Range<usize>>,
    /// When it may next be saved; never, if it is not to be resumed.
    next_save: Option<Instant>,
}

/// An entry for a [`Draft`].
pub enum Drafted {
    /// One that [`Saved::find`] found.
    Saved(usize),
    /// One that has yet to be written.
    New(Box<PackedEntry>),
}

/// What an interrupted run left in a draft.
pub struct Saved {
    entries: Option<(Database, NameIndex)>,
    /// How many it had that are of no use, being of another model or form.
    pub dropped: usize,
}

impl Saved {
    /// The number of entries.
    pub fn count(&self) -> usize {
        self.entries.as_ref().map_or(0, |(database, _)| database.len())
    }

    /// The entry that was packed from this very chain, if there is one and it is undamaged.
    pub fn find(&self, chain: &Chain) -> Option<Drafted> {
        let (database, names) = self.entries.as_ref()?;
        let index = names.find(database, &chain.name).ok()??;
        let entry = database.entry(index).ok()?;
        let is_good =
            entry.is_packed_from(chain) && entry.vector().is_ok() && entry.parts().is_ok();
        is_good.then_some(Drafted::Saved(index))
    }
}

impl Draft {
    /// Starts an empty draft, which is never saved: for entries that cost little to write again.
    pub fn new(lock: WriteLock, model: &Model, form: Form) -> Result<Self> {
        Self::start(lock, model, Header::new(model, form), None)
    }

    /// Goes on with the draft that is there, if it has this model and form and can be read, or starts one.
    /// It is saved at the end of a segment, at most once in five seconds.
    pub fn resume(lock: WriteLock, model: &Model, form: Form) -> Result<(Self, Saved)> {
        let mut earlier = read(&lock).ok();
        let unfit =
            earlier.take_if(|(header, _)| (header.model_id, header.form()) != (model.id, form));
        let dropped = unfit.map_or(0, |(_, database)| database.len());
        let indexed = earlier.and_then(|(header, database)| {
            let names = NameIndex::new(&database).ok()?;
            Some((header, Some((database, names))))
        });
        let (header, entries) = indexed.unwrap_or_else(|| (Header::new(model, form), None));
        Ok((Self::start(lock, model, header, Some(Instant::now()))?, Saved { entries, dropped }))
    }

    fn start(
        mut lock: WriteLock,
        model: &Model,
        header: Header,
        next_save: Option<Instant>,
    ) -> Result<Self> {
        lock.leaves_draft = header.entries > 0;
        // The draft of a private database is private too.
        let writer = inherit_permissions(&lock, 0o600)
            .and_then(|()| FileWriter::reopen(&lock.draft, header, true))
            .map_err(|error| Cause::Io(error).at(&lock.named))?;
        let (model, written) = (model.clone(), header.entries as usize);
        Ok(Self { writer, lock, model, written, wanted: Vec::new(), next_save })
    }

    /// Adds an entry, which must have its form. After an error, drop the draft.
    pub fn push(&mut self, entry: Drafted) -> Result<()> {
        let index = match entry {
            Drafted::Saved(index) => index,
            Drafted::New(entry) => self.write(&entry).map_err(|error| self.fault(error))?,
        };
        match self.wanted.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => self.wanted.push(index..index + 1),
        }
        Ok(())
    }

    fn write(&mut self, entry: &PackedEntry) -> io::Result<usize> {
        self.writer.append(entry)?;
        if self.writer.is_between_segments()
            && self.next_save.is_some_and(|time| time <= Instant::now())
        {
            self.save()?;
        }
        self.written += 1;
        Ok(self.written - 1)
    }

    pub(crate) fn save(&mut self) -> io::Result<()> {
        self.writer.commit(true)?;
        self.lock.leaves_draft = true;
        self.next_save = Some(Instant::now() + SAVE_INTERVAL);
        Ok(())
    }

    /// Makes its entries the database, in one step, and returns how many there are.
    pub fn replace_destination(mut self) -> Result<usize> {
        let is_all_wanted = self.wanted.len() <= 1 && self.wanted().count() == self.written;
        if is_all_wanted {
            self.rename().map_err(|error| self.fault(error))?;
        } else {
            self.copy_wanted()?;
        }
        Ok(self.wanted().count())
    }

    fn rename(&mut self) -> io::Result<()> {
        self.writer.commit(false)?;
        inherit_permissions(&self.lock, 0)?;
        fs::rename(&self.lock.draft_path, &self.lock.destination)?;
        sync_folder_of(&self.lock.destination);
        // A file of the draft's name is now the next writer's.
        self.lock.leaves_draft = true;
        Ok(())
    }

    /// For inputs that changed between two runs.
    fn copy_wanted(&mut self) -> Result<()> {
        let written = self.close()?;
        let fault = |error| self.fault(error);
        let file = AtomicFile::create(&self.lock.destination).map_err(fault)?;
        let mut writer = Writer::in_form(file, &self.model, written.form()).map_err(fault)?;
        for index in self.wanted() {
            writer.append(&written.entry(index)?.repack()?).map_err(fault)?;
        }
        writer.finish().and_then(AtomicFile::commit_synced).map_err(fault)?;
        self.lock.leaves_draft = false;
        Ok(())
    }

    /// Ends the writing, and opens all that was written.
    pub(crate) fn close(&mut self) -> Result<Database> {
        self.writer.commit(true).map_err(|error| self.fault(error))?;
        Ok(read(&self.lock).map_err(|cause| cause.at(&self.lock.draft_path))?.1)
    }

    /// The places of the wanted entries among those written.
    pub(crate) fn wanted(&self) -> impl Iterator<Item = usize> {
        self.wanted.iter().cloned().flatten()
    }

    pub(crate) fn fault(&self, error: io::Error) -> crate::Error {
        Cause::Io(error).at(&self.lock.named)
    }
}

fn read(lock: &WriteLock) -> std::result::Result<(Header, Database), Cause> {
    let contents = Contents::read_draft(&mut &lock.draft)?;
    let header = contents.header;
    let database = Database::map(&lock.draft, contents, &lock.draft_path)?;
    database.stream();
    Ok((header, database))
}

/// Gives the draft the permissions of the file it will replace, and those of `further` too.
fn inherit_permissions(lock: &WriteLock, further: u32) -> io::Result<()> {
    let Ok(replaced) = fs::metadata(&lock.destination) else { return Ok(()) };
    let wanted = Permissions::from_mode(replaced.permissions().mode() | further);
    // Only its owner may set them, even to what they are.
    if lock.draft.metadata()?.permissions() == wanted {
        return Ok(());
    }
    lock.draft.set_permissions(wanted)
}
