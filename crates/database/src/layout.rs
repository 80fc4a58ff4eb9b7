//! The fixed-size structures of the file, shared by the writer and the reader.

use std::fmt;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use embedsim_structure::DATABASE_MAGIC;

pub(crate) const VERSION: u32 = 1;

/// The header's flag of a draft, whose committed entries are not yet all of the database's.
pub(crate) const UNFINISHED: u32 = 1;
/// The flag of [`Form::Compact`].
const COMPACT: u32 = 2;
pub(crate) const KNOWN_FLAGS: u32 = UNFINISHED | COMPACT;

/// Segments and sections start on a cache line.
pub(crate) const ALIGNMENT: usize = 64;

/// The embedding of a whole chain.
pub type WholeVector = [i16; 128];
/// The embedding of a window of a chain.
pub type PartVector = [i8; 128];
/// The embedding of one residue.
pub type ResidueVector = [i8; 32];

/// How exactly a file keeps its entries. `docs/database.md` gives the sizes and errors of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Vectors and coordinates as they were given.
    Full,
    /// In less than half the room: all but the whole chain's vector are rounded.
    Compact,
}

/// The model that made a database's vectors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    /// Differs between any two models whose vectors must not be compared.
    pub id: [u8; 16],
    /// What to call it in messages. A database keeps the first 200 bytes.
    pub name: String,
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let short_id = u128::from_be_bytes(self.id) >> 96;
        write!(formatter, "{} ({short_id:08x})", self.name)
    }
}

/// A window of a chain that has a vector of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Part {
    /// The position of its entry within the segment.
    pub owner: u32,
    /// Its first residue, counted from 0.
    pub start: u32,
    /// One past its last residue.
    pub end: u32,
}

impl Part {
    /// The residues it covers.
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The start of the file. Rewriting it is what commits segments.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub magic: [u8; 8],
    pub version: u32,
    /// Features that a reader must know.
    pub flags: u32,
    /// Where the last committed segment ends; 0 before the first commit.
    pub length: u64,
    pub entries: u64,
    pub model_id: [u8; 16],
    pub model_name: [u8; 200],
    pub model_name_length: u32,
    pub checksum: u32,
}

impl Header {
    /// That of a database with nothing committed.
    pub fn new(model: &Model, form: Form) -> Self {
        let flags = if form == Form::Compact { COMPACT } else { 0 };
        let mut header = Self {
            magic: DATABASE_MAGIC,
            version: VERSION,
            flags,
            model_id: model.id,
            ..Self::zeroed()
        };
        let name = &model.name[..model.name.floor_char_boundary(header.model_name.len())];
        header.model_name[..name.len()].copy_from_slice(name.as_bytes());
        header.model_name_length = name.len() as u32;
        header
    }

    pub fn form(&self) -> Form {
        if self.flags & COMPACT == 0 { Form::Full } else { Form::Compact }
    }

    /// The same, marked as a draft's or as a finished database's.
    pub fn marked(self, is_draft: bool) -> Self {
        Self {
            flags: if is_draft { self.flags | UNFINISHED } else { self.flags & !UNFINISHED },
            ..self
        }
    }
}

/// The sections of a segment, in the order of the trailer's table.
#[derive(Clone, Copy)]
pub(crate) enum Section {
    Vectors,
    PartVectors,
    Parts,
    Lengths,
    Rows,
    Names,
    FileKeys,
}

impl Section {
    pub const COUNT: usize = 7;

    pub fn description(self) -> &'static str {
        match self {
            Self::Vectors => "the chain vectors",
            Self::PartVectors => "the part vectors",
            Self::Parts => "the part ranges",
            Self::Lengths => "the lengths",
            Self::Rows => "the entry table",
            Self::Names => "the names",
            Self::FileKeys => "the file keys",
        }
    }
}

/// A run of bytes, counted from the start of its segment (or, for a name, of its section).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Span {
    pub offset: u32,
    pub length: u32,
}

impl Span {
    /// The bytes it covers, unless it points outside `bytes`.
    pub fn of(self, bytes: &[u8]) -> Option<&[u8]> {
        bytes.get(self.offset as usize..)?.get(..self.length as usize)
    }
}

/// A section or an entry's record.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    pub span: Span,
    pub checksum: u32,
}

impl Block {
    pub fn is_intact(self, segment: &[u8]) -> bool {
        self.span.of(segment).is_some_and(|bytes| crc32fast::hash(bytes) == self.checksum)
    }
}

/// Where one entry is kept.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Row {
    pub record: Block,
    pub name: Span,
}

/// The end of a segment. The reader finds the segments by walking back from the last.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Trailer {
    /// The bytes of the segment, this trailer included.
    pub length: u32,
    pub entries: u32,
    pub residues: u32,
    /// Indexed by [`Section`]; the slots after those are zero, and free for later features.
    pub sections: [Block; 20],
    pub checksum: u32,
}

const _: () = assert!(size_of::<Header>() == 256 && size_of::<Trailer>() == 256);

/// A structure whose last four bytes are the checksum of the others.
pub(crate) trait Sealed: Pod {
    fn sealed(mut self) -> Self {
        let (body, checksum) =
            bytemuck::bytes_of_mut(&mut self).split_at_mut(size_of::<Self>() - 4);
        checksum.copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        self
    }

    /// The structure that fills `bytes`, if its checksum holds.
    fn unseal(bytes: &[u8]) -> Option<Self> {
        let value: Self = bytemuck::try_pod_read_unaligned(bytes).ok()?;
        (bytemuck::bytes_of(&value.sealed()) == bytes).then_some(value)
    }
}

impl Sealed for Header {}
impl Sealed for Trailer {}
