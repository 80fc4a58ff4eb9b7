//! The targets whose whole-chain vectors are nearest to each query's.

use rayon::prelude::*;

use crate::cosines::{Probes, ROWS};
use crate::embedding::whole_direction;
use crate::{Collection, Protein, Result};

/// A target's index and its cosine with the query.
pub type Near = (u32, f32);

/// For each query, its `count` nearest targets and any that tie with the last, in no order.
pub fn nearest(queries: &[Protein], targets: &Collection, count: usize) -> Result<Vec<Vec<Near>>> {
    let probes =
        Probes::new(&queries.iter().map(|query| query.direction()).collect::<Result<Vec<_>>>()?);
    let mut blocks = Vec::new();
    for segment in targets.database.segments() {
        blocks.extend((segment.first_entry()..).step_by(ROWS).zip(segment.vectors()?.chunks(ROWS)));
    }
    // One run of blocks for each thread: the longer the run, the sooner its bar is high.
    let runs =
        blocks.par_chunks(blocks.len().div_ceil(rayon::current_num_threads()).max(1)).map(|run| {
            let mut shortlists = vec![Shortlist::new(count); queries.len()];
            let mut bars = vec![f32::NEG_INFINITY; queries.len()];
            for &(first_target, vectors) in run {
                probes.scan(
                    &vectors.iter().map(whole_direction).collect::<Vec<_>>(),
                    |row, first, cosines| {
                        for ((&cosine, bar), shortlist) in
                            cosines.iter().zip(&mut bars[first..]).zip(&mut shortlists[first..])
                        {
                            if cosine >= *bar {
                                shortlist.add(((first_target + row) as u32, cosine), bar);
                            }
                        }
                    },
                );
            }
            shortlists
        });
    let runs: Vec<_> = runs.collect();
    let merge = |query: usize| {
        let mut merged = Shortlist::new(count);
        merged.near = runs.iter().flat_map(|run| &run[query].near).copied().collect();
        merged.prune();
        merged.near
    };
    Ok((0..queries.len()).into_par_iter().map(merge).collect())
}

#[derive(Clone)]
struct Shortlist {
    near: Vec<Near>,
    wanted: usize,
    /// The length at which to prune next.
    room: usize,
}

impl Shortlist {
    fn new(wanted: usize) -> Self {
        Self { near: Vec::new(), wanted, room: wanted.saturating_mul(2) }
    }

    /// Adds a target, and now and then raises the `bar` that later ones must reach.
    fn add(&mut self, near: Near, bar: &mut f32) {
        self.near.push(near);
        if self.near.len() >= self.room {
            *bar = self.prune();
            self.room = 2 * self.near.len();
        }
    }

    /// Drops what cannot be among the best, and returns the lowest cosine that can.
    fn prune(&mut self) -> f32 {
        if self.near.len() <= self.wanted {
            return f32::NEG_INFINITY;
        }
        let bar = self
            .near
            .select_nth_unstable_by(self.wanted - 1, |one, other| other.1.total_cmp(&one.1))
            .1
            .1;
        self.near.retain(|near| near.1 >= bar);
        bar
    }
}
