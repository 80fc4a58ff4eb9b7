//! Lists of residues, such as `B57,B102,C195:T`: Folddisco's syntax, for any chain and any number.

use embedsim_structure::{
    Chain, ResidueId, Selection, amino_acid_name, printable, range_positions,
};

use crate::amino_acids::Allowed;
use crate::{Error, Result};

/// One residue of a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listed {
    /// Its chain, and its position there.
    pub place: (usize, usize),
    /// What followed its colon.
    pub further: Option<Allowed>,
}

/// A residue as it is written in results, and as [`parse`] reads it.
pub fn label(chain: &str, id: ResidueId) -> String {
    let runs_together = chain.ends_with(|last: char| last.is_ascii_digit());
    format!("{chain}{}{id}", if runs_together { ":" } else { "" })
}

/// The residues of `chains` that a list names, in its order. A `_`, which is an unmatched slot
/// in results, names none.
pub fn parse(list: &str, chains: &[Chain]) -> Result<Vec<Listed>> {
    let mut listed: Vec<Listed> = Vec::new();
    let items = list.split(|c: char| c == ',' || c == ';' || c.is_whitespace());
    for item in items.filter(|item| !matches!(*item, "" | "_")) {
        let (residues, further) = split_substitutions(item)?;
        listed.extend(locate(residues, chains)?.into_iter().map(|place| Listed { place, further }));
    }
    let mut places: Vec<_> = listed.iter().map(|residue| residue.place).collect();
    places.sort_unstable();
    match places.array_windows().find(|[one, next]| one == next) {
        Some(&[(chain, position), _]) => {
            Err(Error::Repeated(label(&chains[chain].id, chains[chain].residue_ids[position])))
        }
        None => Ok(listed),
    }
}

/// A colon before letters starts substitutions, and one before a number ends the chain.
fn split_substitutions(item: &str) -> Result<(&str, Option<Allowed>)> {
    let split = item.rsplit_once(':').filter(|(_, codes)| codes.starts_with(char::is_alphabetic));
    let Some((residues, codes)) = split else { return Ok((item, None)) };
    if let Some(letters) = spelled_amino_acids(codes) {
        let corrected = format!("{}:{letters}", printable(residues));
        return Err(Error::NamedSubstitution { item: printable(item).into(), corrected });
    }
    let allowed = codes.chars().map(|letter| {
        Allowed::from_code(letter)
            .ok_or_else(|| Error::BadSubstitution { item: printable(item).into(), letter })
    });
    Ok((residues, allowed.collect::<Result<Vec<_>>>()?.into_iter().reduce(Allowed::or)))
}

/// The one-letter codes of `GLU` or `GluAsp`, if the text is nothing but such names.
fn spelled_amino_acids(codes: &str) -> Option<String> {
    let letter = |name: &[u8]| {
        // From the end, since J is named UNK as well as X.
        (b'A'..=b'Z').rfind(|&letter| name.eq_ignore_ascii_case(amino_acid_name(letter).as_bytes()))
    };
    codes.as_bytes().chunks(3).map(|name| letter(name).map(char::from)).collect()
}

/// The places of the residues that an item names.
fn locate(item: &str, chains: &[Chain]) -> Result<Vec<(usize, usize)>> {
    // Chain names may be digits too, so every split that the file has residues for is a reading.
    let in_first = (!item.contains(':')).then_some((0, item));
    let in_named = chains.iter().enumerate().filter_map(|(index, chain)| {
        let rest = item.strip_prefix(&chain.id)?;
        Some((index, rest.strip_prefix(':').unwrap_or(rest)))
    });
    let mut readings = in_first.into_iter().chain(in_named).filter_map(|(chain, numbers)| {
        let positions = positions(numbers, &chains[chain].residue_ids)?;
        (!positions.is_empty()).then_some((chain, numbers, positions))
    });
    match (readings.next(), readings.next()) {
        (Some((chain, _, positions)), None) => {
            Ok(positions.into_iter().map(|position| (chain, position)).collect())
        }
        (Some(one), Some(other)) => {
            let [one, other] =
                [one, other].map(|(chain, numbers, _)| format!("{}:{numbers}", chains[chain].id));
            Err(Error::Ambiguous(item.into(), one, other))
        }
        (None, _) if is_well_formed(item) => Err(Error::NoSuchResidue {
            file: printable(&chains[0].file).into(),
            item: printable(item).into(),
            present: chains.iter().map(describe).collect::<Vec<_>>().join("; "),
        }),
        (None, _) => Err(Error::BadItem(printable(item).into())),
    }
}

fn is_well_formed(item: &str) -> bool {
    let numbers = match item.split_once(':') {
        Some((_, numbers)) => numbers,
        None => item.trim_start_matches(|c: char| c.is_alphabetic() || c == '_'),
    };
    positions(numbers, &[]).is_some()
}

