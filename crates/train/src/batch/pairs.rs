//! The matching residues of two relatives, found by TM-align when the pair is first drawn.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use embedsim_align::tm_align;
use embedsim_structure::squared_distance;

use crate::data::Corpus;

/// Pairs whose better TM-score is below this are too unlike to teach from.
const LOWEST_TM_SCORE: f32 = 0.45;
/// Residues match when they are this close after superposition, in Å.
const FARTHEST_MATCH: f32 = 5.0;
/// Longer entries take too long to align.
const LONGEST: usize = 1000;
/// Pairs kept for when they are drawn again, at about half a kilobyte each.
const REMEMBERED: usize = 1 << 20;

type Matches = Arc<[[u16; 2]]>;

/// Aligns entries of one corpus.
#[derive(Default)]
pub struct PairAligner {
    known: Mutex<HashMap<[usize; 2], Matches>>,
}

impl PairAligner {
    /// The matching residues of two entries, or none if they are too unlike.
    pub fn matches(&self, corpus: &Corpus, entries: [usize; 2]) -> Matches {
        let known = || self.known.lock().expect("no thread panics while holding it");
        if let Some(matches) = known().get(&entries) {
            return matches.clone();
        }
        let matches = align(corpus, entries).unwrap_or_default();
        let mut known = known();
        if known.len() < REMEMBERED {
            known.insert(entries, matches.clone());
        }
        matches
    }
}

fn align(corpus: &Corpus, entries: [usize; 2]) -> Option<Matches> {
    let [first, second] = entries.map(|entry| corpus.trace(entry).coordinates);
    if first.len().max(second.len()) > LONGEST {
        return None;
    }
    let aligned = tm_align(first, second, None).ok()?;
    let best = if first.len() < second.len() { aligned.by_query } else { aligned.by_target };
    let is_close = |&&(one, other): &&(usize, usize)| {
        squared_distance(best.transform.apply(second[other]), first[one]) < FARTHEST_MATCH.powi(2)
    };
    let close = aligned.alignment.pairs().iter().filter(is_close);
    (best.score >= LOWEST_TM_SCORE)
        .then(|| close.map(|&(one, other)| [one as u16, other as u16]).collect())
}
