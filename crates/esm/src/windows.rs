//! Covers a long sequence with overlapping windows, and blends their features.

use std::ops::Range;

/// The most residues that ESM-2 saw at once in training.
pub const WINDOW: usize = 1022;
/// The least that one window shares with the next.
const OVERLAP: usize = 256;

/// The fewest full windows, evenly spread, that cover `length` residues.
pub fn cover(length: usize) -> Vec<Range<usize>> {
    let last_start = length.saturating_sub(WINDOW);
    let steps = last_start.div_ceil(WINDOW - OVERLAP);
    let starts = (0..=steps).map(|step| step * last_start / steps.max(1));
    starts.map(|start| start..length.min(start + WINDOW)).collect()
}

/// How much of a residue's features comes from `window`, one of `all`. Shares sum to one, and fade
/// towards a window's ends, where it lacks context.
pub fn share(residue: usize, window: &Range<usize>, all: &[Range<usize>]) -> f32 {
    let depth = |window: &Range<usize>| {
        (residue + 1).saturating_sub(window.start).min(window.end.saturating_sub(residue))
    };
    depth(window) as f32 / all.iter().map(depth).sum::<usize>() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_overlap_and_their_shares_sum_to_one() {
        for (length, count) in [(1, 1), (1022, 1), (1023, 2), (1788, 2), (1789, 3), (35_000, 46)] {
            let all = cover(length);
            assert_eq!((all.len(), all[0].start, all[count - 1].end), (count, 0, length));
            assert!(all.iter().all(|window| window.len() == length.min(WINDOW)));
            assert!(all.windows(2).all(|pair| pair[0].end >= pair[1].start + OVERLAP));
            for residue in (0..length).step_by(7) {
                let holders = all.iter().filter(|window| window.contains(&residue));
                let total: f32 = holders.map(|window| share(residue, window, &all)).sum();
                assert!((total - 1.0).abs() < 1e-6);
            }
        }
    }

    #[test]
    fn a_window_counts_for_little_where_it_cuts_the_sequence() {
        let all = cover(1788);
        assert!(share(1021, &all[0], &all) < 0.01);
        assert!(share(766, &all[1], &all) < 0.01);
    }
}
