//! Names the fold and superfamily of each domain of a chain, from a table in the model file.

mod contacts;
mod domains;
mod subject;
mod table;
mod windows;

pub use domains::{Piece, Scale, Splitter};

use embedsim_structure::Chain;
use serde::{Deserialize, Serialize};
pub use subject::Subject;
pub use table::{Lineage, Nearest, Reference, Table};

use crate::calibration::Fitted;
use crate::embedding::trace;
use crate::sequences::Embedder;
use crate::{Inputs, Observer, Result};

/// A fold is named when it is at least this likely.
const LIKELY: f32 = 0.5;
/// Fewer residues than this make no fold, whatever they resemble.
const SHORTEST_FOLD: usize = 20;

/// What `train` fits to a table, on labelled queries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confidence {
    /// What a poor and a good score are.
    pub scale: Scale,
    /// The weight of each of [`Nearest::features`] in the log-odds that the fold is right.
    pub fold: [f32; Nearest::FEATURES],
    /// The same for the superfamily.
    pub superfamily: [f32; Nearest::FEATURES],
}

impl Fitted for Confidence {
    const NAME: &'static str = "classification confidence";
}

/// The same for sequences, whose vectors are less sure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SequenceConfidence(pub Confidence);

impl Fitted for SequenceConfidence {
    const NAME: &'static str = "classification confidence for sequences";
}

/// One domain of a chain, or a stretch of it that is like no known one.
#[derive(Clone, Debug)]
pub struct Domain<'a> {
    /// Its residues, and the reference that is most like it.
    pub piece: Piece<'a>,
    /// The probability that it has the fold of that reference.
    pub fold_confidence: f32,
    /// The probability that it has the superfamily too.
    pub confidence: f32,
}

impl<'a> Domain<'a> {
    /// Its likely fold and superfamily, or `None` for no known fold.
    pub fn lineage(&self) -> Option<&'a Lineage> {
        (self.fold_confidence >= LIKELY).then_some(self.piece.nearest.lineage)
    }
}

/// A model with its table, unpacked.
pub struct Classifier<'a> {
    embedder: Embedder<'a>,
    table: Table,
    confidence: Confidence,
    /// Only if there are sequences among the inputs.
    sequence_confidence: Option<SequenceConfidence>,
}

impl<'a> Classifier<'a> {
    /// Fails if the model has no table, or lacks what any sequences among the inputs need.
    pub fn new(embedder: Embedder<'a>, inputs: &Inputs, observer: &dyn Observer) -> Result<Self> {
        let model = embedder.model;
        let (table, confidence) = (Table::of(model)?, Confidence::of(model)?);
        let sequence_confidence =
            inputs.has_sequences().then(|| SequenceConfidence::of(model)).transpose()?;
        embedder.prepare(inputs, observer)?;
        Ok(Self { embedder, table, confidence, sequence_confidence })
    }

    /// The domains of one of the inputs' chains, by their first residues. There is at least one.
    pub fn classify(&self, chain: &Chain, observer: &dyn Observer) -> Result<Vec<Domain<'_>>> {
        let model = self.embedder.model;
        let (subject, confidence) = if chain.has_coordinates() {
            (Subject::Structure(model, trace(chain)), &self.confidence)
        } else {
            let (language_model, projection) = self.embedder.load(observer)?;
            let features = projection.read(language_model.residue_features(&chain.sequence)?)?;
            let confidence = self.sequence_confidence.as_ref().expect("the inputs have sequences");
            (Subject::Sequence(projection, features), &confidence.0)
        };
        let pieces = Splitter { table: &self.table, scale: confidence.scale }.split(&subject)?;
        Ok(pieces.into_iter().map(|piece| confidence.judge(piece)).collect())
    }
}

impl Confidence {
    fn judge<'b>(&self, piece: Piece<'b>) -> Domain<'b> {
        let probability = |weights: &[f32]| {
            let log_odds: f32 =
                weights.iter().zip(piece.nearest.features).map(|(weight, x)| weight * x).sum();
            if piece.residues() < SHORTEST_FOLD { 0.0 } else { (1.0 + (-log_odds).exp()).recip() }
        };
        let confidence = probability(&self.superfamily);
        let fold_confidence = probability(&self.fold).max(confidence);
        Domain { piece, fold_confidence, confidence }
    }
}
