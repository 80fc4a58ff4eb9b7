//! Superpositions from which the search sets out. The query is the shorter chain.

use fearless_simd::{Simd, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::matcher::{Matcher, Rule};
use crate::Point;
use crate::climb::{NOWHERE, Peak, Scale, UNPAIRED, climb, fit_windows};
use crate::fit::{Moments, Motion};
use crate::lanes::{Block, LANES, load_points, set_point};

const THREADING_STEPS: usize = 2;
const FRAGMENT_STEPS: usize = 3;
const GOLDEN_RATIO: f32 = 1.618_034;

/// Every way to slide the query along the target without gaps, with at least half of it paired.
pub fn threadings<S: Simd>(simd: S, query: &[Point], target: &[Point], d0: f32) -> Vec<Peak> {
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
        peaks.extend(climb(simd, query, &partners, motion, Scale::uncut(d0), THREADING_STEPS));
    }
    peaks.truncate(shifts);
    peaks
}

/// Superposes short and long fragments from all over both chains, each rated by the alignment
/// that it leads to.
///
/// Long chains are thinned for that alignment, which is then as telling and far cheaper.
pub fn fragments<S: Simd>(simd: S, query: &[Point], target: &[Point], d0: f32) -> Vec<Peak> {
    let step = (1 + query.len() / 60).min(4);
    let [thin_query, thin_target] =
        [query, target].map(|chain| chain.iter().copied().step_by(step).collect::<Vec<_>>());
    let mut matcher = Matcher::new(&thin_query, &thin_target);
    let rules = [Rule::by_distance(d0, 0.0).lenient(); LANES];
    let batches = ((query.len() + target.len()) / 60).clamp(6, 24);
    let short = ((query.len() / 3).clamp(3, 24), batches);
    let long = ((query.len() / 2).clamp(3, 100), batches / 2);
    let mut peaks = Vec::new();
    for (width, batches) in [short, long] {
        for batch in 0..batches {
            // A Fibonacci lattice covers the pairs of positions evenly, for any number of points.
            let pairs = std::array::from_fn(|lane| {
                let index = (batch * LANES + lane) as f32 + 0.5;
                let fixed = fragment(query, width, index / (batches * LANES) as f32);
                (fixed, fragment(target, width, (index * GOLDEN_RATIO).fract()))
            });
            let motion = fit_fragments(simd, &pairs);
            matcher.align(simd, &motion, &rules);
            let scale = Scale::uncut(d0);
            peaks.extend(climb(
                simd,
                &thin_query,
                &matcher.partners,
                motion,
                scale,
                FRAGMENT_STEPS,
            ));
        }
    }
    peaks
}

/// The `width` residues at a `position` from 0 up to 1 along the chain.
fn fragment(chain: &[Point], width: usize, position: f32) -> &[Point] {
    &chain[(position * (chain.len() - width + 1) as f32) as usize..][..width]
}

#[simd]
fn fit_fragments<S: Simd>(simd: S, pairs: &[(&[Point], &[Point]); LANES]) -> Motion<f32x16<S>> {
    let mut points = vec![(UNPAIRED, UNPAIRED); pairs[0].0.len()];
    for (lane, (query, target)) in pairs.iter().enumerate() {
        for ((fixed, moving), (&residue, &partner)) in
            points.iter_mut().zip(query.iter().zip(*target))
        {
            set_point(fixed, lane, residue);
            set_point(moving, lane, partner);
        }
    }
    let mut moments = Moments::new(f32x16::splat(simd, 0.0));
    for (fixed, moving) in &points {
        moments.add(load_points(simd, fixed), load_points(simd, moving), f32x16::splat(simd, 1.0));
    }
    moments.fit()
}
