//! The Gaussian error linear unit.

use candle_core::{Result, Tensor};
use embedsim_tensor::lanes::{exp, load, store};
use embedsim_tensor::{Kernel, LANES, Matrix, MatrixBuf, apply};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

/// `x` times the normal distribution function at `x`: the exact form, not the one with `tanh`.
pub fn gelu(input: &Tensor) -> Result<Tensor> {
    apply(Gelu, [input])
}

struct Gelu;

impl Kernel<1> for Gelu {
    fn plain(&self, [input]: [&Tensor; 1]) -> Result<Tensor> {
        input.gelu_erf()
    }

    fn forward(&self, level: Level, [input]: [Matrix; 1]) -> MatrixBuf {
        let mut output = MatrixBuf::zeros_like(input);
        dispatch!(level, simd => for group in 0..input.values.len() / LANES {
            let x = load(simd, input.values, group);
            let size = x.abs();
            store(&mut output.values, group, x.max(0.0) - size * normal_tail(size));
        });
        output
    }
}

/// The chance that a normal variable exceeds `x`, for `x >= 0`, by Abramowitz and Stegun's formula
/// 7.1.26 for the error function.
#[inline(always)]
fn normal_tail<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let z = x * std::f32::consts::FRAC_1_SQRT_2;
    let t = f32x16::splat(x.simd, 1.0) / z.mul_add(0.327_591_1, 1.0);
    let mut series = f32x16::splat(x.simd, 1.061_405_4);
    for coefficient in [-1.453_152_1, 1.421_413_8, -0.284_496_72, 0.254_829_6] {
        series = series.mul_add(t, coefficient);
    }
    series * t * exp(-z * z) * 0.5
}

#[cfg(test)]
mod tests {
    use embedsim_tensor::check::assert_forward_is_right;

    use super::*;
    use crate::ops::testing::random;

    #[test]
    fn matches_its_definition() -> Result<()> {
        for reach in [0.01, 1.0, 4.0, 100.0] {
            assert_forward_is_right(|| Gelu, [&random(9, 48, reach)])?;
        }
        Ok(())
    }
}
