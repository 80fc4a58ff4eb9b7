//! Softmax attention with rotary positions.

use candle_core::{Result, Tensor};
use embedsim_tensor::lanes::{exp, load, store};
use embedsim_tensor::{Kernel, LANES, Matrix, MatrixBuf, Precision, apply};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::panels;

/// `[head width, columns]`: the cosines of each position times each frequency, above the sines.
pub fn rotary_table(frequencies: &[f32], columns: usize) -> MatrixBuf {
    let angles = frequencies.iter().flat_map(|f| (0..columns).map(move |column| column as f32 * f));
    let values = angles.clone().map(f32::cos).chain(angles.map(f32::sin)).collect();
    MatrixBuf { values, width: columns }
}

/// Lets every column attend to the first `tokens` columns. `projections` holds the queries of all
/// heads, above their keys, above their values; `table` is a [`rotary_table`].
pub fn attend(projections: &Tensor, table: &Tensor, tokens: usize) -> Result<Tensor> {
    apply(Attention { tokens }, [projections, table])
}

struct Attention {
    tokens: usize,
}

impl Kernel<2> for Attention {
    fn plain(&self, [projections, table]: [&Tensor; 2]) -> Result<Tensor> {
        let (head_width, columns) = table.dims2()?;
        let half = head_width / 2;
        let (cos, sin) = (table.narrow(0, 0, half)?, table.narrow(0, half, half)?);
        let rotated = |heads: Tensor| {
            let (x, y) = (heads.narrow(1, 0, half)?, heads.narrow(1, half, half)?);
            let upper = (x.broadcast_mul(&cos)? - y.broadcast_mul(&sin)?)?;
            let lower = (y.broadcast_mul(&cos)? + x.broadcast_mul(&sin)?)?;
            Tensor::cat(&[upper, lower], 1)
        };
        let parts = projections.reshape((3, (), head_width, columns))?;
        let queries = (rotated(parts.get(0)?)? / (head_width as f64).sqrt())?;
        let keys = rotated(parts.get(1)?)?.narrow(2, 0, self.tokens)?.t()?.contiguous()?;
        let values = parts.get(2)?.narrow(2, 0, self.tokens)?.contiguous()?;
        let scores = keys.matmul(&queries)?;
        let weights = scores.broadcast_sub(&scores.max_keepdim(1)?)?.exp()?;
        values.matmul(&weights)?.broadcast_div(&weights.sum_keepdim(1)?)?.reshape(((), columns))
    }

    fn forward(&self, level: Level, [projections, table]: [Matrix; 2]) -> MatrixBuf {
        let (width, head_width, columns) = (projections.height() / 3, table.height(), table.width);
        let mut output = MatrixBuf::zeros(width, columns);
        output.values.par_chunks_mut(head_width * columns).enumerate().for_each(
            |(head, output)| {
                let [queries, keys, values] = [0, 1, 2]
                    .map(|part| projections.rows(part * width + head * head_width, head_width));
                let queries = rotate(level, queries, table, (head_width as f32).sqrt().recip());
                let keys = rotate(level, keys, table, 1.0);
                for (start, queries) in panels(queries.view()) {
                    let mut weights = MatrixBuf::zeros(columns, queries.width);
                    let scores = &mut weights.values;
                    Precision::Exact.add_transposed_product(
                        level,
                        scores,
                        keys.view(),
                        queries.view(),
                    );
                    let (real, padding) = scores.split_at_mut(self.tokens * queries.width);
                    dispatch!(level, simd => softmax_columns(simd, real, queries.width));
                    padding.fill(0.0);

                    let mut mixed = MatrixBuf::zeros_like(queries.view());
                    Precision::Exact.add_product(level, &mut mixed.values, values, weights.view());
                    for (index, row) in output.chunks_exact_mut(columns).enumerate() {
                        row[start..][..mixed.width].copy_from_slice(mixed.view().row(index));
                    }
                }
            },
        );
        output
    }
}

/// Turns each row of a head's upper half together with its partner in the lower half, and scales.
fn rotate(level: Level, head: Matrix, table: Matrix, scale: f32) -> MatrixBuf {
    let mut rotated = MatrixBuf::zeros_like(head);
    let half = head.height() / 2;
    dispatch!(level, simd => for upper in 0..half {
        let lower = upper + half;
        for group in 0..head.width / LANES {
            let (x, y) = (load(simd, head.row(upper), group), load(simd, head.row(lower), group));
            let cos = load(simd, table.row(upper), group) * scale;
            let sin = load(simd, table.row(lower), group) * scale;
            store(rotated.row_mut(upper), group, x * cos - y * sin);
            store(rotated.row_mut(lower), group, y * cos + x * sin);
        }
    });
    rotated
}

#[inline(always)]
fn softmax_columns<S: Simd>(simd: S, scores: &mut [f32], width: usize) {
    for group in 0..width / LANES {
        let mut highest = f32x16::splat(simd, f32::MIN);
        for row in scores.chunks_exact(width) {
            highest = highest.max(load(simd, row, group));
        }
        let mut total = f32x16::splat(simd, 0.0);
        for row in scores.chunks_exact_mut(width) {
            let weight = exp(load(simd, row, group) - highest);
            total += weight;
            store(row, group, weight);
        }
        let scale = f32x16::splat(simd, 1.0) / total;
        for row in scores.chunks_exact_mut(width) {
            store(row, group, load(simd, row, group) * scale);
        }
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Device;
    use embedsim_tensor::check::assert_forward_is_right;

    use super::*;
    use crate::ops::testing::random;

    #[test]
    fn matches_its_definition() -> Result<()> {
        for (heads, half, tokens) in [(1, 1, 1), (2, 8, 15), (3, 12, 16), (2, 32, 17), (2, 3, 131)]
        {
            let columns = usize::next_multiple_of(tokens, LANES);
            let frequencies: Vec<_> = (0..half).map(|index| 0.7_f32.powi(index as i32)).collect();
            let table = rotary_table(&frequencies, columns).into_tensor(&Device::Cpu)?;
            for reach in [1.0, 8.0] {
                let projections = random(3 * heads * 2 * half, columns, reach);
                assert_forward_is_right(|| Attention { tokens }, [&projections, &table])?;
            }
        }
        Ok(())
    }
}
