//! A small network that makes alignment scores comparable across queries.

use candle_core::{Device, Result, Tensor};
use embedsim_encoder::{WeightSpec, Weights};
use embedsim_tensor::{LANES, linear, silu};
use serde::{Deserialize, Serialize};

use crate::Evidence;

const HIDDEN: usize = 32;
/// The correction multiplies or divides a strength by at most `e` to this power.
const LARGEST_CORRECTION: f64 = 1.2;
/// Around this strength the correction fades out. Stronger hits are all true, so validation says
/// nothing about their order, and the plain formula puts the closest first.
const CERTAIN_STRENGTH: f32 = 120.0;

/// Turns [`Evidence`] into a score.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ranker {
    layers: [Vec<f32>; 2],
}

impl Ranker {
    /// Its two layers. Only the first output of the second is used.
    pub fn specs() -> [WeightSpec; 2] {
        [
            WeightSpec::affine("ranker.in", Evidence::FEATURES, HIDDEN),
            WeightSpec::affine("ranker.out", HIDDEN, LANES),
        ]
    }

    /// From the matrices that [`specs`](Self::specs) names.
    pub fn new(weights: &Weights) -> Self {
        Self { layers: Self::specs().map(|spec| weights[&spec.name].values.clone()) }
    }

    /// The logarithm of what each strength is multiplied by, for layers that may be in training.
    pub fn log_corrections([first, second]: [&Tensor; 2], evidence: &[Evidence]) -> Result<Tensor> {
        let features: Vec<_> = evidence.iter().map(|evidence| evidence.features).collect();
        let features = Tensor::from_vec(
            features.into_flattened(),
            (evidence.len(), Evidence::FEATURES),
            &Device::Cpu,
        )?;
        let outputs =
            linear(&silu(&linear(&features, first)?)?, second)?.narrow(1, 0, 1)?.squeeze(1)?;
        let fading = evidence
            .iter()
            .map(|evidence| (1.0 + (evidence.strength / CERTAIN_STRENGTH).powi(3)).recip());
        (outputs.tanh()? * LARGEST_CORRECTION)? * Tensor::from_iter(fading, &Device::Cpu)?
    }

    /// The score of each alignment.
    pub fn scores(&self, evidence: &[Evidence]) -> Result<Vec<f32>> {
        if evidence.is_empty() {
            return Ok(Vec::new());
        }
        let specs = Self::specs();
        let [first, second] = [0, 1].map(|layer| {
            Tensor::new(&self.layers[layer][..], &Device::Cpu)?.reshape(specs[layer].shape())
        });
        let corrections: Vec<f32> =
            Self::log_corrections([&first?, &second?], evidence)?.to_vec1()?;
        Ok(evidence
            .iter()
            .zip(corrections)
            .map(|(evidence, correction)| {
                evidence.ceiling.min(evidence.strength * correction.exp())
            })
            .collect())
    }
}
