//! Fits the function that says how many of the training folds a chain's vector leans towards.

use embedsim_core::calibration::Breadth;
use embedsim_core::{Direction, Probes};
use embedsim_encoder::{Model, POOLED_WIDTH};
use rayon::prelude::*;

use crate::Result;
use crate::data::{Corpus, Hierarchy};
use crate::regression::least_squares;

/// Members of one fold that its centre is the mean of.
const MEMBERS: usize = 6;
/// A fold counts in full from this cosine on, so that a chain's own does not decide.
const FULL_COSINE: f32 = 0.25;
/// Towards no slopes, for few targets.
const PULL: f64 = 1.0;

/// The mean direction of each of the broadest groups.
pub fn fold_centres(
    model: &Model,
    corpus: &Corpus,
    hierarchy: &Hierarchy,
) -> Result<Vec<Direction>> {
    let centre = |members: &Vec<usize>| {
        let mut sum = [0.0; POOLED_WIDTH];
        for &entry in members.iter().step_by(members.len().div_ceil(MEMBERS)) {
            let vector = corpus.embed(entry, model)?;
            sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
        }
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
        Ok(sum.map(|value| value / length))
    };
    hierarchy.levels[0].members.par_iter().map(centre).collect()
}

/// The linear function that comes nearest to it for these `targets`.
pub fn fit(centres: &[Direction], targets: &[Direction]) -> Breadth {
    let mut sums = vec![0.0; targets.len()];
    Probes::new(centres).scan(targets, |target, _, cosines| {
        sums[target] += cosines.iter().map(|cosine| cosine.clamp(0.0, FULL_COSINE)).sum::<f32>();
    });
    let count = sums.len() as f32;
    let mean = sums.iter().sum::<f32>() / count;
    let deviation = (sums.iter().map(|sum| (sum - mean).powi(2)).sum::<f32>() / count).sqrt();
    if deviation == 0.0 {
        return Breadth::default();
    }
    let cases = targets.iter().zip(sums).map(|(target, sum)| {
        let features = std::array::from_fn(|axis| target.get(axis).map_or(1.0, |&x| x.into()));
        (features, f64::from((sum - mean) / deviation))
    });
    let weights: [f64; POOLED_WIDTH + 1] = least_squares(cases, PULL);
    let [slopes @ .., intercept] = weights.map(|weight| weight as f32);
    Breadth { slopes: slopes.into(), intercept }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_near_many_folds_is_broad_and_one_near_few_is_not() {
        let axis = |index: usize| std::array::from_fn(|axis| f32::from(axis == index));
        let centres = [axis(0), axis(0), axis(0), axis(1)];
        let Breadth { slopes, intercept } = fit(&centres, &[axis(0), axis(1)].repeat(500));
        assert!(
            (slopes[0] + intercept - 1.0).abs() < 0.01
                && (slopes[1] + intercept + 1.0).abs() < 0.01
        );
        assert!(fit(&[], &centres).slopes.is_empty());
    }
}
