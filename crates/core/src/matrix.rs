//! All against all.

use std::collections::BTreeSet;

use embedsim_align::MIN_RESIDUES;
use rayon::prelude::*;

use crate::cosines::{Probes, clamped};
use crate::{Comparer, Comparison, Observer, Protein, Result};

/// Rows of similarities that one thread makes at a time.
const ROWS: usize = 48;

/// Hands `sink` the matrix of similarities from the top down, some whole rows at a time.
pub fn similarity_rows(
    proteins: &[Protein],
    observer: &dyn Observer,
    mut sink: impl FnMut(&[f32]) -> Result<()> + Send,
) -> Result<()> {
    let directions =
        proteins.iter().map(|protein| protein.direction()).collect::<Result<Vec<_>>>()?;
    let (probes, count) = (Probes::new(&directions), proteins.len());
    observer.begin("comparing", count);
    // One batch is written while the next is made.
    let (mut ready, mut next) = (Vec::new(), Vec::new());
    for batch in directions.chunks(2 * ROWS * rayon::current_num_threads()) {
        next.resize(batch.len() * count, 0.0);
        let make = || {
            batch.par_chunks(ROWS).zip(next.par_chunks_mut(ROWS * count)).for_each(
                |(rows, values)| {
                    probes.scan(rows, |row, first, cosines| {
                        values[row * count + first..]
                            .iter_mut()
                            .zip(cosines)
                            .for_each(|(value, &cosine)| *value = clamped(cosine))
                    });
                },
            );
        };
        rayon::join(|| sink(&ready), make).0?;
        std::mem::swap(&mut ready, &mut next);
        observer.advance(batch.len());
    }
    sink(&ready)
}

/// The matrix of TM-scores, row by row, each normalised by the length of its row's chain. Each pair
/// is aligned once. Where there is no score, the value is NaN and the observer is told why.
pub fn tm_score_matrix(
    proteins: &[Protein],
    comparer: &Comparer,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    let count = proteins.len();
    observer.begin("aligning", count * (count + 1) / 2);
    let (mut values, mut reasons) = (vec![f32::NAN; count * count], BTreeSet::new());
    let row_batch = (4096 * rayon::current_num_threads()).div_ceil(count.max(1));
    for first in (0..count).step_by(row_batch) {
        let cells: Vec<_> = (first..count.min(first + row_batch))
            .flat_map(|row| (row..count).map(move |column| (row, column)))
            .collect();
        let scores = cells.par_iter().map(|&(row, column)| {
            let scores = both_scores(comparer.pair(proteins[row], proteins[column]));
            observer.advance(1);
            scores
        });
        for (&(row, column), scores) in cells.iter().zip(scores.collect::<Result<Vec<_>>>()?) {
            match scores {
                Ok(scores) => (values[row * count + column], values[column * count + row]) = scores,
                Err(reason) => _ = reasons.insert(reason),
            }
        }
    }
    reasons.iter().for_each(|reason| observer.notice(reason));
    Ok(values)
}

/// The scores by the query and by the target, or why there are none: once for a short chain, not
/// once for each of its pairs.
fn both_scores(pair: Comparison) -> Result<std::result::Result<(f32, f32), String>> {
    for protein in [pair.query, pair.target] {
        if protein.residues()? < MIN_RESIDUES {
            return Ok(Err(format!(
                "{}: too short to score, with fewer than {MIN_RESIDUES} residues",
                protein.name()?
            )));
        }
    }
    Ok(match pair.aligned()? {
        Ok(aligned) => Ok((aligned.tm_by_query().score, aligned.tm_by_target().score)),
        Err(reason) => Err(format!("{} and {}: {reason}", pair.query.name()?, pair.target.name()?)),
    })
}

/// Two chains with a TM-score of at least this usually share a fold (Xu and Zhang, 2010).
pub const SAME_FOLD_TM_SCORE: f32 = 0.5;

/// The paper's experiment: which pairs TM-score and the embedding each call alike.
pub struct Contrast {
    /// Row by row, each pair's TM-score by its shorter chain, as the paper takes it.
    pub tm_scores: Vec<f32>,
    /// Pairs, lower index first, that both call alike.
    pub both: Vec<(usize, usize)>,
    /// Pairs that only the embedding calls alike.
    pub embedding_alone: Vec<(usize, usize)>,
    /// Pairs that only TM-score calls alike.
    pub tm_score_alone: Vec<(usize, usize)>,
}

impl Contrast {
    /// Sorts the pairs of the two matrices of `proteins`. A pair with no TM-score is in no list.
    pub fn new(
        proteins: &[Protein],
        tm_scores: &[f32],
        similarities: &[f32],
        cutoff: f32,
    ) -> Result<Self> {
        let count = proteins.len();
        let lengths =
            proteins.iter().map(|protein| protein.residues()).collect::<Result<Vec<_>>>()?;
        let mut contrast = Self {
            tm_scores: tm_scores.to_vec(),
            both: Vec::new(),
            embedding_alone: Vec::new(),
            tm_score_alone: Vec::new(),
        };
        for (row, column) in
            (0..count).flat_map(|row| (row + 1..count).map(move |column| (row, column)))
        {
            let cells = [row * count + column, column * count + row];
            let tm_score = tm_scores[cells[usize::from(lengths[column] < lengths[row])]];
            cells.into_iter().for_each(|cell| contrast.tm_scores[cell] = tm_score);
            match (tm_score >= SAME_FOLD_TM_SCORE, similarities[cells[0]] > cutoff) {
                (true, true) => contrast.both.push((row, column)),
                (true, false) => contrast.tm_score_alone.push((row, column)),
                (false, true) if !tm_score.is_nan() => contrast.embedding_alone.push((row, column)),
                _ => {}
            }
        }
        Ok(contrast)
    }
}
