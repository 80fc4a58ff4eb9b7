//! Sixteen floats at a time. The width is the same on every processor, which splits it as needed.

use fearless_simd::{f32x16, i32x16, prelude::*};

/// The floats in one group.
pub const LANES: usize = 16;

/// The `group`th sixteen values.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], group: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[group * LANES..][..LANES])
}

/// Replaces the `group`th sixteen values.
#[inline(always)]
pub fn store<S: Simd>(values: &mut [f32], group: usize, vector: f32x16<S>) {
    vector.store_slice(&mut values[group * LANES..][..LANES]);
}

/// Adds to the `group`th sixteen values.
#[inline(always)]
pub fn add_to<S: Simd>(values: &mut [f32], group: usize, vector: f32x16<S>) {
    store(values, group, load(vector.simd, values, group) + vector);
}

/// `target += scale * source`, for whole groups.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, target: &mut [f32], scale: f32, source: &[f32]) {
    for group in 0..target.len() / LANES {
        store(target, group, load(simd, source, group).mul_add(scale, load(simd, target, group)));
    }
}

/// The dot product of whole groups.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for group in 0..left.len() / LANES {
        sum = load(simd, left, group).mul_add(load(simd, right, group), sum);
    }
    sum.reduce_sum()
}

/// `e^x` to a few parts in a million. It levels off near 1e-18 and 1e18, so that products of
/// results stay clear of the slow subnormal numbers.
#[inline(always)]
pub fn exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let twos = (x * std::f32::consts::LOG2_E).max(-60.0).min(60.0);
    let whole = twos.round_ties_even();
    let rest = (twos - whole) * std::f32::consts::LN_2;
    let mut series = f32x16::splat(x.simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    let exponent: i32x16<S> = (whole.to_int::<i32x16<S>>() + 127) << 23;
    series * exponent.bitcast::<f32x16<S>>()
}

/// `1 / (1 + e^-x)`.
#[inline(always)]
pub fn sigmoid<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    f32x16::splat(x.simd, 1.0) / (exp(-x) + 1.0)
}
