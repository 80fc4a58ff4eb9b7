//! The loss and its gradient on the batches of one step.

use std::sync::Arc;

use candle_core::Tensor;
use embedsim_encoder::{Network, WeightSource, Weights};

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::{State, Variables};
use crate::batch::{Random, Sampler, random_stream};
use crate::data::{Corpus, Hierarchy};
use crate::losses::{Encoded, WeightedTerm, terms};
use crate::{Error, Recipe, Result};

/// What is being learned, and from what.
pub struct Problem<'a> {
    pub recipe: &'a Recipe,
    /// The recipe's settings and a hash of the data, which tell one problem from another.
    pub settings: serde_json::Map<String, serde_json::Value>,
    pub corpus: &'a Corpus,
    pub hierarchy: Option<&'a Hierarchy>,
    sampler: Sampler<'a>,
}

/// The outcome of one or more batches.
#[derive(Default)]
pub struct Gradients {
    /// Summed over the batches. A weight that the loss does not depend on is absent.
    pub of_weights: Weights,
    /// Each term's value, before weighting, on each batch that had something for it.
    pub losses: Vec<(&'static str, f32)>,
    pub entries: u64,
    pub residues: u64,
}

impl<'a> Problem<'a> {
    pub fn new(recipe: &'a Recipe, corpus: &'a Corpus, hierarchy: Option<&'a Hierarchy>) -> Self {
        let mut data = Xxh3::new();
        corpus.hash(&mut data);
        data.update(format!("{:?}", hierarchy.map(|hierarchy| &hierarchy.domains)).as_bytes());
        let mut settings = recipe.settings().as_object().cloned().unwrap_or_default();
        settings.insert("data".into(), data.digest().into());
        Self {
            recipe,
            settings,
            corpus,
            hierarchy,
            sampler: Sampler::new(recipe, corpus, hierarchy),
        }
    }

    /// The network and the loss terms, on whatever weights are supplied.
    pub fn build(
        &self,
        weights: &mut WeightSource,
    ) -> candle_core::Result<(Network, Vec<WeightedTerm<'a>>)> {
        Ok((
            Network::new(&self.recipe.model, weights)?,
            terms(&self.recipe.losses, self.hierarchy, weights)?,
        ))
    }

    /// Runs the shards of the next step side by side, and sums them in a fixed order.
    pub fn gradients(&self, state: &State) -> Result<Gradients> {
        let mut variables = Variables::new(&state.weights);
        let (network, terms) = self.build(&mut |spec| variables.get(spec))?;
        let (steps, shards) = (state.progress.steps, self.recipe.batch.shards);
        let each = (steps * shards..(steps + 1) * shards).into_par_iter().map(|batch| {
            self.shard(&network, &terms, &variables, &mut random_stream(self.recipe.seed, batch))
        });
        let sum = each
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .fold(Gradients::default(), Gradients::plus);
        match sum.losses.iter().find(|(_, loss)| !loss.is_finite()) {
            Some((name, _)) => {
                Err(Error::NotFinite { what: format!("`{name}` loss"), step: steps + 1 })
            }
            None => Ok(sum),
        }
    }

    fn shard(
        &self,
        network: &Network,
        terms: &[WeightedTerm],
        variables: &Variables,
        random: &mut Random,
    ) -> Result<Gradients> {
        let batch = self.sampler.draw(random);
        let graph = Arc::new(batch.graph());
        let encoded = Encoded::new(&batch, &graph, network)?;

        let mut shard = Gradients {
            entries: batch.proteins as u64,
            residues: graph.residues() as u64,
            ..Gradients::default()
        };
        let mut total = Tensor::new(0f32, encoded.features.device())?;
        for WeightedTerm { name, weight, term } in terms {
            if let Some(loss) = term.loss(&encoded, random)? {
                shard.losses.push((name, loss.to_scalar()?));
                total = (total + loss * (weight / self.recipe.batch.shards as f64))?;
            }
        }
        Ok(Gradients { of_weights: variables.gradients(&total)?, ..shard })
    }
}

impl Gradients {
    fn plus(mut self, other: Self) -> Self {
        for (name, gradient) in other.of_weights {
            match self.of_weights.get_mut(&name) {
                Some(sum) => sum
                    .values
                    .iter_mut()
                    .zip(gradient.values)
                    .for_each(|(sum, value)| *sum += value),
                None => _ = self.of_weights.insert(name, gradient),
            }
        }
        self.losses.extend(other.losses);
        self.entries += other.entries;
        self.residues += other.residues;
        self
    }
}
