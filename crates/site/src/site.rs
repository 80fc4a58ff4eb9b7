//! The residues that are searched for.

use embedsim_align::ResidueVector;
use embedsim_core::Protein;
use embedsim_structure::substitution::KINDS;
use embedsim_structure::{Chain, Group, Point, ResidueId, squared_distance};

use crate::amino_acids::Rule;
use crate::matching::outward;
use crate::residue_list::label;

/// A residue of a site or of a hit.
#[derive(Clone, Debug, PartialEq)]
pub struct Residue {
    /// The author's chain id.
    pub chain: String,
    /// The author's number.
    pub id: ResidueId,
    /// Its amino acid.
    pub letter: u8,
    /// Its C-alpha.
    pub alpha: Point,
    /// Its side chain's functional group, where that is known.
    pub group: Option<Point>,
    pub(crate) position: usize,
    pub(crate) outward: Option<Point>,
    pub(crate) vector: ResidueVector,
}

impl Residue {
    pub(crate) fn new(chain: &Chain, position: usize, vector: ResidueVector) -> Self {
        Self {
            chain: chain.id.clone(),
            id: chain.residue_ids[position],
            letter: chain.sequence[position],
            alpha: chain.coordinates[position],
            group: chain.functional_groups[position],
            position,
            outward: outward(&chain.coordinates, position),
            vector,
        }
    }

    /// Whether its C-alpha is within so many ångströms of a point.
    pub fn is_within(&self, distance: f32, point: Point) -> bool {
        squared_distance(self.alpha, point) <= distance * distance
    }

    /// Such as `A57`, or `A2:57` where the chain's name ends in a digit.
    pub fn label(&self) -> String {
        label(&self.chain, self.id)
    }
}

/// The residues to search for.
#[derive(Clone)]
pub struct Site<'a> {
    /// The name of its first residue's entry, and that of its ligand: `1atp_E:ATP:E355`.
    pub name: String,
    /// In the order given, or for a ligand in that of the file.
    pub residues: Vec<Residue>,
    /// What it was chosen around.
    pub ligand: Option<Group>,
    /// One for each residue.
    pub(crate) rules: Vec<Rule>,
    /// The chains that the residues are in.
    pub(crate) homes: Vec<Protein<'a>>,
}

impl Site<'_> {
    /// For each residue, the evidence that each kind of amino acid gives there.
    pub(crate) fn log_odds(&self) -> Vec<[f32; KINDS]> {
        self.residues.iter().zip(&self.rules).map(|(one, rule)| rule.log_odds(one.letter)).collect()
    }
}
