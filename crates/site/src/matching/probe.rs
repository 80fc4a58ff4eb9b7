//! A site, laid out to be matched many times.

use embedsim_align::ResidueVector;
use embedsim_structure::substitution::KINDS;
use embedsim_structure::{Point, squared_distance};
use embedsim_tensor::{LANES, MatrixBuf};

use super::Atoms;
use super::points::BOND;
use super::score::{COST_OF_MISSING_ALL, IMPLIED_BY_NEIGHBOUR};
use crate::Site;

pub struct Probe {
    pub alphas: Vec<Point>,
    pub groups: Vec<Option<Point>>,
    pub outwards: Vec<Option<Point>>,
    pub has_groups: bool,
    /// The share of each residue's shape and surroundings that its neighbours do not already imply.
    pub novelty: Vec<f32>,
    /// A column for each residue, padded to whole groups of lanes.
    pub vectors: MatrixBuf,
    /// A row for each kind of amino acid, with the same columns.
    log_odds: MatrixBuf,
    /// Whether any residue allows each kind.
    pub allows: [bool; KINDS],
    /// Whether each residue allows every kind.
    pub is_open: Vec<bool>,
    /// The longest distance between two C-alphas.
    pub diameter: f32,
    /// What each unmatched residue costs.
    pub gap: f32,
    distances: [MatrixBuf; 2],
}

impl Probe {
    pub fn new(site: &Site) -> Self {
        let (size, width) = (site.residues.len(), site.residues.len().next_multiple_of(LANES));
        let alphas: Vec<_> = site.residues.iter().map(|residue| residue.alpha).collect();
        let groups: Vec<_> = site.residues.iter().map(|residue| residue.group).collect();
        let tips: Vec<_> = site.residues.iter().map(|one| one.group.unwrap_or(one.alpha)).collect();
        let distances = [distances(&alphas), distances(&tips)];

        let odds = site.log_odds();
        let mut vectors = MatrixBuf::zeros(size_of::<ResidueVector>(), width);
        let mut log_odds = MatrixBuf { values: vec![f32::NEG_INFINITY; KINDS * width], width };
        for (column, (residue, odds)) in site.residues.iter().zip(&odds).enumerate() {
            for (row, &value) in residue.vector.iter().enumerate() {
                vectors.values[row * width + column] = value.into();
            }
            for (row, &value) in odds.iter().enumerate() {
                log_odds.values[row * width + column] = value;
            }
        }
        let novelty = |residue| {
            let row = distances[0].view().row(residue);
            let bonds = row.iter().filter(|&&distance| distance > 0.0 && distance < BOND).count();
            1.0 - IMPLIED_BY_NEIGHBOUR * bonds.min(2) as f32
        };
        Self {
            has_groups: groups.iter().any(Option::is_some),
            outwards: site.residues.iter().map(|residue| residue.outward).collect(),
            novelty: (0..size).map(novelty).collect(),
            allows: std::array::from_fn(|kind| odds.iter().any(|of| of[kind].is_finite())),
            is_open: odds.iter().map(|of| of.iter().all(|x| x.is_finite())).collect(),
            diameter: distances[0].values.iter().copied().fold(0.0, f32::max),
            gap: COST_OF_MISSING_ALL / size as f32,
            alphas,
            groups,
            vectors,
            log_odds,
            distances,
        }
    }

    /// The number of residues.
    pub fn size(&self) -> usize {
        self.alphas.len()
    }

    /// From one residue to each.
    #[inline(always)]
    pub(super) fn distances(&self, atoms: Atoms, residue: usize) -> &[f32] {
        let MatrixBuf { values, width } = &self.distances[atoms as usize];
        &values[residue * width..][..*width]
    }

    /// The evidence of one kind of amino acid at each residue, padded to whole groups of lanes.
    #[inline(always)]
    pub fn log_odds(&self, kind: usize) -> &[f32] {
        &self.log_odds.values[kind * self.log_odds.width..][..self.log_odds.width]
    }

    /// Whether a residue of this kind has its functional group where the site's `residue` would:
    /// the site has one there, and the two amino acids are alike.
    #[inline(always)]
    pub fn shares_chemistry(&self, residue: usize, kind: usize) -> bool {
        self.log_odds(kind)[residue] > 0.0
    }
}

fn distances(points: &[Point]) -> MatrixBuf {
    let row = |&one| points.iter().map(move |&other| squared_distance(one, other).sqrt());
    MatrixBuf { values: points.iter().flat_map(row).collect(), width: points.len() }
}
