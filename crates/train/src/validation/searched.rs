//! Runs the two stages of search on a validation set.

use embedsim_core::calibration::Ranker;
use embedsim_core::{
    Collection, Direction, Evidence, Near, Protein, align_candidates, best_cosine, candidates,
    similarities,
};
use rayon::prelude::*;

use super::passed_by;
use super::truth::{Relation, Truth};
use crate::Result;

/// Queries on which the candidates' bar is fixed.
const BAR_QUERIES: usize = 200;
/// Unrelated candidates that leave the statistics enough to be fitted on.
const ENOUGH_UNRELATED: f64 = 3000.0;
const SAMPLED_PAIRS: usize = 20_000;

/// A validation set, embedded by one model.
pub struct Set<'a> {
    pub queries: Collection,
    pub targets: Collection,
    pub truth: &'a Truth,
}

impl Set<'_> {
    /// Each query's similarity to every target.
    pub fn similarities(&self) -> Result<Vec<Vec<Near>>> {
        Ok(similarities(&self.queries.proteins().collect::<Vec<_>>(), &self.targets, usize::MAX)?)
    }

    /// The bar that this share of all pairs reach; or in a small set, enough unrelated ones.
    pub fn candidate_bar(&self, share: f64) -> Result<f32> {
        let step = self.queries.len().div_ceil(BAR_QUERIES);
        let queries: Vec<_> = self.queries.proteins().step_by(step).collect();
        let (mut all, mut unrelated) = (Vec::new(), Vec::new());
        for (query, near) in
            (0..).step_by(step).zip(candidates(&queries, &self.targets, f32::NEG_INFINITY)?)
        {
            for (target, cosine) in near {
                all.push(cosine);
                unrelated.extend(
                    (self.truth.relation(query, target) == Relation::Unrelated).then_some(cosine),
                );
            }
        }
        let enough = ENOUGH_UNRELATED / (step * unrelated.len()) as f64;
        let bars = passed_by(all, share).zip(passed_by(unrelated, enough));
        Ok(bars.map_or(-1.0, |(usual, for_enough)| usual.min(for_enough)))
    }
}

/// The alignments of each query with its candidates.
pub struct Searched<'a> {
    pub truth: &'a Truth,
    /// For each query: targets, each with its evidence.
    pub hits: Vec<Vec<(usize, Evidence)>>,
    pub queries: Vec<Direction>,
    pub targets: Vec<Direction>,
}

impl<'a> Searched<'a> {
    pub fn new(set: &Set<'a>, bar: f32) -> Result<Self> {
        Self::of(set, candidates(&set.queries.proteins().collect::<Vec<_>>(), &set.targets, bar)?)
    }

    /// An even sample of all pairs, candidates or not.
    pub fn sample(set: &Set<'a>) -> Result<Self> {
        let stride = (set.queries.len() * set.targets.len()).div_ceil(SAMPLED_PAIRS);
        let some = |(query, protein): (usize, Protein)| {
            let targets = (query % stride..set.targets.len()).step_by(stride);
            targets
                .map(|target| Ok((target, best_cosine(protein, set.targets.protein(target))?)))
                .collect()
        };
        Self::of(set, set.queries.proteins().enumerate().map(some).collect::<Result<_>>()?)
    }

    fn of(set: &Set<'a>, targets: Vec<Vec<Near>>) -> Result<Self> {
        let hits = targets.par_iter().enumerate().map(|(query, targets)| {
            let found =
                align_candidates(set.queries.protein(query), &set.targets, targets, 1, |_| true)?
                    .found;
            Ok(found.into_iter().map(|found| (found.target, found.evidence)).collect())
        });
        let directions = |side: &Collection| {
            side.proteins().map(Protein::direction).collect::<embedsim_core::Result<_>>()
        };
        let (queries, targets) = (directions(&set.queries)?, directions(&set.targets)?);
        Ok(Self { truth: set.truth, hits: hits.collect::<Result<_>>()?, queries, targets })
    }

    /// The pooled vectors of a query and a target.
    pub fn pair(&self, query: usize, target: usize) -> [&Direction; 2] {
        [&self.queries[query], &self.targets[target]]
    }

    pub fn scores(&self, ranker: &Ranker) -> Vec<Vec<Near>> {
        let of_query = |(query, hits): (usize, &Vec<_>)| {
            let score = |(target, evidence): &(usize, Evidence)| {
                (*target, ranker.score(evidence, self.pair(query, *target)))
            };
            hits.iter().map(score).collect()
        };
        self.hits.iter().enumerate().map(of_query).collect()
    }
}
