//! Grows a seed into a match, by superposing and pairing in turn.

use embedsim_align::{Transform, fit_weighted};
use embedsim_structure::{Point, squared_distance};
use fearless_simd::{dispatch, prelude::*};

use super::points::{set_lanes, squared_distances};
use super::score::{ALPHAS, GROUPS, LEAST_EVIDENCE, facing, together};
use super::{Atoms, Candidates, Probe};
use crate::source::LARGEST_MOTIF;

const MOST_ROUNDS: usize = 6;
/// A round that adds less than this is the last.
const LEAST_GAIN: f32 = 0.5;
/// The weight that only settles what the other points leave free, such as a turn about two of them.
const SLIGHT: f32 = 0.01;

/// One of the site's residues, and the candidate that stands for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub residue: usize,
    pub candidate: usize,
}

#[derive(Clone, Debug)]
pub struct Match {
    pub score: f32,
    /// No residue and no candidate is in two.
    pub pairs: Vec<Pair>,
}

impl Match {
    pub(super) fn holds(&self, pairs: &[Pair]) -> bool {
        pairs.iter().all(|pair| self.pairs.contains(pair))
    }
}

/// A pair under one superposition.
#[derive(Clone, Copy)]
struct Placed {
    pair: Pair,
    /// What it adds to the score, beside leaving its residue unmatched.
    gain: f32,
    /// For its C-alphas and its groups, in the next superposition.
    weights: [f32; 2],
}

pub(super) fn grow(probe: &Probe, candidates: &Candidates, seed: &[Pair], atoms: Atoms) -> Match {
    let place = |&pair| {
        let by_group = atoms == Atoms::Groups && group_pair(probe, candidates, pair).is_some();
        Placed { pair, gain: 0.0, weights: if by_group { [SLIGHT, 1.0] } else { [1.0, SLIGHT] } }
    };
    let mut placed: Vec<_> = seed.iter().map(place).collect();
    let mut best = Match { score: f32::MIN, pairs: Vec::new() };
    for _ in 0..MOST_ROUNDS {
        let motion = superpose(probe, candidates, &placed);
        pair_up(probe, candidates, &motion, &mut placed);
        let gains: f32 = placed.iter().map(|placed| placed.gain).sum();
        let score = gains - probe.gap * probe.size() as f32;
        let has_settled = score < best.score + LEAST_GAIN;
        if score > best.score {
            best = Match { score, pairs: placed.iter().map(|placed| placed.pair).collect() };
        }
        if has_settled || placed.len() < 2 {
            break;
        }
    }
    best
}

/// A motif pays so much for a missing residue that it would bend to reach a wrong one, as the triad
/// of a Ser-to-Ala mutant does. So a pair goes, if the others have more evidence without it.
pub(super) fn relax(probe: &Probe, candidates: &Candidates, found: Match) -> Match {
    let count = found.pairs.len();
    if count < 3 || probe.size() > LARGEST_MOTIF {
        return found;
    }
    let evidence = |found: &Match| found.score - probe.gap * found.pairs.len() as f32;
    let without = |index: usize| {
        let rest = [&found.pairs[..index], &found.pairs[index + 1..]].concat();
        grow(probe, candidates, &rest, Atoms::Groups)
    };
    let smaller = (0..count).map(without).filter(|rest| (2..count).contains(&rest.pairs.len()));
    let best = smaller.max_by(|one, other| evidence(one).total_cmp(&evidence(other)));
    best.filter(|best| evidence(best) > evidence(&found)).unwrap_or(found)
}

/// The site's functional group and the candidate's, if they can be compared.
#[inline(always)]
fn group_pair(probe: &Probe, candidates: &Candidates, pair: Pair) -> Option<(Point, Point)> {
    let found = &candidates.residues[pair.candidate];
    let groups = probe.groups[pair.residue].zip(found.group)?;
    probe.shares_chemistry(pair.residue, found.kind).then_some(groups)
}

