//! Sixteen numbers side by side, and the arithmetic that they share with a single one.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::{Simd, f32x16, i32x16, prelude::*};

use crate::Point;

/// The same on every processor, so that all of them try the same candidates.
pub const LANES: usize = 16;

/// One vector in memory, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Block<T>(pub [T; LANES]);

impl Block<f32> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

impl Block<i32> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }
}

/// A number, or one in each lane. Geometry is written once over this.
pub trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// How often a matrix is squared to part eigenvalues as close as this precision can tell.
    const SQUARINGS: usize;
    /// A constant of the same type.
    fn constant(self, value: f32) -> Self;
    fn root(self) -> Self;
    /// `self * factor + term`.
    fn times_plus(self, factor: Self, term: Self) -> Self;
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self;
}

impl Real for f64 {
    const SQUARINGS: usize = 32;
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value.into()
    }
    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }
    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }
    #[inline(always)]
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        if self > limit { then } else { otherwise }
    }
}

impl<S: Simd> Real for f32x16<S> {
    const SQUARINGS: usize = 16;
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }
    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }
    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor, term)
    }
    #[inline(always)]
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        self.simd_gt(limit).select(then, otherwise)
    }
}

/// One point in every lane.
#[inline(always)]
pub fn splat_point<S: Simd>(simd: S, [x, y, z]: Point) -> [f32x16<S>; 3] {
    [f32x16::splat(simd, x), f32x16::splat(simd, y), f32x16::splat(simd, z)]
}

/// A point for each lane.
#[inline(always)]
pub fn load_points<S: Simd>(simd: S, [x, y, z]: &[Block<f32>; 3]) -> [f32x16<S>; 3] {
    [x.load(simd), y.load(simd), z.load(simd)]
}

/// Writes one lane's point.
#[inline(always)]
pub fn set_point(points: &mut [Block<f32>; 3], lane: usize, point: Point) {
    for (block, value) in points.iter_mut().zip(point) {
        block.0[lane] = value;
    }
}

/// Sixteen consecutive points to a block, the last filled up with `padding`.
pub fn in_blocks(points: &[Point], padding: f32) -> Vec<[Block<f32>; 3]> {
    let mut blocks = vec![[Block([padding; LANES]); 3]; points.len().div_ceil(LANES)];
    for (index, &point) in points.iter().enumerate() {
        set_point(&mut blocks[index / LANES], index % LANES, point);
    }
    blocks
}

/// The squared distance between two points, added to `base`.
#[inline(always)]
pub fn add_squared_distance<T: Real>(base: T, a: [T; 3], b: [T; 3]) -> T {
    let (x, y, z) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    z.times_plus(z, y.times_plus(y, x.times_plus(x, base)))
}

/// The squared distance between two points, in double precision.
#[inline]
pub fn squared_distance(a: Point, b: Point) -> f64 {
    add_squared_distance(0.0, a.map(f64::from), b.map(f64::from))
}
