//! Aligns an entry with representatives, and decides which of them it may join.

use embedsim_align::{Alignment, MIN_RESIDUES, agreement};
use embedsim_core::calibration::Ranking;
use embedsim_core::{
    Aligned, Comparer, Comparison, Method, Observer, Result, align_candidates, best_cosine,
};

use crate::criteria::{Criteria, RELATIVES_PROBABILITY};
use crate::entries::Entries;

/// Chains with this TM-score by both lengths are relatives, however low their score.
const COPY_TM_SCORE: f64 = 0.9;
/// How far an estimated TM-score may fall short, as a share of the way from the threshold to 1.
const ESTIMATE_SLACK: f64 = 0.3;
/// The most pairs of one decision that get a costly second look.
const MAX_CONFIRMATIONS: usize = 3;

/// An entry's place in a cluster.
#[derive(Clone)]
pub struct Link {
    pub representative: usize,
    pub score: f32,
    /// What representatives compete by: the score, or with a least TM-score an estimate of that.
    pub merit: f32,
    pub path: Path,
}

/// An alignment in little memory: the start in each chain and the length of each gapless run.
#[derive(Clone)]
pub struct Path(Box<[[u32; 3]]>);

impl Path {
    fn new(alignment: &Alignment) -> Self {
        let runs = alignment.pairs().chunk_by(|one, next| *next == (one.0 + 1, one.1 + 1));
        Self(runs.map(|run| [run[0].0, run[0].1, run.len()].map(|value| value as u32)).collect())
    }

    /// Of a chain with itself.
    pub fn identity(residues: usize) -> Self {
        Self([[0, 0, residues as u32]].into())
    }

    pub fn alignment(&self) -> Alignment {
        let runs = self.0.iter().map(|run| run.map(|value| value as usize));
        let pairs = runs.flat_map(|[query, target, length]| (query..).zip(target..).take(length));
        Alignment::new(pairs.collect())
    }
}

/// A pair that has passed the cheap tests, with its embedding alignment.
struct Screened<'a> {
    representative: usize,
    score: f32,
    merit: f32,
    pair: Comparison<'a>,
}

pub struct Judge<'a> {
    pub entries: &'a Entries<'a>,
    pub criteria: &'a Criteria,
    comparer: &'a Comparer<'a>,
    ranking: &'a Ranking,
    observer: &'a dyn Observer,
    search_space: u64,
}

impl<'a> Judge<'a> {
    pub fn new(
        entries: &'a Entries<'a>,
        criteria: &'a Criteria,
        comparer: &'a Comparer<'a>,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (ranking, search_space) =
            (comparer.ranking([true, true])?, entries.collection.search_space());
        Ok(Self { entries, criteria, comparer, ranking, observer, search_space })
    }

    /// The cosine below which pairs are not aligned: the same as in a search.
    pub fn candidate_bar(&self) -> f32 {
        self.ranking.candidate_bar
    }

    pub fn allows_lengths(&self, representative: usize, member: usize) -> bool {
        let lengths = &self.entries.lengths;
        self.criteria.allows_lengths(lengths[representative], lengths[member])
    }

    /// The best of `representatives` that `member` may join, if it is better than `current`.
    pub fn best_link(
        &self,
        member: usize,
        representatives: impl IntoIterator<Item = usize>,
        current: Option<&Link>,
    ) -> Result<Option<Link>> {
        let mut screened = Vec::new();
        for representative in representatives {
            screened.extend(self.screen(representative, member)?.filter(|screened| {
                current.is_none_or(|current| screened.merit > current.merit)
                    && self.is_promising(screened)
            }));
        }
        screened.sort_by(|one, other| other.merit.total_cmp(&one.merit));
        let confirmed = screened.into_iter().take(MAX_CONFIRMATIONS).map(|pair| self.confirm(pair));
        confirmed.filter_map(Result::transpose).next().transpose()
    }

    /// The link between these two if they meet the criteria, with no short cut taken.
    pub fn link(&self, representative: usize, member: usize) -> Result<Option<Link>> {
        let shorter = self.entries.lengths[representative].min(self.entries.lengths[member]);
        if shorter < MIN_RESIDUES || !self.allows_lengths(representative, member) {
            return Ok(None);
        }
        self.screen(representative, member)?.map_or(Ok(None), |screened| self.confirm(screened))
    }

