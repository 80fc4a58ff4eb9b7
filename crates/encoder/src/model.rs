//! A trained network with everything that was fitted to it.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{Device, Tensor, bail};
use serde::{Deserialize, Serialize};

use crate::graph::{Graph, Trace};
use crate::network::{Architecture, Network, POOLED_WIDTH, RESIDUE_WIDTH, WeightSpec};
use crate::weights::{
    Attachments, Weights, WeightsError, fingerprint, read_weights, write_weights,
};

/// What a model file says beside its weights.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelInfo {
    /// A name for messages.
    pub name: String,
    /// The network's sizes.
    pub architecture: Architecture,
    /// The text of the recipe that trained it.
    pub recipe: String,
    /// How many steps it was trained for.
    pub steps: u64,
    /// What was fitted to the weights afterwards, such as cut-offs, for the code that uses it.
    #[serde(default)]
    pub fitted: serde_json::Map<String, serde_json::Value>,
}

/// The unit vectors of one chain.
pub struct Vectors {
    /// One for each span that was asked for.
    pub pooled: Vec<[f32; POOLED_WIDTH]>,
    /// One for each residue.
    pub residues: Vec<[f32; RESIDUE_WIDTH]>,
}

/// A model, ready to embed chains.
pub struct Model {
    /// What is known of it.
    pub info: ModelInfo,
    /// Fitted tables that are too large for [`ModelInfo::fitted`].
    pub attachments: Attachments,
    weights: Weights,
    identity: [u8; 16],
    network: Network,
}

impl Model {
    /// Takes what the network needs from `weights`, and leaves the rest out.
    pub fn new(info: ModelInfo, mut weights: Weights) -> Result<Self, WeightsError> {
        info.architecture.validate().map_err(WeightsError::Damaged)?;
        let mut used = Weights::new();
        let network =
            Network::frozen(&info.architecture, &mut |spec| match weights.remove(&spec.name) {
                Some(matrix) if (matrix.view().height(), matrix.width) == spec.shape() => {
                    used.insert(spec.name, matrix.clone());
                    matrix.into_tensor(&Device::Cpu)
                }
                _ => bail!("`{}` is missing or has the wrong shape", spec.name),
            });
        let network = network.map_err(|error| WeightsError::Damaged(error.to_string()))?;
        Ok(Self {
            info,
            identity: fingerprint("", &used, &Attachments::new()).to_le_bytes(),
            attachments: Attachments::new(),
            weights: used,
            network,
        })
    }

    /// The same model, running on `device`.
    pub fn on(self, device: &Device) -> candle_core::Result<Self> {
        let mut moved = |spec: WeightSpec| self.weights[&spec.name].clone().into_tensor(device);
        Ok(Self { network: Network::frozen(&self.info.architecture, &mut moved)?, ..self })
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        self.network.device()
    }

    /// Reads a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let (info, weights, attachments) = read_weights(bytes)?;
        Ok(Self { attachments, ..Self::new(info, weights)? })
    }

    /// The model as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        write_weights(&self.info, &self.weights, &self.attachments)
    }

    /// A hash of the network's weights. Vectors are comparable only when it is equal.
    pub fn identity(&self) -> [u8; 16] {
        self.identity
    }

    /// The network's weights.
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// A row of features for each residue of a chain that is not empty: what the heads read.
    pub fn features(&self, trace: Trace) -> candle_core::Result<Tensor> {
        self.network.features(&Arc::new(Graph::new(&[trace])))
    }

    /// The [`pooled`](Vectors::pooled) vectors alone of [`embed`](Self::embed).
    pub fn pool(
        &self,
        trace: Trace,
        spans: &[Range<usize>],
    ) -> candle_core::Result<Vec<[f32; POOLED_WIDTH]>> {
        into_rows(&self.network.pooled_vectors(&self.features(trace)?, spans)?)
    }

    /// Embeds a chain that is not empty, pooling over each of `spans`, of which there is at least one.
    pub fn embed(&self, trace: Trace, spans: &[Range<usize>]) -> candle_core::Result<Vectors> {
        let features = self.features(trace)?;
        Ok(Vectors {
            pooled: into_rows(&self.network.pooled_vectors(&features, spans)?)?,
            residues: into_rows(&self.network.residue_vectors(&features)?)?,
        })
    }
}

/// The rows of a matrix of this width.
pub fn into_rows<const WIDTH: usize>(matrix: &Tensor) -> candle_core::Result<Vec<[f32; WIDTH]>> {
    Ok(matrix.flatten_all()?.to_vec1()?.as_chunks().0.to_vec())
}

#[cfg(test)]
mod tests {
    use embedsim_tensor::{MatrixBuf, check::random_matrix};

    use super::*;
    use crate::graph::{Point, random_walk};

