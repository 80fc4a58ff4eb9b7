//! Fills the table of scores, one target residue (a row) at a time.
//!
//! Every value is held raised by `(row + column) * extend`. That makes going on with a gap free,
//! opening one cost `open - extend`, and a pair earn `2 * extend` more:
//!
//! ```text
//! down  = max(down above, score above - opening)
//! along = max(along to the left, score to the left - opening)
//! score = max(score diagonally before + similarity, down, along, raised zero)
//! ```
//!
//! Each lane runs along its own part of the query, blind to gaps that open in earlier lanes. A
//! prefix scan at the end of the row (Daily 2016) finds the best gap that enters each lane, its
//! carry, and whoever reads the row applies it.

use std::ops::Range;

use fearless_simd::{Simd, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Costs;
use super::profile::Profile;
use crate::ResidueVector;
use crate::lanes::{Block, LANES};

const IMPOSSIBLE: i32 = i32::MIN;

/// Rows and columns count residues from 1; row 0 and column 0 score 0.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub row: usize,
    pub column: usize,
    pub score: i32,
}

/// Every row of scores.
#[derive(Clone)]
pub struct Table {
    /// Each row is its stripes and then its carry.
    blocks: Vec<Block<i32>>,
    down: Vec<Block<i32>>,
    similarities: Vec<Block<i32>>,
    /// The stripe and lane of each query residue.
    places: Vec<(usize, usize)>,
    extend: i32,
}

thread_local! {
    /// The last table's memory. Growing a new one for each query would take a tenth of a search.
    static SPARE_BLOCKS: std::cell::Cell<Vec<Block<i32>>> = std::cell::Cell::default();
}

/// A larger table is rare, and its memory is given back.
const LARGEST_SPARE: usize = (16 << 20) / size_of::<Block<i32>>();

impl Drop for Table {
    fn drop(&mut self) {
        if self.blocks.len() <= LARGEST_SPARE {
            // This fails only while the thread is ending, when nothing more will be aligned.
            _ = SPARE_BLOCKS.try_with(|spare| spare.set(std::mem::take(&mut self.blocks)));
        }
    }
}

impl Table {
    pub fn new(columns: usize, costs: Costs) -> Self {
        let stripes = columns.div_ceil(LANES);
        Self {
            down: vec![Block::default(); stripes],
            similarities: vec![Block::default(); stripes],
            places: (0..columns).map(|index| (index % stripes, index / stripes)).collect(),
            extend: costs.extend,
            blocks: SPARE_BLOCKS.take(),
        }
    }

    /// Makes room for `rows` target residues.
    pub fn reset(&mut self, rows: usize) {
        let stripes = self.down.len();
        let size = (rows + 1) * (stripes + 1);
        if self.blocks.len() < size {
            self.blocks.resize(size, Block::default());
        }
        for (stripe, block) in self.blocks[..stripes].iter_mut().enumerate() {
            block.0 = std::array::from_fn(|lane| raise(lane * stripes + stripe + 1, self.extend));
        }
        self.blocks[stripes] = Block([IMPOSSIBLE; LANES]);
        self.down.fill(Block([IMPOSSIBLE; LANES]));
    }

    #[inline(always)]
    fn row_range(&self, row: usize) -> Range<usize> {
        let size = self.down.len() + 1;
        row * size..(row + 1) * size
    }

    /// The true score of a cell.
    #[inline(always)]
    pub fn score(&self, row: usize, column: usize) -> i32 {
        let Some(&(stripe, lane)) = self.places.get(column.wrapping_sub(1)) else { return 0 };
        let Range { start, end } = self.row_range(row);
        let raised = self.blocks[start + stripe].0[lane].max(self.blocks[end - 1].0[lane]);
        raised.wrapping_sub(raise(row + column, self.extend))
    }

    /// The first of the highest cells in a row, between two columns.
    fn best_in(&self, row: usize, columns: Range<usize>) -> Cell {
        let columns = columns.start..columns.end.min(self.places.len() + 1);
        let cells = columns.map(|column| Cell { row, column, score: self.score(row, column) });
        cells.rev().max_by_key(|cell| cell.score).unwrap_or_default()
    }
}

#[inline(always)]
fn raise(steps: usize, extend: i32) -> i32 {
    (steps as i32).wrapping_mul(extend)
}

/// Fills a table that has just been reset, and gives the cell in which the best alignment ends.
#[simd]
pub fn sweep<S: Simd>(
    simd: S,
    profile: &Profile,
    target: &[ResidueVector],
    Costs { open, extend, .. }: Costs,
    table: &mut Table,
) -> Cell {
    let stripes = table.down.len();
    let zero = i32x16::splat(simd, 0);
    let (opening, step) = (zero + (open - extend), zero + extend);
    // Row by row, the raised zero of the column before each lane's first.
    let mut lane_zero = i32x16::from_fn(simd, |lane| raise(lane * stripes, extend));
    let (mut carry, mut first_diagonal) = (zero + IMPOSSIBLE, lane_zero);
    let (mut lane_best, mut lane_best_row) = (zero, zero);

    for (row, vector) in (1..).zip(profile.prepare(target).iter()) {
        // A pass of its own, which the processor overlaps with the slow scan of the row before.
        profile.compare(simd, vector, &mut table.similarities);
        let ranges = [table.row_range(row - 1), table.row_range(row)];
        let [above, current] = table.blocks.get_disjoint_mut(ranges).expect("two distinct rows");
        lane_zero += step;
        let (mut diagonal, mut raised_zero) = (first_diagonal, lane_zero);
        let (mut along, mut last, mut row_best) = (zero + IMPOSSIBLE, zero, zero);
        let cells = table.similarities.iter().zip(&*above).zip(&mut *current).zip(&mut table.down);
        for (((similarity, above), current), down) in cells {
            let above = above.load(simd);
            // A gap down from a carried score is the same two gaps in the other order.
            let mut best = down.load(simd).max(above - opening);
            *down = Block(best.to_array());
            raised_zero += step;
            best = best.max(raised_zero);
            best = best.max(diagonal + similarity.load(simd));
            row_best = row_best.max(best - raised_zero);
            last = best.max(along);
            *current = Block(last.to_array());
            along = along.max(best - opening);
            diagonal = above.max(carry);
        }
        let edge = raise(row, extend);
        carry = running_max(along.shift_elements_right::<1>(edge.wrapping_sub(open - extend)));
        current[stripes] = Block(carry.to_array());
        first_diagonal = last.max(carry).shift_elements_right::<1>(edge);

        lane_best_row = row_best.simd_gt(lane_best).select(zero + row as i32, lane_best_row);
        lane_best = lane_best.max(row_best);
    }

    let score = lane_best.reduce_max();
    let rows = lane_best.simd_eq(score).select(lane_best_row, zero + i32::MAX);
    let row = rows.reduce_min();
    let first = rows.simd_eq(row).to_bitmask().trailing_zeros() as usize * stripes + 1;
    Cell { score, ..table.best_in(row as usize, first..first + stripes) }
}

#[inline(always)]
fn running_max<S: Simd>(mut values: i32x16<S>) -> i32x16<S> {
    values = values.max(values.shift_elements_right::<1>(IMPOSSIBLE));
    values = values.max(values.shift_elements_right::<2>(IMPOSSIBLE));
    values = values.max(values.shift_elements_right::<4>(IMPOSSIBLE));
    values.max(values.shift_elements_right::<8>(IMPOSSIBLE))
}
