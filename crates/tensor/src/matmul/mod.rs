//! The matrix product, for the narrow matrices of a small network.
//!
//! General libraries first pack both operands, which at these sizes costs much of what it saves.
//! The exact one reads them in place, and sums each element in one order whatever the shapes, so a row's
//! result never depends on the rows beside it.

#[cfg(target_arch = "x86_64")]
mod bfloat16;
mod quantised;
mod tiles;

use fearless_simd::{Level, dispatch};
pub(crate) use quantised::has_fast_integers;
pub use quantised::{Columns, Rows};
use tiles::{Exact, Strided, panels};

use crate::{Matrix, MatrixBuf};

/// Terms summed in one sweep, so that the right operand's panel stays in the nearest cache.
const DEPTH_BLOCK: usize = 128;

/// How exactly factors are multiplied. Sums are always in single precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// In single precision.
    Exact,
    /// Rounded to bfloat16 on processors where that is twice as fast. Enough for training.
    Rounded,
}

impl Precision {
    /// Rounded while these weights are being trained, and exact otherwise.
    pub fn for_weights(weights: &candle_core::Tensor) -> Self {
        if weights.track_op() { Self::Rounded } else { Self::Exact }
    }

    /// `sum += left * right`. The width of `right` must be a multiple of [`LANES`](crate::LANES).
    pub fn add_product(self, level: Level, sum: &mut [f32], left: Matrix, right: Matrix) {
        assert_eq!(left.width, right.height());
        #[cfg(target_arch = "x86_64")]
        if let Some(rounder) = bfloat16::Rounder::new(self, level, left, right) {
            return rounder.add_product(sum, left, right);
        }
        dispatch!(level, simd => panels(simd, Exact, sum, Strided::rows(left), right));
    }

    /// `sum += transpose(left) * right`, with the same condition on `right`.
    pub fn add_transposed_product(
        self,
        level: Level,
        sum: &mut [f32],
        left: Matrix,
        right: Matrix,
    ) {
        assert_eq!(left.height(), right.height());
        #[cfg(target_arch = "x86_64")]
        if let Some(rounder) = bfloat16::Rounder::new(self, level, left, right) {
            return rounder.add_transposed_product(sum, left, right);
        }
        for (left, right) in left.blocks(DEPTH_BLOCK).zip(right.blocks(DEPTH_BLOCK)) {
            dispatch!(level, simd => panels(simd, Exact, sum, Strided::columns(left), right));
        }
    }

    /// `left * right`, on all cores when `left` is tall.
    pub fn product(self, level: Level, left: Matrix, right: Matrix) -> MatrixBuf {
        MatrixBuf::from_blocks(left.height(), right.width, |start, block| {
            self.add_product(level, block, left.rows(start, block.len() / right.width), right);
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::random_matrix;

    #[test]
    fn both_products_match_three_plain_loops() {
        let shapes = [
            (1, 1, 16),
            (5, 17, 32),
            (13, 15, 48),
            (25, 130, 80),
            (7, 300, 112),
            (16, 33, 64),
            (201, 64, 16),
            (32, 288, 96),
        ];
        for level in embedsim_simd::all_levels() {
            for (precision, tolerance) in [(Precision::Exact, 1e-6), (Precision::Rounded, 4e-3)] {
                shapes.into_iter().for_each(|shape| check(level, precision, shape, tolerance));
            }
        }
    }

    fn check(
        level: Level,
        precision: Precision,
        (height, depth, width): (usize, usize, usize),
        tolerance: f32,
    ) {
        let (left, right) = (random_matrix(height, depth, 1), random_matrix(depth, width, 2));
        let start = random_matrix(height, width, 3).values;
        let (mut direct, mut transposed) = (start.clone(), start.clone());
        precision.add_product(level, &mut direct, left.view(), right.view());
        precision.add_transposed_product(
            level,
            &mut transposed,
            left.view().transposed().view(),
            right.view(),
        );
        for (index, start) in start.into_iter().enumerate() {
            let (row, column) = (index / width, index % width);
            let terms =
                (0..depth).map(|k| left.values[row * depth + k] * right.values[k * width + column]);
            let expected = start + terms.sum::<f32>();
            for found in [direct[index], transposed[index]] {
                assert!(
                    (found - expected).abs() < tolerance * (depth as f32).sqrt(),
                    "{found} against {expected}"
                );
            }
        }
    }

    #[test]
    fn no_rows_give_no_rows() {
        let (left, right) = (random_matrix(0, 16, 1), random_matrix(16, 16, 2));
        assert!(
            Precision::Exact
                .product(embedsim_simd::level(), left.view(), right.view())
                .values
                .is_empty()
        );
    }
}
