//! Names the fold and superfamily of each domain of a chain, from a table in the model file.

mod contacts;
mod domains;
mod table;
mod windows;

pub use domains::{Piece, Scale, Splitter};
use embedsim_encoder::Model;
use embedsim_structure::Chain;
use serde::{Deserialize, Serialize};
pub use table::{Lineage, Nearest, Reference, Table};

use crate::Result;
use crate::calibration::Fitted;
use crate::embedding::trace;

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
    model: &'a Model,
    table: Table,
    confidence: Confidence,
}

impl<'a> Classifier<'a> {
    /// Fails if the model has no table.
    pub fn new(model: &'a Model) -> Result<Self> {
        Ok(Self { model, table: Table::of(model)?, confidence: Confidence::of(model)? })
    }

    /// The domains of a chain that is not empty, by their first residues. There is at least one.
    pub fn classify(&self, chain: &Chain) -> Result<Vec<Domain<'_>>> {
        let splitter =
            Splitter { model: self.model, table: &self.table, scale: self.confidence.scale };
        Ok(splitter.split(trace(chain))?.into_iter().map(|piece| self.judge(piece)).collect())
    }

    fn judge<'b>(&self, piece: Piece<'b>) -> Domain<'b> {
        let probability = |weights: &[f32]| {
            let log_odds: f32 =
                weights.iter().zip(piece.nearest.features).map(|(weight, x)| weight * x).sum();
            if piece.residues() < SHORTEST_FOLD { 0.0 } else { (1.0 + (-log_odds).exp()).recip() }
        };
        let confidence = probability(&self.confidence.superfamily);
        let fold_confidence = probability(&self.confidence.fold).max(confidence);
        Domain { piece, fold_confidence, confidence }
    }
}
