//! Opening a database and finding its segments.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

use memmap2::Mmap;

use crate::layout::{ALIGNMENT, Header, Sealed, Trailer, VERSION};
use crate::segment::SegmentState;
use crate::{Cause, Entry, Error, MAGIC, Model, Result, Segment};

/// A database open for reading, from any number of threads.
///
/// Entries are numbered from 0 across the segments, in the order they were written.
pub struct Database {
    path: PathBuf,
    storage: Storage,
    model: Model,
    entries: usize,
    segments: Vec<SegmentState>,
}

enum Storage {
    Mapped(Mmap),
    Memory { buffer: Vec<u8>, start: usize },
}

impl Storage {
    fn map(path: &Path) -> std::result::Result<Self, Cause> {
        // Asked before opening, which would block on a FIFO.
        if !path.metadata()?.is_file() {
            return Err(Cause::NotADatabase);
        }
        let file = File::open(path)?;
        // SAFETY: the mapped bytes must not change while they are borrowed. embedsim replaces a
        // database by renaming, and `Database::open` asks the same of other programs.
        Ok(Self::Mapped(unsafe { Mmap::map(&file) }?))
    }

    /// Shifts the bytes within their own allocation, so that they are never held twice.
    fn align(mut buffer: Vec<u8>) -> Self {
        let length = buffer.len();
        buffer.reserve_exact(ALIGNMENT);
        let start = buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        buffer.resize(start + length, 0);
        buffer.copy_within(..length, start);
        Self::Memory { buffer, start }
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Memory { buffer, start } => &buffer[*start..],
        }
    }
}

impl Database {
    /// Maps a file, reading only its header and the trailer of each segment.
    ///
    /// While it is open the file may be replaced or removed, but not overwritten in place.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Storage::map(path)
            .and_then(|storage| Self::new(storage, path))
            .map_err(|cause| Error { path: path.to_owned(), cause })
    }

    /// Reads what a [`Writer`](crate::Writer) left in a buffer. Errors will call it `label`.
    pub fn from_bytes(bytes: Vec<u8>, label: impl AsRef<Path>) -> Result<Self> {
        let path = label.as_ref();
        Self::new(Storage::align(bytes), path)
            .map_err(|cause| Error { path: path.to_owned(), cause })
    }

    fn new(storage: Storage, path: &Path) -> std::result::Result<Self, Cause> {
        let header = read_header(storage.bytes())?;
        let name = header.model_name.get(..header.model_name_length as usize);
        let name = name.and_then(|name| str::from_utf8(name).ok()).ok_or_else(damaged_header)?;
        let model = Model { id: header.model_id, name: name.to_owned() };
        let entries = usize::try_from(header.entries).map_err(|_| damaged_header())?;
        let segments = find_segments(&storage.bytes()[..header.length as usize], entries)?;
        Ok(Self { path: path.to_owned(), storage, model, entries, segments })
    }

    /// The path or label it was opened with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The model that made its vectors.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Fails unless `wanted` made its vectors. Only the ids are compared.
    pub fn require_model(&self, wanted: &Model) -> Result<()> {
        if self.model.id == wanted.id {
            return Ok(());
        }
        let (found, wanted) = (Box::new(self.model.clone()), Box::new(wanted.clone()));
        Err(self.error(Cause::OtherModel { found, wanted }))
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries == 0
    }

    /// The number of residues in all entries.
    pub fn residues(&self) -> u64 {
        self.segments.iter().map(|segment| u64::from(segment.trailer.residues)).sum()
    }

    /// The segments, in order. An empty database has none.
    pub fn segments(&self) -> impl ExactSizeIterator<Item = Segment<'_>> {
        (0..self.segments.len()).map(|index| self.segment(index))
    }

    /// One segment. Panics if there is no such segment.
    pub fn segment(&self, index: usize) -> Segment<'_> {
        let state = &self.segments[index];
        Segment::new(self, state, &self.storage.bytes()[state.range.clone()])
    }

    /// One entry. Panics if `index` is not below [`len`](Self::len).
    pub fn entry(&self, index: usize) -> Result<Entry<'_>> {
        let (segment, position) = self.locate(index);
        segment.entry(position)
    }

    /// The name of one entry, without reading its record. Panics as [`entry`](Self::entry) does.
    pub fn name(&self, index: usize) -> Result<&str> {
        let (segment, position) = self.locate(index);
        segment.name(position)
    }

    /// The segment that holds an entry, and the entry's position in it. Panics as
    /// [`entry`](Self::entry) does.
    pub fn locate(&self, index: usize) -> (Segment<'_>, usize) {
        assert!(index < self.entries, "entry {index} of {}", self.entries);
        let following = self.segments.partition_point(|segment| segment.first_entry <= index);
        let segment = self.segment(following - 1);
        (segment, index - segment.first_entry())
    }

    /// Checks every section and decodes every entry. If it succeeds, so does any later read.
    pub fn verify(&self) -> Result<()> {
        for segment in self.segments() {
            segment.vectors()?;
            segment.parts()?;
            for position in 0..segment.len() {
                segment.entry(position)?.chain()?;
            }
        }
        Ok(())
    }

    pub(crate) fn error(&self, cause: Cause) -> Error {
        Error { path: self.path.clone(), cause }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Database").field("path", &self.path).finish_non_exhaustive()
    }
}

fn damaged_header() -> Cause {
    Cause::Damaged("the header".to_owned())
}

/// The header of a database that is known to this version and present in full.
fn read_header(bytes: &[u8]) -> std::result::Result<Header, Cause> {
    if !bytes.starts_with(&MAGIC) {
        return Err(Cause::NotADatabase);
    }
    let found = bytes.len() as u64;
    let header = bytes.get(..size_of::<Header>());
    let header = header.ok_or(Cause::Truncated { found, expected: size_of::<Header>() as u64 })?;
    let header = Header::unseal(header).ok_or_else(damaged_header)?;
    if header.version != VERSION || header.flags != 0 {
        Err(Cause::NewerVersion)
    } else if header.length == 0 {
        Err(Cause::Incomplete)
    } else if header.length > found {
        Err(Cause::Truncated { found, expected: header.length })
    } else {
        Ok(header)
    }
}

/// Walks back from the end of the committed bytes to the header, one trailer at a time.
fn find_segments(bytes: &[u8], entries: usize) -> std::result::Result<Vec<SegmentState>, Cause> {
    let segment_before = |end: usize, next_entry: usize| {
        let trailer = Trailer::unseal(&bytes[end.checked_sub(size_of::<Trailer>())?..end])?;
        let start = end.checked_sub(trailer.length as usize)?;
        let first_entry = next_entry.checked_sub(trailer.entries as usize)?;
        let fits = (size_of::<Header>()..end).contains(&start) && start.is_multiple_of(ALIGNMENT);
        let plausible = (1..trailer.length).contains(&trailer.entries);
        (fits && plausible).then(|| SegmentState::new(trailer, start..end, first_entry))
    };
    let mut segments = Vec::new();
    let (mut end, mut next_entry) = (bytes.len(), entries);
    while end != size_of::<Header>() {
        let segment = segment_before(end, next_entry)
            .ok_or_else(|| Cause::Damaged(format!("the segment that ends at byte {end}")))?;
        (end, next_entry) = (segment.range.start, segment.first_entry);
        segments.push(segment);
    }
    segments.reverse();
    if next_entry == 0 { Ok(segments) } else { Err(damaged_header()) }
}
