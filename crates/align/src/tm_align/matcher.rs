//! Dynamic programming under sixteen superpositions at once, one in each lane.
//!
//! Rows are target residues and columns query residues. A gap costs its opening and nothing more,
//! and a cell remembers only its best way in:
//!
//! ```text
//! paired  = score[row - 1][column - 1] + similarity
//! skipped = max(leaving[row - 1][column], leaving[row][column - 1])
//! score   = max(paired, skipped)
//! leaving = paired - gap if the cell pairs, else skipped
//! ```

use fearless_simd::{Simd, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::secondary::{Secondary, assign};
use crate::climb::{NOWHERE, Partners, UNPAIRED};
use crate::fit::Motion;
use crate::lanes::{Block, LANES, add_squared_distance, set_point, splat_point};
use crate::{Alignment, Point};

/// Rows filled together, so that one's wait for its left neighbour is another's turn.
const BAND: usize = 3;
const NO_PARTNER: u32 = u32::MAX;

/// How one lane scores: `closeness / (1 + (d / d0)²)`, plus `likeness` for equal secondary structure.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    d0: f32,
    closeness: f32,
    likeness: f32,
    gap: f32,
}

impl Rule {
    pub const BY_SECONDARY_STRUCTURE: Self =
        Self { d0: 1.0, closeness: 0.0, likeness: 1.0, gap: 1.0 };

    pub fn by_distance(d0: f32, gap: f32) -> Self {
        Self { d0, closeness: 1.0, likeness: 0.0, gap }
    }

    /// For a superposition that is only roughly right.
    pub fn lenient(self) -> Self {
        Self { d0: self.d0 + 1.5, ..self }
    }

    /// Distance and secondary structure together.
    pub fn by_both(d0: f32) -> Self {
        Self { likeness: 0.5, ..Self::by_distance(d0, 1.0).lenient() }
    }
}

/// One bit for each lane.
#[derive(Clone, Copy, Default)]
struct Moves {
    pairs: u16,
    skips_target: u16,
}

/// Two chains, neither empty, the memory to align them, and the latest sixteen alignments.
pub struct Matcher<'a> {
    pub query: &'a [Point],
    pub target: &'a [Point],
    /// For each query residue, where its partner is.
    pub partners: Vec<Partners>,
    partner_indices: Vec<[u32; LANES]>,
    query_kinds: Vec<Secondary>,
    target_kinds: Vec<Secondary>,
    /// `score` and `leaving` of the row above the band.
    above: Vec<[Block<f32>; 2]>,
    moves: Vec<[Moves; BAND]>,
}

impl<'a> Matcher<'a> {
    pub fn new(query: &'a [Point], target: &'a [Point]) -> Self {
        Self {
            query,
            target,
            partners: vec![UNPAIRED; query.len()],
            partner_indices: vec![[NO_PARTNER; LANES]; query.len()],
            query_kinds: assign(query),
            target_kinds: assign(target),
            above: vec![Default::default(); query.len()],
            moves: vec![Default::default(); query.len() * target.len().div_ceil(BAND)],
        }
    }

    /// Aligns the chains in every lane, with the target moved by that lane's motion.
    pub fn align<S: Simd>(&mut self, simd: S, motion: &Motion<f32x16<S>>, rules: &[Rule; LANES]) {
        if rules.iter().any(|rule| rule.likeness != 0.0) {
            fill::<S, true>(simd, self, motion, rules);
        } else {
            fill::<S, false>(simd, self, motion, rules);
        }
        self.trace_back();
    }

    /// One lane's latest alignment.
    pub fn alignment(&self, lane: usize) -> Alignment {
        let partners = self.partner_indices.iter().map(|indices| indices[lane]).enumerate();
        Alignment::new(
            partners.filter(|pair| pair.1 != NO_PARTNER).map(|(i, j)| (i, j as usize)).collect(),
        )
    }

    /// The lanes take turns and nothing branches on a move, so that their loads overlap.
    fn trace_back(&mut self) {
        let width = self.query.len();
        self.partner_indices.fill([NO_PARTNER; LANES]);
        let mut remaining = [(self.target.len(), width); LANES];
        let mut is_moving = true;
        while std::mem::take(&mut is_moving) {
            for (lane, (rows, columns)) in remaining.iter_mut().enumerate() {
                if *rows == 0 || *columns == 0 {
                    continue;
                }
                let (row, column) = (*rows - 1, *columns - 1);
                let moves = self.moves[row / BAND * width + column][row % BAND];
                let pairs = usize::from(moves.pairs >> lane & 1);
                let skips_target = usize::from(moves.skips_target >> lane & 1);
                self.partner_indices[column][lane] = row as u32 | (pairs as u32).wrapping_sub(1);
                *rows -= pairs | skips_target;
                *columns -= pairs | (skips_target ^ 1);
                is_moving = true;
            }
        }
        let nowhere = [NOWHERE; 3];
        for (partners, indices) in self.partners.iter_mut().zip(&self.partner_indices) {
            for (lane, &index) in indices.iter().enumerate() {
                let index = index as usize;
                let known = &self.target[index.min(self.target.len() - 1)];
                set_point(
                    partners,
                    lane,
                    *std::hint::select_unpredictable(index < self.target.len(), known, &nowhere),
                );
            }
        }
    }
}

