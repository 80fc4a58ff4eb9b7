//! The linear map, for weights too large for the cache.

use candle_core::{Result, Tensor};
use embedsim_tensor::lanes::add_scaled;
use embedsim_tensor::{Kernel, Matrix, MatrixBuf, Precision, apply};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{PANEL_WIDTH, panels};

/// Rows of weights that meet every panel before the next are read from memory. A multiple of every
/// tile height.
const BLOCK_ROWS: usize = 48;

/// `weights * input`. The last column of `weights` is the bias.
pub fn linear(input: &Tensor, weights: &Tensor) -> Result<Tensor> {
    apply(Linear, [input, weights])
}

/// `residual + linear(input, weights)`.
pub fn linear_onto(residual: &Tensor, input: &Tensor, weights: &Tensor) -> Result<Tensor> {
    apply(Linear, [input, weights, residual])
}

struct Linear;

impl<const INPUTS: usize> Kernel<INPUTS> for Linear {
    fn plain(&self, inputs: [&Tensor; INPUTS]) -> Result<Tensor> {
        let (input, weights) = (inputs[0], inputs[1]);
        let ones = input.narrow(0, 0, 1)?.ones_like()?;
        let output = weights.matmul(&Tensor::cat(&[input, &ones], 0)?)?;
        inputs[2..].iter().try_fold(output, |sum, residual| sum + *residual)
    }

    fn forward(&self, level: Level, inputs: [Matrix; INPUTS]) -> MatrixBuf {
        let (input, weights) = (inputs[0], inputs[1]);
        let columns = input.width;
        let mut panels: Vec<_> = panels(input).collect();
        for (_, panel) in &mut panels {
            panel.values.resize(weights.width * panel.width, 1.0);
        }
        let mut output = match inputs.get(2) {
            Some(residual) => MatrixBuf { values: residual.values.to_vec(), width: columns },
            None => MatrixBuf::zeros(weights.height(), columns),
        };
        let blocks = output.values.par_chunks_mut(BLOCK_ROWS * columns).enumerate();
        blocks.for_each(|(index, block)| {
            let weights = weights.rows(index * BLOCK_ROWS, block.len() / columns);
            for (start, panel) in &panels {
                let product =
                    &mut [0.0; BLOCK_ROWS * PANEL_WIDTH][..weights.height() * panel.width];
                Precision::Exact.add_product(level, product, weights, panel.view());
                let rows = block.chunks_exact_mut(columns).zip(product.chunks_exact(panel.width));
                dispatch!(level, simd => for (row, part) in rows {
                    add_scaled(simd, &mut row[*start..][..panel.width], 1.0, part);
                });
            }
        });
        output
    }
}

#[cfg(test)]
mod tests {
    use embedsim_tensor::check::assert_forward_is_right;

    use super::*;
    use crate::ops::testing::random;

    #[test]
    fn matches_its_definition() -> Result<()> {
        for (height, depth, columns) in [(1, 1, 16), (47, 15, 48), (48, 17, 64), (101, 200, 144)] {
            let (input, weights) = (random(depth, columns, 1.0), random(height, depth + 1, 1.0));
            assert_forward_is_right(|| Linear, [&input, &weights])?;
            assert_forward_is_right(|| Linear, [&input, &weights, &random(height, columns, 1.0)])?;
        }
        Ok(())
    }
}
