//! A pair of complexes, and whatever is asked about it.

use std::sync::OnceLock;

use embedsim_align::{
    Alignment, ChainPair, ComplexAlignment, Point, Subunit, align_complexes, lddt, paired_points,
    superpose,
};
use embedsim_structure::{Chain, squared_distance};

use super::Complex;
use crate::comparison::once;
use crate::cosines::cosine;
use crate::embedding::residue_cosine;
use crate::{Result, Side, Unaligned};

/// A residue is at an interface if a C-alpha of another chain is nearer than this, in ångströms.
const INTERFACE_DISTANCE: f32 = 8.0;

/// A query and a target. They are aligned when that is first asked for.
pub struct ComplexComparison<'a> {
    /// The complex that stays still.
    pub query: Complex<'a>,
    /// The complex that moves.
    pub target: Complex<'a>,
    aligned: OnceLock<std::result::Result<ComplexAligned<'a>, Unaligned>>,
    joined: OnceLock<([Chain; 2], Alignment)>,
}

impl<'a> ComplexComparison<'a> {
    /// A pair about which nothing has been computed yet.
    pub fn new(query: &Complex<'a>, target: &Complex<'a>) -> Self {
        let (aligned, joined) = Default::default();
        Self { query: query.clone(), target: target.clone(), aligned, joined }
    }

    /// The cosine of the two complexes' vectors. It sees what they are made of, and in what
    /// proportions, but not how the chains are arranged.
    pub fn similarity(&self) -> f32 {
        cosine(self.query.direction, self.target.direction)
    }

    /// The paired chains, or the reason that there are none.
    pub fn aligned(&self) -> Result<&std::result::Result<ComplexAligned<'a>, Unaligned>> {
        let sides = |complex: &Complex<'a>| {
            complex.chains.iter().copied().map(Side::of).collect::<Result<_>>()
        };
        once(&self.aligned, || Ok(ComplexAligned::new([sides(&self.query)?, sides(&self.target)?])))
    }

    /// The reason, if an alignment has been asked for and there is none.
    pub fn unaligned(&self) -> Option<&Unaligned> {
        self.aligned.get()?.as_ref().err()
    }

    /// Each complex as one chain, to be drawn, and the alignment of those two. The paired chains
    /// come first, in the order of the pairs.
    pub fn joined(&self) -> Result<&([Chain; 2], Alignment)> {
        once(&self.joined, || {
            let pairs = self.aligned()?.as_ref().map_or(&[][..], |aligned| &aligned.whole.pairs);
            let (query, query_starts) = join(&self.query, pairs.iter().map(|pair| pair.query))?;
            let (target, target_starts) = join(&self.target, pairs.iter().map(|pair| pair.target))?;
            let starts = query_starts.into_iter().zip(target_starts);
            let matches = pairs.iter().zip(starts).flat_map(|(pair, start)| {
                pair.alignment.pairs().iter().map(move |(i, j)| (start.0 + i, start.1 + j))
            });
            Ok(([query, target], Alignment::new(matches.collect())))
        })
    }
}

/// The chains at `first`, then the others, end to end; and where each starts.
fn join(complex: &Complex, first: impl Iterator<Item = usize>) -> Result<(Chain, Vec<usize>)> {
    let first: Vec<_> = first.collect();
    let others = (0..complex.chains.len()).filter(|place| !first.contains(place));
    let (mut joined, mut starts) =
        (Chain { name: complex.name.clone(), ..Chain::default() }, Vec::new());
    for place in first.iter().copied().chain(others) {
        let chain = complex.chains[place].chain()?;
        starts.push(joined.len());
        joined.title = chain.title;
        joined.sequence.extend(chain.sequence);
        joined.coordinates.extend(chain.coordinates);
        joined.residue_ids.extend(chain.residue_ids);
        joined.b_factors.extend(chain.b_factors);
        joined.functional_groups.extend(chain.functional_groups);
    }
    Ok((joined, starts))
}

/// Two complexes with at least one pair of chains. Sides are 0 for the query and 1 for the target.
pub struct ComplexAligned<'a> {
    sides: [Vec<Side<'a>>; 2],
    /// The pairs of chains, and the TM-scores.
    pub whole: ComplexAlignment,
}

