//! Element-wise nonlinearities.

use candle_core::{Result, Tensor};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use crate::lanes::{LANES, load, sigmoid, store};
use crate::{Kernel, Matrix, MatrixBuf, apply};

/// `max(x, 0)`.
pub fn relu(input: &Tensor) -> Result<Tensor> {
    apply(Activation::Relu, [input])
}

/// `x * sigmoid(x)`.
pub fn silu(input: &Tensor) -> Result<Tensor> {
    apply(Activation::Silu, [input])
}

#[derive(Clone, Copy)]
enum Activation {
    Relu,
    Silu,
}

impl Activation {
    #[inline(always)]
    fn value_and_slope<S: Simd>(self, x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
        match self {
            Self::Relu => {
                let (zero, one) = (f32x16::splat(x.simd, 0.0), f32x16::splat(x.simd, 1.0));
                // Written so that a NaN passes through, to stop the training that made it.
                (x.simd_lt(zero).select(zero, x), x.simd_gt(zero).select(one, zero))
            }
            Self::Silu => {
                let gate = sigmoid(x);
                let value = x * gate;
                (value, gate + value - value * gate)
            }
        }
    }
}

impl Kernel<1> for Activation {
    fn plain(&self, [input]: [&Tensor; 1]) -> Result<Tensor> {
        match self {
            Self::Relu => input.relu(),
            Self::Silu => input.silu(),
        }
    }

    fn forward(&self, level: Level, [input]: [Matrix; 1]) -> MatrixBuf {
        MatrixBuf::from_blocks(input.height(), input.width, |start, block| {
            let values = &input.values[start * input.width..][..block.len()];
            dispatch!(level, simd => for group in 0..block.len() / LANES {
                store(block, group, self.value_and_slope(load(simd, values, group)).0);
            });
        })
    }

    fn backward(&self, level: Level, [input]: [Matrix; 1], gradient: Matrix) -> [MatrixBuf; 1] {
        let mut of_input = MatrixBuf::zeros_like(input);
        let output = &mut of_input.values[..];
        dispatch!(level, simd => for group in 0..output.len() / LANES {
            let slope = self.value_and_slope(load(simd, input.values, group)).1;
            store(output, group, slope * load(simd, gradient.values, group));
        });
        [of_input]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::assert_kernel_is_right;

    #[test]
    fn both_are_right() -> Result<()> {
        assert_kernel_is_right(|| Activation::Relu, [(17, 48)])?;
        assert_kernel_is_right(|| Activation::Silu, [(801, 16)])
    }

    #[test]
    fn silu_holds_at_extremes() -> Result<()> {
        let input = Tensor::new(&[[-1e6f32; 16], [1e6; 16]], &candle_core::Device::Cpu)?;
        let output = silu(&input)?.to_vec2::<f32>()?;
        assert!(output[0][0].abs() < 1e-9 && output[1][0] == 1e6);
        Ok(())
    }
}
