//! The terms of the loss, and the settings of those that learn from labels.

use serde::{Deserialize, Serialize};

use super::{ContrastLoss, DistillationLoss, LanguageLoss};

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
