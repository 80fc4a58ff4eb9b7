//! Judges a model on labelled queries that it was not trained on, and fits to it what search needs.

mod breadth;
mod ranker;
mod searched;
mod sensitivity;
mod sequences;
mod significance;
mod truth;

pub use breadth::fold_centres;
use embedsim_core::calibration::{Cutoff, Fitted, Ranking};
use embedsim_core::{Collection, Direction, Inputs, Models, Observer};
use embedsim_encoder::Model;
use searched::{Searched, Set};
use truth::Truth;

use crate::Result;
use crate::data::Hierarchy;
use crate::recipe::{Recipe, Validation};
use crate::sequences::SequenceFitter;

/// The share of unrelated pairs that the similarity cut-off lets through.
const FALSE_POSITIVE_RATE: f64 = 0.001;

const GLOBAL_ONLY: &str = "search statistics need over 1,000 unrelated validation pairs that align; this model can search with --mode global only";

pub struct Validator<'a> {
    settings: &'a Validation,
    /// The inputs of the queries and of the targets, and how they are related. The first set fixes
    /// the cut-offs and the E-values; all of them teach the ranker.
    sets: Vec<([Inputs; 2], Truth)>,
}

impl<'a> Validator<'a> {
    /// Reads every set once, so that a fault shows before training starts.
    pub fn new(
        recipe: &Recipe,
        settings: &'a Validation,
        trained: Option<&Hierarchy>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let sets = settings.sets.iter().map(|set| {
            let inputs = [&set.queries, &set.targets]
                .map(|path| Inputs::new(&[recipe.locate(path)], Models::First));
            let truth = Truth::new(recipe, set, &inputs, trained, observer)?;
            Ok((inputs, truth))
        });
        Ok(Self { settings, sets: sets.collect::<Result<_>>()? })
    }

    /// Gives the model what the sets are large enough to fit, and returns lines for the log.
    pub fn calibrate(
        &self,
        model: &mut Model,
        fold_centres: &[Direction],
        fitter: Option<&SequenceFitter>,
        observer: &dyn Observer,
    ) -> Result<Vec<String>> {
        let embed = |inputs| Collection::embed(inputs, model, observer);
        let sets = self.sets.iter().map(|([queries, targets], truth)| {
            Ok(Set { queries: embed(queries)?, targets: embed(targets)?, truth })
        });
        let sets = sets.collect::<Result<Vec<_>>>()?;

        let mut lines = Vec::new();
        for (index, set) in sets.iter().enumerate() {
            let similarities = set.similarities()?;
            lines.push(format!(
                "{} by embedding: {}",
                set.truth.name,
                sensitivity::describe(set.truth, &similarities)
            ));
            let unrelated = set.truth.unrelated_scores(&similarities);
            if let (0, Some(similarity)) = (index, passed_by(unrelated, FALSE_POSITIVE_RATE)) {
                Cutoff { similarity, false_positive_rate: FALSE_POSITIVE_RATE }.store(model);
            }
        }

        let candidate_bar = sets[0].candidate_bar(self.settings.candidates)?;
        let searched =
            sets.iter().map(|set| Searched::new(set, candidate_bar)).collect::<Result<Vec<_>>>()?;
        let breadth = breadth::fit(fold_centres, &searched[0].targets);
        let Some(ranker) = ranker::fit(&searched, &breadth) else {
            lines.push(GLOBAL_ONLY.into());
            return Ok(lines);
        };
        let scored: Vec<_> = searched.iter().map(|searched| searched.scores(&ranker)).collect();
        for (set, scores) in sets.iter().zip(&scored) {
            let candidates = scores.iter().map(Vec::len).sum::<usize>() / scores.len();
            lines.push(format!(
                "{} aligned, {candidates} candidates a query: {}",
                set.truth.name,
                sensitivity::describe(set.truth, scores)
            ));
        }
        match significance::fit(&sets[0], &ranker, &scored[0])? {
            Some(significance) => Ranking { candidate_bar, ranker, significance }.store(model),
            None => lines.push(GLOBAL_ONLY.into()),
        }
        if let (Some(fitter), Some(set)) = (fitter, sets.into_iter().next()) {
            lines.extend(sequences::calibrate(
                set,
                self.settings.candidates,
                &breadth,
                fitter,
                model,
                observer,
            )?);
        }
        Ok(lines)
    }
}

/// The value that this share of the values exceed, if there are enough to tell.
fn passed_by(mut values: Vec<f32>, share: f64) -> Option<f32> {
    let passing = (values.len() as f64 * share) as usize;
    (1..values.len())
        .contains(&passing)
        .then(|| *values.select_nth_unstable_by(passing, |one, other| other.total_cmp(one)).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_value_in_a_thousand_passes_the_cutoff() {
        let values = |count: usize| (0..count).map(|index| (index * 7 % count) as f32).collect();
        assert_eq!(passed_by(values(5000), FALSE_POSITIVE_RATE), Some(4994.0));
        assert_eq!(passed_by(values(999), FALSE_POSITIVE_RATE), None);
    }
}
