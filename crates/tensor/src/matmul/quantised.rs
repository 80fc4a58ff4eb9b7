//! Products in 16-bit integers, which AVX2 and AVX-512 multiply twice as fast as floats.
//!
//! Each vector is scaled to a length of 32,767 and rounded. No sum of products can then leave 32
//! bits, and a vector keeps about four digits. Two integers share the bits of one `f32`, so the
//! tiles of the exact product serve unchanged. Other processors gain nothing, and keep their floats.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, i16x16, i16x32, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::tiles::{Exact, MultiplyAdd, Strided, panels};
use crate::lanes::{LANES, dot, load};
use crate::{Matrix, MatrixBuf};

const LENGTH: f32 = i16::MAX as f32;
/// Adding this to a small float rounds it, and leaves the integer in the low bits.
const ROUNDER: f32 = (3 << 22) as f32;

#[inline(always)]
pub(crate) fn has_fast_integers(level: Level) -> bool {
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) | Level::Avx512(_) => true,
        _ => false,
    }
}

/// The left operand of a quantised product.
pub struct Rows {
    level: Level,
    words: MatrixBuf,
    /// What one step of each row's integers stands for.
    steps: Vec<f32>,
}

impl Rows {
    /// The rows of a matrix, whose width must be a multiple of [`LANES`].
    pub fn new(level: Level, matrix: Matrix) -> Self {
        let mut lengths = vec![0.0; matrix.height()];
        dispatch!(level, simd => measure(simd, matrix, &mut lengths));
        Self::with_lengths(level, matrix, lengths)
    }

    /// The same for rows of unit length. Multiples of 1/32,767 lose nothing.
    pub fn of_unit_length(level: Level, matrix: Matrix) -> Self {
        debug_assert!(!matrix.values.iter().any(|value| value.abs() > 1.0 + 0.4 / LENGTH));
        Self::with_lengths(level, matrix, vec![1.0; matrix.height()])
    }

    fn with_lengths(level: Level, matrix: Matrix, mut steps: Vec<f32>) -> Self {
        assert!(matrix.width.is_multiple_of(LANES), "a width of {} is not whole", matrix.width);
        if !has_fast_integers(level) {
            let words = MatrixBuf { values: matrix.values.to_vec(), width: matrix.width };
            return Self { level, words, steps };
        }
        let mut words = MatrixBuf::zeros(matrix.height(), matrix.width / 2);
        let integers = bytemuck::cast_slice_mut(&mut words.values);
        dispatch!(level, simd => round(simd, matrix, &mut steps, integers));
        Self { level, words, steps }
    }
}

#[simd]
fn measure<S: Simd>(simd: S, matrix: Matrix, lengths: &mut [f32]) {
    for (row, square) in matrix.values.chunks_exact(matrix.width).zip(&mut *lengths) {
        *square = dot(simd, row, row);
    }
    for length in lengths {
        *length = length.sqrt();
    }
}

/// Writes the integers, and turns each row's length into its step.
#[simd]
fn round<S: Simd>(simd: S, matrix: Matrix, steps: &mut [f32], integers: &mut [i16]) {
    let rows = matrix.values.chunks_exact(matrix.width);
    for ((row, integers), step) in rows.zip(integers.chunks_exact_mut(matrix.width)).zip(steps) {
        // A row of zeros gives nonsense here, which its step of zero cancels.
        let scale = LENGTH / *step;
        *step *= LENGTH.recip();
        for (values, integers) in row.as_chunks().0.iter().zip(integers.as_chunks_mut().0) {
            let rounded = f32x16::load_array_ref(simd, values).mul_add(scale, ROUNDER);
            let (low, high) = rounded.bitcast::<i32x16<S>>().split();
            let narrow: i16x16<S> = low.narrow(high);
            *integers = narrow.to_array();
        }
    }
}

/// The right operand of a quantised product.
pub struct Columns {
    level: Level,
    words: MatrixBuf,
    steps: Vec<f32>,
    bias: Vec<f32>,
}

impl Columns {
    /// A column for each of these rows, of which there must be a multiple of [`LANES`].
    pub fn new(Rows { level, words, steps }: Rows) -> Self {
        Self { level, words: words.view().transposed(), bias: vec![0.0; steps.len()], steps }
    }

    /// The first `depth` rows of `weights`. One more row is a bias, which each product then has.
    pub fn of_weights(level: Level, weights: Matrix, depth: usize) -> Self {
        let mut columns = Self::new(Rows::new(level, weights.rows(0, depth).transposed().view()));
        if weights.height() > depth {
            columns.bias.copy_from_slice(weights.row(depth));
        }
        columns
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.words.width
    }

    /// Replaces `product` with that of these `rows` of `left`, which was made at the same level.
    pub fn multiply(&self, left: &Rows, rows: Range<usize>, product: &mut [f32]) {
        assert_eq!(left.words.width, self.words.view().height());
        assert_eq!(product.len(), rows.len() * self.width());

        let words = Strided::rows(left.words.view().rows(rows.start, rows.len()));
        let scaled = Scaled { rows: &left.steps[rows], columns: &self.steps, bias: &self.bias };
        dispatch!(self.level, simd => panels(simd, scaled, product, words, self.words.view()));
    }
}

