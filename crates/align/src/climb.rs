//! Sixteen superpositions at once, each climbing to a peak of its own TM-score.
//!
//! A least-squares fit that weighs each pair by the square of its TM term never lowers the sum of
//! the terms, because each term is convex in the squared distance.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::fit::{Moments, Motion};
use crate::lanes::{Block, LANES, Real, add_squared_distance, load_points, splat_point};
use crate::{Point, Transform};

/// Each coordinate of the partner of an unpaired residue: beyond any cut-off.
pub const NOWHERE: f32 = 1e9;

/// One query residue's partner in each lane.
pub type Partners = [Block<f32>; 3];

/// No partner in any lane.
pub const UNPAIRED: Partners = [Block([NOWHERE; LANES]); 3];

/// A pair at distance d scores `1 / (1 + (d / d0)²)`, or nothing beyond the cut-off.
#[derive(Clone, Copy)]
pub struct Scale {
    pub d0: f32,
    pub cutoff: f32,
}

impl Scale {
    /// Counts every pair, however far apart.
    pub fn uncut(d0: f32) -> Self {
        Self { d0, cutoff: NOWHERE / 100.0 }
    }
}

/// A transform and the sum of the terms that it attains.
#[derive(Clone, Copy)]
pub struct Peak {
    pub sum: f32,
    pub transform: Transform,
}

/// Keeps the `count` highest peaks, highest first.
pub fn keep_highest(peaks: &mut Vec<Peak>, count: usize) {
    peaks.sort_by(|a, b| b.sum.total_cmp(&a.sum));
    peaks.truncate(count);
}

/// Puts the peaks' transforms in lanes, repeating them to fill all.
#[simd]
pub fn pack<S: Simd>(simd: S, peaks: &[Peak]) -> Motion<f32x16<S>> {
    let mut motion = Motion([[f32x16::splat(simd, 0.0); 4]; 3]);
    for (lane, Peak { transform, .. }) in peaks.iter().cycle().take(LANES).enumerate() {
        for (axis, row) in motion.0.iter_mut().enumerate() {
            [row[0][lane], row[1][lane], row[2][lane]] = transform.rotation[axis];
            row[3][lane] = transform.shift[axis];
        }
    }
    motion
}

/// Fits each lane's pairs within its window of query residues, all with the same weight.
#[simd]
pub fn fit_windows<S: Simd>(
    simd: S,
    query: &[Point],
    partners: &[Partners],
    windows: &[Range<usize>; LANES],
) -> Motion<f32x16<S>> {
    let starts = f32x16::from_fn(simd, |lane| windows[lane].start as f32);
    let ends = f32x16::from_fn(simd, |lane| windows[lane].end as f32);
    let (zero, one) = (starts.constant(0.0), starts.constant(1.0));
    let mut moments = Moments::new(zero);
    for (index, (&fixed, moving)) in query.iter().zip(partners).enumerate() {
        let (index, moving) = (zero.constant(index as f32), load_points(simd, moving));
        let counts = index.simd_ge(starts) & index.simd_lt(ends) & moving[0].simd_lt(NOWHERE);
        moments.add(splat_point(simd, fixed), moving, counts.select(one, zero));
    }
    moments.fit()
}

/// Refits every lane `steps` times, and says where each ends.
#[simd]
pub fn climb<S: Simd>(
    simd: S,
    query: &[Point],
    partners: &[Partners],
    mut motion: Motion<f32x16<S>>,
    scale: Scale,
    steps: usize,
) -> [Peak; LANES] {
    let zero = f32x16::splat(simd, 0.0);
    for _ in 0..steps {
        let mut moments = Moments::new(zero);
        for (&fixed, moving) in query.iter().zip(partners) {
            let (fixed, moving) = (splat_point(simd, fixed), load_points(simd, moving));
            let term = term(fixed, motion.apply(moving), scale);
            moments.add(fixed, moving, term * term);
        }
        motion = moments.fit();
    }
    let mut sums = zero;
    for (&fixed, moving) in query.iter().zip(partners) {
        sums += term(splat_point(simd, fixed), motion.apply(load_points(simd, moving)), scale);
    }
    std::array::from_fn(|lane| {
        let rotation = motion.0.each_ref().map(|row| [row[0][lane], row[1][lane], row[2][lane]]);
        let shift = motion.0.each_ref().map(|row| row[3][lane]);
        Peak { sum: sums[lane], transform: Transform { rotation, shift } }
    })
}

/// What a pair of points adds to the TM sum.
#[inline(always)]
pub fn term<T: Real>(fixed: [T; 3], moved: [T; 3], Scale { d0, cutoff }: Scale) -> T {
    let squared_d0 = fixed[0].constant(d0 * d0);
    let divisor = add_squared_distance(squared_d0, fixed, moved);
    let limit = divisor.constant(d0 * d0 + cutoff * cutoff);
    divisor.if_above(limit, divisor.constant(0.0), squared_d0 / divisor)
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::fixtures::{LENGTHS, jittered, moved, plain_climb, random_chain, random_transform};
    use crate::lanes::set_point;

    #[test]
    fn every_lane_climbs_like_plain_code_on_every_level() {
        let scale = Scale { d0: 3.0, cutoff: 30.0 };
        for length in LENGTHS {
            let query = random_chain(10, length);
            // Each lane has its own target, and leaves its own residue unpaired.
            let is_paired = |lane: usize, index: usize| index != lane + 3;
            let targets: [_; LANES] = std::array::from_fn(|lane| {
                moved(&jittered(lane as u64, &query, 2.0), &random_transform(lane as u64, 10.0))
            });
            let mut partners = vec![UNPAIRED; length];
            for (lane, target) in targets.iter().enumerate() {
                for index in (0..length).filter(|&index| is_paired(lane, index)) {
                    set_point(&mut partners[index], lane, target[index]);
                }
            }
            let windows = std::array::from_fn(|lane| 0..length.min(6 + lane));
            for level in embedsim_simd::all_levels() {
                let peaks = dispatch!(level, simd => {
                    climb(simd, &query, &partners, fit_windows(simd, &query, &partners, &windows), scale, 3)
                });
                for (lane, peak) in peaks.iter().enumerate() {
                    let paired = (0..length).filter(|&index| is_paired(lane, index));
                    let (fixed, moving): (Vec<_>, Vec<_>) =
                        paired.clone().map(|i| (query[i], targets[lane][i])).unzip();
                    let window = 0..paired.filter(|index| windows[lane].contains(index)).count();
                    let expected = plain_climb(&fixed, &moving, window, scale, 3);
                    assert!((f64::from(peak.sum) - expected).abs() < 1e-2, "{length}, lane {lane}");
                }
            }
        }
    }
}
