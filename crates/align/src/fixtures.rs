//! Seeded chains and motions, and plain code, for the tests.

use std::ops::Range;

use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::climb::Scale;
use crate::fit::Moments;
use crate::lanes::squared_distance;
use crate::{Alignment, Point, Transform, superpose};

/// None, one, and either side of the vector width.
pub const LENGTHS: [usize; 9] = [0, 1, 4, 15, 16, 17, 32, 33, 100];

fn random_point(rng: &mut StdRng, size: f32) -> Point {
    std::array::from_fn(|_| rng.random_range(-size..size))
}

/// A compact walk in steps of 3.8 Å that keeps clear of itself.
pub fn random_chain(seed: u64, length: usize) -> Vec<Point> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut chain = vec![[0.0; 3]];
    while chain.len() < length {
        let (last, earlier) = chain.split_last().unwrap();
        let candidates = (0..6).map(|_| {
            let step = random_point(&mut rng, 1.0);
            let scale = 3.8 / squared_distance(step, [0.0; 3]).sqrt() as f32;
            std::array::from_fn(|axis| last[axis] + step[axis] * scale)
        });
        let cost = |&point: &Point| {
            let clashes = earlier.iter().filter(|&&other| squared_distance(point, other) < 25.0);
            (clashes.count(), squared_distance(point, [0.0; 3]) as u32 / 200)
        };
        chain.extend(candidates.min_by_key(cost));
    }
    chain.truncate(length);
    chain
}

pub fn random_transform(seed: u64, shift: f32) -> Transform {
    let mut rng = StdRng::seed_from_u64(seed);
    let [from, to]: [[Point; 3]; 2] =
        std::array::from_fn(|_| std::array::from_fn(|_| random_point(&mut rng, 1.0)));
    Transform { shift: random_point(&mut rng, shift), ..superpose(&from, &to).transform }
}

pub fn moved(chain: &[Point], transform: &Transform) -> Vec<Point> {
    chain.iter().map(|&point| transform.apply(point)).collect()
}

pub fn mirrored(chain: &[Point]) -> Vec<Point> {
    chain.iter().map(|&[x, y, z]| [-x, y, z]).collect()
}

pub fn jittered(seed: u64, chain: &[Point], size: f32) -> Vec<Point> {
    let mut rng = StdRng::seed_from_u64(seed);
    chain.iter().map(|point| point.map(|value| value + rng.random_range(-size..size))).collect()
}

/// A noisy copy that lacks four residues in every twenty-five, and its true alignment.
pub fn relative(seed: u64, chain: &[Point]) -> (Vec<Point>, Alignment) {
    let kept = (0..chain.len()).filter(|index| !(10..14).contains(&(index % 25)));
    let alignment = Alignment::new(kept.zip(0..).collect());
    (jittered(seed, &alignment.gather(chain, chain).0, 0.8), alignment)
}

pub fn assert_proper(Transform { rotation, .. }: &Transform) {
    let [a, b, c] = rotation;
    let cross = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
    assert!(squared_distance(cross, *c) < 1e-9, "{rotation:?}");
    assert!(rotation.iter().all(|&row| (squared_distance(row, [0.0; 3]) - 1.0).abs() < 1e-5));
}

/// The TM sum after a fit of the window and `steps` reweighted ones, a pair at a time.
pub fn plain_climb(
    query: &[Point],
    target: &[Point],
    window: Range<usize>,
    scale: Scale,
    steps: usize,
) -> f64 {
    let mut terms: Vec<f64> =
        (0..query.len()).map(|index| window.contains(&index).into()).collect();
    for _ in 0..=steps {
        let mut moments = Moments::new(0.0);
        for ((fixed, moving), term) in query.iter().zip(target).zip(&terms) {
            moments.add(fixed.map(f64::from), moving.map(f64::from), term * term);
        }
        let [d0, cutoff] = [scale.d0, scale.cutoff].map(f64::from);
        let term = |square: f64| {
            if square.sqrt() > cutoff { 0.0 } else { 1.0 / (1.0 + square / (d0 * d0)) }
        };
        terms = Transform::from_motion(moments.fit())
            .squared_distances(query, target)
            .map(term)
            .collect();
    }
    terms.iter().sum()
}
