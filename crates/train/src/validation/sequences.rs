//! Fits the statistics of searching by sequence, on the first set's queries without their coordinates.

use embedsim_core::Observer;
use embedsim_core::calibration::{Breadth, Fitted, Ranking, SequenceRanking};
use embedsim_encoder::{Model, Trace};
use embedsim_structure::Chain;

use super::searched::{Searched, Set};
use super::{ranker, sensitivity, significance};
use crate::Result;
use crate::sequences::SequenceFitter;

/// A sequence has this many times a structure's candidates: its pooled vectors are less sure, and
/// the language model costs more than the alignments.
const MORE_CANDIDATES: f64 = 7.0;
const GLOBAL_ONLY: &str = "sequences can search with --mode global only";

/// `candidates` is the share of pairs that a search by structure aligns. Returns lines for the log.
pub fn calibrate(
    set: Set,
    candidates: f64,
    breadth: &Breadth,
    fitter: &SequenceFitter,
    model: &mut Model,
    observer: &dyn Observer,
) -> Result<Vec<String>> {
    let chains = set.queries.proteins().map(|query| query.chain());
    let chains = chains.collect::<embedsim_core::Result<Vec<_>>>()?;
    let name = &set.truth.name;
    let is_blank = |chain: &&Chain| {
        !Trace { coordinates: &chain.coordinates, sequence: &chain.sequence }.has_sequence()
    };
    if let Some(chain) = chains.iter().find(is_blank) {
        return Ok(vec![format!("{name}: {} has no sequence, so {GLOBAL_ONLY}", chain.name)]);
    }
    let set = Set { queries: fitter.embed(chains, model, observer)?, ..set };
    let by_embedding = sensitivity::describe(set.truth, &set.similarities()?);
    let mut lines = vec![format!("{name} as sequences, by embedding: {by_embedding}")];

    let candidate_bar = set.candidate_bar(MORE_CANDIDATES * candidates)?;
    let searched = [Searched::new(&set, candidate_bar)?];
    let Some(ranker) = ranker::fit(&searched, breadth) else {
        lines.push(format!("{name} has too few unrelated pairs, so {GLOBAL_ONLY}"));
        return Ok(lines);
    };
    let scores = searched[0].scores(&ranker);
    lines.push(format!(
        "{name} as sequences, aligned: {}",
        sensitivity::describe(set.truth, &scores)
    ));
    if let Some(significance) = significance::fit(&set, &ranker, &scores)? {
        SequenceRanking(Ranking { candidate_bar, ranker, significance }).store(model);
    }
    Ok(lines)
}
