//! The structure that holds a query, and the ways to choose a site from it.

use std::collections::{BTreeMap, BTreeSet};

use embedsim_core::{Collection, Complex, Inputs, Observer, is_same_file};
use embedsim_encoder::Model;
use embedsim_structure::substitution::is_standard;
use embedsim_structure::{Chain, Group, Point, Structure, printable, squared_distance};

use crate::amino_acids::{Allowed, Rule};
use crate::matching::Target;
use crate::residue_list::{self, Listed, label};
use crate::{Error, Residue, Result, Site};

/// The fewest residues in a site.
pub const MIN_RESIDUES: usize = 3;
/// The most residues in a site.
pub const MAX_RESIDUES: usize = 128;
/// A site of up to this many residues is taken for a motif, whose chemistry is the point.
pub const LARGEST_MOTIF: usize = 6;

/// Which amino acids may match a residue that lists no substitutions of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Substitutions {
    /// `Listed` for up to six residues, or if any residue lists some; otherwise `Any`.
    #[default]
    Auto,
    /// Only its own.
    Listed,
    /// Any, scored by BLOSUM62.
    Any,
}

/// The structure that a site is chosen from.
pub struct Source {
    collection: Collection,
    /// Where each of `chains` is in the collection.
    places: Vec<usize>,
    /// Those of its first complex, with their labels as their ids.
    chains: Vec<Chain>,
}

impl Source {
    /// Reads the inputs, which must be chains of one file. Of an ensemble, the first model is kept.
    pub fn read(inputs: &Inputs, model: &Model, observer: &dyn Observer) -> Result<Self> {
        let several = |names: [&str; 2]| {
            let [one, other] = names.map(|name| printable(name).into());
            Err(Error::SeveralStructures(one, other))
        };
        let mut files = inputs.files();
        if let Some(one) = files.next()
            && let Some(other) = files.find(|other| !is_same_file(one, other))
        {
            return several([&one.to_string_lossy(), &other.to_string_lossy()]);
        }
        let collection = Collection::new(inputs, model, observer)?;
        let first = collection.proteins().next().ok_or(embedsim_core::Error::NoChains)?.chain()?;
        for protein in collection.proteins() {
            let other = protein.chain()?;
            if other.file_key != first.file_key
                || other.file_key.is_none() && other.file != first.file
            {
                return several([&first.file, &other.file]);
            }
        }
        let complex = Complex::starting_in(&collection, 0..1)?.swap_remove(0);
        let chains = Target::all_of(&complex)?.into_iter().map(|target| target.chain).collect();
        let places = complex.chains.iter().map(|protein| protein.key().1).collect();
        Ok(Self { collection, places, chains })
    }

    /// Its chains: at least one.
    pub fn chains(&self) -> &[Chain] {
        &self.chains
    }

