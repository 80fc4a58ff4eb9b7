//! A mirror image is not the same protein. Labelled data holds none, so nothing else says so.

use candle_core::{Result, Tensor};

use super::{Encoded, Term};
use crate::batch::Random;

/// The square of a chain's cosine with its mirror image, where that is positive.
pub struct Mirror;

impl Term for Mirror {
    fn loss(&self, encoded: &Encoded, _: &mut Random) -> Result<Option<Tensor>> {
        let Some(samples) = encoded.batch.mirror else { return Ok(None) };
        let pooled = encoded.pooled(samples)?;
        (pooled.get(0)? * pooled.get(1)?)?.sum_all()?.relu()?.sqr().map(Some)
    }
}
