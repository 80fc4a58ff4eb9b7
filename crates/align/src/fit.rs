//! Weighted least-squares superposition, of one set of pairs or of one in each lane.
//!
//! The best rotation is the quaternion that is the top eigenvector of a 4 x 4 matrix (Horn 1987).
//! Squaring that matrix again and again finds it without a branch, and where the top eigenvalue
//! is repeated (points on a line, or a single point) ends on one of the equally good answers.

#![expect(clippy::needless_range_loop, reason = "matrix indices, in loops that must unroll")]

use crate::lanes::Real;

/// Keeps a fit of no points, or of coincident ones, from dividing by zero.
const TINY: f32 = 1e-12;

/// A rotation by rows, each followed by its part of the shift.
#[derive(Clone, Copy, Debug)]
pub struct Motion<T>(pub [[T; 4]; 3]);

impl<T: Real> Motion<T> {
    #[inline(always)]
    pub fn apply(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        let mut moved = [x; 3];
        for (value, row) in moved.iter_mut().zip(&self.0) {
            *value = row[0].times_plus(x, row[1].times_plus(y, row[2].times_plus(z, row[3])));
        }
        moved
    }
}

/// All that a fit needs to know of its pairs: the weighted sums of `[target, 1]` x `[query, 1]`.
#[derive(Clone, Copy)]
pub struct Moments<T>(pub [[T; 4]; 4]);

impl<T: Real> Moments<T> {
    #[inline(always)]
    pub fn new(zero: T) -> Self {
        Self([[zero; 4]; 4])
    }

    #[inline(always)]
    pub fn add(&mut self, query: [T; 3], target: [T; 3], weight: T) {
        let weighted = [weight * target[0], weight * target[1], weight * target[2], weight];
        for (sums, factor) in self.0.iter_mut().zip(weighted) {
            for axis in 0..3 {
                sums[axis] = factor.times_plus(query[axis], sums[axis]);
            }
            sums[3] = sums[3] + factor;
        }
    }

    /// The proper motion that brings the targets closest to the queries.
    #[inline(always)]
    pub fn fit(&self) -> Motion<T> {
        let sums = &self.0;
        let weight = sums[3][3];
        let share = weight.constant(1.0) / (weight + weight.constant(TINY * TINY));
        let query_centre = [sums[3][0] * share, sums[3][1] * share, sums[3][2] * share];
        let target_centre = [sums[0][3] * share, sums[1][3] * share, sums[2][3] * share];
        let mut covariance = [[weight; 3]; 3];
        for i in 0..3 {
            for j in 0..3 {
                covariance[i][j] = sums[i][j] * share - target_centre[i] * query_centre[j];
            }
        }
        let mut motion = rotation(top_eigenvector(horn_matrix(covariance)));
        let turned = motion.apply(target_centre);
        for axis in 0..3 {
            motion.0[axis][3] = query_centre[axis] - turned[axis];
        }
        motion
    }
}

/// Horn's matrix, with enough added to its diagonal that the top eigenvalue is the largest in size.
#[inline(always)]
fn horn_matrix<T: Real>(covariance: [[T; 3]; 3]) -> [[T; 4]; 4] {
    let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = covariance;
    let mut squares = xx.constant(TINY);
    for &value in covariance.as_flattened() {
        squares = value.times_plus(value, squares);
    }
    let lift = squares.root();
    [
        [lift + xx + yy + zz, yz - zy, zx - xz, xy - yx],
        [yz - zy, lift + xx - yy - zz, xy + yx, zx + xz],
        [zx - xz, xy + yx, lift - xx + yy - zz, yz + zy],
        [xy - yx, zx + xz, yz + zy, lift - xx - yy + zz],
    ]
}

#[inline(always)]
fn top_eigenvector<T: Real>(mut matrix: [[T; 4]; 4]) -> [T; 4] {
    for _ in 0..T::SQUARINGS / 4 {
        let trace = matrix[0][0] + matrix[1][1] + matrix[2][2] + matrix[3][3];
        let scale = trace.constant(1.0) / trace;
        for value in matrix.as_flattened_mut() {
            *value = *value * scale;
        }
        for _ in 0..4 {
            matrix = square_symmetric(&matrix);
        }
    }
    // Every row is now a multiple of the eigenvector; the largest is the most exact.
    let (mut best, mut size) = (matrix[0], matrix[0][0]);
    for i in 1..4 {
        for j in 0..4 {
            best[j] = matrix[i][i].if_above(size, matrix[i][j], best[j]);
        }
        size = matrix[i][i].if_above(size, matrix[i][i], size);
    }
    best
}

#[inline(always)]
fn square_symmetric<T: Real>([a, b, c, d]: &[[T; 4]; 4]) -> [[T; 4]; 4] {
    let (ab, ac, ad, bc, bd, cd) =
        (dot(a, b), dot(a, c), dot(a, d), dot(b, c), dot(b, d), dot(c, d));
    [
        [dot(a, a), ab, ac, ad],
        [ab, dot(b, b), bc, bd],
        [ac, bc, dot(c, c), cd],
        [ad, bd, cd, dot(d, d)],
    ]
}

#[inline(always)]
fn dot<T: Real>(a: &[T; 4], b: &[T; 4]) -> T {
    a[0].times_plus(b[0], a[1] * b[1]) + a[2].times_plus(b[2], a[3] * b[3])
}

/// The rotation of a quaternion of any length.
#[inline(always)]
fn rotation<T: Real>(quaternion: [T; 4]) -> Motion<T> {
    let [w, x, y, z] = quaternion;
    let (zero, one) = (w.constant(0.0), w.constant(1.0));
    let s = w.constant(2.0) / dot(&quaternion, &quaternion);
    Motion([
        [one - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y), zero],
        [s * (x * y + w * z), one - s * (x * x + z * z), s * (y * z - w * x), zero],
        [s * (x * z - w * y), s * (y * z + w * x), one - s * (x * x + y * y), zero],
    ])
}
