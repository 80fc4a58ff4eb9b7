//! Holds a [`Kernel`] to its plain definition and to finite differences. For tests.

use candle_core::{Device, Result, Tensor, Var};
use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::kernel::apply_fused;
use crate::{Kernel, MatrixBuf};

/// Seeded values between -1 and 1.
pub fn random_matrix(height: usize, width: usize, seed: u64) -> MatrixBuf {
    let mut random = StdRng::seed_from_u64(seed);
    let values = (0..height * width).map(|_| random.random_range(-1.0..1.0)).collect();
    MatrixBuf { values, width }
}

/// Panics unless, on random inputs of these shapes and with every instruction set, the fused
/// result and gradients equal the plain ones, and the gradients equal finite differences.
pub fn assert_kernel_is_right<K: Kernel<INPUTS>, const INPUTS: usize>(
    kernel: impl Fn() -> K,
    shapes: [(usize, usize); INPUTS],
) -> Result<()> {
    let random =
        |(height, width), seed| random_matrix(height, width, seed).into_tensor(&Device::Cpu);
    let variables =
        (0..INPUTS).map(|index| Var::from_tensor(&random(shapes[index], index as u64)?));
    let variables = variables.collect::<Result<Vec<_>>>()?;
    let inputs: [&Tensor; INPUTS] = std::array::from_fn(|index| variables[index].as_tensor());

    let expected = kernel().plain(inputs)?;
    let weights = random(expected.dims2()?, 10)?;
    let weigh = |output: &Tensor| (output * &weights)?.sum_all();
    let expected_gradients = weigh(&expected)?.backward()?;

    for level in embedsim_simd::all_levels() {
        let output = apply_fused(kernel(), level, inputs)?;
        assert_close(&output, &expected)?;
        let gradients = weigh(&output)?.backward()?;
        for (index, input) in inputs.into_iter().enumerate() {
            let gradient = gradients.get(input).expect("a fused gradient");
            assert_close(gradient, expected_gradients.get(input).expect("a plain gradient"))?;

            // Along the gradient's own signs, the slope is large beside the rounding error.
            let step = (gradient.sign()? * 3e-4)?;
            let moved = |input: Tensor| {
                let inputs =
                    std::array::from_fn(
                        |other| if other == index { &input } else { inputs[other] },
                    );
                apply_fused(kernel(), level, inputs)
            };
            let change = (moved((input + &step)?)? - moved((input - &step)?)?)?;
            let measured = weigh(&change)?.to_scalar::<f32>()? / 2.0;
            let predicted = (gradient * step)?.sum_all()?.to_scalar::<f32>()?;
            assert!(
                (measured / predicted - 1.0).abs() < 0.02,
                "input {index}: {measured} against {predicted}"
            );
        }
    }
    Ok(())
}

/// Panics unless, on these inputs and with every instruction set, the fused result equals the
/// plain one. For kernels without gradients.
pub fn assert_forward_is_right<K: Kernel<INPUTS>, const INPUTS: usize>(
    kernel: impl Fn() -> K,
    inputs: [&Tensor; INPUTS],
) -> Result<()> {
    let expected = kernel().plain(inputs)?;
    embedsim_simd::all_levels()
        .into_iter()
        .try_for_each(|level| assert_close(&apply_fused(kernel(), level, inputs)?, &expected))
}

fn assert_close(found: &Tensor, expected: &Tensor) -> Result<()> {
    assert_eq!(found.dims(), expected.dims());
    let (found, expected) = (MatrixBuf::from_tensor(found)?, MatrixBuf::from_tensor(expected)?);
    let scale = expected.values.iter().fold(1e-3, |largest: f32, value| largest.max(value.abs()));
    for (found, expected) in found.values.iter().zip(&expected.values) {
        assert!((found - expected).abs() < 1e-4 * scale, "{found} against {expected}");
    }
    Ok(())
}
