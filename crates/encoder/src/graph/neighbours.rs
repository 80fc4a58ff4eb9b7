//! Each residue's nearest neighbours.
//!
//! Residues that follow each other are close, so runs of 16, 256, ... residues have tight bounding
//! boxes. Those form a tree that needs no sorting, and one vector tests all the children of a node.

use embedsim_tensor::LANES;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Point;

/// A first guess at the reach that holds enough neighbours, squared, in Å².
const FIRST_SQUARED_REACH: f32 = 110.0;

/// Another residue, ordered by distance and then by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Neighbour(u64);

impl Neighbour {
    fn new(squared_distance: f32, index: usize) -> Self {
        Self(u64::from(squared_distance.to_bits()) << 32 | index as u64)
    }

    pub fn index(self) -> usize {
        self.0 as u32 as usize
    }

    pub fn squared_distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }
}

/// The bounding boxes of up to sixteen children. Unused ones are infinitely far from everything.
#[derive(Clone)]
struct Node {
    low: [[f32; LANES]; 3],
    high: [[f32; LANES]; 3],
}

impl Node {
    fn new(boxes: &[(Point, Point)]) -> Self {
        let mut node =
            Self { low: [[f32::INFINITY; LANES]; 3], high: [[f32::NEG_INFINITY; LANES]; 3] };
        for (child, (low, high)) in boxes.iter().enumerate() {
            for axis in 0..3 {
                (node.low[axis][child], node.high[axis][child]) = (low[axis], high[axis]);
            }
        }
        node
    }

    fn bounds(&self) -> (Point, Point) {
        let low = self.low.map(|values| values.into_iter().fold(f32::INFINITY, f32::min));
        (low, self.high.map(|values| values.into_iter().fold(f32::NEG_INFINITY, f32::max)))
    }
}

/// Finds neighbours within one chain.
pub struct NeighbourSearch<'a> {
    points: &'a [Point],
    /// From the leaves, whose boxes are single points, up to the root.
    tiers: Vec<Vec<Node>>,
    squared_reach: f32,
    pending: Vec<(usize, usize)>,
    found: Vec<Neighbour>,
}

impl<'a> NeighbourSearch<'a> {
    pub fn new(points: &'a [Point]) -> Self {
        let mut boxes: Vec<_> = points.iter().map(|&point| (point, point)).collect();
        let mut tiers = Vec::new();
        while tiers.is_empty() || boxes.len() > 1 {
            let nodes: Vec<_> = boxes.chunks(LANES).map(Node::new).collect();
            boxes = nodes.iter().map(Node::bounds).collect();
            tiers.push(nodes);
        }
        Self {
            points,
            tiers,
            squared_reach: FIRST_SQUARED_REACH,
            pending: Vec::new(),
            found: Vec::new(),
        }
    }

    /// The `count` residues nearest to `residue`, nearest first; fewer if the chain has no more.
    pub fn nearest(&mut self, level: Level, residue: usize, count: usize) -> &[Neighbour] {
        let count = count.min(self.points.len() - 1);
        loop {
            dispatch!(level, simd => find_within_reach(simd, self, residue));
            if self.found.len() >= count || !self.squared_reach.is_finite() {
                break;
            }
            self.squared_reach *= 1.5;
        }
        if self.found.len() > 3 * count {
            self.found.select_nth_unstable(count);
            self.found.truncate(count);
        }
        self.found.sort_unstable();
        self.found.truncate(count);
        // The next residue's surroundings are about as crowded.
        let farthest =
            self.found.last().map_or(FIRST_SQUARED_REACH, |last| last.squared_distance());
        self.squared_reach = farthest * 1.2 + 1.0;
        &self.found
    }
}

#[simd]
fn find_within_reach<S: Simd>(simd: S, search: &mut NeighbourSearch, residue: usize) {
    let centre = search.points[residue];
    search.found.clear();
    search.pending.push((search.tiers.len() - 1, 0));
    while let Some((tier, index)) = search.pending.pop() {
        let node = &search.tiers[tier][index];
        let mut squares = f32x16::splat(simd, 0.0);
        for (axis, &position) in centre.iter().enumerate() {
            let below = f32x16::load_array(simd, node.low[axis]) - position;
            let above = -(f32x16::load_array(simd, node.high[axis]) - position);
            let gap = below.max(above).max(0.0);
            squares += gap * gap;
        }
        let mut within = squares.simd_lt(search.squared_reach).to_bitmask();
        let squares = squares.to_array();
        while within != 0 {
            let lane = within.trailing_zeros() as usize;
            within &= within - 1;
            let child = index * LANES + lane;
            if tier > 0 {
                search.pending.push((tier - 1, child));
            } else if child != residue {
                search.found.push(Neighbour::new(squares[lane], child));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::random_walk;

    fn plain_nearest(points: &[Point], residue: usize, count: usize) -> Vec<Neighbour> {
        let square = |other: usize| {
            (0..3).map(|axis| (points[other][axis] - points[residue][axis]).powi(2)).sum()
        };
        let others = (0..points.len()).filter(|&other| other != residue);
        let mut all: Vec<_> = others.map(|other| Neighbour::new(square(other), other)).collect();
        all.sort();
        all.truncate(count);
        all
    }

    #[test]
    fn matches_sorting_every_distance() {
        let mut chains: Vec<_> = [1, 2, 15, 16, 17, 18, 256, 257, 700].map(random_walk).into();
        chains.push(vec![[1.0; 3]; 100]);
        chains.push((0..40).map(|step| [step as f32 * 900.0, 0.0, 0.0]).collect());
        for level in embedsim_simd::all_levels() {
            for points in &chains {
                let mut search = NeighbourSearch::new(points);
                for residue in 0..points.len() {
                    assert_eq!(
                        search.nearest(level, residue, 17),
                        plain_nearest(points, residue, 17)
                    );
                }
            }
        }
    }
}
