//! Small sets of pairs whose distances agree in the site and in the target.
//!
//! A node pairs one residue of the site with one candidate. Two nodes agree if the distance between
//! their residues is that between their candidates. The nodes with the most agreement become
//! anchors, and each is grown into sets whose nodes all agree. Sequence order plays no part.

use std::ops::Range;

use embedsim_structure::{Point, squared_distance};
use embedsim_tensor::LANES;
use embedsim_tensor::lanes::load;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::points::{Block, blocks, set_lanes, squared_distances};
use super::{Atoms, Candidates, Pair, Probe};

/// A seed of this many pairs fixes the superposition well enough.
const SEED_SIZE: usize = 5;
/// How many anchors and seeds a chain gets: the first number, and one for each so many candidates.
const ANCHORS: (usize, usize) = (5, 32);
const SEEDS: (usize, usize) = (3, 128);
/// The second nodes that each anchor is tried with.
const SECONDS: usize = 2;
/// What agreement loses for each ångström of its distance, and at most: far more candidates lie
/// at a long distance by chance.
const REMOTENESS: (f32, f32) = (0.1, 1.5);
/// Where any amino acid will do, a group is a node only with this evidence, which is that of the
/// same amino acid.
const SAME_CHEMISTRY: f32 = 1.3;

#[derive(Clone, Copy)]
struct Node {
    pair: Pair,
    point: Point,
    /// What it would add to a match that it fitted perfectly.
    worth: f32,
}

/// Nodes in the order of the site's residues.
struct Graph<'a> {
    probe: &'a Probe,
    atoms: Atoms,
    nodes: Vec<Node>,
    points: Vec<Block>,
    /// What a squared ångström of disagreement costs.
    stiffness: f32,
}

/// The most promising seeds, best first.
pub(super) fn seeds(probe: &Probe, candidates: &Candidates, atoms: Atoms) -> Vec<Vec<Pair>> {
    let graph = Graph::new(probe, candidates, atoms);
    let supports = graph.supports(embedsim_simd::level());
    let mut anchors: Vec<_> = (supports.into_iter().zip(0..))
        .filter(|&(support, node)| {
            support > 0.0 && graph.nodes[node].pair.candidate < candidates.own
        })
        .map(|(support, node)| (support + graph.nodes[node].worth, node))
        .collect();
    let length = candidates.own;
    keep_best(&mut anchors, ANCHORS.0 + length / ANCHORS.1);

    let mut grown = Vec::new();
    let (mut partners, mut open) = (Vec::new(), Vec::new());
    for (_, anchor) in anchors {
        graph.partners(anchor, &mut partners);
        open.clone_from(&partners);
        keep_best(&mut open, SECONDS);
        for second in open.clone() {
            open.clone_from(&partners);
            grown.push(graph.grow(anchor, second, &mut open));
        }
    }
    grown.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut seeds: Vec<Vec<Pair>> = Vec::new();
    for (_, seed) in grown {
        let repeats = |kept: &Vec<Pair>| {
            seed.iter().filter(|pair| kept.contains(pair)).count() >= seed.len().min(3)
        };
        if seeds.len() < SEEDS.0 + length / SEEDS.1 && !seeds.iter().any(repeats) {
            seeds.push(seed);
        }
    }
    seeds
}

/// Leaves the `count` highest, in falling order.
fn keep_best(ranked: &mut Vec<(f32, usize)>, count: usize) {
    let order = |one: &(f32, usize), other: &(f32, usize)| {
        other.0.total_cmp(&one.0).then(one.1.cmp(&other.1))
    };
    if ranked.len() > count {
        ranked.select_nth_unstable_by(count, order);
        ranked.truncate(count);
    }
    ranked.sort_unstable_by(order);
}

