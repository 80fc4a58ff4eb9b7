//! The loss and its gradient on the batches of one step.

use std::collections::BTreeMap;
use std::sync::Arc;

use candle_core::{Device, Tensor, Var, bail};
use embedsim_encoder::{Network, WeightSource, Weights};
use embedsim_tensor::MatrixBuf;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::State;
use crate::batch::{Random, Sampler, random_stream};
use crate::data::{Corpus, Hierarchy};
use crate::losses::{Encoded, WeightedTerm, terms};
use crate::{Error, Recipe, Result};

/// What is being learned, and from what.
pub struct Problem<'a> {
    pub recipe: &'a Recipe,
    /// The recipe's settings and a hash of the data, which tell one problem from another.
    pub settings: serde_json::Map<String, serde_json::Value>,
    hierarchy: Option<&'a Hierarchy>,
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
        data.update(format!("{:?}", hierarchy.map(|hierarchy| &hierarchy.groups_of)).as_bytes());
        let mut settings = recipe.settings().as_object().cloned().unwrap_or_default();
        settings.insert("data".into(), data.digest().into());
        Self { recipe, settings, hierarchy, sampler: Sampler::new(recipe, corpus, hierarchy) }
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
        let mut variables = BTreeMap::new();
        let (network, terms) = self.build(&mut |spec| {
            let Some(matrix) = state.weights.get(&spec.name) else {
                bail!("the checkpoint lacks `{}`", spec.name)
            };
            let variable =
                Var::from_slice(&matrix.values, spec.shape(), &Device::Cpu)?.into_inner();
            variables.insert(spec.name, variable.clone());
            Ok(variable)
        })?;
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
        variables: &BTreeMap<String, Tensor>,
        random: &mut Random,
    ) -> Result<Gradients> {
        let batch = self.sampler.draw(random);
        let graph = Arc::new(batch.graph());
        let encoded = Encoded {
            batch: &batch,
            network,
            features: network.features(&graph)?,
            spans: graph.chains(),
        };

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
        let gradients = total.backward()?;
        for (name, variable) in variables {
            if let Some(gradient) = gradients.get(variable) {
                shard.of_weights.insert(name.clone(), MatrixBuf::from_tensor(gradient)?);
            }
        }
        Ok(shard)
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
