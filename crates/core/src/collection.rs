//! Embedded chains, in a database on disk or in memory.

use std::io::{Cursor, Seek, Write};
use std::path::Path;

use embedsim_database::{
    AtomicFile, Database, Embedding, Entry, PackedEntry, Segment, Writer, pack,
};
use embedsim_encoder::{Model, POOLED_WIDTH, Vectors};
use embedsim_structure::Chain;

use crate::embedding::{embed_and_pack, round_and_pack, whole_direction};
use crate::inputs::Found;
use crate::sequences::Embedder;
use crate::{Inputs, Observer, Result};

/// Chains with their embeddings, all from one model.
pub struct Collection {
    pub(crate) database: Database,
    /// How many entries have coordinates. Those from FASTA follow them.
    structures: usize,
}

/// One member of a [`Collection`].
#[derive(Clone, Copy)]
pub struct Protein<'a> {
    database: &'a Database,
    index: usize,
    has_coordinates: bool,
}

/// Writes a database of the inputs, and returns how many entries it has. An existing file is
/// replaced only by a complete one. Entries of another model's database are embedded again.
pub fn index(
    inputs: &Inputs,
    model: &Model,
    path: &Path,
    observer: &dyn Observer,
) -> Result<usize> {
    inputs.require_structures("a database")?;
    // Replacing a damaged input would lose for good whatever could not be read from it.
    for input in inputs.database_paths().filter(|input| is_same_file(input, path)) {
        Database::open(input)?.verify()?;
    }
    let (file, entries) =
        write(inputs, &Embedder::new(model, None), AtomicFile::create(path)?, observer)?;
    file.commit_synced()?;
    Ok(entries)
}

/// Whether two paths lead to one existing file.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    other.canonicalize().is_ok_and(|other| one.canonicalize().is_ok_and(|one| one == other))
}

impl Collection {
    /// Embeds the inputs; or, if they are one whole database, maps it. A database of another
    /// model is refused, and so is FASTA.
    pub fn new(inputs: &Inputs, model: &Model, observer: &dyn Observer) -> Result<Self> {
        inputs.require_structures("this job")?;
        Self::with_sequences(inputs, &Embedder::new(model, None), observer)
    }

    /// As [`new`](Self::new), but a database of another model is embedded again.
    pub fn embed(inputs: &Inputs, model: &Model, observer: &dyn Observer) -> Result<Self> {
        inputs.require_structures("this job")?;
        let (buffer, entries) =
            write(inputs, &Embedder::new(model, None), Cursor::new(Vec::new()), observer)?;
        Self::in_memory(buffer, entries)
    }

    /// As [`new`](Self::new), but the inputs may include FASTA.
    pub fn with_sequences(
        inputs: &Inputs,
        embedder: &Embedder,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let model = embedder.model;
        embedder.prepare(inputs, observer)?;
        if let Some(path) = inputs.as_one_database() {
            let database = Database::open(path)?;
            database.require_model(&stamp(model))?;
            return Ok(Self { structures: database.len(), database });
        }
        // One that cannot be opened is reported when its turn comes.
        for database in
            inputs.databases().iter().filter_map(|input| Database::open(&input.path).ok())
        {
            database.require_model(&stamp(model))?;
        }
        let (buffer, entries) = write(inputs, embedder, Cursor::new(Vec::new()), observer)?;
        Self::in_memory(buffer, entries - inputs.sequences()?.len())
    }

    /// Of chains without coordinates that a [`Projection`](crate::sequences::Projection) embedded.
    pub fn of_sequences(embedded: &[(Chain, Vectors)], model: &Model) -> Result<Self> {
        let mut writer = Writer::new(Cursor::new(Vec::new()), &stamp(model))?;
        for (chain, vectors) in embedded {
            writer.append(&round_and_pack(chain, vectors))?;
        }
        Self::in_memory(writer.finish()?, 0)
    }

    fn in_memory(buffer: Cursor<Vec<u8>>, structures: usize) -> Result<Self> {
        Ok(Self { database: Database::from_bytes(buffer.into_inner(), "the inputs")?, structures })
    }

    /// The number of chains.
    pub fn len(&self) -> usize {
        self.database.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.database.is_empty()
    }

