//! Selectors: `FILE:A` and `FILE:A:10-120`.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::chain::{Chain, ResidueId};
use crate::error::Cause;
use crate::limits::MIN_RESIDUES;

/// One chain of a file, or a range of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    /// The author's chain id; a blank one is `_`.
    pub chain: String,
    /// The lowest and the highest residue, in author numbering.
    pub range: Option<(ResidueId, ResidueId)>,
}

impl Selection {
    /// The selected part of `chain`, whatever its id. A range adds `_10-120` to the name.
    pub fn cut(&self, chain: &Chain) -> Result<Chain, Cause> {
        let Some((low, high)) = self.range else { return Ok(chain.clone()) };
        let ids = &chain.residue_ids;
        let positions = range_positions(low, high, ids);
        if positions.len() < MIN_RESIDUES {
            let ends = ids.iter().min().zip(ids.iter().max());
            let span = ends.map(|(min, max)| format!("{min} to {max}")).unwrap_or_default();
            return Err(Cause::EmptyRange { wanted: self.to_string(), span });
        }
        Ok(Chain { name: format!("{}_{low}-{high}", chain.name), ..chain.pick(&positions) })
    }

    /// The selected part of every chain in `chains` that has the id: one for each model.
    pub(super) fn apply(&self, chains: &[Chain]) -> Result<Vec<Chain>, Cause> {
        let matching = chains.iter().filter(|chain| chain.id == self.chain);
        let selected = matching.map(|chain| self.cut(chain)).collect::<Result<Vec<_>, _>>()?;
        if selected.is_empty() {
            let first_model = chains.iter().take_while(|chain| chain.model == chains[0].model);
            let present = first_model.map(|chain| chain.id.clone()).collect();
            return Err(Cause::UnknownChain { wanted: self.chain.clone(), present });
        }
        Ok(selected)
    }
}

/// The positions of the residues numbered within a range, wherever they lie in the chain.
///
/// An end without an insertion code takes in all of that number's insertions. One with a code takes
/// those on its inner side in the chain, since some numberings count insertions backwards.
pub fn range_positions(low: ResidueId, high: ResidueId, ids: &[ResidueId]) -> Vec<usize> {
    let (first, last) =
        (ids.iter().position(|&id| id == low), ids.iter().rposition(|&id| id == high));
    let is_covered = |&position: &usize| {
        let id = ids[position];
        let is_cut_by = |end: ResidueId| id.number == end.number && end.insertion.is_some();
        (low.number..=high.number).contains(&id.number)
            && !(is_cut_by(low) && first.map_or(id < low, |first| position < first))
            && !(is_cut_by(high) && last.map_or(id > high, |last| position > last))
    };
    (0..ids.len()).filter(is_covered).collect()
}

/// The ranges that select a span of a chain, which is not empty. There are several where its
/// numbers jump over others, as around a fusion partner's.
pub fn selecting_ranges(span: Range<usize>, ids: &[ResidueId]) -> Vec<(ResidueId, ResidueId)> {
    let (low, high) = (ids[span.start], ids[span.end - 1]);
    let jump = |&at: &usize| ids[at].number.abs_diff(ids[at - 1].number);
    // Of equal jumps the middle one, which keeps the recursion shallow.
    let rank = |at: &usize| (jump(at), (at - span.start).min(span.end - at));
    let widest = (span.start + 1..span.end).max_by_key(rank).filter(|at| jump(at) > 1);
    match widest {
        Some(at) if !range_positions(low, high, ids).into_iter().eq(span.clone()) => {
            [selecting_ranges(span.start..at, ids), selecting_ranges(at..span.end, ids)].concat()
        }
        _ => vec![(low, high)],
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.chain)?;
        self.range.map_or(Ok(()), |(low, high)| write!(f, ":{low}-{high}"))
    }
}

impl FromStr for Selection {
    type Err = Cause;

    /// Reads `A` or `A:10-120`.
    fn from_str(text: &str) -> Result<Self, Cause> {
        let bad = || Cause::BadSelector(text.to_owned());
        let (chain, range) = match text.split_once(':') {
            Some((chain, range)) => (chain, Some(parse_range(range).ok_or_else(bad)?)),
            None => (text, None),
        };
        if chain.is_empty() {
            return Err(bad());
        }
        Ok(Self { chain: chain.to_owned(), range })
    }
}

fn parse_range(text: &str) -> Option<(ResidueId, ResidueId)> {
    // A hyphen in first place is a sign.
    let hyphen = text.get(1..)?.find('-')? + 1;
    let (low, high): (ResidueId, ResidueId) =
        (text[..hyphen].parse().ok()?, text[hyphen + 1..].parse().ok()?);
    (low.number <= high.number).then_some((low, high))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(numbers: &str) -> Vec<ResidueId> {
        numbers.split(' ').map(|number| number.parse().unwrap()).collect()
    }

    #[test]
    fn insertions_count_in_the_order_of_the_chain() {
        let all = ids("1C 1B 1A 1 2 3 3A 3B 4B 4A 4 5");
        for (range, expected) in [
            ("1A-3A", "1A 1 2 3 3A"),
            ("1C-1A", "1C 1B 1A"),
            ("3A-4A", "3A 3B 4B 4A"),
            ("1-2", "1C 1B 1A 1 2"),
            ("3-4", "3 3A 3B 4B 4A 4"),
            ("2A-3Z", "3 3A 3B"),
        ] {
            let (low, high) = parse_range(range).unwrap();
            let found = range_positions(low, high, &all).into_iter().map(|at| all[at]);
            assert_eq!(Vec::from_iter(found), ids(expected), "{range}");
        }
    }

    #[test]
    fn ranges_select_the_span_that_they_were_made_from() {
        let all = ids("1002 1003 1004 30 31 35 36 2001 2002 37 38");
        assert_eq!(selecting_ranges(3..7, &all).len(), 1);
        for span in
            (0..all.len()).flat_map(|start| (start + 1..=all.len()).map(move |end| start..end))
        {
            let ranges = selecting_ranges(span.clone(), &all).into_iter();
            assert!(ranges.flat_map(|(low, high)| range_positions(low, high, &all)).eq(span));
        }
    }
}
