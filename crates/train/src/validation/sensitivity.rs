//! How many of a query's relatives rank above its false hits.

use embedsim_core::Near;

use super::truth::{Relation, Truth};

/// For the log: the share of relatives above a query's first false hit, at each level from the
/// narrowest; then the share of close ones above a cut-off that passes one false hit a query.
pub fn describe(truth: &Truth, hits: &[Vec<Near>]) -> String {
    let all: Vec<_> = (0..truth.queries).collect();
    let unseen: Vec<_> = all.iter().copied().filter(|&query| truth.is_unseen[query]).collect();
    let text = figures(truth, hits, &all);
    if unseen.is_empty() {
        text
    } else {
        format!("{text}; unseen groups {}", figures(truth, hits, &unseen))
    }
}

fn figures(truth: &Truth, hits: &[Vec<Near>], queries: &[usize]) -> String {
    let scores = |query: usize, relation: Relation| {
        hits[query]
            .iter()
            .filter(move |hit| truth.relation(query, hit.0) == relation)
            .map(|hit| hit.1)
    };
    let above = |query, level, bar: f32| {
        scores(query, Relation::Shares(level)).filter(|&score| score > bar).count()
    };
    let mut false_scores: Vec<Vec<f32>> =
        queries.iter().map(|&query| scores(query, Relation::Unrelated).collect()).collect();
    for scores in false_scores.iter_mut().filter(|scores| scores.len() > queries.len()) {
        scores.select_nth_unstable_by(queries.len(), |one, other| other.total_cmp(one));
        scores.truncate(queries.len() + 1);
    }
    let mut pooled = false_scores.concat();
    pooled.sort_unstable_by(|one, other| other.total_cmp(one));
    let shared_bar = pooled.get(queries.len()).copied().unwrap_or(f32::NEG_INFINITY);

    let levels = truth.hierarchy.levels.len();
    let (mut by_level, mut at_one_error) = (vec![Mean::default(); levels], Mean::default());
    for (&query, false_scores) in queries.iter().zip(false_scores) {
        let (relatives, own_bar) =
            (truth.relatives(query), false_scores.into_iter().fold(f32::NEG_INFINITY, f32::max));
        (0..levels)
            .for_each(|level| by_level[level].add(above(query, level, own_bar), relatives[level]));
        let close = truth.hierarchy.relatives_level()..levels;
        at_one_error.add(
            close.clone().map(|level| above(query, level, shared_bar)).sum(),
            relatives[close].iter().sum(),
        );
    }
    let by_level: Vec<_> = by_level.iter().rev().map(Mean::text).collect();
    format!("{}, at one error {}", by_level.join(" / "), at_one_error.text())
}

/// The mean of shares, over the queries that have anything to find.
#[derive(Clone, Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, found: usize, of: usize) {
        if of > 0 {
            self.sum += found as f64 / of as f64;
            self.count += 1;
        }
    }

    fn text(&self) -> String {
        if self.count == 0 {
            "-".into()
        } else {
            format!("{:.3}", self.sum / f64::from(self.count))
        }
    }
}
