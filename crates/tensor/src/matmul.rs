//! The matrix product, for the narrow matrices of a small network.
//!
//! General libraries first pack both operands, which at these sizes costs much of what it saves.
//! This one reads them in place, and sums each element in one order whatever the shapes, so a row's
//! result never depends on the rows beside it.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::lanes::{LANES, load, store};
use crate::{Matrix, MatrixBuf};

/// Terms summed in one sweep, so that the right operand's panel stays in the nearest cache.
const DEPTH_BLOCK: usize = 128;

/// `sum += left * right`. The width of `right` must be a multiple of [`LANES`].
pub fn add_product(level: Level, sum: &mut [f32], left: Matrix, right: Matrix) {
    assert_eq!(left.width, right.height());
    let left = Strided { values: left.values, row_step: left.width, depth_step: 1 };
    dispatch!(level, simd => panels(simd, sum, left, right));
}

/// `sum += transpose(left) * right`. The width of `right` must be a multiple of [`LANES`].
pub fn add_transposed_product(level: Level, sum: &mut [f32], left: Matrix, right: Matrix) {
    assert_eq!(left.height(), right.height());
    for start in (0..left.height()).step_by(DEPTH_BLOCK) {
        let count = DEPTH_BLOCK.min(left.height() - start);
        let block =
            Strided { values: left.rows(start, count).values, row_step: 1, depth_step: left.width };
        dispatch!(level, simd => panels(simd, sum, block, right.rows(start, count)));
    }
}

/// `left * right`, on all cores when `left` is tall.
pub fn product(level: Level, left: Matrix, right: Matrix) -> MatrixBuf {
    MatrixBuf::from_blocks(left.height(), right.width, |start, block| {
        add_product(level, block, left.rows(start, block.len() / right.width), right);
    })
}

#[derive(Clone, Copy)]
struct Strided<'a> {
    values: &'a [f32],
    row_step: usize,
    depth_step: usize,
}

/// Covers the sum with the largest tiles that fit in the registers.
#[simd]
fn panels<S: Simd>(simd: S, sum: &mut [f32], left: Strided, right: Matrix) {
    assert!(right.width.is_multiple_of(LANES), "a width of {} is not whole groups", right.width);
    let groups = right.width / LANES;
    let has_wide_registers = S::f32s::LEN == LANES;
    let mut group = 0;
    while group < groups {
        group += match groups - group {
            1 if has_wide_registers => panel::<S, 12, 1>(simd, sum, left, right, group),
            2 if has_wide_registers => panel::<S, 8, 2>(simd, sum, left, right, group),
            3 | 5 | 6 if has_wide_registers => panel::<S, 8, 3>(simd, sum, left, right, group),
            _ if has_wide_registers => panel::<S, 6, 4>(simd, sum, left, right, group),
            _ => panel::<S, 6, 1>(simd, sum, left, right, group),
        };
    }
}

/// All rows of `GROUPS` groups of columns; returns `GROUPS`.
#[simd]
fn panel<S: Simd, const ROWS: usize, const GROUPS: usize>(
    simd: S,
    sum: &mut [f32],
    left: Strided,
    right: Matrix,
    group: usize,
) -> usize {
    let height = sum.len() / right.width;
    let mut row = 0;
    while row < height {
        row += match height - row {
            1 => tile::<S, 1, GROUPS>(simd, sum, left, right, row, group),
            rest if rest < ROWS => tile::<S, 2, GROUPS>(simd, sum, left, right, row, group),
            _ => tile::<S, ROWS, GROUPS>(simd, sum, left, right, row, group),
        };
    }
    GROUPS
}

/// `ROWS` rows of `GROUPS` groups, held in registers throughout; returns `ROWS`.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "counted loops unroll into registers")]
fn tile<S: Simd, const ROWS: usize, const GROUPS: usize>(
    simd: S,
    sum: &mut [f32],
    left: Strided,
    right: Matrix,
    first_row: usize,
    first_group: usize,
) -> usize {
    let (width, depth, column) = (right.width, right.height(), first_group * LANES);
    let left_values = &left.values[first_row * left.row_step..];
    assert!(
        depth > 0 && (ROWS - 1) * left.row_step + (depth - 1) * left.depth_step < left_values.len()
    );
    assert!(column + GROUPS * LANES <= width);

    let mut totals = [[f32x16::splat(simd, 0.0); GROUPS]; ROWS];
    for row in 0..ROWS {
        let start = &sum[(first_row + row) * width + column..][..GROUPS * LANES];
        for group in 0..GROUPS {
            totals[row][group] = load(simd, start, group);
        }
    }
    for term in 0..depth {
        let start = term * width + column;
        // SAFETY: `term` is a row of `right`, and the second assertion keeps the columns inside it.
        let factors = unsafe { right.values.get_unchecked(start..start + GROUPS * LANES) };
        for row in 0..ROWS {
            // SAFETY: the first assertion bounds the largest such index.
            let scale =
                unsafe { *left_values.get_unchecked(row * left.row_step + term * left.depth_step) };
            for group in 0..GROUPS {
                totals[row][group] = load(simd, factors, group).mul_add(scale, totals[row][group]);
            }
        }
    }
    for row in 0..ROWS {
        let end = &mut sum[(first_row + row) * width + column..][..GROUPS * LANES];
        for group in 0..GROUPS {
            store(end, group, totals[row][group]);
        }
    }
    ROWS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::random_matrix;

    #[test]
    fn both_products_match_three_plain_loops() {
        let shapes =
            [(0, 3, 16), (1, 1, 16), (5, 17, 32), (13, 15, 48), (25, 130, 80), (7, 300, 112)];
        for (level, (height, depth, width)) in embedsim_simd::all_levels()
            .into_iter()
            .flat_map(|level| shapes.map(|shape| (level, shape)))
        {
            let (left, right) = (random_matrix(height, depth, 1), random_matrix(depth, width, 2));
            let start = random_matrix(height, width, 3).values;
            let (mut direct, mut transposed) = (start.clone(), start.clone());
            add_product(level, &mut direct, left.view(), right.view());
            if height > 0 {
                add_transposed_product(
                    level,
                    &mut transposed,
                    left.view().transposed().view(),
                    right.view(),
                );
            }
            assert_eq!(direct, transposed);
            for (index, found) in direct.iter().enumerate() {
                let (row, column) = (index / width, index % width);
                let terms = (0..depth)
                    .map(|k| left.values[row * depth + k] * right.values[k * width + column]);
                assert!((start[index] + terms.sum::<f32>() - found).abs() < 1e-4);
            }
        }
    }
}
