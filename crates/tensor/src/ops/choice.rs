//! Softmax cross-entropy over cosines: the form of every contrastive and proxy loss.

use std::ops::Range;
use std::sync::OnceLock;

use candle_core::{D, Result, Tensor};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::lanes::{LANES, exp, load, store};
use crate::{Kernel, Matrix, MatrixBuf, Precision::Exact, apply};

/// What one query must pick out.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The row of the right key.
    pub answer: usize,
    /// Rows of keys that do not compete, such as the query's own. The answer is not among them.
    pub excluded: Range<usize>,
}

/// The mean cross-entropy, as a scalar, of each query picking its answer from all keys, with logits
/// of `scale` times the cosine. Queries and keys are unit rows, and `scale` is at most 20 or so:
/// cosines more than `41 / scale` below 1 all count alike.
pub fn choice_loss(
    queries: &Tensor,
    keys: &Tensor,
    choices: Vec<Choice>,
    scale: f32,
) -> Result<Tensor> {
    apply(ChoiceLoss { choices, scale, slopes: OnceLock::new() }, [queries, keys])?.sum_all()
}

struct ChoiceLoss {
    choices: Vec<Choice>,
    scale: f32,
    /// The loss's slope in each cosine, `[queries, keys padded to whole groups]`.
    slopes: OnceLock<MatrixBuf>,
}

impl Kernel<2> for ChoiceLoss {
    fn plain(&self, [queries, keys]: [&Tensor; 2]) -> Result<Tensor> {
        let (count, device) = (keys.dim(0)?, keys.device());
        let mut barred = vec![0f32; self.choices.len() * count];
        for (row, choice) in barred.chunks_exact_mut(count).zip(&self.choices) {
            row[choice.excluded.clone()].fill(-1e4);
        }
        let barred = Tensor::from_vec(barred, (self.choices.len(), count), device)?;
        let logits = ((queries.matmul(&keys.t()?)? * f64::from(self.scale))? + barred)?;
        let answers =
            Tensor::from_iter(self.choices.iter().map(|choice| choice.answer as u32), device)?;
        let right = logits.gather(&answers.unsqueeze(1)?, 1)?.squeeze(1)?;
        (logits.log_sum_exp(D::Minus1)? - right)?.mean_all()?.reshape((1, 1))
    }

    fn forward(&self, level: Level, [queries, keys]: [Matrix; 2]) -> MatrixBuf {
        let padded = keys.height().next_multiple_of(LANES);
        let mut columns = MatrixBuf::zeros(keys.width, padded);
        for (index, key) in keys.values.chunks_exact(keys.width).enumerate() {
            for (row, value) in columns.values.chunks_exact_mut(padded).zip(key) {
                row[index] = *value;
            }
        }
        let mut cosines = Exact.product(level, queries, columns.view());
        let share = 1.0 / self.choices.len() as f32;
        let rows = cosines.values.chunks_exact_mut(padded).zip(&self.choices);
        let losses = rows.map(|(row, choice)| {
            dispatch!(level, simd => replace_with_slopes(simd, row, keys.height(), choice, self.scale, share))
        });
        let loss = losses.sum::<f32>() * share;
        self.slopes.get_or_init(|| cosines);
        MatrixBuf { values: vec![loss], width: 1 }
    }

    fn backward(
        &self,
        level: Level,
        [queries, keys]: [Matrix; 2],
        gradient: Matrix,
    ) -> [MatrixBuf; 2] {
        let slopes = self.slopes.get().expect("the forward pass comes first").view();
        let mut padded_keys = MatrixBuf::zeros(slopes.width, keys.width);
        padded_keys.values[..keys.values.len()].copy_from_slice(keys.values);
        let (mut of_queries, mut of_keys) =
            (MatrixBuf::zeros_like(queries), MatrixBuf::zeros_like(keys));
        Exact.add_product(level, &mut of_queries.values, slopes, padded_keys.view());
        Exact.add_transposed_product(level, &mut of_keys.values, slopes, queries);
        let weight = gradient.values[0];
        [of_queries, of_keys].map(|mut matrix| {
            matrix.values.iter_mut().for_each(|value| *value *= weight);
            matrix
        })
    }
}

/// Turns one query's cosines into the slopes of `share` times its loss, and returns that loss.
#[simd]
fn replace_with_slopes<S: Simd>(
    simd: S,
    row: &mut [f32],
    keys: usize,
    choice: &Choice,
    scale: f32,
    share: f32,
) -> f32 {
    let right = (row[choice.answer] - 1.0) * scale;
    // No cosine passes 1, so that stands in for the largest.
    for group in 0..row.len() / LANES {
        store(row, group, exp((load(simd, row, group) - 1.0) * scale));
    }
    row[keys..].fill(0.0);
    row[choice.excluded.clone()].fill(0.0);
    let mut sums = f32x16::splat(simd, 0.0);
    for group in 0..row.len() / LANES {
        sums += load(simd, row, group);
    }
    let sum = sums.reduce_sum();
    for group in 0..row.len() / LANES {
        store(row, group, load(simd, row, group) * (share * scale / sum));
    }
    row[choice.answer] -= share * scale;
    sum.ln() - right
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::assert_kernel_is_right;

    #[test]
    fn is_right_on_either_side_of_a_whole_group() -> Result<()> {
        let choices =
            vec![Choice { answer: 0, excluded: 3..7 }, Choice { answer: 14, excluded: 0..0 }];
        for keys in [15, 16, 17] {
            let kernel =
                || ChoiceLoss { choices: choices.clone(), scale: 1.5, slopes: OnceLock::new() };
            assert_kernel_is_right(kernel, [(2, 16), (keys, 16)])?;
        }
        Ok(())
    }
}
