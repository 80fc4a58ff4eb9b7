//! The stretches of a chain that could be domains, and the best set of them.

use std::ops::Range;

use super::contacts::Contacts;

/// No domain is sought that is shorter or longer than these, but for the whole chain.
pub const SHORTEST: usize = 30;
pub const LONGEST: usize = 800;
/// The mean distance between the places where a domain may start or end.
const CUT_SPACING: usize = 10;
/// A window is tangled if it breaks more contacts than this for each unit of its surface, which is
/// its length to the power of 2/3.
const MOST_BROKEN: f32 = 6.0;

/// A stretch of the chain.
pub struct Window {
    pub span: Range<usize>,
    /// Its contacts with the rest.
    pub broken: usize,
}

/// The windows between likely cuts that are not tangled with the rest of the chain, by their starts.
pub fn compact_windows(contacts: &Contacts) -> Vec<Window> {
    let (cuts, mut windows) = (cuts(contacts), Vec::new());
    for (index, &start) in cuts.iter().enumerate() {
        let broken: Vec<_> = contacts.broken_by_windows(start).take(LONGEST).collect();
        for &end in cuts[index..].iter().take_while(|&&end| end - start <= LONGEST) {
            let length = end - start;
            let surface = (length as f32).powf(2.0 / 3.0);
            if length >= SHORTEST && broken[length - 1] as f32 <= MOST_BROKEN * surface {
                windows.push(Window { span: start..end, broken: broken[length - 1] });
            }
        }
    }
    windows
}

/// Both ends, and in each short stretch the place that the fewest contacts cross.
fn cuts(contacts: &Contacts) -> Vec<usize> {
    let crossing: Vec<_> = (1..contacts.len()).zip(contacts.broken_by_windows(0)).collect();
    let weakest = crossing.chunks(CUT_SPACING).flat_map(|near| near.iter().min_by_key(|cut| cut.1));
    [0].into_iter().chain(weakest.map(|cut| cut.0)).chain([contacts.len()]).collect()
}

/// The spans that do not overlap and have the highest total worth, with the stretches between
/// them, so that every residue is in one.
pub fn best_partition(residues: usize, mut spans: Vec<(Range<usize>, f32)>) -> Vec<Range<usize>> {
    spans.sort_by_key(|(span, _)| span.end);
    let mut spans = spans.into_iter().peekable();
    // For each prefix of the chain, its best total and the last span of that.
    let mut best = vec![(0.0, 0..0)];
    for end in 1..=residues {
        let mut here = best[end - 1].clone();
        while let Some((span, worth)) = spans.next_if(|(span, _)| span.end == end) {
            if best[span.start].0 + worth > here.0 {
                here = (best[span.start].0 + worth, span);
            }
        }
        best.push(here);
    }
    let (mut parts, mut end) = (Vec::new(), residues);
    while end > 0 {
        let span = best[end].1.clone();
        parts.extend([span.end..end, span.clone()].into_iter().filter(|part| !part.is_empty()));
        end = span.start;
    }
    parts.reverse();
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_partition_takes_the_best_total_and_fills_the_gaps() {
        let spans = vec![(0..90, 5.0), (5..40, 3.0), (40..70, 3.0), (60..80, 2.0), (80..95, -1.0)];
        assert_eq!(best_partition(100, spans), [0..5, 5..40, 40..70, 70..100]);
        assert_eq!(best_partition(7, Vec::new()), std::slice::from_ref(&(0..7)));
    }

    #[test]
    fn windows_grow_in_proportion_to_the_chain() {
        let count = |residues: usize| {
            let line: Vec<_> = (0..residues).map(|index| [3.8 * index as f32, 0.0, 0.0]).collect();
            compact_windows(&Contacts::new(&line)).len()
        };
        assert_eq!([1, SHORTEST - 1, SHORTEST].map(count), [0, 0, 1]);
        assert_eq!(count(4800) - count(3600), count(3600) - count(2400));
    }
}
