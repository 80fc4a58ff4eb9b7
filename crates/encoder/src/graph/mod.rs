//! Chains as the network reads them: nearest-neighbour graphs of C-alphas, laid end to end.

mod backbone;
mod features;
mod neighbours;

use std::ops::Range;
use std::sync::OnceLock;

use backbone::{Backbone, Frame, unit};
pub use backbone::{difference, dot};
use embedsim_tensor::{LANES, Rows};
pub use features::AMINO_ACID_FEATURES;
pub(crate) use features::{EDGE_FEATURES, NODE_FEATURES};
use neighbours::NeighbourSearch;

/// A position or direction; lengths are in Å.
pub type Point = [f32; 3];

/// Edges from each residue.
pub(crate) const NEIGHBOURS: usize = 16;

/// An edge fades out over this many Å before another residue takes its place, so that embeddings
/// never jump when a rotation's rounding reorders two nearly equal distances.
const FADE: f32 = 0.25;

/// One chain: a finite C-alpha position and a letter for each residue.
#[derive(Clone, Copy)]
pub struct Trace<'a> {
    /// C-alpha positions.
    pub coordinates: &'a [Point],
    /// One-letter codes; anything but the twenty standard ones is unknown.
    pub sequence: &'a [u8],
}

impl Trace<'_> {
    /// False if the sequence says nothing: if it is unknown, or a design tool wrote nearly every
    /// residue as glycine or alanine.
    pub fn has_sequence(&self) -> bool {
        let count = |letter| self.sequence.iter().filter(|&&other| other == letter).count();
        b"GAX".iter().all(|&letter| count(letter) * 10 < self.sequence.len() * 9)
    }
}

/// A link to a neighbour. Unused ones have no weight.
#[derive(Clone, Copy, Default)]
pub(crate) struct Edge {
    pub to: u32,
    /// Its share in the mean over a residue's edges.
    pub weight: f32,
    /// The unit vector towards the neighbour.
    pub direction: Point,
}

/// The graphs of one or more chains. No edge joins two chains.
pub struct Graph {
    chains: Vec<Range<usize>>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) edges: Vec<[Edge; NEIGHBOURS]>,
    pub(crate) node_features: Vec<[f32; NODE_FEATURES]>,
    /// [`NEIGHBOURS`] for each residue.
    pub(crate) edge_features: Vec<[f32; EDGE_FEATURES]>,
    /// The same, once a frozen layer has needed them.
    pub(crate) quantised_edge_features: OnceLock<Rows>,
}

impl Graph {
    /// Builds the graph of each trace.
    pub fn new(traces: &[Trace]) -> Self {
        let residues = traces.iter().map(|trace| trace.coordinates.len()).sum();
        let mut graph = Self {
            chains: Vec::with_capacity(traces.len()),
            frames: Vec::with_capacity(residues),
            edges: Vec::with_capacity(residues),
            node_features: Vec::with_capacity(residues),
            edge_features: Vec::with_capacity(residues * NEIGHBOURS),
            quantised_edge_features: OnceLock::new(),
        };
        traces.iter().for_each(|trace| graph.add(trace));
        graph
    }

    /// The rows that each chain's residues take.
    pub fn chains(&self) -> &[Range<usize>] {
        &self.chains
    }

    /// The number of residues.
    pub fn residues(&self) -> usize {
        self.edges.len()
    }

    /// The frames as vector features: rows for x, y and z, with a channel for each axis and the
    /// other channels zero.
    pub(crate) fn axes(&self) -> Vec<[f32; LANES]> {
        let row = |frame: &Frame, component: usize| {
            std::array::from_fn(|axis| frame.get(axis).map_or(0.0, |axis| axis[component]))
        };
        self.frames
            .iter()
            .flat_map(|frame| [0, 1, 2].map(|component| row(frame, component)))
            .collect()
    }

    fn add(&mut self, trace: &Trace) {
        let (points, start) = (trace.coordinates, self.residues());
        assert_eq!(points.len(), trace.sequence.len(), "a letter for each position");
        let backbone = Backbone::new(points);
        let mut search = NeighbourSearch::new(points);
        let has_sequence = trace.has_sequence();
        let level = embedsim_simd::level();

        for (residue, &letter) in trace.sequence.iter().enumerate() {
            let nearest = search.nearest(level, residue, NEIGHBOURS + 1);
            let reach = nearest
                .get(NEIGHBOURS)
                .map_or(f32::INFINITY, |next| next.squared_distance().sqrt());
            let mut edges = [Edge { to: (start + residue) as u32, ..Edge::default() }; NEIGHBOURS];
            for (edge, neighbour) in edges.iter_mut().zip(nearest) {
                let (other, distance) = (neighbour.index(), neighbour.squared_distance().sqrt());
                let direction = unit(difference(points[other], points[residue]));
                let weight = ((reach - distance) / FADE).min(1.0) / NEIGHBOURS as f32;
                *edge = Edge { to: (start + other) as u32, weight, direction };
                self.edge_features
                    .push(features::edge_features(&backbone, residue, other, direction, distance));
            }
            self.edges.push(edges);
            self.edge_features.resize(self.edges.len() * NEIGHBOURS, [0.0; EDGE_FEATURES]);
            let letter = if has_sequence { letter } else { b'X' };
            self.node_features.push(features::node_features(&backbone, residue, letter, reach));
        }
        self.frames.extend(backbone.frames);
        self.chains.push(start..self.residues());
    }
}

/// A seeded chain of 3.8 Å steps.
#[cfg(test)]
pub(crate) fn random_walk(residues: usize) -> Vec<Point> {
    let steps = embedsim_tensor::check::random_matrix(residues, 3, residues as u64).values;
    let walk = steps.as_chunks().0.iter().scan([0.0; 3], |point: &mut Point, &step| {
        *point = difference(*point, unit(step).map(|value| value * 3.8));
        Some(*point)
    });
    walk.collect()
}

/// The graph of seeded chains of these lengths.
#[cfg(test)]
pub(crate) fn random_graph(lengths: &[usize]) -> std::sync::Arc<Graph> {
    let chains: Vec<_> =
        lengths.iter().map(|&length| (random_walk(length), vec![b'L'; length])).collect();
    let traces: Vec<_> =
        chains.iter().map(|(coordinates, sequence)| Trace { coordinates, sequence }).collect();
    Graph::new(&traces).into()
}
