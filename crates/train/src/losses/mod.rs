//! The terms of the loss. Each is separate, and the recipe weighs them.

mod alignments;
mod contrast;
mod distillation;
mod labels;
mod language;
mod mirror;
mod residues;

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use candle_core::{Result, Tensor};
pub use distillation::{COLLAPSED_INFORMATION, INFORMATION, Teacher};
use embedsim_encoder::{Graph, Network, WeightSource};
use embedsim_tensor::MatrixBuf;

use crate::batch::{Batch, Random};
use crate::data::{Hierarchy, LanguageFeatures};
use crate::recipe::Losses;

/// A batch after its pass through the network.
pub struct Encoded<'a> {
    batch: &'a Batch,
    network: &'a Network,
    teacher: Option<&'a Teacher>,
    /// A row for each residue.
    features: Tensor,
    /// The rows of each sample's own residues.
    spans: Vec<Range<usize>>,
    residue_vectors: OnceCell<Tensor>,
    observed: RefCell<Observed>,
}

/// What the terms see of a batch, beside the gradient.
#[derive(Default)]
pub struct Observed {
    /// Figures for the log: each term's value before weighting, and any that a term adds.
    pub readings: Vec<(&'static str, f32)>,
    /// The mean of the teacher's logits.
    pub teacher_logits: Vec<MatrixBuf>,
}

impl<'a> Encoded<'a> {
    pub fn new(
        batch: &'a Batch,
        graph: &Arc<Graph>,
        network: &'a Network,
        teacher: Option<&'a Teacher>,
    ) -> Result<Self> {
        let spans = graph
            .chains()
            .iter()
            .zip(&batch.samples)
            .map(|(rows, sample)| rows.start..rows.start + sample.own)
            .collect();
        let (residue_vectors, observed) = Default::default();
        Ok(Self {
            batch,
            network,
            teacher,
            features: network.features(graph)?,
            spans,
            residue_vectors,
            observed,
        })
    }

    /// The weighted sum of the terms.
    pub fn total(self, terms: &[WeightedTerm], random: &mut Random) -> Result<(Tensor, Observed)> {
        let mut total = Tensor::new(0f32, self.features.device())?;
        for WeightedTerm { name, weight, term } in terms {
            if let Some(loss) = term.loss(&self, random)? {
                self.observed.borrow_mut().readings.push((name, loss.to_scalar()?));
                total = (total + loss * *weight)?;
            }
        }
        Ok((total, self.observed.into_inner()))
    }

    /// A unit vector for each of these samples.
    fn pooled(&self, samples: impl IntoIterator<Item = usize>) -> Result<Tensor> {
        let spans: Vec<_> = samples.into_iter().map(|sample| self.spans[sample].clone()).collect();
        self.network.pooled_vectors(&self.features, &spans)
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
trait Term: Sync {
    /// Its value as a scalar, or `None` if the batch has nothing for it.
    fn loss(&self, encoded: &Encoded, random: &mut Random) -> Result<Option<Tensor>>;
}

/// A term with its name and weight in the recipe.
pub struct WeightedTerm<'a> {
    name: &'static str,
    weight: f64,
    term: Box<dyn Term + 'a>,
}

/// The terms that a recipe asks for. Those that learn something take it from `weights`.
pub fn terms<'a>(
    losses: &'a Losses,
    hierarchy: Option<&'a Hierarchy>,
    language: Option<&'a LanguageFeatures>,
    weights: &mut WeightSource,
) -> Result<Vec<WeightedTerm<'a>>> {
    let mut terms = Vec::new();
    let mut add =
        |name, weight, term: Box<dyn Term + 'a>| terms.push(WeightedTerm { name, weight, term });
    if let (Some(settings), Some(hierarchy)) = (&losses.labels, hierarchy) {
        add(
            "labels",
            settings.weight,
            Box::new(labels::Labels::new(settings, hierarchy, weights)?),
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
    if let Some(settings) = &losses.distillation {
        add(
            "distillation",
            settings.weight,
            Box::new(distillation::Distillation::new(settings, weights)?),
        );
    }
    if let (Some(settings), Some(features)) = (&losses.language, language) {
        add(
            "language",
            settings.weight,
            Box::new(language::Language::new(settings, features, weights)?),
        );
    }
    if let Some(settings) = &losses.contrast {
        add("contrast", settings.weight, Box::new(contrast::Contrast(settings)));
    }
    Ok(terms)
}

/// Unit vectors in one plane, at these angles.
#[cfg(test)]
fn directions(angles: &[f32]) -> Result<Tensor> {
    let mut matrix = MatrixBuf::zeros(angles.len(), embedsim_tensor::LANES);
    for (row, angle) in angles.iter().enumerate() {
        matrix.row_mut(row)[..2].copy_from_slice(&[angle.cos(), angle.sin()]);
    }
    matrix.into_tensor(&candle_core::Device::Cpu)
}
