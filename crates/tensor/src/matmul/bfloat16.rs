//! Products with AVX-512's bfloat16 instruction, which multiplies two terms in each lane at once.
//!
//! Two consecutive terms are packed into the bits of one `f32`. That halves the depth, and the
//! tiles of the exact product then serve unchanged.

use std::arch::x86_64::{
    __m512, __m512bh, __m512i, _mm512_castsi512_ps, _mm512_cvtne2ps_pbh, _mm512_dpbf16_ps,
    _mm512_permutexvar_epi16, _mm512_set1_ps,
};
use std::cell::RefCell;
use std::mem::transmute;

use fearless_simd::{Avx512, Level, f32x16, prelude::*};

use super::tiles::{MultiplyAdd, Strided, panels};
use super::{DEPTH_BLOCK, Precision};
use crate::Matrix;
use crate::lanes::{LANES, load, store};

/// Rows of the left operand that are packed at a time.
const ROW_BLOCK: usize = 96;

thread_local! {
    /// Room for the two packed operands.
    static PACKED: RefCell<[Vec<f32>; 2]> = RefCell::default();
}

/// Proof that the processor has the instruction.
#[derive(Clone, Copy)]
pub struct Rounder(Avx512);

impl Rounder {
    /// `None` unless rounding is allowed and possible for these operands.
    pub fn new(precision: Precision, level: Level, left: Matrix, right: Matrix) -> Option<Self> {
        let fits = [left.width, right.width].iter().all(|width| width.is_multiple_of(LANES));
        let is_possible =
            precision == Precision::Rounded && fits && is_x86_feature_detected!("avx512bf16");
        level.as_avx512().filter(|_| is_possible).map(Self)
    }

    pub fn add_product(self, sum: &mut [f32], left: Matrix, right: Matrix) {
        // SAFETY: `self` exists, so the processor has these features.
        PACKED.with_borrow_mut(|packed| unsafe { self.by_rows(packed, sum, left, right) });
    }

    pub fn add_transposed_product(self, sum: &mut [f32], left: Matrix, right: Matrix) {
        // SAFETY: as above.
        PACKED.with_borrow_mut(|packed| unsafe { self.by_columns(packed, sum, left, right) });
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512bf16")]
    fn by_rows(
        self,
        [left_room, right_room]: &mut [Vec<f32>; 2],
        sum: &mut [f32],
        left: Matrix,
        right: Matrix,
    ) {
        let right = self.pair_rows(right, right_room);
        for (left, sum) in left.blocks(ROW_BLOCK).zip(sum.chunks_mut(ROW_BLOCK * right.width)) {
            panels(self.0, self, sum, Strided::rows(self.pair_columns(left, left_room)), right);
        }
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512bf16")]
    fn by_columns(
        self,
        [left_room, right_room]: &mut [Vec<f32>; 2],
        sum: &mut [f32],
        left: Matrix,
        right: Matrix,
    ) {
        for (left, right) in left.blocks(2 * DEPTH_BLOCK).zip(right.blocks(2 * DEPTH_BLOCK)) {
            panels(
                self.0,
                self,
                sum,
                Strided::columns(self.pair_rows(left, left_room)),
                self.pair_rows(right, right_room),
            );
        }
    }

    /// Packs each two neighbouring values of a row together.
    #[inline(always)]
    fn pair_columns<'a>(self, matrix: Matrix, room: &'a mut Vec<f32>) -> Matrix<'a> {
        let groups = matrix.values.len() / LANES;
        let packed = at_least(room, groups.div_ceil(2) * LANES);
        for group in (0..groups).step_by(2) {
            let (first, second) = (
                load(self.0, matrix.values, group),
                load(self.0, matrix.values, (group + 1).min(groups - 1)),
            );
            store(packed, group / 2, self.round(first, second, IN_ORDER));
        }
        Matrix { values: &packed[..matrix.values.len() / 2], width: matrix.width / 2 }
    }

    /// Packs each two neighbouring values of a column together; an odd last row pairs with zeros.
    #[inline(always)]
    fn pair_rows<'a>(self, matrix: Matrix, room: &'a mut Vec<f32>) -> Matrix<'a> {
        let packed = at_least(room, matrix.height().div_ceil(2) * matrix.width);
        for (rows, packed) in
            matrix.values.chunks(2 * matrix.width).zip(packed.chunks_exact_mut(matrix.width))
        {
            let (first, second) = rows.split_at(matrix.width);
            for group in 0..matrix.width / LANES {
                let second = if second.is_empty() {
                    f32x16::load_array(self.0, [0.0; LANES])
                } else {
                    load(self.0, second, group)
                };
                store(packed, group, self.round(load(self.0, first, group), second, ALTERNATING));
            }
        }
        Matrix { values: packed, width: matrix.width }
    }

    /// The 32 values as bfloat16, in this order.
    #[inline(always)]
    fn round(self, first: f32x16<Avx512>, second: f32x16<Avx512>, order: Order) -> f32x16<Avx512> {
        // SAFETY: `self` proves the features, and any 512 bits are a value of each of these types.
        let rounded = unsafe {
            let halves =
                transmute::<__m512bh, __m512i>(_mm512_cvtne2ps_pbh(second.into(), first.into()));
            _mm512_castsi512_ps(_mm512_permutexvar_epi16(
                transmute::<Order, __m512i>(order),
                halves,
            ))
        };
        rounded.simd_into(self.0)
    }
}

type Order = [u16; 2 * LANES];
const IN_ORDER: Order = order(1);
const ALTERNATING: Order = order(2);

/// Takes in turn from this many equal runs.
const fn order(runs: usize) -> Order {
    let (mut order, mut place) = ([0; 2 * LANES], 0);
    while place < order.len() {
        order[place] = (place / runs + place % runs * order.len() / runs) as u16;
        place += 1;
    }
    order
}

#[inline(always)]
fn at_least(room: &mut Vec<f32>, length: usize) -> &mut [f32] {
    room.resize(length.max(room.len()), 0.0);
    &mut room[..length]
}

impl MultiplyAdd<Avx512> for Rounder {
    #[inline(always)]
    fn multiply_add(self, left: f32, right: f32x16<Avx512>, sum: f32x16<Avx512>) -> f32x16<Avx512> {
        // SAFETY: `self` proves the feature, and any 512 bits are a value of either type.
        let sum = unsafe {
            let (left, right) = (
                transmute::<__m512, __m512bh>(_mm512_set1_ps(left)),
                transmute::<__m512, __m512bh>(right.into()),
            );
            _mm512_dpbf16_ps(sum.into(), left, right)
        };
        sum.simd_into(self.0)
    }
}
