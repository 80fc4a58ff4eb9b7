//! The linear map.

use candle_core::{Result, Tensor};
use fearless_simd::{Level, dispatch};

use crate::lanes::add_scaled;
use crate::{Kernel, Matrix, MatrixBuf, Precision, apply};

/// `input * weights`. If `weights` has one row more than `input` has columns, that row is a bias.
pub fn linear(input: &Tensor, weights: &Tensor) -> Result<Tensor> {
    apply(Linear(Precision::for_weights(weights)), [input, weights])
}

/// `residual + linear(input, weights)`.
pub fn linear_onto(residual: &Tensor, input: &Tensor, weights: &Tensor) -> Result<Tensor> {
    apply(Linear(Precision::for_weights(weights)), [input, weights, residual])
}

struct Linear(Precision);

impl<const INPUTS: usize> Kernel<INPUTS> for Linear {
    fn plain(&self, inputs: [&Tensor; INPUTS]) -> Result<Tensor> {
        let (input, weights) = (inputs[0], inputs[1]);
        let depth = input.dim(1)?;
        let mut output = input.matmul(&weights.narrow(0, 0, depth)?)?;
        if weights.dim(0)? > depth {
            output = output.broadcast_add(&weights.narrow(0, depth, 1)?)?;
        }
        inputs[2..].iter().try_fold(output, |sum, residual| sum + *residual)
    }

    fn forward(&self, level: Level, inputs: [Matrix; INPUTS]) -> MatrixBuf {
        let (input, weights) = (inputs[0], inputs[1]);
        let bias = &weights.values[input.width * weights.width..];
        MatrixBuf::from_blocks(input.height(), weights.width, |start, block| {
            let count = block.len() / weights.width;
            if let Some(residual) = inputs.get(2) {
                block.copy_from_slice(residual.rows(start, count).values);
            }
            if !bias.is_empty() {
                dispatch!(level, simd => for row in block.chunks_exact_mut(weights.width) {
                    add_scaled(simd, row, 1.0, bias);
                });
            }
            self.0.add_product(
                level,
                block,
                input.rows(start, count),
                weights.rows(0, input.width),
            );
        })
    }

    fn backward(
        &self,
        level: Level,
        inputs: [Matrix; INPUTS],
        gradient: Matrix,
    ) -> [MatrixBuf; INPUTS] {
        let (input, weights) = (inputs[0], inputs[1]);
        std::array::from_fn(|index| match index {
            0 => self.0.product(level, gradient, weights.rows(0, input.width).transposed().view()),
            1 => {
                let mut of_weights = MatrixBuf::zeros_like(weights);
                let (of_factors, of_bias) =
                    of_weights.values.split_at_mut(input.width * weights.width);
                self.0.add_transposed_product(level, of_factors, input, gradient);
                dispatch!(level, simd => for row in gradient.values.chunks_exact(gradient.width) {
                    add_scaled(simd, of_bias, 1.0, row);
                });
                of_weights
            }
            _ => MatrixBuf { values: gradient.values.to_vec(), width: gradient.width },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::assert_kernel_is_right;

    #[test]
    fn is_right_with_and_without_bias_and_residual() -> Result<()> {
        assert_kernel_is_right(|| Linear(Precision::Exact), [(1, 16), (16, 16)])?;
        assert_kernel_is_right(|| Linear(Precision::Exact), [(17, 32), (33, 80)])?;
        assert_kernel_is_right(|| Linear(Precision::Exact), [(800, 16), (17, 48), (800, 48)])
    }
}