impl<'a> Graph<'a> {
    fn new(probe: &'a Probe, candidates: &Candidates, atoms: Atoms) -> Self {
        let (fit, stiffness) = if atoms == Atoms::Alphas { (2.0, 2.0) } else { (3.0, 4.0) };
        let mut nodes = Vec::new();
        let mut add = |residue, candidate: usize| {
            let (pair, found) = (Pair { residue, candidate }, &candidates.residues[candidate]);
            let point = found.group.filter(|_| atoms == Atoms::Groups).unwrap_or(found.alpha);
            nodes.push(Node { pair, point, worth: candidates.affinity(pair) + fit });
        };
        let (own, all) = (candidates.own, candidates.residues.len());
        let leaders = match atoms {
            Atoms::Alphas if probe.is_open.contains(&true) => {
                [leaders(probe, candidates, 0..own), leaders(probe, candidates, own..all)].concat()
            }
            _ => Vec::new(),
        };
        for residue in 0..probe.size() {
            if atoms == Atoms::Alphas && probe.is_open[residue] {
                let row = leaders.iter().skip(residue).step_by(candidates.affinities.width);
                row.for_each(|&candidate| add(residue, candidate as usize));
                continue;
            }
            let needed = if probe.is_open[residue] { SAME_CHEMISTRY } else { 0.0 };
            for (candidate, found) in candidates.residues.iter().enumerate() {
                if probe.log_odds(found.kind)[residue] > needed
                    && (atoms == Atoms::Alphas
                        || found.group.is_some() == probe.groups[residue].is_some())
                {
                    add(residue, candidate);
                }
            }
        }
        let points = blocks(nodes.iter().map(|node| node.point));
        Self { probe, atoms, nodes, points, stiffness }
    }

    /// What `other` adds to a seed of `node` alone; positive if they agree.
    #[inline(always)]
    fn gain(&self, node: &Node, other: &Node) -> f32 {
        let wanted = self.probe.distances(self.atoms, node.pair.residue)[other.pair.residue];
        other.worth - (wanted * REMOTENESS.0).min(REMOTENESS.1) - self.strain(node, other)
    }

    #[inline(always)]
    fn strain(&self, node: &Node, other: &Node) -> f32 {
        if node.pair.residue == other.pair.residue || node.pair.candidate == other.pair.candidate {
            return f32::INFINITY;
        }
        let wanted = self.probe.distances(self.atoms, node.pair.residue)[other.pair.residue];
        let error = squared_distance(node.point, other.point).sqrt() - wanted;
        error * error * self.stiffness
    }

    /// For each node, the best [`gain`](Self::gain) of each of the site's residues, summed.
    fn supports(&self, level: Level) -> Vec<f32> {
        let mut supports = Vec::with_capacity(self.points.len() * LANES);
        let runs: Vec<_> =
            self.nodes.chunk_by(|one, next| one.pair.residue == next.pair.residue).collect();
        dispatch!(level, simd => for (block, nodes) in self.points.iter().zip(self.nodes.chunks(LANES)) {
            let mut sum = f32x16::splat(simd, 0.0);
            for run in &runs {
                let (mut wanted, residue) = ([0.0; LANES], run[0].pair.residue);
                let distances = self.probe.distances(self.atoms, residue);
                for (wanted, node) in wanted.iter_mut().zip(nodes) {
                    *wanted = distances[node.pair.residue];
                }
                let wanted = load(simd, &wanted, 0);
                let mut best = f32x16::splat(simd, 0.0);
                for other in *run {
                    let squares = squared_distances(simd, block, other.point);
                    let error = squares.sqrt() - wanted;
                    let gain = f32x16::splat(simd, other.worth) - error * error * self.stiffness;
                    best = best.max(squares.simd_gt(0.0).select(gain, best));
                }
                let gain = (best - (wanted * REMOTENESS.0).min(REMOTENESS.1)).max(0.0);
                sum = wanted.simd_gt(0.0).select(sum + gain, sum);
            }
            supports.extend_from_slice(sum.as_slice());
        });
        supports.truncate(self.nodes.len());
        supports
    }

    /// The nodes that agree with `anchor`, after their gains.
    fn partners(&self, anchor: usize, partners: &mut Vec<(f32, usize)>) {
        const LARGEST_ERROR: f32 = 2.5;
        let node = &self.nodes[anchor];
        let distances = self.probe.distances(self.atoms, node.pair.residue);
        partners.clear();
        dispatch!(embedsim_simd::level(), simd => for (index, nodes) in self.nodes.chunks(LANES).enumerate() {
            let mut wanted = [0.0; LANES];
            for (wanted, node) in wanted.iter_mut().zip(nodes) {
                *wanted = distances[node.pair.residue];
            }
            let found = squared_distances(simd, &self.points[index], node.point).sqrt();
            let close = (found - load(simd, &wanted, 0)).abs().simd_lt(LARGEST_ERROR);
            for other in set_lanes(index, close.to_bitmask()) {
                let gain = self.gain(node, &self.nodes[other]);
                if gain > 0.0 {
                    partners.push((gain, other));
                }
            }
        });
    }

