//! The clustered order of a square matrix.

use std::mem::take;

/// The leaves of the average-linkage tree of `similarities`, a row-major matrix over `names`.
///
/// A pair's similarity is the mean of its two cells; a missing one counts as the lowest. Ties are
/// settled by name, so the order does not depend on how the entries were listed.
pub fn clustered_order(names: &[&str], similarities: &[f32]) -> Vec<usize> {
    let n = names.len();
    let mut by_name: Vec<usize> = (0..n).collect();
    by_name.sort_by_key(|&entry| names[entry]);
    let [lowest, highest] = super::finite_range(similarities);
    let distance = |a: usize, b: usize| {
        let cell = |value: f32| highest - if value.is_finite() { value } else { lowest };
        (cell(similarities[a * n + b]) + cell(similarities[b * n + a])) / 2.0
    };

    let mut condensed = condense(&by_name, distance);
    let tree = kodama::linkage(&mut condensed, n, kodama::Method::Average);
    let mut clusters: Vec<Vec<usize>> = by_name.iter().map(|&entry| vec![entry]).collect();
    for step in tree.steps() {
        let (left, right) =
            (take(&mut clusters[step.cluster1]), take(&mut clusters[step.cluster2]));
        clusters.push(join_nearest_ends(left, right, distance));
    }
    clusters.pop().unwrap_or_default()
}

/// The upper triangle of the distances between `entries`, row by row.
fn condense(entries: &[usize], distance: impl Fn(usize, usize) -> f32) -> Vec<f32> {
    // A band of rows at a time, so that reading each pair's mirror cell stays within a few pages.
    const BAND: usize = 64;
    let n = entries.len();
    let mut condensed = vec![0.0; n * n.saturating_sub(1) / 2];
    for band in (0..n).step_by(BAND) {
        for j in band + 1..n {
            for i in band..j.min(band + BAND) {
                condensed[i * (2 * n - i - 1) / 2 + j - i - 1] = distance(entries[i], entries[j]);
            }
        }
    }
    condensed
}

/// Joins two runs of leaves, each turned so that the nearest of their ends meet.
fn join_nearest_ends(
    mut left: Vec<usize>,
    mut right: Vec<usize>,
    distance: impl Fn(usize, usize) -> f32,
) -> Vec<usize> {
    let seam = |&(turn_left, turn_right): &(bool, bool)| {
        let left_end = left[if turn_left { 0 } else { left.len() - 1 }];
        distance(left_end, right[if turn_right { right.len() - 1 } else { 0 }])
    };
    let turns = [(false, false), (false, true), (true, false), (true, true)];
    let best = turns.into_iter().min_by(|a, b| seam(a).total_cmp(&seam(b)));
    let (turn_left, turn_right) = best.unwrap_or_default();
    if turn_left {
        left.reverse();
    }
    if turn_right {
        right.reverse();
    }
    left.append(&mut right);
    left
}
