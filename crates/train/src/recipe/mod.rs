//! The TOML file that says what to train on and how. `docs/training.md` describes each key.

mod checks;
mod losses;
mod paper;

use std::path::{Path, PathBuf};

use candle_core::Device;
use embedsim_encoder::Architecture;
pub use losses::{AlignmentLoss, LabelLoss, Losses, ResidueLoss};
pub use paper::{ContrastLoss, DistillationLoss, LanguageLoss, Views};
use serde::{Deserialize, Serialize};

use crate::classify::Classify;
use crate::{Error, Result};

/// A checked recipe.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// The model's name; by default the recipe file's.
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub(crate) seed: u64,
    /// A model or a checkpoint whose weights to start from.
    pub(crate) start_from: Option<PathBuf>,
    /// Whether the model's vectors are whitened.
    #[serde(default)]
    pub(crate) whiten: bool,
    pub(crate) data: Data,
    #[serde(default)]
    pub(crate) model: Architecture,
    pub(crate) schedule: Schedule,
    #[serde(default)]
    pub(crate) batch: BatchSize,
    #[serde(default)]
    pub(crate) augment: Augment,
    #[serde(default)]
    pub(crate) views: Views,
    #[serde(default)]
    pub(crate) optimiser: Optimiser,
    pub(crate) losses: Losses,
    pub(crate) validation: Option<Validation>,
    pub(crate) classify: Option<Classify>,
    pub(crate) sequences: Option<crate::sequences::Settings>,
    /// Where the networks run. It is no key of the file, since it does not change what is learned.
    #[serde(skip, default = "cpu")]
    pub device: Device,
    #[serde(skip)]
    pub(crate) text: String,
    /// What relative paths start from.
    #[serde(skip)]
    base: PathBuf,
}

fn cpu() -> Device {
    Device::Cpu
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Data {
    pub structures: PathBuf,
    pub labels: Option<PathBuf>,
    /// How many dot-separated fields of a label name each level, broadest first.
    #[serde(default)]
    pub levels: Vec<usize>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Schedule {
    pub steps: Option<u64>,
    pub epochs: Option<f64>,
    pub minutes: Option<f64>,
    pub checkpoint_steps: u64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { steps: None, epochs: None, minutes: None, checkpoint_steps: 500 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BatchSize {
    /// Batches of a step, which run side by side.
    pub shards: u64,
    pub residues: usize,
    pub shortest: usize,
    pub longest: usize,
    /// The share of batches whose chains all have the same first field of their label.
    pub one_class: f64,
}

impl Default for BatchSize {
    fn default() -> Self {
        Self { shards: 2, residues: 3072, shortest: 20, longest: 500, one_class: 0.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Augment {
    pub noise: f32,
    pub bend: f32,
    pub crop: f64,
    pub dock: f64,
    pub hide_sequence: f64,
    pub hide_residues: f64,
}

impl Default for Augment {
    fn default() -> Self {
        Self {
            noise: 0.25,
            bend: 1.5,
            crop: 0.4,
            dock: 0.0,
            hide_sequence: 0.15,
            hide_residues: 0.3,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Optimiser {
    pub learning_rate: f32,
    pub weight_decay: f32,
    pub warm_up_steps: u64,
    pub decay_share: f64,
}

impl Default for Optimiser {
    fn default() -> Self {
        Self { learning_rate: 4e-3, weight_decay: 0.05, warm_up_steps: 60, decay_share: 0.6 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Validation {
    pub sets: Vec<ValidationSet>,
    /// Steps between validations; by default there is one at the end only.
    pub steps: Option<u64>,
    /// The share of the first set's pairs that search is to align.
    pub candidates: f64,
}

impl Default for Validation {
    fn default() -> Self {
        Self { sets: Vec::new(), steps: None, candidates: 0.03 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ValidationSet {
    pub queries: PathBuf,
    pub targets: PathBuf,
    /// By default those of the training data.
    pub labels: Option<PathBuf>,
    pub levels: Option<Vec<usize>>,
    /// Lists of broadest groups whose hits on each other count as neither true nor false.
    #[serde(default)]
    pub look_alikes: Vec<Vec<String>>,
}

impl Recipe {
    /// Reads and checks a recipe. Its relative paths start from `base`, or else from its own folder.
    pub fn read(path: &Path, base: Option<&Path>) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|error| Error::file(path, error))?;
        let mut recipe: Self = toml::from_str(&text)
            .map_err(|error| Error::file(path, error.to_string().trim_end()))?;
        recipe.check().map_err(|cause| Error::file(path, cause))?;
        recipe.text = text;
        recipe.base = base.or(path.parent()).unwrap_or(path).to_owned();
        if recipe.name.is_empty() {
            recipe.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(recipe)
    }

    /// Where a path of the recipe leads.
    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        self.base.join(path)
    }

    /// The settings that a run must keep to be resumed: all but its length and its reports.
    pub(crate) fn settings(&self) -> serde_json::Value {
        serde_json::json!({
            "seed": self.seed,
            "model": self.model,
            "batch": self.batch,
            "augment": self.augment,
            "views": self.views,
        "optimiser": self.optimiser,
            "losses": self.losses,
        })
    }
}
