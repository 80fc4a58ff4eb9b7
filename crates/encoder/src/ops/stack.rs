//! Gathers the vector features that a layer mixes.

use std::sync::Arc;

use candle_core::{Result, Tensor};
use embedsim_tensor::lanes::{add_scaled, load, store};
use embedsim_tensor::{Kernel, Matrix, MatrixBuf, apply};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::{VECTORS, at_neighbours, sum_over_edges};
use crate::graph::Graph;

/// `[3N, 3V]`: each residue's own `vectors`, the vector part of its `messages`, and the mean of
/// its neighbours' vectors.
pub fn stack_vectors(graph: &Arc<Graph>, vectors: &Tensor, messages: &Tensor) -> Result<Tensor> {
    apply(Stack(graph.clone()), [vectors, messages])
}

struct Stack(Arc<Graph>);

/// All three axes of a residue's vectors in one row.
fn by_residue(vectors: Matrix) -> Matrix {
    Matrix { values: vectors.values, width: 3 * vectors.width }
}

impl Kernel<2> for Stack {
    fn plain(&self, [vectors, messages]: [&Tensor; 2]) -> Result<Tensor> {
        let pull = messages.narrow(1, messages.dim(1)? - 3 * VECTORS, 3 * VECTORS)?;
        let theirs = at_neighbours(&self.0, &vectors.reshape(((), 3 * VECTORS))?)?;
        let nearby = sum_over_edges(&self.0, &theirs, |edge| edge.weight)?;
        Tensor::cat(
            &[vectors, &pull.reshape(vectors.shape())?, &nearby.reshape(vectors.shape())?],
            1,
        )
    }

    fn forward(&self, level: Level, [vectors, messages]: [Matrix; 2]) -> MatrixBuf {
        let mut output = MatrixBuf::zeros(vectors.height(), 3 * VECTORS);
        let vectors = vectors.values.as_chunks::<{ 3 * VECTORS }>().0;
        dispatch!(level, simd => for (residue, edges) in self.0.edges.iter().enumerate() {
            let mut nearby = [f32x16::splat(simd, 0.0); 3];
            for edge in edges {
                for (axis, sum) in nearby.iter_mut().enumerate() {
                    *sum = load(simd, &vectors[edge.to as usize], axis).mul_add(edge.weight, *sum);
                }
            }
            let pull = &messages.row(residue)[messages.width - 3 * VECTORS..];
            for (axis, nearby) in nearby.into_iter().enumerate() {
                let row = output.row_mut(3 * residue + axis);
                store(row, 0, load(simd, &vectors[residue], axis));
                store(row, 1, load(simd, pull, axis));
                store(row, 2, nearby);
            }
        });
        output
    }

    fn backward(
        &self,
        level: Level,
        [vectors, messages]: [Matrix; 2],
        gradient: Matrix,
    ) -> [MatrixBuf; 2] {
        let (mut of_vectors, mut of_messages) =
            (MatrixBuf::zeros_like(vectors), MatrixBuf::zeros_like(messages));
        let (gradient, pull_start) = (by_residue(gradient), messages.width - 3 * VECTORS);
        let each = of_vectors.values.as_chunks_mut::<{ 3 * VECTORS }>().0;
        dispatch!(level, simd => for (residue, edges) in self.0.edges.iter().enumerate() {
            let [mut of_own, mut of_nearby] = [[0.0; 3 * VECTORS]; 2];
            let of_pull = &mut of_messages.row_mut(residue)[pull_start..];
            for axis in 0..3 {
                store(&mut of_own, axis, load(simd, gradient.row(residue), 3 * axis));
                store(of_pull, axis, load(simd, gradient.row(residue), 3 * axis + 1));
                store(&mut of_nearby, axis, load(simd, gradient.row(residue), 3 * axis + 2));
            }
            add_scaled(simd, &mut each[residue], 1.0, &of_own);
            for edge in edges {
                add_scaled(simd, &mut each[edge.to as usize], edge.weight, &of_nearby);
            }
        });
        [of_vectors, of_messages]
    }
}

#[cfg(test)]
mod tests {
    use embedsim_tensor::check::assert_kernel_is_right;

    use super::*;
    use crate::graph::random_graph;

    #[test]
    fn is_right() -> Result<()> {
        let graph = random_graph(&[1, 16, 23]);
        assert_kernel_is_right(|| Stack(graph.clone()), [(120, VECTORS), (40, 32 + 3 * VECTORS)])
    }
}