    /// The site of a list such as `B57,B102,C195:T`.
    pub fn residues(&self, list: &str, choice: Substitutions) -> Result<Site<'_>> {
        let listed = residue_list::parse(list, &self.chains)?;
        check_size(&listed, || "the list".into())?;
        self.site(&listed, choice)
    }

    /// For each copy of a ligand, the residues with an atom within `radius` of it. `wanted` is a
    /// name such as `HEM`, or one copy such as `HEM:A142`. A copy with too few residues or too many
    /// is passed over with a notice, unless all are.
    pub fn ligands(
        &self,
        wanted: &str,
        radius: f32,
        choice: Substitutions,
        observer: &dyn Observer,
    ) -> Result<Vec<Site<'_>>> {
        let structure = Structure::read(&self.chains[0])?;
        let (copies, others): (Vec<_>, Vec<_>) = structure.ligands().partition(|ligand| {
            let (name, copy) = wanted.trim().split_once(':').unzip();
            ligand.name.eq_ignore_ascii_case(name.unwrap_or(wanted.trim()))
                && copy.is_none_or(|copy| copy == label(&ligand.chain, ligand.id))
        });
        if copies.is_empty() {
            return Err(Error::NoSuchLigand {
                file: printable(&self.chains[0].file).into(),
                wanted: printable(wanted).into(),
                present: describe(&others),
            });
        }
        let amino_acids = amino_acids_of(&self.chains)?;
        let (mut sites, mut unfit) = (Vec::new(), Vec::new());
        for ligand in copies {
            let copy = format!("{}:{}", ligand.name, label(&ligand.chain, ligand.id));
            let listed = self.around(&ligand, radius, &amino_acids);
            match check_size(&listed, || format!("within --radius {radius} Å, {copy}")) {
                Ok(()) => {
                    let site = self.site(&listed, choice)?;
                    let name = format!("{}:{copy}", site.name);
                    sites.push(Site { name, ligand: Some(ligand), ..site });
                }
                Err(error) => unfit.push(error),
            }
        }
        let fatal = unfit.pop_if(|_| sites.is_empty());
        for error in unfit {
            observer.notice(&format_args!("{error}; that copy is not searched"));
        }
        fatal.map_or(Ok(sites), Err)
    }

    fn around(&self, ligand: &Group, radius: f32, amino_acids: &[Group]) -> Vec<Listed> {
        let touches = |(_, atom): &(String, Point)| {
            ligand.atoms.iter().any(|(_, other)| squared_distance(*atom, *other) <= radius * radius)
        };
        let near: Vec<_> =
            amino_acids.iter().filter(|residue| residue.atoms.iter().any(touches)).collect();
        // Numbers can repeat within a chain, so a residue is known by where its C-alpha is.
        let mut listed = Vec::new();
        for (index, chain) in self.chains.iter().enumerate() {
            for (position, alpha) in chain.coordinates.iter().enumerate() {
                if near.iter().any(|residue| residue.holds(*alpha)) {
                    listed.push(Listed { place: (index, position), further: None });
                }
            }
        }
        listed
    }

    fn site(&self, listed: &[Listed], choice: Substitutions) -> Result<Site<'_>> {
        let is_free = match choice {
            Substitutions::Auto => {
                listed.len() > LARGEST_MOTIF && listed.iter().all(|one| one.further.is_none())
            }
            choice => choice == Substitutions::Any,
        };
        let (mut residues, mut rules) = (Vec::new(), Vec::new());
        for &Listed { place: (index, position), further } in listed {
            let chain = &self.chains[index];
            let vector = self.collection.protein(self.places[index]).residue_vectors()?[position];
            residues.push(Residue::new(chain, position, vector));
            rules.push(match further {
                _ if !is_standard(chain.sequence[position]) => Rule::Listed(Some(Allowed::ALL)),
                None if is_free => Rule::Any,
                further => Rule::Listed(further),
            });
        }
        let name = self.chains[listed[0].place.0].name.clone();
        let homes: BTreeSet<_> = listed.iter().map(|residue| residue.place.0).collect();
        let homes =
            homes.into_iter().map(|index| self.collection.protein(self.places[index])).collect();
        Ok(Site { name, residues, ligand: None, rules, homes })
    }
}

/// Reads the file of some chains again, for the atoms of the amino acids in their models.
pub fn amino_acids_of(chains: &[Chain]) -> Result<Vec<Group>> {
    let mut amino_acids = Vec::new();
    for model in chains.chunk_by(|one, next| one.model == next.model) {
        amino_acids.extend(Structure::read_for(model)?.amino_acids());
    }
    Ok(amino_acids)
}

fn check_size(listed: &[Listed], site: impl FnOnce() -> String) -> Result<()> {
    let residues = listed.len();
    let fits = (MIN_RESIDUES..=MAX_RESIDUES).contains(&residues);
    if fits { Ok(()) } else { Err(Error::Size { site: site(), residues }) }
}

/// Such as `ATP (E355), MN (E351, E352)`.
fn describe(ligands: &[Group]) -> String {
    const MOST_COPIES: usize = 8;
    let mut copies = BTreeMap::<_, Vec<_>>::new();
    for ligand in ligands {
        copies.entry(&ligand.name).or_default().push(label(&ligand.chain, ligand.id));
    }
    let kinds = copies.iter().map(|(name, labels)| match labels.len() {
        ..=MOST_COPIES => format!("{name} ({})", labels.join(", ")),
        count => format!("{name} ({count} copies)"),
    });
    if copies.is_empty() { "none".into() } else { kinds.collect::<Vec<_>>().join(", ") }
}