    fn screen(&self, representative: usize, member: usize) -> Result<Option<Screened<'a>>> {
        let Self { entries, criteria, .. } = self;
        let (query, target) = (entries.protein(representative), entries.protein(member));
        let candidate = (entries.place(member), best_cosine(query, target)?);
        let mut matches = align_candidates(query, entries.collection, &[candidate], 1, |_| true)?;
        for (_, reason) in &matches.refused {
            let [one, other] = [representative, member].map(|entry| entries.names[entry]);
            self.observer.notice(&format_args!("{one} and {other}: {reason}"));
        }
        let Some(found) = matches.found.pop() else { return Ok(None) };
        let lengths = [representative, member].map(|entry| entries.lengths[entry]);
        if criteria.method == Method::Embedding && !self.covers(&found.alignment, lengths) {
            return Ok(None);
        }
        let score =
            self.ranking.ranker.score(&found.evidence, [&query.direction()?, &target.direction()?]);
        let longer = lengths[0].max(lengths[1]) as f64;
        let may_be_copy =
            criteria.groups_relatives() && found.alignment.len() as f64 >= COPY_TM_SCORE * longer;
        if !self.is_significant(score) && !may_be_copy {
            return Ok(None);
        }
        let pair = self.comparer.pair(query, target).with_alignment(found.alignment)?;
        let merit = match (criteria.min_tm_score, pair.aligned()?) {
            (Some(_), Ok(aligned)) => self.estimate_tm_score(aligned),
            _ => score,
        };
        Ok(Some(Screened { representative, score, merit, pair }))
    }

    fn is_significant(&self, score: f32) -> bool {
        let (criteria, curves) = (self.criteria, &self.ranking.significance);
        let least = criteria.groups_relatives().then_some(RELATIVES_PROBABILITY);
        least.or(criteria.min_probability).is_none_or(|least| curves.probability(score) >= least)
            && criteria
                .max_evalue
                .is_none_or(|most| curves.evalue(score, self.search_space) <= most)
    }

    fn covers(&self, alignment: &Alignment, lengths: [usize; 2]) -> bool {
        let spans = [alignment.query_span(), alignment.target_span()];
        let least = self.criteria.covered.shares(self.criteria.min_coverage);
        (0..2).all(|side| spans[side].len() as f64 / lengths[side] as f64 >= least[side])
    }

    fn estimate_tm_score(&self, Aligned { query, target, alignment, .. }: &Aligned) -> f32 {
        let [of_query, of_target] = self.criteria.covered.shares(1.0);
        let length =
            (of_query * query.sequence.len() as f64).max(of_target * target.sequence.len() as f64);
        agreement(&query.coordinates, &target.coordinates, alignment).tm_sum / length as f32
    }

    /// A better alignment raises a low TM-score by more than it does a high one.
    fn is_promising(&self, screened: &Screened) -> bool {
        self.criteria
            .min_tm_score
            .is_none_or(|least| f64::from(screened.merit) >= least - ESTIMATE_SLACK * (1.0 - least))
    }

    /// Holds the alignment that will be reported to every threshold.
    fn confirm(&self, screened: Screened<'a>) -> Result<Option<Link>> {
        let (Screened { representative, score, merit, pair }, criteria) = (screened, self.criteria);
        let realigned = self.comparer.pair(pair.query, pair.target);
        let reported = if criteria.method == Method::Embedding { &pair } else { &realigned };
        let Ok(aligned) = reported.aligned()? else { return Ok(None) };
        let least_tm_scores = if self.is_significant(score) {
            criteria.covered.shares(criteria.min_tm_score.unwrap_or(0.0))
        } else {
            [COPY_TM_SCORE; 2]
        };
        let reaches = |least: f64, score: &dyn Fn() -> f32| least == 0.0 || least <= score().into();
        let lengths = [&aligned.query, &aligned.target].map(|side| side.sequence.len());
        let is_member = self.covers(&aligned.alignment, lengths)
            && reaches(least_tm_scores[0], &|| aligned.tm_by_query().score)
            && reaches(least_tm_scores[1], &|| aligned.tm_by_target().score);
        Ok(is_member.then(|| Link {
            representative,
            score,
            merit,
            path: Path::new(&aligned.alignment),
        }))
    }
}
