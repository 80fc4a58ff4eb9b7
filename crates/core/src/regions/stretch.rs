//! One alignment of the residues that are not yet taken, and its rigid parts.

use std::collections::HashSet;

use embedsim_align::{AlignError, Aligner, Alignment, Scored, Scoring, rigid_parts};

use super::reading::Reading;
use crate::calibration::Ranking;
use crate::cosines::cosine;
use crate::{Evidence, Result};

/// The fewest pairs of a rigid part.
const SMALLEST_PART: usize = 20;
/// A further part must be this alike, pair for pair, beside the largest. Others are the stretch's
/// stray ends, where a helix or two happen to fit.
const LEAST_SHARE_OF_LIKENESS: f32 = 0.5;

/// Only a run of mostly equal letters gains by this.
const LETTER_SCORING: Scoring = Scoring { shift: 0.5, gap_open: 2.0, gap_extend: 0.1 };
/// Two chains are states of one protein if their letters score this much, which a tag cannot.
const SAME_PROTEIN_SCORE: f32 = 15.0;
/// The equal letters must be of this many kinds, since designs are often all glycine.
const FEWEST_KINDS_OF_LETTER: usize = 10;

pub(super) struct Stretch<'a> {
    chains: [Reading<'a>; 2],
    scored: Scored,
}

impl<'a> Stretch<'a> {
    pub fn by_vectors(chains: [Reading<'a>; 2]) -> std::result::Result<Self, AlignError> {
        let scored = chains[0].side().align_vectors(&chains[1].side())?;
        Ok(Self::new(chains, scored))
    }

    /// Where the two have much the same sequence. A large motion can change a residue's
    /// surroundings, and so its vector, beyond recognition.
    pub fn by_letters(chains: [Reading<'a>; 2]) -> std::result::Result<Option<Self>, AlignError> {
        let [query, target] = chains.each_ref().map(Reading::letter_vectors);
        let scored = Aligner::new(&query, LETTER_SCORING)?
            .align_if(&target, |score| score >= SAME_PROTEIN_SCORE)?;
        let equal = scored.alignment.pairs().iter().filter(|&&(i, j)| query[i] == target[j]);
        let kinds: HashSet<_> = equal.map(|&(i, _)| query[i]).collect();
        Ok((kinds.len() >= FEWEST_KINDS_OF_LETTER).then(|| Self::new(chains, scored)))
    }

    fn new(chains: [Reading<'a>; 2], Scored { score, alignment }: Scored) -> Self {
        let is_free = |&(i, j): &(usize, usize)| !chains[0].is_taken(i) && !chains[1].is_taken(j);
        let alignment = Alignment::new(alignment.pairs().iter().copied().filter(is_free).collect());
        Self { chains, scored: Scored { score, alignment } }
    }

    pub fn alignment(&self) -> &Alignment {
        &self.scored.alignment
    }

    /// The search's score of the whole stretch.
    pub fn bits(&self, ranking: &Ranking) -> Result<f32> {
        self.weigh(&self.scored, ranking)
    }

    /// The same of one part.
    pub fn bits_of(&self, part: &Alignment, ranking: &Ranking) -> Result<f32> {
        self.weigh(&self.rate(part, Scoring::default()), ranking)
    }

    fn rate(&self, part: &Alignment, scoring: Scoring) -> Scored {
        scoring.rate(&self.chains[0].side().vectors, &self.chains[1].side().vectors, part.clone())
    }

    /// The cosine is that of the residues covered. The whole chains' would lend the strength of one
    /// shared domain to any chance match beside it.
    fn weigh(&self, scored: &Scored, ranking: &Ranking) -> Result<f32> {
        let [query, target] = &self.chains;
        let one = query.direction_around(scored.alignment.query_span())?;
        let other = target.direction_around(scored.alignment.target_span())?;
        let evidence = Evidence::new(&query.side(), &target.side(), scored, cosine(one, other));
        Ok(ranking.ranker.score(&evidence, [&one, &other]))
    }

    /// Largest first.
    pub fn rigid_parts(&self) -> Vec<Alignment> {
        let [query, target] = self.chains.each_ref().map(|chain| chain.side().coordinates);
        let mut parts = rigid_parts(&query, &target, self.alignment());
        parts.retain(|part| part.len() >= SMALLEST_PART);
        parts
    }

    /// The rigid parts whose residues' vectors agree too.
    pub fn alike_parts(&self) -> Vec<Alignment> {
        let ungapped = Scoring { gap_open: 0.0, gap_extend: 0.0, ..Scoring::default() };
        let likeness = |part: &Alignment| self.rate(part, ungapped).score / part.len() as f32;
        let mut parts = self.rigid_parts();
        let bar = LEAST_SHARE_OF_LIKENESS * parts.first().map_or(0.0, likeness);
        parts.retain(|part| likeness(part) >= bar);
        parts
    }

    /// A part's pairs before and after the cut of a permutation, in the chains as they stand.
    pub fn arcs(&self, part: &Alignment) -> [Alignment; 2] {
        let [query, target] = &self.chains;
        [false, true].map(|is_after| {
            let pairs = part.pairs().iter();
            let arc =
                pairs.filter(|&&(i, j)| (query.is_moved(i) || target.is_moved(j)) == is_after);
            Alignment::new(arc.map(|&(i, j)| (query.original(i), target.original(j))).collect())
        })
    }
}
