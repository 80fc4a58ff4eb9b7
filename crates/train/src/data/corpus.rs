//! The traces of many chains, in a mapped temporary file so that memory does not limit their number.

use std::io::{BufWriter, Write};
use std::path::Path;

use embedsim_core::{Direction, Inputs, Models, Observer};
use embedsim_encoder::{Model, Point, Trace};
use memmap2::Mmap;
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Result};

/// Chains in the order of their names.
pub struct Corpus {
    entries: Vec<Entry>,
    bytes: Mmap,
}

struct Entry {
    name: String,
    /// Where its coordinates start. Its letters follow them.
    offset: usize,
    residues: usize,
}

impl Corpus {
    /// Reads every chain of `input` with at least `shortest` residues.
    pub fn read(input: &Path, shortest: usize, observer: &dyn Observer) -> Result<Self> {
        let mut file = BufWriter::new(tempfile::tempfile()?);
        let (mut entries, mut offset, mut too_short) = (Vec::new(), 0, 0);
        Inputs::new(&[input], Models::First).for_each_chain(observer, Ok, |chain| {
            if chain.len() < shortest {
                too_short += 1;
                return Ok(());
            }
            let mut bytes =
                [bytemuck::cast_slice(&chain.coordinates), &chain.sequence[..]].concat();
            bytes.resize(bytes.len().next_multiple_of(align_of::<Point>()), 0);
            entries.push(Entry { offset, residues: chain.len(), name: chain.name });
            offset += bytes.len();
            Ok(file.write_all(&bytes)?)
        })?;
        if entries.is_empty() {
            return Err(Error::file(input, format!("no chain of {shortest} residues or more")));
        }
        if too_short > 0 {
            observer.notice(&format!(
                "{}: {too_short} chains under {shortest} residues are left out",
                input.display()
            ));
        }
        entries.sort_by(|one, other| one.name.cmp(&other.name));
        // SAFETY: the file has no name, so nothing else can change it.
        let bytes = unsafe { Mmap::map(&file.into_inner().map_err(|error| error.into_error())?)? };
        Ok(Self { entries, bytes })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    pub fn trace(&self, index: usize) -> Trace<'_> {
        let Entry { offset, residues, .. } = self.entries[index];
        let (coordinates, rest) = self.bytes[offset..].split_at(residues * size_of::<Point>());
        Trace { coordinates: bytemuck::cast_slice(coordinates), sequence: &rest[..residues] }
    }

    /// The pooled vector of a whole entry.
    pub fn embed(&self, index: usize, model: &Model) -> Result<Direction> {
        let trace = self.trace(index);
        let whole = 0..trace.sequence.len();
        Ok(model.pool(trace, &[whole])?[0])
    }

    /// Adds every chain to a hash.
    pub fn hash(&self, hasher: &mut Xxh3) {
        for trace in (0..self.len()).map(|index| self.trace(index)) {
            hasher.update(bytemuck::cast_slice(trace.coordinates));
            hasher.update(trace.sequence);
        }
    }
}
