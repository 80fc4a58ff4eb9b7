//! LDDT (Mariani et al. 2013) on C-alphas, with the query as the reference.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::lanes::{Block, Real, add_squared_distance, in_blocks, load_points, splat_point};
use crate::{Alignment, Point};

/// Residues closer than this are neighbours.
pub(crate) const RADIUS: f32 = 15.0;
const TOLERANCES: [f32; 4] = [0.5, 1.0, 2.0, 4.0];

/// How well an alignment keeps the distances around each query residue, from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Lddt {
    /// The mean over the pairs that have a value, or 0 if none has: Foldseek's `lddt`.
    pub mean: f32,
    /// One for each pair, `None` where the query residue has no neighbour: `lddtfull`.
    pub per_pair: Vec<Option<f32>>,
}

/// The LDDT of an alignment of two whole chains.
///
/// Each query residue within 15 Å of a matched one earns it a quarter for each of 0.5, 1, 2 and
/// 4 Å within which the target keeps their distance. An unmatched neighbour earns nothing.
pub fn lddt(query: &[Point], target: &[Point], alignment: &Alignment) -> Lddt {
    lddt_at(embedsim_simd::level(), query, target, alignment)
}

fn lddt_at(level: Level, query: &[Point], target: &[Point], alignment: &Alignment) -> Lddt {
    let mut partners = vec![[f32::NAN; 3]; query.len()];
    for &(i, j) in alignment.pairs() {
        partners[i] = target[j];
    }
    let (all_query, all_partners) = (in_blocks(query, f32::NAN), in_blocks(&partners, f32::NAN));
    let per_pair: Vec<_> = (alignment.pairs().iter())
        .map(|&(i, j)| dispatch!(level, simd => around(simd, query[i], target[j], &all_query, &all_partners)))
        .collect();
    let count = per_pair.iter().flatten().count().max(1);
    Lddt {
        mean: per_pair.iter().flatten().fold(0.0, |sum, value| sum + value) / count as f32,
        per_pair,
    }
}

/// The score of one pair. Padding and missing partners are NaN, which fails every comparison.
#[simd]
fn around<S: Simd>(
    simd: S,
    residue: Point,
    partner: Point,
    query: &[[Block<f32>; 3]],
    partners: &[[Block<f32>; 3]],
) -> Option<f32> {
    let (residue, partner) = (splat_point(simd, residue), splat_point(simd, partner));
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    let (mut neighbours, mut kept) = (zero, zero);
    for (others, their_partners) in query.iter().zip(partners) {
        let in_query = add_squared_distance(zero, residue, load_points(simd, others)).root();
        let in_target =
            add_squared_distance(zero, partner, load_points(simd, their_partners)).root();
        let is_near = in_query.simd_lt(RADIUS).select(one, zero);
        neighbours += is_near;
        for tolerance in TOLERANCES {
            kept += (in_query - in_target).abs().simd_lt(tolerance).select(is_near, zero);
        }
    }
    // The residue met itself, at a perfectly kept distance.
    let neighbours = neighbours.reduce_sum() - 1.0;
    let kept = kept.reduce_sum() / TOLERANCES.len() as f32 - 1.0;
    (neighbours > 0.0).then(|| kept / neighbours)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{LENGTHS, random_chain, relative};
    use crate::lanes::squared_distance;

    fn plain(
        query: &[Point],
        target: &[Point],
        alignment: &Alignment,
        (i, j): (usize, usize),
    ) -> Option<f64> {
        let distance =
            |chain: &[Point], a: usize, b: usize| squared_distance(chain[a], chain[b]).sqrt();
        let is_near = |other: usize| other != i && distance(query, i, other) < 15.0;
        let kept = alignment.pairs().iter().filter(|pair| is_near(pair.0)).map(|&(k, l)| {
            let change = (distance(query, i, k) - distance(target, j, l)).abs();
            [0.5, 1.0, 2.0, 4.0].iter().filter(|&&tolerance| change < tolerance).count()
        });
        let neighbours = (0..query.len()).filter(|&other| is_near(other)).count();
        (neighbours > 0).then(|| kept.sum::<usize>() as f64 / (4 * neighbours) as f64)
    }

    #[test]
    fn every_level_agrees_with_plain_code() {
        for length in LENGTHS {
            let query = random_chain(8, length);
            let (target, alignment) = relative(9, &query);
            for level in embedsim_simd::all_levels() {
                let fast = lddt_at(level, &query, &target, &alignment);
                assert_eq!(fast.per_pair.len(), alignment.len());
                for (&pair, value) in alignment.pairs().iter().zip(fast.per_pair) {
                    let expected = plain(&query, &target, &alignment, pair);
                    assert!(
                        (f64::from(value.unwrap_or(-1.0)) - expected.unwrap_or(-1.0)).abs() < 1e-5
                    );
                }
            }
        }
    }

    #[test]
    fn unmatched_neighbours_count_and_lone_residues_do_not() {
        let chain = [0.0, 4.0, 8.0, 50.0].map(|x| [x, 0.0, 0.0]);
        let found = lddt(&chain, &chain, &Alignment::new(vec![(0, 0), (1, 1), (3, 3)]));
        assert_eq!(found, Lddt { mean: 0.5, per_pair: vec![Some(0.5), Some(0.5), None] });
    }
}
