//! Fits the ranker: a logistic regression of relatedness on the logarithm of its score.

use embedsim_core::calibration::{Breadth, Ranker};

use super::passed_by;
use super::searched::Searched;
use super::truth::Relation;
use crate::regression::{Case, regress};

/// With fewer false hits than this there is nothing to learn from.
const FEWEST_FALSE_HITS: usize = 1000;
/// The log-odds of a relation for each unit of the logarithm of the score.
const SLOPE: f64 = 6.0;
/// Of a false hit, and of a query's relatives at the broadest level together; its relatives at each
/// other level together weigh 1.
const FALSE_WEIGHT: f64 = 0.2;
const DISTANT_WEIGHT: f64 = 0.4;
/// Towards no correction.
const PULL: f64 = 4.0;
/// A case's loss levels off here, so that the labels' mistakes, and relatives that no alignment
/// shows, do not lead. That takes a few regressions, each weighted by the last.
const LARGEST_LOSS: f64 = 6.0;
const REGRESSIONS: usize = 5;
/// Cases whose log-odds start further than this from even are settled, one way or the other.
const LARGEST_OFFSET: f64 = 10.0;

type Example = Case<{ Ranker::FEATURES }>;

pub fn fit(sets: &[Searched], breadth: &Breadth) -> Option<Ranker> {
    let mut examples: Vec<_> = sets.iter().flat_map(|set| examples(set, breadth)).collect();
    let false_offsets: Vec<_> = examples
        .iter()
        .filter(|example| !example.outcome)
        .map(|example| example.offset as f32)
        .collect();
    if false_offsets.len() < FEWEST_FALSE_HITS {
        return None;
    }
    // The odds are even where each query has about one false hit.
    let queries: usize = sets.iter().map(|set| set.hits.len()).sum();
    let share = queries as f64 / false_offsets.len() as f64;
    let even = f64::from(passed_by(false_offsets, share.min(0.5))?);
    examples.iter_mut().for_each(|example| example.offset -= even);
    examples.retain(|example| example.offset.abs() < LARGEST_OFFSET);

    let shares: Vec<_> = examples.iter().map(|example| example.weight).collect();
    let mut weights = [0.0; Ranker::FEATURES];
    for _ in 0..REGRESSIONS {
        for (example, share) in examples.iter_mut().zip(&shares) {
            let wrongness = example.log_odds(&weights) * if example.outcome { -1.0 } else { 1.0 };
            example.weight = share / (wrongness.exp().ln_1p() / LARGEST_LOSS).cosh().powi(2);
        }
        weights = regress(&examples, PULL);
    }
    Some(Ranker {
        breadth: breadth.clone(),
        weights: weights.map(|weight| (weight / SLOPE) as f32),
    })
}

fn examples(set: &Searched, breadth: &Breadth) -> Vec<Example> {
    let mut examples = Vec::new();
    for (query, hits) in set.hits.iter().enumerate() {
        let relatives = set.truth.relatives(query);
        for (target, evidence) in hits {
            let (outcome, weight) = match set.truth.relation(query, *target) {
                Relation::Shares(0) if relatives.len() > 1 => {
                    (true, DISTANT_WEIGHT / (relatives[0] + 2) as f64)
                }
                Relation::Shares(level) => (true, 1.0 / (relatives[level] + 1) as f64),
                Relation::Unrelated => (false, FALSE_WEIGHT),
                Relation::Unknown => continue,
            };
            let features = breadth.features(evidence, set.pair(query, *target)).map(f64::from);
            let offset = SLOPE * f64::from(evidence.strength).ln();
            examples.push(Case { features, offset, outcome, weight });
        }
    }
    examples
}
