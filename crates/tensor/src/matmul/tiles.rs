//! Covers a product with tiles that stay in the registers while their terms are summed.

use fearless_simd::{f32x16, prelude::*};

use crate::Matrix;
use crate::lanes::{LANES, load, store};

/// The left operand, which may be read by rows or by columns.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    values: &'a [f32],
    row_step: usize,
    depth_step: usize,
}

impl<'a> Strided<'a> {
    pub fn rows(matrix: Matrix<'a>) -> Self {
        Self { values: matrix.values, row_step: matrix.width, depth_step: 1 }
    }

    pub fn columns(matrix: Matrix<'a>) -> Self {
        Self { values: matrix.values, row_step: 1, depth_step: matrix.width }
    }
}

/// The instruction at the heart of a product.
pub trait MultiplyAdd<S: Simd>: Copy {
    fn multiply_add(self, left: f32, right: f32x16<S>, sum: f32x16<S>) -> f32x16<S>;

    /// The sum before its first term, given what the output held.
    #[inline(always)]
    fn start(self, before: f32x16<S>) -> f32x16<S> {
        before
    }

    /// What the output gets of a finished sum.
    #[inline(always)]
    fn finish(self, total: f32x16<S>, _row: usize, _group: usize) -> f32x16<S> {
        total
    }
}

#[derive(Clone, Copy)]
pub struct Exact;

impl<S: Simd> MultiplyAdd<S> for Exact {
    #[inline(always)]
    fn multiply_add(self, left: f32, right: f32x16<S>, sum: f32x16<S>) -> f32x16<S> {
        right.mul_add(left, sum)
    }
}

/// `sum += left * right`, in the largest tiles that fit.
#[inline(always)]
pub fn panels<S: Simd>(
    simd: S,
    instruction: impl MultiplyAdd<S>,
    sum: &mut [f32],
    left: Strided,
    right: Matrix,
) {
    assert!(right.width.is_multiple_of(LANES), "a width of {} is not whole groups", right.width);
    let groups = right.width / LANES;
    let has_wide_registers = S::f32s::LEN == LANES;
    let mut product = Product { simd, instruction, sum, left, right, depth: right.height() };
    let mut group = 0;
    while group < groups {
        group += match groups - group {
            1 if has_wide_registers => product.panel::<12, 1>(group),
            2 if has_wide_registers => product.panel::<8, 2>(group),
            3 | 5 | 6 if has_wide_registers => product.panel::<8, 3>(group),
            _ if has_wide_registers => product.panel::<6, 4>(group),
            _ => product.panel::<6, 1>(group),
        };
    }
}

struct Product<'a, S, M> {
    simd: S,
    instruction: M,
    sum: &'a mut [f32],
    left: Strided<'a>,
    right: Matrix<'a>,
    /// The height of `right`.
    depth: usize,
}

impl<S: Simd, M: MultiplyAdd<S>> Product<'_, S, M> {
    /// All rows of `GROUPS` groups of columns; returns `GROUPS`.
    #[inline(always)]
    fn panel<const ROWS: usize, const GROUPS: usize>(&mut self, group: usize) -> usize {
        let height = self.sum.len() / self.right.width;
        let mut row = 0;
        while row < height {
            row += match height - row {
                rest if rest >= ROWS => self.tile::<ROWS, GROUPS>(row, group),
                4.. => self.tile::<4, GROUPS>(row, group),
                2.. => self.tile::<2, GROUPS>(row, group),
                _ => self.tile::<1, GROUPS>(row, group),
            };
        }
        GROUPS
    }

    /// `ROWS` rows of `GROUPS` groups; returns `ROWS`.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "counted loops unroll into registers")]
    fn tile<const ROWS: usize, const GROUPS: usize>(
        &mut self,
        first_row: usize,
        first_group: usize,
    ) -> usize {
        let Self { simd, instruction, left, right, depth, .. } = *self;
        let (width, column) = (right.width, first_group * LANES);
        let left_values = &left.values[first_row * left.row_step..];
        assert!(
            depth > 0
                && (ROWS - 1) * left.row_step + (depth - 1) * left.depth_step < left_values.len()
        );
        assert!(column + GROUPS * LANES <= width);

        let mut totals = [[f32x16::splat(simd, 0.0); GROUPS]; ROWS];
        for row in 0..ROWS {
            let start = &self.sum[(first_row + row) * width + column..][..GROUPS * LANES];
            for group in 0..GROUPS {
                totals[row][group] = instruction.start(load(simd, start, group));
            }
        }
        for term in 0..depth {
            let start = term * width + column;
            // SAFETY: `term` is a row of `right`, and the second assertion keeps the columns in it.
            let factors = unsafe { right.values.get_unchecked(start..start + GROUPS * LANES) };
            for row in 0..ROWS {
                // SAFETY: the first assertion bounds the largest such index.
                let scale = unsafe {
                    *left_values.get_unchecked(row * left.row_step + term * left.depth_step)
                };
                for group in 0..GROUPS {
                    totals[row][group] = instruction.multiply_add(
                        scale,
                        load(simd, factors, group),
                        totals[row][group],
                    );
                }
            }
        }
        for row in 0..ROWS {
            let end = &mut self.sum[(first_row + row) * width + column..][..GROUPS * LANES];
            for group in 0..GROUPS {
                let total =
                    instruction.finish(totals[row][group], first_row + row, first_group + group);
                store(end, group, total);
            }
        }
        ROWS
    }
}
