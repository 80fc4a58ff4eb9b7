//! Fits the curves that turn a score into an E-value and a probability.

use std::collections::BTreeMap;

use embedsim_core::Near;
use embedsim_core::calibration::{Ranker, Significance};

use super::passed_by;
use super::searched::{Searched, Set};
use super::truth::Relation;
use crate::Result;
use crate::regression::{Case, regress};

/// The curve's last point is at this many false hits: any fewer are too noisy to follow.
const FEWEST: usize = 24;
/// Each point has this many times the false hits of the next.
const SPACING: usize = 6;

/// Standard errors that are added to each count of false hits. A few superfamilies have most of
/// them, so another set of queries may well have more, and an E-value should not promise too much.
const MARGIN: f64 = 2.0;
/// From this many false hits a query, nothing is promised, and a margin would only hide weak hits.
const MARGIN_UP_TO: usize = 2;

/// The shares of all pairs at which the curve's lowest points are.
const COMMON_SHARES: [f64; 3] = [0.05, 0.3, 0.95];

/// `hits` are the candidates' scores. `None` if there are too few false ones for a curve.
pub fn fit(set: &Set, ranker: &Ranker, hits: &[Vec<Near>]) -> Result<Option<Significance>> {
    let (truth, space) = (set.truth, set.targets.search_space() as f64);
    let mut false_hits = false_hit_curve(truth.unrelated_hits(hits), hits.len(), space);
    // Pairs that are no candidates reach low scores too, so those points come from a sample of all.
    let sample = truth.unrelated_scores(&Searched::sample(set)?.scores(ranker));
    let rate = |share: f64| (share * set.targets.len() as f64 / space).ln();
    false_hits.retain(|point| point[1] < rate(COMMON_SHARES[0] / 5.0));
    for share in COMMON_SHARES {
        let point =
            passed_by(sample.clone(), share).map(|score| [f64::from(score).ln(), rate(share)]);
        if let Some(point) = point.filter(|point| {
            point[0].is_finite() && false_hits.first().is_none_or(|next| point[0] < next[0])
        }) {
            false_hits.insert(0, point);
        }
    }

    let mut outcomes = Vec::new();
    for (query, hits) in hits.iter().enumerate() {
        outcomes.extend(hits.iter().filter(|hit| hit.1 > 0.0).filter_map(|&(target, score)| {
            match truth.relation(query, target) {
                Relation::Shares(level) => {
                    Some((f64::from(score).ln(), level >= truth.hierarchy.relatives_level()))
                }
                Relation::Unrelated => Some((f64::from(score).ln(), false)),
                Relation::Unknown => None,
            }
        }));
    }
    let case = |(x, outcome)| Case { features: [x, 1.0], offset: 0.0, outcome, weight: 1.0 };
    let [slope, intercept] = regress(&outcomes.into_iter().map(case).collect::<Vec<_>>(), 0.01);
    Ok((false_hits.len() >= 2).then_some(Significance {
        false_hits,
        slope: slope as f32,
        intercept: intercept as f32,
    }))
}

/// Each score comes after its query's group. `space` is the residues of the targets.
fn false_hit_curve(mut scores: Vec<(usize, f32)>, queries: usize, space: f64) -> Vec<[f64; 2]> {
    scores.retain(|&(_, score)| score > 0.0);
    scores.sort_unstable_by(|one, other| other.1.total_cmp(&one.1));
    let counts = std::iter::successors(Some(FEWEST), |count| Some(count * SPACING))
        .take_while(|&count| count < scores.len());
    let counts = counts.chain((!scores.is_empty()).then_some(scores.len()));
    let rate = |count: usize| {
        let is_promise = count < MARGIN_UP_TO * queries;
        (if is_promise { upper_count(&scores[..count]) } else { count as f64 })
            / (queries as f64 * space)
    };
    let mut points: Vec<_> =
        counts.map(|count| [f64::from(scores[count - 1].1).ln(), rate(count).ln()]).collect();
    points.reverse();
    points.dedup_by_key(|point| point[0]);
    points
}

/// The number of hits with its [`MARGIN`], if groups are independent but their hits are not.
fn upper_count(hits: &[(usize, f32)]) -> f64 {
    let mut counts = BTreeMap::new();
    hits.iter().for_each(|(group, _)| *counts.entry(group).or_insert(0.0) += 1.0);
    hits.len() as f64 + MARGIN * counts.values().map(|count| count * count).sum::<f64>().sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_of_many_groups_need_less_margin() {
        let hits = |groups: usize| (0..100).map(|hit| (hit % groups, 1.0)).collect::<Vec<_>>();
        assert_eq!([100, 4].map(|groups| upper_count(&hits(groups))), [120.0, 200.0]);
    }

    #[test]
    fn a_power_law_is_recovered() {
        // Among 500 residues, `count` false hits reach 100 / count^(1/4). One group has them all,
        // so the margin trebles the first thousand.
        let scores = (1..=5000).map(|count| (0, 100.0 / (count as f32).powf(0.25))).collect();
        let curves = Significance {
            false_hits: false_hit_curve(scores, 500, 1.0),
            slope: 0.0,
            intercept: 0.0,
        };
        for (score, expected) in
            [(100.0 / 5000f32.powf(0.25), 5000.0), (20.0, 3.0 * 625.0), (40.0, 3.0 * 39.0625)]
        {
            assert!((curves.evalue(score, 500) / expected - 1.0).abs() < 1e-3, "{score}");
        }
    }
}