    fn random_model() -> Model {
        let mut weights = Weights::new();
        Network::new(&Architecture::default(), &mut |spec| {
            let mut matrix = random_matrix(spec.shape().0, spec.outputs, weights.len() as u64);
            matrix.values.iter_mut().for_each(|value| *value *= (3.0 / spec.inputs as f32).sqrt());
            weights.insert(spec.name, matrix.clone());
            matrix.into_tensor(&Device::Cpu)
        })
        .unwrap();
        Model::new(ModelInfo::default(), weights).unwrap()
    }

    /// The same network as training runs it, with no products in integers.
    fn unfrozen(model: Model) -> Model {
        let mut source =
            |spec: WeightSpec| model.weights[&spec.name].clone().into_tensor(&Device::Cpu);
        Model { network: Network::new(&model.info.architecture, &mut source).unwrap(), ..model }
    }

    fn residue_vectors(model: &Model, coordinates: &[Point], letter: u8) -> Vec<f32> {
        let trace = Trace { coordinates, sequence: &vec![letter; coordinates.len()] };
        let whole = 0..coordinates.len();
        model.embed(trace, &[whole]).unwrap().residues.into_flattened()
    }

    fn largest_difference(left: &[f32], right: &[f32]) -> f32 {
        left.iter()
            .zip(right)
            .map(|(left, right)| (left - right).abs())
            .max_by(f32::total_cmp)
            .unwrap()
    }

    #[test]
    fn freezing_changes_only_the_rounding() {
        let (frozen, exact) = (random_model(), unfrozen(random_model()));
        for points in [3, 17, 150, 900].map(random_walk) {
            let [one, other] = [&frozen, &exact].map(|model| residue_vectors(model, &points, b'L'));
            assert!(largest_difference(&one, &other) < 1e-3);
        }
    }

    #[test]
    fn rigid_motion_changes_nothing_but_a_mirror_does() {
        let model = unfrozen(random_model());
        // On a lattice, many neighbours tie for the last place.
        let lattice = (0..64)
            .map(|index| [index % 4, index / 4 % 4, index / 16].map(|step| step as f32 * 3.8))
            .collect();
        for points in [random_walk(3), random_walk(17), random_walk(150), lattice] {
            let (sine, cosine) = 1.1f32.sin_cos();
            let turn =
                |&[x, y, z]: &Point| [z + 40.0, cosine * x - sine * y, sine * x + cosine * y - 7.0];
            let moved: Vec<_> = points.iter().map(turn).collect();
            let original = residue_vectors(&model, &points, b'L');
            assert!(largest_difference(&original, &residue_vectors(&model, &moved, b'L')) < 2e-4);
        }
        let points = random_walk(150);
        let mirrored: Vec<_> = points.iter().map(|&[x, y, z]| [-x, y, z]).collect();
        assert!(
            largest_difference(
                &residue_vectors(&model, &points, b'L'),
                &residue_vectors(&model, &mirrored, b'L')
            ) > 0.05
        );
    }

    #[test]
    fn batching_changes_no_bit() {
        let model = random_model();
        let graph = crate::graph::random_graph(&[40, 3, 900]);
        let features = model.network.features(&graph).unwrap();
        let together =
            MatrixBuf::from_tensor(&model.network.residue_vectors(&features).unwrap()).unwrap();
        let apart = [40, 3, 900].map(|length| residue_vectors(&model, &random_walk(length), b'L'));
        assert_eq!(together.values, apart.concat());
    }

    #[test]
    fn poly_glycine_is_read_as_no_sequence() {
        let (model, points) = (random_model(), random_walk(30));
        assert_eq!(residue_vectors(&model, &points, b'G'), residue_vectors(&model, &points, b'X'));
        assert_ne!(residue_vectors(&model, &points, b'L'), residue_vectors(&model, &points, b'X'));
    }

    #[test]
    fn degenerate_chains_give_finite_vectors() {
        let model = random_model();
        let line = (0..30).map(|step| [step as f32 * 3.8, 0.0, 0.0]).collect();
        let scattered = (0..30).map(|step| [step as f32 * 3e4, 0.0, 1.0]).collect();
        for points in [vec![[0.0; 3]], vec![[0.0; 3]; 40], line, scattered] {
            assert!(residue_vectors(&model, &points, b'L').iter().all(|value| value.is_finite()));
        }
    }

    #[test]
    fn a_file_round_trips_and_damage_is_noticed() {
        let model = random_model();
        let mut bytes = model.to_bytes();
        assert_eq!(Model::from_bytes(&bytes).unwrap().identity(), model.identity());
        assert!(matches!(
            Model::from_bytes(&bytes[..bytes.len() - 1]),
            Err(WeightsError::NotAModel(_))
        ));
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        assert!(matches!(Model::from_bytes(&bytes), Err(WeightsError::Damaged(_))));
    }
}
