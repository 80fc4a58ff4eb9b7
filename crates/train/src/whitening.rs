//! Evens out the pooled vectors after training.
//!
//! The label loss stretches the few directions that tell the training groups apart. New groups
//! differ in the others too, so directions are shrunk by how much relatives vary along them, and a
//! little by how much everything does. That is a linear map, which folds into the last layer.

use embedsim_encoder::{Model, POOLED_HEAD, POOLED_WIDTH};
use rayon::prelude::*;

use crate::Result;
use crate::data::{Corpus, Hierarchy};

/// Members of one group that are looked at, so that large groups do not decide.
const MEMBERS: usize = 8;
/// With fewer differences between relatives than this, the estimate would be noise.
const FEWEST_DIFFERENCES: usize = 4 * POOLED_WIDTH;
/// The shares of the variation between relatives, of all variation, and of an even floor.
const BLEND: [f64; 3] = [0.6, 0.25, 0.15];

type Vector = [f64; POOLED_WIDTH];

/// The model with its pooled vectors whitened, or `None` if the corpus has too few relatives.
pub fn whitened(model: &Model, corpus: &Corpus, hierarchy: &Hierarchy) -> Result<Option<Model>> {
    let embed = |&entry: &usize| {
        let trace = corpus.trace(entry);
        let whole = 0..trace.sequence.len();
        Ok(model.embed(trace, &[whole])?.pooled[0].map(f64::from))
    };
    let groups = hierarchy.levels[hierarchy.relatives_level()].members.par_iter();
    let groups = groups.map(|members| {
        members.iter().step_by(members.len().div_ceil(MEMBERS)).map(embed).collect()
    });
    let groups: Vec<Vec<Vector>> = groups.collect::<Result<_>>()?;
    let neighbours = groups.iter().flat_map(|group| group.windows(2));
    let differences: Vec<Vector> =
        neighbours.map(|pair| std::array::from_fn(|axis| pair[0][axis] - pair[1][axis])).collect();
    if differences.len() < FEWEST_DIFFERENCES {
        return Ok(None);
    }

    let (within, all) = (spread(&differences), spread(&groups.concat()));
    let floor = |row, column| f64::from(row == column) / POOLED_WIDTH as f64;
    let factor = cholesky(|row, column| {
        BLEND[0] * within[row][column] + BLEND[1] * all[row][column] + BLEND[2] * floor(row, column)
    });
    let mut weights = model.weights().clone();
    let head = weights.get_mut(POOLED_HEAD).expect("every model has it");
    for row in head.values.as_chunks_mut::<POOLED_WIDTH>().0 {
        *row = solve(&factor, row.map(f64::from))
            .map(|value| (value / (POOLED_WIDTH as f64).sqrt()) as f32);
    }
    Ok(Some(Model::new(model.info.clone(), weights)?))
}

/// The second moments about zero, scaled so that the diagonal sums to one.
fn spread(vectors: &[Vector]) -> Vec<Vector> {
    let total = vectors
        .as_flattened()
        .iter()
        .map(|value| value * value)
        .sum::<f64>()
        .max(f64::MIN_POSITIVE);
    let mut moments = vec![[0.0; POOLED_WIDTH]; POOLED_WIDTH];
    for vector in vectors {
        for (row, scale) in moments.iter_mut().zip(vector) {
            row.iter_mut().zip(vector).for_each(|(moment, value)| *moment += scale / total * value);
        }
    }
    moments
}

/// The lower triangle whose product with its own transpose is this positive definite matrix.
fn cholesky(matrix: impl Fn(usize, usize) -> f64) -> Vec<Vector> {
    let mut factor = vec![[0.0; POOLED_WIDTH]; POOLED_WIDTH];
    for row in 0..POOLED_WIDTH {
        for column in 0..=row {
            let rest = matrix(row, column)
                - (0..column).map(|term| factor[row][term] * factor[column][term]).sum::<f64>();
            factor[row][column] =
                if row == column { rest.sqrt() } else { rest / factor[column][column] };
        }
    }
    factor
}

/// The vector that the lower triangle maps to this one.
fn solve(factor: &[Vector], mut vector: Vector) -> Vector {
    for (index, row) in factor.iter().enumerate() {
        vector[index] = (vector[index]
            - (0..index).map(|term| row[term] * vector[term]).sum::<f64>())
            / row[index];
    }
    vector
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solving_by_the_factor_leaves_an_even_spread() {
        let noise = embedsim_tensor::check::random_matrix(600, POOLED_WIDTH, 1).values;
        let skew = |noise: &[f32; POOLED_WIDTH]| {
            std::array::from_fn(|axis| f64::from(noise[axis] * (axis + 1) as f32 + 50.0 * noise[0]))
        };
        let vectors: Vec<Vector> = noise.as_chunks().0.iter().map(skew).collect();
        let before = spread(&vectors);
        let factor = cholesky(|row, column| before[row][column]);
        let after =
            spread(&vectors.iter().map(|&vector| solve(&factor, vector)).collect::<Vec<_>>());
        for (index, moment) in after.as_flattened().iter().enumerate() {
            assert!(
                (moment * POOLED_WIDTH as f64 - f64::from(index % (POOLED_WIDTH + 1) == 0)).abs()
                    < 1e-6
            );
        }
    }
}
