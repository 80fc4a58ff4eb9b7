//! The one way from scalars to vector features: scaling them.

use candle_core::{Result, Tensor};
use embedsim_tensor::lanes::{add_to, load, sigmoid, store};
use embedsim_tensor::{Kernel, Matrix, MatrixBuf, apply};
use fearless_simd::{Level, dispatch, prelude::*};

use super::VECTORS;

/// `vectors + update * sigmoid(gates)`, where a residue's three axes share its row of `gates`.
pub fn add_gated(vectors: &Tensor, update: &Tensor, gates: &Tensor) -> Result<Tensor> {
    apply(Gate, [vectors, update, gates])
}

struct Gate;

impl Kernel<3> for Gate {
    fn plain(&self, [vectors, update, gates]: [&Tensor; 3]) -> Result<Tensor> {
        let openings = (gates / 2.0)?.tanh()?.affine(0.5, 0.5)?.unsqueeze(1)?;
        vectors
            + update
                .reshape(((), 3, VECTORS))?
                .broadcast_mul(&openings)?
                .reshape(vectors.shape())?
    }

    fn forward(&self, level: Level, [vectors, update, gates]: [Matrix; 3]) -> MatrixBuf {
        let mut output = MatrixBuf::zeros_like(vectors);
        dispatch!(level, simd => for residue in 0..gates.height() {
            let opening = sigmoid(load(simd, gates.values, residue));
            for row in 3 * residue..3 * residue + 3 {
                let sum = load(simd, update.values, row).mul_add(opening, load(simd, vectors.values, row));
                store(&mut output.values, row, sum);
            }
        });
        output
    }

    fn backward(
        &self,
        level: Level,
        [_, update, gates]: [Matrix; 3],
        gradient: Matrix,
    ) -> [MatrixBuf; 3] {
        let (mut of_update, mut of_gates) =
            (MatrixBuf::zeros_like(update), MatrixBuf::zeros_like(gates));
        dispatch!(level, simd => for residue in 0..gates.height() {
            let opening = sigmoid(load(simd, gates.values, residue));
            let slope = opening - opening * opening;
            for row in 3 * residue..3 * residue + 3 {
                let of_sum = load(simd, gradient.values, row);
                store(&mut of_update.values, row, of_sum * opening);
                add_to(&mut of_gates.values, residue, of_sum * load(simd, update.values, row) * slope);
            }
        });
        [MatrixBuf { values: gradient.values.to_vec(), width: VECTORS }, of_update, of_gates]
    }
}

#[cfg(test)]
mod tests {
    use embedsim_tensor::check::assert_kernel_is_right;

    use super::*;

    #[test]
    fn is_right() -> Result<()> {
        assert_kernel_is_right(|| Gate, [(21, VECTORS), (21, VECTORS), (7, VECTORS)])
    }
}
