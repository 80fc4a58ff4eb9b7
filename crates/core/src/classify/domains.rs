//! Splits a chain into the pieces that are most like the references.
//!
//! Windows pooled from one pass over the chain give first partitions. Each piece is then embedded
//! alone, as the references were, and pieces that touch are joined while that pays. Joining is what
//! finds a domain that another is inserted into.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::contacts::Contacts;
use super::subject::Subject;
use super::table::{Nearest, Table};
use super::windows::{LONGEST, SHORTEST, Window, best_partition, compact_windows};
use crate::Result;
use crate::cosines::Direction;

/// What a piece pays for each contact with the rest of the chain.
const CONTACT_COST: f32 = 0.05;
/// The likeness of a stranger's score; that of a relative's is one more. It is above zero so that
/// a weak match is still told from none.
const STRANGER_LIKENESS: f32 = 0.3;
/// A residue is worth its piece's likeness to this power, which favours a clean match over a longer,
/// vaguer one.
const POWER: i32 = 2;
/// A second start takes only the cleanest windows, and leaves the rest to be joined. Otherwise a
/// small inserted domain is swallowed by its host, whose halves match poorly apart.
const STRICT_POWER: i32 = 8;

/// A stray end or loop that is shorter belongs with its neighbours in the chain, whatever it touches.
const SHORTEST_SEGMENT: usize = 10;

/// Segments of a chain that neither touch nor overlap, in order.
type Segments = Vec<Range<usize>>;

/// Some residues of a chain, and the reference that is most like them.
#[derive(Clone, Debug)]
pub struct Piece<'a> {
    /// Positions in the chain, from 0. There are several if something else is inserted.
    pub segments: Vec<Range<usize>>,
    /// The best reference.
    pub nearest: Nearest<'a>,
}

impl Piece<'_> {
    /// Its length.
    pub fn residues(&self) -> usize {
        self.segments.iter().map(Range::len).sum()
    }
}

/// Typical scores under one set of weights. Splitting measures scores by them, so that its own
/// constants suit any weights.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scale {
    /// That of a domain whose superfamily is missing from the table.
    pub stranger: f32,
    /// That of a domain whose superfamily is there. It is the higher.
    pub relative: f32,
}

impl Scale {
    /// What a piece adds to a partition.
    fn worth(self, score: f32, power: i32, residues: usize, broken: usize) -> f32 {
        let likeness =
            (score - self.stranger) / (self.relative - self.stranger) + STRANGER_LIKENESS;
        residues as f32 * likeness.max(0.0).powi(power) - CONTACT_COST * broken as f32
    }
}

/// Finds the pieces of chains.
#[derive(Clone, Copy)]
pub struct Splitter<'a> {
    /// The references.
    pub table: &'a Table,
    /// What their scores mean.
    pub scale: Scale,
}

/// A piece and its worth.
type Valued<'a> = (Piece<'a>, f32);

impl<'a> Splitter<'a> {
    /// The pieces of a chain, by their first residues. Short linkers and tails
    /// may be in none.
    pub fn split(&self, chain: &Subject) -> Result<Vec<Piece<'a>>> {
        let contacts = chain.contacts();
        let windows = compact_windows(&contacts);
        // The pass that pools the windows gives the whole chain's vector too.
        let all = 0..contacts.len();
        let spans = windows.iter().map(|window| &window.span).chain([&all]);
        let mut vectors = chain.windows(&Vec::from_iter(spans.cloned()))?;
        let whole = self.value(&vectors.pop().expect("the last span's"), &contacts, vec![all]);

