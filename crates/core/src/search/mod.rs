//! Ranks the targets for each query.

mod alignments;
mod best;
mod candidates;
mod global;
mod plan;

use std::num::NonZeroUsize;
use std::ops::Range;

pub use alignments::{Match, Matches, align_candidates};
pub use candidates::{best_cosine, candidates};
use embedsim_align::{Alignment, TooShort};
pub use global::similarities;
use rayon::prelude::*;

use self::best::Best;
use self::candidates::candidates_among;
use self::plan::Plan;
use crate::calibration::Ranking;
use crate::{Aligned, Collection, Comparer, Comparison, Method, Observer, Protein, Result, Side};

/// A target's place in its collection, and a cosine with the query.
pub type Near = (usize, f32);

/// For each thread, the candidates that are aligned before all but the best hits are dropped.
const ROUND: usize = 512;
/// Hardly any query with fewer residues than this is significant, even against itself.
const SMALLEST_FOLD: usize = 30;

/// How hits are found and ranked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// By the cosine of the whole chains' vectors alone.
    Global,
    /// Pooled vectors pick candidates, and their alignments rank them.
    Aligned,
    /// Every target is aligned.
    Exhaustive,
}

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct SearchOptions {
    /// How hits are found and ranked.
    pub mode: Mode,
    /// The most hits for one query.
    pub max_hits: NonZeroUsize,
    /// The highest E-value reported. A global search has none.
    pub max_evalue: f64,
    /// The most hits within one target, for repeated domains. Beyond one, they keep their embedding
    /// alignments whatever the comparer's method.
    pub max_copies: NonZeroUsize,
    /// The most bytes that the process may hold, mapped databases included. It changes no result.
    pub memory: Option<usize>,
}

/// Runs `map` on each query's hits, best first, on all cores; and hands the results to `sink` in
/// the order of the queries' names. Targets that tie are in the order of theirs. Queries may be
/// sequences, but targets must be structures.
pub fn search<'a, T: Send>(
    [queries, targets]: [&'a Collection; 2],
    comparer: &'a Comparer<'a>,
    options: &SearchOptions,
    observer: &dyn Observer,
    map: impl Fn(Vec<Comparison<'a>>) -> Result<T> + Sync,
    mut sink: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let search = Search { targets, comparer, options, observer };
    let plan = Plan::new([queries, targets], options)?;
    let windows = if options.mode == Mode::Global { Vec::new() } else { plan.windows() };
    observer.begin("searching", queries.len() * windows.len().max(1));
    let mut waiting = &queries.sorted()?[..];
    while !waiting.is_empty() {
        let batch = plan.next_batch(waiting)?;
        waiting = &waiting[batch.len()..];
        let map = |hits| map(hits).inspect(|_| observer.advance(1));
        let results = match windows.split_last() {
            Some((last, earlier)) => search.by_alignment(batch, earlier, last, map)?,
            None => search.by_similarity(batch, map)?,
        };
        results.into_iter().try_for_each(|result| sink(result?))?;
    }
    targets.filter.report(observer);
    Ok(())
}

/// A query, and what it has found so far.
struct Progress<'a> {
    query: Protein<'a>,
    best: Best<Alignment>,
    has_refusals: bool,
}

struct Search<'a, 'b> {
    targets: &'a Collection,
    comparer: &'a Comparer<'a>,
    options: &'b SearchOptions,
    observer: &'b dyn Observer,
}