    /// Adds the best of the `open` partners to two nodes, for as long as any agrees with all so far.
    fn grow(
        &self,
        anchor: usize,
        second: (f32, usize),
        open: &mut Vec<(f32, usize)>,
    ) -> (f32, Vec<Pair>) {
        let (mut worth, mut seed) = (self.nodes[anchor].worth, Vec::with_capacity(SEED_SIZE));
        seed.push(self.nodes[anchor].pair);
        let mut next = Some(second);
        while let Some((gain, node)) = next.take() {
            let node = &self.nodes[node];
            worth += gain;
            seed.push(node.pair);
            if seed.len() == SEED_SIZE {
                break;
            }
            open.retain_mut(|(gain, other)| {
                *gain -= 0.5 * self.strain(node, &self.nodes[*other]);
                if *gain > next.map_or(0.0, |(best, _)| best) {
                    next = Some((*gain, *other));
                }
                *gain > 0.0
            });
        }
        // Partners that are left would join in later.
        (worth + open.iter().map(|(gain, _)| 0.25 * gain).sum::<f32>(), seed)
    }
}

/// Where any amino acid will do, only the likeliest candidates become nodes. They are dealt into
/// piles, and each row of the result has one pile's best for each of the site's residues.
fn leaders(probe: &Probe, candidates: &Candidates, range: Range<usize>) -> Vec<f32> {
    let affinities = candidates.affinities.view();
    let open = probe.is_open.iter().filter(|&&is_open| is_open).count();
    let piles = (2 + range.len() / 2 / open.max(8)).min(range.len());
    let mut leaders = Vec::with_capacity(piles * affinities.width);
    dispatch!(embedsim_simd::level(), simd => for pile in 0..piles {
        for group in 0..affinities.width / LANES {
            let (mut best, mut leader) = (f32x16::splat(simd, f32::MIN), f32x16::splat(simd, 0.0));
            for candidate in (range.start + pile..range.end).step_by(piles) {
                let affinity = load(simd, affinities.row(candidate), group);
                leader = affinity.simd_gt(best).select(f32x16::splat(simd, candidate as f32), leader);
                best = best.max(affinity);
            }
            leaders.extend_from_slice(leader.as_slice());
        }
    });
    leaders
}

#[cfg(test)]
mod tests {
    use embedsim_core::{Inputs, Models, Observer, default_model};

    use super::*;
    use crate::matching::Target;
    use crate::{Source, Substitutions};

    struct Silent;

    impl Observer for Silent {
        fn begin(&self, _: &'static str, _: usize) {}
        fn advance(&self, _: usize) {}
        fn notice(&self, _: &dyn std::fmt::Display) {}
        fn failure(&self, error: &dyn std::fmt::Display) {
            panic!("{error}");
        }
    }

    #[test]
    fn supports_are_the_sums_of_plain_gains() {
        let inputs = Inputs::new(&["../../examples/proteases/1A0J_A.pdb.gz"], Models::First);
        let source = Source::read(&inputs, &default_model(), &Silent).unwrap();
        for list in ["57,102,195", "57,102,189-198,213-217,226"] {
            let site = source.residues(list, Substitutions::Auto).unwrap();
            let (probe, target) = (Probe::new(&site), Target::new(site.homes[0]).unwrap());
            let candidates = Candidates::new(&probe, &[target], 0, &[]);
            for atoms in [Atoms::Alphas, Atoms::Groups] {
                let graph = Graph::new(&probe, &candidates, atoms);
                let plain = |node: &Node| {
                    let mut best = vec![0f32; probe.size()];
                    for other in &graph.nodes {
                        let best = &mut best[other.pair.residue];
                        *best = best.max(graph.gain(node, other));
                    }
                    best.iter().sum::<f32>()
                };
                let expected: Vec<_> = graph.nodes.iter().map(plain).collect();
                assert!(expected.len() > LANES && expected.iter().any(|&support| support > 5.0));
                for level in embedsim_simd::all_levels() {
                    let found = graph.supports(level);
                    assert_eq!(found.len(), expected.len());
                    assert!(
                        found.iter().zip(&expected).all(|(one, other)| (one - other).abs() < 1e-3)
                    );
                }
            }
        }
    }
}
