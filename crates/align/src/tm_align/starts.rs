//! Superpositions from which the search sets out.

use fearless_simd::Simd;

use super::matcher::{Matcher, Rule};
use super::p;
use crate::Point;
use crate::climb::{NOWHERE, Peak, Scale, UNPAIRED, climb, fit_windows, keep_highest};
use crate::lanes::{Block, LANES, set_point};

/// The best `count` ways to slide the query, the shorter chain, along the target without gaps.
pub fn threadings<S: Simd>(
    simd: S,
    query: &[Point],
    target: &[Point],
    scale: Scale,
    count: usize,
) -> Vec<Peak> {
    // At least half of the query lies on the target.
    let overhang = query.len() / 2;
    let shifts = target.len() + 2 * overhang + 1 - query.len();
    let padded: [Vec<f32>; 3] = std::array::from_fn(|axis| {
        let mut values = vec![NOWHERE; overhang];
        values.extend(target.iter().map(|point| point[axis]));
        values.resize(shifts + query.len() + LANES, NOWHERE);
        values
    });
    let everything = std::array::from_fn(|_| 0..query.len());
    let mut partners = vec![UNPAIRED; query.len()];
    let mut peaks = Vec::with_capacity(shifts + LANES);
    for first in (0..shifts).step_by(LANES) {
        for (axis, values) in padded.iter().enumerate() {
            for (partner, window) in partners.iter_mut().zip(values[first..].array_windows()) {
                partner[axis] = Block(*window);
            }
        }
        let motion = fit_windows(simd, query, &partners, &everything);
        peaks.extend(climb(simd, query, &partners, motion, scale, p(0, 2.) as usize));
    }
    peaks.truncate(shifts);
    keep_highest(&mut peaks, count);
    peaks
}

/// Superposes fragments from all over both chains, and ranks them by the alignment each leads to.
pub fn fragments<S: Simd>(simd: S, query: &[Point], target: &[Point], scale: Scale) -> Vec<Peak> {
    let step = p(1, 2.) as usize;
    let thin = |chain: &[Point]| -> Vec<Point> { chain.iter().step_by(step).copied().collect() };
    let (thin_query, thin_target) = (thin(query), thin(target));
    let mut matcher = Matcher::new(&thin_query, &thin_target);
    let rules =
        [Rule { d0: scale.d0 + p(2, 1.5), closeness: 1.0, likeness: 0.0, gap: p(3, 0.) }; LANES];
    let mut peaks = Vec::new();
    for (width, batches) in [
        ((p(4, 20.) as usize).min(query.len() / 3), p(5, 6.)),
        ((p(6, 100.) as usize).min(query.len() / 2), p(7, 2.)),
    ] {
        let width = width.max(3);
        let count = batches as usize * LANES;
        for first in (0..count).step_by(LANES) {
            let mut pieces = vec![[UNPAIRED; 2]; width];
            for lane in 0..LANES {
                let index = (first + lane) as f32;
                let i = ((index + 0.5) / count as f32 * (query.len() - width + 1) as f32) as usize;
                let j = (((index + 0.5) * 0.618_034).fract() * (target.len() - width + 1) as f32)
                    as usize;
                for (offset, [fixed, moving]) in pieces.iter_mut().enumerate() {
                    set_point(fixed, lane, query[i + offset]);
                    set_point(moving, lane, target[j + offset]);
                }
            }
            let motion = fit_pieces(simd, &pieces);
            matcher.align(simd, &motion, &rules);
            peaks.extend(climb(
                simd,
                &thin_query,
                &matcher.partners,
                motion,
                scale,
                p(8, 3.) as usize,
            ));
        }
    }
    keep_highest(&mut peaks, LANES);
    peaks
}

#[fearless_simd_macros::simd]
fn fit_pieces<S: Simd>(
    simd: S,
    pieces: &[[crate::climb::Partners; 2]],
) -> crate::fit::Motion<fearless_simd::f32x16<S>> {
    use crate::lanes::load_points;
    use fearless_simd::{f32x16, prelude::*};
    let mut moments = crate::fit::Moments::new(f32x16::splat(simd, 0.0));
    for [fixed, moving] in pieces {
        moments.add(load_points(simd, fixed), load_points(simd, moving), f32x16::splat(simd, 1.0));
    }
    moments.fit()
}
