//! The one way from vector features to scalars: through what a rotation leaves alone.

use std::sync::Arc;

use candle_core::{Result, Tensor};
use embedsim_tensor::lanes::{load, store};
use embedsim_tensor::{Kernel, Matrix, MatrixBuf, apply};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::{VECTORS, rows_to_tensor};
use crate::graph::Graph;

/// Keeps the gradient of a length finite at zero.
const EPSILON: f32 = 1e-4;

/// `[N, S + M + 4V]`: the `scalars`, the scalar part of the `messages`, the lengths of the
/// `vectors`, and their components along each axis of the residue's frame.
pub fn invariants(
    graph: &Arc<Graph>,
    scalars: &Tensor,
    messages: &Tensor,
    vectors: &Tensor,
) -> Result<Tensor> {
    apply(Invariants(graph.clone()), [scalars, messages, vectors])
}

struct Invariants(Arc<Graph>);

/// One residue's x, y and z, and the lengths.
#[inline(always)]
fn components<S: Simd>(simd: S, vectors: Matrix, residue: usize) -> ([f32x16<S>; 3], f32x16<S>) {
    let values = &vectors.values[3 * VECTORS * residue..][..3 * VECTORS];
    let (x, y, z) = (load(simd, values, 0), load(simd, values, 1), load(simd, values, 2));
    ([x, y, z], (x * x + y * y + z * z + EPSILON).sqrt())
}

impl Kernel<3> for Invariants {
    fn plain(&self, [scalars, messages, vectors]: [&Tensor; 3]) -> Result<Tensor> {
        let vectors = vectors.reshape(((), 3, VECTORS))?;
        let lengths = (vectors.sqr()?.sum(1)? + f64::from(EPSILON))?.sqrt()?;
        let frames =
            rows_to_tensor(self.0.frames.as_flattened(), vectors.device())?.reshape(((), 3, 3))?;
        let in_frame = frames.matmul(&vectors)?.flatten_from(1)?;
        let mean = messages.narrow(1, 0, messages.dim(1)? - 3 * VECTORS)?;
        Tensor::cat(&[scalars, &mean, &lengths, &in_frame], 1)
    }

    fn forward(&self, level: Level, [scalars, messages, vectors]: [Matrix; 3]) -> MatrixBuf {
        let mean_width = messages.width - 3 * VECTORS;
        let mut output =
            MatrixBuf::zeros(scalars.height(), scalars.width + mean_width + 4 * VECTORS);
        dispatch!(level, simd => for (residue, frame) in self.0.frames.iter().enumerate() {
            let (copied, measured) = output.row_mut(residue).split_at_mut(scalars.width + mean_width);
            copied[..scalars.width].copy_from_slice(scalars.row(residue));
            copied[scalars.width..].copy_from_slice(&messages.row(residue)[..mean_width]);
            let ([x, y, z], lengths) = components(simd, vectors, residue);
            store(measured, 0, lengths);
            for (index, axis) in frame.iter().enumerate() {
                store(measured, 1 + index, x * axis[0] + y * axis[1] + z * axis[2]);
            }
        });
        output
    }

    fn backward(&self, level: Level, inputs: [Matrix; 3], gradient: Matrix) -> [MatrixBuf; 3] {
        let [scalars, messages, vectors] = inputs;
        let [mut of_scalars, mut of_messages, mut of_vectors] = inputs.map(MatrixBuf::zeros_like);
        let mean_width = messages.width - 3 * VECTORS;
        dispatch!(level, simd => for (residue, frame) in self.0.frames.iter().enumerate() {
            let (copied, measured) = gradient.row(residue).split_at(scalars.width + mean_width);
            of_scalars.row_mut(residue).copy_from_slice(&copied[..scalars.width]);
            of_messages.row_mut(residue)[..mean_width].copy_from_slice(&copied[scalars.width..]);
            let (components, lengths) = components(simd, vectors, residue);
            let per_length = load(simd, measured, 0) / lengths;
            for (component, values) in components.into_iter().enumerate() {
                let mut sum = values * per_length;
                for (index, axis) in frame.iter().enumerate() {
                    sum = load(simd, measured, 1 + index).mul_add(axis[component], sum);
                }
                store(&mut of_vectors.values, 3 * residue + component, sum);
            }
        });
        [of_scalars, of_messages, of_vectors]
    }
}

#[cfg(test)]
mod tests {
    use embedsim_tensor::check::assert_kernel_is_right;

    use super::*;
    use crate::graph::random_graph;

    #[test]
    fn is_right() -> Result<()> {
        let graph = random_graph(&[1, 19]);
        assert_kernel_is_right(
            || Invariants(graph.clone()),
            [(20, 32), (20, 16 + 3 * VECTORS), (60, VECTORS)],
        )
    }
}
