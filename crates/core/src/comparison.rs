//! A pair of proteins, and whatever is asked about it.

use std::sync::OnceLock;

use embedsim_encoder::Model;
use embedsim_structure::Chain;

use crate::aligned::Side;
use crate::calibration::{Fitted, Ranking, SequenceRanking};
use crate::cosines::cosine;
use crate::search::best_cosine;
use crate::sequences::LanguageModel;
use crate::{Aligned, Error, Evidence, Method, Protein, Region, Result, Unaligned};

/// How pairs are aligned and scored.
pub struct Comparer<'a> {
    pub(crate) method: Method,
    pub(crate) model: &'a Model,
    ranking: OnceLock<Ranking>,
    sequence_ranking: OnceLock<Ranking>,
}

impl<'a> Comparer<'a> {
    /// For proteins that `model` embedded.
    pub fn new(model: &'a Model, method: Method) -> Self {
        Self { method, model, ranking: OnceLock::new(), sequence_ranking: OnceLock::new() }
    }

    /// A pair about which nothing has been computed yet.
    pub fn pair(&'a self, query: Protein<'a>, target: Protein<'a>) -> Comparison<'a> {
        let (similarity, bits, aligned, chains) = Default::default();
        Comparison {
            query,
            target,
            comparer: self,
            is_ranked_by_similarity: false,
            similarity,
            bits,
            aligned,
            region: None,
            chains,
        }
    }

    /// For pairs in which these sides have coordinates. Fails if the model has none.
    pub fn ranking(&self, has_coordinates: [bool; 2]) -> Result<&Ranking> {
        match has_coordinates {
            [true, true] => once(&self.ranking, || Ranking::of(self.model)),
            [false, false] => Err(Error::TwoSequences),
            _ => once(&self.sequence_ranking, || {
                LanguageModel::of_projection(self.model)?;
                Ok(SequenceRanking::of(self.model)?.0)
            }),
        }
    }
}

/// A query and a target. Nothing is computed until it is asked for, and nothing twice.
pub struct Comparison<'a> {
    /// The chain that stays still.
    pub query: Protein<'a>,
    /// The chain that moves.
    pub target: Protein<'a>,
    /// For one of a pair's [`regions`](Self::regions), how it stands to the largest.
    pub region: Option<Region>,
    pub(crate) comparer: &'a Comparer<'a>,
    pub(crate) is_ranked_by_similarity: bool,
    pub(crate) similarity: OnceLock<f32>,
    pub(crate) bits: OnceLock<Option<f32>>,
    pub(crate) aligned: OnceLock<Box<std::result::Result<Aligned<'a>, Unaligned>>>,
    chains: OnceLock<Box<[Chain; 2]>>,
}

impl<'a> Comparison<'a> {
    /// The cosine of the two whole chains' vectors: the paper's score.
    pub fn similarity(&self) -> Result<f32> {
        once(&self.similarity, || Ok(cosine(self.query.direction()?, self.target.direction()?)))
            .copied()
    }

    /// What hits are ranked by: [`bits`](Self::bits), or in a global search the similarity.
    pub fn score(&self) -> Result<Option<f32>> {
        if self.is_ranked_by_similarity { self.similarity().map(Some) } else { self.bits() }
    }

    /// The strength of the evidence that the two are related, from the embedding alignment and its
    /// geometry. It depends on the pair alone. For chains that are too short or too long to align
    /// there is none, and [`unaligned`](Self::unaligned) then says why.
    pub fn bits(&self) -> Result<Option<f32>> {
        let weigh = || {
            let (ranking, query, target) =
                (self.ranking()?, Side::of(self.query)?, Side::of(self.target)?);
            let Ok(scored) = query.align_vectors(&target) else {
                return self.aligned().map(|_| None);
            };
            let evidence =
                Evidence::new(&query, &target, &scored, best_cosine(self.query, self.target)?);
            let pair = [&self.query.direction()?, &self.target.direction()?];
            Ok(Some(ranking.ranker.score(&evidence, pair)))
        };
        once(&self.bits, weigh).copied()
    }

    /// How many unrelated chains would score as well in the target's collection.
    pub fn evalue(&self) -> Result<Option<f64>> {
        let significance = &self.ranking()?.significance;
        Ok(self.bits()?.map(|bits| significance.evalue(bits, self.target.search_space())))
    }

    /// The probability that the two share a superfamily.
    pub fn probability(&self) -> Result<Option<f32>> {
        let significance = &self.ranking()?.significance;
        Ok(self.bits()?.map(|bits| significance.probability(bits)))
    }

    pub(crate) fn ranking(&self) -> Result<&Ranking> {
        self.comparer.ranking([self.query, self.target].map(Protein::has_coordinates))
    }

    /// The alignment, or the reason that there is none.
    pub fn aligned(&self) -> Result<&std::result::Result<Aligned<'a>, Unaligned>> {
        // An alignment borrows from both entries, which may have been given back since it was made.
        // Asking for them again counts them against the limit on memory.
        self.query.entry().and(self.target.entry())?;
        let align = || {
            Ok(Box::new(Aligned::new(
                Side::of(self.query)?,
                Side::of(self.target)?,
                self.comparer.method,
            )))
        };
        Ok(once(&self.aligned, align)?)
    }

    /// The same pair, with an alignment found earlier. It must not be empty.
    pub fn with_alignment(self, alignment: embedsim_align::Alignment) -> Result<Self> {
        let (query, target) = (Side::of(self.query)?, Side::of(self.target)?);
        let aligned = Box::new(Ok(Aligned::from_alignment(query, target, alignment))).into();
        Ok(Self { aligned, ..self })
    }

    /// The same pair, with the [`bits`](Self::bits) found earlier.
    pub fn with_bits(self, bits: f32) -> Self {
        Self { bits: Some(bits).into(), ..self }
    }

    /// The reason, if an alignment has been asked for and there is none.
    pub fn unaligned(&self) -> Option<&Unaligned> {
        self.aligned.get()?.as_ref().as_ref().err()
    }

    /// All that was read of the query and of the target.
    pub fn chains(&self) -> Result<&[Chain; 2]> {
        Ok(once(&self.chains, || Ok(Box::new([self.query.chain()?, self.target.chain()?])))?)
    }
}

pub(crate) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
