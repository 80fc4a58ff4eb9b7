//! Judges a model on labelled queries that it was not trained on, and fits its cut-off.

use std::collections::HashSet;
use std::fmt;

use embedsim_core::Observer;
use embedsim_encoder::{Cutoff, Model, POOLED_WIDTH};
use rayon::prelude::*;

use crate::data::{Corpus, Hierarchy, LabelTable};
use crate::recipe::{Recipe, Validation};
use crate::{Error, Result};

/// The share of unrelated pairs that the cut-off lets through.
const FALSE_POSITIVE_RATE: f64 = 0.001;

pub struct Validator {
    queries: Corpus,
    targets: Corpus,
    /// Of the queries and then the targets.
    hierarchy: Hierarchy,
    /// Whether training has none of each query's relatives.
    is_unseen: Vec<bool>,
}

/// The share of a query's relatives that rank above its first unrelated hit, by the embedding alone,
/// averaged over the queries. There is a figure for each level that has relatives, narrowest first.
#[derive(Clone, Debug)]
pub struct Sensitivities {
    /// Over all queries.
    pub all: Vec<f64>,
    /// Over those with no relative in the training data.
    pub unseen: Vec<f64>,
}

impl fmt::Display for Sensitivities {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let list = |shares: &[f64]| {
            shares.iter().map(|share| format!("{share:.3}")).collect::<Vec<_>>().join(" / ")
        };
        write!(formatter, "sensitivity {}", list(&self.all))?;
        if !self.unseen.is_empty() {
            write!(formatter, ", unseen groups {}", list(&self.unseen))?;
        }
        Ok(())
    }
}

/// One query's hits.
struct Ranking {
    /// The share found at each level at which it has relatives.
    shares: Vec<Option<f64>>,
    unrelated: Vec<f32>,
}

impl Validator {
    pub fn new(
        recipe: &Recipe,
        settings: &Validation,
        table: &LabelTable,
        trained: Option<&Hierarchy>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let queries = Corpus::read(&recipe.locate(&settings.queries), 1, observer)?;
        let targets = Corpus::read(&recipe.locate(&settings.targets), 1, observer)?;
        let hierarchy =
            Hierarchy::new(queries.names().chain(targets.names()), table, &recipe.data.levels)?;
        let unlabelled = hierarchy.groups_of.iter().filter(|groups| groups.is_none()).count();
        if hierarchy.groups_of[..queries.len()].iter().all(Option::is_none) {
            return Err(Error::file(&table.path, "no validation query has a label"));
        } else if unlabelled > 0 {
            observer
                .notice(&format!("{unlabelled} validation entries have no label and are left out"));
        }
        let level = hierarchy.relatives_level();
        let seen: HashSet<_> = trained
            .iter()
            .flat_map(|trained| &trained.levels)
            .flat_map(|level| &level.names)
            .collect();
        let is_unseen = |groups: &Vec<usize>| {
            trained.is_some() && !seen.contains(&hierarchy.levels[level].names[groups[level]])
        };
        let is_unseen = hierarchy.groups_of[..queries.len()]
            .iter()
            .map(|groups| groups.as_ref().is_some_and(is_unseen))
            .collect();
        Ok(Self { queries, targets, hierarchy, is_unseen })
    }

    /// The model's sensitivities, and its cut-off if there are enough unrelated pairs to fix one.
    pub fn judge(&self, model: &Model) -> Result<(Sensitivities, Option<Cutoff>)> {
        let (queries, targets) =
            (embed_all(model, &self.queries)?, embed_all(model, &self.targets)?);
        let names: Vec<_> = self.queries.names().collect();
        let rankings: Vec<_> = (0..queries.len())
            .into_par_iter()
            .map(|query| self.rank(query, names[query], &queries[query], &targets))
            .collect();

        let means = |only_unseen: bool| {
            let mean_at = |level: usize| {
                let chosen = rankings
                    .iter()
                    .zip(&self.is_unseen)
                    .filter(|(_, is_unseen)| **is_unseen || !only_unseen);
                let shares: Vec<_> =
                    chosen.filter_map(|(ranking, _)| ranking.shares[level]).collect();
                (!shares.is_empty()).then(|| shares.iter().sum::<f64>() / shares.len() as f64)
            };
            (0..self.hierarchy.levels.len()).rev().filter_map(mean_at).collect()
        };
        let sensitivities = Sensitivities { all: means(false), unseen: means(true) };
        Ok((
            sensitivities,
            cutoff(rankings.into_iter().flat_map(|ranking| ranking.unrelated).collect()),
        ))
    }

    fn rank(
        &self,
        query: usize,
        name: &str,
        vector: &[f32; POOLED_WIDTH],
        targets: &[[f32; POOLED_WIDTH]],
    ) -> Ranking {
        let (mut related, mut unrelated) =
            (vec![Vec::new(); self.hierarchy.levels.len()], Vec::new());
        for (entry, (target_name, target)) in
            (self.queries.len()..).zip(self.targets.names().zip(targets))
        {
            if target_name != name
                && [query, entry].iter().all(|&entry| self.hierarchy.groups_of[entry].is_some())
            {
                let cosine =
                    vector.iter().zip(target).map(|(left, right)| left * right).sum::<f32>();
                self.hierarchy
                    .shared_level(query, entry)
                    .map_or(&mut unrelated, |level| &mut related[level])
                    .push(cosine);
            }
        }
        let first_false = unrelated.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let share = |cosines: &Vec<f32>| {
            (!cosines.is_empty()).then(|| {
                cosines.iter().filter(|&&cosine| cosine > first_false).count() as f64
                    / cosines.len() as f64
            })
        };
        Ranking { shares: related.iter().map(share).collect(), unrelated }
    }
}

fn embed_all(model: &Model, corpus: &Corpus) -> Result<Vec<[f32; POOLED_WIDTH]>> {
    let embed = |entry| {
        let trace = corpus.trace(entry);
        let whole = 0..trace.sequence.len();
        Ok(model.embed(trace, &[whole])?.pooled[0])
    };
    (0..corpus.len()).into_par_iter().map(embed).collect()
}

/// The cosine that only the stated share of these unrelated pairs pass.
fn cutoff(mut unrelated: Vec<f32>) -> Option<Cutoff> {
    let passing = (unrelated.len() as f64 * FALSE_POSITIVE_RATE) as usize;
    (passing > 0).then(|| {
        let similarity =
            *unrelated.select_nth_unstable_by(passing, |one, other| other.total_cmp(one)).1;
        Cutoff { similarity, false_positive_rate: FALSE_POSITIVE_RATE }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_unrelated_pair_in_a_thousand_passes_the_cutoff() {
        let cosines = |count: usize| (0..count).map(|index| (index * 7 % count) as f32).collect();
        assert_eq!(cutoff(cosines(5000)).unwrap().similarity, 4994.0);
        assert!(cutoff(cosines(999)).is_none());
    }
}
