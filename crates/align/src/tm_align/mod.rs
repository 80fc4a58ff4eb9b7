//! The alignment of highest TM-score, after TM-align (Zhang and Skolnick 2005).

mod matcher;
mod secondary;
mod starts;

use fearless_simd::{Simd, dispatch};

use crate::climb::{Peak, Scale, climb, keep_highest, pack};
use crate::error::{check_cells, check_chains};
use crate::lanes::{LANES, squared_distance};
use crate::superpose::Centred;
use crate::tm_score::highest_peak;
use crate::{AlignError, Alignment, Point, TmScore, Transform, d0, tm_score};
use matcher::{Matcher, Rule};

pub(crate) fn p(index: usize, default: f32) -> f32 {
    static P: std::sync::LazyLock<Vec<Option<f32>>> = std::sync::LazyLock::new(|| {
        (0..40)
            .map(|i| std::env::var(format!("TM_P{i}")).ok().and_then(|v| v.parse().ok()))
            .collect()
    });
    P[index].unwrap_or(default)
}

/// An alignment with its TM-score by the length of each chain.
#[derive(Clone, Debug, PartialEq)]
pub struct TmAlignment {
    /// The pairs that both scores are summed over.
    pub alignment: Alignment,
    /// Normalised by the query's length: `qtmscore`.
    pub by_query: TmScore,
    /// Normalised by the target's length: `ttmscore`.
    pub by_target: TmScore,
}

impl TmAlignment {
    /// Scores an alignment made elsewhere, leaving its pairs as they are.
    pub fn score(
        query: &[Point],
        target: &[Point],
        alignment: Alignment,
    ) -> Result<Self, AlignError> {
        check_chains(query, target)?;
        let by_query = tm_score(query, target, &alignment, query.len());
        let by_target = tm_score(query, target, &alignment, target.len());
        Ok(Self { alignment, by_query, by_target })
    }
}

/// Searches for the alignment of two C-alpha traces that has the highest TM-score.
///
/// `extra_start`, such as the alignment of the residue vectors, is one more place to search from.
/// Exchanging the chains gives the same pairs. Takes four bytes for each pair of residues.
pub fn tm_align(
    query: &[Point],
    target: &[Point],
    extra_start: Option<&Alignment>,
) -> Result<TmAlignment, AlignError> {
    check_chains(query, target)?;
    check_cells(query.len(), target.len())?;
    let (first, second) = (Centred::new(query).points, Centred::new(target).points);
    let size = |chain: &[Point]| {
        (chain.len(), chain.iter().map(|&point| squared_distance(point, [0.0; 3])).sum::<f64>())
    };
    let alignment = dispatch!(embedsim_simd::level(), simd => {
        if size(&first) <= size(&second) {
            search(simd, &first, &second, extra_start)
        } else {
            search(simd, &second, &first, extra_start.map(Alignment::swapped).as_ref()).swapped()
        }
    });
    TmAlignment::score(query, target, alignment)
}

/// Both chains are centred, and the query is not the longer.
fn search<S: Simd>(
    simd: S,
    query: &[Point],
    target: &[Point],
    extra_start: Option<&Alignment>,
) -> Alignment {
    let scale = Scale {
        d0: d0(query.len()) + p(9, 0.8),
        cutoff: 1.5 * (query.len() as f32).powf(0.3) + 3.5,
    };
    let mut matcher = Matcher::new(query, target);
    let peak_of = |alignment: &Alignment| {
        let (fixed, moving) = alignment.gather(query, target);
        highest_peak(simd, &fixed, &moving, scale, 1)
    };
    let rule = |gap| Rule { d0: scale.d0, closeness: 1.0, likeness: 0.0, gap };
    let mixed = Rule { d0: scale.d0 + 1.5, closeness: 1.0, likeness: 0.5, gap: 1.0 };

    let mut peaks =
        starts::threadings(simd, query, target, Scale::uncut(scale.d0), p(10, 3.) as usize);
    peaks.extend(extra_start.filter(|alignment| !alignment.is_empty()).map(peak_of));
    peaks.extend(
        starts::fragments(simd, query, target, Scale::uncut(scale.d0))
            .iter()
            .take(p(11, 12.) as usize),
    );
    let count = peaks.len().min(LANES - 1);
    peaks = peaks[..count].iter().cycle().take(LANES).copied().collect();

    let mut best = (Peak { sum: -1.0, transform: Transform::IDENTITY }, Alignment::default());
    let (r1, r2, r3) = (p(12, 3.) as usize, p(13, 3.) as usize, p(14, 3.) as usize);
    for round in 0..r1 + r2 + r3 {
        let mut rules = [rule(if round < r1 { p(15, 0.6) } else { 0.0 }); LANES];
        if round == 0 {
            rules[LANES - 1] = Rule { closeness: 0.0, likeness: 1.0, ..mixed };
        }
        if round >= r1 && round < r1 + r2 {
            for lane in 8..LANES {
                rules[lane] = rule(p(16, 0.6));
            }
        }
        if round == r1 {
            keep_highest(&mut peaks, 8);
            peaks.extend_from_within(..);
            for lane in 8..LANES {
                rules[lane] = mixed;
            }
        }
        let motion = pack(simd, &peaks);
        matcher.align(simd, &motion, &rules);
        peaks = climb(simd, query, &matcher.partners, motion, scale, p(17, 4.) as usize).into();
        if round == 0 {
            peaks[LANES - 1] = peak_of(&matcher.alignment(LANES - 1));
        }
        let lane = (0..LANES).max_by(|&a, &b| peaks[a].sum.total_cmp(&peaks[b].sum)).unwrap_or(0);
        if peaks[lane].sum > best.0.sum {
            best = (peaks[lane], matcher.alignment(lane));
        }
    }
    let (Peak { transform, .. }, alignment) = best;
    let is_close = |&(i, j): &(usize, usize)| {
        squared_distance(query[i], transform.apply(target[j])) <= f64::from(scale.cutoff).powi(2)
    };
    Alignment::new(alignment.pairs().iter().copied().filter(is_close).collect())
}