impl<'a> ComplexAligned<'a> {
    fn new(sides: [Vec<Side<'a>>; 2]) -> std::result::Result<Self, Unaligned> {
        let whole = align_complexes(&subunits(&sides[0]), &subunits(&sides[1]))?;
        if whole.pairs.is_empty() {
            Err(Unaligned::NothingAlike)
        } else {
            Ok(Self { sides, whole })
        }
    }

    fn chains(&self, pair: &ChainPair) -> [&Side<'a>; 2] {
        [&self.sides[0][pair.query], &self.sides[1][pair.target]]
    }

    /// The sum of `count` over the alignments of the paired chains.
    pub fn total(&self, count: impl Fn(&Alignment) -> usize) -> usize {
        self.whole.pairs.iter().map(|pair| count(&pair.alignment)).sum()
    }

    /// The number of matched residues with the same letter.
    pub fn identical(&self) -> usize {
        let count = |pair: &ChainPair| {
            let [query, target] = self.chains(pair);
            pair.alignment.identical(query.sequence, target.sequence)
        };
        self.whole.pairs.iter().map(count).sum()
    }

    /// The least RMSD of all matched C-alphas, in ångströms.
    pub fn rmsd(&self) -> f32 {
        let [query, target] = self.sides.each_ref().map(|side| subunits(side));
        let (fixed, moving) = paired_points([&query, &target], &self.whole.pairs);
        superpose(&fixed, &moving).rmsd
    }

    /// The TM-score of each pair, by the length of its chain on `side`, as the complexes lie.
    pub fn chain_tm_scores(&self, side: usize) -> Vec<f32> {
        let [query, target] = self.sides.each_ref().map(|side| subunits(side));
        let score = |pair: &ChainPair| {
            let length = self.chains(pair)[side].sequence.len();
            pair.tm_score([&query, &target], &self.whole.by_query.transform, length)
        };
        self.whole.pairs.iter().map(score).collect()
    }

    /// The cosine of each matched pair of residues, chain by chain.
    pub fn residue_cosines(&self) -> Vec<f32> {
        let cosines = self.whole.pairs.iter().flat_map(|pair| {
            let [query, target] = self.chains(pair);
            let pairs = pair.alignment.pairs().iter();
            pairs.map(move |&(i, j)| residue_cosine(&query.vectors[i], &target.vectors[j]))
        });
        cosines.collect()
    }

    /// The LDDT among the matched residues at the interfaces between the query's paired chains, times
    /// the share of those residues that are matched. There is none unless two of the chains touch.
    pub fn interface_lddt(&self) -> Option<f32> {
        let (mut fixed, mut moving, mut count) = (Vec::new(), Vec::new(), 0);
        for pair in &self.whole.pairs {
            let [query, target] = self.chains(pair);
            let others = self.whole.pairs.iter().filter(|other| other.query != pair.query);
            let is_at_interface = near_any(
                &query.coordinates,
                others.flat_map(|other| &self.chains(other)[0].coordinates),
            );
            count += is_at_interface.iter().filter(|&&is_near| is_near).count();
            for &(i, j) in pair.alignment.pairs().iter().filter(|pair| is_at_interface[pair.0]) {
                fixed.push(query.coordinates[i]);
                moving.push(target.coordinates[j]);
            }
        }
        let diagonal = Alignment::diagonal(fixed.len());
        (count > 0)
            .then(|| lddt(&fixed, &moving, &diagonal).mean * fixed.len() as f32 / count as f32)
    }
}

fn subunits<'a>(chains: &'a [Side]) -> Vec<Subunit<'a>> {
    chains
        .iter()
        .map(|side| Subunit { coordinates: &side.coordinates, vectors: &side.vectors })
        .collect()
}

/// Whether each residue of `chain` is at an interface with `others`.
fn near_any<'a>(chain: &[Point], others: impl Iterator<Item = &'a Point>) -> Vec<bool> {
    let bounds = [0, 1, 2].map(|axis| {
        let values = || chain.iter().map(|point| point[axis]);
        values().fold(f32::MAX, f32::min) - INTERFACE_DISTANCE
            ..values().fold(f32::MIN, f32::max) + INTERFACE_DISTANCE
    });
    let in_reach: Vec<_> = others
        .filter(|other| bounds.iter().zip(*other).all(|(range, value)| range.contains(value)))
        .collect();
    let is_near = |point: &Point| {
        in_reach.iter().any(|other| squared_distance(*point, **other) < INTERFACE_DISTANCE.powi(2))
    };
    chain.iter().map(is_near).collect()
}
