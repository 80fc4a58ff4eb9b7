//! Reads the model that a chain came from.

use std::path::Path;

use super::{Atom, ChainLabel, Residue, Structure, TOLERANCE, is_same_place};
use crate::chain::{Chain, Point};
use crate::compression;
use crate::error::{Cause, Error, Fault, printable_bytes};
use crate::formats::chain_keys::ChainKeys;
use crate::formats::numbers::point;
use crate::formats::{self, AtomRecord, AtomSink, Place};
use crate::inputs::archive;
use crate::mmseqs::{self, Store};
use crate::protein::amino_acids;

impl Structure {
    /// Reads `chain.file` again, from its archive if it is in one, and keeps all of `chain.model`.
    ///
    /// Fails with [`Cause::Changed`] if that model lacks any of the chain's C-alphas.
    pub fn read(chain: &Chain) -> Result<Self, Error> {
        Self::read_for(std::slice::from_ref(chain))
    }

    /// The same for one or more chains of one model.
    pub fn read_for(chains: &[Chain]) -> Result<Self, Error> {
        let path = Path::new(&chains[0].file);
        let holds_files = |ancestor: &&Path| ancestor.is_file() || mmseqs::is_database(ancestor);
        let read = match path.ancestors().skip(1).find(holds_files) {
            Some(database) if mmseqs::is_database(database) => read_entry(database, path, chains),
            Some(archive) => read_member(archive, path, chains),
            None if path.metadata().is_ok_and(|metadata| !metadata.is_file()) => {
                Err(Cause::ReadOnce.into())
            }
            None => {
                compression::read_file(path).map_err(Fault::from).and_then(|b| parse(&b, chains))
            }
        };
        read.map_err(|fault| fault.in_file(&chains[0].file))
    }
}

fn read_entry(database: &Path, path: &Path, chains: &[Chain]) -> Result<Structure, Fault> {
    let files = Store::open(database)?.files_at(path)?;
    files.iter().find_map(|bytes| parse(bytes, chains).ok()).ok_or(Cause::Changed.into())
}

fn read_member(archive: &Path, path: &Path, chains: &[Chain]) -> Result<Structure, Fault> {
    let mut read = Err(Cause::NotFound.into());
    // An archive may hold one path twice, so the search goes on until the chain is found.
    archive::for_each_member(archive, |member| {
        if archive.join(&member.path) == path {
            let bytes = member.read().and_then(compression::decompress);
            read = bytes.map_err(Fault::from).and_then(|bytes| parse(&bytes, chains));
        }
        read.is_err()
    })?;
    read
}

fn parse(bytes: &[u8], chains: &[Chain]) -> Result<Structure, Fault> {
    let chain = &chains[0];
    let mut collector =
        Collector { model: chain.model as usize, keys: ChainKeys::default(), residues: Vec::new() };
    let header = formats::parse(bytes, &mut collector)?;
    let Collector { keys, residues, .. } = collector;
    if !have_all_alphas(&residues, chains) {
        return Err(Cause::Changed.into());
    }
    let labels = keys.ids().into_iter().zip(&keys.keys);
    let parents = header.parents.iter();
    Ok(Structure {
        name: chain.name.clone(),
        parents: parents.map(|(name, of)| (printable_bytes(name), printable_bytes(of))).collect(),
        title: header.title,
        chains: labels
            .map(|(id, key)| ChainLabel { id, segid: printable_bytes(&key.segid) })
            .collect(),
        residues,
    })
}

fn have_all_alphas(residues: &[Residue], chains: &[Chain]) -> bool {
    let atoms = residues.iter().flat_map(|residue| &residue.atoms);
    let mut places: Vec<_> = atoms.map(|atom| atom.position).collect();
    places.sort_unstable_by(|one, other| one[0].total_cmp(&other[0]));
    let is_present = |&alpha: &Point| {
        let first = places.partition_point(|place| alpha[0] - place[0] > TOLERANCE);
        let mut near = places[first..].iter().take_while(|place| place[0] - alpha[0] <= TOLERANCE);
        near.any(|&place| is_same_place(place, alpha))
    };
    chains.iter().all(|chain| chain.has_coordinates() && chain.coordinates.iter().all(is_present))
}

struct Collector {
    /// Counted from 1.
    model: usize,
    keys: ChainKeys,
    residues: Vec<Residue>,
}

impl AtomSink for Collector {
    fn atom(&mut self, place: Place, record: &impl AtomRecord) -> Result<(), Cause> {
        if place.model + 1 != self.model {
            return Ok(());
        }
        let atom = Atom {
            name: printable_bytes(record.name()),
            element: printable_bytes(element(record)).to_ascii_uppercase(),
            alternate_location: record.alternate_location(),
            charge: record.charge(),
            position: point(record.position()?),
            occupancy: record.occupancy().unwrap_or(1.0),
            b_factor: record.b_factor().unwrap_or(0.0),
        };
        let (chain, segment) = (self.keys.find_or_add(place, record), place.segment);
        let (id, name) = (record.residue_id()?, printable_bytes(record.residue_name()));
        let is_hetero = record.is_hetero();
        match self.residues.last_mut() {
            Some(last)
                if (last.chain, last.segment, last.id, &last.name, last.is_hetero)
                    == (chain, segment, id, &name, is_hetero) =>
            {
                last.atoms.push(atom);
            }
            _ => self.residues.push(Residue {
                chain,
                segment,
                id,
                name,
                is_hetero,
                atoms: vec![atom],
            }),
        }
        Ok(())
    }
}

/// The stated element, or else what the names suggest, since mmCIF needs one.
fn element(atom: &impl AtomRecord) -> &[u8] {
    let (name, residue) = (atom.name(), atom.residue_name());
    match name {
        b"CA" if amino_acids::letter(residue).is_some() => b"C",
        _ if !atom.element().is_empty() => atom.element(),
        b"BR" | b"CL" | b"CU" | b"FE" | b"MG" | b"MN" | b"SE" | b"ZN" => name,
        // Ions, by their usual names and by CHARMM's.
        [_, _] if name == residue => name,
        b"CAL" | b"CLA" if name == residue => &name[..2],
        b"POT" if name == residue => b"K",
        b"SOD" if name == residue => b"NA",
        _ => name.iter().find(|byte| byte.is_ascii_alphabetic()).map_or(b"X", std::slice::from_ref),
    }
}
