//! Relatives must align better than the unrelated chains that align best.
//!
//! The residue loss judges residues one at a time. What misleads a search is a run of residues that
//! are each only a little alike, and this term sees those runs.

use candle_core::{Result, Tensor};
use embedsim_align::{ResidueVector, Scored};
use embedsim_core::{residue_aligner, round_residue};
use embedsim_tensor::{MatrixBuf, average_rows};

use super::{Encoded, Term};
use crate::batch::Random;
use crate::data::Hierarchy;
use crate::recipe::AlignmentLoss;

/// The unrelated pairs that count: the rest score too low to matter.
const HARDEST: usize = 16;
/// Added to scores, so that the logarithm of the lowest is not steep.
const FLOOR: f64 = 3.0;

pub struct Alignments<'a> {
    pub settings: &'a AlignmentLoss,
    pub hierarchy: &'a Hierarchy,
}

/// Two samples and their best alignment.
type Path = ([usize; 2], Scored);

impl Term for Alignments<'_> {
    fn loss(&self, encoded: &Encoded, _: &mut Random) -> Result<Option<Tensor>> {
        let vectors = encoded.residue_vectors()?;
        let (related, unrelated) = self.paths(encoded, &vectors)?;
        if related.is_empty() || unrelated.is_empty() {
            return Ok(None);
        }
        let logits =
            |paths| (scores(encoded, &vectors, paths)? + FLOOR)?.log()? * self.settings.power;
        // Each related pair competes with the unrelated ones, as if a database held many such batches.
        let rivals = (logits(&unrelated)?.log_sum_exp(0)? + self.settings.rivals.ln())?;
        (rivals.broadcast_sub(&logits(&related)?)?.exp()? + 1.0)?.log()?.mean_all().map(Some)
    }
}

impl Alignments<'_> {
    /// The alignments of the batch's related pairs, and of its hardest unrelated ones.
    fn paths(&self, encoded: &Encoded, vectors: &Tensor) -> Result<(Vec<Path>, Vec<Path>)> {
        let rounded: Vec<ResidueVector> = MatrixBuf::from_tensor(vectors)?
            .values
            .as_chunks()
            .0
            .iter()
            .map(round_residue)
            .collect();
        let of = |sample: usize| &rounded[encoded.spans[sample].clone()];
        let batch = encoded.batch;
        let (mut related, mut unrelated) = (Vec::new(), Vec::new());
        for one in 0..batch.proteins {
            let mut aligner = residue_aligner(of(one));
            for other in one + 1..batch.proteins {
                let paths = if batch
                    .pairs
                    .iter()
                    .any(|pair| pair.samples == [one, other] && !pair.matches.is_empty())
                {
                    &mut related
                } else if self
                    .hierarchy
                    .shared_level(batch.samples[one].entry, batch.samples[other].entry)
                    .is_none()
                {
                    &mut unrelated
                } else {
                    continue;
                };
                paths.extend(
                    aligner
                        .align(of(other))
                        .ok()
                        .filter(|scored| !scored.alignment.is_empty())
                        .map(|scored| ([one, other], scored)),
                );
            }
        }
        unrelated.sort_by(|one: &Path, other: &Path| other.1.score.total_cmp(&one.1.score));
        unrelated.truncate(HARDEST);
        Ok((related, unrelated))
    }
}

/// Each path's score, with the gradient of the cosines along it.
fn scores(encoded: &Encoded, vectors: &Tensor, paths: &[Path]) -> Result<Tensor> {
    let side = |side: usize| {
        let rows = paths.iter().flat_map(|(samples, scored)| {
            let start = encoded.spans[samples[side]].start;
            scored.alignment.pairs().iter().map(move |&(one, other)| [start + [one, other][side]])
        });
        average_rows(vectors, rows)
    };
    let runs = paths.iter().scan(0, |end, (_, scored)| {
        Some(std::mem::replace(end, *end + scored.alignment.len())..*end)
    });
    let column = |value: fn(&Scored) -> f32| {
        Tensor::from_iter(paths.iter().map(|(_, scored)| value(scored)), vectors.device())
    };
    let sums = (average_rows(&(side(0)? * side(1)?)?, runs)?.sum(1)?
        * column(|scored| scored.alignment.len() as f32)?)?;
    (&sums - sums.detach())? + column(|scored| scored.score)?
}
