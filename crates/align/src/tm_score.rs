//! The TM-score of a given alignment (Zhang and Skolnick 2004).

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use crate::climb::{Partners, Peak, Scale, climb, fit_windows, keep_highest, pack};
use crate::lanes::{Block, LANES};
use crate::superpose::Centred;
use crate::{Alignment, Point, Transform};

const SHORTEST_SEED: usize = 4;

/// How many fragments to climb from, for how many steps, and how many more from the best sixteen.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    seeds: usize,
    seed_steps: usize,
    final_steps: usize,
}

/// Enough for a start that will be refined.
pub(crate) const QUICK: Effort = Effort { seeds: LANES, seed_steps: 4, final_steps: 4 };
const THOROUGH: Effort = Effort { seeds: 4 * LANES, seed_steps: 6, final_steps: 20 };

/// A TM-score and the superposition that attains it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TmScore {
    /// From 0 to 1.
    pub score: f32,
    /// Moves the target onto the query. Each normalising length has its own.
    pub transform: Transform,
}

/// The distance at which a pair scores a half, for a normalising length.
pub fn d0(length: usize) -> f32 {
    if length <= 21 { 0.5 } else { 1.24 * (length as f32 - 15.0).cbrt() - 1.8 }
}

/// The TM-score of an alignment of two whole chains, normalised by `length`.
///
/// The score is summed over all pairs under the returned transform, the best that a search from
/// many fragments finds. A length below the number of pairs counts as that number, so the score
/// never passes 1. An empty alignment scores 0.
pub fn tm_score(
    query: &[Point],
    target: &[Point],
    alignment: &Alignment,
    length: usize,
) -> TmScore {
    if alignment.is_empty() {
        return TmScore { score: 0.0, transform: Transform::IDENTITY };
    }
    let length = length.max(alignment.len());
    let scale = Scale::uncut(d0(length));
    let (query, target) = alignment.gather(query, target);
    let (fixed, moving) = (Centred::new(&query), Centred::new(&target));
    let peak = dispatch!(embedsim_simd::level(), simd => {
        highest_peak(simd, &fixed.points, &moving.points, scale, THOROUGH)
    });
    let transform = fixed.restore(&moving, peak.transform);
    let squared_d0 = f64::from(scale.d0).powi(2);
    let terms =
        transform.squared_distances(&query, &target).map(|d2| 1.0 / (1.0 + d2 / squared_d0));
    TmScore { score: (terms.sum::<f64>() / length as f64) as f32, transform }
}

/// Climbs from fragments of the paired points, then on from the best.
pub(crate) fn highest_peak<S: Simd>(
    simd: S,
    query: &[Point],
    target: &[Point],
    scale: Scale,
    effort: Effort,
) -> Peak {
    let partners: Vec<Partners> =
        target.iter().map(|point| point.map(|value| Block([value; LANES]))).collect();
    let mut peaks = Vec::new();
    for batch in seeds(query.len(), effort.seeds).chunks(LANES) {
        let windows = std::array::from_fn(|lane| batch[lane % batch.len()].clone());
        let motion = fit_windows(simd, query, &partners, &windows);
        peaks.extend(climb(simd, query, &partners, motion, scale, effort.seed_steps));
    }
    keep_highest(&mut peaks, LANES);
    peaks = climb(simd, query, &partners, pack(simd, &peaks), scale, effort.final_steps).into();
    keep_highest(&mut peaks, 1);
    peaks[0]
}

/// At most `budget` windows: all the pairs, then ever shorter runs spread evenly over them.
fn seeds(pairs: usize, budget: usize) -> Vec<Range<usize>> {
    let mut seeds = Vec::with_capacity(budget);
    seeds.push(0..pairs);
    let mut width = pairs;
    while width > SHORTEST_SEED && seeds.len() < budget {
        width = (width / 2).max(SHORTEST_SEED);
        let room = pairs - width;
        // Few pairs may well have a small d0, with many narrow peaks.
        let wanted = if pairs <= 2 * LANES { room + 1 } else { 2 * pairs / width - 1 };
        let count = wanted.min(LANES).min(budget - seeds.len());
        let starts = (0..count).map(|index| index * room / (count - 1).max(1));
        seeds.extend(starts.map(|start| start..start + width));
    }
    seeds
}