        let mut known = HashMap::from([(whole.0.segments.clone(), whole.clone())]);
        let mut value = |segments: Segments| {
            if !known.contains_key(&segments) {
                let vector = chain.piece(&segments)?;
                known.insert(segments.clone(), self.value(&vector, &contacts, segments.clone()));
            }
            Ok(known[&segments].clone())
        };
        let mut best = vec![whole];
        for spans in self.first_partitions(&windows, &vectors, contacts.len()) {
            let mut pieces =
                spans.into_iter().map(|span| value(vec![span])).collect::<Result<Vec<_>>>()?;
            while let Some(([one, other], joined)) = best_join(&pieces, &contacts, &mut value)? {
                pieces[one] = joined;
                pieces.remove(other);
            }
            pieces.retain(|(piece, _)| piece.residues() >= SHORTEST);
            let total = |pieces: &[Valued]| pieces.iter().map(|(_, worth)| worth).sum::<f32>();
            if total(&pieces) > total(&best) {
                best = pieces;
            }
        }
        Ok(best.into_iter().map(|(piece, _)| piece).collect())
    }

    fn first_partitions(
        &self,
        windows: &[Window],
        vectors: &[Direction],
        residues: usize,
    ) -> [Vec<Range<usize>>; 2] {
        let lengths: Vec<_> = windows.iter().map(|window| window.span.len()).collect();
        let scores = self.table.best_scores(vectors, &lengths);
        [POWER, STRICT_POWER].map(|power| {
            let valued = windows.iter().zip(&scores).map(|(Window { span, broken }, &score)| {
                (span.clone(), self.scale.worth(score, power, span.len(), *broken))
            });
            best_partition(residues, valued.collect())
        })
    }

    /// What is like nothing is worth nothing.
    fn value(&self, vector: &Direction, contacts: &Contacts, segments: Segments) -> Valued<'a> {
        let residues = segments.iter().map(Range::len).sum();
        let nearest = self.table.nearest(vector, residues);
        let worth =
            self.scale.worth(nearest.score, POWER, residues, contacts.leaving(&segments).count());
        let worth = if residues < SHORTEST { 0.0 } else { worth.max(0.0) };
        (Piece { segments, nearest }, worth)
    }
}

/// The places, in order, of the two touching pieces that gain most by being one, and that one.
fn best_join<'a>(
    pieces: &[Valued<'a>],
    contacts: &Contacts,
    mut value: impl FnMut(Segments) -> Result<Valued<'a>>,
) -> Result<Option<([usize; 2], Valued<'a>)>> {
    let mut owners = vec![0; contacts.len()];
    for (index, (piece, _)) in pieces.iter().enumerate() {
        piece.segments.iter().for_each(|segment| owners[segment.clone()].fill(index));
    }
    let (mut best, mut best_gain) = (None, 0.0);
    for (one, (piece, worth)) in pieces.iter().enumerate() {
        let next = piece.segments.iter().filter_map(|segment| owners.get(segment.end).copied());
        let touched: BTreeSet<_> =
            contacts.leaving(&piece.segments).map(|residue| owners[residue]).chain(next).collect();
        for &other in touched.range(one + 1..) {
            let (partner, partner_worth) = &pieces[other];
            let segments = union(&piece.segments, &partner.segments);
            let has_sliver = segments.len() > 1
                && segments.iter().any(|segment| segment.len() < SHORTEST_SEGMENT);
            if !has_sliver && piece.residues() + partner.residues() <= LONGEST {
                let joined = value(segments)?;
                let gain = joined.1 - worth - partner_worth;
                if gain > best_gain {
                    (best, best_gain) = (Some(([one, other], joined)), gain);
                }
            }
        }
    }
    Ok(best)
}

fn union(one: &[Range<usize>], other: &[Range<usize>]) -> Segments {
    let mut segments = [one, other].concat();
    segments.sort_by_key(|segment| segment.start);
    let runs = segments.chunk_by(|segment, next| segment.end == next.start);
    runs.map(|run| run[0].start..run[run.len() - 1].end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_fuses_segments_that_meet() {
        assert_eq!(union(&[0..5, 9..12, 30..40], &[5..9, 20..25]), [0..12, 20..25, 30..40]);
    }
}
