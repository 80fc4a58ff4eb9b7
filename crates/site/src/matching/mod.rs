//! Finds the best match of a site in one chain and its neighbours.
//!
//! Residues that could stand for one of the site's become [`candidates`]. Those whose distances
//! agree with the site's make [`seeds`]. Each seed is superposed and grown in [`refine`], and the
//! match with the best [`score`] is kept.

mod candidates;
mod points;
mod probe;
mod refine;
mod score;
mod seeds;

pub use candidates::{Candidates, Target};
pub use points::outward;
pub use probe::Probe;
use refine::{Match, Pair};

/// The point that stands for a residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Atoms {
    /// Its C-alpha, which related proteins keep.
    Alphas,
    /// Its functional group, on which unrelated ones converge.
    Groups,
}

/// The best match that has most of its residues in the candidates' own chain.
pub fn best_match(probe: &Probe, candidates: &Candidates) -> Option<Match> {
    let has_groups = probe.has_groups && candidates.has_groups;
    let mut best: Option<Match> = None;
    for atoms in [Atoms::Alphas, Atoms::Groups].into_iter().take(1 + usize::from(has_groups)) {
        for seed in seeds::seeds(probe, candidates, atoms) {
            if best.as_ref().is_some_and(|best| atoms == Atoms::Alphas && best.holds(&seed)) {
                continue;
            }
            let beats = |found: &Match| best.as_ref().is_none_or(|best| found.score > best.score);
            let found = Some(refine::grow(probe, candidates, &seed, atoms)).filter(beats);
            let found = found.map(|found| refine::relax(probe, candidates, found)).filter(beats);
            if let Some(found) = found.filter(|found| candidates.is_own(&found.pairs)) {
                best = Some(found);
            }
        }
    }
    best
}