/// The motion of the site onto the target.
fn superpose(probe: &Probe, candidates: &Candidates, placed: &[Placed]) -> Transform {
    let alphas = placed.iter().map(|&Placed { pair, weights, .. }| {
        (candidates.residues[pair.candidate].alpha, probe.alphas[pair.residue], weights[0])
    });
    let groups = placed.iter().filter_map(|&Placed { pair, weights, .. }| {
        group_pair(probe, candidates, pair).map(|(own, found)| (found, own, weights[1]))
    });
    // Two C-alphas leave a turn free, which the ways that their side chains point then settle.
    let few = if placed.len() == 2 { placed } else { &[] };
    let tips = few.iter().filter_map(|&Placed { pair, .. }| {
        let tip = |alpha: Point, outward: Point| [0, 1, 2].map(|axis| alpha[axis] + outward[axis]);
        let found = &candidates.residues[pair.candidate];
        let own = tip(probe.alphas[pair.residue], probe.outwards[pair.residue]?);
        Some((tip(found.alpha, found.outward?), own, SLIGHT))
    });
    fit_weighted(alphas.chain(groups).chain(tips))
}

/// Gives each of the moved site's residues a candidate within reach, the best pairs first.
fn pair_up(probe: &Probe, candidates: &Candidates, motion: &Transform, placed: &mut Vec<Placed>) {
    let turn = Transform { shift: [0.0; 3], ..*motion };
    placed.clear();
    dispatch!(embedsim_simd::level(), simd => for residue in 0..probe.size() {
        let alpha = motion.apply(probe.alphas[residue]);
        let group = probe.groups[residue].map(|group| motion.apply(group));
        let outward = probe.outwards[residue].map(|outward| turn.apply(outward));
        for (index, block) in candidates.alphas.iter().enumerate() {
            let mut near = squared_distances(simd, block, alpha).simd_lt(ALPHAS.reach.powi(2)).to_bitmask();
            if let (Some(group), Some(block)) = (group, candidates.groups.get(index)) {
                near |= squared_distances(simd, block, group).simd_lt(GROUPS.reach.powi(2)).to_bitmask();
            }
            for candidate in set_lanes(index, near) {
                placed.extend(place(probe, candidates, Pair { residue, candidate }, alpha, outward, group));
            }
        }
    });
    placed.sort_by(|one, other| other.gain.total_cmp(&one.gain));
    let mut kept = 0;
    for index in 0..placed.len() {
        let Pair { residue, candidate } = placed[index].pair;
        let clashes =
            |other: &Placed| other.pair.residue == residue || other.pair.candidate == candidate;
        if !placed[..kept].iter().any(clashes) {
            placed.swap(kept, index);
            kept += 1;
        }
    }
    placed.truncate(kept);
}

/// Scores a pair, given where the site's C-alpha, direction and group have moved to.
#[inline(always)]
fn place(
    probe: &Probe,
    candidates: &Candidates,
    pair: Pair,
    alpha: Point,
    outward: Option<Point>,
    group: Option<Point>,
) -> Option<Placed> {
    let (found, novelty) = (&candidates.residues[pair.candidate], probe.novelty[pair.residue]);
    let affinity = Some(candidates.affinity(pair)).filter(|affinity| affinity.is_finite())?;
    let alpha = squared_distance(alpha, found.alpha);
    let group = (group.zip(found.group))
        .filter(|_| probe.shares_chemistry(pair.residue, found.kind))
        .map(|(own, found)| squared_distance(own, found));
    let facing =
        outward.zip(found.outward).map_or(0.0, |(own, found)| facing(squared_distance(own, found)));
    let by_alpha = (ALPHAS.evidence(alpha) + facing) * novelty;
    let (fit, weights) = match group {
        Some(group) => {
            let (fit, slopes) = together(by_alpha, GROUPS.evidence(group));
            let weights = [slopes[0] * ALPHAS.weight(alpha), slopes[1] * GROUPS.weight(group)];
            (fit, weights.map(|weight| weight.max(SLIGHT)))
        }
        None if alpha < ALPHAS.reach.powi(2) => (by_alpha, [ALPHAS.weight(alpha), 0.0]),
        None => return None,
    };
    let gain = affinity + fit + probe.gap;
    (gain > 0.0 && affinity + fit > LEAST_EVIDENCE).then_some(Placed { pair, gain, weights })
}
