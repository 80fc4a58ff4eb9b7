//! Points laid out to be measured sixteen at a time.

use embedsim_structure::{Point, squared_distance};
use embedsim_tensor::LANES;
use fearless_simd::{f32x16, prelude::*};

/// C-alphas closer than this are bonded.
pub const BOND: f32 = 4.2;
/// Out of reach of every real point.
pub const NOWHERE: Point = [1e9; 3];

/// The unit vector from the middle of a C-alpha's two neighbours through it, which is about the way
/// its side chain points. The ends of a chain and of its breaks have none.
#[inline(always)]
pub fn outward(trace: &[Point], position: usize) -> Option<Point> {
    let &[before, own, after] = trace.get(position.checked_sub(1)?..)?.first_chunk()?;
    let is_bonded = |other| squared_distance(own, other) < BOND * BOND;
    let middle = [0, 1, 2].map(|axis| 0.5 * (before[axis] + after[axis]));
    let length = squared_distance(own, middle).sqrt();
    (is_bonded(before) && is_bonded(after) && length > 0.1)
        .then(|| [0, 1, 2].map(|axis| (own[axis] - middle[axis]) / length))
}

/// The x, y and z of sixteen points.
pub type Block = [[f32; LANES]; 3];

/// Points in blocks, the last filled up with [`NOWHERE`].
pub fn blocks(points: impl ExactSizeIterator<Item = Point>) -> Vec<Block> {
    let mut blocks = vec![NOWHERE.map(|value| [value; LANES]); points.len().div_ceil(LANES)];
    for (index, point) in points.enumerate() {
        for (axis, value) in blocks[index / LANES].iter_mut().zip(point) {
            axis[index % LANES] = value;
        }
    }
    blocks
}

/// [`squared_distance`] from each of a block's points, bit for bit.
#[inline(always)]
pub fn squared_distances<S: Simd>(simd: S, block: &Block, point: Point) -> f32x16<S> {
    let x = f32x16::load_array_ref(simd, &block[0]) - point[0];
    let y = f32x16::load_array_ref(simd, &block[1]) - point[1];
    let z = f32x16::load_array_ref(simd, &block[2]) - point[2];
    x * x + y * y + z * z
}

/// The indices whose bits are set in the mask of a block.
#[inline(always)]
pub fn set_lanes(block: usize, mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(block * LANES + lane)
    })
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn blocks_find_the_points_that_plain_distances_do() {
        let values = embedsim_tensor::check::random_matrix(40, 3, 7).values;
        let (points, centre) = (values.as_chunks::<3>().0, [0.1, 0.2, -0.3]);
        for level in embedsim_simd::all_levels() {
            for count in [0, 1, 15, 16, 17, 40] {
                let mut found = Vec::new();
                for (index, block) in blocks(points[..count].iter().copied()).iter().enumerate() {
                    let mask = dispatch!(level, simd => squared_distances(simd, block, centre).simd_lt(1.0).to_bitmask());
                    found.extend(set_lanes(index, mask));
                }
                let near = (0..count).filter(|&at| squared_distance(points[at], centre) < 1.0);
                assert_eq!(found, near.collect::<Vec<_>>());
                assert!(count < 40 || !found.is_empty());
            }
        }
    }
}
