//! One model with all its atoms, to be moved and written out.

mod ligands;
mod load;
mod mmcif_writer;
mod pdb_writer;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

pub use self::ligands::Group;
use crate::chain::{Chain, Point, ResidueId};
use crate::formats::chain_keys::BLANK_ID;
use crate::limits::MIN_RESIDUES;
use crate::protein::amino_acids;

/// A compact database moves a C-alpha by up to 0.016 Å on each axis.
const TOLERANCE: f32 = 0.02;

/// Whether an atom of a file is at a chain's C-alpha.
fn is_same_place(atom: Point, alpha: Point) -> bool {
    atom.iter().zip(alpha).all(|(one, other)| (one - other).abs() <= TOLERANCE)
}

/// A format that structures are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    /// PDB, whose fixed columns limit ids and counts.
    Pdb,
    /// mmCIF, which holds anything.
    Mmcif,
}

impl OutputFormat {
    /// The format that `.pdb`, `.ent`, `.cif` or `.mmcif` stands for.
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "pdb" | "ent" => Some(Self::Pdb),
            "cif" | "mmcif" => Some(Self::Mmcif),
            _ => None,
        }
    }
}

/// Why a structure was not written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The thing named has no room in PDB's columns. Nothing was written.
    #[error("{0} does not fit the PDB format; write mmCIF (.cif) instead")]
    DoesNotFitPdb(String),
    /// The destination failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// One model of a structure: every chain, ligand, water and alternate location.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    name: String,
    title: String,
    /// The standard residue that each modified one derives from.
    parents: BTreeMap<String, String>,
    chains: Vec<ChainLabel>,
    /// In file order.
    residues: Vec<Residue>,
}

#[derive(Clone, Debug, PartialEq)]
struct ChainLabel {
    /// As in [`Chain::id`].
    id: String,
    /// The PDB segment id, for a chain that has no other.
    segid: String,
}

#[derive(Clone, Debug, PartialEq)]
struct Residue {
    /// An index into `Structure::chains`.
    chain: usize,
    segment: u32,
    id: ResidueId,
    name: String,
    is_hetero: bool,
    atoms: Vec<Atom>,
}

#[derive(Clone, Debug, PartialEq)]
struct Atom {
    name: String,
    element: String,
    alternate_location: Option<u8>,
    charge: i8,
    position: Point,
    occupancy: f32,
    b_factor: f32,
}

/// Residues of one chain that follow each other: a polymer, then what is not part of it.
struct Molecule<'a> {
    label: &'a ChainLabel,
    polymer: &'a [Residue],
    ligands: &'a [Residue],
}

impl Residue {
    fn is_water(&self) -> bool {
        matches!(self.name.as_str(), "HOH" | "DOD" | "WAT" | "SOL" | "TIP3")
    }

    fn record(&self) -> &'static str {
        if self.is_hetero { "HETATM" } else { "ATOM" }
    }
}

impl Structure {
    /// The C-alpha atoms of `chain` alone, for entries whose file is not at hand.
    pub fn from_trace(chain: &Chain) -> Self {
        let residue = |i: usize| Residue {
            chain: 0,
            segment: 0,
            id: chain.residue_ids[i],
            name: amino_acids::name(chain.sequence[i]).to_owned(),
            is_hetero: false,
            atoms: vec![Atom {
                name: "CA".to_owned(),
                element: "C".to_owned(),
                alternate_location: None,
                charge: 0,
                position: chain.coordinates[i],
                occupancy: 1.0,
                b_factor: chain.b_factors[i],
            }],
        };
        Self {
            name: chain.name.clone(),
            title: chain.title.clone(),
            parents: BTreeMap::new(),
            chains: vec![ChainLabel { id: chain.id.clone(), segid: String::new() }],
            residues: (0..chain.len()).map(residue).collect(),
        }
    }

    /// The number of atoms.
    pub fn atom_count(&self) -> usize {
        self.residues.iter().map(|residue| residue.atoms.len()).sum()
    }

    /// Adds the atoms of another structure, with `suffix` after the id of each of its chains.
    pub fn append(&mut self, other: Self, suffix: &str) {
        let first = self.chains.len();
        let renamed = |label: ChainLabel| ChainLabel { id: label.id + suffix, ..label };
        self.chains.extend(other.chains.into_iter().map(renamed));
        let placed = |residue: Residue| Residue { chain: first + residue.chain, ..residue };
        self.residues.extend(other.residues.into_iter().map(placed));
        self.parents.extend(other.parents);
    }

    /// Moves every atom to `transform` of its position.
    pub fn transform(&mut self, transform: impl Fn(Point) -> Point) {
        for atom in self.residues.iter_mut().flat_map(|residue| &mut residue.atoms) {
            atom.position = transform(atom.position);
        }
    }

    /// Writes the atoms, the title and the parents of modified residues.
    ///
    /// The cell, symmetry and anisotropic B-factors are left out, since a move makes them untrue.
    pub fn write(&self, format: OutputFormat, mut out: impl Write) -> Result<(), WriteError> {
        // Made whole first, so that a refusal writes nothing.
        let mut text = Vec::new();
        match format {
            OutputFormat::Pdb => pdb_writer::write(self, &mut text)?,
            OutputFormat::Mmcif => mmcif_writer::write(self, &mut text)?,
        }
        out.write_all(&text)?;
        Ok(out.flush()?)
    }

    fn molecules(&self) -> impl Iterator<Item = Molecule<'_>> {
        let runs = self.residues.chunk_by(|a, b| (a.chain, a.segment) == (b.chain, b.segment));
        runs.map(|run| {
            let is_standard = |residue: &Residue| !residue.is_hetero && !residue.is_water();
            let standard = run.iter().rposition(is_standard).map_or(0, |last| last + 1);
            // Modified residues and caps may close a chain, or be all of it.
            let has_amide = |residue: &&Residue| residue.atoms.iter().any(|atom| atom.name == "N");
            let end = standard + run[standard..].iter().take_while(has_amide).count();
            let (polymer, ligands) =
                run.split_at(if standard > 0 || end >= MIN_RESIDUES { end } else { 0 });
            Molecule { label: &self.chains[run[0].chain], polymer, ligands }
        })
    }

    /// Each modified residue of a polymer, with its chain and the name of its parent.
    fn modified_residues(&self) -> impl Iterator<Item = (&ChainLabel, &Residue, &String)> {
        self.molecules().flat_map(move |Molecule { label, polymer, .. }| {
            polymer.iter().filter_map(move |r| Some((label, r, self.parents.get(&r.name)?)))
        })
    }
}

impl ChainLabel {
    /// The id as files write it: empty if it is blank.
    fn written_id(&self) -> &str {
        if self.id == BLANK_ID { "" } else { &self.id }
    }
}
