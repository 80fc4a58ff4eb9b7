//! The residues in and around one chain that could be part of a match.

use std::borrow::Cow;

use embedsim_align::ResidueVector;
use embedsim_core::{Complex, Protein};
use embedsim_structure::substitution::kind;
use embedsim_structure::{Chain, Point};
use embedsim_tensor::lanes::{load, store};
use embedsim_tensor::{LANES, Matrix, MatrixBuf, Precision};
use fearless_simd::{dispatch, prelude::*};

use super::points::{Block, NOWHERE, blocks, outward};
use super::score::{ALPHAS, NEUTRAL_COSINE, PER_COSINE, UNLIKE_SURROUNDINGS};
use super::{Pair, Probe};

/// A chain that is searched.
#[derive(Clone)]
pub struct Target<'a> {
    pub protein: Protein<'a>,
    pub name: &'a str,
    pub chain: Chain,
    pub vectors: Cow<'a, [ResidueVector]>,
    /// The lowest and the highest corner of the box around its C-alphas.
    corners: [Point; 2],
}

impl<'a> Target<'a> {
    pub fn new(protein: Protein<'a>) -> embedsim_core::Result<Self> {
        let chain = protein.chain()?;
        let mut corners = [[f32::MAX; 3], [f32::MIN; 3]];
        for point in &chain.coordinates {
            for axis in 0..3 {
                let [low, high] = corners.each_mut().map(|corner| &mut corner[axis]);
                *low = if point[axis] < *low { point[axis] } else { *low };
                *high = if point[axis] > *high { point[axis] } else { *high };
            }
        }
        let (name, vectors) = (protein.name()?, protein.residue_vectors()?);
        Ok(Self { protein, name, vectors, chain, corners })
    }

    /// The chains of a complex, with their labels as their ids.
    pub fn all_of(complex: &Complex<'a>) -> embedsim_core::Result<Vec<Self>> {
        let mut targets = Vec::with_capacity(complex.chains.len());
        for (&protein, label) in complex.chains.iter().zip(&complex.labels) {
            let mut target = Self::new(protein)?;
            target.chain.id.clone_from(label);
            targets.push(target);
        }
        Ok(targets)
    }

    /// Whether another box comes within `margin` of its own.
    fn is_near(&self, [low, high]: [Point; 2], margin: f32) -> bool {
        (0..3).all(|axis| {
            low[axis] <= self.corners[1][axis] + margin
                && high[axis] >= self.corners[0][axis] - margin
        })
    }
}

#[derive(Clone, Copy)]
pub struct Candidate {
    /// Which of the structure's chains it is in, and where.
    pub place: (u32, u32),
    pub kind: usize,
    pub alpha: Point,
    pub outward: Option<Point>,
    pub group: Option<Point>,
}

pub struct Candidates {
    /// Those of the chain itself, then those of its neighbours.
    pub residues: Vec<Candidate>,
    /// How many are the chain's own.
    pub own: usize,
    pub has_groups: bool,
    pub alphas: Vec<Block>,
    /// Empty if none has a group.
    pub groups: Vec<Block>,
    /// A row for each candidate: the evidence of its amino acid and its surroundings, as each of
    /// the site's residues.
    pub affinities: MatrixBuf,
}

impl Candidates {
    /// For chain `own` of a structure, leaving out the places that are `taken`.
    pub fn new(probe: &Probe, structure: &[Target], own: usize, taken: &[(u32, u32)]) -> Self {
        let (home, margin) = (&structure[own], probe.diameter + ALPHAS.reach);
        let neighbours = (0..structure.len())
            .filter(|&index| index != own && home.is_near(structure[index].corners, margin));
        let mut residues = Vec::with_capacity(home.chain.len());
        let mut vectors = Vec::with_capacity(home.chain.len());
        for index in std::iter::once(own).chain(neighbours) {
            let Target { chain, vectors: all_vectors, .. } = &structure[index];
            for (position, &alpha) in chain.coordinates.iter().enumerate() {
                let (place, kind) =
                    ((index as u32, position as u32), kind(chain.sequence[position]));
                if probe.allows[kind]
                    && (index == own || home.is_near([alpha; 2], margin))
                    && !taken.contains(&place)
                {
                    let group = chain.functional_groups[position];
                    let outward = outward(&chain.coordinates, position);
                    residues.push(Candidate { place, kind, alpha, outward, group });
                    vectors.push(all_vectors[position]);
                }
            }
        }
        let has_groups = residues.iter().any(|residue| residue.group.is_some());
        let grouped = if has_groups { &residues[..] } else { &[] };
        Self {
            own: residues.partition_point(|residue| residue.place.0 as usize == own),
            has_groups,
            alphas: blocks(residues.iter().map(|residue| residue.alpha)),
            groups: blocks(grouped.iter().map(|residue| residue.group.unwrap_or(NOWHERE))),
            affinities: affinities(probe, &residues, &vectors),
            residues,
        }
    }

    #[inline(always)]
    pub fn affinity(&self, pair: Pair) -> f32 {
        self.affinities.values[pair.candidate * self.affinities.width + pair.residue]
    }

    /// Whether the chain itself has more of these than any other, or is the first with as many.
    pub fn is_own(&self, pairs: &[Pair]) -> bool {
        let chains = || pairs.iter().map(|pair| self.residues[pair.candidate].place.0);
        let claim = |&chain: &u32| (chains().filter(|&other| other == chain).count(), !chain);
        pairs.len() >= 2
            && (pairs.iter().all(|pair| pair.candidate < self.own)
                || self.own > 0 && chains().max_by_key(claim) == Some(self.residues[0].place.0))
    }
}

fn affinities(probe: &Probe, residues: &[Candidate], vectors: &[ResidueVector]) -> MatrixBuf {
    const UNIT: f32 = 127.0 * 127.0;
    let level = embedsim_simd::level();
    let mut rows = vec![0.0; vectors.as_flattened().len()];
    dispatch!(level, _ => for (row, &value) in rows.iter_mut().zip(vectors.as_flattened()) {
        *row = value.into();
    });
    // Sums of small integers are exact, so every processor gives the same bits.
    let mut matrix = MatrixBuf::zeros(vectors.len(), probe.vectors.width);
    let rows = Matrix { values: &rows, width: size_of::<ResidueVector>() };
    Precision::Exact.add_product(level, &mut matrix.values, rows, probe.vectors.view());

    let mut novelty = probe.novelty.clone();
    novelty.resize(matrix.width, 0.0);
    let (slope, offset) = (PER_COSINE / UNIT, PER_COSINE * NEUTRAL_COSINE);
    dispatch!(level, simd => for (row, residue) in matrix.values.chunks_mut(matrix.width).zip(residues) {
        let log_odds = probe.log_odds(residue.kind);
        for group in 0..row.len() / LANES {
            let surroundings = (load(simd, row, group) * slope - offset).max(UNLIKE_SURROUNDINGS);
            store(row, group, surroundings * load(simd, &novelty, group) + load(simd, log_odds, group));
        }
    });
    matrix
}
