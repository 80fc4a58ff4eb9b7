//! Everything that a run must keep to go on exactly as it would have.

use std::io::Write;
use std::path::Path;

use candle_core::Device;
use embedsim_database::AtomicFile;
use embedsim_encoder::{
    AMINO_ACID_FEATURES, Architecture, Attachments, INPUT, WeightSpec, Weights, read_weights,
    write_weights,
};
use embedsim_tensor::MatrixBuf;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::Problem;
use crate::batch::{Random, random_stream};
use crate::{Error, Result};

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    /// Steps taken.
    pub steps: u64,
    /// Entries drawn.
    pub entries: u64,
    /// Residues passed through the network.
    pub residues: u64,
    /// Time spent on steps; reading and validation do not count.
    pub seconds: f64,
}

pub struct State {
    pub progress: Progress,
    /// The network's weights and the loss terms'.
    pub weights: Weights,
    /// Running means of each gradient, and of its square.
    pub momenta: Weights,
    pub squares: Weights,
    /// Empty unless the loss has a teacher.
    pub teacher: Weights,
}

#[derive(Serialize, Deserialize)]
struct Header {
    progress: Progress,
    /// What must not change between one part of a run and the next.
    settings: serde_json::Map<String, serde_json::Value>,
}

/// How each set of matrices is prefixed in a checkpoint.
const PREFIXES: [&str; 4] = ["weights/", "momenta/", "squares/", "teacher/"];

impl State {
    /// The start of a run: weights from `given` where it has them, and random otherwise.
    pub fn new(problem: &Problem, given: Option<&Weights>) -> Result<Self> {
        let mut random = random_stream(problem.recipe.seed, u64::MAX);
        let mut weights = Weights::new();
        problem.build(&mut |spec| {
            // A loss term's weights do not fit if they were learned from other labels.
            let fits = |matrix: &&MatrixBuf| (matrix.view().height(), matrix.width) == spec.shape();
            let known = given.and_then(|given| given.get(&spec.name)).filter(fits).cloned();
            let matrix = known.unwrap_or_else(|| random_weights(&spec, &mut random));
            weights.insert(spec.name, matrix.clone());
            matrix.into_tensor(&Device::Cpu)
        })?;
        Ok(Self::from_weights(weights))
    }

    pub fn from_weights(weights: Weights) -> Self {
        let zeros: Weights = weights
            .iter()
            .map(|(name, matrix)| (name.clone(), MatrixBuf::zeros_like(matrix.view())))
            .collect();
        Self {
            progress: Progress::default(),
            weights,
            momenta: zeros.clone(),
            squares: zeros,
            teacher: Weights::new(),
        }
    }

    /// Reads a checkpoint, unless it belongs to another problem.
    pub fn resume(problem: &Problem, path: &Path) -> Result<Self> {
        let (header, state) = Self::read(path)?;
        // Compared as text: a number may read back as another type than it was written from.
        let is_changed = |key: &String, value: &serde_json::Value| {
            header.settings.get(key).map(ToString::to_string) != Some(value.to_string())
        };
        if let Some((key, _)) = problem.settings.iter().find(|(key, value)| is_changed(key, value))
        {
            let cause = format!(
                "this run was started with different `{key}`; restore it, or train into another folder"
            );
            return Err(Error::file(path, cause));
        }
        Ok(state)
    }

    /// The network's sizes and all the weights of any problem's checkpoint.
    pub fn weights_of(path: &Path) -> Result<(Architecture, Weights)> {
        let (mut header, state) = Self::read(path)?;
        let sizes = serde_json::from_value(header.settings.remove("model").unwrap_or_default());
        Ok((sizes.map_err(|error| Error::file(path, error))?, state.weights))
    }

    fn read(path: &Path) -> Result<(Header, Self)> {
        let bytes = std::fs::read(path).map_err(|error| Error::file(path, error))?;
        let (header, all, _): (Header, _, _) =
            read_weights(&bytes).map_err(|error| Error::file(path, error))?;
        let [weights, momenta, squares, teacher] = PREFIXES.map(|prefix| {
            all.iter()
                .filter_map(|(name, matrix)| {
                    Some((name.strip_prefix(prefix)?.to_owned(), matrix.clone()))
                })
                .collect()
        });
        let progress = header.progress;
        Ok((header, Self { progress, weights, momenta, squares, teacher }))
    }

    pub fn save(&self, problem: &Problem, path: &Path) -> Result<()> {
        let sets =
            PREFIXES.into_iter().zip([&self.weights, &self.momenta, &self.squares, &self.teacher]);
        let all = sets.flat_map(|(prefix, set)| {
            set.iter().map(move |(name, matrix)| (format!("{prefix}{name}"), matrix.clone()))
        });
        let header = Header { progress: self.progress, settings: problem.settings.clone() };
        let mut file = AtomicFile::create(path)?;
        file.write_all(&write_weights(&header, &all.collect(), &Attachments::new()))?;
        Ok(file.commit_synced()?)
    }
}

/// Uniform within one over the root of the inputs, with a bias of zero.
pub fn random_weights(spec: &WeightSpec, random: &mut Random) -> MatrixBuf {
    let bound = (spec.inputs as f32).sqrt().recip();
    let mut matrix = MatrixBuf::zeros(spec.shape().0, spec.outputs);
    matrix.values[..spec.inputs * spec.outputs].fill_with(|| random.random_range(-bound..bound));
    // A network that is never shown amino acids must not be disturbed by them once it is in use.
    if spec.name == INPUT {
        AMINO_ACID_FEATURES.for_each(|row| matrix.row_mut(row).fill(0.0));
    }
    matrix
}
