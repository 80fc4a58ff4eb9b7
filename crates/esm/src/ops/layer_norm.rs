//! Layer normalisation.

use candle_core::{Result, Tensor};
use embedsim_tensor::lanes::{load, store};
use embedsim_tensor::{Kernel, LANES, Matrix, MatrixBuf, apply};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// Standardises each column, then applies each feature's gain and bias: a row of `weights`.
pub fn layer_norm(input: &Tensor, weights: &Tensor, epsilon: f32) -> Result<Tensor> {
    apply(LayerNorm { epsilon }, [input, weights])
}

struct LayerNorm {
    epsilon: f32,
}

impl Kernel<2> for LayerNorm {
    fn plain(&self, [input, weights]: [&Tensor; 2]) -> Result<Tensor> {
        let centred = input.broadcast_sub(&input.mean_keepdim(0)?)?;
        let deviation = (centred.sqr()?.mean_keepdim(0)? + f64::from(self.epsilon))?.sqrt()?;
        let (gain, bias) = (weights.narrow(1, 0, 1)?, weights.narrow(1, 1, 1)?);
        centred.broadcast_div(&deviation)?.broadcast_mul(&gain)?.broadcast_add(&bias)
    }

    fn forward(&self, level: Level, [input, weights]: [Matrix; 2]) -> MatrixBuf {
        let mut output = MatrixBuf::zeros_like(input);
        let features = input.height();
        dispatch!(level, simd => for group in 0..input.width / LANES {
            let (mut sum, mut squares) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
            for feature in 0..features {
                sum += load(simd, input.row(feature), group);
            }
            let mean = sum / features as f32;
            for feature in 0..features {
                let centred = load(simd, input.row(feature), group) - mean;
                squares = centred.mul_add(centred, squares);
            }
            let scale = f32x16::splat(simd, 1.0) / (squares / features as f32 + self.epsilon).sqrt();
            for feature in 0..features {
                let standard = (load(simd, input.row(feature), group) - mean) * scale;
                let (gain, bias) = (weights.row(feature)[0], weights.row(feature)[1]);
                store(output.row_mut(feature), group, standard.mul_add(gain, bias));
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
        for (features, columns, reach) in [(1, 16, 1.0), (17, 48, 0.001), (40, 32, 50.0)] {
            let inputs = [&random(features, columns, reach), &random(features, 2, 1.0)];
            assert_forward_is_right(|| LayerNorm { epsilon: 1e-5 }, inputs)?;
        }
        Ok(())
    }
}