#[simd]
fn fill<S: Simd, const LIKENESS: bool>(
    simd: S,
    matcher: &mut Matcher,
    motion: &Motion<f32x16<S>>,
    rules: &[Rule; LANES],
) {
    let Matcher { query, target, query_kinds, target_kinds, above, moves, .. } = matcher;
    let zero = f32x16::splat(simd, 0.0);
    let squared_d0 = f32x16::from_fn(simd, |lane| rules[lane].d0.powi(2));
    let numerator = f32x16::from_fn(simd, |lane| rules[lane].closeness) * squared_d0;
    let likeness = f32x16::from_fn(simd, |lane| rules[lane].likeness);
    let gap = f32x16::from_fn(simd, |lane| rules[lane].gap);
    above.fill(Default::default());
    for (band, band_moves) in moves.chunks_exact_mut(query.len()).enumerate() {
        let mut moved = [[zero; 3]; BAND];
        let mut bonuses = [[zero; BAND]; 3];
        for offset in 0..BAND {
            // Rows past the end repeat the last, and are never traced.
            let row = (band * BAND + offset).min(target.len() - 1);
            moved[offset] = motion.apply(splat_point(simd, target[row]));
            bonuses[target_kinds[row] as usize][offset] = likeness;
        }
        let (mut diagonal, mut left) = ([zero; BAND], [zero; BAND]);
        let columns = query.iter().zip(query_kinds.iter()).zip(above.iter_mut()).zip(band_moves);
        for (((&point, &kind), above), moves) in columns {
            let point = splat_point(simd, point);
            let (mut score, mut leaving) = (above[0].load(simd), above[1].load(simd));
            for offset in 0..BAND {
                let mut similarity =
                    numerator / add_squared_distance(squared_d0, point, moved[offset]);
                if LIKENESS {
                    similarity += bonuses[kind as usize][offset];
                }
                let paired = diagonal[offset] + similarity;
                let skipped = leaving.max(left[offset]);
                let pairs = paired.simd_ge(skipped);
                moves[offset] = Moves {
                    pairs: pairs.to_bitmask() as u16,
                    skips_target: leaving.simd_gt(left[offset]).to_bitmask() as u16,
                };
                diagonal[offset] = score;
                score = paired.max(skipped);
                leaving = pairs.select(paired - gap, skipped);
                left[offset] = leaving;
            }
            *above = [Block(score.to_array()), Block(leaving.to_array())];
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::climb::{Peak, pack};
    use crate::fixtures::{moved, random_chain, random_transform, relative};
    use crate::lanes::squared_distance;

    /// The recurrence, cell by cell: the score of the last cell.
    fn plain_score(
        similarity: impl Fn(usize, usize) -> f64,
        width: usize,
        height: usize,
        gap: f64,
    ) -> f64 {
        let mut cells = vec![vec![(0.0, 0.0f64); width + 1]; height + 1];
        for row in 1..=height {
            for column in 1..=width {
                let paired = cells[row - 1][column - 1].0 + similarity(column - 1, row - 1);
                let skipped = cells[row - 1][column].1.max(cells[row][column - 1].1);
                cells[row][column] =
                    if paired >= skipped { (paired, paired - gap) } else { (skipped, skipped) };
            }
        }
        cells[height][width].0
    }

    /// The similarities of the pairs, less a gap after each that the next does not follow at once.
    fn path_score(
        alignment: &Alignment,
        similarity: impl Fn(usize, usize) -> f64,
        end: (usize, usize),
        gap: f64,
    ) -> f64 {
        let pairs = alignment.pairs();
        let next = pairs.iter().skip(1).chain([&end]);
        let cost = |(&(i, j), &next)| if next == (i + 1, j + 1) { 0.0 } else { gap };
        let gaps: f64 = pairs.iter().zip(next).map(cost).sum();
        pairs.iter().map(|&(i, j)| similarity(i, j)).sum::<f64>() - gaps
    }

    #[test]
    fn every_lane_traces_the_plain_score_on_every_level() {
        for (width, height) in [(1, 1), (2, 7), (15, 16), (17, 17), (40, 30), (60, 62)] {
            let chain = random_chain(1, 80);
            let (query, target) = (&chain[..width], &relative(2, &chain).0[..height]);
            let peaks: [Peak; LANES] = std::array::from_fn(|lane| {
                let transform = if lane < 4 {
                    crate::Transform::IDENTITY
                } else {
                    random_transform(lane as u64, 5.0)
                };
                Peak { sum: 0.0, transform }
            });
            let plain = [Rule::by_distance(3.0, 0.6), Rule::by_distance(2.0, 0.0)];
            let with_likeness = [Rule::BY_SECONDARY_STRUCTURE, Rule::by_both(3.0)];
            for (level, rules) in embedsim_simd::all_levels()
                .into_iter()
                .flat_map(|level| [(level, plain), (level, with_likeness)])
            {
                let rules = std::array::from_fn(|lane| rules[lane % 2]);
                let mut matcher = Matcher::new(query, target);
                dispatch!(level, simd => matcher.align(simd, &pack(simd, &peaks), &rules));
                for (lane, rule) in rules.iter().enumerate() {
                    let placed = moved(target, &peaks[lane].transform);
                    let similarity = |i: usize, j: usize| {
                        let ratio =
                            squared_distance(query[i], placed[j]) / f64::from(rule.d0).powi(2);
                        let is_alike = matcher.query_kinds[i] == matcher.target_kinds[j];
                        f64::from(rule.closeness) / (1.0 + ratio)
                            + f64::from(rule.likeness) * f64::from(is_alike)
                    };
                    let (alignment, gap) = (matcher.alignment(lane), f64::from(rule.gap));
                    let traced = path_score(&alignment, similarity, (width, height), gap);
                    assert!((traced - plain_score(similarity, width, height, gap)).abs() < 1e-3);
                    for &(i, j) in alignment.pairs() {
                        assert_eq!(matcher.partners[i].map(|block| block.0[lane]), target[j]);
                    }
                }
            }
        }
    }
}
