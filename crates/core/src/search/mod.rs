//! Ranks the targets for each query.

mod global;

use std::num::NonZeroUsize;

use rayon::prelude::*;

use crate::{Collection, Comparison, Method, Observer, Protein, Result};

/// Hits that may wait in memory at once.
const BATCH_HITS: usize = 1 << 18;
/// Queries that share one pass over the targets.
const BATCH_QUERIES: usize = 256;

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct SearchOptions {
    /// The most hits for one query.
    pub max_hits: NonZeroUsize,
    /// How the reported hits are aligned, if an alignment is asked for.
    pub method: Method,
}

/// Runs `map` on each query's hits, best first, on all cores; and hands the results to `sink` in
/// the order of the queries' names. Targets that tie are in the order of theirs.
pub fn search<'a, T: Send>(
    queries: &'a Collection,
    targets: &'a Collection,
    options: &SearchOptions,
    observer: &dyn Observer,
    map: impl Fn(Vec<Comparison<'a>>) -> Result<T> + Sync,
    mut sink: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let max_hits = options.max_hits.get();
    observer.begin("searching", queries.len());
    let batch_size = (BATCH_HITS / max_hits.min(targets.len()).max(1)).clamp(1, BATCH_QUERIES);
    for batch in queries.sorted()?.chunks(batch_size) {
        let nearest = global::nearest(batch, targets, max_hits)?;
        let results = batch.par_iter().zip(nearest).map(|(&query, nearest)| {
            let result = map(ranked(query, targets, nearest, options)?);
            observer.advance(1);
            result
        });
        results.collect::<Vec<_>>().into_iter().try_for_each(|result| sink(result?))?;
    }
    Ok(())
}

fn ranked<'a>(
    query: Protein<'a>,
    targets: &'a Collection,
    nearest: Vec<global::Near>,
    options: &SearchOptions,
) -> Result<Vec<Comparison<'a>>> {
    let named = nearest.into_iter().map(|(index, cosine)| {
        let target = targets.protein(index as usize);
        Ok((cosine, target.name()?, target))
    });
    let mut named = named.collect::<Result<Vec<_>>>()?;
    named.sort_unstable_by(|one, other| other.0.total_cmp(&one.0).then_with(|| one.1.cmp(other.1)));
    let hits = named.into_iter().take(options.max_hits.get()).map(|(cosine, _, target)| {
        let mut hit = Comparison::new(query, target, options.method);
        hit.similarity = cosine.into();
        hit
    });
    Ok(hits.collect())
}
