//! What `train` fits to one set of weights on validation queries, and keeps in the model file.

mod ranker;
mod significance;

use embedsim_encoder::Model;
pub use ranker::{Breadth, Ranker};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub use significance::Significance;

use crate::{Error, Result};

/// Something that a model may have.
pub trait Fitted: Serialize + DeserializeOwned {
    /// Its key in the model file, and its name in messages.
    const NAME: &'static str;

    /// The model's own. A model without one refuses whatever needs it.
    fn of(model: &Model) -> Result<Self> {
        let (name, what) = (|| model.info.name.clone(), Self::NAME);
        let found = model.info.fitted.get(what);
        let found = found.ok_or_else(|| Error::NotCalibrated { model: name(), what })?;
        Self::deserialize(found).map_err(|_| Error::UnreadableFit { model: name(), what })
    }

    /// Gives it to a model.
    fn store(&self, model: &mut Model) {
        model
            .info
            .fitted
            .insert(Self::NAME.into(), serde_json::to_value(self).expect("plain data"));
    }
}

/// The similarity above which two chains count as alike.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cutoff {
    /// The cosine.
    pub similarity: f32,
    /// The share of unrelated validation pairs that pass it.
    pub false_positive_rate: f64,
}

impl Fitted for Cutoff {
    const NAME: &'static str = "similarity cut-off";
}

/// What an aligned search needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ranking {
    /// A target is aligned if its best cosine with the query reaches this. Being the same for every
    /// database, it never crowds out a large family, and shards give the candidates of their union.
    pub candidate_bar: f32,
    /// Scores the alignments.
    pub ranker: Ranker,
    /// Says what a score means.
    pub significance: Significance,
}

impl Fitted for Ranking {
    const NAME: &'static str = "search statistics";
}

/// The same for sequences against structures, whose alignments have no geometry to be ranked by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SequenceRanking(pub Ranking);

impl Fitted for SequenceRanking {
    const NAME: &'static str = "search statistics for sequences";
}
