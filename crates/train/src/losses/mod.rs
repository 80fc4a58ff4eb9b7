//! The terms of the loss. Each is separate, and the recipe weighs them.

mod alignments;
mod labels;
mod mirror;
mod residues;

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use candle_core::{Result, Tensor};
use embedsim_encoder::{Graph, Network, WeightSource};

use crate::batch::{Batch, Random};
use crate::data::Hierarchy;
use crate::recipe::Losses;

/// A batch after its pass through the network.
pub struct Encoded<'a> {
    pub batch: &'a Batch,
    pub network: &'a Network,
    /// A row for each residue.
    pub features: Tensor,
    /// The rows of each sample.
    pub spans: &'a [Range<usize>],
    residue_vectors: OnceCell<Tensor>,
}

impl<'a> Encoded<'a> {
    pub fn new(batch: &'a Batch, graph: &'a Arc<Graph>, network: &'a Network) -> Result<Self> {
        Ok(Self {
            batch,
            network,
            features: network.features(graph)?,
            spans: graph.chains(),
            residue_vectors: OnceCell::new(),
        })
    }

    /// A unit vector for each residue, made once for all the terms that use them.
    fn residue_vectors(&self) -> Result<Tensor> {
        if let Some(vectors) = self.residue_vectors.get() {
            return Ok(vectors.clone());
        }
        let vectors = self.network.residue_vectors(&self.features)?;
        Ok(self.residue_vectors.get_or_init(|| vectors).clone())
    }
}

/// One term of the loss.
pub trait Term: Sync {
    /// Its value as a scalar, or `None` if the batch has nothing for it.
    fn loss(&self, encoded: &Encoded, random: &mut Random) -> Result<Option<Tensor>>;
}

/// A term with its name and weight in the recipe.
pub struct WeightedTerm<'a> {
    pub name: &'static str,
    pub weight: f64,
    pub term: Box<dyn Term + 'a>,
}

/// The terms that a recipe asks for. Those that learn something take it from `weights`.
pub fn terms<'a>(
    losses: &'a Losses,
    hierarchy: Option<&'a Hierarchy>,
    weights: &mut WeightSource,
) -> Result<Vec<WeightedTerm<'a>>> {
    let mut terms = Vec::new();
    let mut add = |name, weight, term| terms.push(WeightedTerm { name, weight, term });
    if let (Some(settings), Some(hierarchy)) = (&losses.labels, hierarchy) {
        add(
            "labels",
            settings.weight,
            Box::new(labels::Labels::new(settings, hierarchy, weights)?) as Box<dyn Term>,
        );
    }
    if let Some(settings) = &losses.residues {
        add("residues", settings.weight, Box::new(residues::Residues(settings)));
    }
    if let (Some(settings), Some(hierarchy)) = (&losses.alignments, hierarchy) {
        add(
            "alignments",
            settings.weight,
            Box::new(alignments::Alignments { settings, hierarchy }),
        );
    }
    if let Some(settings) = &losses.mirror {
        add("mirror", settings.weight, Box::new(mirror::Mirror));
    }
    Ok(terms)
}