impl<'a> Search<'a, '_> {
    fn ranking(&self, query: Protein) -> Result<&'a Ranking> {
        self.comparer.ranking([query.has_coordinates(), true])
    }

    fn by_similarity<T: Send>(
        &self,
        batch: &[Protein<'a>],
        map: impl Fn(Vec<Comparison<'a>>) -> Result<T> + Sync,
    ) -> Result<Vec<Result<T>>> {
        let nearest = similarities(batch, self.targets, self.options.max_hits.get())?;
        let results = batch.par_iter().zip(nearest).with_max_len(1).map(|(&query, near)| {
            self.observer.poll();
            let mut best = Best::new(self.options.max_hits.get());
            best.extend(
                near.into_iter().map(|(target, cosine)| (cosine, target, ())),
                self.targets,
            )?;
            let hits = best.in_order(self.targets)?.into_iter().map(|(cosine, target, ())| {
                let mut hit = self.comparer.pair(query, self.targets.protein(target));
                (hit.similarity, hit.is_ranked_by_similarity) = (cosine.into(), true);
                hit
            });
            map(hits.collect())
        });
        Ok(results.collect())
    }

    /// Meets the targets a window at a time, so that each is read once for the whole batch. A query
    /// is finished as soon as it has met the last, and its alignments are let go.
    fn by_alignment<T: Send>(
        &self,
        batch: &[Protein<'a>],
        earlier: &[Range<usize>],
        last: &Range<usize>,
        map: impl Fn(Vec<Comparison<'a>>) -> Result<T> + Sync,
    ) -> Result<Vec<Result<T>>> {
        let bar = match self.options.mode {
            Mode::Exhaustive => f32::NEG_INFINITY,
            _ => self.ranking(batch[0])?.candidate_bar,
        };
        let candidates =
            |window: &Range<usize>| candidates_among(batch, self.targets, window.clone(), bar);
        let start = |&query| Progress {
            query,
            best: Best::new(self.options.max_hits.get()),
            has_refusals: false,
        };
        let mut each: Vec<_> = batch.iter().map(start).collect();
        for window in earlier {
            let work = each.par_iter_mut().zip(candidates(window)?).with_max_len(1);
            work.try_for_each(|(progress, near)| self.align(progress, &near))?;
            self.observer.advance(batch.len());
        }
        let work = each.into_par_iter().zip(candidates(last)?).with_max_len(1);
        let results = work.map(|(mut progress, near)| {
            self.align(&mut progress, &near)?;
            map(self.hits(progress)?)
        });
        Ok(results.collect())
    }

    fn align(&self, progress: &mut Progress<'a>, candidates: &[Near]) -> Result<()> {
        let Progress { query, best, has_refusals } = progress;
        let (ranking, name, direction) = (self.ranking(*query)?, query.name()?, query.direction()?);
        if TooShort::check(query.residues()?).is_err() {
            return Ok(());
        }
        for round in candidates.chunks(ROUND * rayon::current_num_threads()) {
            self.observer.poll();
            let (bar, space) = (best.bar, self.targets.search_space());
            let is_enough = |score| {
                score >= bar && ranking.significance.evalue(score, space) <= self.options.max_evalue
            };
            let copies = self.options.max_copies.get();
            let Matches { found, refused } =
                align_candidates(*query, self.targets, round, copies, is_enough)?;
            for (target, reason) in refused {
                let target = self.targets.protein(target).name()?;
                self.observer.notice(&format_args!("{name} and {target}: {reason}"));
                *has_refusals = true;
            }
            let mut kept = Vec::new();
            for Match { target, alignment, evidence } in found {
                let pair = [&direction, &self.targets.protein(target).direction()?];
                let score = ranking.ranker.score(&evidence, pair);
                kept.extend(is_enough(score).then_some((score, target, alignment)));
            }
            best.extend(kept.into_iter(), self.targets)?;
        }
        Ok(())
    }

    fn hits(&self, progress: Progress<'a>) -> Result<Vec<Comparison<'a>>> {
        let Progress { query, best, has_refusals } = progress;
        let (best, name) = (best.in_order(self.targets)?, query.name()?);
        if let Err(cause) = TooShort::check(query.residues()?) {
            self.observer.notice(&format_args!("{name}: {cause}"));
        } else if best.is_empty() && !has_refusals {
            self.targets.filter.report_no_hit(name, self.options.max_evalue, self.observer);
            if query.has_coordinates() && query.residues()? < SMALLEST_FOLD {
                self.observer.notice(&format_args!(
                    "{name} is too short to have a fold; `embedsim site` searches for small pieces"
                ));
            }
        }
        let keeps_alignment =
            self.comparer.method == Method::Embedding || self.options.max_copies.get() > 1;
        let side = Side::of(query)?;
        let hits = best.into_iter().map(|(score, target, alignment)| {
            let target = self.targets.protein(target);
            let mut hit = self.comparer.pair(query, target);
            hit.bits = Some(score).into();
            if keeps_alignment {
                let aligned = Aligned::from_alignment(side.clone(), Side::of(target)?, alignment);
                hit.aligned = Box::new(Ok(aligned)).into();
            }
            Ok(hit)
        });
        hits.collect()
    }
}