#[derive(Clone, Copy)]
struct Scaled<'a> {
    rows: &'a [f32],
    columns: &'a [f32],
    bias: &'a [f32],
}

impl<S: Simd> MultiplyAdd<S> for Scaled<'_> {
    #[inline(always)]
    fn start(self, before: f32x16<S>) -> f32x16<S> {
        f32x16::splat(before.simd, 0.0)
    }

    #[inline(always)]
    fn multiply_add(self, left: f32, right: f32x16<S>, sum: f32x16<S>) -> f32x16<S> {
        let simd = right.simd;
        if !has_fast_integers(simd.level()) {
            return Exact.multiply_add(left, right, sum);
        }
        let left = i32x16::splat(simd, left.to_bits().cast_signed());
        let sum: i32x16<S> = sum.bitcast();
        #[cfg(target_arch = "x86_64")]
        if let Level::Avx512(avx512) = simd.level() {
            let [sum, left, right] = [sum, left, right.bitcast()].map(i32x16::to_array);
            return i32x16::load_array(simd, add_products(avx512, sum, left, right)).bitcast();
        }
        let products =
            left.bitcast::<i16x32<S>>().pairwise_dot_product(right.bitcast::<i16x32<S>>());
        (products + sum).bitcast()
    }

    #[inline(always)]
    fn finish(self, total: f32x16<S>, row: usize, group: usize) -> f32x16<S> {
        let (simd, bias) = (total.simd, load(total.simd, self.bias, group));
        if !has_fast_integers(simd.level()) {
            return total + bias;
        }
        let steps = load(simd, self.columns, group) * self.rows[row];
        total.bitcast::<i32x16<S>>().to_float::<f32x16<S>>().mul_add(steps, bias)
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// No sum saturates, but the compiler splits the wrapping form into two instructions.
    #[inline(always)]
    fn add_products(
        avx512: Avx512,
        sum: [i32; 16],
        left: [i32; 16],
        right: [i32; 16],
    ) -> [i32; 16] {
        let vector = |values| i32x16::load_array(avx512, values).into();
        let sum = std::arch::x86_64::_mm512_dpwssds_epi32(vector(sum), vector(left), vector(right));
        i32x16::simd_from(avx512, sum).to_array()
    }
);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::random_matrix;

    fn product(level: Level, left: &MatrixBuf, right: &MatrixBuf) -> Vec<f32> {
        let (height, columns) =
            (left.view().height(), Columns::of_weights(level, right.view(), left.width));
        let mut product = vec![f32::NAN; height * right.width];
        columns.multiply(&Rows::new(level, left.view()), 0..height, &mut product);
        product
    }

    #[test]
    fn matches_three_plain_loops_to_a_share_of_the_lengths() {
        for (height, depth, width) in [(1, 16, 16), (13, 48, 48), (25, 224, 80), (7, 4096, 112)] {
            let (mut left, right) =
                (random_matrix(height, depth, 1), random_matrix(depth + 1, width, 2));
            // Each row has a scale of its own, and one is all zeros.
            let size = |row: usize| if row == 3 { 0.0 } else { 30f32.powi(row as i32 % 5 - 2) };
            (0..height).for_each(|row| left.row_mut(row).iter_mut().for_each(|x| *x *= size(row)));
            for level in embedsim_simd::all_levels() {
                for (index, found) in product(level, &left, &right).into_iter().enumerate() {
                    let (row, column) = (index / width, index % width);
                    let weight = |term: usize| right.view().row(term)[column];
                    let terms = (0..depth).map(|term| left.view().row(row)[term] * weight(term));
                    let expected = terms.sum::<f32>() + weight(depth);
                    let lengths = size(row) * depth as f32 / 3.0;
                    assert!(
                        (found - expected).abs() < 1e-4 * lengths + 1e-6,
                        "{found} against {expected}"
                    );
                }
            }
        }
    }

    #[test]
    fn the_largest_sums_do_not_overflow() {
        for (depth, filled) in [(16, 1), (16, 2), (4096, 4096)] {
            let mut left = MatrixBuf::zeros(16, depth);
            for row in 0..16 {
                left.row_mut(row)[..filled].fill(if row % 2 == 0 { 3.0 } else { -3.0 });
            }
            for level in embedsim_simd::all_levels() {
                let found = product(level, &left, &left.view().transposed());
                for (found, expected) in found.into_iter().zip([9.0, -9.0]) {
                    assert!((found / filled as f32 - expected).abs() < 1e-3, "{found}");
                }
            }
        }
    }

    #[test]
    fn what_is_not_a_number_stays_so() {
        let mut left = random_matrix(2, 32, 1);
        left.values[5] = f32::NAN;
        for level in embedsim_simd::all_levels() {
            let found = product(level, &left, &random_matrix(32, 16, 2));
            assert!(
                found[..16].iter().all(|x| x.is_nan()) && found[16..].iter().all(|x| x.is_finite())
            );
        }
    }
}
