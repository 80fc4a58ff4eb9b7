//! A fitted correction that makes alignment scores comparable across queries.

use serde::{Deserialize, Serialize};

use crate::{Direction, Evidence};

/// The correction multiplies or divides a strength by at most `e` to this power.
const LARGEST_CORRECTION: f32 = 1.2;
/// Around this strength the correction fades out. Stronger hits are all true, so validation says
/// nothing about their order, and the plain formula puts the closest first.
const CERTAIN_STRENGTH: f32 = 120.0;

/// Turns [`Evidence`] into a score. It is linear, since validation has too few superfamilies to
/// teach a network anything that holds for others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ranker {
    /// Judges each chain on its own.
    pub breadth: Breadth,
    /// Of each of [`Breadth::features`], in the logarithm of the correction.
    pub weights: [f32; Ranker::FEATURES],
}

/// How many of the training folds a chain's vector leans towards, as a linear function of it.
///
/// Training sets the members of large folds apart from all else. Their relatives match them
/// strongly, so a weak match with such a chain says less than it would with another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Breadth {
    /// One for each number of a pooled vector, or none if training had no labels.
    pub slopes: Vec<f32>,
    /// With the slopes, it gives a mean of 0 and a deviation of 1 over the validation targets.
    pub intercept: f32,
}

impl Breadth {
    /// All that a ranker weighs: the evidence, the breadths of the query and the target, and a 1.
    pub fn features(&self, evidence: &Evidence, pair: [&Direction; 2]) -> [f32; Ranker::FEATURES] {
        let mut features = [1.0; Ranker::FEATURES];
        let (measures, breadths) = features.split_at_mut(Evidence::FEATURES);
        measures.copy_from_slice(&evidence.features);
        for (breadth, direction) in breadths.iter_mut().zip(pair) {
            *breadth = (dot(&self.slopes, direction) + self.intercept).clamp(-3.0, 3.0);
        }
        features
    }
}

impl Ranker {
    /// The number of weights.
    pub const FEATURES: usize = Evidence::FEATURES + 3;

    /// The score of an alignment of two chains with these pooled vectors.
    pub fn score(&self, evidence: &Evidence, pair: [&Direction; 2]) -> f32 {
        let wanted = dot(&self.weights, &self.breadth.features(evidence, pair));
        let correction = LARGEST_CORRECTION * (wanted / LARGEST_CORRECTION).tanh();
        let faded = correction / (1.0 + (evidence.strength / CERTAIN_STRENGTH).powi(3));
        evidence.ceiling.min(evidence.strength * faded.exp())
    }
}

fn dot(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_correction_is_bounded_fades_and_keeps_under_the_ceiling() {
        let factor = |weight: f32, strength: f32, ceiling: f32| {
            let mut weights = [0.0; Ranker::FEATURES];
            weights[0] = weight;
            let evidence = Evidence { strength, ceiling, features: [1.0; _] };
            let ranker = Ranker { breadth: Breadth::default(), weights };
            ranker.score(&evidence, [&[0.0; _]; 2]) / strength
        };
        for (found, expected) in [
            (factor(0.1, 1.0, 99.0), 1.105),
            (factor(50.0, 1.0, 99.0), 3.32),
            (factor(-50.0, 1.0, 99.0), 0.301),
            (factor(50.0, 1.0, 2.0), 2.0),
            (factor(-50.0, 2000.0, 4000.0), 1.0),
        ] {
            assert!((found - expected).abs() < 1e-3, "{found} against {expected}");
        }
    }
}
