//! Fills the table of scores, one target residue (a row) at a time.
//!
//! ```text
//! down  = max(down above - extend, score above - open)
//! along = max(along to the left - extend, score to the left - open)
//! score = max(score diagonally before + similarity, down, along, 0 if local)
//! ```
//!
//! Each lane runs along its own part of the query, blind to gaps that open in earlier lanes. A
//! prefix scan at the end of the row (Daily 2016) finds the best gap that enters each lane, its
//! carry, and whoever reads the row applies it.

use fearless_simd::{Simd, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::profile::{Probe, Profile, target_words};
use super::{Costs, Mode};
use crate::ResidueVector;
use crate::lanes::{Block, LANES};

/// Below any score, with room left to subtract the longest gap.
const IMPOSSIBLE: i32 = -(1 << 30);

/// Rows and columns count residues from 1; row 0 and column 0 score 0.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub row: usize,
    pub column: usize,
    pub score: i32,
}

/// Every row of scores, or only the latest two.
#[derive(Clone, Default)]
pub struct Table {
    /// Each row is its stripes and then its carry.
    blocks: Vec<Block<i32>>,
    down: Vec<Block<i32>>,
    /// The stripe and lane of each query residue.
    places: Vec<(usize, usize)>,
    row_mask: usize,
    extend: i32,
}

impl Table {
    /// Makes room for `rows` target residues, or else for a score alone.
    pub fn reset(&mut self, columns: usize, costs: Costs, rows: Option<usize>) {
        let stripes = columns.div_ceil(LANES);
        if self.places.len() != columns {
            self.places = (0..columns).map(|index| (index % stripes, index / stripes)).collect();
        }
        let size = (rows.unwrap_or(1) + 1) * (stripes + 1);
        if self.blocks.len() < size {
            self.blocks.resize(size, Block::default());
        }
        self.blocks[..=stripes].fill(Block::default());
        self.down.clear();
        self.down.resize(stripes, Block([IMPOSSIBLE; LANES]));
        self.row_mask = if rows.is_some() { usize::MAX } else { 1 };
        self.extend = costs.extend;
    }

    #[inline(always)]
    fn row_range(&self, row: usize) -> std::ops::Range<usize> {
        let (index, size) = (row & self.row_mask, self.down.len() + 1);
        index * size..(index + 1) * size
    }

    /// The score of a cell in a row that is still held.
    #[inline(always)]
    pub fn score(&self, row: usize, column: usize) -> i32 {
        let Some(&(stripe, lane)) = self.places.get(column.wrapping_sub(1)) else { return 0 };
        let row = self.row_range(row);
        let carried = self.blocks[row.end - 1].0[lane].wrapping_sub(stripe as i32 * self.extend);
        self.blocks[row.start + stripe].0[lane].max(carried)
    }

    /// The first of the highest cells in a row.
    fn best_in(&self, row: usize) -> Cell {
        let cells = (0..=self.places.len()).map(|column| Cell {
            row,
            column,
            score: self.score(row, column),
        });
        cells.rev().max_by_key(|cell| cell.score).unwrap_or_default()
    }
}

/// Fills a table that has just been reset, and gives the cell in which the best alignment ends.
///
/// Unless the table keeps every row, only that cell's score is meaningful.
#[simd]
pub fn sweep<S: Simd>(
    simd: S,
    profile: &Profile,
    target: &[ResidueVector],
    costs: Costs,
    mode: Mode,
    table: &mut Table,
    buffer: &mut Vec<i32>,
) -> Cell {
    let (stripes, columns) = (table.down.len(), table.places.len());
    let zero = i32x16::splat(simd, 0);
    let floor = i32x16::splat(simd, if mode == Mode::Local { 0 } else { IMPOSSIBLE });
    let from_edge = i32x16::splat(simd, IMPOSSIBLE).shift_elements_right::<1>(-costs.open);
    let lane_cost = stripes as i32 * costs.extend;
    let (mut lane_best, mut lane_best_row) = (zero, zero);
    let mut best_at_edge = Cell::default();
    let (mut carry, mut last) = (zero, zero);

    for (row, words) in (1..).zip(target_words(simd, target, buffer)) {
        let probe = Probe::new(simd, words);
        let ranges = [table.row_range(row - 1), table.row_range(row)];
        let [above, current] =
            table.blocks.get_disjoint_mut(ranges).expect("two rows of the table");
        let mut diagonal =
            last.max(carry - (lane_cost - costs.extend)).shift_elements_right::<1>(0);
        let (mut along, mut row_best) = (from_edge, zero);
        let cells = profile.stripes(simd).zip(&*above).zip(&mut *current).zip(&mut table.down);
        for (((stripe, above), current), down) in cells {
            let above = above.load(simd);
            // A gap down from a carried score is the same two gaps in the other order.
            let gap_down = (down.load(simd) - costs.extend).max(above - costs.open);
            let fresh = (diagonal + probe.similarities(simd, stripe)).max(gap_down.max(floor));
            last = fresh.max(along);
            along = (along - costs.extend).max(fresh - costs.open);
            row_best = row_best.max(fresh);
            (*current, *down) = (Block(last.to_array()), Block(gap_down.to_array()));
            diagonal = above.max(carry);
            carry -= costs.extend;
        }
        carry = scan(along, lane_cost);
        current[stripes] = Block(carry.to_array());

        if mode == Mode::Local {
            lane_best_row = row_best.simd_gt(lane_best).select(zero + row as i32, lane_best_row);
            lane_best = lane_best.max(row_best);
        } else if row < target.len() && table.score(row, columns) > best_at_edge.score {
            best_at_edge = Cell { row, column: columns, score: table.score(row, columns) };
        }
    }

    if mode == Mode::SemiGlobal {
        let in_last_row = table.best_in(target.len());
        return if in_last_row.score > best_at_edge.score { in_last_row } else { best_at_edge };
    }
    let score = lane_best.reduce_max();
    let row = lane_best.simd_eq(score).select(lane_best_row, zero + i32::MAX).reduce_min() as usize;
    Cell { score, ..table.best_in(row) }
}

/// From the gap that leaves each lane, the best that enters each.
#[inline(always)]
fn scan<S: Simd>(leaving: i32x16<S>, lane_cost: i32) -> i32x16<S> {
    let mut gap = leaving.shift_elements_right::<1>(IMPOSSIBLE);
    gap = gap.max(gap.shift_elements_right::<1>(IMPOSSIBLE) - lane_cost);
    gap = gap.max(gap.shift_elements_right::<2>(IMPOSSIBLE) - 2 * lane_cost);
    gap = gap.max(gap.shift_elements_right::<4>(IMPOSSIBLE) - 4 * lane_cost);
    gap.max(gap.shift_elements_right::<8>(IMPOSSIBLE) - 8 * lane_cost)
}