/// The positions that `57` or `10-17` covers, or `None` if it is neither. As in a selector, a range
/// takes in the insertions of its last number; unlike there, both its ends must exist.
fn positions(numbers: &str, ids: &[ResidueId]) -> Option<Vec<usize>> {
    if let Ok(wanted) = numbers.parse::<ResidueId>() {
        return Some(Vec::from_iter(ids.iter().position(|&id| id == wanted)));
    }
    let (low, high) = format!("_:{numbers}").parse::<Selection>().ok()?.range?;

    let has_ends = ids.contains(&low) && ids.contains(&high);
    Some(if has_ends { range_positions(low, high, ids) } else { Vec::new() })
}

/// Such as `chain A: 16-34, 37-245`.
fn describe(chain: &Chain) -> String {
    let follows = |one: &ResidueId, next: &ResidueId| (0..=1).contains(&(next.number - one.number));
    let runs = chain.residue_ids.chunk_by(follows).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    format!("chain {}: {}", chain.id, runs.collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chains() -> Vec<Chain> {
        let chain = |(id, numbers): (&str, &str)| Chain {
            id: id.into(),
            file: "x.cif".into(),
            residue_ids: numbers.split(' ').map(|number| number.parse().unwrap()).collect(),
            ..Chain::default()
        };
        let numbers = [
            ("A", "-3 -2 -1 0 1 2 2A 2B 3 17 27"),
            ("AA", "5 6 7"),
            ("A2", "7 8 9"),
            ("1", "5 6 7"),
            ("_", "5 6 7"),
        ];
        numbers.map(chain).into()
    }

    fn labels(list: &str) -> String {
        let chains = chains();
        let name = |Listed { place: (chain, position), .. }| {
            label(&chains[chain].id, chains[chain].residue_ids[position])
        };
        match parse(list, &chains) {
            Ok(listed) => listed.into_iter().map(name).collect::<Vec<_>>().join(","),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn any_chain_and_number_can_be_written() {
        assert_eq!(labels("3, A1;AA5 A28,A2:7,1:7,_6,"), "A3,A1,AA5,A2:8,A2:7,1:7,_6");
        assert_eq!(labels("A-3--1,A2A:X,A:0:ST"), "A-3,A-2,A-1,A2A,A0");
        assert_eq!(labels("-1-2"), "A-1,A0,A1,A2,A2A,A2B");
        assert_eq!(labels("A2-2A"), "A2,A2A");
    }

    #[test]
    fn every_label_reads_back() {
        let chains = chains();
        for (index, chain) in chains.iter().enumerate() {
            for (position, &id) in chain.residue_ids.iter().enumerate() {
                match parse(&label(&chain.id, id), &chains) {
                    Ok(listed) => assert_eq!(listed[0].place, (index, position)),
                    Err(error) => assert!(error.to_string().starts_with("`A27` could be")),
                }
            }
        }
    }

    #[test]
    fn unmatched_slots_are_passed_over() {
        assert_eq!(labels("_,A1,_,_6,_"), "A1,_6");
    }

    #[test]
    fn three_letter_names_are_not_read_as_three_amino_acids() {
        for (codes, letters) in [("GLU", "E"), ("His", "H"), ("ASPGLU", "DE"), ("UNK", "X")] {
            let message = labels(&format!("A1:{codes}"));
            assert!(message.contains(&format!("write `A1:{letters}`")), "{message}");
        }
        assert_eq!(labels("A1:LGU,A2:SHI,A3:HISK"), "A1,A2,A3");
    }

    #[test]
    fn fuzzed_lists_are_refused_or_name_distinct_residues() {
        let chains = chains();
        let seeds = ["3, A1;AA5 A28,A2:7,1:7,_6,_", "A-3--1,A2A:X,A:0:ST", "-1-2:pn", "AA5-7:GUL"];
        embedsim_fuzz::fuzz(&seeds.map(Vec::from), 20_000, |_, bytes| {
            let Ok(listed) = parse(&String::from_utf8_lossy(bytes), &chains) else { return false };
            let in_full = listed.iter().map(|&Listed { place: (chain, position), .. }| {
                format!("{}:{}", chains[chain].id, chains[chain].residue_ids[position])
            });
            let again = parse(&in_full.collect::<Vec<_>>().join(","), &chains).unwrap();
            assert!(again.iter().map(|one| one.place).eq(listed.iter().map(|one| one.place)));
            true
        });
    }

    #[test]
    fn mistakes_are_explained() {
        for (list, message) in [
            ("A4", "x.cif has no residue A4; it has chain A: -3-3, 17, 27; chain AA: 5-7;"),
            ("B1", "x.cif has no residue B1;"),
            ("A1-9", "x.cif has no residue A1-9;"),
            ("17", "`17` could be A:17 or 1:7"),
            ("A1,A0-2", "residue A1 is listed twice"),
            ("A1:s", "`A1:s`: `s` is no amino acid"),
            ("A3-1", "`A3-1` is not a residue"),
            ("His", "`His` is not a residue"),
            ("A1:", "`A1:` is not a residue"),
            ("é", "`é` is not a residue"),
        ] {
            assert!(labels(list).starts_with(message), "{list}: {}", labels(list));
        }
    }
}
