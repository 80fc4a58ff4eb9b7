//! A residue must pick the one it is aligned with from all residues of the batch's other chains.

use candle_core::{Result, Tensor};
use embedsim_tensor::{Choice, average_rows, choice_loss};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Encoded, Term};
use crate::batch::Random;
use crate::recipe::ResidueLoss;

pub struct Residues<'a>(pub &'a ResidueLoss);

impl Term for Residues<'_> {
    fn loss(&self, encoded: &Encoded, random: &mut Random) -> Result<Option<Tensor>> {
        let pairs = encoded.batch.pairs.iter();
        let matches: Vec<_> = pairs
            .flat_map(|pair| pair.matches.iter().map(|residues| (pair.samples, *residues)))
            .collect();
        if matches.is_empty() {
            return Ok(None);
        }
        let (mut anchors, mut choices) = (Vec::new(), Vec::new());
        for (samples, residues) in matches.choose_multiple(random, self.0.anchors) {
            let row = |side: usize| encoded.spans[samples[side]].start + residues[side];
            let side = random.random_range(0..2);
            anchors.push([row(side)]);
            choices.push(Choice {
                answer: row(1 - side),
                excluded: encoded.spans[samples[side]].clone(),
            });
        }
        let vectors = encoded.residue_vectors()?;
        choice_loss(&average_rows(&vectors, anchors)?, &vectors, choices, self.0.scale).map(Some)
    }
}
