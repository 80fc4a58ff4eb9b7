//! Decoys to measure chance with: random sites, and scrambled targets.

use embedsim_structure::substitution::is_standard;
use embedsim_structure::{Chain, squared_distance};

use crate::matching::Target;
use crate::{Residue, Site};

/// Residues of a site that are at most this far apart in their chain keep that spacing.
const LONGEST_STEP: usize = 4;
/// Each stretch of a random site is the most like the query's of this many places.
const PLACES: usize = 16;
/// Chains that are drawn before it is taken that none can hold a site.
const SOURCES: usize = 32;

/// SplitMix64. It is written out so that no update of a library changes an E-value.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn from_text(text: &str) -> Self {
        Self(text.bytes().fold(0, |state, byte| Self(state ^ u64::from(byte)).draw()))
    }

    pub fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.draw() % limit as u64) as usize
    }
}

/// A site from one of the targets, with as many residues as `like`, spaced along the chain in the
/// same way, of roughly its shape, and under the same rules of substitution.
pub fn random_site<'a>(like: &Site, pool: &[Target<'a>], random: &mut Random) -> Option<Site<'a>> {
    let mut slots: Vec<_> = like.residues.iter().zip(&like.rules).collect();
    slots.sort_by_key(|(residue, _)| (&residue.chain, residue.position));
    let (pattern, rules): (Vec<_>, Vec<_>) = slots.into_iter().unzip();
    let has_groups = |chain: &Chain| chain.functional_groups.iter().any(Option::is_some);
    let needs_groups = pattern.iter().any(|residue| residue.group.is_some());

    let sources = (0..SOURCES).map(|_| pool.get(random.below(pool.len().max(1))));
    let mut sources: Vec<_> = sources.collect::<Option<_>>()?;
    sources.sort_by_key(|source| needs_groups && !has_groups(&source.chain));
    sources.into_iter().find_map(|source| {
        let residue = |position: usize| {
            let residue = Residue::new(&source.chain, position, source.vectors[position]);
            Residue { group: residue.group.filter(|_| needs_groups), ..residue }
        };
        let positions = lay_out(&pattern, &source.chain, random)?;
        let residues = positions.into_iter().map(residue).collect();
        let (rules, homes) = (rules.clone(), vec![source.protein]);
        Some(Site { name: String::new(), residues, ligand: None, rules, homes })
    })
}

/// A position in `chain` for each residue of a pattern, which is in chain order.
fn lay_out(pattern: &[&Residue], chain: &Chain, random: &mut Random) -> Option<Vec<usize>> {
    let stretches = pattern.chunk_by(|one, next| {
        one.chain == next.chain && next.position - one.position <= LONGEST_STEP
    });
    let mut positions: Vec<usize> = Vec::new();
    for stretch in stretches {
        let offsets = || stretch.iter().map(|residue| residue.position - stretch[0].position);
        let is_free = |position: usize| {
            chain.sequence.get(position).is_some_and(|&letter| is_standard(letter))
                && !positions.contains(&position)
        };
        let strain = |start: usize| {
            let all = || positions.iter().copied().chain(offsets().map(|offset| start + offset));
            let placed = || all().map(|position| chain.coordinates[position]).zip(pattern);
            let errors = placed().skip(positions.len()).flat_map(|(point, own)| {
                placed().map(move |(other, wanted)| {
                    squared_distance(point, other).sqrt()
                        - squared_distance(own.alpha, wanted.alpha).sqrt()
                })
            });
            errors.map(|error| error * error).sum::<f32>()
        };
        let starts = (0..4 * PLACES).map(|_| random.below(chain.len()));
        let starts = starts.filter(|start| offsets().all(|offset| is_free(start + offset)));
        let strained = starts.take(PLACES).map(|start| (strain(start), start));
        let (_, start) = strained.min_by(|one, other| one.0.total_cmp(&other.0))?;
        positions.extend(offsets().map(|offset| start + offset));
    }
    Some(positions)
}

/// The mirror image of a chain, with its amino acids and its vectors moved along it.
pub fn scrambled<'a>(target: &Target<'a>, random: &mut Random) -> Target<'a> {
    let mut target = target.clone();
    let Chain { coordinates, functional_groups, sequence, .. } = &mut target.chain;
    for point in coordinates.iter_mut().chain(functional_groups.iter_mut().flatten()) {
        point[0] = -point[0];
    }
    let length = sequence.len();
    let shift = length / 8 + random.below(length - length / 4);
    sequence.rotate_left(shift);
    target.vectors.to_mut().rotate_left(shift);
    target
}
