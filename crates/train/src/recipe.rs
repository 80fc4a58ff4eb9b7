//! The TOML file that says what to train on and how. `docs/training.md` describes each key.

mod paper;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use embedsim_encoder::Architecture;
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
    /// A model whose weights to start from.
    pub(crate) start_from: Option<PathBuf>,
    /// Whether the model's pooled vectors are whitened.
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
    #[serde(skip)]
    pub(crate) text: String,
    /// What relative paths start from.
    #[serde(skip)]
    base: PathBuf,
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

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Losses {
    pub labels: Option<LabelLoss>,
    pub residues: Option<ResidueLoss>,
    pub alignments: Option<AlignmentLoss>,
    pub mirror: Option<MirrorLoss>,
    pub distillation: Option<DistillationLoss>,
    pub language: Option<LanguageLoss>,
    pub contrast: Option<ContrastLoss>,
}

impl Losses {
    /// Whether any term learns from whole labelled chains.
    pub fn need_labels(&self) -> bool {
        self.labels.is_some() || self.residues.is_some()
    }

    /// Whether any term learns from views.
    pub fn need_views(&self) -> bool {
        self.distillation.is_some() || self.language.is_some() || self.contrast.is_some()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LabelLoss {
    pub weight: f64,
    pub scale: f32,
    /// Random windows of each chain that are classified beside the whole.
    pub windows: usize,
}

impl Default for LabelLoss {
    fn default() -> Self {
        Self { weight: 1.0, scale: 18.0, windows: 1 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResidueLoss {
    pub weight: f64,
    pub scale: f32,
    pub anchors: usize,
    /// The share of drawn chains that bring a relative.
    pub paired: f64,
    /// The share of those relatives that come from the broadest level.
    pub distant: f64,
}

impl Default for ResidueLoss {
    fn default() -> Self {
        Self { weight: 1.0, scale: 12.0, anchors: 512, paired: 0.7, distant: 0.2 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AlignmentLoss {
    pub weight: f64,
    /// Alignments compete in proportion to this power of their scores.
    pub power: f64,
    /// How many times over each unrelated pair counts.
    pub rivals: f64,
}

impl Default for AlignmentLoss {
    fn default() -> Self {
        Self { weight: 0.5, power: 4.0, rivals: 4.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MirrorLoss {
    pub weight: f64,
}

impl Default for MirrorLoss {
    fn default() -> Self {
        Self { weight: 1.0 }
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
        Self { sets: Vec::new(), steps: None, candidates: 0.04 }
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

    fn check(&self) -> std::result::Result<(), String> {
        self.model.validate().map_err(|cause| format!("in [model], {cause}"))?;
        for (key, value, range) in self.numbers() {
            if !range.contains(&value) {
                return Err(format!("`{key}` must be from {} to {}", range.start(), range.end()));
            }
        }
        let Self { data, schedule, losses, .. } = self;
        let sets = self.validation.as_ref().map_or(&[][..], |validation| &validation.sets);
        let rises = |levels: &Vec<usize>| {
            !levels.contains(&0) && levels.is_sorted_by(|one, next| one < next)
        };
        let faults = [
            (
                schedule.steps.is_none() && schedule.epochs.is_none() && schedule.minutes.is_none(),
                "[schedule] needs `steps`, `epochs` or `minutes`",
            ),
            (
                !losses.need_labels() && !losses.need_views(),
                "[losses] needs `labels`, `residues`, `distillation`, `language` or `contrast`",
            ),
            (
                data.labels.is_none() && losses.labels.is_some(),
                "[losses.labels] needs `data.labels`",
            ),
            (
                data.labels.is_none() && losses.residues.is_some(),
                "[losses.residues] needs `data.labels` to find relatives",
            ),
            (
                losses.alignments.is_some() && losses.residues.is_none(),
                "[losses.alignments] needs the pairs of [losses.residues]",
            ),
            (
                self.whiten && data.labels.is_none(),
                "`whiten` needs `data.labels` to find relatives",
            ),
            (
                self.validation.is_some() && sets.is_empty(),
                "[validation] needs a [[validation.sets]]",
            ),
            (
                data.labels.is_none() && sets.iter().any(|set| set.labels.is_none()),
                "[[validation.sets]] needs its own `labels`, or `data.labels`",
            ),
            (
                sets.iter().any(|set| set.look_alikes.len() > 64),
                "`look_alikes` may hold 64 lists at most",
            ),
            (
                !rises(&data.levels) || !sets.iter().flat_map(|set| &set.levels).all(rises),
                "`levels` must rise from 1 or more",
            ),
        ];
        faults.into_iter().find(|(found, _)| *found).map_or(Ok(()), |(_, cause)| Err(cause.into()))
    }

    /// Each number, with its key and its limits.
    fn numbers(&self) -> Vec<Number> {
        let Self { schedule, batch, augment, optimiser, losses, .. } = self;
        let mut numbers = vec![
            ("schedule.checkpoint_steps", schedule.checkpoint_steps as f64, 1.0..=1e12),
            ("batch.shards", batch.shards as f64, 1.0..=1024.0),
            ("batch.residues", batch.residues as f64, 1.0..=1e5),
            ("batch.shortest", batch.shortest as f64, 4.0..=batch.longest as f64),
            ("batch.longest", batch.longest as f64, 4.0..=1e4),
            ("batch.one_class", batch.one_class, 0.0..=1.0),
            ("augment.noise", augment.noise.into(), 0.0..=5.0),
            ("augment.bend", augment.bend.into(), 0.0..=10.0),
            ("augment.dock", augment.dock, 0.0..=1.0),
            ("augment.crop", augment.crop, 0.0..=0.9),
            ("augment.hide_sequence", augment.hide_sequence, 0.0..=1.0),
            ("augment.hide_residues", augment.hide_residues, 0.0..=1.0),
            ("optimiser.learning_rate", optimiser.learning_rate.into(), 0.0..=1e6),
            ("optimiser.weight_decay", optimiser.weight_decay.into(), 0.0..=10.0),
            ("optimiser.decay_share", optimiser.decay_share, 0.001..=1.0),
        ];
        numbers.extend(schedule.epochs.map(|epochs| ("schedule.epochs", epochs, 0.0..=1e9)));
        numbers.extend(schedule.minutes.map(|minutes| ("schedule.minutes", minutes, 0.0..=1e9)));
        if let Some(sequences) = &self.sequences {
            numbers.push(("sequences.chains", sequences.chains as f64, 1.0..=1e9));
            numbers.push(("sequences.epochs", sequences.epochs, 0.01..=1e4));
        }
        if let Some(validation) = &self.validation {
            numbers.extend(
                validation.steps.map(|steps| ("validation.steps", steps as f64, 1.0..=1e12)),
            );
            numbers.push(("validation.candidates", validation.candidates, 0.0001..=1.0));
        }
        if let Some(loss) = &losses.labels {
            numbers.push(("losses.labels.weight", loss.weight, WEIGHTS));
            numbers.push(("losses.labels.scale", loss.scale.into(), SCALES));
            numbers.push(("losses.labels.windows", loss.windows as f64, 0.0..=16.0));
        }
        if let Some(loss) = &losses.residues {
            numbers.push(("losses.residues.weight", loss.weight, WEIGHTS));
            numbers.push(("losses.residues.scale", loss.scale.into(), SCALES));
            numbers.push(("losses.residues.anchors", loss.anchors as f64, 1.0..=1e4));
            numbers.push(("losses.residues.paired", loss.paired, 0.01..=1.0));
            numbers.push(("losses.residues.distant", loss.distant, 0.0..=1.0));
        }
        if let Some(loss) = &losses.alignments {
            numbers.push(("losses.alignments.weight", loss.weight, WEIGHTS));
            numbers.push(("losses.alignments.power", loss.power, 1.0..=8.0));
            numbers.push(("losses.alignments.rivals", loss.rivals, 0.01..=1e4));
        }
        numbers.extend(
            losses.mirror.iter().map(|loss| ("losses.mirror.weight", loss.weight, WEIGHTS)),
        );
        numbers.extend(paper::numbers(&self.views, losses));
        numbers
    }
}

/// A key, its value and its limits.
type Number = (&'static str, f64, RangeInclusive<f64>);

const WEIGHTS: RangeInclusive<f64> = 0.0..=1000.0;
const SCALES: RangeInclusive<f64> = 1.0..=25.0;
