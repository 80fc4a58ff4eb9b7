//! Which training chains the language model reads: it is too slow to read them all.

use std::collections::{HashMap, HashSet};

use crate::data::{Corpus, Hierarchy};

/// For the same work, several short chains teach more than a long one.
pub const LONGEST: usize = 400;

/// Up to `count` entries with distinct sequences. Groups of relatives take turns, and so do the
/// narrower groups within each. A larger `count` only adds to the list, so its cache stays useful.
pub fn spread(corpus: &Corpus, hierarchy: Option<&Hierarchy>, count: usize) -> Vec<usize> {
    let mut seen = HashSet::new();
    let is_usable = |&entry: &usize| {
        let trace = corpus.trace(entry);
        trace.sequence.len() <= LONGEST && trace.has_sequence() && seen.insert(trace.sequence)
    };
    let mut entries: Vec<_> = (0..corpus.len()).filter(is_usable).collect();
    if let Some(hierarchy) = hierarchy {
        for level in (hierarchy.relatives_level()..hierarchy.levels.len()).rev() {
            let group = |entry: usize| hierarchy.domains[entry].first().map(|groups| groups[level]);
            entries = in_turns(&entries, group);
        }
    }
    entries.truncate(count);
    entries
}

/// The first of every group, then the second of every group, and so on.
fn in_turns(entries: &[usize], group: impl Fn(usize) -> Option<usize>) -> Vec<usize> {
    let mut counts = HashMap::new();
    let turn =
        |&entry| (*counts.entry(group(entry)).and_modify(|count| *count += 1).or_insert(0), entry);
    let mut turns: Vec<(usize, usize)> = entries.iter().map(turn).collect();
    turns.sort_by_key(|&(turn, _)| turn);
    turns.into_iter().map(|(_, entry)| entry).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_large_group_waits_for_the_small_ones() {
        let entries = [10, 11, 12, 20, 30, 31];
        assert_eq!(super::in_turns(&entries, |entry| Some(entry / 10)), [10, 20, 30, 11, 31, 12]);
    }
}
