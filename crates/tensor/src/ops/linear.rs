//! The linear map.

use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor};
use fearless_simd::{Level, dispatch};

use crate::lanes::add_scaled;
use crate::matmul::has_fast_integers;
use crate::{Columns, Kernel, Matrix, MatrixBuf, Precision, Rows, apply};

/// `input * weights`. If `weights` has one row more than `input` has columns, that row is a bias.
pub fn linear(input: &Tensor, weights: &Tensor) -> Result<Tensor> {
    LinearMap::new(weights.clone()).of(input)
}

/// `residual + linear(input, weights)`.
pub fn linear_onto(residual: &Tensor, input: &Tensor, weights: &Tensor) -> Result<Tensor> {
    LinearMap::new(weights.clone()).onto(residual, input)
}

/// The weights of a linear map, and the way that the CPU multiplies by them.
#[derive(Clone)]
pub struct LinearMap {
    /// As [`linear`] takes them.
    pub weights: Tensor,

    /// Only frozen weights have this. It is filled when they are first used.
    quantised: Option<Arc<OnceLock<Columns>>>,
}

impl LinearMap {
    /// Weights that may be variables.
    pub fn new(weights: Tensor) -> Self {
        Self { weights, quantised: None }
    }

    /// Weights that never change, and are quantised for speed.
    pub fn frozen(weights: Tensor) -> Self {
        Self { weights, quantised: Some(Arc::default()) }
    }

    /// That of its products in floats.
    pub fn precision(&self) -> Precision {
        Precision::for_weights(&self.weights)
    }

    /// [`linear`] with these weights.
    pub fn of(&self, input: &Tensor) -> Result<Tensor> {
        apply(Linear(self.clone()), [input, &self.weights])
    }

    /// [`linear_onto`] with these weights.
    pub fn onto(&self, residual: &Tensor, input: &Tensor) -> Result<Tensor> {
        apply(Linear(self.clone()), [input, &self.weights, residual])
    }

    /// For a kernel that has been given the `weights`: their quantised form, if they are frozen
    /// and that is faster.
    pub fn columns(&self, level: Level, weights: Matrix, depth: usize) -> Option<&Columns> {
        let quantised = self.quantised.as_ref().filter(|_| has_fast_integers(level))?;
        Some(quantised.get_or_init(|| Columns::of_weights(level, weights, depth)))
    }
}

struct Linear(LinearMap);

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
        let columns = self.0.columns(level, weights, input.width);
        MatrixBuf::from_blocks(input.height(), weights.width, |start, block| {
            let count = block.len() / weights.width;
            if let Some(columns) = columns {
                columns.multiply(&Rows::new(level, input.rows(start, count)), 0..count, block);
                if let Some(residual) = inputs.get(2) {
                    let residual = residual.rows(start, count).values;
                    dispatch!(level, simd => add_scaled(simd, block, 1.0, residual));
                }
                return;
            }
            if let Some(residual) = inputs.get(2) {
                block.copy_from_slice(residual.rows(start, count).values);
            }
            if !bias.is_empty() {
                dispatch!(level, simd => for row in block.chunks_exact_mut(weights.width) {
                    add_scaled(simd, row, 1.0, bias);
                });
            }
            self.0.precision().add_product(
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
            0 => self.0.precision().product(
                level,
                gradient,
                weights.rows(0, input.width).transposed().view(),
            ),
            1 => {
                let mut of_weights = MatrixBuf::zeros_like(weights);
                let (of_factors, of_bias) =
                    of_weights.values.split_at_mut(input.width * weights.width);
                self.0.precision().add_transposed_product(level, of_factors, input, gradient);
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
    use candle_core::Device;

    use super::*;
    use crate::check::{assert_forward_is_right, assert_kernel_is_right, random_matrix};

    fn exact() -> Linear {
        Linear(LinearMap::new(Tensor::new(0f32, &Device::Cpu).unwrap()))
    }

    #[test]
    fn frozen_weights_give_nearly_the_same() -> Result<()> {
        let random = |height, width| random_matrix(height, width, 1).into_tensor(&Device::Cpu);
        let (input, weights, residual) = (random(800, 32)?, random(33, 48)?, random(800, 48)?);
        let frozen = || Linear(LinearMap::frozen(weights.clone()));
        assert_forward_is_right(frozen, [&input, &weights])?;
        assert_forward_is_right(frozen, [&input, &weights, &residual])
    }

    #[test]
    fn is_right_with_and_without_bias_and_residual() -> Result<()> {
        assert_kernel_is_right(exact, [(1, 16), (16, 16)])?;
        assert_kernel_is_right(exact, [(17, 32), (33, 80)])?;
        assert_kernel_is_right(exact, [(800, 16), (17, 48), (800, 48)])
    }
}