    /// The size that E-values are in proportion to.
    pub fn search_space(&self) -> u64 {
        search_space(&self.database)
    }

    /// The chains in the order they were read.
    pub fn proteins(&self) -> impl ExactSizeIterator<Item = Protein<'_>> {
        (0..self.len()).map(|index| self.protein(index))
    }

    /// The chains in the order of their names, which the order of the inputs cannot change.
    pub fn sorted(&self) -> Result<Vec<Protein<'_>>> {
        let mut named = self
            .proteins()
            .map(|protein| Ok((protein.name()?, protein)))
            .collect::<Result<Vec<_>>>()?;
        named.sort_by_key(|(name, _)| *name);
        Ok(named.into_iter().map(|(_, protein)| protein).collect())
    }

    /// The chain at a place in the order they were read, which must be below [`len`](Self::len).
    pub fn protein(&self, index: usize) -> Protein<'_> {
        Protein { database: &self.database, index, has_coordinates: index < self.structures }
    }
}

/// Reading can fail, because a database's bytes are checked when they are first used.
impl<'a> Protein<'a> {
    /// Its name.
    pub fn name(self) -> Result<&'a str> {
        Ok(self.database.name(self.index)?)
    }

    /// The number of its residues.
    pub fn residues(self) -> Result<usize> {
        let (segment, position) = self.place();
        Ok(segment.lengths()?[position] as usize)
    }

    /// Whether it is a structure, rather than a sequence alone.
    pub fn has_coordinates(self) -> bool {
        self.has_coordinates
    }

    /// All that was read of it.
    pub fn chain(self) -> Result<Chain> {
        Ok(self.entry()?.chain()?)
    }

    /// A value that no other protein in memory has.
    pub fn key(self) -> (usize, usize) {
        (std::ptr::from_ref(self.database).addr(), self.index)
    }

    /// That of its whole collection.
    pub(crate) fn search_space(self) -> u64 {
        search_space(self.database)
    }

    /// Its segment, and its position there.
    pub(crate) fn place(self) -> (Segment<'a>, usize) {
        self.database.locate(self.index)
    }

    pub(crate) fn entry(self) -> Result<Entry<'a>> {
        Ok(self.database.entry(self.index)?)
    }

    /// The unit vector of the whole chain.
    pub(crate) fn direction(self) -> Result<[f32; POOLED_WIDTH]> {
        let (segment, position) = self.place();
        Ok(whole_direction(&segment.vectors()?[position]))
    }
}

/// The residues, but at least a usual domain's for each chain: scores already allow for short ones.
fn search_space(database: &Database) -> u64 {
    database.residues().max(150 * database.len() as u64)
}

/// How a database records the model that made it.
fn stamp(model: &Model) -> embedsim_database::Model {
    embedsim_database::Model { id: model.identity(), name: model.info.name.clone() }
}

fn write<W: Write + Seek>(
    inputs: &Inputs,
    embedder: &Embedder,
    output: W,
    observer: &dyn Observer,
) -> Result<(W, usize)> {
    let model = embedder.model;
    let (mut writer, mut entries) = (Writer::new(output, &stamp(model))?, 0);
    let pack = |found: Found| match found.stored {
        Some((database, entry)) if database.model().id == model.identity() => {
            repack(&found.chain, entry)
        }
        _ if found.chain.has_coordinates() => embed_and_pack(model, &found.chain),
        _ => Ok(round_and_pack(&found.chain, &embedder.embed_sequence(&found.chain, observer)?)),
    };
    inputs.for_each_found_or_sequence(observer, pack, |entry| {
        entries += 1;
        Ok(writer.append(&entry)?)
    })?;
    Ok((writer.finish()?, entries))
}

fn repack(chain: &Chain, entry: Entry) -> Result<PackedEntry> {
    let stored = entry.parts()?;
    let spans = stored.parts.iter().map(|part| part.start as usize..part.end as usize);
    let parts: Vec<_> = spans.zip(stored.vectors.iter().copied()).collect();
    Ok(pack(
        chain,
        &Embedding { whole: entry.vector()?, parts: &parts, residues: entry.residue_vectors() },
    ))
}
