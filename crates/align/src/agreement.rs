//! A quick check of whether aligned residues also agree in space, for ranking search hits.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::climb::{NOWHERE, Scale, term};
use crate::fit::{Moments, Motion};
use crate::lanes::{LANES, Real, add_squared_distance, in_blocks, load_points, splat_point};
use crate::lddt::RADIUS;
use crate::superpose::Centred;
use crate::{Alignment, Point, d0};

const FITS: usize = 4;
const MIN_D0: f32 = 2.0;
/// Pairs closer than this in the alignment keep their distance whatever the fold.
const MIN_SEPARATION: usize = 3;
/// From this far apart, no two pairs of one straight helix or strand are within the radius.
const FAR_SEPARATION: f32 = 12.0;
/// The change in a distance that scores a half, in ångströms.
const TOLERANCE: f32 = 2.0;

/// Approximate scores of an alignment's geometry. All are 0 for an empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    /// The mean of `1 / (1 + (change / 2 Å)²)` over distances between pairs at least three apart
    /// that are under 15 Å in either chain. From 0 to 1.
    pub smooth_lddt: f32,
    /// The sum of the same terms over pairs at least twelve apart: how much of a fold is kept.
    pub far_contacts: f32,
    /// A TM-score not yet divided by a length, from four reweighted fits. Its d0, at least 2 Å, is
    /// that of the shorter chain, or of twice the number of pairs if that is less.
    pub tm_sum: f32,
}

/// Rates an alignment of two whole chains in microseconds.
pub fn agreement(query: &[Point], target: &[Point], alignment: &Alignment) -> Agreement {
    let length = query.len().min(target.len()).min(2 * alignment.len());
    let scale = Scale::uncut(d0(length).max(MIN_D0));
    let (query, target) = alignment.gather(query, target);
    let (query, target) = (Centred::new(&query).points, Centred::new(&target).points);
    dispatch!(embedsim_simd::level(), simd => {
        let (smooth_lddt, far_contacts) = kept_distances(simd, &query, &target);
        Agreement { smooth_lddt, far_contacts, tm_sum: tm_sum(simd, &query, &target, scale) }
    })
}

/// The smooth LDDT and the far contacts.
#[simd]
fn kept_distances<S: Simd>(simd: S, query: &[Point], target: &[Point]) -> (f32, f32) {
    let (query_blocks, target_blocks) = (in_blocks(query, NOWHERE), in_blocks(target, NOWHERE));
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    let lanes = f32x16::from_fn(simd, |lane| lane as f32);
    let squared_tolerance = zero.constant(TOLERANCE * TOLERANCE);
    let (mut sum, mut far_sum, mut count) = (zero, zero, zero);
    for (block, (fixed, moving)) in query_blocks.iter().zip(&target_blocks).enumerate() {
        let (fixed, moving) = (load_points(simd, fixed), load_points(simd, moving));
        let mut separations = lanes + (block * LANES) as f32;
        for (&residue, &partner) in
            query.iter().zip(target).take((block + 1) * LANES - MIN_SEPARATION)
        {
            let a = add_squared_distance(zero, fixed, splat_point(simd, residue));
            let b = add_squared_distance(zero, moving, splat_point(simd, partner));
            let counts =
                a.min(b).simd_lt(RADIUS * RADIUS) & separations.simd_ge(MIN_SEPARATION as f32);
            // The squared change is a + b - 2 sqrt(ab), which takes one root where two would do.
            let divisor = (a * b).root().mul_add(-2.0, a + b + squared_tolerance);
            let kept = counts.select(squared_tolerance / divisor, zero);
            sum += kept;
            far_sum += separations.simd_ge(FAR_SEPARATION).select(kept, zero);
            count += counts.select(one, zero);
            separations -= one;
        }
    }
    ((sum.reduce_sum() / count.reduce_sum().max(1.0)).min(1.0), far_sum.reduce_sum())
}

#[simd]
fn tm_sum<S: Simd>(simd: S, query: &[Point], target: &[Point], scale: Scale) -> f32 {
    let (query, target) = (in_blocks(query, 0.0), in_blocks(target, NOWHERE));
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    let mut moments = Moments::new(zero);
    for (fixed, moving) in query.iter().zip(&target) {
        let moving = load_points(simd, moving);
        moments.add(load_points(simd, fixed), moving, moving[0].simd_lt(NOWHERE).select(one, zero));
    }
    let mut sum = zero;
    for _ in 0..FITS {
        let motion = fit_all_lanes(&moments);
        (moments, sum) = (Moments::new(zero), zero);
        for (fixed, moving) in query.iter().zip(&target) {
            let (fixed, moving) = (load_points(simd, fixed), load_points(simd, moving));
            let term = term(fixed, motion.apply(moving), scale);
            moments.add(fixed, moving, term * term);
            sum += term;
        }
    }
    sum.reduce_sum()
}

/// One fit to the pairs of all lanes together.
#[inline(always)]
fn fit_all_lanes<S: Simd>(moments: &Moments<f32x16<S>>) -> Motion<f32x16<S>> {
    let mut totals = *moments;
    for sum in totals.0.as_flattened_mut() {
        *sum = sum.constant(sum.reduce_sum());
    }
    totals.fit()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{LENGTHS, jittered, moved, plain_climb, random_chain, random_transform};
    use crate::lanes::squared_distance;

    fn plain_kept_distances(query: &[Point], target: &[Point]) -> (f64, f64) {
        let (mut sum, mut far, mut count) = (0.0, 0.0, 0.0f64);
        for i in 0..query.len() {
            for j in i + 3..query.len() {
                let [a, b] =
                    [query, target].map(|chain| squared_distance(chain[i], chain[j]).sqrt());
                if a.min(b) < 15.0 {
                    let kept = 1.0 / (1.0 + ((a - b) / 2.0).powi(2));
                    sum += kept;
                    far += if j >= i + 12 { kept } else { 0.0 };
                    count += 1.0;
                }
            }
        }
        (sum / count.max(1.0), far)
    }

    #[test]
    fn every_level_agrees_with_plain_code() {
        for length in LENGTHS {
            let query = random_chain(3, length);
            let target = moved(&jittered(4, &query, 3.0), &random_transform(5, 10.0));
            let (scale, (lddt, far)) = (Scale::uncut(3.0), plain_kept_distances(&query, &target));
            let sum = plain_climb(&query, &target, 0..length, scale, FITS - 1);
            for level in embedsim_simd::all_levels() {
                let (fast_lddt, fast_far) =
                    dispatch!(level, simd => kept_distances(simd, &query, &target));
                let fast =
                    [fast_lddt, dispatch!(level, simd => tm_sum(simd, &query, &target, scale))];
                assert!(
                    (f64::from(fast_far) - far).abs() < 1e-3 * (far + 1.0),
                    "{length}: {fast_far} {far}"
                );
                assert!((f64::from(fast[0]) - lddt).abs() < 1e-4, "{length}: {fast:?} {lddt}");
                assert!((f64::from(fast[1]) - sum).abs() < 1e-2, "{length}: {fast:?} {sum}");
            }
        }
    }

    #[test]
    fn a_moved_copy_agrees_fully_and_an_empty_alignment_not_at_all() {
        let query = random_chain(6, 90);
        let target = moved(&query, &random_transform(7, 2000.0));
        let found = agreement(&query, &target, &Alignment::new((10..70).map(|i| (i, i)).collect()));
        assert!(found.smooth_lddt > 0.999 && (found.tm_sum - 60.0).abs() < 0.01, "{found:?}");
        assert_eq!(agreement(&query, &target, &Alignment::default()), Agreement::default());
    }
}
