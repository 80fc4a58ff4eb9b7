//! The paper's contrastive loss: each of two augmentations of a local subgraph must pick the other.

use candle_core::{Result, Tensor};
use embedsim_tensor::{Choice, choice_loss};

use super::{Encoded, Term};
use crate::batch::{GLOBAL_VIEWS, Random};
use crate::recipe::ContrastLoss;

pub struct Contrast<'a>(pub &'a ContrastLoss);

impl Term for Contrast<'_> {
    fn loss(&self, encoded: &Encoded, _: &mut Random) -> Result<Option<Tensor>> {
        let twins =
            encoded.batch.views.iter().flat_map(|views| views.clone().skip(GLOBAL_VIEWS).take(2));
        twin_loss(&encoded.pooled(twins)?, self.0.temperature).map(Some)
    }
}

/// Rows 0 and 1 are twins, as are 2 and 3, and so on.
fn twin_loss(vectors: &Tensor, temperature: f64) -> Result<Tensor> {
    let choices =
        (0..vectors.dim(0)?).map(|row| Choice { answer: row ^ 1, excluded: row..row + 1 });
    choice_loss(vectors, vectors, choices.collect(), temperature.recip() as f32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::losses::directions;

    #[test]
    fn equals_the_value_from_pytorch() -> Result<()> {
        // cross_entropy(V Vᵀ / 0.1 with a diagonal of minus infinity, [1, 0, 3, 2])
        let loss = twin_loss(&directions(&[0.0, 0.5, 0.7, 1.5])?, 0.1)?;
        assert!((loss.to_scalar::<f32>()? - 1.20195).abs() < 1e-4);
        Ok(())
    }
}
